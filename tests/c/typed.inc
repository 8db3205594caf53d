/* The tests of one type. conformance.c includes this once for each, with T, R, NAME(routine), EITHER(real, complex),
 * NRM2, ELEMENT, REAL_ELEMENT and TOLERANCE defined. */

#define SCALAR(x) EITHER(x, &x)
#define SCALAR_TYPE EITHER(T, const void *)
#define IS_COMPLEX EITHER(0, 1)
#define OURS(routine) JOIN(JOIN(teamblas_, NAME(routine)), _batch_strided)
#define CBLAS(routine) JOIN(cblas_, NAME(routine))
#define LAPACK(routine) JOIN(NAME(routine), _)

/* The four arrays of a test, and Netlib's copies of them. */
#define A ((T *)arrays[0])
#define B ((T *)arrays[1])
#define C ((T *)arrays[2])
#define D ((T *)arrays[3])
#define THEIR(x, item) ((T *)copies[x] + (item) * STRIDE)

/* An array as a strided operand, and as a teamblas_array. */
#define STRIDED(x) x, LD, STRIDE
#define MATRICES(x, rows, cols) batch_of(x, ELEMENT, 2, rows, cols, 1)
#define VECTORS(x, len, increment) batch_of(x, ELEMENT, 1, len, 1, increment)
#define REALS(x, len) batch_of(x, REAL_ELEMENT, 1, len, 1, 1)

/* Fills every array, gaps too, and adds `shift` to the diagonals of A and B. */
static void NAME(reset)(double shift) {
  for (int x = 0; x < 4; x++)
    for (int i = 0; i < LENGTH; i++)
      ((T *)arrays[x])[i] = (T)(uniform() + I * uniform() + (x < 2 && i % STRIDE % (LD + 1) == 0 ? shift : 0));
  memset(info, 7, BATCH * sizeof *info);
}

static void NAME(keep)(void) {
  for (int x = 0; x < 4; x++) memcpy(copies[x], arrays[x], LENGTH * sizeof(T));
}

static int NAME(near)(double complex found, double complex expected) {
  return cabs(found - expected) <= TOLERANCE * (1 + cabs(expected));
}

static int NAME(agree)(const T *found, const T *expected, int len) {
  CHECK(teamblas_synchronize(ctx) == 0);
  for (int i = 0; i < len; i++)
    if (!NAME(near)(found[i], expected[i])) return 0;
  return 1;
}

/* Whether the first rows and columns of one item agree with Netlib's. */
static int NAME(block_agrees)(int x, int item, int rows, int cols) {
  int agrees = 1;
  for (int j = 0; j < cols; j++) agrees &= NAME(agree)((T *)arrays[x] + item * STRIDE + j * LD, THEIR(x, item) + j * LD, rows);
  return agrees;
}

static int NAME(all_agree)(int item) {
  return NAME(block_agrees)(0, item, STRIDE, 1) && NAME(block_agrees)(1, item, STRIDE, 1) &&
         NAME(block_agrees)(2, item, STRIDE, 1) && NAME(block_agrees)(3, item, STRIDE, 1);
}

/* Makes a call in its strided form and in its form on arrays, each after `prepare`, and then runs the statement that
 * follows for each item `i`. */
#define EACH_FORM(prepare, strided, on_arrays)                                                                        \
  for (int form = 0; form < 2; form++)                                                                                \
    for (int i = (prepare, NAME(keep)(), CHECK((form ? on_arrays : strided) == 0 && teamblas_synchronize(ctx) == 0), 0); \
         i < BATCH; i++)

#include "random_calls.inc"
#include "blas.inc"
#include "lapack.inc"
#include "pointers.inc"

/* Nearly every call on a GPU is a kernel to compile, so there it takes few turns. */
static void NAME(everything)(void) {
  for (int turn = 0; turn < 192; turn += is_cuda ? 61 : 1) {
    NAME(random_blas)(A, B, C, turn + is_cuda * ELEMENT);
    NAME(random_lapack)(A, B, C, turn + is_cuda * ELEMENT);
  }
  NAME(products)(), NAME(vectors)();
  NAME(general)(), NAME(symmetric)(), NAME(orthogonal)(), NAME(spectral)(), NAME(banded)();
  NAME(pointer_forms)(), NAME(long_lists)();
}

#undef T
#undef R
#undef NAME
#undef EITHER
#undef NRM2
#undef ELEMENT
#undef REAL_ELEMENT
#undef TOLERANCE
