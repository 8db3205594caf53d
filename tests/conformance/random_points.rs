//! Seeded random formulas on a matrix at each point, of the steps that take closures or build values.
//!
//! Within `map` a formula is split into its entries, and on each matrix by itself it is not. The two must have the same
//! bits. Its tangent and its gradient must agree with each other, and all must have the same bits on every backend.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{Executor, Item, Ordered, Result, Triangle, gradient, root, tangent};

use crate::evaluate::{digest_of, results};
use crate::harness::Group;
use crate::number::Number;
use crate::random_chains::digest;

/// `Reference` has other maths, so its bits are its own.
pub fn add<E: Executor>(group: &mut Group<E>, is_reference: bool) {
    let mut add = |name: &str, check: fn(&E, u64, bool) -> Result<u64>, expected: u64| {
        group.add(
            format!("{name}::random_formulas_at_points_are_right_and_have_the_same_bits"),
            move |exec| {
                let digests = (0..40).into_par_iter().map(|seed| check(exec, seed, is_reference));
                let found = digest(digests.collect::<Result<Vec<_>>>()?);
                assert!(is_reference || found == expected, "the digest is now {found:#018x}");
                Ok(())
            },
        )
    };
    add(
        "f32",
        |exec, seed, is_reference| check::<f32>(exec, seed, is_reference),
        0x5280_b4c4_fd14_17a0,
    );
    add(
        "f64",
        |exec, seed, is_reference| check::<f64>(exec, 1000 + seed, is_reference),
        0xf203_7d38_3368_0c95,
    );
}

/// A formula of so many steps on a square matrix. Each keeps its entries of moderate size.
fn formula<'c, T: Number + Ordered>(seed: u64, steps: usize, x: Item<'c, T>) -> Item<'c, T> {
    let (mut rng, chain, n, mut pool) = (Rng::with_seed(seed), x.chain(), x.shape()[0], vec![x]);
    let number = |value: f64| T::of(value.into());
    for _ in 0..steps {
        let (a, b, axis, inner) =
            (pool[pool.len() - 1], pool[rng.usize(..pool.len())], rng.usize(..2), rng.u64(..));
        let (small, positive) = (a / (a * a + T::ONE), a * a + T::ONE);
        let regular = small + chain.identity(n) * number(n as f64);
        let functions = [
            Item::sin,
            Item::cos,
            Item::tan,
            Item::asin,
            Item::acos,
            Item::atan,
            Item::sinh,
            Item::cosh,
            Item::tanh,
            Item::asinh,
            Item::atanh,
            Item::erf,
            Item::exp_m1,
            Item::ln_1p,
            Item::abs,
        ];
        pool.push(match rng.usize(..17) {
            0 => a.matmul(b.t()) * number(0.3),
            1 => functions[rng.usize(..functions.len())](small) + b,
            2 => {
                positive.powf(b.min(T::ONE)).cbrt()
                    + b.atan2(positive)
                    + (positive + T::ONE).acosh()
            }
            3 => (a * number(3.0)).floor() * small.powi(rng.i32(0..4)) + b.signum(),
            4 => {
                chain.stack(axis, Vec::from_iter((0..n).map(|k| [a, b][k % 2].index(1 - axis, k))))
            }
            5 => chain.concat(axis, [a.step_by(axis, -1), b, a]).step_by(axis, 3),
            6 => a.pad(axis, 1, 0).slice(axis, ..n) + b.trace(),
            7 => small.diagonal().outer(b.max_along(axis)) + a.min_along(axis),
            8 => a.take(axis, b.index(0, 0).greater(T::ZERO) * number(n as f64 - 1.0)) + small,
            9 if n == 3 => small.cross(b),
            9 | 10 => regular.invert() * regular.determinant().ln() + regular.solve(b),
            11 => a
                .trace()
                .greater(T::ZERO)
                .when(|| formula(inner, 1, a) + a.trace().sqrt(), || formula(!inner, 1, b)),
            12 => small.map_eigenvalues(|value| value.exp()),
            13 => a.map(1 + axis, |own| own * b.trace() + T::ONE) * small,
            14 => {
                b * root(
                    |y| y + y.powi(3) - small.trace(),
                    small.trace(),
                    number(8.0 * T::EPSILON),
                    20,
                    "no root",
                )
            }
            15 => {
                b + chain.iterate(a.frozen(), 60, "too large", |a| {
                    (a * number(0.5), a.norm().greater(T::ONE))
                })
            }
            _ => {
                positive.greater(T::ZERO).require("not positive");
                regular.matmul(regular.t()).cholesky(Triangle::Lower) * number(0.2)
            }
        });
    }
    pool[pool.len() - 1]
}

fn check<T: Number + Ordered>(exec: &impl Executor, seed: u64, is_reference: bool) -> Result<u64> {
    let mut rng = Rng::with_seed(!seed);
    let (n, steps, count) = (rng.usize(1..=3), rng.usize(1..=4), rng.choice([1, 5, 19]).unwrap());
    let points: &[usize] = rng.choice([&[1][..], &[2], &[9], &[2, 3], &[17]]).unwrap();
    let (shape, matrix) = ([points, &[n, n]].concat(), [n, n]);
    let [x, v] = [(); 2].map(|()| {
        Vec::from_iter((0..count * shape.iter().product::<usize>()).map(|_| T::random(&mut rng)))
    });
    let alone = results(exec, [(&matrix, &x)], &|[x]| vec![formula(seed, steps, x)])?;
    let mapped = results(exec, [(&shape, &x), (&shape, &v)], &|both @ [x, v]| {
        let function = |x| formula(seed, steps, x);
        let [value, slope] =
            x.chain().map(both, points.len(), |[x, v]| [function(x), tangent(function, x, v)]);
        let uphill = gradient(
            |x| x.map(points.len(), function).dot(v).reshape([points.iter().product()]).sum(0),
            x,
        );
        vec![value, slope.dot(v), uphill.dot(v)]
    })?;
    let are_near = |a: &[T], b: &[T]| {
        a.iter().zip(b).all(|(a, b)| {
            (a.to_c64() - b.to_c64()).norm() <= 2000.0 * T::EPSILON * (1.0 + b.to_c64().norm())
        })
    };
    assert!(
        alone[0] == mapped[0] || is_reference && are_near(&alone[0], &mapped[0]),
        "seed {seed}"
    );
    assert!(are_near(&mapped[1], &mapped[2]), "seed {seed}: {:?} and {:?}", mapped[1], mapped[2]);
    Ok(digest_of(mapped.iter().flatten()))
}
