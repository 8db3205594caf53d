//! The signed volume of each trilinear hexahedron.

use crate::common::grid::Grid;
use crate::common::point::{Point, Real};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_VOL3D", MILLION, 100, |size| volumes(Grid::new(size)))];

fn volumes(grid: Grid) -> Box<dyn Kernel> {
    grid.on_corners(72, |p| volume(p), volume)
}

#[inline(always)]
fn volume<V: Real>(p: [Point<V>; 8]) -> V {
    let ([a, b, c], [d, e, f]) =
        ([p[7] - p[1], p[7] - p[2], p[7] - p[4]], [p[6] - p[0], p[5] - p[0], p[3] - p[0]]);
    ((a + d).dot(b.cross(f)) + (b + e).dot(c.cross(d)) + (c + f).dot(a.cross(e))) * (1.0 / 12.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_integral_of_the_jacobian(variant: &Variant) -> Result<()> {
        for grid in [1, 130].map(Grid::new) {
            let [[x, y, z, mut expected], [.., found]] = run_on_random(variant, &*volumes(grid))?;
            grid.long_range().for_each(|zone| {
                expected[zone] =
                    crate::common::grid::volume_by_quadrature(grid.corners([&x, &y, &z], zone))
            });
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(is_the_integral_of_the_jacobian);
}
