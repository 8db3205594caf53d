//! What fused chains promise besides the right entries.

use rayon::prelude::*;
use teamblas::{
    Array, Chain, Diagonal, Executor, IndexMap, Item, Result, Scratch, Side, Transpose, Triangle,
    gemm,
};

use crate::faults::{array, reals};
use crate::harness::{Group, add_tests, assert_refused};
use crate::index_maps::on_threads;

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group:
        a_fault_in_recording_names_the_step_that_made_it,
        wrong_arguments_are_refused,
        an_index_map_is_checked_when_it_is_made,
        one_kernel_takes_any_count_scalar_and_batch_axes,
        each_step_of_a_chain_sees_the_one_before,
        a_value_goes_out_in_any_order,
        nan_passes_through_min_and_max_but_not_select,
        a_shared_matrix_applies_to_a_batch_past_the_cache,
        a_scatter_gives_the_same_bits_every_time,
        items_run_that_outgrow_lanes_and_shared_memory,
        the_limit_on_entries_is_for_each_operand_of_a_solver,
        solvers_run_on_the_largest_values,
        nine_scalar_fields_invert_a_jacobian_at_each_point,
        an_unchosen_solver_fails_its_item_unless_its_input_is_chosen,
    );
}

fn a_fault_in_recording_names_the_step_that_made_it(exec: &impl Executor) -> Result<()> {
    macro_rules! refused {
        ($kind:ident, $part:literal, |$chain:pat_param, $x:pat_param| $step:expr) => {{
            let chain = Chain::<f64>::new();
            let ($chain, $x) = (&chain, chain.input("x", [2, 3]));
            let faulty: Item<f64> = $step;
            // Whatever follows is not the cause.
            chain.output("y", faulty.contract(5, faulty).slice(0, 7..) + 1.0);
            assert_refused!(chain.compile(exec), $kind, &format!("chains.rs:{}:", line!()), $part);
        }};
    }
    refused!(Shape, "matmul: expected 3 rows", |_, x| x.matmul(x));
    refused!(Shape, "add: expected shapes", |_, x| x + x.t());
    refused!(Shape, "mul: expected shapes", |_, x| x * x.sum(1));
    refused!(Shape, "contract: expected a matrix of 2", |_, x| x.contract(0, x));
    refused!(Rank, "no axis 2", |_, x| x.sum(2));
    refused!(Rank, "rank 0, 1 or 2", |_, x| x.reshape([2, 3, 1]).matmul(x));
    refused!(Shape, "reshape", |_, x| x.reshape([5]));
    refused!(OutOfBounds, "index", |_, x| x.index(1, 3));
    refused!(Shape, "slice: expected 1 to", |_, x| x.slice(0, 1..1));
    refused!(Rank, "at most 6", |c, _| c.input("z", [1; 7]));
    refused!(Shape, "1048576 entries", |c, _| c.input("z", [1 << 30]));
    refused!(OutOfBounds, "constant", |c, _| c.constant(&[1.0], [2]));
    let other = Chain::new();
    refused!(Argument, "same chain", |_, x| x + other.scalar("s"));
    assert_refused!(other.compile(exec), Argument, "no output");
    Ok(())
}

fn a_value_goes_out_in_any_order(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let doubled =
        chain.input("x", [2, 15]).contract(0, chain.constant(&[2.0, 0.0, 0.0, 2.0], [2, 2]));
    chain.output("flat", doubled.reshape([30]));
    chain.output("turned", doubled.reshape([2, 3, 5]).permute([1, 0, 2]));
    chain.output("part", doubled.slice(1, 5..));
    let x = array(exec, &Vec::from_iter(0..30 * 70), (70, [2, 15]));
    let (mut flat, mut turned) = (
        Array::<f64, _, _>::zeros(exec, (70, [30]))?,
        Array::<f64, _, _>::zeros(exec, (70, [3, 2, 5]))?,
    );
    let mut part = Array::<f64, _, _>::zeros(exec, (70, [2, 10]))?;
    chain.compile(exec)?.run([
        x.view().into(),
        flat.view_mut().into(),
        turned.view_mut().into(),
        part.view_mut().into(),
    ])?;

    let runs = |order: &[i32]| {
        let starts = (0..70).flat_map(|item| order.iter().map(move |run| 30 * item + 5 * run));
        Vec::from_iter(starts.flat_map(|start| start..start + 5).map(|x| f64::from(2 * x)))
    };
    assert_eq!(flat.to_vec()?, runs(&[0, 1, 2, 3, 4, 5]));
    assert_eq!(turned.to_vec()?, runs(&[0, 3, 1, 4, 2, 5]));
    assert_eq!(part.to_vec()?, runs(&[1, 2, 4, 5]));
    Ok(())
}

