//! Which algorithm runs each routine, and the workspace that it needs.

use super::matrix::{Matrix, each_entry};
use super::number::{Num, compiled};
use super::{
    Context, banded, blocks, inverse, jacobi, ldl, lu, mirror, pivoted_qr, qr, rcond, sums,
    triangular,
};
use crate::backend::cpu::entrywise::Entries;
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::{Content, Routine, SLOTS, Slot};
use crate::view::Axis;

/// The slots of a routine, and then its [`workspace`].
pub(in crate::backend::cpu::routines) const PLACES: usize = SLOTS + 2;

/// The scalars and the reals that a routine works in here, besides the workspace that it declares for all backends.
pub(in crate::backend::cpu::routines) fn workspace(
    routine: Routine,
    slots: &[Slot; SLOTS],
) -> [Slot; 2] {
    const NONE: [usize; 2] = [0, 1];
    let (m, n) = (slots[0].rows(), slots[0].cols());
    let spectral = |order: usize| [order, usize::from(jacobi::spare_columns(order) > 0)];
    let [scalars, reals] = match routine {
        Routine::Invert | Routine::Determinant | Routine::LogDeterminant => [[n, n], [n, 1]],
        Routine::Rcond { .. } => [[n, rcond::PANEL], NONE],
        Routine::Syrk { .. } => [[m, m], NONE],
        Routine::LeastSquares => [[m.min(n), 1], [m.min(n), 2]],
        Routine::Eigh | Routine::GeneralisedEigh => {
            [[n, n + jacobi::spare_columns(n)], spectral(n)]
        }
        Routine::Svd | Routine::Polar { .. } => {
            [jacobi::svd_workspace(m.max(n), m.min(n), !slots[1].is_absent()), spectral(m.min(n))]
        }
        _ => return [Slot::ABSENT; 2],
    };
    [(Content::Scalars, scalars), (Content::Reals, reals)].map(|(content, [rows, cols])| Slot {
        content,
        axes: [Axis::new(rows, 1), Axis::new(cols, rows as isize), Axis::UNIT],
        ..Slot::ABSENT
    })
}

