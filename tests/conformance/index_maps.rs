//! Gathers and scatters through every kind of index map, against plain loops that add in the promised order.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{Array, C32, C64, Cause, Chain, Executor, IndexMap, MapIndex, Result};

use crate::faults::{array, reals};
use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;

/// `Reference` sums even a hub in order.
pub fn add<E: Executor>(group: &mut Group<E>, is_reference: bool, most_cases: usize) {
    let cases = most_cases.min(300) as u64 / 2;
    group.add("f32::index_maps_add_in_order", move |exec| {
        sweep::<f32, E>(exec, cases, is_reference)
    });
    group.add("f64::index_maps_add_in_order", move |exec| {
        sweep::<f64, E>(exec, cases, is_reference)
    });
    group.add("c32::index_maps_add_in_order", move |exec| {
        sweep::<C32, E>(exec, cases / 2, is_reference)
    });
    group.add("c64::index_maps_add_in_order", move |exec| {
        sweep::<C64, E>(exec, cases / 2, is_reference)
    });
    add_tests!(group:
        index_maps_name_the_item_and_entry_that_is_wrong,
        index_maps_refuse_vectors_and_subsets_that_do_not_fit,
        index_maps_overwrite_as_clearing_first_would,
        index_maps_number_the_failures_of_a_subset_as_the_batch_does,
        index_maps_serve_items_too_large_for_lanes_and_shared_memory,
    );
}

/// Runs `work` on a pool of so many threads.
pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    // If a thread of a sweep waited in `install`, it would start one further case after another on its stack.
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join().unwrap())
}

/// The indices of a map, with -1 for a skip, and its signs.
pub struct Table {
    pub indices: Vec<i64>,
    pub signs: Option<Vec<i8>>,
    pub targets: usize,
}

impl Table {
    /// Its indices wander along the vector as a mesh's do, or lie anywhere. Some maps have hubs.
    pub fn random(rng: &mut Rng, len: usize) -> Self {
        let targets = 1 + len / rng.choice([1, 2, 8, 256]).unwrap();
        let (reach, skips) =
            (rng.choice([3, 40, targets]).unwrap(), rng.choice([0.0, 0.0, 0.2]).unwrap());
        let index = |at: usize| match rng.f64() < skips {
            true => -1,
            false => ((at * targets / len + rng.usize(..reach)) % targets) as i64,
        };
        let indices = (0..len).map(index).collect();
        let signs = (rng.usize(..3) == 0)
            .then(|| (0..len).map(|_| if rng.bool() { 1 } else { -1 }).collect());
        Self { indices, signs, targets }
    }

    /// Makes it of a random type of index.
    pub fn map<E: Executor>(
        &self,
        exec: &E,
        rng: &mut Rng,
        count: usize,
        shape: &[usize],
    ) -> Result<IndexMap<E::Memory>> {
        macro_rules! of {
            ($Integer:ty) => {{
                let indices = Vec::from_iter(self.indices.iter().map(|&index| index as $Integer));
                IndexMap::from_indices(exec, &indices, (count, shape), self.targets)
            }};
        }
        let map = match rng.usize(..5) {
            0 => of!(i32),
            1 => of!(u32),
            2 => of!(i64),
            3 => of!(u64),
            _ => of!(usize),
        }?;
        match &self.signs {
            Some(signs) => map.with_signs(exec, signs),
            None => Ok(map),
        }
    }

    pub fn target(&self, position: usize) -> Option<usize> {
        self.indices[position].try_into().ok()
    }

    pub fn signed<T: Number>(&self, position: usize, value: T) -> T {
        if self.signs.as_ref().is_some_and(|signs| signs[position] < 0) { -value } else { value }
    }
}

fn sweep<T: Number, E: Executor>(exec: &E, cases: u64, is_reference: bool) -> Result<()> {
    (0..cases)
        .into_par_iter()
        .try_for_each(|seed| check::<T, E>(exec, seed + 1000 * u64::from(T::PREFIX), is_reference))
}

fn pairwise<T: Number>(terms: &[T]) -> T {
    let [_, _, ..] = terms else { return terms[0] };
    let (left, right) = terms.split_at(1 << (terms.len() - 1).ilog2());
    pairwise(left) + pairwise(right)
}

