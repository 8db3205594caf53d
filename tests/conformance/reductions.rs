//! Sums, minima and maxima across the items of a chain.

use teamblas::{
    Array, C64, Cause, Chain, Executor, IndexMap, Max, MaxLoc, Min, MinLoc, Reducer, Result,
    SparsityPattern, Sum,
};

use crate::evaluate::{assert_step_refused, digest_of};
use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(
        group: every_count_is_reduced_pairwise,
        single_numbers_keep_the_order_and_the_sign_of_zero,
        a_nan_wins_and_a_tie_goes_to_the_first_item,
        each_key_has_its_own_items,
        many_waves_give_the_same_bits,
        it_goes_beside_scatters_subsets_and_assembly,
        complex_sums_reach_a_strided_result,
        many_totals_share_an_input_in_any_layout,
        small_arrays_come_back_whole_after_a_reduction,
        a_bad_reduction_is_refused,
    );
}

/// The order that is promised: the left part is the largest power of two that leaves something.
fn pairwise<T: Copy>(reducer: &impl Reducer<T>, values: &[T]) -> T {
    match values.len() {
        0 => reducer.identity(),
        1 => values[0],
        len => {
            let (left, right) = values.split_at(1 << (len - 1).ilog2());
            reducer.combine(pairwise(reducer, left), pairwise(reducer, right))
        }
    }
}

/// Numbers of many sizes, so that the order of a sum shows.
fn numbers(len: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    Vec::from_iter((0..len).map(|_| (random.f64() - 0.5) * f64::from(1 << random.u32(..20))))
}

fn column<T: Copy>(all: &[T], entry: usize, len: usize) -> Vec<T> {
    all.iter().copied().skip(entry).step_by(len).collect()
}

fn every_count_is_reduced_pairwise<E: Executor>(exec: &E) -> Result<()> {
    // The longest items go one at a time, and on a GPU outgrow shared memory.
    for (len, counts) in
        [(1, &[0, 1, 2, 33, 1000, 140_001][..]), (3, &[7, 517]), (200, &[45]), (40_000, &[5])]
    {
        let chain = Chain::<f32>::new();
        let x = chain.input("x", [len]);
        chain.reduce("sum", Sum, x);
        chain.reduce("min", Min, x);
        chain.reduce("max", MaxLoc, x);
        let kernel = chain.compile(exec)?;
        for &count in counts {
            let host = Vec::from_iter(numbers(count * len).into_iter().map(|x| x as f32));
            let x = Array::from_slice(exec, &host, (count, [len]))?;
            let stale = || Array::from_slice(exec, &vec![7.0_f32; len], [len]);
            let (mut sum, mut min, mut max, mut at) =
                (stale()?, stale()?, stale()?, Array::<u64, _, _>::zeros(exec, [len])?);
            kernel.run([
                x.view().into(),
                sum.view_mut().into(),
                min.view_mut().into(),
                max.view_mut().into(),
                at.view_mut().into(),
            ])?;
            let (sum, min, max, at) = (sum.to_vec()?, min.to_vec()?, max.to_vec()?, at.to_vec()?);
            for entry in 0..len {
                let own = column(&host, entry, len);
                let greatest = own.iter().copied().fold(f32::NEG_INFINITY, f32::max);
                let place =
                    own.iter().position(|&x| x == greatest).map_or(u64::MAX, |at| at as u64);
                assert_eq!(
                    (sum[entry], min[entry], max[entry], at[entry]),
                    (
                        pairwise(&Sum, &own),
                        own.iter().copied().fold(f32::INFINITY, f32::min),
                        greatest,
                        place
                    ),
                    "{count} items of {len}"
                );
            }
        }
    }
    Ok(())
}

