//! The rule of range and accuracy. On every family of hard matrices, a solver is as accurate as Netlib's LAPACK
//! in the same precision, does not fail where that succeeds, and never reports success with a NaN.

use fastrand::Rng;
use teamblas::{C64, Cause, Diagonal, Result, Triangle};

use super::hard::{Family, Hard, Slope, shifted};
use super::lapack::{self, Lapack};
use super::matrix::Mat;
use super::routine::{Answer, Call, Routine, Subject, mass};

/// Two correct algorithms round differently. So a family's errors, with a rounding for each row added to them, may be
/// this many times Netlib's as a geometric mean, and the square of this for the worst.
const SLACK: f64 = 4.0;

/// A family on which Netlib's error is more than this many roundings for each row is beyond the algorithm, as when
/// its factors overflow. What any program makes of it is luck.
const BEYOND: f64 = 20.0;

pub fn check(subject: &Subject, routine: Routine, n: usize) -> Result<()> {
    let shapes = match routine {
        Routine::LeastSquares | Routine::LeastNorm => {
            vec![[n, n, 1], [2 * n + 1, n, 2], [n, n + 2, 1]]
        }
        Routine::Qr => vec![[n + 1, n, 1]],
        Routine::LuSolve | Routine::CholeskySolve | Routine::Trsm => vec![[n, n, 1], [n, n, 3]],
        _ => vec![[n, n, 1]],
    };
    shapes.into_iter().try_for_each(|shape| check_shape(subject, routine, shape))
}

fn check_shape(subject: &Subject, routine: Routine, shape: [usize; 3]) -> Result<()> {
    let (lapack, mut rng) = (lapack::load().unwrap(), Rng::with_seed(shape[1] as u64));
    let (mut families, members) = (Family::all(subject, routine), (48 / shape[1]).clamp(2, 12));
    if matches!(routine, Routine::Qr | Routine::LeastSquares) {
        // Reflections keep the digits of light rows only if the heavy rows come first.
        let rows = usize::from(shape[0] < shape[1]);
        families.retain(|family| matches!(family.slopes[rows], Slope::Flat | Slope::Down));
    }
    if routine == Routine::LeastNorm {
        families.retain(|family| matches!(family.slopes[0], Slope::Flat | Slope::Down));
        // The ratio of their values is less than the least tolerance.
        families
            .retain(|family| family.slopes != [Slope::Down; 2] || 2 * family.span < subject.top);
    }
    let rounding = shape[0].max(shape[1]) as f64 * subject.epsilon;
    let each = families.iter().flat_map(|&family| vec![family; members]);
    let items =
        Vec::from_iter(each.map(|family| Hard::new(subject, routine, family, shape, &mut rng)));
    let (a, b): (Vec<_>, Vec<_>) =
        items.iter().map(|item| (item.a.clone(), item.b.clone())).unzip();
    let outcomes = subject.run(Call::new(routine, &a, &b))?;

    let (mut faults, mut compared) = (Vec::new(), 0);
    for ((&family, items), outcomes) in
        families.iter().zip(items.chunks(members)).zip(outcomes.chunks(members))
    {
        let (mut ours, mut theirs, mut failed, mut solved) = (0.0, 0.0, None, 0);
        let mut log_ratio = 0.0;
        for (item, outcome) in items.iter().zip(outcomes) {
            if outcome.as_ref().is_ok_and(|answer| !is_finite(answer)) {
                faults.push(format!("{family:?}: success with numbers that are not finite"));
            }
            let error = |answer: &Answer| error(lapack, routine, family, item, answer);
            let Some(reference) =
                (subject.netlib)(lapack, routine, &item.a, &item.b).filter(is_finite)
            else {
                continue;
            };
            let standard = error(&reference);
            (theirs, solved) = (worse(theirs, standard), solved + 1);
            match outcome.as_ref().map(error) {
                Ok(own) => {
                    ours = worse(ours, own);
                    log_ratio += ((own + rounding) / (standard + rounding)).ln();
                }
                // A complex number whose parts are in range can have a modulus that is not.
                Err(_) if has_huge_modulus(subject, &reference) => {}
                // Netlib only reports a rank that is exactly deficient.
                Err((Cause::RankDeficient, _)) if is_singular(lapack, &item.core(), rounding) => {}
                Err(failure) => failed = Some(failure),
            }
        }
        // Subnormal entries have few digits to begin with.
        if theirs < if 2 * family.middle < 9 - subject.top { 0.1 } else { BEYOND * rounding } {
            compared += solved;
            faults.extend(
                failed.map(|failure| format!("{family:?}: {failure:?}, where Netlib succeeds")),
            );
            let is_worse = log_ratio > solved as f64 * SLACK.ln();
            if ours.is_nan() || is_worse || ours > SLACK * SLACK * (theirs + rounding) {
                faults.push(format!(
                    "{family:?}: an error of {ours:.1e}, and Netlib's is {theirs:.1e}"
                ));
            }
        }
    }
    faults.dedup();
    assert!(faults.is_empty(), "{routine:?} of {shape:?}:\n{}", faults.join("\n"));
    assert!(
        4 * compared > items.len(),
        "{routine:?} of {shape:?}: Netlib did only {compared} items"
    );
    Ok(())
}

