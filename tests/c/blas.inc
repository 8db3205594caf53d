/* The routines that follow BLAS, in their strided forms and on arrays. */

void LAPACK(gemm)(), LAPACK(gemv)(), LAPACK(trsm)(), LAPACK(trmm)(), LAPACK(syrk)(), LAPACK(EITHER(ger, geru))();
#if IS_COMPLEX
void LAPACK(herk)(), LAPACK(gerc)();
#endif

static void NAME(products)(void) {
  const T alpha = (T)(0.5 + I), beta = (T)(-2 + I);
  const int m = 5, n = 3, k = 4, two = 2;

  EACH_FORM(NAME(reset)(0), OURS(gemm)(ctx, 'C', 'c', 'N', m, n, k, SCALAR(alpha), STRIDED(A), STRIDED(B), SCALAR(beta), STRIDED(C), BATCH),
            teamblas_gemm(ctx, TEAMBLAS_CONJ_TRANS, 'n', &alpha, MATRICES(A, k, m), MATRICES(B, k, n), &beta, MATRICES(C, m, n))) {
    LAPACK(gemm)("C", "N", &m, &n, &k, &alpha, THEIR(0, i), &ld, THEIR(1, i), &ld, &beta, THEIR(2, i), &ld, LETTER, LETTER);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(gemv)(ctx, 'C', 'T', m, n, SCALAR(alpha), STRIDED(A), B, 2, STRIDE, SCALAR(beta), C, 1, STRIDE, BATCH),
            teamblas_gemv(ctx, 'T', &alpha, MATRICES(A, m, n), VECTORS(B, m, 2), &beta, VECTORS(C, n, 1))) {
    LAPACK(gemv)("T", &m, &n, &alpha, THEIR(0, i), &ld, THEIR(1, i), &two, &beta, THEIR(2, i), &one, LETTER);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(9), OURS(trsm)(ctx, 'C', 'R', 'U', 'C', 'N', m, n, SCALAR(alpha), STRIDED(A), STRIDED(C), BATCH),
            teamblas_trsm(ctx, 'R', 'U', 'C', 'N', &alpha, MATRICES(A, n, n), MATRICES(C, m, n))) {
    LAPACK(trsm)("R", "U", "C", "N", &m, &n, &alpha, THEIR(0, i), &ld, THEIR(2, i), &ld, LETTER, LETTER, LETTER, LETTER);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(trmm)(ctx, 'C', 'L', 'L', 'T', 'U', m, n, SCALAR(alpha), STRIDED(A), STRIDED(C), BATCH),
            teamblas_trmm(ctx, 'L', 'L', 'T', 'U', &alpha, MATRICES(A, m, m), MATRICES(C, m, n))) {
    LAPACK(trmm)("L", "L", "T", "U", &m, &n, &alpha, THEIR(0, i), &ld, THEIR(2, i), &ld, LETTER, LETTER, LETTER, LETTER);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(syrk)(ctx, 'C', 'U', 'T', n, k, SCALAR(alpha), STRIDED(A), SCALAR(beta), STRIDED(C), BATCH),
            teamblas_syrk(ctx, 'U', 'T', &alpha, MATRICES(A, k, n), &beta, MATRICES(C, n, n))) {
    LAPACK(syrk)("U", "T", &n, &k, &alpha, THEIR(0, i), &ld, &beta, THEIR(2, i), &ld, LETTER, LETTER);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(EITHER(ger, geru))(ctx, 'C', m, n, SCALAR(alpha), A, 2, STRIDE, B, 1, STRIDE, STRIDED(C), BATCH),
            teamblas_ger(ctx, &alpha, VECTORS(A, m, 2), VECTORS(B, n, 1), MATRICES(C, m, n))) {
    LAPACK(EITHER(ger, geru))(&m, &n, &alpha, THEIR(0, i), &two, THEIR(1, i), &one, THEIR(2, i), &ld);
    CHECK(NAME(all_agree)(i));
  }
#if IS_COMPLEX
  const R first = 0.5, second = -2;
  EACH_FORM(NAME(reset)(0), OURS(herk)(ctx, 'C', 'U', 'C', n, k, first, STRIDED(A), second, STRIDED(C), BATCH),
            teamblas_herk(ctx, 'U', 'C', first, MATRICES(A, k, n), second, MATRICES(C, n, n))) {
    LAPACK(herk)("U", "C", &n, &k, &first, THEIR(0, i), &ld, &second, THEIR(2, i), &ld, LETTER, LETTER);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(gerc)(ctx, 'C', m, n, &alpha, A, 2, STRIDE, B, 1, STRIDE, STRIDED(C), BATCH),
            teamblas_gerc(ctx, &alpha, VECTORS(A, m, 2), VECTORS(B, n, 1), MATRICES(C, m, n))) {
    LAPACK(gerc)(&m, &n, &alpha, THEIR(0, i), &two, THEIR(1, i), &one, THEIR(2, i), &ld);
    CHECK(NAME(all_agree)(i));
  }
  REFUSED(teamblas_herk(ctx, 'U', 'T', first, MATRICES(A, k, n), second, MATRICES(C, n, n)), "trans: expected 'N' or 'C'");
#endif

  const teamblas_array left = {A, ELEMENT, TEAMBLAS_BATCH_FIRST, 4, {BATCH, m, k, 2}, {STRIDE, 1, LD, k * LD}};
  const teamblas_array right = {B, ELEMENT, TEAMBLAS_REVERSED, 4, {2, k, n, BATCH}, {k * LD, LD, 1, STRIDE}};
  EACH_FORM(NAME(reset)(0), OURS(integrate)(ctx, m, n, k, 2, SCALAR(alpha), STRIDED(A), D, STRIDE, STRIDED(B), SCALAR(beta), STRIDED(C), BATCH),
            teamblas_integrate(ctx, &alpha, &left, VECTORS(D, k, 1), &right, &beta, MATRICES(C, m, n))) {
    const int depth = 2 * k;
    for (int e = 0; e < depth * LD; e++) THEIR(0, i)[e] *= THEIR(3, i)[e / LD % k];
    LAPACK(gemm)("N", "T", &m, &n, &depth, &alpha, THEIR(0, i), &ld, THEIR(1, i), &ld, &beta, THEIR(2, i), &ld, LETTER, LETTER);
    CHECK(NAME(block_agrees)(2, i, STRIDE, 1));
  }
  EACH_FORM(NAME(reset)(0), OURS(omatcopy)(ctx, 'R', 'C', n, m, SCALAR(alpha), STRIDED(A), STRIDED(C), BATCH),
            teamblas_omatcopy(ctx, 'C', &alpha, MATRICES(A, m, n), MATRICES(C, n, m))) {
    for (int e = 0; e < m * n; e++) THEIR(2, i)[e % n + e / n * LD] = (T)(alpha * conj(THEIR(0, i)[e / n + e % n * LD]));
    CHECK(NAME(all_agree)(i));
  }
}

