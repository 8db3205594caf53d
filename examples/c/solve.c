/* Makes a right-hand side for each of many small systems, and solves them. docs/c.md says how to build it. */

#include <math.h>
#include <stdio.h>

#include "teamblas.h"

enum { N = 3, BATCH = 1000 };

int main(void) {
  static double a[BATCH][N * N], b[BATCH][N];
  static int32_t pivots[BATCH][N], info[BATCH];
  const double x[N] = {1, -2, 3};
  for (int item = 0; item < BATCH; item++)
    for (int k = 0; k < N * N; k++) a[item][k] = k % (N + 1) == 0 ? 4 + item : 1.0 / (1 + k);

  /* A null context is the CPU, and a stride of 0 gives every item the same x. */
  if (teamblas_dgemv_batch_strided(NULL, TEAMBLAS_COL_MAJOR, TEAMBLAS_NO_TRANS, N, N, 1, *a, N, N * N, x, 1, 0, 0, *b, 1, N, BATCH) ||
      teamblas_dgetrf_batch_strided(NULL, N, N, *a, N, N * N, *pivots, N, BATCH, info)) {
    fprintf(stderr, "%s\n", teamblas_last_error());
    return 1;
  }
  for (int item = 0; item < BATCH; item++)
    if (info[item] != 0) return fprintf(stderr, "item %d is singular\n", item), 1;
  if (teamblas_dgetrs_batch_strided(NULL, 'N', N, 1, *a, N, N * N, *pivots, N, *b, N, N, BATCH, info)) {
    fprintf(stderr, "%s\n", teamblas_last_error());
    return 1;
  }

  int right = 0;
  for (int k = 0; k < BATCH * N; k++) right += fabs(b[k / N][k % N] - x[k % N]) < 1e-13;
  printf("%d of %d unknowns are right\n", right, BATCH * N);
  return right != BATCH * N;
}
