//! What can be checked of team kernels without a GPU.

use rayon::prelude::*;

use super::compiler::Compiler;
use super::driver::Card;
use super::source::Source;
use super::team::{PASSES, TeamLaunch, Wrapper};
use crate::argument::Data;
use crate::{Argument, Array, C32, C64, Cpu, Element, ErrorKind, Host, Result, Scalar, Scratch};

pub(super) const CARDS: [Card; 2] = [
    Card { architecture: 80, shared_memory: 163 << 10 },
    Card { architecture: 90, shared_memory: 227 << 10 },
];

pub(super) fn compile(card: Card, source: &Source) {
    let text = source.text();
    Compiler::new(card.architecture)
        .unwrap()
        .compile(&text)
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
}

fn team_kernel(
    card: Card,
    source: &str,
    function: &str,
    size: usize,
    arguments: &[Argument<Host>],
) -> Result<Source> {
    Ok(Wrapper::new(
        card,
        TeamLaunch { source, function, league: 2, team_size: Some(size) },
        arguments,
    )?
    .0
    .source())
}

fn every_operation<T: Scalar>(card: Card, size: usize) -> Result<Source> {
    let source = include_str!("../../../tests/conformance/operations.cu");
    let array = || Array::<T, _>::zeros(&Cpu::new(), (2, [17, 17]));
    let (a, mut c, scratch) = (array()?, array()?, Scratch::<T, _>::new([17, 17])?);
    team_kernel(
        card,
        source,
        "operations",
        size,
        &[T::ONE.into(), a.view().conj().into(), scratch.into(), c.view_mut().into()],
    )
}

fn every_solver<T: Scalar>(card: Card, size: usize) -> Result<Source> {
    let (cpu, source) = (Cpu::new(), include_str!("../../../tests/conformance/solvers/solvers.cu"));
    let (a, mut results) =
        (Array::<T, _>::zeros(&cpu, (2, [5, 5]))?, Array::<T, _>::zeros(&cpu, (2, [16, 5, 5]))?);
    let mut failed = Array::<u32, _>::zeros(&cpu, (2, []))?;
    let arguments = [
        a.view().into(),
        a.view().slice(2, ..2)?.into(),
        results.view_mut().into(),
        failed.view_mut().into(),
        Scratch::<T, _>::new([2, 5, 5])?.into(),
        Scratch::<u32, _>::new([5])?.into(),
        Scratch::<T::Real, _>::new([5])?.into(),
    ];
    team_kernel(card, source, "solvers", size, &arguments)
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_solvers_on_teams() -> Result<()> {
    let sources = [every_solver::<f64>(CARDS[1], 3)?, every_solver::<C32>(CARDS[1], 64)?];
    sources.par_iter().for_each(|source| compile(CARDS[1], source));
    Ok(())
}

/// `count` writable spans of `T`.
fn spans<T: Element>(count: usize) -> impl Iterator<Item = Argument<'static, Host>> {
    (0..count).map(|_| {
        let array = Box::leak(Box::new(Array::<T, _>::zeros(&Cpu::new(), [5]).unwrap()));
        match Argument::from(array.view_mut()) {
            Argument { element, data: Data::View(view) } => {
                Argument { element, data: Data::Span(view) }
            }
            _ => unreachable!(),
        }
    })
}

fn pass<T: Element>(card: Card, function: &str, count: usize) -> Result<Source> {
    team_kernel(card, PASSES, function, 256, &Vec::from_iter(spans::<T>(count)))
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_device_header() -> Result<()> {
    for card in CARDS {
        let sources = [
            every_operation::<f64>(card, 64)?,
            every_operation::<f32>(card, 1)?,
            every_operation::<C32>(card, 33)?,
            every_operation::<C64>(card, 4)?,
            pass::<u8>(card, "reduce_pass<Max>", 2)?,
            pass::<i64>(card, "locate_pass<MinLoc>", 3)?,
            pass::<i64>(card, "locate_pass<MaxLoc>", 4)?,
            pass::<f64>(card, "scan_pass<Min, Scan::exclusive>", 3)?,
        ];
        sources.par_iter().for_each(|source| compile(card, source));
    }
    Ok(())
}

/// The C interface, the suite and the benchmarks have sources that only a GPU would otherwise compile.
#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_sources_outside_the_library() -> Result<()> {
    let read = |path: &str| {
        std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let suite = |name: &str| read(&format!("src/bin/teamblas-suite/{name}"));
    let clipping = |name| ["common/point.cuh", "common/column.cuh", name].map(suite).concat();
    let words = |count| (0..count).map(|_| Argument::from(0_i64));
    let (reals, integers, info) = (spans::<f64>, spans::<i32>, read("src/interop/capi/info.cu"));
    let kernels: [(_, _, Vec<_>); 7] = [
        (
            info.clone(),
            "report_info<f64>",
            spans::<u32>(1).chain([0_u64.into()]).chain(words(24)).collect(),
        ),
        (info, "count_from_zero", words(16).collect()),
        (suite("kernels/sort.cu"), "merge", words(1).chain(reals(2)).collect()),
        (suite("kernels/sort.cu"), "merge", words(1).chain(reals(4)).collect()),
        (
            suite("kernels/femsweep.cu"),
            "solve",
            words(1).chain([0.0_f64.into()]).chain(integers(5)).chain(reals(6)).collect(),
        ),
        (clipping("kernels/intsc_hexhex.cu"), "intersect", reals(3).collect()),
        (
            clipping("kernels/intsc_hexrect.cu"),
            "intersect",
            reals(4).chain(integers(3)).chain(reals(1)).collect(),
        ),
    ];
    for (source, function, arguments) in kernels {
        compile(CARDS[1], &team_kernel(CARDS[1], &source, function, 1, &arguments)?);
    }
    Compiler::new(CARDS[1].architecture)?.compile(&read("benches/compare/triad.cu")).map(drop)
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_refuses_a_wrong_shape_at_the_line_of_the_call() -> Result<()> {
    let mut c = Array::<f64, _>::zeros(&Cpu::new(), (2, [2, 3, 3]))?;
    for (call, cause) in [
        ("team.gemm(1, c[0], c[1].t()[0].t(), 0, c[0]);", "a row for each column"),
        ("team.gemm(1, c, c, 0, c);", "rank 0, 1 or 2"),
        ("team.copy(c[0], c[1][0]);", "one shape"),
        ("team.scale(2, c[0].conj());", "modifiable"),
    ] {
        let source = format!("__device__ void f(auto& team, auto c) {{\n\n  {call}\n}}");
        let text = team_kernel(CARDS[1], &source, "f", 32, &[c.view_mut().into()])?.text();
        let error = Compiler::new(90)?.compile(&text).unwrap_err();
        let log = error.to_string();
        assert!(
            error.kind() == ErrorKind::Compile
                && log.contains(cause)
                && log.contains("line 3 of source"),
            "{log}"
        );
    }
    Ok(())
}
