//! Conjugate gradients with a Jacobi preconditioner. The matrix is never assembled.

use anyhow::{Result, bail};
use teamblas::{Array, Executor, GemvPlan};

use crate::assemble::System;
use crate::mesh::Mesh;

/// The factor by which the preconditioned residual must fall.
const TOLERANCE: f64 = 1e-12;

pub fn conjugate_gradients<E: Executor>(
    exec: &E,
    mesh: &Mesh,
    system: &System<E::Memory>,
) -> Result<Vec<f64>> {
    let shape = (mesh.cell_count(), [mesh.element.nodes]);
    let (mut x, mut y) = (Array::zeros(exec, shape)?, Array::zeros(exec, shape)?);
    let plan = GemvPlan::new(exec, system.matrices.view(), x.view(), y.view_mut())?;
    println!("kernel (solve): {}", plan.kernel());
    let mut by_cell = vec![0.0; x.len()];
    let mut apply = |u: &[f64]| -> Result<Vec<f64>> {
        by_cell.iter_mut().zip(&mesh.cell_nodes).for_each(|(value, &node)| *value = u[node]);
        x.copy_from_slice(&by_cell)?;
        plan.run(1.0, system.matrices.view(), x.view(), 0.0, y.view_mut())?;
        y.copy_to_slice(&mut by_cell)?;
        Ok(mesh.scatter(&by_cell))
    };

    // The preconditioner is zero on the boundary, so no search direction moves u there.
    let interior = mesh.interior();
    let precondition = |residual: &[f64]| -> Vec<f64> {
        (0..residual.len())
            .map(|i| if interior[i] { residual[i] / system.diagonal[i] } else { 0.0 })
            .collect()
    };

    let (mut u, mut residual) = (vec![0.0; mesh.points.len()], system.load.clone());
    let mut direction = precondition(&residual);
    let mut size = dot(&residual, &direction);
    let (goal, limit) = (size * TOLERANCE * TOLERANCE, 10 * u.len());
    for iteration in 0..limit {
        if size <= goal {
            println!("iterations: {iteration}");
            return Ok(u);
        }
        let image = apply(&direction)?;
        let step = size / dot(&direction, &image);
        add(&mut u, step, &direction);
        add(&mut residual, -step, &image);
        let mut next = precondition(&residual);
        let next_size = dot(&residual, &next);
        add(&mut next, next_size / size, &direction);
        (direction, size) = (next, next_size);
    }
    bail!("conjugate gradients did not converge in {limit} iterations")
}

pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn add(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}
