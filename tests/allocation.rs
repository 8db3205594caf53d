//! A CPU call allocates nothing after the first of its shape, so it cannot be copying the batch.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use teamblas::{Chain, Cpu, Result, Scratch, View, ViewMut, for_each_team, gemm};

thread_local! {
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.set(BYTES.get() + layout.size());
        // SAFETY: passed on from the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that this thread allocates to make views and multiply them in several layouts.
fn bytes_for(cpu: &Cpu, [m, n, k]: [usize; 3], count: usize) -> Result<usize> {
    let (a, b, mut c) =
        (vec![1.0; count * m * k], vec![1.0; count * k * n], vec![0.0; count * m * n]);
    let before = BYTES.get();
    let (by_rows, by_columns) =
        (View::new(&a, (count, [m, k]))?, View::new(&a, (count, [k, m]))?.t());
    for a in [by_rows, by_columns, by_rows.item(0)?] {
        for b in [View::new(&b, (count, [k, n]))?, View::new(&b, (count, [n, k]))?.t()] {
            gemm(cpu, 1.0, a, b, 0.5, ViewMut::new(&mut c, (count, [m, n]))?)?;
        }
    }
    Ok(BYTES.get() - before)
}

#[test]
fn a_small_call_allocates_nothing_even_the_first_time() -> Result<()> {
    assert_eq!(bytes_for(&Cpu::new(), [4, 4, 4], 1)?, 0);
    Ok(())
}

#[test]
fn a_chain_allocates_nothing_after_its_first_run_and_teams_nothing_per_item() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let (cpu, chain, count) = (Cpu::new(), Chain::<f64>::new(), 10_000);
        let x = chain.input("x", [3, 3]);
        chain.output("y", x.matmul(x).matmul(x) * x);
        let (kernel, x, mut y) = (chain.compile(&cpu)?, vec![1.0; 9 * count], vec![0.0; 9 * count]);
        let mut bytes = |count: usize| {
            let (x, mut y) = (
                View::new(&x[..9 * count], (count, [3, 3]))?,
                ViewMut::new(&mut y[..9 * count], (count, [3, 3]))?,
            );
            let start = BYTES.get();
            kernel.run([x.into(), y.view_mut().into()])?;
            let middle = BYTES.get();
            for_each_team(&cpu, count, (x, y, Scratch::new([3, 3])?), |team, (x, y, mut t)| {
                team.gemm(1.0, x, x, 0.0, t.view_mut())?;
                team.gemm(1.0, t.view(), x.t(), 0.0, y)
            })?;
            Result::Ok((middle - start, BYTES.get() - middle))
        };
        let (_, for_teams) = bytes(2)?;
        assert_eq!(bytes(count)?, (0, for_teams));
        Ok(())
    })
}

#[test]
fn no_batch_allocates_after_the_first_call() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        for (sizes, count) in
            [([3, 3, 3], 100_000), ([27, 27, 81], 50), ([64, 1, 64], 100), ([150, 140, 130], 3)]
        {
            bytes_for(&Cpu::new(), sizes, 1)?;
            assert_eq!(bytes_for(&Cpu::new(), sizes, count)?, 0, "{count} of {sizes:?}");
        }
        Ok(())
    })
}

#[test]
fn a_solver_allocates_nothing_after_its_first_call() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let bytes = |n: usize, count: usize| {
            let mut a = Vec::from_iter(
                (0..count * n * n).map(|i| f64::from((i % (n * n)).is_multiple_of(n + 1))),
            );
            let (mut a, before) = (ViewMut::new(&mut a, (count, [n, n]))?, BYTES.get());
            teamblas::invert(&Cpu::new(), a.view_mut())?.check()?;
            teamblas::cholesky(&Cpu::new(), teamblas::Triangle::Lower, a)?.check()?;
            Result::Ok(BYTES.get() - before)
        };
        for (n, count) in [(3, 100_000), (27, 200), (110, 9)] {
            bytes(n, 3)?;
            assert_eq!(bytes(n, count)?, 0, "{count} of order {n}");
        }
        Ok(())
    })
}
