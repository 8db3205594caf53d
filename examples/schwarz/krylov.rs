//! BiCGStab, preconditioned on the right. Restricted Schwarz is not symmetric, so conjugate gradients will not do.

use anyhow::{Result, anyhow};
use teamblas::{Array, Executor, axpy, dot, scale};

use crate::operators::{Operators, Vector, copy};
use crate::ranks::Ranks;

/// The factor by which the residual must fall.
const TOLERANCE: f64 = 1e-12;
const MAX_ITERATIONS: usize = 10_000;

/// Dot products over all ranks, in one reduction.
fn dots<E: Executor, const N: usize>(
    exec: &E,
    ranks: &Ranks,
    pairs: [[&Vector<E>; 2]; N],
) -> Result<[f64; N]> {
    let (mut results, mut own) = (Array::zeros(exec, (N, []))?, [0.0; N]);
    for (i, [x, y]) in pairs.into_iter().enumerate() {
        dot(exec, x.view(), y.view(), results.view_mut().item(i)?)?;
    }
    results.copy_to_slice(&mut own)?;
    Ok(ranks.sum(own))
}

/// The solution, and the iterations that it took. The load serves as the shadow residual.
pub fn bicgstab<E: Executor>(
    exec: &E,
    ranks: &Ranks,
    operators: &mut Operators<E>,
    load: &Vector<E>,
) -> Result<(Vector<E>, usize)> {
    let zeros = || Array::zeros(exec, [load.len()]);
    let add =
        |factor: f64, x: &Vector<E>, y: &mut Vector<E>| axpy(exec, factor, x.view(), y.view_mut());
    let [mut u, mut residual, mut direction, mut guess, mut image, mut second] =
        [zeros()?, zeros()?, zeros()?, zeros()?, zeros()?, zeros()?];
    copy(exec, load.view(), residual.view_mut())?;

    let [first] = dots(exec, ranks, [[load, load]])?;
    let (mut size, mut rho, mut beta) = (first, first, 0.0_f64);
    for iteration in 0..MAX_ITERATIONS {
        if size <= first * TOLERANCE * TOLERANCE {
            return Ok((u, iteration));
        }
        if !beta.is_finite() {
            break;
        }
        scale(exec, beta, direction.view_mut())?;
        add(1.0, &residual, &mut direction)?;
        operators.precondition(&direction, &mut guess)?;
        operators.apply(&guess, &mut image)?;
        let alpha = rho / dots(exec, ranks, [[load, &image]])?[0];
        add(alpha, &guess, &mut u)?;
        add(-alpha, &image, &mut residual)?;

        operators.precondition(&residual, &mut guess)?;
        operators.apply(&guess, &mut second)?;
        let [along, length] = dots(exec, ranks, [[&second, &residual], [&second, &second]])?;
        let omega = if length > 0.0 { along / length } else { 0.0 };
        add(omega, &guess, &mut u)?;
        add(-omega, &second, &mut residual)?;
        add(-omega, &image, &mut direction)?;

        let [next_size, next_rho] = dots(exec, ranks, [[&residual, &residual], [load, &residual]])?;
        (size, rho, beta) = (next_size, next_rho, next_rho / rho * alpha / omega);
    }
    ranks.agree(Err(anyhow!(
        "BiCGStab broke down, or did not converge in {MAX_ITERATIONS} iterations"
    )))
}
