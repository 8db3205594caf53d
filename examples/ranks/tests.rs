use approx::assert_relative_eq;
use mpi::topology::SimpleCommunicator;

use self::mpirun::on_counts;
use super::*;

#[path = "../../tests/common/mpirun.rs"]
mod mpirun;

fn any_ranks_agree_with_one(world: SimpleCommunicator, backend: &str) {
    let (all, alone) = (Ranks::new(world), Ranks::new(SimpleCommunicator::self_comm()));
    // The first two leave most ranks with no cells. One unknown is a load of 1/8 over a diagonal of 4/3.
    for (cells, degree, expected, error) in
        [("1", "1", 0.0, 0.0), ("2", "1", 3.0 / 256.0, 1e-15), ("5", "4", 0.0201685, 2e-7)]
    {
        let options = Options::parse_from([
            "ranks",
            "--cells",
            cells,
            "--degree",
            degree,
            "--backend",
            backend,
        ]);
        let [found, on_one] = [&all, &alone].map(|ranks| run(ranks, &options).unwrap());
        assert_relative_eq!(found, on_one, max_relative = 1e-10);
        assert_relative_eq!(found, expected, epsilon = error);
    }
}

#[test]
fn the_cpu_gets_one_answer_on_any_ranks() {
    on_counts(&[2, 3, 16], "tests::the_cpu_gets_one_answer_on_any_ranks", |world| {
        any_ranks_agree_with_one(world, "cpu")
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_gets_one_answer_on_any_ranks() {
    on_counts(&[2, 3], "tests::gpu_gets_one_answer_on_any_ranks", |world| {
        any_ranks_agree_with_one(world, "cuda")
    });
}

#[test]
fn a_cube_too_large_for_memory_is_refused_on_every_rank() {
    on_counts(&[2], "tests::a_cube_too_large_for_memory_is_refused_on_every_rank", |world| {
        let options = Options::parse_from(["ranks", "--cells", "65535", "--backend", "cpu"]);
        assert!(run(&Ranks::new(world), &options).unwrap_err().is::<ranks::Agreed>());
    });
}
