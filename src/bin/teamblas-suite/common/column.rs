//! The volume and first moments of the part of a solid that lies in a unit cube or tetrahedron.
//!
//! Each outward triangle of the solid's surface is clipped to the walls and the floor that it crosses. It then adds the
//! column beneath it, less what of that is above the roof. `column.cuh` is the same on a GPU.

use std::array::from_fn;

use teamblas::{Cuda, TeamKernel};

use super::clipping::{MOST_VERTICES, Moments, Point};
use super::point;

/// A point's x, y and z, and then 1. One vector instruction can take all four, and the last gives the volume.
type Vertex = [f64; 4];

/// The unit cube, or else the tetrahedron at its first corner.
pub struct Cell<const IS_CUBE: bool>;

/// The sides are numbered: 0 to 2 the planes through the origin, 3 and 4 the far walls, and then the roof.
const FLOOR: usize = 2;
const ROOF: usize = 5;

impl<const IS_CUBE: bool> Cell<IS_CUBE> {
    /// How far a point is within a wall, or above the floor or the roof.
    #[inline(always)]
    fn depth(side: usize, &[x, y, z, _]: &Vertex) -> f64 {
        match (side, IS_CUBE) {
            (0, _) => x,
            (1, _) => y,
            (FLOOR, _) => z,
            (3, true) => 1.0 - x,
            (4, true) => 1.0 - y,
            (_, true) => z - 1.0,
            (3, false) => 1.0 - (x + y),
            (4, false) => 1.0,
            (_, false) => x + y + z - 1.0,
        }
    }

    /// Puts in `space` the part of a polygon whose depth is not negative.
    #[inline(always)]
    fn clip(side: usize, polygon: &[Vertex], space: &mut [Vertex; 2 * MOST_VERTICES]) -> usize {
        let (Some(mut last), mut count) = (polygon.last(), 0) else { return 0 };
        let mut before = Self::depth(side, last);
        for point in polygon {
            let depth = Self::depth(side, point);
            if (depth < 0.0) != (before < 0.0) {
                let share = depth / (depth - before);
                space[count] = from_fn(|r| point[r] + (last[r] - point[r]) * share);
                count += 1;
            }
            space[count] = *point;
            (last, before, count) = (point, depth, count + usize::from(depth >= 0.0));
        }
        count.min(MOST_VERTICES)
    }

    /// Adds 24 times the column between a polygon and the floor, or takes away that between it and the roof.
    #[inline(always)]
    fn add_column(base: usize, polygon: &[Vertex], sum: &mut Vertex) {
        // The column's height, and the point halfway up it.
        let column = |point: &Vertex| {
            let height = Self::depth(base, point);
            (height, from_fn::<_, 4, _>(|r| point[r] - [0.0, 0.0, 0.5, 0.0][r] * height))
        };
        let [first, second, rest @ ..] = polygon else { return };
        let [(f, a), (mut g, mut b)] = [column(first), column(second)];
        for point in rest {
            let (h, c) = column(point);
            let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
            let (area, all) = (if base == FLOOR { area } else { -area }, f + g + h);
            *sum = from_fn(|r| {
                sum[r] + (a[r] * (f + all) + b[r] * (g + all) + c[r] * (h + all)) * area
            });
            (g, b) = (h, c);
        }
    }

    #[inline(always)]
    pub fn moments<const N: usize>(points: &[Point; N], triangles: &[[usize; 3]]) -> Moments {
        // A point's code has a bit for each side at which its depth is negative.
        let (mut vertices, mut codes) = ([[1.0; 4]; N], [0_u32; N]);
        for ((vertex, code), point) in vertices.iter_mut().zip(&mut codes).zip(points) {
            vertex[..3].copy_from_slice(&point.0);
            (0..=ROOF).for_each(|side| *code |= u32::from(Self::depth(side, vertex) < 0.0) << side);
        }
        let [one, other] = &mut [[[0.0; 4]; 2 * MOST_VERTICES]; 2];
        let (mut polygon, mut spare, mut sum) = (one, other, [0.0; 4]);
        for &[a, b, c] in triangles {
            let (all, any) = (codes[a] & codes[b] & codes[c], codes[a] | codes[b] | codes[c]);
            if all & !(1 << ROOF) != 0 {
                continue;
            }
            (polygon[0], polygon[1], polygon[2]) = (vertices[a], vertices[b], vertices[c]);
            let mut count = 3;
            // Each side gets code of its own, in which its depth is simple.
            macro_rules! clip_to {
                ($($side:expr),+) => {$(
                    if any >> $side & 1 == 1 {
                        count = Self::clip($side, &polygon[..count], spare);
                        std::mem::swap(&mut polygon, &mut spare);
                    }
                )+};
            }
            clip_to!(0, 1, FLOOR, 3, 4);
            Self::add_column(FLOOR, &polygon[..count], &mut sum);
            if all == 0 {
                let count = Self::clip(ROOF, &polygon[..count], spare);
                Self::add_column(ROOF, &spare[..count], &mut sum);
            }
        }
        let [x, y, z, volume] = sum.map(|sum| sum * (1.0 / 24.0));
        Moments(volume, point::Point([x, y, z]))
    }
}

/// A function of `source`, which may use `point.cuh` and `column.cuh`.
pub fn kernel(gpu: &Cuda, source: &str, function: &str) -> TeamKernel {
    let headers = concat!(include_str!("point.cuh"), include_str!("column.cuh"));
    TeamKernel::new(gpu, format!("{headers}\n#line 1\n{source}"), function)
}
