//! The derivatives of eigenvalues and singular values, and of the decompositions that are made of them.

use super::{Item, epsilon};
use crate::error::Result;
use crate::ir::Op;
use crate::{Cause, Diagonal, Scalar, Side, Triangle};

const NO_VECTORS: &str =
    "a vector of a repeated eigenvalue or singular value has no derivative; use map_eigenvalues";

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
pub(crate) fn eigh<'c, T: Scalar>(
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

pub(crate) fn svd<'c, T: Scalar>(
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

/// For a derivative, the steps of the composite are recorded one by one.
pub(crate) fn generalised_eigh<'c, T: Scalar>(
    triangle: Triangle,
    [a, b]: [Item<'c, T>; 2],
    found: [Item<'c, T>; 2],
) -> [Item<'c, T>; 2] {
    if a.chain.order() == 0 {
        return found;
    }
    let factor = b.symmetric(triangle).cholesky(Triangle::Lower);
    let divide = |x| factor.trsm(Side::Left, Triangle::Lower, Diagonal::Stored, x);
    let (values, vectors) = divide(divide(a.symmetric(triangle)).t()).eigh(Triangle::Upper);
    [values, factor.t().trsm(Side::Left, Triangle::Upper, Diagonal::Stored, vectors)]
}

/// It divides by sums of singular values, and never by their differences.
pub(crate) fn polar<'c, T: Scalar>(
    a: Item<'c, T>,
    [q, h]: [Item<'c, T>; 2],
    [u, values, v]: [Item<'c, T>; 3],
) -> Result<[Item<'c, T>; 2]> {
    let (chain, [m, n]) = (a.chain, a.sides());
    let of_tall = |a: Item<'c, T>, q: Item<'c, T>, v: Item<'c, T>| {
        q.implicit(|_| {
            let (values, v, identity) = (values.frozen(), v.frozen(), chain.identity(m.min(n)));
            let sums = values + values.reshape([m.min(n), 1]) + identity;
            Ok(move |q: Item<'c, T>| {
                // Newton's steps for orthonormal columns, for a symmetric H, and for the span of A.
                let q = q + q.matmul(identity - q.t().matmul(q)) * chain.number(0.5);
                let h = q.t().matmul(a);
                let turn = v.t().matmul(h - h.t()).matmul(v) / sums;
                let turned = q + q.matmul(v.matmul(turn).matmul(v.t()));
                if m == n {
                    turned
                } else {
                    turned + (a - q.matmul(h)).matmul((v / values).matmul(v.t()))
                }
            })
        })
    };
    let q = q.like(|| {
        if m < n { Ok(of_tall(a.matrix().t(), q.t(), u)?.t()) } else { of_tall(a.matrix(), q, v) }
    })?;
    Ok([q, h.like(|| Ok(q.t().matmul(a.matrix()).symmetric(Triangle::Lower)))?])
}
