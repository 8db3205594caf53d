/* The routines that follow LAPACK, in their strided forms and on arrays. */

void LAPACK(gesv)(), LAPACK(getri)(), LAPACK(sysv)(), LAPACK(geqrf)(), LAPACK(geqp3)(), LAPACK(EITHER(ormqr, unmqr))();
void LAPACK(EITHER(orgqr, ungqr))(), LAPACK(gels)(), LAPACK(gelsy)(), LAPACK(EITHER(syev, heev))(), LAPACK(EITHER(sygv, hegv))();
void LAPACK(gesvd)(), LAPACK(gbsv)(), LAPACK(pbsv)(), LAPACK(gtsv)(), LAPACK(EITHER(sysv, hesv))();

/* Netlib's workspace, and the real one that its complex routines have too. */
#define WORK work, &work_len
#define AND_REALS(rest) EITHER(rest, real_work COMMA rest)
#define PIVOTS(len) batch_of(ipiv, TEAMBLAS_I32, 1, len, 1, 1)
#define INFO each_of(info, TEAMBLAS_I32)

static double NAME(norm)(const T *x, int n) {
  double most = 0;
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += magnitude(x[i + j * LD]);
    most = fmax(most, sum);
  }
  return most;
}

/* Inverts in place, and gives the determinant. */
static double complex NAME(invert)(T *x, int n) {
  double complex determinant = 1;
  LAPACK(getrf)(&n, &n, x, &ld, pivots, &code);
  for (int k = 0; k < n; k++) determinant *= x[k * (LD + 1)] * (pivots[k] == k + 1 ? 1 : -1);
  LAPACK(getri)(&n, x, &ld, pivots, WORK, &code);
  return determinant;
}

/* The heavy entries of A lie beside its diagonal, so that rows are exchanged. */
static void NAME(reset_askew)(int n) {
  NAME(reset)(0);
  for (int e = 0; e < BATCH * n; e++) A[e / n * STRIDE + e % n * LD + (e % n + 1) % n] += 9;
}

/* It leaves A as it was in D. */
static void NAME(reset_factors)(int n, int32_t *own) {
  own ? NAME(reset_askew)(n) : NAME(reset)(9);
  memcpy(D, A, LENGTH * sizeof(T));
  CHECK(OURS(getrf)(ctx, n, n, STRIDED(A), own, STRIDE, BATCH, info) == 0 && teamblas_synchronize(ctx) == 0);
  memset(info, 7, BATCH * sizeof *info);
}

