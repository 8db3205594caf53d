/* teamblas: batched dense linear algebra for many small matrices. tests/bindings generates this file.
 *
 * A routine has up to four forms, which differ in how they find its items:
 *
 *   teamblas_?NAME_batch_strided  Item i of an operand starts i * stride elements after its pointer. An input with a
 *                                 stride of 0 is shared by all items.
 *   teamblas_?NAME_batched        An operand is an array with a pointer for each item. Pivots have no gaps.
 *   teamblas_?NAME_batch          The same for groups of items, one after another. Each option, size, scalar and
 *                                 leading dimension is an array on the host, with an entry for each group.
 *   teamblas_NAME                 An operand is a teamblas_array, which has its type, its sizes and any strides.
 *
 * The items of an output may not overlap each other or any input. A routine that takes no layout is column-major. An
 * option is one of the constants below or LAPACK's letter for it. Pivots count from 1. A result of one number for each
 * item has no gaps. A complex scalar goes by pointer, as every scalar does beside a teamblas_array.
 *
 * An item's info is 0, or the first pivot or column from 1 at which it failed, or a TEAMBLAS_INFO code. The outputs of an
 * item that failed are unspecified, and all others are right.
 *
 * A context must be null or live, and may be shared between threads. With a CUDA context, arrays (ipiv, info and arrays of
 * pointers too) are on the device, complex ones are aligned to a whole number, scalars are on the host, and a call returns
 * once its work is queued. An array that is empty, or is left unread by a zero alpha, may be null. A call leaves the
 * thread's current device as it was. A routine or a run of a chain may be captured into a CUDA graph in any mode.
 *
 * A function returns 0, or else a code, and teamblas_last_error then says why. A numerical failure is no error. */

#ifndef TEAMBLAS_H
#define TEAMBLAS_H

#include <stdint.h>

#define TEAMBLAS_VERSION "0.1.0"
#define TEAMBLAS_VERSION_MAJOR 0
#define TEAMBLAS_VERSION_MINOR 1
#define TEAMBLAS_VERSION_PATCH 0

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
 * A chain that was given no info has failed on some item. It has done all the others.
 */
#define TEAMBLAS_ITEM_FAILED 6

/**
 * The types of elements. C32 is a complex number of two floats.
 */
#define TEAMBLAS_F32 1

#define TEAMBLAS_F64 2

#define TEAMBLAS_C32 3

#define TEAMBLAS_C64 4

#define TEAMBLAS_I32 5

#define TEAMBLAS_I64 6

#define TEAMBLAS_U8 7

#define TEAMBLAS_U32 8

#define TEAMBLAS_U64 9

/**
 * The axes of an array are (item, row, column).
 */
#define TEAMBLAS_BATCH_FIRST 0

/**
 * They are (row, column, item).
 */
#define TEAMBLAS_BATCH_LAST 1

/**
 * They are (column, row, item).
 */
#define TEAMBLAS_REVERSED 2

#define TEAMBLAS_MAX_RANK 8

/**
 * An item's info if an input holds an infinity or a NaN, or a result has overflowed.
 */
#define TEAMBLAS_INFO_NOT_FINITE 1000000001

/**
 * An iteration has reached its limit.
 */
#define TEAMBLAS_INFO_UNCONVERGED 1000000002

/**
 * A condition of a chain does not hold, or an index that it takes by is out of range.
 */
#define TEAMBLAS_INFO_UNMET 1000000003

/**
 * A pivot that was passed in cannot have come from the factorisation.
 */
#define TEAMBLAS_INFO_BAD_PIVOT -6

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
 * A saved chain, compiled for one context.
 */
typedef struct teamblas_chain teamblas_chain;

/**
 * Where routines run. A null one is the CPU, on Rayon's global pool.
 */
typedef struct teamblas_context teamblas_context;

/**
 * For each entry of each item, its place in a vector: a mesh's table of the nodes of each cell, say.
 */
typedef struct teamblas_map teamblas_map;

/**
 * Where the values of a sparse matrix lie, in compressed sparse row form.
 */
typedef struct teamblas_pattern teamblas_pattern;

/**
 * An array with any strides, which count elements and may be negative. `data` is the address of index 0 on every axis.
 *
 * Its parameter says how many axes an item has. Up to two more count the items, and an input with no more is shared
 * by all items.
 */
typedef struct teamblas_array {
  void *data;
  /**
   * TEAMBLAS_F64 or another type. With 0 it stands for no array, as a null pointer to it does.
   */
  int element;
  /**
   * TEAMBLAS_BATCH_FIRST, TEAMBLAS_BATCH_LAST or TEAMBLAS_REVERSED.
   */
  int order;
  int rank;
  int64_t extents[TEAMBLAS_MAX_RANK];
  int64_t strides[TEAMBLAS_MAX_RANK];
} teamblas_array;

/**
 * What a chain is given for the parameter of this name.
 */
typedef struct teamblas_argument {
  const char *name;
  /**
   * A scalar is an array of rank 0, which is on the host. With a map, this is the vector, whose entries count as its items.
   * With a pattern, it is the matrix's values.
   */
  struct teamblas_array array;
  /**
   * For a gather or a scatter, and otherwise null.
   */
  const struct teamblas_map *map;
  /**
   * For a matrix that is assembled, and otherwise null.
   */
  const struct teamblas_pattern *pattern;
  /**
   * Whether a scatter replaces what the vector holds. With 0 it adds to that.
   */
  int overwrites;
} teamblas_argument;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Why this thread's last failed call failed, or "". The text lasts until its next one fails.
 */
const char *teamblas_last_error(void);

/**
 * Makes this the thread's message, and gives TEAMBLAS_BAD_ARGUMENT. It is for the checks of the Fortran module and of other
 * wrappers.
 */
int teamblas_refuse(const char *message);

/**
 * Verifies the chain that is saved in this file, and compiles it for the context.
 */
int teamblas_load_chain(struct teamblas_context *ctx, struct teamblas_chain **chain, const char *path);

/**
 * The same for the contents of such a file, which are so many bytes on the host.
 */
int teamblas_create_chain(struct teamblas_context *ctx,
                          struct teamblas_chain **chain,
                          const void *saved,
                          int64_t bytes);

/**
 * Runs a chain on the context that it was compiled for, with `count` arguments in any order, one for each of its parameters.
 *
 * `info` receives a code for each item, as a routine's does, and the call then never waits for a device. If it is null, a
 * chain that can fail does wait, and a failed item gives TEAMBLAS_ITEM_FAILED and the chain's message.
 */
int teamblas_run_chain(struct teamblas_context *ctx,
                       const struct teamblas_chain *chain,
                       const struct teamblas_argument *arguments,
                       int64_t count,
                       const struct teamblas_array *info);

/**
 * Frees a chain, unless it is null.
 */
int teamblas_destroy_chain(struct teamblas_chain *chain);

/**
 * Makes a context with its own pool of 1 to 4096 threads, or with 0 one for each core.
 */
int teamblas_create_cpu(struct teamblas_context **ctx, int threads);

/**
 * Makes a context that queues on `stream`, a cudaStream_t or CUstream of that device's primary context. A null
 * stream is the legacy default one; cudaStreamPerThread is refused. The stream must be live during each call that
 * queues on it or waits for it.
 */
int teamblas_create_cuda(struct teamblas_context **ctx, int device, void *stream);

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
 * Makes a map into vectors of length `targets`. `indices` is an array of integers on the host, with one axis that counts the
 * items. They count from `base`, which is 0 or 1, and an entry whose index is `base - 1` gathers 0 and scatters nothing.
 * `signs` is null, or an array like `indices` of 1 and -1, by which each entry is multiplied.
 */
int teamblas_create_map(struct teamblas_context *ctx,
                        struct teamblas_map **map,
                        const struct teamblas_array *indices,
                        int base,
                        int64_t targets,
                        const struct teamblas_array *signs);

/**
 * Frees a map, unless it is null.
 */
int teamblas_destroy_map(struct teamblas_map *map);

/**
 * Makes the pattern of a matrix with a row for each target of `rows`, and a column for each target of `columns`.
 */
int teamblas_create_pattern(struct teamblas_context *ctx,
                            struct teamblas_pattern **pattern,
                            const struct teamblas_map *rows,
                            const struct teamblas_map *columns);

/**
 * Gives the numbers of a pattern's rows and values, the place of each row's first value and then the end, and the column of each
 * value. The two tables count from 0, are in the context's memory, and last as long as the pattern.
 */
