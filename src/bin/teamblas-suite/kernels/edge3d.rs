//! Forms the mass plus curl-curl matrix of the lowest edge element on each zone, and sums its entries.
//!
//! Function `4r + a + 2b` points along axis r, and is a product of hats `a` and `b` along the other two.
//! We use that each has one component, and that each curl is made of two face functions.

#![allow(clippy::needless_range_loop)] // These are the indices of the formulas.

use std::array::from_fn;

use crate::common::grid::{self, Grid, HATS};
use crate::common::point::Point;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_EDGE3D", MILLION, 10, |size| edges(Grid::new(size)))];

/// The axes across each axis.
const ACROSS: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];
/// Upstream adds this to a determinant before it divides by it.
const TINY: f64 = 1e-50;

fn edges(grid: Grid) -> Box<dyn Kernel> {
    let basis = Basis::new();
    let plain = move |corners| {
        let matrix = basis.plain_matrix(&twisted(corners));
        (0..12).map(|i| 2.0 * matrix[i].iter().sum::<f64>() - matrix[i][i]).sum()
    };
    grid.on_corners(13214, |corners| sum_of_entries(twisted(corners)), plain)
}

fn sum_of_entries(corners: [Point<Value>; 8]) -> Value {
    let mut sum = None;
    Basis::new()
        .entries(&corners, |i, k, entry| add_to(&mut sum, entry, if i == k { 1.0 } else { 2.0 }));
    sum.expect("there are entries")
}

fn add_to<'c>(sum: &mut Option<Value<'c>>, term: Value<'c>, factor: f64) {
    *sum = Some(sum.map_or_else(
        || if factor == 1.0 { term } else { term * factor },
        |sum| term.mul_add(factor, sum),
    ));
}

fn combination<'c>(terms: impl IntoIterator<Item = (Value<'c>, f64)>) -> Value<'c> {
    let mut sum = None;
    terms.into_iter().for_each(|(term, factor)| add_to(&mut sum, term, factor));
    sum.expect("there are terms")
}

/// Upstream takes the corners in an order that twists the element.
#[inline(always)]
fn twisted<V: Copy>(p: [V; 8]) -> [V; 8] {
    [p[0], p[1], p[3], p[2], p[4], p[5], p[7], p[6]]
}

/// What does not depend on the zone.
struct Basis {
    /// Each function's one component at each point.
    values: [[f64; 8]; 12],
    /// The two face functions of each curl, with their signs. Face `2t + b` is hat `b` along axis t.
    curls: [[(usize, f64); 2]; 12],
    faces: [[f64; 8]; 6],
}

impl Basis {
    fn new() -> Self {
        let faces: [[f64; 8]; 6] = from_fn(|face| from_fn(|q| HATS[q >> (face / 2) & 1][face % 2]));
        let curls = from_fn(|i| {
            let ([u, v], a, b, turn) = (ACROSS[i / 4], i % 2, i / 2 % 2, [-1.0, 1.0, -1.0][i / 4]);
            [(2 * v + b, [-turn, turn][a]), (2 * u + a, [turn, -turn][b])]
        });
        Self {
            values: curls.map(|[(f, _), (g, _)]| from_fn(|q| faces[f][q] * faces[g][q])),
            curls,
            faces,
        }
    }

    /// The upper triangle, from the mapped functions and curls at each point.
    fn plain_matrix(&self, corners: &[Point<f64>; 8]) -> [[f64; 12]; 12] {
        let mut matrix = [[0.0; 12]; 12];
        for q in 0..8 {
            let j = grid::jacobian(corners, q);
            let normals = [j[1].cross(j[2]), j[2].cross(j[0]), j[0].cross(j[1])];
            let weight = 0.125 / (j[0].dot(normals[0]).abs() + TINY);
            let values: [_; 12] = std::array::from_fn(|i| normals[i / 4].times(self.values[i][q]));
            let curls = self
                .curls
                .map(|pair| pair.map(|(f, sign)| j[f / 2].times(sign * self.faces[f][q])))
                .map(|[a, b]| a + b);
            for i in 0..12 {
                for k in i..12 {
                    matrix[i][k] += weight * (values[i].dot(values[k]) + curls[i].dot(curls[k]));
                }
            }
        }
        matrix
    }

