/* The forms on arrays of pointers, against the strided form on each item alone. */

#define POINTERS(routine) JOIN(JOIN(teamblas_, NAME(routine)), _batched)
#define GROUPS(routine) JOIN(JOIN(teamblas_, NAME(routine)), _batch)

/* The tables list the items backwards. There are three groups, of which the second is empty. */
#define TABLE(x) ((void *)(tables + (x) * BATCH))
#define ITEM(x) ((T *)arrays[x] + (BATCH - 1 - i) * STRIDE)
#define GROUPED 3, sizes
/* Where the pivots of an item are. With pointers alone, those of all items have no gaps. */
#define OWN_PIVOTS (form ? ipiv + (BATCH - 1 - i) * STRIDE : ipiv + i * n[0])

/* Runs `alone` on each item `i` of group `g`, and then the other form on the same numbers. */
#define EACH_LIST(prepare, alone, pointers, groups)                                   \
  for (int form = 0; form < 2; form++) {                                              \
    static int32_t their_info[BATCH], their_pivots[LENGTH];                           \
    for (int is_alone = 1; is_alone >= 0; is_alone--) {                               \
      srand(1), memset(ipiv, 0, sizeof their_pivots), NAME(reset)(3);                 \
      for (int i = 0, g = 0; i < BATCH; i++, g = form && i >= sizes[0] ? 2 : 0) {     \
        CHECK((prepare) == 0 && teamblas_synchronize(ctx) == 0);                      \
        if (is_alone) CHECK((alone) == 0 && teamblas_synchronize(ctx) == 0);          \
      }                                                                               \
      if (!is_alone) break;                                                           \
      NAME(keep)(), memcpy(their_info, info, sizeof their_info), memcpy(their_pivots, ipiv, sizeof their_pivots); \
    }                                                                                 \
    CHECK((form ? groups : pointers) == 0 && teamblas_synchronize(ctx) == 0);         \
    for (int i = 0; i < BATCH; i++) CHECK(NAME(all_agree)(i));                        \
    CHECK(memcmp(their_info, info, sizeof their_info) == 0 && memcmp(their_pivots, ipiv, sizeof their_pivots) == 0); \
  }

