//! Timing contestants in turn, so that noise falls on all of them alike.

use std::time::{Duration, Instant};

/// A contestant, which does its work the given number of times and waits for it to finish.
pub type Runner<'a> = Box<dyn FnMut(usize) + 'a>;

const SAMPLE: Duration = Duration::from_millis(2);

/// The median time of one run of each contestant, in seconds.
pub fn race(runners: &mut [Runner], rounds: usize) -> Vec<f64> {
    let time = |runner: &mut Runner, repeats| {
        let start = Instant::now();
        runner(repeats);
        start.elapsed()
    };
    let long_enough = |runner: &mut Runner| {
        runner(1);
        (0..).map(|power| 1 << power).find(|&repeats| time(runner, repeats) >= SAMPLE).unwrap()
    };
    let repeats: Vec<usize> = runners.iter_mut().map(long_enough).collect();
    let mut samples = vec![Vec::new(); runners.len()];
    for _ in 0..rounds {
        for (i, runner) in runners.iter_mut().enumerate() {
            samples[i].push(time(runner, repeats[i]).as_secs_f64() / repeats[i] as f64);
        }
    }
    samples.into_iter().map(median).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

/// Seeded numbers between -1 and 1.
pub fn random(len: usize, seed: u64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| 2.0 * rng.f64() - 1.0).collect()
}

/// Refuses to time a contestant that computes something else.
pub fn check_agreement(who: &str, found: &[f64], expected: &[f64]) -> anyhow::Result<()> {
    anyhow::ensure!(
        approx::abs_diff_eq!(found, expected, epsilon = 1e-10),
        "{who} gives another result"
    );
    Ok(())
}

/// A contestant whose work runs on `exec`.
#[allow(dead_code)] // Not every program that shares this file has one.
pub fn runner<'a>(
    exec: &'a impl teamblas::Executor,
    mut work: impl FnMut() -> teamblas::Result<()> + 'a,
) -> Runner<'a> {
    Box::new(move |repeats| {
        (0..repeats).try_for_each(|_| work()).and_then(|()| exec.synchronize()).unwrap()
    })
}
