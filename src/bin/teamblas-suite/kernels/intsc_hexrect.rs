//! The volume and first moments of the intersection of hexahedra with the cells of a rectangular grid.

use teamblas::parallel_for;

use crate::common::clipping::{self, Moments, ORIGIN};
use crate::common::column::{self, Cell};
use crate::common::cube_root;
use crate::common::device::{in_teams, input, output};
use crate::common::point::Point;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_INTSC_HEXRECT", MILLION, 1, |size| {
    Box::new(Remap { n: (cube_root(size) / 2).max(1), warp: 0.0 })
})];

/// The corners of each face, turning outward. Each side makes a triangle with the face's mean.
const FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

struct Remap {
    /// The donor zones along each axis. There is one more target cell.
    n: usize,
    warp: f64,
}

/// Each record pairs a zone with a cell.
struct Records<'a> {
    positions: [&'a [f64]; 3],
    planes: &'a [f64],
    nodes: &'a [i32],
    zones: &'a [i32],
    cells: &'a [i32],
    triangles: [[usize; 3]; 24],
}

impl<'a> Records<'a> {
    fn new(data: &'a mut Data) -> (Self, &'a mut [[f64; 4]]) {
        let ([x, y, z, planes, out], [nodes, zones, cells]) =
            (slices(&mut data.reals), slices(&mut data.ints));
        let triangles =
            std::array::from_fn(|t| [FACES[t / 4][t % 4], FACES[t / 4][(t + 1) % 4], 8 + t / 4]);
        (
            Self { positions: [x, y, z], planes, nodes, zones, cells, triangles },
            out.as_chunks_mut().0,
        )
    }

    /// The least and the greatest corner of a record's cell.
    #[inline(always)]
    fn cell(&self, record: usize) -> [Point<f64>; 2] {
        let (cell, side) = (self.cells[record] as u32, self.planes.len() as u32 / 3 - 1);
        let [i, j, k] =
            [cell % side, side + 1 + cell / side % side, 2 * side + 2 + cell / side / side];
        let [x, y, z] =
            [&self.planes[i as usize..], &self.planes[j as usize..], &self.planes[k as usize..]];
        [Point([x[0], y[0], z[0]]), Point([x[1], y[1], z[1]])]
    }

    /// The corners of a record's zone once they are `placed`, and then the means of its faces.
    #[inline(always)]
    fn points(&self, record: usize, placed: impl Fn(Point<f64>) -> Point<f64>) -> [Point<f64>; 14] {
        let ([x, y, z], mut points) = (self.positions, [ORIGIN; 14]);
        for (point, &node) in
            points.iter_mut().zip(&self.nodes[8 * self.zones[record] as usize..][..8])
        {
            *point = placed(Point([x[node as usize], y[node as usize], z[node as usize]]));
        }
        for (face, [a, b, c, d]) in FACES.into_iter().enumerate() {
            points[8 + face] = ((points[a] + points[b]) + (points[c] + points[d])).times(0.25);
        }
        points
    }

    fn intersect_plainly(&self, record: usize) -> Moments {
        let [low, high] = self.cell(record);
        let points = self.points(record, |corner| corner - low);
        let columns = self
            .triangles
            .iter()
            .map(|own| clipping::column(own.map(|c| points[c]), Some((high - low).0)));
        let Moments(volume, first) = columns.fold(Moments::NONE, Moments::plus);
        Moments(volume, low.times(volume) + first)
    }

    /// It maps the cell to the unit cube.
    #[inline(always)]
    fn intersect(&self, record: usize) -> Moments {
        let [low, high] = self.cell(record);
        let (sides, scales) = ((high - low).0, (high - low).0.map(clipping::reciprocal));
        let stretched =
            |Point([x, y, z]): Point<f64>, by: [f64; 3]| Point([x * by[0], y * by[1], z * by[2]]);
        let points = self.points(record, |corner| stretched(corner - low, scales));
        let Moments(share, first) = Cell::<true>::moments(&points, &self.triangles);
        let volume = sides[0] * sides[1] * sides[2];
        Moments(volume * share, (low.times(share) + stretched(first, sides)).times(volume))
    }
}

impl Kernel for Remap {
    fn counts(&self) -> Counts {
        let size = 8 * self.n.pow(3);
        let bytes_moved = 44 * size + 24 * (self.n + 1).pow(3);
        Counts {
            size,
            flops: 3600 * size,
            bytes_moved,
            bytes_allocated: bytes_moved + 24 * (self.n + 2) + 40,
        }
    }

    fn configure(&mut self, settings: &Settings) -> bool {
        self.warp = settings.warp;
        self.warp > 0.0
    }

