//! Shortest paths through each node in turn. Upstream reads every turn from the same input, so that only the last
//! one shows. We run them all too.

use crate::common::prelude::*;
use crate::common::square_side;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Polybench_FLOYD_WARSHALL", MILLION, 8, |size| paths(square_side(size)))
        .with_tolerance(1e-14)];

fn paths(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n * n, 3 * n.pow(3) / 2, 16 * n.pow(3));
    let (direct, [shortest]) = (k.array(n * n, fill::signed_ramp), k.zeros(n * n));
    k.passes(n, Domain::grid(n, [0..n, 0..n]), move |p| {
        let to_node = p.from(direct, Place { moves: [1, n], ..Place::along([n, 0, 0]) });
        let from_node = p.from(direct, Place { moves: [n, n], ..Place::along([0, 1, 0]) });
        p.write(shortest, p.at(direct, 0).min(to_node + from_node));
    });
    k.check([shortest]);
    k.plain(move |[direct, shortest], []| {
        for (node, from_node) in direct.chunks(n).enumerate() {
            for (shortest, direct) in shortest.chunks_mut(n).zip(direct.chunks(n)) {
                let through = from_node.iter().map(|rest| direct[node] + rest);
                shortest.iter_mut().zip(direct).zip(through).for_each(|((best, &one), other)| {
                    *best = if one < other { one } else { other }
                });
            }
        }
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
