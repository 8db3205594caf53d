//! Forms the mass plus curl-curl matrix of the lowest edge element on each zone, and sums its entries.
//!
//! Function `4r + a + 2b` points along axis r, and is a product of hats `a` and `b` along the other two.
//! We use that each has one component, and that each curl is made of two face functions.

#![allow(clippy::needless_range_loop)] // These are the indices of the formulas.

use crate::common::device::{input, number, output, threads};
use crate::common::grid::{self, Grid, HATS};
use crate::common::lanes::{Formula, Number, Point, evaluate};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_EDGE3D", MILLION, 10, |size| Box::new(Edges(Grid::new(size))))];

const SOURCE: &str = include_str!("edge3d.cu");
/// The axes across each axis.
const ACROSS: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];
/// Upstream adds this to a determinant before it divides by it.
const TINY: f64 = 1e-50;

struct Edges(Grid);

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
        use std::array::from_fn;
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

    /// Calls `take` with each entry of the upper triangle.
    #[inline(always)]
    fn entries<V: Number>(&self, p: &[Point<V>; 8], mut take: impl FnMut(usize, usize, V)) {
        let zero = V::of(0.0);
        let mut edges = [p[0]; 12];
        for (i, edge) in edges.iter_mut().enumerate() {
            let start = (i % 2) << ACROSS[i / 4][0] | (i / 2 % 2) << ACROSS[i / 4][1];
            *edge = p[start + (1 << (i / 4))] - p[start];
        }
        let (mut mass, mut metric) = ([[[zero; 8]; 3]; 3], [[[zero; 8]; 3]; 3]);
        for q in 0..8 {
            let mut j = [Point([zero; 3]); 3];
            for i in 0..12 {
                j[i / 4] = j[i / 4] + edges[i].times(V::of(self.values[i][q]));
            }
            let normals = [j[1].cross(j[2]), j[2].cross(j[0]), j[0].cross(j[1])];
            let weight = V::of(0.125) / (j[0].dot(normals[0]).abs() + V::of(TINY));
            for (r, s) in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)] {
                (mass[r][s][q], metric[r][s][q]) =
                    (normals[r].dot(normals[s]) * weight, j[r].dot(j[s]) * weight);
            }
        }
        let mut faces = [[zero; 6]; 6];
        for f in 0..6 {
            for g in f..6 {
                faces[f][g] = integral(&self.faces[f], &self.faces[g], &metric[f / 2][g / 2]);
                faces[g][f] = faces[f][g];
            }
        }
        for i in 0..12 {
            for k in i..12 {
                let mut entry = integral(&self.values[i], &self.values[k], &mass[i / 4][k / 4]);
                for (f, one) in self.curls[i] {
                    for (g, other) in self.curls[k] {
                        entry = entry + faces[f][g] * V::of(one * other);
                    }
                }
                take(i, k, entry);
            }
        }
    }
}

#[inline(always)]
fn integral<V: Number>(one: &[f64; 8], other: &[f64; 8], weights: &[V; 8]) -> V {
    let mut sum = V::of(0.0);
    for q in 0..8 {
        sum = sum + weights[q] * V::of(one[q] * other[q]);
    }
    sum
}

struct SumOfEntries<'a>(Grid, [&'a [f64]; 3], Basis);

impl Formula for SumOfEntries<'_> {
    #[inline(always)]
    fn at<V: Number>(&self, zone: usize) -> V {
        let mut sum = V::of(0.0);
        self.2.entries(
            &twisted(self.0.corners(self.1, zone)),
            #[inline(always)]
            |i, k, entry: V| sum = sum + entry * V::of(if i == k { 1.0 } else { 2.0 }),
        );
        sum
    }
}

impl Kernel for Edges {
    fn counts(&self) -> Counts {
        self.0.mesh_counts(13214)
    }

    fn data(&self) -> Result<Data> {
        self.0.mesh()
    }

    fn plain(&self, data: &mut Data) {
        let ([x, y, z, out], basis) = (slices(&mut data.reals), Basis::new());
        for zone in self.0.long_range() {
            let matrix = basis.plain_matrix(&twisted(self.0.corners([x, y, z], zone)));
            out[zone] = (0..12).map(|i| 2.0 * matrix[i].iter().sum::<f64>() - matrix[i][i]).sum();
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [x, y, z, out] = slices(&mut data.reals);
        clock.repeat(cpu, || {
            evaluate(cpu, &SumOfEntries(self.0, [x, y, z], Basis::new()), out, self.0.long_runs())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x, y, z, out], kernel) =
            (arrays(&mut data.reals), grid::kernel(gpu, SOURCE, "sum_entries"));
        let count = self.0.long_range().len();
        // SAFETY: each zone of the long range goes to one thread, and its corners are nodes.
        clock.repeat(gpu, || unsafe {
            kernel.launch(
                threads(count),
                [number(self.0.n), input(x), input(y), input(z), output(out)],
            )
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[3].as_slice())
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
        let mut upper = [[0.0; 12]; 12];
        match variant {
            Variant::BaseSeq => upper = Basis::new().plain_matrix(p),
            Variant::Rayon(_) => Basis::new().entries(p, |i, k, entry| upper[i][k] = entry),
            Variant::Cuda(gpu) => {
                let source = SOURCE.to_owned()
                    + "__device__ void form(auto&, auto p, auto a) { entries((const Point*)p.data, [&](int i, int k, f64 x) { a[12 * i + k] = x; }); }";
                let (p, mut a) = (
                    Array::from_slice(gpu, p.map(|p| p.0).as_flattened(), [24])?,
                    Array::zeros(gpu, [144])?,
                );
                // SAFETY: the one thread reads 8 points and writes within 12 x 12 entries.
                unsafe {
                    grid::kernel(gpu, &source, "form")
                        .launch(threads(1), [input(&p), output(&mut a)])
                }?;
                a.copy_to_slice(upper.as_flattened_mut())?;
            }
        }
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
            run(variant, &Edges(grid), &mut perturbed(&Edges(grid), 1.0, 0.005)?)?;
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
