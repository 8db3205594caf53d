//! What only the CPU backend promises.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use rayon::{ThreadPool, ThreadPoolBuilder};
use teamblas::{C32, C64, Cpu, Isa, Result};

use crate::case::Case;
use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;
use crate::placement::Layout::*;
use crate::sweeps::{COMMON, varied};

pub fn add(mut group: Group<Cpu>) {
    add_tests!(group:
        every_thread_count_gives_the_same_bits,
        solvers_give_the_same_bits_for_every_thread_count,
        a_kept_plan_gives_the_bits_of_a_single_call,
        common_layouts_are_vectorised,
        large_items_go_to_faer,
        a_given_pool_takes_large_work_and_is_not_woken_for_small,
        a_foreign_instruction_set_is_refused,
    );
}

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

fn every_thread_count_gives_the_same_bits(cpu: &Cpu) -> Result<()> {
    let mut rng = Rng::with_seed(1);
    let pools = [1, 2, 3, 7].map(|threads| cpu.clone().with_pool(pool(threads)));
    let work = [
        ([2, 2, 2], 40_003),
        ([3, 3, 3], 20_001),
        ([13, 11, 9], 1001),
        ([19, 1, 21], 1001),
        ([200, 210, 60], 2),
    ];
    for ((sizes, count), layouts) in
        work.into_iter().flat_map(|work| COMMON.map(|layouts| (work, layouts)))
    {
        let data = varied(&mut rng, sizes, count, layouts).data::<f64>();
        data.check(&pools[2])?;
        let bits =
            |cpu| data.run(cpu).map(|(c, _)| c.into_iter().map(Number::bits).collect::<Vec<_>>());
        let serial = bits(&pools[0])?;
        for cpu in &pools[1..] {
            assert!(bits(cpu)? == serial, "{cpu}: {sizes:?} in {layouts:?}");
        }
    }
    Ok(())
}

fn solvers_give_the_same_bits_for_every_thread_count(cpu: &Cpu) -> Result<()> {
    let mut rng = Rng::with_seed(3);
    for (n, count) in [(3, 20_001), (17, 403), (110, 5)] {
        let given = Vec::from_iter((0..count * n * n).map(|_| rng.f64() - 0.5));
        let bits = |threads| {
            let (cpu, mut a) = (cpu.clone().with_pool(pool(threads)), given.clone());
            teamblas::invert(&cpu, teamblas::ViewMut::new(&mut a, (count, [n, n]))?)?.check()?;
            Result::Ok(Vec::from_iter(a.into_iter().map(f64::to_bits)))
        };
        let serial = bits(1)?;
        assert!(bits(2)? == serial && bits(7)? == serial, "order {n}");
    }
    Ok(())
}

fn a_kept_plan_gives_the_bits_of_a_single_call(cpu: &Cpu) -> Result<()> {
    let mut rng = Rng::with_seed(2);
    for _ in 0..3000 {
        let sizes = [rng.choice([9, 66]).unwrap(), 11, 12].map(|most| rng.usize(1..=most));
        let layouts = rng.choice(COMMON).unwrap();
        let case = varied(&mut rng, sizes, 1, layouts);
        let [single, planned] =
            [false, true].map(|planned| Case { planned, ..case }.data::<f64>().run(cpu));
        assert!(single? == planned?, "{case:?}");
    }
    Ok(())
}

fn common_layouts_are_vectorised(cpu: &Cpu) -> Result<()> {
    fn kernels<T: Number>(cpu: &Cpu) -> Result<()> {
        for layouts in COMMON {
            for sizes in [[4, 4, 4], [5, 7, 6], [27, 27, 81], [10, 1, 10]] {
                let kernel = Case::new(sizes, 80, layouts).data::<T>().check(cpu)?;
                assert!(kernel.starts_with(&format!("{} {}", cpu.isa(), T::NAME)), "{kernel}");
                assert!(kernel.contains("lanes"), "{sizes:?} in {layouts:?}: {kernel}");
                assert_eq!(
                    kernel.contains("across items"),
                    layouts == [BatchFastest; 3],
                    "{kernel}"
                );
            }
        }
        Ok(())
    }
    kernels::<f32>(cpu)?;
    kernels::<f64>(cpu)?;
    kernels::<C32>(cpu)?;
    // Elsewhere one element fills a vector.
    if matches!(cpu.isa(), Isa::Avx512 | Isa::Avx2) { kernels::<C64>(cpu) } else { Ok(()) }
}

fn large_items_go_to_faer(cpu: &Cpu) -> Result<()> {
    let kernel = Case::new([150, 140, 130], 1, [Rows; 3]).data::<f64>().check(cpu)?;
    assert!(kernel.starts_with("faer f64"), "{kernel}");
    Ok(())
}

/// With all of a pool's threads held, only work that stays on the calling thread can finish.
fn a_given_pool_takes_large_work_and_is_not_woken_for_small(cpu: &Cpu) -> Result<()> {
    for (sizes, count, is_shared_out) in
        [([4, 4, 4], 10, false), ([4, 4, 4], 50_000, true), ([200, 200, 50], 1, true)]
    {
        let data = Case::new(sizes, count, [Columns; 3]).data::<f64>();
        let pool = std::sync::Arc::new(pool(2));
        let (cpu, released) = (cpu.clone().with_pool(pool.clone()), AtomicBool::new(false));
        let (held, (done, finished)) = (std::sync::Barrier::new(3), std::sync::mpsc::channel());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                pool.broadcast(|_| {
                    held.wait();
                    while !released.load(Ordering::Acquire) {
                        std::thread::sleep(std::time::Duration::from_millis(1));
                    }
                })
            });
            held.wait();
            scope.spawn(|| done.send(data.run(&cpu).is_ok()));
            let patience =
                std::time::Duration::from_millis(if is_shared_out { 300 } else { 60_000 });
            let finished_alone = finished.recv_timeout(patience).is_ok();
            released.store(true, Ordering::Release);
            assert_eq!(finished_alone, !is_shared_out, "{count} of {sizes:?}");
        });
    }
    Ok(())
}

fn a_foreign_instruction_set_is_refused(cpu: &Cpu) -> Result<()> {
    let foreign = if cfg!(target_arch = "x86_64") { Isa::Neon } else { Isa::Avx2 };
    assert_refused!(cpu.clone().with_isa(foreign), UnsupportedIsa, &foreign.to_string());
    Ok(())
}
