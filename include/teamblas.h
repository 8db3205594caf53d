/* teamblas: batched dense linear algebra for many small matrices. cbindgen generates this file.
 *
 * Item i of an operand starts i * stride elements after its pointer. An input with a stride of 0 is shared by
 * all items. The items of an output may not overlap each other or any input. The LAPACK routines are
 * column-major, take 'N', 'T', 'C', 'U' and 'L' as well as the constants below, and write one info for each
 * item. Pivots count from 1. Each routine is described at its d form; the c and z forms take scalars by pointer.
 *
 * A context must be null or live, and may be shared between threads. With a CUDA context, arrays (ipiv and info
 * too) are on the device, complex ones are aligned to a whole number, scalars are on the host, and a call returns
 * once its work is queued. An array that is empty, or is left unread by a zero alpha, may be null. A call
 * leaves the thread's current device as it was, and may be captured into a CUDA graph in any mode.
 *
 * A function returns 0, or else a code, and teamblas_last_error then says why. A numerical failure is no error. */

#ifndef TEAMBLAS_H
#define TEAMBLAS_H

#include <stdint.h>

#define TEAMBLAS_SUCCESS 0

/**
 * Nothing has been written.
 */
#define TEAMBLAS_BAD_ARGUMENT 1

#define TEAMBLAS_OUT_OF_MEMORY 2

/**
 * The driver, the device or NVRTC is missing or of a version that does not suit, or the library was built without CUDA.
 */
#define TEAMBLAS_NO_CUDA 3

#define TEAMBLAS_CUDA_ERROR 4

/**
 * A fault in teamblas itself.
 */
#define TEAMBLAS_INTERNAL_ERROR 5

/**
 * These have the values of CBLAS's enumerations.
 */
#define TEAMBLAS_ROW_MAJOR 101

#define TEAMBLAS_COL_MAJOR 102

#define TEAMBLAS_NO_TRANS 111

#define TEAMBLAS_TRANS 112

#define TEAMBLAS_CONJ_TRANS 113

#define TEAMBLAS_UPPER 121

#define TEAMBLAS_LOWER 122

#define TEAMBLAS_NON_UNIT 131

#define TEAMBLAS_UNIT 132

#define TEAMBLAS_LEFT 141

#define TEAMBLAS_RIGHT 142

/**
 * Where routines run. A null one is the CPU, on Rayon's global pool.
 */
typedef struct teamblas_context teamblas_context;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Why this thread's last failed call failed, or "". The text lasts until its next one fails.
 */
const char *teamblas_last_error(void);

/**
 * Makes a context with its own pool of 1 to 4096 threads, or with 0 one for each core.
 */
int teamblas_create_cpu(struct teamblas_context **ctx, int threads);

/**
 * Makes a context that queues on `stream`, a cudaStream_t or CUstream of that device's primary context. A null
 * stream is the legacy default one; cudaStreamPerThread is refused. The stream must be live during each call that
 * queues on it or waits for it.
 */
int teamblas_create_cuda(struct teamblas_context **ctx,
                         int device,
                         void *stream);

/**
 * Moves a CUDA context to another stream, and keeps its kernels. It is cheap, and either stream may be in a
 * capture. No other thread may be using the context.
 */
int teamblas_set_stream(struct teamblas_context *ctx, void *stream);

/**
 * Waits for all work on the context's stream. On the CPU there is none.
 */
int teamblas_synchronize(struct teamblas_context *ctx);

/**
 * Frees a context, unless it is null.
 */
int teamblas_destroy(struct teamblas_context *ctx);

/**
 * `C = alpha op(A) op(B) + beta C`, with C m x n and a depth of k.
 */
int teamblas_dgemm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int transa,
                                 int transb,
                                 int64_t m,
                                 int64_t n,
                                 int64_t k,
                                 double alpha,
                                 const double *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const double *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 double beta,
                                 double *c,
                                 int64_t ldc,
                                 int64_t stride_c,
                                 int64_t batch);

int teamblas_sgemm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int transa,
                                 int transb,
                                 int64_t m,
                                 int64_t n,
                                 int64_t k,
                                 float alpha,
                                 const float *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const float *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 float beta,
                                 float *c,
                                 int64_t ldc,
                                 int64_t stride_c,
                                 int64_t batch);

int teamblas_zgemm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int transa,
                                 int transb,
                                 int64_t m,
                                 int64_t n,
                                 int64_t k,
                                 const void *alpha,
                                 const void *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const void *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 const void *beta,
                                 void *c,
                                 int64_t ldc,
                                 int64_t stride_c,
                                 int64_t batch);

int teamblas_cgemm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int transa,
                                 int transb,
                                 int64_t m,
                                 int64_t n,
                                 int64_t k,
                                 const void *alpha,
                                 const void *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const void *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 const void *beta,
                                 void *c,
                                 int64_t ldc,
                                 int64_t stride_c,
                                 int64_t batch);

/**
 * `y = alpha op(A) x + beta y`, with A m x n. Unlike BLAS, it scales y when x is empty.
 */
