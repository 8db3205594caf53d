//! LU and what is made from it: solves, inverses, determinants and condition numbers.

use super::declare::terms::*;

declare! {
    /// Factorises each m x n item in place as `P A = L U`, with partial pivoting.
    ///
    /// As in LAPACK, L is below the diagonal and its ones are not stored, and step k exchanged row k with row `pivots[k]`.
    /// There are min(m, n) pivots, **counted from 0**. An item with a pivot of exactly zero fails with
    /// [`Singular`](crate::Cause::Singular), and its factors are still complete.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut pivots) = (Cpu::new(), [0; 4]);
    /// let (mut a, mut b) = ([0.0, 2.0, -4.0, 0.0, 2.0, 1.0, 0.0, 1.0], [1.0, -8.0, 5.0, 3.0]);
    /// let (mut a, mut pivots) = (ViewMut::new(&mut a, (2, [2, 2]))?, ViewMut::new(&mut pivots, (2, [2]))?);
    /// lu(&cpu, a.view_mut(), pivots.view_mut())?.check()?;
    /// lu_solve(&cpu, Transpose::No, a.view(), pivots.view(), ViewMut::new(&mut b, (2, [2]))?)?.check()?;
    /// assert_eq!(b, [2.0, 0.5, 1.0, 3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn lu() -> Status {
        update a: scalars "A" = Size::any(a);
        write pivots: indices "pivots" = Size::shorter_side(a);
    }
    runs(Routine::Lu, [a, pivots]);
    /// It returns the factors and the pivots.
    step(a[2]) -> (Self, Self) = |[factors, pivots]| Ok([rules::lu(a, factors, Some(pivots))?, pivots.constant()]);

    /// Factorises each m x n item in place as `A = L U`, stored as by [`lu`], without exchanging rows.
    ///
    /// That is only accurate for matrices that need no exchanges, such as diagonally dominant ones. An item with a zero
    /// pivot fails with [`Singular`](crate::Cause::Singular).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut b) = (Cpu::new(), [2.0, 1.0, 1.0, 2.5, 4.0, 0.0, 2.0, 2.0], [3.0, 3.5, 8.0, 10.0]);
    /// let mut a = ViewMut::new(&mut a, (2, [2, 2]))?;
    /// lu_no_pivoting(&cpu, a.view_mut())?.check()?;
    /// lu_solve_no_pivoting(&cpu, Transpose::No, a.view(), ViewMut::new(&mut b, (2, [2]))?)?.check()?;
    /// assert_eq!(b, [1.0, 1.0, 2.0, 3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn lu_no_pivoting() -> Status {
        update a: scalars "A" = Size::any(a);
    }
    runs(Routine::Lu, [a]);
    /// It returns the factors.
    step(a[2]) -> Self = |[factors]| rules::lu(a, factors, None);

    /// Replaces each B by the solution of `A X = B`, given the factors and pivots that [`lu`] made of an n x n matrix A.
    /// That function has an example.
    ///
    /// B is a vector or a matrix of n rows, and `transpose` chooses between A and its transposes. Factors and pivots with no
    /// batch axes serve every item. An item fails with [`Singular`](crate::Cause::Singular) if U has a zero on its diagonal,
    /// and with [`BadPivot`](crate::Cause::BadPivot) if a pivot names no row.
    fn lu_solve(transpose: Transpose) -> Status {
        read factors: scalars "factors" = Size::square(factors);
        read pivots: indices "pivots" = Size::one_for_each_row(factors.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, factors.rows(), b);
    }
    runs(Routine::LuSolve { transposed: transpose.transposes() }, [transpose.conjugate(factors), pivots, b]);
    /// It returns the solution.
    step(factors[2], pivots[1], b[2]) -> Self = |[.., x]| rules::lu_solve(transpose, factors, Some(pivots), [b, x]);

    /// Replaces each B by the solution of `A X = B`, given the factors that [`lu_no_pivoting`] made of an n x n matrix A.
    /// That function has an example.
    ///
    /// B is a vector or a matrix of n rows. An item fails with [`Singular`](crate::Cause::Singular) if U has a zero on its
    /// diagonal.
    fn lu_solve_no_pivoting(transpose: Transpose) -> Status {
        read factors: scalars "factors" = Size::square(factors);
        update b: scalars "B" = Size::acted_on(Side::Left, factors.rows(), b);
    }
    runs(Routine::LuSolve { transposed: transpose.transposes() }, [transpose.conjugate(factors), Slot::ABSENT, b]);
    /// It returns the solution.
    step(factors[2], b[2]) -> Self = |[_, x]| rules::lu_solve(transpose, factors, None, [b, x]);

    /// Solves `A X = B` for each n x n item, by [`lu`] and [`lu_solve`] in one pass.
    ///
    /// A becomes its factors, with n pivots, and B, which is a vector or a matrix of n rows, becomes the solution. An item
    /// with a zero pivot fails with [`Singular`](crate::Cause::Singular).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut a, mut pivots, mut b) = ([2.0, 0.0, 0.0, 4.0, 0.0, 1.0, 1.0, 0.0], [0; 4], [2.0, 2.0, 3.0, 5.0]);
    /// let (a, pivots) = (ViewMut::new(&mut a, (2, [2, 2]))?, ViewMut::new(&mut pivots, (2, [2]))?);
    /// solve(&Cpu::new(), a, pivots, ViewMut::new(&mut b, (2, [2]))?)?.check()?;
    /// assert_eq!(b, [1.0, 0.5, 5.0, 3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn solve() -> Status {
        update a: scalars "A" = Size::square(a);
        write pivots: indices "pivots" = Size::one_for_each_row(a.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, a.rows(), b);
    }
    runs(Routine::Solve, [a, pivots, b]);
    /// It returns the solution of `self * X = b`.
    step(a[2], b[2]) -> Self = |[.., x]| x.solving(|| a.matrix(), b);

    /// Replaces each square item by its inverse. An item with a zero pivot fails with [`Singular`](crate::Cause::Singular),
    /// as the example of [`Status`] shows.
    ///
    /// Up to 3 x 3 it uses cofactors, except on an item where those would cancel or leave the range. All
    /// else is eliminated with partial pivoting.
    fn invert() -> Status {
        update a: scalars "A" = Size::square(a);
    }
    runs(Routine::Invert, [a]);
    /// It returns the inverse.
    step(a[2]) -> Self = |[inverse]| rules::inverse(a, inverse);

    /// Replaces each square item by its inverse, and writes the determinant that it had, as one number for each item. It
    /// works and fails as [`invert`] does.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut jacobians, mut volumes) = ([2.0, 0.0, 0.0, 4.0].repeat(3), [0.0; 3]);
    /// let (a, det) = (ViewMut::new(&mut jacobians, (3, [2, 2]))?, ViewMut::new(&mut volumes, (3, []))?);
    /// invert_with_determinant(&Cpu::new(), a, det)?.check()?;
    /// assert_eq!((jacobians[0], volumes), (0.5, [8.0; 3]));
    /// # Ok::<(), Error>(())
    /// ```
    fn invert_with_determinant() -> Status {
        update a: scalars "A" = Size::square(a);
        write determinant: scalars "determinant" = Size::NUMBER;
    }
    runs(Routine::Invert, [a, determinant]);
    /// It returns the inverse, and the determinant of this item.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, View, ViewMut};
    ///
    /// let chain = Chain::<f64>::new();
    /// let (inverse, volume) = chain.input("jacobian", [2, 2]).invert_with_determinant();
    /// chain.output("metric", inverse.matmul(inverse.t()) * volume);
    ///
    /// let (jacobians, mut metrics) = ([2.0, 0.0, 0.0, 4.0, 1.0, 1.0, 0.0, 1.0], [0.0; 8]);
    /// let (from, to) = (View::new(&jacobians, (2, [2, 2]))?, ViewMut::new(&mut metrics, (2, [2, 2]))?);
    /// chain.compile(&Cpu::new())?.run([from.into(), to.into()])?;
    /// assert_eq!(metrics, [2.0, 0.0, 0.0, 0.5, 2.0, -1.0, -1.0, 1.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    step(a[2]) -> (Self, Self)
        = |[inverse, determinant]| Ok([rules::inverse(a, inverse)?, rules::determinant(a, determinant)?]);

    /// Computes the determinant of each square item, as one number for each, by the methods of [`invert`].
    ///
    /// A singular item is no failure here, but one whose determinant is not finite fails with
    /// [`NonFinite`](crate::Cause::NonFinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut volumes) = (View::new(&[2.0, 0.0, 0.0, 4.0, 1.0, 2.0, 2.0, 4.0], (2, [2, 2]))?, [f64::NAN; 2]);
    /// determinant(&Cpu::new(), a, ViewMut::new(&mut volumes, (2, []))?)?.check()?;
    /// assert_eq!(volumes, [8.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn determinant() -> Status {
        read a: scalars "A" = Size::square(a);
        write determinant: scalars "determinant" = Size::NUMBER;
    }
    runs(Routine::Determinant, [a, determinant]);
    /// It returns the determinant.
    step(a[2]) -> Self = |[_, determinant]| rules::determinant(a, determinant);

    /// Computes the determinant of each square item as `sign * exp(logarithm)`, for items whose determinant may be out of
    /// range. Both outputs have one number for each item.
    ///
    /// The sign of a complex item is a number of modulus 1. A singular item is no failure: it has the sign 0 and the
    /// logarithm -∞. An item that holds an infinity or a NaN fails with [`NonFinite`](crate::Cause::NonFinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// let a = View::new(&[0.0, 1e200, 1e200, 0.0, 1.0, 2.0, 2.0, 4.0], (2, [2, 2]))?;
    /// let (mut signs, mut logs) = ([0.0; 2], [0.0; 2]);
    /// log_determinant(&Cpu::new(), a, ViewMut::new(&mut signs, (2, []))?, ViewMut::new(&mut logs, (2, []))?)?.check()?;
    /// assert_eq!((signs, logs[1]), ([-1.0, 0.0], f64::NEG_INFINITY));
    /// assert!((logs[0] - 400.0 * 10_f64.ln()).abs() < 1e-12);
    /// # Ok::<(), Error>(())
    /// ```
    fn log_determinant() -> Status {
        read a: scalars "A" = Size::square(a);
        write sign: scalars "sign" = Size::NUMBER;
        write logarithm: reals "logarithm" = Size::NUMBER;
    }
    runs(Routine::LogDeterminant, [a, sign, logarithm]);
    /// It returns the sign and the logarithm. If a derivative is taken, a singular item fails.
    step(a[2]) -> (Self, Self) = |[_, sign, logarithm]| Ok([sign.constant(), rules::log_determinant(a, logarithm)?]);

    /// Estimates the reciprocal condition number `1 / (|A|₁ |A⁻¹|₁)` of each square item, given the factors that [`lu`] or
    /// [`lu_no_pivoting`] made of it. `rcond` has one real number for each item.
    ///
    /// A solution loses about `-log10(rcond)` digits. The norm of A is found from the factors, at about the cost of making
    /// them. That of the inverse is estimated as in LAPACK, so but for rounding the result is never too small, and it is
    /// seldom more than three times too large. A singular item is no failure: it gives 0. Factors that hold an infinity or a
    /// NaN fail with [`NonFinite`](crate::Cause::NonFinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut rcond) = (Cpu::new(), [4.0, 0.0, 0.0, 0.5, 2.0, 0.0, 0.0, 2.0], [0.0; 2]);
    /// let mut a = ViewMut::new(&mut a, (2, [2, 2]))?;
    /// lu_no_pivoting(&cpu, a.view_mut())?.check()?;
    /// lu_rcond(&cpu, a.view(), ViewMut::new(&mut rcond, (2, []))?)?.check()?;
    /// assert_eq!(rcond, [0.125, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn lu_rcond() -> Status {
        read factors: scalars "factors" = Size::square(factors);
        write rcond: reals "rcond" = Size::NUMBER;
    }
    work { x: scalars = Size::work(factors.rows(), 1); }
    runs(Routine::Rcond { cholesky: false }, [factors, rcond, x]);
    /// It returns the estimate, which has no derivative.
    step(factors[2]) -> Self = |[_, rcond, _]| Ok(rcond);
}
