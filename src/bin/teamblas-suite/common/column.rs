//! The volume and first moments of the part of a solid that lies in a unit cube or tetrahedron.
//!
//! Each outward triangle of the solid's surface is clipped to the walls and the floor. It then adds the
//! column beneath it, less what of that is above the roof. `column.cuh` is the same on a GPU.

use teamblas::{Cuda, TeamKernel};

use super::point;

pub type Point = point::Point<f64>;

/// The integrals of 1, and of x, y and z.
#[derive(Clone, Copy, Debug)]
pub struct Moments(pub f64, pub Point);

impl From<Moments> for [f64; 4] {
    fn from(Moments(volume, point::Point([x, y, z])): Moments) -> Self {
        [volume, x, y, z]
    }
}

pub const ORIGIN: Point = point::Point([0.0; 3]);

/// The points where `normal · point + offset` is not negative.
#[derive(Clone, Copy)]
struct Side([f64; 3], f64);

impl Side {
    #[inline]
    fn depth(self, point: Point) -> f64 {
        point::Point(self.0).dot(point) + self.1
    }
}

pub struct Cell {
    /// The inner sides of its walls and floor.
    walls: &'static [Side],
    /// The outer side, so that a depth is a height above the roof.
    roof: Side,
}

const X: Side = Side([1.0, 0.0, 0.0], 0.0);
const Y: Side = Side([0.0, 1.0, 0.0], 0.0);
const Z: Side = Side([0.0, 0.0, 1.0], 0.0);
pub const CUBE: Cell = Cell {
    walls: &[X, Y, Z, Side([-1.0, 0.0, 0.0], 1.0), Side([0.0, -1.0, 0.0], 1.0)],
    roof: Side([0.0, 0.0, 1.0], -1.0),
};
pub const TETRAHEDRON: Cell =
    Cell { walls: &[X, Y, Z, Side([-1.0, -1.0, 0.0], 1.0)], roof: Side([1.0; 3], -1.0) };

/// Each side adds at most one vertex to a convex polygon. Any more come from rounding, and are dropped.
const MOST_VERTICES: usize = 12;

struct Polygon([Point; MOST_VERTICES], usize);

impl Polygon {
    fn clip(&self, side: Side, result: &mut Self) {
        result.1 = 0;
        let Some(mut last) = self.0[..self.1].last().map(|&point| (point, side.depth(point)))
        else {
            return;
        };
        let mut keep = |point| {
            if result.1 < MOST_VERTICES {
                result.0[result.1] = point;
                result.1 += 1;
            }
        };
        for &point in &self.0[..self.1] {
            let depth = side.depth(point);
            if (depth < 0.0) != (last.1 < 0.0) {
                keep(point + (last.0 - point).times(depth / (depth - last.1)));
            }
            if depth >= 0.0 {
                keep(point);
            }
            last = (point, depth);
        }
    }

    /// Adds `sign` times the column between the polygon and the plane of `base`.
    fn add_column(&self, base: Side, sign: f64, sum: &mut Moments) {
        // The column's height, and the point halfway up it.
        let column = |i: usize| {
            (
                base.depth(self.0[i]),
                self.0[i] - point::Point([0.0, 0.0, 0.5 * base.depth(self.0[i])]),
            )
        };
        for i in 2..self.1 {
            let [(f, a), (g, b), (h, c)] = [0, i - 1, i].map(column);
            let (area, heights) = (sign * 0.5 * (b - a).cross(c - a).0[2], f + g + h);
            let first = a.times(f + heights) + b.times(g + heights) + c.times(h + heights);
            *sum = Moments(
                sum.0 + area * heights * (1.0 / 3.0),
                sum.1 + first.times(area * (1.0 / 12.0)),
            );
        }
    }
}

impl Cell {
    /// With `skips`, a triangle is clipped only to the sides that it crosses.
    #[inline]
    pub fn moments<const N: usize>(
        &self,
        points: &[Point; N],
        triangles: &[[usize; 3]],
        skips: bool,
    ) -> Moments {
        let sides = || self.walls.iter().chain([&self.roof]).enumerate();
        let outside = |point| {
            sides().fold(0, |bits, (k, side)| bits | u8::from(side.depth(point) < 0.0) << k)
        };
        let (codes, roof) =
            (if skips { points.map(outside) } else { [0; N] }, 1 << self.walls.len());
        let [one, other] = &mut [(); 2].map(|()| Polygon([ORIGIN; MOST_VERTICES], 0));
        let (mut polygon, mut spare, mut sum) = (one, other, Moments(0.0, ORIGIN));
        for &[a, b, c] in triangles {
            let (all, any) = (codes[a] & codes[b] & codes[c], codes[a] | codes[b] | codes[c]);
            if all & !roof != 0 {
                continue;
            }
            polygon.0[..3].copy_from_slice(&[points[a], points[b], points[c]]);
            polygon.1 = 3;
            for (_, &wall) in
                self.walls.iter().enumerate().filter(|(k, _)| !skips || any >> k & 1 == 1)
            {
                polygon.clip(wall, spare);
                std::mem::swap(&mut polygon, &mut spare);
            }
            polygon.add_column(Z, 1.0, &mut sum);
            if all & roof == 0 {
                polygon.clip(self.roof, spare);
                spare.add_column(self.roof, -1.0, &mut sum);
            }
        }
        sum
    }
}

/// Upstream's reciprocal, which is 0 for a flat cell.
pub fn reciprocal(x: f64) -> f64 {
    x / (x * x + 1e-100)
}

/// A function of `source`, which may use `point.cuh` and `column.cuh`.
pub fn kernel(gpu: &Cuda, source: &str, function: &str) -> TeamKernel {
    let headers = concat!(include_str!("point.cuh"), include_str!("column.cuh"));
    TeamKernel::new(gpu, format!("{headers}\n#line 1\n{source}"), function)
}

/// The oracle: the moments of the overlap of two boxes, each given by its least and greatest corner.
#[cfg(test)]
pub fn overlap([one, other]: [[Point; 2]; 2]) -> Moments {
    let low = point::Point([0, 1, 2].map(|r| one[0].0[r].max(other[0].0[r])));
    let high = point::Point([0, 1, 2].map(|r| one[1].0[r].min(other[1].0[r])));
    let volume = (high - low).0.iter().map(|side| side.max(0.0)).product();
    Moments(volume, (low + high).times(0.5 * volume))
}
