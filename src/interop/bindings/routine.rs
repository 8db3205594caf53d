//! A batch routine that is chosen by its name, on operands whose type is a value.

use std::fmt;

use super::ScalarKind;
use crate::descriptor::Content::{self, Reals, Scalars};
use crate::descriptor::Usage::{self, Number, Read, Update, Write};
use crate::descriptor::{Routine as Kind, SLOTS, Slot};
use crate::error::{Result, error};
use crate::ops::{GEMM, Given, Lowered, Size, lowering, prepare, run_prepared};
use crate::scalar::with_scalar;
use crate::solvers::at_run_time::{self, Declared, Lower};
use crate::view::Axis;
use crate::{C64, Executor, Scalar, Status};

/// A solver, a product or a vector operation, with its options.
pub struct Routine {
    declared: &'static Declared,
    lower: Lower,
}

/// One operand of a run.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Operand {
    Number(f64),
    /// Extents and strides of an item, and the steps along the two batch axes. All count elements.
    Items {
        first: *mut u8,
        axes: [(usize, isize); 3],
        steps: [isize; 2],
        conjugated: bool,
    },
}

/// Declares the routines that are no solvers. They have no options, and their checks need the shapes of their results.
macro_rules! plain {
    ($($name:ident($($input:ident),*) { $($operand:ident: $usage:ident $content:ident),+ } => $lower:expr;)+) => {
        &[$(Declared {
            name: stringify!($name),
            operands: &[$((stringify!($operand), stringify!($operand))),+],
            uses: &[$(($usage, $content)),+],
            inputs: &[$(stringify!($input)),*],
            with_options: |options| {
                let lower: Lower = Box::new(|slots, _| $lower(stringify!($name), std::array::from_fn(|k| slots[k])));
                options.is_empty().then_some(lower)
            },
        }),+]
    };
}

const PLAIN: &[Declared] = plain! {
    matmul(a, b) { a: Read Scalars, b: Read Scalars, c: Update Scalars, alpha: Number Scalars, beta: Number Scalars }
        => |name, slots| lowering::gemm(name, &GEMM, slots);
    integrate(a, weights, b) {
        a: Read Scalars, b: Read Scalars, c: Update Scalars, alpha: Number Scalars, beta: Number Scalars, weights: Read Scalars
    } => lowering::product;
    copy(x) { x: Read Scalars, y: Write Scalars } => lowering::copy;
    fill(value) { x: Write Scalars, value: Number Scalars } => |name, slots| lowering::single(name, Kind::Fill, slots);
    axpy(x, y) { x: Read Scalars, y: Update Scalars, alpha: Number Scalars }
        => |name, slots| lowering::pair(name, Kind::Axpy, slots);
    dot(x, y) { x: Read Scalars, y: Read Scalars, result: Write Scalars }
        => |name, slots| lowering::pair(name, Kind::Dot, slots);
    norm(x) { x: Read Scalars, result: Write Reals } => |name, slots| lowering::single(name, Kind::Norm, slots);
};

impl Routine {
    /// The routine of this name, with options that are spelled as in a saved chain.
    pub fn new(name: &str, options: &[String]) -> Result<Self> {
        let declared = at_run_time::all().chain(PLAIN).find(|own| own.name == name);
        let declared = declared.ok_or_else(|| error!(Argument, "{name:.40?} is no routine"))?;
        let lower = (declared.with_options)(options)
            .ok_or_else(|| error!(Argument, "{name} takes other options than {options:?}"))?;
        Ok(Self { declared, lower })
    }

    /// The name, the usage and the content of each operand. The last two are spelled as `Debug` prints them.
    pub fn operands(&self) -> impl Iterator<Item = (&'static str, String, String)> {
        let all = self.declared.operands.iter().zip(self.declared.uses);
        all.map(|(&(name, _), (usage, content))| {
            (name, format!("{usage:?}"), format!("{content:?}"))
        })
    }

