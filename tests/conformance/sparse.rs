//! The assembly of sparse matrices.

use std::collections::BTreeMap;

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef};
use faer::{Col, Side};
use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{Array, C32, Chain, Executor, IndexMap, Result, SparsityPattern};

use crate::faults::array;
use crate::harness::{Group, add_tests, assert_refused};
use crate::index_maps::{Table, on_threads};
use crate::number::Number;

pub fn add<E: Executor>(group: &mut Group<E>, most_cases: usize) {
    let cases = most_cases.min(200) as u64 / 4;
    group.add("f64::sparse_matrices_are_assembled_in_order", move |exec| {
        sweep::<f64, E>(exec, cases)
    });
    group.add("c32::sparse_matrices_are_assembled_in_order", move |exec| {
        sweep::<C32, E>(exec, cases / 2)
    });
    add_tests!(group: sparse_cholesky_solves_an_assembled_system, sparse_patterns_refuse_what_does_not_fit);
}

fn sweep<T: Number, E: Executor>(exec: &E, cases: u64) -> Result<()> {
    (0..cases)
        .into_par_iter()
        .try_for_each(|seed| check::<T, E>(exec, seed + 1000 * u64::from(T::PREFIX)))
}

/// One chain assembles a matrix and a smaller block, whose waves differ, and scatters a vector.
fn check<T: Number, E: Executor>(exec: &E, seed: u64) -> Result<()> {
    let rng = &mut Rng::with_seed(seed);
    let [height, width] = rng.choice([[1, 1], [4, 4], [3, 8], [9, 2], [5, 37]]).unwrap();
    let count = rng.choice([0, 1, 9, 131, 70_000 / (height * width)]).unwrap();
    let tables = [height, width, 1].map(|entries| (Table::random(rng, count * entries), entries));
    let maps =
        tables.each_ref().map(|(table, entries)| table.map(exec, rng, count, &[*entries]).unwrap());
    let entries = Vec::from_iter((0..count * height * width).map(|_| T::random(rng)));

    let chain = Chain::<T>::new();
    let matrix = chain.input("matrices", [height, width]);
    chain.assemble("whole", matrix);
    chain.assemble("block", matrix.slice(1, ..1));
    chain.scatter_add("vector", matrix.index(1, 0));
    let (kernel, matrices) =
        (chain.compile(exec)?, Array::from_slice(exec, &entries, (count, [height, width]))?);

    let (rows, start) = (&tables[0].0, T::random(rng));
    let expected = [1, 2].map(|which| {
        let ((columns, own), mut sums) = (&tables[which], BTreeMap::new());
        for (i, j) in (0..count * height).flat_map(|i| (0..*own).map(move |j| (i, j))) {
            let position = i / height * own + j;
            if let Some(place) = rows.target(i).zip(columns.target(position)) {
                let sum = sums.entry(place).or_insert(start);
                *sum = *sum + rows.signed(i, columns.signed(position, entries[i * width + j]));
            }
        }
        sums
    });
    let mut vectors = Vec::new();
    for threads in [1, 3] {
        let patterns = on_threads(threads, || {
            [1, 2].map(|which| SparsityPattern::new(exec, &maps[0], &maps[which]).unwrap())
        });
        // The second has gaps.
        let [mut whole, mut block] = [0, 1].map(|which| {
            let len = (which + 1) * patterns[which].columns().len();
            Array::from_slice(exec, &vec![start; len], [len]).unwrap()
        });
        let mut vector = Array::from_slice(exec, &vec![start; rows.targets], [rows.targets])?;
        on_threads(threads, || {
            let (whole, block) = (
                patterns[0].scatter(whole.view_mut()),
                patterns[1].scatter(block.view_mut().step_by(0, 2)?),
            );
            kernel.run([matrices.view().into(), whole, block, maps[0].overwrite(vector.view_mut())])
        })?;
        for (which, values) in [whole, block].iter().enumerate() {
            let (starts, columns) =
                (patterns[which].row_starts().to_vec()?, patterns[which].columns().to_vec()?);
            assert_eq!((starts.len(), starts[0]), (rows.targets + 1, 0));
            let row_of_each = starts
                .windows(2)
                .enumerate()
                .flat_map(|(row, own)| (own[0]..own[1]).map(move |_| row));
            let places = row_of_each.zip(columns.iter().map(|&column| column as usize));
            let found = places.zip(values.to_vec()?.into_iter().step_by(which + 1).map(T::bits));
            assert!(
                found.eq(expected[which].iter().map(|(&place, sum)| (place, sum.bits()))),
                "seed {seed}, matrix {which}, {threads} threads"
            );
        }
        vectors.push(vector.to_vec()?);
    }

    let alone = Chain::<T>::new();
    alone.scatter_add("vector", alone.input("matrices", [height, width]).index(1, 0));
    let mut vector = Array::<T, _, _>::zeros(exec, [rows.targets])?;
    alone.compile(exec)?.run([matrices.view().into(), maps[0].scatter(vector.view_mut())])?;
    assert!(
        vectors == [vector.to_vec()?, vector.to_vec()?],
        "seed {seed} scatters otherwise in waves"
    );
    Ok(())
}

