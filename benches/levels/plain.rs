//! The operators as a user would write them by hand: sum factorisation in loops of constant size.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use crate::basis::Basis;
use crate::operators::{Operator, SYMMETRIC};

type Cube<const A: usize, const B: usize, const C: usize> = [[[f64; C]; B]; A];

/// `to[o, j, i] += matrix[l, j] * from[o, l, i]`, or `=` unless `ADD`.
#[inline(always)]
fn contract<const K: usize, const J: usize, const ADD: bool>(
    outer: usize,
    inner: usize,
    matrix: &[[f64; J]; K],
    from: &[f64],
    to: &mut [f64],
) {
    let (from, to) = (&from[..outer * K * inner], &mut to[..outer * J * inner]);
    for (from, to) in from.chunks_exact(K * inner).zip(to.chunks_exact_mut(J * inner)) {
        for j in 0..J {
            for i in 0..inner {
                let mut sum = matrix[0][j] * from[i];
                for l in 1..K {
                    sum += matrix[l][j] * from[l * inner + i];
                }
                to[j * inner + i] = if ADD { to[j * inner + i] + sum } else { sum };
            }
        }
    }
}

/// `v += operator(u)` for every cell.
pub fn apply<const P: usize, const Q: usize>(
    operator: Operator,
    basis: &Basis,
    u: &[f64],
    factors: &[f64],
    v: &mut [f64],
) {
    use std::array::from_fn;
    let up: [[f64; Q]; P] = from_fn(|l| from_fn(|j| basis.values[j * P + l]));
    let down: [[f64; P]; Q] = from_fn(|l| from_fn(|j| basis.values[l * P + j]));
    let slope: [[f64; Q]; Q] = from_fn(|l| from_fn(|j| basis.derivative[j * Q + l]));
    let back: [[f64; Q]; Q] = from_fn(|l| from_fn(|j| basis.derivative[l * Q + j]));
    let mut storage: [Cube<Q, Q, Q>; 5] = [[[[0.0; Q]; Q]; Q]; 5];
    let [s, t, x, y, z] = storage.each_mut().map(|cube| cube.as_flattened_mut().as_flattened_mut());

    let (nodes, points) = (P * P * P, Q * Q * Q);
    let factors = factors.chunks_exact(operator.components() * points);
    for ((u, v), factors) in u.chunks_exact(nodes).zip(v.chunks_exact_mut(nodes)).zip(factors) {
        contract::<P, Q, false>(1, P * P, &up, u, s);
        contract::<P, Q, false>(Q, P, &up, s, t);
        contract::<P, Q, false>(Q * Q, 1, &up, t, s);
        if operator == Operator::Mass {
            s.iter_mut().zip(&factors[..points]).for_each(|(value, factor)| *value *= factor);
        } else {
            contract::<Q, Q, false>(1, Q * Q, &slope, s, x);
            contract::<Q, Q, false>(Q, Q, &slope, s, y);
            contract::<Q, Q, false>(Q * Q, 1, &slope, s, z);
            let factors = &factors[..6 * points];
            for i in 0..points {
                let flux = |[a, b, c]: [usize; 3]| {
                    factors[a * points + i] * x[i]
                        + factors[b * points + i] * y[i]
                        + factors[c * points + i] * z[i]
                };
                (x[i], y[i], z[i]) = (flux(SYMMETRIC[0]), flux(SYMMETRIC[1]), flux(SYMMETRIC[2]));
            }
            contract::<Q, Q, false>(1, Q * Q, &back, x, s);
            contract::<Q, Q, true>(Q, Q, &back, y, s);
            contract::<Q, Q, true>(Q * Q, 1, &back, z, s);
        }
        contract::<Q, P, false>(Q * Q, 1, &down, s, t);
        contract::<Q, P, false>(Q, P, &down, t, s);
        contract::<Q, P, true>(1, P * P, &down, s, v);
    }
}
