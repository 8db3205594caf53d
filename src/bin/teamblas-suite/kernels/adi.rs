//! One step of an alternating-direction implicit scheme: a tridiagonal solve along each column, and then each row.

use teamblas::{Array, tridiagonal_solve};

use crate::common::point::Real;
use crate::common::prelude::*;
use crate::common::square_side;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Polybench_ADI", MILLION, 16, |size| Box::new(Adi(square_side(size) + 2)))];

/// The side of the grid, with its boundary.
struct Adi(usize);

/// The matrix has `implicit` beside its diagonal, and the right-hand side takes `explicit` across the lines.
#[derive(Clone, Copy)]
struct Sweep {
    implicit: f64,
    explicit: f64,
}

impl Sweep {
    fn pivot(self, ratio_before: f64) -> f64 {
        self.implicit * ratio_before + (1.0 - 2.0 * self.implicit)
    }

    fn right_side<V: Real>(self, [before, own, after]: [V; 3]) -> V {
        own * (1.0 + 2.0 * self.explicit) - (before + after) * self.explicit
    }
}

impl Adi {
    /// Down the columns, and along the rows. The time step is a quarter.
    fn sweeps(&self) -> [Sweep; 2] {
        let [down, along] =
            [2.0, 1.0].map(|diffusivity| -diffusivity * 0.25 / (1.0 / self.0 as f64).powi(2) / 2.0);
        [Sweep { implicit: down, explicit: along }, Sweep { implicit: along, explicit: down }]
    }

    /// A chain makes the right-hand sides, and all lines are solved as one batch. Their ends are rows of the system too.
    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        let ([u, v, ..], n) = (arrays::<_, 4>(&mut data.reals), self.0);
        let prepare = |sweep: Sweep| {
            let (chain, diagonal) = (Chain::new(), 1.0 - 2.0 * sweep.implicit);
            chain.output("right", sweep.right_side([(); 3].map(|()| chain.input("line", [n - 2]))));
            let beside = (0..n).map(|j| if j == 0 || j == n - 1 { 0.0 } else { sweep.implicit });
            let matrix = Vec::from_iter(beside.chain(vec![diagonal; n]));
            Result::Ok((
                chain.compile(exec)?,
                diagonal,
                Array::from_slice(exec, &matrix, (2, [n]))?,
            ))
        };
        let [down, along] = self.sweeps().map(prepare);
        let sweeps = [down?, along?];
        clock.repeat(exec, || {
            for ((kernel, end, matrix), order) in sweeps.iter().zip([[1, 0], [0, 1]]) {
                let (from, to) = if order == [1, 0] { (&*u, &mut *v) } else { (&*v, &mut *u) };
                let from = from.view().reshape([n, n])?.permute(order)?.slice(1, 1..n - 1)?;
                let mut to =
                    to.view_mut().reshape([n, n])?.permute(order)?.slice(0, 1..n - 1)?.batched()?;
                let lines = |first: usize| {
                    Result::Ok(from.slice(0, first..first + n - 2)?.batched()?.into())
                };
                kernel.run([
                    lines(0)?,
                    lines(1)?,
                    lines(2)?,
                    to.view_mut().slice(1, 1..n - 1)?.into(),
                ])?;
                teamblas::fill(exec, *end, to.view_mut().step_by(1, n as isize - 1)?)?;
                let (beside, diagonal) = (matrix.view().item(0)?, matrix.view().item(1)?);
                // A failure leaves numbers that are not finite, which fail the checksum.
                let _ = tridiagonal_solve(
                    exec,
                    beside.slice(0, 1..)?,
                    diagonal,
                    beside.slice(0, ..n - 1)?,
                    to,
                )?;
            }
            Ok(())
        })
    }
}

impl Kernel for Adi {
    fn counts(&self) -> Counts {
        let (n, inside) = (self.0, self.0 - 2);
        Counts {
            size: inside * inside,
            flops: 30 * inside * inside,
            bytes_moved: 32 * inside * (n + 1 + 2 * inside),
            bytes_allocated: 32 * n * n,
        }
    }

    fn data(&self) -> Result<Data> {
        let len = self.0 * self.0;
        Data::new([
            fill::constant(len, 0.0),
            fill::ramp(len, 0.1),
            fill::ramp(len, 0.2),
            fill::ramp(len, 0.1),
        ])
    }

    fn workspaces(&self) -> usize {
        2
    }

    fn plain(&self, data: &mut Data) {
        let ([u, v, p, q], n, [down, along]) = (slices(&mut data.reals), self.0, self.sweeps());
        let mut solve = |sweep: Sweep, from: &[f64], to: &mut [f64], [across, step]: [usize; 2]| {
            for (i, (p, q)) in p.chunks_mut(n).zip(q.chunks_mut(n)).enumerate().take(n - 1).skip(1)
            {
                let at = |j: usize| i * across + j * step;
                (to[at(0)], to[at(n - 1)], p[0], q[0]) = (1.0, 1.0, 0.0, 1.0);
                for j in 1..n - 1 {
                    p[j] = -sweep.implicit / sweep.pivot(p[j - 1]);
                    let right = sweep
                        .right_side([at(j) - across, at(j), at(j) + across].map(|at| from[at]));
                    q[j] = (right - sweep.implicit * q[j - 1]) / sweep.pivot(p[j - 1]);
                }
                (1..n - 1).rev().for_each(|j| to[at(j)] = p[j] * to[at(j + 1)] + q[j]);
            }
        };
        solve(down, u, v, [1, n]);
        solve(along, v, u, [n, 1]);
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[0].as_slice())
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
