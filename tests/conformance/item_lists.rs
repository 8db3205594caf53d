//! Runs that take a list of the items of a batch.

use fastrand::Rng;
use teamblas::{Array, Chain, ErrorKind, Executor, IndexMap, ItemList, MinLoc, Result, Sum};

use crate::harness::{Group, add_tests};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group:
        item_lists_leave_the_other_items_alone,
        item_lists_serve_gathers_reductions_and_failures,
        item_lists_that_do_not_fit_are_refused,
    );
}

/// None, one, a range, long runs and scattered items of a batch, each in a random order.
fn lists(count: usize) -> impl Iterator<Item = Vec<usize>> {
    let mut rng = Rng::with_seed(1);
    let filters: [fn(usize) -> bool; 6] =
        [|_| false, |i| i == 7, |i| i >= 5, |i| i % 97 != 0, |i| i % 2900 > 40, |i| i * i % 7 < 3];
    filters.into_iter().map(move |is_listed| {
        let mut items = Vec::from_iter((0..count).filter(|&item| is_listed(item)));
        rng.shuffle(&mut items);
        items
    })
}

/// A chain of single numbers runs along memory, and one of longer items does not.
fn item_lists_leave_the_other_items_alone(exec: &impl Executor) -> Result<()> {
    for (count, len) in [(1, 1), (9, 1), (70_001, 1), (3000, 2)] {
        let chain = Chain::<f64>::new();
        chain.update("y", [len], |y| y + chain.input("x", [len]) * chain.position());
        let kernel = chain.compile(exec)?;
        let values = Vec::from_iter((0..2 * count * len).map(|i| (i % 19) as f64));
        let x = Array::from_slice(exec, &values, (2 * count, [len]))?;
        for items in lists(count).chain([vec![count - 1]]) {
            let (list, mut y) = (
                ItemList::new(exec, count, items.clone())?,
                Array::from_slice(exec, &vec![0.5; count * len], (count, [len]))?,
            );
            kernel
                .bind([("x", x.view().step_by(0, 2)?.into())])?
                .only(&list)?
                .run([("y", y.view_mut().into())])?;
            let mut expected = vec![0.5; count * len];
            for (item, entry) in
                items.into_iter().flat_map(|item| (0..len).map(move |entry| (item, entry)))
            {
                expected[item * len + entry] += values[2 * item * len + entry] * item as f64;
            }
            assert_eq!(y.to_vec()?, expected);
        }
    }
    Ok(())
}

fn item_lists_serve_gathers_reductions_and_failures(exec: &impl Executor) -> Result<()> {
    let (count, chain) = (3000, Chain::<f64>::new());
    let x = chain.gather("x", []);
    (x - 7.0).require("it is seven");
    chain.reduce("sum", Sum, x);
    chain.reduce("least", MinLoc, -x);
    let (kernel, map) =
        (chain.compile(exec)?, IndexMap::new(exec, &Vec::from_iter(0..count), (count, []), count)?);
    let x = Array::from_slice(exec, &Vec::from_iter((0..count).map(|i| i as f64)), [count])?;
    let ([mut sum, mut least], mut at) = (
        [Array::<f64, _, _>::zeros(exec, [])?, Array::zeros(exec, [])?],
        Array::<u64, _, _>::zeros(exec, [])?,
    );
    for items in lists(count) {
        let list = ItemList::new(exec, count, items.clone())?;
        let results = [
            ("sum", sum.view_mut().into()),
            ("least", least.view_mut().into()),
            ("least.at", at.view_mut().into()),
        ];
        let status =
            kernel.bind([("x", map.gather(x.view()))])?.only(&list)?.run_with_status(results)?;
        let failed = Vec::from_iter(status.failures()?.iter().map(|failure| failure.item()));
        assert_eq!(failed, Vec::from_iter(items.contains(&7).then_some(7)));
        if failed.is_empty() {
            assert_eq!(sum.to_vec()?, [items.iter().sum::<usize>() as f64]);
            assert_eq!(at.to_vec()?, [items.iter().max().map_or(u64::MAX, |&item| item as u64)]);
        }
    }
    Ok(())
}

fn item_lists_that_do_not_fit_are_refused(exec: &impl Executor) -> Result<()> {
    let refusal =
        |count, items: &[usize]| ItemList::new(exec, count, items.to_vec()).unwrap_err().kind();
    assert_eq!(refusal(4, &[1, 4]), ErrorKind::OutOfBounds);
    assert_eq!(refusal(4, &[1, 1]), ErrorKind::Argument);
    assert_eq!(refusal(1 << 32, &[]), ErrorKind::Overflow);

    let chain = Chain::<f64>::new();
    chain.scatter_add("y", chain.input("x", []));
    let (kernel, map) = (chain.compile(exec)?, IndexMap::new(exec, &[0, 1, 0, 1], (4, []), 2)?);
    let (x, mut y) = (
        Array::from_slice(exec, &[1.0, 2.0, 4.0, 8.0], (4, []))?,
        Array::<f64, _, _>::zeros(exec, [2])?,
    );
    let mut run = |count, map: &IndexMap<_>| {
        let list = ItemList::new(exec, count, [0, 3])?;
        kernel.bind([("x", x.view().into())])?.only(&list)?.run([("y", map.scatter(y.view_mut()))])
    };
    let (same, other) = (map.subset(exec, [3, 0])?, map.subset(exec, [1, 3])?);
    for (count, map) in [(5, &same), (4, &map), (4, &other)] {
        assert_eq!(run(count, map).unwrap_err().kind(), ErrorKind::BatchCount);
    }
    run(4, &same)?;
    assert_eq!(y.to_vec()?, [1.0, 8.0]);
    Ok(())
}
