//! Ranges and leagues on the CPU: who runs what, and that nothing hangs.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use teamblas::*;

fn cpu(threads: usize) -> Cpu {
    Cpu::new().with_pool(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

/// Every length and start, with every schedule and some chunk sizes, on one thread and on three.
fn for_every_policy(
    test: impl Fn(&Cpu, RangePolicy, std::ops::Range<usize>) -> Result<()>,
) -> Result<()> {
    for cpu in [cpu(1), cpu(3)] {
        for range in
            [0, 1, 2, 1000, 1001, 70_000].into_iter().flat_map(|len| [0..len, 17..17 + len])
        {
            for (schedule, chunk) in [Schedule::Static, Schedule::Dynamic]
                .into_iter()
                .flat_map(|s| [0, 1, 7, usize::MAX].map(|chunk| (s, chunk)))
            {
                test(
                    &cpu,
                    RangePolicy::new(range.clone()).schedule(schedule).chunk(chunk),
                    range.clone(),
                )?;
            }
        }
    }
    Ok(())
}

/// Waits for what other threads must do. The limit only turns a hang into a failure.
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "the other threads never did it");
        std::thread::yield_now();
    }
}

/// Composes maps `x -> a x + b`, which does not commute.
struct Compose;

impl Reducer<(u64, u64)> for Compose {
    fn identity(&self) -> (u64, u64) {
        (1, 0)
    }
    fn combine(&self, (a, b): (u64, u64), (c, d): (u64, u64)) -> (u64, u64) {
        (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
    }
}

fn map(i: usize) -> (u64, u64) {
    (2 * i as u64 + 3, i as u64)
}

#[test]
fn a_loop_visits_each_index_once() -> Result<()> {
    for_every_policy(|cpu, policy, range| {
        let (inputs, mut visits): (Vec<_>, _) =
            ((1..range.end + 3).collect(), vec![0; range.end + 2]);
        parallel_for(cpu, policy, (&inputs[..], &mut visits[..]), |i, (input, visit)| {
            *visit += input - i
        })?;
        assert!(
            visits.iter().enumerate().all(|(i, &visits)| visits == usize::from(range.contains(&i)))
        );
        Ok(())
    })
}

#[test]
fn every_reducer_agrees_with_a_fold() -> Result<()> {
    for_every_policy(|cpu, policy, range| {
        let value = |i: usize| (i * 7919 % 101) as i64 - 50;
        let found = parallel_reduce(cpu, policy.clone(), (Sum, Min, Max, MinLoc, Compose), |i| {
            (value(i), value(i), value(i), (value(i), i), map(i))
        });
        let values = || range.clone().map(value);
        let least = values().zip(range.clone()).min().unwrap_or((i64::MAX, usize::MAX));
        let composed = range.clone().fold((1, 0), |all, i| Compose.combine(all, map(i)));
        assert_eq!(
            found,
            (values().sum(), least.0, values().max().unwrap_or(i64::MIN), least, composed)
        );
        let negated = parallel_reduce(cpu, policy, MaxLoc, |i| (!value(i), i));
        assert_eq!(negated, (!least.0, least.1));
        Ok(())
    })
}

#[test]
fn a_nan_is_never_lost() {
    for at in 0..40 {
        let value = |i| if i == at || i == 39 { f64::NAN } else { 1.0 / (i + 1) as f64 };
        let (least, most, (found, location)) =
            parallel_reduce(&Cpu::new(), 0..41, (Min, Max, MinLoc), |i| {
                (value(i), value(i), (value(i), i))
            });
        assert!(least.is_nan() && most.is_nan() && found.is_nan() && location == at);
        let (found, location) = parallel_reduce(&Cpu::new(), 0..41, MaxLoc, |i| (value(i), i));
        assert!(found.is_nan() && location == at);
    }
}

#[test]
fn scans_agree_with_a_fold() -> Result<()> {
    for_every_policy(|cpu, policy, range| {
        for kind in [Scan::Inclusive, Scan::Exclusive] {
            let (mut found, mut expected, mut total) =
                (vec![(7, 7); range.end + 1], vec![(7, 7); range.end + 1], (1, 0));
            for i in range.clone() {
                let next = Compose.combine(total, map(i));
                (expected[i], total) = (if kind == Scan::Inclusive { next } else { total }, next);
            }
            assert_eq!(parallel_scan(cpu, policy.clone(), Compose, kind, &mut found, map)?, total);
            assert!(found == expected, "{policy:?}");
        }
        Ok(())
    })
}

/// A left fold in `f32` would be out by 80%, and one over a few thousand blocks by 1e-5.
#[test]
fn a_sum_of_1e8_values_is_pairwise_and_has_the_same_bits_on_any_threads() {
    let (len, value) = (100_000_000, |i: usize| (i % 1000) as f32 * 0.001);
    let exact = (0..1000).map(|i| f64::from(value(i))).sum::<f64>() * (len / 1000) as f64;
    let serial = parallel_reduce(&cpu(1), 0..len, Sum, value);
    approx::assert_relative_eq!(
        f64::from(serial),
        exact,
        max_relative = 2.0 * f64::from(f32::EPSILON)
    );
    for (threads, schedule, chunk) in
        [(2, Schedule::Static, 0), (3, Schedule::Dynamic, 0), (7, Schedule::Static, 12_345)]
    {
        let policy = RangePolicy::new(0..len).schedule(schedule).chunk(chunk);
        assert_eq!(parallel_reduce(&cpu(threads), policy, Sum, value).to_bits(), serial.to_bits());
    }
}

#[test]
fn a_scan_has_the_same_bits_on_any_threads() {
    let scans = [1, 2, 5].map(|threads| {
        let mut sums = vec![0.0; 100_001];
        parallel_scan(&cpu(threads), 0..100_001, Sum, Scan::Inclusive, &mut sums, |i| {
            1.0 / (i + 1) as f32
        })
        .unwrap();
        sums
    });
    assert!(scans[0] == scans[1] && scans[0] == scans[2]);
}

/// Index 0 lasts until all others are done, which it never would if its thread owned any of them.
#[test]
fn a_dynamic_schedule_shares_out_skewed_work() -> Result<()> {
    let done = AtomicUsize::new(0);
    parallel_for(
        &cpu(2),
        RangePolicy::new(0..100).schedule(Schedule::Dynamic).chunk(1),
        (),
        |i, ()| match i {
            0 => wait_until(|| done.load(SeqCst) == 99),
            _ => _ = done.fetch_add(1, SeqCst),
        },
    )
}

#[test]
fn the_members_of_a_team_work_on_one_item_at_once_and_a_team_of_one_stays_on_its_thread()
-> Result<()> {
    for (policy, size) in [
        (TeamPolicy::new(1), 1),
        (TeamPolicy::new(1).team_size(3), 3),
        (TeamPolicy::new(1).auto_team_size(), 4),
    ] {
        let threads = Mutex::new(HashSet::new());
        for_each_team(&cpu(4), policy, (), |team, ()| {
            assert_eq!(team.size(), size);
            team.parallel_for(0..12, (), |_, ()| {
                threads.lock().unwrap().insert(std::thread::current().id());
                wait_until(|| threads.lock().unwrap().len() >= size);
            })
        })?;
        assert_eq!(threads.into_inner().unwrap().len(), size);
    }
    Ok(())
}

#[test]
fn teams_nest_in_rayon_and_in_each_other_on_any_pool() {
    for threads in [1, 2] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (policy, visits) = (TeamPolicy::new(3).team_size(8), AtomicUsize::new(0));
            let visit = |team: &Team, ()| {
                team.parallel_for(0..5, (), |_, ()| _ = visits.fetch_add(1, SeqCst))
            };
            let nest = |team: &Team, ()| {
                team.parallel_for(0..2, (), |_, ()| {
                    for_each_team(&Cpu::new(), policy.clone(), (), visit).unwrap()
                })
            };
            (0..4)
                .into_par_iter()
                .for_each(|_| for_each_team(&Cpu::new(), policy.clone(), (), nest).unwrap());
            assert_eq!(visits.into_inner(), 4 * 3 * 2 * 3 * 5);
        });
    }
}

