//! Shares each listed zone's value among its corners.
//!
//! Upstream scatters with atomics. We turn the list into a weight for each zone, which takes as many bytes, and
//! gather at each node.

use crate::common::grid::Grid;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_NODAL_ACCUMULATION_3D", MILLION, 100, |size| accumulation(Grid::new(size)))];

fn accumulation(grid: Grid) -> Box<dyn Kernel> {
    let (size, zones, real) = (grid.zones(), grid.long_range().end, grid.real_range());
    let mut k = Recipe::new(size, 9 * size, 16 * (size + (grid.n + 1).pow(3)));
    let ([x], values, weights) =
        (k.zeros(grid.nodes()), k.constant(zones, 1.0), k.workspace(zones));
    grid.list_zones(&mut k);
    k.upstream_allocates(8 * (grid.nodes() + zones + size));
    k.prepare(Domain::listed(real.clone()), move |p| p.write(weights, p.constant(0.125)));
    k.pass(real.start..real.end + grid.corner(7), move |p| {
        // A zone that is not listed may hold anything.
        let share = |c: usize| {
            let [weight, value] =
                [weights, values].map(|field| p.at(field, -(grid.corner(c) as isize)));
            weight.select(weight * value, 0.0)
        };
        let sum = (1..8).fold(share(0), |sum, c| sum + share(c));
        p.update(x, |x| x + sum)
    });
    k.check([x]);
    k.plain_listed(move |[x, values, _], zones| {
        for zone in zones.iter().map(|&zone| zone as usize) {
            let share = 0.125 * values[zone];
            (0..8).for_each(|c| x[zone + grid.corner(c)] += share);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn each_node_sums_its_listed_zones(variant: &Variant) -> Result<()> {
        for (size, kept) in [(1, 1.0), (1000, 0.5), (30_000, 0.99)] {
            let grid = Grid::new(size);
            let mut data = perturbed(&*accumulation(grid), 0.0, 1.0)?;
            let listed =
                std::collections::HashSet::<_>::from_iter(shuffle_and_thin(&mut data, kept)?);
            data.reals[1].as_mut_slice()[grid.corner(7)] = f64::NAN;
            let [[mut expected, values], [found, _]] =
                run(variant, &*accumulation(grid), &mut data)?;
            for (node, sum) in expected.iter_mut().enumerate() {
                let zones = (0..8)
                    .filter_map(|c| node.checked_sub(grid.corner(c)))
                    .filter(|zone| listed.contains(zone));
                *sum += zones.map(|zone| values[zone] / 8.0).sum::<f64>();
            }
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(each_node_sums_its_listed_zones);
}
