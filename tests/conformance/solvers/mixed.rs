//! Batches of mixed sizes.

use fastrand::Rng;
use teamblas::{
    Array, C64, Cause, Diagonal, Executor, MixedGemm, MixedLayout, MixedQr, MixedSolver, Result,
    Static, Transpose, Triangle,
};

use super::case::{Case, Entry};
use super::elimination::{assert_solves, lu_residual};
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

pub fn inverts_and_substitutes<T: Number>(exec: &impl Executor) -> Result<()> {
    let (case, sizes) = (Case::<T, _>::new(exec, 1, 3), sizes(&mut Rng::with_seed(3)));
    let indefinite = sizes.iter().position(|&n| n == 7).unwrap();
    let a = Vec::from_iter(sizes.iter().enumerate().map(|(item, &n)| {
        let (own, sign) =
            (case.random(n, n), |i| if (item, i) == (indefinite, 4) { -1.0 } else { 1.0 });
        own.map(|i, j, x| x + own[(j, i)].conj() + f64::from(i == j) * sign(i) * (3 * n) as f64)
            .rounded::<T>()
    }));
    let b = Vec::from_iter(sizes.iter().map(|&n| case.random(n, 1 + n % 2)));
    let ((a_layout, mut inverses), (b_layout, _)) =
        (packed::<T, _>(exec, &a)?, packed::<T, _>(exec, &b)?);
    let blocks = MixedSolver::new(exec, &a_layout, &b_layout)?;
    blocks.invert(inverses.view_mut())?.check()?;
    for (item, x) in unpacked(inverses.to_vec()?, &a).iter().enumerate() {
        assert_solves(&case, item, &a[item], x, &Mat::identity(x.rows, x.rows));
    }
    for (triangle, transpose) in
        [(Triangle::Lower, Transpose::Conjugate), (Triangle::Upper, Transpose::No)]
    {
        let stored =
            Vec::from_iter(a.iter().map(|a| a.triangle(triangle, Diagonal::Stored, f64::NAN)));
        let (mut factors, mut x) = (packed::<T, _>(exec, &stored)?.1, packed::<T, _>(exec, &b)?.1);
        blocks
            .trsm(transpose, triangle, Diagonal::Stored, -T::ONE, factors.view(), x.view_mut())?
            .check()?;
        for (item, x) in unpacked(x.to_vec()?, &b).iter().enumerate() {
            assert_solves(
                &case,
                item,
                &a[item].triangle(triangle, Diagonal::Stored, 0.0).form(transpose),
                x,
                &b[item].times(-1.0),
            );
        }

        let (failures, mut x) = (
            blocks.cholesky(triangle, factors.view_mut())?.failures()?,
            packed::<T, _>(exec, &b)?.1,
        );
        let failures =
            Vec::from_iter(failures.iter().map(|own| (own.item(), own.cause(), own.position())));
        assert_eq!(failures, [(indefinite, Cause::Indefinite, Some(4))]);
        assert_eq!(
            blocks.cholesky_solve(triangle, factors.view(), x.view_mut())?.failures()?.len(),
            1
        );
        for (item, x) in
            unpacked(x.to_vec()?, &b).iter().enumerate().filter(|&(item, _)| item != indefinite)
        {
            assert_solves(&case, item, &a[item], x, &b[item]);
        }
    }
    Ok(())
}

/// The adjoint of Q makes R of a copy of A.
pub fn triangulates<T: Number>(exec: &impl Executor) -> Result<()> {
    let (case, sizes) = (Case::<T, _>::new(exec, 1, 4), sizes(&mut Rng::with_seed(4)));
    let a = Vec::from_iter(
        sizes.iter().map(|&n| case.random(n, case.choice(&[n / 2, n / 2, n, n + 1]))),
    );
    let ((layout, mut factors), mut c) = (packed::<T, _>(exec, &a)?, packed::<T, _>(exec, &a)?.1);
    let mut tau =
        Array::<T, _, _>::zeros(exec, [a.iter().map(|a| a.rows.min(a.cols)).sum::<usize>()])?;
    let blocks = MixedQr::new(exec, &layout, &layout)?;
    blocks.qr(factors.view_mut(), tau.view_mut())?.check()?;
    blocks.apply_q(Transpose::Conjugate, factors.view(), tau.view(), c.view_mut())?;
    for (item, (factors, c)) in
        unpacked(factors.to_vec()?, &a).iter().zip(unpacked(c.to_vec()?, &a)).enumerate()
    {
        case.assert_small(
            item,
            c - &factors.triangle(Triangle::Upper, Diagonal::Stored, 0.0),
            a[item].norm(),
        );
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
    assert_refused!(
        MixedQr::new(exec, &vectors, &MixedLayout::vectors([2, 2])?),
        Shape,
        "item 1",
        "operand C"
    );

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
