//! A recipe as a kernel.

use teamblas::{Memory, Scan, Sum, axpy, dot, gemm, gemv, rank_one_update, scan};

use super::pass::CompiledPass;
use super::{Field, Recipe, Routine, Step};
use crate::common::Vector;
use crate::common::prelude::*;

impl Recipe {
    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        let compile = |step: &Step| match step {
            Step::Pass(domain, record, _) => {
                CompiledPass::new(exec, *domain, record, self.batch, data.longs.first())
            }
            Step::Routine(..) | Step::Scan(..) | Step::Fetch(_) => Ok(None),
        };
        let passes = self.steps.iter().map(compile).collect::<Result<Vec<_>>>()?;
        let mut workspaces = data.reals.iter_mut().rev().take(self.workspaces);
        workspaces.try_for_each(|own| teamblas::fill(exec, 0.0, own.view_mut()))?;
        for (domain, record) in &self.preparations {
            let pass = CompiledPass::new(exec, *domain, record, self.batch, data.longs.first())?;
            pass.map_or(Ok(()), |pass| pass.run(data, 0))?;
        }
        clock.repeat(exec, || {
            let rep = data.next_rep();
            self.steps.iter().zip(&passes).try_for_each(|both| match both {
                (Step::Pass(.., turns), Some(pass)) => {
                    (0..*turns).try_for_each(|turn| pass.run(data, rep * turns + turn))
                }
                (Step::Pass(..), None) => Ok(()),
                (Step::Scan(x, sums), _) => {
                    let (sums, others) = split(&mut data.reals, sums.id);
                    scan(exec, Sum, Scan::Exclusive, others(x.id).view(), sums.view_mut())
                }
                (Step::Fetch(field), _) => data.reals[field.id].to_vec().map(drop),
                (&Step::Routine(routine, inputs, output), _) => {
                    self.call(exec, routine, inputs, output, data)
                }
            })
        })
    }

    /// One call for all problems.
    fn call<E: Executor>(
        &self,
        exec: &E,
        routine: Routine,
        inputs: [Field; 2],
        output: Field,
        data: &mut Data<E::Memory>,
    ) -> Result<()> {
        let (own, others) = split(&mut data.reals, output.id);
        let input = |field: Field| {
            let view =
                others(field.id).view().reshape((self.batch, field.blocks, field.extents))?;
            let view =
                if field.blocks < output.blocks { view.stretch(1, output.blocks)? } else { view };
            Result::Ok(if field.is_transposed { view.t() } else { view })
        };
        let (a, b, c) = (
            input(inputs[0])?,
            input(inputs[1])?,
            own.view_mut().reshape((self.batch, output.blocks, output.extents))?,
        );
        match routine {
            Routine::Product(alpha, beta) if output.extents[1] == 1 => {
                gemv(exec, alpha, a, b, beta, c)
            }
            Routine::Product(alpha, beta) => gemm(exec, alpha, a, b, beta, c),
            Routine::RankOneUpdate => rank_one_update(exec, 1.0, a, b, c),
            Routine::Axpy(alpha) => axpy(exec, data.scalars[alpha.0], a, c),
            Routine::Dot => dot(exec, a, b, c),
        }
    }
}

/// One array for writing, and a way to read the others.
fn split<'a, M: Memory>(
    arrays: &'a mut [Vector<f64, M>],
    id: usize,
) -> (&'a mut Vector<f64, M>, impl Fn(usize) -> &'a Vector<f64, M>) {
    let (before, rest) = arrays.split_at_mut(id);
    let (own, after) = rest.split_first_mut().expect("it was declared");
    let (before, after) = (&*before, &*after);
    (own, move |other| if other < id { &before[other] } else { &after[other - id - 1] })
}

impl Kernel for Recipe {
    fn counts(&self) -> Counts {
        let Counts { size, flops, bytes_moved, bytes_allocated } = self.counts;
        let [flops, bytes_moved, bytes_allocated] =
            [flops, bytes_moved, bytes_allocated].map(|count| count.saturating_mul(self.batch));
        Counts { size, flops, bytes_moved, bytes_allocated }
    }

    fn memory(&self, _: usize) -> usize {
        let list = self.list.iter().map(|(len, _)| 24 * len).chain([32 * self.mapped]);
        self.arrays
            .iter()
            .map(|(len, _)| 12 * len)
            .chain(list)
            .sum::<usize>()
            .saturating_mul(self.batch)
    }

    fn workspaces(&self) -> usize {
        self.workspaces
    }

    fn set_batch(&mut self, batch: usize) -> bool {
        let is_linear_algebra = self.steps.iter().any(|step| matches!(step, Step::Routine(..)));
        self.batch = if is_linear_algebra { batch } else { 1 };
        is_linear_algebra
    }

    fn data(&self) -> Result<Data> {
        let repeated = |one: Vector<f64>| match self.batch {
            1 => Ok(one),
            batch => fill::collect(batch * one.len(), one.as_slice().iter().copied().cycle()),
        };
        Ok(Data {
            scalars: self.numbers.clone(),
            longs: self.list.iter().map(|(_, zones)| zones()).collect::<Result<_>>()?,
            ..Data::new(self.arrays.iter().map(|(len, fill)| fill(*len).and_then(repeated)))?
        })
    }

    fn plain(&self, data: &mut Data) {
        let numbers = [&data.scalars[..], &[data.reps_done as f64]].concat();
        data.next_rep();
        for problem in 0..self.batch {
            let arrays = data
                .reals
                .iter_mut()
                .zip(&self.arrays)
                .map(|(array, &(len, _))| &mut array.as_mut_slice()[problem * len..][..len]);
            (self.plain)(
                arrays.collect(),
                &numbers,
                data.longs.first().map_or(&[], Vector::as_slice),
            );
        }
    }

    portable!();

    /// The mean over the problems, which are all upstream's one.
    fn checksum(&self, data: &Data) -> Checksum {
        let of_problem = |problem: usize| {
            let part = |field: &Field| {
                &data.reals[field.id].as_slice()[problem * field.len()..][..field.len()]
            };
            let columns = self.checked.iter().flat_map(|columns| columns.iter().enumerate());
            let arrays =
                columns.map(|(number, field)| Checksum::of_part(number * field.len(), part(field)));
            arrays
                .chain(self.total.iter().map(|total| Checksum::of_scalars(part(total))))
                .sum::<Checksum>()
        };
        (0..self.batch).map(of_problem).sum::<Checksum>().over(self.batch)
    }
}
