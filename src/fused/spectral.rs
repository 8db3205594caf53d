//! Functions of a symmetric matrix.
//!
//! With `A = V (Λ + E) Vᵀ` for frozen V and Λ, a function of A is a power series in E, by the formula of Daleckii and
//! Krein. Its coefficients are the function's divided differences at the eigenvalues. They stay finite where those
//! meet, as the derivatives of the eigenvectors do not.

use std::collections::HashMap;

use super::Item;
use super::solver_rules::epsilon;
use crate::error::{Result, ensure};
use crate::{Ordered, Scalar, Triangle};

/// A divided difference of close eigenvalues takes so many terms of Taylor's series after the first.
const TERMS: usize = 4;

impl<'c, T: Scalar + Ordered> Item<'c, T> {
    /// Applies `function` to a symmetric matrix: the result has the same eigenvectors, and `function` of each eigenvalue. It
    /// takes the symmetric part of the last two axes. The closure is called with one eigenvalue at a time.
    ///
    /// Unlike those through [`eigh`](Self::eigh), its derivatives are right where eigenvalues are close or equal, as
    /// they are in an undeformed solid. There the first have about 12 digits in `f64`, and the second about 10.
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) unless the matrices are square and the closure gives one
    /// number. An item fails as it does in [`eigh`](crate::eigh()).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut a) = (Chain::<f64>::new(), [5.0_f64, 4.0, 4.0, 5.0, 4.0, 0.0, 0.0, 4.0]);
    /// chain.update("a", [2, 2], |a| a.map_eigenvalues(|value| value.sqrt()));
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut a, (2, [2, 2]))?.into()])?;
    /// let roots = [2.0, 1.0, 1.0, 2.0, 2.0, 0.0, 0.0, 2.0];
    /// assert!(a.iter().zip(roots).all(|(found, root)| (found - root).abs() < 1e-15));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn map_eigenvalues(self, function: impl Fn(Self) -> Self) -> Self {
        let (chain, shape) = (self.chain, self.shape());
        let function = |x| {
            let y = chain.call_back(|| function(x));
            ensure!(
                y.shape().is_empty(),
                Shape,
                "expected a function that gives shape [], found {:?}",
                y.shape()
            );
            Ok(y)
        };
        chain.attempt("map_eigenvalues", || {
            ensure!(
                matches!(shape[..], [.., m, n] if m == n),
                Shape,
                "expected square matrices, found shape {shape:?}"
            );
            chain.over_points(self, |_| shape.len() - 2, |a| a.spectral(&function))
        })
    }

    fn spectral(self, function: &dyn Fn(Self) -> Result<Self>) -> Result<Self> {
        let (chain, order, sides @ [n, _]) = (self.chain, self.chain.order(), self.sides());
        let a = (self + self.t()) * chain.number(0.5);
        let (values, vectors) =
            chain.within(|scope| scope.order = 0, || Ok(a.frozen().eigh(Triangle::Lower)))?;
        let (values, terms) = (values.slices(0)?, if order == 0 { 0 } else { order + TERMS });
        let series =
            values.iter().map(|value| value.series(function, terms)).collect::<Result<Vec<_>>>()?;
        let images = chain.stack(0, Vec::from_iter(series.iter().map(|own| own[0])));
        let product = (vectors * images).matmul(vectors.t());
        let value = chain.tabulate(sides, |i, j| product.entry(i.max(j), i.min(j)));

        value.like(|| {
            let change = vectors.t().matmul(a.matmul(vectors)).zero_following();
            let mut differences = Differences { values, series, known: HashMap::new() };
            let mut sums = vec![chain.number(0.0); n * n];
            // Each path through the eigenvalues has the product of the entries of E along it.
            let mut paths = Vec::from_iter((0..n).map(|i| (vec![i], chain.number(1.0))));
            while let Some((path, product)) = paths.pop() {
                chain.edit(|_| ())?;
                let (first, last, mut nodes) = (path[0], path[path.len() - 1], path.clone());
                nodes.sort_unstable();
                sums[first * n + last] =
                    sums[first * n + last] + differences.at(&nodes).value * product;
                let longer = |next: usize| {
                    (
                        [&path[..], &[next]].concat(),
                        product * change.entry(last.max(next), last.min(next)),
                    )
                };
                paths.extend((0..if path.len() <= order { n } else { 0 }).map(longer));
            }
            Ok(vectors
                .matmul(chain.tabulate(sides, |i, j| sums[i.max(j) * n + i.min(j)]))
                .matmul(vectors.t()))
        })
    }

    /// The coefficients of a function's Taylor series about this number, up to that of this `degree`.
    fn series(self, function: &dyn Fn(Self) -> Result<Self>, degree: usize) -> Result<Vec<Self>> {
        let chain = self.chain;
        chain.differentiating(degree, || {
            let (variable, x) = self.variable(false)?;
            let (variables, mut derivative, mut factorial) = ([variable], function(x)?, 1.0);
            let mut series = vec![derivative];
            for k in 1..=degree {
                derivative = chain.tangents(&variables, &[chain.number(1.0)], derivative)?;
                factorial *= k as f64;
                series.push(derivative * chain.number(1.0 / factorial));
            }
            Ok(series)
        })
    }
}

