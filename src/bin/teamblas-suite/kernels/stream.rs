//! The Stream group, and the other kernels that only move memory.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Stream_ADD", MILLION, 1000, add).with_tolerance(1e-14),
    Entry::new("Stream_COPY", MILLION, 1800, copy).exact(),
    Entry::new("Stream_DOT", MILLION, 2000, dot),
    Entry::new("Stream_MUL", MILLION, 1800, mul).with_tolerance(1e-14),
    Entry::new("Stream_TRIAD", MILLION, 1000, triad).with_tolerance(1e-14),
    Entry::new("Basic_DAXPY", MILLION, 500, daxpy),
    Entry::new("Basic_COPY8", MILLION, 50, copy8).exact(),
    Entry::new("Algorithm_MEMCPY", MILLION, 100, memcpy).exact(),
    Entry::new("Algorithm_MEMSET", MILLION, 100, memset).exact(),
];

/// What upstream puts where a result is due.
const UNSET: f64 = -1.234567e89;

fn add(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n, 24 * n);
    let ([a, b], [c]) = (k.ramps(n), k.zeros(n));
    k.pass(0..n, move |p| p.write(c, p.at(a, 0) + p.at(b, 0)));
    k.check([c]);
    k.plain(|[a, b, c], []| c.iter_mut().zip(a).zip(b).for_each(|((c, a), b)| *c = *a + *b))
}

fn copying(mut k: Recipe, from: Field, to: Field) -> Box<dyn Kernel> {
    k.pass(0..to.len(), move |p| p.write(to, p.at(from, 0)));
    k.check([to]);
    k.plain(|[from, to], []| to.copy_from_slice(from))
}

fn copy(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 0, 16 * n);
    let ([a], [c]) = (k.ramps(n), k.zeros(n));
    copying(k, a, c)
}

fn memcpy(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 0, 16 * n);
    let [x, y] = [0.0, UNSET].map(|value| k.constant(n, value));
    copying(k, x, y)
}

fn copy8(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 0, 128 * n);
    let (ys, xs) = (k.zeros::<8>(n), k.ramps::<8>(n));
    k.pass(0..n, move |p| ys.into_iter().zip(p.read(xs)).for_each(|(y, x)| p.write(y, x)));
    k.check(ys);
    k.plain(move |arrays: [_; 16], []| {
        let arrays = arrays.map(|array| &mut array[..n]);
        (0..n).for_each(|i| (0..8).for_each(|y| arrays[y][i] = arrays[8 + y][i]));
    })
}

fn memset(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 0, 8 * n);
    let (x, value) = (k.constant(n, UNSET), k.number(0.0));
    k.pass(0..n, move |p| p.write(x, p.numbers([value])[0]));
    k.check([x]);
    k.plain(|[x], [value]| x.fill(value))
}

/// Each repetition adds to the total, and brings that to the host.
fn dot(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 2 * n, 16 * n);
    let ([a, b], [product, total], one) = (k.ramps(n), k.zeros(1), k.number(1.0));
    k.upstream_allocates(16 * n);
    k.dot(a, b, product);
    k.axpy(one, product, total);
    k.fetch(total);
    k.check_total(total);
    k.plain(|[a, b, product, total], [one]| {
        product[0] = a.iter().zip(b).map(|(a, b)| *a * *b).sum();
        total[0] += one * product[0];
    })
}

fn daxpy(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 2 * n, 24 * n);
    let ([y], [x], [a]) = (k.zeros(n), k.ramps(n), k.numbers());
    k.axpy(a, x, y);
    k.check([y]);
    k.plain(|[y, x], [a]| y.iter_mut().zip(x).for_each(|(y, x)| *y += a * *x))
}

fn mul(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n, 16 * n);
    let ([b], [c], alpha) = (k.zeros(n), k.ramps(n), k.numbers::<1>());
    k.pass(0..n, move |p| p.write(b, p.numbers(alpha)[0] * p.at(c, 0)));
    k.check([b]);
    k.plain(|[b, c], [alpha]| b.iter_mut().zip(c).for_each(|(b, c)| *b = alpha * *c))
}

fn triad(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 2 * n, 24 * n);
    let ([a], [b, c], alpha) = (k.zeros(n), k.ramps(n), k.numbers::<1>());
    k.pass(0..n, move |p| p.write(a, p.at(b, 0) + p.numbers(alpha)[0] * p.at(c, 0)));
    k.check([a]);
    k.plain(|[a, b, c], [alpha]| {
        a.iter_mut().zip(b).zip(c).for_each(|((a, b), c)| *a = *b + alpha * *c)
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
