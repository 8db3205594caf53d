//! A team's solvers: the batch level's, on the team's threads.

use super::Team;
use crate::{
    Diagonal, MatrixRank, Rank, Result, Scalar, Side, Status, Transpose, Triangle, View, ViewMut,
};

macro_rules! as_at_batch_level {
    ($(fn $name:ident($($parameter:ident: $type:ty),+) -> $output:ty;)+) => {$(
        #[doc = concat!("[`", stringify!($name), "`](crate::", stringify!($name), ") on this team.")]
        #[inline]
        pub fn $name<T: Scalar>(&self, $($parameter: $type),+) -> Result<$output> {
            crate::$name(&self.cpu, $($parameter),+)
        }
    )+};
}

impl Team {
    /// The Euclidean or Frobenius norm of one item, with no overflow or underflow on the way.
    ///
    /// ```
    /// # use teamblas::{Cpu, Team, View};
    /// assert_eq!(Team::serial(&Cpu::new()).norm(View::new(&[0.0, -1e200_f64], [2])?)?, 1e200);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn norm<T: Scalar>(&self, x: View<'_, T, impl MatrixRank>) -> Result<T::Real> {
        let mut result = [T::Real::ZERO];
        crate::norm(&self.cpu, x, ViewMut::new(&mut result, [])?)?;
        Ok(result[0])
    }

    as_at_batch_level! {
        fn lu(
            a: ViewMut<T, impl MatrixRank>,
            pivots: ViewMut<u32, impl MatrixRank>
        ) -> Status;
        fn lu_no_pivoting(a: ViewMut<T, impl MatrixRank>) -> Status;
        fn lu_solve(
            transpose: Transpose, factors: View<T, impl MatrixRank>,
            pivots: View<u32, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn lu_solve_no_pivoting(
            transpose: Transpose, factors: View<T, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn solve(
            a: ViewMut<T, impl MatrixRank>,
            pivots: ViewMut<u32, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn invert(a: ViewMut<T, impl MatrixRank>) -> Status;
        fn invert_with_determinant(
            a: ViewMut<T, impl MatrixRank>,
            determinant: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn determinant(
            a: View<T, impl MatrixRank>,
            determinant: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn cholesky(triangle: Triangle, a: ViewMut<T, impl MatrixRank>) -> Status;
        fn cholesky_solve(
            triangle: Triangle, factor: View<T, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn trsm(
            side: Side, triangle: Triangle, diagonal: Diagonal, alpha: T, a: View<T, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn trmm(
            side: Side, triangle: Triangle, diagonal: Diagonal, alpha: T, a: View<T, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> ();
        fn qr(a: ViewMut<T, impl MatrixRank>, tau: ViewMut<T, impl MatrixRank>) -> Status;
        fn apply_q(
            side: Side, transpose: Transpose, reflectors: View<T, impl MatrixRank>,
            tau: View<T, impl MatrixRank>,
            c: ViewMut<T, impl MatrixRank>
        ) -> ();
        fn least_squares(
            a: ViewMut<T, impl MatrixRank>,
            b: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn eigh(
            triangle: Triangle, a: View<T, impl MatrixRank>,
            values: ViewMut<T::Real, impl MatrixRank>,
            vectors: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn eigenvalues(
            triangle: Triangle, a: View<T, impl MatrixRank>,
            values: ViewMut<T::Real, impl MatrixRank>
        ) -> Status;
        fn svd(
            a: View<T, impl MatrixRank>,
            u: ViewMut<T, impl MatrixRank>,
            values: ViewMut<T::Real, impl MatrixRank>,
            v: ViewMut<T, impl MatrixRank>
        ) -> Status;
        fn singular_values(
            a: View<T, impl MatrixRank>,
            values: ViewMut<T::Real, impl MatrixRank>
        ) -> Status;
        fn rank_one_update(
            alpha: T,
            x: View<T, impl MatrixRank>,
            y: View<T, impl MatrixRank>,
            a: ViewMut<T, impl MatrixRank>
        ) -> ();
        fn integrate(
            alpha: T,
            a: View<T, impl Rank>,
            weights: View<T, impl MatrixRank>,
            b: View<T, impl Rank>,
            beta: T, c: ViewMut<T, impl MatrixRank>
        ) -> ();
    }
}
