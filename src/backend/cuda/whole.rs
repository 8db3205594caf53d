//! Passes over a whole vector: `kernels-cuda/find.cu` and `kernels-cuda/keyed.cu`.

use std::sync::{Mutex, PoisonError};

use super::memory::{self, Allocation};
use super::source::Source;
use super::{Codes, Cuda, Device};
use crate::argument::{AnyView, words_of};
use crate::backend::{Executor, Interval, Status};
use crate::descriptor::Cause;
use crate::error::Result;
use crate::scalar::{Element, Scalar};

const THREADS: usize = 256;
/// Each block that lists places reads the counts of all, so there are no more than this.
const FINDING_BLOCKS: usize = 2048;

const IN_FLIGHT: usize = 8;
/// A block that adds by key takes at least so many values, and so many for each number in its copies of the sums.
/// `teamblas-suite -k MULTI_REDUCE`.
const STRETCH: usize = IN_FLIGHT * THREADS;
const STRETCH_PER_SUM: usize = 4;
/// It has a copy for each thread of a warp, or as many as fit in the least of these that holds any.
const ROOMS: [usize; 2] = [512, 4096];

/// The flags and counts of the last search, and the words that it has room for.
pub(super) type Spare = Mutex<Option<(Allocation, usize)>>;

/// The address, the length and the stride of a vector.
fn words(view: &AnyView<Device>) -> [u64; 3] {
    let axis = view.layout.item_axes()[0];
    [view.first.addr() as u64, axis.len as u64, axis.stride as u64]
}

fn find_source<T: Element, I: Element>(
    lists: bool,
    is_packed: bool,
    is_closed: [bool; 2],
) -> Source {
    let source =
        Source::untyped("find", THREADS, 0).with("LISTS", lists).with("IS_PACKED", is_packed);
    let source = source.with("IS_CLOSED", is_closed).with("MOST_BLOCKS", FINDING_BLOCKS);
    source.with_type("VALUE", T::ELEMENT.name).with_type("PLACE", I::ELEMENT.name)
}

fn keyed_source<T: Scalar, K: Element>(room: usize, are_packed: [bool; 2]) -> Source {
    Source::new("keyed", T::KIND, THREADS, room * size_of::<T>())
        .with("IN_FLIGHT", IN_FLIGHT)
        .with("ARE_PACKED", are_packed)
        .with("OUT_OF_RANGE", Cause::OutOfRange.code_with_message(0))
        .with_type("KEY", K::ELEMENT.name)
}

impl Cuda {
    /// Waits for the count, and writes nothing if that is more than the places have room for.
    ///
    /// # Safety
    /// The views must be live vectors of these types on this device. The second must be writable, and its type have every place.
    pub(crate) unsafe fn find<T: Element, I: Element>(
        &self,
        views: [AnyView<Device>; 2],
        Interval { ends, is_closed }: Interval<T>,
    ) -> Result<usize> {
        self.refuse_in_any_capture("find entries")?;
        let ([values, places], stream) = (views.each_ref().map(words), &self.0.stream);
        let tiles = (values[1] as usize).div_ceil(32 * THREADS);
        if tiles == 0 {
            return Ok(0);
        }
        self.expect_small_downloads()?;
        let each = tiles.div_ceil(FINDING_BLOCKS);
        let blocks = tiles.div_ceil(each);
        let kernels = [(false, values), (true, places)].map(|(lists, [.., stride])| {
            self.0.gpu.kernels.get(&find_source::<T, I>(
                lists,
                stride == 1,
                is_closed.map(|own| own && !lists),
            ))
        });

        // It is held until the count is here, so that two threads' searches do not mix.
        let mut spare = self.0.spare_flags.lock().unwrap_or_else(PoisonError::into_inner);
        let len = blocks + 1 + tiles * THREADS / 2;
        let (buffer, _) = match spare.take().filter(|&(_, room)| room >= len) {
            Some(kept) => spare.insert(kept),
            None => spare.insert((self.zeros::<u64>(len)?, len)),
        };
        let (counts, [low, high]) = (buffer.address(), ends.map(|end| words_of(end)[0]));
        let flags =
            [counts + 8 * (blocks + 1) as u64, (tiles * THREADS) as u64, (each * THREADS) as u64];
        let mut words = [&[0], &values[..], &places, &[low, high], &flags, &[counts]].concat();
        let mut count = [0_u64];
        // SAFETY: those are the kernel's parameters, the buffer has the counts and the flags, and the views are live.
        unsafe {
            memory::in_order(stream, &[views[0].owner], &[views[1].owner, buffer], || {
                kernels
                    .into_iter()
                    .try_for_each(|kernel| kernel?.launch_words(stream, blocks, &mut words))
            })?;
            buffer.download(blocks, &mut count)?;
        }
        Ok(count[0] as usize)
    }

    /// # Safety
    /// The views must be live vectors of these types on this device, the first two of one length, and the last writable.
    pub(crate) unsafe fn add_by_key<T: Scalar, K: Element>(
        &self,
        views: [AnyView<Device>; 3],
    ) -> Result<Status> {
        let ([keys, values, sums], stream) = (views.each_ref().map(words), &self.0.stream);
        let [len, count] = [keys[1], sums[1]].map(|len| len as usize);
        if len == 0 {
            return Ok(Status::FINE);
        }
        self.expect_small_downloads()?;
        let room = ROOMS.into_iter().find(|&room| count <= room).unwrap_or(0);
        let copies = (room / count.max(1)).min(32);
        let stretch = (copies * count * STRETCH_PER_SUM).max(1).next_multiple_of(STRETCH);
        let source = keyed_source::<T, K>(room, [keys[2] == 1, values[2] == 1]);
        let (kernel, codes) = (self.0.gpu.kernels.get(&source)?, Codes::new(self, len)?);
        let shares = [stretch as u64, copies as u64];
        let mut words =
            [&[0], &keys[..], &[values[0], values[2]], &sums, &shares, &codes.words()].concat();
        let [keys, values, sums] = views.map(|view| view.owner);
        // SAFETY: those are the kernel's parameters, the copies fit its shared memory, and the views are live.
        memory::in_order(stream, &[keys, values], &[sums, codes.buffer()], || unsafe {
            kernel.launch_words(stream, len.div_ceil(stretch), &mut words)
        })?;
        Ok(Status::on_device(Some(codes)))
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_passes_over_whole_vectors() {
    use super::generated_tests::{CARDS, compile};
    let sources = [
        find_source::<f64, i32>(false, true, [true, false]),
        find_source::<u8, u64>(false, false, [false, true]),
        find_source::<f32, i64>(true, false, [false; 2]),
        keyed_source::<f64, i64>(512, [true; 2]),
        keyed_source::<f32, u32>(0, [true, false]),
    ];
    sources.iter().for_each(|source| compile(CARDS[1], source));
}
