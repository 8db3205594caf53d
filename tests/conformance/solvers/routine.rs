//! Every routine behind one signature, so that a rule which holds for all of them is written and compiled once.

use teamblas::{C64, Cause, Executor, Result};

use super::case::Case;
use super::lapack::Lapack;
use super::matrix::Mat;
use crate::evaluate::by_way_of_text;
use crate::number::Number;
use crate::placement::Layout;

/// Each takes an A and a B. Those that solve from factors first factorise A.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Routine {
    Lu,
    LuSolve,
    Solve,
    Invert,
    Determinant,
    Cholesky,
    CholeskySolve,
    /// With the upper triangle.
    Trsm,
    Trmm,
    Qr,
    ApplyQ,
    LeastSquares,
    Eigh,
    Svd,
    LogDeterminant,
    /// Each of these five factorises and solves. A band has the widths [`BAND`], and a block is of order 1 or 2.
    Ldl,
    BandLu,
    BandCholesky,
    Tridiagonal,
    Blocks,
    /// Only a zero counts against the rank.
    LeastNorm,
    /// With the default tolerance, and then the factors of the same A.
    Rank,
    /// Against the [`mass`] matrix.
    GeneralisedEigh,
    Polar,
    /// From LU, and from A as a factor of Cholesky.
    Rcond,
    Syrk,
    /// Of A.
    Norm,
    /// Of A with itself.
    Dot,
    /// Of A with itself, weighted by the first column of B.
    Integrate,
    Gemm,
}

impl Routine {
    pub const ALL: [Self; 30] = {
        use Routine::*;
        [
            Lu,
            LuSolve,
            Solve,
            Invert,
            Determinant,
            Cholesky,
            CholeskySolve,
            Trsm,
            Trmm,
            Qr,
            ApplyQ,
            LeastSquares,
            Eigh,
            Svd,
            LogDeterminant,
            Ldl,
            BandLu,
            BandCholesky,
            Tridiagonal,
            Blocks,
            LeastNorm,
            Rank,
            GeneralisedEigh,
            Polar,
            Rcond,
            Syrk,
            Norm,
            Dot,
            Integrate,
            Gemm,
        ]
    };

    /// Whether its accuracy is held to that of a routine of LAPACK.
    pub fn is_in_lapack(self) -> bool {
        use Routine::*;
        !matches!(
            self,
            Trmm | ApplyQ | Blocks | Rank | Rcond | Syrk | Norm | Dot | Integrate | Gemm
        )
    }

    /// Whether a chain has formulas of its own for it.
    pub fn has_formulas(self) -> bool {
        use Routine::*;
        self.is_in_lapack()
            && !matches!(self, Ldl | BandLu | BandCholesky | Tridiagonal | LeastNorm)
    }

    /// Whether one A can serve a batch of B.
    pub fn can_share(self) -> bool {
        use Routine::*;
        matches!(self, LuSolve | CholeskySolve | Trsm | Trmm | ApplyQ | Gemm)
    }
}

/// The diagonals below and above the main one. A positive definite band has the first on both sides.
pub const BAND: [usize; 2] = [2, 1];

/// A positive definite matrix that is well conditioned, and exact in every type.
pub fn mass(n: usize) -> Mat {
    Mat::from_fn(n, n, |i, j| [1.0, 0.25].get(i.abs_diff(j)).copied().unwrap_or(0.0))
}

/// The outputs for one item.
pub type Answer = Vec<Mat>;

/// An answer, or the cause and position of a failure.
pub type Outcome = Result<Answer, (Cause, Option<usize>)>;

/// The items of one call. If there is one A and `is_shared`, it is passed with no batch axes.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub routine: Routine,
    pub layout: Layout,
    pub a: &'a [Mat],
    pub b: &'a [Mat],
    pub is_shared: bool,
}

impl<'a> Call<'a> {
    pub fn new(routine: Routine, a: &'a [Mat], b: &'a [Mat]) -> Self {
        Self { routine, layout: Layout::Columns, a, b, is_shared: false }
    }
}

type Runner<'a> = Box<dyn Fn(Call) -> Result<Vec<Outcome>> + 'a>;

/// An executor and a scalar type.
pub struct Subject<'a> {
    runner: Runner<'a>,
    pub netlib: fn(&Lapack, Routine, &Mat, &Mat) -> Option<Answer>,
    pub round: fn(&Mat) -> Mat,
    pub epsilon: f64,
    /// The exponent of the largest power of two.
    pub top: i32,
    pub is_on_host: bool,
}

