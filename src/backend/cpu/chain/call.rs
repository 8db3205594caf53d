//! A call of a batch routine on one block of items.

use super::layout::Layout;
use crate::backend::FailureLog;
use crate::backend::cpu::routines::Batch;
use crate::backend::cpu::{Cpu, limits};
use crate::ir::loops::Address;
use crate::ir::{Call, Float};

/// The workspace that the routine needs for a block.
pub(super) fn workspace_bytes(call: &Call, layout: &Layout) -> usize {
    let (job, starts) =
        call.job(layout.loops.scalar, std::ptr::null_mut(), layout.lanes, layout.lanes);
    Batch::uniform(&job, starts).workspace_bytes()
}

/// The buffer of a call in scratch, for a block of `count` items.
///
/// The routine wants the parts of each complex number side by side, where nests have each part in a row of its own.
pub(super) struct Value<'a, R> {
    pub(super) first: *mut R,
    pub(super) layout: &'a Layout,
    pub(super) count: usize,
}

impl<R: Float> Value<'_, R> {
    fn parts(&self) -> usize {
        self.layout.loops.scalar.parts()
    }

    /// Copies in the operands, as the routine wants them.
    ///
    /// # Safety
    /// The buffer must be this thread's own. The operands must be placed and verified, and `start_of` must give the
    /// start of each region.
    pub(super) unsafe fn gather(
        &self,
        call: &Call,
        operands: &[Address],
        start_of: &dyn Fn(usize) -> *mut R,
    ) {
        let (parts, lanes, mut number) = (self.parts(), self.layout.lanes, 0);
        for (&[rows, cols], operands) in call.pieces.iter().zip(operands.chunks(parts)) {
            for (part, Address { buffer, offset, strides }) in operands.iter().enumerate() {
                let (start, step) = (start_of(*buffer), strides.get(2).copied().unwrap_or(0));
                for (entry, (i, j)) in
                    (0..rows).flat_map(|i| (0..cols).map(move |j| (i, j))).enumerate()
                {
                    // SAFETY: the entry is within its operand, and the number within the buffer, which lies apart.
                    unsafe {
                        let from = start.add(offset + i * strides[0] + j * strides[1]);
                        let to = self.first.add((number + entry) * lanes * parts + part);
                        match (parts, step) {
                            (1, 1) => to.copy_from_nonoverlapping(from, self.count),
                            _ => (0..self.count)
                                .for_each(|lane| *to.add(lane * parts) = *from.add(lane * step)),
                        }
                    }
                }
            }
            number += rows * cols;
        }
    }

    /// Runs the routine, and leaves its results and codes as nests want them.
    ///
    /// # Safety
    /// The operands must have been gathered. `space` must begin on a cache line, and have [`workspace_bytes`].
    pub(super) unsafe fn solve(&self, call: &Call, cpu: &Cpu, space: &mut [u8]) {
        let (lanes, log) = (self.layout.lanes, FailureLog::new(self.count));
        let (job, starts) =
            call.job(self.layout.loops.scalar, self.first.cast(), lanes, self.count);
        // SAFETY: the job lies within the buffer, which has this length.
        let value = unsafe {
            Batch::uniform(&job, starts).run(cpu, 0..self.count, space, &log);
            std::slice::from_raw_parts_mut(self.first, (call.len() + 1) * self.parts() * lanes)
        };
        let (numbers, codes) = value.split_at_mut(call.len() * self.parts() * lanes);
        if self.parts() == 2 && lanes > 1 {
            let mut copy = [R::zero(); 2 * limits::BLOCK_LANES];
            for rows in numbers.chunks_exact_mut(2 * lanes) {
                copy[..2 * lanes].copy_from_slice(rows);
                (0..lanes).for_each(|lane| {
                    (rows[lane], rows[lanes + lane]) = (copy[2 * lane], copy[2 * lane + 1])
                });
            }
        }
        codes.fill(R::zero());
        let failures = log.into_status().failures().expect("a block's failures take a few bytes");
        failures.iter().for_each(|failure| codes[failure.item] = R::of(failure.code.into()));
    }
}
