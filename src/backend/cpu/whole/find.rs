//! Compaction in two passes. The first makes a bit for each value and counts those of each block, and the second lists them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Strand;
use crate::argument::AnyView;
use crate::backend::Interval;
use crate::backend::cpu::Cpu;
use crate::error::Result;
use crate::reducer::Ordered;
use crate::scalar::Element;
use crate::view::{Host, host_vec};

const WORD: usize = u64::BITS as usize;
/// The words of a block.
const WORDS: usize = 64;
const BLOCK: usize = WORD * WORDS;

struct Block {
    flags: [AtomicU64; WORDS],
    /// The count of its flags, and after the first pass that of all earlier blocks' flags.
    count: AtomicU64,
}

impl Cpu {
    /// Returns the count, and writes nothing if that is more than the places have room for.
    ///
    /// # Safety
    /// The views must be live vectors of these types, and nothing else using the second, whose type must have every place.
    pub(crate) unsafe fn find<T: Element + Ordered, I: Element + TryFrom<usize>>(
        &self,
        [values, places]: [AnyView<Host>; 2],
        interval: Interval<T>,
    ) -> Result<usize> {
        let (values, places) = (Strand::<T>::of(values), Strand::<I>::of(places));
        let mut blocks = host_vec(values.len.div_ceil(BLOCK))?;
        blocks.resize_with(values.len.div_ceil(BLOCK), || Block {
            flags: [const { AtomicU64::new(0) }; WORDS],
            count: AtomicU64::new(0),
        });
        self.share_out(blocks.len(), BLOCK, |numbers| {
            for (block, start) in numbers.map(|number| (&blocks[number], number * BLOCK)) {
                self.vectorise(
                    #[inline(always)]
                    || match values.with_stride(1) {
                        // SAFETY: the values are live.
                        Some(values) => unsafe { block.flag(start, values, interval) },
                        // SAFETY: the values are live, whatever their stride.
                        None => unsafe { block.flag(start, values, interval) },
                    },
                )
            }
        });
        let count = blocks
            .iter_mut()
            .fold(0, |before, block| before + std::mem::replace(block.count.get_mut(), before))
            as usize;
        if count <= places.len {
            self.share_out(blocks.len(), BLOCK, |numbers| {
                // SAFETY: the counts give each block its own part of the places, which have room for all.
                numbers.for_each(|number| unsafe { blocks[number].list(number * BLOCK, places) })
            });
        }
        Ok(count)
    }
}

impl Block {
    /// # Safety
    /// The values must be live.
    #[inline(always)]
    unsafe fn flag<T: Ordered>(&self, start: usize, values: Strand<T>, interval: Interval<T>) {
        let mut count = 0;
        for (word, first) in self.flags.iter().zip((start..values.len).step_by(WORD)) {
            (0..size_of::<T>())
                .for_each(|line| values.fetch_ahead(first + line * WORD / size_of::<T>()));
            // SAFETY: the bits end where the values do.
            let bit =
                |k: usize| u64::from(interval.contains(unsafe { values.get(first + k) })) << k;
            let flags = match values.len - first {
                // It is the same, but becomes vector code.
                WORD.. => (0..WORD).fold(0, |flags, k| flags | bit(k)),
                left => (0..left).fold(0, |flags, k| flags | bit(k)),
            };
            word.store(flags, Relaxed);
            count += u64::from(flags.count_ones());
        }
        self.count.store(count, Relaxed);
    }

    /// # Safety
    /// Its part of the places must be live, and this thread's own.
    unsafe fn list<I: Element + TryFrom<usize>>(&self, start: usize, places: Strand<I>) {
        let mut next = self.count.load(Relaxed) as usize;
        for (word, first) in self.flags.iter().zip((start..).step_by(WORD)) {
            let mut flags = word.load(Relaxed);
            while flags != 0 {
                let place = I::try_from(first + flags.trailing_zeros() as usize);
                // SAFETY: there is one write for each flag, so `next` stays in this part of the places, which is this thread's own.
                unsafe { places.set(next, place.unwrap_or_default()) };
                (next, flags) = (next + 1, flags & (flags - 1));
            }
        }
    }
}
