"""Linear algebra on millions of small matrices, on the CPU and on CUDA.

`teamblas.linalg` stands in for `numpy.linalg` on stacks of matrices. `kernel` compiles a function of one
item, written with NumPy's names, for whole batches:

>>> import numpy as np
>>> import teamblas as tb
>>> def energy(f, mu):
...     return mu / 2 * (np.sum(f * f) - 3) - mu * np.log(np.linalg.det(f))
>>> stress = tb.kernel(2)(tb.gradient(energy))
>>> stress(np.full((1000, 1, 1), 2.0) * np.eye(3), 4.0)[0].diagonal()
array([6., 6., 6.])

Arrays may be NumPy's, PyTorch's, CuPy's or JAX's, with any strides. Work runs where they lie, and results
have their type. docs/python.md in the repository is the manual.
"""

from . import _native, _numpy_names, linalg
from ._chain import Chain, CudaUsage
from ._closures import frozen, gradient, iterate, jacobian, map, map_eigenvalues, require, root, tangent, when
from ._decorator import BatchFunction, kernel
from ._item import Item
from ._kernel import Kernel, load
from ._maps import IndexMap, SparsityPattern
from ._places import get_num_threads, set_num_threads
from ._pointwise import erf, mul_add, take
from ._status import FailedItems, Failure, Status

_numpy_names.register()

__version__ = _native.VERSION

__all__ = [
    "BatchFunction",
    "Chain",
    "CudaUsage",
    "FailedItems",
    "Failure",
    "IndexMap",
    "Item",
    "Kernel",
    "SparsityPattern",
    "Status",
    "erf",
    "frozen",
    "get_num_threads",
    "gradient",
    "iterate",
    "jacobian",
    "kernel",
    "linalg",
    "load",
    "map",
    "map_eigenvalues",
    "mul_add",
    "require",
    "root",
    "set_num_threads",
    "take",
    "tangent",
    "when",
]

# Tracebacks name it as users do.
FailedItems.__module__ = __name__
