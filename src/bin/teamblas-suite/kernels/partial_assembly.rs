//! The actions of element matrices that are never formed. An element has P functions and Q points along each axis.

use crate::common::prelude::*;
use crate::common::tensor::{self, along_x, along_y, along_z, cubes, flat, fused, tables};

pub const ENTRIES: &[Entry] = &[
    Entry::new("Apps_MASS3DPA", 512_000, 50, mass),
    Entry::new("Apps_MASSVEC3DPA", 421_848, 50, vector_mass),
    Entry::new("Apps_CONVECTION3DPA", 421_875, 50, convection),
    Entry::new("Apps_DIFFUSION3DPA", 421_875, 50, diffusion),
];

/// Those of all but MASS3DPA.
const P: usize = 3;
const Q: usize = 4;

/// Its arrays are its tables, the weights at the points, the field and the result.
struct Action {
    size: usize,
    /// For one element: its share of the size, and upstream's flops.
    each: [usize; 2],
    /// The rows and columns of each table, and the bytes that upstream counts for them all.
    tables: (&'static [[usize; 2]], usize),
    /// The shapes of an element's weights and field.
    shapes: [&'static [usize]; 2],
    /// Whether it adds to the result, or else overwrites that.
    adds: bool,
    record: for<'c> fn(&[Value<'c>], Value<'c>, Value<'c>) -> Value<'c>,
    plain: fn(&mut Data),
}

fn mass(size: usize) -> Box<dyn Kernel> {
    Box::new(Action {
        size,
        each: [64, 5069],
        tables: (&[[5, 4]], 320),
        shapes: [&[5; 3], &[4; 3]],
        adds: true,
        record: |b, w, x| fused::mass(b[0], w, x),
        plain: |data| {
            let [b, w, x, y] = slices(&mut data.reals);
            let b = tables::<5, 4>(b);
            for ((w, x), y) in w.chunks(125).zip(cubes(x)).zip(cubes(y)) {
                tensor::add(y, tensor::mass(&b, w, x));
            }
        },
    })
}

/// The field has three components.
fn vector_mass(size: usize) -> Box<dyn Kernel> {
    Box::new(Action {
        size,
        each: [192, 5520],
        tables: (&[[Q, P]], 96),
        shapes: [&[Q; 3], &[3, P, P, P]],
        adds: false,
        record: |b, w, x| fused::mass(b[0], w, x),
        plain: |data| {
            let [b, w, x, y] = slices(&mut data.reals);
            let b = tables::<Q, P>(b);
            for (i, (x, y)) in cubes(x).iter().zip(cubes(y)).enumerate() {
                *y = tensor::mass(&b, &w[i / 3 * Q.pow(3)..][..Q.pow(3)], x);
            }
        },
    })
}

/// Velocity · gradient. The tables are the values, the test functions and the slopes.
fn convection(size: usize) -> Box<dyn Kernel> {
    Box::new(Action {
        size,
        each: [27, 3683],
        tables: (&[[Q, P], [P, Q], [Q, P]], 288),
        shapes: [&[3, Q, Q, Q], &[P; 3]],
        adds: true,
        record: |tables, w, x| {
            let [dx, dy, dz] = fused::gradient(tables[0], tables[2], x);
            let at_points = w.index(0, 0) * dx + w.index(0, 1) * dy + w.index(0, 2) * dz;
            fused::along_all(tables[1], at_points)
        },
        plain: |data| {
            let [b, t, g, w, x, y] = slices(&mut data.reals);
            let (b, g, t) = (tables::<Q, P>(b).0, tables(g).0, tables::<P, Q>(t).0);
            let velocities = w.as_chunks::<{ Q.pow(3) }>().0.as_chunks().0;
            for (([u, v, w], x), y) in velocities.iter().zip(cubes(x)).zip(cubes(y)) {
                let mut gradient = tensor::gradient(&b, &g, x);
                let [dx, dy, dz] = gradient.each_mut().map(flat);
                (0..Q.pow(3)).for_each(|q| dx[q] = u[q] * dx[q] + v[q] * dy[q] + w[q] * dz[q]);
                tensor::add(y, tensor::along_all(&t, &gradient[0]));
            }
        },
    })
}

/// The coefficient at each point is symmetric.
fn diffusion(size: usize) -> Box<dyn Kernel> {
    /// Where each of its entries lies among its six.
    const SYMMETRIC: [[usize; 3]; 3] = [[0, 1, 2], [1, 3, 4], [2, 4, 5]];
    Box::new(Action {
        size,
        each: [27, 5199],
        tables: (&[[Q, P]; 2], 192),
        shapes: [&[6, Q, Q, Q], &[P; 3]],
        adds: true,
        record: |tables, w, x| {
            let (b, g) = (tables[0], tables[1]);
            let [dx, dy, dz] = fused::gradient(b, g, x);
            let rows = SYMMETRIC.map(|row| row.map(|entry| w.index(0, entry)));
            let flux = rows.map(|[wx, wy, wz]| wx * dx + wy * dy + wz * dz);
            let [fx, fy, fz] = [(0, b, b), (1, b, g), (2, g, b)]
                .map(|(r, z, y)| flux[r].contract(0, z.t()).contract(1, y.t()));
            fx.contract(2, g.t()) + (fy + fz).contract(2, b.t())
        },
        plain: |data| {
            let [b, g, w, x, y] = slices(&mut data.reals);
            let ((b, bt), (g, gt)) = (tables::<Q, P>(b), tables::<Q, P>(g));
            let coefficients = w.as_chunks::<{ Q.pow(3) }>().0.as_chunks::<6>().0;
            for ((w, x), y) in coefficients.iter().zip(cubes(x)).zip(cubes(y)) {
                let mut flux = tensor::gradient(&b, &g, x);
                let [dx, dy, dz] = flux.each_mut().map(flat);
                for q in 0..Q.pow(3) {
                    [dx[q], dy[q], dz[q]] = SYMMETRIC
                        .map(|[r, s, t]| w[r][q] * dx[q] + w[s][q] * dy[q] + w[t][q] * dz[q]);
                }
                tensor::add(y, along_x(&gt, &along_y(&bt, &along_z(&bt, &flux[0]))));
                tensor::add(y, along_x(&bt, &along_y(&gt, &along_z(&bt, &flux[1]))));
                tensor::add(y, along_x(&bt, &along_y(&bt, &along_z(&gt, &flux[2]))));
            }
        },
    })
}

