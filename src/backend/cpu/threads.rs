//! Sharing work between threads. Nothing here waits except in Rayon's joins, so nothing can deadlock.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::pool::{GivenPool, Venue};
use super::{Cpu, limits};

/// A `Schedule` says how the CPU deals tasks, such as items or chunks of a range, to its threads.
/// [`RangePolicy`](crate::RangePolicy) has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// The tasks are dealt in turn, before any is begun. This costs least if all take about as long.
    #[default]
    Static,
    /// Each thread takes the next task when it is free.
    Dynamic,
}

impl Cpu {
    /// The threads that one call may use.
    pub(crate) fn threads(&self) -> usize {
        if self.team_size == Some(1) {
            return 1;
        }
        let all = Venue::of(self.pool.as_ref()).map_or(1, Venue::threads);
        let limits = [self.team_size, self.pool.as_ref().map(GivenPool::threads)];
        limits.into_iter().flatten().fold(all, usize::min)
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
        let is_shared = workers > 1 && Venue::has_room_to_wait();
        let Some(venue) = is_shared.then(|| Venue::of(self.pool.as_ref())).flatten() else {
            return work(&mut (0..tasks));
        };
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < tasks);
        venue.enter(|| {
            (0..workers).into_par_iter().with_max_len(1).for_each(|worker| match schedule {
                Schedule::Static => work(&mut (worker..tasks).step_by(workers)),
                Schedule::Dynamic => work(&mut std::iter::from_fn(take)),
            })
        })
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
            _ => self.in_ranges(count, cycles, &|ranges| ranges.for_each(&work)),
        }
    }

    /// As [`share_out`](Self::share_out), but `work` is called once on each thread, with all its ranges.
    /// A thread that takes none leaves them to the others.
    pub(crate) fn in_ranges(
        &self,
        count: usize,
        cycles: usize,
        work: &(dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync),
    ) {
        let threads = self.threads_for(count, cycles);
        if threads == 1 {
            return work(&mut std::iter::once(0..count));
        }
        let size =
            (limits::TASK_CYCLES / cycles).max(count / (threads * limits::TASKS_PER_THREAD)).max(1);
        let range = |task: usize| task * size..count.min((task + 1) * size);
        let tasks = count.div_ceil(size);
        let shares = Shares::new(tasks, threads);
        self.deal(threads, threads.min(tasks), Schedule::Static, &|_| {
            work(&mut shares.for_thread(rayon::current_thread_index().unwrap_or(0)).map(range))
        });
    }
}

/// Tasks in equal runs. A thread starts on the same run in every call, whose data it may still have in its
/// cache, and then helps with the others.
struct Shares {
    taken: [Counter; Self::MOST],
    runs: usize,
    tasks: usize,
}

/// On cache lines of its own.
#[repr(align(128))]
struct Counter(AtomicUsize);

impl Shares {
    /// More threads than this start on a run together.
    const MOST: usize = 64;

    fn new(tasks: usize, threads: usize) -> Self {
        let taken = [const { Counter(AtomicUsize::new(0)) }; Self::MOST];
        Self { taken, runs: threads.min(Self::MOST), tasks }
    }

    fn for_thread(&self, thread: usize) -> impl Iterator<Item = usize> {
        (thread..thread + self.runs).flat_map(move |run| {
            let run = run % self.runs;
            let [start, end] = [run, run + 1].map(|run| run * self.tasks / self.runs);
            let taken = &self.taken[run].0;
            // It only reads the counter of a run that is done.
            let next = move |taken| (start + taken < end).then_some(taken + 1);
            std::iter::from_fn(move || {
                Some(start + taken.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next).ok()?)
            })
        })
    }
}

#[test]
fn each_task_is_taken_once_and_a_thread_starts_on_its_own_run() {
    for (tasks, threads) in [(1, 2), (7, 3), (256, 16), (1000, 70)] {
        let shares = Shares::new(tasks, threads);
        let mut taken =
            Vec::from_iter((0..threads).flat_map(|thread| shares.for_thread(thread).take(2)));
        taken.extend(shares.for_thread(threads - 1));
        taken.sort_unstable();
        assert_eq!(taken, Vec::from_iter(0..tasks));
    }
    assert_eq!(Shares::new(256, 16).for_thread(3).next(), Some(48));
}
