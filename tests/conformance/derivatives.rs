//! Each step's first and second derivatives, against differences of high order and against closed forms.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::Diagonal::{Stored, Unit};
use teamblas::Side::{Left, Right};
use teamblas::Symmetry::Symmetric;
use teamblas::Triangle::{Lower, Upper};
use teamblas::{Cause, Executor, Item, Result, Transpose, gradient, jacobian, root, tangent};

use crate::evaluate::{assert_near, assert_step_refused, digest_of, evaluate, results};
use crate::harness::{Group, add_tests};
use crate::random_chains::digest;

type Function = for<'c> fn(Item<'c, f64>) -> Item<'c, f64>;
/// A function, as it is written, of an item of this shape.
type Case = (&'static str, &'static [usize], Function);

macro_rules! cases {
    ($($shape:tt |$x:ident| $body:expr;)+) => {{
 let cases: Vec<Case> = vec![$((stringify!($body), &$shape, |$x| $body)),+];
 cases } };
}

/// `Reference` has other maths, and large solvers differ between backends.
pub fn add<E: Executor>(group: &mut Group<E>, is_reference: bool) {
    let mut add = |name: &str, cases: fn() -> Vec<Case>, expected: Option<u64>| {
        group.add(format!("derivatives_of_{name}_agree_with_differences"), move |exec| {
            let found = digest(
                cases().par_iter().map(|case| check(exec, case)).collect::<Result<Vec<_>>>()?,
            );
            assert!(
                is_reference || expected.is_none_or(|own| own == found),
                "the digest is now {found:#018x}"
            );
            Ok(())
        })
    };
    add("pointwise_steps", pointwise, Some(0xa0dc_bb99_3aea_aaea));
    add("views_and_products", tensors, Some(0xd680_5242_d580_bda1));
    add("composite_solvers", composite_solvers, Some(0x3009_6735_6ea8_af2a));
    add("small_solvers", solvers, Some(0x69f6_82f3_0fd9_211d));
    add("roots_and_matrix_functions", implicit, Some(0xf6ab_8738_9902_5773));
    add("large_solvers", large_solvers, None);
    add_tests!(
        group: materials_have_the_moduli_of_linear_elasticity_at_rest,
        matrix_functions_are_right_however_close_the_eigenvalues,
        an_eigenvector_has_no_derivative_at_a_repeated_value,
        a_nan_on_the_other_side_reaches_no_derivative,
        derivatives_are_right_where_a_factor_or_a_determinant_is_zero,
        nested_derivatives_keep_their_variables_apart,
        faults_in_derivatives_are_refused,
    );
}

/// Entries are between 0.2 and 0.8.
fn pointwise() -> Vec<Case> {
    cases! {
        [2] |x| x.exp() * x.ln() / x.sqrt() - x.cbrt().mul_add(x.exp_m1(), -x.ln_1p());
        [2] |x| x.sin() + x.cos() * x.tan();
        [2] |x| x.asin() * x.acos() + x.atan() + x.atan2(x.step_by(0, -1) - 1.0);
        [2] |x| x.sinh() * x.cosh() + (-x).tanh() + x.asinh() * (x + 1.0).acosh() + x.atanh() * x.erf();
        [2] |x| x.powf(x.step_by(0, -1)) + x.powf(2.5) + (-x).powi(-3) + (-x).powf(3.0);
        [2] |x| (x - 1.0).abs() * x.abs() * x.min(x * x).max(x * x * x) * (x + 2.0).floor() * (-x).signum();
        [2] |x| x.less(1.0).select(x * x, x.exp()) * x.greater(1.0).select(x.ln(), 1.0 / x);
        [] |x| x.less(1.0).when(|| x.exp().ln_1p(), || x) * x.greater(1.0).when(|| x, || x.ln().exp_m1());
    }
}