int teamblas_dgemv_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int trans,
                                 int64_t m,
                                 int64_t n,
                                 double alpha,
                                 const double *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const double *x,
                                 int64_t incx,
                                 int64_t stride_x,
                                 double beta,
                                 double *y,
                                 int64_t incy,
                                 int64_t stride_y,
                                 int64_t batch);

int teamblas_sgemv_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int trans,
                                 int64_t m,
                                 int64_t n,
                                 float alpha,
                                 const float *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const float *x,
                                 int64_t incx,
                                 int64_t stride_x,
                                 float beta,
                                 float *y,
                                 int64_t incy,
                                 int64_t stride_y,
                                 int64_t batch);

int teamblas_zgemv_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int trans,
                                 int64_t m,
                                 int64_t n,
                                 const void *alpha,
                                 const void *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const void *x,
                                 int64_t incx,
                                 int64_t stride_x,
                                 const void *beta,
                                 void *y,
                                 int64_t incy,
                                 int64_t stride_y,
                                 int64_t batch);

int teamblas_cgemv_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int trans,
                                 int64_t m,
                                 int64_t n,
                                 const void *alpha,
                                 const void *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 const void *x,
                                 int64_t incx,
                                 int64_t stride_x,
                                 const void *beta,
                                 void *y,
                                 int64_t incy,
                                 int64_t stride_y,
                                 int64_t batch);

/**
 * Solves `op(A) X = alpha B` or `X op(A) = alpha B` in place, for a triangular A and B m x n.
 */
int teamblas_dtrsm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int side,
                                 int uplo,
                                 int trans,
                                 int diag,
                                 int64_t m,
                                 int64_t n,
                                 double alpha,
                                 const double *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 double *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 int64_t batch);

int teamblas_strsm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int side,
                                 int uplo,
                                 int trans,
                                 int diag,
                                 int64_t m,
                                 int64_t n,
                                 float alpha,
                                 const float *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 float *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 int64_t batch);

int teamblas_ztrsm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int side,
                                 int uplo,
                                 int trans,
                                 int diag,
                                 int64_t m,
                                 int64_t n,
                                 const void *alpha,
                                 const void *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 void *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 int64_t batch);

int teamblas_ctrsm_batch_strided(struct teamblas_context *ctx,
                                 int layout,
                                 int side,
                                 int uplo,
                                 int trans,
                                 int diag,
                                 int64_t m,
                                 int64_t n,
                                 const void *alpha,
                                 const void *a,
                                 int64_t lda,
                                 int64_t stride_a,
                                 void *b,
                                 int64_t ldb,
                                 int64_t stride_b,
                                 int64_t batch);

/**
 * `P A = L U` in place, with A m x n. `info` is 0, or the first k from 1 at which U(k, k) is zero.
 */
int teamblas_dgetrf_batch_strided(struct teamblas_context *ctx,
                                  int64_t m,
                                  int64_t n,
                                  double *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_sgetrf_batch_strided(struct teamblas_context *ctx,
                                  int64_t m,
                                  int64_t n,
                                  float *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_zgetrf_batch_strided(struct teamblas_context *ctx,
                                  int64_t m,
                                  int64_t n,
                                  void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_cgetrf_batch_strided(struct teamblas_context *ctx,
                                  int64_t m,
                                  int64_t n,
                                  void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  int64_t batch,
                                  int32_t *info);

/**
 * Solves `op(A) X = B` in place from getrf's factors. `info` is 0, or on CUDA -6 for a pivot out of range.
 */
int teamblas_dgetrs_batch_strided(struct teamblas_context *ctx,
                                  int trans,
                                  int64_t n,
                                  int64_t nrhs,
                                  const double *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  const int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  double *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_sgetrs_batch_strided(struct teamblas_context *ctx,
                                  int trans,
                                  int64_t n,
                                  int64_t nrhs,
                                  const float *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  const int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  float *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_zgetrs_batch_strided(struct teamblas_context *ctx,
                                  int trans,
                                  int64_t n,
                                  int64_t nrhs,
                                  const void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  const int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  void *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_cgetrs_batch_strided(struct teamblas_context *ctx,
                                  int trans,
                                  int64_t n,
                                  int64_t nrhs,
                                  const void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  const int32_t *ipiv,
                                  int64_t stride_ipiv,
                                  void *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

/**
 * Cholesky in place. `info` is 0, or the order of the first leading minor that is not positive definite.
 */
int teamblas_dpotrf_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  double *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_spotrf_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  float *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_zpotrf_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_cpotrf_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  int64_t batch,
                                  int32_t *info);

/**
 * Solves `A X = B` in place from potrf's factor. `info` is 0.
 */
int teamblas_dpotrs_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  int64_t nrhs,
                                  const double *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  double *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_spotrs_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  int64_t nrhs,
                                  const float *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  float *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_zpotrs_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  int64_t nrhs,
                                  const void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  void *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

int teamblas_cpotrs_batch_strided(struct teamblas_context *ctx,
                                  int uplo,
                                  int64_t n,
                                  int64_t nrhs,
                                  const void *a,
                                  int64_t lda,
                                  int64_t stride_a,
                                  void *b,
                                  int64_t ldb,
                                  int64_t stride_b,
                                  int64_t batch,
                                  int32_t *info);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TEAMBLAS_H */
