//! LAPACK's `info`, and its pivots that count from 1, in the memory of either executor. `info.cu` mirrors the host's part.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::operand::{Operand, Place};
use crate::error::{Result, error};
use crate::scalar::{ScalarKind, with_scalar};
use crate::{Cause, Cpu, Scalar, Status};

/// An item's info if an input holds an infinity or a NaN, or a result has overflowed.
pub const TEAMBLAS_INFO_NOT_FINITE: i32 = 1000000001;
/// An iteration has reached its limit.
pub const TEAMBLAS_INFO_UNCONVERGED: i32 = 1000000002;
/// A condition of a chain does not hold, or an index that it takes by is out of range.
pub const TEAMBLAS_INFO_UNMET: i32 = 1000000003;
/// A pivot that was passed in cannot have come from the factorisation.
pub const TEAMBLAS_INFO_BAD_PIVOT: i32 = -6;

/// How the failure of an item becomes its `info`.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// By its cause and its position from 1, to which this is added if a matrix is not positive definite.
    Failures(usize),
    /// As in LAPACK, a solve with a singular factor shows only in its infinities and NaNs.
    BadPivots,
    /// As in LAPACK, which has no status for numbers that are not finite: the first entry of these that is 0,
    Zero(Operand),
    /// or that is not positive.
    NotPositive(Operand),
}

impl Rule {
    pub(super) const FAILURES: Self = Self::Failures(0);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pivots {
    Plain,
    /// Both pivots of a block of order 2 are negative, as those of LAPACK's `sytrf_rk` are.
    InBlocks,
}

impl Pivots {
    pub(super) const NONE: (Operand, Self) = (Operand::ABSENT, Self::Plain);
}

/// What is left to do after a routine.
pub(super) struct Report<'a> {
    pub(super) status: &'a Status,
    pub(super) scalar: ScalarKind,
    pub(super) rule: Rule,
    pub(super) pivots: (Operand, Pivots),
    pub(super) info: Operand,
}

pub(super) trait Conventions {
    /// # Safety
    /// The operands must be live, and all have the items of the status.
    unsafe fn report(&self, report: &Report) -> Result<()>;

    /// Copies the first to the second. A pivot that is out of range becomes one that every routine refuses.
    ///
    /// # Safety
    /// They must be live, and of one shape.
    unsafe fn count_from_zero(
        &self,
        operands: [&Operand; 2],
        style: Pivots,
        most: usize,
    ) -> Result<()>;
}

/// The first column of each item of an operand. Steps are in bytes. `Column` in `info.cu` mirrors it.
#[derive(Clone, Copy, Default)]
struct Column {
    first: usize,
    is_listed: bool,
    inner_len: usize,
    steps: [isize; 2],
    len: usize,
    stride: isize,
}

impl Column {
    fn of(operand: &Operand, bytes: usize) -> Self {
        let (Place::Strided(first) | Place::Listed(first) | Place::Temporary(_, first)) =
            operand.place
        else {
            return Self::default();
        };
        Self {
            first: first.expose_provenance(),
            is_listed: matches!(operand.place, Place::Listed(_)),
            inner_len: operand.batch[1].len,
            steps: operand.batch.map(|axis| axis.stride.wrapping_mul(bytes as isize)),
            len: operand.rows(),
            stride: operand.axes[0].stride.wrapping_mul(bytes as isize),
        }
    }

    fn of_integers(operand: &Operand) -> Self {
        Self::of(operand, size_of::<i32>())
    }

    /// The address of each entry of an item.
    ///
    /// # Safety
    /// It must be on the host, and have this item.
    #[inline]
    unsafe fn entries<T>(&self, item: usize) -> impl Iterator<Item = *mut T> {
        let first = std::ptr::with_exposed_provenance_mut::<u8>(self.first);
        let first = match self.inner_len {
            _ if self.len == 0 => first,
            // SAFETY: a listed column starts with a table on the host, which has an address for this item.
            _ if self.is_listed => unsafe { *first.cast::<*mut u8>().add(item) },
            1 => first.wrapping_offset(item as isize * self.steps[0]),
            len => first.wrapping_offset(
                (item / len) as isize * self.steps[0] + (item % len) as isize * self.steps[1],
            ),
        };
        (0..self.len as isize).map(move |k| first.wrapping_offset(k * self.stride).cast())
    }
}

fn count(operand: &Operand) -> usize {
    operand.counts().iter().product()
}