fn tensors() -> Vec<Case> {
    cases! {
        [3, 3] |x| x.matmul(x.t()).matmul(x) * x.trace() + x.diagonal().outer(x.cross(x.t()).sum(0)) * x.dot(x);
        [7, 7] |x| x.matmul(x.t()).matmul(x) * x.trace() + x.diagonal().outer(x.sum(0)) * x.dot(x);
        [3, 3, 3] |x| x.contract(0, basis(x)).contract(2, basis(x)).powi(2).contract(2, basis(x).t()).contract(1, x.index(1, 2));
        [4, 3, 5] |x| x.slice(0, 1..).step_by(2, 2).permute([2, 0, 1]) * x.index(0, 1).slice(1, 2..) * x.reshape([6, 10]).index(1, 7).sum(0);
        [2, 3, 4] |x| x.chain().concat(1, [x * x, x.step_by(2, -1)]).pad(2, 1, 2).exp();
        [3, 4] |x| regular(x).powi(2).max_along(1) * (-regular(x)).min_along(1);
        [50] |x| (x.slice(0, 1..) - x.slice(0, ..49)).powi(2) * x.take(0, x.chain().constant(&[7.0], [1]));
        [2, 2, 2, 2] |x| x.matmul(x.index(0, 1)).map(1, |y| y.map(1, |z| z.matmul(y.sum(0)) * x.index(0, 0).index(0, 0)));
        [2, 2, 2] |x| x.sum(0).sum(0).sum(0).less(0.0).when(|| (-x).sqrt().matmul(x), || x.matmul(x));
    }
}

fn basis(any: Item<f64>) -> Item<f64> {
    any.chain()
        .constant(&[0.9, 0.2, -0.1, 0.3, 0.8, -0.1, -0.1, 0.8, 0.3, -0.1, 0.2, 0.9], [4, 3])
        .mirror_symmetric()
}

/// A matrix that is well conditioned, has distinct singular values, and keeps its pivots under small changes.
fn regular(x: Item<f64>) -> Item<f64> {
    let (rows, cols) = (x.shape()[0], x.shape()[1]);
    let entry = |e: usize| if e / cols == e % cols { 2.0 + 1.5 * (e / cols) as f64 } else { 0.0 };
    x + x.chain().constant(&Vec::from_iter((0..rows * cols).map(entry)), [rows, cols])
}

fn solvers() -> Vec<Case> {
    cases! {
        [1, 1] |x| x.invert() + x.determinant() + x.solve(x * x);
        [3, 3] |x| regular(x).invert() * regular(x).invert_with_determinant().1 + x.determinant() + x.norm();
        [4, 4] |x| regular(x).solve(x.index(0, 1)) * x.determinant();
        [3, 2] |x| regular(x).step_by(0, -1).lu().0 + regular(x.t()).lu_no_pivoting().t();
        [3, 3] |x| { let (f, p) = regular(x).step_by(0, -1).lu(); f.lu_solve(Transpose::Yes, p, x) + regular(x).lu_solve_no_pivoting(Transpose::No, x) };
        [3, 3] |x| regular(x).cholesky(Upper) + regular(x).cholesky(Lower).cholesky_solve(Lower, x);
        [3, 3] |x| regular(x).trsm(Right, Upper, Stored, x) + x.trsm(Left, Lower, Unit, x) + x.trmm(Right, Lower, Stored, x);
        [3, 2] |x| { let (f, tau) = regular(x).qr(); f + f.apply_q(Left, Transpose::Yes, tau, x) * tau };
        [2, 3] |x| regular(x).qr().0;
        [3, 2] |x| regular(x).least_squares(x).sum(0) + regular(x).t().least_squares(x.index(0, 0)).slice(0, 1..);
        [3, 3] |x| { let (values, v) = regular(x).eigh(Upper); v * v * values + regular(x).eigenvalues(Lower) };
        [2, 3] |x| { let (u, values, v) = regular(x).svd(); (u * values.ln()).matmul(v.t()) * regular(x).t().singular_values().sum(0) };
    }
}

