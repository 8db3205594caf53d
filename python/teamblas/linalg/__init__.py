"""A stand-in for `numpy.linalg` on stacks of small matrices, with the library's other solvers.

The functions have NumPy's signatures, broadcasting, promotion of types and named results. They never change
their inputs. They also take the items of a chain. Each takes three more keywords:

out
    An array for the result, or a tuple with an array or None for each result. It may overlap the inputs.
axes
    Where each item's own axes are, if they are not last. "first" puts them first in all arrays and results, as
    scikit-fem and FElupe do. A pair such as (1, 2) names the axes of the matrices. A list has a tuple for each
    input and then for each result, as for `numpy.matmul`.
status
    If it is true, items that fail raise no error, and the call gives `(result, status)`. See `teamblas.Status`.

An item that fails raises `LinAlgError`, which names it. The others have been computed by then.

>>> import numpy as np
>>> from teamblas import linalg
>>> linalg.inv([[[2, 0], [0, 4]], [[1, 2], [2, 4]]])
Traceback (most recent call last):
teamblas.FailedItems: Singular matrix: item 1 is singular at pivot 1
>>> linalg.det(np.eye(3)[:, :, None] * [1, 2, 3], axes="first")
array([ 1.,  8., 27.])
"""

from numpy.linalg import LinAlgError

from ._banded import (
    band_cholesky,
    band_cholesky_solve,
    band_lu,
    band_lu_solve,
    block_tridiagonal_lu,
    block_tridiagonal_lu_solve,
    tridiagonal_solve,
)
from ._dense import (
    apply_q,
    cholesky_rcond,
    cholesky_solve,
    generalised_eigh,
    integrate,
    invert_with_determinant,
    ldl,
    ldl_solve,
    least_norm,
    least_squares,
    lu,
    lu_no_pivoting,
    lu_rcond,
    lu_solve,
    lu_solve_no_pivoting,
    pivoted_qr,
    polar,
    syrk,
    trmm,
    trsm,
)
from ._numpy import (
    cholesky,
    det,
    eigh,
    eigvalsh,
    inv,
    matmul,
    matrix_norm,
    matvec,
    qr,
    slogdet,
    solve,
    svd,
    svdvals,
    vecdot,
)

__all__ = [
    "LinAlgError",
    "apply_q",
    "band_cholesky",
    "band_cholesky_solve",
    "band_lu",
    "band_lu_solve",
    "block_tridiagonal_lu",
    "block_tridiagonal_lu_solve",
    "cholesky",
    "cholesky_rcond",
    "cholesky_solve",
    "det",
    "eigh",
    "eigvalsh",
    "generalised_eigh",
    "integrate",
    "inv",
    "invert_with_determinant",
    "ldl",
    "ldl_solve",
    "least_norm",
    "least_squares",
    "lu",
    "lu_no_pivoting",
    "lu_rcond",
    "lu_solve",
    "lu_solve_no_pivoting",
    "matmul",
    "matrix_norm",
    "matvec",
    "pivoted_qr",
    "polar",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "syrk",
    "tridiagonal_solve",
    "trmm",
    "trsm",
    "vecdot",
]
