//! Reading through a step that only passes on the entries of others.

use super::graph::{Access, Action, ChainGraph, Step};
use super::op::Op;

impl Access {
    /// One number, for all entries of a step of this rank.
    pub(super) fn everywhere(step: usize, rank: usize) -> Self {
        Self { step, offset: 0, strides: vec![0; rank] }
    }

    /// The read that is left when the axes from `first` on are held at `index`, and dropped.
    pub(crate) fn at(&self, first: usize, index: &[usize]) -> Self {
        let mut strides = self.strides.clone();
        let held = strides.drain(first..first + index.len()).zip(index);
        let offset = self.offset + held.map(|(stride, i)| stride * i).sum::<usize>();
        Self { step: self.step, offset, strides }
    }

    /// The same read by a step that has more axes, along which it does not move.
    pub(crate) fn with_rank(&self, rank: usize) -> Self {
        let mut own = self.clone();
        own.strides.resize(rank, 0);
        own
    }

    /// What `reader`, which has these `extents`, would get if this read were first copied to a value of `shape`. It is
    /// `None` if no strides can say that.
    pub(super) fn composed(
        &self,
        shape: &[usize],
        reader: &Self,
        extents: &[usize],
    ) -> Option<Self> {
        // The copy's axes from the last, merged where they can be. Each has the furthest index that is read.
        let mut digits = Vec::<[usize; 3]>::new();
        for (&len, &stride) in shape.iter().zip(&self.strides).rev().filter(|(len, _)| **len > 1) {
            match digits.last_mut() {
                Some([inner, unit, _]) if stride == *inner * *unit => *inner *= len,
                _ => digits.push([len, stride, 0]),
            }
        }
        let mut place = |mut entry: usize, times: usize| {
            let moved = digits.iter_mut().map(|[len, stride, reach]| {
                let index = entry % *len;
                (entry, *reach) = (entry / *len, *reach + index * times);
                index * *stride
            });
            moved.sum::<usize>()
        };
        let offset = self.offset + place(reader.offset, 1);
        let strides = extents
            .iter()
            .zip(&reader.strides)
            .map(|(len, &stride)| place(stride, len - 1))
            .collect();
        digits.iter().all(|[len, _, reach]| reach < len).then_some(Self {
            step: self.step,
            offset,
            strides,
        })
    }
}

impl ChainGraph {
    /// The same entries, from where a stack has them if they all come from one of its operands.
    pub(super) fn forwarded(&self, mut access: Access, extents: &[usize]) -> Access {
        while let step = &self.steps[access.step]
            && let (Action::Stack, Some((&count, shape))) = (&step.action, step.shape.split_last())
            && extents
                .iter()
                .zip(&access.strides)
                .all(|(&len, stride)| len == 1 || stride % count == 0)
        {
            let strides = access.strides.iter().map(|stride| stride / count).collect();
            let reader = Access { offset: access.offset / count, strides, ..access };
            match step.operands[access.offset % count].composed(shape, &reader, extents) {
                Some(earlier) => access = earlier,
                None => break,
            }
        }
        access
    }

    /// The step that is both sides of a choice. A recorded graph keeps such a choice, since its condition may fail.
    pub(super) fn idle_choice(&self, step: &Step) -> Option<usize> {
        let (Action::Map(Op::Select), [_, then, otherwise]) = (&step.action, &step.operands[..])
        else {
            return None;
        };
        (self.is_split && then == otherwise && self.is_aligned(then, &step.shape))
            .then_some(then.step)
    }

    pub(super) fn forward_operands(&self, step: &mut Step) {
        for x in 0..step.operands.len() {
            if self.steps[step.operands[x].step].action == Action::Stack {
                step.operands[x] = self.forwarded(step.operands[x].clone(), &step.extents(x));
            }
        }
    }
}

/// All indices of a shape, in row-major order.
pub(super) fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let units = super::row_major(shape);
    (0..shape.iter().product()).map(move |entry: usize| {
        shape.iter().zip(&units).map(|(len, unit)| entry / unit % len).collect()
    })
}
