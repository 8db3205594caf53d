"""Names for shapes and types that the whole package uses."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX, or anything that NumPy can make one of."""

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = int | Iterable[int]

SCALARS: dict[DType, str] = {
    np.dtype(np.float32): "f32",
    np.dtype(np.float64): "f64",
    np.dtype(np.complex64): "c32",
    np.dtype(np.complex128): "c64",
}
"""The types that arithmetic can have, with their names in Rust."""

ELEMENTS: dict[DType, str] = SCALARS | {
    np.dtype(np.int32): "i32",
    np.dtype(np.int64): "i64",
    np.dtype(np.uint8): "u8",
    np.dtype(np.uint32): "u32",
    np.dtype(np.uint64): "u64",
}
"""The types that a chain can read."""

NAMED_ELEMENTS = {name: dtype for dtype, name in ELEMENTS.items()}


def name_in(table: dict[DType, str], dtype: DType) -> str:
    """Gives the name in Rust of a type, which must be in the table."""
    if dtype not in table:
        raise TypeError(f"expected one of the types {', '.join(map(str, table))}, found {dtype}")
    return table[dtype]


def integers(values: ShapeLike) -> Shape:
    """Gives a tuple for one integer or several."""
    return tuple(map(operator.index, values if isinstance(values, Iterable) else (values,)))


def as_shape(shape: ShapeLike) -> Shape:
    extents = integers(shape)
    if min(extents, default=0) < 0:
        raise ValueError(f"negative dimensions are not allowed, found shape {extents}")
    return extents


def unpack(value: Any) -> tuple[list[Any], Callable[[Sequence[Any]], Any]]:
    """Parts one value or a tuple of them into a list, and a function that puts such a list together again."""
    if isinstance(value, tuple):
        return list(value), getattr(type(value), "_make", tuple)
    return [value], operator.itemgetter(0)
