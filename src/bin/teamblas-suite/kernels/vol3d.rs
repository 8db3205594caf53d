//! The signed volume of each trilinear hexahedron.

use crate::common::device::{in_teams, input, number, output};
use crate::common::grid::{self, Grid};
use crate::common::lanes::{Formula, Number, evaluate};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_VOL3D", MILLION, 100, |size| Box::new(Volumes(Grid::new(size))))];

/// It mirrors `PLANES` in `vol3d.cu`.
const PLANES: usize = 2;
const TEAM: usize = 256;

struct Volumes(Grid);

struct Volume<'a>(Grid, [&'a [f64]; 3]);

impl Formula for Volume<'_> {
    #[inline(always)]
    fn at<V: Number>(&self, zone: usize) -> V {
        let p = self.0.corners::<V>(self.1, zone);
        let ([a, b, c], [d, e, f]) =
            ([p[7] - p[1], p[7] - p[2], p[7] - p[4]], [p[6] - p[0], p[5] - p[0], p[3] - p[0]]);
        ((a + d).dot(b.cross(f)) + (b + e).dot(c.cross(d)) + (c + f).dot(a.cross(e)))
            * V::of(1.0 / 12.0)
    }
}

impl Kernel for Volumes {
    fn counts(&self) -> Counts {
        self.0.mesh_counts(72)
    }

    fn data(&self) -> Result<Data> {
        self.0.mesh()
    }

    fn plain(&self, data: &mut Data) {
        let [x, y, z, volumes] = slices(&mut data.reals);
        let formula = Volume(self.0, [x, y, z]);
        self.0.long_range().for_each(|zone| volumes[zone] = formula.at(zone));
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [x, y, z, volumes] = slices(&mut data.reals);
        clock.repeat(cpu, || evaluate(cpu, &Volume(self.0, [x, y, z]), volumes, self.0.long_runs()))
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x, y, z, volumes], Grid { n, m }) = (arrays(&mut data.reals), self.0);
        let (kernel, count) = (
            grid::kernel(gpu, include_str!("vol3d.cu"), "volumes"),
            self.0.long_range().len().div_ceil(PLANES * m * m) * m * m,
        );
        // SAFETY: each zone of the long range goes to one thread, and its corners are nodes.
        clock.repeat(gpu, || unsafe {
            kernel.launch(
                in_teams(count, TEAM),
                [number(n), input(x), input(y), input(z), output(volumes)],
            )
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[3].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_integral_of_the_jacobian(variant: &Variant) -> Result<()> {
        for grid in [1, 130].map(Grid::new) {
            let [[x, y, z, mut expected], [.., found]] = run_on_random(variant, &Volumes(grid))?;
            grid.long_range().for_each(|zone| {
                expected[zone] = grid::volume_by_quadrature(grid.corners([&x, &y, &z], zone))
            });
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(is_the_integral_of_the_jacobian);
}
