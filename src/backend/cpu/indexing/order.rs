//! Working out a [`ScatterOrder`].
//!
//! Each thread owns a range of the targets, and looks through the indices for those. So it meets the entries of a target
//! in order, and needs no atomic operation.

use std::ops::Range;

use super::{CYCLES, PIECE, in_parallel, parts};
use crate::backend::{Cpu, Executor};
use crate::error::Result;
use crate::indices::{HUB, SKIP, ScatterOrder, slot_of};
use crate::view::{Dynamic, Layout, host_zeros};

/// For a target: its first position, its number of entries, and how many of those are in later chunks.
type Tally = [u32; 3];

/// A granule has about this many positions, so that its targets stay in the first cache. A map has no fewer granules
/// than this unless they are single items, so that many threads can share them.
const GRANULE_POSITIONS: usize = 1 << 13;
const GRANULES: usize = 64;

/// The order for `indices` into so many `targets`, whose items are those of `layout`.
///
/// A chunk has so many items. With `None` it is everything on the host, and one position on a device.
pub(crate) fn scatter_order<E: Executor>(
    exec: &E,
    indices: &[u32],
    layout: &Layout<Dynamic>,
    targets: usize,
    chunk: Option<usize>,
) -> Result<ScatterOrder<E::Memory>> {
    let (is_host, cpu) = (exec.host().is_some(), &exec.host().unwrap_or_default());
    let entries = layout.item_axes().iter().map(|axis| axis.len).product::<usize>().max(1);
    let granule = 1 << (GRANULE_POSITIONS.min(indices.len() / GRANULES) / entries).max(1).ilog2();
    let chunk = chunk.map_or(if is_host { usize::MAX } else { 1 }, |items| items * entries);
    let survey = Survey::new(cpu, indices, targets, chunk, is_host.then_some(granule * entries));
    let mut tallies = host_zeros(3 * targets)?;
    let tallies = tallies.as_chunks_mut().0;
    let sizes = survey.tally(tallies);

    let total = |of: fn(&Sizes) -> usize| sizes.iter().map(of).sum::<usize>();
    let (awaited, waiting) = (total(|own| own.awaited), total(|own| own.waiting));
    let lens = [
        if is_host && waiting == 0 { 0 } else { 2 * (indices.len() / 32 + 1) },
        awaited + total(|own| own.unnamed),
        awaited + 1,
        waiting,
        2 * total(|own| own.runs),
        if is_host { indices.len().div_ceil(granule * entries) + 1 } else { 0 },
    ];
    let mut words = host_zeros(lens.iter().sum())?;
    let [marks, targets, starts, slots, runs, run_starts] =
        Vec::from_iter(parts(&mut words, lens.into_iter())).try_into().expect("there are six");
    survey.mark(tallies, marks);
    survey.list_runs(tallies, runs, run_starts);
    survey.list_slots(tallies, &sizes, marks, [targets, starts, slots]);

    let mut end = 0;
    let [marks, targets, starts, slots, runs, run_starts] = lens.map(|len| {
        end += len;
        end - len..end
    });
    Ok(ScatterOrder {
        words: exec.adopt(words)?,
        marks,
        targets,
        starts,
        slots,
        runs,
        run_starts,
        granule,
    })
}

/// What one thread's range of targets adds to the sections.
#[derive(Clone, Copy, Default)]
struct Sizes {
    awaited: usize,
    unnamed: usize,
    waiting: usize,
    runs: usize,
}

struct Survey<'a> {
    cpu: &'a Cpu,
    indices: &'a [u32],
    /// The targets that each piece of the indices lies within.
    spans: Vec<Range<usize>>,
    /// The targets of one thread.
    share: usize,
    /// The positions of a chunk, and of a granule if runs are wanted.
    chunk: u32,
    granule: Option<u32>,
}

fn is_hub([_, count, _]: Tally) -> bool {
    count as usize > HUB
}

fn waiting(tally @ [_, count, later]: Tally) -> usize {
    (if is_hub(tally) { count } else { later }) as usize
}

impl<'a> Survey<'a> {
    fn new(
        cpu: &'a Cpu,
        indices: &'a [u32],
        targets: usize,
        chunk: usize,
        granule: Option<usize>,
    ) -> Self {
        let mut spans = vec![0..0; indices.len().div_ceil(PIECE)];
        in_parallel(
            cpu,
            indices.len(),
            spans.iter_mut().zip(indices.chunks(PIECE)),
            |(span, piece)| {
                // Adding 1 takes `SKIP` to 0.
                let widen =
                    |(start, end): (u32, u32), &x: &u32| (start.min(x), end.max(x.wrapping_add(1)));
                let (start, end) = piece.iter().fold((SKIP, 0), widen);
                *span = start as usize..end as usize;
            },
        );
        let share = targets.div_ceil(cpu.threads_for(indices.len(), CYCLES)).max(1);
        let narrow = |len: usize| u32::try_from(len).unwrap_or(u32::MAX);
        Self { cpu, indices, spans, share, chunk: narrow(chunk), granule: granule.map(narrow) }
    }

    /// Whether `position` is in a later chunk than `first`.
    #[inline]
    fn is_later(&self, position: usize, first: u32) -> bool {
        match self.chunk {
            1 => first < position as u32,
            u32::MAX => false,
            chunk => first < position as u32 / chunk * chunk,
        }
    }