fn composite_solvers() -> Vec<Case> {
    cases! {
        [3, 3] |x| { let (q, h) = regular(x).polar(); q + h * x };
        [3, 2] |x| regular(x).polar().0.matmul(regular(x).polar().1 + 1.0) + regular(x.t()).polar().0.t();
        [2, 2] |x| { let (values, v) = (x * 3.0).generalised_eigh(Upper, regular(x * x)); v * v * values };
        [3, 3] |x| { let (sign, size) = regular(x).step_by(0, -1).log_determinant(); x.syrk(Symmetric, Upper, x) * sign * size };
    }
}

fn large_solvers() -> Vec<Case> {
    cases! {
        [3, 3] |x| x.index(0, 0).slice(0, 1..).tridiagonal_solve(x.index(0, 1) + 3.0, x.index(1, 2).slice(0, 1..), x);
        [3] |x| { let (f, p) = regular(x.outer(x).frozen() * 0.0).ldl(Symmetric, Lower); f.ldl_solve(Symmetric, Lower, p, x * x) };
        [5, 5] |x| (regular(x).solve(x.index(0, 0)) * regular(x).determinant().ln()).sum(0);
    }
}

fn implicit() -> Vec<Case> {
    cases! {
        [] |x| root(|y| y * y.exp() - x, x, 1e-15, 30, "");
        [2] |x| root(|y| y * 3.0 + y.step_by(0, -1).powi(3) * x - x.exp(), x, 1e-14, 30, "");
        [] |x| root(|y| root(|z| z * z - y, y, 1e-15, 30, "") * y - x, x, 1e-14, 30, "");
        [2] |x| root(|y| gradient(|y| y.exp().sum(0) + y.dot(y) * x.norm() - y.dot(x), y), x, 1e-14, 30, "");
        [3, 3] |x| regular(x).map_eigenvalues(|value| value.ln());
        [2, 2] |x| x.map_eigenvalues(|value| (value * x.trace()).exp());
        [2] |x| tangent(|x| x.outer(x).map_eigenvalues(|value| value.exp()).sum(0) * root(|y| y * y - x.sum(0), x.sum(0), 1e-15, 30, ""), x, x * x);
    }
}

/// The weights of a central difference of order 8.
const WEIGHTS: [f64; 9] = [1. / 280., -4. / 105., 0.2, -0.8, 0.0, 0.8, -0.2, 4. / 105., -1. / 280.];
const STEP: f64 = 1.0 / 1024.0;

fn total(x: Item<f64>) -> Item<f64> {
    x.reshape([x.shape().iter().product()]).sum(0)
}

/// The value, its slope in three ways, the gradient of a sum of it, and that gradient's slope in two ways.
fn derivatives<'c>(function: Function, [x, v]: [Item<'c, f64>; 2]) -> [Item<'c, f64>; 7] {
    let (y, len) = (function(x), x.shape().iter().product());
    let weights = Vec::from_iter(
        (0..y.shape().iter().product::<usize>()).map(|e| (e * e % 7) as f64 / 4.0 - 0.6),
    );
    let weights = x.chain().constant(&weights, y.shape());
    let (slope, uphill) =
        (tangent(function, x, v), |x| gradient(|x| total(function(x) * weights), x));
    let by_jacobian = match len {
        ..=12 => jacobian(function, x)
            .reshape([y.shape().iter().product(), len])
            .matmul(v.reshape([len])),
        _ => slope,
    };
    let balance = total(uphill(x) * v) / total(slope * weights);
    [
        y,
        slope,
        by_jacobian,
        balance,
        uphill(x),
        tangent(uphill, x, v),
        gradient(|x| total(uphill(x) * v), x),
    ]
}

