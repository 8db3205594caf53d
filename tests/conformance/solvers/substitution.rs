//! Solves for one real right-hand side, which the CPU does apart from the others.

use teamblas::{Array, C64, Cause, Cpu, Diagonal, Result, Side, Transpose, Triangle};

use super::case::Case;
use super::elimination;
use crate::number::Number;
use crate::placement::Layout;

/// Every short block with none to three whole ones, and both sides of the largest order.
pub fn solves<T: Number>(cpu: &Cpu) -> Result<()> {
    let orders = (1..=16).flat_map(|n| [n; 12]).chain([256, 257]);
    for (n, seed) in orders.zip(0..) {
        let mut case = Case::<T, _>::new(cpu, n, seed);
        case.cols = 1;
        case.layout = [Layout::Columns, Layout::Rows, Layout::PaddedColumns, Layout::PaddedRows]
            [seed as usize % 4];
        elimination::solve(&case)?;
        elimination::cholesky(&case)?;
        elimination::triangular(&case)?;
    }
    Ok(())
}

const N: usize = 6;

/// Changes an item's factors, pivots or right-hand side.
type Spoil<'a, T> = &'a dyn Fn(&mut [T], &mut [u32], &mut [T]);

/// The middle one of three identities is spoilt, in each entry in turn.
pub fn reports_a_flaw_anywhere<T: Number>(cpu: &Cpu) -> Result<()> {
    let real = |x: f64| T::of(C64::new(x, 0.0));
    let solve = |spoil: Spoil<T>, cause| -> Result<()> {
        for transpose in [Transpose::No, Transpose::Yes] {
            let mut a = Vec::from_iter(
                (0..3 * N * N).map(|e| real(f64::from((e % (N * N)).is_multiple_of(N + 1)))),
            );
            let (mut pivots, mut b) =
                (Vec::from_iter((0..3 * N).map(|e| (e % N) as u32)), vec![real(2.0); 3 * N]);
            spoil(&mut a[N * N..], &mut pivots[N..], &mut b[N..]);
            let (a, pivots) =
                (Array::from_vec(a, (3, [N, N]))?, Array::from_vec(pivots, (3, [N]))?);
            let mut b = Array::from_vec(b, (3, [N]))?;
            let failures =
                teamblas::lu_solve(cpu, transpose, a.view(), pivots.view(), b.view_mut())?
                    .failures()?;
            assert_eq!(
                Vec::from_iter(failures.iter().map(|x| (x.item(), x.cause()))),
                [(1, cause)]
            );
            assert_eq!([&b.as_slice()[..N], &b.as_slice()[2 * N..]], [[real(2.0); N]; 2]);
        }
        Ok(())
    };
    for entry in 0..N * N {
        solve(&|a, _, _| a[entry] = real(f64::INFINITY), Cause::NonFinite)?;
    }
    for k in 0..N {
        solve(&|a, _, _| a[k * (N + 1)] = T::ZERO, Cause::Singular)?;
        solve(&|_, pivots, _| pivots[k] = N as u32, Cause::BadPivot)?;
        solve(&|_, _, b| b[k] = T::nan(), Cause::NonFinite)?;
    }

    let a = Array::from_vec(vec![T::nan(); N * N], [N, N])?;
    let mut b = Array::from_vec(vec![T::nan(); N], [N, 1])?;
    teamblas::trsm(
        cpu,
        Side::Left,
        Triangle::Lower,
        Diagonal::Stored,
        T::ZERO,
        a.view(),
        b.view_mut(),
    )?
    .check()?;
    assert_eq!(b.as_slice(), [T::ZERO; N]);
    Ok(())
}
