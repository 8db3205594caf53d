//! Upstream's padded grid of hexahedra. `grid.cuh` is the same on a GPU.

use std::ops::Range;

use teamblas::{Cuda, Result, TeamKernel};

use super::lanes::{Number, Point};
use super::{Data, Vector, fill, side};
use crate::kernel::Counts;

/// `n` real zones and `m` nodes along each axis, with x fastest. A zone has the index of its first corner.
#[derive(Clone, Copy)]
pub struct Grid {
    pub n: usize,
    pub m: usize,
}

impl Grid {
    pub fn new(size: usize) -> Self {
        let n = side(size as f64);
        Self { n, m: n + 4 }
    }

    pub fn zones(self) -> usize {
        self.n.pow(3)
    }

    pub fn nodes(self) -> usize {
        self.m.pow(3)
    }

    /// From a zone to its corner `c`, whose bits are its steps along x, y and z.
    #[inline(always)]
    pub fn corner(self, c: usize) -> usize {
        c % 2 + self.m * (c / 2 % 2 + self.m * (c / 4))
    }

    /// Zones that follow each other in memory, among them padding and zones that wrap round the grid.
    pub fn long_range(self) -> Range<usize> {
        self.corner(7)..(self.n + 2) * self.corner(7) + 1
    }

    /// The long range in pieces that are worth a task.
    pub fn long_runs(self) -> impl Iterator<Item = Range<usize>> {
        const RUN: usize = 1024;
        let all = self.long_range();
        all.clone().step_by(RUN).map(move |start| start..all.end.min(start + RUN))
    }

    /// The rows of real zones.
    pub fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let Self { n, m } = self;
        (0..n * n).map(move |row| 2 + m * (2 + row % n + m * (2 + row / n))).map(move |z| z..z + n)
    }

    pub fn real_zones(self) -> Result<Vector<i64>> {
        fill::collect(self.zones(), self.rows().flatten().map(|zone| zone as i64))
    }

    /// The nodes' x, y and z, and an output.
    pub fn mesh(self) -> Result<Data> {
        let axis = |step: f64, stride| {
            fill::from_fn(self.nodes(), |i| step * (i / stride % self.m) as f64)
        };
        Data::new([
            axis(0.3, 1),
            axis(0.2, self.m),
            axis(0.1, self.m * self.m),
            fill::constant(self.nodes(), 0.0),
        ])
    }

    /// For a kernel on that mesh which does `flops` for each zone of the long range.
    pub fn mesh_counts(self, flops: usize) -> Counts {
        let zones = self.long_range().len();
        Counts {
            size: self.zones(),
            flops: flops * zones,
            bytes_moved: 32 * zones + 24 * self.corner(7),
            bytes_allocated: 32 * self.nodes(),
        }
    }

    #[inline(always)]
    pub fn corners<V: Number>(self, [x, y, z]: [&[f64]; 3], zone: usize) -> [Point<V>; 8] {
        let mut corners = [Point([V::of(0.0); 3]); 8];
        for (c, corner) in corners.iter_mut().enumerate() {
            let node = zone + self.corner(c);
            *corner = Point([V::load(x, node), V::load(y, node), V::load(z, node)]);
        }
        corners
    }
}

/// A function of `source`, which may use `point.cuh` and `grid.cuh`.
pub fn kernel(gpu: &Cuda, source: &str, function: &str) -> TeamKernel {
    let headers = concat!(include_str!("point.cuh"), include_str!("grid.cuh"));
    TeamKernel::new(gpu, format!("{headers}\n#line 1\n{source}"), function)
}

/// The two linear functions on [0, 1], at each of the two Gauss points.
pub const HATS: [[f64; 2]; 2] = [
    [0.788_675_134_594_812_9, 0.211_324_865_405_187_1],
    [0.211_324_865_405_187_1, 0.788_675_134_594_812_9],
];

/// The derivatives of a hexahedron's map along each axis, at the Gauss point nearest to corner `q`.
pub fn jacobian(corners: &[Point<f64>; 8], q: usize) -> [Point<f64>; 3] {
    let factor = |c: usize, axis: usize, r: usize| {
        if axis == r { [-1.0, 1.0][c >> axis & 1] } else { HATS[q >> axis & 1][c >> axis & 1] }
    };
    [0, 1, 2].map(|r| {
        (0..8).fold(Point([0.0; 3]), |sum, c| {
            sum + corners[c].times(factor(c, 0, r) * factor(c, 1, r) * factor(c, 2, r))
        })
    })
}

#[cfg(test)]
pub fn volume_by_quadrature(corners: [Point<f64>; 8]) -> f64 {
    (0..8).map(|q| jacobian(&corners, q)).map(|[a, b, c]| a.dot(b.cross(c)) / 8.0).sum()
}
