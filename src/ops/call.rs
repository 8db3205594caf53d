//! Gathers the operands of a routine from views, checks their batches and runs it.

use super::coefficient::{Coefficient, Factor};
use super::lowering::Lowered;
use super::multiply::run_lowered;
use super::operand::{MatrixOperand, Role};
use crate::backend::{Executor, Status};
use crate::descriptor::{Bound, Content, Gemm, GemmCall, Job, SLOTS, Slot, Starts, Usage};
use crate::error::{Result, ensure};
use crate::scalar::{Number, Scalar, ScalarKind};
use crate::view::{Axis, Layout, Memory, Rank, View, ViewMut};

/// One operand with its types erased. It borrows its view.
pub(crate) struct Given<'a, M: Memory> {
    slot: Slot,
    first: *mut u8,
    owner: Option<&'a M::Owner>,
    counts: [usize; 2],
    batch_rank: usize,
    item_rank: usize,
    most_rank: usize,
}

impl<'a, M: Memory> Given<'a, M> {
    #[inline]
    fn new(
        name: &'static str,
        usage: Usage,
        first: *mut u8,
        layout: &Layout<impl Rank>,
        owner: &'a M::Owner,
    ) -> Self {
        let (item, batch) = (layout.item_axes(), layout.batch);
        let axes = std::array::from_fn(|axis| item.get(axis).copied().unwrap_or(Axis::UNIT));
        let slot = Slot { name, usage, axes, steps: batch.map(|axis| axis.stride), ..Slot::ABSENT };
        Self {
            slot,
            first,
            owner: Some(owner),
            counts: batch.map(|axis| axis.len),
            batch_rank: layout.batch_rank,
            item_rank: item.len(),
            most_rank: 2,
        }
    }

    /// An operand from another language, whose rank has been checked.
    #[cfg(feature = "bindings")]
    pub(crate) fn foreign(
        slot: Slot,
        first: *mut u8,
        owner: &'a M::Owner,
        counts: [usize; 2],
        batch_rank: usize,
    ) -> Self {
        Self { slot, first, owner: Some(owner), counts, batch_rank, ..Self::absent() }
    }

    pub(crate) fn absent() -> Self {
        Self {
            slot: Slot::ABSENT,
            first: std::ptr::null_mut(),
            owner: None,
            counts: [1; 2],
            batch_rank: 0,
            item_rank: 0,
            most_rank: 2,
        }
    }

    #[inline]
    pub(crate) fn read<T>(name: &'static str, view: &View<'a, T, impl Rank, M>) -> Self {
        let mut given =
            Self::new(name, Usage::Read, view.first.cast_mut().cast(), &view.layout, view.owner);
        given.slot.conjugated = view.conjugated;
        given
    }

    #[inline]
    pub(crate) fn write<T>(name: &'static str, view: &ViewMut<'a, T, impl Rank, M>) -> Self {
        Self::new(name, Usage::Write, view.first.cast(), &view.layout, view.owner)
    }

    #[inline]
    pub(crate) fn update<T>(name: &'static str, view: &ViewMut<'a, T, impl Rank, M>) -> Self {
        Self::new(name, Usage::Update, view.first.cast(), &view.layout, view.owner)
    }

    #[inline]
    pub(super) fn factor<T: Number>(
        name: &'static str,
        factor: &'a impl Coefficient<T, M>,
    ) -> Self {
        match factor.factor() {
            Factor::PerItem(view) => Self::read(name, &view),
            Factor::Number(number) => Self::number(name, number),
        }
    }

    #[inline]
    pub(crate) fn number<T>(name: &'static str, number: &'a T) -> Self {
        let slot = Slot { name, usage: Usage::Number, axes: [Axis::UNIT; 3], ..Slot::ABSENT };
        Self { slot, first: std::ptr::from_ref(number).cast_mut().cast(), ..Self::absent() }
    }

    #[inline]
    pub(crate) fn work() -> Self {
        Self {
            slot: Slot { name: "workspace", usage: Usage::Work, ..Slot::ABSENT },
            ..Self::absent()
        }
    }

    #[inline]
    pub(crate) fn holding(mut self, content: Content) -> Self {
        self.slot.content = content;
        self
    }

    /// Lets an item have a third axis, over the dimensions of space.
    #[inline]
    pub(super) fn with_dimensions(self) -> Self {
        Self { most_rank: 3, ..self }
    }

    fn as_operand(&self) -> MatrixOperand {
        let ([rows, cols, _], Slot { steps, conjugated, .. }) = (self.slot.axes, self.slot);
        let batch = [0, 1].map(|axis| Axis { len: self.counts[axis], stride: steps[axis] });
        MatrixOperand { rows, cols, batch, batch_rank: self.batch_rank, conjugated }
    }
}

