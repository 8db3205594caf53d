//! Banded, tridiagonal and block-tridiagonal matrices.

use super::declare::terms::*;

declare! {
    /// Factorises each banded item in place, with partial pivoting. `below` and `above` count its diagonals on each side of
    /// the main one.
    ///
    /// As in LAPACK, an item of order n is stored as `2 below + above + 1` rows of n entries, with `A[i][j]` at
    /// `band[below + above + i - j][j]`. The first `below` rows are room for U, and may hold anything, as may the corners
    /// that stand for no entry. For a tridiagonal item, both widths are 1.
    ///
    /// There are n pivots: step k exchanged row k with row `pivots[k]`, counted from 0. An item with a zero pivot fails with
    /// [`Singular`](crate::Cause::Singular), and its factors are still complete.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut pivots, mut b, x) = (Cpu::new(), [0; 6], [1.0_f64, 0.0, 1.0, 3.0, 2.0, 3.0], f64::NAN);
    /// let mut bands = [2.0, 4.0].map(|d| [x, x, x, x, -1.0, -1.0, d, d, d, -1.0, -1.0, x]).concat();
    /// let (mut band, mut pivots) = (ViewMut::new(&mut bands, (2, [4, 3]))?, ViewMut::new(&mut pivots, (2, [3]))?);
    /// band_lu(&cpu, 1, 1, band.view_mut(), pivots.view_mut())?.check()?;
    /// band_lu_solve(&cpu, Transpose::No, 1, 1, band.view(), pivots.view(), ViewMut::new(&mut b, (2, [3]))?)?.check()?;
    /// assert!(b.iter().all(|x| (x - 1.0).abs() < 1e-14));
    /// # Ok::<(), Error>(())
    /// ```
    fn band_lu(below: usize, above: usize) -> Status {
        update band: scalars "band" = general_band(below, above, band);
        write pivots: indices "pivots" = one_for_each_column(band);
    }
    runs(Routine::BandLu { below }, [band, pivots]);
    /// It returns the factors, which have no derivative, and the pivots.
    step(band[2]) -> (Self, Self) = |[factors, pivots]| Ok([factors, pivots.constant()]);

    /// Replaces each B by the solution of `A X = B`, given the factors and pivots that [`band_lu`] made of A with the same
    /// widths. That function has an example.
    ///
    /// B is a vector or a matrix with a row for each column of the band. An item fails with
    /// [`Singular`](crate::Cause::Singular) if U has a zero on its diagonal, and with [`BadPivot`](crate::Cause::BadPivot)
    /// if a pivot names a row that its step could not have chosen.
    fn band_lu_solve(transpose: Transpose, below: usize, above: usize) -> Status {
        read factors: scalars "factors" = general_band(below, above, factors);
        read pivots: indices "pivots" = one_for_each_column(factors);
        update b: scalars "B" = Size::acted_on(Side::Left, factors.cols(), b);
    }
    runs(Routine::BandLuSolve { below, transposed: transpose.transposes() }, [transpose.conjugate(factors), pivots, b]);
    /// It returns the solution. Only `b` may vary in a derivative.
    step(factors[2], pivots[1], b[2]) -> Self
        = |[.., x]| x.linear_in(b, |b| factors.band_lu_solve(transpose, below, above, pivots, b));

    /// Factorises each banded item in place, as [`cholesky`](crate::cholesky()) does. An item that is not positive definite
    /// fails with [`Indefinite`](crate::Cause::Indefinite).
    ///
    /// As in LAPACK, an item of order n with w diagonals on each side of the main one is stored as w + 1 rows of n entries. The
    /// lower triangle has `A[i][j]` at `band[i - j][j]`, and the upper at `band[w + i - j][j]`. The corner that stands for no
    /// entry may hold anything. A tridiagonal item has two rows.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut bands, mut b) = (Cpu::new(), [4.0, 2.0, 2.0, f64::NAN, 1.0, 5.0, 1.0, f64::NAN], [8.0, 6.0, 4.0, 8.0]);
    /// let mut band = ViewMut::new(&mut bands, (2, [2, 2]))?;
    /// band_cholesky(&cpu, Triangle::Lower, band.view_mut())?.check()?;
    /// band_cholesky_solve(&cpu, Triangle::Lower, band.view(), ViewMut::new(&mut b, (2, [2]))?)?.check()?;
    /// assert_eq!(b, [1.0, 2.0, 3.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn band_cholesky(triangle: Triangle) -> Status {
        update band: scalars "band" = half_band(band);
    }
    runs(Routine::BandCholesky { upper: triangle == Triangle::Upper }, [band]);
    /// It returns the factor, which has no derivative.
    step(band[2]) -> Self = |[factor]| Ok(factor);

    /// Replaces each B by the solution of `A X = B`, given the factor that [`band_cholesky`] made of A from the same
    /// triangle. That function has an example.
    ///
    /// B is a vector or a matrix with a row for each column of the band. An item fails with
    /// [`Singular`](crate::Cause::Singular) if its factor has a zero on the main diagonal.
    fn band_cholesky_solve(triangle: Triangle) -> Status {
        read factor: scalars "factor" = half_band(factor);
        update b: scalars "B" = Size::acted_on(Side::Left, factor.cols(), b);
    }
    runs(
        Routine::BandCholeskySolve { upper: triangle == Triangle::Upper },
        [factor.conjugated_if(triangle == Triangle::Upper), b]
    );
    /// It returns the solution. Only `b` may vary in a derivative.
    step(factor[2], b[2]) -> Self = |[_, x]| x.linear_in(b, |b| factor.band_cholesky_solve(triangle, b));

    /// Replaces each B by the solution of `A X = B` for a tridiagonal A, with partial pivoting. The three diagonals are left
    /// as they are.
    ///
    /// Row i of A holds `lower[i - 1]`, `diagonal[i]` and `upper[i]`. So if `diagonal` has n entries, the other two have n -
    /// 1, and B has n rows. An item with a zero pivot fails with [`Singular`](crate::Cause::Singular). To keep the factors,
    /// use [`band_lu`] or [`band_cholesky`].
    ///
    /// ```
    /// # use teamblas::*;
    /// let (beside, diagonals) = (View::new(&[-1.0; 2], [2])?, View::new(&[2.0, 2.0, 2.0, 4.0, 4.0, 4.0], (2, [3]))?);
    /// let mut b = [1.0_f64, 0.0, 1.0, 3.0, 2.0, 3.0];
    /// tridiagonal_solve(&Cpu::new(), beside, diagonals, beside, ViewMut::new(&mut b, (2, [3]))?)?.check()?;
    /// assert!(b.iter().all(|x| (x - 1.0).abs() < 1e-14));
    /// # Ok::<(), Error>(())
    /// ```
    fn tridiagonal_solve() -> Status {
        read lower: scalars "lower" = beside(diagonal, 1);
        read diagonal: scalars "diagonal" = Size::factor([diagonal.rows(), 1], "a vector");
        read upper: scalars "upper" = beside(diagonal, 1);
        update b: scalars "B" = Size::acted_on(Side::Left, diagonal.rows(), b);
    }
    work { u: scalars = Size::work(diagonal.rows(), 3); }
    runs(Routine::TridiagonalSolve, [diagonal, lower, upper, b, u]);
    /// It returns the solution.
    step(lower[1], diagonal[1], upper[1], b[2]) -> Self
        = |[.., x, _]| x.solving(|| rules::tridiagonal([lower, diagonal, upper]), b);

    /// Factorises each block-tridiagonal item in place. Rows are exchanged within a block only, which is accurate for
    /// matrices that are positive definite or whose diagonal blocks dominate.
    ///
    /// `diagonal` holds the square blocks of the diagonal one above the other, so that an item of shape (blocks, m, m) is
    /// reshaped to (blocks · m, m). `lower` and `upper` hold the blocks below and above those in the same way, and so have
    /// one block fewer. There is a pivot for each row of `diagonal`.
    ///
    /// Each diagonal block becomes the [`lu`](crate::lu()) factors of its Schur complement S, with pivots that count from
    /// its first row, and the block to its right is multiplied by the inverse of S. An item with a singular S fails with
    /// [`Singular`](crate::Cause::Singular), at its row in the whole item.
    ///
    /// ```
    /// # use teamblas::*;
    /// // Two items of 2 x 2 blocks, each of which is 2 x 2.
    /// let (cpu, identity, mut pivots) = (Cpu::new(), [1.0, 0.0, 0.0, 1.0], [0; 8]);
    /// let (mut blocks, mut above) = ([2.0, 1.5, 1.0, 3.0].map(|d| [d, 0.0, 0.0, d]).concat(), identity.repeat(2));
    /// let (mut diagonal, mut upper) = (ViewMut::new(&mut blocks, (2, [4, 2]))?, ViewMut::new(&mut above, (2, [2, 2]))?);
    /// let (lower, mut pivots) = (View::new(&identity, [2, 2])?, ViewMut::new(&mut pivots, (2, [4]))?);
    /// block_tridiagonal_lu(&cpu, lower, diagonal.view_mut(), upper.view_mut(), pivots.view_mut())?.check()?;
    ///
    /// let mut b = [3.0, 3.0, 2.5, 2.5, 2.0, 2.0, 4.0, 4.0];
    /// let x = ViewMut::new(&mut b, (2, [4]))?;
    /// block_tridiagonal_lu_solve(&cpu, Transpose::No, lower, diagonal.view(), upper.view(), pivots.view(), x)?.check()?;
    /// assert_eq!(b, [1.0; 8]);
    /// # Ok::<(), Error>(())
    /// ```
    fn block_tridiagonal_lu() -> Status {
        read lower: scalars "lower" = beside(diagonal, diagonal.cols());
        update diagonal: scalars "diagonal" = blocks(diagonal);
        update upper: scalars "upper" = beside(diagonal, diagonal.cols());
        write pivots: indices "pivots" = Size::one_for_each_row(diagonal.rows());
    }
    runs(Routine::BlockLu, [diagonal, lower, upper, pivots]);
    /// It returns the new diagonal and upper blocks, which have no derivatives, and the pivots.
    step(lower[2], diagonal[2], upper[2]) -> (Self, Self, Self)
        = |[_, diagonal, upper, pivots]| Ok([diagonal, upper, pivots.constant()]);

    /// Replaces each B by the solution of `A X = B`, given what [`block_tridiagonal_lu`] made of A. That function has an
    /// example.
    ///
    /// B is a vector or a matrix with as many rows as `diagonal`. An item fails as in [`lu_solve`](crate::lu_solve()).
    ///
    /// If your blocks lie side by side instead, their transposed views hold the transpose of A, with `lower` and `upper`
    /// exchanged. Factorise that, and solve with [`Transpose::Yes`].
    fn block_tridiagonal_lu_solve(transpose: Transpose) -> Status {
        read lower: scalars "lower" = beside(diagonal, diagonal.cols());
        read diagonal: scalars "diagonal" = blocks(diagonal);
        read upper: scalars "upper" = beside(diagonal, diagonal.cols());
        read pivots: indices "pivots" = Size::one_for_each_row(diagonal.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, diagonal.rows(), b);
    }
    runs(Routine::BlockLuSolve { transposed: transpose.transposes() }, {
        let [diagonal, lower, upper] = [diagonal, lower, upper].map(|own| transpose.conjugate(own));
        [diagonal, lower, upper, pivots, b]
    });
    /// It returns the solution. Only `b` may vary in a derivative.
    step(lower[2], diagonal[2], upper[2], pivots[1], b[2]) -> Self
        = |[.., x]| x.linear_in(b, |b| lower.block_tridiagonal_lu_solve(transpose, diagonal, upper, pivots, b));
}

fn general_band(below: usize, above: usize, band: Slot) -> Size {
    let rows = below.saturating_mul(2).saturating_add(above).saturating_add(1);
    Size::factor([rows, band.cols()], "2 below + above + 1 rows")
}

fn half_band(band: Slot) -> Size {
    Size::factor([band.rows().max(1), band.cols()], "a row for the main diagonal at least")
}

fn one_for_each_column(band: Slot) -> Size {
    Size::vector(band.cols(), "one for each column of the band")
}

fn blocks(diagonal: Slot) -> Size {
    let rows = diagonal.rows().checked_next_multiple_of(diagonal.cols()).unwrap_or(0);
    Size::factor([rows, diagonal.cols()], "square blocks, one above the other")
}

/// The blocks of this order, or the entries, that lie on one side of those of the diagonal.
fn beside(diagonal: Slot, order: usize) -> Size {
    Size::matrix([diagonal.rows().saturating_sub(order), order], "one fewer than on the diagonal")
}
