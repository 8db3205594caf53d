"""A function that is written with NumPy gives the same for items as for arrays."""

import numpy as np
import pytest

import teamblas as tb

# In each, a is 3 x 3, v has 3 entries, t has the shape (2, 3, 4), and s is a number between 0 and 1.
ANY_TYPE = """
np.block([[a, v[:, None]], [np.zeros(3), s]]); np.column_stack([v, a]); np.split(t, 2, -1)[1]; np.roll(t, 1, 2)
np.tile(v, (2, 2)); np.repeat(a, [1, 0, 2], 0); np.delete(a, 1, 1); np.linalg.cross(v, a[0]); a.copy()
a + v - s * 2 / (3 + s); -a; +a; abs(a); a**2; a**-3; a**0; np.square(a); np.reciprocal(a); np.float64(2) * a; a @ a
a @ v; v @ a; v @ v; a @ t; t.mT @ v; v @ t; np.eye(3) @ a; [1, 2, 3] @ a; a.T; t.T; t.mT; a.conj(); a.real; a.imag
t[1]; t[-1, 1:, ::2]; t[..., 1]; t[:, None, ::-1, 3:0:-2]; t[None, ..., None, 0]; a[[0, 1, 2, 0], [0, 1, 2, 1]]
v[[2, 0]]; t[:, [0, 2]]; a[np.eye(3, dtype=bool)]; a[()]; s[None]; t[0, ::5]; t[:, np.int64(1)]; sum(v)
[x for x in a][1]; len(t) * s; t.reshape(6, -1); t.T.reshape((4, 6)); np.reshape(t, 24); t.ravel(); t.transpose(1, 0, 2)
t.transpose((2, 0, 1)); np.swapaxes(t, 0, 2); np.moveaxis(t, 0, -1); np.expand_dims(a, 1); t[:1].squeeze()
np.broadcast_to(v, (2, 3)); np.stack([v, a[0]], -1); np.stack([v, np.ones(3)]); np.concatenate([a, a[:1]])
np.concatenate([t, t], None); np.hstack([v, s]); np.hstack([a, a]); np.vstack([a, v]); np.pad(a, [(1, 0), (0, 2)])
np.flip(t, 1); np.flip(a); [[s, 0], [1, v[0]]]; np.array([[s, 0], [1, v[0]]]) @ a[:2]; np.take(t, [3, 1], 2)
np.take(a, 4); np.diag(v); np.diag(v, -1); np.diag(a, 1); t.diagonal(1, 2, 1); np.trace(t); np.trace(a, -1); np.tril(t)
np.triu(a, 1); np.zeros_like(a) + np.ones_like(v); t.sum(); t.sum(1); np.sum(t, (2, 0), keepdims=True); t.mean(-1)
a.prod(); t.prod(1); s.sum(); np.full_like(a, s); np.dot(a, t); np.dot(t.mT, v); np.dot(s, a); a.dot(a); np.inner(a, a)
np.vdot(a, a.T); np.outer(v, a); np.cross(v, a); np.tensordot(a, a); np.tensordot(t, a, (1, 0)); np.tensordot(v, v, 0)
np.vecdot(a, v); np.linalg.trace(t[..., :3]); np.einsum("ii", a); np.einsum("ii->i", a); np.einsum("ji", a)
np.einsum("ij,kl->ikjl", a, a); np.einsum("ij,ij->", a, a); np.einsum("ij,bjk,i->kb", a, t, v)
np.einsum("...ij,i", t, v); np.einsum("i...,i...->...", a, t[0, :, :1]); np.einsum(",i", s, v)
np.einsum("bik,bjk->bij", t, t); np.einsum("i,i,i->i", v, v, v); np.einsum("ij,jk,kl", a, np.eye(3), a, optimize=True)
np.einsum("iij->j", t[:, :2]); np.einsum("ij,jk->", a, a); np.where(a == a.T, a, 0); a != a.T; np.isnan(a)
np.isfinite(a); np.linalg.norm(t); np.linalg.norm(t, axis=1, keepdims=True); np.linalg.norm(v, 2)
np.linalg.norm(a, "fro"); np.linalg.norm(s); np.linalg.det(a); np.linalg.inv(a); np.linalg.solve(a, v)
np.linalg.solve(a, t); np.linalg.det(t[..., :3]); np.linalg.qr(t).Q; np.linalg.qr(t.mT, "complete").R
np.linalg.slogdet(a).logabsdet; np.linalg.eigvalsh(a, "U"); np.linalg.svdvals(t)
np.linalg.cholesky(a @ a.conj().T + np.eye(3)); abs(np.linalg.eigh(a).eigenvectors); abs(np.linalg.svd(t).Vh)
"""