/// Turns LAPACK's pivots of one item into ours, one after another.
fn from_lapack(style: Pivots, most: usize, len: usize) -> impl FnMut(i32) -> Option<u32> {
    let (mut is_second, mut left) = (false, len);
    move |pivot| {
        let (row, is_in_block) =
            (pivot.unsigned_abs().wrapping_sub(1), style == Pivots::InBlocks && pivot < 0);
        left -= 1;
        let is_sound = (row as usize) < most
            && if is_in_block { is_second || left > 0 } else { pivot > 0 && !is_second };
        is_second = is_in_block && !is_second;
        is_sound.then(|| row + if is_second { len as u32 } else { 0 })
    }
}

/// # Safety
/// The pivots must be live, and on the host.
pub(super) unsafe fn check_pivots(
    cpu: &Cpu,
    ipiv: &Operand,
    style: Pivots,
    most: usize,
) -> Result<()> {
    let (column, first_bad) = (Column::of_integers(ipiv), AtomicUsize::new(usize::MAX));
    // SAFETY: the pivots are live on the host, and only their own items are asked for.
    let of_item = |item| unsafe { column.entries::<i32>(item).map(|pivot| *pivot) };
    cpu.share_out(if ipiv.is_empty() { 0 } else { count(ipiv) }, 1 + column.len, |mut items| {
        let is_bad = |&item: &usize| {
            of_item(item).map(from_lapack(style, most, column.len)).any(|own| own.is_none())
        };
        first_bad.fetch_min(items.find(is_bad).unwrap_or(usize::MAX), Relaxed);
    });
    match first_bad.into_inner() {
        usize::MAX => Ok(()),
        item => {
            let (pairs, found) = (
                if style == Pivots::InBlocks { ", or pairs of their negatives" } else { "" },
                Vec::from_iter(of_item(item).take(64)),
            );
            Err(error!(
                Argument,
                "ipiv: expected pivots from 1 to {most}{pairs}, found {found:?} in item {item}"
            ))
        }
    }
}

impl Conventions for Cpu {
    unsafe fn report(
        &self,
        &Report { status, scalar, rule, pivots: (pivots, style), ref info }: &Report,
    ) -> Result<()> {
        let (items, [pivots, info]) = (count(info), [&pivots, info].map(Column::of_integers));
        // SAFETY: `info` is live on the host and has every item, and each thread has its own items.
        let set_info =
            |item, value| unsafe { info.entries::<i32>(item).for_each(|own| *own = value) };
        self.share_out(items, 2 + pivots.len, |items| {
            for item in items {
                let (order, mut is_second) = (pivots.len as i32, false);
                // SAFETY: the pivots are live on the host, and only this thread has the item.
                for pivot in unsafe { pivots.entries::<i32>(item).map(|own| &mut *own) } {
                    let is_first = style == Pivots::InBlocks && !is_second && *pivot >= order;
                    let row = *pivot + 1 - if is_first { order } else { 0 };
                    (*pivot, is_second) =
                        (if is_first || is_second { -row } else { row }, is_first);
                }
                set_info(item, 0);
            }
        });
        status.each_failure(|failure| {
            let (item, position) = (failure.item(), 1 + failure.position().unwrap_or(0));
            let first_of = |diagonal: Operand, is_bad: fn(crate::C64) -> bool| {
                let column = Column::of(&diagonal, scalar.bytes());
                // SAFETY: the diagonal is of a live operand of type `T` on the host, which has the item that failed.
                let found = with_scalar!(scalar, T => unsafe { column.entries::<T>(item).position(|own| is_bad((*own).widen())) });
                found.map_or(0, |k| k as i32 + 1)
            };
            let value = match (rule, failure.cause()) {
                (Rule::Zero(diagonal), _) => first_of(diagonal, |own| own == crate::C64::ZERO),
                (Rule::NotPositive(diagonal), _) => first_of(diagonal, |own| own.re <= 0.0 || own.re.is_nan()),
                (_, Cause::BadPivot) => TEAMBLAS_INFO_BAD_PIVOT,
                (Rule::BadPivots, _) => 0,
                (Rule::Failures(before), Cause::Indefinite) => (before + position) as i32,
                (_, Cause::Singular | Cause::RankDeficient) => position as i32,
                (_, Cause::NonFinite) => TEAMBLAS_INFO_NOT_FINITE,
                (_, Cause::Unconverged) => TEAMBLAS_INFO_UNCONVERGED,
                (_, Cause::Unmet | Cause::OutOfRange) => TEAMBLAS_INFO_UNMET,
            };
            set_info(item, value);
            Ok(())
        })
    }

