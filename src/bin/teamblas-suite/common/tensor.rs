//! Tensor-product elements with P functions and Q points along each axis. The last axis is x.

use teamblas::Result;

use super::{Data, Vector, fill};

pub type Cube<const Z: usize, const Y: usize, const X: usize> = [[[f64; X]; Y]; Z];
pub type Table<const ROWS: usize, const COLS: usize> = [[f64; COLS]; ROWS];

/// Upstream's arrays, by their lengths. The tables, the weights and the field hold ones, and the result zeros.
///
/// The tables' ones differ in their last bits. A chain never computes a sum twice, so with equal rows it would do less work
/// than for any real basis.
pub fn data(tables: &[usize], weights: usize, field: usize) -> Result<Data> {
    let mut nudges = (1_u32..).map(|k| f64::from(k * k) * f64::EPSILON);
    let tables =
        tables.iter().map(|&len| fill::collect(len, nudges.by_ref().map(|nudge| 1.0 + nudge)));
    Data::new(
        tables.chain(
            [(weights, 1.0), (field, 1.0), (field, 0.0)].map(|(len, x)| fill::constant(len, x)),
        ),
    )
}

pub fn cubes<const N: usize>(values: &mut [f64]) -> &mut [Cube<N, N, N>] {
    values.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0
}

pub fn flat<const Z: usize, const Y: usize, const X: usize>(
    cube: &mut Cube<Z, Y, X>,
) -> &mut [f64] {
    cube.as_flattened_mut().as_flattened_mut()
}

/// A table that is stored by columns, and its transpose.
pub fn tables<const ROWS: usize, const COLS: usize>(
    stored: &[f64],
) -> (Table<ROWS, COLS>, Table<COLS, ROWS>) {
    use std::array::from_fn;
    (from_fn(|i| from_fn(|j| stored[j * ROWS + i])), from_fn(|j| from_fn(|i| stored[j * ROWS + i])))
}

/// Defines the product of a J x K table with one axis of a cube.
macro_rules! along {
    ($name:ident: $given:ty => $result:ty, |$a:ident, $b:ident, $j:ident, $k:ident| $([$to:ident])+, $([$from:ident])+) => {
        #[inline]
        #[allow(clippy::needless_range_loop)]
        pub fn $name<const A: usize, const B: usize, const J: usize, const K: usize>(table: &Table<J, K>, cube: &$given) -> $result {
            let mut result: $result = [[[0.0; _]; _]; _];
            for $a in 0..A {
                for $b in 0..B {
                    for $j in 0..J {
                        for $k in 0..K {
                            result$([$to])+ += table[$j][$k] * cube$([$from])+;
                        }
                    }
                }
            }
            result
        }
    };
}
along!(along_x: Cube<A, B, K> => Cube<A, B, J>, |a, b, j, k| [a][b][j], [a][b][k]);
along!(along_y: Cube<A, K, B> => Cube<A, J, B>, |a, b, j, k| [a][j][b], [a][k][b]);
along!(along_z: Cube<K, A, B> => Cube<J, A, B>, |a, b, j, k| [j][a][b], [k][a][b]);

pub fn along_all<const J: usize, const K: usize>(
    table: &Table<J, K>,
    cube: &Cube<K, K, K>,
) -> Cube<J, J, J> {
    along_z(table, &along_y(table, &along_x(table, cube)))
}

/// The derivatives along x, y and z at the points.
pub fn gradient<const Q: usize, const P: usize>(
    b: &Table<Q, P>,
    g: &Table<Q, P>,
    u: &Cube<P, P, P>,
) -> [Cube<Q, Q, Q>; 3] {
    let (bu, gu) = (along_x(b, u), along_x(g, u));
    [along_z(b, &along_y(b, &gu)), along_z(b, &along_y(g, &bu)), along_z(g, &along_y(b, &bu))]
}

/// The action of one element's mass matrix.
pub fn mass<const Q: usize, const P: usize>(
    (b, bt): &(Table<Q, P>, Table<P, Q>),
    weights: &[f64],
    u: &Cube<P, P, P>,
) -> Cube<P, P, P> {
    let mut at_points = along_all(b, u);
    flat(&mut at_points).iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
    along_all(bt, &at_points)
}

pub fn add<const N: usize>(target: &mut Cube<N, N, N>, mut terms: Cube<N, N, N>) {
    flat(target).iter_mut().zip(flat(&mut terms)).for_each(|(sum, term)| *sum += *term);
}

/// The same steps, as parts of a chain.
pub mod fused {
    use teamblas::{Chain, Memory, Result};

    use super::Vector;
    use crate::common::prelude::Value;

    /// A table that is stored by columns. Its values are compiled in.
    pub fn table<'c>(
        chain: &'c Chain<f64>,
        stored: &Vector<f64, impl Memory>,
        [rows, cols]: [usize; 2],
    ) -> Result<Value<'c>> {
        Ok(chain.constant(&stored.to_vec()?, [cols, rows]).t())
    }

    /// Along each of the last three axes. The contiguous one goes while the cube is smallest.
    pub fn along_all<'c>(table: Value<'c>, cube: Value<'c>) -> Value<'c> {
        let (z, shape) = (cube.shape().len() - 3, table.shape());
        let order = if shape[0] > shape[1] { [z + 2, z + 1, z] } else { [z, z + 1, z + 2] };
        order.into_iter().fold(cube, |cube, axis| cube.contract(axis, table))
    }

    pub fn gradient<'c>(b: Value<'c>, g: Value<'c>, u: Value<'c>) -> [Value<'c>; 3] {
        let (bu, gu) = (u.contract(2, b), u.contract(2, g));
        [(gu, b, b), (bu, g, b), (bu, b, g)].map(|(u, y, z)| u.contract(1, y).contract(0, z))
    }

    pub fn mass<'c>(b: Value<'c>, weights: Value<'c>, u: Value<'c>) -> Value<'c> {
        along_all(b.t(), along_all(b, u) * weights)
    }
}

/// The oracle: explicit Kronecker products of tables that are stored as `[function, point]`.
#[cfg(test)]
pub mod dense {
    /// Entry (point, node) of the product of the tables for x, y and z.
    pub fn entry([p, q]: [usize; 2], tables: [&[f64]; 3], point: usize, node: usize) -> f64 {
        let digit = |index: usize, base: usize, axis: usize| index / base.pow(axis as u32) % base;
        (0..3).map(|axis| tables[axis][digit(node, p, axis) * q + digit(point, q, axis)]).product()
    }

    /// Adds `leftᵀ · diag(weights) · right · x` to `y`.
    pub fn add_action(
        sizes: [usize; 2],
        left: [&[f64]; 3],
        weights: &[f64],
        right: [&[f64]; 3],
        x: &[f64],
        y: &mut [f64],
    ) {
        for (point, weight) in weights.iter().enumerate().take(sizes[1].pow(3)) {
            let value: f64 =
                x.iter().enumerate().map(|(node, x)| entry(sizes, right, point, node) * x).sum();
            for (node, y) in y.iter_mut().enumerate() {
                *y += entry(sizes, left, point, node) * weight * value;
            }
        }
    }

    /// The tables of the derivative along one axis.
    pub fn derivative<'a>(b: &'a [f64], g: &'a [f64], axis: usize) -> [&'a [f64]; 3] {
        [0, 1, 2].map(|other| if other == axis { g } else { b })
    }
}
