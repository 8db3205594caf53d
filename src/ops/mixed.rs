//! Products and LU on batches whose items differ in size.

use std::fmt;

use super::call::{Given, prepare};
use super::lowering::{self, Lowered};
use super::operand::Role;
use crate::descriptor::{Content, Job, Mix, Routine, Slot, Usage};
use crate::error::ensure;
use crate::view::{Axis, Placed};
use crate::{Executor, MixedLayout, Result, Scalar, Static, Status, Transpose, View, ViewMut};

/// Three layouts that have been checked against each other, and given to an executor.
struct MixedPlan<E: Executor> {
    exec: E,
    mixed: E::Mixed,
    spans: [usize; 3],
    count: usize,
}

impl<E: Executor> MixedPlan<E> {
    /// `check` is given the slots of each item.
    fn new(
        exec: &E,
        operation: &'static str,
        layouts: [(&'static str, &MixedLayout); 3],
        check: impl Fn([Slot; 3]) -> Result<Lowered>,
    ) -> Result<Self> {
        let count = layouts[0].1.count();
        for (operand, layout) in layouts {
            let (role, found) = (Role { operation, operand }, layout.count());
            ensure!(
                found == count,
                BatchCount,
                "{role}: expected {count} items, as A has, found {found}"
            );
        }
        let slot = |name, Placed { axes: [rows, cols], .. }| Slot {
            name,
            usage: Usage::Read,
            axes: [rows, cols, Axis::UNIT],
            ..Slot::ABSENT
        };
        for item in 0..count {
            check(layouts.map(|(name, layout)| slot(name, layout.items[item])))
                .map_err(|error| error.within(format_args!("item {item}")))?;
        }
        let mix = Mix::new((0..count).map(|item| layouts.map(|(_, layout)| layout.items[item])));
        Ok(Self {
            exec: exec.clone(),
            mixed: exec.plan_mixed(mix)?,
            spans: layouts.map(|(_, layout)| layout.span()),
            count,
        })
    }

    fn run<T: Scalar, const N: usize>(
        &self,
        operation: &'static str,
        routine: Routine,
        given: [Given<E::Memory>; N],
    ) -> Result<Status> {
        let (job, bound): (Job, _) =
            prepare(&self.exec, T::KIND, operation, given, |operation, slots| {
                for (slot, span) in
                    slots.iter().zip(self.spans).filter(|(slot, _)| !slot.is_absent())
                {
                    let (role, Axis { len, stride }) =
                        (Role { operation, operand: slot.name }, slot.axes[0]);
                    ensure!(
                        len >= span,
                        OutOfBounds,
                        "{role}: expected at least {span} elements, found {len}"
                    );
                    ensure!(
                        len < 2 || stride == 1,
                        Strides,
                        "{role}: expected a stride of 1, found {stride}"
                    );
                    ensure!(
                        slot.steps == [0; 2],
                        BatchCount,
                        "{role}: expected one vector, found a batch"
                    );
                }
                lowering::lowered(routine, slots)
            })?;
        ensure!(
            job.count() == 1,
            BatchCount,
            "{operation}: expected one vector for each operand, found a batch"
        );
        // SAFETY: the views are borrowed and hold the layouts, and the writable layouts have no overlaps.
        unsafe { self.exec.run_mixed(&self.mixed, &job, &bound) }
    }
}

/// GEMM, or with [`MixedLayout::vectors`] GEMV, on items of any mix of sizes.
///
/// The items are checked and sorted by size once, and each run is one call that balances them over
/// the threads or the GPU.
///
/// ```
/// use teamblas::{Cpu, MixedGemm, MixedLayout, View, ViewMut};
///
/// let (matrices, vectors) = (MixedLayout::matrices([[1, 1], [2, 2]])?, MixedLayout::vectors([1, 2])?);
/// let gemv = MixedGemm::new(&Cpu::new(), &matrices, &vectors, &vectors)?;
/// let (a, x, mut y) = (View::new(&[5.0, 1.0, 2.0, 3.0, 4.0], [5])?, View::new(&[1.0; 3], [3])?, [0.0; 3]);
/// gemv.run(1.0, a, x, 0.0, ViewMut::new(&mut y, [3])?)?;
/// assert_eq!(y, [5.0, 3.0, 7.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct MixedGemm<E: Executor>(MixedPlan<E>);

impl<E: Executor> MixedGemm<E> {
    /// Each item's sizes must agree as for [`gemm`](crate::gemm), and the items of C must lie apart.
    pub fn new(exec: &E, a: &MixedLayout, b: &MixedLayout, c: &MixedLayout) -> Result<Self> {
        const NAME: &str = "mixed gemm";
        c.check_writable(Role { operation: NAME, operand: "C" })?;
        let check = |[a, b, c]: [Slot; 3]| {
            lowering::gemm(
                NAME,
                &super::GEMM,
                [a, b.transposed_if(true), c, Slot::ABSENT, Slot::ABSENT],
            )
        };
        MixedPlan::new(exec, NAME, [("A", a), ("B", &b.t()), ("C", c)], check).map(Self)
    }

    /// `C = alpha * A * B + beta * C` for each item, by the rules of [`gemm`](crate::gemm). Each view is
    /// the contiguous vector that its layout describes. A and B may be conjugated.
    pub fn run<T: Scalar>(
        &self,
        alpha: T,
        a: View<'_, T, Static<1>, E::Memory>,
        b: View<'_, T, Static<1>, E::Memory>,
        beta: T,
        c: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<()> {
        let given = [
            Given::read("A", &a),
            Given::read("B", &b),
            Given::update("C", &c),
            Given::factor::<T>("alpha", &alpha),
            Given::factor::<T>("beta", &beta),
        ];
        self.0.run::<T, _>("mixed gemm", Routine::Product, given).map(drop)
    }
}

/// [`lu`](crate::lu) and [`lu_solve`](crate::lu_solve) on square items of any mix of sizes, balanced as
/// for [`MixedGemm`].
///
/// Each view is the contiguous vector that its layout describes. The pivots of the items lie one after
/// another.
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
    /// `b` is the layout of the right-hand sides. In both layouts the items must lie apart.
    pub fn new(exec: &E, a: &MixedLayout, b: &MixedLayout) -> Result<Self> {
        const NAME: &str = "mixed lu";
        a.check_writable(Role { operation: NAME, operand: "A" })?;
        b.check_writable(Role { operation: NAME, operand: "B" })?;
        let pivots = MixedLayout::vectors(a.items.iter().map(|item| item.axes[0].len))?;
        MixedPlan::new(exec, NAME, [("A", a), ("pivots", &pivots), ("B", b)], |slots| {
            lowering::solve(NAME, slots)
        })
        .map(Self)
    }

    /// Factorises each item in place.
    pub fn lu<T: Scalar>(
        &self,
        a: ViewMut<'_, T, Static<1>, E::Memory>,
        pivots: ViewMut<'_, u32, Static<1>, E::Memory>,
    ) -> Result<Status> {
        self.0.run::<T, _>(
            "mixed lu",
            Routine::Lu,
            [Given::update("A", &a), Given::write("pivots", &pivots).holding(Content::Pivots)],
        )
    }

    /// Replaces each B by the solution of `A X = B`, given what [`lu`](Self::lu) made.
    pub fn lu_solve<T: Scalar>(
        &self,
        transpose: Transpose,
        factors: View<'_, T, Static<1>, E::Memory>,
        pivots: View<'_, u32, Static<1>, E::Memory>,
        b: ViewMut<'_, T, Static<1>, E::Memory>,
    ) -> Result<Status> {
        let factors = if transpose == Transpose::Conjugate { factors.conj() } else { factors };
        let given = [
            Given::read("factors", &factors),
            Given::read("pivots", &pivots).holding(Content::Pivots),
            Given::update("B", &b),
        ];
        self.0.run::<T, _>(
            "mixed lu_solve",
            Routine::LuSolve { transposed: transpose != Transpose::No },
            given,
        )
    }
}

impl<E: Executor> fmt::Debug for MixedGemm<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MixedGemm({} items on {})", self.0.count, self.0.exec)
    }
}

impl<E: Executor> fmt::Debug for MixedSolver<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MixedSolver({} items on {})", self.0.count, self.0.exec)
    }
}
