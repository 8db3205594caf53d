//! Jacobians, their inverses and the element matrices, each in one batched call.

use std::fmt;

use anyhow::{Result, bail};
use teamblas::{
    Array, Chain, Executor, Failure, GemmPlan, IndexMap, Memory, Static, gemm, gemv, integrate,
    invert_with_determinant,
};

use crate::mesh::Mesh;

pub type Vector<M> = Array<f64, Static<1>, M>;

/// What the integrals need at each point of each cell.
pub struct Geometry<M: Memory> {
    /// The quadrature weight times the determinant of the Jacobian.
    measures: Array<f64, Static<1>, M>,
    /// The inverse of the Jacobian.
    inverses: Array<f64, Static<2>, M>,
    /// The kernel that made the Jacobians.
    pub kernel: String,
}

/// The error for a cell, counted from 0, whose Jacobian is singular or has another sign than the first.
#[derive(Debug)]
pub struct BadCell {
    pub cell: usize,
    pub cells: usize,
}

impl fmt::Display for BadCell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, cells) = (self.cell + 1, self.cells);
        write!(
            f,
            "volume cell {number} of {cells} is flat or inverted, or the file's nodes are not in order of their tags"
        )
    }
}

pub struct System<M: Memory> {
    /// The stiffness matrix of each cell.
    pub matrices: Array<f64, Static<2>, M>,
    /// The diagonal of the assembled matrix, and the load, before boundary conditions.
    pub diagonal: Vector<M>,
    pub load: Vector<M>,
}

pub fn geometry<E: Executor>(exec: &E, mesh: &Mesh) -> Result<Geometry<E::Memory>> {
    let element = &mesh.element;
    let (cells, points, nodes) = (mesh.cell_count(), element.weights.len(), element.nodes);
    let corners: Vec<_> = mesh.cell_nodes.iter().flat_map(|&node| mesh.points[node]).collect();
    let corners = Array::from_slice(exec, &corners, (cells, [nodes, 3]))?;
    let gradients = Array::from_slice(exec, &element.gradients, (points, [nodes, 3]))?;
    let mut jacobians = Array::zeros(exec, (cells, points, [3, 3]))?;

    // J[cell, point] = X[cell]' * G[point]
    let (x, g) = (corners.view().t().broadcast(1, points)?, gradients.view().broadcast(0, cells)?);
    let plan = GemmPlan::new(exec, x, g, jacobians.view_mut())?;

    plan.run(1.0, x, g, 0.0, jacobians.view_mut())?;

    let mut determinants = Array::zeros(exec, (cells, points, []))?;
    let status = invert_with_determinant(exec, jacobians.view_mut(), determinants.view_mut())?;
    let determinants = determinants.to_vec()?;
    let inverted = determinants.iter().position(|x| x * determinants[0].signum() <= 0.0);
    if let Some(i) = status.failures()?.first().map(Failure::item).into_iter().chain(inverted).min()
    {
        bail!(BadCell { cell: i / points, cells });
    }
    let measures =
        determinants.iter().zip(element.weights.iter().cycle()).map(|(x, weight)| x.abs() * weight);
    Ok(Geometry {
        measures: Array::from_slice(exec, &Vec::from_iter(measures), (cells, [points]))?,
        inverses: jacobians,
        kernel: plan.kernel().into(),
    })
}

pub fn system<E: Executor>(
    exec: &E,
    mesh: &Mesh,
    geometry: &Geometry<E::Memory>,
) -> Result<System<E::Memory>> {
    let element = &mesh.element;
    let (cells, points, nodes) = (mesh.cell_count(), element.weights.len(), element.nodes);
    let gradients = Array::from_slice(exec, &element.gradients, (points, [nodes, 3]))?;
    let (measures, inverses) = (geometry.measures.view(), geometry.inverses.view());

    // D[cell, point] = G[point] * inverse[cell, point], laid out as (node, point, dimension).
    let mut slopes = Array::zeros(exec, (cells, nodes, [points, 3]))?;
    let by_point = slopes.view_mut().permute([0, 2, 1, 3])?;
    gemm(exec, 1.0, gradients.view().broadcast(0, cells)?, inverses, 0.0, by_point)?;

    // K[cell] = D[cell] * diag(measures[cell]) * D[cell]'
    let d = slopes.view().reshape((cells, [nodes, points, 3]))?;
    let mut matrices = Array::zeros(exec, (cells, [nodes, nodes]))?;
    integrate(exec, 1.0, d, measures, d, 0.0, matrices.view_mut())?;

    // f[cell] = N' * measures[cell]
    let values = Array::from_slice(exec, &element.values, [points, nodes])?;
    let mut loads = Array::zeros(exec, (cells, [nodes]))?;
    gemv(exec, 1.0, values.view().t(), measures, 0.0, loads.view_mut())?;

    // Both are summed into the mesh's nodes.
    let (chain, len) = (Chain::<f64>::new(), mesh.points.len());
    chain.scatter_add("sums", chain.input("terms", [nodes]));
    let (sum, map) =
        (chain.compile(exec)?, IndexMap::new(exec, &mesh.cell_nodes, (cells, [nodes]), len)?);
    let (mut diagonal, mut load) = (Array::zeros(exec, [len])?, Array::zeros(exec, [len])?);
    let diagonals = matrices.strided(
        0,
        (cells, [nodes]),
        [nodes * nodes, nodes + 1].map(|step| step as isize),
    )?;
    sum.run([diagonals.into(), map.scatter(diagonal.view_mut())])?;
    sum.run([loads.view().into(), map.scatter(load.view_mut())])?;
    Ok(System { matrices, diagonal, load })
}