int teamblas_get_pattern(const struct teamblas_pattern *pattern,
                         int64_t *rows,
                         int64_t *values,
                         const int32_t **row_starts,
                         const int32_t **columns);

/**
 * Frees a pattern, unless it is null.
 */
int teamblas_destroy_pattern(struct teamblas_pattern *pattern);

/**
 * Allocates so many bytes of zeros in the context's memory: on its device, or else on the host.
 */
int teamblas_malloc(struct teamblas_context *ctx, void **memory, int64_t bytes);

/**
 * Waits for the context's work, and frees what teamblas_malloc gave, unless that is null.
 */
int teamblas_free(struct teamblas_context *ctx, void *memory);

/**
 * Copies so many bytes after the context's work, and waits for that. With a CUDA context, each side may be on the host or on
 * the device. They may not overlap.
 */
int teamblas_memcpy(struct teamblas_context *ctx,
                    void *to,
                    const void *from,
                    int64_t bytes);

/**
 * C = alpha op(A) op(B) + beta C, with C m x n and a depth of k.
 */
int teamblas_gemm(struct teamblas_context *ctx, int transa, int transb, const void *alpha,
    const struct teamblas_array *a, const struct teamblas_array *b, const void *beta, const struct teamblas_array *c);
int teamblas_sgemm_batch_strided(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m,
    int64_t n, int64_t k, float alpha, const float *a, int64_t lda, int64_t stride_a,
    const float *b, int64_t ldb, int64_t stride_b, float beta, float *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_dgemm_batch_strided(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m,
    int64_t n, int64_t k, double alpha, const double *a, int64_t lda, int64_t stride_a,
    const double *b, int64_t ldb, int64_t stride_b, double beta, double *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_cgemm_batch_strided(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m,
    int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    const void *b, int64_t ldb, int64_t stride_b, const void *beta, void *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_zgemm_batch_strided(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m,
    int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    const void *b, int64_t ldb, int64_t stride_b, const void *beta, void *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_sgemm_batched(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m, int64_t n,
    int64_t k, float alpha, const float *const *a, int64_t lda, const float *const *b, int64_t ldb, float beta,
    float *const *c, int64_t ldc, int64_t batch);
int teamblas_dgemm_batched(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m, int64_t n,
    int64_t k, double alpha, const double *const *a, int64_t lda, const double *const *b, int64_t ldb, double beta,
    double *const *c, int64_t ldc, int64_t batch);
int teamblas_cgemm_batched(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *const *a, int64_t lda, const void *const *b, int64_t ldb,
    const void *beta, void *const *c, int64_t ldc, int64_t batch);
int teamblas_zgemm_batched(struct teamblas_context *ctx, int layout, int transa, int transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *const *a, int64_t lda, const void *const *b, int64_t ldb,
    const void *beta, void *const *c, int64_t ldc, int64_t batch);
int teamblas_sgemm_batch(struct teamblas_context *ctx, int layout, const int *transa, const int *transb,
    const int64_t *m, const int64_t *n, const int64_t *k, const float *alpha,
    const float *const *a, const int64_t *lda, const float *const *b, const int64_t *ldb, const float *beta,
    float *const *c, const int64_t *ldc, int64_t group_count, const int64_t *group_size);
int teamblas_dgemm_batch(struct teamblas_context *ctx, int layout, const int *transa, const int *transb,
    const int64_t *m, const int64_t *n, const int64_t *k, const double *alpha,
    const double *const *a, const int64_t *lda, const double *const *b, const int64_t *ldb, const double *beta,
    double *const *c, const int64_t *ldc, int64_t group_count, const int64_t *group_size);
int teamblas_cgemm_batch(struct teamblas_context *ctx, int layout, const int *transa, const int *transb,
    const int64_t *m, const int64_t *n, const int64_t *k, const void *alpha, const void *const *a, const int64_t *lda,
    const void *const *b, const int64_t *ldb, const void *beta, void *const *c, const int64_t *ldc,
    int64_t group_count, const int64_t *group_size);
int teamblas_zgemm_batch(struct teamblas_context *ctx, int layout, const int *transa, const int *transb,
    const int64_t *m, const int64_t *n, const int64_t *k, const void *alpha, const void *const *a, const int64_t *lda,
    const void *const *b, const int64_t *ldb, const void *beta, void *const *c, const int64_t *ldc,
    int64_t group_count, const int64_t *group_size);

/**
 * y = alpha op(A) x + beta y, with A m x n. Unlike BLAS, it scales y when x is empty.
 */
int teamblas_gemv(struct teamblas_context *ctx, int trans, const void *alpha, const struct teamblas_array *a,
    const struct teamblas_array *x, const void *beta, const struct teamblas_array *y);
int teamblas_sgemv_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    float alpha, const float *a, int64_t lda, int64_t stride_a, const float *x, int64_t incx, int64_t stride_x,
    float beta, float *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_dgemv_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    double alpha, const double *a, int64_t lda, int64_t stride_a, const double *x, int64_t incx, int64_t stride_x,
    double beta, double *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_cgemv_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    const void *alpha, const void *a, int64_t lda, int64_t stride_a, const void *x, int64_t incx, int64_t stride_x,
    const void *beta, void *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_zgemv_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    const void *alpha, const void *a, int64_t lda, int64_t stride_a, const void *x, int64_t incx, int64_t stride_x,
    const void *beta, void *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_sgemv_batched(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n, float alpha,
    const float *const *a, int64_t lda, const float *const *x, int64_t incx, float beta,
    float *const *y, int64_t incy, int64_t batch);
int teamblas_dgemv_batched(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n, double alpha,
    const double *const *a, int64_t lda, const double *const *x, int64_t incx, double beta,
    double *const *y, int64_t incy, int64_t batch);
int teamblas_cgemv_batched(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    const void *alpha, const void *const *a, int64_t lda, const void *const *x, int64_t incx, const void *beta,
    void *const *y, int64_t incy, int64_t batch);
int teamblas_zgemv_batched(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    const void *alpha, const void *const *a, int64_t lda, const void *const *x, int64_t incx, const void *beta,
    void *const *y, int64_t incy, int64_t batch);
int teamblas_sgemv_batch(struct teamblas_context *ctx, int layout, const int *trans, const int64_t *m,
    const int64_t *n, const float *alpha, const float *const *a, const int64_t *lda,
    const float *const *x, const int64_t *incx, const float *beta, float *const *y, const int64_t *incy,
    int64_t group_count, const int64_t *group_size);
int teamblas_dgemv_batch(struct teamblas_context *ctx, int layout, const int *trans, const int64_t *m,
    const int64_t *n, const double *alpha, const double *const *a, const int64_t *lda,
    const double *const *x, const int64_t *incx, const double *beta, double *const *y, const int64_t *incy,
    int64_t group_count, const int64_t *group_size);
int teamblas_cgemv_batch(struct teamblas_context *ctx, int layout, const int *trans, const int64_t *m,
    const int64_t *n, const void *alpha, const void *const *a, const int64_t *lda,
    const void *const *x, const int64_t *incx, const void *beta, void *const *y, const int64_t *incy,
    int64_t group_count, const int64_t *group_size);
int teamblas_zgemv_batch(struct teamblas_context *ctx, int layout, const int *trans, const int64_t *m,
    const int64_t *n, const void *alpha, const void *const *a, const int64_t *lda,
    const void *const *x, const int64_t *incx, const void *beta, void *const *y, const int64_t *incy,
    int64_t group_count, const int64_t *group_size);

/**
 * Solves op(A) X = alpha B or X op(A) = alpha B in place, for a triangular A and B m x n.
 */
int teamblas_trsm(struct teamblas_context *ctx, int side, int uplo, int trans, int diag, const void *alpha,
    const struct teamblas_array *a, const struct teamblas_array *b);
int teamblas_strsm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, float alpha, const float *a, int64_t lda, int64_t stride_a,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_dtrsm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, double alpha, const double *a, int64_t lda, int64_t stride_a,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_ctrsm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_ztrsm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_strsm_batched(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, float alpha, const float *const *a, int64_t lda, float *const *b, int64_t ldb,
    int64_t batch);
int teamblas_dtrsm_batched(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, double alpha, const double *const *a, int64_t lda, double *const *b, int64_t ldb,
    int64_t batch);
int teamblas_ctrsm_batched(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, const void *alpha, const void *const *a, int64_t lda, void *const *b, int64_t ldb,
    int64_t batch);
int teamblas_ztrsm_batched(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, const void *alpha, const void *const *a, int64_t lda, void *const *b, int64_t ldb,
    int64_t batch);
int teamblas_strsm_batch(struct teamblas_context *ctx, int layout, const int *side, const int *uplo, const int *trans,
    const int *diag, const int64_t *m, const int64_t *n, const float *alpha,
    const float *const *a, const int64_t *lda, float *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size);
int teamblas_dtrsm_batch(struct teamblas_context *ctx, int layout, const int *side, const int *uplo, const int *trans,
    const int *diag, const int64_t *m, const int64_t *n, const double *alpha,
    const double *const *a, const int64_t *lda, double *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size);
int teamblas_ctrsm_batch(struct teamblas_context *ctx, int layout, const int *side, const int *uplo, const int *trans,
    const int *diag, const int64_t *m, const int64_t *n, const void *alpha, const void *const *a, const int64_t *lda,
    void *const *b, const int64_t *ldb, int64_t group_count, const int64_t *group_size);
int teamblas_ztrsm_batch(struct teamblas_context *ctx, int layout, const int *side, const int *uplo, const int *trans,
    const int *diag, const int64_t *m, const int64_t *n, const void *alpha, const void *const *a, const int64_t *lda,
    void *const *b, const int64_t *ldb, int64_t group_count, const int64_t *group_size);

/**
 * B = alpha op(A) B or B = alpha B op(A), for a triangular A and B m x n.
 */
int teamblas_trmm(struct teamblas_context *ctx, int side, int uplo, int trans, int diag, const void *alpha,
    const struct teamblas_array *a, const struct teamblas_array *b);
int teamblas_strmm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, float alpha, const float *a, int64_t lda, int64_t stride_a,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_dtrmm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, double alpha, const double *a, int64_t lda, int64_t stride_a,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_ctrmm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch);
int teamblas_ztrmm_batch_strided(struct teamblas_context *ctx, int layout, int side, int uplo, int trans, int diag,
    int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch);

/**
 * C = alpha op(A) op(A)^T + beta C on one triangle, with op(A) n x k.
 */
int teamblas_syrk(struct teamblas_context *ctx, int uplo, int trans, const void *alpha,
    const struct teamblas_array *a, const void *beta, const struct teamblas_array *c);
int teamblas_ssyrk_batch_strided(struct teamblas_context *ctx, int layout, int uplo, int trans, int64_t n, int64_t k,
    float alpha, const float *a, int64_t lda, int64_t stride_a, float beta, float *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_dsyrk_batch_strided(struct teamblas_context *ctx, int layout, int uplo, int trans, int64_t n, int64_t k,
    double alpha, const double *a, int64_t lda, int64_t stride_a, double beta,
    double *c, int64_t ldc, int64_t stride_c, int64_t batch);
int teamblas_csyrk_batch_strided(struct teamblas_context *ctx, int layout, int uplo, int trans, int64_t n, int64_t k,
    const void *alpha, const void *a, int64_t lda, int64_t stride_a, const void *beta,
    void *c, int64_t ldc, int64_t stride_c, int64_t batch);
int teamblas_zsyrk_batch_strided(struct teamblas_context *ctx, int layout, int uplo, int trans, int64_t n, int64_t k,
    const void *alpha, const void *a, int64_t lda, int64_t stride_a, const void *beta,
    void *c, int64_t ldc, int64_t stride_c, int64_t batch);

/**
 * C = alpha op(A) op(A)^H + beta C on one triangle, with op(A) n x k.
 */
int teamblas_herk(struct teamblas_context *ctx, int uplo, int trans, double alpha, const struct teamblas_array *a,
    double beta, const struct teamblas_array *c);
int teamblas_cherk_batch_strided(struct teamblas_context *ctx, int layout, int uplo, int trans, int64_t n, int64_t k,
    float alpha, const void *a, int64_t lda, int64_t stride_a, float beta, void *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_zherk_batch_strided(struct teamblas_context *ctx, int layout, int uplo, int trans, int64_t n, int64_t k,
    double alpha, const void *a, int64_t lda, int64_t stride_a, double beta, void *c, int64_t ldc, int64_t stride_c,
    int64_t batch);

/**
 * A = alpha x y^T + A, with A m x n.
 */
int teamblas_ger(struct teamblas_context *ctx, const void *alpha, const struct teamblas_array *x,
    const struct teamblas_array *y, const struct teamblas_array *a);
int teamblas_sger_batch_strided(struct teamblas_context *ctx, int layout, int64_t m, int64_t n, float alpha,
    const float *x, int64_t incx, int64_t stride_x, const float *y, int64_t incy, int64_t stride_y,
    float *a, int64_t lda, int64_t stride_a, int64_t batch);
int teamblas_dger_batch_strided(struct teamblas_context *ctx, int layout, int64_t m, int64_t n, double alpha,
    const double *x, int64_t incx, int64_t stride_x, const double *y, int64_t incy, int64_t stride_y,
    double *a, int64_t lda, int64_t stride_a, int64_t batch);
int teamblas_cgeru_batch_strided(struct teamblas_context *ctx, int layout, int64_t m, int64_t n, const void *alpha,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y,
    void *a, int64_t lda, int64_t stride_a, int64_t batch);
int teamblas_zgeru_batch_strided(struct teamblas_context *ctx, int layout, int64_t m, int64_t n, const void *alpha,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y,
    void *a, int64_t lda, int64_t stride_a, int64_t batch);

/**
 * A = alpha x y^H + A, with A m x n.
 */
int teamblas_gerc(struct teamblas_context *ctx, const void *alpha, const struct teamblas_array *x,
    const struct teamblas_array *y, const struct teamblas_array *a);
int teamblas_cgerc_batch_strided(struct teamblas_context *ctx, int layout, int64_t m, int64_t n, const void *alpha,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y,
    void *a, int64_t lda, int64_t stride_a, int64_t batch);
int teamblas_zgerc_batch_strided(struct teamblas_context *ctx, int layout, int64_t m, int64_t n, const void *alpha,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y,
    void *a, int64_t lda, int64_t stride_a, int64_t batch);

/**
 * C(i, j) = alpha times the sum of A(i, p, d) w(p) B(j, p, d), plus beta C(i, j), with C m x n. All are column-major,
 * and A(i, p, d) is in column p + points d.
 */
int teamblas_integrate(struct teamblas_context *ctx, const void *alpha, const struct teamblas_array *a,
    const struct teamblas_array *w, const struct teamblas_array *b, const void *beta, const struct teamblas_array *c);
int teamblas_sintegrate_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t points,
    int64_t dimensions, float alpha, const float *a, int64_t lda, int64_t stride_a, const float *w, int64_t stride_w,
    const float *b, int64_t ldb, int64_t stride_b, float beta, float *c, int64_t ldc, int64_t stride_c,
    int64_t batch);
int teamblas_dintegrate_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t points,
    int64_t dimensions, double alpha, const double *a, int64_t lda, int64_t stride_a,
    const double *w, int64_t stride_w, const double *b, int64_t ldb, int64_t stride_b, double beta,
    double *c, int64_t ldc, int64_t stride_c, int64_t batch);
int teamblas_cintegrate_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t points,
    int64_t dimensions, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    const void *w, int64_t stride_w, const void *b, int64_t ldb, int64_t stride_b, const void *beta,
    void *c, int64_t ldc, int64_t stride_c, int64_t batch);
int teamblas_zintegrate_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t points,
    int64_t dimensions, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
    const void *w, int64_t stride_w, const void *b, int64_t ldb, int64_t stride_b, const void *beta,
    void *c, int64_t ldc, int64_t stride_c, int64_t batch);

/**
 * B = alpha op(A), with A m x n.
 */
int teamblas_omatcopy(struct teamblas_context *ctx, int trans, const void *alpha, const struct teamblas_array *a,
    const struct teamblas_array *b);
int teamblas_somatcopy_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    float alpha, const float *a, int64_t lda, int64_t stride_a, float *b, int64_t ldb, int64_t stride_b,
    int64_t batch);