static void NAME(pointer_forms)(void) {
  const int64_t sizes[] = {11, 0, BATCH - 11}, m[] = {5, 1, 2}, n[] = {3, 1, 4}, k[] = {2, 1, 6}, lds[] = {LD, 1, LD - 1}, steps[] = {2, 1, 1};
  const int64_t twos[] = {2, 1, 2}, short_lds[] = {LD, 1, 3};
  const int trans[] = {'N', 'N', TEAMBLAS_CONJ_TRANS}, other[] = {'T', 'N', 'N'}, sides[] = {'L', 'L', 'R'}, uplo[] = {'L', 'L', 'U'}, diag[] = {'N', 'N', 'U'};
  const T alpha[] = {(T)(0.5 + I), 1, 2}, beta[] = {0, 1, (T)(-2 + I)}, zeros[3] = {0};
  for (int i = 0; i < BATCH; i++) {
    for (int x = 0; x < 3; x++) tables[x * BATCH + i] = ITEM(x);
    tables[3 * BATCH + i] = ipiv + (BATCH - 1 - i) * STRIDE;
  }
#define ONE(x) ITEM(x), lds[g], 0
#define FACTORED OURS(getrf)(ctx, n[g], n[g], ONE(0), OWN_PIVOTS, 0, 1, info + i)

  for (const T *own = alpha; own; own = own == alpha ? zeros : NULL) {
    void *const a = own == alpha ? TABLE(0) : NULL;
    EACH_LIST(0, OURS(gemm)(ctx, 'C', trans[g], other[g], m[g], n[g], k[g], SCALAR(own[g]), ONE(0), ONE(1), SCALAR(beta[g]), ONE(2), 1),
              POINTERS(gemm)(ctx, 'C', trans[0], other[0], m[0], n[0], k[0], SCALAR(own[0]), a, LD, TABLE(1), LD, SCALAR(beta[0]), TABLE(2), LD, BATCH),
              GROUPS(gemm)(ctx, 'C', trans, other, m, n, k, own, a, lds, TABLE(1), lds, beta, TABLE(2), lds, GROUPED))
    EACH_LIST(0, OURS(trsm)(ctx, 'R', sides[g], uplo[g], trans[g], diag[g], m[g], n[g], SCALAR(own[g]), ONE(0), ONE(2), 1),
              POINTERS(trsm)(ctx, 'R', sides[0], uplo[0], trans[0], diag[0], m[0], n[0], SCALAR(own[0]), a, LD, TABLE(2), LD, BATCH),
              GROUPS(trsm)(ctx, 'R', sides, uplo, trans, diag, m, n, own, a, lds, TABLE(2), lds, GROUPED))
  }
  EACH_LIST(0, OURS(gemv)(ctx, 'R', trans[g], m[g], n[g], SCALAR(alpha[g]), ONE(0), ITEM(1), steps[g], 0, SCALAR(beta[g]), ITEM(2), steps[g], 0, 1),
            POINTERS(gemv)(ctx, 'R', trans[0], m[0], n[0], SCALAR(alpha[0]), TABLE(0), LD, TABLE(1), 2, SCALAR(beta[0]), TABLE(2), 2, BATCH),
            GROUPS(gemv)(ctx, 'R', trans, m, n, alpha, TABLE(0), lds, TABLE(1), steps, beta, TABLE(2), steps, GROUPED))
  /* Every fifth item has a first column of zeros. */
#define SPOILT (i % 5 == 0 && !memset(ITEM(0), 0, (size_t)lds[g] * sizeof(T)))
  EACH_LIST(SPOILT, OURS(getrf)(ctx, m[g], n[g], ONE(0), OWN_PIVOTS, 0, 1, info + i),
            POINTERS(getrf)(ctx, m[0], n[0], TABLE(0), LD, ipiv, BATCH, info), GROUPS(getrf)(ctx, m, n, TABLE(0), lds, TABLE(3), GROUPED, info))
  CHECK(info[0] == 1 && info[1] == 0 && info[15] == 1);
  EACH_LIST(0, OURS(getrf)(ctx, 2, 2, ONE(0), NULL, 0, 1, info + i), POINTERS(getrf)(ctx, 2, 2, TABLE(0), LD, NULL, BATCH, info),
            GROUPS(getrf)(ctx, twos, twos, TABLE(0), lds, NULL, GROUPED, info))
  EACH_LIST(FACTORED, OURS(getrs)(ctx, trans[g], n[g], k[g], ONE(0), OWN_PIVOTS, 0, ONE(2), 1, info + i),
            POINTERS(getrs)(ctx, trans[0], n[0], k[0], TABLE(0), LD, ipiv, TABLE(2), LD, BATCH, info),
            GROUPS(getrs)(ctx, trans, n, k, TABLE(0), lds, TABLE(3), TABLE(2), lds, GROUPED, info))
  EACH_LIST(FACTORED, OURS(getri_oop)(ctx, n[g], ONE(0), OWN_PIVOTS, 0, ONE(2), 1, info + i),
            POINTERS(getri_oop)(ctx, n[0], TABLE(0), LD, ipiv, TABLE(2), LD, BATCH, info),
            GROUPS(getri_oop)(ctx, n, TABLE(0), lds, TABLE(3), TABLE(2), lds, GROUPED, info))
  EACH_LIST(0, OURS(geinv)(ctx, n[g], ONE(0), 1, info + i), POINTERS(geinv)(ctx, n[0], TABLE(0), LD, BATCH, info),
            GROUPS(geinv)(ctx, n, TABLE(0), lds, GROUPED, info))

#define DEFINITE (ITEM(0)[0] = ITEM(0)[lds[g] + 1] = ITEM(0)[2 * lds[g] + 2] = ITEM(0)[3 * lds[g] + 3] = 9, 0)
  EACH_LIST(DEFINITE, OURS(potrf)(ctx, uplo[g], n[g], ONE(0), 1, info + i), POINTERS(potrf)(ctx, uplo[0], n[0], TABLE(0), LD, BATCH, info),
            GROUPS(potrf)(ctx, uplo, n, TABLE(0), lds, GROUPED, info))
  EACH_LIST(DEFINITE, OURS(potrs)(ctx, uplo[g], n[g], k[g], ONE(0), ONE(2), 1, info + i),
            POINTERS(potrs)(ctx, uplo[0], n[0], k[0], TABLE(0), LD, TABLE(2), LD, BATCH, info),
            GROUPS(potrs)(ctx, uplo, n, k, TABLE(0), lds, TABLE(2), lds, GROUPED, info))
  EACH_LIST(0, OURS(geqrf)(ctx, m[g], n[g], ONE(0), ITEM(1), 0, 1, info + i), POINTERS(geqrf)(ctx, m[0], n[0], TABLE(0), LD, TABLE(1), BATCH, info),
            GROUPS(geqrf)(ctx, m, n, TABLE(0), lds, TABLE(1), GROUPED, info))
  EACH_LIST(0, OURS(gels)(ctx, trans[g], m[g], n[g], k[g], ONE(0), ONE(2), 1, info + i),
            POINTERS(gels)(ctx, trans[0], m[0], n[0], k[0], TABLE(0), LD, TABLE(2), LD, BATCH, info),
            GROUPS(gels)(ctx, trans, m, n, k, TABLE(0), lds, TABLE(2), lds, GROUPED, info))

  /* A bad argument of the last group keeps the first from running. */
  NAME(keep)();
  REFUSED(GROUPS(geinv)(ctx, n, TABLE(0), short_lds, GROUPED, info), "group 2: lda: expected at least 4, found 3");
  tables[BATCH - 1] = NULL;
  if (!is_cuda) REFUSED(GROUPS(geinv)(ctx, n, TABLE(0), lds, GROUPED, info), "group 2: a: item 7: view: expected an address that is not null");
  for (int i = 0; i < BATCH; i++) CHECK(NAME(all_agree)(i));
}

