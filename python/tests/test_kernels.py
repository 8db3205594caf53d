"""Decorated functions, their derivatives and their control flow."""

import inspect
from typing import Any, NamedTuple

import numpy as np
import pytest

import teamblas as tb


def energy(f, mu, lam=2.0):
    j = np.linalg.det(f)
    tb.require(j > 0, "the cell is inverted")
    return mu / 2 * (np.sum(f * f) - 3) - mu * np.log(j) + lam / 2 * np.log(j) ** 2


class Response(NamedTuple):
    stress: Any
    tangent: Any


@tb.kernel((3, 3))
def response(f, mu, lam=2.0):
    """The first and second derivatives of the energy."""
    stress = tb.gradient(energy)
    return Response(stress(f, mu, lam), tb.jacobian(stress)(f, mu, lam))


def by_hand(f, mu, lam):
    g, log = np.linalg.inv(f).mT, np.log(np.linalg.det(f))[:, None, None]
    tangent = mu * np.einsum("ik,jl->ijkl", np.eye(3), np.eye(3)) + lam * np.einsum("nij,nkl->nijkl", g, g)
    return mu * (f - g) + lam * log * g, tangent + np.einsum("nil,nkj->nijkl", (mu - lam * log) * g, g)


@pytest.fixture
def f(random):
    return np.eye(3) + random(37, 3, 3) / 10


def test_derivatives_of_an_energy_have_the_same_bits_everywhere(xp, f):
    found, on_cpu = response(xp.array(f), 1.5), response(f, 1.5)
    for own, expected, bits in zip(found, by_hand(f, 1.5, 2.0), on_cpu, strict=True):
        xp.check(own, expected)
        assert np.array_equal(xp.numpy(own), bits)


def test_arguments_may_be_numbers_arrays_or_keywords(backend, f):
    expected = by_hand(f, 3.0, 0.5)[0]
    for mu in (3, np.float32(3), backend.array(3.0), backend.array(np.full(37, 3, np.int32))):
        backend.check(response(backend.array(f), lam=0.5, mu=mu).stress, expected)
    first = response(backend.array(np.moveaxis(f, 0, -1).copy()), 3, 0.5, axes="first")
    backend.check(first.tangent, np.moveaxis(by_hand(f, 3.0, 0.5)[1], 0, -1))


@pytest.mark.parametrize(
    ("x", "y", "dtype"),
    [
        (np.float32([1]), 2.0, np.float32),
        (np.float32([1]), np.int64([2]), np.float32),
        (np.float32([1]), np.float64(2), np.float64),
        (np.float32([1]), 2 + 0j, np.complex64),
        (np.float32([1]), np.complex128([2]), np.complex128),
        (np.array([1], ">f4"), np.int16([2]), np.float32),
        ([True], [2], np.float64),
    ],
)
def test_the_type_of_the_arithmetic(x, y, dtype):
    np.testing.assert_array_equal(tb.kernel()(lambda x, y: x / y)(x, y), np.array([0.5], dtype), strict=True)


def test_it_is_recorded_once_for_each_shape_of_items():
    shapes = []
    double = tb.kernel(1)(lambda x, factor: shapes.append(x.shape) or factor * x)
    for count, n, factor in [(5, 2, 1.0), (9, 2, 2.0), (5, 3, 3.0)]:
        assert (double(np.ones((count, n)), factor) == factor).all()
    assert shapes == [(2,), (3,)]


def test_it_looks_like_its_function_and_can_be_a_step(f):
    assert (response.__name__, list(inspect.signature(response).parameters)) == ("response", ["f", "mu", "lam"])
    assert response.__doc__ == "The first and second derivatives of the energy."
    trace = tb.kernel(2)(lambda f: np.trace(response(f, 1.0).stress))
    assert np.allclose(trace(f), np.linalg.trace(response(f, 1.0).stress))


def test_a_failed_condition_names_its_item(backend, f):
    f[5] *= -1
    with pytest.raises(tb.FailedItems, match=r"^item 5 does not meet a condition: the cell is inverted$"):
        response(backend.array(f), 1.0)
    with pytest.raises(ValueError, match="the cell is inverted"):
        energy(f[5], 1.0)


def test_gradients_and_tangents_of_several_arguments():
    @tb.kernel(1, 0)
    def function(x, y):
        along = tb.tangent(lambda x, y: (x * y, y**3), (x, y), ([1.0, 0.0], 2.0))
        return *tb.gradient(lambda x, y: x @ x * y + tb.frozen(y) * y, (x, y)), *along

    assert [own.tolist() for own in function([1.0, 2.0], 3.0)] == [[6, 12], 8, [5, 4], 54]


