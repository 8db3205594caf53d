//! The volume and first moments of the intersection of pairs of hexahedra.

use teamblas::parallel_for;

use crate::common::column::{self, Moments, ORIGIN, TETRAHEDRON};
use crate::common::cube_root;
use crate::common::device::{input, output, threads};
use crate::common::point::Point;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_INTSC_HEXHEX", 15_625, 1, |size| {
    Box::new(Pairs(8 * cube_root(size).pow(3)))
})];

/// Each is a side of the ring of corners round the diagonal from corner 0 to corner 7.
const RING: [[usize; 2]; 6] = [[1, 3], [3, 2], [2, 6], [6, 4], [4, 5], [5, 1]];

struct Pairs(usize);

/// The donor's surface has two triangles on each side of the ring, and the target a tetrahedron.
#[inline]
fn intersect(donor: &[f64; 24], target: &[f64; 24], skips: bool) -> [f64; 4] {
    let corner = |all: &[f64; 24], c: usize| Point([all[c], all[8 + c], all[16 + c]]);
    let (origin, triangles) = (corner(target, 0), RING.map(|[a, b]| [[0, b, a], [7, a, b]]));
    let mut sum = Moments(0.0, ORIGIN);
    for [alpha, beta] in RING {
        let [a, b, c] = [alpha, beta, 7].map(|c| corner(target, c) - origin);
        let determinant = a.dot(b.cross(c));
        let inverse = [b.cross(c), c.cross(a), a.cross(b)]
            .map(|row| row.times(column::reciprocal(determinant)));
        let points: [_; 8] =
            std::array::from_fn(|c| Point(inverse.map(|row| row.dot(corner(donor, c) - origin))));
        let Moments(volume, Point([x, y, z])) =
            TETRAHEDRON.moments(&points, triangles.as_flattened(), skips);
        let first = origin.times(volume) + a.times(x) + b.times(y) + c.times(z);
        sum = Moments(sum.0 + determinant * volume, sum.1 + first.times(determinant));
    }
    sum.into()
}

impl Kernel for Pairs {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0 / 8,
            flops: 24192 * self.0,
            bytes_moved: 560 * self.0,
            bytes_allocated: 520 * self.0,
        }
    }

    fn data(&self) -> Result<Data> {
        const BOX: [[f64; 2]; 3] = [[-0.2, -0.1], [0.1, 0.2], [-0.8, -0.7]];
        let boxes = |shift: f64| {
            fill::from_fn(24 * self.0, |i| BOX[i / 8 % 3][i >> (i / 8 % 3) & 1] + shift)
        };
        Data::new([boxes(0.0), boxes(0.01), fill::constant(4 * self.0, 0.0)])
    }

    fn plain(&self, data: &mut Data) {
        let [donors, targets, out] = slices(&mut data.reals);
        for ((donor, target), out) in
            donors.as_chunks().0.iter().zip(targets.as_chunks().0).zip(out.as_chunks_mut().0)
        {
            *out = intersect(donor, target, false);
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [donors, targets, out] = slices(&mut data.reals);
        clock.repeat(cpu, || {
            let items = (donors.as_chunks().0, targets.as_chunks().0, out.as_chunks_mut::<4>().0);
            parallel_for(cpu, 0..self.0, items, |_, (donor, target, out)| {
                *out = intersect(donor, target, true)
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([donors, targets, out], kernel) = (
            arrays(&mut data.reals),
            column::kernel(gpu, include_str!("intsc_hexhex.cu"), "intersect"),
        );
        // SAFETY: each thread takes its own pair.
        clock.repeat(gpu, || unsafe {
            kernel.launch(threads(self.0), [input(donors), input(targets), output(out)])
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[2].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_overlap_of_boxes_under_an_affine_map(variant: &Variant) -> Result<()> {
        let (kernel, mut next, mut expected) = (Pairs(200), random(3), Vec::new());
        let mut data = kernel.data()?;
        for pair in 0..kernel.0 {
            let mut point = || Point([(); 3].map(|()| next()));
            let boxes = [(); 2]
                .map(|()| point().times(0.6))
                .map(|low| [low, low + Point([0.7; 3]) + point().times(0.3)]);
            let (shift, rows) = (
                point(),
                [0, 1, 2].map(|r| point().times(0.3) + Point([0, 1, 2].map(|s| f64::from(r == s)))),
            );
            for (hexahedra, ends) in data.reals.iter_mut().zip(boxes) {
                for (i, entry) in hexahedra.as_mut_slice()[24 * pair..][..24].iter_mut().enumerate()
                {
                    *entry = rows[i / 8].dot(Point([0, 1, 2].map(|r| ends[i >> r & 1].0[r])))
                        + shift.0[i / 8];
                }
            }
            let (Moments(volume, first), scale) =
                (column::overlap(boxes), rows[0].dot(rows[1].cross(rows[2])));
            let first = Point(rows.map(|row| row.dot(first))) + shift.times(volume);
            expected.extend(<[f64; 4]>::from(Moments(scale * volume, first.times(scale))));
        }
        let [_, [.., found]] = run::<3>(variant, &kernel, &mut data)?;
        assert_close(&found, &expected);
        Ok(())
    }

    fn is_symmetric_on_warped_hexahedra(variant: &Variant) -> Result<()> {
        let (kernel, mut data) = (Pairs(100), perturbed(&Pairs(100), 1.0, 0.012)?);
        let [_, [.., one]] = run::<3>(variant, &kernel, &mut data)?;
        data.reals.swap(0, 1);
        let [[donors, ..], [.., other]] = run::<3>(variant, &kernel, &mut data)?;
        assert_close(&one, &other);

        data.reals[1].copy_from_slice(&donors)?;
        let [_, [.., whole]] = run::<3>(variant, &kernel, &mut data)?;
        for (p, whole) in donors.chunks(24).zip(whole.chunks(4)) {
            let edge = |c: usize| Point([0, 8, 16].map(|axis| p[axis + c] - p[axis]));
            assert_close(
                &whole[..1],
                &[RING.iter().map(|&[a, b]| edge(a).dot(edge(b).cross(edge(7))) / 6.0).sum()],
            );
        }
        Ok(())
    }
    on_every_variant!(
        is_the_overlap_of_boxes_under_an_affine_map,
        is_symmetric_on_warped_hexahedra
    );
}
