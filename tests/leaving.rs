//! How an MPI job ends when one rank leaves its halo exchanges, or MPI cannot give it a window.

#[path = "common/mpirun.rs"]
mod mpirun;

use std::time::Duration;

use anyhow::{Result, bail};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use teamblas::{Cpu, HaloExchange, HaloPattern, Transport, ViewMut};

const TRANSPORT: &str = "TEAMBLAS_TEST_TRANSPORT";
const BOTH: [Transport; 2] = [Transport::TwoSided, Transport::OneSided];

/// Runs `program` on three ranks for each transport, as a `main` would that does nothing about failures. `check`
/// is told whether the job succeeded, and what it printed. The caller must be the test of this name.
fn jobs(
    test: &str,
    flags: &[&str],
    program: impl Fn(&SimpleCommunicator, Transport) -> Result<()>,
    check: impl Fn(Transport, bool, &str) -> bool,
) {
    if let Ok(transport) = std::env::var(TRANSPORT) {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
        let outcome = program(&universe.world(), BOTH[transport.parse::<usize>().unwrap()]);
        _ = outcome.as_ref().inspect_err(|error| eprintln!("reported: {error}"));
        drop(universe);
        std::process::exit(outcome.is_err().into());
    }
    for (number, transport) in BOTH.into_iter().enumerate() {
        let mut command = mpirun::mpirun(3);
        command.env("MPIEXEC_TIMEOUT", "90").env(TRANSPORT, number.to_string()).args(flags);
        command.arg(std::env::current_exe().unwrap()).args([test, "--exact", "--nocapture"]);
        let output = command.output().expect("mpirun is not installed");
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            !text.contains("time limit") && check(transport, output.status.success(), &text),
            "{transport:?}:\n{text}"
        );
    }
}

/// Each rank sends to the next. The last one sends to the first if `is_closed`.
fn line(
    world: &SimpleCommunicator,
    transport: Transport,
    is_closed: bool,
) -> Result<HaloExchange<i32, Cpu>> {
    let (me, size, mut pattern) = (world.rank(), world.size(), HaloPattern::new(2));
    pattern.send((me + 1) % size, (is_closed || me + 1 < size).then_some(0));
    pattern.receive((me + size - 1) % size, (is_closed || me > 0).then_some(1));
    Ok(HaloExchange::new(&Cpu::new(), world, &pattern, transport)?)
}

fn exchange(halo: &mut HaloExchange<i32, Cpu>) -> Result<()> {
    Ok(halo.exchange(ViewMut::new(&mut [0; 2], [2])?)?)
}

#[test]
fn a_panic_ends_the_job() {
    let program = |world: &SimpleCommunicator, transport| {
        let mut halo = line(world, transport, true)?;
        exchange(&mut halo)?;
        assert!(world.rank() != 1, "a bug of the program's own");
        world.barrier();
        exchange(&mut halo)
    };
    jobs("a_panic_ends_the_job", &[], program, |_, succeeded, text| {
        !succeeded && text.contains("a bug of the") && text.contains("rank 1 has panicked")
    });
}

#[test]
fn an_early_return_ends_the_job() {
    let program = |world: &SimpleCommunicator, transport| {
        let mut halo = line(world, transport, true)?;
        for step in 0..10 {
            if (world.rank(), step) == (1, 3) {
                bail!("a fault of the program's own");
            }
            exchange(&mut halo)?;
            world.barrier();
        }
        Ok(())
    };
    jobs("an_early_return_ends_the_job", &[], program, |transport, succeeded, text| {
        let is_reported = text.contains("reported: a fault") || transport == Transport::OneSided;
        !succeeded && is_reported && text.contains("rank 1 has left early")
    });
}

/// The rank that leaves only ever sends, and it first drops an exchange that the others are not waiting in.
#[test]
fn an_early_return_from_several_exchanges_ends_the_job() {
    let program = |world: &SimpleCommunicator, transport| {
        let mut first = line(world, transport, false)?;
        let mut second = line(world, transport, false)?;
        exchange(&mut second)?;
        if world.rank() == 0 {
            bail!("a fault of the program's own");
        }
        exchange(&mut first)
    };
    let test = "an_early_return_from_several_exchanges_ends_the_job";
    jobs(test, &[], program, |_, succeeded, text| {
        !succeeded && text.contains("rank 0 has left early, while rank 1 waits")
    });
}

/// The error reaches ranks 0 and 1, and rank 2 goes on to wait for them outside any exchange.
#[test]
fn a_failed_exchange_ends_the_job() {
    let program = |world: &SimpleCommunicator, transport| {
        let (mut halo, mut u) = (line(world, transport, true)?, [0; 2]);
        let len = if world.rank() == 0 { 1 } else { 2 };
        halo.exchange(ViewMut::new(&mut u[..len], [len])?)?;
        world.barrier();
        Ok(())
    };
    jobs("a_failed_exchange_ends_the_job", &[], program, |_, succeeded, text| {
        !succeeded && text.contains("has left after an error")
    });
}

#[test]
fn exchanges_in_opposite_directions_end_the_job() {
    let program = |world: &SimpleCommunicator, transport| {
        let (me, mut u) = (world.rank() as u64, [1.0; 3]);
        let ring = HaloPattern::from_global_indices(world, &[me], &[(me + 1) % 3, (me + 2) % 3])?;
        let (mut halo, u) =
            (HaloExchange::new(&Cpu::new(), world, &ring, transport)?, ViewMut::new(&mut u, [3])?);
        Ok(if me == 1 { halo.add_to_owners(u) } else { halo.exchange(u) }?)
    };
    jobs("exchanges_in_opposite_directions_end_the_job", &[], program, |_, succeeded, text| {
        !succeeded && text.contains("exchange in opposite directions")
    });
}

#[test]
fn a_slow_rank_is_waited_for() {
    let program = |world: &SimpleCommunicator, transport| {
        for _ in 0..100 {
            exchange(&mut line(world, transport, false)?)?;
        }
        let mut halo = line(world, transport, true)?;
        exchange(&mut halo)?;
        std::thread::sleep(Duration::from_secs(if world.rank() == 1 { 7 } else { 0 }));
        Ok(())
    };
    jobs("a_slow_rank_is_waited_for", &[], program, |_, succeeded, _| succeeded);
}

/// The flags are those of Open MPI 4. The first job has Debian's setting, less the shared memory that ranks on
/// different hosts would lack. The second follows the error's advice.
#[test]
fn a_missing_window_is_an_error_that_names_the_cure() {
    let program = |world: &SimpleCommunicator, transport| {
        let mut halo = line(world, transport, true).or_else(|error| {
            eprintln!("refused: {error}");
            line(world, Transport::TwoSided, true)
        })?;
        exchange(&mut halo)
    };
    for (setting, refusals) in [("^ucx,pt2pt,sm", 3), ("pt2pt", 0)] {
        let flags = format!("--mca btl tcp,self --mca btl_tcp_if_include lo --mca osc {setting}");
        let test = "a_missing_window_is_an_error_that_names_the_cure";
        jobs(test, &Vec::from_iter(flags.split(' ')), program, |transport, succeeded, text| {
            let expected = if transport == Transport::OneSided { refusals } else { 0 };
            succeeded && text.matches("pass `--mca osc pt2pt`").count() == expected
        });
    }
}
