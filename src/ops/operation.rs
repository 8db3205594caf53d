//! The size rules that GEMM and GEMV share.

use super::operand::{MatrixOperand, Role};
use crate::error::{Error, Result};

/// What tells GEMM from GEMV.
pub(crate) struct Operation {
    pub(crate) name: &'static str,
    pub(crate) operands: [&'static str; 3],
    /// Whether the second input and the output must be single columns.
    pub(crate) vectors: bool,
    /// Where the expected sizes of the second input and of the output come from.
    pub(crate) size_rules: [&'static str; 2],
}

impl Operation {
    #[inline(always)]
    pub(super) fn role(&self, operand: usize) -> Role {
        Role { operation: self.name, operand: self.operands[operand] }
    }

    /// Checks the operands against each other, and gives m, n and k.
    #[inline(always)]
    pub(super) fn check(&self, [a, b, c]: &[MatrixOperand; 3]) -> Result<[usize; 3]> {
        let (m, k) = (a.rows.len, a.cols.len);
        let n = if self.vectors { 1 } else { b.cols.len };
        let explain = |error| self.explain(error, [a, b, c].map(|operand| operand.batch_rank));
        b.check_size(self.role(1), k, n, self.size_rules[0]).map_err(explain)?;
        c.check_size(self.role(2), m, n, self.size_rules[1]).map_err(explain)?;
        a.check_batch(self.role(0), c)?;
        b.check_batch(self.role(1), c)?;
        Ok([m, n, k])
    }

    /// A wrong size often comes of a batch that was given as one item.
    #[cold]
    fn explain(&self, error: Error, batch_ranks: [usize; 3]) -> Error {
        match batch_ranks.iter().position(|&rank| rank == 0).filter(|_| batch_ranks != [0; 3]) {
            Some(lone) => error.with_hint(format_args!(
                "{} has no batch axes, so it is one item",
                self.operands[lone]
            )),
            None => error,
        }
    }
}