    /// Calls `take` with each entry of the upper triangle. A chain drops the steps of the lower one, and merges equal ones.
    fn entries<'c>(
        &self,
        p: &[Point<Value<'c>>; 8],
        mut take: impl FnMut(usize, usize, Value<'c>),
    ) {
        let edges: [_; 12] = from_fn(|i| {
            let start = (i % 2) << ACROSS[i / 4][0] | (i / 2 % 2) << ACROSS[i / 4][1];
            p[start + (1 << (i / 4))] - p[start]
        });
        let at_points: [_; 8] = from_fn(|q| {
            let j: [_; 3] = from_fn(|r| {
                Point(from_fn(|axis| {
                    combination((4 * r..4 * r + 4).map(|i| (edges[i].0[axis], self.values[i][q])))
                }))
            });
            let normals = [j[1].cross(j[2]), j[2].cross(j[0]), j[0].cross(j[1])];
            let weight = 0.125 / (j[0].dot(normals[0]).abs() + TINY);
            [normals, j]
                .map(|vectors| vectors.map(|one| vectors.map(|other| one.dot(other) * weight)))
        });
        // Sums over the points an axis at a time, so that entries share their inner sums. Each face function brings a hat.
        let integral = |which: usize, [r, s]: [usize; 2], faces: &[usize]| {
            let mut axes = [0, 1, 2];
            axes.sort_by_key(|&axis| faces.iter().filter(|&face| face / 2 == axis).count());
            let mut sums: [_; 8] = from_fn(|q| at_points[q][which][r][s]);
            for axis in axes {
                let hats = |side: usize| {
                    faces
                        .iter()
                        .filter(|&face| face / 2 == axis)
                        .map(|face| HATS[side][face % 2])
                        .product()
                };
                let term =
                    |q: usize, side: usize| (sums[q & !(1 << axis) | side << axis], hats(side));
                sums = from_fn(|q| combination([term(q, 0), term(q, 1)]));
            }
            sums[0]
        };
        let faces: [[_; 6]; 6] = from_fn(|f| from_fn(|g| integral(1, [f / 2, g / 2], &[f, g])));
        for i in 0..12 {
            for k in i..12 {
                let ([(a, _), (b, _)], [(c, _), (d, _)]) = (self.curls[i], self.curls[k]);
                let curls = self.curls[i].into_iter().flat_map(|(f, one)| {
                    self.curls[k].map(|(g, other)| (faces[f.min(g)][f.max(g)], one * other))
                });
                let mass = integral(0, [i / 4, k / 4], &[a, b, c, d]);
                take(i, k, combination([(mass, 1.0)].into_iter().chain(curls)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use teamblas::Array;

    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    /// The definition: Δ W Γ⁻¹ Wᵀ + K Γ Kᵀ / Δ, with the curls by differences, which are exact here.
    fn definition(p: &[Point<f64>; 8]) -> [[f64; 12]; 12] {
        let function = |i: usize, at: [f64; 3]| {
            let hat = |side: usize, axis: usize| [1.0 - at[axis], at[axis]][side];
            [0, 1, 2].map(|r| {
                f64::from(r == i / 4) * hat(i % 2, ACROSS[r][0]) * hat(i / 2 % 2, ACROSS[r][1])
            })
        };
        let mut matrix = [[0.0; 12]; 12];
        for q in 0..8 {
            let (j, at) = (grid::jacobian(p, q), [0, 1, 2].map(|axis| HATS[q >> axis & 1][1]));
            let (gamma, delta) =
                (j.map(|r| Point(j.map(|s| r.dot(s)))), j[0].dot(j[1].cross(j[2])).abs());
            let inverse = [0, 1, 2]
                .map(|r| gamma[(r + 1) % 3].cross(gamma[(r + 2) % 3]).times(delta.powi(-2)));
            let slope = |i, axis: usize, r: usize| {
                function(i, std::array::from_fn(|s| at[s] + f64::from(s == axis)))[r]
                    - function(i, at)[r]
            };
            let curl = |i| {
                [0, 1, 2].map(|r| {
                    slope(i, (r + 1) % 3, (r + 2) % 3) - slope(i, (r + 2) % 3, (r + 1) % 3)
                })
            };
            let form = |x, rows: [Point<f64>; 3], y| {
                Point(x).dot(Point(rows.map(|row| row.dot(Point(y)))))
            };
            for (i, k) in (0..144).map(|e| (e / 12, e % 12)) {
                matrix[i][k] += (delta * form(function(i, at), inverse, function(k, at))
                    + form(curl(i), gamma, curl(k)) / delta)
                    / 8.0;
            }
        }
        matrix
    }

    fn matrix(variant: &Variant, p: &[Point<f64>; 8]) -> Result<Vec<f64>> {
        fn by_chain(exec: &impl Executor, p: &[Point<f64>; 8]) -> Result<[[f64; 12]; 12]> {
            let (chain, mut upper) = (Chain::new(), [[0.0; 12]; 12]);
            let corners = chain.input("corners", [8, 3]);
            let mut entries = [chain.constant(&[0.0], []); 144];
            let points = from_fn(|c| Point(from_fn(|axis| corners.index(0, c).index(0, axis))));
            Basis::new().entries(&points, |i, k, entry| entries[12 * i + k] = entry);
            chain.output("upper", chain.stack(0, entries));
            let p = Array::from_slice(exec, p.map(|p| p.0).as_flattened(), [8, 3])?;
            let mut found = Array::<f64, _, _>::zeros(exec, [144])?;
            chain.compile(exec)?.run([p.view().into(), found.view_mut().into()])?;
            found.copy_to_slice(upper.as_flattened_mut()).map(|()| upper)
        }
        let upper = match variant {
            Variant::BaseSeq => Basis::new().plain_matrix(p),
            Variant::Rayon(cpu) => by_chain(cpu, p)?,
            Variant::Cuda(gpu) => by_chain(gpu, p)?,
        };
        Ok((0..144).map(|e| upper[(e / 12).min(e % 12)][(e / 12).max(e % 12)]).collect())
    }

    fn forms_the_whole_matrix(variant: &Variant) -> Result<()> {
        let mut next = random(2);
        let p = std::array::from_fn(|c| {
            Point([0, 1, 2].map(|axis| (c >> axis & 1) as f64 + 0.2 * next()))
        });
        let found = matrix(variant, &p)?;
        assert_close(&found, definition(&p).as_flattened());

        // A constant field has no curl, and its mass is its square times the volume.
        let field = Point([0.3, -0.8, 0.5]);
        let along = |i: usize| {
            let start = (i % 2) << ACROSS[i / 4][0] | (i / 2 % 2) << ACROSS[i / 4][1];
            field.dot(p[start + (1 << (i / 4))] - p[start])
        };
        let energy = (0..144).map(|e| along(e / 12) * found[e] * along(e % 12)).sum();
        assert_close(&[energy], &[field.dot(field) * grid::volume_by_quadrature(p)]);
        Ok(())
    }

    fn sums_it_on_twisted_zones(variant: &Variant) -> Result<()> {
        let grid = Grid::new(8);
        let [[x, y, z, mut expected], [.., found]] =
            run(variant, &*edges(grid), &mut perturbed(&*edges(grid), 1.0, 0.005)?)?;
        for zone in grid.long_range() {
            expected[zone] =
                definition(&twisted(grid.corners([&x, &y, &z], zone))).as_flattened().iter().sum();
        }
        // A twisted zone is nearly flat at some points.
        approx::assert_relative_eq!(found[..], expected[..], max_relative = 1e-7);
        Ok(())
    }
    on_every_variant!(forms_the_whole_matrix, sums_it_on_twisted_zones);
}
