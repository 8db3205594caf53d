/* The most used routines against Netlib's, with random sizes and each choice of options in turn. */

void CBLAS(gemm)(int, int, int, int, int, int, SCALAR_TYPE, const void *, int, const void *, int, SCALAR_TYPE, void *, int);
void CBLAS(gemv)(int, int, int, int, SCALAR_TYPE, const void *, int, const void *, int, SCALAR_TYPE, void *, int);
void CBLAS(trsm)(int, int, int, int, int, int, int, SCALAR_TYPE, const void *, int, void *, int);
void LAPACK(getrf)(const int *, const int *, T *, const int *, int *, int *);
void LAPACK(getrs)(const char *, const int *, const int *, const T *, const int *, const int *, T *, const int *, int *, size_t);
void LAPACK(potrf)(const char *, const int *, T *, const int *, int *, size_t);
void LAPACK(potrs)(const char *, const int *, const int *, const T *, const int *, T *, const int *, int *, size_t);

/* Fills every array, gaps too. A has a heavy diagonal if `shift` says so. */
static void NAME(fill)(T *a, T *b, T *c, T *expected, double shift) {
  for (int i = 0; i < LENGTH; i++) {
    a[i] = (T)(uniform() + I * uniform() + (i % STRIDE % (LD + 1) == 0 ? shift : 0));
    b[i] = (T)(uniform() + I * uniform());
    expected[i] = c[i] = (T)(uniform() + I * uniform());
  }
}

static void NAME(random_blas)(T *a, T *b, T *c, int turn) {
  static T expected[LENGTH];
  const T alpha = (T)(0.5 + I), beta = (T)(-2 + I);
  const int layout = 101 + turn % 2, first = 111 + turn / 2 % 3, second = 111 + turn / 6 % 3;
  const int m = 1 + pick(7), n = 1 + pick(7), k = pick(7), shared = pick(2) * STRIDE;

  NAME(fill)(a, b, c, expected, 9);
  CHECK(OURS(gemm)(ctx, layout, first, second, m, n, k, SCALAR(alpha), a, LD, shared, b, LD, STRIDE, SCALAR(beta), c, LD, STRIDE, BATCH) == 0);
  for (int i = 0; i < BATCH; i++)
    CBLAS(gemm)(layout, first, second, m, n, k, SCALAR(alpha), a + i * shared, LD, b + i * STRIDE, LD, SCALAR(beta), expected + i * STRIDE, LD);
  CHECK(NAME(agree)(c, expected, LENGTH));

  const int incx = turn % 4 < 2 ? -2 : 1, incy = turn % 3 == 0 ? 2 : -1;
  CHECK(OURS(gemv)(ctx, layout, first, m, n, SCALAR(alpha), a, LD, STRIDE, b, incx, shared, SCALAR(beta), c, incy, STRIDE, BATCH) == 0);
  for (int i = 0; i < BATCH; i++)
    CBLAS(gemv)(layout, first, m, n, SCALAR(alpha), a + i * STRIDE, LD, b + i * shared, incx, SCALAR(beta), expected + i * STRIDE, incy);
  CHECK(NAME(agree)(c, expected, LENGTH));

  const int side = 141 + turn / 6 % 2, uplo = 121 + turn / 12 % 2, diag = 131 + turn / 24 % 2;
  NAME(fill)(a, b, c, expected, 9);
  CHECK(OURS(trsm)(ctx, layout, side, uplo, first, diag, m, n, SCALAR(alpha), a, LD, shared, c, LD, STRIDE, BATCH) == 0);
  for (int i = 0; i < BATCH; i++)
    CBLAS(trsm)(layout, side, uplo, first, diag, m, n, SCALAR(alpha), a + i * shared, LD, expected + i * STRIDE, LD);
  CHECK(NAME(agree)(c, expected, LENGTH));
}

/* The last item of each factorisation fails. */
static void NAME(random_lapack)(T *a, T *b, T *c, int turn) {
  static T factors[LENGTH], expected[LENGTH];
  const int n = turn == 1 ? 0 : 1 + pick(7), m = turn % 4 == 3 ? 1 + pick(7) : n, steps = m < n ? m : n, nrhs = 1 + pick(3);
  const int last = (BATCH - 1) * STRIDE, faulty = steps / 2;
  const char trans = "NTC"[turn % 3], uplo = "UL"[turn / 2 % 2];
  int their_pivots[BATCH][LD];

  NAME(fill)(a, b, c, expected, 0);
  for (int i = 0; i < BATCH * n; i++) a[i / n * STRIDE + i % n * LD + (i + 1) % n] += 9;
  for (int i = 0; i < m; i++) a[last + faulty * LD + i] = 0;
  memcpy(factors, a, sizeof factors);
  memset(info, 7, BATCH * sizeof *info);
  CHECK(OURS(getrf)(ctx, m, n, a, LD, STRIDE, ipiv, LD, BATCH, info) == 0 && teamblas_synchronize(ctx) == 0);
  for (int i = 0; i < BATCH; i++) {
    LAPACK(getrf)(&m, &n, factors + i * STRIDE, &ld, their_pivots[i], &code);
    CHECK(info[i] == code && code == (i == BATCH - 1 && steps > 0 ? faulty + 1 : 0));
    CHECK(memcmp(ipiv + i * LD, their_pivots[i], (size_t)steps * sizeof *ipiv) == 0);
  }
  CHECK(NAME(agree)(a, factors, LENGTH));
  if (m != n) return;

  memset(info, 7, BATCH * sizeof *info);
  CHECK(OURS(getrs)(ctx, turn % 2 ? trans : 111 + turn % 3, n, nrhs, a, LD, STRIDE, ipiv, LD, c, LD, STRIDE, BATCH, info) == 0);
  for (int i = 0; i < BATCH; i++) LAPACK(getrs)(&trans, &n, &nrhs, factors + i * STRIDE, &ld, their_pivots[i], expected + i * STRIDE, &ld, &code, 1);
  CHECK(NAME(agree)(c, expected, last) && info[0] == 0 && info[BATCH - 1] == 0);
  CHECK(n == 0 || !isfinite(magnitude(c[last + faulty])) || !isfinite(magnitude(c[last])) || !isfinite(magnitude(c[last + n - 1])));

  NAME(fill)(a, b, c, expected, 9);
  a[last + faulty * (LD + 1)] = turn % 3 ? -1 : NAN;
  memcpy(factors, a, sizeof factors);
  memset(info, 7, BATCH * sizeof *info);
  CHECK(OURS(potrf)(ctx, turn % 2 ? uplo : 121 + turn / 2 % 2, n, a, LD, STRIDE, BATCH, info) == 0 && teamblas_synchronize(ctx) == 0);
  for (int i = 0; i < BATCH; i++) {
    LAPACK(potrf)(&uplo, &n, factors + i * STRIDE, &ld, &code, 1);
    CHECK(info[i] == code && code == (i == BATCH - 1 && n > 0 ? faulty + 1 : 0));
  }
  CHECK(NAME(agree)(a, factors, last));

  memset(info, 7, BATCH * sizeof *info);
  CHECK(OURS(potrs)(ctx, uplo, n, nrhs, a, LD, 0, c, LD, STRIDE, BATCH, info) == 0);
  for (int i = 0; i < BATCH; i++) LAPACK(potrs)(&uplo, &n, &nrhs, factors, &ld, expected + i * STRIDE, &ld, &code, 1);
  CHECK(NAME(agree)(c, expected, LENGTH) && info[0] == 0 && info[BATCH - 1] == 0);
}
