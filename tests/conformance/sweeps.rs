//! Lists of cases that cross sizes, layouts, factors and batch counts.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{C64, Executor};

use crate::case::Case;
use crate::harness::Group;
use crate::number::Number;
use crate::placement::Layout::{self, *};

type Sweep = fn(&mut Rng) -> Vec<Case>;

pub fn add<T: Number, E: Executor>(group: &mut Group<E>, most_cases: usize) {
    let sweeps: [(&str, Sweep); 10] = [
        ("tile_edges", tile_edges),
        ("tiny_items", tiny_items),
        ("long_batches_of_tiny_items", long_batches_of_tiny_items),
        ("vectors", vectors),
        ("long_batches_of_vectors", long_batches_of_vectors),
        ("layouts_and_conjugation", layouts_and_conjugation),
        ("alpha_and_beta", alpha_and_beta),
        ("batch_counts", batch_counts),
        ("large_items", large_items),
        ("random_strides", random_strides),
    ];
    for (name, sweep) in sweeps {
        group.add(format!("{}::products_are_right_for_{name}", T::NAME), move |exec| {
            let mut rng = Rng::with_seed(T::PREFIX.into());
            let mut cases = sweep(&mut rng);
            rng.shuffle(&mut cases);
            cases.truncate(most_cases);
            cases.par_iter().try_for_each(|case| case.data::<T>().check(exec).map(drop))
        });
    }
}

const FACTORS: [C64; 5] =
    [C64::ZERO, C64::ONE, C64::new(-1.0, 0.0), C64::new(0.75, -1.5), C64::new(0.0, 1.0)];
const INPUTS: [Layout; 7] =
    [Columns, Rows, PaddedColumns, PaddedRows, BatchFastest, SharedColumns, SharedRows];
const OUTPUTS: [Layout; 5] = [Columns, Rows, PaddedColumns, PaddedRows, BatchFastest];

/// The layouts that real codes use, each of which has its own path on some backend.
pub const COMMON: [[Layout; 3]; 9] = [
    [Columns; 3],
    [Rows; 3],
    [Rows, Columns, Columns],
    [Columns, Rows, Columns],
    [PaddedColumns; 3],
    [BatchFastest; 3],
    [SharedColumns, Columns, Columns],
    [SharedRows, Rows, Rows],
    [Columns, SharedColumns, Columns],
];

/// A case with random conjugation and factors. Alpha is not zero, so that a kernel runs.
pub fn varied(rng: &mut Rng, sizes: [usize; 3], count: usize, layouts: [Layout; 3]) -> Case {
    Case {
        conjugated: [rng.bool(), rng.bool()],
        alpha: FACTORS[rng.usize(1..4)],
        beta: FACTORS[rng.usize(..5)],
        planned: rng.bool(),
        seed: rng.u64(..),
        ..Case::new(sizes, count, layouts)
    }
}

fn pairs<A: Copy, B>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    first.into_iter().flat_map(move |a| second.clone().into_iter().map(move |b| (a, b)))
}

/// The tallest tile has 64 rows and the widest 16 columns.
fn tile_edges(rng: &mut Rng) -> Vec<Case> {
    let (rows, cols) = ((1..=66).chain([79, 80, 81, 97]), (1..=17).chain([21, 27, 33]));
    let case = |(m, n)| {
        let (k, layouts) = (rng.usize(1..=19), rng.choice(&COMMON[..5]).unwrap());
        let count = rng.usize(1..=3);
        varied(rng, [m, n, k], count, *layouts)
    };
    pairs(rows, cols).map(case).collect()
}

fn tiny_items(rng: &mut Rng) -> Vec<Case> {
    let case = |((m, n), (k, layout))| {
        varied(rng, [m, n, k], if layout == Columns { 3 } else { 19 }, [layout; 3])
    };
    pairs(pairs(1..=9, 1..=9), pairs(1..=9, [Columns, BatchFastest]).collect::<Vec<_>>())
        .map(case)
        .collect()
}

fn long_batches_of_tiny_items(rng: &mut Rng) -> Vec<Case> {
    let case = |_| {
        let (sizes, count) = ([6, 4, 5].map(|most| rng.usize(1..=most)), rng.usize(64..100));
        let [a, b, c] = [&INPUTS[..], &INPUTS, &OUTPUTS].map(|layouts| {
            rng.choice(layouts).copied().filter(|_| rng.u8(..8) > 0).unwrap_or(Random)
        });
        varied(rng, sizes, count, [a, b, c])
    };
    (0..1500).map(case).collect()
}