impl Action {
    fn elements(&self) -> usize {
        items(self.size, self.each[0])
    }

    /// Those of the weights and of the field.
    fn lens(&self) -> [usize; 2] {
        self.shapes.map(|shape| self.elements() * shape.iter().product::<usize>())
    }

    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        let (chain, (stored, others)) =
            (Chain::new(), data.reals.split_at_mut(self.tables.0.len()));
        let tables =
            stored.iter().zip(self.tables.0).map(|(own, &sides)| fused::table(&chain, own, sides));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let result = (self.record)(
            &tables,
            chain.input("w", self.shapes[0]),
            chain.input("x", self.shapes[1]),
        );
        if self.adds {
            chain.add_to("y", result)
        } else {
            chain.output("y", result)
        }
        let ([w, x, y], [weights, field]) =
            (arrays(others), self.shapes.map(|shape| (self.elements(), shape)));
        let (kernel, w, x) =
            (chain.compile(exec)?, w.view().reshape(weights)?, x.view().reshape(field)?);
        clock.repeat(exec, || kernel.run([w.into(), x.into(), y.view_mut().reshape(field)?.into()]))
    }
}

impl Kernel for Action {
    fn counts(&self) -> Counts {
        let ([size, flops], [weights, field]) =
            (self.each.map(|own| own * self.elements()), self.lens());
        let bytes_allocated = 8 * (weights + 2 * field) + self.tables.1;
        let bytes_moved = bytes_allocated + if self.adds { 8 * field } else { 0 };
        Counts { size, flops, bytes_moved, bytes_allocated }
    }

    fn data(&self) -> Result<Data> {
        let tables = Vec::from_iter(self.tables.0.iter().map(|[rows, cols]| rows * cols));
        tensor::data(&tables, self.lens()[0], self.lens()[1])
    }

    fn plain(&self, data: &mut Data) {
        (self.plain)(data)
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[self.tables.0.len() + 2].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::tensor::dense::{add_action, derivative};
    use crate::kernel::Variant;
    use crate::testing::*;

    fn both_masses_are_dense_matrices(variant: &Variant) -> Result<()> {
        let [[b, w, x, mut y], [.., found]] = run_on_random(variant, &*mass(19 * 64))?;
        for ((w, x), y) in w.chunks(125).zip(x.chunks(64)).zip(y.chunks_mut(64)) {
            add_action([4, 5], [&b; 3], w, [&b; 3], x, y);
        }
        assert_close(&found, &y);

        let [[b, w, x, _], [.., found]] = run_on_random(variant, &*vector_mass(29 * 192))?;
        let mut expected = vec![0.0; x.len()];
        for (i, (x, y)) in x.chunks(27).zip(expected.chunks_mut(27)).enumerate() {
            add_action([P, Q], [&b; 3], &w[i / 3 * 64..], [&b; 3], x, y);
        }
        assert_close(&found, &expected);
        Ok(())
    }

    fn convection_and_diffusion_are_too(variant: &Variant) -> Result<()> {
        let [[b, t, g, w, x, mut y], [.., found]] = run_on_random(variant, &*convection(37 * 27))?;
        let test: [_; P * Q] = std::array::from_fn(|i| t[i % Q * P + i / Q]);
        for ((w, x), y) in w.chunks(192).zip(x.chunks(27)).zip(y.chunks_mut(27)) {
            for s in 0..3 {
                add_action([P, Q], [&test; 3], &w[64 * s..], derivative(&b, &g, s), x, y);
            }
        }
        assert_close(&found, &y);

        let [[b, g, w, x, mut y], [.., found]] = run_on_random(variant, &*diffusion(21 * 27))?;
        for ((w, x), y) in w.chunks(384).zip(x.chunks(27)).zip(y.chunks_mut(27)) {
            for (w, (r, s)) in w.chunks(64).zip([(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]) {
                for &(r, s) in &[(r, s), (s, r)][usize::from(r == s)..] {
                    add_action([P, Q], derivative(&b, &g, r), w, derivative(&b, &g, s), x, y);
                }
            }
        }
        assert_close(&found, &y);
        Ok(())
    }
    on_every_variant!(both_masses_are_dense_matrices, convection_and_diffusion_are_too);
}
