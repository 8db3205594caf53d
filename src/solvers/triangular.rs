//! Cholesky, and solves and products with triangular and symmetric matrices.

use super::declare::terms::*;

declare! {
    /// Factorises each symmetric or Hermitian positive definite item in place, as `L Lᴴ` from its lower
    /// triangle or `Uᴴ U` from its upper one.
    ///
    /// The factor replaces that triangle of the square item. An item that is not positive definite fails with
    /// [`Indefinite`](crate::Cause::Indefinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut b) = (Cpu::new(), [4.0, f64::NAN, 2.0, 2.0, 1.0, f64::NAN, 1.0, 5.0], [8.0, 6.0, 4.0, 8.0]);
    /// let mut a = ViewMut::new(&mut a, (2, [2, 2]))?;
    /// cholesky(&cpu, Triangle::Lower, a.view_mut())?.check()?;
    /// cholesky_solve(&cpu, Triangle::Lower, a.view(), ViewMut::new(&mut b, (2, [2]))?)?.check()?;
    /// assert_eq!(b, [1.0, 2.0, 3.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn cholesky(triangle: Triangle) -> Status {
        update a: scalars "A" = Size::square(a);
    }
    // If `A = Uᴴ U`, the transpose of A has the lower factor that is the transpose of U.
    runs(Routine::Cholesky, [triangle.turn_down(a)]);
    /// It returns this item with the factor in place of that triangle.
    step(a[2]) -> Self = |[factor]| rules::cholesky(a, triangle, factor);

    /// Replaces each B by the solution of `A X = B`, given the factor that [`cholesky`] made of an n x n matrix A from the
    /// same triangle. That function has an example.
    ///
    /// B is a vector or a matrix of n rows. An item fails with [`Singular`](crate::Cause::Singular) if its factor has a zero
    /// on the diagonal.
    fn cholesky_solve(triangle: Triangle) -> Status {
        read factor: scalars "factor" = Size::square(factor);
        update b: scalars "B" = Size::acted_on(Side::Left, factor.rows(), b);
    }
    runs(Routine::CholeskySolve, [triangle.as_lower(factor), b]);
    /// It returns the solution.
    step(factor[2], b[2]) -> Self = |[_, x]| x.solving(|| factor.cholesky_product(triangle), b);

    /// Estimates the reciprocal condition number of each square item, given the factor that [`cholesky`] made of it from the
    /// same triangle. Its result and its failures are those of [`lu_rcond`](crate::lu_rcond()).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut rcond) = (Cpu::new(), [4.0, 0.0, 0.0, 1.0, 4.0, 0.0, 0.0, 4.0], [0.0; 2]);
    /// let mut a = ViewMut::new(&mut a, (2, [2, 2]))?;
    /// cholesky(&cpu, Triangle::Lower, a.view_mut())?.check()?;
    /// cholesky_rcond(&cpu, Triangle::Lower, a.view(), ViewMut::new(&mut rcond, (2, []))?)?.check()?;
    /// assert_eq!(rcond, [0.25, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn cholesky_rcond(triangle: Triangle) -> Status {
        read factor: scalars "factor" = Size::square(factor);
        write rcond: reals "rcond" = Size::NUMBER;
    }
    work { x: scalars = Size::work(factor.rows(), 1); }
    runs(Routine::Rcond { cholesky: true }, [triangle.as_lower(factor), rcond, x]);
    /// It returns the estimate, which has no derivative.
    step(factor[2]) -> Self = |[_, rcond, _]| Ok(rcond);

    /// Replaces each B by the solution of `A X = alpha B`, or on the right of `X A = alpha B`, for a triangular n x n matrix
    /// A.
    ///
    /// B has n rows on the left, or n columns on the right. An item fails with [`Singular`](crate::Cause::Singular) if A has
    /// a zero on a stored diagonal.
    ///
    /// Transpose or conjugate A through its view. `triangle` is that of the view as it is passed, so the
    /// transpose of a lower triangle is `Upper`. With `alpha = 0`, B becomes zero whatever it and A held.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (lower, mut b) = (View::new(&[2.0, 0.0, 1.0, 4.0], [2, 2])?, [4.0, 8.0, 7.0, 4.0]);
    /// let x = ViewMut::new(&mut b, (2, [2]))?;
    /// trsm(&Cpu::new(), Side::Left, Triangle::Upper, Diagonal::Stored, 1.0, lower.t(), x)?.check()?;
    /// assert_eq!(b, [1.0, 2.0, 3.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn trsm(side: Side, triangle: Triangle, diagonal: Diagonal) -> Status {
        factor alpha: scalars "alpha" = Size::NUMBER;
        read a: scalars "A" = Size::square(a);
        update b: scalars "B" = Size::acted_on(side, a.rows(), b);
    }
    runs(
        Routine::Trsm { upper: side.is_upper(triangle), unit: diagonal == Diagonal::Unit },
        [side.turn_left(a), side.turn_left(b), alpha]
    );
    /// It returns the solution for an alpha of 1.
    step(a[2], b[2]) -> Self = |[.., x]| rules::trsm(side, || a.triangular(triangle, diagonal), [b, x]);

    /// Replaces each B by `alpha A B`, or on the right by `alpha B A`, for a triangular A. The operands are given as for
    /// [`trsm`]. No item can fail.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut b) = (View::new(&[9.0, 9.0, 2.0, 9.0], [2, 2])?, [1.0, 0.0, 3.0, 1.0]); // Only the 2 is used.
    /// trmm(&Cpu::new(), Side::Left, Triangle::Lower, Diagonal::Unit, 1.0, a, ViewMut::new(&mut b, (2, [2]))?)?;
    /// assert_eq!(b, [1.0, 2.0, 3.0, 7.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn trmm(side: Side, triangle: Triangle, diagonal: Diagonal) -> () {
        factor alpha: scalars "alpha" = Size::NUMBER;
        read a: scalars "A" = Size::square(a);
        update b: scalars "B" = Size::acted_on(side, a.rows(), b);
    }
    runs(
        Routine::Trmm { upper: side.is_upper(triangle), unit: diagonal == Diagonal::Unit },
        [side.turn_left(a), side.turn_left(b), alpha]
    );
    /// It returns the product for an alpha of 1.
    step(a[2], b[2]) -> Self
        = |[.., product]| product.like(|| Ok(rules::on_side(side, a.triangular(triangle, diagonal), b)));

    /// Computes the symmetric rank-k update `C = alpha A Aᵀ + beta C` on one triangle of each C, or the Hermitian one with
    /// `A Aᴴ`. A is n x k, and C is n x n.
    ///
    /// For `Aᵀ A`, transpose the view. With `beta = 0` the triangle may hold anything, and with `alpha = 0` so may A. A
    /// Hermitian update makes the diagonal real, and is meant for a real alpha and beta. No item can fail.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut c) = (View::new(&[1.0, 2.0, 3.0, 1.0], (2, [2, 1]))?, [7.0; 8]);
    /// syrk(&Cpu::new(), Symmetry::Symmetric, Triangle::Lower, 1.0, a, 0.0, ViewMut::new(&mut c, (2, [2, 2]))?)?;
    /// assert_eq!(c, [1.0, 7.0, 2.0, 4.0, 9.0, 7.0, 3.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn syrk(symmetry: Symmetry, triangle: Triangle) -> () {
        factor alpha: scalars "alpha" = Size::NUMBER;
        read a: scalars "A" = Size::matrix([a.rows(), a.cols()], "");
        factor beta: scalars "beta" = Size::NUMBER;
        update c: scalars "C" = Size::matrix([a.rows(); 2], "a row and a column for each row of A");
    }
    // The transpose of `A Aᴴ` is the same product of the conjugate of A.
    runs(
        Routine::Syrk { hermitian: symmetry.is_hermitian() },
        [symmetry.conjugate_upper(triangle, a), triangle.turn_down(c), alpha, beta]
    );
    /// It returns `c` with the product of this item and its transpose added to that triangle.
    step(a[2], c[2]) -> Self = |[.., sum]| rules::syrk(triangle, [a, c], sum);
}
