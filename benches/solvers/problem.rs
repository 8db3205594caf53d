//! The operations, their data, and our own contestant.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use teamblas::{Array, Diagonal, Executor, Side, Static, Transpose, Triangle, ViewMut};

use crate::race::{median, random};

/// Each has a square A and a vector b, which is also where eigenvalues and singular values go.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Operation {
    Lu,
    /// Factors and solves
    Solve,
    /// Solves from factors
    LuSolve,
    /// Also gives the determinant, up to 3 x 3
    Invert,
    Cholesky,
    Trsm,
    Qr,
    LeastSquares,
    Eigh,
    Svd,
    /// A diag(b) A', against a weighted copy and GEMM
    Integrate,
    /// Of A with itself
    Dot,
}

impl Operation {
    /// `count` matrices, and as many vectors.
    pub fn data(self, n: usize, count: usize) -> [Vec<f64>; 2] {
        let mut a = random(count * n * n, 1);
        if matches!(self, Self::Cholesky | Self::Trsm) {
            a.chunks_mut(n * n)
                .flat_map(|item| item.iter_mut().step_by(n + 1))
                .for_each(|x| *x += n as f64 + 1.0);
        }
        [a, random(count * n, 2)]
    }

    /// Which of A and b it is checked by, unless its result is in neither.
    pub fn result(self) -> Option<usize> {
        match self {
            Self::Lu | Self::Invert | Self::Cholesky | Self::Qr => Some(0),
            Self::Integrate | Self::Dot => None,
            _ => Some(1),
        }
    }
}

/// Restores its operands, and then returns the seconds that its work took.
pub type Contestant<'a> = Box<dyn FnMut() -> f64 + 'a>;

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median of each contestant, after one run that is not counted.
pub fn race(contestants: &mut [Contestant], rounds: usize) -> Vec<f64> {
    let samples: Vec<Vec<_>> =
        (0..=rounds).map(|_| contestants.iter_mut().map(|run| run()).collect()).collect();
    (0..contestants.len())
        .map(|i| median(samples[1..].iter().map(|round| round[i]).collect()))
        .collect()
}

/// Refuses to time a peer that computes something else.
pub fn check(operation: Operation, n: usize, ours: &[f64], theirs: &[f64]) -> Result<()> {
    // Some peers use the other triangle as workspace.
    let counts = |e: usize| operation != Operation::Cholesky || e % n >= e / n % n;
    let agrees = |(e, (x, y)): (usize, (&f64, &f64))| {
        !counts(e) || approx::relative_eq!(x, y, epsilon = 1e-6, max_relative = 1e-6)
    };
    ensure!(
        ours.iter().zip(theirs).enumerate().all(agrees),
        "a peer gives another {operation:?} of order {n}"
    );
    Ok(())
}

type Vector<T, E> = Array<T, Static<1>, <E as Executor>::Memory>;

/// Fills `target` with copies of `source`.
pub fn restore<E: Executor>(
    exec: &E,
    source: &Vector<f64, E>,
    target: &mut Vector<f64, E>,
) -> teamblas::Result<()> {
    let shape = (target.len() / source.len(), [source.len()]);
    teamblas::scale(exec, 0.0, target.view_mut())?;
    teamblas::axpy(exec, 1.0, source.view(), target.view_mut().reshape(shape)?)?;
    exec.synchronize()
}

pub struct Ours<'a, E: Executor> {
    exec: &'a E,
    operation: Operation,
    n: usize,
    count: usize,
    given: [Vector<f64, E>; 2],
    pub operands: [Vector<f64, E>; 2],
    pivots: Vector<u32, E>,
    /// Room for two more matrices, where they are needed.
    others: Vector<f64, E>,
}

impl<'a, E: Executor> Ours<'a, E> {
    /// On `count` items, which repeat those of `data`.
    pub fn new(
        exec: &'a E,
        operation: Operation,
        n: usize,
        count: usize,
        data: &[Vec<f64>; 2],
    ) -> Result<Self> {
        let others = if matches!(operation, Operation::Eigh | Operation::Svd | Operation::Integrate)
        {
            2 * n * n
        } else {
            n
        };
        let mut ours = Self {
            exec,
            operation,
            n,
            count,
            given: [
                Array::from_slice(exec, &data[0], [data[0].len()])?,
                Array::from_slice(exec, &data[1], [data[1].len()])?,
            ],
            operands: [Array::zeros(exec, [count * n * n])?, Array::zeros(exec, [count * n])?],
            pivots: Array::zeros(exec, [count * n])?,
            others: Array::zeros(exec, [count * others])?,
        };
        ours.time()?;
        Ok(ours)
    }

    pub fn time(&mut self) -> Result<f64> {
        (0..2).try_for_each(|x| restore(self.exec, &self.given[x], &mut self.operands[x]))?;
        if self.operation == Operation::LuSolve {
            self.run(Operation::Lu)?.iter().try_for_each(teamblas::Status::check)?;
        }
        let start = Instant::now();
        let status = self.run(self.operation)?;
        self.exec.synchronize()?;
        let seconds = start.elapsed().as_secs_f64();
        status.iter().try_for_each(teamblas::Status::check)?;
        Ok(seconds)
    }

    fn run(&mut self, operation: Operation) -> teamblas::Result<Option<teamblas::Status>> {
        let Self { exec, n, count, operands: [a, b], pivots, others, .. } = self;
        let (exec, n, count) = (*exec, *n, *count);
        let matrices = |x| {
            ViewMut::<_, Static<1>, _>::slice(x, 0, ..count * n * n)?
                .reshape((count, [n, n]))
                .map(ViewMut::t)
        };
        let (a, b, pivots) = (
            matrices(a.view_mut())?,
            b.view_mut().reshape((count, [n]))?,
            pivots.view_mut().reshape((count, [n]))?,
        );
        let (others, half) = (others.view_mut(), count * n * n);
        let numbers = |x| ViewMut::<_, Static<1>, _>::slice(x, 0, ..count)?.reshape((count, []));
        Ok(Some(match operation {
            Operation::Lu => teamblas::lu(exec, a, pivots)?,
            Operation::Solve => teamblas::solve(exec, a, pivots, b)?,
            Operation::LuSolve => {
                teamblas::lu_solve(exec, Transpose::No, a.view(), pivots.view(), b)?
            }
            Operation::Invert if n <= 3 => {
                teamblas::invert_with_determinant(exec, a, numbers(others)?)?
            }
            Operation::Invert => teamblas::invert(exec, a)?,
            Operation::Cholesky => teamblas::cholesky(exec, Triangle::Lower, a)?,
            Operation::Trsm => teamblas::trsm(
                exec,
                Side::Left,
                Triangle::Lower,
                Diagonal::Stored,
                1.0,
                a.view(),
                b,
            )?,
            Operation::Qr => teamblas::qr(exec, a, b)?,
            Operation::LeastSquares => teamblas::least_squares(exec, a, b)?,
            Operation::Eigh => {
                teamblas::eigh(exec, Triangle::Lower, a.view(), b, matrices(others)?)?
            }
            Operation::Svd => {
                let (u, v) = others.split_at(0, half)?;
                teamblas::svd(exec, a.view(), matrices(u)?, b, matrices(v)?)?
            }
            Operation::Integrate => {
                return teamblas::integrate(
                    exec,
                    1.0,
                    a.view(),
                    b.view(),
                    a.view(),
                    0.0,
                    matrices(others)?,
                )
                .map(|()| None);
            }
            Operation::Dot => {
                return teamblas::dot(exec, a.view(), a.view(), numbers(others)?).map(|()| None);
            }
        }))
    }
}