/* Long batches with no gaps, of sizes that reach each kernel. They start one number into their memory. */
static void NAME(long_lists)(void) {
  static const int sides[] = {3, 8, 32, 180};
  const T alpha = 1, beta = (T)0.5;
  for (int size = 0; size < 4; size++) {
    const int n = sides[size], each = n * n, count = 2 + 90000 / each, len = 1 + count * each;
    const int64_t bytes = len * (int64_t)sizeof(T);
    T *x[4], *found = malloc((size_t)bytes), *expected = malloc((size_t)bytes), **listed = malloc(3 * (size_t)count * sizeof(T *));
    void *table, *codes;
    for (int e = 0; e < len; e++) found[e] = (T)((uniform() + I * uniform()) / n + ((e + each - 1) % each % (n + 1) == 0));
    for (int own = 0; own < 4; own++) {
      void *memory;
      CHECK(teamblas_malloc(ctx, &memory, bytes) == 0 && teamblas_memcpy(ctx, x[own] = memory, found, bytes) == 0);
    }
    for (int e = 0; e < 3 * count; e++) listed[e] = x[e / count] + 1 + (count - 1 - e % count) * each;
    CHECK(teamblas_malloc(ctx, &table, 3 * count * 8) == 0 && teamblas_memcpy(ctx, table, listed, 3 * count * 8) == 0);
    CHECK(teamblas_malloc(ctx, &codes, 4 * count) == 0);
    void *const a = table, *const b = (T **)table + count, *const c = (T **)table + 2 * count;

    for (int step = 0; step < 4; step++) {
      const int trans = step == 1 ? 'T' : 'N';
      if (step < 2) {
        CHECK(POINTERS(gemm)(ctx, 'C', trans, 'N', n, n, n, SCALAR(alpha), a, n, b, n, SCALAR(beta), c, n, count) == 0);
        CHECK(OURS(gemm)(ctx, 'C', trans, 'N', n, n, n, SCALAR(alpha), x[0] + 1, n, each, x[1] + 1, n, each, SCALAR(beta), x[3] + 1, n, each, count) == 0);
      } else if (step == 2) {
        CHECK(POINTERS(gemv)(ctx, 'R', 'N', n, n, SCALAR(alpha), a, n, b, 1, SCALAR(alpha), c, 1, count) == 0);
        CHECK(OURS(gemv)(ctx, 'R', 'N', n, n, SCALAR(alpha), x[0] + 1, n, each, x[1] + 1, 1, each, SCALAR(alpha), x[3] + 1, 1, each, count) == 0);
      } else {
        CHECK(POINTERS(getrf)(ctx, n, n, c, n, NULL, count, codes) == 0 && OURS(getrf)(ctx, n, n, x[3] + 1, n, each, NULL, 0, count, codes) == 0);
      }
      CHECK(teamblas_memcpy(ctx, found, x[2], bytes) == 0 && teamblas_memcpy(ctx, expected, x[3], bytes) == 0);
      CHECK(NAME(agree)(found, expected, len));
    }
    for (int own = 0; own < 4; own++) CHECK(teamblas_free(ctx, x[own]) == 0);
    CHECK(teamblas_free(ctx, table) == 0 && teamblas_free(ctx, codes) == 0);
    free(found), free(expected), free(listed);
  }
}
