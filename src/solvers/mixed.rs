//! The solvers on batches whose items differ in size.

use std::fmt;

use super::{apply_q, cholesky, cholesky_solve, invert, lu, lu_solve, qr, solve, trsm};
use crate::descriptor::{Content, Slot};
use crate::ops::{Given, MixedPlan, Role, Size};
use crate::{
    Diagonal, Executor, MixedLayout, Result, Scalar, Side, Static, Status, Transpose, Triangle,
    View, ViewMut,
};

/// The sizes were checked when the plan was made.
fn unchecked(slot: Slot, _: Size) -> Result<Slot> {
    Ok(slot)
}

/// The layouts of A, of a vector along the shorter side of each of its items, and of B.
fn plan<E: Executor>(
    exec: &E,
    operation: &'static str,
    [a, b]: [&MixedLayout; 2],
    [vector_name, b_name]: [&'static str; 2],
    check: impl Fn([Slot; 3]) -> Result<crate::ops::Lowered>,
) -> Result<MixedPlan<E>> {
    a.check_writable(Role { operation, operand: "A" })?;
    b.check_writable(Role { operation, operand: b_name })?;
    let vectors =
        MixedLayout::vectors(a.items.iter().map(|item| item.axes[0].len.min(item.axes[1].len)))?;
    MixedPlan::new(exec, operation, [("A", a), (vector_name, &vectors), (b_name, b)], check)
}

/// A `MixedSolver` is a plan for LU, Cholesky, inverses and triangular solves on square items of different sizes. It
/// balances the work as [`MixedGemm`](crate::MixedGemm) does.
///
/// Each view is the contiguous vector that its [`MixedLayout`] describes. The pivots of the items lie one after another,
/// with one for each row. Every method refuses the views that [`MixedGemm::run`](crate::MixedGemm::run) does, and an item
/// fails as it does in the batch function of the same name.
///
/// ```
/// use teamblas::{Cpu, MixedLayout, MixedSolver, Transpose, ViewMut};
///
/// let (matrices, vectors) = (MixedLayout::matrices([[1, 1], [2, 2]])?, MixedLayout::vectors([1, 2])?);
/// let blocks = MixedSolver::new(&Cpu::new(), &matrices, &vectors)?;
/// let (mut a, mut pivots, mut b) = ([4.0, 0.0, 2.0, -4.0, 0.0], [0; 3], [2.0, 1.0, -8.0]);
/// let (mut a, mut pivots) = (ViewMut::new(&mut a, [5])?, ViewMut::new(&mut pivots, [3])?);
/// blocks.lu(a.view_mut(), pivots.view_mut())?.check()?;
/// blocks.lu_solve(Transpose::No, a.view(), pivots.view(), ViewMut::new(&mut b, [3])?)?.check()?;
/// assert_eq!(b, [0.5, 2.0, 0.5]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct MixedSolver<E: Executor>(MixedPlan<E>);

impl<E: Executor> MixedSolver<E> {
    /// Plans for matrices of the layout `a`, and right-hand sides of the layout `b`.
    ///
    /// # Errors
    /// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if the layouts differ in their number of items, with
    /// [`Shape`](crate::ErrorKind::Shape) if a matrix is not square or its right-hand side has another number of rows, and
    /// with [`Overlap`](crate::ErrorKind::Overlap) if the items of either layout may overlap.
    pub fn new(exec: &E, a: &MixedLayout, b: &MixedLayout) -> Result<Self> {
        const NAME: &str = "mixed solver";
        let check = |slots| solve::lower(slots, |slot, size| size.fit(NAME, slot));
        plan(exec, NAME, [a, b], ["pivots", "B"], check).map(Self)
    }

    /// Factorises each item in place, as [`lu`] does. [`MixedSolver`] has an example.
    pub fn lu<T: Scalar>(
        &self,
        a: ViewMut<'_, T, Static<1>, E::Memory>,
        pivots: ViewMut<'_, u32, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let given =
            [Given::update("A", &a), Given::write("pivots", &pivots).holding(Content::Pivots)];
        self.0.run::<T, _>("mixed lu", given, |slots| lu::lower(slots, unchecked))
    }

    /// Replaces each B by the solution of `A X = B`, given the factors and pivots that [`lu`](Self::lu) made.
    pub fn lu_solve<T: Scalar>(
        &self,
        transpose: Transpose,
        factors: View<'_, T, Static<1>, E::Memory>,
        pivots: View<'_, u32, Static<1>, E::Memory>,
        b: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let given = [
            Given::read("factors", &factors),
            Given::read("pivots", &pivots).holding(Content::Pivots),
            Given::update("B", &b),
        ];
        self.0.run::<T, _>("mixed lu_solve", given, |slots| {
            lu_solve::lower(transpose, slots, unchecked)
        })
    }

    /// Replaces each item by its inverse, as [`invert`](crate::invert()) does. On CUDA each order has a kernel of its own.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (matrices, mut a) = (MixedLayout::matrices([[1, 1], [2, 2]])?, [4.0, 2.0, 0.0, 0.0, 1.0]);
    /// MixedSolver::new(&Cpu::new(), &matrices, &matrices)?.invert(ViewMut::new(&mut a, [5])?)?.check()?;
    /// assert_eq!(a, [0.25, 0.5, 0.0, 0.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn invert<T: Scalar>(&self, a: ViewMut<'_, T, Static<1>, E::Memory>) -> Result<Status> {
        self.0.run::<T, _>("mixed invert", [Given::update("A", &a)], |slots| {
            invert::lower(slots, unchecked)
        })
    }

    /// Factorises each item in place, as [`cholesky`](crate::cholesky()) does.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (matrices, vectors) = (MixedLayout::matrices([[1, 1], [2, 2]])?, MixedLayout::vectors([1, 2])?);
    /// let blocks = MixedSolver::new(&Cpu::new(), &matrices, &vectors)?;
    /// let (mut a, mut b) = ([4.0, 4.0, 2.0, 2.0, 2.0], [12.0, 8.0, 6.0]);
    /// let (mut a, mut x) = (ViewMut::new(&mut a, [5])?, ViewMut::new(&mut b, [3])?);
    /// blocks.cholesky(Triangle::Lower, a.view_mut())?.check()?;
    /// blocks.cholesky_solve(Triangle::Lower, a.view(), x.view_mut())?.check()?;
    /// assert_eq!(x.view().to_vec()?, [3.0, 1.0, 2.0]);
    /// blocks.trsm(Transpose::No, Triangle::Lower, Diagonal::Stored, 1.0, a.view(), x)?.check()?;
    /// assert_eq!(b, [1.5, 0.5, 1.5]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn cholesky<T: Scalar>(
        &self,
        triangle: Triangle,
        a: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let given = [Given::update("A", &a)];
        self.0.run::<T, _>("mixed cholesky", given, |slots| {
            cholesky::lower(triangle, slots, unchecked)
        })
    }

    /// Replaces each B by the solution of `A X = B`, given the factors that [`cholesky`](Self::cholesky) made from the same
    /// triangle. That method has an example.
    pub fn cholesky_solve<T: Scalar>(
        &self,
        triangle: Triangle,
        factor: View<'_, T, Static<1>, E::Memory>,
        b: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let given = [Given::read("factor", &factor), Given::absent(), Given::update("B", &b)];
        self.0.run::<T, _>("mixed cholesky_solve", given, |[factor, _, b]| {
            cholesky_solve::lower(triangle, [factor, b], unchecked)
        })
    }

    /// Replaces each B by the solution of `A X = alpha B`, as [`trsm`](crate::trsm()) does on the left. A is that triangle
    /// of an item as it is stored, which is then transposed if `transpose` says so. [`cholesky`](Self::cholesky) has an
    /// example.
    pub fn trsm<T: Scalar>(
        &self,
        transpose: Transpose,
        triangle: Triangle,
        diagonal: Diagonal,
        alpha: T,
        a: View<'_, T, Static<1>, E::Memory>,
        b: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let given = [
            Given::read("A", &a),
            Given::absent(),
            Given::update("B", &b),
            Given::number("alpha", &alpha),
        ];
        let is_upper = (triangle == Triangle::Upper) != transpose.transposes();
        let triangle = if is_upper { Triangle::Upper } else { Triangle::Lower };
        self.0.run::<T, _>("mixed trsm", given, |[a, _, b, alpha]| {
            let a = transpose.conjugate(a).transposed_if(transpose.transposes());
            trsm::lower(Side::Left, triangle, diagonal, [alpha, a, b], unchecked)
        })
    }
}

