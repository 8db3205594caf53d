//! Solvers as steps of a random chain.

use teamblas::Diagonal::{Stored, Unit};
use teamblas::Side::Left;
use teamblas::Triangle::{Lower, Upper};
use teamblas::{C64, Executor, Result, Transpose};

use super::model::{Steps, Value, size};
use super::recorder::Recorder;
use crate::number::Number;

/// Larger solvers are calls, whose bits depend on the backend.
const SMALL: [usize; 2] = [4, 8];

/// The solution and the determinant of one item, by Gauss-Jordan elimination.
fn eliminate(n: usize, cols: usize, entry: impl Fn(usize, usize) -> C64) -> (Vec<C64>, C64) {
    let mut rows =
        Vec::from_iter((0..n).map(|i| Vec::from_iter((0..n + cols).map(|j| entry(i, j)))));
    let mut determinant = C64::ONE;
    for k in 0..n {
        let best = (k..n)
            .max_by(|&i, &j| rows[i][k].norm_sqr().total_cmp(&rows[j][k].norm_sqr()))
            .unwrap();
        rows.swap(k, best);
        let (pivot, top) = (rows[k][k], rows[k].clone());
        determinant *= if best == k { pivot } else { -pivot };
        for (i, row) in rows.iter_mut().enumerate() {
            let factor = row[k] / pivot;
            row.iter_mut()
                .zip(&top)
                .for_each(|(x, y)| *x = if i == k { y / pivot } else { *x - factor * y });
        }
    }
    (rows.iter().flat_map(|row| &row[n..]).copied().collect(), determinant)
}

impl<'c, T: Number + Steps, E: Executor> Recorder<'c, T, E> {
    /// One that takes whole numbers to whole numbers. `x` has at most two axes.
    pub fn exact_solver(
        &mut self,
        x: &Value<'c, T>,
        pool: &[Value<'c, T>],
    ) -> Result<Value<'c, T>> {
        let [n, cols] = [0, 1].map(|axis| x.shape.get(axis).copied().unwrap_or(1));
        let entry =
            |value: &Value<T>, item: usize, e: usize| value.entries[item * size(&value.shape) + e];
        if n > 5 || self.rng.u8(0..3) == 0 {
            let y = self.leaf(x.shape.clone())?;
            let dot = |item, _| (0..n * cols).map(|e| entry(x, item, e) * entry(&y, item, e)).sum();
            return Ok(x.derive(x.item.dot(y.item), Vec::new(), dot));
        }
        self.has_call |= n > SMALL[0] || cols > SMALL[1];
        let (a, solves) = (self.operand(pool, vec![n, n])?, self.rng.bool());
        let item = if solves {
            a.item.trsm(Left, Lower, Unit, x.item)
        } else {
            a.item.trmm(Left, Lower, Unit, x.item)
        };
        let mut entries = x.entries.clone();
        for (at, i) in (0..entries.len()).map(|at| (at, at / cols % n)) {
            let known = |k: usize| {
                if solves { -entries[at - (i - k) * cols] } else { x.entries[at - (i - k) * cols] }
            };
            let sum: C64 = (0..i).map(|k| a.at(at / cols / n, &[i, k]) * known(k)).sum();
            entries[at] += sum;
        }
        Ok(Value { item, shape: x.shape.clone(), entries })
    }

    /// One on a matrix that is well conditioned, with the error that it may leave, in roundings.
    pub fn rounding_solver(&mut self) -> Result<(Value<'c, T>, f64)> {
        let (n, cols, choice) = (
            self.rng.choice([1, 2, 2, 3, 3, 3, 4, 4, 5]).unwrap(),
            self.rng.usize(1..=3),
            self.rng.u8(0..10),
        );
        self.has_call |= n > SMALL[0];
        // The heavy entries lie off the diagonal, so that rows are exchanged, but for the last two, which are Hermitian.
        let turn = if choice >= 8 { 0 } else { self.rng.usize(..n) };
        let heavy = |i: usize, j: usize| C64::from(if (i + turn) % n == j { 20.0 } else { 0.0 });
        let constant = self
            .chain
            .constant(&Vec::from_iter((0..n * n).map(|e| T::of(heavy(e / n, e % n)))), [n, n]);
        let (light, b) = (self.leaf(vec![n, n])?, self.leaf(vec![n, cols])?);
        let a = light.derive(light.item + constant, vec![n, n], |item, at| {
            light.at(item, &at) + heavy(at[0], at[1])
        });
        let outcome = |item: usize| {
            eliminate(n, cols, |i, j| match choice {
                _ if j >= n => b.at(item, &[i, j - n]),
                8 | 9 if i == j => a.at(item, &[i, j]).re.into(),
                8 | 9 if i < j => a.at(item, &[j, i]).conj(),
                _ => a.at(item, &[i, j]),
            })
        };
        let solution =
            |item| b.derive(item, vec![n, cols], |item, at| outcome(item).0[at[0] * cols + at[1]]);
        let ((factors, pivots), (reflectors, tau)) = (a.item.lu(), a.item.qr());
        let value = match choice {
            0 => solution(a.item.solve(b.item)),
            1 => solution(a.item.invert().matmul(b.item)),
            2 => solution(factors.lu_solve(Transpose::No, pivots, b.item)),
            3 => solution(reflectors.trsm(
                Left,
                Upper,
                Stored,
                reflectors.apply_q(Left, Transpose::Conjugate, tau, b.item),
            )),
            8 => solution(a.item.cholesky(Lower).cholesky_solve(Lower, b.item)),
            4 => solution(a.item.least_squares(b.item)),
            6 => {
                let (u, values, v) = a.item.svd();
                solution((v / values).matmul(u.solve(b.item)))
            }
            9 => {
                let (values, vectors) = a.item.eigh(Lower);
                solution((vectors / values).matmul(vectors.solve(b.item)))
            }
            5 => a.derive(a.item.determinant(), Vec::new(), |item, _| outcome(item).1),
            _ => a.derive(a.item.norm(), Vec::new(), |item, _| {
                a.entries[item * n * n..][..n * n]
                    .iter()
                    .map(C64::norm_sqr)
                    .sum::<f64>()
                    .sqrt()
                    .into()
            }),
        };
        let largest = value.entries.iter().map(|entry| entry.norm()).fold(0.0, f64::max);
        Ok((value, 30.0 * largest))
    }
}