static void NAME(general)(void) {
  const int n = 4, nrhs = 2;
  for (int pivoting = 0; pivoting < 2; pivoting++) {
    int32_t *const own = pivoting ? ipiv : NULL;
#define OWN (own ? PIVOTS(n) : NULL)
    EACH_FORM(own ? NAME(reset_askew)(n) : NAME(reset)(9), OURS(getrf)(ctx, n, n, STRIDED(A), own, STRIDE, BATCH, info),
              teamblas_getrf(ctx, MATRICES(A, n, n), OWN, INFO)) {
      LAPACK(getrf)(&n, &n, THEIR(0, i), &ld, pivots, &code);
      CHECK(NAME(all_agree)(i) && info[i] == 0 && (!own || memcmp(own + i * STRIDE, pivots, n * sizeof *own) == 0));
    }
    EACH_FORM(own ? NAME(reset_askew)(n) : NAME(reset)(9), OURS(gesv)(ctx, n, nrhs, STRIDED(A), own, STRIDE, STRIDED(C), BATCH, info),
              teamblas_gesv(ctx, MATRICES(A, n, n), OWN, MATRICES(C, n, nrhs), INFO)) {
      LAPACK(gesv)(&n, &nrhs, THEIR(0, i), &ld, pivots, THEIR(2, i), &ld, &code);
      CHECK(NAME(all_agree)(i) && info[i] == 0 && (!own || memcmp(own + i * STRIDE, pivots, n * sizeof *own) == 0));
    }
    EACH_FORM(NAME(reset_factors)(n, own), OURS(getrs)(ctx, 'N', n, 1, STRIDED(A), own, STRIDE, STRIDED(C), BATCH, info),
              teamblas_getrs(ctx, 'N', MATRICES(A, n, n), OWN, VECTORS(C, n, 1), INFO)) {
      LAPACK(gesv)(&n, &one, THEIR(3, i), &ld, pivots, THEIR(2, i), &ld, &code);
      CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && info[i] == 0);
    }
    EACH_FORM(NAME(reset_factors)(n, own), OURS(getri)(ctx, n, STRIDED(A), own, STRIDE, BATCH, info), teamblas_getri(ctx, MATRICES(A, n, n), OWN, INFO)) {
      NAME(invert)(THEIR(3, i), n);
      CHECK(NAME(agree)(A + i * STRIDE, THEIR(3, i), STRIDE) && info[i] == 0);
    }
    EACH_FORM(NAME(reset_factors)(n, own), OURS(getri_oop)(ctx, n, STRIDED(A), own, STRIDE, STRIDED(D), BATCH, info),
              teamblas_getri_oop(ctx, MATRICES(A, n, n), OWN, MATRICES(D, n, n), INFO)) {
      NAME(invert)(THEIR(3, i), n);
      CHECK(NAME(all_agree)(i) && info[i] == 0);
    }
#undef OWN
  }
  /* An estimate is never too small, and is seldom three times too large. */
  EACH_FORM(NAME(reset_factors)(n, ipiv), OURS(gecon)(ctx, n, STRIDED(A), (R *)C, BATCH, info), teamblas_gecon(ctx, MATRICES(A, n, n), each_of(C, REAL_ELEMENT), INFO)) {
    const double norm = NAME(norm)(THEIR(3, i), n), ratio = (NAME(invert)(THEIR(3, i), n), ((R *)C)[i] * norm * NAME(norm)(THEIR(3, i), n));
    CHECK(ratio > 0.99 && ratio < 3 && info[i] == 0);
  }

  /* The last item is singular, and the one before it is not finite. */
#define FAULTY (NAME(reset_askew)(n), memset(A + (BATCH - 1) * STRIDE + 2 * LD, 0, n * sizeof(T)), A[(BATCH - 2) * STRIDE] = NAN)
  EACH_FORM(FAULTY, OURS(geinv)(ctx, n, STRIDED(A), BATCH, info), teamblas_geinv(ctx, MATRICES(A, n, n), INFO)) {
    NAME(invert)(THEIR(0, i), n);
    CHECK(i < BATCH - 2 ? NAME(all_agree)(i) && info[i] == 0 : info[i] == (i == BATCH - 1 ? 3 : TEAMBLAS_INFO_NOT_FINITE));
  }
  EACH_FORM(NAME(reset_askew)(n), OURS(geinv_det)(ctx, n, STRIDED(A), C, BATCH, info), teamblas_geinv_det(ctx, MATRICES(A, n, n), each_of(C, ELEMENT), INFO)) {
    CHECK(NAME(near)(C[i], NAME(invert)(THEIR(0, i), n)) && NAME(block_agrees)(0, i, STRIDE, 1) && info[i] == 0);
  }
  EACH_FORM(FAULTY, OURS(gedet)(ctx, n, STRIDED(A), C, BATCH, info), teamblas_gedet(ctx, MATRICES(A, n, n), each_of(C, ELEMENT), INFO)) {
    CHECK(i == BATCH - 2 ? info[i] == TEAMBLAS_INFO_NOT_FINITE : NAME(near)(C[i], NAME(invert)(THEIR(0, i), n)) && info[i] == 0);
  }
  EACH_FORM(NAME(reset_askew)(n), OURS(gelogdet)(ctx, n, STRIDED(A), C, (R *)D, BATCH, info),
            teamblas_gelogdet(ctx, MATRICES(A, n, n), each_of(C, ELEMENT), each_of(D, REAL_ELEMENT), INFO)) {
    CHECK(NAME(near)(C[i] * exp(((R *)D)[i]), NAME(invert)(THEIR(0, i), n)) && info[i] == 0);
  }
}

