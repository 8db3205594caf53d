//! An exclusive prefix sum.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Algorithm_SCAN", MILLION, 100, prefix_sum)];

fn prefix_sum(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n, 16 * n);
    let (x, [y]) = (k.uniform(n), k.zeros(n));
    k.scan(x, y);
    k.check([y]);
    k.plain(|[x, y], []| {
        let mut sum = 0.0;
        x.iter().zip(y).for_each(|(x, y)| (*y, sum) = (sum, sum + x));
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
