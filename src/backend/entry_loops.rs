//! The loops over all entries of all items that run an [`Entrywise`] chain on one set of arguments.

use crate::argument::{AnyView, Argument, Data};
use crate::ir::{Entrywise, Port};
use crate::view::{Axis, Memory};

/// The most loops. Arguments that need more are taken item by item.
pub(super) const LOOPS: usize = 4;

/// The innermost is the first.
#[derive(Clone, Copy)]
pub(super) struct EntryLoops {
    /// Those that are not used have length 1.
    pub(super) lens: [usize; LOOPS],
    /// The axis that each takes its strides from: 0 and 1 for the batch's, and then an item's.
    axes: [usize; LOOPS],
    inner_batch: usize,
}

impl EntryLoops {
    /// Follows one output through memory, and merges axes that line up in every argument. The arguments must have
    /// been checked, and have items. With a list, it is `None` unless each item is one turn of one loop.
    pub(super) fn new<M: Memory>(form: &Entrywise, arguments: &[Argument<M>]) -> Option<Self> {
        let layout = &Self::view_of(form.streams[0], arguments)?.layout;
        if Argument::subset_of(arguments).is_some() && form.shape.iter().any(|&len| len > 1) {
            return None;
        }
        let own =
            |axis: usize| if axis < 2 { layout.batch[axis] } else { layout.item_axes()[axis - 2] };
        let mut all: [usize; 8] = std::array::from_fn(|axis| axis);
        let order = &mut all[..2 + form.shape.len()];
        order.sort_unstable_by_key(|&axis| own(axis).stride.unsigned_abs());

        let (mut loops, mut used) = (
            Self { lens: [1; LOOPS], axes: [0; LOOPS], inner_batch: layout.batch[1].len },
            0_usize,
        );
        for &axis in order.iter().filter(|&&axis| own(axis).len > 1) {
            let lines_up = |&last: &usize| {
                form.streams.iter().all(|&port| {
                    let along =
                        |len, axis| Axis { len, stride: loops.stride(port, arguments, axis) };
                    along(own(axis).len, axis)
                        .merge(along(loops.lens[last], loops.axes[last]))
                        .is_some()
                })
            };
            match used.checked_sub(1).filter(lines_up) {
                Some(last) => loops.lens[last] *= own(axis).len,
                None => {
                    (*loops.lens.get_mut(used)?, loops.axes[used]) = (own(axis).len, axis);
                    used += 1;
                }
            }
        }
        Some(loops)
    }

    /// The view of a stream, unless that is the position.
    #[inline]
    pub(super) fn view_of<'a, M: Memory>(
        port: Port,
        arguments: &'a [Argument<M>],
    ) -> Option<&'a AnyView<'a, M>> {
        let Port::Argument(number) = port else { return None };
        if let Data::View(view) = &arguments[number].data { Some(view) } else { None }
    }

    /// How far each loop moves a stream: in elements, or for the position in items.
    pub(super) fn strides<M: Memory>(
        &self,
        port: Port,
        arguments: &[Argument<M>],
    ) -> [isize; LOOPS] {
        std::array::from_fn(|at| {
            if self.lens[at] > 1 { self.stride(port, arguments, self.axes[at]) } else { 0 }
        })
    }

    /// An item of one entry has no stride but 0, and may lack the axis.
    fn stride<M: Memory>(&self, port: Port, arguments: &[Argument<M>], axis: usize) -> isize {
        match (Self::view_of(port, arguments), axis) {
            (Some(view), 0 | 1) => view.layout.batch[axis].stride,
            (Some(view), _) => view.layout.item_axes().get(axis - 2).map_or(0, |axis| axis.stride),
            (None, 0) => self.inner_batch as isize,
            (None, 1) => 1,
            (None, _) => 0,
        }
    }
}
