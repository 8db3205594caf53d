//! A chain's functions are within two units in the last place, right at the special values, and the same everywhere.

use std::f64::consts::{FRAC_PI_2, LN_2};

use fastrand::Rng;
use teamblas::{C32, C64, Executor, Item, Ordered, Result};

use crate::evaluate::{digest_of, results};
use crate::harness::Group;
use crate::number::Number;

/// `Reference` has other maths, so its bits are its own.
pub fn add<E: Executor>(group: &mut Group<E>, is_reference: bool) {
    let mut add = |name: &str, sweep: fn(&E) -> Result<u64>, expected: u64| {
        group.add(
            format!("{name}::functions_are_within_two_ulp_and_have_the_same_bits"),
            move |exec| {
                let found = sweep(exec)?;
                assert!(is_reference || found == expected, "the digest is now {found:#018x}");
                Ok(())
            },
        )
    };
    add("f32", |exec| within_two_ulp::<f32>(exec, [-149, 127]), 0xa9cf_8aa0_c6dd_5b59);
    add("f64", |exec| within_two_ulp::<f64>(exec, [-1074, 1023]), 0x6d79_38c1_fc9c_e8ed);
    group.add("c32::parts_of_complex_numbers_are_right", |exec| complex_parts::<C32>(exec, 1e30));
    group.add("c64::parts_of_complex_numbers_are_right", |exec| complex_parts::<C64>(exec, 1e300));
}

fn power(exponent: i32) -> f64 {
    libm::scalbn(1.0, exponent)
}

/// Pairs of numbers, for a type whose powers of two have exponents from `least` to `most`.
fn samples([least, most]: [i32; 2]) -> Vec<[f64; 2]> {
    let special =
        [0.0, 0.5, 1.0, 2.0, 3.0, 2.5, f64::INFINITY, f64::NAN, power(least), power(most)];
    let special = Vec::from_iter(special.into_iter().flat_map(|x| [x, -x]));
    let mut pairs =
        Vec::from_iter(special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])));
    // No f64 is nearer to a multiple of π/2 than this.
    pairs.push([6_381_956_970_095_103.0 * power(797), 1.0]);
    let mut rng = Rng::with_seed(1);
    for _ in 0..1500 {
        let anywhere = f64::from(least - 3) + f64::from(most - least + 6) * rng.f64();
        let (near, far) = (
            power(-rng.i32(0..60)) * (2.0 * rng.f64() - 1.0),
            power(anywhere as i32) * (1.0 + rng.f64()),
        );
        let right_angles = FRAC_PI_2 * (power(rng.i32(0..40)) * rng.f64()).round();
        for x in [
            anywhere * LN_2,
            far,
            near,
            1.0 + near,
            rng.f64(),
            3.0 * rng.f64(),
            25.0 * rng.f64(),
            right_angles,
        ] {
            // The first of these takes a power anywhere in the range.
            let y = [
                anywhere * LN_2 / libm::log(x.abs()),
                f64::from(rng.i8(..)),
                x * 4.0 * rng.f64(),
                far,
            ][rng.usize(..4)];
            pairs.push([x, y].map(|own| if rng.u8(..4) == 0 { -own } else { own }));
        }
    }
    pairs
}

type Pair<T> =
    (&'static str, for<'c> fn(Item<'c, T>, Item<'c, T>) -> Item<'c, T>, fn(f64, f64) -> f64);

fn functions<T: Number + Ordered>() -> Vec<Pair<T>> {
    macro_rules! of_one {
        ($($name:ident $theirs:expr),+) => { [$((stringify!($name), |x, _| x.$name(), |x, _| $theirs(x))),+] };
    }
    use libm::*;
    let of_one: [Pair<T>; 20] = of_one!(
        floor floor, signum f64::signum, cbrt cbrt, exp exp, exp_m1 expm1, ln log, ln_1p log1p, sin sin, cos cos, tan tan,
        asin asin, acos acos, atan atan, sinh sinh, cosh cosh, tanh tanh, asinh asinh, acosh f64_acosh, atanh atanh, erf erf
    );
    // The `libm` crate loses digits in powers past 2^31.
    let of_two: [Pair<T>; 2] =
        [("powf", |x, y| x.powf(y), f64::powf), ("atan2", |x, y| x.atan2(y), atan2)];
    [&of_one[..], &of_two].concat()
}

/// The `libm` crate gives a number for some that are below -1.
fn f64_acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

fn within_two_ulp<T: Number + Ordered>(exec: &impl Executor, range: [i32; 2]) -> Result<u64> {
    let (x, y): (Vec<_>, Vec<_>) =
        samples(range).into_iter().map(|pair| pair.map(|x| T::of(x.into())).into()).unzip();
    let all = results(exec, [(&[], &x), (&[], &y)], &|[x, y]| {
        functions().iter().map(|own| own.1(x, y)).collect()
    })?;
    for ((name, _, function), found) in functions::<T>().into_iter().zip(&all) {
        for [x, y, found] in x
            .iter()
            .zip(&y)
            .zip(found)
            .map(|((x, y), found)| [x, y, found].map(|own| own.to_c64().re))
        {
            let expected = T::of(function(x, y).into()).to_c64().re;
            let unit = (f64::from_bits(expected.to_bits() & f64::INFINITY.to_bits()) * T::EPSILON)
                .max(power(range[0]));
            let is_exact = name == "floor" || !expected.is_finite() || expected == 0.0 && x == 0.0;
            let is_close = !is_exact
                && (found - expected).abs() <= 2.0 * unit
                && found.signum() == expected.signum();
            assert!(
                is_close
                    || found.to_bits() == expected.to_bits()
                    || found.is_nan() && expected.is_nan(),
                "{name}: {found:e} is not {expected:e}, at {x:e} and {y:e}"
            );
        }
    }
    Ok(digest_of(all.iter().flatten()))
}

/// The squares of `large` overflow.
fn complex_parts<T: Number>(exec: &impl Executor, large: f64) -> Result<()> {
    let scales =
        [1.0, 0.0, libm::exp2(libm::log2(large).round()), libm::exp2(-libm::log2(large).round())];
    let z = scales.map(|scale| T::of(C64::new(-3.0, 4.0) * scale));
    let found =
        results(exec, [(&[], &z)], &|[z]| vec![z.re(), z.im(), z.conj(), z.abs(), z.powi(0)])?;
    let expected = [C64::from(-3.0), C64::from(4.0), C64::new(-3.0, -4.0), C64::from(5.0)];
    assert_eq!(found[..4], expected.map(|own| scales.map(|scale| T::of(own * scale))));
    assert_eq!(found[4], [T::ONE; 4]);
    let special = [C64::new(f64::NAN, f64::NEG_INFINITY), C64::new(1.0, f64::NAN)].map(T::of);
    let sizes = Vec::from_iter(
        results(exec, [(&[], &special)], &|[z]| vec![z.abs()])?[0].iter().map(|z| z.to_c64().re),
    );
    assert!(sizes[0] == f64::INFINITY && sizes[1].is_nan(), "{sizes:?}");
    Ok(())
}
