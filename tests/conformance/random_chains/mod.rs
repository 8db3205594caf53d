//! Seeded random chains, against a model that computes each step as it is recorded.
//!
//! Entries are small whole numbers, so that comparisons cannot flip on rounding; steps that round come only last. Each
//! chain then runs again on entries with full fractions, where every step rounds. The bits of those results must be
//! the ones that `digests.txt` sums up, on every instruction set and on CUDA.

mod model;
mod recorder;
mod solvers;

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{C64, Chain, Executor, FusedKernel, Result};

use self::model::{Steps, size};
use self::recorder::{Given, Recorder};
use crate::evaluate::by_way_of_text;
use crate::harness::Group;
use crate::number::Number;

/// Each line of the digests has a scalar type, the first of this many seeds, and the digest of their results.
const SEEDS: u64 = 50;
const DIGESTS: &str = include_str!("digests.txt");

/// `Reference` has other maths, so its bits are its own.
pub fn add<T: Number + Steps, E: Executor>(group: &mut Group<E>, is_reference: bool) {
    let lines = DIGESTS
        .lines()
        .map(|line| Vec::from_iter(line.split(' ')))
        .filter(|words| words[0] == T::NAME);
    for words in lines {
        let (first, expected) = (words[1].parse::<u64>().unwrap(), words[2]);
        group.add(
            format!("{}::random_chains_are_right_and_have_the_same_bits::from_{first:03}", T::NAME),
            move |exec| {
                let seeds = (first..first + SEEDS)
                    .into_par_iter()
                    .map(|seed| seed + 1000 * u64::from(T::PREFIX));
                let digests =
                    seeds.map(|seed| check::<T, E>(exec, seed)).collect::<Result<Vec<_>>>()?;
                let found = format!("{:016x}", digest(digests));
                assert!(
                    is_reference || found == expected,
                    "the digest is now: {} {first} {found}",
                    T::NAME
                );
                Ok(())
            },
        );
    }
}

/// The 64-bit FNV-1a hash.
pub fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    let bytes = words.into_iter().flat_map(u64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Returns the digest of the second run.
fn check<T: Number + Steps, E: Executor>(exec: &E, seed: u64) -> Result<u64> {
    let (chain, mut rng) = (Chain::new(), Rng::with_seed(seed));
    let (count, steps) = (rng.choice([1, 2, 7, 8, 9, 16, 33, 70, 131]).unwrap(), rng.usize(0..14));
    let shape = (0..rng.usize(0..=3)).map(|_| rng.usize(1..=5)).collect();
    let mut recorder =
        Recorder::<T, E> { exec, chain: &chain, count, rng, given: Vec::new(), has_call: false };
    let mut pool = vec![recorder.leaf(shape)?];
    for _ in 0..steps {
        let value = recorder.step(&pool)?;
        if size(&value.shape) <= 400
            && value.entries.iter().all(|entry| entry.norm_sqr() <= 90_000.0)
        {
            pool.push(value);
        }
    }
    for value in pool.iter().rev().step_by(3).take(3) {
        recorder.output(value)?;
    }

    let kernel =
        if seed.is_multiple_of(2) { chain.compile(exec) } else { by_way_of_text(&chain, exec) }?;
    let Recorder { mut given, mut rng, has_call, .. } = recorder;
    run(&kernel, &mut given)?;
    for given in &given {
        for (found, expected) in
            given.array.to_vec()?.into_iter().zip(given.expected.iter().flatten())
        {
            let error = (found.to_c64() - expected).norm();
            let bound = T::EPSILON * (8.0 * expected.norm() + given.slack);
            assert!(error <= bound, "seed {seed}: {found:?} is not {expected}\n{kernel:#}");
        }
    }

    for given in &mut given {
        let entries =
            Vec::from_iter((0..given.array.len()).map(|_| T::of(C64::random(&mut rng) * 2.0)));
        given.array.copy_from_slice(&entries)?;
    }
    run(&kernel, &mut given)?;
    let outputs =
        given.iter().filter(|given| given.expected.is_some() && given.repeats && !has_call);
    let entries = outputs.map(|given| given.array.to_vec()).collect::<Result<Vec<_>>>()?.concat();
    let parts = entries.into_iter().flat_map(|entry| [entry.to_c64().re, entry.to_c64().im]);
    Ok(digest(parts.map(|part| if part.is_nan() { u64::MAX } else { part.to_bits() })))
}

fn run<T: Number, E: Executor>(
    kernel: &FusedKernel<T, E>,
    given: &mut [Given<T, E>],
) -> Result<()> {
    kernel.run(given.iter_mut().map(Given::argument).collect::<Result<Vec<_>>>()?)
}
