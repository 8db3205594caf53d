use approx::assert_relative_eq;

use super::*;

#[path = "meshes/answers.rs"]
mod answers;

fn both_plates_are_solved(exec: &impl Executor) {
    for (bytes, expected) in answers::PLATES {
        let answers = poisson(exec, &Mesh::parse(bytes).unwrap()).unwrap();
        assert_relative_eq!(answers.map(|answer| answer.1)[..], expected[..], max_relative = 1e-10);
    }
}

#[test]
fn the_cpu_agrees_with_scikit_fem() {
    both_plates_are_solved(&Cpu::new());
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs a GPU"]
fn gpu_agrees_with_scikit_fem() {
    both_plates_are_solved(&teamblas::Cuda::new(0).unwrap());
}

/// One tetrahedron, and a node that it does not use. The tags have gaps and are out of order.
const ONE_CELL: &str = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n\
    $Nodes\n1 5 1 9\n3 1 0 5\n9\n1\n3\n4\n7\n0 0 1\n0 0 0\n1 0 0\n0 1 0\n5 5 5\n$EndNodes\n\
    $Elements\n1 1 1 1\n3 1 4 1\n1 1 3 4 9\n$EndElements\n";

fn solve_text(text: &str) -> Result<Answers> {
    poisson(&Cpu::new(), &Mesh::parse(text.as_bytes())?)
}

#[test]
fn a_mesh_with_no_interior_has_the_solution_zero() {
    for text in
        [ONE_CELL.into(), ONE_CELL.replace('\n', "\r\n"), ONE_CELL.replace("1 3 4 9", "3 1 4 9")]
    {
        let answers = solve_text(&text).unwrap().map(|answer| answer.1);
        assert_relative_eq!(answers[..], [1.0 / 6.0, 1.0, 0.0, 0.0][..], max_relative = 1e-14);
    }
}

#[test]
fn a_mesh_cut_anywhere_is_called_truncated() {
    for end in "$MeshFormat\n4.1".len()..ONE_CELL.trim_end().len() {
        let error = solve_text(&ONE_CELL[..end]).unwrap_err().to_string();
        assert!(error.contains("truncated") && error.len() < 400, "cut at {end}: {error}");
    }
}

#[test]
fn other_faults_are_named() {
    let cells = "1 1 1 1\n3 1 4 1\n1 1 3 4 9";
    for (from, to, cause) in [
        (ONE_CELL, "solid cube", "not a Gmsh mesh"),
        ("4.1 0 8", "2.2 0 8", "version 4.1"),
        (cells, "1 1 1 1\n3 1 7 1\n1 1 3 7 4 9", "found Pyr5"),
        (cells, "2 2 1 2\n3 1 4 1\n1 1 3 4 9\n3 1 7 1\n2 1 3 7 4 9", "mixes Tet4 and Pyr5"),
        (cells, "1 1 1 1\n2 1 2 1\n1 1 3 4", "no volume cells"),
        (
            cells,
            "2 2 1 2\n3 1 4 1\n1 1 3 4 9\n3 2 4 1\n2 3 4 7 9",
            "cell 2 of 2 is flat or inverted",
        ),
        ("1 3 4 9", "1 3 4 4", "flat or inverted"),
        ("1 3 4 9", "1 3 4 8", "node 8"),
        ("0 1 0\n", "0 x 0\n", "damaged"),
        ("0 1 0\n", "0 1e999 0\n", "not finite"),
    ] {
        let error = solve_text(&ONE_CELL.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{to}: {error}");
    }
    let error = run(&Options::parse_from(["poisson", "no-such.msh"])).unwrap_err();
    assert!(format!("{error:#}").starts_with("cannot use no-such.msh: "), "{error:#}");
}
