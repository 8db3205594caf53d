//! One operand of a call from C, in whichever form it was given.

use super::array::{alignment, check_address, layout_of};
use crate::descriptor::Content;
use crate::error::{Result, ensure};
use crate::scalar::{ElementKind, ScalarKind};
use crate::view::Axis;
use crate::{C64, Cpu, Element, Transpose};

/// Where an operand's items are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Nowhere: the caller has left it out.
    Absent,
    /// It is one number, which is on the host.
    Number(C64),
    Strided(*mut u8),
    /// Wherever this table of addresses says.
    Listed(*mut u8),
    /// In the call's own buffer of this number, from this address.
    Temporary(usize, *mut u8),
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) name: &'static str,
    pub(super) place: Place,
    pub(super) content: Content,
    /// Those past `batch_rank` are [`Axis::UNIT`].
    pub(super) batch: [Axis; 2],
    pub(super) batch_rank: usize,
    pub(super) axes: [Axis; 3],
    pub(super) conjugated: bool,
}

impl Operand {
    pub(super) const ABSENT: Self = Self {
        name: "",
        place: Place::Absent,
        content: Content::Scalars,
        batch: [Axis::UNIT; 2],
        batch_rank: 0,
        axes: [Axis::UNIT; 3],
        conjugated: false,
    };
    pub(super) const ONE: Self = Self::number("one", C64::ONE);

    pub(super) const fn number(name: &'static str, value: C64) -> Self {
        Self { name, place: Place::Number(value), ..Self::ABSENT }
    }

    pub(super) fn is(&self, value: C64) -> bool {
        self.place == Place::Number(value)
    }

    pub(super) fn is_absent(&self) -> bool {
        self.place == Place::Absent
    }

    pub(super) fn rows(&self) -> usize {
        self.axes[0].len
    }

    pub(super) fn cols(&self) -> usize {
        self.axes[1].len
    }

    pub(super) fn counts(&self) -> [usize; 2] {
        self.batch.map(|axis| axis.len)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.batch.iter().chain(&self.axes).any(|axis| axis.len == 0)
    }

    pub(super) fn t(mut self) -> Self {
        self.axes.swap(0, 1);
        self
    }

    pub(super) fn conj(self) -> Self {
        Self { conjugated: !self.conjugated, ..self }
    }

    pub(super) fn turned(self, form: Transpose) -> Self {
        match form {
            Transpose::No => self,
            Transpose::Yes => self.t(),
            Transpose::Conjugate => self.t().conj(),
        }
    }

    /// Its first columns, of which there are at most so many.
    pub(super) fn first_cols(mut self, most: usize) -> Self {
        self.axes[1].len = self.cols().min(most);
        self
    }

    pub(super) fn diagonal(self) -> Self {
        let [rows, cols, third] = self.axes;
        let line = Axis::new(rows.len.min(cols.len), rows.stride.wrapping_add(cols.stride));
        Self { axes: [line, Axis::UNIT, third], ..self }
    }

    /// The type of its entries, in a call on such scalars.
    pub(super) fn element(&self, scalar: ScalarKind) -> ElementKind {
        match self.content {
            Content::Scalars => ElementKind::ALL[scalar as usize],
            Content::Reals => ElementKind::ALL[scalar.real() as usize],
            Content::Pivots => i32::ELEMENT,
        }
    }

    /// Refuses strides that overflow or that would write an entry twice, and addresses that cannot be right. Only the `host`
    /// can see what a table holds.
    ///
    /// # Safety
    /// If it is listed, its table must have an address for each item.
    pub(super) unsafe fn check(
        &self,
        scalar: ScalarKind,
        is_written: bool,
        host: Option<&Cpu>,
    ) -> Result<()> {
        let check = || {
            let (mut all, mut rank) = ([Axis::UNIT; 5], 0);
            let batch = if let Place::Listed(_) = self.place {
                &[]
            } else {
                &self.batch[..self.batch_rank]
            };
            for axis in batch.iter().chain(&self.axes[..2 + usize::from(self.axes[2].len != 1)]) {
                (all[rank], rank) = (*axis, rank + 1);
            }
            let layout = layout_of(&all[..rank], 0)?;
            if is_written {
                layout.writable()?;
            }
            match self.place {
                _ if self.is_empty() => Ok(()),
                Place::Strided(first) => check_address(first, self.element(scalar), host.is_some()),
                Place::Listed(table) => {
                    check_address(table, u64::ELEMENT, true)?;
                    ensure!(
                        self.batch[0].len < isize::MAX as usize / size_of::<usize>(),
                        Overflow,
                        "the count of items overflows"
                    );
                    // SAFETY: the table is on the host, is aligned and not null, and has an address for each item.
                    let addresses =
                        || unsafe { std::slice::from_raw_parts(table.cast(), self.batch[0].len) };
                    host.map_or(Ok(()), |_| check_addresses(addresses(), self.element(scalar)))
                }
                _ => Ok(()),
            }
        };
        check().map_err(|error| error.within(format_args!("{}", self.name)))
    }
}

fn check_addresses(addresses: &[usize], element: ElementKind) -> Result<()> {
    // One pass without branches finds whether any is misaligned, or is null and so wraps.
    let low = alignment(element, true) - 1;
    let faults = addresses
        .iter()
        .fold(0, |all, &own| all | own & low | (own.wrapping_sub(1) & !own) >> (usize::BITS - 1));
    if faults == 0 {
        return Ok(());
    }
    addresses.iter().enumerate().try_for_each(|(item, &address)| {
        let checked = check_address(std::ptr::without_provenance_mut(address), element, true);
        checked.map_err(|error| error.within(format_args!("item {item}")))
    })
}
