//! Each refusal has its kind and a message that helps, writes nothing, and leaves the executor fit.

use teamblas::{Array, C64, Executor, GemmPlan, GemvPlan, Result, gemm, gemv};

use crate::faults::array;
use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group:
        mismatched_shapes_are_refused,
        mismatched_batches_are_refused,
        views_outside_their_array_are_refused,
        copies_of_the_wrong_length_are_refused,
        exhausted_memory_is_an_error,
        a_plan_takes_new_data_but_no_other_layout,
    );
}

fn still_works(exec: &impl Executor) -> Result<()> {
    let (a, mut c) = (array(exec, &[3], []), array(exec, &[0], []));
    gemm(exec, 1.0, a.view(), a.view(), 0.0, c.view_mut())?;
    assert_eq!(c.to_vec()?, [9.0]);
    exec.synchronize()
}

fn mismatched_shapes_are_refused(exec: &impl Executor) -> Result<()> {
    let ones = |rows: usize, cols: usize| array(exec, &vec![1; rows * cols], [rows, cols]);
    let (mut c, mut y) = (ones(2, 4), ones(2, 1));
    let mut batch = array(exec, &[0; 6], (2, [3]));
    assert_refused!(
        gemm(
            exec,
            1.0,
            array(exec, &[1; 18], (2, [3, 3])).view(),
            ones(2, 3).view(),
            0.0,
            batch.view_mut()
        ),
        Shape,
        "B has no batch axes"
    );
    // Neither a zero alpha nor an empty operand excuses a mismatch.
    for alpha in [1.0, 0.0] {
        let mut matrices = |[m, k]: [usize; 2], [l, n]: [usize; 2]| {
            gemm(exec, alpha, ones(m, k).view(), ones(l, n).view(), 0.0, c.view_mut())
        };
        assert_refused!(
            matrices([2, 3], [5, 4]),
            Shape,
            "gemm: operand B",
            "expected 3 x 4",
            "found 5 x 4"
        );
        assert_refused!(
            matrices([5, 3], [3, 4]),
            Shape,
            "gemm: operand C",
            "expected 5 x 4",
            "found 2 x 4"
        );
        assert_refused!(matrices([2, 3], [3, 5]), Shape, "gemm: operand C", "expected 2 x 5");
        assert_refused!(matrices([4, 3], [3, 2]), Shape, "gemm: operand C");
        assert_refused!(matrices([2, 0], [3, 4]), Shape, "gemm: operand B");
        assert_refused!(matrices([0, 3], [3, 4]), Shape, "gemm: operand C");

        let mut vectors = |[m, k]: [usize; 2], [l, n]: [usize; 2]| {
            gemv(exec, alpha, ones(m, k).view(), ones(l, n).view(), 0.0, y.view_mut())
        };
        assert_refused!(
            vectors([2, 3], [4, 1]),
            Shape,
            "gemv: operand x",
            "expected 3 x 1",
            "found 4 x 1"
        );
        assert_refused!(
            vectors([3, 3], [3, 1]),
            Shape,
            "gemv: operand y",
            "expected 3 x 1",
            "found 2 x 1"
        );
        assert_refused!(
            gemv(exec, alpha, ones(2, 3).view(), ones(3, 4).view(), 0.0, c.view_mut()),
            Shape,
            "operand x"
        );
    }
    assert_eq!((c.to_vec()?, y.to_vec()?), (vec![1.0; 8], vec![1.0; 2]));
    still_works(exec)
}

fn mismatched_batches_are_refused(exec: &impl Executor) -> Result<()> {
    let (input, mut output) = (array(exec, &[1; 6], (6, [])), array(exec, &[7; 6], (6, [])));
    let (six, two_by_three) = (input.view(), input.view().reshape((2, 3, []))?);
    for other in [six.slice(0, ..5)?, six.slice(0, ..1)?, six.slice(0, ..0)?, two_by_three] {
        assert_refused!(
            gemm(exec, 1.0, other, six, 0.0, output.view_mut()),
            BatchCount,
            "operand A",
            "[6]"
        );
        assert_refused!(
            gemv(exec, 1.0, six, other, 0.0, output.view_mut()),
            BatchCount,
            "operand x",
            "[6]"
        );
    }
    let three_by_two = output.view_mut().reshape((3, 2, []))?;
    assert_refused!(
        gemm(exec, 1.0, two_by_three, two_by_three, 0.0, three_by_two),
        BatchCount,
        "[3, 2]",
        "[2, 3]"
    );
    assert_refused!(gemm(exec, 1.0, six, six, 0.0, output.view_mut().item(0)?), BatchCount);
    assert_eq!(output.to_vec()?, [7.0; 6]);
    still_works(exec)
}

