//! The failures of one run, on the device.

use std::sync::{Mutex, PoisonError};

use crate::backend::cuda::memory::Allocation;
use crate::backend::cuda::{Cuda, graph};
use crate::backend::{Executor, Failure};
use crate::error::Result;

/// The low bits of a word, which hold a failure's code. `CODE_BITS` in `kernels-cuda/status.cuh` mirrors it.
const CODE_BITS: u32 = 19;
const LAST_RUN: u32 = u32::MAX >> CODE_BITS;

/// A code is three bits of cause and a position, which is less than the shorter side of a dense item.
pub(super) const MAX_POSITIONS: usize = 1 << (CODE_BITS - 3);
const _: () = assert!(super::MAX_ENTRIES.isqrt() <= MAX_POSITIONS);

/// The most words that one download takes.
const PIECE: usize = 1 << 18;

/// A word that says whether any item failed, and then one for each item. A word only counts if its high
/// bits are the number of this run, so a buffer serves [`LAST_RUN`] runs without being cleared.
#[derive(Debug)]
pub(in crate::backend::cuda) struct Buffer {
    words: Allocation,
    room: usize,
    run: u32,
}

/// The buffer of the last status that was dropped.
pub(in crate::backend::cuda) type Spare = Mutex<Option<Buffer>>;

#[derive(Debug)]
pub(in crate::backend) struct Codes {
    cuda: Cuda,
    /// Present until it is dropped.
    buffer: Option<Buffer>,
    count: usize,
    /// A graph, ours or the application's, clears and writes it at each launch, so no other run may have it.
    is_captured: bool,
}

impl Codes {
    pub(in crate::backend::cuda) fn new(cuda: &Cuda, count: usize) -> Result<Self> {
        let is_captured = graph::is_capturing(&cuda.0.stream)?;
        let spare = cuda
            .0
            .spare_codes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take_if(|_| !is_captured);
        let buffer = match spare.filter(|spare| spare.room >= count && spare.run < LAST_RUN) {
            Some(spare) => Buffer { run: spare.run + 1, ..spare },
            None => Buffer { words: cuda.zeros::<u32>(count + 1)?, room: count, run: 1 },
        };
        Ok(Self { cuda: cuda.clone(), buffer: Some(buffer), count, is_captured })
    }

    fn own(&self) -> &Buffer {
        self.buffer.as_ref().expect("it has not been dropped")
    }

    pub(in crate::backend::cuda) fn buffer(&self) -> &Allocation {
        &self.own().words
    }

    /// The address and the run, for `report` in `kernels-cuda/status.cuh`.
    pub(in crate::backend::cuda) fn words(&self) -> [u64; 2] {
        [self.buffer().address(), self.own().run.into()]
    }

    /// The same for a team kernel.
    #[cfg(feature = "capi")]
    pub(in crate::backend) fn arguments(&self) -> Result<[crate::Argument<'_, crate::Device>; 2]> {
        Ok([self.buffer().span::<u32>(0, 1 + self.count, false)?, u64::from(self.own().run).into()])
    }

    /// Waits for the run, and gives each failure to `visit` in order of the items. It stops at an error of `visit`.
    pub(in crate::backend) fn for_each_failure(
        &self,
        mut visit: impl FnMut(Failure) -> Result<()>,
    ) -> Result<()> {
        let counts = |word: u32| word >> CODE_BITS == self.own().run;
        let mut any = [0];
        // SAFETY: the buffer starts with that word.
        unsafe { self.buffer().download(0, &mut any) }?;
        if !counts(any[0]) {
            return Ok(());
        }
        let mut words = vec![0; self.count.min(PIECE)];
        for first in (0..self.count).step_by(PIECE) {
            let words = &mut words[..PIECE.min(self.count - first)];
            // SAFETY: after its first word, the buffer has one for each item.
            unsafe { self.buffer().download(1 + first, words) }?;
            for (item, &word) in (first..).zip(&*words).filter(|&(_, &word)| counts(word)) {
                visit(Failure { item, code: word % (1 << CODE_BITS) })?;
            }
        }
        Ok(())
    }
}

impl Drop for Codes {
    fn drop(&mut self) {
        if !self.is_captured && self.buffer().outlive_the_call().is_ok() {
            *self.cuda.0.spare_codes.lock().unwrap_or_else(PoisonError::into_inner) =
                self.buffer.take();
        }
    }
}
