//! The kernels that are matrix products, each one call of the library for any number of problems.

use crate::common::prelude::*;
use crate::common::square_side;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_MAT_MAT_SHARED", MILLION, 5, |size| tiled(square_side(size))),
    Entry::new("Polybench_GEMM", MILLION, 4, |size| one_product(square_side(size))),
    Entry::new("Polybench_2MM", MILLION, 2, |size| two_products(square_side(size))),
    Entry::new("Polybench_3MM", MILLION, 2, |size| three_products(square_side(size))),
    Entry::new("Polybench_ATAX", MILLION, 100, |size| atax(square_side(size))),
    Entry::new("Polybench_GEMVER", MILLION, 20, |size| gemver(square_side(size))),
    Entry::new("Polybench_GESUMMV", MILLION, 120, |size| gesummv(square_side(size))),
    Entry::new("Polybench_MVT", MILLION, 100, |size| mvt(square_side(size))),
];

/// The depth that is `thousandths` of a side, rounded as upstream rounds it.
fn depth(n: usize, thousandths: f64) -> usize {
    (thousandths / 1000.0 * n as f64) as usize
}

/// `start + alpha * x' * y`, where y has a stride.
fn line(start: f64, alpha: f64, x: &[f64], y: &[f64], stride: usize) -> f64 {
    x.iter().zip(y.iter().step_by(stride)).fold(start, |sum, (x, y)| sum + alpha * x * y)
}

/// `C = start + alpha * A * B` for an n x n C, one entry at a time.
fn product(n: usize, start: f64, alpha: f64, a: &[f64], b: &[f64], c: &mut [f64]) {
    for (a, c) in a.chunks(a.len() / n).zip(c.chunks_mut(n)) {
        c.iter_mut().enumerate().for_each(|(j, c)| *c = line(start, alpha, a, &b[j..], n));
    }
}

fn tiled(n: usize) -> Box<dyn Kernel> {
    const TILE: usize = 16;
    let mut k = Recipe::new(n * n, 2 * n.next_multiple_of(TILE).pow(3), 24 * n * n);
    let [a, b, c] = [1.0, 1.0, 0.0].map(|value| k.constant([n, n], value));
    k.multiply(1.0, a, b, 0.0, c);
    k.check([c]);
    k.plain(move |[a, b, c], []| {
        let load = |x: &[f64], top: usize, left: usize| -> [[f64; TILE]; TILE] {
            std::array::from_fn(|i| {
                std::array::from_fn(|j| {
                    if top + i < n && left + j < n { x[(top + i) * n + left + j] } else { 0.0 }
                })
            })
        };
        for (top, left) in
            (0..n).step_by(TILE).flat_map(|top| (0..n).step_by(TILE).map(move |left| (top, left)))
        {
            let mut sums = [[0.0; TILE]; TILE];
            for (a, b) in (0..n).step_by(TILE).map(|deep| (load(a, top, deep), load(b, deep, left)))
            {
                for (sums, a) in sums.iter_mut().zip(&a) {
                    sums.iter_mut().enumerate().for_each(|(j, sum)| {
                        *sum = (0..TILE).fold(*sum, |sum, l| sum + a[l] * b[l][j])
                    });
                }
            }
            for (row, sums) in c.chunks_mut(n).skip(top).zip(sums) {
                row[left..].iter_mut().zip(sums).for_each(|(entry, sum)| *entry = sum);
            }
        }
    })
}

/// Upstream scales C by a beta, and then overwrites it.
fn one_product(n: usize) -> Box<dyn Kernel> {
    let (deep, alpha) = (depth(n, 1200.0), 0.62);
    let mut k = Recipe::new(n * n, (1 + 3 * deep) * n * n, 8 * n * (2 * deep + n));
    let (a, b, [c]) = (k.ramp([n, deep]), k.ramp([deep, n]), k.zeros([n, n]));
    k.multiply(alpha, a, b, 0.0, c);
    k.check([c]);
    k.plain(move |[a, b, c], []| product(n, 0.0, alpha, a, b, c))
}

/// `D = alpha A B C`, plus beta in every entry.
fn two_products(n: usize) -> Box<dyn Kernel> {
    let (deep, alpha) = (depth(n, 1120.0), 1.5);
    let mut k = Recipe::new(n * n, (3 * deep + 2 * n) * n * n, 8 * n * (2 * deep + 4 * n));
    let ([ab, a, b, c], [d], beta) = (
        [[n, n], [n, deep], [deep, n], [n, n]].map(|extents| k.ramp(extents)),
        k.zeros([n, n]),
        k.number(1.2),
    );
    k.multiply(alpha, a, b, 0.0, ab);
    k.pass(0..n * n, move |p| p.write(d, p.numbers([beta])[0]));
    k.multiply(1.0, ab, c, 1.0, d);
    k.check([d]);
    k.plain(move |[ab, a, b, c, d], [beta]| {
        product(n, 0.0, alpha, a, b, ab);
        product(n, beta, 1.0, ab, c, d);
    })
}

