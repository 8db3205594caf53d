//! Values that are built of others, stacks of matrices, and `map`.

use std::cell::Cell;

use fastrand::Rng;
use teamblas::{C32, C64, Cause, Diagonal, Executor, Item, Result, Side, Transpose, Triangle};

use crate::evaluate::{assert_step_refused, evaluate, results};
use crate::harness::{Group, add_tests};
use crate::number::Number;

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(
        group: built_values_have_their_entries,
        the_least_and_the_greatest_are_found_along_a_long_axis,
        an_index_out_of_range_fails_its_item,
        maps_nest_and_broadcast,
        one_failing_matrix_of_a_stack_fails_its_item,
        faults_in_building_are_refused,
    );
    group.add("f64::solvers_take_stacks_of_matrices", |exec| stacks::<f64>(exec, 3, usize::MAX));
    group.add("f32::solvers_take_stacks_of_matrices", |exec| stacks::<f32>(exec, 6, 6));
    group.add("c32::solvers_take_stacks_of_matrices", |exec| stacks::<C32>(exec, 2, usize::MAX));
    group.add("c64::solvers_take_stacks_of_matrices", |exec| stacks::<C64>(exec, 13, 4));
}

fn built_values_have_their_entries(exec: &impl Executor) -> Result<()> {
    let found = results(exec, [(&[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])], &|[x]| {
        let (chain, [a, b]) = (x.chain(), [0, 1].map(|row| x.index(0, row)));
        vec![
            chain.stack(1, [a, b, x.sum(0).sum(0)]),
            chain.concat(1, [x, x.slice(1, 1..2)]),
            x.pad(0, 1, 0).pad(1, 0, 1),
            x.step_by(1, 2),
            x.step_by(1, -2).step_by(0, -1),
            x.step_by(0, 5),
            x.t().diagonal(),
            x.slice(1, 1..).trace(),
            x.outer(a.slice(0, 1..)),
            x.cross(a),
            x.take(1, chain.constant(&[2.0, 0.0, 1.0, 1.0], [2, 2])),
            (x - 3.5).abs().min_along(1),
            x.max_along(0),
            a.powi(3) + a.powi(-1) * 6.0,
            x.im() + x.re() + x.conj(),
        ]
    })?;
    let expected: [&[i32]; 15] = [
        &[1, 4, 21, 2, 5, 21, 3, 6, 21],
        &[1, 2, 3, 2, 4, 5, 6, 5],
        &[0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6, 0],
        &[1, 3, 4, 6],
        &[6, 4, 3, 1],
        &[1, 2, 3],
        &[1, 5],
        &[8],
        &[2, 3, 4, 6, 6, 9, 8, 12, 10, 15, 12, 18],
        &[0, 0, 0, 3, -6, 3],
        &[3, 1, 2, 2, 6, 4, 5, 5],
        &[],
        &[4, 5, 6],
        &[7, 11, 29],
        &[2, 4, 6, 8, 10, 12],
    ];
    let mut expected = expected.map(|own| Vec::from_iter(own.iter().map(|&x| f64::from(x))));
    expected[11] = vec![0.5; 2];
    assert_eq!(found, expected);
    Ok(())
}

fn the_least_and_the_greatest_are_found_along_a_long_axis(exec: &impl Executor) -> Result<()> {
    // Item k has its least entry at place k, and the last has a NaN.
    let entry = |e: usize| if e.is_multiple_of(602) { -1.0 } else { (e % 601) as f64 };
    let mut x = Vec::from_iter((0..601 * 601).map(entry));
    x[600 * 601 + 17] = f64::NAN;
    let found = results(exec, [(&[601], &x)], &|[x]| vec![x.min_along(0), x.max_along(0)])?;
    assert_eq!([&found[0][..600], &found[1][..600]], [[-1.0; 600], [600.0; 600]]);
    assert!(found[0][600].is_nan() && found[1][600].is_nan());
    Ok(())
}