/* It leaves A as it was in D. */
static void NAME(reset_cholesky)(int n) {
  NAME(reset)(9);
  memcpy(D, A, LENGTH * sizeof(T));
  CHECK(teamblas_potrf(ctx, 'U', MATRICES(A, n, n), INFO) == 0 && teamblas_synchronize(ctx) == 0);
}

/* A has zeros on its diagonal, and so starts with a block of order 2. */
static void NAME(reset_hollow)(int n) {
  NAME(reset)(0);
  for (int e = 0; e < BATCH * n; e++) {
    T *const item = A + e / n * STRIDE;
    item[e % n * (LD + 1)] = 0, item[e % n * LD + (e % n + n / 2) % n] += 9;
  }
}

/* Makes x the Hermitian matrix that has its upper triangle. */
static void NAME(mirror)(T *x, int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i++) x[j + i * LD] = (T)(i == j ? creal(x[i + j * LD]) : conj(x[i + j * LD]));
}

static void NAME(symmetric)(void) {
  const int n = 4, nrhs = 2;
  EACH_FORM(NAME(reset_cholesky)(n), OURS(potrs)(ctx, 'U', n, nrhs, STRIDED(A), STRIDED(C), BATCH, info),
            teamblas_potrs(ctx, 'U', MATRICES(A, n, n), MATRICES(C, n, nrhs), INFO)) {
    LAPACK(EITHER(sysv, hesv))("U", &n, &nrhs, THEIR(3, i), &ld, pivots, THEIR(2, i), &ld, WORK, &code, LETTER);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && info[i] == 0);
  }
  EACH_FORM(NAME(reset_cholesky)(n), OURS(pocon)(ctx, 'U', n, STRIDED(A), (R *)C, BATCH, info), teamblas_pocon(ctx, 'U', MATRICES(A, n, n), each_of(C, REAL_ELEMENT), INFO)) {
    NAME(mirror)(THEIR(3, i), n);
    const double norm = NAME(norm)(THEIR(3, i), n), ratio = (NAME(invert)(THEIR(3, i), n), ((R *)C)[i] * norm * NAME(norm)(THEIR(3, i), n));
    CHECK(ratio > 0.99 && ratio < 3 && info[i] == 0);
  }
  EACH_FORM(NAME(reset_hollow)(n),
            OURS(sytrf)(ctx, 'L', n, STRIDED(A), ipiv, STRIDE, BATCH, info) || OURS(sytrs)(ctx, 'L', n, nrhs, STRIDED(A), ipiv, STRIDE, STRIDED(C), BATCH, info),
            teamblas_sytrf(ctx, 'L', MATRICES(A, n, n), PIVOTS(n), INFO) || teamblas_sytrs(ctx, 'L', MATRICES(A, n, n), PIVOTS(n), MATRICES(C, n, nrhs), INFO)) {
    LAPACK(sysv)("L", &n, &nrhs, THEIR(0, i), &ld, pivots, THEIR(2, i), &ld, WORK, &code, LETTER);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && info[i] == 0 && ipiv[i * STRIDE] == -1 && ipiv[i * STRIDE + 1] == pivots[1]);
  }
#if IS_COMPLEX
  EACH_FORM(NAME(reset_hollow)(n),
            OURS(hetrf)(ctx, 'U', n, STRIDED(A), ipiv, STRIDE, BATCH, info) || OURS(hetrs)(ctx, 'U', n, nrhs, STRIDED(A), ipiv, STRIDE, STRIDED(C), BATCH, info),
            teamblas_hetrf(ctx, 'U', MATRICES(A, n, n), PIVOTS(n), INFO) || teamblas_hetrs(ctx, 'U', MATRICES(A, n, n), PIVOTS(n), MATRICES(C, n, nrhs), INFO)) {
    LAPACK(hesv)("U", &n, &nrhs, THEIR(0, i), &ld, pivots, THEIR(2, i), &ld, WORK, &code, LETTER);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && info[i] == 0);
  }
