//! How a chain's steps reach its recorder, and how the first fault among them is kept.

use std::panic::Location;

use super::{Chain, Item};
use crate::Scalar;
use crate::error::{Error, Result, ensure, error};
use crate::ir::{
    Access, Action, ConstantMatrix, Fold, Literal, MAX_ENTRIES, MAX_RANK, Op, Recorder, row_major,
};
use crate::view::{Dynamic, Layout};

/// The user's call that a step is recorded for.
pub(super) type Caller = (&'static Location<'static>, &'static str);

impl<T: Scalar> Chain<T> {
    /// Records steps unless an earlier one failed. A fault is given the place of the user's own call, also if it is
    /// that of a step which this one is made of.
    #[track_caller]
    pub(super) fn try_step<R>(
        &self,
        step: &'static str,
        record: impl FnOnce() -> Result<R>,
    ) -> Option<R> {
        self.edit(|_| ()).ok()?;
        let outer = self.caller.get();
        let caller @ (location, step) = outer.unwrap_or((Location::caller(), step));
        self.caller.set(Some(caller));
        let outcome = record().and_then(|result| self.edit(Recorder::check_size)?.map(|()| result));
        self.caller.set(outer);
        let keep = |error: Error| {
            if self.recorder.borrow().is_ok() {
                let place = self.place_of(location);
                _ = self.recorder.replace(Err(error.within(format_args!("{place}: {step}"))));
            }
        };
        outcome.map_err(keep).ok()
    }

    /// The same for a step that gives one item. If it fails, that stands for a scalar.
    #[track_caller]
    pub(super) fn attempt<'c>(
        &'c self,
        step: &'static str,
        record: impl FnOnce() -> Result<Item<'c, T>>,
    ) -> Item<'c, T> {
        self.try_step(step, record).unwrap_or_else(|| self.stand_in())
    }

    pub(super) fn stand_in(&self) -> Item<'_, T> {
        let layout = packed(&[]).expect("it is one entry");
        Item { chain: self, step: 0, offset: 0, layout, points: [0; MAX_RANK], region: 0 }
    }

    /// Calls a closure of the user's, whose steps have their own places.
    pub(super) fn call_back<R>(&self, closure: impl FnOnce() -> R) -> R {
        let caller = self.caller.take();
        let result = closure();
        self.caller.set(caller);
        result
    }

    /// The place of the user's call that is being recorded.
    pub(super) fn place(&self) -> String {
        self.caller.get().map_or(String::new(), |(location, _)| self.place_of(location))
    }

    fn place_of(&self, location: &Location) -> String {
        self.foreign_place.borrow().clone().unwrap_or_else(|| location.to_string())
    }

    pub(super) fn edit<R>(&self, edit: impl FnOnce(&mut Recorder) -> R) -> Result<R> {
        self.recorder.borrow_mut().as_mut().map(edit).map_err(|error| error.clone())
    }

    /// This shape, after the axes of the points that steps are being recorded for.
    pub(super) fn at_points(&self, shape: &[usize]) -> Result<Vec<usize>> {
        self.edit(|recorder| [&recorder.scope.points, shape].concat())
    }

    /// The value of this shape that an access reads at each point.
    pub(super) fn item(&self, shape: &[usize], access: &Access) -> Result<Item<'_, T>> {
        let (at_points, own) = access.strides.split_at(access.strides.len() - shape.len());
        let layout = Layout::foreign::<u8>(
            shape,
            &Vec::from_iter(own.iter().map(|&stride| stride as isize)),
        )?;
        let points = std::array::from_fn(|axis| at_points.get(axis).copied().unwrap_or(0));
        let region = self.regions.borrow().last().copied().unwrap_or(0);
        Ok(Item { chain: self, step: access.step, offset: access.offset, layout, points, region })
    }

    /// Records a load or a constant, which is the same at all points.
    pub(super) fn leaf(&self, shape: &[usize], action: Action) -> Result<Item<'_, T>> {
        let (layout, step) = (packed(shape)?, self.edit(|recorder| recorder.leaf(shape, action))?);
        Ok(Item { step, layout, ..self.stand_in() })
    }

    /// A constant of the nearest number.
    pub(super) fn number(&self, value: f64) -> Item<'_, T> {
        let literal = Literal::new(T::narrow(value.into()).widen());
        self.leaf(&[], Action::Constant(vec![literal])).unwrap_or_else(|_| self.stand_in())
    }

    /// Records a step, and gives the whole of its value.
    pub(super) fn push(
        &self,
        shape: &[usize],
        action: Action,
        operands: Vec<Access>,
    ) -> Result<Item<'_, T>> {
        self.check_entries(shape)?;
        let whole = self.at_points(shape)?;
        self.item(shape, &self.edit(|recorder| recorder.record(&whole, action, operands))??)
    }

    /// Refuses a value of this shape at each point, if that is too large.
    pub(super) fn check_entries(&self, shape: &[usize]) -> Result<()> {
        let (len, points) = (packed(shape)?.len(), self.at_points(&[])?);
        ensure!(
            len * points.iter().product::<usize>() <= MAX_ENTRIES,
            Shape,
            "expected at most {MAX_ENTRIES} entries at all points together, found shape {shape:?} at {points:?} points"
        );
        Ok(())
    }

    /// A pointwise step, on shapes that [`broadcast`].
    pub(super) fn pointwise(&self, op: Op, operands: &[Item<T>]) -> Result<Item<'_, T>> {
        let shape = broadcast(&Vec::from_iter(operands.iter().map(Item::shape)))?;
        let operands = operands.iter().map(|item| item.access(self, item.strides_in(shape.len())));
        self.push(&shape, Action::Map(op), operands.collect::<Result<_>>()?)
    }

    /// A comparison, which gives 1 where it holds and otherwise 0.
    pub(super) fn compare(&self, op: Op, operands: &[Item<T>]) -> Result<Item<'_, T>> {
        let [one, zero] = [1.0, 0.0].map(|number| self.number(number));
        self.pointwise(Op::Select, &[self.pointwise(op, operands)?, one, zero])
    }

    /// A `Select` or a `Choose` of `then` where `test` is not 0, and of `otherwise` where it is.
    pub(super) fn unless_zero(
        &self,
        op: Op,
        mut test: Item<T>,
        [then, otherwise]: [Item<T>; 2],
    ) -> Result<Item<'_, T>> {
        let shape = broadcast(&[test, then, otherwise].map(|item| item.shape()))?;
        // Masks cannot be stacked, so one is only split into its entries if its reader is.
        if test.layout.len() > 1 && self.edit(|recorder| recorder.scope.is_closure)? {
            test = test.viewed(&shape, test.strides_in(shape.len()))?;
        }
        self.pointwise(
            op,
            &[self.pointwise(Op::Equal, &[test, self.number(0.0)])?, otherwise, then],
        )
    }

    /// Sums the products of two operands along one more axis. It is folded if one is marked as mirror-symmetric.
    pub(super) fn contraction(
        &self,
        shape: &[usize],
        depth: usize,
        [a, b]: [Access; 2],
    ) -> Result<Item<'_, T>> {
        let whole = self.at_points(shape)?;
        for operands @ [_, matrix] in [[&a, &b], [&b, &a]] {
            if self.mirrored.borrow().contains(&matrix.step)
                && let Some(fold) =
                    self.edit(|recorder| Fold::of(recorder.graph(), &whole, depth, operands))?
            {
                let operands = operands.map(Access::clone).into();
                return self.push(shape, Action::Contract(depth, Some(fold)), operands);
            }
        }
        self.push(shape, Action::Contract(depth, None), vec![a, b])
    }

    /// A marked copy of a constant matrix with these sides.
    pub(super) fn mirrored(
        &self,
        shape: &[usize],
        mut access: Access,
        sides @ [rows, cols]: [usize; 2],
    ) -> Result<Item<'_, T>> {
        let is_still = access.strides.drain(..access.strides.len() - 2).all(|stride| stride == 0);
        let matrix = self.edit(|recorder| ConstantMatrix::new(recorder.graph(), &access, sides))?;
        let matrix =
            matrix.filter(|_| is_still).ok_or_else(|| error!(Argument, "expected a constant"))?;
        if let Err([i, j]) = matrix.parity() {
            let mirrored = [rows - 1 - i, cols - 1 - j];
            return Err(error!(
                Argument,
                "expected each entry to equal its mirror image, or each to equal minus that; found {} at {:?} and {} at {mirrored:?}",
                matrix.entry([i, j]),
                [i, j],
                matrix.entry(mirrored)
            ));
        }
        let item = self.leaf(shape, matrix.into_action())?;
        self.mirrored.borrow_mut().insert(item.step);
        Ok(item)
    }

    /// The read of a whole row-major value that only the crate sees, and that may pass the limit on entries.
    pub(super) fn part(
        &self,
        whole: &Access,
        start: usize,
        shape: &[usize],
    ) -> Result<Item<'_, T>> {
        let points = &whole.strides[..whole.strides.len() - 1];
        self.item(
            shape,
            &Access {
                step: whole.step,
                offset: whole.offset + start,
                strides: [points, &row_major(shape)].concat(),
            },
        )
    }
}

/// The shape of a pointwise step. Those of its operands are lined up at their last axes, and extents of 1 are repeated.
pub(super) fn broadcast(shapes: &[Vec<usize>]) -> Result<Vec<usize>> {
    let rank = shapes.iter().map(Vec::len).max().unwrap_or(0);
    let mut shape = vec![1; rank];
    for (axis, found) in shapes.iter().flat_map(|own| (rank - own.len()..).zip(own)) {
        ensure!(
            *found == 1 || [1, *found].contains(&shape[axis]),
            Shape,
            "expected shapes that broadcast, found {shapes:?}"
        );
        shape[axis] = shape[axis].max(*found);
    }
    Ok(shape)
}

/// The layout of a whole value, if one of this shape is allowed.
pub(super) fn packed(shape: &[usize]) -> Result<Layout<Dynamic>> {
    ensure!(
        shape.len() <= MAX_RANK,
        Rank,
        "expected at most {MAX_RANK} axes, found shape {shape:?}"
    );
    let layout = Layout::packed(shape)?;
    ensure!(
        (1..=MAX_ENTRIES).contains(&layout.len()),
        Shape,
        "expected 1 to {MAX_ENTRIES} entries, found shape {shape:?}"
    );
    Ok(layout)
}
