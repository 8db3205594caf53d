//! The derivatives of the solvers' results, for real matrices.
//!
//! Each function takes what a solver gave, and returns it with the derivatives of a formula or of an
//! [equation](Item::implicit). It records nothing unless a derivative is being taken.

use super::Item;
use crate::error::Result;
use crate::ir::{Function, Op};
use crate::{Cause, Diagonal, Scalar, Side, Transpose, Triangle};

const NO_VECTORS: &str =
    "a vector of a repeated eigenvalue or singular value has no derivative; use map_eigenvalues";

impl<T: Scalar> Item<'_, T> {
    /// This value, with the derivatives of a formula.
    pub(super) fn like(self, formula: impl FnOnce() -> Result<Self>) -> Result<Self> {
        Ok(if self.chain.order() == 0 {
            self
        } else {
            self.following(formula()?.reshape(self.shape()))
        })
    }

    /// The same for the solution of `matrix() * X = b`.
    pub(super) fn solving(self, matrix: impl FnOnce() -> Self, b: Self) -> Result<Self> {
        self.like(|| {
            let (matrix, b) = (matrix(), b.matrix());
            self.matrix().implicit(|_| {
                let inverse = matrix.frozen().invert();
                Ok(move |x| x + inverse.matmul(b - matrix.matmul(x)))
            })
        })
    }

    /// Itself with two axes.
    pub(super) fn matrix(self) -> Self {
        self.reshape(self.sides())
    }

    /// A matrix of these sides with this triangle of it, and zeros in the other. It is filled up with an identity.
    pub(super) fn triangle(
        self,
        sides: [usize; 2],
        triangle: Triangle,
        diagonal: Diagonal,
    ) -> Self {
        let (own, [rows, cols]) = (self.matrix(), self.sides());
        self.chain.tabulate(sides, |i, j| {
            let is_within = if i == j {
                diagonal == Diagonal::Stored
            } else {
                (i > j) == (triangle == Triangle::Lower)
            };
            if is_within && i < rows && j < cols {
                own.entry(i, j)
            } else {
                self.chain.number(f64::from(i == j))
            }
        })
    }

    /// The symmetric matrix that has this triangle of it.
    fn symmetric(self, triangle: Triangle) -> Self {
        let lower = if triangle == Triangle::Lower { self.matrix() } else { self.matrix().t() };
        self.chain.tabulate(self.sides(), |i, j| lower.entry(i.max(j), i.min(j)))
    }

    /// The matrix that this is the Cholesky factor of.
    pub(super) fn cholesky_product(self, triangle: Triangle) -> Self {
        let factor = self.triangle(self.sides(), triangle, Diagonal::Stored);
        if triangle == Triangle::Lower {
            factor.matmul(factor.t())
        } else {
            factor.t().matmul(factor)
        }
    }

    /// Square factors whose product begins with the matrix that these LU factors are of, but for its pivoting.
    fn lower_and_upper(self) -> [Self; 2] {
        let [m, n] = self.sides();
        [
            self.triangle([m, m], Triangle::Lower, Diagonal::Unit),
            self.triangle([n, n], Triangle::Upper, Diagonal::Stored),
        ]
    }

    /// The matrix that these are the LU factors of, less its exchanges of rows.
    pub(super) fn lu_product(self) -> Self {
        let ([lower, upper], [m, n]) = (self.lower_and_upper(), self.sides());
        lower.slice(1, ..m.min(n)).matmul(upper.slice(0, ..m.min(n)))
    }

    /// The matrix that makes the exchanges of rows that these pivots name.
    pub(super) fn permutation(self, rows: usize) -> Self {
        let (chain, own) = (self.chain, self.frozen().reshape([self.layout.len()]));
        let pivot = |k: usize, _| {
            if k < self.layout.len() { own.index(0, k) } else { chain.number(k as f64) }
        };
        let (pivots, identity) = (chain.tabulate([rows, 1], pivot), chain.identity(rows));
        let solve = || Ok(identity.lu_solve(Transpose::No, pivots, identity));
        chain.within(|scope| scope.order = 0, solve).unwrap_or(identity)
    }

    /// The product of the reflectors of a QR factorisation.
    pub(super) fn reflections(self, tau: Self) -> Self {
        let ([m, _], len) = (self.sides(), tau.layout.len());
        let (vectors, tau) =
            (self.triangle([m, len], Triangle::Lower, Diagonal::Unit), tau.reshape([len]));
        (0..len).fold(self.chain.identity(m), |q, k| {
            q - q.matmul(vectors.index(1, k)).outer(vectors.index(1, k) * tau.index(0, k))
        })
    }

    fn function(self, op: Op) -> Self {
        self.chain.attempt("function", || self.chain.pointwise(op, &[self]))
    }
}

