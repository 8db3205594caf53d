//! Fetching the next block's arguments while this block runs.
//!
//! A core only gets the memory's bandwidth if it keeps asking. So each part of a block's work fetches a share of the
//! bytes in proportion to its cost: gathers, scatters and reductions here, and generated code in `jit/prefetch.rs`.

use std::ops::Range;

use super::layout::{LINE, Layout, Share};
use super::phases::{Phase, Transfer, Work};
use crate::backend::cpu::limits;
use crate::backend::cpu::simd::prefetch_far;

/// Gives gathers, scatters and planes their shares of the largest port, and returns the rest. Vectors have so many lanes.
pub(super) fn share_out(layout: &Layout, width: usize, phases: &mut [Phase]) -> Vec<Share> {
    let whole = |&(port, bytes)| Share { cursor: layout.cursor_of(port), bytes: 0..bytes };
    let mut rest = Vec::from_iter(layout.fetched.iter().map(whole));
    let total: usize = rest.iter().map(|share| share.bytes.len()).sum();
    let cost = layout.cost(width);
    if layout.lanes > limits::BLOCK_LANES {
        among_reductions(phases, &mut rest);
        return rest;
    }
    let Some(Share { cursor, bytes: left }) = rest.iter_mut().max_by_key(|share| share.bytes.len())
    else {
        return rest;
    };
    for phase in phases {
        let len = left.len().min((total as f64 * phase.cost as f64 / cost as f64) as usize);
        // Scatters come last, so the bytes are asked for roughly in order.
        let bytes = match phase.work {
            Work::Read(Transfer { port, .. }) | Work::Write(Transfer { port, .. })
                if !layout.is_indexed(port) =>
            {
                continue;
            }
            Work::Compute(_) | Work::Reduce { .. } | Work::Call { .. } => continue,
            Work::Write(_) => {
                left.end -= len;
                left.end..left.end + len
            }
            Work::Read(_) | Work::Planes { .. } => {
                left.start += len;
                left.start - len..left.start
            }
        };
        phase.share = Some(Share { cursor: *cursor, bytes });
    }
    rest
}

/// Most of the work of a light chain is in its reductions, which take the ports in turn.
fn among_reductions(phases: &mut [Phase], rest: &mut [Share]) {
    let mut reductions =
        Vec::from_iter(phases.iter_mut().filter(|phase| matches!(phase.work, Work::Reduce { .. })));
    let ports = rest.len();
    for (number, Share { cursor, bytes }) in rest.iter_mut().enumerate() {
        let takers = Vec::from_iter(reductions.iter_mut().skip(number).step_by(ports));
        let len = bytes.len().div_ceil(takers.len().max(1));
        for phase in takers {
            let own = bytes.start..bytes.end.min(bytes.start + len);
            bytes.start = own.end;
            phase.share = Some(Share { cursor: *cursor, bytes: own });
        }
    }
}

/// A share that is fetched in equal parts, one in each turn of a loop.
#[derive(Clone, Copy)]
pub(super) struct Ahead {
    next: *const u8,
    bytes: usize,
}

impl Ahead {
    pub(super) const NOTHING: Self = Self { next: std::ptr::null(), bytes: 0 };

    pub(super) fn new(cursor: *const u8, share: &Range<usize>) -> Self {
        Self { next: cursor.wrapping_add(share.start), bytes: share.len() }
    }

    #[inline]
    pub(super) fn in_turns(self, turns: usize) -> Self {
        Self { bytes: self.bytes.div_ceil(turns.max(1)), ..self }
    }

    /// Leaves one turn to someone else, who is given its start.
    #[inline]
    pub(super) fn pass_on(&mut self) -> *const u8 {
        let start = self.next;
        self.next = start.wrapping_add(self.bytes);
        start
    }

    /// The same, as a share of its own.
    #[inline]
    pub(super) fn split_off(&mut self) -> Self {
        Self { next: self.pass_on(), ..*self }
    }

    #[inline(always)]
    pub(super) fn turn(&mut self) {
        let (start, mut done) = (self.pass_on(), 0);
        while done < self.bytes {
            prefetch_far(start.wrapping_add(done));
            done += LINE;
        }
    }
}
