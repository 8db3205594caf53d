//! Launching a kernel's own CUDA C++.

use teamblas::{Argument, Array, Cuda, Device, Element, Result, TeamKernel, TeamPolicy};

use super::Vector;

/// A whole array for every team to read.
pub fn input<T: Element>(array: &Vector<T, Device>) -> Argument<'_, Device> {
    Argument::span(array.view())
}

/// A whole array for every team to write.
pub fn output<T: Element>(array: &mut Vector<T, Device>) -> Argument<'_, Device> {
    Argument::span(array.view_mut())
}

/// A size as an `i64`.
pub fn number<'a>(size: usize) -> Argument<'a, Device> {
    (size as i64).into()
}

/// One thread for each index.
pub fn threads(count: usize) -> TeamPolicy {
    TeamPolicy::new(count).team_size(1)
}

/// The same in teams of a chosen size, of which the last may have threads to spare.
pub fn in_teams(count: usize, size: usize) -> TeamPolicy {
    TeamPolicy::new(count.div_ceil(size)).team_size(size)
}

/// `N` results that are reduced together in two passes, as `reduction.cuh` describes.
pub struct Reduction<const N: usize> {
    passes: [TeamKernel; 2],
    partials: Vector<f64, Device>,
    results: Vector<f64, Device>,
}

impl<const N: usize> Reduction<N> {
    const TEAM: usize = 256;
    /// Four for each multiprocessor of an H100, so that all run at once and the second pass is short.
    const MOST_TEAMS: usize = 528;

    /// For `count` indices. `source` defines `Reducer` and `first_pass`.
    pub fn new(gpu: &Cuda, source: &str, count: usize) -> Result<Self> {
        let source = format!("{}\n#line 1\n{source}", include_str!("reduction.cuh"));
        let teams = count.div_ceil(8 * Self::TEAM).min(Self::MOST_TEAMS);
        Ok(Self {
            passes: ["first_pass", "second_pass<Reducer>"]
                .map(|name| TeamKernel::new(gpu, &source, name)),
            partials: Array::zeros(gpu, [teams * N])?,
            results: Array::zeros(gpu, [N])?,
        })
    }

    /// Waits for the results, as upstream does in each repetition.
    ///
    /// # Safety
    /// `first_pass` must stay within `inputs`, and write only through `reduce_share`.
    pub unsafe fn run<'a>(
        &'a mut self,
        inputs: impl IntoIterator<Item = Argument<'a, Device>>,
    ) -> Result<Vec<f64>> {
        let policy = |teams| TeamPolicy::new(teams).team_size(Self::TEAM);
        let teams = self.partials.len() / N;
        let mut arguments = vec![output(&mut self.partials)];
        for input in inputs {
            arguments.push(input);
        }
        // SAFETY: passed on from the caller, and each team writes its own partial results.
        unsafe {
            self.passes[0].launch(policy(teams), arguments)?;
            self.passes[1].launch(policy(1), [input(&self.partials), output(&mut self.results)])?;
        }
        self.results.to_vec()
    }
}
