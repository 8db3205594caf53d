//! The energy and artificial viscosity after a step of Lagrangian hydrodynamics. Upstream makes six
//! passes, and we make one.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_ENERGY", MILLION, 130, energy)];

/// The least square of a speed of sound, and the speed that stands in below it.
const LEAST_SQUARE: f64 = 1.111111e-37;
const LEAST_SPEED: f64 = 3.333333e-19;

fn fused_cut<'c>(x: Value<'c>, least: Value<'c>) -> Value<'c> {
    x.abs().less(least).select(0.0, x)
}

fn cut(x: f64, least: f64) -> f64 {
    if x.abs() < least { 0.0 } else { x }
}

/// The energy e, pressure p and viscosity q have 0 in their names at the start of the step, `h` halfway and 1 at its end. The
/// volume v changes by `dv`. `chi` is the compression halfway, and `l` and `m` are the viscosity's two coefficients.
fn energy(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 55 * n, 216 * n);
    let ([e1], first, [q1], others) = (k.zeros(n), k.ramps(n), k.zeros(n), k.ramps(n));
    let numbers = k.numbers();
    k.pass(0..n, move |p| {
        let ([density, e_cut, e_min, q_cut], [e0, dv, p1, p0]) =
            (p.numbers(numbers), p.read(first));
        let [q0, work, chi, ph, beta, slope, l, m, v] = p.read(others);
        let (old, limited) = (p0 + q0, |e| fused_cut(e, e_cut).max(e_min));
        let viscosity = |e, pressure_term| {
            let compressed = || {
                let square: Value = (slope * e + pressure_term) / density;
                l * square.greater(LEAST_SQUARE).select(square.abs().sqrt(), LEAST_SPEED) + m
            };
            dv.greater(0.0).when(|| p.constant(0.0), compressed)
        };
        let e = e0 - dv * old * 0.5 + work * 0.5;
        let half = ph + viscosity(e, beta * ph / ((chi + 1.0) * (chi + 1.0)));
        let (e, term) =
            (limited(e + dv * (old * 1.5 - half * 2.0) + work * 0.5), v * v * beta * p1);
        let e = limited(e - dv * (old * 7.0 - half * 8.0 + p1 + viscosity(e, term)) * (1.0 / 6.0));
        p.write(e1, e);
        p.write(q1, fused_cut(viscosity(e, term), q_cut));
    });
    k.check([e1, q1]);
    k.plain(move |arrays, [density, e_cut, e_min, q_cut]| {
        let [e, e0, dv, p1, p0, q, q0, work, chi, ph, beta, slope, l, m, v] =
            arrays.map(|x| &mut x[..n]);
        let (old, limited) = (|i: usize| p0[i] + q0[i], |e| cut(e, e_cut).max(e_min));
        let viscosity = |i: usize, e: f64, volume: &dyn Fn() -> f64, p: &[f64]| {
            if dv[i] > 0.0 {
                return 0.0;
            }
            let square = (slope[i] * e + volume().powi(2) * beta[i] * p[i]) / density;
            l[i] * if square > LEAST_SQUARE { square.sqrt() } else { LEAST_SPEED } + m[i]
        };
        (0..n).for_each(|i| e[i] = e0[i] - 0.5 * dv[i] * old(i) + 0.5 * work[i]);
        (0..n).for_each(|i| q[i] = viscosity(i, e[i], &|| 1.0 / (1.0 + chi[i]), ph));
        (0..n).for_each(|i| e[i] += 0.5 * dv[i] * (3.0 * old(i) - 4.0 * (ph[i] + q[i])));
        (0..n).for_each(|i| e[i] = limited(e[i] + 0.5 * work[i]));
        for i in 0..n {
            let new = p1[i] + viscosity(i, e[i], &|| v[i], p1);
            e[i] = limited(e[i] - dv[i] * (7.0 * old(i) - 8.0 * (ph[i] + q[i]) + new) / 6.0);
        }
        for i in (0..n).filter(|&i| dv[i] <= 0.0) {
            q[i] = cut(viscosity(i, e[i], &|| v[i], p1), q_cut);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_formula_where_every_branch_is_taken(variant: &Variant) -> Result<()> {
        let (kernel, [density, e_cut, e_min, q_cut]) = (energy(2003), [0.7, 0.1, -0.4, 0.15]);
        let mut data =
            Data { scalars: vec![density, e_cut, e_min, q_cut], ..perturbed(&*kernel, 1.0, 0.6)? };
        let [given, [found_e, _, _, _, _, found_q, ..]] = run::<15>(variant, &*kernel, &mut data)?;
        let zone = |i: usize| {
            let [_, e0, d, p1, p0, _, q0, w, chi, ph, beta, beta1, l, k, v] =
                given.each_ref().map(|x| x[i]);
            let root = |s: f64| if s > 1.111111e-37 { s.sqrt() } else { 3.333333e-19 };
            let visc = |e: f64, nu: f64, p: f64| {
                f64::from(d <= 0.0) * (l * root((beta1 * e + nu * nu * beta * p) / density) + k)
            };
            let (lim, s0) = (|x| cut(x, e_cut).max(e_min), p0 + q0);
            let ea = e0 - d * s0 / 2.0 + w / 2.0;
            let sh = ph + visc(ea, 1.0 / (1.0 + chi), ph);
            let eb = lim(ea + d * (3.0 * s0 - 4.0 * sh) / 2.0 + w / 2.0);
            let e = lim(eb - d * (7.0 * s0 - 8.0 * sh + p1 + visc(eb, v, p1)) / 6.0);
            (e, cut(visc(e, v, p1), q_cut))
        };
        let (e, q): (Vec<_>, Vec<_>) = (0..2003).map(zone).unzip();
        assert!(e.contains(&0.0) && e.contains(&e_min) && q.contains(&0.0));
        assert_close(&found_e, &e);
        assert_close(&found_q, &q);
        Ok(())
    }
    on_every_variant!(is_the_formula_where_every_branch_is_taken);
}
