//! Loads bars of steel past their yield stress, and finds each one's strain by Newton's method.
//!
//! `material.rs` has the return map. Its consistent tangent is never written down: it comes from `jacobian`, and makes
//! the residual fall quadratically.

#[path = "../common/backend.rs"]
mod backend;
mod material;

use anyhow::{Result, bail};
use backend::Backend;
use clap::Parser;
use material::{FIRST, respond};
use teamblas::{Array, Chain, Cpu, Executor, jacobian};

/// Finds the strains of bars under tension, and shows how Newton's method converges.
#[derive(Parser)]
struct Options {
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
}

/// The stresses along the bars, in MPa. The first two stay elastic.
const LOADS: [f64; 6] = [100.0, 440.0, 460.0, 550.0, 650.0, 700.0];

fn main() -> Result<()> {
    let (residuals, strains) = match Options::parse().backend.gpu()? {
        Some(gpu) => load(&gpu),
        None => load(&Cpu::new()),
    }?;
    residuals
        .iter()
        .enumerate()
        .for_each(|(step, residual)| println!("residual {step}: {residual:.3e}"));
    LOADS
        .iter()
        .zip(strains)
        .for_each(|(load, strain)| println!("strain at {load} MPa: {strain:.12e}"));
    Ok(())
}

/// The largest residual before each step, over the first yield stress, and the strain along each bar.
fn load(exec: &impl Executor) -> Result<(Vec<f64>, Vec<f64>)> {
    println!("backend: {exec}");
    let chain = Chain::new();
    let (wanted, unstrained) = (
        chain.input("loads", [1]).pad(0, 0, 5),
        [chain.constant(&[0.0; 6], [6]), chain.constant(&[0.0], [])],
    );
    chain.update("strains", [6], |strain| {
        let residual = |strain| respond(strain, unstrained)[0] - wanted;
        chain.output("residuals", residual(strain).norm() / FIRST);
        strain - jacobian(residual, strain).solve(residual(strain))
    });
    let (kernel, bars) = (chain.compile(exec)?, LOADS.len());

    let loads = Array::from_slice(exec, &LOADS, (bars, [1]))?;
    let (mut strains, mut residuals) = (
        Array::<f64, _, _>::zeros(exec, (bars, [6]))?,
        Array::<f64, _, _>::zeros(exec, (bars, []))?,
    );
    let mut history = Vec::new();
    while history.last().is_none_or(|&last| last > 1e-11) {
        if history.len() == 20 {
            bail!("Newton's method did not converge: {history:?}");
        }
        kernel.run([
            loads.view().into(),
            strains.view_mut().into(),
            residuals.view_mut().into(),
        ])?;
        history.push(residuals.to_vec()?.into_iter().fold(0.0, f64::max));
    }
    Ok((history, strains.to_vec()?.into_iter().step_by(6).collect()))
}

#[cfg(test)]
mod tests {
    use super::material::{BULK, GAIN, RATE, SHEAR, SLOPE};
    use super::*;

    fn bars_follow_the_hardening_law(exec: &impl Executor) {
        let (residuals, strains) = load(exec).unwrap();
        let young = 9.0 * BULK * SHEAR / (3.0 * BULK + SHEAR);
        for (load, strain) in LOADS.into_iter().zip(strains) {
            let plastic = strain - load / young;
            let strength = FIRST + SLOPE * plastic + GAIN * (1.0 - (-RATE * plastic).exp());
            assert!((strength - load.max(FIRST)).abs() < 1e-8, "{load}: {strain}");
        }
        let last = Vec::from_iter(residuals.windows(2).filter(|pair| pair[0] < 1e-2));
        assert!(
            last.len() >= 2 && last.iter().all(|pair| pair[1] < 10.0 * pair[0] * pair[0] + 1e-12),
            "{residuals:?}"
        );
    }

    #[test]
    fn the_cpu_converges_quadratically_to_the_hardening_law() {
        bars_follow_the_hardening_law(&Cpu::new());
    }

    #[test]
    #[cfg(feature = "cuda")]
    #[ignore = "needs a GPU"]
    fn gpu_converges_quadratically_to_the_hardening_law() {
        bars_follow_the_hardening_law(&teamblas::Cuda::new(0).unwrap());
    }
}