#[test]
fn the_lowest_failure_is_returned_and_a_panic_is_passed_on() {
    for (threads, size, schedule) in
        [(1, 4, Schedule::Static), (4, 1, Schedule::Static), (4, 2, Schedule::Dynamic)]
    {
        let (cpu, policy, mut ran) =
            (cpu(threads), TeamPolicy::new(100).team_size(size).schedule(schedule), [false; 100]);
        let in_member = |team: &Team, ()| {
            let index = team.index();
            team.parallel_for(0..8, (), |i, ()| assert!((index, i) != (60, 5)))
        };
        assert!(
            catch_unwind(AssertUnwindSafe(|| for_each_team(&cpu, policy.clone(), (), in_member)))
                .is_err()
        );

        let failure = for_each_team(&cpu, policy, &mut ran[..], |team, ran| {
            *ran = true;
            anyhow::ensure!(team.index() < 40, "item {}", team.index());
            Ok(())
        });
        assert_eq!(
            (failure.unwrap_err().to_string(), &ran[..40]),
            ("item 40".into(), &[true; 40][..])
        );
    }
}

#[test]
fn items_that_do_not_fit_the_policy_are_refused_before_anything_runs() -> Result<()> {
    let (cpu, mut data) = (Cpu::new(), [0.0; 3]);
    let refusals = [
        (
            parallel_for(&cpu, 1..4, (&[0; 4][..], &mut data[..]), |_, _| unreachable!()),
            "argument 1: expected at least 4 items, found 3",
        ),
        (for_each_team(&cpu, 2, &mut data[..], |_, _| unreachable!()), "expected 2 items, found 3"),
        (
            for_each_team(&cpu, 4, View::new(&data, (3, []))?, |_, _| unreachable!()),
            "expected 4 items, found 3",
        ),
        (
            for_each_team(&cpu, 3, ViewMut::new(&mut data, [3])?, |_, _| unreachable!()),
            "an output with a batch axis",
        ),
        (
            for_each_team(&cpu, TeamPolicy::new(3).team_size(0), (), |_, _| unreachable!()),
            "team size",
        ),
        (
            for_each_team(&cpu, 3, Scratch::<f64, _>::new([1 << 58])?, |_, _| unreachable!()),
            "cannot allocate",
        ),
        (
            parallel_scan(&cpu, 1..4, Sum, Scan::Inclusive, &mut data, |_| 1.0).map(drop),
            "at least 4",
        ),
    ];
    for (result, cause) in refusals {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(data, [0.0; 3]);
    Ok(())
}
