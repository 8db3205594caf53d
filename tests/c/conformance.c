/* The C interface against Netlib's BLAS and LAPACK. With the argument "cuda" it runs on device 0. */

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
#define CHECK(claim) check(claim, #claim, __func__, __LINE__)

static void check(int holds, const char *claim, const char *function, int line) {
  if (holds) return;
  fprintf(stderr, "%s, line %d: %s\nlast error: %s\n", function, line, claim, teamblas_last_error());
  exit(1);
}

static double magnitude(double complex z) { return cabs(z); }
static int pick(int choices) { return rand() / 16 % choices; }
static double uniform(void) { return (double)rand() / RAND_MAX - 0.5; }

#define T float
#define NAME(routine) s##routine
#define SCALAR(x) x
#define SCALAR_TYPE T
#define TOLERANCE 2e-4
#include "routines.inc"

#define T double
#define NAME(routine) d##routine
#define SCALAR(x) x
#define SCALAR_TYPE T
#define TOLERANCE 1e-12
#include "routines.inc"

#define T float complex
#define NAME(routine) c##routine
#define SCALAR(x) &x
#define SCALAR_TYPE const void *
#define TOLERANCE 2e-4
#include "routines.inc"

#define T double complex
#define NAME(routine) z##routine
#define SCALAR(x) &x
#define SCALAR_TYPE const void *
#define TOLERANCE 1e-12
#include "routines.inc"

#define REFUSED(call, cause) CHECK((call) == TEAMBLAS_BAD_ARGUMENT && strstr(teamblas_last_error(), cause))

static void bad_arguments_write_nothing(teamblas_context *ctx, int is_cuda, double *a, double *c, int32_t *ipiv, int32_t *info) {
  for (int i = 0; i < 8; i++) a[i] = 1, c[i] = 3, ipiv[i] = 3, info[i] = 3;
  REFUSED(teamblas_dgemm_batch_strided(ctx, 0, 111, 111, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, 2), "dgemm: layout");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 114, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, 2), "transb");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, -1, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, 2), "n: expected at least 0");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 1, 4, a, 2, 4, 0, c, 2, 4, 2), "lda: expected at least 2, found 1");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, -4, a, 2, 4, 0, c, 2, 4, 2), "stride_a");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, 4, NULL, 2, 4, 0, c, 2, 4, 2), "b: view");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 3, 2), "overlap");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, INT64_MAX), "overflow");
  REFUSED(teamblas_zgemm_batch_strided(ctx, 102, 111, 111, 1, 1, 1, NULL, a, 1, 1, a, 1, 1, NULL, c, 1, 1, 1), "alpha is null");
  REFUSED(teamblas_dgemv_batch_strided(ctx, 102, 111, 2, 2, 1, a, 2, 4, a, 0, 2, 0, c, 1, 2, 2), "incx");
  REFUSED(teamblas_dgemv_batch_strided(ctx, 102, 111, 2, 2, 1, a, 2, 4, a, 1, 2, 0, c, INT64_MIN, 2, 2), "y: view");
  REFUSED(teamblas_dtrsm_batch_strided(ctx, 102, 141, 121, 111, 0, 2, 2, 1, a, 2, 4, c, 2, 4, 2), "diag");
  REFUSED(teamblas_dgetrf_batch_strided(ctx, 2, 2, c, 2, 4, ipiv, 1, 2, info), "ipiv");
  REFUSED(teamblas_dgetrf_batch_strided(ctx, 2, 2, c, 2, 4, ipiv, 2, 2, NULL), "info");
  REFUSED(teamblas_dpotrf_batch_strided(ctx, 'X', 2, c, 2, 4, 2, info), "uplo");
  REFUSED(teamblas_dpotrs_batch_strided(ctx, 'U', 2, 1, a, 2, 4, c, 2, 2, -1, info), "batch");
  if (!is_cuda) REFUSED(teamblas_dgetrs_batch_strided(ctx, 'N', 2, 1, a, 2, 4, ipiv, 2, c, 2, 2, 2, info), "found [3, 3] in item 0");
  CHECK(teamblas_dgetrf_batch_strided(ctx, 2, 2, NULL, 2, 4, NULL, 2, 0, NULL) == 0 && teamblas_synchronize(ctx) == 0);
  for (int i = 0; i < 8; i++) CHECK(c[i] == 3 && ipiv[i] == 3 && info[i] == 3);

  CHECK(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 0, NULL, 2, 4, NULL, 2, 4, 2, c, 2, 4, 2) == 0);
  CHECK(teamblas_dtrsm_batch_strided(ctx, 102, 141, 121, 111, 131, 2, 2, 0, NULL, 2, 4, c, 2, 4, 1) == 0);
  CHECK(teamblas_synchronize(ctx) == 0 && c[3] == 0 && c[4] == 6);
  if (is_cuda) {
    CHECK(teamblas_dgetrs_batch_strided(ctx, 'N', 2, 1, a, 2, 4, ipiv, 2, c, 2, 2, 2, info) == 0);
    CHECK(teamblas_synchronize(ctx) == 0 && info[0] == -6 && info[1] == -6);
  }
}

