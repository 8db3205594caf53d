//! A team of CPU threads, and its loops.

use std::cell::RefCell;
use std::fmt;

use super::products::Recent;
use super::{Items, RangePolicy, parallel_for, parallel_reduce, parallel_scan};
use crate::{Cpu, Reducer, Result, Scan};

/// A `Team` is the CPU threads that work on one item together. Its methods are the batch calls for that item.
///
/// [`for_each_team`](crate::for_each_team) lends one to its closure, and [`Team::serial`] makes one
/// for a loop of your own. Each operation takes items of rank 0, 1 or 2, static or dynamic, and
/// checks them before it writes. It is shared among the members if there is enough work, has
/// finished when it returns, and gives the same bits for every team size.
///
/// # Solvers
/// A solver's method returns the same [`Status`](crate::Status) as its batch function, in which the team's item is number 0.
/// So the closure can deal with a failure at once.
///
/// ```
/// # use teamblas::*;
/// // Invert each matrix, or clear it if it is singular.
/// let mut a = [2.0, 0.0, 0.0, 4.0, 1.0, 2.0, 2.0, 4.0];
/// for_each_team(&Cpu::new(), 2, ViewMut::new(&mut a, (2, [2, 2]))?, |team, mut a| {
///     team.invert(a.view_mut())?.check().or_else(|_| team.scale(0.0, a))
/// })?;
/// assert_eq!(a, [0.5, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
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

    /// Makes a team of the calling thread alone. Make it outside your loop, since it remembers the plans of its recent
    /// products.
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

    /// Returns the index of the item that this team is working on, which is 0 for a [`serial`](Self::serial) team.
    /// [`TeamPolicy`](crate::TeamPolicy) has an example.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Returns the number of threads that was asked for or chosen, which may be more than the pool has.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Calls `body` for each index of a range, on this team's threads. It works and fails as [`parallel_for`] does.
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

    /// Combines `value(i)` over a range on this team's threads, as [`parallel_reduce`] does. [`Team::parallel_for`] has an
    /// example.
    pub fn parallel_reduce<T: Send>(
        &self,
        policy: impl Into<RangePolicy>,
        reducer: impl Reducer<T>,
        value: impl Fn(usize) -> T + Sync,
    ) -> T {
        parallel_reduce(&self.cpu, policy, reducer, value)
    }

    /// Writes running results to `output` on this team's threads, and returns the total. It works and fails as
    /// [`parallel_scan`] does. [`Team::parallel_for`] has an example.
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