fn three_products(n: usize) -> Box<dyn Kernel> {
    let (first, second) = (depth(n, 1010.0), depth(n, 1200.0));
    let mut k = Recipe::new(
        n * n,
        2 * (first + second + n) * n * n,
        8 * n * (2 * first + 2 * second + 5 * n),
    );
    let ([a, b, c, d], [ab, cd, all]) = (
        [[n, first], [first, n], [n, second], [second, n]].map(|extents| k.ramp(extents)),
        k.zeros([n, n]),
    );
    for [left, right, result] in [[a, b, ab], [c, d, cd], [ab, cd, all]] {
        k.multiply(1.0, left, right, 0.0, result);
    }
    k.check([all]);
    k.plain(move |[a, b, c, d, ab, cd, all], []| {
        product(n, 0.0, 1.0, a, b, ab);
        product(n, 0.0, 1.0, c, d, cd);
        product(n, 0.0, 1.0, ab, cd, all);
    })
}

fn atax(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n * n, 4 * n * n, 16 * n * (n + 3));
    let ([ax, x], a, [y]) = (k.ramps(n), k.ramp([n, n]), k.zeros(n));
    k.multiply(1.0, a, x, 0.0, ax);
    k.multiply(1.0, a.t(), ax, 0.0, y);
    k.check([y]);
    k.plain(move |[ax, x, a, y], []| {
        (0..n).for_each(|i| ax[i] = line(0.0, 1.0, x, &a[i * n..], 1));
        (0..n).for_each(|j| y[j] = line(0.0, 1.0, ax, &a[j..], n));
    })
}

/// Two rank-1 updates of A, and then `x = beta A' y + z` and `w += alpha A x`.
fn gemver(n: usize) -> Box<dyn Kernel> {
    let (mut k, alpha, beta) = (Recipe::new(n * n, (10 * n + 1) * n, 32 * n * (n + 3)), 1.5, 1.2);
    let (a, [u1, v1, u2, v2], [w], [x, y, z], one) =
        (k.ramp([n, n]), k.ramps(n), k.zeros(n), k.ramps(n), k.number(1.0));
    k.rank_one_update(u1, v1, a);
    k.rank_one_update(u2, v2, a);
    k.multiply(beta, a.t(), y, 0.0, x);
    k.axpy(one, z, x);
    k.multiply(alpha, a, x, 1.0, w);
    k.check([w]);
    k.plain(move |[a, u1, v1, u2, v2, w, x, y, z], [one]| {
        for (i, row) in a.chunks_mut(n).enumerate() {
            row.iter_mut()
                .zip(&*v1)
                .zip(&*v2)
                .for_each(|((a, v1), v2)| *a += u1[i] * v1 + u2[i] * v2);
        }
        (0..n).for_each(|i| x[i] = line(0.0, beta, y, &a[i..], n) + one * z[i]);
        (0..n).for_each(|i| w[i] = line(w[i], alpha, x, &a[i * n..], 1));
    })
}

fn gesummv(n: usize) -> Box<dyn Kernel> {
    let (mut k, alpha, beta) = (Recipe::new(n * n, (4 * n + 3) * n, 16 * n * (n + 1)), 0.62, 1.002);
    let ([x], [y], [a, b]) = (k.ramps(n), k.zeros(n), k.ramps([n, n]));
    k.multiply(alpha, a, x, 0.0, y);
    k.multiply(beta, b, x, 1.0, y);
    k.check([y]);
    k.plain(move |[x, y, a, b], []| {
        for ((y, a), b) in y.iter_mut().zip(a.chunks(n)).zip(b.chunks(n)) {
            let (ax, bx) = a
                .iter()
                .zip(b)
                .zip(&*x)
                .fold((0.0, 0.0), |(ax, bx), ((a, b), x)| (ax + a * x, bx + b * x));
            *y = alpha * ax + beta * bx;
        }
    })
}

/// Upstream indexes y2 by the column and not the row, which makes its second product the column sums times y2.
fn mvt(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n * n, 4 * n * n, 16 * n * (n + 2));
    let ([y1, y2], a, [x1, x2]) = (k.ramps(n), k.ramp([n, n]), k.zeros(n));
    let ones = k.constant(n, 1.0);
    k.upstream_allocates(8 * n * (n + 4));
    k.multiply(1.0, a, y1, 0.0, x1);
    k.multiply(1.0, a.t(), ones, 0.0, x2);
    k.pass(0..n, move |p| p.update(x2, |sum| sum * p.at(y2, 0)));
    k.check([x1, x2]);
    k.plain(move |[y1, y2, a, x1, x2, ones], []| {
        (0..n).for_each(|i| x1[i] = line(0.0, 1.0, y1, &a[i * n..], 1));
        (0..n).for_each(|j| x2[j] = line(0.0, y2[j], ones, &a[j..], n));
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
