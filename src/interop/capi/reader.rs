//! From the arguments of a symbol, in any of its forms, to the options and operands of its routine.

use std::ffi::c_int;

use super::array::Array;
use super::operand::{Operand, Place};
use super::options::{Choices, IS_ROW_MAJOR, at_least};
use crate::descriptor::Content;
use crate::error::{Result, ensure, error};
use crate::scalar::{ScalarKind, with_scalar};
use crate::view::Axis;
use crate::{C64, Scalar};

/// One argument, as C passed it.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Integer(i64),
    Real(f64),
    Pointer(*mut u8),
    Array(*const Array),
}

macro_rules! words {
    ($($Variant:ident: $($Type:ty),+;)+) => {$($(
        impl From<$Type> for Word {
            fn from(value: $Type) -> Self {
                Self::$Variant(value.into())
            }
        }
    )+)+};
}
words! {
    Integer: c_int, i64;
    Real: f32, f64;
    Pointer: *mut u8;
    Array: *const Array;
}

/// The way in which a symbol takes its batch. The header's opening comment describes each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Strided,
    Pointers,
    Groups,
    Arrays,
}

/// What C passes of an operand besides its address, where it has a choice.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A leading dimension and a stride.
    Matrix,
    /// An increment and a stride.
    Vector,
    /// A stride, since its entries have no gaps.
    Run,
    /// Nothing: it is one number for each item, and those have no gaps.
    Each,
}

/// The items of one shape: a whole batch, or one of its groups.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub(super) number: usize,
    /// The items of earlier groups, and its own.
    pub(super) before: usize,
    pub(super) count: usize,
}

/// It gives the parameters in their order. Each pointer among its words must be null or keep to the header's contract.
pub(super) struct Reader<'a> {
    words: std::slice::Iter<'a, Word>,
    form: Form,
    scalar: ScalarKind,
    group: Group,
    is_row_major: bool,
    /// For arrays: how many axes count the items, if `info` has shown that.
    batch_rank: Option<usize>,
}

/// Element `index` of a table in host memory.
///
/// # Safety
/// The word must be null or point to such a table.
pub(super) unsafe fn entry<T>(name: impl std::fmt::Display, word: Word, index: usize) -> Result<T> {
    let Word::Pointer(table) = word else { unreachable!("{name} is a pointer") };
    ensure!(!table.is_null(), Argument, "{name} is null");
    // SAFETY: the table is not null, so it is on the host and has this element.
    Ok(unsafe { table.cast::<T>().add(index).read_unaligned() })
}

impl<'a> Reader<'a> {
    /// # Safety
    /// The words must be those of a symbol of this form and type, from a caller who keeps to the header's contract.
    pub(super) unsafe fn new(
        words: &'a [Word],
        form: Form,
        scalar: ScalarKind,
        group: Group,
        batch_rank: Option<usize>,
    ) -> Self {
        Self { words: words.iter(), form, scalar, group, is_row_major: false, batch_rank }
    }

    fn next(&mut self) -> Word {
        *self.words.next().expect("a symbol has a word for each of its parameters")
    }

    /// An integer that is a `T` in the table of each group's.
    fn integer<T: Into<i64>>(&mut self, name: impl std::fmt::Display) -> Result<i64> {
        match self.next() {
            Word::Integer(value) => Ok(value),
            // SAFETY: by the type's rule, it has one for each group.
            table => unsafe { entry::<T>(name, table, self.group.number) }.map(T::into),
        }
    }

    pub(super) fn layout(&mut self, name: &str) -> Result<()> {
        self.is_row_major = self.form != Form::Arrays && self.option(name, &IS_ROW_MAJOR)?;
        Ok(())
    }

    pub(super) fn option<T: Copy>(&mut self, name: &str, choices: &Choices<T>) -> Result<T> {
        choices.get(name, self.integer::<c_int>(name)?)
    }

    /// Arrays have their own sizes, so there it is 0 and is not used.
    pub(super) fn size(&mut self, name: &str) -> Result<usize> {
        if self.form == Form::Arrays { Ok(0) } else { self.width(name) }
    }

    /// A whole number that no array's shape gives.
    pub(super) fn width(&mut self, name: &str) -> Result<usize> {
        at_least(0, name, self.integer::<i64>(name)?)
    }

    pub(super) fn scalar(&mut self, name: &'static str) -> Result<Operand> {
        let value = match self.next() {
            Word::Real(value) => C64::from(value),
            table => {
                // SAFETY: by the type's rule, it has one scalar for each group.
                with_scalar!(self.scalar, T => unsafe { entry::<T>(name, table, self.group.number) }?.widen())
            }
        };
        Ok(Operand::number(name, value))
    }

    pub(super) fn real(&mut self, name: &'static str) -> Result<Operand> {
        self.scalar(name)
    }

