//! The solvers' algorithms, each written once for any number of items in the lanes of a vector.
//!
//! Small items go a vector at a time, and a large or lone one as a vector of one lane. Nothing
//! branches on a single lane's data but to skip work that would leave every lane as it is, so no
//! item can change its neighbours. A small item sees the same operations alone as in a vector, and so
//! gets the same bits. The factorisations recurse, which leaves most of their work to
//! [`Matrix::subtract_product`].

mod banded;
mod blocks;
mod dispatch;
mod exchange;
mod inverse;
mod jacobi;
mod ldl;
mod lu;
mod matrix;
pub(super) mod number;
mod pivoted_qr;
mod qr;
mod range;
mod rank;
mod rcond;
mod rotation;
mod sums;
mod triangular;
mod tridiagonal;

use std::cell::Cell;

pub(super) use self::dispatch::{PLACES, run, workspace};
pub(super) use self::inverse::by_cofactors;
use self::matrix::{Matrix, each_entry};
use self::number::{Mask, Num};
use crate::backend::cpu::Cpu;
use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS};
use crate::descriptor::Cause;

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
    /// What is added to the position of a failure.
    before: Cell<usize>,
    /// The first failure of each lane's item, or 0.
    pub(super) codes: Cell<[u32; MOST_ITEMS]>,
}

impl<'a> Context<'a> {
    pub(super) fn new(kernels: Option<&'a Cpu>, substitutes_in_turn: bool) -> Self {
        Self { kernels, substitutes_in_turn, before: Cell::new(0), codes: Cell::default() }
    }

    /// Works on a block that starts at this row of the item. An earlier failure explains any in the block, and so stands.
    fn counting_from(&self, row: usize, work: impl FnOnce()) {
        let earlier = self.codes.get();
        self.before.set(row);
        work();
        self.before.set(0);
        let later = self.codes.get();
        self.codes.set(std::array::from_fn(|lane| {
            if earlier[lane] == 0 { later[lane] } else { earlier[lane] }
        }));
    }

    #[inline(always)]
    fn fail<V: Arithmetic>(&self, items: Mask<V>, cause: Cause, position: usize) {
        if items.any() {
            self.record(items.bits(), cause.code(self.before.get() + position), false);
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
    let mut finite = Mask::of(true);
    each_entry!(a, |i, j| finite = finite & a.get(i, j).is_finite());
    finite
}

#[inline(always)]
fn set_identity<V: Arithmetic, const P: usize>(a: Matrix<V, P>) {
    each_entry!(a, |i, j| a.set(i, j, Num::of(f64::from(i == j))));
}

/// Makes `full` the Hermitian matrix that has this lower triangle, which may be its own.
#[inline(always)]
fn mirror<V: Arithmetic, const P: usize>(lower: Matrix<V, P>, full: Matrix<V, P>) {
    for j in 0..full.cols() {
        full.set(j, j, Num::real(lower.get(j, j).re()));
        for i in j + 1..full.rows() {
            full.set(i, j, lower.get(i, j));
            full.set(j, i, lower.get(i, j).conj());
        }
    }
}
