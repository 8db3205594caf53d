//! Grouping a chain's steps into stages, within which values stay in registers, and sizing the block.

use crate::backend::cuda::driver::Card;
use crate::backend::cuda::routines::team_size;
use crate::error::{Result, ensure};
use crate::ir::{Action, Kind, Lifetime, Program, allocate};

/// The most results of one contraction that a thread holds.
const MAX_LINE: usize = 16;
/// The threads in a block. `levels --backend cuda`.
const MIN_THREADS: usize = 128;
const MAX_THREADS: usize = 256;
/// A block takes items until its shared memory would pass this. `levels --backend cuda`.
const GROUP_BYTES: usize = 32 << 10;

/// Steps of one shape, with no barrier between them.
pub(super) struct Stage {
    pub(super) shape: Vec<usize>,
    /// A thread takes `len` consecutive entries along `axis`. Contractions set it.
    pub(super) line: Option<Line>,
    pub(super) steps: Vec<usize>,
    stores: bool,
    /// If its one step is a solver, the threads that take an item.
    pub(super) team: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    pub(super) axis: usize,
    pub(super) len: usize,
}

impl Stage {
    pub(super) fn of_shape(shape: Vec<usize>) -> Self {
        Self { shape, line: None, steps: Vec::new(), stores: false, team: None }
    }

    /// The threads that one item can keep busy.
    pub(super) fn lines(&self) -> usize {
        self.team
            .unwrap_or(self.shape.iter().product::<usize>() / self.line.map_or(1, |line| line.len))
    }
}

pub(super) struct Schedule {
    pub(super) stages: Vec<Stage>,
    /// For each value that lies in shared memory, where. An item's follows the one before.
    pub(super) offsets: Vec<Option<usize>>,
    pub(super) group: usize,
    pub(super) threads: usize,
    pub(super) shared_bytes: usize,
}

impl Schedule {
    pub(super) fn new(program: &Program, card: Card) -> Result<Self> {
        let (stages, times) = stages(program);
        let mut last_read = vec![0; times.len()];
        for (step, &time) in program.steps.iter().zip(&times) {
            step.operands
                .iter()
                .for_each(|operand| last_read[operand.step] = last_read[operand.step].max(time));
        }
        let is_kept = |i: usize| match program.steps[i].action {
            Action::Constant(_) => false,
            Action::Load(number) => program.parameters[number].kind != Kind::Scalar,
            _ => last_read[i] > times[i],
        };
        let bytes = program.scalar.bytes();
        let place = |group: usize| {
            let value = |i: usize| {
                let copies = usize::from(is_kept(i)) * if program.is_shared(i) { 1 } else { group };
                Lifetime {
                    size: (copies * program.steps[i].len()).next_multiple_of(16 / bytes),
                    first: times[i],
                    last: last_read[i],
                }
            };
            allocate(&(0..times.len()).map(value).collect::<Vec<_>>())
        };
        let (needed, limit) = (place(1).1 * bytes, card.shared_memory);
        ensure!(
            needed <= limit,
            Scratch,
            "compile: one item needs {needed} bytes of shared memory, and the limit is {limit}"
        );

        // The block that leaves fewest threads idle, and then the largest.
        let most = (GROUP_BYTES / needed.max(1)).clamp(1, 4 * MAX_THREADS);
        let busy = |&(group, threads): &(usize, usize)| {
            let (mut used, mut offered) = (0, 0);
            for stage in &stages {
                let weight = stage.line.map_or(1, |line| line.len) * stage.steps.len();
                used += weight * group * stage.lines();
                offered += weight * (group * stage.lines()).next_multiple_of(threads);
            }
            (20 * used / offered, group)
        };
        // An even group keeps the runs of odd-sized items aligned.
        let groups = (most.div_ceil(2)..=most).filter(|&group| most < 4 || group.is_multiple_of(2));
        let blocks = groups.flat_map(|group| {
            (MIN_THREADS..MAX_THREADS + 1).step_by(32).rev().map(move |threads| (group, threads))
        });
        let (group, threads) = blocks.max_by_key(busy).expect("there is a group");
        let (offsets, len) = place(group);
        let offsets = offsets
            .into_iter()
            .enumerate()
            .map(|(i, offset)| is_kept(i).then_some(offset))
            .collect();
        Ok(Self { stages, offsets, group, threads, shared_bytes: len * bytes })
    }
}

/// Puts each step in the first stage that can take it. Also returns each step's time: 0 for a load
/// or a constant, and otherwise its stage, counted from 1.
fn stages(program: &Program) -> (Vec<Stage>, Vec<usize>) {
    let (mut stages, mut times) = (Vec::<Stage>::new(), Vec::<usize>::new());
    for (i, step) in program.steps.iter().enumerate() {
        if step.operands.is_empty() {
            times.push(0);
            continue;
        }
        let (contracts, stores) =
            (matches!(step.action, Action::Contract(_)), matches!(step.action, Action::Store(_)));
        let team = match &step.action {
            // Several teams of one block are each a warp at most.
            Action::Routine(step) => Some(
                team_size(step.routine, program.scalar, step.slots.map(|slot| slot.extents()))
                    .min(32),
            ),
            _ => None,
        };
        // A thread has only its own entries of the values of its stage.
        let ready = step.operands.iter().map(|x| {
            times[x.step]
                + usize::from(contracts || team.is_some() || !program.is_aligned(x, &step.shape))
        });
        let earliest = ready.max().unwrap_or(0).max(1);
        let line = contracts.then(|| line_of(program, i));
        let fits = |stage: &Stage| {
            // Threads that each wrote a run of their own would not write global memory together.
            let is_run = |line: Line| {
                line.len > 1 && step.shape[line.axis + 1..].iter().product::<usize>() < 4
            };
            let agrees = stage.line.zip(line).is_none_or(|(one, other)| one == other);
            stage.shape == step.shape
                && stage.team.or(team).is_none()
                && agrees
                && !((stores || stage.stores) && stage.line.or(line).is_some_and(is_run))
        };
        let position = (earliest - 1..stages.len())
            .find(|&position| fits(&stages[position]))
            .unwrap_or_else(|| {
                stages.push(Stage { team, ..Stage::of_shape(step.shape.clone()) });
                stages.len() - 1
            });
        let stage = &mut stages[position];
        (stage.line, stage.stores) = (stage.line.or(line), stage.stores || stores);
        stage.steps.push(i);
        times.push(position + 1);
    }
    (stages, times)
}

/// An axis along which one operand stays the same, so that a thread reads its line once. It is best
/// if the other is shared.
fn line_of(program: &Program, number: usize) -> Line {
    let step = &program.steps[number];
    let candidates = (0..step.shape.len()).filter_map(|axis| {
        let still = step.operands.iter().position(|operand| operand.strides[axis] == 0)?;
        let len = (2..=MAX_LINE).rev().find(|&len| step.shape[axis].is_multiple_of(len))?;
        Some((program.is_shared(step.operands[1 - still].step), Line { axis, len }))
    });
    candidates
        .max_by_key(|&(shared, line)| (shared, line.len))
        .map_or(Line { axis: 0, len: 1 }, |(_, line)| line)
}
