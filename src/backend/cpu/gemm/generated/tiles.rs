//! A generated product whose vectors run down the columns of C: the loops over bands, tiles and k.
//!
//! Each entry of C is one chain of multiply-adds in order of k, so the bits are those of the precompiled tiles.

use super::cover::{Band, cover};
use super::loops::{Emitter, further, plus};
use super::x86::{Factor, Register, X86};
use super::{Product, Update};
use crate::descriptor::{A, B, C};

/// Says whether there was room.
pub(super) fn write(product: &Product, code: &mut [u8]) -> bool {
    let (bands, [_, n, k]) = (cover(product), product.sizes);
    let turns = k * bands.iter().map(Band::tiles).sum::<usize>();
    let in_band = |band: &Band| band.count * (band.tall + 1) * (n + 1);
    let instructions = (k + 2) * bands.iter().map(in_band).sum::<usize>();
    Emitter::each_item(product, code, turns, instructions, |emitter| {
        bands.iter().for_each(|band| emitter.band(band))
    })
}

impl Emitter<'_> {
    fn band(&mut self, band: &Band) {
        let Product { rows, cols, .. } = *self.product;
        self.repeat(band.count, [0; 3], plus([0; 3], rows, band.height()), &|emitter, mut at| {
            for (wide, count) in band.strips {
                let steps = plus([0; 3], cols, wide);
                emitter.repeat(count, at, steps, &|emitter, at| emitter.tile(band, wide, at));
                at = plus(at, steps, count);
            }
        });
    }

    fn tile(&mut self, band: &Band, wide: usize, at: [isize; 3]) {
        let Product { depth, sizes: [.., k], .. } = *self.product;
        (0..band.tall * wide).for_each(|sum| self.x86.clear(sum));
        self.along_depth(k, (band.tall + 1) * (wide + 1), at, depth, &|emitter, at| {
            emitter.turn(band, wide, at)
        });
        self.update(band, wide, at[C]);
    }

    /// Adds the product of one column of A and one row of B. It holds the shorter of the two in registers.
    fn turn(&mut self, band: &Band, wide: usize, at: [isize; 3]) {
        let (Product { rows, cols, .. }, tall) = (*self.product, band.tall);
        let [a, b] = [A, B].map(|x| self.place(x, at[x]));
        let factor = |is_of_a: bool, index: usize| match is_of_a {
            true => {
                Factor::Piece(further(a, rows[A], band.piece(index).row), band.piece(index).lanes)
            }
            false => Factor::Number(further(b, cols[B], index), band.piece(0).lanes),
        };
        let (holds_a, held, passing) = (tall <= wide, tall.min(wide), tall.max(wide));
        let (first, spare) = (tall * wide, tall * wide + held);
        (0..held).for_each(|h| self.x86.load(first + h, factor(holds_a, h)));
        for p in 0..passing {
            let factor = self.ready(factor(!holds_a, p), held, spare);
            for h in 0..held {
                let sum = if holds_a { sum_at(band, h, p) } else { sum_at(band, p, h) };
                self.x86.add_product(sum, first + h, factor);
            }
            self.prefetch(p + 1, passing);
        }
    }

    /// `C = alpha * tile + beta * C`. All of C is read before any is written, since pieces overlap.
    fn update(&mut self, band: &Band, wide: usize, at: isize) {
        let Product { rows, cols, update: Update { scales, adds }, .. } = *self.product;
        let (corner, factor, lanes) = (self.place(C, at), band.tall * wide, band.piece(0).lanes);
        let entries = (0..wide).flat_map(|j| (0..band.tall).map(move |i| (i, j)));
        let sums = entries.map(|(i, j)| {
            (sum_at(band, i, j), further(further(corner, cols[C], j), rows[C], band.piece(i).row))
        });
        if scales {
            self.x86.load(factor, Factor::Number(X86::ALPHA, lanes));
            sums.clone().for_each(|(sum, _)| self.x86.multiply(sum, factor));
        }
        if adds {
            self.x86.load(factor, Factor::Number(X86::BETA, lanes));
            for (sum, place) in sums.clone() {
                let old = self.ready(Factor::Piece(place, sum.lanes), 1, factor + 1);
                self.x86.add_product(sum, factor, old);
            }
        }
        sums.for_each(|(sum, place)| self.x86.store(place, sum));
    }
}

/// The register for piece `i` of column `j` of a tile.
fn sum_at(band: &Band, i: usize, j: usize) -> Register {
    Register { number: i + j * band.tall, lanes: band.piece(i).lanes }
}