/* Memory that the host and the device can both reach, and a stream, from the driver that teamblas has loaded. */
static char *open_device(teamblas_context **ctx, size_t bytes) {
  int (*allocate)(void **, size_t), (*create_stream)(void **, unsigned);
  void *memory, *stream;
  CHECK(teamblas_create_cuda(ctx, 0, NULL) == 0 && teamblas_synchronize(*ctx) == 0);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  *(void **)&allocate = dlsym(driver, "cuMemAllocHost_v2");
  *(void **)&create_stream = dlsym(driver, "cuStreamCreate");
  CHECK(allocate(&memory, bytes) == 0 && create_stream(&stream, 1) == 0 && teamblas_set_stream(*ctx, stream) == 0);
  return memory;
}

int main(int count, char **words) {
  const int is_cuda = count > 1 && strcmp(words[1], "cuda") == 0;
  const size_t each = LENGTH * sizeof(double complex);
  teamblas_context *ctx = NULL;
  REFUSED(teamblas_create_cpu(&ctx, -1), "threads");
  REFUSED(teamblas_create_cpu(NULL, 1), "ctx is null");
  REFUSED(teamblas_set_stream(NULL, NULL), "CUDA context");
  CHECK(teamblas_create_cuda(&ctx, 1 << 20, NULL) == TEAMBLAS_NO_CUDA && ctx == NULL);

  char *memory = is_cuda ? open_device(&ctx, 5 * each) : malloc(5 * each);
  void *a = memory, *b = memory + each, *c = memory + 2 * each, *ipiv = memory + 3 * each, *info = memory + 4 * each;
  bad_arguments_write_nothing(ctx, is_cuda, a, c, ipiv, info);
  /* Nearly every call on a GPU is a kernel to compile, so there each turn takes one type. */
  for (int turn = 0; turn < (is_cuda ? 12 : 192); turn++) {
    if (turn == 96) CHECK(teamblas_create_cpu(&ctx, 2) == 0);
    const int only = is_cuda ? (turn + turn / 4) % 4 : -1;
    if (only < 0 || only == 0) sblas(ctx, a, b, c, turn), slapack(ctx, a, b, c, ipiv, info, turn);
    if (only < 0 || only == 1) dblas(ctx, a, b, c, turn), dlapack(ctx, a, b, c, ipiv, info, turn);
    if (only < 0 || only == 2) cblas(ctx, a, b, c, turn), clapack(ctx, a, b, c, ipiv, info, turn);
    if (only < 0 || only == 3) zblas(ctx, a, b, c, turn), zlapack(ctx, a, b, c, ipiv, info, turn);
  }
  CHECK(teamblas_destroy(ctx) == 0 && teamblas_destroy(NULL) == 0);
  if (!is_cuda) free(memory);
  printf("the C interface agrees with Netlib on the %s\n", is_cuda ? "GPU" : "CPU");
  return 0;
}