impl<'a> Subject<'a> {
    pub fn new<T: Number<Real: Number>>(exec: &'a impl Executor) -> Self {
        Self {
            runner: Box::new(move |call| run::<T>(exec, call)),
            netlib: Lapack::run::<T>,
            round: Mat::rounded::<T>,
            epsilon: T::EPSILON,
            top: if T::EPSILON < 1e-10 { 1023 } else { 127 },
            is_on_host: !exec.to_string().starts_with("cuda"),
        }
    }

    /// The same with each routine as a step of a chain.
    pub fn in_chains<T: Number<Real: Number>>(exec: &'a impl Executor) -> Self {
        Self { runner: Box::new(move |call| run_in_chain::<T>(exec, call)), ..Self::new::<T>(exec) }
    }

    pub fn run(&self, call: Call) -> Result<Vec<Outcome>> {
        (self.runner)(call)
    }

    /// Entries whose parts lie between -1 and 1.
    pub fn random(&self, rng: &mut fastrand::Rng, rows: usize, cols: usize) -> Mat {
        (self.round)(&Mat::from_fn(rows, cols, |_, _| C64::random(rng)))
    }
}

fn run<T: Number<Real: Number>>(exec: &impl Executor, call: Call) -> Result<Vec<Outcome>> {
    use teamblas::*;
    let Call { routine, layout, is_shared, .. } = call;
    let (for_a, for_b) = (
        Case::<T, _>::of_count(exec, call.a.len(), layout),
        Case::<T, _>::of_count(exec, call.b.len(), layout),
    );
    let (mut a, mut b) = (for_a.batch::<T>(call.a), for_b.batch::<T>(call.b));
    let (m, n, lower) = (call.a[0].rows, call.a[0].cols, Triangle::Lower);
    let (mut pivots, mut tau) = (for_a.output::<u32>(m.min(n), 1), for_a.output::<T>(m.min(n), 1));
    let (mut values, mut number) = (for_a.output::<T::Real>(m.min(n), 1), for_a.output::<T>(1, 1));
    let (mut real, mut rank) = (for_a.output::<T::Real>(1, 1), for_a.output::<u32>(1, 1));
    let made = |of: &dyn Fn(&Mat) -> Mat| for_a.batch::<T>(&Vec::from_iter(call.a.iter().map(of)));
    let hermitian = Symmetry::Hermitian;
    let (left, upper, stored) = (Side::Left, Triangle::Upper, Diagonal::Stored);
    macro_rules! input {
        ($batch:ident) => {
            if is_shared { $batch.view().item(0)?.item(0)? } else { $batch.view() }
        };
    }
    let mut statuses = Vec::new();
    let mut note = |status: Result<Status>| status.map(|status| statuses.push(status));
    let outputs = match routine {
        Routine::Lu => note(lu(exec, a.view_mut(), pivots.view_mut()))
            .map(|()| vec![a.items(), pivots.items()]),
        Routine::LuSolve => {
            note(lu(exec, a.view_mut(), pivots.view_mut()))?;
            note(lu_solve(exec, Transpose::No, input!(a), input!(pivots), b.view_mut()))
                .map(|()| vec![b.items()])
        }
        Routine::Solve => note(solve(exec, a.view_mut(), pivots.view_mut(), b.view_mut()))
            .map(|()| vec![b.items()]),
        Routine::Invert => note(invert(exec, a.view_mut())).map(|()| vec![a.items()]),
        Routine::Determinant => {
            note(determinant(exec, a.view(), number.view_mut())).map(|()| vec![number.items()])
        }
        Routine::Cholesky => note(cholesky(exec, lower, a.view_mut())).map(|()| vec![a.items()]),
        Routine::CholeskySolve => {
            note(cholesky(exec, lower, a.view_mut()))?;
            note(cholesky_solve(exec, lower, input!(a), b.view_mut())).map(|()| vec![b.items()])
        }
        Routine::Trsm => note(trsm(exec, left, upper, stored, T::ONE, input!(a), b.view_mut()))
            .map(|()| vec![b.items()]),
        Routine::Trmm => trmm(exec, left, upper, stored, T::ONE, input!(a), b.view_mut())
            .map(|()| vec![b.items()]),
        Routine::Qr => {
            note(qr(exec, a.view_mut(), tau.view_mut())).map(|()| vec![a.items(), tau.items()])
        }
        Routine::ApplyQ => {
            note(qr(exec, a.view_mut(), tau.view_mut()))?;
            apply_q(exec, left, Transpose::No, input!(a), input!(tau), b.view_mut())
                .map(|()| vec![b.items()])
        }
        Routine::LeastSquares => {
            note(least_squares(exec, a.view_mut(), b.view_mut())).map(|()| vec![b.items()])
        }
        Routine::Eigh => {
            let mut vectors = for_a.output::<T>(n, n);
            note(eigh(exec, lower, a.view(), values.view_mut(), vectors.view_mut()))?;
            Ok(vec![values.items(), vectors.items()])
        }
        Routine::Svd => {
            let [mut u, mut v] = [m, n].map(|rows| for_a.output::<T>(rows, m.min(n)));
            note(svd(exec, a.view(), u.view_mut(), values.view_mut(), v.view_mut()))?;
            Ok(vec![values.items(), u.items(), v.items()])
        }
        Routine::LogDeterminant => {
            note(log_determinant(exec, a.view(), number.view_mut(), real.view_mut()))
                .map(|()| vec![number.items(), real.items()])
        }
        Routine::Ldl => {
            note(ldl(exec, hermitian, lower, a.view_mut(), pivots.view_mut()))?;
            note(ldl_solve(exec, hermitian, lower, a.view(), pivots.view(), b.view_mut()))
                .map(|()| vec![b.items(), a.items()])
        }
        Routine::BandLu => {
            let ([below, above], mut band) = (BAND, made(&|a| a.as_band(BAND[0], BAND)));
            note(band_lu(exec, below, above, band.view_mut(), pivots.view_mut()))?;
            note(band_lu_solve(
                exec,
                Transpose::No,
                below,
                above,
                band.view(),
                pivots.view(),
                b.view_mut(),
            ))
            .map(|()| vec![b.items()])
        }
        Routine::BandCholesky => {
            let mut band = made(&|a| a.as_band(0, [BAND[0], 0]));
            note(band_cholesky(exec, lower, band.view_mut()))?;
            note(band_cholesky_solve(exec, lower, band.view(), b.view_mut()))
                .map(|()| vec![b.items()])
        }
        Routine::Tridiagonal => {
            let [below, main, above] = [0, 1, 2].map(|k| made(&|a| a.blocks(1)[k].clone()));
            note(tridiagonal_solve(exec, below.view(), main.view(), above.view(), b.view_mut()))
                .map(|()| vec![b.items()])
        }
        Routine::Blocks => {
            let [below, mut main, mut above] =
                [0, 1, 2].map(|k| made(&|a| a.blocks(2 - n % 2)[k].clone()));
            note(block_tridiagonal_lu(
                exec,
                below.view(),
                main.view_mut(),
                above.view_mut(),
                pivots.view_mut(),
            ))?;
            let (main, above) = (main.view(), above.view());
            note(block_tridiagonal_lu_solve(
                exec,
                Transpose::No,
                below.view(),
                main,
                above,
                pivots.view(),
                b.view_mut(),
            ))
            .map(|()| vec![b.items()])
        }
        Routine::LeastNorm => {
            let least = T::Real::of(if T::EPSILON < 1e-10 { 5e-324 } else { 1.5e-45 }.into());
            note(least_norm(exec, least, a.view_mut(), b.view_mut(), rank.view_mut()))
                .map(|()| vec![b.items()])
        }
        Routine::Rank => {
            note(least_norm(
                exec,
                T::Real::ZERO,
                made(&Mat::clone).view_mut(),
                b.view_mut(),
                rank.view_mut(),
            ))?;
            note(pivoted_qr(
                exec,
                T::Real::ZERO,
                a.view_mut(),
                tau.view_mut(),
                pivots.view_mut(),
                rank.view_mut(),
            ))?;
            Ok(vec![b.items(), a.items(), tau.items(), pivots.items(), rank.items()])
        }
        Routine::GeneralisedEigh => {
            let (mut vectors, mass) = (for_a.output::<T>(n, n), for_a.shared::<T>(&mass(n)));
            note(generalised_eigh(
                exec,
                lower,
                a.view(),
                mass.view(),
                values.view_mut(),
                vectors.view_mut(),
            ))?;
            Ok(vec![values.items(), vectors.items()])
        }
        Routine::Polar => {
            let [mut q, mut h] = [m, n].map(|rows| for_a.output::<T>(rows, n));
            note(polar(exec, a.view(), q.view_mut(), h.view_mut()))
                .map(|()| vec![h.items(), q.items()])
        }
        Routine::Rcond => {
            note(cholesky_rcond(exec, lower, a.view(), real.view_mut()))?;
            let (first, _) = (real.items(), lu(exec, a.view_mut(), pivots.view_mut())?);
            note(lu_rcond(exec, a.view(), real.view_mut())).map(|()| vec![first, real.items()])
        }
        Routine::Syrk => {
            let mut c = made(&Mat::clone);
            syrk(exec, hermitian, lower, -T::ONE, a.view(), T::ONE, c.view_mut())
                .map(|()| vec![c.items()])
        }
        Routine::Norm => norm(exec, a.view(), real.view_mut()).map(|()| vec![real.items()]),
        Routine::Dot => {
            dot(exec, a.view(), a.view(), number.view_mut()).map(|()| vec![number.items()])
        }
        Routine::Integrate => {
            let (mut c, weights) = (for_a.output::<T>(m, m), b.view().slice(3, ..1)?);
            integrate(exec, T::ONE, a.view(), weights, a.view(), T::ZERO, c.view_mut())
                .map(|()| vec![c.items()])
        }
        Routine::Gemm => {
            let (alpha, beta) = (T::of(C64::new(0.7, 0.1)), T::of(C64::new(-0.3, 0.6)));
            let mut c =
                for_b.batch::<T>(&for_b.each(|_| Mat::from_fn(m, call.b[0].cols, |_, _| 0.9)));
            gemm(exec, alpha, input!(a), b.view(), beta, c.view_mut()).map(|()| vec![c.items()])
        }
    }?;
    let mut outcomes = Vec::from_iter(
        for_b.items().map(|item| Ok(outputs.iter().map(|all| all[item].clone()).collect())),
    );
    for status in statuses.iter().rev() {
        for failure in status.failures()? {
            outcomes[failure.item()] = Err((failure.cause(), failure.position()));
        }
    }
    Ok(outcomes)
}