    fn data(&self) -> Result<Data> {
        const CORNER: [f64; 3] = [-2.0, -1.0, 1.0];
        let (n, m, records) = (self.n, self.n + 1, 8 * self.n.pow(3));
        let mut moves = fill::moves(0.1 * self.warp);
        let mut position = |r: usize| {
            let (first, step) =
                (CORNER[r] + 0.1 * (1.0 - (r + 1) as f64 / m as f64), 0.1 * (1.0 - 0.5 / m as f64));
            fill::from_fn(m.pow(3), |node| {
                first + step * (node / m.pow(r as u32) % m) as f64 + moves()
            })
        };
        let planes =
            fill::from_fn(3 * (m + 1), |i| CORNER[i / (m + 1)] + 0.1 * (i % (m + 1)) as f64);
        // There are as many cells as nodes, so a zone's cells have the numbers of its corners.
        let corners = || {
            fill::from_fn(records, |i| {
                (0..3).map(|r| (i / 8 / n.pow(r) % n + (i >> r & 1)) * m.pow(r)).sum::<usize>()
                    as i32
            })
        };
        let ints =
            vec![corners()?, fill::from_fn(records, |record| (record / 8) as i32)?, corners()?];
        Ok(Data {
            ints,
            ..Data::new([
                position(0),
                position(1),
                position(2),
                planes,
                fill::constant(4 * records, 0.0),
            ])?
        })
    }

    fn plain(&self, data: &mut Data) {
        let (records, out) = Records::new(data);
        out.iter_mut()
            .enumerate()
            .for_each(|(record, out)| *out = records.intersect_plainly(record).into());
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let (records, out) = Records::new(data);
        clock.repeat(cpu, || {
            parallel_for(cpu, 0..out.len(), &mut *out, |record, out| {
                *out = cpu
                    .vectorise(
                        #[inline(always)]
                        || records.intersect(record),
                    )
                    .into()
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x, y, z, planes, out], [nodes, zones, cells]) =
            (arrays(&mut data.reals), arrays(&mut data.ints));
        let kernel = column::kernel(gpu, include_str!("intsc_hexrect.cu"), "intersect");
        clock.repeat(gpu, || {
            let arguments = [
                input(x),
                input(y),
                input(z),
                input(planes),
                input(nodes),
                input(zones),
                input(cells),
                output(out),
            ];
            // SAFETY: each thread takes its own record, and `data` made every index.
            unsafe { kernel.launch(in_teams(zones.len(), 8 * 32), arguments) }
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[4].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::grid::volume_by_quadrature;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_overlap_of_boxes(variant: &Variant) -> Result<()> {
        let (kernel, mut next) = (Remap { n: 4, warp: 0.0 }, random(4));
        let mut data = kernel.data()?;
        data.reals[3].as_mut_slice().iter_mut().for_each(|plane| *plane += 0.045 * next());
        let [_, [.., found]] = run::<5>(variant, &kernel, &mut data)?;
        let (records, out) = Records::new(&mut data);
        let overlap = |record| {
            clipping::overlap([
                records.cell(record),
                [0, 7].map(|c| records.points(record, |own| own)[c]),
            ])
        };
        assert_close(
            &found,
            &Vec::from_iter((0..out.len()).map(overlap).flat_map(<[f64; 4]>::from)),
        );
        Ok(())
    }

    fn the_cells_of_a_warped_zone_have_its_volume(variant: &Variant) -> Result<()> {
        let (kernel, mut next) = (Remap { n: 4, warp: 0.0 }, random(5));
        let mut data = kernel.data()?;
        // Each node moves about within its cell.
        for r in 0..3 {
            let first = data.reals[3].as_slice()[6 * r];
            for (node, x) in data.reals[r].as_mut_slice().iter_mut().enumerate() {
                *x =
                    first + 0.1 * (node / 5_usize.pow(r as u32) % 5) as f64 + 0.05 + 0.025 * next();
            }
        }
        let [_, [.., found]] = run::<5>(variant, &kernel, &mut data)?;
        let volumes: Vec<f64> = found.chunks(32).map(|zone| zone.iter().step_by(4).sum()).collect();
        let records = Records::new(&mut data).0;
        let corners = |zone: usize| std::array::from_fn(|c| records.points(8 * zone, |own| own)[c]);
        assert_close(
            &volumes,
            &Vec::from_iter((0..64).map(|zone| volume_by_quadrature(corners(zone)))),
        );
        Ok(())
    }
    on_every_variant!(is_the_overlap_of_boxes, the_cells_of_a_warped_zone_have_its_volume);
}
