//! The operations, their data, and our own contestant.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use teamblas::{Array, Diagonal, Executor, Side, Static, Symmetry, Transpose, Triangle, ViewMut};

use crate::race::{median, random};

/// The diagonals of a general band on each side of the main one.
pub const WIDTH: usize = 2;
/// The blocks on the diagonal of a block-tridiagonal matrix.
pub const BLOCKS: usize = 4;

/// Each has an A, which is square unless its [`shape`](Operation::shape) says otherwise, and a vector b, which is also where eigenvalues and singular values go.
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
    /// Factors and solves, as the next five do
    Ldl,
    LeastNorm,
    /// With two diagonals on each side
    Band,
    Tridiagonal,
    /// A positive definite tridiagonal matrix
    BandCholesky,
    /// Four blocks of order n on the diagonal
    Blocks,
    PivotedQr,
    GeneralisedEigh,
    Polar,
    /// From LU's factors
    Rcond,
    LogDeterminant,
    Syrk,
}

impl Operation {
    /// The rows and columns of A, which is column-major. It holds all the diagonals or matrices of its problem.
    pub fn shape(self, n: usize) -> [usize; 2] {
        match self {
            Self::Band => [3 * WIDTH + 1, n],
            // The last column is the right-hand side.
            Self::Tridiagonal => [n, 4],
            Self::BandCholesky => [n, 2],
            Self::Blocks => [BLOCKS * n, 3 * n + 1],
            Self::GeneralisedEigh => [n, 2 * n],
            _ => [n, n],
        }
    }

    pub fn len(self, n: usize) -> usize {
        self.shape(n).iter().product()
    }

    /// Whether it is far from bound by memory.
    pub fn is_spectral(self) -> bool {
        matches!(self, Self::Eigh | Self::Svd | Self::GeneralisedEigh | Self::Polar)
    }

    /// `count` matrices, and as many vectors.
    pub fn data(self, n: usize, count: usize) -> [Vec<f64>; 2] {
        let ([rows, cols], mut a) = (self.shape(n), random(count * self.len(n), 1));
        for (e, x) in a.iter_mut().enumerate() {
            let (i, j) = (e % rows, e / rows % cols);
            *x += match self {
                Self::Cholesky | Self::Trsm if i == j => n as f64 + 1.0,
                Self::GeneralisedEigh if n + i == j => n as f64 + 1.0,
                Self::Blocks if n + i % n == j => 3.0 * n as f64 + 1.0,
                Self::Band if i == 2 * WIDTH => 1.5,
                // cuSPARSE does not pivot, and wants zeros where the diagonals beside the main one have no entry.
                Self::Tridiagonal if j == 1 => 3.0,
                Self::Tridiagonal if [(0, 0), (n - 1, 2)].contains(&(i, j)) => -*x,
                Self::BandCholesky if j == 0 => 3.0,
                _ => 0.0,
            };
        }
        [a, random(count * n, 2)]
    }