/// # Safety
/// The places must be the job's slots and its workspace, as initialised numbers of `V`. Pivots are real numbers. Those
/// that it writes must be this thread's own.
#[inline(always)]
pub(in crate::backend::cpu::routines) unsafe fn run<V: Arithmetic, const P: usize>(
    cx: &Context,
    routine: Routine,
    places: &[Entries; PLACES],
) {
    const SCALARS: usize = SLOTS;
    const REALS: usize = SLOTS + 1;
    /// The matrix at a place, or an array of those at several.
    macro_rules! at {
        ($place:expr) => {{
            let Entries { first, axes, conjugated } = places[$place];
            // SAFETY: each place holds initialised numbers of `V`, and each algorithm takes the content of its slots.
            unsafe { Matrix::new(first, axes, conjugated) }
        }};
        ($($place:expr),+) => { [$(at!($place)),+] };
    }
    /// Makes a number the entry at a place.
    macro_rules! give {
        ($place:expr, $number:expr) => {
            compiled!(V, { Matrix::set(at!($place), 0, 0, $number) })
        };
    }
    let a: Matrix<V, P> = at!(0);
    match routine {
        Routine::Lu => lu::factor(cx, a, at!(1)),
        Routine::LuSolve { transposed } => lu::solve(cx, transposed, a, at!(1), at!(2)),
        Routine::Solve => {
            lu::factor(cx, a, at!(1));
            lu::solve(cx, false, a, at!(1), at!(2))
        }
        Routine::Invert => inverse::invert(cx, a, at!(1), at!(SCALARS), at!(REALS)),
        Routine::Determinant => inverse::determinant(cx, a, at!(1), at!(SCALARS), at!(REALS)),
        Routine::LogDeterminant => {
            inverse::log_determinant::<V, P>(cx, at!(0, 1, SCALARS), at!(2, REALS))
        }
        Routine::Rcond { cholesky } => {
            give!(1, rcond::estimate::<V, P>(cx, cholesky, at!(0, 2, SCALARS)))
        }
        Routine::Cholesky => triangular::cholesky(cx, a, 0),
        Routine::CholeskySolve => triangular::cholesky_solve(cx, a, at!(1)),
        Routine::Trsm { upper, unit } => triangular::solve(cx, upper, unit, a, at!(1), at!(2)),
        Routine::Trmm { upper, unit } => triangular::multiply(cx, upper, unit, a, at!(1), at!(2)),
        Routine::Syrk { hermitian } => {
            triangular::syrk::<V, P>(cx, hermitian, at!(0, 1, 2, 3, SCALARS))
        }
        Routine::Ldl { hermitian } => ldl::factor(cx, hermitian, a, at!(1)),
        Routine::LdlSolve { hermitian } => ldl::solve(cx, hermitian, a, at!(1), at!(2)),
        Routine::BandLu { below } => banded::lu(cx, below, a, at!(1)),
        Routine::BandLuSolve { below, transposed } => {
            banded::lu_solve(cx, (below, transposed), a, at!(1), at!(2))
        }
        Routine::BandCholesky { upper } => banded::cholesky(cx, upper, a),
        Routine::BandCholeskySolve { upper } => banded::cholesky_solve(cx, upper, a, at!(1)),
        Routine::TridiagonalSolve => banded::tridiagonal_solve::<V, P>(cx, at!(0, 1, 2, 3, 4)),
        Routine::BlockLu => blocks::factor::<V, P>(cx, at!(0, 1, 2), at!(3)),
        Routine::BlockLuSolve { transposed } => {
            blocks::solve::<V, P>(cx, transposed, at!(0, 1, 2, 4), at!(3))
        }
        Routine::Qr => qr::factor(cx, a, at!(1)),
        Routine::PivotedQr => {
            give!(3, pivoted_qr::factor(cx, a, at!(1), at!(2), Matrix::get(at!(4), 0, 0)))
        }
        Routine::ApplyQ { adjoint } => qr::apply(cx, adjoint, a, at!(1), at!(2)),
        Routine::LeastSquares => qr::least_squares(cx, a, at!(1), at!(SCALARS), at!(REALS)),
        Routine::LeastNorm => give!(
            2,
            pivoted_qr::least_norm::<V, P>(cx, at!(0, 1, 4), at!(5), Matrix::get(at!(3), 0, 0))
        ),
        Routine::Eigh => jacobi::eigh::<V, P>(cx, at!(0, 2, SCALARS), at!(1, REALS)),
        Routine::Svd => jacobi::svd::<V, P>(cx, at!(0, 1, 3, SCALARS), at!(2, REALS)),
        // SAFETY: the places are this routine's slots and workspace, and its steps write only what it may.
        Routine::GeneralisedEigh | Routine::Polar { .. } => unsafe {
            run_steps::<V, P>(cx, routine, places)
        },
        Routine::Mirror => compiled!(V, { mirror(a, at!(1)) }),
        Routine::Product => multiply(cx, a, at!(1), at!(2)),
        Routine::Dot => give!(2, sums::dot(cx.kernels, a, at!(1))),
        Routine::Norm => give!(1, sums::norm(cx, a)),
        Routine::Copy => compiled!(V, {
            let b: Matrix<V, P> = at!(1);
            each_entry!(b, |i, j| b.set(i, j, a.get(i, j)))
        }),
        Routine::Axpy | Routine::Scale | Routine::Fill | Routine::Times => {
            unreachable!("these never go by lanes")
        }
    }
}

/// # Safety
/// As for [`run`].
#[inline(never)]
unsafe fn run_steps<V: Arithmetic, const P: usize>(
    cx: &Context,
    composite: Routine,
    places: &[Entries; PLACES],
) {
    for &(routine, operands) in composite.steps() {
        let mut own = *places;
        own[..SLOTS].iter_mut().for_each(|place| place.axes[0].len = 0);
        for (place, operand) in own.iter_mut().zip(operands) {
            *place = places[operand.slot];
            place.axes.swap(0, usize::from(operand.transposed));
            place.conjugated ^= operand.conjugated && P == 2;
        }
        // SAFETY: these are the same places, and a step takes each with the content that it has.
        unsafe { run::<V, P>(cx, routine, &own) }
    }
}

/// `c = a * bᵀ`, as the step of a composite. A batch of products never goes by lanes.
fn multiply<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
    c: Matrix<V, P>,
) {
    compiled!(V, {
        each_entry!(c, |i, j| c.set(i, j, Num::of(0.0)));
        c.subtract_product(cx.kernels, a, b.t());
        each_entry!(c, |i, j| c.set(i, j, Num::of(0.0) - c.get(i, j)));
    })
}