def test_maps_branches_and_loops(backend):
    def collatz(x):
        def one_round(x, steps):
            x = np.where(np.floor(x / 2) == x / 2, x / 2, 3 * x + 1)
            return (x, steps + 1), x > 1

        return tb.when(x > 1, lambda: tb.iterate(one_round, (x, 0), 200, "it is too long")[1], lambda: 0)

    steps = tb.kernel(1)(lambda x: tb.map(collatz, x))
    backend.check(steps(backend.array([[1.0, 6.0, 27.0]])), np.array([[0.0, 8.0, 111.0]]))
    with pytest.raises(tb.FailedItems, match="did not converge: it is too long"):
        steps(backend.array([[1.0, 6.0, 77031.0]]))


def test_roots_and_functions_of_eigenvalues_have_derivatives():
    cube_root = tb.gradient(lambda a: tb.root(lambda x: x**3 - a, 1.0, 1e-14, 30, "no root"))
    assert tb.kernel()(cube_root)(8.0) == pytest.approx(1 / 12, 1e-14)
    log_volume = tb.gradient(lambda c: np.trace(tb.map_eigenvalues(np.log, c)))
    assert np.allclose(tb.kernel(2)(log_volume)(2 * np.eye(3)), np.eye(3) / 2, 0, 1e-11)


def line_after(lines):
    return f"test_kernels.py:{inspect.currentframe().f_back.f_lineno + lines}: "


def test_errors_point_at_the_python_line():
    def wrong(x):
        return x + np.ones(3)

    with pytest.raises(ValueError, match=line_after(-2) + "add: expected shapes that broadcast") as raised:
        tb.kernel(2)(lambda a: tb.map(wrong, a))(np.eye(2))
    assert "wrong" in [entry.name for entry in raised.traceback]

    with pytest.raises(tb.FailedItems, match=line_after(1) + "take"):
        tb.kernel(1)(lambda x: x[x[0]])([5.0])
    with pytest.raises(ValueError, match=line_after(1)[:-2]):
        tb.kernel()(tb.gradient(lambda x: tb.iterate(lambda y: (y * x, y < 9), x, 9, "")))(2.0)


def halve(x):
    return tb.when(x > 1, lambda: halve(x / 2), lambda: x)


def fail(*_):
    raise KeyError("mine")


@pytest.mark.parametrize(
    ("error", "function"),
    [
        (RecursionError, lambda a: halve(a[0, 0])),
        (KeyError, lambda a: tb.map(fail, a)),
        (KeyError, lambda a: tb.when(a[0, 0], lambda: (a, a), fail)),
        (KeyError, lambda a: tb.when(a[0, 0], fail, lambda: (a, a))),
        (KeyError, lambda a: tb.iterate(fail, (a, a), 9, "")),
        (KeyError, lambda a: tb.root(fail, a, 1e-9, 9, "")),
        (KeyError, lambda a: tb.map_eigenvalues(fail, a)),
        (KeyError, lambda a: tb.gradient(lambda a: tb.jacobian(lambda a: tb.tangent(fail, a, a), a), a)),
        (ValueError, lambda a: tb.when(a[0, 0], lambda: (a, a), lambda: a)),
        (ValueError, lambda a: tb.when(a, lambda: a, lambda: a)),
        (ValueError, lambda a: tb.map(lambda x: (), a)),
        (ValueError, lambda a: tb.map(lambda x: (x,) * 33, a)),
        (ValueError, lambda a: tb.map(lambda x: x, a, axes=-1)),
        (ValueError, lambda a: tb.gradient(lambda x: x, a)),
        (ValueError, lambda a: tb.iterate(lambda x: ((x, x), 1), a, 9, "")),
        (ValueError, lambda a: tb.iterate(lambda x: (x, 1), a, -1, "")),
        (ValueError, lambda a: (kept := [], tb.map(lambda x: kept.append(x) or x, a), kept[0] + 1)[2]),
        (ValueError, lambda a: a + tb.Chain().scalar("other")),
        (TypeError, lambda a: tb.iterate(lambda x: x, a, 9, "")),
    ],
)
def test_a_fault_in_a_closure_reaches_the_caller(error, function):
    with pytest.raises(error):
        tb.kernel(2)(function)(np.eye(2))


def test_bad_calls(f):
    with pytest.raises(ValueError, match=r"'f': expected items of shape \(3, 3\), found \(2, 2\)"):
        response(np.eye(2), 1.0)
    with pytest.raises(TypeError, match="missing a required argument: 'mu'"):
        response(f)
    with pytest.raises(TypeError, match="float16 is unsupported"):
        response(f.astype(np.float16), 1.0)
    with pytest.raises(TypeError, match=r"write @kernel\(2\)"):
        tb.kernel(energy)
    with pytest.raises(TypeError, match="expected an item of a chain"):
        tb.gradient(energy)(f[0], 1.0)


def test_it_can_be_saved(f, tmp_path):
    response.chain().save(tmp_path / "response.json")
    loaded = tb.load(tmp_path / "response.json")
    assert loaded.parameters == {"f": (3, 3), "mu": (), "stress": (3, 3), "tangent": (3, 3, 3, 3)}
    assert np.array_equal(loaded(f=f, mu=1.5)["tangent"], response(f, 1.5).tangent)
