//! One step of an alternating-direction implicit scheme: a tridiagonal solve along each column, and then each row.
//!
//! All lines of a sweep have one matrix. On the CPU we factorise it once, and solve in place.

use teamblas::{TeamKernel, parallel_for};

use crate::common::device::{in_teams, input, number, output};
use crate::common::prelude::*;
use crate::common::square_side;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Polybench_ADI", MILLION, 16, |size| Box::new(Adi(square_side(size) + 2)))];

/// The columns that a task takes down the grid together.
const STRIP: usize = 64;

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

    #[inline(always)]
    fn numerator(self, [before, own, after]: [f64; 3], earlier: f64) -> f64 {
        -self.explicit * before + (1.0 + 2.0 * self.explicit) * own
            - self.explicit * after
            - self.implicit * earlier
    }

    /// For each point of a line, the reciprocal of its pivot and its share of the next unknown.
    fn factors(self, n: usize) -> Vec<[f64; 2]> {
        let next =
            |&[_, ratio]: &[f64; 2]| Some([1.0, -self.implicit].map(|x| x / self.pivot(ratio)));
        std::iter::successors(Some([0.0; 2]), next).take(n).collect()
    }

    /// `rows` are the target's columns from `first` on.
    #[inline(always)]
    fn columns(self, factors: &[[f64; 2]], from: &[f64], first: usize, rows: &mut [&mut [f64]]) {
        let n = rows.len();
        [0, n - 1].into_iter().for_each(|j| rows[j].fill(1.0));
        for j in 1..n - 1 {
            let [earlier, row] = rows.get_disjoint_mut([j - 1, j]).expect("they are two rows");
            for ((entry, earlier), x) in
                row.iter_mut().zip(&**earlier).zip(from[j * n + first - 1..].windows(3))
            {
                *entry = self.numerator([x[0], x[1], x[2]], *earlier) * factors[j][0];
            }
        }
        for j in (1..n - 1).rev() {
            let [row, later] = rows.get_disjoint_mut([j, j + 1]).expect("they are two rows");
            row.iter_mut().zip(&**later).for_each(|(entry, later)| *entry += factors[j][1] * later);
        }
    }

    fn row(self, factors: &[[f64; 2]], from: &[f64], i: usize, row: &mut [f64]) {
        let n = row.len();
        (row[0], row[n - 1]) = (1.0, 1.0);
        (1..n - 1).for_each(|j| {
            row[j] = self.numerator([i - 1, i, i + 1].map(|i| from[i * n + j]), row[j - 1])
                * factors[j][0]
        });
        (1..n - 1).rev().for_each(|j| row[j] += factors[j][1] * row[j + 1]);
    }
}

impl Adi {
    /// Down the columns, and along the rows. The time step is a quarter.
    fn sweeps(&self) -> [Sweep; 2] {
        let [down, along] =
            [2.0, 1.0].map(|diffusivity| -diffusivity * 0.25 / (1.0 / self.0 as f64).powi(2) / 2.0);
        [Sweep { implicit: down, explicit: along }, Sweep { implicit: along, explicit: down }]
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
                    q[j] = sweep.numerator(
                        [from[at(j) - across], from[at(j)], from[at(j) + across]],
                        q[j - 1],
                    ) / sweep.pivot(p[j - 1]);
                }
                (1..n - 1).rev().for_each(|j| to[at(j)] = p[j] * to[at(j + 1)] + q[j]);
            }
        };
        solve(down, u, v, [1, n]);
        solve(along, v, u, [n, 1]);
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let ([u, v, ..], n, [down, along]) =
            (slices::<_, 4>(&mut data.reals), self.0, self.sweeps());
        clock.repeat(cpu, || {
            let (factors, mut strips) = (
                down.factors(n),
                Vec::from_iter((1..n - 1).step_by(STRIP).map(|_| Vec::with_capacity(n))),
            );
            for row in v.chunks_mut(n) {
                strips
                    .iter_mut()
                    .zip(row[1..n - 1].chunks_mut(STRIP))
                    .for_each(|(strip, part)| strip.push(part));
            }
            parallel_for(cpu, 0..strips.len(), &mut strips[..], |strip, rows| {
                cpu.vectorise(
                    #[inline(always)]
                    || down.columns(&factors, u, 1 + strip * STRIP, rows),
                )
            })?;
            let (factors, mut rows) = (along.factors(n), Vec::from_iter(u.chunks_mut(n)));
            parallel_for(cpu, 1..n - 1, &mut rows[..], |i, row| along.row(&factors, v, i, row))
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([u, v, p, q], n, kernel) = (
            arrays(&mut data.reals),
            self.0,
            TeamKernel::new(gpu, include_str!("adi.cu"), "solve"),
        );
        clock.repeat(gpu, || {
            for (Sweep { implicit, explicit }, [across, step]) in
                self.sweeps().into_iter().zip([[1, n], [n, 1]])
            {
                let (from, to) = if across == 1 { (&*u, &mut *v) } else { (&*v, &mut *u) };
                let arguments = [
                    number(n),
                    number(across),
                    number(step),
                    implicit.into(),
                    explicit.into(),
                    input(from),
                    output(to),
                    output(p),
                    output(q),
                ];
                // SAFETY: a thread writes its own line of the target, and its own column of p and q.
                unsafe { kernel.launch(in_teams(n - 2, 32), arguments)? };
            }
            Ok(())
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[0].as_slice())
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
