//! Running a test on several ranks, by starting its own binary under `mpirun`.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use mpi::topology::SimpleCommunicator;

const INSIDE: &str = "TEAMBLAS_TEST_IS_A_RANK";
const PASSED: &str = "this rank has passed";

/// `mpirun -n ranks`, which ends a job that hangs. The settings are Open MPI's; others ignore them.
pub fn mpirun(ranks: usize) -> Command {
    let mut command = Command::new("mpirun");
    command.args(["-n", &ranks.to_string()]).env("MPIEXEC_TIMEOUT", "300");
    let switches = [
        "ALLOW_RUN_AS_ROOT",
        "ALLOW_RUN_AS_ROOT_CONFIRM",
        "MCA_rmaps_base_oversubscribe",
        "MCA_mpi_yield_when_idle",
    ];
    command.envs(switches.map(|name| (format!("OMPI_{name}"), "1")));
    // Jobs that start together race to make and remove a shared folder, so each gets its own.
    static JOBS: AtomicUsize = AtomicUsize::new(0);
    let name = format!("teamblas-{}-{}", std::process::id(), JOBS.fetch_add(1, Ordering::Relaxed));
    command.env("OMPI_MCA_orte_top_session_dir", std::env::temp_dir().join(name));
    command
}

/// Calls `body` on 1, 2 and 4 ranks. `test` is the full name of the test that calls this.
#[allow(dead_code)]
pub fn on_ranks(test: &str, body: impl FnOnce(SimpleCommunicator)) {
    on_counts(&[1, 2, 4], test, body);
}

/// The same on each of these numbers of ranks.
#[allow(dead_code)]
pub fn on_counts(counts: &[usize], test: &str, body: impl FnOnce(SimpleCommunicator)) {
    if std::env::var_os(INSIDE).is_some() {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
        // Finalising would wait for the other ranks, so a panic must not get that far.
        let universe = std::mem::ManuallyDrop::new(universe);
        body(universe.world());
        drop(std::mem::ManuallyDrop::into_inner(universe));
        return println!("{PASSED}");
    }
    for &ranks in counts {
        let mut command = mpirun(ranks);
        command.arg(std::env::current_exe().unwrap()).args([
            test,
            "--exact",
            "--include-ignored",
            "--nocapture",
        ]);
        let output = command.env(INSIDE, "1").output().expect("mpirun is not installed");
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            output.status.success() && text.matches(PASSED).count() == ranks,
            "on {ranks} ranks:\n{text}"
        );
    }
}
