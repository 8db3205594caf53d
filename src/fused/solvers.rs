//! The solvers as steps of a chain.

use super::Item;
use super::chain::packed;
use super::item::ONE_MATRIX;
use crate::descriptor::{Content, Routine, SLOTS, Slot, Usage};
use crate::error::{Result, ensure};
use crate::ir::{Action, Call};
use crate::ops::{Lowered, lowering};
use crate::view::{Axis, Layout};
use crate::{Diagonal, Scalar, Side, Transpose, Triangle};

/// One operand of a solver's step.
struct Part<'c, T: Scalar> {
    name: &'static str,
    usage: Usage,
    content: Content,
    shape: Vec<usize>,
    /// What its first rows start as. The rest start as zeros.
    source: Option<Item<'c, T>>,
}

impl<'c, T: Scalar> Part<'c, T> {
    fn read(name: &'static str, item: Item<'c, T>) -> Self {
        Self {
            name,
            usage: Usage::Read,
            content: Content::Scalars,
            shape: item.shape(),
            source: Some(item),
        }
    }

    fn update(name: &'static str, item: Item<'c, T>) -> Self {
        Self { usage: Usage::Update, ..Self::read(name, item) }
    }

    fn write(shape: &[usize]) -> Self {
        Self {
            name: "result",
            usage: Usage::Write,
            content: Content::Scalars,
            shape: shape.to_vec(),
            source: None,
        }
    }

    fn absent() -> Self {
        Self { usage: Usage::Absent, ..Self::write(&[0]) }
    }

    /// Pivots and real results are the real parts of the chain's numbers.
    fn real(self) -> Self {
        Self { content: Content::Reals, ..self }
    }

    fn sides(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.shape.get(axis).copied().unwrap_or(1))
    }

    fn slot(&self, operand: usize) -> Result<Slot> {
        let Self { name, usage, content, ref shape, .. } = *self;
        ensure!(
            shape.len() <= 2,
            Rank,
            "operand {name}: expected rank 0, 1 or 2, found shape {shape:?}; {ONE_MATRIX}"
        );
        let ([rows, cols], unit) = (self.sides(), T::KIND.bytes() / content.bytes(T::KIND));
        let axes =
            [Axis::new(rows, (cols * unit) as isize), Axis::new(cols, unit as isize), Axis::UNIT];
        Ok(if usage == Usage::Absent {
            Slot::ABSENT
        } else {
            Slot { name, operand, content, usage, axes, ..Slot::ABSENT }
        })
    }
}

/// Each is the batch function of its name, and gives its results as new items. Pivots, norms and other
/// real results are numbers of the chain's type. [`FusedKernel::run`](crate::FusedKernel::run) reports
/// items that fail.
///
/// ```
/// use teamblas::{Chain, Cpu, View, ViewMut};
///
/// let chain = Chain::<f64>::new();
/// let (inverse, volume) = chain.input("jacobian", [2, 2]).invert_with_determinant();
/// chain.output("metric", inverse.matmul(inverse.t()) * volume);
///
/// let (jacobians, mut metrics) = ([2.0, 0.0, 0.0, 4.0], [0.0; 4]);
/// let (from, to) = (View::new(&jacobians, (1, [2, 2]))?, ViewMut::new(&mut metrics, (1, [2, 2]))?);
/// chain.compile(&Cpu::new())?.run([from.into(), to.into()])?;
/// assert_eq!(metrics, [2.0, 0.0, 0.0, 0.5]);
/// # Ok::<(), teamblas::Error>(())
/// ```
impl<'c, T: Scalar> Item<'c, T> {
    /// The factors and the pivots.
    #[track_caller]
    pub fn lu(self) -> (Self, Self) {
        self.solver(
            "lu",
            [Part::update("A", self), Part::write(&[self.shorter_side()]).real()],
            lowering::lu,
        )
        .into()
    }

    /// The factors.
    #[track_caller]
    pub fn lu_no_pivoting(self) -> Self {
        self.solver("lu_no_pivoting", [Part::update("A", self), Part::absent()], lowering::lu)[0]
    }

    /// The solution, where this item is the factors.
    #[track_caller]
    pub fn lu_solve(self, transpose: Transpose, pivots: Self, b: Self) -> Self {
        let parts = [
            Part::read("factors", self),
            Part::read("pivots", pivots).real(),
            Part::update("B", b),
        ];
        self.solver("lu_solve", parts, |name, slots| lowering::lu_solve(name, transpose, slots))[2]
    }

