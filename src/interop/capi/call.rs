//! What the body of a routine can do: run the library's routines, on the caller's operands and on temporary ones.
//!
//! Each body runs twice. The first time is a *rehearsal*, which makes every check and touches nothing, so that a bad
//! argument is found before anything is written.

use super::info::{Conventions, Pivots, Report, Rule, check_pivots};
use super::operand::{Operand, Place};
use crate::descriptor::{Content, Routine, SLOTS, Slot, Usage};
use crate::error::{Result, ensure, error};
use crate::ops::{Given, Lowered, Size, lowering, prepare, run_prepared};
use crate::scalar::{ScalarKind, with_scalar};
use crate::view::{Axis, Memory};
use crate::{C64, Cpu, Scalar, Status};

type Lower<'a> = &'a dyn Fn(&'static str, [Slot; SLOTS]) -> Result<Lowered>;

/// An executor with the temporary buffers of one call, whatever its type.
pub(super) trait Backend {
    fn conventions(&self) -> &dyn Conventions;

    /// The number and the address of a new buffer of zeros.
    fn allocate(&mut self, bytes: usize) -> Result<Place>;

    /// # Safety
    /// The operands must have been checked, and be live unless it is a rehearsal.
    unsafe fn run(
        &self,
        scalar: ScalarKind,
        operation: &'static str,
        operands: &[(Usage, Operand)],
        lower: Lower,
        is_rehearsal: bool,
    ) -> Result<Status>;
}

pub(super) struct Session<'a, E: crate::Executor> {
    pub(super) exec: &'a E,
    pub(super) buffers: Vec<<E::Memory as Memory>::Buffer<C64>>,
}

impl<E: crate::Executor + Conventions> Backend for Session<'_, E> {
    fn conventions(&self) -> &dyn Conventions {
        self.exec
    }

    fn allocate(&mut self, bytes: usize) -> Result<Place> {
        self.buffers.push(self.exec.zeros(bytes.div_ceil(size_of::<C64>()))?);
        let number = self.buffers.len() - 1;
        Ok(Place::Temporary(
            number,
            E::Memory::parts_mut::<C64>(&mut self.buffers[number]).0.cast(),
        ))
    }

    unsafe fn run(
        &self,
        scalar: ScalarKind,
        operation: &'static str,
        operands: &[(Usage, Operand)],
        lower: Lower,
        is_rehearsal: bool,
    ) -> Result<Status> {
        let mut numbers = [[0_u64; 2]; SLOTS];
        let mut rooms = numbers.iter_mut();
        let given = std::array::from_fn(|number| {
            let Some(&(usage, x)) = operands.get(number) else { return Given::absent() };
            let (first, owner) = match x.place {
                _ if usage == Usage::Work => return Given::work().holding(x.content),
                Place::Absent => return Given::absent(),
                Place::Number(value) => {
                    let room = rooms.next().expect("each slot has one");
                    let kind = if x.content == Content::Reals { scalar.real() } else { scalar };
                    // SAFETY: no scalar is larger or more aligned than the words.
                    with_scalar!(kind, T => unsafe { room.as_mut_ptr().cast::<T>().write(T::narrow(value)) });
                    return Given::number(x.name, &*room).holding(x.content);
                }
                Place::Temporary(buffer, first) if !is_rehearsal => {
                    (first, E::Memory::parts::<C64>(&self.buffers[buffer]).1)
                }
                _ if x.is_empty() => {
                    (std::ptr::dangling_mut::<u128>().cast(), self.exec.foreign_owner())
                }
                Place::Strided(first) | Place::Listed(first) | Place::Temporary(_, first) => {
                    (first, self.exec.foreign_owner())
                }
            };
            let still =
                |axis: Axis| Axis::new(axis.len, if x.is_empty() { 0 } else { axis.stride });
            let slot = Slot {
                name: x.name,
                content: x.content,
                usage,
                axes: x.axes.map(still),
                steps: x.batch.map(|axis| still(axis).stride),
                is_listed: matches!(x.place, Place::Listed(_)) && !x.is_empty(),
                conjugated: x.conjugated,
                ..Slot::ABSENT
            };
            Given::foreign(slot, first, owner, x.counts(), x.batch_rank)
        });
        let (job, bound) = prepare(self.exec, scalar, operation, given, lower)?;
        if is_rehearsal {
            return Ok(Status::FINE);
        }
        // SAFETY: the header's contract keeps the operands live, and `prepare` has checked the job against them.
        with_scalar!(scalar, T => unsafe { run_prepared::<T, E>(self.exec, &job, &bound) })
    }
}

