//! A run of a chain on its items: the blocks, and the passes over scatters, sparse matrices and reductions that go round them.

use std::ops::Range;
use std::sync::Arc;

use super::indexed::{Field, InOrder, Indexed};
use super::kernel::{BlockKernel, Worker};
use super::scatter;
use super::threads::{Stream, share_out};
use super::totals::Partials;
use super::transfer::Place;
use crate::argument::{Argument, Data};
use crate::backend::Status;
use crate::backend::cpu::workspace::Outcome;
use crate::backend::cpu::{Cpu, limits};
use crate::backend::totals::{Total, wave_of};
use crate::error::Result;
use crate::indices::ScatterOrder;
use crate::ir::{ChainGraph, Float, Kind, Parameter};
use crate::view::{Host, HostBuffer};

/// What a kernel keeps from run to run, so that a run allocates nothing.
#[derive(Default)]
pub(super) struct Kept {
    buffer: Option<HostBuffer<u8>>,
    /// It is empty between runs.
    sinks: Vec<Sink>,
}

/// An argument whose values may wait in the buffer: a scatter in order, or a sparse matrix.
struct Sink {
    argument: usize,
    /// Its part of the buffer, in real numbers.
    room: Range<usize>,
    order: Option<Arc<ScatterOrder<Host>>>,
}

pub(super) struct Run<'a> {
    pub(super) cpu: &'a Cpu,
    pub(super) graph: &'a ChainGraph,
    pub(super) kernel: &'a BlockKernel,
    pub(super) arguments: &'a [Argument<'a, Host>],
}