#endif
}

/* B has the factors of the reflectors. */
static void NAME(reset_reflectors)(int m, int n) {
  NAME(reset)(0);
  for (int i = 0; i < BATCH; i++) LAPACK(geqrf)(&m, &n, A + i * STRIDE, &ld, B + i * STRIDE, WORK, &code);
}

/* The last column of each A is its first. */
static void NAME(reset_deficient)(int n) {
  NAME(reset)(3);
  for (int i = 0; i < BATCH; i++) memcpy(A + i * STRIDE + (n - 1) * LD, A + i * STRIDE, LD * sizeof(T));
}

static void NAME(orthogonal)(void) {
  const int m = 5, n = 3, k = 2, nrhs = 2;
  const char *const adjoint = EITHER("T", "C");
  int32_t *const ranks = (int32_t *)D;
  const R rcond = (R)1e-4;

  EACH_FORM(NAME(reset)(0), OURS(geqrf)(ctx, m, n, STRIDED(A), B, STRIDE, BATCH, info), teamblas_geqrf(ctx, MATRICES(A, m, n), VECTORS(B, n, 1), INFO)) {
    LAPACK(geqrf)(&m, &n, THEIR(0, i), &ld, THEIR(1, i), WORK, &code);
    CHECK(NAME(all_agree)(i) && info[i] == 0);
  }
  EACH_FORM(NAME(reset)(0), OURS(geqp3)(ctx, m, n, STRIDED(A), ipiv, STRIDE, B, STRIDE, rcond, ranks, BATCH, info),
            teamblas_geqp3(ctx, MATRICES(A, m, n), PIVOTS(n), VECTORS(B, n, 1), rcond, each_of(ranks, TEAMBLAS_I32), INFO)) {
    LAPACK(geqp3)(&m, &n, THEIR(0, i), &ld, memset(pivots, 0, sizeof pivots), THEIR(1, i), WORK, AND_REALS(&code));
    CHECK(NAME(block_agrees)(0, i, STRIDE, 1) && NAME(block_agrees)(1, i, STRIDE, 1) && info[i] == 0);
    CHECK(memcmp(ipiv + i * STRIDE, pivots, n * sizeof *ipiv) == 0 && ranks[i] == n);
  }
  EACH_FORM(NAME(reset_reflectors)(m, n), OURS(EITHER(ormqr, unmqr))(ctx, 'R', *adjoint, nrhs, m, k, STRIDED(A), B, STRIDE, STRIDED(C), BATCH, info),
            teamblas_ormqr(ctx, 'R', *adjoint, MATRICES(A, m, n), VECTORS(B, k, 1), MATRICES(C, nrhs, m), INFO)) {
    LAPACK(EITHER(ormqr, unmqr))("R", adjoint, &nrhs, &m, &k, THEIR(0, i), &ld, THEIR(1, i), THEIR(2, i), &ld, WORK, &code, LETTER, LETTER);
    CHECK(NAME(all_agree)(i) && info[i] == 0);
  }
  EACH_FORM(NAME(reset_reflectors)(m, n), OURS(EITHER(orgqr, ungqr))(ctx, m, n, k, STRIDED(A), B, STRIDE, BATCH, info),
            teamblas_orgqr(ctx, MATRICES(A, m, n), VECTORS(B, k, 1), INFO)) {
    LAPACK(EITHER(orgqr, ungqr))(&m, &n, &k, THEIR(0, i), &ld, THEIR(1, i), WORK, &code);
    CHECK(NAME(all_agree)(i) && info[i] == 0);
  }
  for (int turned = 0; turned < 2; turned++) {
    const char *const trans = turned ? adjoint : "N";
    EACH_FORM(NAME(reset)(3), OURS(gels)(ctx, *trans, m, n, nrhs, STRIDED(A), STRIDED(C), BATCH, info),
              teamblas_gels(ctx, *trans, MATRICES(A, m, n), MATRICES(C, m, nrhs), INFO)) {
      LAPACK(gels)(trans, &m, &n, &nrhs, THEIR(0, i), &ld, THEIR(2, i), &ld, WORK, &code, LETTER);
      CHECK(NAME(block_agrees)(2, i, turned ? m : n, nrhs) && info[i] == 0);
    }
  }
  NAME(reset_deficient)(n);
  CHECK(OURS(gels)(ctx, 'N', m, n, nrhs, STRIDED(A), STRIDED(C), BATCH, info) == 0 && teamblas_synchronize(ctx) == 0 && info[0] == n);
  EACH_FORM(NAME(reset_deficient)(n), OURS(gelsy)(ctx, m, n, nrhs, STRIDED(A), STRIDED(C), rcond, ranks, BATCH, info),
            teamblas_gelsy(ctx, MATRICES(A, m, n), MATRICES(C, m, nrhs), rcond, each_of(ranks, TEAMBLAS_I32), INFO)) {
    int rank;
    LAPACK(gelsy)(&m, &n, &nrhs, THEIR(0, i), &ld, THEIR(2, i), &ld, memset(pivots, 0, sizeof pivots), &rcond, &rank, WORK, AND_REALS(&code));
    CHECK(NAME(block_agrees)(2, i, n, nrhs) && ranks[i] == rank && rank == n - 1 && info[i] == 0);
  }
}