/// Such a chain takes many items at a time, and reduces its inputs where they lie. It has more reductions than one launch finishes.
fn single_numbers_keep_the_order_and_the_sign_of_zero(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let (x, zeros) = (chain.input("x", []), chain.input("zeros", []));
    for value in [x, zeros, zeros.abs() * -0.0, chain.position()] {
        chain.reduce("sum", Sum, value);
        chain.reduce("least", Min, value);
        chain.reduce("most", Max, value);
    }
    chain.update("y", [], |y| y + x);
    let kernel = chain.compile(exec)?;
    for count in [1, 31, 513, 1024, 4097, 20_000, 300_001] {
        let (x, mut rng) = (numbers(count), fastrand::Rng::with_seed(count as u64));
        // The least is the first zero, which seldom has a first place among those that are combined.
        let zeros =
            Vec::from_iter((0..count).map(|_| [0.0, -0.0, 1.0, 1.0, 1.0, 1.0][rng.usize(..6)]));
        let columns =
            [x.clone(), zeros.clone(), vec![-0.0; count], (0..count).map(|i| i as f64).collect()];
        let expected =
            columns.map(|own| [pairwise(&Sum, &own), pairwise(&Min, &own), pairwise(&Max, &own)]);

        let array = |values: &[f64]| Array::from_slice(exec, values, (count, []));
        let (inputs, mut y) = ([array(&x)?, array(&zeros)?], array(&vec![0.0; count])?);
        let mut results =
            (0..12).map(|_| Array::<f64, _, _>::zeros(exec, [])).collect::<Result<Vec<_>>>()?;
        let written =
            results.iter_mut().map(|own| own.view_mut().into()).chain([y.view_mut().into()]);
        kernel.run(Vec::from_iter(inputs.iter().map(|own| own.view().into()).chain(written)))?;
        for (found, expected) in results.iter().zip(expected.as_flattened()) {
            assert_eq!(
                found.to_vec()?[0].to_bits(),
                expected.to_bits(),
                "{count} items: {expected}"
            );
        }
        assert!(y.to_vec()? == x);
    }
    Ok(())
}

fn a_nan_wins_and_a_tie_goes_to_the_first_item(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let x = chain.input("x", [3]);
    chain.reduce("min", MinLoc, x);
    chain.reduce("max", Max, x);
    let mut host = [[1.0, 1.0, f64::INFINITY]; 700];
    [699, 301, 420].into_iter().for_each(|item| host[item][..2].copy_from_slice(&[-2.0, f64::NAN]));
    let x = Array::from_slice(exec, host.as_flattened(), (7, 100, [3]))?;
    let zeros = || Array::<f64, _, _>::zeros(exec, [3]);
    let (mut min, mut max, mut at) = (zeros()?, zeros()?, Array::<u64, _, _>::zeros(exec, [3])?);
    chain.compile(exec)?.run_named([
        ("max", max.view_mut().into()),
        ("min.at", at.view_mut().into()),
        ("min", min.view_mut().into()),
        ("x", x.view().into()),
    ])?;
    assert_eq!(at.to_vec()?, [301, 301, 0]);
    assert_eq!(digest_of(&min.to_vec()?), digest_of(&[-2.0, f64::NAN, f64::INFINITY]));
    assert_eq!(digest_of(&max.to_vec()?), digest_of(&[1.0, f64::NAN, f64::INFINITY]));
    Ok(())
}

fn each_key_has_its_own_items(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let (key, x) = (chain.input_as::<i32>("key", []), chain.input("x", [2]));
    chain.reduce_by_key("sums", Sum, key, 4, x);
    chain.reduce_by_key("least", MinLoc, key, 4, x.index(0, 0));
    let (nan, inf) = (f64::NAN, f64::INFINITY);
    let keys = Array::from_slice(exec, &[0, -1, 3, 0, 4, 1], (6, []))?;
    let x = Array::from_slice(
        exec,
        &[5.0, 1.0, nan, nan, inf, 2.0, 3.0, 4.0, -9.0, 8.0, 6.0, nan],
        (6, [2]),
    )?;
    let (mut sums, mut least) =
        (Array::<f64, _, _>::zeros(exec, [4, 2])?, Array::<f64, _, _>::zeros(exec, [4])?);
    let mut at = Array::<u64, _, _>::zeros(exec, [4])?;
    let status = chain.compile(exec)?.run_with_status([
        keys.view().into(),
        x.view().into(),
        sums.view_mut().into(),
        least.view_mut().into(),
        at.view_mut().into(),
    ])?;
    let failures = Vec::from_iter(status.failures()?.iter().map(|own| (own.item(), own.cause())));
    assert_eq!(failures, [(1, Cause::OutOfRange), (4, Cause::OutOfRange)]);
    assert_eq!(digest_of(&sums.to_vec()?), digest_of(&[8.0, 5.0, 6.0, nan, 0.0, 0.0, inf, 2.0]));
    assert_eq!(
        (least.to_vec()?, at.to_vec()?),
        (vec![3.0, 6.0, inf, inf], vec![3, 5, u64::MAX, 2])
    );
    Ok(())
}

