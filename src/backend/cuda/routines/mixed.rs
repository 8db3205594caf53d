//! A mixed batch on CUDA: one launch for each class of sizes, in which each block has items of one shape.

use std::sync::Arc;

use super::{RoutinePlan, Shape, check_size, in_order};
use crate::backend::cuda::kernel::Cache;
use crate::backend::cuda::memory::Allocation;
use crate::backend::cuda::{Cuda, Device};
use crate::backend::{Executor, Status};
use crate::descriptor::{Bound, Job, Mix, Routine, SLOTS, Slot};
use crate::error::Result;
use crate::scalar::ScalarKind;

/// The words of `Group` in `kernels-cuda/staging.cuh`.
const GROUP_WORDS: usize = 14;

#[allow(missing_debug_implementations)]
pub struct Mixed {
    mix: Mix,
    count: usize,
    /// For each item, group by group: its index and its three offsets.
    members: Allocation,
    /// For each kind of job that has been run.
    launches: Cache<Key, Arc<[Launch]>>,
}

/// With each slot's choice of conjugate and transpose.
type Key = (Routine, ScalarKind, [[bool; 2]; SLOTS]);

struct Launch {
    plan: RoutinePlan,
    blocks: usize,
    groups: Allocation,
}

impl Mixed {
    pub(in crate::backend::cuda) fn new(cuda: &Cuda, mix: Mix) -> Result<Self> {
        let members = mix.groups.iter().flat_map(|group| &group.members);
        let words: Vec<_> = members
            .flat_map(|member| [member.item].into_iter().chain(member.offsets))
            .map(|word| word as u64)
            .collect();
        Ok(Self {
            count: words.len() / 4,
            members: cuda.adopt(words)?,
            mix,
            launches: Cache::new(),
        })
    }

    fn plan(&self, cuda: &Cuda, job: &Job) -> Result<Arc<[Launch]>> {
        let (mut classes, mut before) = (Vec::<(Shape, RoutinePlan, Vec<u64>)>::new(), 0);
        for group in &self.mix.groups {
            let job = job.of_shape(&group.shape);
            check_size(&job)?;
            let shape = Shape::class(&job);
            let class =
                classes.iter().position(|(known, ..)| *known == shape).unwrap_or(classes.len());
            if class == classes.len() {
                classes.push((shape.clone(), RoutinePlan::of(cuda, &shape)?, Vec::new()));
            }
            let (_, plan, words) = &mut classes[class];
            for block in group.members.chunks(plan.items) {
                words.extend([before, block.len()].map(|word| word as u64));
                words.extend(job.slots[..3].iter().flat_map(
                    |Slot { axes: [rows, cols, _], .. }| {
                        [rows.len as u64, cols.len as u64, rows.stride as u64, cols.stride as u64]
                    },
                ));
                before += block.len();
            }
        }
        classes
            .into_iter()
            .map(|(_, plan, words)| {
                Ok(Launch { plan, blocks: words.len() / GROUP_WORDS, groups: cuda.adopt(words)? })
            })
            .collect()
    }

    /// # Safety
    /// As for `Executor::run_mixed`.
    pub(in crate::backend::cuda) unsafe fn run(
        &self,
        cuda: &Cuda,
        job: &Job,
        bound: &Bound<Device>,
    ) -> Result<Status> {
        let key =
            (job.routine, job.scalar, job.slots.map(|slot| [slot.conjugated, slot.transposed]));
        let launches = self.launches.get_or_make(&key, || self.plan(cuda, job))?;
        let tables: Vec<_> =
            launches.iter().map(|launch| &launch.groups).chain([&self.members]).collect();
        // SAFETY: `bound` is the job's and holds the mixed layouts, and the tables describe the items.
        unsafe {
            in_order(cuda, job, self.count, bound, &tables, |mut arguments| {
                launches.iter().try_for_each(|Launch { plan, blocks, groups }| {
                    (arguments.blocks, arguments.groups, arguments.members) =
                        (*blocks as u64, groups.address(), self.members.address());
                    plan.launch(cuda, arguments)
                })
            })
        }
    }
}