pub(super) fn inverse<'c, T: Scalar>(a: Item<'c, T>, inverse: Item<'c, T>) -> Result<Item<'c, T>> {
    let step = |frozen: Item<'c, T>| Ok(move |x| x - frozen.matmul(a.matrix().matmul(x)));
    inverse.like(|| inverse.matrix().implicit(step))
}

/// Up to order 4 it is a polynomial, and so right at a singular matrix too.
pub(super) fn determinant<'c, T: Scalar>(
    a: Item<'c, T>,
    determinant: Item<'c, T>,
) -> Result<Item<'c, T>> {
    fn minor<'c, T: Scalar>(a: Item<'c, T>, row: usize, columns: &[usize]) -> Item<'c, T> {
        let term = |at: usize| match columns.len() {
            1 => a.entry(row, columns[0]),
            _ => {
                a.entry(row, columns[at])
                    * minor(a, row + 1, &[&columns[..at], &columns[at + 1..]].concat())
            }
        };
        (1..columns.len())
            .fold(term(0), |sum, at| if at % 2 == 0 { sum + term(at) } else { sum - term(at) })
    }
    determinant.like(|| {
        let (chain, a, [n, _]) = (a.chain, a.matrix(), a.sides());
        if n <= 4 {
            return Ok(minor(a, 0, &Vec::from_iter(0..n)));
        }
        // With A = A₀(I + E), its logarithm changes by the trace of the series for ln(I + E).
        let inverse = chain.within(|scope| scope.order = 0, || Ok(a.frozen().invert()))?;
        let change = inverse.matmul(a).zero_following();
        let powers = std::iter::successors(Some(change), |&power| Some(-power.matmul(change)));
        let terms =
            powers.zip(1..=chain.order()).map(|(power, k)| power.trace() / chain.number(k as f64));
        let sum = terms.fold(chain.number(0.0), |sum, term| sum + term);
        Ok(determinant.frozen() * sum.function(Op::Function(Function::Exp)))
    })
}

pub(super) fn lu<'c, T: Scalar>(
    a: Item<'c, T>,
    factors: Item<'c, T>,
    pivots: Option<Item<'c, T>>,
) -> Result<Item<'c, T>> {
    let (chain, sides @ [m, _]) = (a.chain, a.sides());
    factors.like(|| {
        let permuted = pivots.map_or(a.matrix(), |pivots| pivots.permutation(m).matmul(a.matrix()));
        factors.matrix().implicit(|frozen| {
            let [lower, upper] = frozen.lower_and_upper();
            let [left, right] = [lower, upper].map(Item::invert);
            Ok(move |factors: Item<'c, T>| {
                let both = left.matmul(permuted - factors.lu_product()).matmul(right);
                let part = |is_below| {
                    chain.tabulate(sides, |i, j| {
                        if (i > j) == is_below { both.entry(i, j) } else { chain.number(0.0) }
                    })
                };
                factors + lower.matmul(part(true)) + part(false).matmul(upper)
            })
        })
    })
}