fn many_waves_give_the_same_bits(exec: &impl Executor) -> Result<()> {
    let (chain, count, keys) = (Chain::<f64>::new(), 9001, 1024);
    chain.reduce_by_key("sums", Sum, chain.input_as::<u32>("key", []), keys, chain.input("x", []));
    let (host, own) =
        (numbers(count), Vec::from_iter((0..count as u32).map(|item| item * item % 1021)));
    let (key, x) =
        (Array::from_slice(exec, &own, (count, []))?, Array::from_slice(exec, &host, (count, []))?);
    let mut sums = Array::<f64, _, _>::zeros(exec, [keys])?;
    chain.compile(exec)?.run([key.view().into(), x.view().into(), sums.view_mut().into()])?;
    let of_key = |key| {
        Vec::from_iter(host.iter().zip(&own).map(|(&x, &own)| if own == key { x } else { 0.0 }))
    };
    assert_eq!(
        sums.to_vec()?,
        Vec::from_iter((0..keys as u32).map(|key| pairwise(&Sum, &of_key(key))))
    );
    Ok(())
}

fn it_goes_beside_scatters_subsets_and_assembly<E: Executor>(exec: &E) -> Result<()> {
    let count = 30_011;
    let segments = Vec::from_iter((0..count).flat_map(|item| [item, item + 1]));
    let (map, host) = (IndexMap::new(exec, &segments, (count, [2]), count + 1)?, numbers(count));
    let x = Array::from_slice(exec, &host, (count, []))?;
    let (mut sum, mut max) =
        (Array::<f64, _, _>::zeros(exec, [])?, Array::<f64, _, _>::zeros(exec, [])?);
    let (mut at, mut v) =
        (Array::<u64, _, _>::zeros(exec, [])?, Array::<f64, _, _>::zeros(exec, [count + 1])?);

    let chain = Chain::<f64>::new();
    let value = chain.input("x", []);
    chain.reduce("sum", Sum, value);
    chain.reduce("max", MaxLoc, value);
    chain.scatter_add("v", chain.constant(&[1.0; 2], [2]));
    let kernel = chain.compile(exec)?;
    for items in [
        Vec::from_iter(0..count),
        Vec::from_iter((5..count).step_by(3)),
        Vec::from_iter(77..900),
        Vec::new(),
    ] {
        let subset = map.subset(exec, items.iter().copied())?;
        kernel.run([
            x.view().into(),
            sum.view_mut().into(),
            max.view_mut().into(),
            at.view_mut().into(),
            subset.overwrite(v.view_mut()),
        ])?;
        let own = Vec::from_iter(items.iter().map(|&item| host[item]));
        let place = items
            .iter()
            .max_by(|&&a, &&b| host[a].total_cmp(&host[b]))
            .map_or(u64::MAX, |&at| at as u64);
        assert_eq!((sum.to_vec()?[0], at.to_vec()?[0]), (pairwise(&Sum, &own), place));
        assert_eq!(v.to_vec()?.iter().sum::<f64>(), 2.0 * items.len() as f64);
    }

    let (chain, pattern) = (Chain::<f64>::new(), SparsityPattern::new(exec, &map, &map)?);
    chain.reduce("sum", Sum, chain.input("x", []));
    chain.assemble("matrix", chain.constant(&[1.0; 4], [2, 2]));
    let mut values = Array::<f64, _, _>::zeros(exec, [3 * count + 1])?;
    chain.compile(exec)?.run([
        x.view().into(),
        sum.view_mut().into(),
        pattern.scatter(values.view_mut()),
    ])?;
    assert_eq!(
        (sum.to_vec()?[0], values.to_vec()?.iter().sum()),
        (pairwise(&Sum, &host), 4.0 * count as f64)
    );
    Ok(())
}

