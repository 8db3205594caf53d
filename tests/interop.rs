//! Views from and to other crates' arrays, and of raw addresses.

use teamblas::{Cpu, ErrorKind, Result, View, ViewMut, gemm};

fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn slices_of_arrays_are_batches() -> Result<()> {
    let (a, mut c) = (vec![[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]; 3], [[[0.0; 2]; 2]; 3]);
    gemm(
        &Cpu::new(),
        1.0,
        View::from_items(&a)?,
        View::from_items(&a)?.t(),
        0.0,
        ViewMut::from_items(&mut c)?,
    )?;
    assert_eq!(c, [[[14.0, 32.0], [32.0, 77.0]]; 3]);
    assert_eq!(View::from_items(&[[[[1, 2]], [[3, 4]]]])?.get([0, 1, 0, 0])?, 3);
    assert!(View::from_items(&[[0.0; 0]; 5])?.is_empty());
    Ok(())
}

#[test]
fn raw_addresses_are_checked_as_far_as_they_can_be() -> Result<()> {
    let (cpu, mut data) = (Cpu::new(), [0.0_f64; 4]);
    let first = data.as_mut_ptr();
    // SAFETY: those that are accepted are empty or within the data.
    unsafe {
        assert_eq!(
            kind(View::<f64, _>::from_raw(&cpu, std::ptr::null(), [1], [1])),
            Some(ErrorKind::Argument)
        );
        assert_eq!(
            kind(View::from_raw(&cpu, first.byte_add(1), [1], [1])),
            Some(ErrorKind::Argument)
        );
        assert_eq!(kind(View::from_raw(&cpu, first, [2], [isize::MIN])), Some(ErrorKind::Overflow));
        assert_eq!(kind(View::from_raw(&cpu, first, [2], [1 << 60])), Some(ErrorKind::Overflow));
        assert_eq!(kind(ViewMut::from_raw(&cpu, first, [2, 2], [1, 1])), Some(ErrorKind::Overlap));
        assert_eq!(View::<f64, _>::from_raw(&cpu, std::ptr::null(), [0], [1])?.to_vec()?, []);
        ViewMut::from_raw(&cpu, first.add(3), [2], [-2])?.set([1], 5.0)?;
    }
    assert_eq!(data, [0.0, 5.0, 0.0, 0.0]);
    Ok(())
}

#[cfg(feature = "ndarray")]
mod with_ndarray {
    use ndarray::{
        Array, Array3, ArrayD, ArrayView2, ArrayView3, ArrayViewD, ArrayViewMut3, ArrayViewMutD,
        IxDyn, s,
    };

    use super::*;

    #[test]
    fn a_product_in_place_agrees_with_its_own() -> Result<()> {
        let a = Array::from_shape_fn((4, 6, 5), |(e, i, j)| (e * 7 + i * i + 3 * j) as f64);
        let (a, b) = (
            a.slice(s![..;-1, ..;-2, ..]),
            Array::from_shape_fn((2, 5), |(i, j)| (i + 2 * j) as f64),
        );
        let mut c = Array3::from_elem((3, 4, 2), f64::NAN);
        let mut by_item = c.view_mut().permuted_axes([1, 0, 2]).slice_move(s![.., .., ..;-1]);
        let output = ViewMut::try_from(by_item.view_mut().into_dyn())?.batched()?;
        gemm(&Cpu::new(), 1.0, View::try_from(a)?.batched()?, View::try_from(b.t())?, 0.0, output)?;
        a.outer_iter().zip(by_item.outer_iter()).for_each(|(a, c)| assert_eq!(a.dot(&b.t()), c));
        Ok(())
    }

    #[test]
    fn views_come_back_with_the_same_elements_and_addresses() -> Result<()> {
        let mut data = Vec::from_iter(0..24);
        let view = View::new(&data, (2, [3, 4]))?.step_by(0, -1)?.step_by(2, -3)?.t();
        let array = ArrayView3::try_from(view)?;
        assert_eq!(
            (array.as_ptr(), Vec::from_iter(array.iter().copied())),
            (view.as_ptr(), view.to_vec()?)
        );
        assert_eq!(ArrayViewD::try_from(view.item(0)?.broadcast(0, 5)?)?.strides(), [0, -3, 4]);
        ArrayViewMut3::try_from(ViewMut::new(&mut data, (2, [3, 4]))?.step_by(1, -1)?)?
            [[1, 0, 2]] = -1;
        assert_eq!(data[22], -1);
        assert_eq!(
            ArrayViewMutD::try_from(ViewMut::new(&mut data[..0], (2, [3, 0]))?)?.shape(),
            [2, 3, 0]
        );
        Ok(())
    }

