use approx::assert_relative_eq;

use super::*;

/// What FElupe 12.3.0 computes on the plate, with the same cells and points. It was given Ogden's stress in closed form.
const FELUPE: [(Material, f64, [f64; 3]); 3] = [
    (Material::NeoHookean, 0.5, [6.695189145448e-02, 2.574839066213e-01, 7.184963829231e-02]),
    (Material::NeoHookean, -0.3, [2.660150599338e-02, -1.773406469159e-01, 8.839544949422e-02]),
    (Material::Ogden, 0.1, [2.836139233045e-03, 5.620568845417e-02, 1.964067067338e-02]),
];

fn the_plate_agrees_with_felupe(exec: &impl Executor) {
    for (material, pull, expected) in FELUPE {
        let (found, _) = stretch(exec, &Mesh::parse(PLATE).unwrap(), material, pull).unwrap();
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-9);
    }
}

#[test]
fn the_cpu_agrees_with_felupe() {
    the_plate_agrees_with_felupe(&Cpu::new());
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs a GPU"]
fn gpu_agrees_with_felupe() {
    the_plate_agrees_with_felupe(&teamblas::Cuda::new(0).unwrap());
}

#[test]
fn a_pull_that_makes_the_ends_meet_is_refused() {
    for pull in [-2.0, f64::NAN, f64::INFINITY] {
        let error = stretch(&Cpu::new(), &Mesh::parse(PLATE).unwrap(), Material::NeoHookean, pull)
            .unwrap_err();
        assert!(error.to_string().contains("expected a pull above -2"), "{error}");
    }
}

#[test]
fn the_displacements_of_tetrahedra_are_written_for_vtk() {
    let mesh = Mesh::parse(include_bytes!("../poisson/meshes/cube.msh")).unwrap();
    let (folder, (_, u)) =
        (tempfile::tempdir().unwrap(), stretch(&Cpu::new(), &mesh, Material::Ogden, 0.1).unwrap());
    let path = folder.path().join("cube.vtk");
    write(&path, &mesh, u.clone()).unwrap();
    let vtkio::model::DataSet::UnstructuredGrid { pieces, .. } = Vtk::import(&path).unwrap().data
    else {
        panic!("it has no grid")
    };
    let piece = pieces[0].load_piece_data(None).unwrap();
    assert_eq!(piece.cells.num_cells(), mesh.cell_count());
    assert_eq!(piece.data.point, [Attribute::vectors("displacement").with_data(u)]);
}
