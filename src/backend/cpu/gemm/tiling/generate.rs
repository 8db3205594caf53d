//! What a tiling asks of the code that is generated in its place.

use super::{Style, Tiling, look_ahead};
use crate::backend::cpu::gemm::cache;
use crate::backend::cpu::gemm::generated::{Generated, Product, Update};
use crate::backend::cpu::gemm::kernel::{Geometry, Operands, SHORT_DEPTH};
use crate::backend::cpu::{Isa, limits};
use crate::descriptor::{A, B, C};

impl Tiling {
    /// Whether generated code can do what its kernels do, with the same bits.
    pub(in crate::backend::cpu::gemm) fn can_be_generated(&self, isa: Isa) -> bool {
        let Geometry { depth, row_steps, prefetching, .. } = self.geometry;
        let suits = match (self.style, self.dot_lanes(isa)) {
            (Style::Across(lanes), _) => lanes == 1,
            (_, 0) => true,
            // From memory the kernels go row by row, which is faster. Without masks, a load takes a power of two.
            (_, lanes) => {
                !prefetching
                    && (self.rows == 1 || row_steps[C] == self.scalar.bytes() as isize)
                    && (isa == Isa::Avx512 || (depth % lanes).count_ones() < 2)
            }
        };
        suits && depth > 0 && !self.scalar.is_complex() && matches!(isa, Isa::Avx2 | Isa::Avx512)
    }

    /// The lanes in which its kernels sum along a row, or 0 if each entry of C is one sum in order of k.
    fn dot_lanes(&self, isa: Isa) -> usize {
        match self.style {
            Style::Dots if self.geometry.depth > SHORT_DEPTH => {
                (isa.vector_bytes() / self.scalar.bytes()).min(8)
            }
            _ => 0,
        }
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
        let (m, n, k, element) = (self.rows, self.cols, self.geometry.depth, self.scalar.bytes());
        // A GEMV may read its matrices as one stream.
        let is_stream =
            n == 1 && self.copy.is_none() && self.item_steps[A] == (m * k * element) as isize;
        let steps = match self.geometry.prefetching {
            true if is_stream && cache::follows_streams() => [0; 3],
            true => self.fetched_steps,
            false if self.copy.is_some() => [0; 3],
            false => cache::fetched_from_l2(isa, &self.geometry, n, self.item_steps),
        };
        // The gaps in an item are prefetched too, unless they are most of it.
        let fetched = [(A, m * k), (B, k * n), (C, m * n)]
            .map(|(x, len)| (steps[x], steps[x].unsigned_abs().min(2 * len * element)));
        let chunk = if self.copy.is_some() && self.item_steps[A] != 0 { self.chunk } else { 1 };
        let mut ahead = look_ahead(steps, chunk);
        if is_stream {
            ahead[A] = limits::GEMV_PREFETCH_BYTES as isize;
        }
        Generated::of(&Product { fetched, ..self.product(isa, operands) }, ahead)
    }

    /// The same for items like its one, which are found through tables.
    pub(in crate::backend::cpu::gemm) fn listed(
        &self,
        isa: Isa,
        operands: &Operands,
        is_prefetched: bool,
    ) -> Option<Generated> {
        let plain = self.can_be_generated(isa).then(|| self.product(isa, operands))?;
        let [m, n, k] = plain.sizes;
        // An item may start anywhere in a cache line.
        let bytes = |len: usize| if is_prefetched { (len - 1) * plain.element + 64 } else { 0 };
        let fetched = [m * k, k * n, m * n].map(|len| (0, bytes(len)));
        Generated::of(&Product { fetched, is_listed: true, ..plain }, [0; 3])
    }

    /// It prefetches nothing.
    fn product(&self, isa: Isa, operands: &Operands) -> Product {
        let Geometry { depth, row_steps, col_steps, depth_steps, .. } = self.geometry;
        Product {
            vector_bytes: isa.vector_bytes(),
            element: self.scalar.bytes(),
            sizes: [self.rows, self.cols, depth],
            dot_lanes: self.dot_lanes(isa),
            rows: row_steps,
            cols: col_steps,
            depth: depth_steps,
            items: self.steps_of_tiles(),
            is_listed: false,
            fetched: [(0, 0); 3],
            update: Update::of(operands),
        }
    }
}
