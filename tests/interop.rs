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

/// Calls `check` with a view of every small shape under many strides, and with the product of that by ones.
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
fn for_every_layout(mut check: impl FnMut(View<f64, teamblas::Static<2>>, &[f64])) {
    let (data, sides) = (Vec::from_iter((0..400).map(f64::from)), [0, 1, 2, 3, 9]);
    let strides = [-9, -1, 0, 1, 2, 3, 9, 11];
    for (m, n) in sides.into_iter().flat_map(|m| sides.map(|n| (m, n))) {
        for steps in strides.into_iter().flat_map(|down| strides.map(|across| [down, across])) {
            let a = View::strided(&data, 200, [m, n], steps).unwrap();
            let row_sum = |i| (0..n).map(|j| a.get([i, j]).unwrap()).sum();
            check(a, &Vec::from_iter((0..m).map(row_sum)));
        }
    }
}

#[cfg(feature = "faer")]
#[test]
fn faer_multiplies_every_layout() {
    for_every_layout(|a, sums| {
        let a = faer::MatRef::try_from(a).unwrap();
        assert!((a * faer::Col::<f64>::ones(a.ncols())).iter().eq(sums));
        assert!((a * faer::Mat::<f64>::ones(a.ncols(), 9)).col(8).iter().eq(sums));
    });
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarray_multiplies_every_layout() {
    for_every_layout(|a, sums| {
        let a = ndarray::ArrayView2::try_from(a).unwrap();
        assert_eq!(a.dot(&ndarray::Array1::ones(a.ncols())).to_vec(), sums);
        assert_eq!(a.dot(&ndarray::Array2::ones((a.ncols(), 9))).column(8).to_vec(), sums);
    });
}

#[cfg(feature = "nalgebra")]
#[test]
fn nalgebra_multiplies_every_layout_that_it_is_given() -> Result<()> {
    use nalgebra::{DMatrix, DVector};

    for_every_layout(|a, sums| {
        let ([m, n], [down, across]) =
            ([0, 1].map(|i| a.extent(i).unwrap()), [0, 1].map(|i| a.stride(i).unwrap()));
        if !a.is_empty() && (m > 1 && down != 1 || n > 1 && across < m as isize) {
            return assert_eq!(kind(a.into_nalgebra()), Some(ErrorKind::Strides), "{a:?}");
        }
        let theirs = a.into_nalgebra().unwrap();
        assert_eq!(Vec::from_iter(theirs.iter().copied()), a.t().to_vec().unwrap());
        assert_eq!((theirs * DVector::repeat(n, 1.0)).as_slice(), sums);
        assert!((theirs * DMatrix::repeat(n, 9, 1.0)).column(8).iter().eq(sums));
    });

    let mut a = teamblas::Array::from_vec(Vec::from_iter((1..10).map(f64::from)), [3, 3])?;
    assert!(a.view().into_nalgebra().unwrap_err().to_string().contains("`.t()`"));
    let x = DVector::from_vec(vec![1.0, 0.0, -1.0]);
    assert_eq!(a.view().t().into_nalgebra()?.tr_mul(&x).as_slice(), [-2.0; 3]);

    assert_eq!(kind(a.view_mut().into_nalgebra()), Some(ErrorKind::Strides));
    assert_eq!(kind(a.strided_mut(0, [3], [3])?.into_nalgebra()), Some(ErrorKind::Strides));
    a.view_mut().slice(0, 1..)?.t().into_nalgebra()?.column_mut(1).axpy(10.0, &x, 1.0);
    assert_eq!(a.as_slice(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 17.0, 8.0, -1.0]);

    assert_eq!(kind(a.view().batched()?.into_nalgebra()), Some(ErrorKind::BatchCount));
    let conjugated = View::new(&[teamblas::C64::I], [1])?.conj();
    assert_eq!(kind(conjugated.into_nalgebra()), Some(ErrorKind::Argument));
    Ok(())
}
