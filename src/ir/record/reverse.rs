//! Gradients. The tangent steps of a function are linear in the direction, and a gradient is their transpose.
//!
//! The *adjoint* of a tangent step is the derivative of the result by it. It is the sum of a *share* from each reader.

use std::collections::{BTreeMap, HashMap};

use super::forward::{Sum, Tangents};
use super::{Recorder, Variable};
use crate::error::Result;
use crate::ir::access::indices;
use crate::ir::fold::Fold;
use crate::ir::graph::{Access, Action, Step};
use crate::ir::op::Op;

/// `value`, times any `factor`, goes to the entries that `place` reads. All have these extents.
#[derive(Clone)]
struct Share {
    extents: Vec<usize>,
    place: Access,
    value: Access,
    factor: Option<Access>,
    is_added: bool,
    /// Whether it comes by way of a choice. A factor on the side that is not chosen may then be NaN.
    is_chosen: bool,
    /// Whether the factor is a matrix that may be folded.
    is_folded: bool,
}

struct Transposer<'r> {
    recorder: &'r mut Recorder,
    /// The first of the steps that stand for the direction, and for each from there on whether it depends on those.
    start: usize,
    is_linear: Vec<bool>,
    shares: HashMap<usize, Vec<Share>>,
}

impl Recorder {
    /// The derivative by each variable of an `output` that is one number at each point.
    pub(crate) fn gradients(
        &mut self,
        variables: &[Variable],
        output: &Access,
    ) -> Result<Vec<Access>> {
        let (start, mut tangents) = (self.graph().steps.len(), Tangents::new());
        for &step in variables.iter().flat_map(|variable| &variable.steps) {
            let shape = self.graph().steps[step].shape.clone();
            let direction =
                Step::new(shape.clone(), Action::Map(Op::Copy), vec![Access::whole(step, &shape)]);
            tangents.insert(step, Access::whole(self.builder.add_new(direction), &shape));
        }
        let mut is_linear = vec![true; tangents.len()];
        self.propagate(&mut tangents, [output.step].into_iter())?;
        let points = self.scope.points.clone();
        let (kept, change) = (
            self.scope.loop_points.unwrap_or(points.len()),
            self.tangent_or_zero(&tangents, output, &points),
        );
        let (changes, directions) = (self.entries(&points, kept, &change)?, is_linear.len());
        for step in &self.graph().steps[start + directions..] {
            is_linear
                .push(step.operands.iter().any(|x| x.step >= start && is_linear[x.step - start]));
        }

        let (end, value) = (start + is_linear.len(), self.number(1.0, kept));
        let mut transposer =
            Transposer { recorder: self, start, is_linear, shares: HashMap::new() };
        for place in changes {
            let (extents, value) = (points[..kept].to_vec(), value.clone());
            transposer.give(Share {
                extents,
                place,
                value,
                factor: None,
                is_added: true,
                is_chosen: false,
                is_folded: false,
            });
        }
        (start + directions..end).rev().try_for_each(|number| transposer.transpose(number))?;
        let mut gradients = Vec::new();
        for Variable { shape, kept, steps, .. } in variables {
            let zero = transposer.recorder.number(0.0, *kept);
            let adjoint = |step| {
                Ok(transposer.adjoint(tangents[step].step)?.map_or(zero.clone(), |own| own.0))
            };
            let entries = steps.iter().map(adjoint).collect::<Result<_>>()?;
            gradients.push(transposer.recorder.joined(shape, *kept, entries));
        }
        self.check_size().map(|()| gradients)
    }
}