fn wrong_arguments_are_refused(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let sum =
        chain.input("x", [2]) * chain.scalar("s") + chain.shared("b", [2]) + chain.gather("u", [2]);
    chain.output("y", sum);
    chain.scatter_add("v", sum);
    let kernel = chain.compile(exec)?;

    let (x, u) = (array(exec, &[1, 2, 3, 4], (2, [2])), array(exec, &[10, 20, 30], [3]));
    let (single, map) = (
        Array::from_slice(exec, &[0_f32; 4], (2, [2]))?,
        IndexMap::new(exec, &[0, 1, 1, 2], (2, [2]), 3)?,
    );
    let short_map = IndexMap::new(exec, &[0, 1], (1, [2]), 3)?;
    let (mut y, mut v, mut spare) =
        (array(exec, &[7; 4], (2, [2])), array(exec, &[7; 3], [3]), array(exec, &[7; 4], [4]));
    let (x, u, b) = (x.view(), u.view(), x.view().item(0)?);
    macro_rules! run_with {
        ($position:literal, $argument:expr) => {{
            let mut arguments = [
                x.into(),
                2.0.into(),
                b.into(),
                map.gather(u),
                y.view_mut().into(),
                map.scatter(v.view_mut()),
            ];
            arguments[$position] = $argument;
            kernel.run(arguments)
        }};
    }
    assert_refused!(kernel.run([x.into()]), Argument, r#"["x", "s", "b", "u", "y", "v"]"#);
    assert_refused!(run_with!(0, single.view().into()), Argument, "argument x", "f64", "f32");
    assert_refused!(run_with!(0, Scratch::<f64, _>::new([2])?.into()), Argument, "scratch");
    assert_refused!(run_with!(0, x.slice(1, ..1)?.into()), Shape, "argument x", "[2]", "(2, [1])");
    assert_refused!(run_with!(0, x.slice(0, ..1)?.into()), BatchCount, "(1, [2])");
    assert_refused!(run_with!(0, x.reshape([2, 2])?.into()), Shape, "`.batched()`");
    assert_refused!(run_with!(1, 2_i32.into()), Argument, "argument s");
    assert_refused!(run_with!(2, x.into()), Argument, "no batch axes");
    assert_refused!(run_with!(3, u.into()), Argument, "index map");
    assert_refused!(run_with!(3, map.gather(u.slice(0, 1..)?)), Shape, "argument u", "[3]");
    assert_refused!(run_with!(3, short_map.gather(u)), BatchCount, "argument u");
    assert_refused!(run_with!(4, x.into()), Argument, "writable");
    assert_refused!(run_with!(4, spare.view_mut().slice(0, 2..)?.into()), BatchCount, "argument y");
    assert_refused!(run_with!(5, map.gather(u)), Argument, "argument v");
    assert_refused!(run_with!(5, map.scatter(spare.view_mut())), Shape, "argument v");
    assert_eq!([y.to_vec()?, v.to_vec()?, spare.to_vec()?].concat(), [7.0; 11]);

    run_with!(1, 1.0.into())?;
    assert_eq!((y.to_vec()?, v.to_vec()?), (reals(&[12, 24, 24, 36]), reals(&[19, 55, 43])));
    Ok(())
}

fn an_index_map_is_checked_when_it_is_made(exec: &impl Executor) -> Result<()> {
    assert_refused!(
        IndexMap::new(exec, &[0, 1, 3, 2], (2, [2]), 3),
        OutOfBounds,
        "found 3 in item 1"
    );
    assert_refused!(IndexMap::new(exec, &[0, 1 << 32], (2, []), 3), OutOfBounds);
    assert_refused!(IndexMap::new(exec, &[0, 1], (2, []), usize::MAX), Overflow);
    assert_refused!(IndexMap::new(exec, &[0, 1], [2], 3), BatchCount);
    assert_refused!(IndexMap::new(exec, &[0, 1, 2], (1, [2]), 3), Shape, "index map");
    Ok(())
}

fn one_kernel_takes_any_count_scalar_and_batch_axes(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    chain.output("y", chain.input("x", [3]).sum(0) * chain.scalar("s"));
    let kernel = chain.compile(exec)?;
    [0, 1, 255, 256, 257, 65_537, 300_003].into_par_iter().try_for_each(|count: usize| {
        let x = array(exec, &(0..3 * count as i32).collect::<Vec<_>>(), (count, [3]));
        let (mut y, scale) = (Array::<f64, _, _>::zeros(exec, (count, []))?, count as f64);
        kernel.run([x.view().into(), scale.into(), y.view_mut().into()])?;
        assert!(
            y.to_vec()?.into_iter().eq((0..count).map(|i| scale * (9 * i + 3) as f64)),
            "{count}"
        );
        Ok::<_, teamblas::Error>(())
    })?;

    let (x, mut y) = (
        array(exec, &(0..30).collect::<Vec<_>>(), (10, [3])),
        Array::<f64, _, _>::zeros(exec, (3, 10, []))?,
    );
    kernel.run([
        x.view().broadcast(1, 3)?.into(),
        1.0.into(),
        y.view_mut().permute([1, 0])?.into(),
    ])?;
    assert_eq!(y.to_vec()?, (0..30).map(|i| f64::from(i % 10 * 9 + 3)).collect::<Vec<_>>());
    Ok(())
}

fn each_step_of_a_chain_sees_the_one_before(exec: &impl Executor) -> Result<()> {
    for (n, count, a, b, expected) in [
        (2, 10_000, vec![1, 2, 3, 4], vec![0, 1, 1, 0], vec![8, 5, 20, 13]),
        (17, 300, vec![1; 289], vec![1; 289], vec![4913; 289]),
    ] {
        let chain = Chain::<f64>::new();
        let t = chain.input("a", [n, n]).matmul(chain.input("b", [n, n]));
        chain.output("d", t.matmul(t));
        let [a, b] = [a, b].map(|entries| array(exec, &entries.repeat(count), (count, [n, n])));
        let mut d = Array::<f64, _, _>::zeros(exec, (count, [n, n]))?;
        chain.compile(exec)?.run([a.view().into(), b.view().into(), d.view_mut().into()])?;
        assert!(d.to_vec()? == reals(&expected.repeat(count)), "{n} x {n}");
    }
    Ok(())
}

/// The CPU then prefetches from within its products.
fn a_shared_matrix_applies_to_a_batch_past_the_cache(exec: &impl Executor) -> Result<()> {
    let (chain, count) = (Chain::<f64>::new(), 50_000);
    let shared = chain.shared("shared", [2, 3]);
    chain.output("y", shared.matmul(chain.input("x", [3, 2])));
    let shared = array(exec, &[1, 2, 3, 4, 5, 6], [2, 3]);
    let x = array(exec, &[1, 0, 0, 1, 1, 2].repeat(count), (count, [3, 2]));
    let mut y = Array::<f64, _, _>::zeros(exec, (count, [2, 2]))?;
    chain.compile(exec)?.run([shared.view().into(), x.view().into(), y.view_mut().into()])?;
    assert!(y.to_vec()? == reals(&[4, 8, 10, 17].repeat(count)));
    Ok(())
}

fn nan_passes_through_min_and_max_but_not_select(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let x = chain.input("x", []);
    let (root, zero) = (x.sqrt(), chain.constant(&[0.0], []));
    let results = [
        root.min(0.0),
        zero.min(root),
        root.max(0.0),
        zero.max(root),
        x.less(0.0).select(f64::INFINITY, root),
    ];
    results.into_iter().for_each(|result| chain.output("y", result));
    let (x, mut outputs) =
        (array(exec, &[-1, 4], (2, [])), results.map(|_| array(exec, &[7; 2], (2, []))));
    let arguments =
        [x.view().into()].into_iter().chain(outputs.iter_mut().map(|y| y.view_mut().into()));
    chain.compile(exec)?.run(arguments.collect::<Vec<_>>())?;
    let found = outputs.map(|y| y.to_vec().unwrap());
    assert_eq!(
        format!("{found:?}"),
        "[[NaN, 0.0], [NaN, 0.0], [NaN, 2.0], [NaN, 2.0], [inf, 2.0]]"
    );
    Ok(())
}

/// Threads share the kernel, and so its buffer.
fn a_scatter_gives_the_same_bits_every_time(exec: &impl Executor) -> Result<()> {
    let (count, targets, mut rng) = (20_000, 37, fastrand::Rng::with_seed(1));
    let indices: Vec<_> = (0..4 * count).map(|_| rng.usize(..targets)).collect();
    let values: Vec<_> = indices.iter().map(|_| rng.f64()).collect();
    let chain = Chain::<f64>::new();
    chain.scatter_add("v", chain.input("x", [4]));
    let (kernel, map) =
        (chain.compile(exec)?, IndexMap::new(exec, &indices, (count, [4]), targets)?);
    let x = Array::from_slice(exec, &values, (count, [4]))?;
    let run = |threads| {
        on_threads(threads, || {
            let mut v = Array::<f64, _, _>::zeros(exec, [targets])?;
            kernel.run([x.view().into(), map.scatter(v.view_mut())])?;
            v.to_vec()
        })
    };
    let runs: Vec<_> = [1, 2, 3, 7].into_par_iter().map(run).collect::<Result<_>>()?;
    assert!(runs.iter().all(|run| *run == runs[0]));
    let mut expected = vec![0.0; targets];
    indices.iter().zip(&values).for_each(|(&at, value)| expected[at] += value);
    approx::assert_relative_eq!(runs[0][..], expected[..], max_relative = 1e-13);
    Ok(())
}

/// Both are too large to go one per lane on the CPU, and the second for shared memory.
fn items_run_that_outgrow_lanes_and_shared_memory(exec: &impl Executor) -> Result<()> {
    for n in [90, 150] {
        let chain = Chain::<f64>::new();
        let x = chain.input("x", [n, n]);
        chain.add_to("y", x.t().matmul(x));
        let kernel = chain.compile(exec)?;
        let x = array(exec, &(0..3 * n * n).map(|i| i as i32 % 7).collect::<Vec<_>>(), (3, [n, n]));
        let [mut y, mut expected] = [(); 2].map(|()| array(exec, &vec![1; 3 * n * n], (3, [n, n])));
        kernel.run([x.view().into(), y.view_mut().into()])?;
        gemm(exec, 1.0, x.view().t(), x.view(), 1.0, expected.view_mut())?;
        assert!(y.to_vec()? == expected.to_vec()?);
    }
    Ok(())
}

fn the_limit_on_entries_is_for_each_operand_of_a_solver(exec: &impl Executor) -> Result<()> {
    type Step = for<'c> fn(Item<'c, f64>) -> Item<'c, f64>;
    let steps: [Step; 20] = [
        |a| a.lu().0,
        |a| a.lu_no_pivoting(),
        |a| a.lu_solve(Transpose::No, a.index(0, 0), a),
        |a| a.lu_solve_no_pivoting(Transpose::No, a),
        |a| a.solve(a),
        |a| a.invert(),
        |a| a.invert_with_determinant().1,
        |a| a.determinant(),
        |a| a.cholesky(Triangle::Lower),
        |a| a.cholesky_solve(Triangle::Lower, a),
        |a| a.trsm(Side::Left, Triangle::Lower, Diagonal::Unit, a),
        |a| a.trmm(Side::Left, Triangle::Lower, Diagonal::Unit, a),
        |a| a.qr().0,
        |a| a.apply_q(Side::Left, Transpose::No, a.index(0, 0), a),
        |a| a.least_squares(a),
        |a| a.eigh(Triangle::Lower).1,
        |a| a.eigenvalues(Triangle::Lower),
        |a| a.svd().2,
        |a| a.singular_values(),
        |a| a.integrate(a.index(0, 0), a),
    ];
    for step in steps {
        let chain = Chain::new();
        chain.output("y", step(chain.input("a", [1024, 1024])));
        chain.compile(exec)?;
    }

    // A result that is itself too large is named, with the line that asks for it.
    let (chain, line) = (Chain::<f64>::new(), format!("chains.rs:{}:", line!() + 1));
    chain.input("a", [1, 1 << 20]).least_squares(chain.input("b", [1, 4]));
    assert_refused!(chain.compile(exec), Shape, &line, "least_squares", "[1048576, 4]");
    let (chain, line) = (Chain::<f64>::new(), format!("chains.rs:{}:", line!() + 2));
    let a = chain.input("a", [2000, 1]);
    a.integrate(a.index(0, 0), a);
    assert_refused!(chain.compile(exec), Shape, &line, "integrate", "[2000, 2000]");
    Ok(())
}

