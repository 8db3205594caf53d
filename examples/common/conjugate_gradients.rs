//! Conjugate gradients with a Jacobi preconditioner, for a matrix that is never assembled.
//!
//! All vectors stay in the executor's memory. One number comes back in each iteration, to test for convergence.

use anyhow::Result;
use teamblas::{Array, Chain, Executor, FusedKernel, Static, dot};

pub type Vector<M> = Array<f64, Static<1>, M>;

pub struct ConjugateGradients<'a, E: Executor> {
    exec: &'a E,
    /// 1 for each unknown that is solved for, and 0 for each that is held at 0.
    is_free: Vector<E::Memory>,
    /// The step along a direction, and the turn to the next direction.
    advance: FusedKernel<f64, E>,
    turn: FusedKernel<f64, E>,
}

impl<'a, E: Executor> ConjugateGradients<'a, E> {
    pub fn new(exec: &'a E, is_free: &[bool]) -> Result<Self> {
        let [advance, turn] = [(); 2].map(|()| Chain::new());
        let step = advance.shared("size", []) / advance.shared("curvature", []);
        advance.add_to("u", step * advance.input("direction", []));
        advance.update("residual", [], |residual| {
            let residual = residual - step * advance.input("image", []);
            let scaled = residual / advance.input("diagonal", []).abs();
            advance.output("preconditioned", advance.input("is_free", []).select(scaled, 0.0));
            residual
        });
        let ratio = turn.shared("next_size", []) / turn.shared("size", []);
        turn.update("direction", [], |direction| {
            turn.input("preconditioned", []) + ratio * direction
        });

        let flags = Vec::from_iter(is_free.iter().map(|&own| f64::from(own)));
        let is_free = Array::from_slice(exec, &flags, [flags.len()])?;
        Ok(Self { exec, is_free, advance: advance.compile(exec)?, turn: turn.compile(exec)? })
    }

    /// The solution and the number of iterations, once the preconditioned residual has fallen by the factor `tolerance`.
    /// It is `None` if that does not happen. `apply` overwrites its second vector with the matrix times the first.
    pub fn solve(
        &self,
        mut apply: impl FnMut(&Vector<E::Memory>, &mut Vector<E::Memory>) -> teamblas::Result<()>,
        [diagonal, load]: [&Vector<E::Memory>; 2],
        tolerance: f64,
    ) -> Result<Option<(Vector<E::Memory>, usize)>> {
        let (exec, len) = (self.exec, load.len());
        let fixed = [("is_free", &self.is_free), ("diagonal", diagonal)];
        let mut advance = self.advance.bind(
            fixed.map(|(name, own)| (name, own.view().batched().expect("it has an axis").into())),
        )?;
        let vector = || Array::<f64, _, _>::zeros(exec, [len]);
        let (mut u, mut residual, mut preconditioned) = (vector()?, vector()?, vector()?);
        let (mut direction, mut image) = (vector()?, vector()?);
        teamblas::copy(exec, load.view(), residual.view_mut())?;
        // With a direction of 0, the first iteration only preconditions the load.
        let one = || Array::from_slice(exec, &[1.0], []);
        let (mut size, mut next_size, mut curvature) = (one()?, one()?, one()?);

        let mut goal = None;
        for iteration in 0..=10 * len {
            advance.run([
                ("size", size.view().into()),
                ("curvature", curvature.view().into()),
                ("direction", direction.view().batched()?.into()),
                ("image", image.view().batched()?.into()),
                ("u", u.view_mut().batched()?.into()),
                ("residual", residual.view_mut().batched()?.into()),
                ("preconditioned", preconditioned.view_mut().batched()?.into()),
            ])?;
            dot(exec, residual.view(), preconditioned.view(), next_size.view_mut())?;
            let found = next_size.to_vec()?[0];
            if !found.is_finite() {
                break;
            } else if found <= *goal.get_or_insert(found * tolerance * tolerance) {
                return Ok(Some((u, iteration)));
            }
            self.turn.run_named([
                ("size", size.view().into()),
                ("next_size", next_size.view().into()),
                ("preconditioned", preconditioned.view().batched()?.into()),
                ("direction", direction.view_mut().batched()?.into()),
            ])?;
            std::mem::swap(&mut size, &mut next_size);
            apply(&direction, &mut image)?;
            dot(exec, direction.view(), image.view(), curvature.view_mut())?;
        }
        Ok(None)
    }
}
