//! A team of CPU threads, and its loops.

use std::cell::RefCell;
use std::fmt;

use super::products::Recent;
use super::{Items, RangePolicy, parallel_for, parallel_reduce, parallel_scan};
use crate::{Cpu, Reducer, Result, Scan};

/// The threads that work on one item.
///
/// [`for_each_team`](crate::for_each_team) lends one to its closure, and [`Team::serial`] makes one
/// for a loop of your own. Each operation takes items of rank 0, 1 or 2, static or dynamic, and
/// checks them before it writes. It is shared among the members if there is enough work, has
/// finished when it returns, and gives the same bits for every team size.
pub struct Team {
    /// Held to the team's size.
    pub(crate) cpu: Cpu,
    pub(super) index: usize,
    size: usize,
    pub(super) recent: RefCell<Recent>,
}

impl Team {
    pub(super) fn new(cpu: &Cpu, size: usize) -> Self {
        Self { cpu: cpu.for_team(size), index: 0, size, recent: RefCell::default() }
    }

    /// The calling thread alone. Make it outside your loop, since it remembers recent plans.
    ///
    /// ```
    /// use teamblas::{Cpu, Team, View};
    ///
    /// let (serial, rows) = (Team::serial(&Cpu::new()), View::new(&[3.0, 4.0, 1.0, 0.0], (2, [2]))?);
    /// for (i, expected) in [25.0, 1.0].into_iter().enumerate() {
    ///     assert_eq!(serial.dot(rows.item(i)?, rows.item(i)?)?, expected);
    /// }
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn serial(cpu: &Cpu) -> Self {
        Self::new(cpu, 1)
    }

    /// This team's place in the league.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The size that was asked for or chosen.
    pub fn size(&self) -> usize {
        self.size
    }

    /// [`parallel_for`] on the members of this team.
    ///
    /// ```
    /// use teamblas::{Array, Cpu, Scan, Sum, TeamPolicy, for_each_team};
    ///
    /// let cpu = Cpu::new();
    /// let mut rows = Array::<f64, _>::zeros(&cpu, (2, [3]))?;
    /// for_each_team(&cpu, TeamPolicy::new(2).team_size(2), rows.view_mut(), |team, row| {
    ///     let (first, mut starts) = (team.index(), [0; 3]);
    ///     let total = team.parallel_scan(0..3, Sum, Scan::Exclusive, &mut starts, |i| first + i)?;
    ///     assert_eq!(total, team.parallel_reduce(0..3, Sum, |i| first + i));
    ///     team.parallel_for(0..3, row.batched()?, |i, mut entry| entry.set([], starts[i] as f64).unwrap())
    /// })?;
    /// assert_eq!(rows.as_slice(), [0.0, 0.0, 1.0, 0.0, 1.0, 3.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn parallel_for<I: Items>(
        &self,
        policy: impl Into<RangePolicy>,
        items: I,
        body: impl Fn(usize, I::Item<'_>) + Sync,
    ) -> Result<()> {
        parallel_for(&self.cpu, policy, items, body)
    }

    /// [`parallel_reduce`] on the members of this team.
    pub fn parallel_reduce<T: Send>(
        &self,
        policy: impl Into<RangePolicy>,
        reducer: impl Reducer<T>,
        value: impl Fn(usize) -> T + Sync,
    ) -> T {
        parallel_reduce(&self.cpu, policy, reducer, value)
    }

    /// [`parallel_scan`] on the members of this team.
    pub fn parallel_scan<T: Clone + Send + Sync>(
        &self,
        policy: impl Into<RangePolicy>,
        reducer: impl Reducer<T>,
        kind: Scan,
        output: &mut [T],
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<T> {
        parallel_scan(&self.cpu, policy, reducer, kind, output, value)
    }
}

impl fmt::Debug for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Team").field("index", &self.index).field("size", &self.size).finish()
    }
}