fn is_finite(answer: &Answer) -> bool {
    answer.iter().flat_map(|output| &output.data).all(|x| x.is_finite())
}

fn has_huge_modulus(subject: &Subject, answer: &Answer) -> bool {
    answer[0].data.iter().any(|&x| shifted(x, -subject.top).norm() >= 2.0)
}

fn is_singular(lapack: &Lapack, a: &Mat, rounding: f64) -> bool {
    let values = lapack.singular_values(a).data;
    values[values.len() - 1].re < BEYOND * rounding * values[0].re
}

fn worse(one: f64, other: f64) -> f64 {
    if other > one || other.is_nan() { other } else { one }
}

/// A relative error in which each row and column counts at its own scale.
fn error(lapack: &Lapack, routine: Routine, family: Family, item: &Hard, answer: &Answer) -> f64 {
    let (core, [rows, cols], first) = (item.core(), &item.exponents, &answer[0]);
    let (m, n, size) = (core.rows, core.cols, core.norm());
    let log_scale = f64::from(rows.iter().chain(cols).sum::<i32>()) * std::f64::consts::LN_2;
    let unit_error = |q: &Mat| (&q.adjoint() * q - &Mat::identity(q.cols, q.cols)).norm();
    match routine {
        Routine::Lu => {
            let mut order = Vec::from_iter(0..n);
            (0..n).for_each(|k| order.swap(k, answer[1].data[k].re as usize));
            let lower = first.triangle(Triangle::Lower, Diagonal::Unit, 0.0);
            let upper = first.triangle(Triangle::Upper, Diagonal::Stored, 0.0);
            let lower = lower.map(|i, k, x| shifted(x, rows[order[k]] - rows[order[i]]));
            let upper = upper.map(|k, j, x| shifted(x, -rows[order[k]] - cols[j]));
            // Where the factors have grown, so has the rounding error of this product.
            let terms = &lower.map(|_, _, x| x.norm()) * &upper.map(|_, _, x| x.norm());
            (&lower * &upper - &core.map(|i, j, _| core[(order[i], j)])).norm() / terms.norm()
        }
        Routine::Invert => {
            let inverse = first.map(|i, j, x| shifted(x, cols[i] + rows[j]));
            (&inverse * &core - &Mat::identity(n, n)).norm() / size / inverse.norm()
        }
        Routine::Determinant => {
            let scaled =
                shifted(first.data[0], -rows.iter().chain(cols).sum::<i32>().clamp(-3000, 3000));
            let values = lapack.singular_values(&core).data;
            let error = (scaled / lapack.log_determinant(&core).exp() - 1.0).norm();
            if error < 0.5 { error * values[n - 1].re / values[0].re } else { error }
        }
        Routine::LogDeterminant => {
            let (expected, values) =
                (lapack.log_determinant(&core) + log_scale, lapack.singular_values(&core).data);
            let error = (first.data[0] - C64::cis(expected.im)).norm()
                + (answer[1].data[0].re - expected.re).abs();
            error / (values[0].re / values[n - 1].re + expected.re.abs())
        }
        Routine::GeneralisedEigh | Routine::Polar => {
            let most = rows.iter().max().unwrap() + cols.iter().max().unwrap();
            let ([a, first], second) =
                ([&item.a, first].map(|x| x.map(|_, _, x| shifted(x, -most))), &answer[1]);
            if routine == Routine::Polar {
                return worse((second * &first - &a).norm() / a.norm(), unit_error(second));
            }
            let weighted = &mass(n) * second;
            let residual =
                (&a * second - &weighted.columns_times(&first)).norm() / a.norm() / second.norm();
            worse(residual, (&second.adjoint() * &weighted - &Mat::identity(n, n)).norm())
        }
        Routine::Cholesky => {
            let lower = first
                .triangle(Triangle::Lower, Diagonal::Stored, 0.0)
                .map(|i, _, x| shifted(x, -rows[i]));
            (&lower * &lower.adjoint() - &core).norm() / size
        }
        Routine::Qr => {
            let upper = first.triangle(Triangle::Upper, Diagonal::Stored, 0.0);
            let mut product = upper.map(|_, j, x| shifted(x, -family.middle - cols[j]));
            for k in (0..n).rev() {
                let v = Mat::from_fn(m, 1, |i, _| {
                    if i > k { first[(i, k)] } else { f64::from(i == k).into() }
                });
                product =
                    product.clone() - &(&v.times(answer[1].data[k]) * &(&v.adjoint() * &product));
            }
            (product.map(|i, _, x| shifted(x, family.middle - rows[i])) - &core).norm() / size
        }
        Routine::Eigh | Routine::Svd => {
            let (u, v, most) = (
                &answer[1],
                &answer[answer.len() - 1],
                rows.iter().max().unwrap() + cols.iter().max().unwrap(),
            );
            let [a, values] = [&item.a, first].map(|x| x.map(|_, _, x| shifted(x, -most)));
            let residual = (&u.columns_times(&values) * &v.adjoint() - &a).norm() / a.norm();
            // The values multiply to the determinant, so a relative error in any of them shows there.
            let (fraction, exponent) =
                first.data.iter().fold((0.0, 0), |(fraction, exponent), x| {
                    let own = x.re.abs().log2().clamp(-2000.0, 2000.0) as i32;
                    (fraction + shifted(*x, -own).re.abs().ln(), exponent + own)
                });
            let whole = f64::from(exponent) * std::f64::consts::LN_2 - log_scale;
            let whole = (whole / std::f64::consts::LN_2).round() * std::f64::consts::LN_2;
            let product = if family.span > 0 {
                fraction + whole - lapack.log_determinant(&core).re
            } else {
                0.0
            };
            [residual, unit_error(u), unit_error(v), product.abs()].into_iter().fold(0.0, worse)
        }
        _ => {
            let x = first.corner(n, first.cols).map(|i, _, x| shifted(x, cols[i] - family.middle));
            let b = item.b.corner(m, x.cols).map(|i, _, x| shifted(x, -rows[i] - family.middle));
            (&core * &x - &b).norm() / (size * x.norm() + b.norm())
        }
    }
}