/// A divided difference, and roughly its error.
#[derive(Clone, Copy)]
struct Difference<'c, T: Scalar> {
    value: Item<'c, T>,
    noise: Item<'c, T>,
}

struct Differences<'c, T: Scalar> {
    /// The eigenvalues, which ascend, and the function's series about each.
    values: Vec<Item<'c, T>>,
    series: Vec<Vec<Item<'c, T>>>,
    known: HashMap<Vec<usize>, Difference<'c, T>>,
}

impl<'c, T: Scalar + Ordered> Differences<'c, T> {
    /// That at the eigenvalues of these numbers, which are sorted.
    fn at(&mut self, nodes: &[usize]) -> Difference<'c, T> {
        if let Some(&known) = self.known.get(nodes) {
            return known;
        }
        let (degree, first) = (nodes.len() - 1, nodes[0]);
        let found = match first == nodes[degree] {
            true => {
                Difference { value: self.series[first][degree], noise: self.noise(first, degree) }
            }
            false => self.between(nodes),
        };
        self.known.insert(nodes.to_vec(), found);
        found
    }

    /// That of one coefficient, which also comes of the rounding of its eigenvalue within the function.
    fn noise(&self, node: usize, degree: usize) -> Item<'c, T> {
        let (size, series) = (self.values[node].abs(), &self.series[node]);
        let terms = series[degree..].iter().take(3).rev().map(|term| term.abs());
        terms.reduce(|sum, term| term + sum * size).expect("it has the term")
            * size.chain.number(4.0 * epsilon::<T>())
    }

    /// The quotient of differences loses digits as the eigenvalues near each other, and the series does as they part.
    /// What is near depends on the function, so the series is taken where the evidence is for it.
    fn between(&mut self, nodes: &[usize]) -> Difference<'c, T> {
        let (degree, ends) = (nodes.len() - 1, [nodes[0], nodes[nodes.len() - 1]]);
        let (low, high) = (self.at(&nodes[..degree]), self.at(&nodes[1..]));
        let (gap, chain) = (self.values[ends[1]] - self.values[ends[0]], low.value.chain);
        let (quotient, noise) = ((high.value - low.value) / gap, (high.noise + low.noise) / gap);

        let [[left, last], [right, _]] = ends.map(|end| self.by_series(nodes, end));
        let (mean, spread) = ((left + right) * chain.number(0.5), (left - right).abs());
        // A series that has no last term may be that of one straight piece of the function among several.
        let has_converged = last.select(
            (spread + last.abs()).less(mean.abs() * chain.number(64.0 * epsilon::<T>())),
            T::ZERO,
        );
        let is_near =
            gap.equal(T::ZERO) + (mean - quotient).abs().less_or_equal(noise) + has_converged;
        let own = spread + self.noise(ends[0], degree);
        Difference {
            value: is_near.select(mean, quotient),
            noise: is_near.select(noise.less(own).select(noise, own), noise),
        }
    }

    /// The divided difference of the series about one of the nodes, and its last term.
    fn by_series(&self, nodes: &[usize], centre: usize) -> [Item<'c, T>; 2] {
        // The sums of all products of one, of two and so on of the nodes' distances from the centre.
        let mut sums = [None::<Item<T>>; TERMS];
        for distance in nodes
            .iter()
            .filter(|&&node| node != centre)
            .map(|&node| self.values[node] - self.values[centre])
        {
            let mut lower = None::<Item<T>>;
            for sum in &mut sums {
                let term = lower.map_or(distance, |lower| lower * distance);
                *sum = Some(sum.map_or(term, |sum| sum + term));
                lower = *sum;
            }
        }
        let series = &self.series[centre][nodes.len() - 1..];
        let terms = Vec::from_iter(
            sums.iter().flatten().zip(&series[1..]).map(|(&sum, &coefficient)| sum * coefficient),
        );
        [terms.iter().fold(series[0], |sum, &term| sum + term), terms[TERMS - 1]]
    }
}
