"""Strides, axes, outputs and broadcasting."""

import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import teamblas as tb
from teamblas import linalg

compiled_solve = tb.kernel(2, 2)(lambda a, b: np.linalg.solve(a, b))


def scrambled(rng, x):
    """Gives the same values with the axes in any order in memory, with gaps, and some of them reversed."""
    order, steps = rng.permutation(x.ndim), rng.choice([1, 1, 2, -1, -3], x.ndim)
    room = np.full([x.shape[axis] * abs(steps[axis]) for axis in order], np.nan, x.dtype)
    view = room.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = x
    return view


@pytest.mark.parametrize("solve", [linalg.solve, compiled_solve], ids=["linalg", "kernel"])
@pytest.mark.parametrize("seed", range(40))
def test_any_strides_and_batches_give_the_same_bits_and_failures(random, solve, seed):
    rng = np.random.default_rng(seed)
    batch, n = rng.choice([1, 2, 3, 5, 17], rng.integers(5)), rng.choice([2, 3, 5])
    shapes = [np.where(rng.random(len(batch)) < 0.3, 1, batch)[rng.integers(2) :] for _ in range(2)]
    a, b = random(*shapes[0], n, n), random(*shapes[1], n, 2)
    a[rng.random(shapes[0]) < 0.1] = 0
    whole = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    flat = [np.broadcast_to(x, whole + x.shape[-2:]).reshape(-1, *x.shape[-2:]).copy() for x in (a, b)]
    expected, _ = solve(*flat, status=True)

    out = scrambled(rng, np.zeros((*whole, n, 2)))
    found, status = solve(scrambled(rng, a), scrambled(rng, b), out=out, status=True)
    assert found is out
    np.testing.assert_array_equal(out, expected.reshape(out.shape))
    np.testing.assert_array_equal(status.failed, np.broadcast_to(~a.any((-1, -2)), whole))
    assert np.isnan(out.base).sum() == out.base.size - out.size + np.isnan(out).sum()


def test_strides_on_each_device(writable, random):
    a, b = random(3, 4, 5, 6, 3) + 5, random(3, 1, 5, 3, 4)
    a[..., ::2, :] += 20 * np.eye(3)
    views = [x.swapaxes(0, 2) for x in (writable.array(a)[..., ::2, :], writable.array(b)[..., 1:3])]
    expected = np.linalg.solve(a[..., ::2, :].swapaxes(0, 2), b[..., 1:3].swapaxes(0, 2))
    writable.check(linalg.solve(*views), expected)
    writable.check(compiled_solve(*views), expected)


def test_negative_strides(backend, random):
    a = random(9, 3, 3)
    backend.check(linalg.inv(backend.array(a)[::-1, :, ::-1]), np.linalg.inv(a[::-1, :, ::-1]))


def test_no_copies_are_made(random):
    a, b = (random(3, 6, 50_000) + 9)[:, ::2, ::-1], random(3, 1, 50_000)
    out = np.empty_like(b)
    for solve in (linalg.solve, compiled_solve):
        solve(a, b, out=out, axes="first")
        tracemalloc.start()
        solve(a, b, out=out, axes="first")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 10_000


@pytest.mark.parametrize(
    ("axes", "places"), [("first", (0, 1)), ((1, 0), (1, 0)), ((1, 3), (1, 3)), ((-3, -1), (-3, -1))]
)
def test_named_axes(backend, random, axes, places):
    a = random(5, 6, 3, 3)
    a = a @ a.mT + np.triu(a)
    moved = backend.array(np.moveaxis(a, (-2, -1), places).copy())
    backend.check(linalg.inv(moved, axes=axes), np.moveaxis(np.linalg.inv(a), (-2, -1), places))
    backend.check(linalg.det(moved, axes=axes), np.linalg.det(a))
    place = -1 if places[0] < 0 else min(places)
    backend.check(linalg.eigvalsh(moved, axes=axes), np.moveaxis(np.linalg.eigvalsh(a), -1, place))


def test_a_list_of_axes(random):
    a, b = random(3, 3, 4, 5), random(3, 4, 5)
    x = linalg.solve(a, b, axes=[(0, 1), 0, 0])
    assert np.allclose(linalg.matvec(a, x, axes="first"), b)
    axes = [(0, 1), (1, 0), (2, 0)]
    assert np.allclose(linalg.matmul(a, a, axes=axes), np.matmul(a, a, axes=axes))
    assert np.allclose(linalg.matmul(a[..., 0, 0], a, axes=(0, 1)), np.einsum("ij,jk...->ik...", a[..., 0, 0], a))
    assert np.allclose(linalg.svd(a, axes="first").Vh[..., 1, 2], linalg.svd(a[..., 1, 2]).Vh)


def test_outputs_may_overlap_inputs(writable, random):
    a = random(4000, 3, 3)
    for function in (linalg.matmul, tb.kernel(2, 2)(np.matmul)):
        x = writable.array(a)
        assert function(x, x, out=x) is x
        writable.check(x, a @ a)
        x = writable.array(a)
        function(x[:-1], x[:-1], out=x[1:])
        writable.check(x[1:], (a @ a)[:-1])


def test_no_overlap_goes_unseen():
    rng, double = np.random.default_rng(0), tb.kernel(1)(lambda x: 2 * x)
    for _ in range(2000):
        room, starts = rng.standard_normal(4000), 2000 + rng.integers(-9, 9, 2)
        strides = np.transpose([rng.choice([-18, -6, 6, 12, 18], 2), rng.choice([-2, -1, 1, 2, 3, 7], 2)])
        x, out = (as_strided(room[start:], (30, 2), 8 * own) for start, own in zip(starts, strides, strict=True))
        expected = room.copy()
        as_strided(expected[starts[1] :], out.shape, out.strides)[...] = 2 * x
        double(x, out=out)
        assert np.array_equal(room, expected)


def test_outputs_of_other_types(random):
    a = random(5, 2, 2)
    for dtype in (">f8", np.float32, complex):
        out = np.empty(a.shape, dtype)
        assert linalg.inv(a, out=out) is out
        np.testing.assert_array_equal(out, linalg.inv(a).astype(dtype))
    values = np.empty((5, 2))
    found = linalg.eigh(a, out=(values, None))
    assert found.eigenvalues is values
    np.testing.assert_array_equal(found.eigenvectors, linalg.eigh(a).eigenvectors)


@pytest.mark.parametrize("padding", ["u1", "f8"])
def test_misaligned_arrays(random, padding):
    table = np.zeros(5, [("padding", padding), ("a", complex, (2, 2)), ("out", complex, (2, 2))])
    table["a"] = random(5, 2, 2, dtype=complex)
    linalg.inv(table["a"], out=table["out"])
    np.testing.assert_array_equal(table["out"], linalg.inv(table["a"].copy()))
    assert not table["padding"].any()


def test_an_object_that_has_only_dlpack():
    class Wrapped:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    assert linalg.det(Wrapped(np.diag([2.0, 3.0]))) == 6