impl Transposer<'_> {
    fn is_linear(&self, x: &Access) -> bool {
        x.step.checked_sub(self.start).is_some_and(|at| self.is_linear.get(at) == Some(&true))
    }

    fn give(&mut self, share: Share) {
        if self.is_linear(&share.place) {
            self.shares.entry(share.place.step).or_default().push(share);
        }
    }

    fn pointwise(&mut self, shape: &[usize], op: Op, operands: Vec<Access>) -> Access {
        self.recorder.add(Step::new(shape.to_vec(), Action::Map(op), operands))
    }

    /// Passes a step's adjoint on to its operands.
    fn transpose(&mut self, number: usize) -> Result<()> {
        let Some((adjoint, is_chosen)) = self.adjoint(number)? else { return Ok(()) };
        let step = self.recorder.graph().steps[number].clone();
        let (shape, extents, operands) = (&step.shape[..], step.extents(0), &step.operands);
        let (value, is_folded) = (adjoint.with_rank(extents.len()), step.fold().is_some());
        let to = |x: usize, factor: Option<usize>, is_added| {
            let (extents, place, value) = (extents.clone(), operands[x].clone(), value.clone());
            Share {
                extents,
                place,
                value,
                factor: factor.map(|x| operands[x].clone()),
                is_added,
                is_chosen,
                is_folded,
            }
        };
        let shares = match step.action {
            Action::Map(op @ (Op::Copy | Op::Negate)) => vec![to(0, None, op == Op::Copy)],
            Action::Map(op @ (Op::Add | Op::Subtract)) => {
                vec![to(0, None, true), to(1, None, op == Op::Add)]
            }
            Action::Map(Op::Multiply) | Action::Contract(..) => {
                vec![to(0, Some(1), true), to(1, Some(0), true)]
            }
            Action::Map(op @ (Op::MulAdd | Op::MulSubtract)) => {
                vec![
                    to(0, Some(1), op == Op::MulAdd),
                    to(1, Some(0), op == Op::MulAdd),
                    to(2, None, true),
                ]
            }
            Action::Map(Op::Scale) if self.is_linear(&operands[0]) => vec![to(0, Some(1), true)],
            Action::Map(Op::Scale) => {
                let value = self.pointwise(shape, Op::Scale, vec![operands[0].clone(), adjoint]);
                vec![Share { value, is_chosen: true, ..to(1, None, true) }]
            }
            Action::Map(Op::Select | Op::Choose) => Vec::from_iter([1, 2].map(|x| {
                let mut sides = vec![self.recorder.number(0.0, shape.len()); 3];
                (sides[0], sides[x]) = (operands[0].clone(), adjoint.clone());
                Share {
                    value: self.pointwise(shape, Op::Select, sides),
                    is_chosen: true,
                    ..to(x, None, true)
                }
            })),
            Action::Stack => Vec::from_iter((0..operands.len()).map(|x| {
                let rank = shape.len() - 1;
                let (extents, place) = (shape[..rank].to_vec(), operands[x].with_rank(rank));
                let value = self.recorder.graph().forwarded(adjoint.at(rank, &[x]), &extents);
                Share { extents, place, value, ..to(x, None, true) }
            })),
            ref action => unreachable!("{action:?} is not linear"),
        };
        shares.into_iter().for_each(|share| self.give(share));
        self.recorder.check_size()
    }

    /// The read of all of a step's adjoint, and whether it comes by way of a choice. It is `None` if it is 0.
    fn adjoint(&mut self, number: usize) -> Result<Option<(Access, bool)>> {
        let Some(shares) = self.shares.remove(&number) else { return Ok(None) };
        let (shape, is_chosen) = (
            self.recorder.graph().steps[number].shape.clone(),
            shares.iter().any(|own| own.is_chosen),
        );
        // The shares that cover the step alike, by their extents and strides and then by their offset.
        let (mut whole, mut parts) =
            (Vec::new(), BTreeMap::<_, BTreeMap<usize, Vec<Share>>>::new());
        for share in shares {
            if self.recorder.graph().is_aligned(&share.place, &share.extents) {
                whole.push(share);
                continue;
            }
            let share = self.without_repeats(share);
            for part in self.in_tiles(share, shape.iter().product())? {
                let pattern = (part.extents.clone(), part.place.strides.clone());
                parts.entry(pattern).or_default().entry(part.place.offset).or_default().push(part);
            }
        }
        for ((extents, strides), tiles) in parts {
            let (place, value) =
                (Access::whole(number, &shape), self.placed(&shape, [&extents, &strides], tiles)?);
            whole.push(Share {
                extents: shape.clone(),
                place,
                value,
                factor: None,
                is_added: true,
                is_chosen,
                is_folded: false,
            });
        }
        Ok(Some((self.sum(&shape, &whole), is_chosen)))
    }

    /// Whether the product must be 0 where the value is, whatever the factor.
    fn needs_care(&mut self, Share { factor, is_chosen, .. }: &Share) -> bool {
        let is_finite = |action: &Action| matches!(action, Action::Constant(all) if all.iter().all(|x| x.value().is_finite()));
        *is_chosen
            && factor
                .as_ref()
                .is_some_and(|x| !is_finite(&self.recorder.graph().steps[x.step].action))
    }

    fn sum(&mut self, shape: &[usize], shares: &[Share]) -> Access {
        let careful = Vec::from_iter(shares.iter().map(|share| self.needs_care(share)));
        let builder = &self.recorder.builder;
        builder.set_shape(shape);
        let read = |x: &Access| {
            let direct = builder.graph.borrow().forwarded(x.clone(), shape);
            builder.read(direct)
        };
        let mut sum = Sum(None);
        for (share, is_careful) in shares.iter().zip(careful) {
            let (value, factor) =
                (read(&share.value), share.factor.as_ref().map_or(builder.constant(1.0), read));
            sum = match is_careful {
                true => sum
                    .with(share.is_added, Some(value.binary(Op::Scale, factor)), || value.of(1.0)),
                false => sum.with(share.is_added, Some(value), || factor),
            };
        }
        sum.0.expect("there is a share").access()
    }

    /// The same share, summed along the axes on which its place stands still, and with the others in the place's order.
    fn without_repeats(&mut self, mut share: Share) -> Share {
        let mut axes =
            Vec::from_iter((0..share.extents.len()).filter(|&axis| share.extents[axis] > 1));
        axes.sort_by_key(|&axis| std::cmp::Reverse(share.place.strides[axis]));
        let lists = [&mut share.extents, &mut share.place.strides, &mut share.value.strides];
        for list in lists.into_iter().chain(share.factor.as_mut().map(|factor| &mut factor.strides))
        {
            *list = axes.iter().map(|&axis| list[axis]).collect();
        }
        while share.place.strides.last() == Some(&0) {
            if self.needs_care(&share) {
                let operands = [share.value].into_iter().chain(share.factor.take()).collect();
                share.value = self.pointwise(&share.extents, Op::Scale, operands);
            }
            let factor = share
                .factor
                .take()
                .unwrap_or_else(|| self.recorder.number(1.0, share.extents.len()));
            let value = self.recorder.graph().forwarded(share.value, &share.extents);
            let (depth, _) =
                (share.extents.pop().expect("it has the axis"), share.place.strides.pop());
            let fold = Fold::of(self.recorder.graph(), &share.extents, depth, [&value, &factor]);
            let action =
                Action::Contract(depth, fold.filter(|_| std::mem::take(&mut share.is_folded)));
            share.value =
                self.recorder.add(Step::new(share.extents.clone(), action, vec![value, factor]));
        }
        share
    }

    /// Cuts a share into tiles: shares of which each axis runs through a whole axis of a value of `len` entries.
    fn in_tiles(&mut self, share: Share, len: usize) -> Result<Vec<Share>> {
        let (Share { extents, place, .. }, mut block, mut cut) = (&share, 1, Vec::new());
        for axis in (0..extents.len()).rev() {
            let (stride, period) = (place.strides[axis], extents[axis] * place.strides[axis]);
            let others = (0..extents.len()).filter(|&other| other != axis);
            let reach: usize =
                others.map(|other| (extents[other] - 1) * (place.strides[other] % period)).sum();
            match stride.is_multiple_of(block)
                && len.is_multiple_of(period)
                && place.offset % period + reach < stride
            {
                true => block = period,
                false => cut.push(axis),
            }
        }
        let lens = Vec::from_iter(cut.iter().map(|&axis| extents[axis]));
        self.recorder.check_room(lens.iter().product())?;
        let tile = |index: Vec<usize>| {
            cut.iter().zip(index).fold(share.clone(), |mut tile, (&axis, i)| {
                tile.extents.remove(axis);
                let all = [&mut tile.place, &mut tile.value].into_iter().chain(&mut tile.factor);
                all.for_each(|access| *access = access.at(axis, &[i]));
                tile
            })
        };
        Ok(indices(&lens).map(tile).collect())
    }

    /// A value of this shape that has the sums of the tiles at their offsets, and 0 elsewhere.
    fn placed(
        &mut self,
        shape: &[usize],
        [extents, strides]: [&[usize]; 2],
        tiles: BTreeMap<usize, Vec<Share>>,
    ) -> Result<Access> {
        let (len, rank) = (shape.iter().product::<usize>(), extents.len());
        let count = len / extents.iter().product::<usize>();
        let mut operands = vec![self.recorder.number(0.0, rank + 1); count];
        for (offset, shares) in tiles {
            let without = |rest: usize, (len, stride): (&usize, &usize)| {
                rest / (len * stride) * stride + rest % stride
            };
            operands[extents.iter().zip(strides).fold(offset, without)] =
                self.sum(extents, &shares).with_rank(rank + 1);
        }
        let stacked = [extents, &[count]].concat();
        let stack = self.recorder.add(Step::new(stacked, Action::Stack, operands));
        self.recorder.check_size()?;

        // The value's axes are those of the tiles, with the parts of the stack's own between them.
        let (mut lens, mut steps, mut block, mut unit) = (Vec::new(), Vec::new(), 1, 1);
        let own = extents
            .iter()
            .zip(strides)
            .zip(&stack.strides)
            .rev()
            .map(|((&len, &stride), &step)| (len, stride, step));
        for (len, stride, step) in own.chain([(1, len, 0)]) {
            lens.splice(..0, [len, stride / block]);
            steps.splice(..0, [step, unit]);
            (unit, block) = (unit * (stride / block), len * stride);
        }
        let (in_order, whole) = (Access { strides: steps, ..stack }, Access::whole(0, shape));
        Ok(in_order.composed(&lens, &whole, shape).unwrap_or_else(|| {
            let axes = lens.iter().zip(&in_order.strides).filter(|(len, _)| **len > 1);
            let (lens, strides): (Vec<usize>, _) = axes.unzip();
            Access::whole(
                self.pointwise(&lens, Op::Copy, vec![Access { strides, ..in_order }]).step,
                shape,
            )
        }))
    }
}
