//! The loops of a generated product: over items, bands, tiles and k.
//!
//! Each entry of C is one chain of multiply-adds in order of k, so the bits are those of the precompiled tiles.

use super::cover::{Band, Piece, cover};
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
    x86: X86,
    /// Where the pointers stand, as seen from the item in the first round of every open loop.
    moved: Offsets,
    /// How far the cursors go in one turn of k, how far they have come, and the next line that they ask for.
    pace: [isize; 3],
    reached: [isize; 3],
    asked: [isize; 3],
    open_loops: usize,
    is_straight: bool,
}

pub(super) fn code(product: &Product) -> Vec<u8> {
    let (bands, [_, n, k]) = (cover(product), product.sizes);
    let turns = k * bands.iter().map(Band::tiles).sum::<usize>();
    let in_band = |band: &Band| band.count * (band.pieces.len() + 1) * (n + 1);
    let mut emitter = Emitter {
        product,
        x86: X86::new(product),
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
                emitter
                    .repeat(count, at, steps, &|emitter, at| emitter.tile(&band.pieces, wide, at));
                at = plus(at, steps, count);
            }
        });
    }

    fn tile(&mut self, pieces: &[Piece], wide: usize, at: [isize; 3]) {
        let (Product { depth, sizes: [.., k], .. }, tall) = (*self.product, pieces.len());
        (0..tall * wide).for_each(|sum| self.x86.clear(sum));
        let turns = |emitter: &mut Self, at, count| {
            (0..count).for_each(|l| emitter.turn(pieces, wide, plus(at, depth, l)))
        };
        let round = (ROUND / ((tall + 1) * (wide + 1))).max(1);
        // Two rounds do not repay a loop.
        let rounds = if k < 3 * round { 0 } else { k / round };
        self.repeat(rounds, at, plus([0; 3], depth, round), &|emitter, at| {
            turns(emitter, at, round)
        });
        turns(self, plus(at, depth, rounds * round), k - rounds * round);
        self.update(pieces, wide, at[C]);
    }

    /// Adds the product of one column of A and one row of B. The sum of piece i in column j is in register i + j tall.
    fn turn(&mut self, pieces: &[Piece], wide: usize, at: [isize; 3]) {
        let (Product { rows, cols, .. }, tall) = (*self.product, pieces.len());
        let lanes = pieces[0].lanes;
        let of_a = Vec::from_iter(pieces.iter().map(|piece| {
            Factor::Piece(self.place(A, at[A] + piece.row as isize * rows[A]), piece.lanes)
        }));
        let of_b = Vec::from_iter(
            (0..wide).map(|j| Factor::Number(self.place(B, at[B] + j as isize * cols[B]), lanes)),
        );
        let holds_a = tall <= wide;
        let (held, passing) = if holds_a { (&of_a, &of_b) } else { (&of_b, &of_a) };
        let (first, spare) = (tall * wide, tall * wide + held.len());
        held.iter().zip(first..).for_each(|(&factor, register)| self.x86.load(register, factor));
        for (p, &factor) in passing.iter().enumerate() {
            let is_loaded = held.len() > 1 || !self.x86.can_multiply_by(factor);
            if is_loaded {
                self.x86.load(spare, factor);
            }
            for h in 0..held.len() {
                let (i, j) = if holds_a { (h, p) } else { (p, h) };
                let sum = Register { number: i + j * tall, lanes: pieces[i].lanes };
                self.x86.add_product(
                    sum,
                    first + h,
                    if is_loaded { Factor::Held(spare) } else { factor },
                );
            }
            self.prefetch(p + 1, passing.len());
        }
        self.reached = plus(self.reached, self.pace, 1);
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
    fn update(&mut self, pieces: &[Piece], wide: usize, at: isize) {
        let Product { rows, cols, update: Update { scales, adds }, .. } = *self.product;
        let entries = (0..wide).flat_map(|j| pieces.iter().map(move |piece| (j, piece)));
        let sums = Vec::from_iter(entries.enumerate().map(|(number, (j, piece))| {
            let offset = at + piece.row as isize * rows[C] + j as isize * cols[C];
            (Register { number, lanes: piece.lanes }, self.place(C, offset))
        }));
        let (factor, spare) = (sums.len(), sums.len() + 1);
        if scales {
            self.x86.load(factor, Factor::Number(X86::ALPHA, pieces[0].lanes));
            sums.iter().for_each(|&(sum, _)| self.x86.multiply(sum, factor));
        }
        if adds {
            self.x86.load(factor, Factor::Number(X86::BETA, pieces[0].lanes));
            for &(sum, place) in &sums {
                let mut old = Factor::Piece(place, sum.lanes);
                if !self.x86.can_multiply_by(old) {
                    self.x86.load(spare, old);
                    old = Factor::Held(spare);
                }
                self.x86.add_product(sum, factor, old);
            }
        }
        sums.iter().for_each(|&(sum, place)| self.x86.store(place, sum));
    }
}