int teamblas_domatcopy_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    double alpha, const double *a, int64_t lda, int64_t stride_a, double *b, int64_t ldb, int64_t stride_b,
    int64_t batch);
int teamblas_comatcopy_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    const void *alpha, const void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b,
    int64_t batch);
int teamblas_zomatcopy_batch_strided(struct teamblas_context *ctx, int layout, int trans, int64_t m, int64_t n,
    const void *alpha, const void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b,
    int64_t batch);

/**
 * y = alpha x + y.
 */
int teamblas_axpy(struct teamblas_context *ctx, const void *alpha, const struct teamblas_array *x,
    const struct teamblas_array *y);
int teamblas_saxpy_batch_strided(struct teamblas_context *ctx, int64_t n, float alpha,
    const float *x, int64_t incx, int64_t stride_x, float *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_daxpy_batch_strided(struct teamblas_context *ctx, int64_t n, double alpha,
    const double *x, int64_t incx, int64_t stride_x, double *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_caxpy_batch_strided(struct teamblas_context *ctx, int64_t n, const void *alpha,
    const void *x, int64_t incx, int64_t stride_x, void *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_zaxpy_batch_strided(struct teamblas_context *ctx, int64_t n, const void *alpha,
    const void *x, int64_t incx, int64_t stride_x, void *y, int64_t incy, int64_t stride_y, int64_t batch);

/**
 * x = alpha x. With alpha = 0, x becomes zero whatever it held.
 */
int teamblas_scal(struct teamblas_context *ctx, const void *alpha, const struct teamblas_array *x);
int teamblas_sscal_batch_strided(struct teamblas_context *ctx, int64_t n, float alpha,
    float *x, int64_t incx, int64_t stride_x, int64_t batch);
int teamblas_dscal_batch_strided(struct teamblas_context *ctx, int64_t n, double alpha,
    double *x, int64_t incx, int64_t stride_x, int64_t batch);
int teamblas_cscal_batch_strided(struct teamblas_context *ctx, int64_t n, const void *alpha,
    void *x, int64_t incx, int64_t stride_x, int64_t batch);
int teamblas_zscal_batch_strided(struct teamblas_context *ctx, int64_t n, const void *alpha,
    void *x, int64_t incx, int64_t stride_x, int64_t batch);

/**
 * y = x.
 */
int teamblas_copy(struct teamblas_context *ctx, const struct teamblas_array *x, const struct teamblas_array *y);
int teamblas_scopy_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *x, int64_t incx, int64_t stride_x, float *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_dcopy_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *x, int64_t incx, int64_t stride_x, double *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_ccopy_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, void *y, int64_t incy, int64_t stride_y, int64_t batch);
int teamblas_zcopy_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, void *y, int64_t incy, int64_t stride_y, int64_t batch);

/**
 * Every entry of x becomes alpha.
 */
int teamblas_fill(struct teamblas_context *ctx, const void *alpha, const struct teamblas_array *x);
int teamblas_sfill_batch_strided(struct teamblas_context *ctx, int64_t n, float alpha,
    float *x, int64_t incx, int64_t stride_x, int64_t batch);
int teamblas_dfill_batch_strided(struct teamblas_context *ctx, int64_t n, double alpha,
    double *x, int64_t incx, int64_t stride_x, int64_t batch);
int teamblas_cfill_batch_strided(struct teamblas_context *ctx, int64_t n, const void *alpha,
    void *x, int64_t incx, int64_t stride_x, int64_t batch);
int teamblas_zfill_batch_strided(struct teamblas_context *ctx, int64_t n, const void *alpha,
    void *x, int64_t incx, int64_t stride_x, int64_t batch);

/**
 * Each entry of z is the product of those of x and y.
 */
int teamblas_mul(struct teamblas_context *ctx, const struct teamblas_array *x, const struct teamblas_array *y,
    const struct teamblas_array *z);
int teamblas_smul_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *x, int64_t incx, int64_t stride_x, const float *y, int64_t incy, int64_t stride_y,
    float *z, int64_t incz, int64_t stride_z, int64_t batch);
