//! A view as a batch of matrices, whatever its rank.

use std::fmt;

use crate::error::{Error, Result, error};
use crate::view::{Axis, Layout, Rank};

/// The name of an operand and of its operation, for error messages.
#[derive(Clone, Copy)]
pub(crate) struct Role {
    pub(crate) operation: &'static str,
    pub(crate) operand: &'static str,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: operand {}", self.operation, self.operand)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct MatrixOperand {
    pub(crate) rows: Axis,
    pub(crate) cols: Axis,
    /// Those past `batch_rank` are [`Axis::UNIT`].
    pub(crate) batch: [Axis; 2],
    pub(crate) batch_rank: usize,
    pub(crate) conjugated: bool,
}

impl MatrixOperand {
    /// Rank 0 is 1 x 1 and rank 1 is a column. A higher rank than 2 is refused.
    #[inline(always)]
    pub(crate) fn new<R: Rank>(role: Role, layout: &Layout<R>, conjugated: bool) -> Result<Self> {
        let (rows, cols) = match *layout.item_axes() {
            [] => (Axis::UNIT, Axis::UNIT),
            [rows] => (rows, Axis::UNIT),
            [rows, cols] => (rows, cols),
            ref axes => {
                let (rank, layout) = (axes.len(), *layout);
                return Err(error!(
                    Rank,
                    "{role}: expected items of rank 0, 1 or 2, found rank {rank} in {layout}"
                ));
            }
        };
        Ok(Self { rows, cols, batch: layout.batch, batch_rank: layout.batch_rank, conjugated })
    }

    /// `why` names the operands that the expected size comes from.
    #[inline(always)]
    pub(crate) fn check_size(&self, role: Role, rows: usize, cols: usize, why: &str) -> Result<()> {
        #[cold]
        fn refusal(role: Role, [rows, cols]: [usize; 2], why: &str, found: [usize; 2]) -> Error {
            error!(
                Shape,
                "{role}: expected {rows} x {cols} ({why}), found {} x {}", found[0], found[1]
            )
        }
        let fits = self.rows.len == rows && self.cols.len == cols;
        if fits {
            Ok(())
        } else {
            Err(refusal(role, [rows, cols], why, [self.rows.len, self.cols.len]))
        }
    }

    /// An input has the batch axes of the output, or none.
    #[inline(always)]
    pub(crate) fn check_batch(&self, role: Role, output: &Self) -> Result<()> {
        #[cold]
        fn refusal(role: Role, expected: Counts, found: Counts) -> Error {
            error!(
                BatchCount,
                "{role}: expected the output's batch counts {expected} or no batch axes, found {found}"
            )
        }
        let (expected, found) = (output.batch_counts(), self.batch_counts());
        if self.batch_rank == 0 || found == expected {
            Ok(())
        } else {
            Err(refusal(role, expected, found))
        }
    }

    #[inline(always)]
    fn batch_counts(&self) -> Counts {
        Counts(self.batch_rank, self.batch[0].len, self.batch[1].len)
    }
}

/// The number of batch axes, and the lengths of the two that there may be.
#[derive(Clone, Copy, PartialEq)]
struct Counts(usize, usize, usize);

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &[self.1, self.2][..self.0])
    }
}

impl fmt::Display for MatrixOperand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, cols, .. } = self;
        let axes = self.batch[..self.batch_rank].iter().chain([rows, cols]);
        let strides: Vec<_> = axes.map(|axis| axis.stride).collect();
        let conjugated = if self.conjugated { ", conjugated" } else { "" };
        let counts = self.batch_counts();
        write!(f, "batch {counts} of {} x {}, strides {strides:?}{conjugated}", rows.len, cols.len)
    }
}