/* x is A with an increment of -2, and y is B. */
#define X A, -2, STRIDE
#define X_ARRAY VECTORS(A + 2 * (n - 1), n, -2)
#define X_AT(e) THEIR(0, i)[2 * (n - 1 - (e))]

static void NAME(vectors)(void) {
  const T alpha = (T)(0.5 + I);
  const int n = 7;

  EACH_FORM(NAME(reset)(0), OURS(axpy)(ctx, n, SCALAR(alpha), X, B, 1, STRIDE, BATCH), teamblas_axpy(ctx, &alpha, X_ARRAY, VECTORS(B, n, 1))) {
    for (int e = 0; e < n; e++) THEIR(1, i)[e] += alpha * X_AT(e);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(scal)(ctx, n, SCALAR(alpha), X, BATCH), teamblas_scal(ctx, &alpha, X_ARRAY)) {
    for (int e = 0; e < n; e++) X_AT(e) *= alpha;
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(copy)(ctx, n, X, B, 1, STRIDE, BATCH), teamblas_copy(ctx, X_ARRAY, VECTORS(B, n, 1))) {
    for (int e = 0; e < n; e++) THEIR(1, i)[e] = X_AT(e);
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(fill)(ctx, n, SCALAR(alpha), X, BATCH), teamblas_fill(ctx, &alpha, X_ARRAY)) {
    for (int e = 0; e < n; e++) X_AT(e) = alpha;
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(mul)(ctx, n, X, B, 1, STRIDE, C, 3, STRIDE, BATCH), teamblas_mul(ctx, X_ARRAY, VECTORS(B, n, 1), VECTORS(C, n, 3))) {
    for (int e = 0; e < n; e++) THEIR(2, i)[3 * e] = X_AT(e) * THEIR(1, i)[e];
    CHECK(NAME(all_agree)(i));
  }
  EACH_FORM(NAME(reset)(0), OURS(EITHER(dot, dotu))(ctx, n, X, B, 1, STRIDE, C, BATCH), teamblas_dot(ctx, X_ARRAY, VECTORS(B, n, 1), each_of(C, ELEMENT))) {
    double complex sum = 0;
    for (int e = 0; e < n; e++) sum += X_AT(e) * THEIR(1, i)[e];
    CHECK(NAME(near)(C[i], sum));
  }
#if IS_COMPLEX
  EACH_FORM(NAME(reset)(0), OURS(dotc)(ctx, n, X, B, 1, STRIDE, C, BATCH), teamblas_dotc(ctx, X_ARRAY, VECTORS(B, n, 1), each_of(C, ELEMENT))) {
    double complex sum = 0;
    for (int e = 0; e < n; e++) sum += conj(X_AT(e)) * THEIR(1, i)[e];
    CHECK(NAME(near)(C[i], sum));
  }
#endif
  EACH_FORM(NAME(reset)(0), NRM2(ctx, n, X, (R *)C, BATCH), teamblas_nrm2(ctx, X_ARRAY, each_of(C, REAL_ELEMENT))) {
    double complex sum = 0;
    for (int e = 0; e < n; e++) sum += conj(X_AT(e)) * X_AT(e);
    CHECK(NAME(near)(((R *)C)[i], csqrt(sum)));
  }
}
