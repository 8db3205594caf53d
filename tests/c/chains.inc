/* The sample chain that has every kind of parameter. tests/saved/samples.rs has its steps:
 * x = u * weights * factor + position + material, for two entries of u. */

static const char *const SAMPLE = "tests/saved/version-1/ports.json";

/* What a run takes and gives. It is in the memory that both the host and a device reach. */
typedef struct {
  double u[4], weights[2], total[3][2], ordered[4], atomic[4], matrix[10], reduced[5][2];
  float rounded[3][2];
  int64_t places[2][2];
  int32_t material[3], info[3];
} Ports;

static teamblas_array line_of(void *data, int element, int64_t len) { return (teamblas_array){data, element, TEAMBLAS_BATCH_FIRST, 1, {len}, {1}}; }
static teamblas_array pairs_of(void *data, int element) { return (teamblas_array){data, element, TEAMBLAS_BATCH_LAST, 2, {2, 3}, {1, 2}}; }

static void chains(void) {
  Ports *const p = arrays[0];
  int64_t nodes[3][2] = {{1, 2}, {2, 3}, {3, 4}}, rows, values;
  int32_t fixed[3][2] = {{-1, 0}, {0, 1}, {1, 2}}, signs[3][2] = {{1, 1}, {-1, 1}, {1, 1}}, starts[5];
  const int32_t *row_starts, *columns;
  const teamblas_array by_nodes = pairs_of(nodes, TEAMBLAS_I64), by_fixed = pairs_of(fixed, TEAMBLAS_I32), by_signs = pairs_of(signs, TEAMBLAS_I32);
  teamblas_map *cells = NULL, *signed_cells;
  teamblas_pattern *pattern;
  teamblas_chain *chain = NULL;
  double factor = 2;

  REFUSED(teamblas_create_map(ctx, &cells, &by_nodes, 0, 4, NULL), "expected indices below 4");
  REFUSED(teamblas_create_map(ctx, &cells, &by_nodes, 2, 4, NULL), "base: expected 0 or 1");
  REFUSED(teamblas_create_map(ctx, &cells, &by_nodes, 1, 4, &by_fixed), "expected signs of 1 or -1");
  REFUSED(teamblas_load_chain(ctx, &chain, "tests/c/nothing.json"), "cannot read tests/c/nothing.json");
  REFUSED(teamblas_create_chain(ctx, &chain, "{\"format\": \"teamblas chain\", \"version\": 2}", 42), "newer release");
  CHECK(cells == NULL && chain == NULL);
  CHECK(teamblas_create_map(ctx, &cells, &by_nodes, 1, 4, NULL) == 0 && teamblas_create_map(ctx, &signed_cells, &by_fixed, 0, 4, &by_signs) == 0);
  CHECK(teamblas_create_pattern(ctx, &pattern, cells, cells) == 0 && teamblas_get_pattern(pattern, &rows, &values, &row_starts, &columns) == 0);
  CHECK(rows == 4 && values == 10 && teamblas_memcpy(ctx, starts, row_starts, sizeof starts) == 0 && starts[1] == 2 && starts[4] == 10);
  CHECK(teamblas_load_chain(ctx, &chain, SAMPLE) == 0);

  teamblas_argument given[] = {
      {"factor", {&factor, TEAMBLAS_F64, TEAMBLAS_BATCH_FIRST, 0, {0}, {0}}, NULL, NULL, 0},
      {"u", line_of(p->u, TEAMBLAS_F64, 4), cells, NULL, 0},
      {"weights", line_of(p->weights, TEAMBLAS_F64, 2), NULL, NULL, 0},
      {"material", line_of(p->material, TEAMBLAS_I32, 3), NULL, NULL, 0},
      {"rounded", pairs_of(p->rounded, TEAMBLAS_F32), NULL, NULL, 0},
      {"total", pairs_of(p->total, TEAMBLAS_F64), NULL, NULL, 0},
      {"ordered", line_of(p->ordered, TEAMBLAS_F64, 4), cells, NULL, 1},
      {"atomic", line_of(p->atomic, TEAMBLAS_F64, 4), signed_cells, NULL, 0},
      {"matrix", line_of(p->matrix, TEAMBLAS_F64, 10), NULL, pattern, 0},
      {"sum", line_of(p->reduced[0], TEAMBLAS_F64, 2), NULL, NULL, 0},
      {"least", line_of(p->reduced[1], TEAMBLAS_F64, 2), NULL, NULL, 0},
      {"most", line_of(p->reduced[2], TEAMBLAS_F64, 2), NULL, NULL, 0},
      {"first", line_of(p->reduced[3], TEAMBLAS_F64, 2), NULL, NULL, 0},
      {"first.at", line_of(p->places[0], TEAMBLAS_I64, 2), NULL, NULL, 0},
      {"last", line_of(p->reduced[4], TEAMBLAS_F64, 2), NULL, NULL, 0},
      {"last.at", line_of(p->places[1], TEAMBLAS_U64, 2), NULL, NULL, 0},
  };
  const int64_t count = sizeof given / sizeof *given;
  const teamblas_array codes = line_of(p->info, TEAMBLAS_I32, 3), too_few = line_of(p->info, TEAMBLAS_I32, 2);
  const Ports start = {.u = {1, 2, 3, 4}, .weights = {1, 10}, .total = {{100}}, .ordered = {7}, .material = {0, 50, 0}, .info = {7, 7, 7}};

  memcpy(p, &start, sizeof start);
  REFUSED(teamblas_run_chain(ctx, chain, given, count - 1, NULL), "\"last.at\" is missing");
  REFUSED(teamblas_run_chain(ctx, chain, given, count, &too_few), "info: expected 3 items, found 2");
  REFUSED(teamblas_run_chain(ctx, NULL, given, count, NULL), "chain is null");
  if (is_cuda) REFUSED(teamblas_run_chain(NULL, chain, given, count, NULL), "another context");
#define REFUSED_WITH(change, cause)                                  \
  do {                                                               \
    teamblas_argument own[sizeof given / sizeof *given];             \
    memcpy(own, given, sizeof given), change;                        \
    REFUSED(teamblas_run_chain(ctx, chain, own, count, NULL), cause); \
  } while (0)
  REFUSED_WITH(own[1].name = "v", "\"v\" is unknown");
  REFUSED_WITH(own[1].name = NULL, "name of an argument is null");
  REFUSED_WITH(own[1].map = NULL, "expected a gather through an index map");
  REFUSED_WITH(own[1].array.extents[0] = 3, "expected a vector of shape [4]");
  REFUSED_WITH(own[2].array.data = NULL, "argument weights: view");
  REFUSED_WITH(own[3].array.element = TEAMBLAS_F32, "expected a view of type i32");
  REFUSED_WITH(own[5].array.strides[1] = 1, "overlap");
  REFUSED_WITH(own[5].array.rank = 9, "expected a rank of 0 to 8");
  REFUSED_WITH(own[5].overwrites = 1, "only a scatter can overwrite");
  REFUSED_WITH(own[8].map = cells, "found both");
  CHECK(teamblas_synchronize(ctx) == 0 && memcmp(p, &start, sizeof start) == 0);

  /* x is (2, 40), (55, 111) and (8, 82). */
  CHECK(teamblas_run_chain(ctx, chain, given, count, &codes) == 0 && teamblas_synchronize(ctx) == 0);
  CHECK(p->rounded[1][1] == 111 && p->total[0][0] == 102 && p->total[2][1] == 82 && p->info[0] == 0 && p->info[2] == 0);
  CHECK(p->ordered[0] == 2 && p->ordered[1] == 95 && p->atomic[0] == 40 - 55 && p->atomic[3] == 0);
  CHECK(p->matrix[1] == 2 * 40 && p->matrix[3] == 40 * 40 + 55 * 55);
  CHECK(p->reduced[0][0] == 65 && p->reduced[1][1] == 40 && p->reduced[2][0] == 55 && p->places[0][1] == 0 && p->places[1][1] == 1);

  /* The chain and the maps follow their context to another stream. */
  if (is_cuda) CHECK(teamblas_set_stream(ctx, NULL) == 0);
  p->u[1] = 1e6;
  CHECK(teamblas_run_chain(ctx, chain, given, count, &codes) == 0 && teamblas_synchronize(ctx) == 0);
  CHECK(p->info[0] == 0 && p->info[1] == TEAMBLAS_INFO_UNMET && p->info[2] == 0);
  CHECK(teamblas_run_chain(ctx, chain, given, count, NULL) == TEAMBLAS_ITEM_FAILED && strstr(teamblas_last_error(), "item 1 does not meet a condition"));

  CHECK(teamblas_destroy_chain(chain) == 0 && teamblas_destroy_pattern(pattern) == 0);
  CHECK(teamblas_destroy_map(cells) == 0 && teamblas_destroy_map(signed_cells) == 0 && teamblas_destroy_map(NULL) == 0);
}
