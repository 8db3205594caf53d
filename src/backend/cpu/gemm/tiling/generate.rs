//! What a tiling asks of the code that is generated in its place.

use super::{Style, Tiling, look_ahead};
use crate::backend::cpu::gemm::generated::{Generated, Product, Update};
use crate::backend::cpu::gemm::kernel::{Geometry, Operands, SHORT_DEPTH, Steps};
use crate::backend::cpu::isa::zen;
use crate::backend::cpu::{Isa, limits};
use crate::descriptor::{A, B, C};

impl Tiling {
    /// Whether generated code can do what its kernels do, with the same bits.
    pub(in crate::backend::cpu::gemm) fn can_be_generated(&self, isa: Isa) -> bool {
        let is_in_order = match self.style {
            Style::Down(_) | Style::Fixed(_) | Style::Across(1) => true,
            Style::Across(_) => false,
            Style::Dots => self.geometry.depth <= SHORT_DEPTH,
        };
        is_in_order
            && self.geometry.depth > 0
            && !self.scalar.is_complex()
            && matches!(isa, Isa::Avx2 | Isa::Avx512)
    }

    /// Code for this very shape, and this alpha and beta.
    #[inline(never)]
    pub(in crate::backend::cpu::gemm) fn generated(
        &self,
        isa: Isa,
        operands: &Operands,
    ) -> Option<Generated> {
        if !self.can_be_generated(isa) {
            return None;
        }
        let Geometry { depth: k, row_steps, col_steps, depth_steps, .. } = self.geometry;
        let (m, n, element) = (self.rows, self.cols, self.scalar.bytes());
        // A GEMV may read its matrices as one stream, which Zen 3 follows best with no help. `compare gemv`, from memory.
        let is_stream =
            n == 1 && self.copy.is_none() && self.item_steps[A] == (m * k * element) as isize;
        let steps = match self.geometry.prefetching {
            true if is_stream && zen() == Some(3) => [0; 3],
            true => self.fetched_steps,
            false => self.fetched_from_cache(isa),
        };
        // The gaps in an item are prefetched too, unless they are most of it.
        let fetched = [(A, m * k), (B, k * n), (C, m * n)]
            .map(|(x, len)| (steps[x], steps[x].unsigned_abs().min(2 * len * element)));
        let product = Product {
            vector_bytes: isa.vector_bytes(),
            element,
            sizes: [m, n, k],
            rows: row_steps,
            cols: col_steps,
            depth: depth_steps,
            items: self.steps_of_tiles(),
            fetched,
            update: Update::of(operands),
        };
        let chunk = if self.copy.is_some() && self.item_steps[A] != 0 { self.chunk } else { 1 };
        let mut ahead = look_ahead(steps, chunk);
        if is_stream {
            ahead[A] = limits::GEMV_PREFETCH_BYTES as isize;
        }
        Generated::of(&product, ahead)
    }

    /// The steps of the operands that generated code prefetches though the batch is in the L2. With AVX-512, loads that
    /// lie across two cache lines come at half the rate unless those were asked for. `compare every`.
    fn fetched_from_cache(&self, isa: Isa) -> Steps {
        let [a, b, _] = self.item_steps;
        let is_aligned = (self.geometry.depth_steps[A] | a) % 64 == 0;
        match self.cols {
            _ if isa != Isa::Avx512 || self.copy.is_some() => [0; 3],
            1 if !is_aligned => [a, 0, 0],
            2.. if a.unsigned_abs().max(b.unsigned_abs()) <= limits::FETCHED_ITEM_BYTES => {
                [a, b, 0]
            }
            _ => [0; 3],
        }
    }
}