fn solvers_run_on_the_largest_values(exec: &impl Executor) -> Result<()> {
    let (chain, len) = (Chain::<f64>::new(), 1 << 20);
    let x = chain.input("x", [len]);
    chain.output("y", x.norm() + x.dot(x));
    let kernel = chain.compile(exec)?;
    let (x, mut y) = (array(exec, &vec![2; 2 * len], (2, [len])), array(exec, &[0; 2], (2, [])));
    kernel.run([x.view().into(), y.view_mut().into()])?;
    assert_eq!(y.to_vec()?, [2048.0 + 4_194_304.0; 2]);

    // The matrix is the diagonal of 1 to n with its columns turned round by one.
    let (chain, n) = (Chain::<f64>::new(), 600);
    chain.output("values", chain.input("a", [n, n]).svd().1);
    let kernel = chain.compile(exec)?;
    let mut entries = vec![0; n * n];
    (0..n).for_each(|i| entries[i * n + (i + 1) % n] = i as i32 + 1);
    let (a, mut values) = (array(exec, &entries, (1, [n, n])), array(exec, &vec![0; n], (1, [n])));
    kernel.run([a.view().into(), values.view_mut().into()])?;
    let expected = Vec::from_iter((1..=n).rev().map(|value| value as f64));
    approx::assert_relative_eq!(values.to_vec()?[..], expected[..], max_relative = 1e-13);
    Ok(())
}

