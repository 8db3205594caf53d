//! QR, with and without pivoting, and least squares.

use super::declare::terms::*;

declare! {
    /// Factorises each m x n item in place as `A = Q R`, by Householder reflections.
    ///
    /// As in LAPACK, R is on and above the diagonal, the reflectors are below it, and `tau` has their min(m, n) factors. A
    /// matrix of any rank is accepted, so an item can only fail with [`NonFinite`](crate::Cause::NonFinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// // Two columns, each of which its Qᵀ turns to the first axis.
    /// let (cpu, mut tau, [mut a, mut c]) = (Cpu::new(), [0.0; 2], [[3.0_f64, 4.0, 5.0, 12.0]; 2]);
    /// let (mut a, mut tau) = (ViewMut::new(&mut a, (2, [2, 1]))?, ViewMut::new(&mut tau, (2, [1]))?);
    /// qr(&cpu, a.view_mut(), tau.view_mut())?.check()?;
    /// apply_q(&cpu, Side::Left, Transpose::Yes, a.view(), tau.view(), ViewMut::new(&mut c, (2, [2]))?)?;
    /// assert!(c.iter().zip([-5.0, 0.0, -13.0, 0.0]).all(|(found, exact)| (found - exact).abs() < 1e-13));
    /// # Ok::<(), Error>(())
    /// ```
    fn qr() -> Status {
        update a: scalars "A" = Size::any(a);
        write tau: scalars "tau" = Size::shorter_side(a);
    }
    runs(Routine::Qr, [a, tau]);
    /// It returns R with the reflectors below it, and tau.
    step(a[2]) -> (Self, Self) = |after| rules::qr(a, after);

    /// Factorises each m x n item in place as `A P = Q R`, and finds its rank. Each step takes the column of which most is
    /// left.
    ///
    /// R, the reflectors and `tau` are as for [`qr`]. `permutation` has n entries: column j of `A P` is column
    /// `permutation[j]` of A, counted from 0. An item can only fail with [`NonFinite`](crate::Cause::NonFinite).
    ///
    /// `rank` has one number for each item, which counts the leading entries on the diagonal of R that exceed `tolerance`
    /// times the first. A tolerance of 0 or less stands for 4 max(m, n) times the precision, which finds what depends on
    /// other columns to within rounding.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut a, mut tau, mut order, mut ranks) = ([1.0, 2.0, 3.0, 6.0, 2.0, 0.0, 0.0, 1.0], [0.0; 4], [0; 4], [0; 2]);
    /// let (a, tau) = (ViewMut::new(&mut a, (2, [2, 2]))?, ViewMut::new(&mut tau, (2, [2]))?);
    /// let (permutation, rank) = (ViewMut::new(&mut order, (2, [2]))?, ViewMut::new(&mut ranks, (2, []))?);
    /// pivoted_qr(&Cpu::new(), 0.0, a, tau, permutation, rank)?.check()?;
    /// assert_eq!((order, ranks), ([1, 0, 0, 1], [1, 2]));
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
    /// It returns R with the reflectors below it and tau, which have no derivatives, and then the permutation and the rank.
    step(a[2], tolerance[0]) -> (Self, Self, Self, Self)
        = |[_, factors, tau, permutation, rank]| Ok([factors, tau, permutation.constant(), rank.constant()]);

    /// Replaces each C by `Q C`, or on the right by `C Q`, for the m x m matrix Q that [`qr`] left as reflectors and tau.
    /// That function has an example.
    ///
    /// C has m rows on the left, or m columns on the right, and `transpose` chooses between Q and its transposes. Pass an
    /// identity as C to form Q. No item can fail.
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
    /// It returns the product.
    step(reflectors[2], tau[1], c[2]) -> Self
        = |[.., product]| product.like(|| Ok(rules::on_side(side, reflectors.reflections(tau).turned(transpose), c)));

    /// Finds the X that minimises `|A X - B|` for each m x n item of full rank. For a wide A it finds the X of least norm.
    ///
    /// As in LAPACK, B has max(m, n) rows: the right-hand sides go in the first m, and X comes back in the first n. The norm
    /// of a column's other rows is that of its residual. A is overwritten. An item whose rank is not full to within rounding
    /// fails with [`RankDeficient`](crate::Cause::RankDeficient); [`least_norm`] accepts it.
    ///
    /// ```
    /// # use teamblas::*;
    /// // The constant that best fits each three values is their mean.
    /// let (mut a, mut b) = ([1.0; 6], [1.0_f64, 2.0, 6.0, 4.0, 5.0, 6.0]);
    /// least_squares(&Cpu::new(), ViewMut::new(&mut a, (2, [3, 1]))?, ViewMut::new(&mut b, (2, [3]))?)?.check()?;
    /// assert!((b[0] - 3.0).abs() + (b[3] - 5.0).abs() < 1e-14);
    /// # Ok::<(), Error>(())
    /// ```
    fn least_squares() -> Status {
        update a: scalars "A" = Size::any(a);
        update b: scalars "B" = Size::either_side(a, b);
    }
    runs(Routine::LeastSquares, [a, b]);
    /// Here `b` has just the rows of this item, and the step returns the solution alone.
    step(a[2], b[2]) -> Self = |[_, x]| rules::least_squares([a, b], x.slice(0, ..a.sides()[1]));

    /// Finds the X of least norm among all that minimise `|A X - B|`, for m x n items of any rank.
    ///
    /// B is laid out as for [`least_squares`]. It finds the rank as [`pivoted_qr`] does, writes that as one number for each
    /// item, and takes what is left of A beyond it to be 0. A is overwritten, and so are the rows of B past the first n. An
    /// item can only fail with [`NonFinite`](crate::Cause::NonFinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (mut a, mut b, mut ranks) = ([1.0, 1.0, 1.0, 1.0, 2.0, 0.0, 0.0, 4.0], [1.0_f64, 3.0, 2.0, 4.0], [0; 2]);
    /// let (a, x) = (ViewMut::new(&mut a, (2, [2, 2]))?, ViewMut::new(&mut b, (2, [2]))?);
    /// least_norm(&Cpu::new(), 0.0, a, x, ViewMut::new(&mut ranks, (2, []))?)?.check()?;
    /// assert!(ranks == [1, 2] && b.iter().all(|x| (x - 1.0).abs() < 1e-14));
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
    /// Here `b` has just the rows of this item, and the step returns the solution alone, and the rank. Only `b` may vary in
    /// a derivative.
    step(a[2], tolerance[0], b[2]) -> (Self, Self) = |[_, _, x, rank, ..]| {
        Ok([x.slice(0, ..a.sides()[1]).linear_in(b, |b| a.least_norm(tolerance, b).0)?, rank.constant()])
    };
}

/// Whether Q acts from the left as its adjoint, once C is turned so that it acts from the left.
fn is_adjoint(side: Side, transpose: Transpose) -> bool {
    transpose.transposes() != (side == Side::Right)
}
