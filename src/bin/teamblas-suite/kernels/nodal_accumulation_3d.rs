//! Shares each real zone's value among its corners. Upstream scatters, and we gather at each node.

use teamblas::parallel_for;

use crate::common::device::{input, number, output, threads};
use crate::common::grid::{self, Grid};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_NODAL_ACCUMULATION_3D", MILLION, 100, |size| {
    Box::new(Accumulation(Grid::new(size)))
})];

/// It mirrors `ROWS` in `nodal_accumulation_3d.cu`.
const ROWS: usize = 4;

struct Accumulation(Grid);

/// Adds to plane `k` of nodes what the zones on both sides give it.
#[inline(always)]
fn gather_plane(Grid { n, m }: Grid, k: usize, values: &[f64], plane: &mut [f64]) {
    let beside = |node: usize| (node - 1).max(2)..(node + 1).min(n + 2);
    // The zones round a row of nodes, summed, with a zero at each end.
    let mut sums = vec![0.0; n + 2];
    for j in 2..n + 3 {
        sums.fill(0.0);
        for row in beside(k).flat_map(|k| beside(j).map(move |j| j + m * k)) {
            sums[1..]
                .iter_mut()
                .zip(&values[2 + m * row..][..n])
                .for_each(|(sum, value)| *sum += value);
        }
        for ((node, left), right) in plane[2 + m * j..].iter_mut().zip(&sums).zip(&sums[1..]) {
            *node += 0.125 * (left + right);
        }
    }
}

impl Kernel for Accumulation {
    fn counts(&self) -> Counts {
        let (grid, size) = (self.0, self.0.zones());
        let bytes_allocated = 8 * (grid.nodes() + grid.long_range().end + size);
        Counts {
            size,
            flops: 9 * size,
            bytes_moved: 16 * (size + (grid.n + 1).pow(3)),
            bytes_allocated,
        }
    }

    fn data(&self) -> Result<Data> {
        let reals =
            [fill::constant(self.0.nodes(), 0.0), fill::constant(self.0.long_range().end, 1.0)];
        Ok(Data { longs: vec![self.0.real_zones()?], ..Data::new(reals)? })
    }

    fn plain(&self, data: &mut Data) {
        let ([x, values], [zones]) = (slices(&mut data.reals), slices(&mut data.longs));
        for zone in zones.iter().map(|&zone| zone as usize) {
            let share = 0.125 * values[zone];
            (0..8).for_each(|c| x[zone + self.0.corner(c)] += share);
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let ([x, values], grid) = (slices(&mut data.reals), self.0);
        let mut planes: Vec<_> = x.chunks_mut(grid.m * grid.m).collect();
        clock.repeat(cpu, || {
            parallel_for(cpu, 2..grid.n + 3, &mut planes[..], |k, plane| {
                cpu.vectorise(
                    #[inline(always)]
                    || gather_plane(grid, k, values, plane),
                )
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x, values], n) = (arrays(&mut data.reals), self.0.n);
        let (kernel, count) = (
            grid::kernel(gpu, include_str!("nodal_accumulation_3d.cu"), "gather"),
            (n + 1).pow(2) * (n + 1).div_ceil(ROWS),
        );
        // SAFETY: each corner of a real zone goes to one thread, which reads only real zones.
        clock.repeat(gpu, || unsafe {
            kernel.launch(threads(count), [number(n), input(values), output(x)])
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[0].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn each_node_sums_its_real_zones(variant: &Variant) -> Result<()> {
        for grid @ Grid { m, .. } in [1, 1000].map(Grid::new) {
            let [[mut expected, values], [found, _]] = run_on_random(variant, &Accumulation(grid))?;
            let is_real = |zone: &usize| {
                [zone % m, zone / m % m, zone / m / m].iter().all(|i| (2..m - 2).contains(i))
            };
            for (node, sum) in expected.iter_mut().enumerate() {
                let zones = (0..8).filter_map(|c| node.checked_sub(grid.corner(c))).filter(is_real);
                *sum += zones.map(|zone| values[zone] / 8.0).sum::<f64>();
            }
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(each_node_sums_its_real_zones);
}