    /// The solution, where this item is the factors.
    #[track_caller]
    pub fn lu_solve_no_pivoting(self, transpose: Transpose, b: Self) -> Self {
        let parts = [Part::read("factors", self), Part::absent(), Part::update("B", b)];
        self.solver("lu_solve_no_pivoting", parts, |name, slots| {
            lowering::lu_solve(name, transpose, slots)
        })[2]
    }

    /// The solution of `self * X = b`.
    #[track_caller]
    pub fn solve(self, b: Self) -> Self {
        self.solver(
            "solve",
            [
                Part::update("A", self),
                Part::write(&[self.shorter_side()]).real(),
                Part::update("B", b),
            ],
            lowering::solve,
        )[2]
    }

    /// The inverse.
    #[track_caller]
    pub fn invert(self) -> Self {
        self.solver("invert", [Part::update("A", self), Part::absent()], |name, slots| {
            lowering::with_determinant(name, Routine::Invert, slots)
        })[0]
    }

    /// The inverse, and the determinant of this item.
    #[track_caller]
    pub fn invert_with_determinant(self) -> (Self, Self) {
        let parts = [Part::update("A", self), Part::write(&[])];
        self.solver("invert_with_determinant", parts, |name, slots| {
            lowering::with_determinant(name, Routine::Invert, slots)
        })
        .into()
    }

    /// The determinant.
    #[track_caller]
    pub fn determinant(self) -> Self {
        self.solver("determinant", [Part::read("A", self), Part::write(&[])], |name, slots| {
            lowering::with_determinant(name, Routine::Determinant, slots)
        })[1]
    }

    /// This item with the factor in place of that triangle.
    #[track_caller]
    pub fn cholesky(self, triangle: Triangle) -> Self {
        self.solver("cholesky", [Part::update("A", self)], |name, slots| {
            lowering::cholesky(name, triangle, slots)
        })[0]
    }

    /// The solution, where this item is the factor.
    #[track_caller]
    pub fn cholesky_solve(self, triangle: Triangle, b: Self) -> Self {
        self.solver(
            "cholesky_solve",
            [Part::read("factor", self), Part::update("B", b)],
            |name, slots| lowering::cholesky_solve(name, triangle, slots),
        )[1]
    }

    /// The solution, where this item is triangular.
    #[track_caller]
    pub fn trsm(self, side: Side, triangle: Triangle, diagonal: Diagonal, b: Self) -> Self {
        self.solver("trsm", self.acting_on(b), |name, slots| {
            lowering::triangular(name, true, (side, triangle, diagonal), slots)
        })[1]
    }

    /// The product, where this item is triangular.
    #[track_caller]
    pub fn trmm(self, side: Side, triangle: Triangle, diagonal: Diagonal, b: Self) -> Self {
        self.solver("trmm", self.acting_on(b), |name, slots| {
            lowering::triangular(name, false, (side, triangle, diagonal), slots)
        })[1]
    }

    /// R with the reflectors below it, and tau.
    #[track_caller]
    pub fn qr(self) -> (Self, Self) {
        self.solver(
            "qr",
            [Part::update("A", self), Part::write(&[self.shorter_side()])],
            lowering::qr,
        )
        .into()
    }

    /// The product, where this item is the reflectors.
    #[track_caller]
    pub fn apply_q(self, side: Side, transpose: Transpose, tau: Self, c: Self) -> Self {
        let parts = [Part::read("reflectors", self), Part::read("tau", tau), Part::update("C", c)];
        self.solver("apply_q", parts, |name, slots| lowering::apply_q(name, side, transpose, slots))
            [2]
    }

    /// The solution alone, for a `b` with the rows of this item.
    #[track_caller]
    pub fn least_squares(self, b: Self) -> Self {
        let (a, mut b) = (Part::update("A", self), Part::update("B", b));
        let ([m, n], [rows, cols]) = (a.sides(), b.sides());
        b.shape = [[m.max(n)].as_slice(), b.shape.get(1..).unwrap_or_default()].concat();
        let [_, x] = self.solver("least_squares", [a, b], |name, slots| {
            ensure!(
                rows == m,
                Shape,
                "operand B: expected {m} rows, as A has, found {rows} x {cols}"
            );
            lowering::least_squares(name, slots)
        });
        x.slice(0, ..n)
    }

    /// The values and the vectors.
    #[track_caller]
    pub fn eigh(self, triangle: Triangle) -> (Self, Self) {
        let n = self.shorter_side();
        let [_, values, vectors] = self.solver(
            "eigh",
            [Part::read("A", self), Part::write(&[n]).real(), Part::write(&[n, n])],
            |name, slots| lowering::eigh(name, triangle, slots),
        );
        (values, vectors)
    }

