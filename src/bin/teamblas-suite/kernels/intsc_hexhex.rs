//! The volume and first moments of the intersection of pairs of hexahedra.

use teamblas::parallel_for;

use crate::common::clipping::{self, Moments};
use crate::common::column::{self, Cell};
use crate::common::cube_root;
use crate::common::device::{input, output, threads};
use crate::common::point::Point;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_INTSC_HEXHEX", 15_625, 1, |size| {
    Box::new(Pairs { count: 8 * cube_root(size).pow(3), warp: 0.0 })
})];

/// Each is a side of the ring of corners round the diagonal from corner 0 to corner 7.
const RING: [[usize; 2]; 6] = [[1, 3], [3, 2], [2, 6], [6, 4], [4, 5], [5, 1]];

/// The donor's surface has two triangles on each side of the ring, and the target a tetrahedron.
const TRIANGLES: [[[usize; 3]; 2]; 6] = {
    let (mut all, mut side) = ([[[0; 3]; 2]; 6], 0);
    while side < 6 {
        let [a, b] = RING[side];
        (all[side], side) = ([[0, b, a], [7, a, b]], side + 1);
    }
    all
};

struct Pairs {
    count: usize,
    warp: f64,
}

/// A hexahedron has the x of its corners, and then their y and their z.
#[inline(always)]
fn corner(all: &[f64; 24], c: usize) -> Point<f64> {
    Point([all[c], all[8 + c], all[16 + c]])
}

/// The moments within one of the target's tetrahedra, given those that `within` finds of some of the donor's corners, once
/// they are mapped to the unit tetrahedron.
#[inline(always)]
fn in_tetrahedron<const N: usize>(
    [donor, target]: [&[f64; 24]; 2],
    [alpha, beta]: [usize; 2],
    corners: [usize; N],
    within: impl FnOnce(&[Point<f64>; N]) -> Moments,
) -> Moments {
    let origin = corner(target, 0);
    let (a, b, c) =
        (corner(target, alpha) - origin, corner(target, beta) - origin, corner(target, 7) - origin);
    let (rows, determinant) = ([b.cross(c), c.cross(a), a.cross(b)], a.dot(b.cross(c)));
    let (mut points, scale) = ([origin; N], clipping::reciprocal(determinant));
    for (point, own) in points.iter_mut().zip(corners) {
        let own = corner(donor, own) - origin;
        *point = Point([rows[0].dot(own), rows[1].dot(own), rows[2].dot(own)]).times(scale);
    }
    let Moments(volume, Point([x, y, z])) = within(&points);
    let first = origin.times(volume) + a.times(x) + b.times(y) + c.times(z);
    Moments(determinant * volume, first.times(determinant))
}

/// It maps the donor once for each tetrahedron, where upstream does that for each triangle too.
#[inline(always)]
fn intersect(pair: [&[f64; 24]; 2]) -> Moments {
    let mut sum = Moments::NONE;
    for side in RING {
        sum = sum.plus(in_tetrahedron(
            pair,
            side,
            [0, 1, 2, 3, 4, 5, 6, 7],
            #[inline(always)]
            |points| Cell::<false>::moments(points, TRIANGLES.as_flattened()),
        ));
    }
    sum
}

impl Kernel for Pairs {
    fn counts(&self) -> Counts {
        Counts {
            size: self.count / 8,
            flops: 24192 * self.count,
            bytes_moved: 560 * self.count,
            bytes_allocated: 520 * self.count,
        }
    }

    fn configure(&mut self, settings: &Settings) -> bool {
        self.warp = settings.warp;
        self.warp > 0.0
    }

    fn data(&self) -> Result<Data> {
        const BOX: [[f64; 2]; 3] = [[-0.2, -0.1], [0.1, 0.2], [-0.8, -0.7]];
        let mut moves = fill::moves(0.1 * self.warp);
        let mut boxes = |shift: f64| {
            fill::from_fn(24 * self.count, |i| {
                BOX[i / 8 % 3][i >> (i / 8 % 3) & 1] + shift + moves()
            })
        };
        Data::new([boxes(0.0), boxes(0.01), fill::constant(4 * self.count, 0.0)])
    }

    fn plain(&self, data: &mut Data) {
        let [donors, targets, out] = slices(&mut data.reals);
        for ((donor, target), out) in
            donors.as_chunks().0.iter().zip(targets.as_chunks().0).zip(out.as_chunks_mut().0)
        {
            let mut sum = Moments::NONE;
            for &triangle in TRIANGLES.as_flattened() {
                for side in RING {
                    let within = |&points: &_| clipping::column(points, None);
                    sum = sum.plus(in_tetrahedron([donor, target], side, triangle, within));
                }
            }
            *out = sum.into();
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [donors, targets, out] = slices(&mut data.reals);
        clock.repeat(cpu, || {
            let items = (donors.as_chunks().0, targets.as_chunks().0, out.as_chunks_mut::<4>().0);
            parallel_for(cpu, 0..self.count, items, |_, (donor, target, out)| {
                *out = cpu
                    .vectorise(
                        #[inline(always)]
                        || intersect([donor, target]),
                    )
                    .into()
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
            kernel.launch(threads(self.count), [input(donors), input(targets), output(out)])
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
        let (kernel, mut next, mut expected) =
            (Pairs { count: 200, warp: 0.0 }, random(3), Vec::new());
        let mut data = kernel.data()?;
        for pair in 0..kernel.count {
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
                (clipping::overlap(boxes), rows[0].dot(rows[1].cross(rows[2])));
            let first = Point(rows.map(|row| row.dot(first))) + shift.times(volume);
            expected.extend(<[f64; 4]>::from(Moments(scale * volume, first.times(scale))));
        }
        let [_, [.., found]] = run::<3>(variant, &kernel, &mut data)?;
        assert_close(&found, &expected);
        Ok(())
    }

    fn is_symmetric_on_warped_hexahedra(variant: &Variant) -> Result<()> {
        let kernel = Pairs { count: 100, warp: 0.12 };
        let mut data = kernel.data()?;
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