int teamblas_dmul_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *x, int64_t incx, int64_t stride_x, const double *y, int64_t incy, int64_t stride_y,
    double *z, int64_t incz, int64_t stride_z, int64_t batch);
int teamblas_cmul_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y,
    void *z, int64_t incz, int64_t stride_z, int64_t batch);
int teamblas_zmul_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y,
    void *z, int64_t incz, int64_t stride_z, int64_t batch);

/**
 * x^T y.
 */
int teamblas_dot(struct teamblas_context *ctx, const struct teamblas_array *x, const struct teamblas_array *y,
    const struct teamblas_array *result);
int teamblas_sdot_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *x, int64_t incx, int64_t stride_x, const float *y, int64_t incy, int64_t stride_y, float *result,
    int64_t batch);
int teamblas_ddot_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *x, int64_t incx, int64_t stride_x, const double *y, int64_t incy, int64_t stride_y, double *result,
    int64_t batch);
int teamblas_cdotu_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y, void *result,
    int64_t batch);
int teamblas_zdotu_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y, void *result,
    int64_t batch);

/**
 * x^H y.
 */
int teamblas_dotc(struct teamblas_context *ctx, const struct teamblas_array *x, const struct teamblas_array *y,
    const struct teamblas_array *result);
int teamblas_cdotc_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y, void *result,
    int64_t batch);
int teamblas_zdotc_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, const void *y, int64_t incy, int64_t stride_y, void *result,
    int64_t batch);

/**
 * The Euclidean norm.
 */
int teamblas_nrm2(struct teamblas_context *ctx, const struct teamblas_array *x, const struct teamblas_array *result);
int teamblas_snrm2_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *x, int64_t incx, int64_t stride_x, float *result, int64_t batch);
int teamblas_dnrm2_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *x, int64_t incx, int64_t stride_x, double *result, int64_t batch);
int teamblas_scnrm2_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, float *result, int64_t batch);
int teamblas_dznrm2_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *x, int64_t incx, int64_t stride_x, double *result, int64_t batch);

/**
 * P A = L U in place, with A m x n. With a null ipiv no rows are exchanged. info is 0, or the first k from 1 at which
 * U(k, k) is zero.
 */
int teamblas_getrf(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *ipiv,
    const struct teamblas_array *info);
int teamblas_sgetrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    float *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_dgetrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    double *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_cgetrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_zgetrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_sgetrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, float *const *a, int64_t lda,
    int32_t *ipiv, int64_t batch, int32_t *info);
int teamblas_dgetrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, double *const *a, int64_t lda,
    int32_t *ipiv, int64_t batch, int32_t *info);
int teamblas_cgetrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, void *const *a, int64_t lda,
    int32_t *ipiv, int64_t batch, int32_t *info);
int teamblas_zgetrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, void *const *a, int64_t lda,
    int32_t *ipiv, int64_t batch, int32_t *info);
int teamblas_sgetrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    float *const *a, const int64_t *lda, int32_t *const *ipiv, int64_t group_count, const int64_t *group_size,
    int32_t *info);
int teamblas_dgetrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    double *const *a, const int64_t *lda, int32_t *const *ipiv, int64_t group_count, const int64_t *group_size,
    int32_t *info);
int teamblas_cgetrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    void *const *a, const int64_t *lda, int32_t *const *ipiv, int64_t group_count, const int64_t *group_size,
    int32_t *info);
int teamblas_zgetrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    void *const *a, const int64_t *lda, int32_t *const *ipiv, int64_t group_count, const int64_t *group_size,
    int32_t *info);

/**
 * Solves op(A) X = B in place from getrf's factors. info is 0, or on CUDA -6 for a pivot out of range.
 */