/// Small whole numbers times a subnormal power of two, whose reciprocal overflows.
pub fn subnormal_systems(subject: &Subject) -> Result<()> {
    let s = if subject.top == 127 { -136 } else { -1040 };
    let scaled = |a: Mat, exponent| a.map(|_, _, x| shifted(x, exponent));
    let run = |routine, a: [[f64; 2]; 2], b: [[f64; 1]; 2]| {
        let (a, b) = (vec![scaled(Mat::of_rows(&a), s); 3], vec![scaled(Mat::of_rows(&b), s); 3]);
        Result::Ok(subject.run(Call::new(routine, &a, &b))?.remove(2).unwrap().remove(0))
    };
    let (general, definite, x) =
        ([[4.0, 1.0], [2.0, 3.0]], [[4.0, 2.0], [2.0, 5.0]], Mat::of_rows(&[[1.0], [2.0]]));
    let b = [[6.0], [8.0]];
    assert_eq!(run(Routine::Lu, general, b)?[(1, 0)], C64::from(0.5));
    for routine in [Routine::Solve, Routine::LuSolve, Routine::LeastSquares] {
        assert!((run(routine, general, b)? - &x).norm() < 8.0 * subject.epsilon, "{routine:?}");
    }
    let factor =
        run(Routine::Cholesky, definite, b)?.triangle(Triangle::Lower, Diagonal::Stored, 0.0);
    assert_eq!(factor, scaled(Mat::of_rows(&[[2.0, 0.0], [1.0, 2.0]]), s / 2));
    assert_eq!(run(Routine::Trsm, [[4.0, 1.0], [0.0, 4.0]], b)?, x);

    let a = [Mat::from_fn(4, 4, |i, j| shifted(f64::from(i == j).into(), [s, 60, 0, 0][i]))];
    let determinant = subject.run(Call::new(Routine::Determinant, &a, &a))?.remove(0).unwrap();
    assert_eq!(determinant[0].data, [shifted(C64::ONE, s + 60)]);
    Ok(())
}

