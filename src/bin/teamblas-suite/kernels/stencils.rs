//! The stencils of the Polybench group. Each pass is a chain on shifted views of one array.

use std::ops::Range;

use crate::common::prelude::*;
use crate::common::{side, square_side};

pub const ENTRIES: &[Entry] = &[
    Entry::new("Polybench_FDTD_2D", 999_000, 320, |size| maxwell(square_side(size) + 1)),
    Entry::new("Polybench_HEAT_3D", MILLION, 400, |size| heat(side(size as f64) + 2)),
    Entry::new("Polybench_JACOBI_1D", MILLION, 1600, |size| jacobi_1d(size + 2)),
    Entry::new("Polybench_JACOBI_2D", MILLION, 2000, |size| jacobi_2d(square_side(size) + 2)),
];

/// Declares two arrays, and a pass from each to the other.
fn there_and_back(
    k: &mut Recipe,
    len: usize,
    domain: Domain,
    new: impl for<'c> Fn(&dyn Fn(isize) -> Value<'c>) -> Value<'c> + Sync + Copy + 'static,
) {
    let [a, b] = k.ramps(len);
    for (from, to) in [(a, b), (b, a)] {
        k.pass(domain, move |p| p.write(to, new(&|shift| p.at(from, shift))));
    }
    k.check([a, b]);
}

/// The same in plain loops. `new` gets the runs of the source that are `shifts` from a row, and a place in it.
#[inline(always)]
fn plainly<const N: usize>(
    [a, b]: [&mut [f64]; 2],
    rows: impl Iterator<Item = Range<usize>> + Clone,
    shifts: [isize; N],
    new: impl Fn([f64; N]) -> f64,
) {
    let sweep = |from: &[f64], to: &mut [f64]| {
        for row in rows.clone() {
            let runs =
                shifts.map(|shift| &from[row.start.wrapping_add_signed(shift)..][..row.len()]);
            to[row]
                .iter_mut()
                .enumerate()
                .for_each(|(i, to)| *to = new(std::array::from_fn(|run| runs[run][i])));
        }
    };
    sweep(a, b);
    sweep(b, a);
}

fn jacobi_1d(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n - 2, 6 * (n - 2), 32 * (n - 1));
    there_and_back(&mut k, n, (1..n - 1).into(), |x| 0.33333 * (x(-1) + x(0) + x(1)));
    k.plain(move |arrays, []| {
        plainly(arrays, std::iter::once(1..n - 1), [-1, 0, 1], |[left, own, right]| {
            0.33333 * (left + own + right)
        })
    })
}

fn jacobi_2d(n: usize) -> Box<dyn Kernel> {
    let (size, row) = ((n - 2).pow(2), n as isize);
    let mut k = Recipe::new(size, 10 * size, 16 * (n * n - 4 + size));
    there_and_back(&mut k, n * n, Domain::grid(n, [1..n - 1, 1..n - 1]), move |x| {
        0.2 * (x(0) + x(-1) + x(1) + x(row) + x(-row))
    });
    let rows = (1..n - 1).map(move |i| i * n + 1..i * n + n - 1);
    k.plain(move |arrays, []| {
        plainly(arrays, rows.clone(), [0, -1, 1, row, -row], |x| {
            0.2 * (x[0] + x[1] + x[2] + x[3] + x[4])
        })
    })
}

/// We collect the terms of the point's own value, which upstream has four times.
fn heat(n: usize) -> Box<dyn Kernel> {
    let (size, [row, plane]) = ((n - 2).pow(3), [n, n * n].map(|stride| stride as isize));
    let mut k = Recipe::new(size, 30 * size, 16 * (n.pow(3) - 12 * (n - 2) - 8 + size));
    there_and_back(&mut k, n.pow(3), Domain::grid(n, [1..n - 1, 1..n - 1, 1..n - 1]), move |x| {
        0.125 * (x(0) * 2.0 + x(plane) + x(-plane) + x(row) + x(-row) + x(1) + x(-1))
    });
    let rows = (0..(n - 2).pow(2))
        .map(move |i| ((i / (n - 2) + 1) * n + i % (n - 2) + 1) * n + 1)
        .map(move |start| start..start + n - 2);
    k.plain(move |arrays, []| {
        plainly(arrays, rows.clone(), [0, plane, -plane, row, -row, 1, -1], |x| {
            let along = |axis: usize| 0.125 * (x[2 * axis + 1] - 2.0 * x[0] + x[2 * axis + 2]);
            along(0) + along(1) + along(2) + x[0]
        })
    })
}

/// A leapfrog step of Maxwell's equations, driven at the first row by a signal of 40 steps.
fn maxwell(n: usize) -> Box<dyn Kernel> {
    const PERIOD: usize = 40;
    let (size, row) = (n * (n - 1), n as isize);
    let mut k = Recipe::new(
        size,
        6 * size + 5 * (n - 1).pow(2),
        8 * (1 + n + 2 * n * n + 6 * size + 2 * (n - 1).pow(2)),
    );
    let ([hz], [ex, ey], signal) = (k.zeros(n * n), k.ramps(n * n), k.ramp(PERIOD));
    k.upstream_allocates(8 * n * n + 8);
    k.pass(0..n, move |p| {
        p.write(ey, p.from(signal, Place { moves: [1, PERIOD], ..Place::along([0; 3]) }))
    });
    for (field, domain, back) in [(ey, [1..n, 0..n], -row), (ex, [0..n, 1..n], -1)] {
        k.pass(Domain::grid(n, domain), move |p| {
            p.update(field, |old| old + -0.5 * (p.at(hz, 0) - p.at(hz, back)))
        });
    }
    k.pass(Domain::grid(n, [0..n - 1, 0..n - 1]), move |p| {
        p.update(hz, |old| old + -0.7 * (p.at(ex, 1) - p.at(ex, 0) + p.at(ey, row) - p.at(ey, 0)))
    });
    k.check([hz]);

    k.plain(move |[hz, ex, ey, signal], [rep]| {
        ey[..n].fill(signal[rep as usize % PERIOD]);
        ey[n..]
            .iter_mut()
            .zip(&hz[n..])
            .zip(&*hz)
            .for_each(|((ey, own), before)| *ey -= 0.5 * (own - before));
        for (ex, hz) in ex.chunks_mut(n).zip(hz.chunks(n)) {
            ex[1..].iter_mut().zip(hz.windows(2)).for_each(|(ex, hz)| *ex -= 0.5 * (hz[1] - hz[0]));
        }
        for (i, (hz, ex)) in hz.chunks_mut(n).zip(ex.chunks(n)).take(n - 1).enumerate() {
            let (own, next) = (&ey[i * n..], &ey[(i + 1) * n..]);
            for (((hz, ex), own), next) in hz.iter_mut().zip(ex.windows(2)).zip(own).zip(next) {
                *hz -= 0.7 * (ex[1] - ex[0] + next - own);
            }
        }
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