int teamblas_getrs(struct teamblas_context *ctx, int trans, const struct teamblas_array *a,
    const struct teamblas_array *ipiv, const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_sgetrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const float *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dgetrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const double *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_cgetrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zgetrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_sgetrs_batched(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const float *const *a, int64_t lda, const int32_t *ipiv, float *const *b, int64_t ldb, int64_t batch,
    int32_t *info);
int teamblas_dgetrs_batched(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const double *const *a, int64_t lda, const int32_t *ipiv, double *const *b, int64_t ldb, int64_t batch,
    int32_t *info);
int teamblas_cgetrs_batched(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const void *const *a, int64_t lda, const int32_t *ipiv, void *const *b, int64_t ldb, int64_t batch,
    int32_t *info);
int teamblas_zgetrs_batched(struct teamblas_context *ctx, int trans, int64_t n, int64_t nrhs,
    const void *const *a, int64_t lda, const int32_t *ipiv, void *const *b, int64_t ldb, int64_t batch,
    int32_t *info);
int teamblas_sgetrs_batch(struct teamblas_context *ctx, const int *trans, const int64_t *n, const int64_t *nrhs,
    const float *const *a, const int64_t *lda, const int32_t *const *ipiv, float *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_dgetrs_batch(struct teamblas_context *ctx, const int *trans, const int64_t *n, const int64_t *nrhs,
    const double *const *a, const int64_t *lda, const int32_t *const *ipiv, double *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_cgetrs_batch(struct teamblas_context *ctx, const int *trans, const int64_t *n, const int64_t *nrhs,
    const void *const *a, const int64_t *lda, const int32_t *const *ipiv, void *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_zgetrs_batch(struct teamblas_context *ctx, const int *trans, const int64_t *n, const int64_t *nrhs,
    const void *const *a, const int64_t *lda, const int32_t *const *ipiv, void *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);

/**
 * getrf and getrs in one pass.
 */
int teamblas_gesv(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *ipiv,
    const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_sgesv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    float *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dgesv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    double *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_cgesv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zgesv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);

/**
 * Replaces getrf's factors by the inverse. geinv is faster, and needs no factors.
 */
int teamblas_getri(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *ipiv,
    const struct teamblas_array *info);
int teamblas_sgetri_batch_strided(struct teamblas_context *ctx, int64_t n, float *a, int64_t lda, int64_t stride_a,
    const int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_dgetri_batch_strided(struct teamblas_context *ctx, int64_t n, double *a, int64_t lda, int64_t stride_a,
    const int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_cgetri_batch_strided(struct teamblas_context *ctx, int64_t n, void *a, int64_t lda, int64_t stride_a,
    const int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_zgetri_batch_strided(struct teamblas_context *ctx, int64_t n, void *a, int64_t lda, int64_t stride_a,
    const int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);

/**
 * The inverse from getrf's factors, which it leaves as they are.
 */
int teamblas_getri_oop(struct teamblas_context *ctx, const struct teamblas_array *a,
    const struct teamblas_array *ipiv, const struct teamblas_array *ainv, const struct teamblas_array *info);
int teamblas_sgetri_oop_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    float *ainv, int64_t ldainv, int64_t stride_ainv, int64_t batch, int32_t *info);
int teamblas_dgetri_oop_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    double *ainv, int64_t ldainv, int64_t stride_ainv, int64_t batch, int32_t *info);
int teamblas_cgetri_oop_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *ainv, int64_t ldainv, int64_t stride_ainv, int64_t batch, int32_t *info);
int teamblas_zgetri_oop_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *ainv, int64_t ldainv, int64_t stride_ainv, int64_t batch, int32_t *info);
int teamblas_sgetri_oop_batched(struct teamblas_context *ctx, int64_t n, const float *const *a, int64_t lda,
    const int32_t *ipiv, float *const *ainv, int64_t ldainv, int64_t batch, int32_t *info);
int teamblas_dgetri_oop_batched(struct teamblas_context *ctx, int64_t n, const double *const *a, int64_t lda,
    const int32_t *ipiv, double *const *ainv, int64_t ldainv, int64_t batch, int32_t *info);
int teamblas_cgetri_oop_batched(struct teamblas_context *ctx, int64_t n, const void *const *a, int64_t lda,
    const int32_t *ipiv, void *const *ainv, int64_t ldainv, int64_t batch, int32_t *info);
int teamblas_zgetri_oop_batched(struct teamblas_context *ctx, int64_t n, const void *const *a, int64_t lda,
    const int32_t *ipiv, void *const *ainv, int64_t ldainv, int64_t batch, int32_t *info);
int teamblas_sgetri_oop_batch(struct teamblas_context *ctx, const int64_t *n,
    const float *const *a, const int64_t *lda, const int32_t *const *ipiv, float *const *ainv, const int64_t *ldainv,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_dgetri_oop_batch(struct teamblas_context *ctx, const int64_t *n,
    const double *const *a, const int64_t *lda, const int32_t *const *ipiv,
    double *const *ainv, const int64_t *ldainv, int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_cgetri_oop_batch(struct teamblas_context *ctx, const int64_t *n,
    const void *const *a, const int64_t *lda, const int32_t *const *ipiv, void *const *ainv, const int64_t *ldainv,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_zgetri_oop_batch(struct teamblas_context *ctx, const int64_t *n,
    const void *const *a, const int64_t *lda, const int32_t *const *ipiv, void *const *ainv, const int64_t *ldainv,
    int64_t group_count, const int64_t *group_size, int32_t *info);

/**
 * Replaces A by its inverse.
 */
int teamblas_geinv(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *info);
int teamblas_sgeinv_batch_strided(struct teamblas_context *ctx, int64_t n, float *a, int64_t lda, int64_t stride_a,
    int64_t batch, int32_t *info);
int teamblas_dgeinv_batch_strided(struct teamblas_context *ctx, int64_t n, double *a, int64_t lda, int64_t stride_a,
    int64_t batch, int32_t *info);
int teamblas_cgeinv_batch_strided(struct teamblas_context *ctx, int64_t n, void *a, int64_t lda, int64_t stride_a,
    int64_t batch, int32_t *info);
int teamblas_zgeinv_batch_strided(struct teamblas_context *ctx, int64_t n, void *a, int64_t lda, int64_t stride_a,
    int64_t batch, int32_t *info);
int teamblas_sgeinv_batched(struct teamblas_context *ctx, int64_t n, float *const *a, int64_t lda, int64_t batch,
    int32_t *info);
int teamblas_dgeinv_batched(struct teamblas_context *ctx, int64_t n, double *const *a, int64_t lda, int64_t batch,
    int32_t *info);
int teamblas_cgeinv_batched(struct teamblas_context *ctx, int64_t n, void *const *a, int64_t lda, int64_t batch,
    int32_t *info);
int teamblas_zgeinv_batched(struct teamblas_context *ctx, int64_t n, void *const *a, int64_t lda, int64_t batch,
    int32_t *info);
int teamblas_sgeinv_batch(struct teamblas_context *ctx, const int64_t *n, float *const *a, const int64_t *lda,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_dgeinv_batch(struct teamblas_context *ctx, const int64_t *n, double *const *a, const int64_t *lda,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_cgeinv_batch(struct teamblas_context *ctx, const int64_t *n, void *const *a, const int64_t *lda,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_zgeinv_batch(struct teamblas_context *ctx, const int64_t *n, void *const *a, const int64_t *lda,
    int64_t group_count, const int64_t *group_size, int32_t *info);

/**
 * Replaces A by its inverse, and gives the determinant that it had.
 */
int teamblas_geinv_det(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *det,
    const struct teamblas_array *info);
int teamblas_sgeinv_det_batch_strided(struct teamblas_context *ctx, int64_t n,
    float *a, int64_t lda, int64_t stride_a, float *det, int64_t batch, int32_t *info);
int teamblas_dgeinv_det_batch_strided(struct teamblas_context *ctx, int64_t n,
    double *a, int64_t lda, int64_t stride_a, double *det, int64_t batch, int32_t *info);
int teamblas_cgeinv_det_batch_strided(struct teamblas_context *ctx, int64_t n, void *a, int64_t lda, int64_t stride_a,
    void *det, int64_t batch, int32_t *info);
int teamblas_zgeinv_det_batch_strided(struct teamblas_context *ctx, int64_t n, void *a, int64_t lda, int64_t stride_a,
    void *det, int64_t batch, int32_t *info);

/**
 * The determinant. A singular item is no failure.
 */
int teamblas_gedet(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *det,
    const struct teamblas_array *info);
int teamblas_sgedet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, float *det, int64_t batch, int32_t *info);
int teamblas_dgedet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, double *det, int64_t batch, int32_t *info);
int teamblas_cgedet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, void *det, int64_t batch, int32_t *info);
int teamblas_zgedet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, void *det, int64_t batch, int32_t *info);

/**
 * The determinant as sign * exp(logarithm). A singular item has the sign 0.
 */
int teamblas_gelogdet(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *sign,
    const struct teamblas_array *logarithm, const struct teamblas_array *info);
int teamblas_sgelogdet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, float *sign, float *logarithm, int64_t batch, int32_t *info);
int teamblas_dgelogdet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, double *sign, double *logarithm, int64_t batch, int32_t *info);
int teamblas_cgelogdet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, void *sign, float *logarithm, int64_t batch, int32_t *info);
int teamblas_zgelogdet_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, void *sign, double *logarithm, int64_t batch, int32_t *info);

/**
 * An estimate of the reciprocal condition number in the 1-norm, from getrf's factors. It finds the norm of A itself.
 */
int teamblas_gecon(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *rcond,
    const struct teamblas_array *info);
int teamblas_sgecon_batch_strided(struct teamblas_context *ctx, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, float *rcond, int64_t batch, int32_t *info);
int teamblas_dgecon_batch_strided(struct teamblas_context *ctx, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, double *rcond, int64_t batch, int32_t *info);
int teamblas_cgecon_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, float *rcond, int64_t batch, int32_t *info);
int teamblas_zgecon_batch_strided(struct teamblas_context *ctx, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, double *rcond, int64_t batch, int32_t *info);

