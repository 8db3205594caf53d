//! The [`Program`] of the solvers for indefinite, banded and deficient matrices, and of the composites.
//!
//! The order is even and at least 4. Bands and blocks are cut from a matrix whose third row and first two columns dominate.

use teamblas::Symmetry::{Hermitian, Symmetric};
use teamblas::Transpose::{Conjugate, Yes};
use teamblas::Triangle::{Lower, Upper};
use teamblas::{Array, C64, Item, Result, Static, Team, View};

use super::levels::{COLS, Keep, Program, copy, of_reals, zeros};
use crate::number::Number;

pub fn program<T: Number<Real: Number>>() -> Program<T> {
    Program {
        results: 14,
        orders: [6, 4, 4, 10],
        teams: [[(4, 1), (10, 33)], [(6, 3), (12, 64)], [(4, 4), (10, 32)], [(4, 256), (6, 2)]],
        in_closure,
        in_chain,
        kernel: "structured",
    }
}

/// What is added to the top of A for a band, and to B for a column of blocks.
fn weights<T: Number>(n: usize) -> [Vec<T>; 2] {
    let of = |is_heavy: bool| T::of(C64::from(if is_heavy { 8.0 } else { 0.0 }));
    [
        (0..4 * n).map(|e| of(e / n == 2)).collect(),
        (0..COLS * n).map(|e| of(e / COLS % 2 != e % COLS)).collect(),
    ]
}

fn in_closure<T: Number<Real: Number>>(
    team: &Team,
    [a, b]: [View<T, Static<2>>; 2],
    keep: &mut Keep<T>,
) -> Result<()> {
    let (n, of_reals) = (a.extent(0).unwrap(), of_reals::<T>);
    let [band, blocks] = weights::<T>(n);
    let (mut band, mut blocks) =
        (Array::from_vec(band, [4, n])?, Array::from_vec(blocks, [n, COLS])?);
    team.axpy(T::ONE, a.slice(0, ..4)?, band.view_mut())?;
    team.axpy(T::ONE, b, blocks.view_mut())?;
    let (mut pivots, mut rank) =
        (Array::from_vec(vec![0; n], [n])?, Array::from_vec(vec![0], [1])?);
    let (mut values, mut number) =
        (Array::from_vec(vec![<T::Real>::nan(); n], [n])?, zeros::<T>(1, 1)?);

    let (mut f, mut x) = (copy(a)?, copy(b)?);
    team.ldl(Hermitian, Upper, f.view_mut(), pivots.view_mut())?.check()?;
    team.ldl_solve(Hermitian, Upper, f.view(), pivots.view(), x.view_mut())?.check()?;
    keep(x.view())?;
    (f, x) = (copy(band.view())?, copy(b)?);
    team.band_lu(1, 1, f.view_mut(), pivots.view_mut())?.check()?;
    team.band_lu_solve(Conjugate, 1, 1, f.view(), pivots.view(), x.view_mut())?.check()?;
    keep(x.view())?;
    (f, x) = (copy(band.view().slice(0, ..3)?)?, copy(b)?);
    team.band_cholesky(Upper, f.view_mut())?.check()?;
    team.band_cholesky_solve(Upper, f.view(), x.view_mut())?.check()?;
    keep(x.view())?;
    x = copy(b)?;
    let row = |i: usize, len: usize| band.view().t().slice(0, ..len)?.slice(1, i..=i);
    team.tridiagonal_solve(row(3, n - 1)?, row(2, n)?, row(1, n - 1)?, x.view_mut())?.check()?;
    keep(x.view())?;
    (f, x) = (copy(b.slice(0, COLS..)?)?, copy(b)?);
    let lower = b.slice(0, ..n - COLS)?;
    team.block_tridiagonal_lu(lower, blocks.view_mut(), f.view_mut(), pivots.view_mut())?
        .check()?;
    team.block_tridiagonal_lu_solve(
        Yes,
        lower,
        blocks.view(),
        f.view(),
        pivots.view(),
        x.view_mut(),
    )?
    .check()?;
    keep(x.view())?;

    (f, x) = (copy(a)?, zeros(n, 1)?);
    team.pivoted_qr(
        T::Real::of(C64::ZERO),
        f.view_mut(),
        x.view_mut(),
        pivots.view_mut(),
        rank.view_mut(),
    )?
    .check()?;
    keep(f.view())?;
    (f, x) = (copy(a.slice(0, ..3)?)?, copy(b)?);
    team.least_norm(T::Real::of(C64::ZERO), f.view_mut(), x.view_mut(), rank.view_mut())?
        .check()?;
    keep(x.view())?;
    f = copy(a)?;
    team.syrk(Symmetric, Upper, T::ONE, b, T::ONE, f.view_mut())?;
    keep(f.view())?;
    let mut real = Array::from_vec(vec![<T::Real>::nan()], [1])?;
    team.log_determinant(f.view(), number.view_mut(), real.view_mut())?.check()?;
    keep(number.view())?;
    team.lu_rcond(a, real.view_mut())?.check()?;
    keep(of_reals(real.as_slice())?.view())?;
    team.cholesky_rcond(Upper, a, real.view_mut())?.check()?;
    keep(of_reals(real.as_slice())?.view())?;

    let mut vectors = zeros(n, n)?;
    team.generalised_eigh(Lower, f.view(), a, values.view_mut(), vectors.view_mut())?.check()?;
    keep(of_reals(values.as_slice())?.view())?;
    (f, x) = (zeros(n, n)?, zeros(COLS, n)?);
    team.polar(b.t(), x.view_mut(), f.view_mut())?.check()?;
    keep(x.view())?;
    keep(f.view())
}

fn in_chain<'c, T: Number>(a: Item<'c, T>, b: Item<'c, T>) -> Vec<Item<'c, T>> {
    let (chain, n) = (a.chain(), a.shape()[0]);
    let ([band, blocks], zero) = (weights::<T>(n), chain.constant(&[T::ZERO], []));
    let (band, blocks) =
        (a.slice(0, ..4) + chain.constant(&band, [4, n]), b + chain.constant(&blocks, [n, COLS]));
    let ((factors, pivots), (band_factors, rows)) = (a.ldl(Hermitian, Upper), band.band_lu(1, 1));
    let (lower, sum, (q, h)) = (b.slice(0, ..n - COLS), b.syrk(Symmetric, Upper, a), b.t().polar());
    let (diagonal, upper, within) = lower.block_tridiagonal_lu(blocks, b.slice(0, COLS..));
    let row = |i: usize, len: usize| band.index(0, i).slice(0, ..len);
    vec![
        factors.ldl_solve(Hermitian, Upper, pivots, b),
        band_factors.band_lu_solve(Conjugate, 1, 1, rows, b),
        band.slice(0, ..3).band_cholesky(Upper).band_cholesky_solve(Upper, b),
        row(3, n - 1).tridiagonal_solve(row(2, n), row(1, n - 1), b),
        lower.block_tridiagonal_lu_solve(Yes, diagonal, upper, within, b),
        a.pivoted_qr(zero).0,
        a.slice(0, ..3).least_norm(zero, b.slice(0, ..3)).0,
        sum,
        sum.log_determinant().0,
        a.lu_rcond(),
        a.cholesky_rcond(Upper),
        sum.generalised_eigh(Lower, a).0,
        q,
        h,
    ]
}
