"""The routines for dense matrices that NumPy lacks. They have the names that they have in Rust."""

from typing import Any, Literal, NamedTuple, TypeAlias, Unpack

from .._batched import Common
from .._types import Array
from ._numpy import COLUMNS, MATRIX, NO_EIGENVALUES, NO_SVD, SQUARE, VECTOR, EighResult, uplo
from ._routine import Kind, Routine, step, triangle

Transpose: TypeAlias = Literal["N", "T", "C"]
Side: TypeAlias = Literal["left", "right"]


class Factors(NamedTuple):
    """A factorisation with pivots, which are int32 and count from 0."""

    factors: Array
    pivots: Array


class InverseResult(NamedTuple):
    """What `invert_with_determinant` gives."""

    inverse: Array
    determinant: Array


class PivotedQRResult(NamedTuple):
    """What `pivoted_qr` gives."""

    factors: Array
    tau: Array
    permutation: Array
    rank: Array


class LeastNormResult(NamedTuple):
    """What `least_norm` gives."""

    solution: Array
    rank: Array


class PolarResult(NamedTuple):
    """What `polar` gives."""

    Q: Array
    H: Array


def _choice(name: str, value: str, table: dict[str, str]) -> str:
    if value not in table:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, table))}, found {value!r}")
    return table[value]


def form(transpose: Transpose) -> str:
    return _choice("transpose", transpose, {"N": "No", "T": "Yes", "C": "Conjugate"})


def _side(side: Side) -> str:
    return _choice("side", side, {"left": "Left", "right": "Right"})


def _symmetric(hermitian: bool, upper: bool) -> tuple[str, str]:
    return "Hermitian" if hermitian else "Symmetric", triangle(upper)


_LU = step("lu", MATRIX, results=Factors, keeps=["Singular"])
_LU_SOLVE = step("lu_solve", SQUARE, Kind.PIVOTS, COLUMNS)
_LU_NO_PIVOTING = step("lu_no_pivoting", MATRIX)
_LU_SOLVE_NO_PIVOTING = step("lu_solve_no_pivoting", SQUARE, COLUMNS)
_LU_RCOND = step("lu_rcond", SQUARE)
_INVERT = step("invert_with_determinant", SQUARE, results=InverseResult)


def lu(a: Array, **common: Unpack[Common]) -> Any:
    """Factorises each matrix as `P @ a = L @ U`, and gives what `scipy.linalg.lu_factor` does.

    L is below the diagonal of the factors, without its ones. Step k exchanged row k with row `pivots[k]`. A
    singular item raises `LinAlgError`, but with `status` its factors are complete.
    """
    return _LU.apply((a,), (), common)


def lu_solve(factors: Array, pivots: Array, b: Array, transpose: Transpose = "N", **common: Unpack[Common]) -> Array:
    """Solves `a @ x = b`, given what `lu` made of `a`. "T" and "C" solve with its transpose and its adjoint."""
    return _LU_SOLVE.apply((factors, pivots, b), (form(transpose),), common)


def lu_no_pivoting(a: Array, **common: Unpack[Common]) -> Array:
    """Gives the factors of `lu` with no rows exchanged, which is accurate only for matrices that need none."""
    return _LU_NO_PIVOTING.apply((a,), (), common)


def lu_solve_no_pivoting(factors: Array, b: Array, transpose: Transpose = "N", **common: Unpack[Common]) -> Array:
    """Is `lu_solve` for the factors of `lu_no_pivoting`."""
    return _LU_SOLVE_NO_PIVOTING.apply((factors, b), (form(transpose),), common)


def lu_rcond(factors: Array, **common: Unpack[Common]) -> Array:
    """Estimates the reciprocal of each matrix's condition number in the 1-norm, from the factors of `lu`."""
    return _LU_RCOND.apply((factors,), (), common)


def invert_with_determinant(a: Array, **common: Unpack[Common]) -> Any:
    """Gives the inverse and the determinant of each matrix, in one pass."""
    return _INVERT.apply((a,), (), common)


_CHOLESKY_SOLVE = step("cholesky_solve", SQUARE, COLUMNS)
_CHOLESKY_RCOND = step("cholesky_rcond", SQUARE)


def cholesky_solve(factor: Array, b: Array, *, upper: bool = False, **common: Unpack[Common]) -> Array:
    """Solves `a @ x = b`, given what `cholesky` made of `a`."""
    return _CHOLESKY_SOLVE.apply((factor, b), (triangle(upper),), common)


def cholesky_rcond(factor: Array, *, upper: bool = False, **common: Unpack[Common]) -> Array:
    """Is `lu_rcond` for the factor of `cholesky`."""
    return _CHOLESKY_RCOND.apply((factor,), (triangle(upper),), common)


_TRSM = step("trsm", SQUARE, COLUMNS)
_TRMM = step("trmm", SQUARE, COLUMNS)
_SYRK = step("syrk", MATRIX, SQUARE)


def trsm(
    a: Array, b: Array, *, upper: bool = False, side: Side = "left", unit: bool = False, **common: Unpack[Common]
) -> Array:
    """Solves `a @ x = b`, or on the right `x @ a = b`, for a triangular `a`. A `unit` one has ones on its diagonal."""
    return _TRSM.apply((a, b), (_side(side), triangle(upper), "Unit" if unit else "Stored"), common)