/* Whether x diag(scales) y is `expected`, which is m x n. Null scales are ones. */
static int NAME(is_product)(const T *x, const R *scales, const T *y, const T *expected, int m, int n, int k) {
  int agrees = 1;
  for (int e = 0; e < m * n; e++) {
    double complex sum = 0;
    for (int l = 0; l < k; l++) sum += x[e % m + l * LD] * (scales ? scales[l] : 1) * y[l + e / m * LD];
    agrees &= NAME(near)(sum, expected[e % m + e / m * LD]);
  }
  return agrees;
}

/* Whether each column of one item of A is that of Netlib's, times a number of modulus 1. */
static int NAME(has_their_vectors)(int item, int n) {
  for (int j = 0; j < n; j++) {
    T *const theirs = THEIR(0, item) + j * LD;
    double complex along = 0;
    for (int i = 0; i < n; i++) along += A[item * STRIDE + i + j * LD] * conj(theirs[i]);
    for (int i = 0; i < n; i++) theirs[i] *= (T)(along / cabs(along));
  }
  return NAME(block_agrees)(0, item, STRIDE, 1);
}

/* The eigenvalues of A lie well apart. */
static void NAME(reset_spread)(int n) {
  NAME(reset)(9);
  for (int e = 0; e < BATCH * n; e++) A[e / n * STRIDE + e % n * (LD + 1)] += (T)(20 * (e % n));
}