    /// The names of the operands that its step of a chain takes, in that order.
    pub fn inputs(&self) -> &'static [&'static str] {
        self.declared.inputs
    }

    /// The bytes of an element of this operand, and whether it is written. It is `None` for a number.
    pub fn access(&self, operand: usize, scalar: ScalarKind) -> Option<(usize, bool)> {
        let (usage, content) = self.declared.uses[operand];
        (usage != Number).then(|| (content.bytes(scalar), usage != Read))
    }

    /// Checks the shape of each operand's items. A result of a solver is given its shape, and so is an operand that
    /// needs more rows for its result than it has.
    pub fn fit(&self, shapes: &mut [Vec<usize>]) -> Result<()> {
        let (name, count) = (self.declared.name, self.declared.operands.len());
        assert_eq!(shapes.len(), count);
        let slots = std::array::from_fn(|operand| self.packed(operand, shapes.get(operand)));
        let mut fit = |slot: Slot, size: Size| {
            if let Some(shape) = shapes.get_mut(slot.operand) {
                if slot.usage == Write {
                    *shape = size.shape().to_vec();
                } else if let Some(rows) = size.given_rows {
                    Size::matrix([rows, slot.cols()], "the rows of A").fit(name, slot)?;
                    *shape = size.shape()[..shape.len().max(1)].to_vec();
                }
            }
            size.fit(name, self.packed(slot.operand, shapes.get(slot.operand)))
        };
        (self.lower)(slots, &mut fit).map(drop)
    }

    fn packed(&self, operand: usize, shape: Option<&Vec<usize>>) -> Slot {
        let len = |axis| shape.and_then(|shape| shape.get(axis)).copied().unwrap_or(1);
        Slot { axes: [0, 1, 2].map(|axis| Axis::new(len(axis), 1)), ..self.slot(operand) }
    }

    fn slot(&self, operand: usize) -> Slot {
        let name = self.declared.operands.get(operand).map_or("workspace", |&(_, label)| label);
        let uses = self.declared.uses.get(operand);
        uses.map_or(Slot::ABSENT, |&(usage, content)| Slot {
            name,
            operand,
            usage,
            content,
            ..Slot::ABSENT
        })
    }

    /// Runs it on a batch of two axes.
    ///
    /// # Safety
    /// Each operand must be of the kind that [`access`](Self::access) says, and its items live and aligned in the memory
    /// of `exec`. Those that are written must overlap neither themselves nor any other.
    pub unsafe fn run<E: Executor>(
        &self,
        exec: &E,
        scalar: ScalarKind,
        counts: [usize; 2],
        operands: &[Operand],
    ) -> Result<Status> {
        let mut numbers = [[0_u64; 2]; SLOTS];
        let mut rooms = numbers.iter_mut();
        let given: [_; SLOTS] = std::array::from_fn(|operand| {
            let (slot, room) = (self.slot(operand), rooms.next().expect("each slot has one"));
            match operands.get(operand) {
                None if slot.usage == Usage::Work => Given::work().holding(slot.content),
                None => Given::absent(),
                Some(&Operand::Number(value)) => {
                    let kind = if slot.content == Content::Reals { scalar.real() } else { scalar };
                    // SAFETY: no scalar is larger or more aligned than the words.
                    with_scalar!(kind, T => unsafe { room.as_mut_ptr().cast::<T>().write(T::narrow(C64::from(value))) });
                    Given::number(slot.name, &*room).holding(slot.content)
                }
                Some(&Operand::Items { first, axes, steps, conjugated }) => {
                    let is_empty = axes.iter().any(|&(len, _)| len == 0);
                    let axis = |(len, stride)| Axis::new(len, if is_empty { 0 } else { stride });
                    let steps = [0, 1].map(|k| axis((counts[k], steps[k])).stride);
                    let first =
                        if is_empty { std::ptr::dangling_mut::<u128>().cast() } else { first };
                    let slot = Slot { axes: axes.map(axis), steps, conjugated, ..slot };
                    Given::foreign(slot, first, exec.foreign_owner(), counts, 2)
                }
            }
        });
        let lower = |name, slots| -> Result<Lowered> {
            (self.lower)(slots, &mut |slot, size| size.fit(name, slot))
        };
        let (job, bound) = prepare(exec, scalar, self.declared.name, given, lower)?;
        // SAFETY: the operands are live, those that are written overlap nothing, and `prepare` has checked the job against them.
        with_scalar!(scalar, T => unsafe { run_prepared::<T, E>(exec, &job, &bound) })
    }
}

impl fmt::Debug for Routine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.declared.name)
    }
}
