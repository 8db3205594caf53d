//! Hands the chain to a program in another language, with a state on which to try it.

use std::path::Path;

use anyhow::Result;
use teamblas::{Array, Cpu};

use crate::body::{Body, state_chain};
use crate::material::Material;
use crate::mesh::Mesh;

/// Each line of `state.txt` is one array. The numbers have all their digits, and nodes count from 1.
pub fn write(folder: &Path, mesh: &Mesh, material: Material, u: &[f64]) -> Result<()> {
    let cpu = Cpu::new();
    let state = Body::new(&cpu, mesh, material)?.state(&Array::from_slice(&cpu, u, [u.len()])?)?;
    let sizes = [mesh.points.len(), mesh.element.nodes, mesh.cell_count()];
    let mut lines = vec![line(sizes), line(mesh.cell_nodes.iter().map(|node| node + 1))];
    lines.extend(
        [
            mesh.points.as_flattened(),
            u,
            state.energies.as_slice(),
            state.forces.as_slice(),
            state.diagonal.as_slice(),
        ]
        .map(line),
    );
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("chain.json"), state_chain(&mesh.element, material).save()?)?;
    Ok(std::fs::write(folder.join("state.txt"), lines.concat())?)
}

fn line(numbers: impl IntoIterator<Item = impl std::fmt::Debug>) -> String {
    Vec::from_iter(numbers.into_iter().map(|number| format!("{number:?}"))).join(" ") + "\n"
}
