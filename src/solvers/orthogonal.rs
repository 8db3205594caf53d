//! QR, with and without pivoting, and least squares.

use super::declare::terms::*;

declare! {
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
    fn qr() -> Status {
        update a: scalars "A" = Size::any(a);
        write tau: scalars "tau" = Size::shorter_side(a);
    }
    runs(Routine::Qr, [a, tau]);
    /// It gives R with the reflectors below it, and tau.
    step(a[2]) -> (Self, Self) = |after| rules::qr(a, after);

    /// Factorises each m x n item in place as `A P = Q R`, always taking next the column of which most is left, and gives
    /// its rank.
    ///
    /// R, the reflectors and `tau` are as for [`qr`]. Column j of `A P` is column `permutation[j]` of A, counted from 0. The
    /// rank is the number of leading entries on the diagonal of R that exceed `tolerance` times the first. A tolerance of 0 or
    /// less stands for 4 max(m, n) times the precision, which finds what depends on other columns to within rounding.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut a, mut tau, mut permutation, mut rank) = ([1.0, 2.0, 3.0, 6.0], [0.0; 2], [0; 2], [0]);
    /// let (a, tau) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut tau, [2])?);
    /// let (columns, number) = (ViewMut::new(&mut permutation, [2])?, ViewMut::new(&mut rank, [])?);
    /// pivoted_qr(&Cpu::new(), 0.0, a, tau, columns, number)?.check()?;
    /// assert_eq!((permutation, rank), ([1, 0], [1]));
    /// # Ok::<(), Error>(())
    /// ```
    fn pivoted_qr() -> Status {
        number tolerance: reals "tolerance" = Size::NUMBER;
        update a: scalars "A" = Size::any(a);
        write tau: scalars "tau" = Size::shorter_side(a);
        write permutation: indices "permutation" = Size::vector(a.cols(), "one for each column of A");
        write rank: indices "rank" = Size::NUMBER;
    }
    runs(Routine::PivotedQr, [a, tau, permutation, rank, tolerance]);
    /// It gives R with the reflectors below it and tau, which have no derivatives, and then the permutation and the rank.
    step(a[2], tolerance[0]) -> (Self, Self, Self, Self)
        = |[_, factors, tau, permutation, rank]| Ok([factors, tau, permutation.constant(), rank.constant()]);

    /// `C = Q C`, or on the right `C = C Q`, for the m x m matrix Q of a [`qr`]. Pass an identity to form Q.
    fn apply_q(side: Side, transpose: Transpose) -> () {
        read reflectors: scalars "reflectors" = Size::any(reflectors);
        read tau: scalars "tau" = Size::shorter_side(reflectors);
        update c: scalars "C" = Size::acted_on(side, reflectors.rows(), c);
    }
    // The transpose of Q is the adjoint of the Q that the conjugates of its reflectors make.
    runs(Routine::ApplyQ { adjoint: is_adjoint(side, transpose) }, {
        let conjugated = is_adjoint(side, transpose) != (transpose == Transpose::Conjugate);
        [reflectors.conjugated_if(conjugated), tau.conjugated_if(conjugated), side.turn_left(c)]
    });
    /// This item is the reflectors, and it gives the product.
    step(reflectors[2], tau[1], c[2]) -> Self
        = |[.., product]| product.like(|| Ok(rules::on_side(side, reflectors.reflections(tau).turned(transpose), c)));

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
    fn least_squares() -> Status {
        update a: scalars "A" = Size::any(a);
        update b: scalars "B" = Size::either_side(a, b);
    }
    runs(Routine::LeastSquares, [a, b]);
    /// It gives the solution alone, for a `b` with the rows of this item.
    step(a[2], b[2]) -> Self = |[_, x]| rules::least_squares([a, b], x.slice(0, ..a.sides()[1]));

    /// As [`least_squares`] for items of any rank: of all X that minimise `|A X - B|`, it gives that of least norm.
    ///
    /// It finds the rank as [`pivoted_qr`] does, and takes what is left of A beyond that to be 0. A is overwritten, and so are
    /// the rows of B past the first n.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut a, mut b, mut rank) = ([1.0; 4], [1.0_f64, 3.0], [0]);
    /// let (a, x) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut b, [2])?);
    /// least_norm(&Cpu::new(), 0.0, a, x, ViewMut::new(&mut rank, [])?)?.check()?;
    /// assert!(rank == [1] && (b[0] - 1.0).abs() + (b[1] - 1.0).abs() < 1e-14);
    /// # Ok::<(), Error>(())
    /// ```
    fn least_norm() -> Status {
        number tolerance: reals "tolerance" = Size::NUMBER;
        update a: scalars "A" = Size::any(a);
        update b: scalars "B" = Size::either_side(a, b);
        write rank: indices "rank" = Size::NUMBER;
    }
    work {
        columns: scalars = Size::work(a.cols(), 2);
        permutation: indices = Size::work(a.cols(), 1);
    }
    runs(Routine::LeastNorm, [a, b, rank, tolerance, columns, permutation]);
    /// It gives the solution alone, for a `b` with the rows of this item, and the rank. Only `b` may vary in a derivative.
    step(a[2], tolerance[0], b[2]) -> (Self, Self) = |[_, _, x, rank, ..]| {
        Ok([x.slice(0, ..a.sides()[1]).linear_in(b, |b| a.least_norm(tolerance, b).0)?, rank.constant()])
    };
}

/// Whether Q acts from the left as its adjoint, once C is turned so that it acts from the left.
fn is_adjoint(side: Side, transpose: Transpose) -> bool {
    transpose.transposes() != (side == Side::Right)
}
