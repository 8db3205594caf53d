//! Discontinuous Galerkin of degree 3 on a periodic unit cube of equal cells. The nodes are the quadrature points too.

use teamblas::{Chain, Executor, IndexMap, Result};

use crate::basis::tabulate;
use crate::gas::{checked, flux, upwind};

/// The nodes along a side of a cell.
pub const N: usize = 4;
/// The state at each node of a cell.
pub const CELL: [usize; 4] = [N, N, N, 5];

/// The Gauss-Lobatto rule on the interval from 0 to 1.
pub const NODES: [f64; N] = [0.0, 0.276_393_202_250_021, 0.723_606_797_749_979, 1.0];
pub const WEIGHTS: [f64; N] = [1.0 / 12.0, 5.0 / 12.0, 5.0 / 12.0, 1.0 / 12.0];

/// From the fluxes at the nodes of a line to their part in the rates of change there, for a cell of width 1.
pub fn weak_derivative() -> [[f64; N]; N] {
    let slopes = tabulate(&NODES, &NODES).1;
    std::array::from_fn(|i| std::array::from_fn(|k| WEIGHTS[k] * slopes[k * N + i] / WEIGHTS[i]))
}

/// One stage of a Runge-Kutta method: `new = start + blend * (u + step * rate(u) - start)`, where the `step` is the
/// time step over the width of a cell.
pub fn stage() -> Chain<f64> {
    let chain = Chain::new();
    let (start, u) = (chain.input("start", CELL), chain.input("u", CELL).map(3, checked));
    let (blend, step) = (chain.scalar("blend"), chain.scalar("step"));
    let derivative = chain.constant(weak_derivative().as_flattened(), [N, N]);

    let [x, y, z] = [0, 1, 2].map(|axis| {
        let (inside, mut across) = (u.step_by(axis, N as isize - 1), [1; 3]);
        across[axis] = 2;
        let outside = chain.gather(["across x", "across y", "across z"][axis], inside.shape());
        let normals = chain.constant(&[-1.0, 1.0], across);
        let lifted = chain.map([inside, outside, normals], 3, |at| {
            upwind(at, axis) * (at[2] * (-1.0 / WEIGHTS[0]))
        });
        let [first, last] = [0, 1].map(|side| lifted.slice(axis, side..side + 1));
        let faces = chain.concat(axis, [first.pad(axis, 0, N - 2), last]);
        u.map(3, |state| flux(state, axis)).contract(axis, derivative) + faces
    });
    chain.output("new", start + blend * (u + step * (x + y + z) - start));
    chain
}

/// For each node on the two faces of each cell across an axis, the node of the next cell that lies at the same place.
/// The cube has so many cells along a `side`.
pub fn neighbours(side: usize, axis: usize) -> Vec<usize> {
    let mut face = [N; 3];
    face[axis] = 2;
    let opposite = |(mut cell, mut node): ([usize; 3], [usize; 3])| {
        (cell[axis], node[axis]) = match node[axis] {
            0 => ((cell[axis] + side - 1) % side, N - 1),
            _ => ((cell[axis] + 1) % side, 0),
        };
        let number = |[i, j, k]: [usize; 3], len: usize| (i * len + j) * len + k;
        number(cell, side) * N.pow(3) + number(node, N)
    };
    grid([side; 3])
        .flat_map(|cell| grid(face).map(move |node| (cell, node)))
        .map(opposite)
        .collect()
}

/// The [`neighbours`] across each axis.
pub fn face_maps<E: Executor>(exec: &E, side: usize) -> Result<[IndexMap<E::Memory>; 3]> {
    let cells = side.pow(3);
    let map = |axis, face: [usize; 3]| {
        IndexMap::new(exec, &neighbours(side, axis), (cells, face), cells * N.pow(3))
    };
    Ok([map(0, [2, N, N])?, map(1, [N, 2, N])?, map(2, [N, N, 2])?])
}

/// All indices of an array of this shape, in row-major order.
pub fn grid([a, b, c]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..a * b * c).map(move |e| [e / (b * c), e / c % b, e % c])
}
