//! Streaming a batch in host memory through a GPU.

use std::ops::Range;

use super::streamed::{Part, Piece, Streamed};
use crate::argument::AnyView;
use crate::backend::Relay;
use crate::error::{Error, Result, ensure, error};
use crate::view::{Dynamic, Layout};
use crate::{Cpu, Cuda, Device, Executor, Memory};

/// The chunks in flight: one on its way up, one at work and one on its way down.
const LANES: usize = 3;

impl Cuda {
    /// Runs `body` on a batch in host memory, `chunk` items at a time, so that it need not fit on the device. [`Streamed`]
    /// lists what `views` can be.
    ///
    /// `body` gets the range of the first batch axis and those items on the device, and queues work on this
    /// executor. Copies of the chunks before and after overlap that work, unless `body` waits for a result.
    /// It takes three chunks of memory on the device and as much pinned on the host; about 16 MiB a chunk is
    /// enough for full speed. All results are on the host when it returns.
    ///
    /// # Errors
    /// It fails with [`Policy`](crate::ErrorKind::Policy) if `chunk` is 0, with [`BatchCount`](crate::ErrorKind::BatchCount)
    /// if there is no batch or the batch counts do not agree, and with [`Capture`](crate::ErrorKind::Capture) while a graph
    /// is being captured. Nothing has then run. If `body` fails, the chunks before that one are written back, and the others
    /// are left as they were.
    ///
    /// # Example
    /// ```no_run
    /// use teamblas::{Cuda, Overwrite, View, ViewMut, gemm};
    ///
    /// let (gpu, count) = (Cuda::new(0)?, 1_000_000);
    /// let (a, mut c) = (vec![1.0; count * 9], vec![0.0; count * 9]);
    /// let views = (View::new(&a, (count, [3, 3]))?, Overwrite(ViewMut::new(&mut c, (count, [3, 3]))?));
    /// gpu.for_each_chunk(100_000, views, |_, (a, c)| gemm(&gpu, 1.0, a, a, 0.0, c))?;
    /// assert!(c.iter().all(|&entry| entry == 3.0));
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn for_each_chunk<S: Streamed, E: From<Error>>(
        &self,
        chunk: usize,
        views: S,
        mut body: impl FnMut(Range<usize>, S::Chunk<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.refuse_in_any_capture("stream a batch")?;
        let mut parts = Vec::new();
        views.erase(&mut parts);
        let count = count_of(&parts, chunk)?;
        let new_lane = |_| Lane::new(self, &parts, chunk.min(count));
        let mut lanes =
            (0..LANES.min(count.div_ceil(chunk))).map(new_lane).collect::<Result<Vec<_>>>()?;
        let outcome =
            (0..count).step_by(chunk).zip((0..LANES).cycle()).try_for_each(|(start, lane)| {
                let (lane, items) =
                    (&mut lanes[lane], start..count.min(start.saturating_add(chunk)));
                lane.finish()?;
                let pieces = lane.send(&items)?;
                // SAFETY: the pieces are those of the parts.
                body(items.clone(), unsafe { S::chunk(&mut pieces.into_iter()) })?;
                Ok(lane.fetch(items)?)
            });
        let finished = lanes.iter_mut().try_for_each(Lane::finish);
        outcome.and(finished.map_err(E::from))
    }
}

fn count_of(parts: &[Part], chunk: usize) -> Result<usize> {
    ensure!(chunk > 0, Policy, "for_each_chunk: expected chunks of at least one item");
    let batch = parts.iter().map(|part| &part.view.layout).find(|layout| layout.batch_rank > 0);
    let count =
        batch.ok_or_else(|| error!(BatchCount, "for_each_chunk: expected a batch"))?.batch[0].len;
    for (number, Part { view: AnyView { layout, writable, .. }, .. }) in parts.iter().enumerate() {
        ensure!(
            if layout.batch_rank == 0 { !writable } else { layout.batch[0].len == count },
            BatchCount,
            "for_each_chunk: argument {number}: expected {count} items, or an input with no batch axes; found {layout}"
        );
    }
    Ok(count)
}

impl Part<'_> {
    /// The offset and layout of some items on the host.
    fn of(&self, items: &Range<usize>) -> Result<(isize, Layout<Dynamic>)> {
        let layout = &self.view.layout;
        if layout.batch_rank == 0 { Ok((0, *layout)) } else { layout.slice(0, items.clone()) }
    }

