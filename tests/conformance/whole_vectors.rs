//! Scans, searches and sums by key.

use std::ops::{Bound, RangeBounds};

use teamblas::{
    Array, C64, Cause, Cpu, Executor, Max, Result, Scan, Sum, add_by_key, find_in_range, scan,
};

use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(
        group: a_scan_takes_any_strides,
        a_search_is_a_filter,
        a_search_heeds_each_kind_of_end,
        sums_by_key_are_exact_on_whole_numbers,
        a_key_out_of_range_is_reported_and_left_out,
        whole_vectors_of_the_wrong_size_are_refused,
    );
}

pub fn add_cpu(mut group: Group<Cpu>) {
    add_tests!(group: sums_by_key_have_the_same_bits_on_any_threads);
}

fn a_scan_takes_any_strides(exec: &impl Executor) -> Result<()> {
    for len in [0, 1, 5000] {
        let host = Vec::from_iter((0..len as i64).map(|i| i * i % 17 - 8));
        let (x, mut y) = (Array::from_slice(exec, &host, (len, []))?, Array::zeros(exec, [len])?);
        scan(exec, Sum, Scan::Exclusive, x.view(), y.view_mut())?;
        let sums = host.iter().scan(0, |sum, x| Some(std::mem::replace(sum, *sum + x)));
        assert_eq!(y.to_vec()?, Vec::from_iter(sums));

        scan(exec, Max, Scan::Inclusive, x.view().step_by(0, -1)?, y.view_mut().step_by(0, -1)?)?;
        assert!(
            y.to_vec()?.iter().enumerate().all(|(i, most)| Some(most) == host[i..].iter().max())
        );
    }
    Ok(())
}

fn a_search_is_a_filter(exec: &impl Executor) -> Result<()> {
    // On a GPU the last gives each block several tiles.
    for (len, share) in
        [(0, 128), (1, 255), (63, 128), (4097, 0), (8193, 255), (70_001, 3), (16_800_001, 40)]
    {
        let mut host = vec![0_u8; len];
        fastrand::Rng::with_seed(len as u64).fill(&mut host);
        let x = Array::from_slice(exec, &host, [len])?;
        for step in [1, -1].into_iter().take(if len < 1 << 20 { 2 } else { 1 }) {
            let at = |i: usize| host[if step > 0 { i } else { len - 1 - i }];
            let mut expected = Vec::from_iter((0..len as i32).filter(|&i| at(i as usize) < share));
            let count = expected.len();
            let mut places = Array::from_slice(exec, &vec![-7; count + 2], [count + 2])?;
            let found = find_in_range(
                exec,
                x.view().step_by(0, step)?,
                ..share,
                places.view_mut().step_by(0, step)?,
            )?;
            expected.extend([-7; 2]);
            if step < 0 {
                expected.reverse();
            }
            assert!(found == count && places.to_vec()? == expected, "{len} values, step {step}");
        }
    }
    Ok(())
}

fn a_search_heeds_each_kind_of_end(exec: &impl Executor) -> Result<()> {
    let host =
        [f64::NEG_INFINITY, -1.0, -0.0, f64::NAN, 0.0, 0.5, 1.0, 2.0, f64::INFINITY].repeat(20);
    let (x, mut places) =
        (Array::from_slice(exec, &host, (20, [9]))?, Array::<u64, _, _>::zeros(exec, [180])?);
    let ends = |end: f64| [Bound::Included(end), Bound::Excluded(end), Bound::Unbounded];
    for range in ends(0.0).into_iter().flat_map(|low| ends(1.0).map(|high| (low, high))) {
        let count = find_in_range(exec, x.view(), range, places.view_mut())?;
        let expected = (0..).zip(&host).filter(|(_, x)| !x.is_nan() && range.contains(*x));
        assert_eq!(
            places.to_vec()?[..count],
            Vec::from_iter(expected.map(|(place, _)| place)),
            "{range:?}"
        );
    }
    Ok(())
}

