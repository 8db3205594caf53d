"""The functions that NumPy has too, against NumPy."""

import numpy as np
import pytest

import teamblas as tb
from teamblas import linalg


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def cases(backend):
    """A GPU compiles a kernel for each, so it takes fewer."""
    if backend.is_gpu:
        return [(3, np.float64), (9, np.complex64)]
    types = (np.float32, np.float64, np.complex64, np.complex128)
    return [(n, dtype) for n in (1, 2, 3, 4, 7, 16, 33, 70) for dtype in types]


def tolerance(dtype):
    return 1000 * np.finfo(dtype).eps


@pytest.mark.parametrize("name", ["inv", "det", "slogdet", "cholesky", "eigvalsh", "svdvals", "matrix_norm"])
def test_functions_of_one_matrix(backend, random, name):
    for n, dtype in cases(backend):
        a = random(2, 11, n, n, dtype=dtype)
        a = (a @ adjoint(a) / (8 * n) + np.eye(n)).astype(dtype)
        given = backend.array(a)
        found, expected = getattr(linalg, name)(given), getattr(np.linalg, name)(a)
        for own, model in zip(found, expected, strict=True) if name == "slogdet" else [(found, expected)]:
            backend.check(own, model, tolerance(dtype))
        assert np.array_equal(backend.numpy(given), a)


@pytest.mark.parametrize("b_shape", [(), (2,), (5, 1, 1)], ids=str)
@pytest.mark.parametrize("name", ["solve", "matmul"])
def test_functions_of_two(backend, random, name, b_shape):
    for n, dtype in cases(backend):
        a = (random(6, n, n, dtype=dtype) / (4 * n) + np.eye(n)).astype(dtype)
        b = random(*b_shape[:-1], n, *b_shape[-1:], dtype=dtype)
        found = getattr(linalg, name)(backend.array(a), backend.array(b))
        backend.check(found, getattr(np.linalg, name)(a, b), tolerance(dtype))


@pytest.mark.parametrize("sides", [(3, 3), (5, 2), (2, 5)], ids=str)
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_qr_has_numpys_factors(backend, random, sides, dtype):
    a = random(9, *sides, dtype=dtype)
    for mode in ("reduced", "complete", "raw"):
        for own, model in zip(linalg.qr(backend.array(a), mode), np.linalg.qr(a, mode), strict=True):
            backend.check(own, model)
    backend.check(linalg.qr(backend.array(a), "r"), np.linalg.qr(a, "r"))


@pytest.mark.parametrize("sides", [(3, 3), (5, 2), (2, 5)], ids=str)
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_svd_is_orthonormal_and_gives_the_matrix(backend, random, sides, dtype):
    a, k = random(9, *sides, dtype=dtype), min(sides)
    a[3] = 0
    for full in (True, False):
        u, s, vh = map(backend.numpy, linalg.svd(backend.array(a), full))
        assert [x.shape for x in (u, s, vh)] == [x.shape for x in np.linalg.svd(a, full)]
        assert np.allclose((u[..., :k] * s[:, None]) @ vh[:, :k], a, 0, 1e-13)
        assert np.allclose(adjoint(u) @ u, np.eye(u.shape[-1]), 0, 1e-13)
        assert np.allclose(vh @ adjoint(vh), np.eye(vh.shape[-2]), 0, 1e-13)


@pytest.mark.parametrize("upper", [False, True])
def test_the_other_triangle_is_never_read(backend, random, upper):
    a = random(9, 4, 4, dtype=complex)
    a = a @ adjoint(a) + np.eye(4)
    half = backend.array(np.where(np.tri(4, dtype=bool).T if upper else np.tri(4, dtype=bool), a, np.nan))
    backend.check(linalg.cholesky(half, upper=upper), np.linalg.cholesky(a, upper=upper))
    values, vectors = map(backend.numpy, linalg.eigh(half, "U" if upper else "L"))
    assert np.allclose((vectors * values[:, None]) @ adjoint(vectors), a, 0, 1e-12)
    if not upper:
        backend.check(linalg.svd(half, hermitian=True).S, np.linalg.svdvals(a))


def test_products_of_vectors(backend, random):
    a, x = random(7, 3, 4, dtype=complex), random(7, 4, dtype=complex)
    backend.check(linalg.matvec(backend.array(a), backend.array(x)), np.einsum("nij,nj->ni", a, x))
    backend.check(linalg.vecdot(backend.array(a[:, 0]), backend.array(x)), np.vecdot(a[:, 0], x))
    backend.check(linalg.matmul(backend.array(x[0, :3]), backend.array(a)), x[0, :3] @ a)


