//! Mass and diffusion operators of orders 1 to 7 on a distorted mesh of hexahedra, with no matrices.
//!
//! Each is one fused chain, from gather to scatter. `operators.rs` is the part to read.

mod assembled;
#[path = "../common/backend.rs"]
mod backend;
#[path = "../common/basis.rs"]
mod basis;
mod operators;
#[path = "../../benches/compare/race.rs"]
#[allow(dead_code)]
mod race;
mod separate;
mod space;

use anyhow::{Result, ensure};
use backend::Backend;
use clap::Parser;
use operators::Operator;
use separate::Separate;
use space::Space;
use teamblas::{Array, Chain, Cpu, Executor, IndexMap};

/// Checks fused operators against element matrices, and times them against separate batch calls.
#[derive(Parser)]
struct Options {
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
}

fn main() -> Result<()> {
    match Options::parse().backend.gpu()? {
        Some(gpu) => report(&gpu, 1 << 23),
        None => report(&Cpu::new(), 1 << 21),
    }
}

/// The timed meshes have about `points` quadrature points.
fn report(exec: &impl Executor, points: usize) -> Result<()> {
    println!("backend: {exec}\noperator  order  difference   fused (ms)  separate (ms)");
    let (mut worst, mut speedups) = (0.0, Vec::new());
    for operator in [Operator::Mass, Operator::Diffusion] {
        for order in 1..=7 {
            let difference = difference(exec, operator, order)?;
            let side = (points as f64).cbrt() as usize / (order + 2);
            let [fused, separate] = apply(exec, &Space::new(order, side), operator, 5)?.seconds;
            println!(
                "{:9} {order:6} {difference:11.1e} {:12.3} {:14.3}",
                format!("{operator:?}"),
                1e3 * fused,
                1e3 * separate
            );
            worst = difference.max(worst);
            speedups.push((separate / fused).ln());
        }
    }
    println!("max_difference: {worst:.3e}");
    println!("fused_speedup: {:.2}", (speedups.iter().sum::<f64>() / speedups.len() as f64).exp());
    Ok(())
}

/// The largest difference of either form from the element matrices, relative to the largest entry.
fn difference(exec: &impl Executor, operator: Operator, order: usize) -> Result<f64> {
    let space = Space::new(order, if order < 4 { 3 } else { 2 });
    let expected = assembled::apply(&space, operator, &race::random(space.unknowns(), 0))?;
    let found = apply(exec, &space, operator, 0)?.results.concat();
    ensure!(
        found.iter().all(|entry| entry.is_finite()),
        "{operator:?} of order {order} is not finite"
    );
    let differences =
        found.iter().zip(expected.iter().cycle()).map(|(found, expected)| (found - expected).abs());
    Ok(differences.fold(0.0, f64::max)
        / expected.iter().map(|entry| entry.abs()).fold(0.0, f64::max))
}

/// Of the fused form, and of the separate calls.
struct Outcome {
    results: [Vec<f64>; 2],
    seconds: [f64; 2],
}

/// Applies both forms to a random vector, and then times them for so many rounds.
fn apply(
    exec: &impl Executor,
    space: &Space,
    operator: Operator,
    rounds: usize,
) -> Result<Outcome> {
    let (cells, len, p, q) =
        (space.cells(), space.unknowns(), space.basis.nodes.len(), space.basis.points.len());
    let map = IndexMap::new(exec, &space.indices(), (cells, [p; 3]), len)?;
    let factors = Array::from_slice(
        exec,
        &space.factors(operator)?,
        (cells, [operator.components(), q, q, q]),
    )?;
    let u = Array::from_slice(exec, &race::random(len, 0), [len])?;

    let chain = Chain::new();
    chain.scatter_add("v", operator.record(&chain, &space.basis, chain.gather("u", [p; 3])));
    let kernel = chain.compile(exec)?;
    let fused = |v: &mut Array<f64, _, _>| {
        kernel.run([map.gather(u.view()), factors.view().into(), map.scatter(v.view_mut())])
    };

    let [gather, scatter] = [Chain::<f64>::new(), Chain::new()];
    gather.output("x", gather.gather("u", [p; 3]));
    scatter.scatter_add("v", scatter.input("y", [p; 3]));
    let (gather, scatter, mut steps) = (
        gather.compile(exec)?,
        scatter.compile(exec)?,
        Separate::new(exec, operator, &space.basis, cells)?,
    );
    let (mut x, mut y) =
        (Array::zeros(exec, (cells, [p; 3]))?, Array::zeros(exec, (cells, [p; 3]))?);
    let mut separate = |v: &mut Array<f64, _, _>| {
        gather.run([map.gather(u.view()), x.view_mut().into()])?;
        steps.apply(x.view(), factors.view(), 0.0, y.view_mut())?;
        scatter.run([y.view().into(), map.scatter(v.view_mut())])
    };

    let (mut v, mut w) = (Array::zeros(exec, [len])?, Array::zeros(exec, [len])?);
    fused(&mut v)?;
    separate(&mut w)?;
    let mut outcome = Outcome { results: [v.to_vec()?, w.to_vec()?], seconds: [0.0; 2] };
    if rounds > 0 {
        let runners =
            &mut [race::runner(exec, || fused(&mut v)), race::runner(exec, || separate(&mut w))];
        outcome.seconds.copy_from_slice(&race::race(runners, rounds));
    }
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_the_element_matrices(exec: &impl Executor) {
        for operator in [Operator::Mass, Operator::Diffusion] {
            (1..=7).for_each(|order| {
                assert!(
                    difference(exec, operator, order).unwrap() < 1e-12,
                    "{operator:?}, order {order}"
                )
            });
        }
    }

    #[test]
    fn the_cpu_agrees_with_the_element_matrices() {
        agrees_with_the_element_matrices(&Cpu::new());
    }

    #[test]
    #[cfg(feature = "cuda")]
    #[ignore = "needs a GPU"]
    fn gpu_agrees_with_the_element_matrices() {
        agrees_with_the_element_matrices(&teamblas::Cuda::new(0).unwrap());
    }

    #[test]
    fn the_mesh_has_volume_1_and_a_constant_has_no_gradient() {
        let space = Space::new(3, 2);
        let on_ones =
            |operator| assembled::apply(&space, operator, &vec![1.0; space.unknowns()]).unwrap();
        approx::assert_relative_eq!(
            on_ones(Operator::Mass).iter().sum::<f64>(),
            1.0,
            max_relative = 1e-13
        );
        assert!(on_ones(Operator::Diffusion).iter().all(|entry| entry.abs() < 1e-13));
    }
}
