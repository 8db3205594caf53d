//! The ways in which an item can fail, and the one code that is reported for it.

use std::collections::{HashMap, HashSet};

use super::{Pick, Recorder};
use crate::descriptor::Cause;
use crate::error::{Result, ensure};
use crate::ir::graph::{Access, Action, Step};
use crate::ir::op::Op;

/// A value whose entries are the codes of failures, or 0.
#[derive(Clone, Debug)]
pub(super) struct Watch {
    /// It counts if one of these steps is used, or always if there are none.
    pub(super) owners: Vec<usize>,
    shape: Vec<usize>,
    code: Access,
}

impl Recorder {
    /// The code of a failure with this message.
    pub(crate) fn code(&mut self, cause: Cause, message: &str) -> Result<f64> {
        let next = self.messages.len();
        let number = *self.messages.entry(message.into()).or_insert(next);
        ensure!(
            number < Cause::MESSAGES,
            Argument,
            "expected a chain of at most {} different messages",
            Cause::MESSAGES
        );
        Ok(cause.code_with_message(number).into())
    }

    /// Fails the items in which an entry of `code` is not 0, unless they are on another side of a `when`. If there is
    /// an `owner`, that is only so if its value is used.
    pub(crate) fn watch(
        &mut self,
        shape: &[usize],
        mut code: Access,
        owner: Option<&Access>,
    ) -> Result<()> {
        let owners = owner.map_or(Vec::new(), |owner| self.sources(owner.step));
        if let Some(path) = self.scope.path.as_ref().map(|path| path.with_rank(shape.len())) {
            code = self.unless_zero(shape, &path, [&code, &self.number(0.0, shape.len())])?;
        }
        self.watches.push(Watch { owners, shape: shape.to_vec(), code });
        Ok(())
    }

    /// The step itself, or those that it stacks.
    pub(super) fn sources(&mut self, number: usize) -> Vec<usize> {
        let mut sources = match &self.graph().steps[number] {
            Step { action: Action::Stack, operands, .. } => {
                operands.iter().map(|x| x.step).collect()
            }
            _ => vec![number],
        };
        sources.dedup();
        sources
    }

    /// The number of the watches so far, to which [`forget_watches`](Self::forget_watches) goes back.
    pub(crate) fn watch_count(&self) -> usize {
        self.watches.len()
    }

    pub(crate) fn forget_watches(&mut self, count: usize) {
        self.watches.truncate(count);
    }

    /// The code of the first failure among those that count if the `used` steps are. It looks no further back than
    /// the step `start`, and keeps the axes of the scope's points.
    pub(super) fn first_failure(
        &mut self,
        watches: Vec<Watch>,
        used: Vec<usize>,
        start: usize,
    ) -> Result<Option<Access>> {
        let (counts, kept) = (self.which_count(&watches, used, start), self.scope.points.len());
        let mut watches = Vec::from_iter(
            watches.into_iter().zip(counts).filter_map(|(watch, counts)| counts.then_some(watch)),
        );
        // A code that is watched twice cannot be the first the second time.
        let mut seen = HashSet::new();
        watches.retain(|watch| seen.insert((watch.shape.clone(), watch.code.clone())));
        let mut first = None;
        // Codes of one shape are joined at each point, and only then across the points.
        for run in watches.chunk_by(|a, b| a.shape == b.shape) {
            let shape = &run[0].shape;
            let mut code = run[1..].iter().try_fold(run[0].code.clone(), |code, later| {
                self.pick(shape, Pick::FirstThatIsNotZero, [&code, &later.code])
            })?;
            let flat = [&shape[..kept], &[shape[kept..].iter().product()]].concat();
            code = match flat[kept] {
                1 => code.with_rank(kept),
                _ => {
                    let copy = self.pointwise(shape, Op::Copy, &[&code])?;
                    self.fold(
                        &flat,
                        Access::whole(copy.step, &flat),
                        kept,
                        Pick::FirstThatIsNotZero,
                    )?
                }
            };
            let after =
                |earlier| self.pick(&shape[..kept], Pick::FirstThatIsNotZero, [&earlier, &code]);
            first = Some(first.map_or(Ok(code.clone()), after)?);
        }
        Ok(first)
    }

    fn which_count(&mut self, watches: &[Watch], mut used: Vec<usize>, start: usize) -> Vec<bool> {
        let mut counts = Vec::from_iter(watches.iter().map(|watch| watch.owners.is_empty()));
        let (mut owned, mut seen) = (HashMap::<usize, Vec<usize>>::new(), HashSet::new());
        for (number, watch) in watches.iter().enumerate() {
            used.extend(counts[number].then_some(watch.code.step));
            watch.owners.iter().for_each(|&owner| owned.entry(owner).or_default().push(number));
        }
        while let Some(step) = used.pop() {
            for number in owned.remove(&step).unwrap_or_default() {
                counts[number] = true;
                used.push(watches[number].code.step);
            }
            if step >= start && seen.insert(step) {
                used.extend(self.graph().steps[step].value_operands().iter().map(|x| x.step));
            }
        }
        counts
    }
}
