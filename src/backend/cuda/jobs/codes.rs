//! The failures of one run, on the device.

use std::sync::{Mutex, PoisonError};

use super::super::memory::Allocation;
use super::super::{Cuda, Device, graph};
use crate::backend::{Executor, Failure};
use crate::error::Result;
use crate::view::{Memory, host_vec};

/// A word that says whether any item failed, and then one for each item. A word only counts if its high
/// half is the number of this run, so a buffer is used again without being cleared.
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
    /// A graph writes it again at each launch, so no other run may have it.
    is_captured: bool,
}

impl Codes {
    pub(in crate::backend::cuda) fn new(cuda: &Cuda, count: usize) -> Result<Self> {
        let is_captured = graph::is_capturing();
        let spare = cuda
            .0
            .spare_codes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take_if(|_| !is_captured);
        let buffer = match spare.filter(|spare| spare.room >= count && spare.run < u32::MAX) {
            Some(spare) => Buffer { run: spare.run + 1, ..spare },
            None => Buffer { words: cuda.zeros::<u64>(count + 1)?, room: count, run: 1 },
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
    pub(in crate::backend) fn arguments(&self) -> Result<[crate::Argument<'_, Device>; 2]> {
        Ok([self.buffer().span::<u64>(0, 1 + self.count, false)?, u64::from(self.own().run).into()])
    }

    pub(in crate::backend) fn failures(&self) -> Result<Vec<Failure>> {
        let first = |len: usize| {
            let mut words = host_vec::<u64>(len)?;
            words.resize(len, 0);
            // SAFETY: the buffer has that many words.
            unsafe { Device::download(self.buffer(), &mut words) }.map(|()| words)
        };
        let counts = |word: &u64| word >> 32 == u64::from(self.own().run);
        let words = if counts(&first(1)?[0]) { first(1 + self.count)? } else { Vec::new() };
        let failed = words.iter().skip(1).enumerate().filter(|(_, word)| counts(word));
        Ok(failed.map(|(item, &word)| Failure { item, code: word as u32 }).collect())
    }
}

impl Drop for Codes {
    fn drop(&mut self) {
        if !self.is_captured {
            *self.cuda.0.spare_codes.lock().unwrap_or_else(PoisonError::into_inner) =
                self.buffer.take();
        }
    }
}