/// A `MixedQr` is a plan for [`qr`] and [`apply_q`] on items of different shapes. It balances the work as
/// [`MixedGemm`](crate::MixedGemm) does.
///
/// Each view is the contiguous vector that its [`MixedLayout`] describes. The factors tau of the items lie one after
/// another, with min(m, n) for an m x n item. Both methods refuse the views that [`MixedGemm::run`](crate::MixedGemm::run)
/// does.
///
/// ```
/// use teamblas::{Cpu, MixedLayout, MixedQr, Transpose, ViewMut};
///
/// let columns = MixedLayout::vectors([1, 2])?;
/// let blocks = MixedQr::new(&Cpu::new(), &columns, &columns)?;
/// let (mut a, mut tau, mut c) = ([2.0, 3.0, 4.0], [0.0; 2], [2.0_f64, 3.0, 4.0]);
/// let (mut a, mut tau) = (ViewMut::new(&mut a, [3])?, ViewMut::new(&mut tau, [2])?);
/// blocks.qr(a.view_mut(), tau.view_mut())?.check()?;
/// blocks.apply_q(Transpose::Yes, a.view(), tau.view(), ViewMut::new(&mut c, [3])?)?;
/// assert!(c[0] == 2.0 && (c[1] + 5.0).abs() + c[2].abs() < 1e-14);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct MixedQr<E: Executor>(MixedPlan<E>);

