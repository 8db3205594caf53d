//! The decompositions with orthogonal factors: QR, eigenvectors and singular vectors.

use super::call::{Given, run};
use super::lowering;
use crate::descriptor::Content;
use crate::{
    Executor, MatrixRank, Result, Scalar, Side, Status, Transpose, Triangle, View, ViewMut,
};

/// Factorises each m x n item in place as `A = Q R`, by Householder reflections.
///
/// As in LAPACK, R is on and above the diagonal, the reflectors are below it, and `tau` has their
/// min(m, n) factors. Any rank is accepted.
///
/// ```
/// # use teamblas::*;
/// let (cpu, mut a, mut tau, mut c) = (Cpu::new(), [3.0, 4.0], [0.0], [3.0_f64, 4.0]);
/// let (mut a, mut tau) = (ViewMut::new(&mut a, [2, 1])?, ViewMut::new(&mut tau, [1])?);
/// qr(&cpu, a.view_mut(), tau.view_mut())?.check()?;
/// apply_q(&cpu, Side::Left, Transpose::Yes, a.view(), tau.view(), ViewMut::new(&mut c, [2])?)?;
/// assert!((c[0] + 5.0).abs() + c[1].abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
pub fn qr<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    tau: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a), Given::write("tau", &tau)];
    run::<T, E, _>(exec, "qr", given, lowering::qr)
}

/// `C = Q C`, or on the right `C = C Q`, for the m x m matrix Q of a [`qr`]. Pass an identity to form Q.
pub fn apply_q<T: Scalar, E: Executor>(
    exec: &E,
    side: Side,
    transpose: Transpose,
    reflectors: View<'_, T, impl MatrixRank, E::Memory>,
    tau: View<'_, T, impl MatrixRank, E::Memory>,
    c: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given =
        [Given::read("reflectors", &reflectors), Given::read("tau", &tau), Given::update("C", &c)];
    run::<T, E, _>(exec, "apply_q", given, |name, slots| {
        lowering::apply_q(name, side, transpose, slots)
    })
    .map(drop)
}

/// Minimises `|A X - B|` for each m x n item of full rank. For a wide A it gives the X of least norm.
///
/// As in LAPACK, B has max(m, n) rows: the right-hand sides go in the first m, and X comes back in the
/// first n. The norm of a column's other rows is that of its residual. A is overwritten. An item
/// whose rank is not full to within rounding is reported as [`RankDeficient`](crate::Cause::RankDeficient).
///
/// ```
/// # use teamblas::*;
/// let (mut a, mut b) = ([1.0; 3], [1.0_f64, 2.0, 6.0]);
/// least_squares(&Cpu::new(), ViewMut::new(&mut a, [3, 1])?, ViewMut::new(&mut b, [3])?)?.check()?;
/// assert!((b[0] - 3.0).abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
pub fn least_squares<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a), Given::update("B", &b)];
    run::<T, E, _>(exec, "least_squares", given, lowering::least_squares)
}

/// The eigenvalues of each symmetric or Hermitian item in ascending order, and its orthonormal
/// eigenvectors as the columns of `vectors`.
///
/// It uses at most 60 sweeps of Jacobi rotations, which suits small items.
///
/// ```
/// # use teamblas::*;
/// let (stress, mut principal, mut axes) = (View::new(&[2.0, 1.0, 1.0, 2.0], [2, 2])?, [0.0; 2], [0.0; 4]);
/// let (values, vectors) = (ViewMut::new(&mut principal, [2])?, ViewMut::new(&mut axes, [2, 2])?);
/// eigh(&Cpu::new(), Triangle::Lower, stress, values, vectors)?.check()?;
/// assert_eq!(principal, [1.0, 3.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn eigh<T: Scalar, E: Executor>(
    exec: &E,
    triangle: Triangle,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    values: ViewMut<'_, T::Real, impl MatrixRank, E::Memory>,
    vectors: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [
        Given::read("A", &a),
        Given::write("values", &values).holding(Content::Reals),
        Given::write("vectors", &vectors),
    ];
    run::<T, E, _>(exec, "eigh", given, |name, slots| lowering::eigh(name, triangle, slots))
}

/// As [`eigh`], without the vectors.
pub fn eigenvalues<T: Scalar, E: Executor>(
    exec: &E,
    triangle: Triangle,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    values: ViewMut<'_, T::Real, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [
        Given::read("A", &a),
        Given::write("values", &values).holding(Content::Reals),
        Given::absent(),
    ];
    run::<T, E, _>(exec, "eigenvalues", given, |name, slots| lowering::eigh(name, triangle, slots))
}

/// The thin decomposition `A = U diag(values) Vᴴ` of each m x n item, with the values in descending order.
///
/// For k = min(m, n), U is m x k and V is n x k. Their columns are orthonormal whatever the rank of A.
/// It uses at most 60 sweeps of Jacobi rotations, which suits small items.
///
/// ```
/// # use teamblas::*;
/// let (a, [mut u, mut v], mut s) = (View::new(&[0.0, 2.0, -3.0, 0.0], [2, 2])?, [[0.0; 4]; 2], [0.0; 2]);
/// let (u, v) = (ViewMut::new(&mut u, [2, 2])?, ViewMut::new(&mut v, [2, 2])?);
/// svd(&Cpu::new(), a, u, ViewMut::new(&mut s, [2])?, v)?.check()?;
/// assert_eq!(s, [3.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn svd<T: Scalar, E: Executor>(
    exec: &E,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    u: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    values: ViewMut<'_, T::Real, impl MatrixRank, E::Memory>,
    v: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [
        Given::read("A", &a),
        Given::write("U", &u),
        Given::write("values", &values).holding(Content::Reals),
        Given::write("V", &v),
    ];
    run::<T, E, _>(exec, "svd", given, lowering::svd)
}

/// As [`svd`], without the vectors.
pub fn singular_values<T: Scalar, E: Executor>(
    exec: &E,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    values: ViewMut<'_, T::Real, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [
        Given::read("A", &a),
        Given::absent(),
        Given::write("values", &values).holding(Content::Reals),
        Given::absent(),
    ];
    run::<T, E, _>(exec, "singular_values", given, lowering::svd)
}
