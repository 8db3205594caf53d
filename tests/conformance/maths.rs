//! A chain's exp and ln are within two units in the last place, and right at the special values.

use fastrand::Rng;
use teamblas::{Array, Chain, Executor, Ordered, Result};

use crate::harness::Group;
use crate::number::Number;

pub fn add<E: Executor>(group: &mut Group<E>) {
    group.add("f32::exp_and_ln_are_within_two_ulp", |exec| within_two_ulp::<f32>(exec, -149, 127));
    group
        .add("f64::exp_and_ln_are_within_two_ulp", |exec| within_two_ulp::<f64>(exec, -1074, 1023));
}

/// The type's powers of two have exponents from `least` to `most`.
fn within_two_ulp<T: Number + Ordered>(exec: &impl Executor, least: i32, most: i32) -> Result<()> {
    let (mut rng, ln_2) = (Rng::with_seed(1), std::f64::consts::LN_2);
    let power = |exponent: i32| 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    let mut x = vec![
        0.0,
        -0.0,
        1.0,
        -1.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
        power(least),
        power(most),
        -power(most),
    ];
    for _ in 0..20_000 {
        let (anywhere, small) = (
            f64::from(least - 3) + f64::from(most - least + 6) * rng.f64(),
            power(-rng.i32(0..30)),
        );
        let near = small * (2.0 * rng.f64() - 1.0);
        x.extend([
            anywhere * ln_2,
            power(anywhere as i32) * (1.0 + rng.f64()),
            near,
            1.0 + near,
            3.0 * rng.f64(),
        ]);
    }
    let x = Vec::from_iter(x.into_iter().map(|x| T::of(x.into())));

    let chain = Chain::<T>::new();
    let input = chain.input("x", []);
    chain.output("exp", input.exp());
    chain.output("ln", input.ln());
    let zeros = || Array::<T, _, _>::zeros(exec, (x.len(), []));
    let (input, mut exp, mut ln) =
        (Array::from_slice(exec, &x, (x.len(), []))?, zeros()?, zeros()?);
    chain.compile(exec)?.run([input.view().into(), exp.view_mut().into(), ln.view_mut().into()])?;

    for (found, function) in [(exp, f64::exp as fn(f64) -> f64), (ln, f64::ln)] {
        for (x, found) in
            x.iter().zip(found.to_vec()?).map(|(x, found)| (x.to_c64().re, found.to_c64().re))
        {
            // The standard library is itself within one unit.
            let expected = T::of(function(x).into()).to_c64().re;
            let unit = (f64::from_bits(expected.to_bits() & f64::INFINITY.to_bits()) * T::EPSILON)
                .max(power(least));
            let is_close =
                expected.is_finite() && expected != 0.0 && (found - expected).abs() <= unit;
            assert!(
                is_close || found == expected || found.is_nan() && expected.is_nan(),
                "{found:e} is not {expected:e}, at {x:e}"
            );
        }
    }
    Ok(())
}