static void NAME(spectral)(void) {
  const int m = 5, n = 3;
  R *const w = (R *)D, values[LD];
#define HAS_THE_VALUES (NAME(near)(w[i * STRIDE], values[0]) && NAME(near)(w[i * STRIDE + n - 1], values[n - 1]) && info[i] == 0)
  for (const char *job = "NV"; *job; job++) {
    EACH_FORM(NAME(reset_spread)(n), OURS(EITHER(syev, heev))(ctx, *job, 'U', n, STRIDED(A), w, STRIDE, BATCH, info),
              teamblas_syev(ctx, *job, 'U', MATRICES(A, n, n), REALS(w, n), INFO)) {
      CHECK(*job == 'V' || NAME(block_agrees)(0, i, STRIDE, 1));
      LAPACK(EITHER(syev, heev))(job, "U", &n, THEIR(0, i), &ld, values, WORK, AND_REALS(&code), LETTER, LETTER);
      CHECK(HAS_THE_VALUES && (*job == 'N' || NAME(has_their_vectors)(i, n)));
    }
    EACH_FORM((NAME(reset_spread)(n), B[(BATCH - 1) * STRIDE + LD + 1] = -1),
              OURS(EITHER(sygv, hegv))(ctx, 1, *job, 'L', n, STRIDED(A), STRIDED(B), w, STRIDE, BATCH, info),
              teamblas_sygv(ctx, 1, *job, 'L', MATRICES(A, n, n), MATRICES(B, n, n), REALS(w, n), INFO)) {
      LAPACK(EITHER(sygv, hegv))(&one, job, "L", &n, THEIR(0, i), &ld, THEIR(1, i), &ld, values, WORK, AND_REALS(&code), LETTER, LETTER);
      CHECK(i == BATCH - 1 ? info[i] == code && code == n + 2 : HAS_THE_VALUES && (*job == 'N' || NAME(has_their_vectors)(i, n)));
    }
  }
  for (const char *jobs = "NNSNSA"; *jobs; jobs += 2) {
    EACH_FORM(NAME(reset)(0), OURS(gesvd)(ctx, jobs[0], jobs[1], m, n, STRIDED(A), w, STRIDE, STRIDED(B), STRIDED(C), BATCH, info),
              teamblas_gesvd(ctx, jobs[0], jobs[1], MATRICES(A, m, n), REALS(w, n), MATRICES(B, m, n), jobs[1] == 'N' ? NULL : MATRICES(C, n, n), INFO)) {
      CHECK(jobs[1] == 'N' ? NAME(block_agrees)(2, i, STRIDE, 1) : NAME(is_product)(B + i * STRIDE, w + i * STRIDE, C + i * STRIDE, THEIR(0, i), m, n, n));
      LAPACK(gesvd)("N", "N", &m, &n, THEIR(0, i), &ld, values, NULL, &ld, NULL, &ld, WORK, AND_REALS(&code), LETTER, LETTER);
      CHECK(HAS_THE_VALUES);
    }
  }
  REFUSED(OURS(gesvd)(ctx, 'A', 'A', m, n, STRIDED(A), w, STRIDE, STRIDED(B), STRIDED(C), BATCH, info), "jobu: expected 'N' or 'S'");
  /* The eigenvalues of H are the singular values. */
  EACH_FORM(NAME(reset)(0), OURS(gepolar)(ctx, m, n, STRIDED(A), STRIDED(B), STRIDED(C), BATCH, info),
            teamblas_gepolar(ctx, MATRICES(A, m, n), MATRICES(B, m, n), MATRICES(C, n, n), INFO)) {
    CHECK(NAME(is_product)(B + i * STRIDE, NULL, C + i * STRIDE, THEIR(0, i), m, n, n) && info[i] == 0);
    LAPACK(gesvd)("N", "N", &m, &n, THEIR(0, i), &ld, values, NULL, &ld, NULL, &ld, WORK, AND_REALS(&code), LETTER, LETTER);
    LAPACK(EITHER(syev, heev))("N", "U", &n, C + i * STRIDE, &ld, w, WORK, AND_REALS(&code), LETTER, LETTER);
    CHECK(NAME(near)(w[0], values[n - 1]) && NAME(near)(w[n - 1], values[0]));
  }
}

/* Adds to one row of each item of an array. */
static void NAME(reset_heavy_row)(T *x, int row) {
  NAME(reset)(0);
  for (int e = 0; e < BATCH * LD; e++) x[e / LD * STRIDE + e % LD * LD + row] += 4;
}

/* A has three blocks of order 2, whose heavy entries lie beside their diagonals. */
static void NAME(reset_blocks)(void) {
  NAME(reset)(0);
  for (int e = 0; e < BATCH * 6; e++) A[e / 6 * STRIDE + e % 6 + (1 - e % 2) * LD] += 9;
}

