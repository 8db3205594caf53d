//! Every routine behind one signature, so that a rule which holds for all of them is written and compiled once.

use teamblas::{C64, Cause, Executor, Result};

use super::case::Case;
use super::lapack::Lapack;
use super::matrix::Mat;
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
    /// Of A.
    Norm,
    /// Of A with itself.
    Dot,
    /// Of A with itself, weighted by the first column of B.
    Integrate,
    Gemm,
}

impl Routine {
    pub const ALL: [Self; 18] = {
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
            Norm,
            Dot,
            Integrate,
            Gemm,
        ]
    };

    pub fn is_in_lapack(self) -> bool {
        use Routine::*;
        !matches!(self, Trmm | ApplyQ | Norm | Dot | Integrate | Gemm)
    }

    /// Whether one A can serve a batch of B.
    pub fn can_share(self) -> bool {
        use Routine::*;
        matches!(self, LuSolve | CholeskySolve | Trsm | Trmm | ApplyQ | Gemm)
    }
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
        Routine::Norm => {
            let mut length = for_a.output::<T::Real>(1, 1);
            norm(exec, a.view(), length.view_mut()).map(|()| vec![length.items()])
        }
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
        _ => unreachable!("LAPACK has no {routine:?} to compare with"),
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
    let failures = chain.compile(exec)?.run_with_status(Vec::from_iter(arguments))?.failures()?;
    let outputs = Vec::from_iter(outputs.iter().map(|output| output.items()));
    let mut outcomes = Vec::from_iter(
        case.items().map(|item| Ok(outputs.iter().map(|all| all[item].clone()).collect())),
    );
    failures
        .iter()
        .for_each(|failure| outcomes[failure.item()] = Err((failure.cause(), failure.position())));
    Ok(outcomes)
}
