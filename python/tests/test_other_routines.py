"""The routines that NumPy lacks, on arrays and as steps of a chain."""

import numpy as np
import pytest

import teamblas as tb
from teamblas import linalg

N = 4


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def band_of(a, above, rows):
    """LAPACK's storage, with the main diagonal in row `above`."""
    band = np.zeros((len(a), rows, N), a.dtype)
    for i, j in np.ndindex(N, N):
        if 0 <= above + i - j < rows:
            band[:, above + i - j, j] = a[:, i, j]
    return band


def by_blocks(lower, diagonal, upper, b):
    return linalg.block_tridiagonal_lu_solve(lower, *linalg.block_tridiagonal_lu(lower, diagonal, upper), b)


def by_pivoted_qr(a, b):
    factors, tau, _, _ = linalg.pivoted_qr(a)
    return linalg.apply_q(factors, tau, linalg.apply_q(factors, tau, b, "C"))


def cases(a, b):
    """Gives for each name a function, its arguments and its result. `a` is tridiagonal and positive definite."""
    x, lower, skewed = np.linalg.solve(a, b), np.tril(a), a + np.triu(a, 1)
    diagonals = [a.diagonal(k, 1, 2) for k in (-1, 0, 1)]
    blocks = a[:, 2:, :2], np.concatenate([a[:, :2, :2], a[:, 2:, 2:]], 1), a[:, :2, 2:]
    return {
        "lu": (lambda a, b: linalg.lu_solve(*linalg.lu(a), b, "T"), (skewed, b), np.linalg.solve(skewed.mT, b)),
        "no_pivoting": (lambda a, b: linalg.lu_solve_no_pivoting(linalg.lu_no_pivoting(a), b), (a, b), x),
        "cholesky": (lambda a, b: linalg.cholesky_solve(linalg.cholesky(a, upper=True), b, upper=True), (a, b), x),
        "ldl": (lambda a, b: linalg.ldl_solve(*linalg.ldl(a), b), (-a, b), -x),
        "inverse": (lambda a: linalg.invert_with_determinant(a).determinant, (a,), np.linalg.det(a)),
        "trsm": (lambda a, b: linalg.trsm(a, b, side="right"), (a, b.mT), b.mT @ np.linalg.inv(lower)),
        "trmm": (lambda a, b: linalg.trmm(a, b, upper=True, unit=True), (a, b), b + np.triu(a, 1) @ b),
        "syrk": (lambda b, a: linalg.syrk(b, a, hermitian=True), (b, a), a + np.tril(b @ adjoint(b))),
        "apply_q": (by_pivoted_qr, (a, b), b),
        "tall": (linalg.least_squares, (a[..., :3], b), np.linalg.pinv(a[..., :3]) @ b),
        "wide": (linalg.least_squares, (a[:, :3], b[:, :3]), np.linalg.pinv(a[:, :3]) @ b[:, :3]),
        "least_norm": (
            lambda a, b: linalg.least_norm(a, b, 1e-9).solution,
            (b @ b.mT, b),
            np.linalg.pinv(b @ b.mT, 1e-9) @ b,
        ),
        "polar": (lambda a: linalg.polar(a).H, (-a,), a),
        "band_lu": (lambda a, b: linalg.band_lu_solve(*linalg.band_lu(a, 1, 1), b, 1, 1), (band_of(a, 2, 4), b), x),
        "band_cholesky": (
            lambda a, b: linalg.band_cholesky_solve(linalg.band_cholesky(a), b),
            (band_of(a, 0, 2), b),
            x,
        ),
        "tridiagonal": (linalg.tridiagonal_solve, (*diagonals, b), x),
        "blocks": (by_blocks, (*blocks, b), x),
        "integrate": (
            linalg.integrate,
            (b[:, None] * a[:, :3, :, None], a[:, 0], b[:, None]),
            np.einsum("nip,npd,np,npd->ni", a[:, :3], b, a[:, 0], b)[..., None],
        ),
    }


NAMES = list(cases(np.eye(N)[None], np.ones((1, N, 2))))


def system(random, dtype):
    beside = random(9, N, N, dtype=dtype) * np.eye(N, k=1) / 4
    return beside + adjoint(beside) + 2 * np.eye(N), random(9, N, 2, dtype=dtype)


@pytest.mark.parametrize("name", NAMES)
def test_on_arrays(backend, random, name):
    for dtype in [float] if backend.is_gpu else [float, complex]:
        function, arguments, expected = cases(*system(random, dtype))[name]
        backend.check(function(*map(backend.array, arguments)), expected)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("name", NAMES)
def test_as_steps(random, name, dtype):
    function, arguments, expected = cases(*system(random, dtype))[name]
    compiled = tb.kernel(*(x.ndim - 1 for x in arguments))(lambda *items: function(*items))
    np.testing.assert_allclose(compiled(*arguments), expected, 1e-11, 1e-11)


def test_results_that_are_real_or_integers(backend, random):
    a, b = system(random, complex)
    mass = b @ adjoint(b) + np.eye(N)
    values = linalg.generalised_eigh(backend.array(a), backend.array(mass)).eigenvalues
    backend.check(values, np.sort(np.linalg.eigvals(np.linalg.solve(mass, a)).real))
    diagonal = backend.array(np.diag([4.0, 1.0]))
    backend.check(linalg.lu_rcond(linalg.lu(diagonal).factors), 0.25)
    backend.check(linalg.cholesky_rcond(linalg.cholesky(diagonal)), 0.25)
    _, _, permutation, rank = linalg.pivoted_qr(backend.array([[1.0, 2.0], [3.0, 6.0]]))
    backend.check(permutation, np.int32([1, 0]))
    backend.check(rank, np.int32(1))


def test_the_factors_of_a_singular_item_are_kept():
    (factors, pivots), status = linalg.lu([[1.0, 2.0], [2.0, 4.0]], status=True)
    assert (factors.tolist(), pivots.tolist()) == ([[2, 4], [0.5, 0]], [1, 1])
    assert status.failures == (((), "Singular", 1, "the item is singular at pivot 1"),)


@pytest.mark.parametrize("pivot", [2, -1, 2**32])
def test_a_wild_pivot_fails_its_item(backend, pivot):
    with pytest.raises(linalg.LinAlgError, match="item 1 has no such row"):
        linalg.lu_solve(*map(backend.array, (np.eye(2), np.array([[0, 1], [pivot, 1]]), np.ones(2))))
