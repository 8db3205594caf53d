//! What can be checked of chains without a GPU.

use rayon::prelude::*;

use super::by_entries::Variant;
use super::*;
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::generated_tests::{CARDS, compile};
use crate::scalar::ScalarKind;
use crate::{C32, C64, Chain, ErrorKind, MaxLoc, Min, Sum, Triangle};

fn source_for<T: Scalar>(chain: &Chain<T>, card: Card, form: Form) -> Result<Source> {
    let graph = chain.finished()?.0;
    Ok(source(
        &graph,
        &BlockLayout::new(&passes::run(&graph)?, card)?,
        &Forms { is_listed: form.signed, ..Forms::all(&graph.parameters, form) },
    ))
}

fn every_step<T: Scalar>(chain: &Chain<T>) -> crate::Item<'_, T> {
    let (u, b, s) = (chain.gather("u", [3, 4]), chain.shared("b", [5, 3]), chain.scalar("s"));
    let v = u.contract(0, b).matmul(chain.constant(&[T::ONE / T::ZERO; 8], [4, 2]));
    let v = v.equal(s).select(-v / s, chain.input("w", [5, 1]) * v + T::ONE)
        - chain.constant(&[T::ONE; 2], [2]);
    chain.add_to("sums", v.sum(0).sum(0) + chain.position());
    chain.scatter_add("fixed", v.t());
    chain.scatter_add_atomic("atomic", v);
    chain.assemble("sparse", v);
    chain.reduce("total", Sum, v);
    v
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_every_step_of_a_chain() -> Result<()> {
    let (real, complex) = (Chain::<f32>::new(), Chain::<C64>::new());
    let v = every_step(&real);
    real.output(
        "rest",
        v.abs().sqrt().exp().ln().min(v.less(1.0)).max(v.less_or_equal(1.0)).mul_add(v, 2.0),
    );
    real.reduce_by_key("places", MaxLoc, real.input_as::<u8>("key", []), 3, v);
    real.output_as::<f64>("wide", real.input_as::<i64>("counts", [40]).sum(0) * v);
    complex.output_as::<C32>("narrow", every_step(&complex) * complex.input_as::<C32>("z", [2]));
    for card in CARDS {
        let unusual = Form { strided: true, conjugated: false, has_components: true, signed: true };
        let sources = [
            source_for(&real, card, Form::default())?,
            source_for(&complex, card, unusual)?,
            scatter::scatter_source(ScalarKind::F32, 1, true),
            scatter::scatter_source(ScalarKind::C64, 3, false),
            totals::source(ScalarKind::C32),
            totals::source(ScalarKind::F64),
            scatter::assembly_source(ScalarKind::C32, [3, 5], 8),
            scatter::assembly_source(ScalarKind::F64, [40, 40], 32),
        ];
        sources.par_iter().for_each(|source| compile(card, source));
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_solvers_and_items_that_outgrow_shared_memory() -> Result<()> {
    let (small, large) = (Chain::<C32>::new(), Chain::<f64>::new());
    let (a, b) = (small.input("a", [9, 9]), small.shared("b", [9]));
    small.output("x", a.solve(b * a.slice(0, ..3).singular_values().norm()));
    small.output("y", a.slice(0, ..3).slice(1, ..3).invert().eigh(Triangle::Lower).1);
    let a = large.input("a", [200, 200]);
    large.output("x", a.matmul(a.t()).cholesky(Triangle::Lower));
    let sources = [
        source_for(&small, CARDS[1], Form::default())?,
        source_for(&large, CARDS[1], Form::default())?,
    ];
    assert_eq!(sources[1].shared_bytes, 0);
    sources.par_iter().for_each(|source| compile(CARDS[1], source));
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_entrywise_chains() -> Result<()> {
    let chain = Chain::<C32>::new();
    chain.update("y", [3], |y| {
        y * chain.scalar("a") + chain.input("x", []) / chain.position() - C32::I
    });
    let kernels = EntryKernels::new(Entrywise::of(&chain.finished()?.0).expect("it is entrywise"))?;
    for (loops, is_listed) in [(1, false), (1, true), (4, false)] {
        let known = vec![[Some(1), None, None, Some(0)], [None; 4], [Some(0); 4]];
        compile(
            CARDS[1],
            &kernels.source(&Variant {
                loops,
                is_listed,
                streams: vec![(0, false), (2, false), (1, true)],
                known,
            }),
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_reductions_that_take_their_inputs_where_they_lie() -> Result<()> {
    let (chain, located) = (Chain::<f64>::new(), Chain::<f32>::new());
    for x in ["x", "y"].map(|name| chain.input(name, [])) {
        chain.reduce("sum", Sum, x);
        chain.reduce("least", Min, x);
    }
    located.reduce("most", MaxLoc, located.input_as::<i32>("x", []));
    let source = source_for(&chain, CARDS[1], Form::default())?;
    assert_eq!(source.shared_bytes, 2048 * 2 * 8);
    compile(CARDS[1], &source);
    compile(CARDS[0], &source_for(&located, CARDS[0], Form::default())?);
    Ok(())
}

#[test]
fn a_long_chain_needs_no_more_shared_memory_than_a_short_one() -> Result<()> {
    let shared_bytes = |steps| {
        let chain = Chain::<f64>::new();
        let basis = chain.constant(&[0.5; 256], [16, 16]);
        chain.output(
            "y",
            (0..steps).fold(chain.input("x", [16; 3]), |x, step| x.contract(step % 2, basis)),
        );
        source_for(&chain, CARDS[1], Form::default()).map(|source| source.shared_bytes)
    };
    assert_eq!([shared_bytes(2)?, shared_bytes(30)?], [4096 * 8; 2]);
    Ok(())
}

#[test]
fn the_names_of_parameters_are_not_in_the_source() -> Result<()> {
    let chain = Chain::<f64>::new();
    chain.output("hidden output", chain.input("hidden input", [3]).sum(0));
    assert!(!source_for(&chain, CARDS[1], Form::default())?.text().contains("hidden"));
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_a_chain_that_reads_in_bulk_and_has_few_blocks() -> Result<()> {
    let chain = Chain::<f64>::new();
    let (basis, weights) = (chain.constant(&[0.5; 100], [10, 10]), chain.input("w", [70, 10, 10]));
    chain.output(
        "y",
        (chain.input("x", [10, 10]).contract(0, basis).contract(1, basis) * weights).sum(0),
    );
    for card in CARDS {
        let source = source_for(&chain, card, Form::default())?;
        assert_eq!(source.text().contains("bulk::"), card.has_bulk_copies());
        compile(card, &source);
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_says_what_a_chain_takes_of_a_named_gpu() -> Result<()> {
    let (pointwise, large) = (Chain::<f64>::new(), Chain::<f64>::new());
    pointwise.update("x", [], |x| x * x);
    let a = large.input("a", [110, 110]);
    large.output("x", a.matmul(a.t()));

    let usage = pointwise.check_cuda("sm_80")?;
    assert!((4..64).contains(&usage.registers), "{usage}");
    assert_eq!([usage.threads, usage.spilled_bytes, usage.shared_bytes], [256, 0, 0]);
    // A second look must not be answered from a cache that keeps no log.
    assert_eq!(pointwise.check_cuda("a100")?, usage);
    let (roomy, tight) = (large.check_cuda("H100")?, large.check_cuda("T4")?);
    assert!(roomy.shared_bytes >= 110 * 110 * 8 && roomy.workspace_bytes == 0, "{roomy}");
    assert!(tight.shared_bytes == 0 && tight.workspace_bytes >= 110 * 110 * 8, "{tight}");
    Ok(())
}

#[test]
fn an_unknown_gpu_is_refused_with_the_known_ones() {
    let chain = Chain::<f64>::new();
    chain.update("x", [], |x| x * x);
    let error = chain.check_cuda("sm_91").unwrap_err();
    assert!(error.kind() == ErrorKind::Argument && error.to_string().contains("H100"), "{error}");
}
