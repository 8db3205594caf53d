// Every routine of the C interface. exports.rs makes its symbols of this, and tests/bindings its declarations in the
// header and its procedures in the Fortran module. exports.rs says how an entry is written.
routines! {
    /// C = alpha op(A) op(B) + beta C, with C m x n and a depth of k.
    gemm [sgemm dgemm cgemm zgemm] pointers {
        layout: layout; transa: option(TRANSPOSE); transb: option(TRANSPOSE); m: size; n: size; k: size; alpha: scalar;
        a: matrix(read scalars) = turned([m, k], transa);
        b: matrix(read scalars) = turned([k, n], transb);
        beta: scalar;
        c: matrix(write scalars) = [m, n];
    } |call| blas::multiply(call, &GEMM, [alpha, a.turned(transa), b.turned(transb), beta, c]);

    /// y = alpha op(A) x + beta y, with A m x n. Unlike BLAS, it scales y when x is empty.
    gemv [sgemv dgemv cgemv zgemv] pointers {
        layout: layout; trans: option(TRANSPOSE); m: size; n: size; alpha: scalar;
        a: matrix(read scalars) = [m, n];
        x: vector(read scalars) = [turned([m, n], trans)[1]];
        beta: scalar;
        y: vector(write scalars) = [turned([m, n], trans)[0]];
    } |call| blas::multiply(call, &GEMV, [alpha, a.turned(trans), x, beta, y]);

    /// Solves op(A) X = alpha B or X op(A) = alpha B in place, for a triangular A and B m x n.
    trsm [strsm dtrsm ctrsm ztrsm] pointers {
        layout: layout; side: option(SIDE); uplo: option(TRIANGLE); trans: option(TRANSPOSE); diag: option(DIAGONAL);
        m: size; n: size; alpha: scalar;
        a: matrix(read scalars) = [order([m, n], side); 2];
        b: matrix(write scalars) = [m, n];
    } |call| blas::triangular(call, true, (side, uplo, trans, diag), [alpha, a, b]);

    /// B = alpha op(A) B or B = alpha B op(A), for a triangular A and B m x n.
    trmm [strmm dtrmm ctrmm ztrmm] {
        layout: layout; side: option(SIDE); uplo: option(TRIANGLE); trans: option(TRANSPOSE); diag: option(DIAGONAL);
        m: size; n: size; alpha: scalar;
        a: matrix(read scalars) = [order([m, n], side); 2];
        b: matrix(write scalars) = [m, n];
    } |call| blas::triangular(call, false, (side, uplo, trans, diag), [alpha, a, b]);

    /// C = alpha op(A) op(A)^T + beta C on one triangle, with op(A) n x k.
    syrk [ssyrk dsyrk csyrk zsyrk] {
        layout: layout; uplo: option(TRIANGLE); trans: option(TRANSPOSE); n: size; k: size; alpha: scalar;
        a: matrix(read scalars) = turned([n, k], trans);
        beta: scalar;
        c: matrix(write scalars) = [n, n];
    } |call| blas::syrk(call, (Symmetric, uplo, trans), [alpha, a, beta, c]);

    /// C = alpha op(A) op(A)^H + beta C on one triangle, with op(A) n x k.
    herk [_ _ cherk zherk] {
        layout: layout; uplo: option(TRIANGLE); trans: option(TRANSPOSE); n: size; k: size; alpha: real;
        a: matrix(read scalars) = turned([n, k], trans);
        beta: real;
        c: matrix(write scalars) = [n, n];
    } |call| blas::syrk(call, (Hermitian, uplo, trans), [alpha, a, beta, c]);

    /// A = alpha x y^T + A, with A m x n.
    ger [sger dger cgeru zgeru] {
        layout: layout; m: size; n: size; alpha: scalar;
        x: vector(read scalars) = [m];
        y: vector(read scalars) = [n];
        a: matrix(write scalars) = [m, n];
    } |call| blas::ger(call, [alpha, x, y, a]);

    /// A = alpha x y^H + A, with A m x n.
    gerc [_ _ cgerc zgerc] {
        layout: layout; m: size; n: size; alpha: scalar;
        x: vector(read scalars) = [m];
        y: vector(read scalars) = [n];
        a: matrix(write scalars) = [m, n];
    } |call| blas::ger(call, [alpha, x, y.conj(), a]);

    /// C(i, j) = alpha times the sum of A(i, p, d) w(p) B(j, p, d), plus beta C(i, j), with C m x n. All are column-major,
    /// and A(i, p, d) is in column p + points d.
    integrate [sintegrate dintegrate cintegrate zintegrate] {
        m: size; n: size; points: size; dimensions: size; alpha: scalar;
        a: matrix(read scalars) = [m, points, dimensions];
        w: run(read scalars) = [points];
        b: matrix(read scalars) = [n, points, dimensions];
        beta: scalar;
        c: matrix(write scalars) = [m, n];
    } |call| blas::integrate(call, [alpha, a, w, b, beta, c]);

    /// B = alpha op(A), with A m x n.
    omatcopy [somatcopy domatcopy comatcopy zomatcopy] {
        layout: layout; trans: option(TRANSPOSE); m: size; n: size; alpha: scalar;
        a: matrix(read scalars) = [m, n];
        b: matrix(write scalars) = turned([m, n], trans);
    } |call| blas::omatcopy(call, [alpha, a.turned(trans), b]);

    /// y = alpha x + y.
    axpy [saxpy daxpy caxpy zaxpy] {
        n: size; alpha: scalar; x: vector(read scalars) = [n]; y: vector(write scalars) = [n];
    } |call| blas::axpy(call, [alpha, x, y]);

    /// x = alpha x. With alpha = 0, x becomes zero whatever it held.
    scal [sscal dscal cscal zscal] {
        n: size; alpha: scalar; x: vector(write scalars) = [n];
    } |call| blas::scal(call, alpha, x);

    /// y = x.
    copy [scopy dcopy ccopy zcopy] {
        n: size; x: vector(read scalars) = [n]; y: vector(write scalars) = [n];
    } |call| call.copy(x, y);

    /// Every entry of x becomes alpha.
    fill [sfill dfill cfill zfill] {
        n: size; alpha: scalar; x: vector(write scalars) = [n];
    } |call| call.fill(alpha, x);

    /// Each entry of z is the product of those of x and y.
    mul [smul dmul cmul zmul] {
        n: size; x: vector(read scalars) = [n]; y: vector(read scalars) = [n]; z: vector(write scalars) = [n];
    } |call| blas::mul(call, [x, y, z]);

    /// x^T y.
    dot [sdot ddot cdotu zdotu] {
        n: size; x: vector(read scalars) = [n]; y: vector(read scalars) = [n]; result: each(write scalars) = [];
    } |call| blas::dot(call, [x, y, result]);

    /// x^H y.
    dotc [_ _ cdotc zdotc] {
        n: size; x: vector(read scalars) = [n]; y: vector(read scalars) = [n]; result: each(write scalars) = [];
    } |call| blas::dot(call, [x.conj(), y, result]);

    /// The Euclidean norm.
    nrm2 [snrm2 dnrm2 scnrm2 dznrm2] {
        n: size; x: vector(read scalars) = [n]; result: each(write reals) = [];
    } |call| blas::nrm2(call, x, result);

    /// P A = L U in place, with A m x n. With a null ipiv no rows are exchanged. info is 0, or the first k from 1 at which
    /// U(k, k) is zero.
    getrf [sgetrf dgetrf cgetrf zgetrf] pointers {
        m: size; n: size; a: matrix(write scalars) = [m, n]; ipiv: run(write integers optional) = [m.min(n)];
    } -> info |call| lapack::getrf(call, a, ipiv);

    /// Solves op(A) X = B in place from getrf's factors. info is 0, or on CUDA -6 for a pivot out of range.
    getrs [sgetrs dgetrs cgetrs zgetrs] pointers {
        trans: option(TRANSPOSE); n: size; nrhs: size;
        a: matrix(read scalars) = [n, n]; ipiv: run(read integers optional) = [n]; b: matrix(write scalars) = [n, nrhs];
    } -> info |call| lapack::getrs(call, trans, [a, ipiv, b]);

    /// getrf and getrs in one pass.
    gesv [sgesv dgesv cgesv zgesv] {
        n: size; nrhs: size;
        a: matrix(write scalars) = [n, n]; ipiv: run(write integers optional) = [n]; b: matrix(write scalars) = [n, nrhs];
    } -> info |call| lapack::gesv(call, [a, ipiv, b]);

    /// Replaces getrf's factors by the inverse. geinv is faster, and needs no factors.
    getri [sgetri dgetri cgetri zgetri] {
        n: size; a: matrix(write scalars) = [n, n]; ipiv: run(read integers optional) = [n];
    } -> info |call| call.copy_of(a).and_then(|factors| lapack::getri(call, [factors, ipiv, a]));

    /// The inverse from getrf's factors, which it leaves as they are.
    getri_oop [sgetri_oop dgetri_oop cgetri_oop zgetri_oop] pointers {
        n: size;
        a: matrix(read scalars) = [n, n]; ipiv: run(read integers optional) = [n]; ainv: matrix(write scalars) = [n, n];
    } -> info |call| lapack::getri(call, [a, ipiv, ainv]);

    /// Replaces A by its inverse.
    geinv [sgeinv dgeinv cgeinv zgeinv] pointers {
        n: size; a: matrix(write scalars) = [n, n];
    } -> info |call| call.report_failures(solve!(call, invert(), [a])?);

    /// Replaces A by its inverse, and gives the determinant that it had.
    geinv_det [sgeinv_det dgeinv_det cgeinv_det zgeinv_det] {
        n: size; a: matrix(write scalars) = [n, n]; det: each(write scalars) = [];
    } -> info |call| call.report_failures(solve!(call, invert_with_determinant(), [a, det])?);

    /// The determinant. A singular item is no failure.
    gedet [sgedet dgedet cgedet zgedet] {
        n: size; a: matrix(read scalars) = [n, n]; det: each(write scalars) = [];
    } -> info |call| call.report_failures(solve!(call, determinant(), [a, det])?);

    /// The determinant as sign * exp(logarithm). A singular item has the sign 0.
    gelogdet [sgelogdet dgelogdet cgelogdet zgelogdet] {
        n: size; a: matrix(read scalars) = [n, n]; sign: each(write scalars) = []; logarithm: each(write reals) = [];
    } -> info |call| call.report_failures(solve!(call, log_determinant(), [a, sign, logarithm])?);

    /// An estimate of the reciprocal condition number in the 1-norm, from getrf's factors. It finds the norm of A itself.
    gecon [sgecon dgecon cgecon zgecon] {
        n: size; a: matrix(read scalars) = [n, n]; rcond: each(write reals) = [];
    } -> info |call| call.report_failures(solve!(call, lu_rcond(), [a, rcond])?);

    /// Cholesky in place. info is 0, or the order of the first leading minor that is not positive definite.
    potrf [spotrf dpotrf cpotrf zpotrf] pointers {
        uplo: option(TRIANGLE); n: size; a: matrix(write scalars) = [n, n];
    } -> info |call| call.report(solve!(call, cholesky(uplo), [a])?, Rule::NotPositive(a.diagonal()), Pivots::NONE);

    /// Solves A X = B in place from potrf's factor. info is 0.
    potrs [spotrs dpotrs cpotrs zpotrs] pointers {
        uplo: option(TRIANGLE); n: size; nrhs: size; a: matrix(read scalars) = [n, n]; b: matrix(write scalars) = [n, nrhs];
    } -> info |call| call.report(solve!(call, cholesky_solve(uplo), [a, b])?, Rule::BadPivots, Pivots::NONE);

    /// As gecon, from potrf's factor.
    pocon [spocon dpocon cpocon zpocon] {
        uplo: option(TRIANGLE); n: size; a: matrix(read scalars) = [n, n]; rcond: each(write reals) = [];
    } -> info |call| call.report_failures(solve!(call, cholesky_rcond(uplo), [a, rcond])?);

    /// P A P^T = L D L^T or U^T D U in place, for a symmetric A. Both pivots of a block of order 2 in D are negative. Only
    /// our sytrs can use the factors.
    sytrf [ssytrf dsytrf csytrf zsytrf] {
        uplo: option(TRIANGLE); n: size; a: matrix(write scalars) = [n, n]; ipiv: run(write integers) = [n];
    } -> info |call| lapack::sytrf(call, Symmetric, uplo, [a, ipiv]);

    /// Solves A X = B in place from sytrf's factors.
    sytrs [ssytrs dsytrs csytrs zsytrs] {
        uplo: option(TRIANGLE); n: size; nrhs: size;
        a: matrix(read scalars) = [n, n]; ipiv: run(read integers) = [n]; b: matrix(write scalars) = [n, nrhs];
    } -> info |call| lapack::sytrs(call, Symmetric, uplo, [a, ipiv, b]);

    /// As sytrf, for a Hermitian A.
    hetrf [_ _ chetrf zhetrf] {
        uplo: option(TRIANGLE); n: size; a: matrix(write scalars) = [n, n]; ipiv: run(write integers) = [n];
    } -> info |call| lapack::sytrf(call, Hermitian, uplo, [a, ipiv]);

    /// Solves A X = B in place from hetrf's factors.
    hetrs [_ _ chetrs zhetrs] {
        uplo: option(TRIANGLE); n: size; nrhs: size;
        a: matrix(read scalars) = [n, n]; ipiv: run(read integers) = [n]; b: matrix(write scalars) = [n, nrhs];
    } -> info |call| lapack::sytrs(call, Hermitian, uplo, [a, ipiv, b]);

    /// A = Q R in place, with A m x n.
    geqrf [sgeqrf dgeqrf cgeqrf zgeqrf] pointers {
        m: size; n: size; a: matrix(write scalars) = [m, n]; tau: run(write scalars) = [m.min(n)];
    } -> info |call| call.report_failures(solve!(call, qr(), [a, tau])?);

    /// A P = Q R in place. Every column is free, whatever jpvt holds. rank counts the leading entries on the diagonal of R that
    /// exceed rcond times the first; an rcond of 0 or less stands for 4 max(m, n) times the precision.
    geqp3 [sgeqp3 dgeqp3 cgeqp3 zgeqp3] {
        m: size; n: size; a: matrix(write scalars) = [m, n];
        jpvt: run(write integers) = [n]; tau: run(write scalars) = [m.min(n)]; rcond: real; rank: each(write integers) = [];
    } -> info |call| call.report(solve!(call, pivoted_qr(), [rcond, a, tau, jpvt, rank])?, Rule::FAILURES, (jpvt, Pivots::Plain));

    /// C = op(Q) C or C op(Q), with C m x n, for the Q of k reflectors from geqrf or geqp3.
    ormqr [sormqr dormqr cunmqr zunmqr] {
        side: option(SIDE); trans: option(TRANSPOSE); m: size; n: size; k: size;
        a: matrix(read scalars) = [order([m, n], side), k]; tau: run(read scalars) = [k]; c: matrix(write scalars) = [m, n];
    } -> info |call| lapack::ormqr(call, side, trans, [a, tau, c]);

    /// Replaces A, which is m x n and holds k reflectors, by the first n columns of Q.
    orgqr [sorgqr dorgqr cungqr zungqr] {
        m: size; n: size; k: size; a: matrix(write scalars) = [m, n]; tau: run(read scalars) = [k];
    } -> info |call| lapack::orgqr(call, a, tau);

    /// Minimises |op(A) X - B| for an m x n A of full rank, which is overwritten. B has max(m, n) rows. info is the first column
    /// from 1, or row of a wide op(A), that depends on the earlier ones to within rounding.
    gels [sgels dgels cgels zgels] pointers {
        trans: option(TRANSPOSE); m: size; n: size; nrhs: size;
        a: matrix(write scalars) = [m, n]; b: matrix(write scalars) = [m.max(n), nrhs];
    } -> info |call| lapack::gels(call, trans, a, b);

    /// The least-squares solution of least norm, for an A of any rank, which is overwritten. rcond and rank are those of
    /// geqp3. Unlike LAPACK's, it takes no jpvt.
    gelsy [sgelsy dgelsy cgelsy zgelsy] {
        m: size; n: size; nrhs: size; a: matrix(write scalars) = [m, n]; b: matrix(write scalars) = [m.max(n), nrhs];
        rcond: real; rank: each(write integers) = [];
    } -> info |call| call.report_failures(solve!(call, least_norm(), [rcond, a, b, rank])?);

    /// The eigenvalues of a symmetric or Hermitian A in ascending order. With jobz 'V' the eigenvectors replace A, and with 'N'
    /// A is left as it is.
    syev [ssyev dsyev cheev zheev] {
        jobz: option(HAS_VECTORS); uplo: option(TRIANGLE); n: size; a: matrix(write scalars) = [n, n]; w: run(write reals) = [n];
    } -> info |call| lapack::syev(call, jobz, uplo, [a, w]);

    /// As syev, for A v = w B v with a positive definite B, which is left as it is. itype must be 1. info is n + k if the
    /// leading minor of order k of B is not positive definite.
    sygv [ssygv dsygv chegv zhegv] {
        itype: width; jobz: option(HAS_VECTORS); uplo: option(TRIANGLE); n: size;
        a: matrix(write scalars) = [n, n]; b: matrix(read scalars) = [n, n]; w: run(write reals) = [n];
    } -> info |call| lapack::sygv(call, (itype, jobz, uplo), [a, b, w]);

    /// A = U diag(s) VT, with A m x n, which is left as it is. A job is 'N' for no vectors or 'S' for min(m, n) of them. It
    /// may be 'A' where that means the same.
    gesvd [sgesvd dgesvd cgesvd zgesvd] {
        jobu: option(VECTORS); jobvt: option(VECTORS); m: size; n: size;
        a: matrix(read scalars) = [m, n];
        s: run(write reals) = [m.min(n)];
        u: matrix(write scalars optional) = singular_vectors(jobu, m, n);
        vt: matrix(write scalars optional) = turned(singular_vectors(jobvt, n, m), Transpose::Yes);
    } -> info |call| lapack::gesvd(call, [jobu, jobvt], [a, s, u, vt]);

    /// The polar decomposition A = Q H, with A and Q m x n.
    gepolar [sgepolar dgepolar cgepolar zgepolar] {
        m: size; n: size; a: matrix(read scalars) = [m, n]; q: matrix(write scalars) = [m, n]; h: matrix(write scalars) = [n, n];
    } -> info |call| call.report_failures(solve!(call, polar(), [a, q, h])?);

    /// P A = L U in place, for a band in LAPACK's storage of 2 kl + ku + 1 rows. m must be n.
    gbtrf [sgbtrf dgbtrf cgbtrf zgbtrf] {
        m: size; n: size; kl: width; ku: width;
        ab: matrix(write scalars) = [kl.saturating_mul(2).saturating_add(ku + 1), square(m, n)?];
        ipiv: run(write integers) = [n];
    } -> info |call| call.report(solve!(call, band_lu(kl, ku), [ab, ipiv])?, Rule::FAILURES, (ipiv, Pivots::Plain));

    /// Solves op(A) X = B in place from gbtrf's factors.
    gbtrs [sgbtrs dgbtrs cgbtrs zgbtrs] {
        trans: option(TRANSPOSE); n: size; kl: width; ku: width; nrhs: size;
        ab: matrix(read scalars) = [kl.saturating_mul(2).saturating_add(ku + 1), n];
        ipiv: run(read integers) = [n];
        b: matrix(write scalars) = [n, nrhs];
    } -> info |call| {
        let pivots = call.counted_from_zero(ipiv, Pivots::Plain, ab.cols())?;
        call.report_failures(solve!(call, band_lu_solve(trans, kl, ku), [ab, pivots, b])?)
    };

    /// Cholesky in place, for a band in LAPACK's storage of kd + 1 rows.
    pbtrf [spbtrf dpbtrf cpbtrf zpbtrf] {
        uplo: option(TRIANGLE); n: size; kd: size; ab: matrix(write scalars) = [kd + 1, n];
    } -> info |call| call.report_failures(solve!(call, band_cholesky(uplo), [ab])?);

    /// Solves A X = B in place from pbtrf's factor.
    pbtrs [spbtrs dpbtrs cpbtrs zpbtrs] {
        uplo: option(TRIANGLE); n: size; kd: size; nrhs: size;
        ab: matrix(read scalars) = [kd + 1, n]; b: matrix(write scalars) = [n, nrhs];
    } -> info |call| call.report_failures(solve!(call, band_cholesky_solve(uplo), [ab, b])?);

    /// Solves A X = B in place for a tridiagonal A, with partial pivoting. The three diagonals are left as they are.
    gtsv [sgtsv dgtsv cgtsv zgtsv] {
        n: size; nrhs: size;
        dl: run(read scalars) = [n.saturating_sub(1)]; d: run(read scalars) = [n]; du: run(read scalars) = [n.saturating_sub(1)];
        b: matrix(write scalars) = [n, nrhs];
    } -> info |call| call.report_failures(solve!(call, tridiagonal_solve(), [dl, d, du, b])?);

    /// LU in place for a block-tridiagonal A with n blocks of order nb on its diagonal. d holds those one above the other, and dl
    /// and du the blocks below and above them. Rows are exchanged within a block only, and its pivots count from its first row.
    bttrf [sbttrf dbttrf cbttrf zbttrf] {
        n: size; nb: size;
        dl: matrix(read scalars) = [n.saturating_sub(1).saturating_mul(nb), nb];
        d: matrix(write scalars) = [n.saturating_mul(nb), nb];
        du: matrix(write scalars) = [n.saturating_sub(1).saturating_mul(nb), nb];
        ipiv: run(write integers) = [n.saturating_mul(nb)];
    } -> info |call| call.report(solve!(call, block_tridiagonal_lu(), [dl, d, du, ipiv])?, Rule::FAILURES, (ipiv, Pivots::Plain));

    /// Solves op(A) X = B in place from bttrf's factors.
    bttrs [sbttrs dbttrs cbttrs zbttrs] {
        trans: option(TRANSPOSE); n: size; nb: size; nrhs: size;
        dl: matrix(read scalars) = [n.saturating_sub(1).saturating_mul(nb), nb];
        d: matrix(read scalars) = [n.saturating_mul(nb), nb];
        du: matrix(read scalars) = [n.saturating_sub(1).saturating_mul(nb), nb];
        ipiv: run(read integers) = [n.saturating_mul(nb)];
        b: matrix(write scalars) = [n.saturating_mul(nb), nrhs];
    } -> info |call| {
        let pivots = call.counted_from_zero(ipiv, Pivots::Plain, d.cols())?;
        call.report_failures(solve!(call, block_tridiagonal_lu_solve(trans), [dl, d, du, pivots, b])?)
    };
}