    unsafe fn count_from_zero(
        &self,
        operands: [&Operand; 2],
        style: Pivots,
        most: usize,
    ) -> Result<()> {
        let [from, to] = operands.map(Column::of_integers);
        self.share_out(count(operands[0]), 1 + from.len, |items| {
            for item in items {
                let mut convert = from_lapack(style, most, from.len);
                // SAFETY: both operands are live on the host and have this item, and each thread has its own items.
                unsafe {
                    let pairs = from.entries::<i32>(item).zip(to.entries::<u32>(item));
                    pairs.for_each(|(from, to)| *to = convert(*from).unwrap_or(u32::MAX));
                }
            }
        });
        Ok(())
    }
}

#[cfg(feature = "cuda")]
mod on_device {
    use super::*;
    use crate::{Argument, Cuda, Device, TeamKernel, TeamPolicy, View};

    const SOURCE: &str = include_str!("info.cu");

    fn words(Column { first, is_listed, inner_len, steps, len, stride }: Column) -> [i64; 7] {
        [
            first as i64,
            is_listed.into(),
            inner_len as i64,
            steps[0] as i64,
            steps[1] as i64,
            len as i64,
            stride as i64,
        ]
    }

    /// A thread takes each item.
    ///
    /// # Safety
    /// The arguments, and then the words, must be those that `function` describes.
    unsafe fn launch<'a>(
        gpu: &Cuda,
        (function, items): (&str, usize),
        arguments: impl IntoIterator<Item = Argument<'a, Device>>,
        words: &[&[i64]],
    ) -> Result<()> {
        let all = Vec::from_iter(
            arguments.into_iter().chain(words.concat().into_iter().map(Argument::from)),
        );
        // SAFETY: the arguments and the words are those that the function takes, and each thread stays within its own item.
        unsafe {
            TeamKernel::new(gpu, SOURCE, function).launch(TeamPolicy::new(items).team_size(1), all)
        }
    }

    impl Conventions for Cuda {
        unsafe fn report(
            &self,
            &Report { status, scalar, rule, pivots: (pivots, style), ref info }: &Report,
        ) -> Result<()> {
            let (rule, before, diagonal) = match rule {
                Rule::Failures(before) => (0, before as i64, Operand::ABSENT),
                Rule::BadPivots => (1, 0, Operand::ABSENT),
                Rule::Zero(diagonal) => (2, 0, diagonal),
                Rule::NotPositive(diagonal) => (3, 0, diagonal),
            };
            let columns = [
                Column::of(&diagonal, scalar.bytes()),
                Column::of_integers(&pivots),
                Column::of_integers(info),
            ]
            .map(words);
            let (function, choices) = (
                format!("report_info<{}>", scalar.name()),
                [rule, before, (style == Pivots::InBlocks).into()],
            );
            // SAFETY: the stand-in for a run that did nothing is empty, and the rest are the function's.
            unsafe {
                let none = View::<u32, _, _>::from_raw(self, std::ptr::null(), [0], [1])?;
                let codes = status.device_codes()?.unwrap_or([Argument::span(none), 0_u64.into()]);
                launch(self, (&function, count(info)), codes, &[&choices, columns.as_flattened()])
            }
        }

        unsafe fn count_from_zero(
            &self,
            operands: [&Operand; 2],
            style: Pivots,
            most: usize,
        ) -> Result<()> {
            let (columns, choices) = (
                operands.map(Column::of_integers).map(words),
                [(style == Pivots::InBlocks).into(), most as i64],
            );
            // SAFETY: these are the function's arguments.
            unsafe {
                launch(
                    self,
                    ("count_from_zero", count(operands[0])),
                    [],
                    &[&choices, columns.as_flattened()],
                )
            }
        }
    }

    #[test]
    fn the_device_has_the_same_constants() {
        let all = format!(
            "NOT_FINITE = {TEAMBLAS_INFO_NOT_FINITE}, UNCONVERGED = {TEAMBLAS_INFO_UNCONVERGED}, UNMET = {TEAMBLAS_INFO_UNMET}, BAD_PIVOT = {TEAMBLAS_INFO_BAD_PIVOT};"
        );
        assert!(SOURCE.contains(&all));
    }
}
