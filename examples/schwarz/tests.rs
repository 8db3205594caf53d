use approx::assert_relative_eq;
use teamblas::Cpu;

use self::mpirun::on_ranks;
use super::ranks::Agreed;
use super::*;

#[path = "../poisson/meshes/answers.rs"]
mod answers;
#[path = "../../tests/common/mpirun.rs"]
mod mpirun;

fn run_on_file(ranks: &Ranks, bytes: &[u8], flags: &str) -> Result<Solution> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    run(
        ranks,
        &Options::parse_from(
            ["schwarz", file.path().to_str().unwrap()].into_iter().chain(flags.split(' ')),
        ),
    )
}

fn every_mesh_is_solved(ranks: &Ranks, backend: &str) {
    for (bytes, expected) in answers::PLATES {
        let [two_sided, one_sided, plain] =
            ["--exchange two-sided", "--exchange one-sided", "--no-preconditioner"].map(|flags| {
                let solution =
                    run_on_file(ranks, bytes, &format!("--backend {backend} {flags}")).unwrap();
                assert_relative_eq!(solution.answers[..], expected[..], max_relative = 1e-10);
                solution.iterations
            });
        assert!(
            two_sided == one_sided && 2 * two_sided <= plain,
            "{two_sided}, {one_sided} and {plain} iterations"
        );
    }
    for (bytes, expected) in answers::NUMBERINGS {
        let solution = run_on_file(ranks, bytes, &format!("--backend {backend}")).unwrap();
        assert_relative_eq!(solution.answers[..], expected[..], max_relative = 1e-10);
    }
    // No unknown, and then one, so that most ranks own none. That one is the load of 1/8 over a diagonal of 4/3.
    for (side, expected) in
        [("1", [1.0, 8.0 / 3.0, 0.0, 0.0]), ("2", [1.0, 32.0 / 3.0, 3.0 / 256.0, 3.0 / 32.0])]
    {
        let options = Options::parse_from([
            "schwarz",
            "--cube",
            side,
            "--backend",
            backend,
            "--exchange",
            "one-sided",
        ]);
        assert_relative_eq!(
            run(ranks, &options).unwrap().answers[..],
            expected[..],
            max_relative = 1e-13
        );
    }
}

#[test]
fn the_cpu_agrees_with_scikit_fem() {
    on_ranks("tests::the_cpu_agrees_with_scikit_fem", |world| {
        every_mesh_is_solved(&Ranks::new(world), "cpu")
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_agrees_with_scikit_fem() {
    on_ranks("tests::gpu_agrees_with_scikit_fem", |world| {
        every_mesh_is_solved(&Ranks::new(world), "cuda")
    });
}

#[test]
fn a_bad_mesh_ends_every_rank_with_one_message() {
    on_ranks("tests::a_bad_mesh_ends_every_rank_with_one_message", |world| {
        let (ranks, options) =
            (Ranks::new(world), Options::parse_from(["schwarz", "--backend", "cpu"]));
        let says_once = |outcome: Result<Solution>, cause: &str| {
            let Agreed(own) = outcome.err().unwrap().downcast().unwrap();
            assert!(own.iter().all(|error| format!("{error:#}").contains(cause)), "{own:?}");
            assert_eq!(ranks.sum([own.is_some().into()]), [1.0]);
        };
        let whole = answers::PLATES[0].0;
        says_once(run_on_file(&ranks, &whole[..whole.len() / 2], "--backend cpu"), "truncated");
        let is_last = ranks.world.rank() + 1 == ranks.world.size();
        says_once(
            run_on_file(&ranks, if is_last { b"solid" } else { whole }, "--backend cpu"),
            "not a Gmsh mesh",
        );

        // Only the ranks that have the last cell can see that it is upside down.
        let mut mesh = cube(8);
        mesh.cell_nodes.rchunks_mut(8).next().unwrap().rotate_left(4);
        let part = Part::new(&mesh, ranks.world.rank(), ranks.world.size());
        says_once(
            solve(&Cpu::new(), &ranks, &part, &options),
            "cell 512 of 512 is flat or inverted",
        );
    });
}
