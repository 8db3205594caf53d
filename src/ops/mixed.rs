//! Batches whose items differ in size, and their products.

use std::fmt;

use super::call::{Given, prepare};
use super::lowering::{self, Lowered};
use super::operand::Role;
use crate::descriptor::{Job, Mix, Routine, Slot, Usage};
use crate::error::ensure;
use crate::view::{Axis, Placed};
use crate::{Executor, MixedLayout, Result, Scalar, Static, Status, View, ViewMut};

/// Three layouts that have been checked against each other, and given to an executor.
pub(crate) struct MixedPlan<E: Executor> {
    exec: E,
    mixed: E::Mixed,
    spans: [usize; 3],
    count: usize,
}

impl<E: Executor> MixedPlan<E> {
    /// `check` is given the slots of each item.
    pub(crate) fn new(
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

    /// The first three that are `given` go with the layouts. `lower` must not look at the sizes of their slots.
    pub(crate) fn run<T: Scalar, const N: usize>(
        &self,
        operation: &'static str,
        given: [Given<E::Memory>; N],
        lower: impl FnOnce([Slot; N]) -> Result<Lowered>,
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
                lower(slots)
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

impl<E: Executor> fmt::Display for MixedPlan<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} items on {}", self.count, self.exec)
    }
}

/// A `MixedGemm` is a plan for [`gemm`](crate::gemm()) on items of different sizes. With [`MixedLayout::vectors`] for B and
/// C, it computes matrix-vector products.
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
    /// Plans the products of the items that these layouts describe.
    ///
    /// # Errors
    /// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if the layouts differ in their number of items, with
    /// [`Shape`](crate::ErrorKind::Shape) if an item's sizes do not agree as [`gemm`](crate::gemm()) needs, and with
    /// [`Overlap`](crate::ErrorKind::Overlap) if items of C may overlap.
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

    /// Computes `C = alpha * A * B + beta * C` for each item, by the rules of [`gemm`](crate::gemm()). Each view is the
    /// contiguous vector that its layout describes. A and B may be conjugated.
    ///
    /// # Errors
    /// It fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if a view is shorter than the [span](MixedLayout::span)
    /// of its layout, with [`Strides`](crate::ErrorKind::Strides) if it is not contiguous, and with
    /// [`BatchCount`](crate::ErrorKind::BatchCount) if it is a batch of vectors.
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
        self.0
            .run::<T, _>("mixed gemm", given, |slots| lowering::lowered(Routine::Product, slots))
            .map(drop)
    }
}

impl<E: Executor> fmt::Debug for MixedGemm<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MixedGemm({})", self.0)
    }
}
