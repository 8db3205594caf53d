//! Banded, tridiagonal and block-tridiagonal matrices.

use super::declare::terms::*;

declare! {
    /// Factorises each banded item in place, with partial pivoting. It has so many diagonals `below` and `above` the main one.
    ///
    /// As in LAPACK, an item of order n is stored as `2 below + above + 1` rows of n entries, with `A[i][j]` at
    /// `band[below + above + i - j][j]`. The first `below` rows are room for U, and may hold anything, as may the corners that
    /// stand for no entry. Step k exchanged row k with row `pivots[k]`, counted from 0. A singular item is reported, and its
    /// factors are still complete. For a tridiagonal item, both widths are 1.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut pivots, mut b, x) = (Cpu::new(), [0; 3], [1.0_f64, 0.0, 1.0], f64::NAN);
    /// let mut band = [[x, x, x], [x, -1.0, -1.0], [2.0, 2.0, 2.0], [-1.0, -1.0, x]];
    /// let (mut band, mut pivots) = (ViewMut::new(band.as_flattened_mut(), [4, 3])?, ViewMut::new(&mut pivots, [3])?);
    /// band_lu(&cpu, 1, 1, band.view_mut(), pivots.view_mut())?.check()?;
    /// band_lu_solve(&cpu, Transpose::No, 1, 1, band.view(), pivots.view(), ViewMut::new(&mut b, [3])?)?.check()?;
    /// assert!(b.iter().all(|x| (x - 1.0).abs() < 1e-14));
    /// # Ok::<(), Error>(())
    /// ```
    fn band_lu(below: usize, above: usize) -> Status {
        update band: scalars "band" = general_band(below, above, band);
        write pivots: indices "pivots" = one_for_each_column(band);
    }
    runs(Routine::BandLu { below }, [band, pivots]);
    /// It gives the factors, which have no derivative, and the pivots.
    step(band[2]) -> (Self, Self) = |[factors, pivots]| Ok([factors, pivots.constant()]);

    /// Replaces B by the solution of `A X = B`, given what [`band_lu`] made of A. Pivots are checked.
    fn band_lu_solve(transpose: Transpose, below: usize, above: usize) -> Status {
        read factors: scalars "factors" = general_band(below, above, factors);
        read pivots: indices "pivots" = one_for_each_column(factors);
        update b: scalars "B" = Size::acted_on(Side::Left, factors.cols(), b);
    }
    runs(Routine::BandLuSolve { below, transposed: transpose.transposes() }, [transpose.conjugate(factors), pivots, b]);
    /// This item is the factors, and it gives the solution. Only `b` may vary in a derivative.
    step(factors[2], pivots[1], b[2]) -> Self
        = |[.., x]| x.linear_in(b, |b| factors.band_lu_solve(transpose, below, above, pivots, b));

    /// As [`cholesky`](crate::cholesky()), for banded items.
    ///
    /// As in LAPACK, an item of order n with w diagonals on each side of the main one is stored as w + 1 rows of n entries. The
    /// lower triangle has `A[i][j]` at `band[i - j][j]`, and the upper at `band[w + i - j][j]`. The corner that stands for no
    /// entry may hold anything. A tridiagonal item has two rows.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut band, mut b) = (Cpu::new(), [4.0, 2.0, 2.0, f64::NAN], [8.0, 6.0]);
    /// let mut band = ViewMut::new(&mut band, [2, 2])?;
    /// band_cholesky(&cpu, Triangle::Lower, band.view_mut())?.check()?;
    /// band_cholesky_solve(&cpu, Triangle::Lower, band.view(), ViewMut::new(&mut b, [2])?)?.check()?;
    /// assert_eq!(b, [1.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn band_cholesky(triangle: Triangle) -> Status {
        update band: scalars "band" = half_band(band);
    }
    runs(Routine::BandCholesky { upper: triangle == Triangle::Upper }, [band]);
    /// It gives the factor, which has no derivative.
    step(band[2]) -> Self = |[factor]| Ok(factor);

    /// Replaces B by the solution of `A X = B`, given what [`band_cholesky`] made of A.
    fn band_cholesky_solve(triangle: Triangle) -> Status {
        read factor: scalars "factor" = half_band(factor);
        update b: scalars "B" = Size::acted_on(Side::Left, factor.cols(), b);
    }
    runs(
        Routine::BandCholeskySolve { upper: triangle == Triangle::Upper },
        [factor.conjugated_if(triangle == Triangle::Upper), b]
    );
    /// This item is the factor, and it gives the solution. Only `b` may vary in a derivative.
    step(factor[2], b[2]) -> Self = |[_, x]| x.linear_in(b, |b| factor.band_cholesky_solve(triangle, b));

    /// Replaces B by the solution of `A X = B` for each tridiagonal A, with partial pivoting. The three diagonals are
    /// left as they are.
    ///
    /// Row i of A holds `lower[i - 1]`, `diagonal[i]` and `upper[i]`. To keep the factors, use [`band_lu`] or [`band_cholesky`].
    ///
    /// ```
    /// # use teamblas::*;
    /// let (beside, diagonal, mut b) = (View::new(&[-1.0; 2], [2])?, View::new(&[2.0; 3], [3])?, [1.0_f64, 0.0, 1.0]);
    /// tridiagonal_solve(&Cpu::new(), beside, diagonal, beside, ViewMut::new(&mut b, [3])?)?.check()?;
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
    /// This item is the lower diagonal, and it gives the solution.
    step(lower[1], diagonal[1], upper[1], b[2]) -> Self
        = |[.., x, _]| x.solving(|| rules::tridiagonal([lower, diagonal, upper]), b);

    /// Factorises each block-tridiagonal item in place. Rows are exchanged within a block only, which is accurate for
    /// matrices that are positive definite or whose diagonal blocks dominate.
    ///
    /// `diagonal` holds the square blocks of the diagonal one above the other, so that an item of shape (blocks, m, m) is
    /// reshaped to (blocks · m, m). `lower` and `upper` hold the blocks below and above those in the same way. Each diagonal
    /// block becomes the [`lu`](crate::lu()) factors of its Schur complement S, with pivots that count from its first row, and
    /// the block to its right is multiplied by the inverse of S. A singular S is reported with its row in the whole item.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut pivots, mut b) = (Cpu::new(), [0; 4], [3.0, 3.0, 2.5, 2.5]);
    /// let (lower, mut upper) = (View::new(&[1.0, 0.0, 0.0, 1.0], [2, 2])?, [1.0, 0.0, 0.0, 1.0]);
    /// let mut blocks = [2.0, 0.0, 0.0, 2.0, 1.5, 0.0, 0.0, 1.5];
    /// let (mut diagonal, mut upper) = (ViewMut::new(&mut blocks, [4, 2])?, ViewMut::new(&mut upper, [2, 2])?);
    /// let (mut pivots, x) = (ViewMut::new(&mut pivots, [4])?, ViewMut::new(&mut b, [4])?);
    /// block_tridiagonal_lu(&cpu, lower, diagonal.view_mut(), upper.view_mut(), pivots.view_mut())?.check()?;
    /// block_tridiagonal_lu_solve(&cpu, Transpose::No, lower, diagonal.view(), upper.view(), pivots.view(), x)?.check()?;
    /// assert_eq!(b, [1.0; 4]);
    /// # Ok::<(), Error>(())
    /// ```
    fn block_tridiagonal_lu() -> Status {
        read lower: scalars "lower" = beside(diagonal, diagonal.cols());
        update diagonal: scalars "diagonal" = blocks(diagonal);
        update upper: scalars "upper" = beside(diagonal, diagonal.cols());
        write pivots: indices "pivots" = Size::one_for_each_row(diagonal.rows());
    }
    runs(Routine::BlockLu, [diagonal, lower, upper, pivots]);
    /// This item is the lower blocks. It gives the new diagonal and upper blocks, which have no derivatives, and the pivots.
    step(lower[2], diagonal[2], upper[2]) -> (Self, Self, Self)
        = |[_, diagonal, upper, pivots]| Ok([diagonal, upper, pivots.constant()]);

    /// Replaces B by the solution of `A X = B`, given what [`block_tridiagonal_lu`] made of A. Pivots are checked.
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
    /// This item is the lower blocks, and it gives the solution. Only `b` may vary in a derivative.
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
