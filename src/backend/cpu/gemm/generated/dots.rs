//! A generated GEMV whose vectors run along the rows of A.
//!
//! Each lane sums in order of k, and the lanes are then added in pairs, so the bits are those of `kernel/dots.rs`.

use super::loops::{Emitter, further, plus};
use super::x86::{Factor, Register, X86};
use super::{Product, Update};
use crate::descriptor::{A, B, C};

/// Says whether there was room.
pub(super) fn write(product: &Product, code: &mut [u8]) -> bool {
    let ([m, _, k], lanes) = (product.sizes, product.dot_lanes);
    // Rows are taken so many at a time that their sums fill a vector, and then in the powers of two that are left.
    let (groups, left) = (m / lanes, m % lanes);
    let turns = k.div_ceil(lanes) * (groups + left.count_ones() as usize);
    Emitter::each_item(product, code, turns, m * (k.div_ceil(lanes) + 5), |emitter| {
        let steps = plus([0; 3], product.rows, lanes);
        emitter.repeat(groups, [0; 3], steps, &|emitter, at| emitter.dots(lanes, at));
        let mut at = plus([0; 3], steps, groups);
        for count in [4, 2, 1].into_iter().filter(|count| left & count != 0) {
            emitter.dots(count, at);
            at = plus(at, product.rows, count);
        }
    })
}

impl Emitter<'_> {
    /// Does so many rows. The register of each has its number, and the two after those are spare.
    fn dots(&mut self, count: usize, at: [isize; 3]) {
        let Product { depth, sizes: [.., k], dot_lanes: lanes, .. } = *self.product;
        (0..count).for_each(|sum| self.x86.clear(sum));
        let steps = plus([0; 3], depth, lanes);
        self.along_depth(k / lanes, count + 1, at, steps, &|emitter, at| {
            emitter.terms(count, lanes, at)
        });
        if !k.is_multiple_of(lanes) {
            self.terms(count, k % lanes, plus(at, steps, k / lanes));
        }
        for level in 0..lanes.ilog2() {
            let left = (count >> level).max(1);
            for sum in 0..left.div_ceil(2) {
                let pair = [2 * sum, (2 * sum + 1).min(left - 1)];
                self.x86.add_halves(Register { number: sum, lanes }, pair, level, count);
            }
        }
        self.finish_dots(count, at[C]);
    }

    /// Adds the products of `len` entries of x and of each row.
    fn terms(&mut self, count: usize, len: usize, at: [isize; 3]) {
        let Product { rows, dot_lanes: lanes, .. } = *self.product;
        let (x, spare) = (count, count + 1);
        self.x86.load(x, Factor::Piece(self.place(B, at[B]), len));
        for number in 0..count {
            let piece = Factor::Piece(further(self.place(A, at[A]), rows[A], number), len);
            // A product from memory reads a whole vector, which only a load can cut short.
            let factor = self.ready(piece, 1 + usize::from(len < lanes), spare);
            self.x86.add_product(Register { number, lanes }, x, factor);
            self.prefetch(number + 1, count);
        }
    }

    /// `y = alpha * sums + beta * y`, where the first register holds the sums.
    fn finish_dots(&mut self, lanes: usize, at: isize) {
        let Update { scales, adds } = self.product.update;
        let (y, [sums, old]) = (self.place(C, at), [0, 1].map(|number| Register { number, lanes }));
        const FACTOR: usize = 2;
        if scales {
            self.x86.load(FACTOR, Factor::Number(X86::ALPHA, lanes));
            self.x86.multiply(sums, FACTOR);
        }
        if adds {
            self.x86.load(FACTOR, Factor::Number(X86::BETA, lanes));
            self.x86.load(old.number, Factor::Piece(y, lanes));
            self.x86.multiply(old, FACTOR);
            self.x86.add_registers(sums, old.number);
        }
        self.x86.store(y, sums);
    }
}