    /// `shape` is that of an item as it is stored. A null one is absent if it `is_optional`.
    pub(super) fn operand(
        &mut self,
        name: &'static str,
        kind: Kind,
        (is_written, content, is_optional): (bool, Content, bool),
        shape: &[usize],
    ) -> Result<Operand> {
        let own = Operand { name, content, ..Operand::ABSENT };
        match self.next() {
            // SAFETY: by the type's rule, it is null or live.
            Word::Array(array) => match unsafe { Array::at(array) } {
                Some(array) => self
                    .array(own, array, is_written, shape.len())
                    .map_err(|error| error.within(format_args!("{name}"))),
                None if is_optional => Ok(own),
                None => Err(error!(Argument, "{name} is null")),
            },
            Word::Pointer(first) => {
                let found = self.pointer(own, first, kind, shape)?;
                Ok(if is_optional && first.is_null() { own } else { found })
            }
            _ => unreachable!("{name} is an operand"),
        }
    }

    /// It comes last, after the count of items.
    pub(super) fn info(mut self) -> Result<Operand> {
        self.words = self.words.as_slice()[self.words.len() - 1..].iter();
        self.operand("info", Kind::Each, (true, Content::Pivots, false), &[])
    }

    fn pointer(
        &mut self,
        own: Operand,
        first: *mut u8,
        kind: Kind,
        shape: &[usize],
    ) -> Result<Operand> {
        let (name, [rows, cols, third]) =
            (own.name, [0, 1, 2].map(|axis| shape.get(axis).copied().unwrap_or(1)));
        let bytes = own.element(self.scalar).bytes as isize;
        let (mut strides, mut back) = ([1, 0, 0], 0);
        match kind {
            Kind::Matrix => {
                let (label, line) =
                    (format_args!("ld{name}"), if self.is_row_major { cols } else { rows });
                let leading = at_least(line.max(1), label, self.integer::<i64>(label)?)? as isize;
                strides = if self.is_row_major {
                    [leading, 1, 0]
                } else {
                    [1, leading, leading.saturating_mul(cols as isize)]
                };
            }
            Kind::Vector => {
                strides[0] = self.integer::<i64>(format_args!("inc{name}"))? as isize;
                ensure!(strides[0] != 0, Argument, "inc{name}: expected an increment other than 0");
                // With a negative increment, the first entry is the one at the highest address. If this wraps, the
                // stride is refused later.
                back = strides[0]
                    .min(0)
                    .wrapping_mul(rows.saturating_sub(1) as isize)
                    .wrapping_mul(-bytes);
            }
            Kind::Run | Kind::Each => {}
        }
        let moved =
            |bytes: isize| if first.is_null() { first } else { first.wrapping_offset(bytes) };
        let before = self.group.before as isize;
        let (place, step) = match (self.form, kind) {
            (_, Kind::Each) => (Place::Strided(moved(before.wrapping_mul(bytes))), 1),
            (Form::Strided, _) => {
                let label = format_args!("stride_{name}");
                (Place::Strided(moved(back)), at_least(0, label, self.integer::<i64>(label)?)?)
            }
            (Form::Pointers, _) if own.content == Content::Pivots => (Place::Strided(first), rows),
            _ => {
                ensure!(
                    back == 0,
                    Argument,
                    "inc{name}: expected a positive increment with an array of pointers, found {}",
                    strides[0]
                );
                (Place::Listed(moved(before.wrapping_mul(size_of::<usize>() as isize))), 1)
            }
        };
        let axes = [0, 1, 2].map(|axis| Axis::new([rows, cols, third][axis], strides[axis]));
        Ok(Operand {
            place,
            batch: [Axis::new(self.group.count, step as isize), Axis::UNIT],
            batch_rank: 1,
            axes,
            ..own
        })
    }

    fn array(
        &self,
        own: Operand,
        array: &Array,
        is_written: bool,
        item_rank: usize,
    ) -> Result<Operand> {
        let (expected, found, rank) =
            (own.element(self.scalar).name, array.element()?.name, array.rank()?);
        ensure!(expected == found, Argument, "expected elements of type {expected}, found {found}");
        // What is written has every item, so a right-hand side may be a vector.
        let batch_rank =
            self.batch_rank.filter(|_| is_written).unwrap_or(rank.saturating_sub(item_rank));
        ensure!(
            batch_rank <= rank.min(2) && rank - batch_rank <= item_rank,
            Rank,
            "expected {item_rank} axes for an item, and at most 2 that count the items as those of the other arrays do; found {rank} axes"
        );
        let all = array.axes(batch_rank)?;
        let ((batch, item), or_unit) = (all.split_at(batch_rank), |axis: Option<&Axis>| {
            axis.map_or(Axis::UNIT, |own| Axis::new(own.len, own.stride))
        });
        Ok(Operand {
            place: Place::Strided(array.data.cast()),
            batch: [0, 1].map(|axis| or_unit(batch.get(axis))),
            batch_rank,
            axes: [0, 1, 2].map(|axis| or_unit(item.get(axis))),
            ..own
        })
    }
}
