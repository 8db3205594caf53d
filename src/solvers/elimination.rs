//! LU and what is made from it: solves, inverses, determinants and condition numbers.

use super::declare::terms::*;

declare! {
    /// Factorises each m x n item in place as `P A = L U`, with partial pivoting.
    ///
    /// As in LAPACK, L is below the diagonal and its ones are not stored, and step k exchanged row k with
    /// row `pivots[k]`. There are min(m, n) pivots, **counted from 0**. A singular item is reported, and its
    /// factors are still complete.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut pivots, mut b) = (Cpu::new(), [0.0, 2.0, -4.0, 0.0], [0; 2], [1.0, -8.0]);
    /// let (mut a, mut pivots) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut pivots, [2])?);
    /// lu(&cpu, a.view_mut(), pivots.view_mut())?.check()?;
    /// lu_solve(&cpu, Transpose::No, a.view(), pivots.view(), ViewMut::new(&mut b, [2])?)?.check()?;
    /// assert_eq!(b, [2.0, 0.5]);
    /// # Ok::<(), Error>(())
    /// ```
    fn lu() -> Status {
        update a: scalars "A" = Size::any(a);
        write pivots: indices "pivots" = Size::shorter_side(a);
    }
    runs(Routine::Lu, [a, pivots]);
    /// It gives the factors and the pivots.
    step(a[2]) -> (Self, Self) = |[factors, pivots]| Ok([rules::lu(a, factors, Some(pivots))?, pivots.constant()]);

    /// As [`lu`], but no rows are exchanged. That is only accurate for matrices that need none, such as
    /// diagonally dominant ones. A zero pivot is reported as [`Singular`](crate::Cause::Singular).
    fn lu_no_pivoting() -> Status {
        update a: scalars "A" = Size::any(a);
    }
    runs(Routine::Lu, [a]);
    /// It gives the factors.
    step(a[2]) -> Self = |[factors]| rules::lu(a, factors, None);

    /// Replaces the vector or matrix B by the solution of `A X = B`, given what [`lu`] made of a square A.
    ///
    /// Factors and pivots with no batch axes serve every item. Pivots are checked.
    fn lu_solve(transpose: Transpose) -> Status {
        read factors: scalars "factors" = Size::square(factors);
        read pivots: indices "pivots" = Size::one_for_each_row(factors.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, factors.rows(), b);
    }
    runs(Routine::LuSolve { transposed: transpose.transposes() }, [transpose.conjugate(factors), pivots, b]);
    /// This item is the factors, and it gives the solution.
    step(factors[2], pivots[1], b[2]) -> Self = |[.., x]| rules::lu_solve(transpose, factors, Some(pivots), [b, x]);

    /// As [`lu_solve`], for the factors of [`lu_no_pivoting`].
    fn lu_solve_no_pivoting(transpose: Transpose) -> Status {
        read factors: scalars "factors" = Size::square(factors);
        update b: scalars "B" = Size::acted_on(Side::Left, factors.rows(), b);
    }
    runs(Routine::LuSolve { transposed: transpose.transposes() }, [transpose.conjugate(factors), Slot::ABSENT, b]);
    /// This item is the factors, and it gives the solution.
    step(factors[2], b[2]) -> Self = |[_, x]| rules::lu_solve(transpose, factors, None, [b, x]);

    /// [`lu`] and [`lu_solve`] in one pass: A becomes its factors, and B the solution of `A X = B`.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut a, mut pivots, mut b) = ([2.0, 0.0, 0.0, 4.0], [0; 2], [2.0, 2.0]);
    /// let (a, pivots) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut pivots, [2])?);
    /// solve(&Cpu::new(), a, pivots, ViewMut::new(&mut b, [2])?)?.check()?;
    /// assert_eq!(b, [1.0, 0.5]);
    /// # Ok::<(), Error>(())
    /// ```
    fn solve() -> Status {
        update a: scalars "A" = Size::square(a);
        write pivots: indices "pivots" = Size::one_for_each_row(a.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, a.rows(), b);
    }
    runs(Routine::Solve, [a, pivots, b]);
    /// It gives the solution of `self * X = b`.
    step(a[2], b[2]) -> Self = |[.., x]| x.solving(|| a.matrix(), b);

    /// Replaces each item by its inverse. [`Status`] has an example.
    ///
    /// Up to 3 x 3 it uses cofactors, except on an item where those would cancel or leave the range. All
    /// else is eliminated with partial pivoting.
    fn invert() -> Status {
        update a: scalars "A" = Size::square(a);
    }
    runs(Routine::Invert, [a]);
    /// It gives the inverse.
    step(a[2]) -> Self = |[inverse]| rules::inverse(a, inverse);

    /// As [`invert`], and also gives the determinant that each item had.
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
    /// It gives the inverse, and the determinant of this item.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, View, ViewMut};
    ///
    /// let chain = Chain::<f64>::new();
    /// let (inverse, volume) = chain.input("jacobian", [2, 2]).invert_with_determinant();
    /// chain.output("metric", inverse.matmul(inverse.t()) * volume);
    ///
    /// let (jacobians, mut metrics) = ([2.0, 0.0, 0.0, 4.0], [0.0; 4]);
    /// let (from, to) = (View::new(&jacobians, (1, [2, 2]))?, ViewMut::new(&mut metrics, (1, [2, 2]))?);
    /// chain.compile(&Cpu::new())?.run([from.into(), to.into()])?;
    /// assert_eq!(metrics, [2.0, 0.0, 0.0, 0.5]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    step(a[2]) -> (Self, Self)
        = |[inverse, determinant]| Ok([rules::inverse(a, inverse)?, rules::determinant(a, determinant)?]);

    /// The determinant of each item, by the methods of [`invert`]. A singular item is no failure here, but a
    /// determinant that is not finite is.
    fn determinant() -> Status {
        read a: scalars "A" = Size::square(a);
        write determinant: scalars "determinant" = Size::NUMBER;
    }
    runs(Routine::Determinant, [a, determinant]);
    step(a[2]) -> Self = |[_, determinant]| rules::determinant(a, determinant);

    /// The determinant of each item as `sign * exp(logarithm)`, for items whose determinant may be out of range.
    ///
    /// The sign of a complex item is a number of modulus 1. A singular item is no failure: it has the sign 0 and the
    /// logarithm -∞.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut sign, mut logarithm) = (View::new(&[0.0, 1e200, 1e200, 0.0], [2, 2])?, [0.0], [0.0]);
    /// log_determinant(&Cpu::new(), a, ViewMut::new(&mut sign, [])?, ViewMut::new(&mut logarithm, [])?)?.check()?;
    /// assert!(sign == [-1.0] && (logarithm[0] - 400.0 * 10_f64.ln()).abs() < 1e-12);
    /// # Ok::<(), Error>(())
    /// ```
    fn log_determinant() -> Status {
        read a: scalars "A" = Size::square(a);
        write sign: scalars "sign" = Size::NUMBER;
        write logarithm: reals "logarithm" = Size::NUMBER;
    }
    runs(Routine::LogDeterminant, [a, sign, logarithm]);
    /// It gives the sign and the logarithm. A derivative fails a singular item.
    step(a[2]) -> (Self, Self) = |[_, sign, logarithm]| Ok([sign.constant(), rules::log_determinant(a, logarithm)?]);

    /// An estimate of the reciprocal condition number `1 / (|A|₁ |A⁻¹|₁)`, given what [`lu`] or [`lu_no_pivoting`] made of A.
    ///
    /// A solution loses about `-log10(rcond)` digits. The norm of A is found from the factors, at about the cost of making
    /// them. That of the inverse is estimated as in LAPACK, so but for rounding the result is never too small, and it is
    /// seldom more than three times too large. A singular item is no failure: it gives 0.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut rcond) = (Cpu::new(), [4.0, 0.0, 0.0, 0.5], [0.0]);
    /// let mut a = ViewMut::new(&mut a, [2, 2])?;
    /// lu_no_pivoting(&cpu, a.view_mut())?.check()?;
    /// lu_rcond(&cpu, a.view(), ViewMut::new(&mut rcond, [])?)?.check()?;
    /// assert_eq!(rcond, [0.125]);
    /// # Ok::<(), Error>(())
    /// ```
    fn lu_rcond() -> Status {
        read factors: scalars "factors" = Size::square(factors);
        write rcond: reals "rcond" = Size::NUMBER;
    }
    work { x: scalars = Size::work(factors.rows(), 1); }
    runs(Routine::Rcond { cholesky: false }, [factors, rcond, x]);
    /// This item is the factors. The result has no derivative.
    step(factors[2]) -> Self = |[_, rcond, _]| Ok(rcond);
}
