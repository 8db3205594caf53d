//! The plain descriptor that a product is lowered to, free of ranks and scalar types.

use crate::scalar::{C64, ScalarKind};
use crate::view::{Axis, Memory};

/// Positions in the arrays that hold something for each operand of `C = A * B`.
pub(crate) const A: usize = 0;
pub(crate) const B: usize = 1;
pub(crate) const C: usize = 2;

/// One loop of a product: its length, and how many elements A, B and C each move per turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Loop {
    pub(crate) len: usize,
    pub(crate) steps: [isize; 3],
}

impl Loop {
    pub(crate) const ONCE: Self = Self { len: 1, steps: [0; 3] };

    /// The offsets of A, B and C at turn `index`.
    #[inline]
    pub(crate) fn offsets(&self, index: usize) -> [isize; 3] {
        self.steps.map(|step| step.wrapping_mul(index as isize))
    }

    /// One loop that visits what `self` does round `inner`, in the same order, if there is one.
    #[inline]
    pub(crate) fn merge(self, inner: Self) -> Option<Self> {
        let merge = |x: usize| {
            Axis { len: self.len, stride: self.steps[x] }
                .merge(Axis { len: inner.len, stride: inner.steps[x] })
        };
        let [a, b, c] = [merge(A)?, merge(B)?, merge(C)?];
        Some(Self { len: c.len, steps: [a.stride, b.stride, c.stride] })
    }

    #[inline]
    fn exchange_inputs(self) -> Self {
        let [a, b, c] = self.steps;
        Self { steps: [b, a, c], ..self }
    }
}

/// A batch of products `C = alpha * A * B + beta * C`, as the five loops that compute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gemm {
    pub(crate) scalar: ScalarKind,
    /// The rows of A and C: m.
    pub(crate) rows: Loop,
    /// The columns of B and C: n.
    pub(crate) cols: Loop,
    /// The columns of A and the rows of B: k.
    pub(crate) depth: Loop,
    /// The batch axis along which C moves least, or the only one.
    pub(crate) items: Loop,
    /// The other batch axis, where two could not be merged.
    pub(crate) outer: Loop,
    /// Whether A and B are conjugated. Never set for real numbers.
    pub(crate) conjugated: [bool; 2],
    /// Whether one A or one B serves a whole batch. That may change the order of the sums, so it holds for a
    /// batch of one item too, where the steps would not show it.
    pub(crate) shared: [bool; 2],
    /// Whether each operand starts as a table of its items' addresses, along which `items` moves. It then has
    /// a depth, and its alpha is not 0.
    pub(crate) is_listed: bool,
}

impl Gemm {
    /// Orders two batch axes as `(outer, items)`, merging them if they line up.
    #[inline]
    pub(crate) fn order_batch(first: Loop, second: Loop) -> (Loop, Loop) {
        if second.len == 1 {
            return (Loop::ONCE, first);
        }
        let first_is_faster = first.steps[C].unsigned_abs() < second.steps[C].unsigned_abs();
        let (outer, items) = if first_is_faster { (second, first) } else { (first, second) };
        outer.merge(items).map_or((outer, items), |merged| (Loop::ONCE, merged))
    }

    /// m, n and k.
    #[inline]
    pub(crate) fn sizes(&self) -> [usize; 3] {
        [self.rows.len, self.cols.len, self.depth.len]
    }

    /// The loops along the rows and along the columns of one operand.
    #[cfg(feature = "cuda")]
    pub(crate) fn sides(&self, operand: usize) -> [Loop; 2] {
        match operand {
            A => [self.rows, self.depth],
            B => [self.depth, self.cols],
            _ => [self.rows, self.cols],
        }
    }

    /// Whether C is closer to row-major than to column-major. Kernels run down columns, so they
    /// would rather have the [transpose](Self::transposed). A GEMV keeps its one column.
    #[inline]
    pub(crate) fn is_by_rows(&self) -> bool {
        let Self { rows, cols, .. } = self;
        cols.len > 1
            && (rows.len == 1 || cols.steps[C].unsigned_abs() < rows.steps[C].unsigned_abs())
    }

    /// The number of items.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.outer.len * self.items.len
    }

    /// The offsets of A, B and C at one of [`count`](Self::count) items.
    pub(crate) fn item_offsets(&self, index: usize) -> [isize; 3] {
        let outer = self.outer.offsets(index / self.items.len);
        let inner = self.items.offsets(index % self.items.len);
        [A, B, C].map(|operand| outer[operand] + inner[operand])
    }

    /// The same products written as `C' = B' * A'`. The caller must exchange the pointers too.
    #[inline]
    pub(crate) fn transposed(&self) -> Self {
        Self {
            scalar: self.scalar,
            rows: self.cols.exchange_inputs(),
            cols: self.rows.exchange_inputs(),
            depth: self.depth.exchange_inputs(),
            items: self.items.exchange_inputs(),
            outer: self.outer.exchange_inputs(),
            conjugated: [self.conjugated[B], self.conjugated[A]],
            shared: [self.shared[B], self.shared[A]],
            is_listed: self.is_listed,
        }
    }

    /// The problem that only scales C. A takes the steps of C, which suit any kernel that suits C.
    pub(crate) fn without_product(&self) -> Self {
        let like_c = |Loop { len, steps }, [a, b]: [isize; 2]| Loop {
            len,
            steps: [a * steps[C], b * steps[C], steps[C]],
        };
        Self {
            rows: like_c(self.rows, [1, 0]),
            cols: like_c(self.cols, [0, 1]),
            depth: Loop { len: 0, ..Loop::ONCE },
            items: like_c(self.items, [1, 1]),
            outer: like_c(self.outer, [1, 1]),
            shared: [false; 2],
            ..*self
        }
    }
}

/// What may change from one run of a planned product to the next.
#[allow(missing_debug_implementations)]
pub struct GemmCall<'a, M: Memory> {
    /// The first elements of A, B and C. Only C is written.
    pub(crate) first: [*mut u8; 3],
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub(crate) owners: [&'a M::Owner; 3],
    pub(crate) alpha: C64,
    pub(crate) beta: C64,
}