    /// Calls `visit` in order with each position whose target has one of a thread's tallies, and with that tally.
    #[inline]
    fn each_entry(
        &self,
        thread: usize,
        own: &mut [Tally],
        mut visit: impl FnMut(usize, &mut Tally),
    ) {
        let start = thread * self.share;
        for (number, (span, piece)) in self.spans.iter().zip(self.indices.chunks(PIECE)).enumerate()
        {
            if span.start < start + own.len() && start < span.end {
                for (at, &index) in piece.iter().enumerate() {
                    if let Some(tally) = own.get_mut((index as usize).wrapping_sub(start)) {
                        visit(number * PIECE + at, tally);
                    }
                }
            }
        }
    }

    /// Calls `visit` with the granule and the targets of each run among a thread's tallies.
    fn each_run(&self, thread: usize, own: &[Tally], mut visit: impl FnMut(usize, Range<usize>)) {
        let (Some(len), mut start) = (self.granule, thread * self.share) else { return };
        let granule =
            |&tally @ [first, count, _]: &Tally| (count > 0 && !is_hub(tally)).then(|| first / len);
        for run in own.chunk_by(|a, b| granule(a) == granule(b)) {
            granule(&run[0])
                .into_iter()
                .for_each(|own| visit(own as usize, start..start + run.len()));
            start += run.len();
        }
    }

    fn tally(&self, tallies: &mut [Tally]) -> Vec<Sizes> {
        let mut sizes = vec![Sizes::default(); tallies.len().div_ceil(self.share)];
        let shares = tallies.chunks_mut(self.share).zip(&mut sizes).enumerate();
        in_parallel(self.cpu, self.indices.len(), shares, |(thread, (own, result))| {
            self.each_entry(thread, own, |position, [first, count, later]| {
                *first = if *count == 0 { position as u32 } else { *first };
                *count += 1;
                *later += u32::from(self.is_later(position, *first));
            });
            let mut sizes = Sizes::default();
            for &tally @ [_, count, _] in &*own {
                sizes.unnamed += usize::from(count == 0);
                sizes.awaited += usize::from(waiting(tally) > 0);
                sizes.waiting += waiting(tally);
            }
            self.each_run(thread, own, |_, _| sizes.runs += 1);
            *result = sizes;
        });
        sizes
    }

    fn mark(&self, tallies: &[Tally], marks: &mut [u32]) {
        let marks = marks.as_chunks_mut::<2>().0;
        let pieces = marks.chunks_mut(PIECE / 32).zip(self.indices.chunks(PIECE)).enumerate();
        in_parallel(self.cpu, self.indices.len(), pieces, |(number, (marks, piece))| {
            for (at, &index) in piece.iter().enumerate() {
                let waits =
                    |&tally: &Tally| is_hub(tally) | self.is_later(number * PIECE + at, tally[0]);
                marks[at / 32][0] |=
                    u32::from(tallies.get(index as usize).is_some_and(waits)) << (at % 32);
            }
        });
        let mut total = 0;
        for [bits, before] in marks {
            (*before, total) = (total, total + bits.count_ones());
        }
    }

    /// A counting sort by granule. Each start is first its granule's end, and moves down as that is filled.
    fn list_runs(&self, tallies: &[Tally], runs: &mut [u32], starts: &mut [u32]) {
        let shares = || tallies.chunks(self.share).enumerate();
        shares().for_each(|(thread, own)| {
            self.each_run(thread, own, |granule, _| starts[granule] += 1)
        });
        (1..starts.len()).for_each(|granule| starts[granule] += starts[granule - 1]);
        for (thread, own) in shares() {
            self.each_run(thread, own, |granule, run| {
                starts[granule] -= 1;
                runs.as_chunks_mut().0[starts[granule] as usize] =
                    [run.start as u32, run.len() as u32];
            });
        }
    }

    /// It spoils the tallies.
    fn list_slots(
        &self,
        tallies: &mut [Tally],
        sizes: &[Sizes],
        marks: &[u32],
        [targets, starts, slots]: [&mut [u32]; 3],
    ) {
        starts[starts.len() - 1] = slots.len() as u32;
        let (awaited, unnamed) = targets.split_at_mut(starts.len() - 1);
        let split = |words, of: fn(&Sizes) -> usize| parts(words, sizes.iter().map(of));
        let lists = split(awaited, |own| own.awaited).zip(split(starts, |own| own.awaited));
        let others = split(unnamed, |own| own.unnamed).zip(split(slots, |own| own.waiting));
        let shares = tallies.chunks_mut(self.share).zip(lists.zip(others)).enumerate();
        in_parallel(self.cpu, self.indices.len(), shares, |(thread, (own, (lists, others)))| {
            let before: usize = sizes[..thread].iter().map(|earlier| earlier.waiting).sum();
            let (mut lists, (unnamed, slots)) = (lists.0.iter_mut().zip(lists.1), others);
            let (mut unnamed, mut used) = (unnamed.iter_mut(), 0);
            for (target, tally) in (thread * self.share..).zip(&mut *own) {
                if tally[1] == 0 {
                    *unnamed.next().expect("it was counted") = target as u32;
                } else if let len @ 1.. = waiting(*tally) {
                    let (listed, start) = lists.next().expect("it was counted");
                    (*listed, *start) = (target as u32, (before + used) as u32);
                    // From here on, this is where its next slot goes.
                    (tally[2], used) = (used as u32, used + len);
                }
            }
            if used > 0 {
                self.each_entry(thread, own, |position, [_, _, next]| {
                    if let (true, slot) = slot_of(marks, position) {
                        slots[*next as usize] = slot as u32;
                        *next += 1;
                    }
                });
            }
        });
    }
}