impl<E: Executor> MixedQr<E> {
    /// Plans for matrices of the layout `a`, whose Q will be applied to matrices of the layout `c`.
    ///
    /// # Errors
    /// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if the layouts differ in their number of items, with
    /// [`Shape`](crate::ErrorKind::Shape) if an item has other rows in `c` than in `a`, and with
    /// [`Overlap`](crate::ErrorKind::Overlap) if the items of either layout may overlap.
    pub fn new(exec: &E, a: &MixedLayout, c: &MixedLayout) -> Result<Self> {
        const NAME: &str = "mixed qr";
        let check = |slots| {
            apply_q::lower(Side::Left, Transpose::No, slots, |slot, size| size.fit(NAME, slot))
        };
        plan(exec, NAME, [a, c], ["tau", "C"], check).map(Self)
    }

    /// Factorises each item in place. It stores the result, and fails an item, as [`qr`] does. [`MixedQr`] has an example.
    pub fn qr<T: Scalar>(
        &self,
        a: ViewMut<'_, T, Static<1>, E::Memory>,
        tau: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let given = [Given::update("A", &a), Given::write("tau", &tau)];
        self.0.run::<T, _>("mixed qr", given, |slots| qr::lower(slots, unchecked))
    }

    /// Replaces each C by `Q C`, or by that product with a transpose of Q, given the reflectors and tau that
    /// [`qr`](Self::qr) made.
    pub fn apply_q<T: Scalar>(
        &self,
        transpose: Transpose,
        reflectors: View<'_, T, Static<1>, E::Memory>,
        tau: View<'_, T, Static<1>, E::Memory>,
        c: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<()> {
        let given = [
            Given::read("reflectors", &reflectors),
            Given::read("tau", &tau),
            Given::update("C", &c),
        ];
        let lower = |slots| apply_q::lower(Side::Left, transpose, slots, unchecked);
        self.0.run::<T, _>("mixed apply_q", given, lower).map(drop)
    }
}

impl<E: Executor> fmt::Debug for MixedSolver<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MixedSolver({})", self.0)
    }
}

impl<E: Executor> fmt::Debug for MixedQr<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MixedQr({})", self.0)
    }
}