/// Every operand that it is given must be one that a [`Reader`](super::reader::Reader) or this has made, or a part of one.
pub(super) struct Call<'a> {
    pub(super) backend: &'a mut dyn Backend,
    pub(super) host: Option<Cpu>,
    pub(super) scalar: ScalarKind,
    pub(super) is_rehearsal: bool,
    /// Absent if the routine has none.
    pub(super) info: Operand,
}

/// Runs a declared solver with these options and operands, and gives its status.
macro_rules! solve {
    ($call:expr, $name:ident($($option:expr),*), $operands:expr) => {
        $call.solve(stringify!($name), $crate::solvers::$name::OPERANDS, &$operands, |slots, fit| {
            $crate::solvers::$name::lower($($option,)* slots, fit)
        })
    };
}
pub(super) use solve;

impl Call<'_> {
    fn check(&self, operand: &Operand, is_written: bool) -> Result<()> {
        if self.is_rehearsal {
            // SAFETY: by the type's rule, a table is the caller's.
            unsafe { operand.check(self.scalar, is_written, self.host.as_ref()) }
        } else {
            Ok(())
        }
    }

    /// The part that does not depend on the number of operands.
    fn run_any(
        &self,
        operation: &'static str,
        operands: &[(Usage, Operand)],
        lower: Lower,
    ) -> Result<Status> {
        for (usage, operand) in operands {
            let is_written = matches!(usage, Usage::Write | Usage::Update);
            self.check(operand, is_written)?;
            let ([expected, found], name) = ([self.info.counts(), operand.counts()], operand.name);
            ensure!(
                !is_written
                    || operand.is_absent()
                    || operand.batch_rank == 0 && matches!(operand.place, Place::Temporary(..))
                    || self.info.is_absent()
                    || expected == found,
                BatchCount,
                "{name}: expected {expected:?} items, as info has, found {found:?}"
            );
        }
        // SAFETY: by the type's rule they are live, and the rehearsal has checked them.
        unsafe { self.backend.run(self.scalar, operation, operands, lower, self.is_rehearsal) }
    }

    pub(super) fn run<const N: usize>(
        &self,
        operation: &'static str,
        operands: [(Usage, Operand); N],
        lower: impl Fn(&'static str, [Slot; N]) -> Result<Lowered>,
    ) -> Result<Status> {
        self.run_any(operation, &operands, &|name, slots| {
            lower(name, *slots.first_chunk().expect("no routine has more"))
        })
    }

    /// The operands are those of the solver's batch function. Its workspace follows them in `declared`.
    pub(super) fn solve<const N: usize>(
        &self,
        operation: &'static str,
        declared: [(Usage, Content); N],
        operands: &[Operand],
        lower: impl Fn([Slot; N], &dyn Fn(Slot, Size) -> Result<Slot>) -> Result<Lowered>,
    ) -> Result<Status> {
        let operands = std::array::from_fn(|number| {
            let (usage, content) = declared[number];
            (usage, Operand { content, ..operands.get(number).copied().unwrap_or(Operand::ABSENT) })
        });
        self.run(operation, operands, |name, slots| {
            lower(slots, &|slot, size| size.fit(name, slot))
        })
    }

    /// Zeros of this shape, for each item of `model`.
    pub(super) fn temporary(
        &mut self,
        model: Operand,
        [rows, cols]: [usize; 2],
    ) -> Result<Operand> {
        let ([outer, inner], mut len) = (model.counts(), 1_usize);
        let [rows, cols, inner, outer] = [rows, cols, inner, outer].map(|own| {
            let stride = len as isize;
            len = len.saturating_mul(own);
            Axis::new(own, stride)
        });
        let bytes =
            len.checked_mul(model.element(self.scalar).bytes).filter(|&bytes| bytes < 1 << 60);
        let bytes = bytes
            .ok_or_else(|| error!(Overflow, "{}: the size of a copy overflows", model.name))?;
        let place = if self.is_rehearsal {
            Place::Temporary(0, std::ptr::null_mut())
        } else {
            self.backend.allocate(bytes)?
        };
        Ok(Operand {
            place,
            batch: [outer, inner],
            axes: [rows, cols, Axis::UNIT],
            conjugated: false,
            ..model
        })
    }

    pub(super) fn copy(&self, x: Operand, y: Operand) -> Result<()> {
        self.run("copy", [(Usage::Read, x), (Usage::Write, y)], lowering::copy).map(drop)
    }

    pub(super) fn copy_of(&mut self, x: Operand) -> Result<Operand> {
        let copy = self.temporary(x, [x.rows(), x.cols()])?;
        self.copy(x, copy).map(|()| copy)
    }

    pub(super) fn conjugate(&self, x: Operand) -> Result<()> {
        if self.scalar.is_complex() { self.copy(x.conj(), x) } else { Ok(()) }
    }

    pub(super) fn fill(&self, value: Operand, x: Operand) -> Result<()> {
        let lower = |name, slots| lowering::single(name, Routine::Fill, slots);
        self.run("fill", [(Usage::Write, x), (Usage::Number, value)], lower).map(drop)
    }

    /// Makes each item zero, but for this number on its diagonal. Unlike [`fill`](Self::fill), it takes listed items.
    pub(super) fn set_diagonal(&mut self, value: Operand, x: Operand) -> Result<()> {
        let sides = if x.is_empty() { [0; 2] } else { [x.rows(), x.cols()] };
        let one = self.temporary(Operand { name: x.name, ..Operand::ABSENT }, sides)?;
        self.fill(value, one.diagonal())?;
        if x.is_empty() { self.check(&x, true) } else { self.copy(one, x) }
    }

    /// A copy of LAPACK's pivots that counts from 0, or is absent if they are. None may be above `most`.
    pub(super) fn counted_from_zero(
        &mut self,
        ipiv: Operand,
        style: Pivots,
        most: usize,
    ) -> Result<Operand> {
        if ipiv.is_absent() {
            return Ok(ipiv);
        }
        self.check(&ipiv, false)?;
        let copy = self.temporary(ipiv, [ipiv.rows(), ipiv.cols()])?;
        // SAFETY: by the type's rule they are live, and they have been checked. The copy has their shape.
        unsafe {
            match (&self.host, self.is_rehearsal) {
                (Some(cpu), true) => check_pivots(cpu, &ipiv, style, most)?,
                (None, true) => {}
                (_, false) => {
                    self.backend.conventions().count_from_zero([&ipiv, &copy], style, most)?
                }
            }
        }
        Ok(copy)
    }

    /// Writes `info`, and counts from 1 the `pivots` that the routine has written, unless they are absent.
    pub(super) fn report(
        &self,
        status: Status,
        rule: Rule,
        pivots: (Operand, Pivots),
    ) -> Result<()> {
        if self.is_rehearsal {
            return self.check(&self.info, true);
        }
        let report = Report { status: &status, scalar: self.scalar, rule, pivots, info: self.info };
        // SAFETY: by the type's rule they are live, and the rehearsal has found that all have the items of the status.
        unsafe { self.backend.conventions().report(&report) }
    }

    /// The same for a routine that writes no pivots, and whose every failure counts.
    pub(super) fn report_failures(&self, status: Status) -> Result<()> {
        self.report(status, Rule::FAILURES, Pivots::NONE)
    }
}
