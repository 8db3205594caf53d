//! Fetching the next block's arguments while this block runs.
//!
//! A core only gets the memory's bandwidth if it keeps asking. So each part of a block's work fetches a share of the
//! bytes in proportion to its cost: gathers and scatters here, and generated code in `jit/prefetch.rs`.

use std::ops::Range;

use super::layout::{LINE, Layout};
use crate::backend::cpu::simd::prefetch_far;
use crate::ir::Port;
use crate::ir::loops::Stage;

/// Bytes from a port's cursor.
pub(super) type Share = (Port, Range<usize>);

/// The shares of generated code, and that of each port that goes through an index map. Vectors have so many lanes.
pub(super) fn shares(layout: &Layout, width: usize) -> (Vec<Share>, Vec<(Port, Share)>) {
    let mut rest = Vec::from_iter(layout.fetched.iter().map(|&(port, bytes)| (port, 0..bytes)));
    let total: usize = layout.fetched.iter().map(|&(_, bytes)| bytes).sum();
    let (cost, mut indexed) = (layout.cost(width), Vec::new());
    let Some((largest, left)) = rest.iter_mut().max_by_key(|(_, bytes)| bytes.len()) else {
        return (rest, indexed);
    };
    for stage in &layout.loops.stages {
        if let &(Stage::Read(port, _) | Stage::Write(port, _)) = stage
            && layout.is_indexed(port)
        {
            let bytes = (total as f64 * layout.cost_of(stage, width) as f64 / cost as f64) as usize;
            // Gathers come early and scatters late, so the bytes are asked for in order.
            let (Range { start, end }, bytes) = (left.clone(), bytes.min(left.len()));
            let (own, others) = match stage {
                Stage::Read(..) => (start..start + bytes, start + bytes..end),
                _ => (end - bytes..end, start..end - bytes),
            };
            *left = others;
            indexed.push((port, (*largest, own)));
        }
    }
    (rest, indexed)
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

    #[inline(always)]
    pub(super) fn turn(&mut self) {
        let mut done = 0;
        while done < self.bytes {
            prefetch_far(self.next.wrapping_add(done));
            done += LINE;
        }
        self.next = self.next.wrapping_add(self.bytes);
    }
}