/// What a routine returns: its status, or nothing if no item can fail.
pub(crate) trait Outcome {
    fn of(status: Status) -> Self;
}

impl Outcome for Status {
    #[inline]
    fn of(status: Status) -> Self {
        status
    }
}

impl Outcome for () {
    #[inline]
    fn of(_: Status) {}
}

/// Checks all that is not a matter of item sizes, and has `lower` check those.
#[inline]
pub(crate) fn prepare<'a, E: Executor, const N: usize>(
    exec: &E,
    scalar: ScalarKind,
    operation: &'static str,
    given: [Given<'a, E::Memory>; N],
    lower: impl FnOnce(&'static str, [Slot; N]) -> Result<Lowered>,
) -> Result<(Job, Bound<'a, E::Memory>)> {
    let mut bound = Bound { starts: Starts([std::ptr::null_mut(); SLOTS]), owners: [None; SLOTS] };
    let output =
        given.iter().find(|x| x.slot.is_written()).expect("every routine writes").as_operand();
    let mut slots = [Slot::ABSENT; N];
    for (operand, x) in given.iter().enumerate().filter(|(_, x)| !x.slot.is_absent()) {
        let role = Role { operation, operand: x.slot.name };
        let (rank, most) = (x.item_rank, x.most_rank);
        ensure!(
            rank <= most,
            Rank,
            "{role}: expected items of rank {most} or less, found rank {rank}"
        );
        x.as_operand().check_batch(role, &output)?;
        let is_shared = x.batch_rank < output.batch_rank;
        ensure!(
            !is_shared || !x.slot.is_written(),
            BatchCount,
            "{role}: expected a batch, since it is written, found one item"
        );
        x.owner.map_or(Ok(()), |owner| exec.check_owner(operation, x.slot.name, owner))?;
        (bound.starts.0[operand], bound.owners[operand]) = (x.first, x.owner);
        slots[operand] = Slot { operand, ..x.slot };
    }
    let (routine, slots) = lower(operation, slots)?;
    Ok((Job::new(routine, scalar, slots, output.batch.map(|axis| axis.len)), bound))
}

/// Checks the operands and runs the routine.
#[inline]
pub(crate) fn run<T: Scalar, E: Executor, const N: usize>(
    exec: &E,
    operation: &'static str,
    given: [Given<E::Memory>; N],
    lower: impl FnOnce(&'static str, [Slot; N]) -> Result<Lowered>,
) -> Result<Status> {
    let (job, bound) = prepare(exec, T::KIND, operation, given, lower)?;
    // SAFETY: the job was checked against the views, which are borrowed.
    unsafe { run_prepared::<T, E>(exec, &job, &bound) }
}

/// # Safety
/// `job` and `bound` must come from [`prepare`] for the type `T`, and the operands be live.
#[inline]
pub(crate) unsafe fn run_prepared<T: Scalar, E: Executor>(
    exec: &E,
    job: &Job,
    bound: &Bound<E::Memory>,
) -> Result<Status> {
    // SAFETY: `prepare` checked the job against the live operands, for the type `T`.
    unsafe {
        match as_gemm::<T, _>(job, bound) {
            Some((problem, call)) => run_lowered(exec, &problem, &call).map(|()| Status::FINE),
            None => run_checked(exec, job, bound),
        }
    }
}

/// # Safety
/// `job` and `bound` must come from [`prepare`].
#[inline]
pub(super) unsafe fn run_checked<E: Executor>(
    exec: &E,
    job: &Job,
    bound: &Bound<E::Memory>,
) -> Result<Status> {
    if job.count() == 0 || job.slots.iter().all(|slot| !slot.is_written() || slot.len() == 0) {
        return Ok(Status::FINE);
    }
    // SAFETY: `prepare` checked the operands' layouts and owners for this job, and there are items.
    unsafe { exec.run_job(job, bound) }
}

/// A product with nothing that GEMM lacks.
///
/// # Safety
/// `bound` must be the job's, and `T` its scalar type.
unsafe fn as_gemm<'a, T: Scalar, M: Memory>(
    job: &Job,
    bound: &Bound<'a, M>,
) -> Option<(Gemm, GemmCall<'a, M>)> {
    let (problem, [a, b, c, alpha, beta, _]) = (job.as_gemm()?, &job.slots);
    // SAFETY: the job is a GEMM, so both factors are numbers of type `T` in host memory.
    let [alpha, beta] =
        [alpha, beta].map(|slot| unsafe { *bound.starts.of(slot).cast::<T>() }.widen());
    let owners = [bound.owners[a.operand]?, bound.owners[b.operand]?, bound.owners[c.operand]?];
    Some((
        problem,
        GemmCall { first: [a, b, c].map(|slot| bound.starts.of(slot)), owners, alpha, beta },
    ))
}