/**
 * Cholesky in place. info is 0, or the order of the first leading minor that is not positive definite.
 */
int teamblas_potrf(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *info);
int teamblas_spotrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    float *a, int64_t lda, int64_t stride_a, int64_t batch, int32_t *info);
int teamblas_dpotrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    double *a, int64_t lda, int64_t stride_a, int64_t batch, int32_t *info);
int teamblas_cpotrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int64_t batch, int32_t *info);
int teamblas_zpotrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int64_t batch, int32_t *info);
int teamblas_spotrf_batched(struct teamblas_context *ctx, int uplo, int64_t n, float *const *a, int64_t lda,
    int64_t batch, int32_t *info);
int teamblas_dpotrf_batched(struct teamblas_context *ctx, int uplo, int64_t n, double *const *a, int64_t lda,
    int64_t batch, int32_t *info);
int teamblas_cpotrf_batched(struct teamblas_context *ctx, int uplo, int64_t n, void *const *a, int64_t lda,
    int64_t batch, int32_t *info);
int teamblas_zpotrf_batched(struct teamblas_context *ctx, int uplo, int64_t n, void *const *a, int64_t lda,
    int64_t batch, int32_t *info);
int teamblas_spotrf_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n,
    float *const *a, const int64_t *lda, int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_dpotrf_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n,
    double *const *a, const int64_t *lda, int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_cpotrf_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n,
    void *const *a, const int64_t *lda, int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_zpotrf_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n,
    void *const *a, const int64_t *lda, int64_t group_count, const int64_t *group_size, int32_t *info);

/**
 * Solves A X = B in place from potrf's factor. info is 0.
 */
int teamblas_potrs(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_spotrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const float *a, int64_t lda, int64_t stride_a, float *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_dpotrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const double *a, int64_t lda, int64_t stride_a, double *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_cpotrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_zpotrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_spotrs_batched(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const float *const *a, int64_t lda, float *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_dpotrs_batched(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const double *const *a, int64_t lda, double *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_cpotrs_batched(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *const *a, int64_t lda, void *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_zpotrs_batched(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *const *a, int64_t lda, void *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_spotrs_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n, const int64_t *nrhs,
    const float *const *a, const int64_t *lda, float *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_dpotrs_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n, const int64_t *nrhs,
    const double *const *a, const int64_t *lda, double *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_cpotrs_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n, const int64_t *nrhs,
    const void *const *a, const int64_t *lda, void *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_zpotrs_batch(struct teamblas_context *ctx, const int *uplo, const int64_t *n, const int64_t *nrhs,
    const void *const *a, const int64_t *lda, void *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);

/**
 * As gecon, from potrf's factor.
 */
int teamblas_pocon(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *rcond, const struct teamblas_array *info);
int teamblas_spocon_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, float *rcond, int64_t batch, int32_t *info);
int teamblas_dpocon_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, double *rcond, int64_t batch, int32_t *info);
int teamblas_cpocon_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, float *rcond, int64_t batch, int32_t *info);
int teamblas_zpocon_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, double *rcond, int64_t batch, int32_t *info);

/**
 * P A P^T = L D L^T or U^T D U in place, for a symmetric A. Both pivots of a block of order 2 in D are negative. Only
 * our sytrs can use the factors.
 */
int teamblas_sytrf(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *ipiv, const struct teamblas_array *info);
int teamblas_ssytrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    float *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_dsytrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    double *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_csytrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_zsytrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);

/**
 * Solves A X = B in place from sytrf's factors.
 */
int teamblas_sytrs(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *ipiv, const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_ssytrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const float *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dsytrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const double *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_csytrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zsytrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);

/**
 * As sytrf, for a Hermitian A.
 */
int teamblas_hetrf(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *ipiv, const struct teamblas_array *info);
int teamblas_chetrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_zhetrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);

/**
 * Solves A X = B in place from hetrf's factors.
 */
int teamblas_hetrs(struct teamblas_context *ctx, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *ipiv, const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_chetrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zhetrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t nrhs,
    const void *a, int64_t lda, int64_t stride_a, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);

/**
 * A = Q R in place, with A m x n.
 */
int teamblas_geqrf(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *tau,
    const struct teamblas_array *info);
int teamblas_sgeqrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    float *a, int64_t lda, int64_t stride_a, float *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_dgeqrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    double *a, int64_t lda, int64_t stride_a, double *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_cgeqrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    void *a, int64_t lda, int64_t stride_a, void *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_zgeqrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    void *a, int64_t lda, int64_t stride_a, void *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_sgeqrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, float *const *a, int64_t lda,
    float *const *tau, int64_t batch, int32_t *info);
int teamblas_dgeqrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, double *const *a, int64_t lda,
    double *const *tau, int64_t batch, int32_t *info);
int teamblas_cgeqrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, void *const *a, int64_t lda,
    void *const *tau, int64_t batch, int32_t *info);
int teamblas_zgeqrf_batched(struct teamblas_context *ctx, int64_t m, int64_t n, void *const *a, int64_t lda,
    void *const *tau, int64_t batch, int32_t *info);
int teamblas_sgeqrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    float *const *a, const int64_t *lda, float *const *tau, int64_t group_count, const int64_t *group_size,
    int32_t *info);
int teamblas_dgeqrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    double *const *a, const int64_t *lda, double *const *tau, int64_t group_count, const int64_t *group_size,
    int32_t *info);
int teamblas_cgeqrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    void *const *a, const int64_t *lda, void *const *tau, int64_t group_count, const int64_t *group_size,
    int32_t *info);
int teamblas_zgeqrf_batch(struct teamblas_context *ctx, const int64_t *m, const int64_t *n,
    void *const *a, const int64_t *lda, void *const *tau, int64_t group_count, const int64_t *group_size,
    int32_t *info);

/**
 * A P = Q R in place. Every column is free, whatever jpvt holds. rank counts the leading entries on the diagonal of R that
 * exceed rcond times the first; an rcond of 0 or less stands for 4 max(m, n) times the precision.
 */
int teamblas_geqp3(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *jpvt,
    const struct teamblas_array *tau, double rcond, const struct teamblas_array *rank,
    const struct teamblas_array *info);
int teamblas_sgeqp3_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    float *a, int64_t lda, int64_t stride_a, int32_t *jpvt, int64_t stride_jpvt, float *tau, int64_t stride_tau,
    float rcond, int32_t *rank, int64_t batch, int32_t *info);
int teamblas_dgeqp3_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    double *a, int64_t lda, int64_t stride_a, int32_t *jpvt, int64_t stride_jpvt, double *tau, int64_t stride_tau,
    double rcond, int32_t *rank, int64_t batch, int32_t *info);
int teamblas_cgeqp3_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *jpvt, int64_t stride_jpvt, void *tau, int64_t stride_tau,
    float rcond, int32_t *rank, int64_t batch, int32_t *info);
int teamblas_zgeqp3_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    void *a, int64_t lda, int64_t stride_a, int32_t *jpvt, int64_t stride_jpvt, void *tau, int64_t stride_tau,
    double rcond, int32_t *rank, int64_t batch, int32_t *info);

/**
 * C = op(Q) C or C op(Q), with C m x n, for the Q of k reflectors from geqrf or geqp3.
 */
int teamblas_ormqr(struct teamblas_context *ctx, int side, int trans, const struct teamblas_array *a,
    const struct teamblas_array *tau, const struct teamblas_array *c, const struct teamblas_array *info);
int teamblas_sormqr_batch_strided(struct teamblas_context *ctx, int side, int trans, int64_t m, int64_t n, int64_t k,
    const float *a, int64_t lda, int64_t stride_a, const float *tau, int64_t stride_tau,
    float *c, int64_t ldc, int64_t stride_c, int64_t batch, int32_t *info);
int teamblas_dormqr_batch_strided(struct teamblas_context *ctx, int side, int trans, int64_t m, int64_t n, int64_t k,
    const double *a, int64_t lda, int64_t stride_a, const double *tau, int64_t stride_tau,
    double *c, int64_t ldc, int64_t stride_c, int64_t batch, int32_t *info);
int teamblas_cunmqr_batch_strided(struct teamblas_context *ctx, int side, int trans, int64_t m, int64_t n, int64_t k,
    const void *a, int64_t lda, int64_t stride_a, const void *tau, int64_t stride_tau,
    void *c, int64_t ldc, int64_t stride_c, int64_t batch, int32_t *info);