fn views_outside_their_array_are_refused(exec: &impl Executor) -> Result<()> {
    let mut six = array(exec, &[7; 6], [6]);
    assert_refused!(six.strided(1, [2, 3], [3, 1]), OutOfBounds, "1 to 6", "has 6");
    assert_refused!(six.strided_mut(1, [2, 3], [3, 1]), OutOfBounds);
    assert_refused!(six.strided(6, [], []), OutOfBounds);
    assert_refused!(six.strided(7, [0], [1]), OutOfBounds);
    assert_refused!(six.strided(0, [2, 3], [3]), Rank, "2 strides");
    // Each of these wraps to an offset within the array.
    assert_refused!(six.strided(0, [5], [1 << 62]), Overflow);
    assert_refused!(six.strided(0, [2, 2], [isize::MIN; 2]), Overflow);
    assert_refused!(six.strided_mut(usize::MAX, [2], [1]), Overflow);
    assert_refused!(six.strided(0, (1 << 32, [1 << 32]), [0, 0]), Overflow);
    assert_refused!(Array::<f64, _, _>::zeros(exec, [1 << 32, 1 << 32]), Overflow);
    assert_refused!(Array::<f64, _, _>::zeros(exec, &[1; 9][..]), Rank, "at most 8");
    still_works(exec)
}

fn copies_of_the_wrong_length_are_refused(exec: &impl Executor) -> Result<()> {
    let (mut three, mut host) = (array(exec, &[7; 3], [3]), [1.0; 4]);
    assert_refused!(three.copy_from_slice(&host), Shape, "expected 3", "found 4");
    assert_refused!(three.copy_to_slice(&mut host[..2]), Shape, "expected 3", "found 2");
    assert_refused!(Array::from_slice(exec, &host, [5]), OutOfBounds);
    assert_refused!(Array::from_slice(exec, &host, [3]), Shape);
    assert_eq!((three.to_vec()?, host), (vec![7.0; 3], [1.0; 4]));
    Ok(())
}

fn exhausted_memory_is_an_error(exec: &impl Executor) -> Result<()> {
    for len in [1 << 50, 1 << 60, isize::MAX as usize] {
        assert_refused!(Array::<C64, _, _>::zeros(exec, [len]), OutOfMemory);
    }
    still_works(exec)
}

fn a_plan_takes_new_data_but_no_other_layout(exec: &impl Executor) -> Result<()> {
    let filled = |value: f64| Array::from_slice(exec, &[C64::new(0.0, value); 12], (3, [2, 2]));
    let (first, second, mut c) = (filled(1.0)?, filled(2.0)?, filled(7.0)?);
    let plan = GemmPlan::new(exec, first.view(), first.view(), c.view_mut())?;

    let (a, one, zero) = (second.view(), C64::ONE, C64::ZERO);
    assert_refused!(
        plan.run(one, a.t(), a, zero, c.view_mut()),
        PlanMismatch,
        "operand A",
        "[4, 1, 2]"
    );
    assert_refused!(
        plan.run(one, a, a.conj(), zero, c.view_mut()),
        PlanMismatch,
        "operand B",
        "conjugated"
    );
    assert_refused!(plan.run(one, a, a.item(0)?, zero, c.view_mut()), PlanMismatch, "operand B");
    assert_refused!(
        plan.run(zero, a, a, zero, c.view_mut().slice(0, 1..)?),
        PlanMismatch,
        "operand C"
    );
    assert_eq!(c.to_vec()?, [C64::new(0.0, 7.0); 12]);

    plan.run(one, a.into_dynamic(), a, one, c.view_mut())?;
    assert_eq!(c.to_vec()?, [C64::new(-8.0, 7.0); 12]);

    let (x, mut y) = (a.slice(2, ..1)?, c.view_mut().slice(2, ..1)?);
    let plan = GemvPlan::new(exec, a, x, y.view_mut())?;
    assert_refused!(plan.run(one, a.t(), x, zero, y.view_mut()), PlanMismatch, "gemv: operand A");
    plan.run(one, first.view(), x, zero, y)?;
    assert_eq!(c.to_vec()?[..2], [C64::new(-4.0, 0.0), C64::new(-8.0, 7.0)]);
    Ok(())
}
