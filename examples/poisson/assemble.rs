//! Jacobians and element matrices, by batched GEMM.

use anyhow::{Result, ensure};
use teamblas::{Array, Executor, GemmPlan, Memory, Static, gemm, gemv};

use crate::inverse::invert;
use crate::mesh::Mesh;

/// What the integrals need at each point of each cell.
pub struct Geometry {
    /// The quadrature weight times the determinant of the Jacobian.
    measures: Vec<f64>,
    /// The inverse of the Jacobian, times the square root of the measure.
    inverses: Vec<[[f64; 3]; 3]>,
}

pub struct System<M: Memory> {
    /// The stiffness matrix of each cell.
    pub matrices: Array<f64, Static<2>, M>,
    /// The diagonal of the assembled matrix, and the load, before boundary conditions.
    pub diagonal: Vec<f64>,
    pub load: Vec<f64>,
}

pub fn geometry(exec: &impl Executor, mesh: &Mesh) -> Result<Geometry> {
    let element = &mesh.element;
    let (cells, points, nodes) = (mesh.cell_count(), element.weights.len(), element.nodes);
    let corners: Vec<_> = mesh.cell_nodes.iter().flat_map(|&node| mesh.points[node]).collect();
    let corners = Array::from_slice(exec, &corners, (cells, [nodes, 3]))?;
    let gradients = Array::from_slice(exec, &element.gradients, (points, [nodes, 3]))?;
    let mut jacobians = Array::zeros(exec, (cells, points, [3, 3]))?;

    // J[cell, point] = X[cell]' * G[point]
    let (x, g) = (corners.view().t().broadcast(1, points)?, gradients.view().broadcast(0, cells)?);
    let plan = GemmPlan::new(exec, x, g, jacobians.view_mut())?;
    println!("kernel (jacobians): {}", plan.kernel());
    plan.run(1.0, x, g, 0.0, jacobians.view_mut())?;

    let mut geometry = Geometry { measures: Vec::new(), inverses: Vec::new() };
    let mut orientation = None;
    for (i, jacobian) in jacobians.to_vec()?.chunks(9).enumerate() {
        let (inverse, determinant) = invert(jacobian);
        ensure!(
            determinant * *orientation.get_or_insert(determinant.signum()) > 0.0,
            "volume cell {} of {cells} is flat or inverted, or the file's nodes are not in order of their tags",
            i / points + 1
        );
        let measure = element.weights[i % points] * determinant.abs();
        geometry.measures.push(measure);
        geometry.inverses.push(inverse.map(|row| row.map(|entry| entry * measure.sqrt())));
    }
    Ok(geometry)
}

pub fn system<E: Executor>(
    exec: &E,
    mesh: &Mesh,
    geometry: &Geometry,
) -> Result<System<E::Memory>> {
    let element = &mesh.element;
    let (cells, points, nodes) = (mesh.cell_count(), element.weights.len(), element.nodes);
    let gradients = Array::from_slice(exec, &element.gradients, (points, [nodes, 3]))?;
    let inverses = geometry.inverses.as_flattened().as_flattened();
    let inverses = Array::from_slice(exec, inverses, (cells, points, [3, 3]))?;

    // D[cell, point] = G[point] * inverse[cell, point], laid out so that a cell's are one matrix.
    let mut weighted = Array::zeros(exec, (cells, nodes, [points, 3]))?;
    let by_point = weighted.view_mut().permute([0, 2, 1, 3])?;
    gemm(exec, 1.0, gradients.view().broadcast(0, cells)?, inverses.view(), 0.0, by_point)?;

    // K[cell] = D[cell] * D[cell]'
    let d = weighted.view().reshape((cells, [nodes, 3 * points]))?;
    let mut matrices = Array::zeros(exec, (cells, [nodes, nodes]))?;
    let plan = GemmPlan::new(exec, d, d.t(), matrices.view_mut())?;
    println!("kernel (element matrices): {}", plan.kernel());
    plan.run(1.0, d, d.t(), 0.0, matrices.view_mut())?;

    // f[cell] = N' * measures[cell]
    let values = Array::from_slice(exec, &element.values, [points, nodes])?;
    let measures = Array::from_slice(exec, &geometry.measures, (cells, [points]))?;
    let mut loads = Array::zeros(exec, (cells, [nodes]))?;
    gemv(exec, 1.0, values.view().t(), measures.view(), 0.0, loads.view_mut())?;

    let entries = matrices.to_vec()?;
    let diagonals =
        entries.chunks(nodes * nodes).flat_map(|matrix| matrix.iter().step_by(nodes + 1));
    let diagonal = mesh.scatter(&diagonals.copied().collect::<Vec<_>>());
    Ok(System { matrices, diagonal, load: mesh.scatter(&loads.to_vec()?) })
}
