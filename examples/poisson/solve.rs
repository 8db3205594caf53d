//! Solving with the element matrices, which a chain applies between a gather and a scatter.

use anyhow::{Context, Result};
use teamblas::{Chain, Executor, IndexMap, MapIndex};

use crate::assemble::{System, Vector};
use crate::conjugate_gradients::ConjugateGradients;
use crate::mesh::Mesh;

/// The factor by which the preconditioned residual must fall.
const TOLERANCE: f64 = 1e-12;

pub fn solution<E: Executor>(
    exec: &E,
    mesh: &Mesh,
    system: &System<E::Memory>,
) -> Result<Vector<E::Memory>> {
    // The map skips the boundary and the preconditioner is zero there, so u stays 0 on it.
    let (nodes, interior) = (mesh.element.nodes, mesh.interior());
    let free = Vec::from_iter(
        mesh.cell_nodes.iter().map(|&node| if interior[node] { node } else { usize::SKIP }),
    );
    let map = IndexMap::from_indices(exec, &free, (mesh.cell_count(), [nodes]), mesh.points.len())?;

    let chain = Chain::<f64>::new();
    chain.scatter_add(
        "y",
        chain.input("matrices", [nodes, nodes]).matmul(chain.gather("x", [nodes])),
    );
    let stiffness = chain.compile(exec)?;
    let mut stiffness = stiffness.bind([("matrices", system.matrices.view().into())])?;
    let found = ConjugateGradients::new(exec, &interior)?.solve(
        |x, y| stiffness.run([("x", map.gather(x.view())), ("y", map.overwrite(y.view_mut()))]),
        [&system.diagonal, &system.load],
        TOLERANCE,
    )?;
    let (u, iterations) = found.context("conjugate gradients did not converge")?;
    println!("iterations: {iterations}");
    Ok(u)
}
