use approx::assert_relative_eq;

use super::*;

#[path = "meshes/answers.rs"]
mod answers;

fn every_mesh_is_solved(exec: &impl Executor) {
    for (bytes, expected) in answers::PLATES.into_iter().chain(answers::NUMBERINGS) {
        let answers = poisson(exec, &Mesh::parse(bytes).unwrap()).unwrap();
        assert_relative_eq!(answers.map(|answer| answer.1)[..], expected[..], max_relative = 1e-10);
    }
}

#[test]
fn the_cpu_agrees_with_scikit_fem() {
    every_mesh_is_solved(&Cpu::new());
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs a GPU"]
fn gpu_agrees_with_scikit_fem() {
    every_mesh_is_solved(&teamblas::Cuda::new(0).unwrap());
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
fn tags_name_their_nodes_in_every_order() {
    let corners = ["0 0 0", "1 0 0", "0 1 0", "0 0 1", "5 5 5"];
    let mut rng = fastrand::Rng::with_seed(1);
    for (first, step) in [(1, 1), (7, 1), (3, 10)].repeat(30) {
        let (tag, mut order) = (|corner: usize| first + step * corner, [0, 1, 2, 3, 4]);
        rng.shuffle(&mut order);
        let block = |nodes: &[usize]| {
            let tags = String::from_iter(nodes.iter().map(|&i| format!("{}\n", tag(i))));
            let points = String::from_iter(nodes.iter().map(|&i| format!("{}\n", corners[i])));
            format!("3 1 0 {}\n{tags}{points}", nodes.len())
        };
        let (head, tail) = order.split_at(rng.usize(..=5));
        let [a, b, c, d, last] = [0, 1, 2, 3, 4].map(tag);
        let text = format!(
            "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n2 5 {a} {last}\n{}{}$EndNodes\n\
             $Elements\n1 1 1 1\n3 1 4 1\n1 {a} {b} {c} {d}\n$EndElements\n",
            block(head),
            block(tail)
        );
        assert_relative_eq!(solve_text(&text).unwrap()[0].1, 1.0 / 6.0, max_relative = 1e-14);
    }
}

#[test]
fn a_binary_mesh_that_is_cut_is_called_truncated() {
    let whole = include_bytes!("meshes/cube-gaps-binary.msh");
    for end in (20..whole.len() - 1).step_by(29) {
        let error = Mesh::parse(&whole[..end]).err().unwrap().to_string();
        assert!(error.contains("truncated"), "cut at {end}: {error}");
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
        ("4.1 0 8", "2.2 0 8", "format 2.2: save it as Gmsh version 4.1"),
        ("4.1 0 8", "4.1 1 3", "data size of 4 or 8, found 3"),
        ("$MeshFormat", "\u{feff}$MeshFormat", "byte-order mark"),
        ("\n", " \n", "line 1 has trailing spaces"),
        ("$Elements\n", "$Elements\t\r\n", "line 18 has trailing spaces"),
        ("\n", "\r", "carriage return"),
        ("3 1 0 5", "3 1 1 5", "parametric nodes"),
        ("\n7\n", "\n3\n", "two nodes have the same tag"),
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
        ("0 1 0\n", "0 x 0\n", "damaged or truncated (at line 15,"),
        ("0 1 0\n", "0 1e999 0\n", "not finite"),
    ] {
        let error = solve_text(&ONE_CELL.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{to}: {error}");
    }
    let error = run(&Options::parse_from(["poisson", "no-such.msh"])).unwrap_err();
    assert!(format!("{error:#}").starts_with("cannot use no-such.msh: "), "{error:#}");
}
