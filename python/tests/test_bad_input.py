"""Each bad argument raises what NumPy's users expect, and writes nothing."""

import numpy as np
import pytest

import teamblas as tb
from teamblas import linalg

A = np.tile(np.eye(2), (3, 1, 1))
LinAlgError, AxisError = np.linalg.LinAlgError, np.exceptions.AxisError


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (LinAlgError, "must be square", lambda out: linalg.inv(np.ones((3, 2, 4)), out=out)),
        (LinAlgError, "1-dimensional array given", lambda out: linalg.inv([1, 2], out=out)),
        (LinAlgError, "0-dimensional array given", lambda out: linalg.inv(2.0, out=out)),
        (ValueError, "expected 2 x 2", lambda out: linalg.solve(A, np.ones((3, 3, 2)), out=out)),
        (ValueError, "mismatch", lambda out: linalg.matmul(A, np.ones((3, 3, 2)), out=out)),
        (ValueError, "could not be broadcast", lambda out: linalg.solve(A, A[:2], out=out)),
        (ValueError, "inhomogeneous", lambda out: linalg.inv([[1, 2], [3]], out=out)),
        (ValueError, r"expected an array of shape \(2, 2, 2\)", lambda out: linalg.inv(A[:2], out=out)),
        (ValueError, "read-only", lambda out: linalg.inv(A, out=np.broadcast_to(out, out.shape))),
        (ValueError, "each of 2 results", lambda out: linalg.qr(A, out=out)),
        (ValueError, "two outputs may share memory", lambda out: linalg.qr(A, out=(out, out))),
        (ValueError, "UPLO", lambda out: linalg.eigh(A, "X", out=(None, out))),
        (ValueError, "Unrecognized mode", lambda out: linalg.qr(A, "thin", out=out)),
        (ValueError, "transpose must be", lambda out: linalg.lu_solve(A, [0, 1], A, "t", out=out)),
        (ValueError, "negative", lambda out: linalg.band_lu(A, -1, 1, out=(out, None))),
        (ValueError, "2 below", lambda out: linalg.band_lu(A, 2**62, 1, out=(out, None))),
        (ValueError, "axes must be", lambda out: linalg.inv(A, axes="last", out=out)),
        (ValueError, "repeated axis", lambda out: linalg.inv(A, axes=(1, 1), out=out)),
        (ValueError, "repeated axis", lambda out: linalg.inv(A[0], axes=(1, 1), out=out[0])),
        (ValueError, "expected 2 axes", lambda out: linalg.inv(A, axes=[(1, 2)], out=out)),
        (ValueError, "all the batch axes", lambda out: linalg.solve(np.ones((2, 2, 2, 2)), out.T, axes="first")),
        (AxisError, "out of bounds", lambda out: linalg.inv(A, axes=(1, 3), out=out)),
        (TypeError, "float16 is unsupported", lambda out: linalg.inv(A.astype(np.float16), out=out)),
        (TypeError, "unsupported", lambda out: linalg.inv(A.astype(np.longdouble), out=out)),
        (TypeError, "unsupported", lambda out: linalg.inv(A.astype(str), out=out)),
        (TypeError, "unsupported", lambda out: linalg.inv(A.astype(object), out=out)),
        (TypeError, "Cannot cast", lambda out: linalg.inv(A * 1j, out=out)),
        (TypeError, "must be an array", lambda out: linalg.inv(A, out=out.tolist())),
        (TypeError, "pivots must be integers", lambda out: linalg.lu_solve(A, [0.0, 1.0], A, out=out)),
        (TypeError, "unexpected keyword", lambda out: linalg.inv(A, output=out)),
        (MemoryError, None, lambda out: linalg.inv(np.broadcast_to(out, (2**50, 3, 2, 2)))),
    ],
)
def test_it_is_refused(error, message, call):
    out = np.full(A.shape, 7.0)
    with pytest.raises(error, match=message):
        call(out)
    assert (out == 7).all()


@pytest.mark.parametrize("name", ["torch-gpu", "cupy-gpu", "jax-gpu"])
def test_arrays_on_different_devices(need, name):
    gpu = need(name)
    for call in (
        lambda: linalg.solve(gpu.array(A), A),
        lambda: linalg.solve(A, gpu.array(A)),
        lambda: linalg.inv(A, out=gpu.array(A)),
        lambda: linalg.inv(gpu.array(A), out=A.copy()),
    ):
        with pytest.raises(TypeError, match="one library on one device"):
            call()


@pytest.mark.parametrize("threads", [0, -1, 10**6])
def test_a_wild_number_of_threads(threads):
    with pytest.raises(ValueError, match="threads"):
        tb.set_num_threads(threads)
