//! Kinds of fault that similar libraries have shipped. All results here are exact.

use teamblas::{Array, Executor, GemmPlan, GemvPlan, MatrixRank, Result, Shape, View, gemm, gemv};

use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group:
        low_rank_operands_are_scalars_and_columns,
        static_and_dynamic_ranks_agree,
        dynamic_rank_3_is_refused_in_every_position,
        rectangular_transposes_take_k_from_the_right_axis,
        an_empty_inner_dimension_scales_the_output,
        an_empty_output_is_left_alone,
        the_output_is_not_read_when_beta_is_zero,
        batches_pass_the_launch_limits,
        overlapping_outputs_are_refused,
        the_stride_of_a_length_1_axis_is_ignored,
        negative_strides_work,
        infinities_and_nans_stay_in_their_own_rows_and_items,
    );
}

/// An array of small whole numbers.
pub fn array<E: Executor, S: Shape>(
    exec: &E,
    values: &[i32],
    shape: S,
) -> Array<f64, S::Rank, E::Memory> {
    Array::from_slice(exec, &reals(values), shape).unwrap()
}

pub fn reals(values: &[i32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn low_rank_operands_are_scalars_and_columns(exec: &impl Executor) -> Result<()> {
    let scalar = |value| array(exec, &[value], []);
    let vector = |values: &[i32]| array(exec, values, [values.len()]);
    let (u, v) = (vector(&[1, 2, 3]), vector(&[4, 5, 6]));

    let mut c = scalar(5);
    gemm(exec, 2.0, scalar(3).view(), scalar(4).view().t(), 10.0, c.view_mut())?;
    assert_eq!(c.to_vec()?, [74.0]);

    let mut c = scalar(5);
    assert_refused!(
        gemm(exec, 1.0, u.view(), v.view(), 0.0, c.view_mut()),
        Shape,
        "1 x 1",
        "3 x 1"
    );
    gemm(exec, 1.0, u.view().t(), v.view(), 1.0, c.view_mut())?;
    assert_eq!(c.to_vec()?, [37.0]);
    gemv(exec, 1.0, u.view().into_dynamic().t(), v.view(), 1.0, c.view_mut().into_dynamic())?;
    assert_eq!(c.to_vec()?, [69.0]);

    let mut c = array(exec, &[9; 6], [3, 2]);
    gemm(exec, 1.0, u.view(), vector(&[4, 5]).view().t(), 0.0, c.view_mut())?;
    assert_eq!(c.to_vec()?, reals(&[4, 5, 8, 10, 12, 15]));

    let mut c = vector(&[9; 3]);
    gemm(exec, 1.0, u.view(), scalar(2).view(), 0.0, c.view_mut())?;
    assert_eq!(c.to_vec()?, [2.0, 4.0, 6.0]);

    // A batch of scalars is not a vector.
    let mut c = array(exec, &[9; 3], (3, []));
    gemm(exec, 1.0, u.view().batched()?, v.view().batched()?, 0.0, c.view_mut())?;
    assert_eq!(c.to_vec()?, [4.0, 10.0, 18.0]);
    Ok(())
}

fn static_and_dynamic_ranks_agree<E: Executor>(exec: &E) -> Result<()> {
    fn both_outputs<E: Executor>(
        exec: &E,
        a: View<f64, impl MatrixRank, E::Memory>,
        x: View<f64, impl MatrixRank, E::Memory>,
    ) -> Result<()> {
        let mut y = array(exec, &[7; 8], (4, [2]));
        gemv(exec, 1.0, a, x, 0.0, y.view_mut().item(0)?)?;
        gemv(exec, 1.0, a, x, 0.0, y.view_mut().item(1)?.into_dynamic())?;
        gemm(exec, 1.0, a, x, 0.0, y.view_mut().item(2)?)?;
        gemm(exec, 1.0, a, x, 0.0, y.view_mut().item(3)?.into_dynamic())?;
        assert_eq!(y.to_vec()?, [-2.0; 8]);
        Ok(())
    }
    let (a, x) = (array(exec, &[1, 2, 3, 4, 5, 6], [2, 3]), array(exec, &[1, 0, -1], [3]));
    both_outputs(exec, a.view(), x.view())?;
    both_outputs(exec, a.view(), x.view().into_dynamic())?;
    both_outputs(exec, a.view().into_dynamic(), x.view())?;
    both_outputs(exec, a.view().into_dynamic(), x.view().into_dynamic())
}

fn dynamic_rank_3_is_refused_in_every_position(exec: &impl Executor) -> Result<()> {
    for (position, rank) in (0..3).flat_map(|position| (3..=8).map(move |rank| (position, rank))) {
        let operand = |x: usize, values: &[i32], mut extents: Vec<usize>| {
            extents.resize(if x == position { rank } else { 2 }, 1);
            array(exec, values, &extents[..])
        };
        let (a, x) =
            (operand(0, &[1, 2, 3, 4, 5, 6], vec![2, 3]), operand(1, &[1, 0, -1], vec![3]));
        let (a, x, mut y) = (a.view(), x.view(), operand(2, &[7, 7], vec![2]));
        let found = &format!("found rank {rank}");
        let name = |names: [&str; 3]| format!("operand {}", names[position]);
        assert_refused!(
            gemm(exec, 1.0, a, x, 0.0, y.view_mut()),
            Rank,
            found,
            &name(["A", "B", "C"])
        );
        assert_refused!(
            gemv(exec, 1.0, a, x, 0.0, y.view_mut()),
            Rank,
            found,
            &name(["A", "x", "y"])
        );
        assert_refused!(gemm(exec, 0.0, x.t(), a.t(), 0.0, y.view_mut().t()), Rank, found);
        assert_refused!(GemmPlan::new(exec, a, x, y.view_mut()), Rank, found);
        assert_refused!(GemvPlan::new(exec, a, x, y.view_mut()), Rank, found);
        assert_eq!(y.to_vec()?, [7.0, 7.0]);
    }
    Ok(())
}

fn rectangular_transposes_take_k_from_the_right_axis(exec: &impl Executor) -> Result<()> {
    let (a, a_t) =
        (array(exec, &[1, 3, 5, 2, 4, 6], [2, 3]), array(exec, &[1, 2, 3, 4, 5, 6], [3, 2]));
    let b = array(exec, &[1, 0, 2, 1, 0, 1, 1, 2, 1, 1, 0, 3], [3, 4]);
    let b_t = array(exec, &[1, 0, 1, 0, 1, 1, 2, 1, 0, 1, 2, 3], [4, 3]);
    for a in [a.view(), a_t.view().t()] {
        for b in [b.view(), b_t.view().t()] {
            let (mut c, mut c_t) = (array(exec, &[9; 8], [2, 4]), array(exec, &[9; 8], [4, 2]));
            gemm(exec, 1.0, a, b, 0.0, c.view_mut())?;
            gemm(exec, 1.0, a, b, 0.0, c_t.view_mut().t())?;
            assert_eq!(c.to_vec()?, reals(&[6, 8, 5, 22, 8, 10, 8, 28]));
            assert_eq!(c_t.to_vec()?, reals(&[6, 8, 8, 10, 5, 8, 22, 28]));
        }
        let mut y = array(exec, &[0; 2], [2]);
        gemv(exec, 1.0, a, array(exec, &[1; 3], [3]).view(), 0.0, y.view_mut())?;
        assert_eq!(y.to_vec()?, [9.0, 12.0]);
    }
    Ok(())
}

fn an_empty_inner_dimension_scales_the_output(exec: &impl Executor) -> Result<()> {
    let (a, b, x) = (array(exec, &[], [2, 0]), array(exec, &[], [0, 3]), array(exec, &[], [0]));
    for (alpha, beta) in [(1.0, 2), (1.0, 1), (1.0, 0), (f64::INFINITY, 3), (f64::NAN, 3)] {
        let (mut c, mut y) = (array(exec, &[1, 2, 3, 4, 5, 6], [2, 3]), array(exec, &[1, 2], [2]));
        gemm(exec, alpha, a.view(), b.view(), beta.into(), c.view_mut())?;
        gemv(exec, alpha, a.view(), x.view(), beta.into(), y.view_mut())?;
        assert_eq!(c.to_vec()?, reals(&[1, 2, 3, 4, 5, 6].map(|entry| beta * entry)));
        assert_eq!(y.to_vec()?, reals(&[beta, 2 * beta]));
    }
    Ok(())
}

fn an_empty_output_is_left_alone(exec: &impl Executor) -> Result<()> {
    let (input, mut output) = (array(exec, &[1], []), array(exec, &[7; 12], [12]));
    let huge = 1 << 40;
    for [outer, inner, m, n] in
        [[1, 2, 0, 3], [1, 2, 2, 0], [1, 0, 2, 3], [0, 2, 2, 3], [2, huge, 0, 3]]
    {
        let (a, b) = (input.strided(0, [m, 2], [0, 0])?, input.strided(0, [2, n], [0, 0])?);
        let mut c = output.strided_mut(0, (outer, inner, [m, n]), [12, 6, 3, 1])?;
        gemm(exec, 1.0, a, b, 0.0, c.view_mut())?;
        GemmPlan::new(exec, a, b, c.view_mut())?.run(1.0, a, b, 0.0, c)?;
    }
    assert_eq!(output.to_vec()?, [7.0; 12]);
    Ok(())
}

fn the_output_is_not_read_when_beta_is_zero(exec: &impl Executor) -> Result<()> {
    use rayon::prelude::*;
    let sides: Vec<usize> = (1..=17).chain(31..=33).collect();
    let sizes: Vec<_> = sides.iter().flat_map(|&m| sides.iter().map(move |&n| (m, n))).collect();
    sizes.into_par_iter().try_for_each(|(m, n)| {
        for count in [1, 3, 9] {
            let a = array(exec, &vec![1; count * m * 3], (count, [m, 3]));
            let b = array(exec, &vec![2; count * 3 * n], (count, [3, n]));
            for (poison, alpha) in
                [(f64::NAN, 1.0), (f64::INFINITY, 1.0), (f64::NAN, 0.0), (f64::INFINITY, 0.0)]
            {
                let mut c = Array::from_slice(exec, &vec![poison; count * m * n], (count, [m, n]))?;
                let operation = if n == 1 { gemv } else { gemm };
                operation(exec, alpha, a.view(), b.view(), 0.0, c.view_mut())?;
                assert_eq!(c.to_vec()?, vec![6.0 * alpha; c.len()], "{count} of {m} x {n}");
            }
        }
        Ok(())
    })
}

fn batches_pass_the_launch_limits(exec: &impl Executor) -> Result<()> {
    for count in [65_535, 65_536, 65_537, 1_000_003] {
        let a: Vec<_> = (0..count as i32).flat_map(|item| [item, 1, 0, 2]).collect();
        let expected: Vec<_> = (0..count as i32).flat_map(|item| [item + 1, 2]).collect();
        let (a, x) =
            (array(exec, &a, (count, [2, 2])), array(exec, &vec![1; 2 * count], (count, [2])));
        for operation in [gemv, gemm] {
            let mut y = array(exec, &vec![-1; 2 * count], (count, [2]));
            operation(exec, 1.0, a.view(), x.view(), 0.0, y.view_mut())?;
            assert!(y.to_vec()? == reals(&expected), "a batch of {count}");
        }
    }
    Ok(())
}

fn overlapping_outputs_are_refused(exec: &impl Executor) -> Result<()> {
    let mut buffer = array(exec, &[7; 8], [8]);
    assert_refused!(buffer.strided_mut(0, [1, 2], [0, 0]), Overlap);
    assert_refused!(buffer.strided_mut(0, [3, 2], [1, 2]), Overlap);
    assert_refused!(buffer.strided_mut(2, [3, 2], [-1, 2]), Overlap);
    assert_refused!(buffer.strided_mut(0, (2, [2, 2]), [3, 2, 1]), Overlap);
    assert_refused!(buffer.strided_mut(0, (2, [2, 2]), [0, 2, 1]), Overlap);

    let (a, identity) =
        (array(exec, &[1, 2, 3, 4, 5, 6, 7, 8], (2, [2, 2])), array(exec, &[1, 0, 0, 1], [2, 2]));
    gemm(
        exec,
        1.0,
        a.view(),
        identity.view(),
        0.0,
        buffer.strided_mut(0, (2, [2, 2]), [1, 4, 2])?,
    )?;
    assert_eq!(buffer.to_vec()?, reals(&[1, 5, 2, 6, 3, 7, 4, 8]));
    Ok(())
}

fn the_stride_of_a_length_1_axis_is_ignored(exec: &impl Executor) -> Result<()> {
    let (a, x) = (array(exec, &[3, 4], [2]), array(exec, &[1, 2], [2]));
    for unused in [0, 1, 2, 1000, -1000, isize::MAX, isize::MIN] {
        let mut y = array(exec, &[0; 3], [3]);
        gemv(
            exec,
            1.0,
            a.strided(0, [1, 2], [unused, 1])?,
            x.view(),
            0.0,
            y.strided_mut(0, [1], [unused])?,
        )?;
        gemv(
            exec,
            1.0,
            a.strided(0, [2, 1], [1, unused])?.t(),
            x.view(),
            0.0,
            y.strided_mut(1, [1], [unused])?,
        )?;
        let batch_of_one = a.strided(0, (1, [1, 2]), [unused, unused, 1])?;
        gemm(exec, 1.0, batch_of_one, x.view(), 0.0, y.strided_mut(2, (1, [1, 1]), [unused; 3])?)?;
        assert_eq!(y.to_vec()?, [11.0; 3]);
    }
    Ok(())
}

fn negative_strides_work(exec: &impl Executor) -> Result<()> {
    let (a, buffer) = (array(exec, &[2, 3, 1, 0], [2, 2]), array(exec, &[1, 2, 3, 100], [4]));
    let (x, mut y) = (buffer.strided(2, [2], [-1])?, array(exec, &[0; 2], [2]));
    gemv(exec, 1.0, a.view(), x, 0.0, y.view_mut())?;
    assert_eq!(y.to_vec()?, [12.0, 3.0]);
    gemv(exec, 1.0, a.view(), x, 0.0, y.strided_mut(1, [2], [-1])?)?;
    assert_eq!(y.to_vec()?, [3.0, 12.0]);
    assert_refused!(buffer.strided(0, [2], [-1]), OutOfBounds);
    Ok(())
}

/// A kernel that pads with zeros, or shares a vector between items, could spread them.
fn infinities_and_nans_stay_in_their_own_rows_and_items(exec: &impl Executor) -> Result<()> {
    for [m, n, k] in
        [[2, 2, 2], [3, 3, 3], [3, 1, 3], [5, 5, 5], [7, 1, 7], [10, 10, 10], [19, 17, 15]]
    {
        for poison in [f64::INFINITY, f64::NAN] {
            let mut a = vec![1.0; 9 * m * k];
            // The first and last entries of item 4.
            (a[4 * m * k], a[5 * m * k - 1]) = (poison, poison);
            let (a, b) = (
                Array::from_slice(exec, &a, (9, [m, k]))?,
                array(exec, &vec![1; 9 * k * n], (9, [k, n])),
            );
            let mut c = Array::zeros(exec, (9, [m, n]))?;
            gemm(exec, 1.0, a.view(), b.view(), 0.0, c.view_mut())?;
            for (row, entries) in c.to_vec()?.chunks(n).enumerate() {
                let expected = if row == 4 * m || row == 5 * m - 1 { poison } else { k as f64 };
                let same =
                    |&entry: &f64| entry == expected || (entry.is_nan() && expected.is_nan());
                assert!(entries.iter().all(same), "{m} x {n} x {k}, row {row}: {entries:?}");
            }
        }
    }
    Ok(())
}
