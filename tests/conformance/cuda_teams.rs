//! The device header, and reductions and scans of whole vectors.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{
    Argument, Array, C32, C64, Cpu, Cuda, Max, MaxLoc, Min, MinLoc, Result, Scan, Scratch, Sum,
    TeamKernel, TeamPolicy, for_each_team, parallel_reduce,
};

use crate::faults::{array, reals};
use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;
use crate::teams::{SIZES, cases, operations};

pub fn add(mut group: Group<Cuda>) {
    group.add("f32::teams_agree_with_the_cpu", agree_with_the_cpu::<f32>);
    group.add("f64::teams_agree_with_the_cpu", agree_with_the_cpu::<f64>);
    group.add("c32::teams_agree_with_the_cpu", agree_with_the_cpu::<C32>);
    group.add("c64::teams_agree_with_the_cpu", agree_with_the_cpu::<C64>);
    add_tests!(group:
        teams_see_their_own_results,
        teams_reduce_and_scan,
        a_bad_launch_of_teams_is_refused,
        teams_reduce_and_scan_whole_vectors,
    );
}

fn launch<'a>(
    gpu: &Cuda,
    function: &str,
    policy: TeamPolicy,
    arguments: impl AsMut<[Argument<'a, teamblas::Device>]>,
) -> Result<()> {
    // SAFETY: these functions stay within their arguments, and members write different entries.
    unsafe {
        TeamKernel::new(gpu, include_str!("operations.cu"), function).launch(policy, arguments)
    }
}

fn agree_with_the_cpu<T: Number>(gpu: &Cuda) -> Result<()> {
    let cases = [
        (2, None),
        (3, Some(1)),
        (5, Some(4)),
        (5, Some(3)),
        (9, None),
        (17, Some(33)),
        (20, Some(64)),
        (27, None),
    ];
    cases.into_par_iter().try_for_each(|(n, size)| {
        let (count, mut rng, cpu) = (45, Rng::with_seed(n as u64), Cpu::new());
        let (alpha, shape) = (T::random(&mut rng), (count, [n, n]));
        let values: Vec<_> = (0..count * n * n).map(|_| T::random(&mut rng)).collect();
        // The batch axis is the fast one.
        let strides = [1, count as isize, (n * count) as isize];

        let (a, mut expected) =
            (teamblas::View::strided(&values, 0, shape, strides)?, Array::zeros(&cpu, shape)?);
        let items = (a.conj(), Scratch::new([n, n])?, expected.view_mut());
        for_each_team(&cpu, count, items, |team, (a, scratch, c)| {
            operations(team, alpha, a, scratch, c)
        })?;

        let (a, mut c) = (
            Array::from_slice(gpu, &values, shape)?,
            Array::from_slice(gpu, &vec![T::nan(); values.len()], shape)?,
        );
        let policy =
            size.map_or(TeamPolicy::new(count), |size| TeamPolicy::new(count).team_size(size));
        let a = a.strided(0, shape, strides)?.conj();
        launch(
            gpu,
            "operations",
            policy,
            [alpha.into(), a.into(), Scratch::<T, _>::new([n, n])?.into(), c.view_mut().into()],
        )?;

        let largest =
            expected.as_slice().iter().map(|entry| entry.to_c64().norm()).fold(0.0, f64::max);
        for (found, expected) in c.to_vec()?.into_iter().zip(expected.as_slice()) {
            let error = (found.to_c64() - expected.to_c64()).norm();
            assert!(
                error <= 8.0 * n as f64 * T::EPSILON * largest,
                "{n} x {n}, teams of {size:?}: {found:?} is not {expected:?}"
            );
        }
        Ok(())
    })
}

fn teams_see_their_own_results(gpu: &Cuda) -> Result<()> {
    SIZES.into_par_iter().flat_map_iter(|size| cases().map(|case| (case, size))).try_for_each(
        |((n, count, [a, b, _, square]), size)| {
            let (a, b) = (array(gpu, &a.repeat(count), (count, [n, n])), array(gpu, &b, [n, n]));
            for _ in 0..2 {
                let (mut d, t) = (
                    Array::<f64, _, _>::zeros(gpu, (count, [n, n]))?,
                    Scratch::<f64, _>::new([n, n])?,
                );
                launch(
                    gpu,
                    "square_of_product",
                    TeamPolicy::new(count).team_size(size),
                    [a.view().into(), b.view().into(), t.into(), d.view_mut().into()],
                )?;
                assert!(d.to_vec()? == reals(&square.repeat(count)), "{n} x {n}, teams of {size}");
            }
            Ok(())
        },
    )
}

fn running<T: Copy>(values: &[T], kind: Scan, mut total: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let step = |&value| {
        let before = total;
        total = combine(total, value);
        if kind == Scan::Inclusive { total } else { before }
    };
    values.iter().map(step).collect()
}

