//! Solvers on small matrices whose answers are known, and on bad input.

use approx::assert_relative_eq;
use teamblas::{
    Array, Cause, Diagonal, Executor, Result, Side, Status, Symmetry, Transpose, Triangle,
    cholesky, determinant, eigh, invert, invert_with_determinant, least_squares, lu,
    lu_no_pivoting, lu_solve, norm, qr, solve, svd, trsm,
};

use crate::harness::{Group, add_tests, assert_refused};

pub fn add(group: &mut Group<impl Executor>) {
    add_tests!(group:
        lu_pivots_and_reports_singular_items,
        qr_of_a_tall_matrix_gives_the_known_r,
        pivots_from_the_caller_are_checked,
        pivots_of_structured_solvers_are_checked,
        a_bad_call_of_a_structured_solver_writes_nothing,
        ties_go_to_the_first_row,
        extreme_entries_do_not_overflow,
        a_status_outlives_later_calls,
        a_bad_call_of_a_solver_writes_nothing,
    );
}

fn failures(status: Status) -> Result<Vec<(usize, Cause, Option<usize>)>> {
    Ok(status
        .failures()?
        .iter()
        .map(|failure| (failure.item(), failure.cause(), failure.position()))
        .collect())
}

fn lu_pivots_and_reports_singular_items(exec: &impl Executor) -> Result<()> {
    let matrices = [[0.0, 2.0, -4.0, 0.0], [1.0, 2.0, 2.0, 4.0], [2.0, 0.0, 0.0, 4.0]];
    let mut a = Array::from_slice(exec, matrices.as_flattened(), (3, [2, 2]))?;
    let (mut pivots, mut b) = (
        Array::zeros(exec, (3, [2]))?,
        Array::from_slice(exec, &[1.0, -8.0, 1.0, 1.0, 2.0, 2.0], (3, [2]))?,
    );
    assert_eq!(
        failures(solve(exec, a.view_mut(), pivots.view_mut(), b.view_mut())?)?,
        [(1, Cause::Singular, Some(1))]
    );
    assert_eq!(pivots.to_vec()?, [1, 1, 1, 1, 0, 1]);
    let x = b.to_vec()?;
    assert_eq!([&x[..2], &x[4..]], [[2.0, 0.5], [1.0, 0.5]]);

    a.copy_from_slice(matrices.as_flattened())?;
    assert_eq!(
        failures(lu_no_pivoting(exec, a.view_mut())?)?,
        [(0, Cause::Singular, Some(0)), (1, Cause::Singular, Some(1))]
    );
    Ok(())
}

pub const TALL: [f64; 6] = [3.0, 1.0, 4.0, -7.0, 0.0, 12.0];

pub fn assert_is_r_of_tall(factors: &[f64]) {
    for item in factors.chunks(6) {
        assert_relative_eq!(
            [item[0], item[1], item[3]].map(f64::abs)[..],
            [5.0, 5.0, 13.0][..],
            max_relative = 1e-14
        );
    }
}

fn qr_of_a_tall_matrix_gives_the_known_r(exec: &impl Executor) -> Result<()> {
    let (mut a, mut tau) =
        (Array::from_slice(exec, &TALL.repeat(5), (5, [3, 2]))?, Array::zeros(exec, (5, [2]))?);
    qr(exec, a.view_mut(), tau.view_mut())?.check()?;
    assert_is_r_of_tall(&a.to_vec()?);
    Ok(())
}

fn pivots_from_the_caller_are_checked(exec: &impl Executor) -> Result<()> {
    let factors = Array::from_slice(exec, &[1.0_f32, 0.0, 0.0, 1.0], [2, 2])?;
    let pivots = Array::from_slice(exec, &[1, 1, 0, 2, u32::MAX, 1, 0, 0], (4, [2]))?;
    let mut b = Array::from_slice(exec, &[1.0, 2.0].repeat(4), (4, [2]))?;
    let status = lu_solve(exec, Transpose::No, factors.view(), pivots.view(), b.view_mut())?;
    assert_eq!(failures(status)?, [(1, Cause::BadPivot, Some(1)), (2, Cause::BadPivot, Some(0))]);
    let x = b.to_vec()?;
    assert_eq!([&x[..2], &x[6..]], [[2.0, 1.0]; 2]);
    Ok(())
}

