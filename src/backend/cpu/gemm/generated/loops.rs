//! The loops of a generated product, and the pointers and prefetches that move with them.

use super::Product;
use super::x86::{COUNTERS, Factor, POINTERS, Place, X86};
use crate::descriptor::{A, B, C};

/// An item of up to this many instructions has no loops. `compare every`.
const STRAIGHT: usize = 600;
/// Otherwise a round of the k loop has about this many.
const ROUND: usize = 100;

const LINE: isize = 64;

/// A number of bytes for A, B and C, and then for the cursors that prefetch them.
type Offsets = [isize; POINTERS];

pub(super) struct Emitter<'a> {
    pub(super) product: &'a Product,
    pub(super) x86: X86<'a>,
    /// Where the pointers stand, as seen from the item in the first round of every open loop.
    moved: Offsets,
    /// How far the cursors go in one turn of k, how far they have come, and the next line that they ask for.
    pace: [isize; 3],
    reached: [isize; 3],
    asked: [isize; 3],
    open_loops: usize,
    is_straight: bool,
}

fn join([a, b, c]: [isize; 3], [d, e, f]: [isize; 3]) -> Offsets {
    [a, b, c, d, e, f]
}

pub(super) fn plus(at: [isize; 3], steps: [isize; 3], count: usize) -> [isize; 3] {
    [A, B, C].map(|x| at[x] + steps[x] * count as isize)
}

impl<'a> Emitter<'a> {
    /// Writes the function, and says whether there was room. `item` makes so many turns of k in all, and about so many
    /// instructions if it has no loops.
    pub(super) fn each_item(
        product: &'a Product,
        code: &'a mut [u8],
        turns: usize,
        instructions: usize,
        item: impl FnOnce(&mut Self),
    ) -> bool {
        let mut emitter = Self {
            product,
            x86: X86::new(product, code),
            moved: [0; POINTERS],
            pace: product.fetched.map(|(_, bytes)| bytes.div_ceil(turns) as isize),
            reached: [0; 3],
            asked: [0; 3],
            open_loops: 0,
            is_straight: instructions <= STRAIGHT,
        };
        let start = emitter.x86.enter();
        if product.is_listed {
            let is_used = |&pointer: &usize| pointer < 3 || product.fetched[pointer - 3].1 > 0;
            (0..POINTERS).filter(is_used).for_each(|pointer| emitter.x86.take_from_table(pointer));
        }
        item(&mut emitter);
        if !product.is_listed {
            emitter.advance(join(product.items, product.fetched.map(|(step, _)| step)));
        }
        emitter.x86.leave(start)
    }

    /// Makes the pointers stand at these offsets.
    fn advance(&mut self, to: Offsets) {
        for pointer in (0..POINTERS).filter(|&pointer| to[pointer] != self.moved[pointer]) {
            self.x86.add(pointer, to[pointer] - self.moved[pointer]);
        }
        self.moved = to;
    }

    pub(super) fn place(&self, pointer: usize, offset: isize) -> Place {
        Place { pointer, offset: offset - self.moved[pointer] }
    }

    /// Does `body` `count` times from `at`, each time `steps` further on.
    pub(super) fn repeat(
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

    /// Does `count` turns of so many instructions each, in a loop that takes several at a time.
    pub(super) fn along_depth(
        &mut self,
        count: usize,
        instructions: usize,
        at: [isize; 3],
        steps: [isize; 3],
        turn: &dyn Fn(&mut Self, [isize; 3]),
    ) {
        let turns = |emitter: &mut Self, at, count| {
            (0..count).for_each(|l| turn(emitter, plus(at, steps, l)))
        };
        let round = (ROUND / instructions).max(1);
        // Two rounds do not repay a loop.
        let rounds = if count < 3 * round { 0 } else { count / round };
        self.repeat(rounds, at, plus([0; 3], steps, round), &|emitter, at| {
            turns(emitter, at, round)
        });
        turns(self, plus(at, steps, rounds * round), count - rounds * round);
    }

    /// A factor for so many products. It goes to the `spare` register, unless one product can take it from memory.
    pub(super) fn ready(&mut self, factor: Factor, products: usize, spare: usize) -> Factor {
        if products == 1 && self.x86.can_multiply_by(factor) {
            return factor;
        }
        self.x86.load(spare, factor);
        Factor::Held(spare)
    }

    /// Asks for the lines that are due once `done` of the `parts` of a turn are done.
    pub(super) fn prefetch(&mut self, done: usize, parts: usize) {
        for x in [A, B, C] {
            while self.asked[x] < self.reached[x] + self.pace[x] * done as isize / parts as isize {
                self.x86.prefetch(self.place(3 + x, self.asked[x]));
                self.asked[x] += LINE;
            }
        }
        if done == parts {
            self.reached = plus(self.reached, self.pace, 1);
        }
    }
}

pub(super) fn further(place: Place, step: isize, count: usize) -> Place {
    Place { offset: place.offset + step * count as isize, ..place }
}