fn teams_reduce_and_scan(gpu: &Cuda) -> Result<()> {
    let cases = [1, 2, 3, 8, 32, 33, 64, 256, 1000]
        .into_par_iter()
        .flat_map_iter(|size| [(size, 5), (size, 1001)]);
    cases.try_for_each(|(size, len)| {
        let (count, mut rng) = (7, Rng::with_seed(5));
        let values: Vec<_> = (0..count * len).map(|_| rng.i64(-50..50)).collect();
        let (x, mut out) = (
            Array::from_slice(gpu, &values, (count, [len]))?,
            Array::<i64, _, _>::zeros(gpu, (count, [3, len]))?,
        );
        launch(
            gpu,
            "collectives",
            TeamPolicy::new(count).team_size(size),
            [x.view().into(), out.view_mut().into()],
        )?;
        for (x, out) in values.chunks(len).zip(out.to_vec()?.chunks(3 * len)) {
            let (sums, (least, at)) =
                (running(x, Scan::Inclusive, 0, |a, b| a + b), x.iter().zip(0..).min().unwrap());
            let results = [sums[len - 1], *least, at, sums.iter().sum()];
            assert_eq!(
                out[..2 * len + 4],
                [&sums, &running(x, Scan::Exclusive, i64::MIN, i64::max), &results[..]].concat(),
                "teams of {size}"
            );
        }
        Ok(())
    })
}

fn a_bad_launch_of_teams_is_refused(gpu: &Cuda) -> Result<()> {
    let (a, mut d) = (array(gpu, &[1; 12], (3, [2, 2])), array(gpu, &[7; 12], (3, [2, 2])));
    let mut run = |policy: TeamPolicy, side: usize| {
        let scratch = Scratch::<f64, _>::new([side, side])?;
        launch(
            gpu,
            "square_of_product",
            policy,
            [a.view().into(), a.view().into(), scratch.into(), d.view_mut().into()],
        )
    };
    assert_refused!(run(3.into(), 1000), Scratch, "8000000 bytes", "the limit is");
    assert_refused!(run(3.into(), 3), Compile, "the rows of A by the columns of B", "of source");
    assert_refused!(run(4.into(), 2), BatchCount, "argument 0", "expected 4");
    assert_refused!(run(TeamPolicy::new(3).team_size(0), 2), Policy);
    assert_refused!(run(TeamPolicy::new(3).team_size(1025), 2), Policy, "1024");
    // SAFETY: it does not compile.
    let misspelt = unsafe {
        TeamKernel::new(gpu, "__device__ void f(auto& team) {\n  tean.barrier();\n}", "f")
            .launch(1, [])
    };
    assert_refused!(misspelt, Compile, "source(2)", "tean");
    assert_eq!(d.to_vec()?, [7.0; 12]);
    Ok(())
}

fn teams_reduce_and_scan_whole_vectors(gpu: &Cuda) -> Result<()> {
    [0, 1, 2, 1000, 1001, 2048, 2049, 2048 * 2048 + 1].into_par_iter().try_for_each(|len| {
        let mut rng = Rng::with_seed(6);
        let values: Vec<_> = (0..len).map(|_| f64::from(rng.i32(-999..999))).collect();
        let (x, mut y) = (Array::from_slice(gpu, &values, [len])?, Array::zeros(gpu, [len])?);
        assert_eq!(gpu.reduce(Sum, x.view())?, values.iter().sum());
        assert_eq!(
            gpu.reduce(Min, x.view().step_by(0, 2)?)?,
            values.iter().step_by(2).copied().fold(f64::INFINITY, f64::min)
        );
        let reducers = (MinLoc, (Sum, MaxLoc));
        let on_host = parallel_reduce(&Cpu::new(), 0..len, reducers, |i| {
            ((values[i], i), (values[i], (values[i], i)))
        });
        assert_eq!(gpu.reduce(reducers, x.view())?, on_host);
        for kind in [Scan::Inclusive, Scan::Exclusive] {
            gpu.scan(Sum, kind, x.view(), y.view_mut())?;
            assert!(y.to_vec()? == running(&values, kind, 0.0, |a, b| a + b), "{len}");
        }
        gpu.scan(Max, Scan::Exclusive, x.view(), y.view_mut())?;
        assert!(
            y.to_vec()? == running(&values, Scan::Exclusive, f64::NEG_INFINITY, f64::max),
            "{len}"
        );
        Ok::<_, teamblas::Error>(())
    })?;
    // A left fold would stop growing at 2^21.
    let tenths = Array::from_slice(gpu, &[0.1_f32], [1])?;
    approx::assert_relative_eq!(
        gpu.reduce(Sum, tenths.view().stretch(0, 100_000_000)?)?,
        1e7,
        max_relative = 1e-6
    );
    assert!(gpu.reduce(Max, Array::from_slice(gpu, &[1.0, f32::NAN, 2.0], [3])?.view())?.is_nan());
    assert_refused!(
        gpu.scan(Sum, Scan::Inclusive, tenths.view(), Array::zeros(gpu, [2])?.view_mut()),
        Shape
    );
    Ok(())
}
