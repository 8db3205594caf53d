//! The loops of the Lcals group that run along one axis.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Lcals_DIFF_PREDICT", MILLION, 200, difference_predictor),
    Entry::new("Lcals_EOS", MILLION, 500, equation_of_state),
    Entry::new("Lcals_FIRST_DIFF", MILLION, 2000, first_difference).with_tolerance(1e-14),
    Entry::new("Lcals_FIRST_SUM", MILLION, 2000, |n| first_sum(n.max(2))).with_tolerance(1e-14),
    Entry::new("Lcals_GEN_LIN_RECUR", MILLION, 500, linear_recurrence),
    Entry::new("Lcals_HYDRO_1D", MILLION, 1000, hydro),
    Entry::new("Lcals_INT_PREDICT", MILLION, 400, integrate_predictor),
    Entry::new("Lcals_PLANCKIAN", MILLION, 50, planckian),
    Entry::new("Lcals_TRIDIAG_ELIM", MILLION, 1000, |n| tridiagonal(n.max(2))),
];

/// Takes a new value into a table of backward differences.
fn difference_predictor(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 9 * n, 160 * n);
    let (table, latest) = (k.columns::<10>(n, 0.0), k.ramp(n));
    k.pass(0..n, move |p| {
        let mut carried = p.at(latest, 0);
        for &column in &table[..9] {
            p.update(column, |old| {
                let next = carried - old;
                std::mem::replace(&mut carried, next)
            });
        }
        p.write(table[9], carried);
    });
    k.check_as_one(&table);
    k.plain(move |arrays: [_; 11], []| {
        let [mut table @ .., last, latest] = arrays.map(|array| &mut array[..n]);
        for i in 0..n {
            last[i] = table.iter_mut().fold(latest[i], |carried, column| {
                carried - std::mem::replace(&mut column[i], carried)
            });
        }
    })
}

fn equation_of_state(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 16 * n, 32 * n + 48);
    let ([x], inputs, u, numbers) = (k.zeros(n), k.ramps(n), k.ramp(n + 6), k.numbers());
    k.pass(0..n, move |p| {
        let ([y, z], u, [q, r, t]) = (p.read(inputs), |shift| p.at(u, shift), p.numbers(numbers));
        p.write(
            x,
            u(0) + r * (z + r * y)
                + t * (u(3) + r * (u(2) + r * u(1)) + t * (u(6) + q * (u(5) + q * u(4)))),
        );
    });
    k.check([x]);
    k.plain(|[x, y, z, u], [q, r, t]| {
        for (((x, &mut y), &mut z), u) in x.iter_mut().zip(y).zip(z).zip(u.windows(7)) {
            *x = u[0]
                + r * (z + r * y)
                + t * (u[3] + r * (u[2] + r * u[1]) + t * (u[6] + q * (u[5] + q * u[4])));
        }
    })
}

fn first_difference(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n, 16 * n + 8);
    let ([x], y) = (k.zeros(n), k.uniform(n + 1));
    k.pass(0..n, move |p| p.write(x, p.at(y, 1) - p.at(y, 0)));
    k.check([x]);
    k.plain(|[x, y], []| x.iter_mut().zip(y.windows(2)).for_each(|(x, y)| *x = y[1] - y[0]))
}

fn first_sum(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n - 1, 16 * n - 8);
    let ([x], [y]) = (k.zeros(n), k.ramps(n));
    k.pass(1..n, move |p| p.write(x, p.at(y, -1) + p.at(y, 0)));
    k.check([x]);
    k.plain(|[x, y], []| x[1..].iter_mut().zip(y.windows(2)).for_each(|(x, y)| *x = y[0] + y[1]))
}

/// Upstream takes two steps in two passes, and we take both in one.
fn linear_recurrence(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 6 * n, 80 * n);
    let ([output], [state, a, b]) = (k.zeros(n), k.ramps(n));
    k.pass(0..n, move |p| {
        let [a, b] = p.read([a, b]);
        p.update(state, |first| {
            let second = a + first * b - first;
            let last = a + second * b;
            p.write(output, last);
            last - second
        });
    });
    k.check([output]);
    k.plain(move |arrays, []| {
        let [output, state, a, b] = arrays.map(|array| &mut array[..n]);
        let mut step = |i: usize| {
            output[i] = a[i] + state[i] * b[i];
            state[i] = output[i] - state[i];
        };
        (0..n).for_each(&mut step);
        (0..n).rev().for_each(step);
    })
}

fn hydro(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 5 * n, 24 * n + 8);
    let ([x], y, z, numbers) = (k.zeros(n), k.ramp(n), k.ramp(n + 1), k.numbers());
    k.pass(0..n, move |p| {
        let [q, r, t] = p.numbers(numbers);
        p.write(x, q + p.at(y, 0) * (r * p.at(z, 0) + t * p.at(z, 1)));
    });
    k.check([x]);
    k.plain(|[x, y, z], [q, r, t]| {
        x.iter_mut()
            .zip(y)
            .zip(z.windows(2))
            .for_each(|((x, y), z)| *x = q + *y * (r * z[0] + t * z[1]))
    })
}

/// The first column becomes a weighted sum of ten others.
fn integrate_predictor(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 17 * n, 88 * n);
    let (table, weights) = (k.columns::<13>(n, 1.0), k.numbers::<8>());
    k.pass(0..n, move |p| {
        let (column, w) = (|c: usize| p.at(table[c], 0), p.numbers(weights));
        let high = (0..6).rev().fold(w[6] * column(12), |sum, c| sum + w[c] * column(6 + c));
        p.write(table[0], high + w[7] * (column(4) + column(5)) + column(2));
    });
    k.check([table[0]]);
    k.plain(move |arrays: [_; 13], w: [_; 8]| {
        let [first, others @ ..] = arrays.map(|array| &mut array[..n]);
        for (i, first) in first.iter_mut().enumerate() {
            let column = |c: usize| others[c - 1][i];
            let high = (0..6).rev().fold(w[6] * column(12), |sum, c| sum + w[c] * column(6 + c));
            *first = high + w[7] * (column(4) + column(5)) + column(2);
        }
    })
}

fn planckian(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 4 * n, 40 * n);
    let ([x, y, u, v], [w]) = (k.ramps(n), k.zeros(n));
    k.pass(0..n, move |p| {
        let ratio = p.at(u, 0) / p.at(v, 0);
        p.write(y, ratio);
        p.write(w, p.at(x, 0) / (ratio.exp() - 1.0));
    });
    k.check([w]);
    k.plain(move |arrays, []| {
        let [x, y, u, v, w] = arrays.map(|array| &mut array[..n]);
        for i in 0..n {
            y[i] = u[i] / v[i];
            w[i] = x[i] / (y[i].exp() - 1.0);
        }
    })
}

fn tridiagonal(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 2 * (n - 1), 32 * (n - 1));
    let ([output], [x, y, z]) = (k.zeros(n), k.ramps(n));
    k.pass(1..n, move |p| p.write(output, p.at(z, 0) * (p.at(y, 0) - p.at(x, -1))));
    k.check([output]);
    k.plain(move |arrays, []| {
        let [output, x, y, z] = arrays.map(|array| &mut array[..n]);
        (1..n).for_each(|i| output[i] = z[i] * (y[i] - x[i - 1]));
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