    /// Which of A and b it is checked by, unless its result is in neither.
    pub fn result(self) -> Option<usize> {
        match self {
            Self::Lu | Self::Invert | Self::Cholesky | Self::Qr => Some(0),
            Self::Tridiagonal | Self::Blocks | Self::PivotedQr => Some(0),
            Self::Integrate | Self::Dot | Self::Syrk | Self::Polar => None,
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
    // Some peers use the rest as workspace.
    let counts = |e: usize| match operation {
        Operation::Cholesky => e % n >= e / n % n,
        Operation::Tridiagonal => e / n % 4 == 3,
        _ => true,
    };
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
    /// When the last run had the views that all operations have.
    start: Instant,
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
        let has_matrices =
            operation.is_spectral() || matches!(operation, Operation::Integrate | Operation::Syrk);
        let others = if has_matrices { 2 * n * n } else { n };
        let mut ours = Self {
            exec,
            operation,
            n,
            count,
            given: [
                Array::from_slice(exec, &data[0], [data[0].len()])?,
                Array::from_slice(exec, &data[1], [data[1].len()])?,
            ],
            operands: [
                Array::zeros(exec, [count * operation.len(n)])?,
                Array::zeros(exec, [count * n])?,
            ],
            pivots: Array::zeros(exec, [count * (BLOCKS * n + 1)])?,
            others: Array::zeros(exec, [count * others])?,
            start: Instant::now(),
        };
        ours.time()?;
        Ok(ours)
    }

    pub fn time(&mut self) -> Result<f64> {
        (0..2).try_for_each(|x| restore(self.exec, &self.given[x], &mut self.operands[x]))?;
        if matches!(self.operation, Operation::LuSolve | Operation::Rcond) {
            self.run(Operation::Lu)?.iter().try_for_each(teamblas::Status::check)?;
        }
        let status = self.run(self.operation)?;
        self.exec.synchronize()?;
        let seconds = self.start.elapsed().as_secs_f64();
        status.iter().try_for_each(teamblas::Status::check)?;
        Ok(seconds)
    }

    fn run(&mut self, operation: Operation) -> teamblas::Result<Option<teamblas::Status>> {
        let Self { exec, n, count, operands: [a, b], pivots, others, start, .. } = self;
        let (exec, n, count) = (*exec, *n, *count);
        let matrices = |x| {
            ViewMut::<_, Static<1>, _>::slice(x, 0, ..count * n * n)?
                .reshape((count, [n, n]))
                .map(ViewMut::t)
        };
        let ([rows, cols], (ranks, pivots)) =
            (operation.shape(n), pivots.view_mut().split_at(0, count)?);
        let order = if operation == Operation::Blocks { rows } else { n };
        let (mut a, b, mut pivots) = (
            a.view_mut().reshape((count, [cols, rows]))?.t(),
            b.view_mut().reshape((count, [n]))?,
            pivots.slice(0, ..count * order)?.reshape((count, [order]))?,
        );
        let (ranks, symmetric, lower) =
            (ranks.reshape((count, []))?, Symmetry::Symmetric, Triangle::Lower);
        let (others, half) = (others.view_mut(), count * n * n);
        let numbers = |x| ViewMut::<_, Static<1>, _>::slice(x, 0, ..count)?.reshape((count, []));
        *start = Instant::now();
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
            Operation::Ldl => {
                teamblas::ldl(exec, symmetric, lower, a.view_mut(), pivots.view_mut()).map(drop)?;
                teamblas::ldl_solve(exec, symmetric, lower, a.view(), pivots.view(), b)?
            }
            Operation::LeastNorm => teamblas::least_norm(exec, 0.0, a, b, ranks)?,
            Operation::Band => {
                teamblas::band_lu(exec, WIDTH, WIDTH, a.view_mut(), pivots.view_mut()).map(drop)?;
                teamblas::band_lu_solve(
                    exec,
                    Transpose::No,
                    WIDTH,
                    WIDTH,
                    a.view(),
                    pivots.view(),
                    b,
                )?
            }
            Operation::Tridiagonal => {
                let (diagonals, x) = a.split_at(2, 3)?;
                let column = |j: usize, rows| diagonals.view().slice(2, j..=j)?.slice(1, rows);
                teamblas::tridiagonal_solve(
                    exec,
                    column(0, 1..n)?,
                    column(1, 0..n)?,
                    column(2, 0..n - 1)?,
                    x,
                )?
            }
            Operation::BandCholesky => {
                teamblas::band_cholesky(exec, lower, a.view_mut().t()).map(drop)?;
                teamblas::band_cholesky_solve(exec, lower, a.view().t(), b)?
            }
            Operation::Blocks => {
                let (left, right) = a.split_at(2, 2 * n)?;
                let ((below, mut main), (above, x)) = (left.split_at(2, n)?, right.split_at(2, n)?);
                let (below, mut above) = (below.view().slice(1, n..)?, above.slice(1, ..rows - n)?);
                teamblas::block_tridiagonal_lu(
                    exec,
                    below,
                    main.view_mut(),
                    above.view_mut(),
                    pivots.view_mut(),
                )
                .map(drop)?;
                teamblas::block_tridiagonal_lu_solve(
                    exec,
                    Transpose::No,
                    below,
                    main.view(),
                    above.view(),
                    pivots.view(),
                    x,
                )?
            }
            Operation::PivotedQr => teamblas::pivoted_qr(exec, 0.0, a, b, pivots, ranks)?,
            Operation::GeneralisedEigh => {
                let (stiffness, mass) = (a.view().slice(2, ..n)?, a.view().slice(2, n..)?);
                teamblas::generalised_eigh(exec, lower, stiffness, mass, b, matrices(others)?)?
            }
            Operation::Polar => {
                let (q, h) = others.split_at(0, half)?;
                teamblas::polar(exec, a.view(), matrices(q)?, matrices(h)?)?
            }
            Operation::Rcond => teamblas::lu_rcond(exec, a.view(), b.slice(1, ..1)?)?,
            Operation::LogDeterminant => {
                teamblas::log_determinant(exec, a.view(), numbers(others)?, b.slice(1, ..1)?)?
            }
            Operation::Syrk => {
                return teamblas::syrk(
                    exec,
                    symmetric,
                    lower,
                    1.0,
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
