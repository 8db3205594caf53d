//! Machine code for one shape of real product on x86-64, with every size and stride a constant.
//!
//! `tiles.rs` or `dots.rs` writes an item's arithmetic, `loops.rs` its loops, `x86.rs` encodes them, and `kept.rs` holds
//! the code. None of them allocates on the heap.

#[cfg(target_arch = "x86_64")]
mod cover;
#[cfg(target_arch = "x86_64")]
mod dots;
mod kept;
#[cfg(target_arch = "x86_64")]
mod loops;
#[cfg(target_arch = "x86_64")]
mod tiles;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::kernel::{Operands, Steps, advance};
use crate::backend::cpu::executable::Executable;
use crate::descriptor::{B, C};
use crate::scalar::C64;

/// The room for a product's code. Only the pages that it writes take memory.
const MOST_BYTES: usize = 64 << 10;

/// All that the code is specialised for. Steps are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Product {
    /// 32 for AVX2, and 64 for AVX-512.
    pub(super) vector_bytes: usize,
    pub(super) element: usize,
    /// m, n and k. None is 0.
    pub(super) sizes: [usize; 3],
    /// The lanes of the vectors along the rows of A, or 0 if vectors run down columns.
    pub(super) dot_lanes: usize,
    pub(super) rows: Steps,
    pub(super) cols: Steps,
    pub(super) depth: Steps,
    pub(super) items: Steps,
    /// Whether the pointers and the cursors of each item are read from tables instead.
    pub(super) is_listed: bool,
    /// For each item: how far a cursor moves, and the bytes that are prefetched from it.
    pub(super) fetched: [(isize, usize); 3],
    pub(super) update: Update,
}

/// What the code does with its sums, as far as alpha and beta decide that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Update {
    scales: bool,
    adds: bool,
}

/// The argument of the code. An `f32` is in the low half of its word.
#[repr(C)]
struct Call {
    first: [*mut u8; 3],
    cursors: [*mut u8; 3],
    count: usize,
    alpha: u64,
    beta: u64,
}

/// The code for one [`Product`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Generated {
    product: &'static Product,
    code: &'static Executable,
    /// How far ahead of the first item the cursors start.
    look_ahead: Steps,
}

impl Update {
    #[inline]
    pub(super) fn of(operands: &Operands) -> Self {
        Self { scales: operands.alpha != C64::ONE, adds: operands.beta != C64::ZERO }
    }
}

impl Product {
    fn has_masks(&self) -> bool {
        self.vector_bytes == 64
    }

    fn registers(&self) -> usize {
        self.vector_bytes / 2
    }

    /// Whether every offset fits in an instruction, with room for a pointer that has gone a loop's length too far.
    fn is_in_reach(&self) -> bool {
        let sides = [self.rows, self.cols, self.depth, self.items].into_iter();
        let spans = sides
            .zip(self.sizes.into_iter().chain([1]))
            .flat_map(|(steps, len)| steps.map(|step| step.unsigned_abs().saturating_mul(len)));
        let cursors = self.fetched.map(|(step, bytes)| step.unsigned_abs().max(bytes));
        spans.chain(cursors).all(|span| span < 1 << 27)
    }

    /// `None` if the system refuses to run new code.
    fn compile(&self) -> Option<Executable> {
        #[cfg(target_arch = "x86_64")]
        return Executable::written(MOST_BYTES, |code| match self.dot_lanes {
            0 => tiles::write(self, code),
            _ => dots::write(self, code),
        });
        #[cfg(not(target_arch = "x86_64"))]
        None
    }
}

impl Generated {
    /// `None` if the steps are too long, there is no room for more code, or the system refuses to run any.
    pub(super) fn of(product: &Product, look_ahead: Steps) -> Option<Self> {
        let (product, code) = product.is_in_reach().then(|| kept::find_or_compile(product))??;
        Some(Self { product, code: code.as_ref()?, look_ahead })
    }

    /// Whether it is for this alpha and beta.
    #[inline]
    pub(super) fn suits(&self, operands: &Operands) -> bool {
        self.product.update == Update::of(operands)
    }

    /// Computes `count` items, whose A it reads from `a`. That may be a copy of the one in `operands`.
    ///
    /// # Safety
    /// The processor must have the product's vectors, and the items must be valid for its steps.
    #[inline]
    pub(super) unsafe fn run(&self, operands: &Operands, a: *mut u8, count: usize) {
        let first = operands.first;
        // SAFETY: the processor has the code's vectors, the `count` items are valid for its steps, and the cursors are only
        // prefetched.
        unsafe {
            self.call(operands, [[a, first[B], first[C]], advance(first, self.look_ahead)], count)
        }
    }

    /// The same for code that is listed, whose operands start as tables. It prefetches the items so many `ahead`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and the tables must have the addresses of those items too.
    pub(super) unsafe fn run_listed(&self, operands: &Operands, count: usize, ahead: usize) {
        let cursors = advance(operands.first, [(ahead * size_of::<usize>()) as isize; 3]);
        // SAFETY: the processor has the code's vectors, and the tables have the addresses of these items and of those ahead.
        unsafe { self.call(operands, [operands.first, cursors], count) }
    }

    /// # Safety
    /// As for the two that call it.
    #[inline]
    unsafe fn call(&self, operands: &Operands, [first, cursors]: [[*mut u8; 3]; 2], count: usize) {
        let Operands { alpha, beta, .. } = *operands;
        let [alpha, beta] = [alpha.re, beta.re].map(|x| match self.product.element {
            4 => (x as f32).to_bits().into(),
            _ => x.to_bits(),
        });
        let mut call = Call { first, cursors, count, alpha, beta };
        if count > 0 {
            // SAFETY: the code takes a `Call` and nothing else, and the items are valid for its steps.
            unsafe { self.code.call(0, (&raw mut call).cast(), std::ptr::null()) }
        }
    }
}
