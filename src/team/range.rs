//! Loops, reductions and scans over a range of indices.

use std::ops::Range;
use std::sync::Mutex;

use super::items::{Items, Locals, share};
use crate::error::{Result, ensure};
use crate::reducer::{Reducer, Scan, tree};
use crate::{Cpu, Schedule};

/// A `RangePolicy` is a range of indices, together with how threads share it. A plain `begin..end` converts to one.
///
/// Neither the schedule nor the chunk size changes a bit of any result.
///
/// ```
/// use teamblas::{Cpu, RangePolicy, Schedule, Sum, parallel_reduce};
///
/// let policy = RangePolicy::new(0..100).schedule(Schedule::Dynamic).chunk(16);
/// assert_eq!(parallel_reduce(&Cpu::new(), policy, Sum, |i| i), 4950);
/// ```
#[derive(Clone, Debug)]
pub struct RangePolicy {
    range: Range<usize>,
    schedule: Schedule,
    chunk: Option<usize>,
}

/// With no chunk size given, a dynamic schedule makes about this many for each thread.
const CHUNKS_PER_THREAD: usize = 64;
/// A reduction keeps one result for each chunk, so it makes no more than this many.
const MAX_PARTIAL_RESULTS: usize = 1 << 14;
/// A scan runs through blocks of this many values in order.
const SCAN_BLOCK: usize = 256;

impl RangePolicy {
    /// Makes a policy that gives each thread one contiguous part of `range`.
    pub fn new(range: Range<usize>) -> Self {
        Self { range, schedule: Schedule::Static, chunk: None }
    }

    /// Sets how chunks are dealt to threads. The default is [`Schedule::Static`].
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Sets how many indices a thread takes at a time; 0 leaves it to the schedule. A range of one chunk runs on the calling
    /// thread. Reductions and scans may round it up.
    pub fn chunk(self, chunk: usize) -> Self {
        Self { chunk: Some(chunk).filter(|&chunk| chunk > 0), ..self }
    }

    fn chunk_for(&self, workers: usize) -> usize {
        let chunks =
            if self.schedule == Schedule::Static { workers } else { workers * CHUNKS_PER_THREAD };
        self.chunk.unwrap_or(self.range.len().div_ceil(chunks)).clamp(1, self.range.len().max(1))
    }

    /// How many of `workers` threads could have a chunk.
    pub(super) fn busy(&self, workers: usize) -> usize {
        workers.min(self.range.len().div_ceil(self.chunk.unwrap_or(1)))
    }

    /// Calls `work` on each of up to `workers` threads, with that thread's chunks.
    pub(super) fn deal(
        &self,
        cpu: &Cpu,
        workers: usize,
        work: &(dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync),
    ) {
        let (size, Range { start, end }) = (self.chunk_for(workers), self.range.clone());
        let chunk = |i: usize| start + i * size..end.min((start + i * size).saturating_add(size));
        cpu.deal(workers, self.range.len().div_ceil(size), self.schedule, &|tasks| {
            work(&mut tasks.map(chunk))
        });
    }
}

impl From<Range<usize>> for RangePolicy {
    fn from(range: Range<usize>) -> Self {
        Self::new(range)
    }
}

/// Calls `body` in parallel for each index of a range, with that index's part of `items`. [`Items`] says how the data is
/// dealt out.
///
/// # Errors
/// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if a member of `items` has fewer parts than the range's end,
/// and with [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room for even one thread's scratch. Nothing has
/// then run.
///
/// # Example
/// ```
/// use teamblas::{Cpu, parallel_for};
///
/// let (x, mut y) = ([1.0, 2.0, 3.0, 4.0], [0.0; 4]);
/// parallel_for(&Cpu::new(), 1..4, &mut y[..], |i, y| *y = x[i] - x[i - 1])?;
/// assert_eq!(y, [0.0, 1.0, 1.0, 1.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub fn parallel_for<I: Items>(
    cpu: &Cpu,
    policy: impl Into<RangePolicy>,
    items: I,
    body: impl Fn(usize, I::Item<'_>) + Sync,
) -> Result<()> {
    let policy = policy.into();
    let end = if policy.range.is_empty() { 0 } else { policy.range.end };
    let shared =
        share("parallel_for", items, format_args!("at least {end}"), |count| count >= end)?;
    let (locals, workers) = Locals::new(policy.busy(cpu.threads()), || I::local(&shared))?;
    policy.deal(cpu, workers, &|chunks| {
        let mut local = locals.take();
        chunks.for_each(|chunk| {
            // SAFETY: the chunks are disjoint, and end within every member.
            chunk.for_each(|index| body(index, unsafe { I::item(&shared, &mut local, index) }))
        })
    });
    Ok(())
}

