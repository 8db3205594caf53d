//! Conjugate gradients with a Jacobi preconditioner. The matrix is never assembled.
//!
//! All vectors stay in the executor's memory. One number comes back in each iteration, to test for convergence.

use anyhow::{Result, bail};
use teamblas::{Array, Chain, Executor, IndexMap, MapIndex, dot};

use crate::assemble::{System, Vector};
use crate::mesh::Mesh;

/// The factor by which the preconditioned residual must fall.
const TOLERANCE: f64 = 1e-12;

pub fn conjugate_gradients<E: Executor>(
    exec: &E,
    mesh: &Mesh,
    system: &System<E::Memory>,
) -> Result<Vector<E::Memory>> {
    // The map skips the boundary and the preconditioner is zero there, so u stays 0 on it.
    let (len, nodes, interior) = (mesh.points.len(), mesh.element.nodes, mesh.interior());
    let free = Vec::from_iter(
        mesh.cell_nodes.iter().map(|&node| if interior[node] { node } else { usize::SKIP }),
    );
    let map = IndexMap::from_indices(exec, &free, (mesh.cell_count(), [nodes]), len)?;
    let is_free =
        Array::from_slice(exec, &Vec::from_iter(interior.into_iter().map(f64::from)), (len, []))?;

    let [stiffness, advance, turn] = chains(nodes).map(|chain| chain.compile(exec));
    let (stiffness, advance, turn) = (stiffness?, advance?, turn?);
    let mut stiffness = stiffness.bind([("matrices", system.matrices.view().into())])?;
    let diagonal = system.diagonal.view().batched()?;
    let mut advance =
        advance.bind([("is_free", is_free.view().into()), ("diagonal", diagonal.into())])?;

    let vector = || Array::<f64, _, _>::zeros(exec, [len]);
    let (mut u, mut residual, mut preconditioned) = (vector()?, vector()?, vector()?);
    let (mut direction, mut image) = (vector()?, vector()?);
    teamblas::copy(exec, system.load.view(), residual.view_mut())?;
    // With a direction of 0, the first iteration only preconditions the load.
    let one = || Array::from_slice(exec, &[1.0], []);
    let (mut size, mut next_size, mut curvature) = (one()?, one()?, one()?);

    let (mut goal, limit) = (None, 10 * len);
    for iteration in 0..=limit {
        advance.run([
            ("size", size.view().into()),
            ("curvature", curvature.view().into()),
            ("direction", direction.view().batched()?.into()),
            ("image", image.view().batched()?.into()),
            ("u", u.view_mut().batched()?.into()),
            ("residual", residual.view_mut().batched()?.into()),
            ("preconditioned", preconditioned.view_mut().batched()?.into()),
        ])?;
        dot(exec, residual.view(), preconditioned.view(), next_size.view_mut())?;
        let found = next_size.to_vec()?[0];
        if found <= *goal.get_or_insert(found * TOLERANCE * TOLERANCE) {
            println!("iterations: {iteration}");
            return Ok(u);
        }
        turn.run_named([
            ("size", size.view().into()),
            ("next_size", next_size.view().into()),
            ("preconditioned", preconditioned.view().batched()?.into()),
            ("direction", direction.view_mut().batched()?.into()),
        ])?;
        std::mem::swap(&mut size, &mut next_size);
        stiffness
            .run([("x", map.gather(direction.view())), ("y", map.overwrite(image.view_mut()))])?;
        dot(exec, direction.view(), image.view(), curvature.view_mut())?;
    }
    bail!("conjugate gradients did not converge in {limit} iterations")
}

/// The operator on cells of so many nodes, the step along a direction, and the turn to the next direction.
fn chains(nodes: usize) -> [Chain<f64>; 3] {
    let [stiffness, advance, turn] = [(); 3].map(|()| Chain::new());
    stiffness.scatter_add(
        "y",
        stiffness.input("matrices", [nodes, nodes]).matmul(stiffness.gather("x", [nodes])),
    );

    let step = advance.shared("size", []) / advance.shared("curvature", []);
    advance.add_to("u", step * advance.input("direction", []));
    advance.update("residual", [], |residual| {
        let residual = residual - step * advance.input("image", []);
        let scaled = residual / advance.input("diagonal", []);
        advance.output("preconditioned", advance.input("is_free", []).select(scaled, 0.0));
        residual
    });

    let ratio = turn.shared("next_size", []) / turn.shared("size", []);
    turn.update("direction", [], |direction| turn.input("preconditioned", []) + ratio * direction);
    [stiffness, advance, turn]
}
