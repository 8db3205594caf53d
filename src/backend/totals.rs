//! Reductions across the items of a chain, as far as they are the same on every backend.
//!
//! The values of all items are combined by [`tree`], in the order of their ranks. So a kernel reduces each aligned
//! *unit* of items to one *row* of partial results, the rows of a *wave* of items are reduced to one, and those of all
//! waves to the result. Units and waves are powers of two, and their sizes do not affect the bits.

use crate::argument::{AnyView, Argument, Data};
use crate::ir::{ChainGraph, Float, Kind, Reduction};
use crate::reducer::{Max, MaxLoc, Min, MinLoc, Sum, tree};
use crate::view::Memory;

/// A value, and the number of the item that has it.
pub(super) type Partial<R> = (R, usize);

/// The place of a result that no item has.
pub(super) const NOWHERE: usize = usize::MAX;

/// A wave has as many rows as hold so many partial results, but no fewer than keep all threads busy.
const WAVE_PARTIALS: usize = 1 << 20;
const LEAST_ROWS: usize = 512;

/// One reduction of a run, with its arguments.
#[derive(Clone, Copy)]
pub(super) struct Total<'a, M: Memory> {
    /// The number of its parameter.
    pub(super) number: usize,
    pub(super) reduction: Reduction,
    /// The real numbers of its result.
    pub(super) len: usize,
    pub(super) values: &'a AnyView<'a, M>,
    pub(super) places: Option<&'a AnyView<'a, M>>,
}

impl<'a, M: Memory> Total<'a, M> {
    /// The arguments must have been checked against the graph.
    pub(super) fn all(
        graph: &'a ChainGraph,
        arguments: &'a [Argument<'a, M>],
    ) -> impl Iterator<Item = Self> {
        let view = |number: usize| match &arguments[number].data {
            Data::View(view) => view,
            _ => unreachable!("the arguments were checked"),
        };
        graph.parameters.iter().enumerate().filter_map(move |(number, parameter)| {
            let Kind::Reduced(reduction) = parameter.kind else { return None };
            let (values, places) = (view(number), reduction.has_places().then(|| view(number + 1)));
            let len = values.layout.len() * graph.scalar.parts();
            Some(Self { number, reduction, len, values, places })
        })
    }
}

/// The most items of a wave, in a run that takes so many and makes one row of each `unit`. It is at least 1.
pub(super) fn wave_of<M: Memory>(
    graph: &ChainGraph,
    arguments: &[Argument<M>],
    [taken, unit]: [usize; 2],
) -> usize {
    let of_totals = Total::all(graph, arguments)
        .map(|total| unit << (WAVE_PARTIALS / total.len).max(LEAST_ROWS).ilog2());
    let of_sparse = arguments.iter().filter_map(|argument| match argument.data {
        Data::Sparse(_, sparse) => Some(sparse.pattern.wave),
        _ => None,
    });
    of_totals.chain(of_sparse).fold(taken, usize::min).max(1)
}

/// Reduces so many partial results.
#[inline]
pub(super) fn reduce<R: Float>(
    reduction: Reduction,
    count: usize,
    mut partial: impl FnMut(usize) -> Partial<R>,
) -> Partial<R> {
    match reduction {
        Reduction::Sum => (tree(0..count, &Sum, &mut |k| partial(k).0), NOWHERE),
        Reduction::Min => (tree(0..count, &Min, &mut |k| partial(k).0), NOWHERE),
        Reduction::Max => (tree(0..count, &Max, &mut |k| partial(k).0), NOWHERE),
        Reduction::MinLoc => tree(0..count, &MinLoc, &mut partial),
        Reduction::MaxLoc => tree(0..count, &MaxLoc, &mut partial),
    }
}

/// What an item gives to entry `entry` of a result, if `stored` has the real numbers that it stores.
#[inline(always)]
pub(super) fn partial_of<R: Float>(
    reduction: Reduction,
    item: usize,
    entry: usize,
    stored: impl Fn(usize) -> R,
) -> Partial<R> {
    match reduction.has_places() {
        true => (stored(2 * entry), if stored(2 * entry + 1).is_zero() { NOWHERE } else { item }),
        false => (stored(entry), NOWHERE),
    }
}

impl Total<'_, crate::Host> {
    /// Writes one real number of the result, and its place. A number of the chain's type has so many `parts`.
    ///
    /// # Safety
    /// `R` must be the chain's real type, `entry` below `len`, and nothing else may be using the arguments.
    pub(super) unsafe fn write<R>(&self, entry: usize, parts: usize, (value, place): Partial<R>) {
        let offset = |view: &AnyView<_>| view.offset_of(0, entry / parts);
        // SAFETY: the entry is within both views, which are writable and of these types.
        unsafe {
            *self
                .values
                .first
                .cast::<R>()
                .offset(offset(self.values) * parts as isize)
                .add(entry % parts) = value;
            if let Some(places) = self.places {
                *places.first.cast::<u64>().offset(offset(places)) = place as u64;
            }
        }
    }
}