REAL_TYPES = """
np.sqrt(s); s**0.5; s**1.7; 2**a; s**v; s**40; np.cbrt(a); np.exp(a); np.exp2(a); np.expm1(a); np.log(s); np.log2(s)
np.log10(s); np.log1p(s); np.sin(a); np.cos(a); np.tan(a); np.arcsin(s); np.arccos(s); np.arctan(a); np.arctan2(a, v)
np.sinh(a); np.cosh(a); np.tanh(a); np.arcsinh(a); np.arccosh(1 + s); np.arctanh(s); np.hypot(a, v); np.hypot(3, s)
np.floor(a); np.ceil(a); np.trunc(a); np.sign(np.tril(a)); np.deg2rad(a); np.rad2deg(a); a < v; a <= a.T; 0 > a
a >= a.T; np.minimum(a, v); np.maximum(0, a); (a > 0) & (v < 0); (a > 0) | (v < 0); (a > 0) ^ (v < 0); ~(a > 0)
np.logical_and(a, 0); np.logical_not(np.tril(a)); a.clip(-0.5, s); np.clip(a, None, 0); t.max(); t.min(1)
np.max(t, (0, 2), keepdims=True); (a > 0).all(0); np.any(a > 1)
"""


def expressions(text):
    return [own.strip() for line in text.strip().splitlines() for own in line.split(";")]


@pytest.mark.parametrize(
    ("expression", "dtype"),
    [(own, float) for own in expressions(ANY_TYPE) + expressions(REAL_TYPES)]
    + [(own, complex) for own in expressions(ANY_TYPE)],
)
def test_an_expression(random, expression, dtype):
    function = eval(f"lambda a, v, t, s: {expression}", {"np": np})
    arguments = [random(11, *shape, dtype=dtype) for shape in [(3, 3), (3,), (2, 3, 4)]]
    arguments.append(np.linspace(0.1, 0.9, 11, dtype=dtype))
    expected = np.array([function(*item) for item in zip(*arguments, strict=True)], dtype)
    np.testing.assert_allclose(tb.kernel(2, 1, 3)(function)(*arguments), expected, 1e-11, 1e-12, strict=True)


def test_augmented_assignment_makes_a_new_item():
    @tb.kernel(2)
    def function(a):
        b = a
        b += 1
        b @= a
        return a, b

    assert [x.tolist() for x in function([[2.0]])] == [[[2]], [[6]]]


@pytest.mark.parametrize("function", [np.isnan, np.isfinite, np.isinf, np.sign, np.trunc])
def test_special_values(function):
    x = np.array([np.nan, np.inf, -np.inf, 0, -1.5])
    np.testing.assert_array_equal(tb.kernel()(lambda x: function(x))(x), function(x))


def test_functions_that_numpy_lacks():
    assert tb.kernel()(tb.erf)(0.5) == pytest.approx(0.5204998778130465, 1e-15)
    assert tb.kernel()(tb.mul_add)(0.1, 10.0, -1.0) == 2**-54


def test_an_item_as_an_index():
    pick = tb.kernel(2)(lambda table, row: (table[row, 1], table[:, np.stack([row, 0])], tb.take([7, 8], row)))
    found, status = pick([[1, 2], [3, 4]], np.array([1, 2], np.uint8), status=True)
    assert [x[0].tolist() for x in found] == [4, [[2, 1], [4, 3]], 8]
    assert [own[:2] for own in status.failures] == [((1,), "OutOfRange")]


@pytest.mark.parametrize(
    ("error", "message", "function"),
    [
        (TypeError, "numpy.where or teamblas.when", lambda a: a if a[0, 0] > 0 else -a),
        (TypeError, "not math's", lambda a: float(a[0, 0])),
        (TypeError, "cannot be changed", lambda a: a.__setitem__(0, 1)),
        (TypeError, "numpy.sort cannot be a step", np.sort),
        (TypeError, "numpy.remainder cannot be a step", lambda a: a % 2),
        (TypeError, "numpy.add.reduce cannot be a step", np.add.reduce),
        (TypeError, "cannot write one to an array", lambda a: np.ones((2, 2)).__iadd__(a)),
        (TypeError, "constant of complex128", lambda a: a * 1j),
        (TypeError, "constant of <U1", lambda a: a * "x"),
        (TypeError, "returned nothing", lambda a: None),
        (IndexError, "out of bounds", lambda a: a[2]),
        (IndexError, "too many indices", lambda a: a[0, 0, 0]),
        (IndexError, "only integers", lambda a: a[0.5]),
        (ValueError, "cannot be empty", lambda a: a[2:]),
        (ValueError, "cannot reshape", lambda a: a.reshape(3)),
        (ValueError, "mismatch", lambda a: a @ np.ones(3)),
        (ValueError, "same shape", lambda a: np.stack([a, a[0]])),
        (ValueError, "at most 6 axes", lambda a: a[(None,) * 5]),
        (ValueError, "entries", lambda a: np.pad(a, 2**40)),
        (ValueError, "Euclidean", lambda a: np.linalg.norm(a, 2)),
        (np.exceptions.AxisError, "out of bounds", lambda a: a.sum(2)),
        (np.linalg.LinAlgError, "must be square", lambda a: np.linalg.inv(a[:1])),
    ],
)
def test_what_is_refused(error, message, function):
    with pytest.raises(error, match=message):
        tb.kernel(2)(lambda a: function(a))(np.eye(2))


def test_a_complex_chain_has_no_steps_for_real_numbers():
    with pytest.raises(TypeError, match="real numbers"):
        tb.kernel()(lambda z: np.log(z))(1j)