fn vectors(rng: &mut Rng) -> Vec<Case> {
    let sides = (1..=18).chain([27, 31, 32, 33, 64, 65]);
    let case = |((m, k), a)| {
        let [x, y] = [[Columns, SharedColumns, PaddedRows], [Columns, Columns, PaddedRows]]
            .map(|of| rng.choice(of).unwrap());
        varied(rng, [m, 1, k], 3, [a, x, y])
    };
    pairs(pairs(sides.clone(), sides), [Columns, Rows, SharedRows]).map(case).collect()
}

/// The batch is long enough even in `f32` that a CPU generates code for it.
fn long_batches_of_vectors(rng: &mut Rng) -> Vec<Case> {
    let case = |(m, a)| {
        let k = rng.usize(1..=20);
        let x = rng.choice([Columns, SharedColumns, PaddedRows]).unwrap();
        let y = rng.choice([Columns, PaddedColumns]).unwrap();
        varied(rng, [m, 1, k], 17_000 / (m * k) + 1, [a, x, y])
    };
    pairs(4..=130, [Columns, PaddedColumns, Rows]).map(case).collect()
}

fn layouts_and_conjugation(rng: &mut Rng) -> Vec<Case> {
    let mut cases = Vec::new();
    for ((a, b), c) in pairs(pairs(INPUTS, INPUTS), OUTPUTS) {
        for (conj_a, conj_b) in pairs([false, true], [false, true]) {
            let sizes =
                rng.choice([[3, 2, 4], [5, 7, 6], [9, 1, 5], [1, 6, 3], [17, 14, 9]]).unwrap();
            cases.push(Case { conjugated: [conj_a, conj_b], ..varied(rng, sizes, 17, [a, b, c]) });
        }
    }
    cases
}

fn alpha_and_beta(rng: &mut Rng) -> Vec<Case> {
    let sizes = [[3, 2, 4], [15, 14, 9], [6, 1, 7], [4, 3, 0]];
    let case =
        |(((alpha, beta), sizes), layouts)| Case { alpha, beta, ..varied(rng, sizes, 17, layouts) };
    pairs(pairs(pairs(FACTORS, FACTORS), sizes), COMMON).map(case).collect()
}

/// Vectors, chunks, pieces and blocks all hold a power of two of items or columns, or 120.
fn batch_counts(rng: &mut Rng) -> Vec<Case> {
    let counts = [1, 3, 4, 8, 16, 32, 40, 64, 120, 128, 256, 512, 1024]
        .map(|count| [count - 1, count, count + 1]);
    let mut cases = Vec::new();
    for (&count, layouts) in pairs(counts.as_flattened(), COMMON) {
        let sizes = [[2, 2, 2], [5, 3, 4], [4, 1, 3], [14, 13, 8]];
        for sizes in &sizes[..if count < 70 { 4 } else { 3 }] {
            let outer = if count < 130 { rng.usize(1..=2) } else { 1 };
            cases.push(Case { batch: [outer, count], ..varied(rng, *sizes, count, layouts) });
        }
    }
    cases
}

/// Past the CPU's own kernels in each direction, and past shared memory.
fn large_items(rng: &mut Rng) -> Vec<Case> {
    let sizes = [
        [129, 5, 7],
        [6, 250, 9],
        [300, 1, 70],
        [7, 5, 513],
        [33, 1, 1100],
        [1, 1, 9000],
        [70, 3, 500],
        [65, 66, 67],
        [130, 197, 11],
        [131, 129, 0],
    ];
    let layouts = [&COMMON[..], &[[Random; 3]; 2]].concat();
    pairs(sizes, layouts).map(|(sizes, layouts)| varied(rng, sizes, 2, layouts)).collect()
}

fn random_strides(rng: &mut Rng) -> Vec<Case> {
    let case = |_| {
        let longest = rng.choice([3, 9, 9, 20]).unwrap();
        let sizes = [(); 3].map(|()| rng.usize(1..=longest));
        let batch = [rng.usize(1..=3), rng.usize(1..=60 / longest)];
        Case { batch, ..varied(rng, sizes, 0, [Random; 3]) }
    };
    (0..1000).map(case).collect()
}
