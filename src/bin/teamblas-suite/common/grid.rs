//! Upstream's padded grid of hexahedra.

use std::ops::Range;

use super::point::Point;
use super::prelude::*;
use super::side;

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

    /// From the first real zone to the last.
    pub fn real_range(self) -> Range<usize> {
        2 * self.corner(7)..(self.n + 1) * self.corner(7) + 1
    }

    /// The rows of real zones.
    pub fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let Self { n, m } = self;
        (0..n * n).map(move |row| 2 + m * (2 + row % n + m * (2 + row / n))).map(move |z| z..z + n)
    }

    /// Gives a recipe the list of real zones.
    pub fn list_zones(self, k: &mut Recipe) {
        k.list(self.zones(), move || {
            fill::collect(self.zones(), self.rows().flatten().map(|zone| zone as i64))
        });
    }

    /// The kernel that gives each zone of the long range a function of its corners, for which upstream counts so many
    /// flops. `fused` is that function for a chain, and `plain` for plain loops.
    pub fn on_corners(
        self,
        flops: usize,
        fused: impl for<'c> Fn([Point<Value<'c>>; 8]) -> Value<'c> + Sync + 'static,
        plain: impl Fn([Point<f64>; 8]) -> f64 + Sync + 'static,
    ) -> Box<dyn Kernel> {
        let zones = self.long_range().len();
        let mut k = Recipe::new(self.zones(), flops * zones, 32 * zones + 24 * self.corner(7));
        let axes = [(0.3, 1), (0.2, self.m), (0.1, self.m * self.m)].map(|(step, stride)| {
            k.array(self.nodes(), move |len, _| {
                fill::from_fn(len, |i| step * (i / stride % self.m) as f64)
            })
        });
        let [out] = k.zeros(self.nodes());
        k.pass(self.long_range(), move |p| {
            p.write(
                out,
                fused(std::array::from_fn(|c| {
                    Point(axes.map(|axis| p.at(axis, self.corner(c) as isize)))
                })),
            )
        });
        k.check([out]);
        k.plain(move |[x, y, z, out], []| {
            self.long_range().for_each(|zone| out[zone] = plain(self.corners([x, y, z], zone)))
        })
    }

    #[inline(always)]
    pub fn corners(self, [x, y, z]: [&[f64]; 3], zone: usize) -> [Point<f64>; 8] {
        std::array::from_fn(|c| zone + self.corner(c))
            .map(|node| Point([x[node], y[node], z[node]]))
    }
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
