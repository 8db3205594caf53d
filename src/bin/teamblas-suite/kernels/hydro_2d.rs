//! A step of explicit hydrodynamics on a square grid. Upstream makes three passes, and we join the last two.

use crate::common::prelude::*;
use crate::common::square_side;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Lcals_HYDRO_2D", MILLION, 100, |size| hydro(square_side(size)))];

const KICK: f64 = 0.0041;
const DRIFT: f64 = 0.0037;

fn hydro(n: usize) -> Box<dyn Kernel> {
    let (inside, row) = (n.saturating_sub(2), n as isize);
    let entries = 4 * (n - 1).pow(2) + 2 * inside * (n - 1) + 2 * n * n + 12 * inside * inside;
    let mut k = Recipe::new(n * n, 44 * inside * inside, 8 * entries.saturating_sub(12));
    let ([r_next, z_next], [a, b, mass, pressure, viscosity, r, u, v, z]) =
        (k.zeros(n * n), k.ramps(n * n));
    let domain = Domain::grid(n, [1..n - 1, 1..n - 1]);
    k.pass(domain, move |p| {
        let (stress, r, mass) =
            (|at| p.at(pressure, at) + p.at(viscosity, at), |at| p.at(r, at), |at| p.at(mass, at));
        let left = stress(-1);
        p.write(a, (stress(row - 1) - left) * (r(0) + r(-1)) / (mass(-1) + mass(row - 1)));
        p.write(b, (left - stress(0)) * (r(0) + r(-row)) / (mass(0) + mass(-1)));
    });
    k.pass(domain, move |p| {
        for (speed, across, along, next) in [(u, z, r, r_next), (v, r, z, z_next)] {
            let slope = |to| p.at(across, 0) - p.at(across, to);
            let force = p.at(a, 0) * slope(1) - p.at(a, -1) * slope(-1) - p.at(b, 0) * slope(-row)
                + p.at(b, row) * slope(row);
            p.update(speed, |old| {
                let new = old + KICK * force;
                p.write(next, p.at(along, 0) + DRIFT * new);
                new
            });
        }
    });
    k.check([z_next, r_next]);

    k.plain(move |arrays, []| {
        let [r_next, z_next, a, b, m, p, q, r, u, v, z] = arrays.map(|array| &mut array[..n * n]);
        let rows = || (1..n - 1).map(|row| row * n + 1..row * n + n - 1);
        for i in rows().flatten() {
            a[i] = (p[i + n - 1] + q[i + n - 1] - p[i - 1] - q[i - 1]) * (r[i] + r[i - 1])
                / (m[i - 1] + m[i + n - 1]);
            b[i] = (p[i - 1] + q[i - 1] - p[i] - q[i]) * (r[i] + r[i - n]) / (m[i] + m[i - 1]);
        }
        rows().flatten().for_each(|i| {
            let force = |x: &[f64]| {
                a[i] * (x[i] - x[i + 1]) - a[i - 1] * (x[i] - x[i - 1]) - b[i] * (x[i] - x[i - n])
                    + b[i + n] * (x[i] - x[i + n])
            };
            (u[i], v[i]) = (u[i] + KICK * force(z), v[i] + KICK * force(r));
        });
        rows()
            .flatten()
            .for_each(|i| (r_next[i], z_next[i]) = (r[i] + DRIFT * u[i], z[i] + DRIFT * v[i]));
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