pub(super) fn cholesky<'c, T: Scalar>(
    a: Item<'c, T>,
    triangle: Triangle,
    factor: Item<'c, T>,
) -> Result<Item<'c, T>> {
    let (chain, sides) = (a.chain, a.sides());
    let to_lower =
        |x: Item<'c, T>| if triangle == Triangle::Lower { x.matrix() } else { x.matrix().t() };
    factor.like(|| {
        let whole = a.symmetric(triangle);
        let lower = to_lower(factor).triangle(sides, Triangle::Lower, Diagonal::Stored).implicit(
            |frozen| {
                let inverse = frozen.invert();
                let weights = chain.tabulate(sides, |i, j| {
                    chain.number(f64::from(i > j) + 0.5 * f64::from(i == j))
                });
                Ok(move |x: Item<'c, T>| {
                    x + frozen.matmul(
                        weights * inverse.matmul(whole - x.matmul(x.t())).matmul(inverse.t()),
                    )
                })
            },
        )?;
        Ok(to_lower(
            chain.tabulate(sides, |i, j| if i >= j { lower } else { to_lower(a) }.entry(i, j)),
        ))
    })
}

/// `left * right`, or the other way round on the right side.
pub(super) fn on_side<'c, T: Scalar>(
    side: Side,
    matrix: Item<'c, T>,
    other: Item<'c, T>,
) -> Item<'c, T> {
    if side == Side::Left { matrix.matmul(other.matrix()) } else { other.matrix().matmul(matrix) }
}

/// A reflector jumps where the column below the diagonal is 0, and has no derivative there.
pub(super) fn qr<'c, T: Scalar>(
    a: Item<'c, T>,
    [factors, tau]: [Item<'c, T>; 2],
) -> Result<[Item<'c, T>; 2]> {
    let (chain, [m, n]) = (a.chain, a.sides());
    if chain.order() == 0 {
        return Ok([factors, tau]);
    }
    let (mut columns, mut taus) = (a.matrix().slices(1)?, vec![chain.number(0.0); m.min(n)]);
    for k in 0..n.min(m - 1) {
        let (column, sign) = (
            columns[k],
            factors.matrix().entry(k, k).frozen().function(Op::Function(Function::Signum)),
        );
        let message = "the reflector of a column that is 0 below the diagonal has no derivative";
        let sign = tau.index(0, k).frozen().or_fail(Cause::Unmet, message, Some(sign))?;
        let (alpha, beta) = (column.index(0, k), sign * column.slice(0, k..).norm());
        let below = column.slice(0, k + 1..) / (alpha - beta);
        let vector = chain.concat(0, [chain.number(1.0).reshape([1]), below]).pad(0, k, 0);
        taus[k] = (beta - alpha) / beta;
        columns[k + 1..]
            .iter_mut()
            .for_each(|own| *own = *own - vector * (taus[k] * vector.dot(*own)));
        columns[k] = chain.stack(0, [&column.slices(0)?[..k], &[beta], &below.slices(0)?].concat());
    }
    Ok([factors.like(|| Ok(chain.stack(1, columns)))?, tau.like(|| Ok(chain.stack(0, taus)))?])
}

pub(super) fn least_squares<'c, T: Scalar>(
    [a, b]: [Item<'c, T>; 2],
    solution: Item<'c, T>,
) -> Result<Item<'c, T>> {
    let (chain, [m, n]) = (a.chain, a.sides());
    solution.like(|| {
        let (a, b, x) = (a.matrix(), b.matrix(), solution.matrix());
        let inverse = chain
            .within(|scope| scope.order = 0, || Ok(a.frozen().least_squares(chain.identity(m))))?;
        if m >= n {
            return x.implicit(|_| {
                Ok(move |x| x + inverse.matmul(inverse.t().matmul(a.t().matmul(b - a.matmul(x)))))
            });
        }
        // The solution of least norm is Aᵀz.
        let step = move |z| z + inverse.t().matmul(inverse.matmul(b - a.matmul(a.t().matmul(z))));
        Ok(a.t().matmul(inverse.t().matmul(x.frozen()).implicit(|_| Ok(step))?))
    })
}