/// The items lie along a line. It checks them as items, and then as points, and returns the digest of the results.
fn check(exec: &impl Executor, &(name, shape, function): &Case) -> Result<u64> {
    let (mut rng, len) = (Rng::with_seed(1), shape.iter().product::<usize>());
    let (start, v): (Vec<_>, Vec<_>) =
        (0..len).map(|_| (0.2 + 0.6 * rng.f64(), rng.f64() - 0.5)).unzip();
    let x = Vec::from_iter(
        (-4..=4).flat_map(|k| start.iter().zip(&v).map(move |(x, v)| x + f64::from(k) * STEP * v)),
    );
    let (v, points) = (v.repeat(9), [&[3], shape].concat());
    let alone =
        results(exec, [(shape, &x), (shape, &v)], &|both| derivatives(function, both).into())?;
    let mapped = results(exec, [(&points, &x), (&points, &v)], &|both| {
        both[0].chain().map(both, 1, |both| derivatives(function, both)).into()
    })?;
    for found in [&alone, &mapped] {
        let middle = |k: usize| found[k].chunks(found[k].len() / 9).nth(4).unwrap();
        let difference =
            |k: usize| {
                let len = found[k].len() / 9;
                Vec::from_iter((0..len).map(|e| {
                    (0..9).map(|at| WEIGHTS[at] * found[k][at * len + e]).sum::<f64>() / STEP
                }))
            };
        assert_near(&format!("the tangent of {name}"), middle(1), &difference(0), 1e-10);
        assert_near(&format!("the Jacobian of {name}"), middle(2), middle(1), 1e-13);
        assert_near(&format!("the gradient of {name}"), middle(3), &[1.0], 1e-11);
        assert_near(
            &format!("the tangent of the gradient of {name}"),
            middle(5),
            &difference(4),
            1e-9,
        );
        assert_near(
            &format!("the gradient of the gradient of {name}"),
            middle(6),
            middle(5),
            1e-11,
        );
    }
    Ok(digest_of(alone.iter().chain(&mapped).flatten()))
}