fn an_index_out_of_range_fails_its_item(exec: &impl Executor) -> Result<()> {
    let (indices, tables) =
        ([2.0, 3.0, -1.0, 0.0, 0.5, f64::NAN], [10.0, f64::NAN, 30.0].repeat(6));
    let (found, status) = evaluate(exec, [(&[], &indices), (&[3], &tables)], &|[index, table]| {
        vec![table.take(0, index)]
    })?;
    let failures = status.failures()?;
    assert_eq!(
        Vec::from_iter(failures.iter().map(|own| (own.item(), own.cause()))),
        [1, 2, 4, 5].map(|item| (item, Cause::OutOfRange))
    );
    let message = status.message(failures[0]).unwrap();
    assert!(message.contains(file!()) && message.contains("below 3"), "{message}");
    assert_eq!([found[0][0], found[0][3]], [30.0, 10.0]);
    Ok(())
}

fn maps_nest_and_broadcast(exec: &impl Executor) -> Result<()> {
    let x = Vec::from_iter((0..48).map(f64::from));
    let found =
        results(exec, [(&[2, 4, 3], &x), (&[4], &[1.0, 2.0, 3.0, 4.0].repeat(2))], &|[x, w]| {
            let [nested, same] = x.map(1, |plane| {
                [x.chain().map([plane, w], 1, |[row, w]| row * w + plane.sum(0)), w]
            });
            let direct = x * w.reshape([4, 1]) + x.sum(1).reshape([2, 1, 3]);
            vec![
                nested,
                direct,
                x.chain().map([x, w.reshape([1, 4])], 2, |[row, w]| row.sum(0) * w),
                x.sum(2) * w,
                same,
            ]
        })?;
    assert_eq!([&found[0], &found[2]], [&found[1], &found[3]]);
    assert_eq!(found[4], [1.0, 2.0, 3.0, 4.0].repeat(4));
    Ok(())
}

/// So many solvers on a matrix that is well conditioned, or on a stack of them. Their results are unique.
fn solvers<'c, T: Number>(a: Item<'c, T>, b: Item<'c, T>, count: usize) -> Vec<Item<'c, T>> {
    let (positive, lower) = (a.conj().t().matmul(a), Triangle::Lower);
    let all: [&dyn Fn() -> Item<'c, T>; 14] = [
        &|| a.invert(),
        &|| a.solve(b),
        &|| a.determinant(),
        &|| a.t().matmul(b) * a.trace().reshape([&a.trace().shape()[..], &[1, 1]].concat()),
        &|| positive.eigenvalues(lower),
        &|| a.lu().0.lu_solve(Transpose::Yes, a.lu().1, b),
        &|| positive.cholesky(lower).cholesky_solve(lower, b),
        &|| a.qr().0.apply_q(Side::Left, Transpose::Conjugate, a.qr().1, b),
        &|| {
            a.trsm(
                Side::Left,
                lower,
                Diagonal::Stored,
                a.trmm(Side::Left, lower, Diagonal::Unit, b),
            )
        },
        &|| a.least_squares(b),
        &|| a.svd().1 + a.singular_values(),
        &|| positive.eigh(lower).1.abs(),
        &|| a.norm() + a.dot(a.t()),
        &|| a.lu_no_pivoting().lu_solve_no_pivoting(Transpose::No, b),
    ];
    all.iter().take(count).map(|solver| solver()).collect()
}