/// The vectors of a symmetric matrix, by the refinement of Ogita and Aishima. They fail the item if they are used where
/// two values agree to half their digits.
fn eigenvectors<'c, T: Scalar>(
    a: Item<'c, T>,
    values: Item<'c, T>,
    vectors: Item<'c, T>,
) -> Result<Item<'c, T>> {
    let (chain, sides @ [n, _]) = (a.chain, a.sides());
    vectors.implicit(|_| {
        let (values, identity) = (values.frozen(), chain.identity(n));
        let gaps = values - values.reshape([n, 1]);
        let noise = chain.pointwise(Op::Max, &[values.abs(), values.abs().reshape([n, 1])])?
            * chain.number(epsilon::<T>().sqrt());
        let are_apart = identity + chain.compare(Op::Less, &[noise, gaps.abs()])?;
        let over_gaps =
            are_apart.or_fail(Cause::Unmet, NO_VECTORS, Some(chain.number(1.0) / gaps))?;
        Ok(move |v: Item<'c, T>| {
            let (turned, lost) = (v.t().matmul(a.matmul(v)), identity - v.t().matmul(v));
            let across = (turned + values * lost) * over_gaps;
            v + v.matmul(chain.tabulate(sides, |i, j| {
                if i == j { lost.entry(i, i) * chain.number(0.5) } else { across.entry(i, j) }
            }))
        })
    })
}

/// Records steps of which one derivative fewer is right.
fn one_order_less<'c, T: Scalar>(
    any: Item<'c, T>,
    record: impl FnOnce() -> Result<Item<'c, T>>,
) -> Result<Item<'c, T>> {
    if any.chain.order() == 1 {
        Ok(any.frozen())
    } else {
        any.chain.within(|scope| scope.order -= 1, record)
    }
}

/// The first derivatives of the values need none of the vectors.
pub(super) fn eigh<'c, T: Scalar>(
    a: Item<'c, T>,
    triangle: Triangle,
    [values, vectors]: [Item<'c, T>; 2],
) -> Result<[Item<'c, T>; 2]> {
    let found = values.like(|| {
        let a = a.symmetric(triangle);
        let v = one_order_less(vectors, || eigenvectors(a, values, vectors))?;
        Ok((v * a.matmul(v)).sum(0) / (v * v).sum(0))
    })?;
    Ok([found, vectors.like(|| eigenvectors(a.symmetric(triangle), values, vectors))?])
}

pub(super) fn svd<'c, T: Scalar>(
    a: Item<'c, T>,
    found @ [u, values, v]: [Item<'c, T>; 3],
) -> Result<[Item<'c, T>; 3]> {
    let [m, n] = a.sides();
    if a.chain.order() == 0 {
        return Ok(found);
    } else if m < n {
        return svd(a.matrix().t(), [v, values, u]).map(|[v, values, u]| [u, values, v]);
    }
    let (a, length) = (a.matrix(), |x: Item<'c, T>| (x * x).sum(0).function(Op::Sqrt));
    let right = || eigenvectors(a.t().matmul(a), values * values, v);
    let left = |right: Item<'c, T>| u.following(a.matmul(right) / length(a.matmul(right)));
    let (x, y) = (one_order_less(u, || Ok(left(right()?)))?, one_order_less(v, right)?);
    Ok([
        left(right()?),
        values.following((x * a.matmul(y)).sum(0) / (length(x) * length(y))),
        right()?,
    ])
}

/// At 0 its first derivative is taken to be 0, which is right for all that is differentiable there. Later ones are NaN.
pub(super) fn norm<'c, T: Scalar>(x: Item<'c, T>, norm: Item<'c, T>) -> Result<Item<'c, T>> {
    let (chain, at_zero) = (x.chain, if x.chain.order() == 1 { 0.0 } else { f64::NAN });
    norm.implicit(|frozen| {
        let down = frozen.select(chain.number(1.0) / frozen, chain.number(at_zero));
        Ok(move |norm: Item<'c, T>| {
            norm + (x.dot(x * down) - norm * (norm * down)) * chain.number(0.5)
        })
    })
}

pub(super) fn epsilon<T: Scalar>() -> f64 {
    if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}

impl<T: Scalar> Item<'_, T> {
    /// Zeros that have the derivatives of this.
    pub(super) fn zero_following(self) -> Self {
        self.chain.number(0.0).following(self)
    }
}
