//! A CPU call allocates nothing after the first of its shape, so it cannot be copying the batch.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use teamblas::{
    Chain, Cpu, IndexMap, Result, Scratch, SparsityPattern, View, ViewMut, for_each_team, gemm,
};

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

/// The map of a cube of so many cells a side, each a hexahedron or else six tetrahedra.
fn cube(cpu: &Cpu, side: usize, has_tetrahedra: bool) -> Result<(IndexMap, usize, usize)> {
    let [x, y, z] = [1, side + 1, (side + 1).pow(2)];
    let tetrahedra =
        [[x, y], [y, x], [x, z], [z, x], [y, z], [z, y]].map(|[a, b]| [0, a, a + b, x + y + z]);
    let hexahedron = [0, x, y, x + y, z, x + z, y + z, x + y + z];
    let (offsets, nodes) =
        if has_tetrahedra { (tetrahedra.as_flattened(), 4) } else { (&hexahedron[..], 8) };
    let corners = (0..side.pow(3))
        .map(|cell| cell % side * x + cell / side % side * y + cell / side / side * z);
    let indices = Vec::from_iter(
        corners.flat_map(|corner| offsets.iter().map(move |offset| corner + offset)),
    );
    let cells = indices.len() / nodes;
    Ok((IndexMap::new(cpu, &indices, (cells, [nodes]), z * (side + 1))?, nodes, z * (side + 1)))
}

#[test]
fn a_scatter_on_one_thread_has_no_workspace_and_a_bound_call_allocates_nothing() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let (cpu, chain) = (Cpu::new(), Chain::<f64>::new());
        chain.scatter_add("y", chain.gather("x", [8]) * chain.scalar("s"));
        let kernel = chain.compile(&cpu)?;
        let mut call = kernel.bind([("s", 2.0.into())])?;
        let mut bytes = |side: usize| {
            let (map, _, len) = cube(&cpu, side, false)?;
            let (x, mut y, before) = (vec![1.0; len], vec![0.0; len], BYTES.get());
            call.run([
                ("x", map.gather(View::new(&x, [len])?)),
                ("y", map.overwrite(ViewMut::new(&mut y, [len])?)),
            ])?;
            assert_eq!(y[0], 2.0);
            Result::Ok(BYTES.get() - before)
        };
        bytes(1)?;
        assert_eq!(bytes(30)?, 0);
        Ok(())
    })
}

#[test]
fn assembly_allocates_at_most_one_and_a_half_times_the_values_besides_the_matrix() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        for has_tetrahedra in [false, true] {
            let (cpu, chain) = (Cpu::new(), Chain::<f64>::new());
            let (map, nodes, rows) = cube(&cpu, 24, has_tetrahedra)?;
            chain.assemble("values", chain.constant(&vec![1.0; nodes * nodes], [nodes, nodes]));
            let (kernel, before) = (chain.compile(&cpu)?, BYTES.get());
            let pattern = SparsityPattern::new(&cpu, &map, &map)?;
            let len = pattern.columns().len();
            kernel.run([pattern.scatter(ViewMut::new(&mut vec![0.0; len], [len])?)])?;
            let extra = BYTES.get() - before - 12 * len - 4 * (rows + 1);
            println!("{nodes} nodes: {:.2} times the values", extra as f64 / (8 * len) as f64);
            assert!(extra <= 12 * len, "{extra} bytes for {len} values");
        }
        Ok(())
    })
}
