//! The energy and artificial viscosity after a step of Lagrangian hydrodynamics. Upstream makes six
//! passes, and we make one.

use teamblas::Item;

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_ENERGY", MILLION, 130, |size| Box::new(Energy(size)))];

/// Each input, and the factor of its ramp. The outputs e and q follow them.
const INPUTS: [(&str, f64); 13] = [
    ("e_old", 0.1),
    ("delta", 0.2),
    ("p_new", 0.1),
    ("p_old", 0.2),
    ("q_old", 0.2),
    ("work", 0.1),
    ("compression", 0.2),
    ("p_half", 0.1),
    ("beta", 0.2),
    ("beta_prime", 0.1),
    ("linear", 0.2),
    ("quadratic", 0.1),
    ("volume", 0.2),
];

/// The least square of a speed of sound, and the speed that stands in below it.
const LEAST_SQUARE: f64 = 1.111111e-37;
const LEAST_SPEED: f64 = 3.333333e-19;

struct Energy(usize);

fn fused_cut<'c>(x: Item<'c, f64>, least: Item<'c, f64>) -> Item<'c, f64> {
    x.abs().less(least).select(0.0, x)
}

fn cut(x: f64, least: f64) -> f64 {
    if x.abs() < least { 0.0 } else { x }
}

/// Its parameters are four scalars, the inputs and the outputs.
fn record() -> Chain<f64> {
    let chain = Chain::new();
    let [per_density, e_cut, e_min, q_cut] =
        ["1 / rho", "e_cut", "e_min", "q_cut"].map(|name| chain.scalar(name));
    let [
        e_old,
        delta,
        p_new,
        p_old,
        q_old,
        work,
        compression,
        p_half,
        beta,
        beta_prime,
        linear,
        quadratic,
        volume,
    ] = INPUTS.map(|(name, _)| chain.input(name, []));
    let (expands, old, half_work) = (delta.greater(0.0), p_old + q_old, work * 0.5);
    let limited = |e| fused_cut(e, e_cut).max(e_min);
    let viscosity = |e, pressure_term| {
        let compressed = || {
            let square: Item<f64> = (beta_prime * e + pressure_term) * per_density;
            linear * square.greater(LEAST_SQUARE).select(square.abs().sqrt(), LEAST_SPEED)
                + quadratic
        };
        expands.when(|| chain.constant(&[0.0], []), compressed)
    };
    let e = e_old - delta * old * 0.5 + half_work;
    let half = p_half + viscosity(e, beta * p_half / ((compression + 1.0) * (compression + 1.0)));
    let (e, pressure_term) =
        (limited(e + delta * (old * 1.5 - half * 2.0) + half_work), volume * volume * beta * p_new);
    let e = limited(
        e - delta * (old * 7.0 - half * 8.0 + p_new + viscosity(e, pressure_term)) * (1.0 / 6.0),
    );
    chain.output("e", e);
    chain.output("q", fused_cut(viscosity(e, pressure_term), q_cut));
    chain
}

impl Energy {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let [density, e_cut, e_min, q_cut] = *arrays(&mut data.scalars);
        chain_on_each(
            exec,
            &record(),
            &mut data.reals,
            2,
            &[1.0 / density, e_cut, e_min, q_cut],
            clock,
        )
    }
}

impl Kernel for Energy {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0,
            flops: 55 * self.0,
            bytes_moved: 216 * self.0,
            bytes_allocated: 120 * self.0,
        }
    }

    fn data(&self) -> Result<Data> {
        let inputs = INPUTS.into_iter().map(|(_, factor)| fill::ramp(self.0, factor));
        let scalars = [0.1, 0.2, 0.1, 0.2].map(|factor| fill::ramp_at(factor, 0)).into();
        Ok(Data {
            scalars,
            ..Data::new(inputs.chain([(); 2].map(|()| fill::constant(self.0, 0.0))))?
        })
    }

    fn plain(&self, data: &mut Data) {
        let [
            e_old,
            delta,
            p_new,
            p_old,
            q_old,
            work,
            compression,
            p_half,
            beta,
            beta_prime,
            linear,
            quadratic,
            volume,
            e,
            q,
        ] = slices(&mut data.reals).map(|x| &mut x[..self.0]);
        let [density, e_cut, e_min, q_cut] = *arrays(&mut data.scalars);
        let (all, limited) = (|| 0..self.0, |e| cut(e, e_cut).max(e_min));
        let viscosity = |i: usize, e: f64, volume: &dyn Fn() -> f64, p: &[f64]| {
            if delta[i] > 0.0 {
                return 0.0;
            }
            let square = (beta_prime[i] * e + volume().powi(2) * beta[i] * p[i]) / density;
            linear[i] * if square > LEAST_SQUARE { square.sqrt() } else { LEAST_SPEED }
                + quadratic[i]
        };
        all()
            .for_each(|i| e[i] = e_old[i] - 0.5 * delta[i] * (p_old[i] + q_old[i]) + 0.5 * work[i]);
        all().for_each(|i| q[i] = viscosity(i, e[i], &|| 1.0 / (1.0 + compression[i]), p_half));
        all().for_each(|i| {
            e[i] += 0.5 * delta[i] * (3.0 * (p_old[i] + q_old[i]) - 4.0 * (p_half[i] + q[i]))
        });
        all().for_each(|i| e[i] = limited(e[i] + 0.5 * work[i]));
        for i in all() {
            let new = p_new[i] + viscosity(i, e[i], &|| volume[i], p_new);
            e[i] = limited(
                e[i] - delta[i] * (7.0 * (p_old[i] + q_old[i]) - 8.0 * (p_half[i] + q[i]) + new)
                    / 6.0,
            );
        }
        for i in all().filter(|&i| delta[i] <= 0.0) {
            q[i] = cut(viscosity(i, e[i], &|| volume[i], p_new), q_cut);
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        data.reals[13..].iter().map(|x| Checksum::of(x.as_slice())).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_formula_where_every_branch_is_taken(variant: &Variant) -> Result<()> {
        let (kernel, [density, e_cut, e_min, q_cut]) = (Energy(2003), [0.7, 0.1, -0.4, 0.15]);
        let mut data =
            Data { scalars: vec![density, e_cut, e_min, q_cut], ..perturbed(&kernel, 1.0, 0.6)? };
        let [given, [.., found_e, found_q]] = run::<15>(variant, &kernel, &mut data)?;
        let zone = |i: usize| {
            let [e0, d, p1, p0, q0, w, chi, ph, beta, beta1, l, k, v, ..] =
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
        let (e, q): (Vec<_>, Vec<_>) = (0..kernel.0).map(zone).unzip();
        assert!(e.contains(&0.0) && e.contains(&e_min) && q.contains(&0.0));
        assert_close(&found_e, &e);
        assert_close(&found_q, &q);
        Ok(())
    }
    on_every_variant!(is_the_formula_where_every_branch_is_taken);
}
