//! Chains in which each entry of a result needs only the same entry of each input. Their items do not
//! matter, so a backend can run them as one nest of loops over all axes, with no staging.

use super::{Action, Kind, Program, Step};
use crate::argument::{AnyView, Argument, Data};
use crate::view::Memory;

/// The most loops of a nest. Arguments that need more take the general path.
pub(crate) const LOOPS: usize = 4;

#[derive(Debug)]
pub(crate) struct Elementwise {
    /// Of every output. Each other value has it too, or is one number.
    shape: Vec<usize>,
    /// The steps whose place moves with the loops: loads of views, positions, and stores.
    pub(crate) streams: Vec<usize>,
    /// The parameter of the first output.
    leader: usize,
}

/// Loops over all entries of all items, the innermost first.
#[derive(Clone, Copy)]
pub(crate) struct Nest {
    /// Those that are not used have length 1.
    pub(crate) lens: [usize; LOOPS],
    /// The axis that each takes its strides from: 0 and 1 for the batch's, and then an item's.
    axes: [usize; LOOPS],
    inner_batch: usize,
}

/// The view that a step loads or stores.
pub(crate) fn view_of<'a, M: Memory>(
    step: &Step,
    arguments: &'a [Argument<M>],
) -> Option<&'a AnyView<'a, M>> {
    match step.action {
        Action::Load(number) | Action::Store(number) => match &arguments[number].data {
            Data::View(view) => Some(view),
            _ => None,
        },
        _ => None,
    }
}

impl Program {
    pub(crate) fn elementwise(&self) -> Option<Elementwise> {
        let (leader, shape) = self.steps.iter().find_map(|step| match step.action {
            Action::Store(number) => Some((number, &step.shape)),
            _ => None,
        })?;
        let mut streams = Vec::new();
        for (i, step) in self.steps.iter().enumerate() {
            let is_stream = match step.action {
                Action::Load(number) if self.parameters[number].kind == Kind::Gathered => {
                    return None;
                }
                Action::Load(number) => self.parameters[number].kind != Kind::Scalar,
                Action::Store(number)
                    if self.parameters[number].kind == Kind::Output && step.shape == *shape =>
                {
                    true
                }
                Action::Position => true,
                Action::Constant(_) if step.len() == 1 => false,
                Action::Map(_) => false,
                _ => return None,
            };
            let reads_its_own = step
                .operands
                .iter()
                .all(|x| self.steps[x.step].len() == 1 || self.is_aligned(x, &step.shape));
            (reads_its_own && (step.shape == *shape || step.len() == 1))
                .then(|| streams.extend(is_stream.then_some(i)))?;
        }
        Some(Elementwise { shape: shape.clone(), streams, leader })
    }
}

impl Elementwise {
    /// Follows the first output through memory, and merges axes that line up in every argument. The arguments
    /// must have been checked, and have items.
    pub(crate) fn nest<M: Memory>(
        &self,
        program: &Program,
        arguments: &[Argument<M>],
    ) -> Option<Nest> {
        let Data::View(AnyView { layout, .. }) = &arguments[self.leader].data else { return None };
        let own =
            |axis: usize| if axis < 2 { layout.batch[axis] } else { layout.item_axes()[axis - 2] };
        let mut all: [usize; 8] = std::array::from_fn(|axis| axis);
        let order = &mut all[..2 + self.shape.len()];
        order.sort_unstable_by_key(|&axis| own(axis).stride.unsigned_abs());

        let (mut nest, mut used) = (
            Nest { lens: [1; LOOPS], axes: [0; LOOPS], inner_batch: layout.batch[1].len },
            0_usize,
        );
        for &axis in order.iter().filter(|&&axis| own(axis).len > 1) {
            let lines_up = |last: &usize| {
                self.streams.iter().all(|&i| {
                    let [inner, outer] = [nest.axes[*last], axis]
                        .map(|axis| nest.stride(&program.steps[i], arguments, axis));
                    inner.checked_mul(nest.lens[*last] as isize) == Some(outer)
                })
            };
            match used.checked_sub(1).filter(lines_up) {
                Some(last) => nest.lens[last] *= own(axis).len,
                None => {
                    (*nest.lens.get_mut(used)?, nest.axes[used]) = (own(axis).len, axis);
                    used += 1;
                }
            }
        }
        Some(nest)
    }
}

impl Nest {
    /// How far each loop moves a stream: in elements, or for a position in items.
    pub(crate) fn strides<M: Memory>(
        &self,
        stream: &Step,
        arguments: &[Argument<M>],
    ) -> [isize; LOOPS] {
        std::array::from_fn(|at| {
            if self.lens[at] > 1 { self.stride(stream, arguments, self.axes[at]) } else { 0 }
        })
    }

    fn stride<M: Memory>(&self, stream: &Step, arguments: &[Argument<M>], axis: usize) -> isize {
        match (view_of(stream, arguments), axis) {
            (Some(view), 0 | 1) => view.layout.batch[axis].stride,
            (Some(view), _) if stream.len() > 1 => view.layout.item_axes()[axis - 2].stride,
            (None, 0) => self.inner_batch as isize,
            (None, 1) => 1,
            _ => 0,
        }
    }
}