impl Run<'_> {
    /// # Safety
    /// The kernel must be the graph's, and `R` its real type. The arguments must have been checked against the graph,
    /// for `count` items.
    pub(super) unsafe fn run<R: Float>(&self, count: usize, kept: &mut Kept) -> Result<Status> {
        let Self { cpu, graph, kernel, arguments } = *self;
        let subset = Argument::subset_of(arguments).map(|subset| &subset.items[..]);
        let taken = subset.map_or(count, <[u32]>::len);
        let (lanes, parts) = (kernel.layout.lanes, graph.scalar.parts());
        let totals = || Total::all(graph, arguments);
        let wave = wave_of(graph, arguments, [taken, lanes]);
        let (waves, chunk) = (taken.div_ceil(wave), self.chunk(wave));
        let room_len =
            |total: &Total<Host>| Partials::<R>::room_len(total, waves, wave.div_ceil(lanes));
        let sinks_len = self.find_sinks(chunk, &mut kept.sinks)?;
        let bytes =
            (sinks_len + totals().map(|total| room_len(&total)).sum::<usize>()) * size_of::<R>();
        if kept.buffer.as_ref().map_or(0, |buffer| buffer.as_slice().len()) < bytes {
            kept.buffer = None;
            kept.buffer = Some(HostBuffer::zeros(bytes)?);
        }
        let buffer = kept.buffer.as_mut().map_or(std::ptr::dangling_mut(), |buffer| {
            buffer.as_mut_slice().as_mut_ptr().cast::<R>()
        });
        // SAFETY: the buffer begins on a cache line and has each sink's room, which no block is writing meanwhile.
        let values_of = |sink: &Sink| unsafe {
            std::slice::from_raw_parts(buffer.add(sink.room.start), sink.room.len())
        };
        // Their rooms follow those of the sinks.
        let partials = Vec::from_iter(totals().scan(sinks_len, |used, total| {
            let room = buffer.wrapping_add(std::mem::replace(used, *used + room_len(&total)));
            Some(Partials::new(total, room, waves))
        }));

        for (parameter, argument) in graph.parameters.iter().zip(arguments) {
            if let (
                Kind::Scattered { atomic: true },
                Data::Indexed { vector, map, overwrites: true },
                Some(_),
            ) = (parameter.kind, &argument.data, chunk)
            {
                // SAFETY: it is writable, and fits the map.
                unsafe { scatter::clear(cpu, Field::<R>::new(vector, parts), map.table.targets) };
            }
        }

        let (mut outcome, sinks, chunk) =
            (Outcome::new(count), &kept.sinks, chunk.unwrap_or(taken));
        for start in (0..taken).step_by(wave) {
            let end = taken.min(start + wave);
            let work = |worker: &mut Worker<'_>, chunks: Range<usize>, _: &mut [Stream]| {
                let [first, last] =
                    [chunks.start, chunks.end].map(|own| (start / chunk + own) * chunk);
                let (first, last) = (first.max(start), last.min(end));
                for rank in (first..last).step_by(lanes) {
                    // SAFETY: the arguments and the buffer have these items, and one thread takes a chunk in order.
                    unsafe { kernel.run::<R>(worker, rank..last.min(rank + lanes), subset) };
                }
            };
            let place_of =
                |number: usize| match sinks.binary_search_by_key(&number, |sink| sink.argument) {
                    Ok(at) => {
                        self.place_of(&sinks[at], buffer.wrapping_add(sinks[at].room.start), start)
                    }
                    Err(_) => match &graph.parameters[number] {
                        Parameter { kind: Kind::Reduced(_), .. } => {
                            let at = partials.partition_point(|own| own.total.number < number);
                            Place::Reduced(partials[at].rows(start))
                        }
                        Parameter { stored: Some(_), .. } => Place::converted(&arguments[number]),
                        _ => Place::of(&arguments[number]),
                    },
                };
            let tasks = [
                end.div_ceil(chunk) - start / chunk,
                kernel.cycles * chunk.min(wave).div_ceil(lanes),
            ];
            // SAFETY: the places are those of arguments that have been checked, or of the buffer.
            unsafe { share_out::<R>(cpu, kernel, &place_of, &mut outcome, tasks, &work) }?;
            // SAFETY: each block of the wave has written its row.
            unsafe {
                Partials::end_wave(&partials, cpu, start / wave, (end - start).div_ceil(lanes))
            };

            for sink in sinks {
                if let Data::Sparse(values, sparse) = &arguments[sink.argument].data
                    && (end == taken || end.is_multiple_of(sparse.pattern.wave))
                {
                    let own = start - start % sparse.pattern.wave..end;
                    // SAFETY: the values are writable, and fit the pattern.
                    unsafe {
                        scatter::assemble(
                            cpu,
                            Field::new(values, parts),
                            *sparse,
                            own,
                            values_of(sink),
                        )
                    };
                }
            }
        }
        for sink in sinks {
            if let (Data::Indexed { vector, overwrites, .. }, Some(order)) =
                (&arguments[sink.argument].data, &sink.order)
            {
                // SAFETY: the vector is writable, and fits the map.
                unsafe {
                    scatter::finish(
                        cpu,
                        Field::new(vector, parts),
                        order,
                        values_of(sink),
                        *overwrites,
                    )
                };
            }
        }
        // SAFETY: all waves have ended, `R` is the graph's real type, and the threads are done with the arguments.
        partials.iter().for_each(|own| unsafe { own.finish(parts) });
        kept.sinks.clear();
        outcome.into_status()
    }

    /// The items that a thread takes in order, of a wave of so many, or `None` if one thread takes all.
    ///
    /// The fewer chunks there are, the fewer values of a scatter wait. Without one, a chunk is a block.
    fn chunk(&self, wave: usize) -> Option<usize> {
        let lanes = self.kernel.layout.lanes;
        let threads = self.cpu.threads_for(wave.div_ceil(lanes), self.kernel.cycles);
        let granules =
            self.graph.parameters.iter().zip(self.arguments).filter_map(|(parameter, argument)| {
                let Data::Indexed { map, .. } = &argument.data else { return None };
                (parameter.kind == Kind::Scattered { atomic: false }).then_some(map.order.granule)
            });
        (threads > 1).then(|| match granules.max() {
            Some(granule) => wave
                .div_ceil(threads * limits::CHUNKS_PER_THREAD)
                .next_multiple_of(granule.max(lanes)),
            None => lanes,
        })
    }

    /// Returns the real numbers of all their rooms. One thread has no need of atomics, and scatters in order.
    fn find_sinks(&self, chunk: Option<usize>, sinks: &mut Vec<Sink>) -> Result<usize> {
        let mut used = 0;
        for (number, (parameter, argument)) in
            self.graph.parameters.iter().zip(self.arguments).enumerate()
        {
            let (len, order) = match (parameter.kind, &argument.data) {
                (Kind::Scattered { atomic }, Data::Indexed { vector, map, .. })
                    if !atomic || chunk.is_none() =>
                {
                    let order = scatter::order_for(self.cpu, map, chunk)?;
                    (order.slots.len() * vector.field_axes()[1].len, Some(order))
                }
                (_, Data::Sparse(_, sparse)) => (sparse.pattern.wave_len(), None),
                _ => continue,
            };
            let room = used..used + len * self.graph.scalar.parts();
            used = room.end;
            sinks.push(Sink { argument: number, room, order });
        }
        Ok(used)
    }

    /// Where a sink's values go in a wave from item `start`, if its room is at `room`.
    fn place_of<'s, R>(&'s self, sink: &'s Sink, room: *mut R, start: usize) -> Place<'s> {
        match (&self.arguments[sink.argument].data, &sink.order) {
            (&Data::Indexed { ref vector, map, overwrites }, Some(order)) => {
                let in_order = Some(InOrder { order, waiting: room.cast(), overwrites });
                Place::Indexed(Indexed { vector, table: &map.table, in_order })
            }
            (Data::Sparse(_, sparse), _) => {
                let (pattern, parts) = (sparse.pattern, self.graph.scalar.parts());
                let (len, first) = (pattern.matrix_len(), start - start % pattern.wave);
                Place::Even {
                    first: room.wrapping_sub(first * len * parts).cast(),
                    step: len as isize,
                    conjugated: false,
                }
            }
            _ => unreachable!("nothing else is a sink"),
        }
    }
}
