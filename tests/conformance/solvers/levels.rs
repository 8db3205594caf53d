//! The solvers in team closures, team kernels and chains give what the batch level does.
//!
//! Each level runs the routines of a [`Program`] in the same order on a square A, which is positive definite, and a tall B.

use approx::assert_relative_eq;
use teamblas::Diagonal::{Stored, Unit};
use teamblas::Side::{Left, Right};
use teamblas::Transpose::{Conjugate, No, Yes};
use teamblas::Triangle::{Lower, Upper};
use teamblas::{
    Argument, Array, Cause, Chain, Cpu, Executor, Item, Result, Static, Team, TeamPolicy, View,
    ViewMut, for_each_team,
};

use super::case::Case;
use super::examples::{TALL, assert_is_r_of_tall};
use super::matrix::Mat;
use crate::harness::assert_refused;
use crate::number::Number;
use crate::teams::SIZES;

const COUNT: usize = 19;
/// The columns of B.
pub const COLS: usize = 2;

type Input<'a, T> = View<'a, T, Static<2>>;

/// The same work at each level. Each result is put in the corner of a matrix of the size of A.
pub struct Program<T: Number> {
    pub results: usize,
    /// The order of A in a chain, and with the size of a team in a kernel, for each scalar type.
    pub orders: [usize; 4],
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub teams: [[(usize, usize); 2]; 4],
    pub in_closure: Closure<T>,
    pub in_chain: for<'c> fn(Item<'c, T>, Item<'c, T>) -> Vec<Item<'c, T>>,
    /// A function of `solvers.cu`.
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub kernel: &'static str,
}

type Closure<T> = fn(&Team, [Input<T>; 2], &mut Keep<T>) -> Result<()>;

/// Takes the next result.
pub type Keep<'a, T> = dyn FnMut(Input<T>) -> Result<()> + 'a;

pub fn dense<T: Number<Real: Number>>() -> Program<T> {
    Program {
        results: 16,
        orders: [3, 5, 9, 2],
        teams: [[(3, 1), (9, 33)], [(5, 3), (20, 64)], [(4, 4), (10, 32)], [(2, 256), (6, 2)]],
        in_closure,
        in_chain,
        kernel: "solvers",
    }
}

pub fn copy<T: Number>(x: Input<T>) -> Result<Array<T, Static<2>>> {
    Array::from_vec(x.to_vec()?, [x.extent(0).unwrap(), x.extent(1).unwrap()])
}

pub fn zeros<T: Number>(rows: usize, cols: usize) -> Result<Array<T, Static<2>>> {
    Array::from_vec(vec![T::ZERO; rows * cols], [rows, cols])
}

pub fn of_reals<T: Number<Real: Number>>(values: &[T::Real]) -> Result<Array<T, Static<2>>> {
    Array::from_vec(values.iter().map(|x| T::of(x.to_c64())).collect(), [values.len(), 1])
}

fn inputs<T: Number>(n: usize) -> [Vec<T>; 2] {
    let cpu = Cpu::new();
    let case = Case::<T, _>::new(&cpu, n, 7);
    let definite =
        |root: Mat| (&root * &root.adjoint()).map(|i, j, x| x / n as f64 + f64::from(i == j));
    let items: [Vec<_>; 2] = [
        (0..COUNT).map(|_| definite(case.random(n, n))).collect(),
        (0..COUNT).map(|_| case.random(n, COLS)).collect(),
    ];
    items.map(|items| items.iter().flat_map(|item| item.t().data).map(T::of).collect())
}

