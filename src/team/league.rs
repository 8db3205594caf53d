//! Running a closure on a team for each item.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::items::{Items, Locals, share};
use super::{RangePolicy, Team};
use crate::{Cpu, Error, Schedule};

/// A `TeamPolicy` says how many teams there are, and how many threads each has. A plain number converts to that many teams
/// of the default size.
///
/// All the teams together are called the *league*, which has one team for each item.
///
/// ```
/// # use teamblas::*;
/// let (policy, mut seen) = (TeamPolicy::new(3).team_size(2).schedule(Schedule::Dynamic), [(0, 0); 3]);
/// for_each_team(&Cpu::new(), policy, &mut seen[..], |team, own| {
///     *own = (team.index(), team.size());
///     Ok::<(), Error>(())
/// })?;
/// assert_eq!(seen, [(0, 2), (1, 2), (2, 2)]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TeamPolicy {
    pub(super) league: usize,
    pub(super) size: TeamSize,
    schedule: Schedule,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum TeamSize {
    Default,
    Automatic,
    Exactly(usize),
}

impl TeamPolicy {
    /// Asks for one team for each of `league` items. On the CPU a team is then one thread, and on CUDA its size is
    /// automatic.
    pub fn new(league: usize) -> Self {
        Self { league, size: TeamSize::Default, schedule: Schedule::Static }
    }

    /// Asks for teams of `size` threads. The CPU uses as many of those as its pool has. A size of 0 makes the launch fail
    /// with [`Policy`](crate::ErrorKind::Policy).
    pub fn team_size(self, size: usize) -> Self {
        Self { size: TeamSize::Exactly(size), ..self }
    }

    /// Leaves the size of the teams to the executor. The CPU makes them as large as it takes to give every thread work, and
    /// CUDA picks a size to suit the largest item.
    pub fn auto_team_size(self) -> Self {
        Self { size: TeamSize::Automatic, ..self }
    }

    /// Sets how the CPU deals items to teams. The default is [`Schedule::Static`].
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }
}

impl From<usize> for TeamPolicy {
    fn from(league: usize) -> Self {
        Self::new(league)
    }
}

/// Calls `body` once for each item, with a [`Team`] and that item's part of `items`. `policy` is the number of items, or a
/// [`TeamPolicy`], and [`Items`] says how the data is dealt out.
///
/// The closure runs on one thread. The team's other members join in each of its operations, which
/// have finished when they return, so there are no barriers to place.
///
/// # Errors
/// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if a member of `items` does not have one part for each team,
/// with [`Policy`](crate::ErrorKind::Policy) if the team size is 0, and with [`OutOfMemory`](crate::ErrorKind::OutOfMemory)
/// if there is no room for even one team's scratch. Nothing has then run.
///
/// Otherwise it returns the error of the lowest index at which `body` failed: all below it have run, and any above it may
/// have. A panic in `body` is passed on once the other threads have finished.
///
/// # Example
/// ```
/// use teamblas::{Array, Cpu, Scratch, for_each_team};
///
/// let cpu = Cpu::new();
/// let a = Array::from_vec([1.0, 1.0, 0.0, 1.0].repeat(100), (100, [2, 2]))?;
/// let mut cubes = Array::zeros(&cpu, (100, [2, 2]))?;
/// let items = (a.view(), cubes.view_mut(), Scratch::new([2, 2])?);
/// for_each_team(&cpu, 100, items, |team, (a, cube, mut square)| {
///     team.gemm(1.0, a, a, 0.0, square.view_mut())?;
///     team.gemm(1.0, square.view(), a, 0.0, cube)
/// })?;
/// assert_eq!(cubes.as_slice()[..4], [1.0, 3.0, 0.0, 1.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub fn for_each_team<I: Items, E: From<Error> + Send>(
    cpu: &Cpu,
    policy: impl Into<TeamPolicy>,
    items: I,
    body: impl Fn(&Team, I::Item<'_>) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let TeamPolicy { league, size, schedule } = policy.into();
    let shared = share("for_each_team", items, format_args!("{league}"), |count| count == league)?;
    let size = match size {
        TeamSize::Default => 1,
        TeamSize::Automatic => cpu.threads().div_ceil(league.max(1)),
        TeamSize::Exactly(0) => {
            Err(crate::error::error!(Policy, "for_each_team: expected a team size above 0"))?
        }
        TeamSize::Exactly(size) => size,
    };

    let (failure, failed_at) = (Mutex::new(None), AtomicUsize::new(usize::MAX));
    let fail = |index: usize, error: E| {
        let mut failure = failure.lock().unwrap_or_else(PoisonError::into_inner);
        if failed_at.fetch_min(index, Ordering::Relaxed) > index {
            *failure = Some(error);
        }
    };
    let policy = RangePolicy::new(0..league).schedule(schedule);
    let (locals, workers) =
        Locals::new(policy.busy(cpu.threads().div_ceil(size)), || I::local(&shared))?;
    policy.deal(cpu, workers, &|chunks| {
        let mut local = locals.take();
        let mut team = Team::new(cpu, size);
        for chunk in chunks {
            for index in chunk {
                if index > failed_at.load(Ordering::Relaxed) {
                    return;
                }
                team.index = index;
                // SAFETY: the chunks are disjoint, and every member has `league` parts.
                if let Err(error) = body(&team, unsafe { I::item(&shared, &mut local, index) }) {
                    return fail(index, error);
                }
            }
        }
    });
    failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), Err)
}
