//! Arguments of a chain that are stored as another type.

use teamblas::{Array, C32, C64, Chain, Element, Executor, Result};

use crate::evaluate::assert_step_refused;
use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(
        group: each_integer_type_is_read_to_its_limits,
        single_precision_holds_what_double_precision_computes,
        complex_numbers_are_converted_and_conjugated,
        a_wrong_stored_type_is_refused,
    );
}

fn each_integer_type_is_read_to_its_limits(exec: &impl Executor) -> Result<()> {
    fn check<S: Element>(exec: &impl Executor, limits: [S; 3], expected: [f64; 3]) -> Result<()> {
        let chain = Chain::<f64>::new();
        chain.output("y", chain.input_as::<S>("x", []));
        let x = Array::from_slice(exec, &limits.repeat(99), (297, []))?;
        let mut y = Array::<f64, _, _>::zeros(exec, (297, []))?;
        chain.compile(exec)?.run([x.view().into(), y.view_mut().into()])?;
        assert_eq!(y.to_vec()?, expected.repeat(99));
        Ok(())
    }
    check(exec, [0, 128, u8::MAX], [0.0, 128.0, 255.0])?;
    check(exec, [i32::MIN, -1, i32::MAX], [-2147483648.0, -1.0, 2147483647.0])?;
    check(exec, [0, 1, u32::MAX], [0.0, 1.0, 4294967295.0])?;
    check(exec, [i64::MIN, -1, (1 << 53) + 1], [-2_f64.powi(63), -1.0, 2_f64.powi(53)])?;
    check(exec, [0, (1 << 53) - 1, u64::MAX], [0.0, 2_f64.powi(53) - 1.0, 2_f64.powi(64)])
}

fn single_precision_holds_what_double_precision_computes(exec: &impl Executor) -> Result<()> {
    // They go across the lanes, by whole items, by planes, and one at a time.
    for (rows, cols, count) in [(1, 2, 300), (5, 7, 131), (30, 30, 37), (300, 300, 2)] {
        let chain = Chain::<f64>::new();
        let x = chain.input_as::<f32>("x", [rows, cols]);
        let y = (x + 1e9 - 1e9) * chain.input_as::<u8>("scale", [cols]) / 3.0;
        chain.output_as::<f32>("y", y);
        chain.output("sums", x.sum(1));
        let kernel = chain.compile(exec)?;

        let host = Vec::from_iter((0..count * rows * cols).map(|e| (e % 1013) as f32 / 64.0));
        let scales = Vec::from_iter((0..cols).map(|col| col as u8));
        let expected = host.iter().zip(scales.iter().cycle());
        let expected = Vec::from_iter(
            expected.map(|(&x, &scale)| (f64::from(x) * f64::from(scale) / 3.0) as f32),
        );
        let row_sums = Vec::from_iter(
            host.chunks(cols).map(|row| row.iter().copied().map(f64::from).sum::<f64>()),
        );
        let swapped = |all: &[f32]| {
            Vec::from_iter(
                all.chunks(rows * cols)
                    .flat_map(|item| (0..rows * cols).map(|e| item[e % rows * cols + e / rows])),
            )
        };
        let (scale, mut sums) = (
            Array::from_slice(exec, &scales, [cols])?,
            Array::<f64, _, _>::zeros(exec, (count, [rows]))?,
        );

        let x = Array::from_slice(exec, &host, (count, [rows, cols]))?;
        let mut y = Array::<f32, _, _>::zeros(exec, (count, [cols, rows]))?;
        kernel.run([
            x.view().into(),
            scale.view().into(),
            y.view_mut().t().into(),
            sums.view_mut().into(),
        ])?;
        assert!(y.to_vec()? == swapped(&expected) && sums.to_vec()? == row_sums, "{rows} x {cols}");

        let x = Array::from_slice(exec, &swapped(&host), (count, [cols, rows]))?;
        let mut y = Array::<f32, _, _>::zeros(exec, (count, [rows, cols]))?;
        kernel.run([
            x.view().t().into(),
            scale.view().into(),
            y.view_mut().into(),
            sums.view_mut().into(),
        ])?;
        assert!(
            y.to_vec()? == expected && sums.to_vec()? == row_sums,
            "{rows} x {cols}, transposed"
        );
    }
    Ok(())
}

fn complex_numbers_are_converted_and_conjugated(exec: &impl Executor) -> Result<()> {
    for len in [1, 9] {
        let chain = Chain::<C64>::new();
        chain.output_as::<C32>(
            "y",
            chain.input_as::<C32>("x", [len]) + C64::new(1e9, 1.0) - C64::new(1e9, 0.0),
        );
        let host = Vec::from_iter((0..150 * len).map(|e| C32::new(e as f32 / 8.0, e as f32)));
        let (x, mut y) = (
            Array::from_slice(exec, &host, (150, [len]))?,
            Array::<C32, _, _>::zeros(exec, (150, [len]))?,
        );
        chain.compile(exec)?.run([x.view().conj().into(), y.view_mut().into()])?;
        assert_eq!(y.to_vec()?, Vec::from_iter(host.iter().map(|x| x.conj() + C32::I)));
    }
    Ok(())
}

fn a_wrong_stored_type_is_refused(exec: &impl Executor) -> Result<()> {
    assert_step_refused!(exec, Argument, "a real type for a chain of f64, found c32", |x| x
        .chain()
        .input_as::<C32>("z", []));
    let chain = Chain::<f64>::new();
    chain.output("y", chain.input_as::<u32>("x", []));
    let (x, mut y) =
        (Array::<f64, _, _>::zeros(exec, (2, []))?, Array::<f64, _, _>::zeros(exec, (2, []))?);
    assert_refused!(
        chain.compile(exec)?.run([x.view().into(), y.view_mut().into()]),
        Argument,
        "a view of type u32"
    );
    Ok(())
}
