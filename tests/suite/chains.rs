//! What fused chains promise besides the right entries.

use rayon::prelude::*;
use teamblas::{Array, Chain, ErrorKind, Executor, IndexMap, Item, Result, Scratch, gemm};

use crate::faults::{array, reals};
use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group:
        a_fault_in_recording_names_the_step_that_made_it,
        wrong_arguments_are_refused,
        an_index_map_is_checked_when_it_is_made,
        one_kernel_takes_any_count_scalar_and_batch_axes,
        g10_each_step_of_a_chain_sees_the_one_before,
        a_value_goes_out_in_any_order,
        nan_passes_through_min_and_max_but_not_select,
        a_shared_matrix_applies_to_a_batch_past_the_cache,
        a_scatter_gives_the_same_bits_every_time,
        large_items_run_or_are_refused_with_their_sizes,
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

fn g10_each_step_of_a_chain_sees_the_one_before(exec: &impl Executor) -> Result<()> {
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
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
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
fn large_items_run_or_are_refused_with_their_sizes(exec: &impl Executor) -> Result<()> {
    for n in [90, 150] {
        let chain = Chain::<f64>::new();
        let x = chain.input("x", [n, n]);
        chain.add_to("y", x.t().matmul(x));
        let kernel = match chain.compile(exec) {
            Err(error) if n == 150 && error.kind() == ErrorKind::Scratch => {
                assert!(
                    error
                        .to_string()
                        .contains("needs 540000 bytes of shared memory, and the limit is"),
                    "{error}"
                );
                continue;
            }
            kernel => kernel?,
        };
        let x = array(exec, &(0..3 * n * n).map(|i| i as i32 % 7).collect::<Vec<_>>(), (3, [n, n]));
        let [mut y, mut expected] = [(); 2].map(|()| array(exec, &vec![1; 3 * n * n], (3, [n, n])));
        kernel.run([x.view().into(), y.view_mut().into()])?;
        gemm(exec, 1.0, x.view().t(), x.view(), 1.0, expected.view_mut())?;
        assert!(y.to_vec()? == expected.to_vec()?);
    }
    Ok(())
}