int teamblas_zunmqr_batch_strided(struct teamblas_context *ctx, int side, int trans, int64_t m, int64_t n, int64_t k,
    const void *a, int64_t lda, int64_t stride_a, const void *tau, int64_t stride_tau,
    void *c, int64_t ldc, int64_t stride_c, int64_t batch, int32_t *info);

/**
 * Replaces A, which is m x n and holds k reflectors, by the first n columns of Q.
 */
int teamblas_orgqr(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *tau,
    const struct teamblas_array *info);
int teamblas_sorgqr_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t k,
    float *a, int64_t lda, int64_t stride_a, const float *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_dorgqr_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t k,
    double *a, int64_t lda, int64_t stride_a, const double *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_cungqr_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t k,
    void *a, int64_t lda, int64_t stride_a, const void *tau, int64_t stride_tau, int64_t batch, int32_t *info);
int teamblas_zungqr_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t k,
    void *a, int64_t lda, int64_t stride_a, const void *tau, int64_t stride_tau, int64_t batch, int32_t *info);

/**
 * Minimises |op(A) X - B| for an m x n A of full rank, which is overwritten. B has max(m, n) rows. info is the first column
 * from 1, or row of a wide op(A), that depends on the earlier ones to within rounding.
 */
int teamblas_gels(struct teamblas_context *ctx, int trans, const struct teamblas_array *a,
    const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_sgels_batch_strided(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    float *a, int64_t lda, int64_t stride_a, float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dgels_batch_strided(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    double *a, int64_t lda, int64_t stride_a, double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_cgels_batch_strided(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zgels_batch_strided(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_sgels_batched(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    float *const *a, int64_t lda, float *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_dgels_batched(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    double *const *a, int64_t lda, double *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_cgels_batched(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    void *const *a, int64_t lda, void *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_zgels_batched(struct teamblas_context *ctx, int trans, int64_t m, int64_t n, int64_t nrhs,
    void *const *a, int64_t lda, void *const *b, int64_t ldb, int64_t batch, int32_t *info);
int teamblas_sgels_batch(struct teamblas_context *ctx, const int *trans, const int64_t *m, const int64_t *n,
    const int64_t *nrhs, float *const *a, const int64_t *lda, float *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_dgels_batch(struct teamblas_context *ctx, const int *trans, const int64_t *m, const int64_t *n,
    const int64_t *nrhs, double *const *a, const int64_t *lda, double *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_cgels_batch(struct teamblas_context *ctx, const int *trans, const int64_t *m, const int64_t *n,
    const int64_t *nrhs, void *const *a, const int64_t *lda, void *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);
int teamblas_zgels_batch(struct teamblas_context *ctx, const int *trans, const int64_t *m, const int64_t *n,
    const int64_t *nrhs, void *const *a, const int64_t *lda, void *const *b, const int64_t *ldb,
    int64_t group_count, const int64_t *group_size, int32_t *info);

/**
 * The least-squares solution of least norm, for an A of any rank, which is overwritten. rcond and rank are those of
 * geqp3. Unlike LAPACK's, it takes no jpvt.
 */
int teamblas_gelsy(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *b,
    double rcond, const struct teamblas_array *rank, const struct teamblas_array *info);
int teamblas_sgelsy_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t nrhs,
    float *a, int64_t lda, int64_t stride_a, float *b, int64_t ldb, int64_t stride_b, float rcond, int32_t *rank,
    int64_t batch, int32_t *info);
int teamblas_dgelsy_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t nrhs,
    double *a, int64_t lda, int64_t stride_a, double *b, int64_t ldb, int64_t stride_b, double rcond, int32_t *rank,
    int64_t batch, int32_t *info);
int teamblas_cgelsy_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t nrhs,
    void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b, float rcond, int32_t *rank,
    int64_t batch, int32_t *info);
int teamblas_zgelsy_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t nrhs,
    void *a, int64_t lda, int64_t stride_a, void *b, int64_t ldb, int64_t stride_b, double rcond, int32_t *rank,
    int64_t batch, int32_t *info);

/**
 * The eigenvalues of a symmetric or Hermitian A in ascending order. With jobz 'V' the eigenvectors replace A, and with 'N'
 * A is left as it is.
 */
int teamblas_syev(struct teamblas_context *ctx, int jobz, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *w, const struct teamblas_array *info);
int teamblas_ssyev_batch_strided(struct teamblas_context *ctx, int jobz, int uplo, int64_t n,
    float *a, int64_t lda, int64_t stride_a, float *w, int64_t stride_w, int64_t batch, int32_t *info);
int teamblas_dsyev_batch_strided(struct teamblas_context *ctx, int jobz, int uplo, int64_t n,
    double *a, int64_t lda, int64_t stride_a, double *w, int64_t stride_w, int64_t batch, int32_t *info);
int teamblas_cheev_batch_strided(struct teamblas_context *ctx, int jobz, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, float *w, int64_t stride_w, int64_t batch, int32_t *info);
int teamblas_zheev_batch_strided(struct teamblas_context *ctx, int jobz, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, double *w, int64_t stride_w, int64_t batch, int32_t *info);

/**
 * As syev, for A v = w B v with a positive definite B, which is left as it is. itype must be 1. info is n + k if the
 * leading minor of order k of B is not positive definite.
 */
int teamblas_sygv(struct teamblas_context *ctx, int64_t itype, int jobz, int uplo, const struct teamblas_array *a,
    const struct teamblas_array *b, const struct teamblas_array *w, const struct teamblas_array *info);
int teamblas_ssygv_batch_strided(struct teamblas_context *ctx, int64_t itype, int jobz, int uplo, int64_t n,
    float *a, int64_t lda, int64_t stride_a, const float *b, int64_t ldb, int64_t stride_b,
    float *w, int64_t stride_w, int64_t batch, int32_t *info);
int teamblas_dsygv_batch_strided(struct teamblas_context *ctx, int64_t itype, int jobz, int uplo, int64_t n,
    double *a, int64_t lda, int64_t stride_a, const double *b, int64_t ldb, int64_t stride_b,
    double *w, int64_t stride_w, int64_t batch, int32_t *info);
int teamblas_chegv_batch_strided(struct teamblas_context *ctx, int64_t itype, int jobz, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, const void *b, int64_t ldb, int64_t stride_b, float *w, int64_t stride_w,
    int64_t batch, int32_t *info);
int teamblas_zhegv_batch_strided(struct teamblas_context *ctx, int64_t itype, int jobz, int uplo, int64_t n,
    void *a, int64_t lda, int64_t stride_a, const void *b, int64_t ldb, int64_t stride_b, double *w, int64_t stride_w,
    int64_t batch, int32_t *info);

/**
 * A = U diag(s) VT, with A m x n, which is left as it is. A job is 'N' for no vectors or 'S' for min(m, n) of them. It
 * may be 'A' where that means the same.
 */
int teamblas_gesvd(struct teamblas_context *ctx, int jobu, int jobvt, const struct teamblas_array *a,
    const struct teamblas_array *s, const struct teamblas_array *u, const struct teamblas_array *vt,
    const struct teamblas_array *info);
int teamblas_sgesvd_batch_strided(struct teamblas_context *ctx, int jobu, int jobvt, int64_t m, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, float *s, int64_t stride_s,
    float *u, int64_t ldu, int64_t stride_u, float *vt, int64_t ldvt, int64_t stride_vt, int64_t batch,
    int32_t *info);
int teamblas_dgesvd_batch_strided(struct teamblas_context *ctx, int jobu, int jobvt, int64_t m, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, double *s, int64_t stride_s,
    double *u, int64_t ldu, int64_t stride_u, double *vt, int64_t ldvt, int64_t stride_vt, int64_t batch,
    int32_t *info);
int teamblas_cgesvd_batch_strided(struct teamblas_context *ctx, int jobu, int jobvt, int64_t m, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, float *s, int64_t stride_s, void *u, int64_t ldu, int64_t stride_u,
    void *vt, int64_t ldvt, int64_t stride_vt, int64_t batch, int32_t *info);
int teamblas_zgesvd_batch_strided(struct teamblas_context *ctx, int jobu, int jobvt, int64_t m, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, double *s, int64_t stride_s, void *u, int64_t ldu, int64_t stride_u,
    void *vt, int64_t ldvt, int64_t stride_vt, int64_t batch, int32_t *info);

/**
 * The polar decomposition A = Q H, with A and Q m x n.
 */
int teamblas_gepolar(struct teamblas_context *ctx, const struct teamblas_array *a, const struct teamblas_array *q,
    const struct teamblas_array *h, const struct teamblas_array *info);
int teamblas_sgepolar_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    const float *a, int64_t lda, int64_t stride_a, float *q, int64_t ldq, int64_t stride_q,
    float *h, int64_t ldh, int64_t stride_h, int64_t batch, int32_t *info);
int teamblas_dgepolar_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    const double *a, int64_t lda, int64_t stride_a, double *q, int64_t ldq, int64_t stride_q,
    double *h, int64_t ldh, int64_t stride_h, int64_t batch, int32_t *info);
int teamblas_cgepolar_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, void *q, int64_t ldq, int64_t stride_q,
    void *h, int64_t ldh, int64_t stride_h, int64_t batch, int32_t *info);
int teamblas_zgepolar_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n,
    const void *a, int64_t lda, int64_t stride_a, void *q, int64_t ldq, int64_t stride_q,
    void *h, int64_t ldh, int64_t stride_h, int64_t batch, int32_t *info);

/**
 * P A = L U in place, for a band in LAPACK's storage of 2 kl + ku + 1 rows. m must be n.
 */
int teamblas_gbtrf(struct teamblas_context *ctx, int64_t kl, int64_t ku, const struct teamblas_array *ab,
    const struct teamblas_array *ipiv, const struct teamblas_array *info);
int teamblas_sgbtrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t kl, int64_t ku,
    float *ab, int64_t ldab, int64_t stride_ab, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_dgbtrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t kl, int64_t ku,
    double *ab, int64_t ldab, int64_t stride_ab, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_cgbtrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t kl, int64_t ku,
    void *ab, int64_t ldab, int64_t stride_ab, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_zgbtrf_batch_strided(struct teamblas_context *ctx, int64_t m, int64_t n, int64_t kl, int64_t ku,
    void *ab, int64_t ldab, int64_t stride_ab, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);

/**
 * Solves op(A) X = B in place from gbtrf's factors.
 */
int teamblas_gbtrs(struct teamblas_context *ctx, int trans, int64_t kl, int64_t ku, const struct teamblas_array *ab,
    const struct teamblas_array *ipiv, const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_sgbtrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t kl, int64_t ku,
    int64_t nrhs, const float *ab, int64_t ldab, int64_t stride_ab, const int32_t *ipiv, int64_t stride_ipiv,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dgbtrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t kl, int64_t ku,
    int64_t nrhs, const double *ab, int64_t ldab, int64_t stride_ab, const int32_t *ipiv, int64_t stride_ipiv,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_cgbtrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t kl, int64_t ku,
    int64_t nrhs, const void *ab, int64_t ldab, int64_t stride_ab, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zgbtrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t kl, int64_t ku,
    int64_t nrhs, const void *ab, int64_t ldab, int64_t stride_ab, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);

/**
 * Cholesky in place, for a band in LAPACK's storage of kd + 1 rows.
 */
int teamblas_pbtrf(struct teamblas_context *ctx, int uplo, const struct teamblas_array *ab,
    const struct teamblas_array *info);
int teamblas_spbtrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd,
    float *ab, int64_t ldab, int64_t stride_ab, int64_t batch, int32_t *info);
int teamblas_dpbtrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd,
    double *ab, int64_t ldab, int64_t stride_ab, int64_t batch, int32_t *info);