fn check<T: Number, E: Executor>(exec: &E, seed: u64, is_reference: bool) -> Result<()> {
    let rng = &mut Rng::with_seed(seed);
    let shape = rng.choice([&[][..], &[1], &[3], &[8], &[2, 5], &[3, 3, 3], &[70]]).unwrap();
    let entries: usize = shape.iter().product();
    // The longest are shared between threads.
    let count = rng.choice([0, 1, 7, 8, 33, 131, 700, 60_000 / entries]).unwrap();
    let (components, is_atomic, overwrites) =
        (rng.choice([None, None, Some(1), Some(3)]).unwrap(), rng.usize(..4) == 0, rng.bool());
    let (table, width) = (Table::random(rng, count * entries), components.unwrap_or(1));
    let taken: Vec<_> = match rng.usize(..4) {
        0 => (count / 3..count - count / 5).collect(),
        1 => (0..count).filter(|_| rng.usize(..5) > 0).collect(),
        _ => (0..count).collect(),
    };

    let (chain, value_shape) = (Chain::<T>::new(), [shape, components.as_slice()].concat());
    let value = chain.gather("x", &value_shape) + chain.input("w", &value_shape) + chain.position();
    chain.output("local", value);
    if is_atomic {
        chain.scatter_add_atomic("y", value)
    } else {
        chain.scatter_add("y", value)
    }
    let kernel = chain.compile(exec)?;

    // By node, by component, and with gaps.
    let strides = rng.choice([[width, 1], [1, table.targets], [2 * width + 1, 2]]).unwrap();
    let place = |target: usize, component: usize| target * strides[0] + component * strides[1];
    let field_shape = [&[table.targets][..], components.as_slice()].concat();
    let field_strides =
        Vec::from_iter(strides.iter().take(field_shape.len()).map(|&stride| stride as isize));
    let mut random = |len: usize| Vec::from_iter((0..len).map(|_| T::random(rng)));
    let [x, y] = [(); 2].map(|()| random(place(table.targets - 1, width - 1) + 1));
    let [w, local] = [(); 2].map(|()| random(count * entries * width));
    let is_conjugated = rng.bool();

    let (mut expected_local, mut terms) = (local.clone(), vec![Vec::new(); table.targets * width]);
    for at in taken.iter().flat_map(|item| item * entries * width..(item + 1) * entries * width) {
        let (position, component) = (at / width, at % width);
        let read = |target| x[place(target, component)].to_c64();
        let gathered = table.target(position).map_or(C64::ZERO, |target| {
            if is_conjugated { read(target).conj() } else { read(target) }
        });
        expected_local[at] = table.signed(position, T::of(gathered))
            + w[at]
            + T::of(((position / entries) as f64).into());
        if let Some(target) = table.target(position) {
            terms[target * width + component].push(table.signed(position, expected_local[at]));
        }
    }
    let (mut expected, mut slack) = (y.clone(), vec![0.0; y.len()]);
    for (at, terms) in terms.iter().enumerate() {
        let (at, is_hub) = (place(at / width, at % width), terms.len() > 256 && !is_reference);
        let old = if overwrites { T::ZERO } else { y[at] };
        expected[at] = if is_hub {
            old + pairwise(terms)
        } else {
            terms.iter().fold(old, |sum, &term| sum + term)
        };
        slack[at] = T::EPSILON
            * terms.len() as f64
            * terms.iter().fold(2.0, |sum, term| sum + term.to_c64().norm());
    }

    let (x, w) = (
        Array::from_slice(exec, &x, [x.len()])?,
        Array::from_slice(exec, &w, (count, &value_shape[..]))?,
    );
    let x = x.strided(0, &field_shape[..], &field_strides)?;
    // A map is made on one number of threads, and serves any other.
    let whole = on_threads(rng.usize(1..4), || table.map(exec, rng, count, shape))?;
    let part = (taken.len() < count)
        .then(|| whole.subset(exec, taken.iter().rev().copied()))
        .transpose()?;
    let scatter = part.as_ref().unwrap_or(&whole);
    let gather = if rng.bool() { scatter } else { &whole };
    for threads in [1, 2, 5] {
        let mut y = Array::from_slice(exec, &y, [y.len()])?;
        let mut local = Array::from_slice(exec, &local, (count, &value_shape[..]))?;
        on_threads(threads, || {
            let y = y.strided_mut(0, &field_shape[..], &field_strides)?;
            kernel.run([
                gather.gather(if is_conjugated { x.conj() } else { x }),
                w.view().into(),
                local.view_mut().into(),
                if overwrites { scatter.overwrite(y) } else { scatter.scatter(y) },
            ])
        })?;
        assert!(
            local.to_vec()? == expected_local,
            "seed {seed} gathers wrongly on {threads} threads"
        );
        for (at, found) in y.to_vec()?.into_iter().enumerate() {
            let is_close = (found - expected[at]).to_c64().norm() <= slack[at];
            assert!(
                if is_atomic { is_close } else { found.bits() == expected[at].bits() },
                "seed {seed} on {threads} threads: entry {at} is {found:?}, not {:?}",
                expected[at]
            );
        }
    }
    Ok(())
}

