//! The loops of a generated product: over items, bands, tiles and k.
//!
//! Each entry of C is one chain of multiply-adds in order of k, so the bits are those of the precompiled tiles.

use super::cover::{Band, cover};
use super::x86::{COUNTERS, Factor, POINTERS, Place, Register, X86};
use super::{Product, Update};
use crate::descriptor::{A, B, C};

/// An item of up to this many instructions has no loops. `compare every`.
const STRAIGHT: usize = 600;
/// Otherwise a round of the k loop has about this many.
const ROUND: usize = 100;

const LINE: isize = 64;

/// A number of bytes for A, B and C, and then for the cursors that prefetch them.
type Offsets = [isize; POINTERS];

struct Emitter<'a> {
    product: &'a Product,
    x86: X86<'a>,
    /// Where the pointers stand, as seen from the item in the first round of every open loop.
    moved: Offsets,
    /// How far the cursors go in one turn of k, how far they have come, and the next line that they ask for.
    pace: [isize; 3],
    reached: [isize; 3],
    asked: [isize; 3],
    open_loops: usize,
    is_straight: bool,
}

/// Says whether there was room.
pub(super) fn write(product: &Product, code: &mut [u8]) -> bool {
    let (bands, [_, n, k]) = (cover(product), product.sizes);
    let turns = k * bands.iter().map(Band::tiles).sum::<usize>();
    let in_band = |band: &Band| band.count * (band.tall + 1) * (n + 1);
    let mut emitter = Emitter {
        product,
        x86: X86::new(product, code),
        moved: [0; POINTERS],
        pace: product.fetched.map(|(_, bytes)| bytes.div_ceil(turns) as isize),
        reached: [0; 3],
        asked: [0; 3],
        open_loops: 0,
        is_straight: (k + 2) * bands.iter().map(in_band).sum::<usize>() <= STRAIGHT,
    };
    let start = emitter.x86.enter();
    bands.iter().for_each(|band| emitter.band(band));
    emitter.advance(join(product.items, product.fetched.map(|(step, _)| step)));
    emitter.x86.leave(start)
}

fn join([a, b, c]: [isize; 3], [d, e, f]: [isize; 3]) -> Offsets {
    [a, b, c, d, e, f]
}

fn plus(at: [isize; 3], steps: [isize; 3], count: usize) -> [isize; 3] {
    [A, B, C].map(|x| at[x] + steps[x] * count as isize)
}

impl Emitter<'_> {
    /// Makes the pointers stand at these offsets.
    fn advance(&mut self, to: Offsets) {
        for pointer in (0..POINTERS).filter(|&pointer| to[pointer] != self.moved[pointer]) {
            self.x86.add(pointer, to[pointer] - self.moved[pointer]);
        }
        self.moved = to;
    }

    fn place(&self, pointer: usize, offset: isize) -> Place {
        Place { pointer, offset: offset - self.moved[pointer] }
    }

    /// Does `body` `count` times from `at`, each time `steps` further on.
    fn repeat(
        &mut self,
        count: usize,
        at: [isize; 3],
        steps: [isize; 3],
        body: &dyn Fn(&mut Self, [isize; 3]),
    ) {
        if count <= 1 || self.is_straight {
            return (0..count).for_each(|round| body(self, plus(at, steps, round)));
        }
        // Small offsets make short instructions.
        let (reached, counter) = (self.reached, self.open_loops);
        assert!(counter < COUNTERS);
        self.advance(join(at, reached));
        let start = self.x86.open_loop(counter, count);
        (self.open_loops, self.asked) = (counter + 1, reached);
        body(self, at);
        self.advance(join(plus(at, steps, 1), self.reached));
        self.x86.close_loop(counter, start);
        self.reached =
            [A, B, C].map(|x| reached[x] + (self.moved[3 + x] - reached[x]) * count as isize);
        (self.open_loops, self.asked) = (counter, self.reached);
        self.moved = join(plus(at, steps, count), self.reached);
    }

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
        let turns = |emitter: &mut Self, at, count| {
            (0..count).for_each(|l| emitter.turn(band, wide, plus(at, depth, l)))
        };
        let round = (ROUND / ((band.tall + 1) * (wide + 1))).max(1);
        // Two rounds do not repay a loop.
        let rounds = if k < 3 * round { 0 } else { k / round };
        self.repeat(rounds, at, plus([0; 3], depth, round), &|emitter, at| {
            turns(emitter, at, round)
        });
        turns(self, plus(at, depth, rounds * round), k - rounds * round);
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
        self.reached = plus(self.reached, self.pace, 1);
    }

    /// A factor for so many products. It goes to the `spare` register, unless one product can take it from memory.
    fn ready(&mut self, factor: Factor, products: usize, spare: usize) -> Factor {
        if products == 1 && self.x86.can_multiply_by(factor) {
            return factor;
        }
        self.x86.load(spare, factor);
        Factor::Held(spare)
    }

    /// Asks for the lines that are due once `done` of the `parts` of a turn are done.
    fn prefetch(&mut self, done: usize, parts: usize) {
        for x in [A, B, C] {
            while self.asked[x] < self.reached[x] + self.pace[x] * done as isize / parts as isize {
                self.x86.prefetch(self.place(3 + x, self.asked[x]));
                self.asked[x] += LINE;
            }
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

fn further(place: Place, step: isize, count: usize) -> Place {
    Place { offset: place.offset + step * count as isize, ..place }
}
