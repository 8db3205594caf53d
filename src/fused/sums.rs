//! Norms, dot products and integrals as steps of a chain.

use super::recording::packed;
use super::solver_call::{Part, plan_norm};
use super::{Item, solver_rules as rules};
use crate::Scalar;
use crate::error::ensure;
use crate::ops::Size;

impl<T: Scalar> Item<'_, T> {
    /// The Euclidean or Frobenius norm.
    #[track_caller]
    pub fn norm(self) -> Self {
        Self::solver("norm", [self], [2], |[a]| {
            let [_, norm] = plan_norm(T::KIND, a.shape())?.record(&[a])?;
            rules::norm(a, norm)
        })
    }

    /// The sum of the products of corresponding entries.
    #[track_caller]
    pub fn dot(self, other: Self) -> Self {
        Self::solver("dot", [self, other], [2, 2], |[a, other]| {
            let y = Size::matrix(a.sides(), "the size of x")
                .fit("solver", Part::read("y", (0, other.shape())).slot(T::KIND, 0))?;
            let len = y.len();
            Ok(a.reshape([1, len]).matmul(other.reshape([len])).reshape([]))
        })
    }

    /// `self * diag(weights) * bᵀ`, where both have the axes (function, point) or (function, point, dimension).
    #[track_caller]
    pub fn integrate(self, weights: Self, b: Self) -> Self {
        self.chain.attempt("integrate", || {
            let [own, points, other] = [self, weights, b].map(|item| item.shape());
            let agree = (2..=3).contains(&own.len()) && other.get(1..) == own.get(1..) && points == own[1..2];
            ensure!(agree, Shape, "expected shapes [m, p], [p] and [n, p], or [m, p, d], [p] and [n, p, d], found {own:?}, {points:?} and {other:?}");
            packed(&[own[0], other[0]])?;
            let depth = own[1..].iter().product();
            let weighted = self * weights.reshape(&[own[1], 1][..own.len() - 1]);
            Ok(weighted.reshape([own[0], depth]).matmul(b.reshape([other[0], depth]).t()))
        })
    }
}
