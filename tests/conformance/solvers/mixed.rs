//! Batches of mixed sizes.

use fastrand::Rng;
use teamblas::{
    Array, C64, Cause, Executor, MixedGemm, MixedLayout, MixedSolver, Result, Static, Transpose,
};

use super::case::{Case, Entry};
use super::elimination::lu_residual;
use super::matrix::Mat;
use crate::harness::assert_refused;
use crate::number::Number;

/// A vector, and where its items lie.
type Laid<X, E> = (MixedLayout, Array<X, Static<1>, <E as Executor>::Memory>);

/// Many of a few sizes, a few of many, and one that is too large for any shared memory.
fn sizes(rng: &mut Rng) -> Vec<usize> {
    let mut sizes =
        [vec![3; 140], vec![7; 20], vec![26; 5], vec![0, 1, 2, 4, 5, 8, 25, 28, 40, 180]].concat();
    rng.shuffle(&mut sizes);
    sizes
}

fn packed<X: Entry, E: Executor>(exec: &E, items: &[Mat]) -> Result<Laid<X, E>> {
    let data: Vec<_> = items.iter().flat_map(|item| item.t().data).map(X::encode).collect();
    Ok((
        MixedLayout::matrices(items.iter().map(|item| [item.rows, item.cols]))?,
        Array::from_slice(exec, &data, [data.len()])?,
    ))
}

fn unpacked<X: Entry>(data: Vec<X>, like: &[Mat]) -> Vec<Mat> {
    let mut data = data.into_iter();
    like.iter()
        .map(|item| Mat::from_fn(item.cols, item.rows, |_, _| data.next().unwrap().decode()).t())
        .collect()
}

pub fn multiplies<T: Number>(exec: &impl Executor) -> Result<()> {
    let (case, sizes) = (Case::<T, _>::new(exec, 30, 1), sizes(&mut Rng::with_seed(1)));
    for is_gemv in [false, true] {
        let shapes: Vec<_> = sizes
            .iter()
            .map(|&n| [n, if is_gemv { 1 } else { n / 2 + 2 }, case.choice(&[n, n, n / 2])])
            .collect();
        let [a, b, c] = [[2, 0], [2, 1], [0, 1]].map(|[i, j]| {
            shapes.iter().map(|shape| case.random(shape[i], shape[j])).collect::<Vec<_>>()
        });
        let ((a_layout, left), (b_layout, right), (c_layout, mut result)) =
            (packed::<T, _>(exec, &a)?, packed::<T, _>(exec, &b)?, packed::<T, _>(exec, &c)?);
        let (alpha, beta) = (T::of(C64::new(2.0, 1.0)), T::of(f64::from(is_gemv).into()));
        MixedGemm::new(exec, &a_layout.t(), &b_layout, &c_layout)?.run(
            alpha,
            left.view().conj(),
            right.view(),
            beta,
            result.view_mut(),
        )?;
        for (item, found) in unpacked(result.to_vec()?, &c).into_iter().enumerate() {
            let product = (&a[item].adjoint() * &b[item]).times(alpha.to_c64());
            case.assert_small(
                item,
                found - &product - &c[item].times(beta.to_c64()),
                1.0 + sizes[item] as f64,
            );
        }
    }
    Ok(())
}