/// Combines `value(i)` over a range in parallel, pairwise. The bits are the same for every thread count, and an empty range
/// gives the reducer's identity.
///
/// ```
/// use teamblas::{Cpu, Max, MinLoc, Sum, parallel_reduce};
///
/// let x = [3.0, -1.0, 4.0];
/// let all = parallel_reduce(&Cpu::new(), 0..3, (Sum, Max, MinLoc), |i| (x[i], x[i], (x[i], i)));
/// assert_eq!(all, (6.0, 4.0, (-1.0, 1)));
/// ```
pub fn parallel_reduce<T: Send>(
    cpu: &Cpu,
    policy: impl Into<RangePolicy>,
    reducer: impl Reducer<T>,
    value: impl Fn(usize) -> T + Sync,
) -> T {
    let (policy, workers) = (policy.into(), cpu.threads());
    let (start, len) = (policy.range.start, policy.range.len());
    // Rounding to a power of two could leave half the threads idle, unless each has several chunks.
    let wanted =
        policy.chunk.unwrap_or(policy.chunk_for(workers) / 8).max(len / MAX_PARTIAL_RESULTS);
    let size = wanted.checked_next_power_of_two().unwrap_or(usize::MAX);
    if workers == 1 || size >= len {
        return tree(policy.range, &reducer, &mut &value);
    }
    let mut partial: Vec<_> = (0..len.div_ceil(size)).map(|_| Mutex::new(None)).collect();
    policy.chunk(size).deal(cpu, workers, &|chunks| {
        for chunk in chunks {
            let slot = &partial[(chunk.start - start) / size];
            *slot.lock().expect("it is locked once") = Some(tree(chunk, &reducer, &mut &value));
        }
    });
    let count = partial.len();
    tree(0..count, &reducer, &mut |i| {
        partial[i].get_mut().ok().and_then(Option::take).expect("every chunk ran")
    })
}

/// Writes to `output[i]` the values of the range up to `i`, combined, and returns the total.
///
/// `value` is called once for each index. The bits are the same for every thread count.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) if `output` is shorter than the range's end. Nothing has then run.
///
/// # Example
/// ```
/// use teamblas::{Cpu, Scan, Sum, parallel_scan};
///
/// let (lengths, mut starts) = ([2, 0, 3], [0; 3]);
/// let total = parallel_scan(&Cpu::new(), 0..3, Sum, Scan::Exclusive, &mut starts, |i| lengths[i])?;
/// assert_eq!((starts, total), ([0, 2, 2], 5));
/// # Ok::<(), teamblas::Error>(())
/// ```
pub fn parallel_scan<T: Clone + Send + Sync>(
    cpu: &Cpu,
    policy: impl Into<RangePolicy>,
    reducer: impl Reducer<T>,
    kind: Scan,
    output: &mut [T],
    value: impl Fn(usize) -> T + Sync,
) -> Result<T> {
    let (policy, found) = (policy.into(), output.len());
    let Range { start, end } = policy.range;
    if start >= end {
        return Ok(reducer.identity());
    }
    ensure!(
        end <= found,
        Shape,
        "parallel_scan: expected an output of at least {end} elements, found {found}"
    );
    scan(cpu, &policy, &reducer, kind, &mut output[start..end], &|i| value(start + i))
}

/// Scans each block, then the blocks' totals, and then adds to each block what came before it.
fn scan<T: Clone + Send + Sync>(
    cpu: &Cpu,
    policy: &RangePolicy,
    reducer: &impl Reducer<T>,
    kind: Scan,
    output: &mut [T],
    value: &(impl Fn(usize) -> T + Sync),
) -> Result<T> {
    let mut blocks: Vec<_> =
        output.chunks_mut(SCAN_BLOCK).map(|block| (block, reducer.identity())).collect();
    let by_block = RangePolicy {
        range: 0..blocks.len(),
        chunk: policy.chunk.map(|chunk| chunk.div_ceil(SCAN_BLOCK)),
        ..*policy
    };
    parallel_for(cpu, by_block.clone(), &mut blocks[..], |b, (block, total)| {
        let mut running = reducer.identity();
        for (i, entry) in block.iter_mut().enumerate() {
            let next = reducer.combine(running.clone(), value(b * SCAN_BLOCK + i));
            let before = std::mem::replace(&mut running, next);
            *entry = if kind == Scan::Inclusive { running.clone() } else { before };
        }
        *total = running;
    })?;
    if let [(_, total)] = &blocks[..] {
        return Ok(total.clone());
    }
    let mut before = vec![reducer.identity(); blocks.len()];
    // Through `dyn`, so that the recursion makes no new type at each level.
    let total_of: &(dyn Fn(usize) -> T + Sync) = &|b| blocks[b].1.clone();
    let total = scan(cpu, &by_block, reducer, Scan::Exclusive, &mut before, &total_of)?;
    parallel_for(cpu, by_block, &mut blocks[..], |b, (block, _)| {
        block
            .iter_mut()
            .for_each(|entry| *entry = reducer.combine(before[b].clone(), entry.clone()))
    })?;
    Ok(total)
}
