//! The derivatives of the solvers' results, for real matrices.
//!
//! Each function takes what a solver gave, and returns it with the derivatives of a formula or of an
//! [equation](Item::implicit). It records nothing unless a derivative is being taken.

mod spectral;

pub(crate) use self::spectral::{eigh, generalised_eigh, polar, svd};
use super::Item;
use crate::error::Result;
use crate::ir::{Function, Op};
use crate::{Cause, Diagonal, Scalar, Side, Transpose, Triangle};

impl<T: Scalar> Item<'_, T> {
    /// This value, with the derivatives of a formula.
    pub(crate) fn like(self, formula: impl FnOnce() -> Result<Self>) -> Result<Self> {
        Ok(if self.chain.order() == 0 {
            self
        } else {
            self.following(formula()?.reshape(self.shape()))
        })
    }

    /// The same for the solution of `matrix() * X = b`.
    pub(crate) fn solving(self, matrix: impl FnOnce() -> Self, b: Self) -> Result<Self> {
        self.like(|| {
            let (matrix, b) = (matrix(), b.matrix());
            self.matrix().implicit(|_| {
                let inverse = matrix.frozen().invert();
                Ok(move |x| x + inverse.matmul(b - matrix.matmul(x)))
            })
        })
    }

    /// The same for what `solve` makes of `b`, which is linear in that. If anything else varies, it has no derivative.
    pub(crate) fn linear_in(self, b: Self, solve: impl FnOnce(Self) -> Self) -> Result<Self> {
        self.like(|| {
            let inverse = || Ok(solve(self.chain.identity(b.sides()[0])));
            Ok(self.chain.within(|scope| scope.order = 0, inverse)?.matmul(b.matrix()))
        })
    }

    /// This value, such as a pivot or a sign, with derivatives of 0.
    pub(crate) fn constant(self) -> Self {
        if self.chain.order() == 0 { self } else { self.frozen() }
    }

    /// A real matrix or its transpose.
    pub(crate) fn turned(self, transpose: Transpose) -> Self {
        if transpose == Transpose::No { self } else { self.t() }
    }

    /// The triangular matrix that it stands for.
    pub(crate) fn triangular(self, triangle: Triangle, diagonal: Diagonal) -> Self {
        self.triangle(self.sides(), triangle, diagonal)
    }

    /// Itself with two axes.
    pub(crate) fn matrix(self) -> Self {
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
    pub(crate) fn cholesky_product(self, triangle: Triangle) -> Self {
        let factor = self.triangular(triangle, Diagonal::Stored);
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
    fn lu_product(self) -> Self {
        let ([lower, upper], [m, n]) = (self.lower_and_upper(), self.sides());
        lower.slice(1, ..m.min(n)).matmul(upper.slice(0, ..m.min(n)))
    }

    /// The matrix that makes the exchanges of rows that these pivots name.
    fn permutation(self, rows: usize) -> Self {
        let (chain, own) = (self.chain, self.frozen().reshape([self.layout.len()]));
        let pivot = |k: usize, _| {
            if k < self.layout.len() { own.index(0, k) } else { chain.number(k as f64) }
        };
        let (pivots, identity) = (chain.tabulate([rows, 1], pivot), chain.identity(rows));
        let solve = || Ok(identity.lu_solve(Transpose::No, pivots, identity));
        chain.within(|scope| scope.order = 0, solve).unwrap_or(identity)
    }

    /// The product of the reflectors of a QR factorisation.
    pub(crate) fn reflections(self, tau: Self) -> Self {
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

pub(crate) fn inverse<'c, T: Scalar>(a: Item<'c, T>, inverse: Item<'c, T>) -> Result<Item<'c, T>> {
    let step = |frozen: Item<'c, T>| Ok(move |x| x - frozen.matmul(a.matrix().matmul(x)));
    inverse.like(|| inverse.matrix().implicit(step))
}

/// Up to order 4 it is a polynomial, and so right at a singular matrix too.
pub(crate) fn determinant<'c, T: Scalar>(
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
        let (a, [n, _]) = (a.matrix(), a.sides());
        if n <= 4 {
            return Ok(minor(a, 0, &Vec::from_iter(0..n)));
        }
        Ok(determinant.frozen() * change_of_logarithm(a)?.function(Op::Function(Function::Exp)))
    })
}

pub(crate) fn log_determinant<'c, T: Scalar>(
    a: Item<'c, T>,
    logarithm: Item<'c, T>,
) -> Result<Item<'c, T>> {
    logarithm.like(|| change_of_logarithm(a.matrix()))
}

/// With A = A₀(I + E), the logarithm of the determinant changes by the trace of the series for ln(I + E).
fn change_of_logarithm<T: Scalar>(a: Item<T>) -> Result<Item<T>> {
    let chain = a.chain;
    let inverse = chain.within(|scope| scope.order = 0, || Ok(a.frozen().invert()))?;
    let change = inverse.matmul(a).zero_following();
    let powers = std::iter::successors(Some(change), |&power| Some(-power.matmul(change)));
    let terms =
        powers.zip(1..=chain.order()).map(|(power, k)| power.trace() / chain.number(k as f64));
    Ok(terms.fold(chain.number(0.0), |sum, term| sum + term))
}

pub(crate) fn lu_solve<'c, T: Scalar>(
    transpose: Transpose,
    factors: Item<'c, T>,
    pivots: Option<Item<'c, T>>,
    [b, x]: [Item<'c, T>; 2],
) -> Result<Item<'c, T>> {
    let matrix = || match pivots {
        Some(pivots) => pivots.permutation(factors.sides()[0]).t().matmul(factors.lu_product()),
        None => factors.lu_product(),
    };
    x.solving(|| matrix().turned(transpose), b)
}

pub(crate) fn trsm<'c, T: Scalar>(
    side: Side,
    matrix: impl FnOnce() -> Item<'c, T>,
    [b, x]: [Item<'c, T>; 2],
) -> Result<Item<'c, T>> {
    match side {
        Side::Left => x.solving(matrix, b),
        Side::Right => x.like(|| Ok(x.matrix().t().solving(|| matrix().t(), b.matrix().t())?.t())),
    }
}

/// The matrix that has these three diagonals, from the lowest.
pub(crate) fn tridiagonal<T: Scalar>(diagonals: [Item<T>; 3]) -> Item<T> {
    let (chain, [n, _]) = (diagonals[1].chain, diagonals[1].sides());
    chain.tabulate([n, n], |i, j| match i.abs_diff(j) {
        ..=1 => diagonals[1 + j - i].matrix().entry(i.min(j), 0),
        _ => chain.number(0.0),
    })
}

pub(crate) fn syrk<'c, T: Scalar>(
    triangle: Triangle,
    [a, c]: [Item<'c, T>; 2],
    sum: Item<'c, T>,
) -> Result<Item<'c, T>> {
    sum.like(|| {
        Ok(c.matrix() + a.matrix().matmul(a.matrix().t()).triangular(triangle, Diagonal::Stored))
    })
}

pub(crate) fn lu<'c, T: Scalar>(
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

pub(crate) fn cholesky<'c, T: Scalar>(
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
pub(crate) fn on_side<'c, T: Scalar>(
    side: Side,
    matrix: Item<'c, T>,
    other: Item<'c, T>,
) -> Item<'c, T> {
    if side == Side::Left { matrix.matmul(other.matrix()) } else { other.matrix().matmul(matrix) }
}

/// A reflector jumps where the column below the diagonal is 0, and has no derivative there.
pub(crate) fn qr<'c, T: Scalar>(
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

pub(crate) fn least_squares<'c, T: Scalar>(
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