/// Below the diagonal of Wilkinson's matrix, every candidate is as large as the pivot.
fn ties_go_to_the_first_row(exec: &impl Executor) -> Result<()> {
    for n in [5, 16, 40] {
        let entry = |e: usize| if e / n == e % n { 1.0 } else { -f64::from(e / n > e % n) };
        let mut items = Vec::from_iter((0..n * n).map(entry)).repeat(4);
        // In the last item, the last row wins by one bit.
        items[4 * n * n - n] = -1.0 - f64::EPSILON;
        let (mut a, mut pivots) =
            (Array::from_slice(exec, &items, (4, [n, n]))?, Array::zeros(exec, (4, [n]))?);
        lu(exec, a.view_mut(), pivots.view_mut())?.check()?;
        assert_eq!(
            pivots.to_vec()?[..3 * n + 1],
            [Vec::from_iter(0..n as u32).repeat(3), vec![n as u32 - 1]].concat()
        );
    }
    Ok(())
}

fn extreme_entries_do_not_overflow(exec: &impl Executor) -> Result<()> {
    let diagonals = [
        [1e200, 1e200, 1e-250],
        [1e-200, 1e-200, 1e250],
        [1e150, -1e150, 1.0],
        [1e150, 1e150, 1e150],
    ];
    let entries: Vec<_> =
        diagonals.iter().flat_map(|[x, y, z]| [0.0, *x, 0.0, 0.0, 0.0, *y, *z, 0.0, 0.0]).collect();
    let (mut a, mut results) =
        (Array::from_slice(exec, &entries, (4, [3, 3]))?, Array::zeros(exec, (4, []))?);
    norm(exec, a.view().slice(1, ..2)?, results.view_mut())?;
    assert_relative_eq!(
        results.to_vec()?[..],
        [1e200, 1e-200, 1e150, 1e150].map(|x| x * 2.0_f64.sqrt())[..],
        epsilon = 0.0,
        max_relative = 1e-15
    );

    for inverts in [false, true] {
        let status = match inverts {
            false => determinant(exec, a.view(), results.view_mut())?,
            true => invert_with_determinant(exec, a.view_mut(), results.view_mut())?,
        };
        assert_eq!(failures(status)?, [(3, Cause::NonFinite, None)]);
        assert_relative_eq!(
            results.to_vec()?[..3],
            [1e150, 1e-150, -1e300][..],
            epsilon = 0.0,
            max_relative = 1e-15
        );
    }
    assert_relative_eq!(
        a.to_vec()?[..9],
        [0.0, 0.0, 1e250, 1e-200, 0.0, 0.0, 0.0, 1e-200, 0.0][..],
        epsilon = 0.0,
        max_relative = 1e-15
    );
    Ok(())
}

fn a_status_outlives_later_calls(exec: &impl Executor) -> Result<()> {
    let run = |entries: &[f64]| {
        invert(exec, Array::from_slice(exec, entries, (entries.len(), []))?.view_mut())
    };
    let first = run(&[1.0, 0.0, f64::NAN])?;
    assert_refused!(
        run(&[0.0, 1.0, 1.0, 1.0])?.check(),
        Numerical,
        "1 item failed: item 0 is singular at pivot 0"
    );
    run(&[1.0; 2])?.check()?;
    assert_eq!(failures(run(&[1.0, 1.0, 0.0])?)?, [(2, Cause::Singular, Some(0))]);
    assert_eq!(failures(first)?, [(1, Cause::Singular, Some(0)), (2, Cause::NonFinite, None)]);
    Ok(())
}