fn in_closure<T: Number<Real: Number>>(
    team: &Team,
    [a, b]: [Input<T>; 2],
    keep: &mut Keep<T>,
) -> Result<()> {
    let (n, zeros, of_reals) = (a.extent(0).unwrap(), zeros::<T>, of_reals::<T>);
    let (mut pivots, mut values) =
        (Array::from_vec(vec![0; n], [n])?, Array::from_vec(vec![<T::Real>::nan(); n], [n])?);
    let (mut number, mut tau) = (zeros(1, 1)?, zeros(COLS, 1)?);

    let (mut f, mut x) = (copy(a)?, copy(b)?);
    team.lu(f.view_mut(), pivots.view_mut())?.check()?;
    team.lu_solve(Yes, f.view(), pivots.view(), x.view_mut())?.check()?;
    keep(x.view())?;
    f = copy(a)?;
    team.lu_no_pivoting(f.view_mut())?.check()?;
    team.lu_solve_no_pivoting(Conjugate, f.view(), x.view_mut())?.check()?;
    team.solve(copy(a)?.view_mut(), pivots.view_mut(), x.view_mut())?.check()?;
    keep(x.view())?;
    f = copy(a)?;
    team.invert_with_determinant(f.view_mut(), number.view_mut())?.check()?;
    keep(f.view())?;
    keep(number.view())?;
    team.invert(f.view_mut())?.check()?;
    team.determinant(f.view(), number.view_mut())?.check()?;
    keep(number.view())?;
    (f, x) = (copy(a)?, copy(b)?);
    team.cholesky(Upper, f.view_mut())?.check()?;
    team.cholesky_solve(Upper, f.view(), x.view_mut())?.check()?;
    keep(x.view())?;
    team.trsm(Left, Lower, Stored, T::ONE, a, x.view_mut())?.check()?;
    team.trmm(Right, Upper, Unit, T::ONE, a, x.view_mut().t())?;
    keep(x.view())?;
    (f, x) = (copy(a)?, copy(b)?);
    team.qr(x.view_mut(), tau.view_mut())?.check()?;
    team.apply_q(Right, No, x.view(), tau.view(), f.view_mut())?;
    keep(f.view())?;
    f = copy(a)?;
    team.least_squares(copy(b)?.view_mut(), f.view_mut())?.check()?;
    keep(f.view().slice(0, ..COLS)?)?;

    // Vectors are only known up to a factor, which these products cancel.
    let (mut vectors, mut v) = (zeros(n, n)?, zeros(COLS, COLS)?);
    team.eigh(Upper, a, values.view_mut(), vectors.view_mut())?.check()?;
    team.integrate(
        T::ONE,
        vectors.view(),
        of_reals(values.as_slice())?.view(),
        vectors.view().conj(),
        T::ZERO,
        f.view_mut(),
    )?;
    keep(f.view().slice(0, ..COLS)?)?;
    team.eigenvalues(Lower, a, values.view_mut())?.check()?;
    keep(of_reals(values.as_slice())?.view())?;
    team.svd(b, x.view_mut(), values.view_mut().slice(0, ..COLS)?, v.view_mut())?.check()?;
    let mut polar = zeros(n, COLS)?;
    team.gemm(T::ONE, x.view(), v.view().adjoint(), T::ZERO, polar.view_mut())?;
    keep(polar.view())?;
    team.singular_values(b.t(), values.view_mut().slice(0, ..COLS)?)?.check()?;
    keep(of_reals(&values.as_slice()[..COLS])?.view())?;
    keep(of_reals(&[team.norm(b)?])?.view())?;
    keep(Array::from_vec(vec![team.dot(b, b)?], [1, 1])?.view())?;
    f = copy(a)?;
    team.rank_one_update(T::ONE, b.slice(1, ..1)?, b.slice(1, 1..)?, f.view_mut())?;
    keep(f.view())
}

fn in_chain<'c, T: Number>(a: Item<'c, T>, b: Item<'c, T>) -> Vec<Item<'c, T>> {
    let ((factors, pivots), (inverse, determinant), (reflectors, tau)) =
        (a.lu(), a.invert_with_determinant(), b.qr());
    let (first, definite) =
        (factors.lu_solve(Yes, pivots, b), a.cholesky(Upper).cholesky_solve(Upper, b));
    let ((values, vectors), (u, _, v)) = (a.eigh(Upper), b.svd());
    // A chain cannot conjugate, so it checks the vectors through their inverses.
    vec![
        first,
        a.solve(a.lu_no_pivoting().lu_solve_no_pivoting(Conjugate, first)),
        inverse,
        determinant,
        inverse.invert().determinant(),
        definite,
        a.trmm(Right, Upper, Unit, a.trsm(Left, Lower, Stored, definite).t()).t(),
        reflectors.apply_q(Right, No, tau, a),
        b.least_squares(a),
        vectors.integrate(values, vectors.invert().t()).slice(0, ..COLS),
        a.eigenvalues(Lower),
        u.matmul(v.invert()),
        b.t().singular_values(),
        b.norm(),
        b.dot(b),
        a + b.index(1, 0).matmul(b.index(1, 1).t()),
    ]
}