pub fn solves<T: Number>(exec: &impl Executor) -> Result<()> {
    let (case, sizes) = (Case::<T, _>::new(exec, 1, 2), sizes(&mut Rng::with_seed(2)));
    let singular = sizes.iter().rposition(|&n| n == 7).unwrap();
    let a: Vec<_> = sizes
        .iter()
        .enumerate()
        .map(|(item, &n)| {
            case.random(n, n).map(|_, j, x| x * f64::from(item != singular || j != 4))
        })
        .collect();
    let b: Vec<_> = sizes.iter().map(|&n| case.random(n, 1)).collect();
    let ((a_layout, mut factors), (b_layout, mut pivots)) =
        (packed::<T, _>(exec, &a)?, packed::<u32, _>(exec, &b)?);
    let blocks = MixedSolver::new(exec, &a_layout, &b_layout)?;
    let failures = blocks.lu(factors.view_mut(), pivots.view_mut())?.failures()?;
    assert_eq!(
        Vec::from_iter(failures.iter().map(|failure| (
            failure.item(),
            failure.cause(),
            failure.position()
        ))),
        [(singular, Cause::Singular, Some(4))]
    );
    for (item, (factors, pivots)) in
        unpacked(factors.to_vec()?, &a).iter().zip(unpacked(pivots.to_vec()?, &b)).enumerate()
    {
        case.assert_small(
            item,
            lu_residual(
                &a[item],
                factors,
                &Vec::from_iter(pivots.data.iter().map(|x| x.re as usize)),
            ),
            a[item].norm(),
        );
    }
    for transpose in [Transpose::No, Transpose::Conjugate] {
        let mut x = packed::<T, _>(exec, &b)?.1;
        assert_eq!(
            blocks
                .lu_solve(transpose, factors.view(), pivots.view(), x.view_mut())?
                .failures()?
                .len(),
            1
        );
        for (item, x) in
            unpacked(x.to_vec()?, &b).iter().enumerate().filter(|&(item, _)| item != singular)
        {
            case.assert_small(
                item,
                &a[item].form(transpose) * x - &b[item],
                a[item].norm() * x.norm(),
            );
        }
    }
    Ok(())
}

pub fn bad_mixed_batches_are_refused(exec: &impl Executor) -> Result<()> {
    let (squares, vectors) =
        (MixedLayout::matrices([[2, 2], [3, 3]])?, MixedLayout::vectors([2, 3])?);
    assert_refused!(MixedLayout::matrices([[usize::MAX, 2]]), Overflow);
    assert_refused!(MixedLayout::strided([(1, [2, 2], [-2, 1])]), OutOfBounds);
    assert_refused!(
        MixedGemm::new(exec, &squares, &vectors, &MixedLayout::vectors([2])?),
        BatchCount,
        "operand C"
    );
    assert_refused!(
        MixedGemm::new(exec, &squares, &MixedLayout::vectors([2, 4])?, &vectors),
        Shape,
        "item 1",
        "operand B"
    );
    let overlapping = MixedLayout::strided([(0, [2, 1], [1, 1]), (1, [3, 1], [1, 1])])?;
    assert_refused!(
        MixedGemm::new(exec, &squares, &vectors, &overlapping),
        Overlap,
        "items 0 and 1"
    );
    assert_refused!(MixedSolver::new(exec, &vectors, &vectors), Shape, "item 0", "square");

    let gemv = MixedGemm::new(exec, &squares, &overlapping, &vectors)?;
    let (a, mut y) =
        (Array::from_slice(exec, &[1.0; 26], [26])?, Array::from_slice(exec, &[7.0; 5], [5])?);
    assert_refused!(
        gemv.run(1.0, a.view().slice(0, ..12)?, a.view(), 0.0, y.view_mut()),
        OutOfBounds,
        "at least 13"
    );
    assert_refused!(
        gemv.run(1.0, a.view().step_by(0, 2)?, a.view(), 0.0, y.view_mut()),
        Strides,
        "operand A"
    );
    assert_refused!(
        gemv.run(1.0, a.view().reshape((2, [13]))?, a.view(), 0.0, y.view_mut()),
        BatchCount
    );
    assert_eq!(y.to_vec()?, [7.0; 5]);
    gemv.run(1.0, a.view(), a.view(), 0.0, y.view_mut())?;
    assert_eq!(y.to_vec()?, [2.0, 2.0, 3.0, 3.0, 3.0]);

    let none = MixedLayout::default();
    MixedGemm::new(exec, &none, &none, &none)?.run(1.0, a.view(), a.view(), 0.0, y.view_mut())
}
