//! Stretches a rubber body on a Gmsh mesh. The material is only its energy: see `material.rs`, and then `body.rs`.

#[path = "../common/backend.rs"]
mod backend;
mod body;
#[path = "../common/conjugate_gradients.rs"]
mod conjugate_gradients;
#[path = "../poisson/element.rs"]
#[allow(dead_code)]
mod element;
#[path = "../poisson/gmsh.rs"]
mod gmsh;
mod material;
#[path = "../poisson/mesh.rs"]
#[allow(dead_code)]
mod mesh;
mod newton;
#[cfg(feature = "serde")]
mod save;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use backend::Backend;
use body::Body;
use clap::Parser;
use material::Material;
use mesh::Mesh;
use newton::Ends;
use teamblas::{Cpu, Executor};
use vtkio::model::{
    Attribute, Attributes, ByteOrder, CellType, Cells, UnstructuredGridPiece, Version,
    VertexNumbers, Vtk,
};

const PLATE: &[u8] = include_bytes!("../poisson/meshes/plate-hex8.msh");

/// Fixes a body's end of least x, and moves the other along x.
#[derive(Parser)]
struct Options {
    /// A Gmsh 4.1 mesh of tet4 or hex8 cells [default: a bundled plate with a hole]
    mesh: Option<PathBuf>,
    /// How far the end is moved
    #[arg(long, default_value = "0.5", allow_negative_numbers = true)]
    pull: f64,
    #[arg(long, value_enum, default_value = "neo-hookean")]
    material: Material,
    /// Write the displacements to this file, in VTK's legacy format
    #[arg(long, value_name = "FILE.vtk")]
    vtk: Option<PathBuf>,
    /// Write the chain of a cell's energy and forces to this folder, with the final state, for examples/fortran/forces.f90
    #[cfg(feature = "serde")]
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
}

fn main() -> Result<()> {
    let options @ Options { pull, material, backend, .. } = &Options::parse();
    let (pull, material) = (*pull, *material);
    let mesh =
        options.mesh.as_ref().map_or_else(|| Mesh::parse(PLATE), |path| Mesh::read(Some(path)))?;
    let (answers, u) = match backend.gpu()? {
        Some(gpu) => stretch(&gpu, &mesh, material, pull),
        None => stretch(&Cpu::new(), &mesh, material, pull),
    }?;
    ["energy", "reaction", "max_uy"]
        .iter()
        .zip(answers)
        .for_each(|(name, value)| println!("{name}: {value:.12e}"));
    #[cfg(feature = "serde")]
    if let Some(folder) = &options.save {
        save::write(folder, &mesh, material, &u)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    options.vtk.as_ref().map_or(Ok(()), |path| {
        write(path, &mesh, u).with_context(|| format!("cannot write {}", path.display()))
    })
}

/// The energy, the force on the moved end and the largest displacement along y; and all displacements.
fn stretch(
    exec: &impl Executor,
    mesh: &Mesh,
    material: Material,
    pull: f64,
) -> Result<([f64; 3], Vec<f64>)> {
    println!("backend: {exec}");
    let (ends, body) = (Ends::new(mesh)?, Body::new(exec, mesh, material)?);
    let (u, state) = newton::pull(exec, &body, &ends, pull)?;
    let (u, energy) = (u.to_vec()?, state.energies.to_vec()?.iter().sum());
    Ok((
        [
            energy,
            ends.reaction(&state.forces.to_vec()?),
            u.chunks(3).map(|own| own[1].abs()).fold(0.0, f64::max),
        ],
        u,
    ))
}

fn write(path: &Path, mesh: &Mesh, u: Vec<f64>) -> Result<()> {
    let (nodes, count) = (mesh.element.nodes, mesh.cell_count());
    let cell_verts = VertexNumbers::XML {
        connectivity: mesh.cell_nodes.iter().map(|&node| node as u64).collect(),
        offsets: (1..=count).map(|cell| (cell * nodes) as u64).collect(),
    };
    let piece = UnstructuredGridPiece {
        points: mesh.points.as_flattened().to_vec().into(),
        cells: Cells {
            cell_verts,
            types: vec![if nodes == 4 { CellType::Tetra } else { CellType::Hexahedron }; count],
        },
        data: Attributes {
            point: vec![Attribute::vectors("displacement").with_data(u)],
            cell: Vec::new(),
        },
    };
    let (version, title) = (Version::new_legacy(4, 2), "hyperelastic".into());
    Ok(Vtk {
        version,
        title,
        byte_order: ByteOrder::BigEndian,
        file_path: None,
        data: piece.into(),
    }
    .export_ascii(path)?)
}