    #[test]
    fn what_the_other_side_cannot_hold_is_refused() -> Result<()> {
        assert_eq!(
            kind(View::try_from(ArrayD::<f64>::zeros(IxDyn(&[1; 9])).view())),
            Some(ErrorKind::Rank)
        );
        assert_eq!(
            kind(ArrayView2::try_from(View::new(&[1.0], (1, [1, 1]))?)),
            Some(ErrorKind::Rank)
        );
        assert_eq!(
            kind(ArrayView2::try_from(View::new(&[teamblas::C64::I], [1, 1])?.conj())),
            Some(ErrorKind::Argument)
        );
        Ok(())
    }
}

#[cfg(feature = "faer")]
#[test]
fn faer_goes_both_ways() -> Result<()> {
    use faer::{Col, Mat, MatMut, MatRef};

    let (a, x, mut y) = (
        Mat::from_fn(3, 5, |i, j| (i * i + 2 * j) as f64),
        Col::from_fn(5, |i| i as f64),
        Col::<f64>::zeros(3),
    );
    let (a, mut c) = (a.as_ref().reverse_rows(), Mat::<f64>::zeros(3, 3));
    teamblas::gemv(
        &Cpu::new(),
        1.0,
        View::try_from(a)?,
        View::try_from(x.as_ref())?,
        0.0,
        ViewMut::try_from(y.as_mut())?,
    )?;
    gemm(
        &Cpu::new(),
        1.0,
        View::try_from(a)?,
        View::try_from(a.transpose())?,
        0.0,
        ViewMut::try_from(c.as_mut())?,
    )?;
    assert!(y == a * &x && c == a * a.transpose());

    assert_eq!(MatRef::try_from(View::try_from(a)?.t())?, a.transpose());
    let mut data = [0.0; 6];
    MatMut::try_from(ViewMut::new(&mut data, [2, 3])?.step_by(1, -1)?)?[(1, 0)] = 7.0;
    assert_eq!(data[5], 7.0);
    assert_eq!(kind(MatRef::try_from(View::new(&data, (2, [3]))?)), Some(ErrorKind::BatchCount));
    assert_eq!(kind(MatRef::try_from(View::new(&data, &[1, 2, 3][..])?)), Some(ErrorKind::Rank));
    Ok(())
}

#[cfg(feature = "nalgebra")]
#[test]
fn nalgebra_goes_both_ways() -> Result<()> {
    use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn, Matrix2x3, Vector2, Vector3};

    let a = Vec::from_iter((0..4).map(|e| Matrix2x3::from_fn(|i, j| (e + i * 5 + j * j) as f64)));
    let (x, mut y) = (Vector3::new(1.0, -2.0, 4.0), vec![Vector2::<f64>::zeros(); 4]);
    teamblas::gemv(
        &Cpu::new(),
        1.0,
        View::from_items(&a)?,
        View::try_from(&x)?,
        0.0,
        ViewMut::from_items(&mut y)?,
    )?;
    assert_eq!(y, Vec::from_iter(a.iter().map(|a| a * x)));

    let mut c = DMatrix::<f64>::zeros(4, 5);
    gemm(
        &Cpu::new(),
        1.0,
        View::try_from(&a[1])?,
        View::try_from(&a[2])?.t(),
        0.0,
        ViewMut::try_from(&mut c.view_mut((1, 2), (2, 2)))?,
    )?;
    assert_eq!(
        (c.fixed_view::<2, 2>(1, 2).into_owned(), c.sum()),
        (a[1] * a[2].transpose(), (a[1] * a[2].transpose()).sum())
    );

    let mut data = [1, 2, 3, 4, 5, 6];
    let (rows, back) = (View::new(&data, [2, 3])?, DMatrixView::<i32, Dyn, Dyn>::try_from);
    assert_eq!(Vec::from_iter(back(rows)?.iter().copied()), [1, 4, 2, 5, 3, 6]);
    assert_eq!(Vec::from_iter(back(rows.slice(0, 1..)?)?.iter().copied()), [4, 5, 6]);
    assert_eq!(kind(back(rows.step_by(0, -1)?)), Some(ErrorKind::Strides));
    DMatrixViewMut::<i32, Dyn, Dyn>::try_from(ViewMut::new(&mut data, [2, 3])?)?[(1, 0)] = 0;
    assert_eq!(data, [1, 2, 3, 0, 5, 6]);
    Ok(())
}
