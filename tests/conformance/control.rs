//! Conditions, branches, loops and roots: what they give, and whom they fail.

use teamblas::{Cause, Executor, Result, Status, Triangle, root};

use crate::evaluate::{assert_near, assert_step_refused, evaluate, results};
use crate::harness::{Group, add_tests};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(
        group: an_item_keeps_its_first_failure_and_its_message,
        only_the_chosen_side_can_fail,
        long_sides_give_the_same_whichever_are_skipped,
        each_point_iterates_for_as_long_as_it_needs,
        loops_nest_round_maps_and_solvers,
        a_root_is_found_or_fails_its_item,
        faults_in_control_are_refused,
    );
}

/// The item, the cause and the message of each failure.
fn failures(status: &Status) -> Result<Vec<(usize, Cause, &str)>> {
    Ok(status
        .failures()?
        .into_iter()
        .map(|own| (own.item(), own.cause(), status.message(own).unwrap_or("")))
        .collect())
}

fn an_item_keeps_its_first_failure_and_its_message(exec: &impl Executor) -> Result<()> {
    const ODD: &str = "a \"quoted\" {text} */ \\ \n";
    let x = [1.0, 2.0, -1.0, 20.0, 1.0, 0.0, 1.0, 20.0, f64::NAN, 1.0, 4.0, 4.0];
    let (found, status) = evaluate(exec, [(&[2], &x)], &|[x]| {
        x.greater_or_equal(0.0).require("negative");
        let inverses = x.map(1, |x| x.invert());
        x.less(10.0).require(ODD);
        vec![inverses]
    })?;
    let expected = [
        (1, Cause::Unmet, "negative"),
        (2, Cause::Singular, ""),
        (3, Cause::Unmet, ODD),
        (4, Cause::Unmet, "negative"),
    ];
    assert_eq!(failures(&status)?, expected);
    assert_eq!([&found[0][..2], &found[0][10..]], [[1.0, 0.5], [0.25, 0.25]]);
    assert!(
        status
            .check()
            .unwrap_err()
            .to_string()
            .ends_with("item 1 does not meet a condition: negative")
    );
    Ok(())
}

fn only_the_chosen_side_can_fail(exec: &impl Executor) -> Result<()> {
    let (found, status) =
        evaluate(exec, [(&[], &[0.0, 4.0, -1.0, -5.0, 200.0])], &|[x]| {
            let endless = || x.chain().iterate(x, 1000, "endless", |x| (x, x));
            let negative = || {
                x.greater(-2.0).require("far below");
                (-x).ln()
            };
            vec![x.greater(0.0).when(
                || x.less(100.0).when(|| x.invert(), endless),
                || x.when(negative, || x + 7.0),
            )]
        })?;
    assert_eq!(
        failures(&status)?,
        [(3, Cause::Unmet, "far below"), (4, Cause::Unconverged, "endless")]
    );
    assert_eq!(found[0][..3], [7.0, 0.25, 0.0]);
    Ok(())
}

fn long_sides_give_the_same_whichever_are_skipped(exec: &impl Executor) -> Result<()> {
    // The runs of one sign have every length, so that whole vectors take one side or both.
    let x =
        Vec::from_iter((1..40).flat_map(|run| {
            (0..3 * run).map(move |k| f64::from((k + 1) * (run % 2 * 2 - 1)) / 8.0)
        }));
    let found = results(exec, [(&[3], &x)], &|[x]| {
        let [a, b] = x.map(1, |x| {
            x.greater(0.0).when(|| [x.ln(), x.sqrt().sin()], || [x.exp(), (-x).powf(x)])
        });
        vec![
            a,
            b,
            x.greater(0.0).select(x.ln(), x.exp()),
            x.greater(0.0).select(x.sqrt().sin(), (-x).powf(x)),
        ]
    })?;
    assert_eq!(found[..2], found[2..]);
    Ok(())
}

fn each_point_iterates_for_as_long_as_it_needs(exec: &impl Executor) -> Result<()> {
    let x = Vec::from_iter(
        (0..5 * 21).map(|e| f64::from(e * 7 % 30 + 1) + if e == 52 { 30.0 } else { 0.0 }),
    );
    let (found, status) = evaluate(exec, [(&[5], &x)], &|[x]| {
        let (chain, start) = (x.chain(), x.chain().constant(&[0.0, 1.0], [2]));
        let matrix = chain.constant(&[0.0, 1.0, 1.0, 1.0], [2, 2]);
        let fibonacci = |n| {
            chain.iterate([start, n], 30, "too far", |[pair, left]| {
                ([matrix.matmul(pair), left - 1.0], left.greater(1.0))
            })
        };
        vec![x.map(1, |n| fibonacci(n)[0].index(0, 0))]
    })?;
    assert_eq!(failures(&status)?, [(10, Cause::Unconverged, "too far")]);
    let fibonacci = |n: f64| (0..n as usize).fold([0.0, 1.0], |[a, b], _| [b, a + b])[0];
    assert!((0..x.len()).all(|e| e / 5 == 10 || found[0][e] == fibonacci(x[e])), "{found:?}");
    Ok(())
}

