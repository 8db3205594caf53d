/* Every function of the C interface, against Netlib's BLAS and LAPACK. It runs in the project's root.
 *
 * Usage: conformance [cpu|cuda [TYPES]], where TYPES has some of the letters s, d, c and z. */

#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "teamblas.h"

enum { BATCH = 19, LD = 9, STRIDE = 83, LENGTH = BATCH * STRIDE };

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define COMMA ,
#define REFUSED(call, cause) CHECK((call) == TEAMBLAS_BAD_ARGUMENT && strstr(teamblas_last_error(), cause))
#define CHECK(claim) check(claim, #claim, __func__, __LINE__)

static void check(int holds, const char *claim, const char *function, int line) {
  if (holds) return;
  fprintf(stderr, "%s, line %d: %s\nlast error: %s\n", function, line, claim, teamblas_last_error());
  exit(1);
}

static teamblas_context *ctx;
static int is_cuda;

/* These are in memory that the context and the host can both reach. */
static void *arrays[4], **tables;
static int32_t *ipiv, *info;

/* These are Netlib's. Fortran is given the length of each letter after all other arguments. */
#define LETTER ((size_t)1)
static const int ld = LD, one = 1, work_len = 2000;
static double complex copies[4][LENGTH], work[2000], real_work[200];
static int pivots[LD], code;

static double magnitude(double complex z) { return cabs(z); }
static int pick(int choices) { return rand() / 16 % choices; }
static double uniform(void) { return (double)rand() / RAND_MAX - 0.5; }

/* A batch whose items have `rank` axes. It lasts for the next few calls of this, and its axes take each order in turn. */
static teamblas_array *batch_of(void *data, int element, int rank, int rows, int cols, int down) {
  static teamblas_array recent[8];
  static int made;
  const int64_t extents[] = {BATCH, rows, cols}, strides[] = {STRIDE, down, LD};
  teamblas_array *const array = &recent[made++ % 8];
  *array = (teamblas_array){data, element, made % 3, 1 + rank, {0}, {0}};
  for (int axis = 0; axis <= rank; axis++) {
    const int place = array->order == TEAMBLAS_BATCH_FIRST ? axis : array->order == TEAMBLAS_REVERSED ? rank - axis : (axis + rank) % (1 + rank);
    array->extents[place] = extents[axis], array->strides[place] = strides[axis];
  }
  return array;
}

/* One number for each item, with no gaps. */
static teamblas_array *each_of(void *data, int element) {
  teamblas_array *const array = batch_of(data, element, 0, 1, 1, 1);
  array->strides[0] = 1;
  return array;
}

#define T float
#define R float
#define NAME(routine) s##routine
#define EITHER(real, other) real
#define NRM2 teamblas_snrm2_batch_strided
#define ELEMENT TEAMBLAS_F32
#define REAL_ELEMENT TEAMBLAS_F32
#define TOLERANCE 2e-4
#include "typed.inc"

#define T double
#define R double
#define NAME(routine) d##routine
#define EITHER(real, other) real
#define NRM2 teamblas_dnrm2_batch_strided
#define ELEMENT TEAMBLAS_F64
#define REAL_ELEMENT TEAMBLAS_F64
#define TOLERANCE 1e-12
#include "typed.inc"

#define T float complex
#define R float
#define NAME(routine) c##routine
#define EITHER(real, other) other
#define NRM2 teamblas_scnrm2_batch_strided
#define ELEMENT TEAMBLAS_C32
#define REAL_ELEMENT TEAMBLAS_F32
#define TOLERANCE 2e-4
#include "typed.inc"

#define T double complex
#define R double
#define NAME(routine) z##routine
#define EITHER(real, other) other
#define NRM2 teamblas_dznrm2_batch_strided
#define ELEMENT TEAMBLAS_C64
#define REAL_ELEMENT TEAMBLAS_F64
#define TOLERANCE 1e-12
#include "typed.inc"

#include "chains.inc"
#include "refusals.inc"

/* Memory that the host and the device can both reach, and a stream, from the driver that teamblas has loaded. */
static char *open_device(size_t bytes) {
  int (*allocate)(void **, size_t), (*create_stream)(void **, unsigned);
  void *memory, *stream;
  CHECK(teamblas_create_cuda(&ctx, 0, NULL) == 0 && teamblas_synchronize(ctx) == 0);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  *(void **)&allocate = dlsym(driver, "cuMemAllocHost_v2");
  *(void **)&create_stream = dlsym(driver, "cuStreamCreate");
  CHECK(allocate(&memory, bytes) == 0 && create_stream(&stream, 1) == 0 && teamblas_set_stream(ctx, stream) == 0);
  return memory;
}

int main(int count, char **words) {
  const char *const types = count > 2 ? words[2] : "sdcz";
  const size_t each = LENGTH * sizeof(double complex);
  is_cuda = count > 1 && strcmp(words[1], "cuda") == 0;
  REFUSED(teamblas_create_cpu(&ctx, -1), "threads");
  REFUSED(teamblas_create_cpu(NULL, 1), "ctx is null");
  REFUSED(teamblas_set_stream(NULL, NULL), "CUDA context");
  CHECK(teamblas_create_cuda(&ctx, 1 << 20, NULL) == TEAMBLAS_NO_CUDA && ctx == NULL);

  char *memory = is_cuda ? open_device(7 * each) : malloc(7 * each);
  for (int x = 0; x < 4; x++) arrays[x] = memory + x * each;
  ipiv = (void *)(memory + 4 * each), info = (void *)(memory + 5 * each), tables = (void *)(memory + 6 * each);
  bad_arguments_write_nothing(), memory_is_checked();
  if (strchr(types, 's')) severything();
  if (strchr(types, 'c')) ceverything();
  if (!is_cuda) CHECK(teamblas_create_cpu(&ctx, 2) == 0);
  if (strchr(types, 'd')) deverything();
  if (strchr(types, 'z')) zeverything();
  chains();
  CHECK(teamblas_destroy(ctx) == 0 && teamblas_destroy(NULL) == 0);
  if (!is_cuda) free(memory);
  printf("teamblas %s agrees with Netlib on the %s\n", TEAMBLAS_VERSION, is_cuda ? "GPU" : "CPU");
  return 0;
}