static void NAME(banded)(void) {
  const int n = 6, kl = 1, ku = 2, nrhs = 2;
  EACH_FORM(NAME(reset_heavy_row)(A, kl + ku),
            OURS(gbtrf)(ctx, n, n, kl, ku, STRIDED(A), ipiv, STRIDE, BATCH, info) || OURS(gbtrs)(ctx, 'N', n, kl, ku, nrhs, STRIDED(A), ipiv, STRIDE, STRIDED(C), BATCH, info),
            teamblas_gbtrf(ctx, kl, ku, MATRICES(A, 5, n), PIVOTS(n), INFO) || teamblas_gbtrs(ctx, 'N', kl, ku, MATRICES(A, 5, n), PIVOTS(n), MATRICES(C, n, nrhs), INFO)) {
    LAPACK(gbsv)(&n, &kl, &ku, &nrhs, THEIR(0, i), &ld, pivots, THEIR(2, i), &ld, &code);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && memcmp(ipiv + i * STRIDE, pivots, n * sizeof *ipiv) == 0 && info[i] == 0);
  }
  EACH_FORM(NAME(reset_heavy_row)(A, ku),
            OURS(pbtrf)(ctx, 'U', n, ku, STRIDED(A), BATCH, info) || OURS(pbtrs)(ctx, 'U', n, ku, nrhs, STRIDED(A), STRIDED(C), BATCH, info),
            teamblas_pbtrf(ctx, 'U', MATRICES(A, 3, n), INFO) || teamblas_pbtrs(ctx, 'U', MATRICES(A, 3, n), MATRICES(C, n, nrhs), INFO)) {
    LAPACK(pbsv)("U", &n, &ku, &nrhs, THEIR(0, i), &ld, THEIR(2, i), &ld, &code, LETTER);
    CHECK(NAME(all_agree)(i) && info[i] == 0);
  }
  for (int e = (NAME(reset)(0), 0); e < LENGTH; e++) A[e] += 4;
  EACH_FORM((void)0, OURS(gtsv)(ctx, n, nrhs, B, STRIDE, A, STRIDE, D, STRIDE, STRIDED(C), BATCH, info),
            teamblas_gtsv(ctx, VECTORS(B, n - 1, 1), VECTORS(A, n, 1), VECTORS(D, n - 1, 1), MATRICES(C, n, nrhs), INFO)) {
    LAPACK(gtsv)(&n, &nrhs, THEIR(1, i), THEIR(0, i), THEIR(3, i), THEIR(2, i), &ld, &code);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && info[i] == 0);
  }
  EACH_FORM(NAME(reset_blocks)(),
            OURS(bttrf)(ctx, 3, 2, STRIDED(B), STRIDED(A), STRIDED(D), ipiv, STRIDE, BATCH, info) ||
                OURS(bttrs)(ctx, 'N', 3, 2, nrhs, STRIDED(B), STRIDED(A), STRIDED(D), ipiv, STRIDE, STRIDED(C), BATCH, info),
            teamblas_bttrf(ctx, MATRICES(B, 4, 2), MATRICES(A, n, 2), MATRICES(D, 4, 2), PIVOTS(n), INFO) ||
                teamblas_bttrs(ctx, 'N', MATRICES(B, 4, 2), MATRICES(A, n, 2), MATRICES(D, 4, 2), PIVOTS(n), MATRICES(C, n, nrhs), INFO)) {
    T whole[STRIDE] = {0};
    for (int row = 0; row < n; row++)
      for (int j = 0; j < 2; j++) {
        const int col = row / 2 * 2 + j;
        whole[row + col * LD] = THEIR(0, i)[row + j * LD];
        if (row < 4) whole[row + 2 + col * LD] = THEIR(1, i)[row + j * LD], whole[row + (col + 2) * LD] = THEIR(3, i)[row + j * LD];
      }
    LAPACK(gesv)(&n, &nrhs, whole, &ld, pivots, THEIR(2, i), &ld, &code);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1) && ipiv[i * STRIDE + 4] == 2 && info[i] == 0);
  }
}