fn sums_by_key_are_exact_on_whole_numbers(exec: &impl Executor) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    for (len, count) in [(0, 3), (1, 1), (70_001, 10), (70_001, 513), (40_000, 4096), (9000, 4097)]
    {
        // The first half has runs of equal keys.
        let keys = Vec::from_iter(
            (0..len).map(|i| if i < len / 2 { i / 900 % count } else { rng.usize(..count) } as u32),
        );
        let values = Vec::from_iter((0..len).map(|_| f32::from(rng.i8(..))));
        let mut expected = Vec::from_iter((0..count).map(|key| key as f32));
        let mut sums = Array::from_slice(exec, &expected, [count])?;
        keys.iter().zip(&values).for_each(|(&key, value)| expected[key as usize] += value);
        keys.iter().for_each(|&key| expected[count - 1 - key as usize] += 1.0);

        let (keys, values) =
            (Array::from_slice(exec, &keys, [len])?, Array::from_slice(exec, &values, (len, []))?);
        let one = Array::from_slice(exec, &[1.0], [1])?;
        add_by_key(exec, keys.view(), values.view(), sums.view_mut())?.check()?;
        add_by_key(
            exec,
            keys.view(),
            one.view().stretch(0, len)?,
            sums.view_mut().step_by(0, -1)?,
        )?
        .check()?;
        assert_eq!(sums.to_vec()?, expected, "{len} values, {count} sums");
    }
    Ok(())
}

fn a_key_out_of_range_is_reported_and_left_out(exec: &impl Executor) -> Result<()> {
    let keys = Array::from_slice(exec, &[1_i64, -1, 4, 1 << 32, 1, 2], [6])?;
    let values = Array::from_slice(exec, &[1.0, f64::NAN, 5.0, 7.0, 2.0, 0.0], [6])?;
    let mut sums = Array::from_slice(exec, &[-0.0, 1.0, -0.0, 9.0], [4])?;
    let status = add_by_key(exec, keys.view(), values.view(), sums.view_mut())?;
    let failures = Vec::from_iter(status.failures()?.iter().map(|own| (own.item(), own.cause())));
    assert_eq!(failures, [1, 2, 3].map(|item| (item, Cause::OutOfRange)));
    assert!(
        sums.to_vec()?.into_iter().map(f64::to_bits).eq([-0.0, 4.0, 0.0, 9.0].map(f64::to_bits))
    );
    Ok(())
}

fn whole_vectors_of_the_wrong_size_are_refused(exec: &impl Executor) -> Result<()> {
    let (x, mut y) =
        (Array::from_slice(exec, &[1.0; 6], [2, 3])?, Array::from_slice(exec, &[7.0; 4], [4])?);
    let mut places = Array::from_slice(exec, &[7; 5], [5])?;
    assert_refused!(
        scan(exec, Sum, Scan::Inclusive, x.view(), y.view_mut()),
        Shape,
        "6 elements, found 4"
    );
    assert_refused!(
        find_in_range(exec, x.view(), .., places.view_mut()),
        Shape,
        "6 places, found 5"
    );
    assert_refused!(
        find_in_range(exec, x.view().t(), .., places.view_mut()),
        Strides,
        "operand values"
    );
    let endless = x.view().slice(0, ..1)?.stretch(0, 1 << 30)?;
    assert_refused!(find_in_range(exec, endless, .., places.view_mut()), Overflow, "found i32");
    assert_refused!(add_by_key(exec, places.view(), x.view(), y.view_mut()), Shape, "5 values");
    assert_eq!((y.to_vec()?, places.to_vec()?), (vec![7.0; 4], vec![7; 5]));

    let (z, mut sums) = (Array::<C64, _, _>::zeros(exec, [2])?, Array::zeros(exec, [2])?);
    assert_refused!(
        scan(exec, Sum, Scan::Inclusive, z.view().conj(), sums.view_mut()),
        Argument,
        "conjugated"
    );
    Ok(())
}

fn sums_by_key_have_the_same_bits_on_any_threads(cpu: &Cpu) -> Result<()> {
    let (mut rng, len) = (fastrand::Rng::with_seed(2), 300_001);
    let keys = Array::from_vec(Vec::from_iter((0..len).map(|_| rng.u32(..7))), [len])?;
    let values = Array::from_vec(Vec::from_iter((0..len).map(|_| rng.f64() - 0.5)), [len])?;
    let sums = |threads: usize| {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        let mut sums = Array::zeros(cpu, [7])?;
        add_by_key(&cpu.clone().with_pool(pool), keys.view(), values.view(), sums.view_mut())?
            .check()?;
        sums.to_vec()
    };
    assert_eq!(sums(1)?, sums(3)?);
    Ok(())
}
