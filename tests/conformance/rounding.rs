//! A chain's pointwise steps round as Rust's do, whichever way the chain is run, and stay in range.

use fastrand::Rng;
use teamblas::{Array, C32, C64, Chain, Executor, Item, Result};

use crate::harness::Group;
use crate::number::Number;

pub fn add<E: Executor>(group: &mut Group<E>) {
    fn of_type<T: Number, E: Executor>(group: &mut Group<E>) {
        group.add(format!("{}::pointwise_steps_round_as_written", T::NAME), round_as_written::<T>);
    }
    of_type::<f32, E>(group);
    of_type::<f64, E>(group);
    of_type::<C32, E>(group);
    of_type::<C64, E>(group);
    group.add("c32::quotients_stay_in_range", |exec| stay_in_range::<C32>(exec, -149, 125));
    group.add("c64::quotients_stay_in_range", |exec| stay_in_range::<C64>(exec, -1074, 1021));
}

/// The formula on each pair. A sum beside it makes the chain more than elementwise, and so takes another path.
fn on_both_paths<T: Number>(
    exec: &impl Executor,
    [x, y]: [&[T]; 2],
    formula: for<'c> fn(Item<'c, T>, Item<'c, T>) -> Item<'c, T>,
) -> Result<Vec<T>> {
    let shape = (x.len(), [1]);
    let (x, y) = (Array::from_slice(exec, x, shape)?, Array::from_slice(exec, y, shape)?);
    let run = |has_sum: bool| {
        let chain = Chain::new();
        let (first, second) = (chain.input("x", [1]), chain.input("y", [1]));
        chain.output("z", formula(first, second));
        chain.output("other", if has_sum { first.sum(0).reshape([1]) } else { first });
        let (mut z, mut other) =
            (Array::<T, _, _>::zeros(exec, shape)?, Array::<T, _, _>::zeros(exec, shape)?);
        chain.compile(exec)?.run([
            x.view().into(),
            y.view().into(),
            z.view_mut().into(),
            other.view_mut().into(),
        ])?;
        z.to_vec()
    };
    let results = run(false)?;
    assert_eq!(results, run(true)?);
    Ok(results)
}

fn round_as_written<T: Number>(exec: &impl Executor) -> Result<()> {
    let mut rng = Rng::with_seed(1);
    let [x, y] = [0; 2].map(|_| Vec::from_iter((0..300).map(|_| T::random(&mut rng))));
    let zeros = vec![T::ZERO; x.len()];
    assert_eq!(on_both_paths(exec, [&x, &x], |x, y| x * x + (-y) * y)?, zeros);
    assert_eq!(on_both_paths(exec, [&x, &x], |x, y| x * x - y * y)?, zeros);
    let expected = Vec::from_iter(x.iter().zip(&y).map(|(&x, &y)| (x * y + x) / y - y * (x - y)));
    assert_eq!(on_both_paths(exec, [&x, &y], |x, y| (x * y + x) / y - y * (x - y))?, expected);
    Ok(())
}

/// s (3 + 4i) / t (1 + 2i), for powers of two from the `least` to the `most` that leave those in range.
fn stay_in_range<T: Number>(exec: &impl Executor, least: i32, most: i32) -> Result<()> {
    let scaled =
        |z: C64, exponent: i32| z * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    let exponents = [
        least,
        least + 30,
        least / 2 - 8,
        least / 2,
        -3,
        0,
        most / 2,
        most / 2 + 8,
        most - 1,
        most,
    ];
    let pairs = exponents.into_iter().flat_map(|s| exponents.map(|t| (s, t)));
    let pairs = Vec::from_iter(pairs.filter(|(s, t)| (s - t).abs() < most - 3));
    let x = Vec::from_iter(pairs.iter().map(|&(s, _)| T::of(scaled(C64::new(3.0, 4.0), s))));
    let y = Vec::from_iter(pairs.iter().map(|&(_, t)| T::of(scaled(C64::new(1.0, 2.0), t))));
    for (found, (s, t)) in on_both_paths(exec, [&x, &y], |x, y| x / y)?.into_iter().zip(pairs) {
        assert_eq!(found, T::of(scaled(C64::new(2.2, -0.4), s - t)), "2^{s} over 2^{t}");
    }
    Ok(())
}