def trmm(
    a: Array, b: Array, *, upper: bool = False, side: Side = "left", unit: bool = False, **common: Unpack[Common]
) -> Array:
    """Gives `a @ b`, or on the right `b @ a`, for a triangular `a` that is given as for `trsm`."""
    return _TRMM.apply((a, b), (_side(side), triangle(upper), "Unit" if unit else "Stored"), common)


def syrk(a: Array, c: Array, *, upper: bool = False, hermitian: bool = False, **common: Unpack[Common]) -> Array:
    """Gives `c` with `a @ a.T`, or the `hermitian` product `a @ a.H`, added to one of its triangles."""
    return _SYRK.apply((a, c), _symmetric(hermitian, upper), common)


_LDL = step("ldl", SQUARE, results=Factors, keeps=["Singular"])
_LDL_SOLVE = step("ldl_solve", SQUARE, Kind.PIVOTS, COLUMNS)


def ldl(a: Array, *, upper: bool = False, hermitian: bool = True, **common: Unpack[Common]) -> Any:
    """Factorises each symmetric or Hermitian matrix from one triangle, whether it is definite or not.

    For order n, step k exchanged row and column k with number `pivots[k] % n`, and a block of order 2 starts at k
    if `pivots[k] >= n`.
    """
    return _LDL.apply((a,), _symmetric(hermitian, upper), common)


def ldl_solve(
    factors: Array, pivots: Array, b: Array, *, upper: bool = False, hermitian: bool = True, **common: Unpack[Common]
) -> Array:
    """Solves `a @ x = b`, given what `ldl` made of `a` with the same options."""
    return _LDL_SOLVE.apply((factors, pivots, b), _symmetric(hermitian, upper), common)


_PIVOTED_QR = Routine(lambda a, tolerance: PivotedQRResult(*a._step("pivoted_qr", tolerance)), MATRIX)
_APPLY_Q = step("apply_q", MATRIX, VECTOR, COLUMNS)
_LEAST_SQUARES = step("least_squares", MATRIX, COLUMNS)
_LEAST_NORM = Routine(lambda a, b, tolerance: LeastNormResult(*a._step("least_norm", tolerance, b)), MATRIX, COLUMNS)


def pivoted_qr(a: Array, tolerance: float = 0.0, **common: Unpack[Common]) -> Any:
    """Factorises each matrix as `a[:, permutation] = Q @ R`, and finds its rank.

    R is the upper triangle of the factors, and `apply_q` applies Q. The rank counts the entries on R's diagonal
    that exceed `tolerance` times the first. A tolerance of 0 stands for 4 max(m, n) times the precision.
    """
    return _PIVOTED_QR.apply((a,), (float(tolerance),), common)


def apply_q(
    factors: Array, tau: Array, c: Array, transpose: Transpose = "N", *, side: Side = "left", **common: Unpack[Common]
) -> Array:
    """Gives `Q @ c`, or on the right `c @ Q`, for the square Q of `pivoted_qr`.

    For the Q of `qr(a, "raw")`, pass the transposes of its first result as the factors.
    """
    return _APPLY_Q.apply((factors, tau, c), (_side(side), form(transpose)), common)


def least_squares(a: Array, b: Array, **common: Unpack[Common]) -> Array:
    """Gives the x that minimises the norm of `a @ x - b`, or for a wide `a` the solution of least norm.

    An item whose rank is not full to within rounding raises `LinAlgError`.
    """
    return _LEAST_SQUARES.apply((a, b), (), common)


def least_norm(a: Array, b: Array, tolerance: float = 0.0, **common: Unpack[Common]) -> Any:
    """Is `least_squares` for items of any rank, which it finds as `pivoted_qr` does and gives too."""
    return _LEAST_NORM.apply((a, b), (float(tolerance),), common)


_GENERALISED_EIGH = step("generalised_eigh", SQUARE, SQUARE, results=EighResult, headline=NO_EIGENVALUES)
_POLAR = step("polar", MATRIX, results=PolarResult, headline=NO_SVD)
_INTEGRATE = Routine(lambda a, weights, b: a._integrate(weights, b), Kind.TENSOR, VECTOR, Kind.TENSOR)


def generalised_eigh(a: Array, b: Array, UPLO: str = "L", **common: Unpack[Common]) -> Any:
    """Solves `a @ v = w * b @ v` for a symmetric or Hermitian `a` and a positive definite `b`.

    The values are in ascending order, and the vectors are the columns of a V with `V.H @ b @ V = I`.
    """
    return _GENERALISED_EIGH.apply((a, b), (uplo(UPLO),), common)


def polar(a: Array, **common: Unpack[Common]) -> Any:
    """Factorises each matrix as `Q @ H`, such as a deformation gradient into a rotation and a stretch."""
    return _POLAR.apply((a,), (), common)


def integrate(a: Array, weights: Array, b: Array, **common: Unpack[Common]) -> Array:
    """Gives the element matrix `einsum("ipd,p,jpd->ij", a, weights, b)` of each item.

    The axes of `a` and `b` are function, point and dimension.
    """
    return _INTEGRATE.apply((a, weights, b), (), common)
