//! Sharing work between threads. Nothing here waits except in Rayon's joins, so nothing can deadlock.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::{Cpu, limits};

/// How tasks are dealt to threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// In turn, before any is begun. This costs least, if all take about as long.
    #[default]
    Static,
    /// Each thread takes the next when it is free.
    Dynamic,
}

impl Cpu {
    /// The threads that one call may use.
    pub(crate) fn threads(&self) -> usize {
        match (self.team_size, self.pool.as_deref()) {
            (Some(1), _) => 1,
            (size, pool) => {
                let all =
                    pool.map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads);
                all.min(size.unwrap_or(usize::MAX))
            }
        }
    }

    /// This executor, held to `size` threads.
    pub(crate) fn for_team(&self, size: usize) -> Self {
        Self {
            isa: self.isa,
            pool: self.pool.as_ref().filter(|_| size > 1).cloned(),
            team_size: Some(size),
        }
    }

    /// Calls `work` on each of up to `workers` threads, with that thread's share of `0..tasks`. A
    /// worker that drops its share early leaves those tasks undone.
    pub(crate) fn deal(
        &self,
        workers: usize,
        tasks: usize,
        schedule: Schedule,
        work: &(dyn Fn(&mut dyn Iterator<Item = usize>) + Sync),
    ) {
        let workers = workers.min(tasks);
        if workers <= 1 {
            return work(&mut (0..tasks));
        }
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < tasks);
        let run = || {
            (0..workers).into_par_iter().with_max_len(1).for_each(|worker| match schedule {
                Schedule::Static => work(&mut (worker..tasks).step_by(workers)),
                Schedule::Dynamic => work(&mut std::iter::from_fn(take)),
            })
        };
        match &self.pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
    }

    /// The threads that `count` things of about `cycles` each are worth.
    #[inline]
    pub(crate) fn threads_for(&self, count: usize, cycles: usize) -> usize {
        // The members of a team are likely to be awake.
        let least =
            if self.team_size.is_some() { limits::TEAM_CYCLES } else { limits::PARALLEL_CYCLES };
        if count == 1 || count.saturating_mul(cycles) < least { 1 } else { self.threads() }
    }

    /// Calls `work` on ranges that together cover `0..count`, each entry of which costs about `cycles`.
    #[inline]
    pub(crate) fn share_out(
        &self,
        count: usize,
        cycles: usize,
        work: impl Fn(Range<usize>) + Sync,
    ) {
        match self.threads_for(count, cycles) {
            1 => work(0..count),
            threads => self.in_ranges(threads, count, cycles, &|ranges| ranges.for_each(&work)),
        }
    }

    /// As [`share_out`](Self::share_out), but `work` is called once on each thread, with all its ranges.
    pub(crate) fn in_ranges(
        &self,
        threads: usize,
        count: usize,
        cycles: usize,
        work: &(dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync),
    ) {
        let size =
            (limits::TASK_CYCLES / cycles).max(count / (threads * limits::TASKS_PER_THREAD)).max(1);
        let range = |task: usize| task * size..count.min((task + 1) * size);
        self.deal(threads, count.div_ceil(size), Schedule::Dynamic, &|tasks| {
            work(&mut tasks.map(range))
        });
    }
}