    /// Copies some items into their [compacted](Layout::compacted) form or out of it.
    ///
    /// # Safety
    /// `packed` must have room for them, and be this thread's to use. Only an output may be copied to.
    unsafe fn copy(&self, items: &Range<usize>, packed: *mut u8, packs: bool) -> Result<()> {
        struct Ends([*mut u8; 2]);
        // SAFETY: each thread copies its own elements.
        unsafe impl Sync for Ends {}

        let ((offset, layout), bytes) = (self.of(items)?, self.bytes);
        let (axes, _) = layout.compacted();
        let mut run = 1;
        axes.iter()
            .rev()
            .filter(|axis| axis.len > 1)
            .all(|axis| (axis.stride == run as isize).then(|| run *= axis.len).is_some());
        let ends = &Ends([self.view.first.wrapping_offset(offset * bytes as isize), packed]);
        Cpu::new().share_out(layout.len(), bytes.div_ceil(4), |Range { mut start, end }| {
            while start < end {
                let (len, at) = (
                    (run - start % run).min(end - start),
                    Layout::<Dynamic>::offset_of_nth(&axes, start),
                );
                // SAFETY: `packed` has room for the items, and these `len` elements are in a row at both ends.
                unsafe {
                    let (own, packed) =
                        (ends.0[0].offset(at * bytes as isize), ends.0[1].add(start * bytes));
                    let (from, to) = if packs { (own, packed) } else { (packed, own) };
                    from.copy_to_nonoverlapping(to, len * bytes);
                }
                start += len;
            }
        });
        Ok(())
    }
}

/// A stream for copies, and room for one chunk of each part.
struct Lane<'a> {
    copier: Cuda,
    relays: Vec<(&'a Part<'a>, Relay)>,
    is_new: bool,
    /// The items whose results are on their way down.
    pending: Option<Range<usize>>,
}

impl<'a> Lane<'a> {
    fn new(gpu: &Cuda, parts: &'a [Part<'a>], chunk: usize) -> Result<Self> {
        let copier = gpu.new_stream()?;
        let relay = |part: &'a Part<'a>| {
            let bytes = part.of(&(0..chunk))?.1.len().saturating_mul(part.bytes);
            Ok((part, Relay::new(&copier, bytes)?))
        };
        Ok(Self {
            relays: parts.iter().map(relay).collect::<Result<_>>()?,
            copier,
            is_new: true,
            pending: None,
        })
    }

    /// Queues the upload of a chunk. The lane must be idle.
    fn send(&mut self, items: &Range<usize>) -> Result<Vec<Piece<'_>>> {
        let (is_new, mut pieces) = (std::mem::take(&mut self.is_new), Vec::new());
        for (part, relay) in &self.relays {
            let (_, layout) = part.of(items)?.1.compacted();
            if part.is_uploaded && (is_new || layout.batch_rank > 0) {
                // SAFETY: the relay has room for a chunk, and no copy of it is under way.
                unsafe {
                    part.copy(items, relay.host(), true)?;
                    relay.copy(layout.len() * part.bytes, true)?;
                }
            }
            let (first, owner) = Device::parts::<u8>(&relay.device);
            let AnyView { conjugated, writable, .. } = part.view;
            pieces.push(Piece(AnyView {
                first: first.cast_mut(),
                layout,
                owner,
                conjugated,
                writable,
            }));
        }
        Ok(pieces)
    }

    /// Queues the download of the outputs. The inputs get an empty one, which orders their next upload after
    /// this chunk's work and not after that of later chunks.
    fn fetch(&mut self, items: Range<usize>) -> Result<()> {
        for (part, relay) in &self.relays {
            let len = if part.view.writable { part.of(&items)?.1.len() } else { 0 };
            // SAFETY: the relay has room for a chunk.
            unsafe { relay.copy(len * part.bytes, false)? };
        }
        self.pending = Some(items);
        Ok(())
    }

    /// Waits for the lane's chunk, and writes its results back.
    fn finish(&mut self) -> Result<()> {
        let Some(items) = self.pending.take() else { return Ok(()) };
        self.copier.synchronize()?;
        let mut outputs = self.relays.iter().filter(|(part, _)| part.view.writable);
        // SAFETY: the copies have finished, and the outputs are borrowed exclusively.
        outputs.try_for_each(|(part, relay)| unsafe { part.copy(&items, relay.host(), false) })
    }
}