/// With no floor under the small values, rounding errors could be rotated for ever.
pub fn deficient_items_converge(subject: &Subject) -> Result<()> {
    deficient_items_of(subject, &[3, 18, 70])
}

pub fn deficient_items_of(subject: &Subject, orders: &[usize]) -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for n in orders.iter().copied().filter(|&n| n <= super::largest_order()) {
        let (random, mut a) = (subject.random(&mut rng, n, n), Vec::new());
        for span in [0, 20, subject.top / 2] {
            let grade = |i: usize| -span * i as i32 / n as i32;
            let cores: [&dyn Fn(usize, usize) -> C64; 5] = [
                &|_, _| C64::ONE,
                &|i, j| random[(i / 2, j / 2)] + random[(j / 2, i / 2)].conj(),
                &|i, j| {
                    (random[(i, j)] + random[(j, i)].conj()) * f64::from(i % 3 > 0 && j % 3 > 0)
                },
                &|i, j| ((i + j) as f64).into(),
                &|i, j| (1.0 / (1 + i + j) as f64).into(),
            ];
            let scaled = |core: &dyn Fn(usize, usize) -> C64| {
                Mat::from_fn(n, n, |i, j| shifted(core(i, j), grade(i) + grade(j)))
            };
            a.extend(cores.map(|core| (subject.round)(&scaled(core))));
        }
        for routine in [Routine::Eigh, Routine::Svd] {
            for (item, outcome) in subject.run(Call::new(routine, &a, &a))?.into_iter().enumerate()
            {
                let answer = outcome.unwrap_or_else(|failure| {
                    panic!("{routine:?} of item {item}, order {n}: {failure:?}")
                });
                let (u, v) = (&answer[1], &answer[answer.len() - 1]);
                let residual = (&u.columns_times(&answer[0]) * &v.adjoint() - &a[item]).norm()
                    / a[item].norm();
                let error = worse(residual, (&u.adjoint() * u - &Mat::identity(n, n)).norm());
                assert!(
                    error < 30.0 * n as f64 * subject.epsilon,
                    "{routine:?} of item {item}, order {n}: {error:e}"
                );
            }
        }
    }
    Ok(())
}