fn on_teams<T: Number>(cpu: &Cpu, program: &Program<T>, n: usize, size: usize) -> Result<Vec<T>> {
    let ([a, b], mut results) = (inputs::<T>(n), vec![T::ZERO; COUNT * program.results * n * n]);
    let items = (
        View::new(&a, (COUNT, [n, n]))?,
        View::new(&b, (COUNT, [n, COLS]))?,
        ViewMut::new(&mut results, (COUNT, [program.results, n, n]))?,
    );
    for_each_team(
        cpu,
        TeamPolicy::new(COUNT).team_size(size),
        items,
        |team, (a, b, mut results)| {
            let mut next = 0;
            (program.in_closure)(team, [a, b], &mut |x| {
                next += 1;
                let corner = results.view_mut().slice(0, next - 1..next)?.reshape([n, n])?;
                team.copy(
                    x,
                    corner.slice(0, ..x.extent(0).unwrap())?.slice(1, ..x.extent(1).unwrap())?,
                )
            })
        },
    )?;
    Ok(results)
}

#[track_caller]
fn assert_agree<T: Number>(found: &[T], expected: &[T], n: usize) {
    assert_eq!(found.len(), expected.len());
    let results = expected.len() / (COUNT * n * n);
    for (result, (found, expected)) in found.chunks(n * n).zip(expected.chunks(n * n)).enumerate() {
        let [found, expected] =
            [found, expected].map(|entries| Mat::from_fn(n, n, |i, j| entries[i * n + j].to_c64()));
        assert!(
            (found - &expected).norm() < 200.0 * n as f64 * T::EPSILON * expected.norm(),
            "result {} of order {n}",
            result % results
        );
    }
}

pub fn chains_agree<T: Number>(exec: &impl Executor, program: &Program<T>) -> Result<()> {
    let n = program.orders["sdcz".find(T::PREFIX).unwrap()];
    let chain = Chain::<T>::new();
    let results = (program.in_chain)(chain.input("a", [n, n]), chain.input("b", [n, COLS]));
    let sides = Vec::from_iter(
        results
            .iter()
            .map(|result| [0, 1].map(|axis| result.shape().get(axis).copied().unwrap_or(1))),
    );
    results
        .iter()
        .zip(&sides)
        .for_each(|(result, &sides)| chain.output("result", result.reshape(sides)));

    let [a, b] = inputs::<T>(n);
    let (a, b) = (
        Array::from_slice(exec, &a, (COUNT, [n, n]))?,
        Array::from_slice(exec, &b, (COUNT, [n, COLS]))?,
    );
    let mut found = Array::<T, _, _>::zeros(exec, (COUNT, [program.results * n, n]))?;
    let (mut arguments, mut rest) =
        (vec![Argument::from(a.view()), b.view().into()], found.view_mut());
    for [rows, cols] in sides {
        let own;
        (own, rest) = rest.split_at(1, n)?;
        arguments.push(own.slice(1, ..rows)?.slice(2, ..cols)?.into());
    }
    chain.compile(exec)?.run(arguments)?;
    assert_agree(&found.to_vec()?, &on_teams(&Cpu::new(), program, n, 1)?, n);
    Ok(())
}