int teamblas_cpbtrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd,
    void *ab, int64_t ldab, int64_t stride_ab, int64_t batch, int32_t *info);
int teamblas_zpbtrf_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd,
    void *ab, int64_t ldab, int64_t stride_ab, int64_t batch, int32_t *info);

/**
 * Solves A X = B in place from pbtrf's factor.
 */
int teamblas_pbtrs(struct teamblas_context *ctx, int uplo, const struct teamblas_array *ab,
    const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_spbtrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd, int64_t nrhs,
    const float *ab, int64_t ldab, int64_t stride_ab, float *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_dpbtrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd, int64_t nrhs,
    const double *ab, int64_t ldab, int64_t stride_ab, double *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_cpbtrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd, int64_t nrhs,
    const void *ab, int64_t ldab, int64_t stride_ab, void *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);
int teamblas_zpbtrs_batch_strided(struct teamblas_context *ctx, int uplo, int64_t n, int64_t kd, int64_t nrhs,
    const void *ab, int64_t ldab, int64_t stride_ab, void *b, int64_t ldb, int64_t stride_b, int64_t batch,
    int32_t *info);

/**
 * Solves A X = B in place for a tridiagonal A, with partial pivoting. The three diagonals are left as they are.
 */
int teamblas_gtsv(struct teamblas_context *ctx, const struct teamblas_array *dl, const struct teamblas_array *d,
    const struct teamblas_array *du, const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_sgtsv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    const float *dl, int64_t stride_dl, const float *d, int64_t stride_d, const float *du, int64_t stride_du,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dgtsv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    const double *dl, int64_t stride_dl, const double *d, int64_t stride_d, const double *du, int64_t stride_du,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_cgtsv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    const void *dl, int64_t stride_dl, const void *d, int64_t stride_d, const void *du, int64_t stride_du,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zgtsv_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nrhs,
    const void *dl, int64_t stride_dl, const void *d, int64_t stride_d, const void *du, int64_t stride_du,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);

/**
 * LU in place for a block-tridiagonal A with n blocks of order nb on its diagonal. d holds those one above the other, and dl
 * and du the blocks below and above them. Rows are exchanged within a block only, and its pivots count from its first row.
 */
int teamblas_bttrf(struct teamblas_context *ctx, const struct teamblas_array *dl, const struct teamblas_array *d,
    const struct teamblas_array *du, const struct teamblas_array *ipiv, const struct teamblas_array *info);
int teamblas_sbttrf_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nb,
    const float *dl, int64_t lddl, int64_t stride_dl, float *d, int64_t ldd, int64_t stride_d,
    float *du, int64_t lddu, int64_t stride_du, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_dbttrf_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nb,
    const double *dl, int64_t lddl, int64_t stride_dl, double *d, int64_t ldd, int64_t stride_d,
    double *du, int64_t lddu, int64_t stride_du, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_cbttrf_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nb,
    const void *dl, int64_t lddl, int64_t stride_dl, void *d, int64_t ldd, int64_t stride_d,
    void *du, int64_t lddu, int64_t stride_du, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);
int teamblas_zbttrf_batch_strided(struct teamblas_context *ctx, int64_t n, int64_t nb,
    const void *dl, int64_t lddl, int64_t stride_dl, void *d, int64_t ldd, int64_t stride_d,
    void *du, int64_t lddu, int64_t stride_du, int32_t *ipiv, int64_t stride_ipiv, int64_t batch, int32_t *info);

/**
 * Solves op(A) X = B in place from bttrf's factors.
 */
int teamblas_bttrs(struct teamblas_context *ctx, int trans, const struct teamblas_array *dl,
    const struct teamblas_array *d, const struct teamblas_array *du, const struct teamblas_array *ipiv,
    const struct teamblas_array *b, const struct teamblas_array *info);
int teamblas_sbttrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nb, int64_t nrhs,
    const float *dl, int64_t lddl, int64_t stride_dl, const float *d, int64_t ldd, int64_t stride_d,
    const float *du, int64_t lddu, int64_t stride_du, const int32_t *ipiv, int64_t stride_ipiv,
    float *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_dbttrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nb, int64_t nrhs,
    const double *dl, int64_t lddl, int64_t stride_dl, const double *d, int64_t ldd, int64_t stride_d,
    const double *du, int64_t lddu, int64_t stride_du, const int32_t *ipiv, int64_t stride_ipiv,
    double *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_cbttrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nb, int64_t nrhs,
    const void *dl, int64_t lddl, int64_t stride_dl, const void *d, int64_t ldd, int64_t stride_d,
    const void *du, int64_t lddu, int64_t stride_du, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);
int teamblas_zbttrs_batch_strided(struct teamblas_context *ctx, int trans, int64_t n, int64_t nb, int64_t nrhs,
    const void *dl, int64_t lddl, int64_t stride_dl, const void *d, int64_t ldd, int64_t stride_d,
    const void *du, int64_t lddu, int64_t stride_du, const int32_t *ipiv, int64_t stride_ipiv,
    void *b, int64_t ldb, int64_t stride_b, int64_t batch, int32_t *info);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TEAMBLAS_H */
