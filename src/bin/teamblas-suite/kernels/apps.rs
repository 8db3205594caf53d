//! The kernels of the Apps group that are one short chain.

use crate::common::grid::Grid;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Apps_FIR", MILLION, 160, filter),
    Entry::new("Apps_PRESSURE", MILLION, 700, pressure),
    Entry::new("Apps_ZONAL_ACCUMULATION_3D", MILLION, 100, |size| zonal_mean(Grid::new(size))),
];

fn filter(n: usize) -> Box<dyn Kernel> {
    const TAPS: usize = 16;
    let bytes = 8 * (2 * n + 2 * TAPS - 1);
    let mut k = Recipe::new(n, 2 * TAPS * n, bytes);
    let (signal, [filtered]) = (k.uniform(n + TAPS - 1), k.zeros(n));
    let weights: [_; TAPS] =
        std::array::from_fn(|tap| k.number(if tap % 5 == 0 { 3.0 } else { -1.0 }));
    k.upstream_allocates(bytes);
    k.pass(0..n, move |p| {
        let w = p.numbers(weights);
        p.write(
            filtered,
            (1..TAPS)
                .fold(w[0] * p.at(signal, 0), |sum, tap| sum + w[tap] * p.at(signal, tap as isize)),
        );
    });
    k.check([filtered]);
    k.plain(|[signal, filtered], w: [_; TAPS]| {
        filtered
            .iter_mut()
            .zip(signal.windows(TAPS))
            .for_each(|(sum, x)| *sum = (0..TAPS).map(|tap| w[tap] * x[tap]).sum())
    })
}

/// Upstream makes two passes, and we make one.
fn pressure(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 3 * n, 48 * n);
    let ([compression, factor], [pressure], [energy, volume], numbers) =
        (k.ramps(n), k.zeros(n), k.ramps(n), k.numbers());
    k.pass(0..n, move |p| {
        let [scale, cut, least, most_volume] = p.numbers(numbers);
        let own_factor = scale * (p.at(compression, 0) + 1.0);
        let raw = own_factor * p.at(energy, 0);
        let kept = p
            .at(volume, 0)
            .greater_or_equal(most_volume)
            .select(0.0, raw.abs().less(cut).select(0.0, raw));
        p.write(factor, own_factor);
        p.write(pressure, kept.max(least));
    });
    k.check([pressure]);
    k.plain(move |arrays, [scale, cut, least, most_volume]| {
        let [compression, factor, pressure, energy, volume] = arrays.map(|array| &mut array[..n]);
        (0..n).for_each(|i| factor[i] = scale * (compression[i] + 1.0));
        for i in 0..n {
            let raw = factor[i] * energy[i];
            let kept = if raw.abs() < cut || volume[i] >= most_volume { 0.0 } else { raw };
            pressure[i] = if kept < least { least } else { kept };
        }
    })
}

/// The mean of each listed zone's corners.
fn zonal_mean(grid @ Grid { n, .. }: Grid) -> Box<dyn Kernel> {
    let (size, zones) = (grid.zones(), grid.long_range().end);
    let mut k = Recipe::new(size, 8 * size, 16 * size + 8 * (n + 1).pow(3));
    let (nodal, [zonal]) = (k.constant(grid.nodes(), 1.0), k.zeros(zones));
    grid.list_zones(&mut k);
    k.pass(Domain::listed(grid.real_range()), move |p| {
        p.write(
            zonal,
            0.125
                * (1..8).fold(p.at(nodal, 0), |sum, c| sum + p.at(nodal, grid.corner(c) as isize)),
        )
    });
    k.check([zonal]);
    k.plain_listed(move |[nodal, zonal], zones| {
        zones.iter().map(|&zone| zone as usize).for_each(|zone| {
            zonal[zone] = 0.125 * (0..8).map(|c| nodal[zone + grid.corner(c)]).sum::<f64>()
        })
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