pub fn chains_report_the_first_failure_of_each_item(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    chain.output("x", chain.input("a", [1, 1]).invert().cholesky(Lower));
    let (kernel, mut entries) = (chain.compile(exec)?, vec![0.25; 3000]);
    (entries[1], entries[2500]) = (-1.0, 0.0);
    let (a, mut x) = (
        Array::from_slice(exec, &entries, (3000, [1, 1]))?,
        Array::<f64, _, _>::zeros(exec, (3000, [1, 1]))?,
    );
    let failures = kernel.run_with_status([a.view().into(), x.view_mut().into()])?.failures()?;
    assert_eq!(
        Vec::from_iter(failures.iter().map(|failure| (failure.item(), failure.cause()))),
        [(1, Cause::Indefinite), (2500, Cause::Singular)]
    );
    assert_eq!(x.to_vec()?.iter().filter(|&&x| x == 2.0).count(), 2998);
    assert_refused!(
        kernel.run([a.view().into(), x.view_mut().into()]),
        Numerical,
        "2 items failed"
    );

    let chain = Chain::<f64>::new();
    chain.output("x", chain.input("a", [2, 3]).invert());
    assert_refused!(chain.compile(exec), Shape, "levels.rs", "invert", "a square matrix");
    Ok(())
}

pub fn qr_on_teams_of_every_size(cpu: &Cpu) -> Result<()> {
    for size in SIZES {
        let (mut a, mut tau) = (TALL.repeat(5), [0.0; 10]);
        let items = (ViewMut::new(&mut a, (5, [3, 2]))?, ViewMut::new(&mut tau, (5, [2]))?);
        for_each_team(cpu, TeamPolicy::new(5).team_size(size), items, |team, (a, tau)| {
            team.qr(a, tau)?.check()
        })?;
        assert_is_r_of_tall(&a);
    }
    assert_relative_eq!(
        on_teams::<f64>(cpu, &dense(), 9, 3)?[..],
        on_teams::<f64>(cpu, &dense(), 9, 1)?[..],
        epsilon = 0.0,
        max_relative = 0.0
    );
    Ok(())
}

#[cfg(feature = "cuda")]
pub mod cuda {
    use rayon::prelude::*;
    use teamblas::{Cuda, Scratch, TeamKernel};

    use super::*;

    const SOURCE: &str = include_str!("solvers.cu");

    pub fn kernels_agree<T: Number<Real: Number>>(gpu: &Cuda) -> Result<()> {
        let programs = [dense::<T>(), super::super::structured::program()];
        let cases = programs
            .iter()
            .flat_map(|own| own.teams["sdcz".find(T::PREFIX).unwrap()].map(|case| (own, case)));
        Vec::from_iter(cases).into_par_iter().try_for_each(|(program, (n, size))| {
            let [a, b] = inputs::<T>(n);
            let (a, b) = (
                Array::from_slice(gpu, &a, (COUNT, [n, n]))?,
                Array::from_slice(gpu, &b, (COUNT, [n, COLS]))?,
            );
            let (mut found, mut failed) = (
                Array::<T, _, _>::zeros(gpu, (COUNT, [program.results, n, n]))?,
                Array::<u32, _, _>::zeros(gpu, (COUNT, []))?,
            );
            let arguments = [
                a.view().into(),
                b.view().into(),
                found.view_mut().into(),
                failed.view_mut().into(),
                Scratch::<T, _>::new([3, n, n])?.into(),
                Scratch::<u32, _>::new([n])?.into(),
                Scratch::<T::Real, _>::new([n])?.into(),
            ];
            // SAFETY: the function stays within its arguments, and members write different entries.
            unsafe {
                TeamKernel::new(gpu, SOURCE, program.kernel)
                    .launch(TeamPolicy::new(COUNT).team_size(size), arguments)
            }?;
            assert_eq!(failed.to_vec()?, [0; COUNT]);
            assert_agree(&found.to_vec()?, &on_teams(&Cpu::new(), program, n, 1)?, n);
            Ok(())
        })
    }

    pub fn qr_on_teams_of_every_size(gpu: &Cuda) -> Result<()> {
        SIZES.into_par_iter().try_for_each(|size| {
            let mut a = Array::from_slice(gpu, &TALL.repeat(5), (5, [3, 2]))?;
            let arguments = [a.view_mut().into(), Scratch::<f64, _>::new([2])?.into()];
            // SAFETY: the function stays within its arguments.
            unsafe {
                TeamKernel::new(gpu, SOURCE, "triangulate")
                    .launch(TeamPolicy::new(5).team_size(size), arguments)
            }?;
            assert_is_r_of_tall(&a.to_vec()?);
            Ok(())
        })
    }
}
