//! The kernels that exist to time atomic additions.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Algorithm_ATOMIC", MILLION, 50, replicated),
    Entry::new("Basic_DAXPY_ATOMIC", MILLION, 500, axpy),
    Entry::new("Basic_PI_ATOMIC", MILLION, 50, pi),
];

/// Adds one number many times into a few sums.
fn replicated(n: usize) -> Box<dyn Kernel> {
    const COPIES: usize = 64;
    let mut k = Recipe::new(n, n, 16 * n);
    let ([sums], one) = (k.zeros(COPIES), k.number(1.0));
    k.upstream_allocates(8 * n);
    k.atomic_pass(n, move |p| p.add_atomically(sums, p.numbers([one])[0]));
    k.check_total(sums);
    k.plain(move |[sums], [one]| (0..n).for_each(|i| sums[i % COPIES] += one))
}

fn axpy(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 2 * n, 24 * n);
    let ([y], [x], a) = (k.zeros(n), k.ramps(n), k.numbers::<1>());
    k.atomic_pass(n, move |p| p.add_atomically(y, p.numbers(a)[0] * p.at(x, 0)));
    k.check([y]);
    k.plain(|[y, x], [a]| y.iter_mut().zip(x).for_each(|(y, x)| *y += a * *x))
}

/// The midpoint rule. It starts again in each repetition, and its result comes to the host.
fn pi(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 6 * n + 1, 16);
    let ([sum], step) = (k.zeros(1), k.number(1.0 / n as f64));
    k.pass(0..1, move |p| p.write(sum, p.constant(0.0)));
    k.atomic_pass(n, move |p| {
        let [step] = p.numbers([step]);
        p.add_atomically(sum, 4.0 * step / (((p.position() + 0.5) * step).powi(2) + 1.0))
    });
    k.fetch(sum);
    k.check_total(sum);
    k.plain(move |[sum], [step]| {
        sum[0] = (0..n).map(|i| 4.0 * step / (((i as f64 + 0.5) * step).powi(2) + 1.0)).sum()
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
