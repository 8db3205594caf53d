//! Calls on the CPU where threads, stack or memory are short. They finish, or fail with nothing written.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};

use rayon::prelude::*;
use teamblas::{
    Chain, Cpu, ErrorKind, Result, Scratch, View, ViewMut, for_each_team, gemm, invert,
    parallel_for,
};

/// Only one test asks for blocks of these sizes, and this many more of them are granted.
const RATIONED: Range<usize> = 1_270_000..1_350_000;
static RATION: AtomicIsize = AtomicIsize::new(isize::MAX);
/// The bytes of all blocks of more than [`LARGE`], which only one test asks for too.
static LARGE_BYTES: AtomicUsize = AtomicUsize::new(0);
const LARGE: usize = 15 << 20;

struct Rationing;

// SAFETY: every request that is not refused goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Rationing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if RATIONED.contains(&layout.size()) && RATION.fetch_sub(1, SeqCst) <= 0 {
            return std::ptr::null_mut();
        }
        LARGE_BYTES.fetch_add(if layout.size() > LARGE { layout.size() } else { 0 }, SeqCst);
        // SAFETY: the caller's layout is valid.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the block came from the system's allocator with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationing = Rationing;

fn pool(threads: usize) -> Arc<rayon::ThreadPool> {
    Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

/// Whether a GEMM and a loop that are both worth several threads give the right answers.
fn threaded_calls_work(cpu: &Cpu) -> Result<bool> {
    let (shape, a, mut c) = ((64, [32, 32]), vec![1.0; 1 << 16], vec![0.0; 1 << 16]);
    let a = View::new(&a, shape)?;
    gemm(cpu, 1.0, a, a, 0.0, ViewMut::new(&mut c, shape)?)?;
    parallel_for(cpu, 0..c.len(), &mut c[..], |_, entry| *entry += 1.0)?;
    Ok(c.iter().all(|&entry| entry == 33.0))
}

#[cfg(unix)]
#[test]
fn the_child_of_a_fork_runs_threaded_calls_and_so_does_its_child() -> Result<()> {
    unsafe extern "C" {
        fn fork() -> i32;
        fn waitpid(child: i32, status: &mut i32, options: i32) -> i32;
        safe fn alarm(seconds: u32) -> u32;
        safe fn _exit(status: i32) -> !;
    }
    fn works(cpus: [Cpu; 2], forks: usize) -> bool {
        let all = [&cpus[0], &cpus[1], &Cpu::new(), &Cpu::new().with_pool(pool(2))]
            .map(threaded_calls_work);
        let mut status = 0;
        if forks > 0 {
            // SAFETY: the child only runs this function, and leaves without the parent's clean-up.
            unsafe {
                match fork() {
                    0 => {
                        alarm(60);
                        _exit(i32::from(!works(cpus, forks - 1)))
                    }
                    child => assert_eq!(waitpid(child, &mut status, 0), child),
                }
            }
        }
        status == 0 && all.iter().all(|outcome| matches!(outcome, Ok(true)))
    }
    assert!(works([Cpu::new(), Cpu::new().with_pool(pool(2))], 2));
    Ok(())
}

#[test]
fn calls_from_many_jobs_of_a_pool_do_not_pile_up_on_a_stack() {
    let small_stacks = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(600 << 10);
    small_stacks.build().unwrap().install(|| {
        for cpu in [Cpu::new().with_pool(pool(2)), Cpu::new()] {
            assert!(
                (0..500)
                    .into_par_iter()
                    .with_max_len(1)
                    .all(|_| threaded_calls_work(&cpu).unwrap())
            );
            rayon::scope(|scope| {
                (0..500).for_each(|_| scope.spawn(|_| assert!(threaded_calls_work(&cpu).unwrap())))
            });
        }
    })
}

#[test]
fn with_no_threads_to_be_had_calls_run_on_the_caller() -> Result<()> {
    const NAME: &str = "with_no_threads_to_be_had_calls_run_on_the_caller";
    /// No thread can get a stack of this size.
    const STACK: &str = "4000000000000000000";
    if std::env::var("RUST_MIN_STACK").as_deref() == Ok(STACK) {
        assert!(
            Cpu::new().to_string().ends_with(", 1 thread)") && threaded_calls_work(&Cpu::new())?
        );
        return Ok(());
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    let output =
        again.args([NAME, "--test-threads=1"]).env("RUST_MIN_STACK", STACK).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    Ok(())
}

#[test]
fn workspace_for_one_thread_is_enough_and_for_none_writes_nothing() -> Result<()> {
    const N: usize = 400;
    let cpu = Cpu::new().with_pool(pool(4));
    let scratch = || Scratch::<f64, _>::new([N, N]);
    type Job<'a> = &'a dyn Fn(ViewMut<f64, teamblas::Static<2>>) -> Result<()>;
    let jobs: [(Job, f64); 3] = [
        (&|a| invert(&cpu, a)?.check(), 0.5),
        (&|a| for_each_team(&cpu, 8, (a, scratch()?), |_, (mut a, _)| a.set([0, 0], 3.0)), 3.0),
        (
            &|a| {
                parallel_for(&cpu, 0..8, (a, scratch()?), |_, (mut a, _)| {
                    a.set([0, 0], 3.0).unwrap()
                })
            },
            3.0,
        ),
    ];
    for (job, done) in jobs {
        for (ration, expected) in [(1, done), (0, 2.0)] {
            let mut a = Vec::from_iter(
                (0..8 * N * N).map(|e| 2.0 * f64::from((e % (N * N)).is_multiple_of(N + 1))),
            );
            RATION.store(ration, SeqCst);
            let outcome = job(ViewMut::new(&mut a, (8, [N, N]))?);
            assert_eq!(
                outcome.err().map(|error| error.kind()),
                (ration == 0).then_some(ErrorKind::OutOfMemory)
            );
            assert!(a.iter().step_by(N * N).all(|&corner| corner == expected));
        }
    }
    Ok(())
}

#[test]
fn a_status_takes_four_bytes_an_item_however_many_fail() -> Result<()> {
    const COUNT: usize = 4 << 20;
    let (cpu, chain, mut a) = (Cpu::new(), Chain::<f32>::new(), vec![0.0_f32; COUNT]);
    chain.update("a", [1, 1], |a| a.invert());
    let (kernel, before) = (chain.compile(&cpu)?, LARGE_BYTES.load(SeqCst));
    let by_batch = invert(&cpu, ViewMut::new(&mut a, (COUNT, [1, 1]))?)?.check();
    a.fill(0.0);
    let by_chain = kernel.run([ViewMut::new(&mut a, (COUNT, [1, 1]))?.into()]);
    for outcome in [by_batch, by_chain] {
        assert!(outcome.unwrap_err().to_string().starts_with(&format!("{COUNT} items failed")));
    }
    assert_eq!(LARGE_BYTES.load(SeqCst) - before, 2 * 4 * COUNT);
    Ok(())
}
