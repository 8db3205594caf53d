"""Index maps and sparsity patterns, which connect a chain to global vectors and sparse matrices."""

import copy
import operator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._gpus import library_of
from ._types import Array, Shape


class Linked(NamedTuple):
    """The argument of a gather, a scatter or an assembly: a vector, and the way from the items to it."""

    role: str
    vector: Array
    link: Any
    count: int  # type: ignore[assignment]
    """The number of items."""


def _integers(name: str, values: Array) -> NDArray[Any]:
    """Gives the values on the host, as int32 or int64."""
    library = library_of([values])
    array = library.to_numpy(library.adopt(values))
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} must be integers, found {array.dtype}")
    if array.dtype.char in "LQ" and array.max(initial=0) > np.iinfo(np.int64).max:
        raise IndexError(f"{name}: {array.max()} is out of range")
    return np.require(array, np.int32 if np.can_cast(array.dtype, np.int32) else np.int64, ["A"])


class IndexMap:
    """Says, for each entry of each item, which entry of a global vector it stands for: a table of each cell's nodes.

    The first axis of `indices` counts the items. An index is below `targets`, or else is -1, which gathers 0 and
    scatters nothing. `signs` has the same shape, and multiplies each entry by 1 or -1. The map keeps a copy of both,
    on the device where `indices` lies, and serves only arrays on that device.

    A vector has the shape (targets,), or (targets, components) if the chain's value has one more axis.

    >>> import numpy as np
    >>> import teamblas as tb
    >>> cells = tb.IndexMap([[0, 1], [1, 2]], 3)
    >>> chain = tb.Chain()
    >>> chain.scatter_add("y", [[1, -1], [-1, 1]] @ chain.gather("x", 2))
    >>> chain.compile()(x=cells.gather([0, 1, 4]), y=cells.overwrite(np.empty(3)))["y"]
    array([-1., -2.,  3.])
    """

    def __init__(self, indices: Array, targets: int, signs: Array | None = None) -> None:
        table = _integers("indices", indices)
        if not table.ndim:
            raise ValueError("expected indices with an axis that counts the items")
        if operator.index(targets) < 0:
            raise ValueError(f"expected 0 or more targets, found {targets}")
        if signs is not None:
            signs = np.clip(_integers("signs", signs), -128, 127).astype(np.int8)
            if signs.shape != table.shape:
                raise ValueError(f"expected signs of shape {table.shape}, found {signs.shape}")
        self._place = library_of([indices]).place
        self._native = _native.Map(self._place, table, targets, signs)
        self._shape, self._targets = table.shape, targets

    @property
    def shape(self) -> Shape:
        """That of its indices."""
        return self._shape

    @property
    def targets(self) -> int:
        """The length of its vectors."""
        return self._targets

    def subset(self, items: Array) -> "IndexMap":
        """Gives a map with which a kernel takes only the items of these numbers."""
        numbers = _integers("items", items)
        if numbers.min(initial=0) < 0:
            raise IndexError(f"subset: expected items that count from 0, found {numbers.min()}")
        subset = copy.copy(self)
        subset._native = self._native.subset(self._place, numbers.astype(np.uintp).ravel())
        return subset

    def gather(self, vector: Array) -> Linked:
        """Gives the argument of a `Chain.gather`."""
        return Linked("Gathered", vector, (self._native, False), self._shape[0])

    def scatter(self, vector: Array) -> Linked:
        """Gives the argument of a `Chain.scatter_add` that adds to what the vector holds."""
        return Linked("Scattered", vector, (self._native, False), self._shape[0])

    def overwrite(self, vector: Array) -> Linked:
        """Gives the argument of a `Chain.scatter_add` that replaces what the vector holds."""
        return Linked("Scattered", vector, (self._native, True), self._shape[0])

    def __repr__(self) -> str:
        return f"IndexMap(shape={self.shape}, targets={self.targets})"


class SparsityPattern:
    """The compressed sparse row pattern of a matrix that is assembled through a map of rows and one of columns.

    Its tables are NumPy arrays, so `scipy.sparse.csr_array((values, p.indices, p.indptr), p.shape)` is the matrix.

    >>> import numpy as np
    >>> import teamblas as tb
    >>> pattern = tb.SparsityPattern(tb.IndexMap([[0, 1], [1, 2]], 3))
    >>> chain = tb.Chain()
    >>> chain.assemble("k", chain.input("c") * [[1, -1], [-1, 1]])
    >>> chain.compile()(c=[1, 2], k=pattern.scatter(np.zeros(pattern.nnz)))["k"]
    array([ 1., -1., -1.,  3., -2., -2.,  2.])
    """

    def __init__(self, rows: IndexMap, columns: IndexMap | None = None) -> None:
        columns = rows if columns is None else columns
        if not (isinstance(rows, IndexMap) and isinstance(columns, IndexMap)):
            raise TypeError("expected an IndexMap of the rows, and one of the columns if they differ")
        self._place, self._count = rows._place, rows.shape[0]
        self._native = _native.Pattern(self._place, rows._native, columns._native)
        self._shape = rows.targets, columns.targets

    @cached_property
    def _tables(self) -> list[NDArray[Any]]:
        tables = [np.frombuffer(own, np.uint32) for own in self._native.tables(self._place)]
        is_narrow = max(len(tables[1]), *self._shape) <= np.iinfo(np.int32).max
        return [own.astype(np.int32 if is_narrow else np.int64) for own in tables]

    @property
    def shape(self) -> tuple[int, int]:
        """That of the matrix."""
        return self._shape

    @property
    def indptr(self) -> NDArray[Any]:
        """Where the values of each row start, and then their number."""
        return self._tables[0]

    @property
    def indices(self) -> NDArray[Any]:
        """The column of each value."""
        return self._tables[1]

    @property
    def nnz(self) -> int:
        """The number of values."""
        return len(self.indices)

    def scatter(self, values: Array) -> Linked:
        """Gives the argument of a `Chain.assemble`, which adds to what `values` holds."""
        return Linked("Assembled", values, self._native, self._count)

    def __repr__(self) -> str:
        return f"SparsityPattern(shape={self.shape}, nnz={self.nnz})"