    /// The values.
    #[track_caller]
    pub fn eigenvalues(self, triangle: Triangle) -> Self {
        let parts =
            [Part::read("A", self), Part::write(&[self.shorter_side()]).real(), Part::absent()];
        self.solver("eigenvalues", parts, |name, slots| lowering::eigh(name, triangle, slots))[1]
    }

    /// U, the values and V.
    #[track_caller]
    pub fn svd(self) -> (Self, Self, Self) {
        let (a, k) = (Part::read("A", self), self.shorter_side());
        let [u, v] = a.sides().map(|rows| Part::write(&[rows, k]));
        let [_, u, values, v] =
            self.solver("svd", [a, u, Part::write(&[k]).real(), v], lowering::svd);
        (u, values, v)
    }

    /// The values.
    #[track_caller]
    pub fn singular_values(self) -> Self {
        let parts = [
            Part::read("A", self),
            Part::absent(),
            Part::write(&[self.shorter_side()]).real(),
            Part::absent(),
        ];
        self.solver("singular_values", parts, lowering::svd)[2]
    }

    /// The Euclidean or Frobenius norm.
    #[track_caller]
    pub fn norm(self) -> Self {
        self.solver("norm", [Part::read("x", self), Part::write(&[]).real()], |name, slots| {
            lowering::single(name, Routine::Norm, slots)
        })[1]
    }

    /// The sum of the products of corresponding entries.
    #[track_caller]
    pub fn dot(self, other: Self) -> Self {
        let parts = [Part::read("x", self), Part::read("y", other), Part::write(&[])];
        self.chain.attempt("dot", || {
            let slots = [parts[0].slot(0)?, parts[1].slot(1)?, parts[2].slot(2)?];
            let len = lowering::pair("solver", Routine::Dot, slots)?.1[0].len();
            other.access(self.chain, Vec::new())?;
            Ok(self.reshape([1, len]).matmul(other.reshape([len])).reshape([]))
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

    fn shorter_side(self) -> usize {
        let [rows, cols] = Part::read("", self).sides();
        rows.min(cols)
    }

    fn acting_on(self, b: Self) -> [Part<'c, T>; 3] {
        [
            Part::read("A", self),
            Part::update("B", b),
            Part::read("alpha", self.chain.constant(&[T::ONE], [])),
        ]
    }

    /// Records a step whose value is its operands end to end, and returns the view of each.
    #[track_caller]
    fn solver<const N: usize>(
        self,
        name: &'static str,
        parts: [Part<'c, T>; N],
        lower: impl FnOnce(&'static str, [Slot; N]) -> Result<Lowered>,
    ) -> [Self; N] {
        let (chain, mut starts) = (self.chain, [0; SLOTS]);
        let whole = chain.attempt(name, || {
            let (mut slots, mut pieces, mut operands, mut len) =
                ([Slot::ABSENT; N], Vec::new(), Vec::new(), 0);
            let zero = chain.constant(&[T::ZERO], []).access(chain, vec![0; 2])?;
            for (operand, part) in parts.iter().enumerate() {
                let ([rows, cols], mut given) = (part.sides(), 0);
                (slots[operand], starts[operand]) = (part.slot(operand)?, len);
                if let Some(source) = part.source {
                    given = Part::read("", source).sides()[0].min(rows);
                    pieces.push([given, cols]);
                    operands.push(
                        source
                            .access(chain, [source.strides(), vec![0; 2]].concat()[..2].to_vec())?,
                    );
                }
                if given < rows {
                    pieces.push([rows - given, cols]);
                    operands.push(zero.clone());
                }
                len += rows * cols;
            }
            let (routine, slots) = lower("solver", slots)?;
            // The limit on entries is for each operand and result, and not for all of them together.
            for part in parts.iter().filter(|part| part.usage != Usage::Absent) {
                packed(&part.shape)?;
            }
            chain.push_unlimited(
                Layout::packed(&[len + 1][..])?,
                Action::Call(Box::new(Call { routine, slots, starts, pieces })),
                operands,
            )
        });
        std::array::from_fn(|operand| match &parts[operand] {
            Part { usage: Usage::Absent, .. } => whole,
            Part { shape, .. } => whole
                .slice(0, starts[operand]..starts[operand] + shape.iter().product::<usize>())
                .reshape(shape),
        })
    }
}