fn index_maps_name_the_item_and_entry_that_is_wrong(exec: &impl Executor) -> Result<()> {
    let shape = (2, [3]);
    assert_refused!(
        IndexMap::from_indices(exec, &[0, -1, 2, 1, 0, -2], shape, 3),
        OutOfBounds,
        "found -2 in item 1 at entry 2",
        "skip mark -1"
    );
    assert_refused!(
        IndexMap::from_indices(exec, &[0, 1 << 32, 2, 1, 0, i64::MIN], shape, 3),
        OutOfBounds,
        "found 4294967296 in item 0 at entry 1"
    );
    assert_refused!(
        IndexMap::from_indices(exec, &[u32::SKIP, 1, 2, 3, 0, 0], shape, 3),
        OutOfBounds,
        "found 3 in item 1 at entry 0"
    );
    // Only the skip mark of the type itself is one, and `new` has none.
    assert_refused!(IndexMap::from_indices(exec, &[u64::from(u32::SKIP)], (1, []), 3), OutOfBounds);
    assert_refused!(IndexMap::new(exec, &[usize::SKIP], (1, []), 3), OutOfBounds);
    // Of several, it is the first, whichever thread finds which.
    let mut long = vec![0; 300_000];
    [long[70_001], long[299_999]] = [5, 6];
    assert_refused!(
        on_threads(3, || IndexMap::from_indices(exec, &long, (100_000, [3]), 5)),
        OutOfBounds,
        "found 5 in item 23333 at entry 2"
    );

    let map = || IndexMap::new(exec, &[0, 1, 2, 1, 0, 2], shape, 3);
    assert_refused!(map()?.with_signs(exec, &[1; 5]), Shape, "6 signs, found 5");
    assert_refused!(
        map()?.with_signs(exec, &[1, -1, 1, 1, 0, 1]),
        Argument,
        "found 0 in item 1 at entry 1"
    );
    assert_refused!(map()?.subset(exec, 1..), OutOfBounds, "below 2, found 2");
    assert_refused!(map()?.subset(exec, std::iter::repeat(1)), Argument, "found 1 twice");
    assert_refused!(map()?.subset(exec, [1])?.subset(exec, [0]), OutOfBounds, "found 0");
    Ok(())
}

fn index_maps_refuse_vectors_and_subsets_that_do_not_fit(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let x = chain.gather("x", [2, 3]);
    chain.scatter_add("y", x);
    chain.scatter_add("z", x.sum(1));
    let (kernel, whole) =
        (chain.compile(exec)?, IndexMap::new(exec, &[0, 1, 1, 2, 2, 3], (3, [2]), 4)?);
    let [first, ends, also_ends] =
        [&[0][..], &[0, 2], &[2, 0]].map(|items| whole.subset(exec, items.to_vec()).unwrap());
    let (x, mut y, mut z) =
        (array(exec, &[1; 12], [4, 3]), array(exec, &[7; 12], [4, 3]), array(exec, &[7; 4], [4]));
    let (x, mut run) = (x.view(), |x, [to_y, to_z]: [&IndexMap<_>; 2]| {
        kernel.run_named([
            ("x", x),
            ("y", to_y.overwrite(y.view_mut())),
            ("z", to_z.overwrite(z.view_mut())),
        ])
    });
    assert_refused!(run(whole.gather(x.t()), [&whole; 2]), Shape, "argument x", "[4, 3]", "`.t()`");
    assert_refused!(run(whole.gather(x.slice(1, 1..)?), [&whole; 2]), Shape, "[4, 3]", "[4, 2]");
    assert_refused!(
        run(whole.gather(x.reshape([12])?.slice(0, ..4)?), [&whole; 2]),
        Shape,
        "[4, 3]"
    );
    assert_refused!(
        run(ends.gather(x), [&whole; 2]),
        BatchCount,
        "argument y",
        "that x takes, found all"
    );
    assert_refused!(
        run(whole.gather(x), [&whole, &ends]),
        BatchCount,
        "argument z",
        "found a subset"
    );
    assert_refused!(
        run(whole.gather(x), [&first, &ends]),
        BatchCount,
        "argument z",
        "another subset"
    );
    assert_eq!([y.to_vec()?, z.to_vec()?].concat(), [7.0; 16]);

    kernel.run([whole.gather(x), ends.overwrite(y.view_mut()), also_ends.scatter(z.view_mut())])?;
    assert_eq!([y.to_vec()?, z.to_vec()?], [vec![1.0; 12], vec![10.0; 4]]);
    Ok(())
}

