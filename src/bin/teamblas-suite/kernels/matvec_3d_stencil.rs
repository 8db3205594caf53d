//! The product of a vector with a symmetric 27-point matrix, of which 14 diagonals are stored.

use crate::common::device::{in_teams, input, number, output};
use crate::common::grid::{self, Grid};
use crate::common::lanes::{Formula, Number, evaluate};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_MATVEC_3D_STENCIL", MILLION, 100, |size| {
    Box::new(Stencil(Grid::new(size)))
})];

/// A team on a GPU takes several rows, which then find their neighbours in its cache.
const TEAM: usize = 512;

struct Stencil(Grid);

struct Row<'a> {
    x: &'a [f64],
    /// Each with its distance below the main one, which is last.
    diagonals: [(&'a [f64], usize); 14],
}

impl<'a> Row<'a> {
    fn new(grid: Grid, x: &'a [f64], diagonals: &'a [f64]) -> Self {
        let below = |t: usize| grid.corner(7) - (t % 3 + grid.m * (t / 3 % 3 + grid.m * (t / 9)));
        Self {
            x,
            diagonals: std::array::from_fn(|t| (&diagonals[t * x.len()..][..x.len()], below(t))),
        }
    }
}

impl Formula for Row<'_> {
    #[inline(always)]
    fn at<V: Number>(&self, zone: usize) -> V {
        let mut sum = V::load(self.diagonals[13].0, zone) * V::load(self.x, zone);
        for &(diagonal, distance) in &self.diagonals[..13] {
            let (before, after) = (zone - distance, zone + distance);
            sum = sum
                + (V::load(diagonal, zone) * V::load(self.x, before)
                    + V::load(diagonal, after) * V::load(self.x, after));
        }
        sum
    }
}

impl Kernel for Stencil {
    fn counts(&self) -> Counts {
        let (n, size) = (self.0.n, self.0.zones());
        // Each diagonal is read on the real zones, and on the same zones moved by its offset.
        let overlaps = size + 3 * n * n * (n - 1) + 6 * n * (n - 1).pow(2) + 4 * (n - 1).pow(3);
        Counts {
            size,
            flops: 53 * size,
            bytes_moved: 8 * (30 * size - overlaps + (n + 2).pow(3)),
            bytes_allocated: 8 * size + 128 * self.0.long_range().end,
        }
    }

    fn data(&self) -> Result<Data> {
        let len = self.0.long_range().end;
        let diagonals =
            (0..14).flat_map(|t| (0..len).map(move |i| fill::ramp_at([0.2, 0.1][t % 2], i)));
        let reals =
            [fill::constant(len, 0.0), fill::ramp(len, 0.1), fill::collect(14 * len, diagonals)];
        Ok(Data { longs: vec![self.0.real_zones()?], ..Data::new(reals)? })
    }

    fn plain(&self, data: &mut Data) {
        let ([b, x, diagonals], [zones]) = (slices(&mut data.reals), slices(&mut data.longs));
        let row = Row::new(self.0, x, diagonals);
        zones.iter().for_each(|&zone| b[zone as usize] = row.at(zone as usize));
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [b, x, diagonals] = slices(&mut data.reals);
        clock.repeat(cpu, || evaluate(cpu, &Row::new(self.0, x, diagonals), b, self.0.rows()))
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([b, x, diagonals], grid) = (arrays(&mut data.reals), self.0);
        let kernel = grid::kernel(gpu, include_str!("matvec_3d_stencil.cu"), "row");
        // SAFETY: each real zone goes to one thread, and its neighbours are within the long range.
        clock.repeat(gpu, || unsafe {
            kernel.launch(
                in_teams(grid.zones(), TEAM),
                [number(grid.n), input(x), input(diagonals), output(b)],
            )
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

    fn is_the_explicit_matrix(variant: &Variant) -> Result<()> {
        for grid @ Grid { m, .. } in [8, 1400].map(Grid::new) {
            let [[mut expected, x, diagonals], [found, ..]] =
                run_on_random(variant, &Stencil(grid))?;
            let place = |i: usize| [i % m, i / m % m, i / m / m];
            // The lower triangle is stored by rows.
            let entry = |row: usize, col: usize| {
                let [i, j, k] = [0, 1, 2].map(|r| (place(col)[r] + 1).wrapping_sub(place(row)[r]));
                if i.max(j).max(k) < 3 {
                    diagonals[(i + 3 * j + 9 * k) * x.len() + row]
                } else {
                    0.0
                }
            };
            for row in grid.rows().flatten() {
                expected[row] =
                    (0..x.len()).map(|col| entry(row.max(col), row.min(col)) * x[col]).sum();
            }
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(is_the_explicit_matrix);
}