fn loops_nest_round_maps_and_solvers(exec: &impl Executor) -> Result<()> {
    // The polar factor by Newton's method, whose rounds also take a root of each eigenvalue by a loop.
    let a = [[3.0, 1.0, -1.0, 2.0], [0.0, 2.0, -8.0, 0.0], [1.0, 2.0, 2.0, 4.0]].concat();
    let (found, status) = evaluate(exec, [(&[2, 2], &a)], &|[a]| {
        let chain = a.chain();
        let [polar, _] = chain.iterate([a, a.trace()], 40, "outer", |[x, _]| {
            let squares = x.t().matmul(x).eigenvalues(Triangle::Lower);
            let sizes =
                squares.map(1, |square| root(|s| s * s - square, square + 1.0, 1e-13, 60, "inner"));
            let error = (sizes - 1.0).abs().max_along(0);
            ([(x.invert().t() + x) * 0.5, error], error.greater(1e-12))
        });
        vec![polar, a.matmul(a.t().matmul(a).map_eigenvalues(|square| square.powf(-0.5)))]
    })?;
    assert_eq!(failures(&status)?, [(2, Cause::Singular, "")]);
    assert_near("the polar factor", &found[0][..8], &found[1][..8], 1e-14);
    Ok(())
}

fn a_root_is_found_or_fails_its_item(exec: &impl Executor) -> Result<()> {
    // Two numbers with this sum and product. The second pair is not real, and the fourth makes a step singular.
    let wanted = [5.0, 6.0, 1.0, 6.0, 1.0, -6.0, 0.0, 1.0, 1.0, 0.0, f64::NAN, 1.0];
    let (found, status) = evaluate(exec, [(&[2], &wanted)], &|[wanted]| {
        let chain = wanted.chain();
        vec![root(
            |x| chain.stack(0, [x.sum(0), x.index(0, 0) * x.index(0, 1)]) - wanted,
            chain.constant(&[1.0, 0.0], [2]),
            1e-13,
            25,
            "no pair",
        )]
    })?;
    assert_eq!(failures(&status)?, [1, 3, 5].map(|item| (item, Cause::Unconverged, "no pair")));
    assert_near(
        "the pairs",
        &[0, 1, 4, 5, 8, 9].map(|e| found[0][e]),
        &[2.0, 3.0, 3.0, -2.0, 1.0, 0.0],
        1e-13,
    );
    Ok(())
}

fn faults_in_control_are_refused(exec: &impl Executor) -> Result<()> {
    assert_step_refused!(
        exec,
        Shape,
        "when: expected a condition of shape [], found [2, 3]",
        |x| x.when(|| x, || x)
    );
    assert_step_refused!(
        exec,
        Shape,
        "when: expected sides of one shape, found [2, 3] and [3, 2]",
        |x| x.norm().when(|| x, || x.t())
    );
    assert_step_refused!(exec, Shape, "iterate: expected a state and a next", |x| x
        .chain()
        .iterate(x, 3, "", |x| (x.t(), x.norm())));
    assert_step_refused!(exec, Argument, "iterate: expected 1 to 16777216 rounds", |x| x
        .chain()
        .iterate(x, usize::MAX, "", |x| (x, x.norm())));
    assert_step_refused!(
        exec,
        Shape,
        "root: expected an unknown and a residual of one shape",
        |x| root(|x| x.t(), x, 0.0, 3, "")
    );
    assert_step_refused!(exec, Shape, "root: expected at most 12 unknowns", |x| root(
        |x| x,
        x.pad(0, 9, 0),
        0.0,
        3,
        ""
    ));
    assert_step_refused!(exec, Shape, "invert: expected sides of at most 12", |x| x
        .chain()
        .iterate(x.chain().identity(13), 3, "", |a| (a.invert(), a.trace())));
    assert_step_refused!(exec, Argument, "iterate: expected a chain of at most", |x| x
        .chain()
        .iterate(x.chain().input("z", [1 << 20]), 3, "", |z| (z, z.sum(0))));
    Ok(())
}
