//! The solvers' algorithms, each written once for any number of items in the lanes of a vector.
//!
//! Small items go a vector at a time, and a large or lone one as a vector of one lane. Nothing
//! branches on a single lane's data but to skip work that would leave every lane as it is, so no
//! item can change its neighbours. A small item sees the same operations alone as in a vector, and so
//! gets the same bits. The factorisations recurse, which leaves most of their work to
//! [`Matrix::subtract_product`].

mod inverse;
mod jacobi;
mod lu;
mod matrix;
pub(super) mod number;
mod qr;
mod range;
mod rank;
mod rotation;
mod sums;
mod triangular;

use std::cell::Cell;

use self::matrix::{Matrix, each_entry};
use self::number::{Mask, Num, compiled};
use crate::backend::cpu::Cpu;
use crate::backend::cpu::entrywise::Entries;
use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS};
use crate::descriptor::{Cause, Content, Job, Part, Routine, Slot};
use crate::view::Axis;

/// The side at which recursion stops, and a block is held in registers.
const BASE: usize = 4;

/// Where to cut a side of more than [`BASE`].
fn middle(len: usize) -> usize {
    (len / 2).next_multiple_of(BASE)
}

/// What an algorithm is given besides its matrices.
pub(super) struct Context<'a> {
    /// For a large item, the executor whose GEMM and dot kernels it may use. They sum in another order
    /// than the lanes do.
    kernels: Option<&'a Cpu>,
    /// Whether substitutions must give the bits of `routines::substitution`, which takes other batches of this shape.
    substitutes_in_turn: bool,
    /// The first failure of each lane's item, or 0.
    pub(super) codes: Cell<[u32; MOST_ITEMS]>,
}

impl<'a> Context<'a> {
    pub(super) fn new(kernels: Option<&'a Cpu>, substitutes_in_turn: bool) -> Self {
        Self { kernels, substitutes_in_turn, codes: Cell::default() }
    }

    #[inline(always)]
    fn fail<V: Arithmetic>(&self, items: Mask<V>, cause: Cause, position: usize) {
        if items.any() {
            self.record(items.bits(), cause.code(position), false);
        }
    }

    /// As `fail`, for a cause that explains any earlier one.
    #[inline(always)]
    fn fail_as_non_finite<V: Arithmetic>(&self, items: Mask<V>) {
        if items.any() {
            self.record(items.bits(), Cause::NonFinite.code(0), true);
        }
    }

    #[cold]
    fn record(&self, lanes: u32, code: u32, replaces: bool) {
        let mut codes = self.codes.get();
        for (lane, own) in codes.iter_mut().enumerate() {
            if lanes >> lane & 1 == 1 && (replaces || *own == 0) {
                *own = code;
            }
        }
        self.codes.set(codes);
    }

    #[inline(always)]
    fn check_finite<V: Arithmetic, const P: usize>(&self, a: Matrix<V, P>) {
        self.fail(!is_finite(a), Cause::NonFinite, 0);
    }
}

#[inline(always)]
fn is_finite<V: Arithmetic, const P: usize>(a: Matrix<V, P>) -> Mask<V> {
    let mut finite = Num::<V, P>::of(0.0).is_zero();
    each_entry!(a, |i, j| finite = finite & a.get(i, j).is_finite());
    finite
}

#[inline(always)]
fn set_identity<V: Arithmetic, const P: usize>(a: Matrix<V, P>) {
    each_entry!(a, |i, j| a.set(i, j, Num::of(f64::from(i == j))));
}

/// The operands of a routine, and then its [`workspace`].
pub(super) const PLACES: usize = 6;

/// The matrices that a job works in besides its operands.
pub(super) fn workspace(job: &Job) -> [Slot; 2] {
    let (m, n) = (job[Part::A].rows(), job[Part::A].cols());
    let space = |content, rows, cols| Slot {
        content,
        axes: [Axis::new(rows, 1), Axis::new(cols, rows as isize), Axis::UNIT],
        ..Slot::ABSENT
    };
    match job.routine {
        Routine::Invert | Routine::Determinant => {
            [space(Content::Scalars, n, n), space(Content::Reals, n, 1)]
        }
        Routine::LeastSquares => {
            [space(Content::Scalars, m.min(n), 1), space(Content::Reals, m.min(n), 2)]
        }
        Routine::Eigh => [space(Content::Scalars, n, n), Slot::ABSENT],
        Routine::Svd if job[Part::U].is_absent() => [space(Content::Scalars, m, n), Slot::ABSENT],
        _ => [Slot::ABSENT; 2],
    }
}

/// # Safety
/// The places must be the job's first four slots and its workspace, as initialised numbers of `V`.
/// Pivots are real numbers. Those that it writes must be this thread's own.
#[inline(always)]
pub(super) unsafe fn run<V: Arithmetic, const P: usize>(
    cx: &Context,
    routine: Routine,
    places: &[Entries; PLACES],
) {
    macro_rules! matrix {
        ($place:literal) => {{
            let Entries { first, axes, conjugated } = places[$place];
            // SAFETY: passed on from the caller, and each algorithm takes the content of its slots.
            unsafe { Matrix::new(first, axes, conjugated) }
        }};
    }
    let a: Matrix<V, P> = matrix!(0);
    match routine {
        Routine::Lu => lu::factor(cx, a, matrix!(1)),
        Routine::LuSolve { transposed } => lu::solve(cx, transposed, a, matrix!(1), matrix!(2)),
        Routine::Solve => {
            lu::factor(cx, a, matrix!(1));
            lu::solve(cx, false, a, matrix!(1), matrix!(2))
        }
        Routine::Invert => inverse::invert(cx, a, matrix!(1), matrix!(4), matrix!(5)),
        Routine::Determinant => inverse::determinant(cx, a, matrix!(1), matrix!(4), matrix!(5)),
        Routine::Cholesky => triangular::cholesky(cx, a, 0),
        Routine::CholeskySolve => triangular::cholesky_solve(cx, a, matrix!(1)),
        Routine::Trsm { upper, unit } => {
            triangular::solve(cx, upper, unit, a, matrix!(1), matrix!(2))
        }
        Routine::Trmm { upper, unit } => {
            triangular::multiply(cx, upper, unit, a, matrix!(1), matrix!(2))
        }
        Routine::Qr => qr::factor(cx, a, matrix!(1)),
        Routine::ApplyQ { adjoint } => qr::apply(cx, adjoint, a, matrix!(1), matrix!(2)),
        Routine::LeastSquares => qr::least_squares(cx, a, matrix!(1), matrix!(4), matrix!(5)),
        Routine::Eigh => jacobi::eigh(cx, a, matrix!(1), matrix!(2), matrix!(4)),
        Routine::Svd if places[1].axes[0].len == 0 => {
            jacobi::svd(cx, a, matrix!(4), matrix!(2), matrix!(3))
        }
        Routine::Svd => jacobi::svd(cx, a, matrix!(1), matrix!(2), matrix!(3)),
        Routine::Dot => {
            compiled!(V, { Matrix::set(matrix!(2), 0, 0, sums::dot(cx.kernels, a, matrix!(1))) })
        }
        Routine::Norm => compiled!(V, { Matrix::set(matrix!(1), 0, 0, sums::norm(cx, a)) }),
        Routine::Axpy
        | Routine::Scale
        | Routine::Copy
        | Routine::Fill
        | Routine::Times
        | Routine::Product => {
            unreachable!("these never go by lanes")
        }
    }
}