fn run_in_chain<T: Number>(
    exec: &impl Executor,
    Call { routine, layout, a, b, .. }: Call,
) -> Result<Vec<Outcome>> {
    use teamblas::{Argument, Chain, Diagonal, Side, Transpose, Triangle};
    let (case, chain) = (Case::<T, _>::of_count(exec, a.len(), layout), Chain::<T>::new());
    let [x, y] = [a, b].map(|items| chain.input("input", [items[0].rows, items[0].cols]));
    let results = match routine {
        Routine::Lu => Vec::from(<[_; 2]>::from(x.lu())),
        Routine::LuSolve => vec![x.lu().0.lu_solve(Transpose::No, x.lu().1, y)],
        Routine::Solve => vec![x.solve(y)],
        Routine::Invert => vec![x.invert()],
        Routine::Determinant => vec![x.determinant()],
        Routine::Cholesky => vec![x.cholesky(Triangle::Lower)],
        Routine::CholeskySolve => {
            vec![x.cholesky(Triangle::Lower).cholesky_solve(Triangle::Lower, y)]
        }
        Routine::Trsm => vec![x.trsm(Side::Left, Triangle::Upper, Diagonal::Stored, y)],
        Routine::Qr => Vec::from(<[_; 2]>::from(x.qr())),
        Routine::LeastSquares => vec![x.least_squares(y.slice(0, ..a[0].rows))],
        Routine::Eigh => Vec::from(<[_; 2]>::from(x.eigh(Triangle::Lower))),
        Routine::Svd => vec![x.svd().1, x.svd().0, x.svd().2],
        Routine::LogDeterminant => Vec::from(<[_; 2]>::from(x.log_determinant())),
        Routine::GeneralisedEigh => {
            let entries = Vec::from_iter(mass(a[0].rows).data.into_iter().map(T::of));
            Vec::from(<[_; 2]>::from(
                x.generalised_eigh(Triangle::Lower, chain.constant(&entries, x.shape())),
            ))
        }
        Routine::Polar => vec![x.polar().1, x.polar().0],
        _ => unreachable!("a chain has no formulas for {routine:?}"),
    };
    let output = |result: &teamblas::Item<T>| {
        let [rows, cols] = [0, 1].map(|axis| result.shape().get(axis).copied().unwrap_or(1));
        chain.output("result", result.reshape([rows, cols]));
        case.output::<T>(rows, cols)
    };
    let (inputs, mut outputs) =
        ([a, b].map(|items| case.batch::<T>(items)), Vec::from_iter(results.iter().map(output)));
    let arguments = inputs
        .iter()
        .map(|x| Argument::from(x.view()))
        .chain(outputs.iter_mut().map(|x| x.view_mut().into()));
    let failures =
        by_way_of_text(&chain, exec)?.run_with_status(Vec::from_iter(arguments))?.failures()?;
    let outputs = Vec::from_iter(outputs.iter().map(|output| output.items()));
    let mut outcomes = Vec::from_iter(
        case.items().map(|item| Ok(outputs.iter().map(|all| all[item].clone()).collect())),
    );
    failures
        .iter()
        .for_each(|failure| outcomes[failure.item()] = Err((failure.cause(), failure.position())));
    Ok(outcomes)
}
