//! A batch of mixed sizes, cut into tasks of about the same cost, which threads take as they come free.

use super::Batch;
use crate::backend::Status;
use crate::backend::cpu::workspace::Outcome;
use crate::backend::cpu::{Cpu, Repeated, Schedule, limits, workspace};
use crate::descriptor::{GemmCall, Job, Member, Mix, Part, Routine, Starts};
use crate::error::Result;
use crate::scalar::{C64, Scalar, with_scalar};

/// Enough that a task's set-up is lost in it.
const CYCLES: usize = 4 * limits::TASK_CYCLES;

/// The plans that a thread keeps during a run of products.
const PLANS: usize = 64;

#[derive(Debug)]
pub struct Mixed {
    mix: Mix,
    /// Each item with its group, in the batch's order.
    items: Vec<(usize, Member)>,
    /// Where each task of products starts among those, and where the last ends.
    cuts: Vec<usize>,
}

impl Mixed {
    pub(in crate::backend) fn new(mix: Mix) -> Self {
        let groups = mix.groups.iter().enumerate();
        let mut items: Vec<_> = groups
            .flat_map(|(i, group)| group.members.iter().map(move |&item| (i, item)))
            .collect();
        items.sort_unstable_by_key(|(_, member)| member.item);
        let (mut cuts, mut cycles) = (vec![0], 0_usize);
        for (index, &(group, _)) in items.iter().enumerate() {
            let [a, b, c] = mix.groups[group].shape.map(|[rows, cols]| rows.len * cols.len);
            let depth = mix.groups[group].shape[0][1].len;
            cycles =
                cycles.saturating_add(20 + a + b).saturating_add(c.saturating_mul(1 + depth / 16));
            if cycles >= CYCLES || index + 1 == items.len() {
                cuts.push(index + 1);
                cycles = 0;
            }
        }
        Self { mix, items, cuts }
    }

    /// # Safety
    /// As for [`super::run`], where this gives the layout of the first three operands.
    pub(in crate::backend::cpu) unsafe fn run(
        &self,
        cpu: &Cpu,
        job: &Job,
        starts: Starts,
    ) -> Result<Status> {
        let factor = |part: Part| {
            // SAFETY: the factors of a mixed product are numbers of its scalar type.
            with_scalar!(job.scalar, T => unsafe { *starts.of(&job[part]).cast::<T>() }.widen())
        };
        let outcome = Outcome::new(self.items.len());
        // SAFETY: `starts` are those of live operands with these items' layouts, and nothing else is using the outputs.
        unsafe {
            match (job.routine == Routine::Product)
                .then(|| [factor(Part::Alpha), factor(Part::Beta)])
            {
                Some(factors) if factors[0] != C64::ZERO => {
                    self.in_order(cpu, job, &starts, factors, &outcome)
                }
                _ => self.by_shape(cpu, job, &starts, &outcome),
            }
        }
        outcome.into_status()
    }

    /// Products are bound by memory, so they take the items as they lie.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn in_order(
        &self,
        cpu: &Cpu,
        job: &Job,
        starts: &Starts,
        [alpha, beta]: [C64; 2],
        outcome: &Outcome,
    ) {
        let tasks = self.cuts.len() - 1;
        cpu.deal(cpu.threads_for(tasks, CYCLES), tasks, Schedule::Dynamic, &|own| {
            let mut plans: [Option<(usize, Repeated)>; PLANS] = [const { None }; PLANS];
            for (group, member) in
                own.flat_map(|task| &self.items[self.cuts[task]..self.cuts[task + 1]])
            {
                let (shape, kept) = (&self.mix.groups[*group].shape, &mut plans[group % PLANS]);
                let plan = match kept {
                    Some((known, plan)) if known == group => plan,
                    _ if shape.as_flattened().iter().any(|axis| axis.len == 0) => {
                        let job = job.of_shape(shape);
                        let batch = Batch::of_members(&job, *starts, std::slice::from_ref(member));
                        // SAFETY: the member lies within the live operands, and the tasks are disjoint. Matrices are not copied.
                        unsafe { batch.run(cpu, 0..1, &mut [], &outcome.log) };
                        continue;
                    }
                    _ => &mut kept.insert((*group, streaming_plan(cpu, &job.of_shape(shape)))).1,
                };
                let first = [Part::A, Part::B, Part::C].map(|part| {
                    let slot = &job[part];
                    starts.of(slot).wrapping_add(member.offsets[slot.operand] * job.scalar.bytes())
                });
                // SAFETY: the tasks are disjoint, and the plan is for this item's shape.
                unsafe { plan.run(cpu, &GemmCall { first, owners: [&(); 3], alpha, beta }) };
            }
        });
    }

    /// Solvers want a vector of items of one shape.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn by_shape(&self, cpu: &Cpu, job: &Job, starts: &Starts, outcome: &Outcome) {
        let jobs =
            || self.mix.groups.iter().map(|group| (job.of_shape(&group.shape), &group.members[..]));
        let (mut tasks, mut cycles, mut bytes) = (0, 0_usize, 0);
        let task_len =
            |batch: &Batch| (CYCLES / batch.cycles()).max(1).next_multiple_of(batch.grain());
        for (job, members) in jobs() {
            let batch = Batch::of_members(&job, *starts, members);
            tasks += batch.count().div_ceil(task_len(&batch));
            cycles = cycles.saturating_add(batch.cycles().saturating_mul(batch.count()));
            bytes = bytes.max(batch.workspace_bytes());
        }
        let take_tasks = |own: &mut dyn Iterator<Item = usize>, space: &mut [u8]| {
            let (mut task, mut before) = (own.next(), 0);
            for (job, members) in jobs() {
                let batch = Batch::of_members(&job, *starts, members);
                let (count, len) = (batch.count(), task_len(&batch));
                while let Some(start) = task
                    .map(|task| (task - before).saturating_mul(len))
                    .filter(|&start| start < count)
                {
                    // SAFETY: the members lie within the live operands, and the tasks are disjoint.
                    unsafe { batch.run(cpu, start..count.min(start + len), space, &outcome.log) };
                    task = own.next();
                }
                before += count.div_ceil(len);
            }
        };
        cpu.deal(cpu.threads_for(tasks, cycles / tasks.max(1)), tasks, Schedule::Dynamic, &|own| {
            outcome.note(workspace::lend(bytes, |space| take_tasks(own, space)))
        });
    }
}

fn streaming_plan(cpu: &Cpu, job: &Job) -> Repeated {
    let [a, b, c, ..] = &job.slots;
    let bytes = [a, b, c].map(|slot| slot.len().saturating_mul(job.scalar.bytes()) as isize);
    Repeated::new(cpu, &job.product([a.axes[1], b.axes[1]])).along(bytes)
}
