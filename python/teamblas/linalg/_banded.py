"""Banded, tridiagonal and block-tridiagonal matrices."""

from typing import Any, NamedTuple, Unpack

from .._batched import Common
from .._types import Array, as_shape
from ._dense import Factors, Transpose, form
from ._numpy import COLUMNS, MATRIX, VECTOR
from ._routine import Kind, step, triangle


class BlockFactors(NamedTuple):
    """What `block_tridiagonal_lu` gives."""

    diagonal: Array
    upper: Array
    pivots: Array


_BAND_LU = step("band_lu", MATRIX, results=Factors, keeps=["Singular"])
_BAND_LU_SOLVE = step("band_lu_solve", MATRIX, Kind.PIVOTS, COLUMNS)
_BAND_CHOLESKY = step("band_cholesky", MATRIX)
_BAND_CHOLESKY_SOLVE = step("band_cholesky_solve", MATRIX, COLUMNS)
_TRIDIAGONAL_SOLVE = step("tridiagonal_solve", VECTOR, VECTOR, VECTOR, COLUMNS)
_BLOCK_LU = step("block_tridiagonal_lu", MATRIX, MATRIX, MATRIX, results=BlockFactors)
_BLOCK_LU_SOLVE = step("block_tridiagonal_lu_solve", MATRIX, MATRIX, MATRIX, Kind.PIVOTS, COLUMNS)


def _widths(below: int, above: int) -> tuple[str, ...]:
    return tuple(map(str, as_shape((below, above))))


def band_lu(band: Array, below: int, above: int, **common: Unpack[Common]) -> Any:
    """Is `lu` for matrices with so many diagonals below and above the main one.

    As in LAPACK, a matrix of order n is stored as `2 * below + above + 1` rows of n entries, with `a[i, j]` at
    `band[below + above + i - j, j]`. The other entries may hold anything.
    """
    return _BAND_LU.apply((band,), _widths(below, above), common)


def band_lu_solve(
    factors: Array,
    pivots: Array,
    b: Array,
    below: int,
    above: int,
    transpose: Transpose = "N",
    **common: Unpack[Common],
) -> Array:
    """Is `lu_solve` for what `band_lu` gave."""
    return _BAND_LU_SOLVE.apply((factors, pivots, b), (form(transpose), *_widths(below, above)), common)


def band_cholesky(band: Array, *, upper: bool = False, **common: Unpack[Common]) -> Array:
    """Is `cholesky` for banded matrices, stored as for `scipy.linalg.cholesky_banded`.

    The lower triangle has `a[i, j]` at `band[i - j, j]`. With w diagonals above the main one, the upper has it at
    `band[w + i - j, j]`.
    """
    return _BAND_CHOLESKY.apply((band,), (triangle(upper),), common)


def band_cholesky_solve(factor: Array, b: Array, *, upper: bool = False, **common: Unpack[Common]) -> Array:
    """Is `cholesky_solve` for what `band_cholesky` gave."""
    return _BAND_CHOLESKY_SOLVE.apply((factor, b), (triangle(upper),), common)


def tridiagonal_solve(lower: Array, diagonal: Array, upper: Array, b: Array, **common: Unpack[Common]) -> Array:
    """Solves `a @ x = b`, where row i of `a` holds `lower[i - 1]`, `diagonal[i]` and `upper[i]`."""
    return _TRIDIAGONAL_SOLVE.apply((lower, diagonal, upper, b), (), common)


def block_tridiagonal_lu(lower: Array, diagonal: Array, upper: Array, **common: Unpack[Common]) -> Any:
    """Factorises each block-tridiagonal matrix, and exchanges rows only within a block.

    Each argument holds its square blocks one above the other, so k blocks of order m have the shape (k * m, m).
    It is accurate for matrices that are positive definite, or whose diagonal blocks dominate.
    """
    return _BLOCK_LU.apply((lower, diagonal, upper), (), common)


def block_tridiagonal_lu_solve(
    lower: Array,
    diagonal: Array,
    upper: Array,
    pivots: Array,
    b: Array,
    transpose: Transpose = "N",
    **common: Unpack[Common],
) -> Array:
    """Solves `a @ x = b`, given the lower blocks of `a` and what `block_tridiagonal_lu` gave."""
    return _BLOCK_LU_SOLVE.apply((lower, diagonal, upper, pivots, b), (form(transpose),), common)