fn a_bad_call_of_a_solver_writes_nothing(exec: &impl Executor) -> Result<()> {
    let sevens = |rows: usize, cols: usize| {
        Array::from_slice(exec, &vec![7.0; 2 * rows * cols], (2, [rows, cols]))
    };
    let (mut square, mut wide, mut column, mut other) =
        (sevens(2, 2)?, sevens(2, 3)?, sevens(3, 1)?, sevens(2, 2)?);
    let mut pivots = Array::<u32, _, _>::zeros(exec, (3, [2]))?;
    assert_refused!(
        lu(exec, square.view_mut(), pivots.view_mut()),
        BatchCount,
        "lu: operand pivots"
    );
    assert_refused!(
        lu(exec, square.view_mut(), pivots.view_mut().item(0)?),
        BatchCount,
        "since it is written"
    );
    assert_refused!(
        lu(exec, column.view_mut(), pivots.view_mut().slice(0, ..2)?),
        Shape,
        "expected 1 x 1"
    );
    assert_refused!(invert(exec, wide.view_mut()), Shape, "a square matrix");
    assert_refused!(
        invert(exec, square.view_mut().reshape((2, [1, 2, 2]))?.into_dynamic()),
        Rank,
        "found rank 3"
    );
    assert_refused!(cholesky(exec, Triangle::Upper, wide.view_mut()), Shape, "cholesky: operand A");
    assert_refused!(
        trsm(
            exec,
            Side::Right,
            Triangle::Lower,
            Diagonal::Unit,
            1.0,
            square.view(),
            wide.view_mut()
        ),
        Shape,
        "expected 2 x 2"
    );
    assert_refused!(
        least_squares(exec, wide.view_mut(), square.view_mut()),
        Shape,
        "expected 3 x 2"
    );
    assert_refused!(
        eigh(exec, Triangle::Lower, square.view(), column.view_mut(), other.view_mut()),
        Shape,
        "operand values"
    );
    assert_refused!(
        svd(
            exec,
            wide.view(),
            square.view_mut(),
            column.view_mut().slice(1, ..2)?,
            other.view_mut()
        ),
        Shape,
        "operand V"
    );
    assert_refused!(
        teamblas::gemm(exec, column.view(), square.view(), square.view(), 0.0, other.view_mut()),
        Shape,
        "operand alpha"
    );
    assert_refused!(
        teamblas::integrate(
            exec,
            1.0,
            wide.view(),
            column.view(),
            square.view(),
            0.0,
            other.view_mut()
        ),
        Shape,
        "operand B"
    );
    let vast = column.view().slice(1, ..1)?.stretch(1, 1 << 24)?.stretch(2, 1 << 24)?;
    assert_refused!(
        determinant(exec, vast, other.view_mut().slice(1, ..1)?.slice(2, ..1)?),
        Shape,
        "at most 8388608"
    );
    for array in [square, wide, column, other] {
        assert!(array.to_vec()?.iter().all(|&x| x == 7.0));
    }
    Ok(())
}