fn complex_sums_reach_a_strided_result(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<C64>::new();
    chain.reduce("sum", Sum, chain.input("x", [2, 3]));
    let host = Vec::from_iter(numbers(12 * 75).chunks(2).map(|parts| C64::new(parts[0], parts[1])));
    let (kernel, x) = (chain.compile(exec)?, Array::from_slice(exec, &host, (75, [2, 3]))?);
    let mut sum = Array::<C64, _, _>::zeros(exec, [3, 2])?;
    kernel.run([x.view().into(), sum.view_mut().t().into()])?;
    assert_eq!(
        sum.to_vec()?,
        [0, 3, 1, 4, 2, 5].map(|entry| pairwise(&Sum, &column(&host, entry, 6)))
    );

    // Arguments with no batch axes are one item.
    let one = Array::from_slice(exec, &host[..6], [2, 3])?;
    kernel.run([one.view().into(), sum.view_mut().t().into()])?;
    assert_eq!(sum.to_vec()?, [0, 3, 1, 4, 2, 5].map(|entry| host[entry]));
    Ok(())
}

fn many_totals_share_an_input_in_any_layout<E: Executor>(exec: &E) -> Result<()> {
    let chain = Chain::<f64>::new();
    let [x, y] = ["x", "y"].map(|name| chain.input(name, []));
    for value in [x, x, y] {
        chain.reduce("sum", Sum, value);
        chain.reduce("min", Min, value);
        chain.reduce("max", Max, value);
    }
    let (kernel, count) = (chain.compile(exec)?, 5001);
    let host = numbers(3 * count);
    let all = Array::from_slice(exec, &host, [host.len()])?;
    let mut totals = Vec::from_iter((0..9).map(|_| Array::<f64, _, _>::zeros(exec, []).unwrap()));
    for step in [1, 2] {
        let inputs = [(0, 3 - step), (1, step)];
        let views = inputs
            .map(|(start, step)| all.strided(start, (count, []), [step as isize]).unwrap().into());
        kernel.run(Vec::from_iter(
            views.into_iter().chain(totals.iter_mut().map(|own| own.view_mut().into())),
        ))?;
        let expected = [0, 0, 1].map(|input| {
            let values = &column(&host, inputs[input].0, inputs[input].1)[..count];
            [pairwise(&Sum, values), pairwise(&Min, values), pairwise(&Max, values)]
        });
        assert_eq!(
            Vec::from_iter(totals.iter().map(|own| own.to_vec().unwrap()[0])),
            expected.concat()
        );
    }
    Ok(())
}

/// A GPU that has compiled a reduction brings some of these back by a kernel.
fn small_arrays_come_back_whole_after_a_reduction<E: Executor>(exec: &E) -> Result<()> {
    let chain = Chain::<f64>::new();
    chain.reduce("sum", Sum, chain.input("x", []));
    chain.compile(exec)?;
    for len in [4, 0, 1, 7, 132, 512, 513, 516, 4096, 4100, 8] {
        let bytes = Vec::from_iter((0..len).map(|at| (at * 7 + len) as u8));
        assert_eq!(Array::from_slice(exec, &bytes, [len])?.to_vec()?, bytes);
    }
    Ok(())
}

fn a_bad_reduction_is_refused(exec: &impl Executor) -> Result<()> {
    assert_step_refused!(exec, Shape, "a key of one number", |x| (
        x.chain().reduce_by_key("y", Sum, x, 2, x),
        x
    )
        .1);
    for keys in [0, 1025, usize::MAX] {
        assert_step_refused!(exec, Argument, "1 to 1024 keys", |x| (
            x.chain().reduce_by_key("y", Sum, x.norm(), keys, x),
            x
        )
            .1);
    }
    let chain = Chain::<f64>::new();
    chain.reduce("least", MinLoc, chain.input("x", []));
    let (kernel, x) = (chain.compile(exec)?, Array::<f64, _, _>::zeros(exec, (2, []))?);
    let (mut one, mut other) =
        (Array::from_slice(exec, &[7.0], [])?, Array::<f64, _, _>::zeros(exec, [])?);
    let (mut batch, mut at) =
        (Array::<f64, _, _>::zeros(exec, (2, []))?, Array::<u64, _, _>::zeros(exec, [])?);
    assert_refused!(
        kernel.run([x.view().into(), one.view_mut().into(), other.view_mut().into()]),
        Argument,
        "least.at",
        "u64"
    );
    assert_refused!(
        kernel.run([x.view().into(), batch.view_mut().into(), at.view_mut().into()]),
        Argument,
        "no batch axes"
    );
    assert_eq!(one.to_vec()?, [7.0]);
    Ok(())
}
