//! `RankDeficient` means that a column depends on those before it to within rounding, and nothing else.

use fastrand::Rng;
use teamblas::{C64, Cause, Result};

use super::hard::shifted;
use super::matrix::Mat;
use super::routine::{Call, Routine, Subject};

/// Rows from a few to more than any running sum could add up.
fn lengths(subject: &Subject) -> Vec<usize> {
    let longest = if subject.top == 127 && subject.is_on_host { 300_000 } else { 5000 };
    [4, 9, 64, 1000, longest].into_iter().filter(|&m| m / 8 <= super::largest_order()).collect()
}

/// In each matrix three of four columns are dependent. It must be found at the last of those, tall or wide.
pub fn dependent_columns(subject: &Subject) -> Result<()> {
    dependent_columns_of(subject, &lengths(subject))
}

pub fn dependent_columns_of(subject: &Subject, lengths: &[usize]) -> Result<()> {
    let mut rng = Rng::with_seed(3);
    for &m in lengths {
        let (mut a, mut expected) = (Vec::new(), Vec::new());
        for item in 0..(20_000 / m).clamp(5, 500) {
            let (random, constant) = (subject.random(&mut rng, m, 3), C64::from(0.1 + rng.f64()));
            let columns = |i: usize| {
                let (x, y, t) =
                    (random[(i, 0)], random[(i, 1)], C64::from((i % 128) as f64 / 32.0));
                match item % 5 {
                    0 => [x, y, 0.3 * x - 0.7 * y],
                    1 => [C64::ONE, 2000.0 + t, t],
                    2 => {
                        [constant + y * f64::from(i % 4 == 1), constant, y * f64::from(i % 4 == 1)]
                    }
                    3 => [x, x + y / 1024.0, y],
                    _ => [x, y, x + y]
                        .map(|entry| shifted(entry, if i % 3 == item % 3 { 15 } else { 0 })),
                }
            };
            let (mut order, scales) = ([0, 1, 2, 3], [0; 4].map(|_| rng.i32(-20..20)));
            rng.shuffle(&mut order);
            let entry = |i, j: usize| columns(i).get(order[j]).copied().unwrap_or(random[(i, 2)]);
            a.push((subject.round)(&Mat::from_fn(m, 4, |i, j| shifted(entry(i, j), scales[j]))));
            expected.push(order.iter().rposition(|&column| column < 3));
        }
        let b = vec![subject.random(&mut rng, m, 1); a.len()];
        for a in [a.clone(), a.iter().map(Mat::t).collect()].iter().take(if m > 4 { 2 } else { 1 })
        {
            for (item, outcome) in
                subject.run(Call::new(Routine::LeastSquares, a, &b))?.into_iter().enumerate()
            {
                assert_eq!(
                    outcome.err(),
                    Some((Cause::RankDeficient, expected[item])),
                    "item {item} of {m} rows"
                );
            }
        }
    }
    Ok(())
}

/// A line through points that are close together, in both orders of its columns, and a mean.
pub fn independent_columns(subject: &Subject) -> Result<()> {
    let solve = |a: Mat, b: Mat| {
        let (cols, [a, b]) = (a.cols, [a, b].map(|x| [(subject.round)(&x)]));
        let outcome = subject.run(Call::new(Routine::LeastSquares, &a, &b))?.remove(0);
        Result::Ok(
            outcome.unwrap_or_else(|failure| panic!("{} rows: {failure:?}", a[0].rows))[0]
                .corner(cols, 1),
        )
    };
    for (m, flipped) in lengths(subject).into_iter().chain([2048]).flat_map(|m| [(m, 0), (m, 1)]) {
        let x = |i: usize| 2000.0 + (i * 2048 / m) as f64 / 512.0;
        let a = Mat::from_fn(m, 2, |i, j| if j == flipped { 1.0 } else { x(i) });
        let found = solve(a, Mat::from_fn(m, 1, |i, _| x(i) / 2.0 - 900.0))?;
        let error = (found.data[1 - flipped] - 0.5)
            .norm()
            .max((found.data[flipped] + 900.0).norm() / 2000.0);
        assert!(error < 20_000.0 * subject.epsilon, "{m} rows: {found:?}");
    }
    let m = super::largest_order().saturating_mul(8).min(1 << 21);
    let mean =
        solve(Mat::from_fn(m, 1, |_, _| 1.0), Mat::from_fn(m, 1, |i, _| 0.1 + (i % 2) as f64))?;
    assert!((mean.data[0] - 0.6).norm() < 16.0 * subject.epsilon, "{mean:?}");
    Ok(())
}