def test_empty_items_and_batches(backend):
    for shape in [(0, 3, 3), (4, 0, 0), (2, 0, 2, 2)]:
        a = np.ones(shape)
        for name in ("inv", "det", "cholesky", "eigvalsh", "svdvals"):
            backend.check(getattr(linalg, name)(backend.array(a)), getattr(np.linalg, name)(a))
    backend.check(linalg.matmul(backend.array(np.ones((4, 2, 0))), backend.array(np.ones((0, 3)))), np.zeros((4, 2, 3)))


@pytest.mark.parametrize("n", [3, 6])
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_single_precision_is_computed_in_double_as_in_numpy(random, n, dtype):
    a = (1 / (1 + np.add.outer(np.arange(n), np.arange(n))) + random(50, n, n, dtype=dtype) / 1e6).astype(dtype)
    for given in (a, np.asfortranarray(a), a[::-1, ::-1]):
        for name in ("inv", "det", "svdvals"):
            np.testing.assert_allclose(getattr(linalg, name)(given), getattr(np.linalg, name)(given), 1e-6, strict=True)


def test_a_large_matrix(random):
    a = random(1100, 1100) / 100 + np.eye(1100)
    assert np.allclose(linalg.inv(a) @ a, np.eye(1100), 0, 1e-12)
    assert np.allclose(linalg.cholesky(a @ a.T), np.linalg.cholesky(a @ a.T), 0, 1e-12)


def test_lists_and_integers_are_promoted_as_in_numpy():
    a = [[2, 0], [0, 4]]
    for given in (a, np.array(a, np.int8), np.array(a, ">f8"), memoryview(np.array(a, float))):
        np.testing.assert_array_equal(linalg.inv(given), [[0.5, 0], [0, 0.25]], strict=True)
    assert linalg.solve(np.array(a, np.float32), [1, 2]).dtype == np.float64
    assert linalg.solve(np.array(a, np.float32), np.ones(2, np.complex64)).dtype == np.complex64
    assert type(linalg.det(a)) is np.float64
    np.testing.assert_array_equal(linalg.matmul(a, [2**60 + 1, 1]), [2**61 + 2, 4], strict=True)


def test_failed_items_are_named_and_spare_the_rest(xp):
    a = np.tile(2 * np.eye(3), (2, 5000, 1, 1))
    a[0, 7, 1, 1] = a[1, 4999, 2, 2] = 0
    with pytest.raises(np.linalg.LinAlgError, match=r"^Singular matrix: item \(0, 7\) .*item \(1, 4999\)") as raised:
        linalg.inv(xp.array(a))
    assert [own[:3] for own in raised.value.failures] == [((0, 7), "Singular", 1), ((1, 4999), "Singular", 2)]

    inverse, status = linalg.inv(xp.array(a), status=True)
    assert np.argwhere(status.failed).tolist() == [[0, 7], [1, 4999]]
    assert (xp.numpy(inverse)[~status.failed] == np.eye(3) / 2).all()
    assert xp.is_gpu or np.isnan(xp.numpy(inverse)[status.failed]).all()
    with pytest.raises(tb.FailedItems):
        status.check()
    assert linalg.inv(xp.array(a[:, :7]), status=True)[1].failures == ()


def test_errors_have_numpys_words():
    with pytest.raises(linalg.LinAlgError, match=r"^Matrix is not positive definite: the item is not"):
        linalg.cholesky(-np.eye(2))
    with pytest.raises(linalg.LinAlgError, match=r"^SVD did not converge: item 0 .*; 9 of 9 items failed in all$"):
        linalg.svd(np.full((9, 2, 2), np.nan))


@pytest.mark.parametrize("n", [2, 3, 6])
def test_nan_passes_through_and_a_determinant_overflows(xp, n):
    a = np.stack([np.eye(n)] * 4)
    a[1, 1, 0] = np.nan
    expected = np.where(np.arange(4)[:, None, None] == 1, np.nan, a)
    xp.check(linalg.inv(xp.array(a)), expected)
    xp.check(linalg.cholesky(xp.array(a)), expected)
    a[2:] *= 1e200
    a[3, 0] *= -1
    xp.check(linalg.det(xp.array(a)), np.array([1, np.nan, np.inf, -np.inf]))