/// Compares a stack of 2 x 3 matrices, and right-hand sides that broadcast, with the same matrices as items.
fn stacks<T: Number>(exec: &impl Executor, n: usize, count: usize) -> Result<()> {
    let rng = &mut Rng::with_seed(n as u64);
    let entry = |e: usize| {
        T::of(
            C64::random(rng)
                + if (e % (n * n)).is_multiple_of(n + 1) { (n + e % n) as f64 } else { 0.0 },
        )
    };
    let a = Vec::from_iter((0..11 * 6 * n * n).map(entry));
    let b = Vec::from_iter((0..11 * 2 * n * 2).map(|_| T::random(rng)));
    let repeated = Vec::from_iter(b.chunks(n * 2).flat_map(|own| own.repeat(3)));
    let found =
        results(exec, [(&[2, 3, n, n], &a), (&[2, 1, n, 2], &b)], &|[a, b]| solvers(a, b, count))?;
    let expected =
        results(exec, [(&[n, n], &a), (&[n, 2], &repeated)], &|[a, b]| solvers(a, b, count))?;
    for (solver, (found, expected)) in found.iter().zip(&expected).enumerate() {
        let largest = expected.iter().map(|x| x.to_c64().norm()).fold(0.0, f64::max);
        let is_near =
            |(x, y): (&T, &T)| (x.to_c64() - y.to_c64()).norm() <= 50.0 * T::EPSILON * largest;
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(is_near),
            "solver {solver}"
        );
    }
    Ok(())
}

fn one_failing_matrix_of_a_stack_fails_its_item(exec: &impl Executor) -> Result<()> {
    // Item k has its singular matrix at place k, but for the last, which has none.
    let a = Vec::from_iter(
        (0..41 * 40).flat_map(|at| [1.0, 0.0, 0.0, if at % 41 == 0 { 0.0 } else { 2.0 }]),
    );
    let (found, status) = evaluate(exec, [(&[5, 8, 2, 2], &a)], &|[a]| vec![a.invert()])?;
    let failures = Vec::from_iter(
        status.failures()?.iter().map(|own| (own.item(), own.cause(), own.position())),
    );
    assert_eq!(failures, Vec::from_iter((0..40).map(|item| (item, Cause::Singular, Some(1)))));
    assert_eq!(found[0][40 * 160..], [1.0, 0.0, 0.0, 0.5].repeat(40));
    Ok(())
}

fn faults_in_building_are_refused(exec: &impl Executor) -> Result<()> {
    assert_step_refused!(
        exec,
        Shape,
        "stack: expected shapes that broadcast, found [[2, 3], [3, 2]]",
        |x| x.chain().stack(0, [x, x.t()])
    );
    assert_step_refused!(exec, Shape, "stack: expected at least one", |x| x.chain().stack(0, []));
    assert_step_refused!(exec, Rank, "stack: expected an axis of at most 2", |x| x
        .chain()
        .stack(3, [x]));
    assert_step_refused!(exec, Shape, "only on axis 0, found [2, 3] and [3, 2]", |x| x
        .chain()
        .concat(0, [x, x.t()]));
    assert_step_refused!(exec, Shape, "pad: expected 1 to", |x| x.pad(0, 1 << 40, 0));
    assert_step_refused!(exec, Strides, "step_by", |x| x.step_by(0, 0));
    assert_step_refused!(exec, Rank, "trace: expected at least 2 axes", |x| x.sum(0).trace());
    assert_step_refused!(exec, Shape, "cross: expected last axes of 3", |x| x.cross(x.t()));
    assert_step_refused!(exec, Shape, "outer: expected leading axes", |x| x.outer(x.t()));
    assert_step_refused!(exec, Rank, "no axis 2", |x| x.take(2, x));
    assert_step_refused!(exec, Rank, "map: expected at least 3 axes", |x| x.map(3, |x| x));
    assert_step_refused!(exec, Shape, "map: expected shapes that", |x| x.chain().map(
        [x, x.t()],
        1,
        |[x, _]| x
    ));
    assert_step_refused!(exec, Shape, "add: expected shapes that", |x| x.map(1, |row| row + x.t()));
    assert_step_refused!(exec, Shape, "invert: ", |x| x.reshape([1, 2, 3]).invert());
    assert_step_refused!(exec, Argument, "output: expected outputs outside", |x| x.map(1, |row| {
        x.chain().output("y", row);
        row
    }));
    assert_step_refused!(exec, Argument, "a closure that has ended", |x| {
        let kept = Cell::new(x);
        x.map(1, |row| kept.replace(row));
        kept.get() + 1.0
    });
    Ok(())
}
