"""Which axes of an array belong to an item, and which count the items."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._types import Shape, ShapeLike, integers

Axes: TypeAlias = Literal["first"] | tuple[int, int] | Sequence[ShapeLike] | None
"""What a caller passes as `axes`."""

Named: TypeAlias = str | Shape | tuple[Shape, ...] | None
"""The same in a form that can be a key: a list has become a tuple of tuples."""


def as_key(axes: Axes) -> Named:
    if axes is None or (isinstance(axes, str) and axes == "first"):
        return axes
    if isinstance(axes, list) and axes:
        return tuple(map(integers, axes))
    if isinstance(axes, tuple) and len(axes) == 2 and not any(isinstance(own, Iterable) for own in axes):
        return integers(axes[0]) + integers(axes[1])
    raise ValueError(f'axes must be "first", a pair of axes, or a list with a tuple for each array; found {axes!r}')


def listed(axes: Named, number: int) -> Shape | None:
    """Gives the axes that a list names for the array of this number. Arrays past its end hold numbers."""
    if isinstance(axes, tuple) and isinstance(axes[0], tuple):
        return integers(axes[number]) if number < len(axes) else ()
    return None


def item_axes(axes: Named, number: int, rank: int, ndim: int) -> Shape:
    """Gives the axes that hold an item of this rank, in the array of this number, which has `ndim` axes."""
    own = listed(axes, number)
    if own is not None:
        if len(own) != rank:
            raise ValueError(f"axes: expected {rank} axes for array {number}, found {own}")
    elif axes is None or rank == 0:
        return tuple(range(ndim - rank, ndim))
    elif isinstance(axes, str) or rank == ndim == 1:
        return tuple(range(rank))
    elif rank > 2:
        raise ValueError(f'axes: a pair cannot name the {rank} axes of array {number}; use "first" or a list')
    else:
        pair = integers(axes)  # type: ignore[arg-type]
        if ndim == 2 == rank and pair[0] != pair[1]:
            # A lone matrix has its axes in the order that the pair has, wherever those lie in the stacks.
            return (0, 1) if (pair[0] < 0, pair[0]) < (pair[1] < 0, pair[1]) else (1, 0)
        own = pair if rank == 2 else (min(pair) if min(pair) >= 0 else max(pair),)
    return normalize_axis_tuple(own, ndim, "axes")


def split(shape: Shape, own: Shape) -> tuple[Shape, Shape]:
    """Gives the extents of the batch, and those of an item that has the axes `own`."""
    return tuple(n for axis, n in enumerate(shape) if axis not in own), tuple(shape[axis] for axis in own)


def join(batch: Shape, item: Shape, own: Shape) -> Shape:
    """Undoes `split`."""
    others = iter(batch)
    return tuple(item[own.index(axis)] if axis in own else next(others) for axis in range(len(batch + item)))


def broadcast(batches: Sequence[Shape], axes: Named) -> Shape:
    """Gives the batch that all these stretch to."""
    # With the items' axes first, a stack of vectors would otherwise pass for a stack of matrices.
    if axes is not None and listed(axes, 0) is None and len({len(own) for own in batches if own}) > 1:
        raise ValueError(
            f"with axes={axes!r}, each array must have all the batch axes or none, but their shapes are "
            f"{', '.join(map(str, batches))}; a list of axes, such as [(0, 1), (0,), (0,)], can name vectors"
        )
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        found = " ".join(map(str, batches))
        raise ValueError(f"operands could not be broadcast together with batch shapes {found}") from None