const IDENTITY: [f64; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

/// Each has Lamé's constants 1.5 and 1.
fn materials_have_the_moduli_of_linear_elasticity_at_rest(exec: &impl Executor) -> Result<()> {
    let energies = cases! {
        [3, 3] |f| { let ln_j = f.determinant().ln(); 0.5 * (f.dot(f) - 3.0) - ln_j + 0.75 * ln_j * ln_j };
        [3, 3] |f| { let e = f.polar().1 - f.chain().identity(3); e.dot(e) + 0.75 * f.log_determinant().1.powi(2) };
        [3, 3] |f| { let e = f.t().matmul(f).map_eigenvalues(|square| 0.5 * square.ln()); e.dot(e) + 0.75 * e.trace().powi(2) };
        [3, 3] |f| { let ln_j = f.determinant().ln(); f.t().matmul(f).map_eigenvalues(|square| (square.powf(0.65) - 1.0) / 0.845).trace() - ln_j / 0.65 + 0.75 * ln_j * ln_j };
    };
    let delta = |i: usize, j: usize| f64::from(i == j);
    let modulus = |[i, j, k, l]: [usize; 4]| {
        1.5 * delta(i, j) * delta(k, l) + delta(i, k) * delta(j, l) + delta(i, l) * delta(j, k)
    };
    let moduli = Vec::from_iter((0..81).map(|e| modulus([e / 27, e / 9 % 3, e / 3 % 3, e % 3])));
    let unit = |k: usize| (0..9).map(move |e| delta(e, k));
    let (rest, directions) = (IDENTITY.repeat(9), Vec::from_iter((0..9).flat_map(unit)));
    energies.par_iter().try_for_each(|&(name, shape, energy)| {
        let found = results(exec, [(shape, &rest), (shape, &directions)], &|[f, df]| {
            vec![gradient(energy, f), tangent(|f| gradient(energy, f), f, df)]
        })?;
        assert_near(name, &found[0], &[0.0; 81], 1e-15);
        assert_near(name, &found[1], &moduli, 1e-14);
        Ok(())
    })
}

/// The same function is also written without eigenvalues.
fn matrix_functions_are_right_however_close_the_eigenvalues(exec: &impl Executor) -> Result<()> {
    fn series(a: Item<f64>) -> Item<f64> {
        (1..24).rfold(a * 0.0, |sum, k| a.matmul(sum + a.chain().identity(3)) / f64::from(k))
    }
    let ways: [(f64, [Function; 2]); 3] = [
        (1.0, [|a| a.map_eigenvalues(|value| 1.0 / value), |a| a.invert()]),
        (0.0, [|a| a.map_eigenvalues(|value| value.exp() - 1.0), series]),
        (
            1.0,
            [
                |a| a.map_eigenvalues(|value| value * value - 1.0),
                |a| a.matmul(a) - a.chain().identity(3),
            ],
        ),
    ];
    ways.par_iter().try_for_each(|&(centre, ways)| {
        let (mut rng, mut a, mut v) = (Rng::with_seed(3), Vec::new(), Vec::new());
        for (power, third) in (1..60).flat_map(|power| [(power, 0.0), (power, 0.5)]) {
            let [own, direction] = [(); 2].map(|()| [(); 9].map(|()| rng.f64() - 0.5));
            let symmetric = |x: [f64; 9], e: usize| x[e] + x[e % 3 * 3 + e / 3];
            a.extend((0..9).map(|e| {
                centre * IDENTITY[e]
                    + third * f64::from(e == 8)
                    + symmetric(own, e) * 0.5_f64.powi(power + 2)
            }));
            v.extend((0..9).map(|e| symmetric(direction, e)));
        }
        let found = results(exec, [(&[3, 3], &a), (&[3, 3], &v)], &|[a, v]| {
            ways.iter()
                .flat_map(|&way| {
                    [way(a), tangent(way, a, v), tangent(|a| tangent(way, a, v), a, v)]
                })
                .collect()
        })?;
        for (order, tolerance) in [1e-14, 1e-12, 3e-10].into_iter().enumerate() {
            found[order]
                .chunks(9)
                .zip(found[3 + order].chunks(9))
                .for_each(|(x, y)| assert_near(&format!("order {order}"), x, y, tolerance));
        }
        Ok(())
    })?;

    // A function of straight pieces has the slope of its chord between eigenvalues on different pieces.
    let a = [-1e-9, 0.0, 0.0, 3e-9, -2.0, 0.0, 0.0, 2.0, 2.0, 0.0, 0.0, 2.0];
    let found = results(exec, [(&[2, 2], &a)], &|[a]| {
        let shear = a.chain().constant(&[0.0, 1.0, 1.0, 0.0], [2, 2]);
        let slope = |function: Function| {
            tangent(|a| a.map_eigenvalues(function), a, shear).index(0, 0).index(0, 1)
        };
        vec![slope(|value| value.max(0.0)), slope(|value| value - value.max(-1.0).min(1.0))]
    })?;
    assert_near("the chords", &found.concat(), &[0.75, 0.5, 1.0, 0.0, 0.5, 1.0], 1e-15);
    Ok(())
}

fn an_eigenvector_has_no_derivative_at_a_repeated_value(exec: &impl Executor) -> Result<()> {
    fn stress(a: Item<f64>) -> Item<f64> {
        gradient(|a| a.eigenvalues(Lower).powi(2).sum(0), a)
    }
    let a = [1.0, 0.0, 0.0, 2.0, 3.0, 0.0, 0.0, 3.0];
    assert_eq!(results(exec, [(&[2, 2], &a)], &|[a]| vec![stress(a)])?[0], a.map(|x| 2.0 * x));
    let (_, status) = evaluate(exec, [(&[2, 2], &a)], &|[a]| vec![tangent(stress, a, a + 1.0)])?;
    let failures = status.failures()?;
    assert_eq!(
        Vec::from_iter(failures.iter().map(|own| (own.item(), own.cause()))),
        [(1, Cause::Unmet)]
    );
    assert!(status.message(failures[0]).unwrap().contains("map_eigenvalues"));
    Ok(())
}

fn a_nan_on_the_other_side_reaches_no_derivative(exec: &impl Executor) -> Result<()> {
    // Each is the sum of the cubes where that is negative.
    let cases = cases! {
        [2, 2] |x| total(x.greater(0.0).select(x.sqrt() * x.ln(), x.powi(3)));
        [2, 2] |x| x.trace().greater(0.0).when(|| x.cholesky(Lower).invert().norm(), || total(x.powi(3)));
        [2, 2] |x| { let root = x.sqrt(); x.trace().greater(0.0).when(|| root.dot(x), || total(x.powi(3))) };
        [8, 8] |x| x.trace().greater(0.0).when(|| x.sqrt().matmul(x).trace(), || total(x.powi(3)));
    };
    cases.par_iter().try_for_each(|&(name, shape, function)| {
        let x = vec![-2.0; shape.iter().product()];
        let found = results(exec, [(shape, &x)], &|[x]| {
            let (uphill, v) = (|x| gradient(function, x), x * 0.0 + 1.0);
            vec![
                uphill(x),
                tangent(uphill, x, v),
                gradient(|x| total(uphill(x)), x),
                gradient(|x| tangent(function, x, v), x),
            ]
        })?;
        assert_eq!(found, [12.0, -12.0, -12.0, -12.0].map(|own| vec![own; x.len()]), "{name}");
        Ok(())
    })
}

fn derivatives_are_right_where_a_factor_or_a_determinant_is_zero(
    exec: &impl Executor,
) -> Result<()> {
    let found = results(exec, [(&[], &[0.0]), (&[2, 2], &[1.0, 2.0, 2.0, 4.0])], &|[x, a]| {
        let second = |function: Function| gradient(|x| gradient(function, x), x);
        vec![
            second(|x| x.less(1.0).select(x.sin(), 0.0).powi(2)),
            second(|x| x.abs().powi(2)),
            second(|x| x.powf(2.0) + x.powf(1.0) + x.powf(0.0)),
            second(|x| (x + 1e3).tanh() + x.tanh() * x),
            gradient(|a| a.determinant(), a),
            gradient(|a| a.norm().powi(2), a * 0.0),
        ]
    })?;
    assert_eq!(found.concat(), [2.0, 2.0, 2.0, 2.0, 4.0, -2.0, -2.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    Ok(())
}

fn nested_derivatives_keep_their_variables_apart(exec: &impl Executor) -> Result<()> {
    let found = results(exec, [(&[], &[3.0]), (&[2], &[5.0, 7.0])], &|[x, y]| {
        let [by_x, by_y] = gradient(|[x, y]| x * y.dot(y), [x, y]);
        let within_a_loop =
            x.chain().iterate(y, 1, "", |y| (y.map(1, |y| gradient(|z| z * z * x, y)), x * 0.0));
        let captured = gradient(|x| y.map(1, |y| gradient(|z| z * z * x * x, y)).sum(0), x);
        vec![
            gradient(|z| z * x, x),
            gradient(|a| a * gradient(|b| a + b, a), x),
            gradient(|_| x, x),
            by_x,
            by_y,
            within_a_loop,
            captured,
        ]
    })?;
    assert_eq!(found.concat(), [3.0, 1.0, 0.0, 74.0, 30.0, 42.0, 30.0, 42.0, 144.0]);
    Ok(())
}

fn faults_in_derivatives_are_refused(exec: &impl Executor) -> Result<()> {
    assert_step_refused!(
        exec,
        Shape,
        "gradient: expected a function that gives shape [], found [2, 3]",
        |x| gradient(|x| x, x)
    );
    assert_step_refused!(
        exec,
        Shape,
        "tangent: expected a point and a direction of one shape",
        |x| tangent(|x| x, x, x.t())
    );
    assert_step_refused!(exec, Shape, "matmul: expected 3 rows", |x| jacobian(|x| x.matmul(x), x));
    assert_step_refused!(exec, Shape, "map_eigenvalues: expected square", |x| x
        .map_eigenvalues(|x| x));
    assert_step_refused!(
        exec,
        Argument,
        "the `iterate` at tests/conformance/derivatives.rs:",
        |x| tangent(|x| x.chain().iterate(x, 3, "", |x| (x * x, x.norm())), x, x)
    );
    assert_step_refused!(exec, Argument, "jacobian: expected a chain of at most", |x| jacobian(
        |x| x.sum(0),
        x.chain().input("z", [1 << 18])
    ));
    Ok(())
}
