//! Chains that are long, deep or wide: they run up to the stated limits, and are refused past them.

use teamblas::{Array, Chain, Executor, Item, Result, gemm};

use crate::faults::array;
use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group:
        thousands_of_steps_run_in_order,
        a_chain_past_the_limit_on_steps_is_refused,
        a_chain_has_more_live_values_and_arguments_than_there_are_registers,
        products_of_any_sides_agree_with_gemm,
    );
}

fn thousands_of_steps_run_in_order(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let turn = chain.constant(&[0.0, 1.0, 1.0, 0.0], [2, 2]);
    let step = |y, i: usize| if i.is_multiple_of(1000) { turn.matmul(y) } else { y + 1.0 };
    chain.update("y", [2], |y| (0..3000).fold(y, step));
    let mut y = array(exec, &[0, 1, 2, 3], (2, [2]));
    chain.compile(exec)?.run([y.view_mut().into()])?;
    assert_eq!(y.to_vec()?, [2998.0, 2997.0, 3000.0, 2999.0]);
    Ok(())
}

fn a_chain_past_the_limit_on_steps_is_refused(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    chain.update("y", [], |y| (0..70_000).fold(y, |y, _| y + 1.0));
    assert_refused!(chain.compile(exec), Argument, "long_chains.rs", "at most 131072 steps");
    Ok(())
}

/// Each difference is wanted twice, far apart, and an inverse's rare branch comes in between.
fn a_chain_has_more_live_values_and_arguments_than_there_are_registers(
    exec: &impl Executor,
) -> Result<()> {
    for has_solver in [false, true] {
        let (chain, count) = (Chain::<f64>::new(), 77);
        let inputs = Vec::from_iter((0..50).map(|_| chain.input("x", [])));
        let differences = Vec::from_iter(inputs.windows(2).map(|pair| pair[1] - pair[0]));
        let mut sum = differences.iter().copied().reduce(|sum, x| sum + x).unwrap();
        if has_solver {
            // This matrix is singular for one item, where cofactors give way to elimination.
            let matrix = chain.constant(&[0.0, 0.0, 0.0, 1.0], [2, 2]) * chain.position()
                + chain.constant(&[1.0, 1.0, 1.0, -8.0], [2, 2]);
            sum = sum + (matrix.determinant() - chain.position() + 9.0);
        }
        chain.output("y", differences.iter().fold(sum, |total, &x: &Item<f64>| total + x * sum));

        let x = Vec::from_iter((0..50).map(|k| {
            array(exec, &Vec::from_iter((0..count).map(|item| k * item)), (count as usize, []))
        }));
        let mut y = Array::<f64, _, _>::zeros(exec, (count as usize, []))?;
        chain
            .compile(exec)?
            .run(Vec::from_iter(x.iter().map(|x| x.view().into()).chain([y.view_mut().into()])))?;
        let expected =
            Vec::from_iter((0..count).map(|item| f64::from(49 * item + 49 * item * 49 * item)));
        approx::assert_relative_eq!(
            y.to_vec()?[..],
            expected[..],
            epsilon = 1e-12,
            max_relative = 1e-14
        );
    }
    Ok(())
}

/// These reach loops of sums, tiles with remainders, long sums in parts, and one item at a time.
fn products_of_any_sides_agree_with_gemm(exec: &impl Executor) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    for [m, k, n] in [
        [17, 19, 23],
        [3, 1000, 2],
        [1, 70_001, 1],
        [37, 300, 1],
        [1, 40, 67],
        [130, 97, 101],
        [13, 13, 13],
    ] {
        let mut random = |sides: [usize; 2]| {
            array(
                exec,
                &Vec::from_iter((0..19 * sides[0] * sides[1]).map(|_| rng.i32(-2..3))),
                (19, sides),
            )
        };
        let (a, b, mut found, mut expected) =
            (random([m, k]), random([n, k]), random([m, n]), random([m, n]));
        let chain = Chain::new();
        chain.output("c", chain.input("a", [m, k]).matmul(chain.input("b", [n, k]).t()) * 2.0);
        chain.compile(exec)?.run([a.view().into(), b.view().into(), found.view_mut().into()])?;
        gemm(exec, 2.0, a.view(), b.view().t(), 0.0, expected.view_mut())?;
        assert!(found.to_vec()? == expected.to_vec()?, "{m} x {k} x {n}");
    }
    Ok(())
}
