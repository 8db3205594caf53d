"""The functions that NumPy has too."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from .._batched import Common
from .._types import SCALARS, Array, DType
from ._routine import Kind, Routine, step, triangle

MATRIX, SQUARE, VECTOR, COLUMNS = Kind.MATRIX, Kind.SQUARE, Kind.VECTOR, Kind.COLUMNS


class SlogdetResult(NamedTuple):
    """What `slogdet` gives."""

    sign: Array
    logabsdet: Array


class QRResult(NamedTuple):
    """What `qr` gives."""

    Q: Array
    R: Array


class EighResult(NamedTuple):
    """What `eigh` and `generalised_eigh` give."""

    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    """What `svd` gives."""

    U: Array
    S: Array
    Vh: Array


class _NotInexact(TypeError):
    """The product would be of a type that the library has no arithmetic for."""


def _type_of_product(dtypes: Sequence[DType]) -> DType:
    dtype = np.result_type(*dtypes).newbyteorder("=")
    if dtype not in SCALARS:
        raise _NotInexact(f"expected single or double precision, found {dtype}")
    return dtype


_MATMUL = Routine(lambda a, b: a @ b, COLUMNS, COLUMNS, promote=_type_of_product)
_MATVEC = Routine(lambda a, x: a @ x, MATRIX, VECTOR, promote=_type_of_product)
_VECDOT = Routine(lambda x, y: x.conj()._step("dot", y)[0], VECTOR, VECTOR, promote=_type_of_product)


def _product(routine: Routine, ufunc: str, x1: Array, x2: Array, common: Common) -> Array:
    try:
        return routine.apply((x1, x2), (), common)
    except _NotInexact:
        # Such a product is exact, or of a precision that we lack, and NumPy's own gives it.
        is_plain = not common.get("status") and not isinstance(common.get("axes"), str | tuple)
        if not is_plain or not all(isinstance(x, np.ndarray | list | tuple) for x in (x1, x2)):
            raise
    keywords = {name: value for name, value in common.items() if name != "status" and value is not None}
    return getattr(np, ufunc)(x1, x2, **keywords)


def matmul(x1: Array, x2: Array, target: Array = None, /, **common: Unpack[Common]) -> Array:
    """Gives the matrix product of each pair of items. An array of one axis is one vector.

    As for `numpy.matmul`, a third argument stands for `out`. A product that NumPy makes of integers, or in another
    precision than single or double, is left to NumPy.
    """
    if target is not None and common.setdefault("out", target) is not target:
        raise TypeError("cannot specify 'out' as both a positional and keyword argument")
    return _product(_MATMUL, "matmul", x1, x2, common)


def matvec(x1: Array, x2: Array, /, **common: Unpack[Common]) -> Array:
    """Gives the product of each matrix of `x1` with its vector of `x2`."""
    return _product(_MATVEC, "matvec", x1, x2, common)


def vecdot(x1: Array, x2: Array, /, **common: Unpack[Common]) -> Array:
    """Gives the dot product of each pair of vectors, of which the first is conjugated."""
    return _product(_VECDOT, "vecdot", x1, x2, common)


_MATRIX_NORM = step("norm", MATRIX)


def matrix_norm(x: Array, /, **common: Unpack[Common]) -> Array:
    """Gives the Frobenius norm of each matrix."""
    return _MATRIX_NORM.apply((x,), (), common)


_SOLVE = step("solve", SQUARE, COLUMNS, widens=True)


def solve(a: Array, b: Array, **common: Unpack[Common]) -> Array:
    """Gives the solution of `a @ x = b` for each item, by LU with partial pivoting.

    As in NumPy, `b` is one vector if it has one axis, and otherwise a stack of matrices. A singular item raises
    `LinAlgError`.
    """
    return _SOLVE.apply((a, b), (), common)


_INV = step("invert", SQUARE, has_cofactors=True, widens=True)


def inv(a: Array, **common: Unpack[Common]) -> Array:
    """Gives the inverse of each matrix. A singular item raises `LinAlgError`."""
    return _INV.apply((a,), (), common)


_DET = step("determinant", SQUARE, has_cofactors=True, keeps=["NonFinite"], widens=True)


def det(a: Array, **common: Unpack[Common]) -> Array:
    """Gives the determinant of each matrix."""
    return _DET.apply((a,), (), common)


_SLOGDET = step("log_determinant", SQUARE, results=SlogdetResult, widens=True)


def slogdet(a: Array, **common: Unpack[Common]) -> Any:
    """Gives the sign of each determinant and the logarithm of its size. A singular item has 0 and -inf."""
    return _SLOGDET.apply((a,), (), common)


_CHOLESKY = Routine(
    lambda a, upper: a._triangle(upper)._step("cholesky", options=[triangle(upper)])[0], SQUARE, widens=True
)


def cholesky(a: Array, /, *, upper: bool = False, **common: Unpack[Common]) -> Array:
    """Gives the lower triangular L with `a = L @ L.H` for each matrix, or the upper U with `a = U.H @ U`.

    It reads only that triangle of `a`. An item that is not positive definite raises `LinAlgError`.
    """
    return _CHOLESKY.apply((a,), (bool(upper),), common)


def _first_columns_of_q(reflectors: Any, tau: Any, columns: int) -> Any:
    eye = reflectors._eye(reflectors.shape[0], columns)
    return reflectors._step("apply_q", tau, eye, options=["Left", "No"])[0]


def _qr(a: Any, mode: str) -> Any:
    factors, tau = a._step("qr")
    if mode in ("raw", "economic"):
        return (factors.mT, tau) if mode == "raw" else factors
    rows = a.shape[0] if mode == "complete" else min(a.shape)
    r = factors[:rows]._triangle(upper=True)
    return r if mode == "r" else QRResult(_first_columns_of_q(factors, tau, rows), r)


_QR = Routine(_qr, MATRIX, widens=True)
_DEPRECATED_MODES = {"f": "reduced", "full": "reduced", "e": "economic", "economic": "economic"}


def qr(a: Array, mode: str = "reduced", **common: Unpack[Common]) -> Any:
    """Factorises each m x n matrix as `Q @ R`, where Q has orthonormal columns and R is upper triangular.

    Q has min(m, n) columns, or m if `mode` is "complete". The mode "r" gives R alone. The mode "raw" gives the
    transpose of LAPACK's factors, and its tau.
    """
    if mode in _DEPRECATED_MODES:
        warnings.warn(f"The {mode!r} option is deprecated.", DeprecationWarning, stacklevel=2)
    elif mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"Unrecognized mode '{mode}'")
    return _QR.apply((a,), (_DEPRECATED_MODES.get(mode, mode),), common)


NO_EIGENVALUES = "Eigenvalues did not converge"
_EIGH = step("eigh", SQUARE, results=EighResult, headline=NO_EIGENVALUES, widens=True)
_EIGVALSH = step("eigenvalues", SQUARE, headline=NO_EIGENVALUES, widens=True)


def uplo(letter: str) -> str:
    if letter.upper() not in ("L", "U"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    return triangle(letter.upper() == "U")


def eigh(a: Array, UPLO: str = "L", **common: Unpack[Common]) -> Any:
    """Gives the eigenvalues of each symmetric or Hermitian matrix in ascending order, and its eigenvectors.

    It reads the lower triangle, or with "U" the upper. The vectors are the columns of an orthonormal matrix.
    An item with a NaN or an infinity raises `LinAlgError`.
    """
    return _EIGH.apply((a,), (uplo(UPLO),), common)


def eigvalsh(a: Array, UPLO: str = "L", **common: Unpack[Common]) -> Array:
    """Gives the eigenvalues alone. See `eigh`."""
    return _EIGVALSH.apply((a,), (uplo(UPLO),), common)


def _completed(vectors: Any) -> Any:
    """Adds orthonormal columns until the matrix is square."""
    rows, cols = vectors.shape
    if rows == cols:
        return vectors
    factors, tau = vectors._step("qr")
    return vectors._beside(_first_columns_of_q(factors, tau, rows)[:, cols:])


def _svd(a: Any, full_matrices: bool, compute_uv: bool, hermitian: bool) -> Any:
    if hermitian:
        if a.shape[0] != a.shape[1]:
            raise np.linalg.LinAlgError(f"Last 2 dimensions of the array must be square, found {a.shape}")
        a = a._triangle(upper=False) + a._triangle(upper=False, strict=True).mT.conj()
    if not compute_uv:
        return a._step("singular_values")[0]
    u, values, v = a._step("svd")
    if full_matrices:
        u, v = _completed(u), _completed(v)
    return SVDResult(u, values, v.mT.conj())


NO_SVD = "SVD did not converge"
_SVD = Routine(_svd, MATRIX, headline=NO_SVD, widens=True)


def svd(
    a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False, **common: Unpack[Common]
) -> Any:
    """Factorises each m x n matrix as `U @ diag(S) @ Vh`, with the singular values S in descending order.

    U and Vh are square, or without `full_matrices` have min(m, n) columns and rows. Without `compute_uv` it gives S
    alone. With `hermitian` it reads only the lower triangle. An item with a NaN or an infinity raises
    `LinAlgError`.
    """
    return _SVD.apply((a,), (bool(full_matrices), bool(compute_uv), bool(hermitian)), common)


def svdvals(x: Array, /, **common: Unpack[Common]) -> Array:
    """Gives the singular values alone. See `svd`."""
    return _SVD.apply((x,), (False, False, False), common)