/// Bilinear elements on the unit square, for -Δu = 2 with u = 0 at x = 0 and x = 1. They give x (1 - x) at the nodes.
fn sparse_cholesky_solves_an_assembled_system(exec: &impl Executor) -> Result<()> {
    let (side, chain) = (70_usize, Chain::<f64>::new());
    let (cells, len, h) = (side * side, (side - 1) * (side + 1), 1.0 / side as f64);
    let unknown = |x: usize, y: usize| {
        if (1..side).contains(&x) { (y * (side - 1) + x - 1) as i32 } else { -1 }
    };
    let corners = |cell: usize| {
        [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[x, y]| unknown(cell % side + x, cell / side + y))
    };
    let map = IndexMap::from_indices(
        exec,
        &Vec::from_iter((0..cells).flat_map(corners)),
        (cells, [4]),
        len,
    )?;
    let pattern = SparsityPattern::new(exec, &map, &map)?;

    let stiffness =
        Vec::from_iter((0..16).map(|e| [4.0, -1.0, -2.0, -1.0][(e / 4 + 4 - e % 4) % 4] / 6.0));
    chain.assemble("values", chain.constant(&stiffness, [4, 4]));
    chain.scatter_add("load", chain.constant(&[h * h / 2.0; 4], [4]));
    let (mut values, mut load) = (
        Array::<f64, _, _>::zeros(exec, [pattern.columns().len()])?,
        Array::<f64, _, _>::zeros(exec, [len])?,
    );
    chain.compile(exec)?.run([pattern.scatter(values.view_mut()), map.scatter(load.view_mut())])?;

    let (starts, columns) = (pattern.row_starts().to_vec()?, pattern.columns().to_vec()?);
    let (values, load) = (values.to_vec()?, load.to_vec()?);
    let matrix = SparseRowMatRef::new(
        SymbolicSparseRowMatRef::new_checked(len, len, &starts, None, &columns),
        &values,
    );
    let u = matrix.sp_cholesky(Side::Lower).unwrap().solve(Col::from_fn(len, |row| load[row]));
    for row in 0..len {
        let x = (row % (side - 1) + 1) as f64 * h;
        approx::assert_abs_diff_eq!(u[row], x * (1.0 - x), epsilon = 1e-12);
    }
    Ok(())
}

fn sparse_patterns_refuse_what_does_not_fit(exec: &impl Executor) -> Result<()> {
    let (map, short) = (
        IndexMap::new(exec, &[0, 1, 1, 2], (2, [2]), 3)?,
        IndexMap::new(exec, &[0, 1], (1, [2]), 3)?,
    );
    let part = map.subset(exec, [1])?;
    assert_refused!(
        SparsityPattern::new(exec, &map, &short),
        BatchCount,
        "(2, [2]) and shape (1, [2])"
    );
    assert_refused!(SparsityPattern::new(exec, &map, &part), Argument, "a subset");
    let vector = Chain::<f64>::new();
    vector.assemble("values", vector.input("x", [4]));
    assert_refused!(vector.compile(exec), Rank, "assemble: expected a matrix");

    let chain = Chain::<f64>::new();
    let x = chain.gather("x", [2]);
    chain.assemble("values", x.matmul(x.t()));
    let (kernel, pattern) = (chain.compile(exec)?, SparsityPattern::new(exec, &map, &map)?);
    let tall = SparsityPattern::new(exec, &map, &IndexMap::new(exec, &[0, 0], (2, [1]), 1)?)?;
    let (x, mut values) = (array(exec, &[1, 2, 3], [3]), array(exec, &[0; 7], [7]));
    let x = x.view();
    assert_refused!(
        kernel.run([map.gather(x), map.scatter(values.view_mut())]),
        Argument,
        "sparsity pattern"
    );
    assert_refused!(
        kernel.run([map.gather(x), tall.scatter(values.view_mut())]),
        Shape,
        "[2, 2]",
        "[2, 1]"
    );
    assert_refused!(
        kernel.run([map.gather(x), pattern.scatter(values.view_mut().slice(0, 1..)?)]),
        Shape,
        "[7]",
        "[6]"
    );
    assert_refused!(
        kernel.run([part.gather(x), pattern.scatter(values.view_mut())]),
        BatchCount,
        "all items"
    );
    kernel.run([map.gather(x), pattern.scatter(values.view_mut())])?;
    assert_eq!(values.to_vec()?, [1.0, 2.0, 2.0, 8.0, 6.0, 6.0, 9.0]);
    Ok(())
}