/// So no NaN that the vector held is left, and a sum of -0 is 0.
fn index_maps_overwrite_as_clearing_first_would(exec: &impl Executor) -> Result<()> {
    let map = IndexMap::from_indices(exec, &[0, 2, 2, -1], (2, [2]), 4)?;
    let x = Array::from_slice(exec, &[-0.0, -0.0, -0.0, f64::NAN], (2, [2]))?;
    for is_atomic in [false, true] {
        let chain = Chain::<f64>::new();
        let value = chain.input("x", [2]);
        if is_atomic {
            chain.scatter_add_atomic("y", value)
        } else {
            chain.scatter_add("y", value)
        }
        let kernel = chain.compile(exec)?;
        for map in [&map, &map.subset(exec, [])?] {
            let mut y = Array::from_slice(exec, &[f64::NAN; 4], [4])?;
            kernel.run([x.view().into(), map.overwrite(y.view_mut())])?;
            assert_eq!(Vec::from_iter(y.to_vec()?.into_iter().map(f64::to_bits)), [0; 4]);
        }
        let mut y = Array::from_slice(exec, &[-0.0; 4], [4])?;
        kernel.run([x.view().into(), map.scatter(y.view_mut())])?;
        assert!(y.to_vec()?.iter().all(|zero: &f64| zero.to_bits() == 1 << 63));
    }
    Ok(())
}

fn index_maps_number_the_failures_of_a_subset_as_the_batch_does(
    exec: &impl Executor,
) -> Result<()> {
    let chain = Chain::<f64>::new();
    chain.output("y", chain.gather("x", [1, 1]).invert());
    let map = IndexMap::new(exec, &[0, 1, 0, 0, 1, 0], (6, [1, 1]), 2)?;
    for (items, failed) in [(vec![1, 3, 4, 5], vec![3, 5]), (vec![1, 2], vec![2])] {
        let (x, mut y) = (array(exec, &[0, 4], [2]), array(exec, &[7; 6], (6, [1, 1])));
        let part = map.subset(exec, items)?;
        let failures = chain
            .compile(exec)?
            .run_with_status([part.gather(x.view()), y.view_mut().into()])?
            .failures()?;
        assert_eq!(Vec::from_iter(failures.iter().map(|failure| failure.item())), failed);
        assert_eq!((failures[0].cause(), &y.to_vec()?[..2]), (Cause::Singular, &[7.0, 0.25][..]));
    }
    Ok(())
}

fn index_maps_serve_items_too_large_for_lanes_and_shared_memory(
    exec: &impl Executor,
) -> Result<()> {
    let (chain, side) = (Chain::<f64>::new(), 180);
    let x = chain.gather("x", [side, side]);
    chain.scatter_add("y", x + x.t());
    // Each item is the one before it, moved on by one entry.
    let indices = Vec::from_iter((0..5).flat_map(|item| item..item + side * side));
    let map = IndexMap::new(exec, &indices, (5, [side, side]), side * side + 4)?
        .subset(exec, [0, 1, 4])?;
    let (x, mut y) = (
        array(exec, &vec![1; side * side + 4], [side * side + 4]),
        array(exec, &vec![9; side * side + 4], [side * side + 4]),
    );
    chain.compile(exec)?.run([map.gather(x.view()), map.overwrite(y.view_mut())])?;
    assert!(
        y.to_vec()?
            == reals(&[&[2, 4, 4, 4][..], &vec![6; side * side - 4], &[4, 2, 2, 2]].concat())
    );
    Ok(())
}