fn pivots_of_structured_solvers_are_checked(exec: &impl Executor) -> Result<()> {
    let ones = Array::from_slice(exec, &[1.0; 12], [4, 3])?;
    let b = || Array::from_slice(exec, &[1.0; 12], (4, [3]));
    let pivots = Array::from_slice(exec, &[0, 1, 2, 0, 6, 2, 0, 1, 5, 2, u32::MAX, 2], (4, [3]))?;
    let bad = |item, position| (item, Cause::BadPivot, Some(position));
    let (square, lower) = (ones.view().slice(0, ..3)?, Triangle::Lower);
    let status = teamblas::ldl_solve(
        exec,
        Symmetry::Symmetric,
        lower,
        square,
        pivots.view(),
        b()?.view_mut(),
    )?;
    assert_eq!(failures(status)?, [bad(1, 1), bad(2, 2), bad(3, 1)]);
    let status = teamblas::band_lu_solve(
        exec,
        Transpose::No,
        1,
        1,
        ones.view(),
        pivots.view(),
        b()?.view_mut(),
    )?;
    assert_eq!(failures(status)?, [bad(1, 1), bad(2, 2), bad(3, 0)]);
    let (diagonal, beside) = (square.slice(1, ..1)?, square.slice(1, ..1)?.slice(0, 1..)?);
    let status = teamblas::block_tridiagonal_lu_solve(
        exec,
        Transpose::No,
        beside,
        diagonal,
        beside,
        pivots.view(),
        b()?.view_mut(),
    )?;
    assert_eq!(failures(status)?, [bad(0, 1), bad(1, 1), bad(2, 1), bad(3, 0)]);
    Ok(())
}

fn a_bad_call_of_a_structured_solver_writes_nothing(exec: &impl Executor) -> Result<()> {
    let (mut a, mut pivots) =
        (Array::from_slice(exec, &[7.0; 12], [4, 3])?, Array::from_slice(exec, &[9; 3], [3])?);
    let (other, mut small) =
        (Array::from_slice(exec, &[1.0; 12], [4, 3])?, Array::from_slice(exec, &[7.0; 3], [1, 3])?);
    let (symmetric, lower) = (Symmetry::Symmetric, Triangle::Lower);
    assert_refused!(
        teamblas::ldl(exec, symmetric, lower, a.view_mut(), pivots.view_mut()),
        Shape,
        "ldl",
        "square"
    );
    assert_refused!(
        teamblas::band_lu(exec, 1, 2, a.view_mut(), pivots.view_mut()),
        Shape,
        "operand band",
        "5 x 3"
    );
    assert_refused!(
        teamblas::band_lu(exec, usize::MAX, 5, a.view_mut(), pivots.view_mut()),
        Shape,
        "operand band"
    );
    assert_refused!(
        teamblas::band_cholesky(exec, lower, a.view_mut().slice(0, ..0)?),
        Shape,
        "main diagonal"
    );
    let blocks = teamblas::block_tridiagonal_lu(
        exec,
        other.view().slice(0, ..1)?,
        a.view_mut(),
        small.view_mut(),
        pivots.view_mut(),
    );
    assert_refused!(blocks, Shape, "operand diagonal", "square blocks");
    let column = other.view().slice(1, ..1)?;
    assert_refused!(
        teamblas::tridiagonal_solve(exec, column, column, column, a.view_mut()),
        Shape,
        "operand lower",
        "3 x 1"
    );
    assert_refused!(
        teamblas::syrk(exec, symmetric, lower, 1.0, other.view(), 0.0, a.view_mut()),
        Shape,
        "operand C",
        "4 x 4"
    );
    assert_refused!(
        teamblas::polar(exec, other.view(), a.view_mut(), small.view_mut()),
        Shape,
        "operand H",
        "3 x 3"
    );
    assert_eq!(
        (a.to_vec()?, small.to_vec()?, pivots.to_vec()?),
        (vec![7.0; 12], vec![7.0; 3], vec![9; 3])
    );

    let chain = teamblas::Chain::<f64>::new();
    chain.output(
        "slope",
        teamblas::gradient(|a| a.ldl(symmetric, lower).0.trace(), chain.input("a", [2, 2])),
    );
    assert_refused!(chain.compile(exec), Argument, "`ldl` at", "examples.rs", "no derivative");
    let chain = teamblas::Chain::<f64>::new();
    chain.output(
        "x",
        chain.input("a", [2, 2]).lu_rcond().tridiagonal_solve(
            chain.input("d", [3]),
            chain.input("u", [2]),
            chain.input("b", [3]),
        ),
    );
    assert_refused!(chain.compile(exec), Shape, "tridiagonal_solve", "operand lower");
    Ok(())
}