fn an_unchosen_solver_fails_its_item_unless_its_input_is_chosen(
    exec: &impl Executor,
) -> Result<()> {
    for selects_input in [false, true] {
        let chain = Chain::<f64>::new();
        let a = chain.input("a", [1, 1]);
        let safe =
            if selects_input { a.select(a, 1.0).invert() } else { a.select(a.invert(), 1.0) };
        chain.output("y", safe);
        let (a, mut y) = (array(exec, &[4, 0], (2, [1, 1])), array(exec, &[7; 2], (2, [1, 1])));
        let outcome = chain.compile(exec)?.run([a.view().into(), y.view_mut().into()]);
        if selects_input {
            assert_eq!(outcome.and_then(|()| y.to_vec())?, [0.25, 1.0]);
        } else {
            assert_refused!(outcome, Numerical);
        }
    }
    Ok(())
}

/// This is the form that `docs/levels.md` recommends.
fn nine_scalar_fields_invert_a_jacobian_at_each_point(exec: &impl Executor) -> Result<()> {
    let (chain, points) = (Chain::<f64>::new(), 2);
    let jacobians = chain.input("jacobians", [3, 3, points]);
    let j = |row: usize, col: usize| jacobians.index(0, row % 3).index(0, col % 3);
    let cofactors: [[_; 3]; 3] = std::array::from_fn(|r| {
        std::array::from_fn(|c| {
            j(r + 1, c + 1) * j(r + 2, c + 2) - j(r + 1, c + 2) * j(r + 2, c + 1)
        })
    });
    let determinant =
        j(0, 0) * cofactors[0][0] + j(0, 1) * cofactors[0][1] + j(0, 2) * cofactors[0][2];
    let inverse = |row: usize, col: usize| cofactors[col][row] / determinant;
    chain.output("y", inverse(0, 1));

    // The second point has twice the matrix of the first, whose inverse has the first row (-24, 18, 5).
    let entries = [1, 2, 3, 0, 1, 4, 5, 6, 0].map(|entry| [entry, 2 * entry]);
    let x = array(exec, entries.as_flattened(), (1, [3, 3, points]));
    let mut y = array(exec, &[0; 2], (1, [points]));
    chain.compile(exec)?.run([x.view().into(), y.view_mut().into()])?;
    assert_eq!(y.to_vec()?, [18.0, 9.0]);
    Ok(())
}
