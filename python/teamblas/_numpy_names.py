"""The functions of NumPy that take items, and those among them that only rearrange entries."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _contractions as products
from . import _item, _pointwise, linalg
from ._contractions import along_axes, folded, lift_all
from ._item import Item
from ._types import ShapeLike, as_shape, integers


def _blank(x: Item) -> Any:
    """Gives an array of this shape that takes no memory, for NumPy to work out shapes and raise its errors with."""
    return np.empty(x.shape, "V0")


def _reshaping(function: Callable[..., Any]) -> Callable[..., Item]:
    return lambda x, *others, **keywords: x.reshape(function(_blank(x), *others, **keywords).shape)


def _reshape(a: Item, /, shape: ShapeLike) -> Item:
    return a.reshape(shape)


def _transpose(a: Item, axes: ShapeLike | None = None) -> Item:
    order = range(a.ndim)[::-1] if axes is None else normalize_axis_tuple(integers(axes), a.ndim)
    if len(order) != a.ndim:
        raise ValueError("axes don't match array")
    return a if list(order) == sorted(order) else a._make("permute", integers=order)


def _permuting(function: Callable[..., Any]) -> Callable[..., Item]:
    """NumPy moves the axes of an array in which axis k has k entries, and its shape is then the order."""
    return lambda x, *others, **keywords: x.transpose(function(np.empty(range(x.ndim)), *others, **keywords).shape)


def _rearranging(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy rearranges the numbers of the entries of its first argument, which may be nested lists of items."""

    def rearrange(first: Any, /, *others: Any, **keywords: Any) -> Any:
        chain = _item.chain_of(first)
        entries: list[Item] = []

        def numbered(x: Any) -> Any:
            if isinstance(x, list | tuple):
                return type(x)(map(numbered, x))
            item, start = chain._lift(x), len(entries)
            entries.extend(item.ravel())
            return np.arange(start, len(entries)).reshape(item.shape)

        def picked(numbers: Any) -> Any:
            if isinstance(numbers, list):
                return list(map(picked, numbers))
            return chain._lift([entries[number] for number in numbers.flat]).reshape(numbers.shape)

        return picked(function(numbered(first), *others, **keywords))

    return rearrange


def _broadcast_to(array: Item, shape: ShapeLike) -> Item:
    wanted = np.broadcast_to(_blank(array), as_shape(shape)).shape
    return array if wanted == array.shape else _pointwise.where(np.ones(wanted), array, 0)


def _stack(arrays: Sequence[Any], axis: int = 0) -> Any:
    stacked: Any = lift_all(list(arrays))[0]
    return np.moveaxis(stacked, 0, axis)


def _concatenate(arrays: Sequence[Any], /, axis: int | None = 0) -> Item:
    first, *others = [x.ravel() if axis is None else x for x in lift_all(*arrays)]
    np.concatenate([_blank(x) for x in (first, *others)], axis or 0)
    return first._make("concat", *others, integers=[normalize_axis_index(axis or 0, first.ndim)])


def _pad(array: Item, pad_width: Any) -> Item:
    for axis, widths in enumerate(np.broadcast_to(pad_width, (array.ndim, 2)).tolist()):
        array = array._make("pad", integers=[axis, *as_shape(widths)]) if any(widths) else array
    return array


def _take(a: Any, indices: Any, axis: int | None = None) -> Item:
    x, _ = lift_all(a, indices)
    return x.ravel()[indices] if axis is None else x[(slice(None),) * normalize_axis_index(axis, x.ndim) + (indices,)]


def _flip(m: Item, axis: ShapeLike | None = None) -> Item:
    axes = range(m.ndim) if axis is None else normalize_axis_tuple(integers(axis), m.ndim)
    return m[tuple(slice(None, None, -1 if own in axes else 1) for own in range(m.ndim))]


def _diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Item:
    last: Any = np.moveaxis(a, (axis1, axis2), (-2, -1))
    return last[..., max(-offset, 0) :, max(offset, 0) :]._make("diagonal")  # type: ignore[no-any-return]


def _diag(v: Item, k: int = 0) -> Item:
    if v.ndim not in (1, 2):
        raise ValueError("Input must be 1- or 2-d.")
    if v.ndim == 2:
        return _diagonal(v, k)
    return _pad(_pointwise.where(np.eye(len(v)), v, 0), [(max(-k, 0), max(k, 0)), (max(k, 0), max(-k, 0))])


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for bound, limit in ((a_min, np.maximum), (min, np.maximum), (a_max, np.minimum), (max, np.minimum)):
        a = a if bound is None else limit(a, bound)
    return a


def _filled(a: Item, fill_value: Any) -> Item:
    return _broadcast_to(a._chain._lift(fill_value), a.shape)


def _product(x: Any, axis: int) -> Any:
    return functools.reduce(operator.mul, np.moveaxis(x, axis, 0))


def _truths(reduce: Callable[..., Item]) -> Callable[..., Item]:
    return lambda a, *others, **keywords: reduce(a != 0, *others, **keywords)


_least, _greatest = along_axes(folded("min_along")), along_axes(folded("max_along"))

_FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a, axis=None: np.size(_blank(a), axis),
    np.real: lambda val: val.real,
    np.imag: lambda val: val.imag,
    np.copy: lambda a: a,
    np.reshape: _reshape,
    np.ravel: lambda a: a.reshape(-1),
    np.squeeze: _reshaping(np.squeeze),
    np.expand_dims: _reshaping(np.expand_dims),
    np.transpose: _transpose,
    np.swapaxes: _permuting(np.swapaxes),
    np.moveaxis: _permuting(np.moveaxis),
    np.matrix_transpose: lambda x: x.mT,
    np.broadcast_to: _broadcast_to,
    np.stack: _stack,
    np.concatenate: _concatenate,
    **{own: _rearranging(own) for own in (np.block, np.hstack, np.vstack, np.column_stack, np.split)},
    **{own: _rearranging(own) for own in (np.roll, np.tile, np.repeat, np.delete)},
    np.pad: _pad,
    np.take: _take,
    np.flip: _flip,
    np.diagonal: _diagonal,
    np.diag: _diag,
    np.tril: lambda m, k=0: _pointwise.where(np.tril(np.ones(m.shape[-2:]), k), m, 0),
    np.triu: lambda m, k=0: _pointwise.where(np.triu(np.ones(m.shape[-2:]), k), m, 0),
    np.zeros_like: lambda a: _filled(a, 0),
    np.ones_like: lambda a: _filled(a, 1),
    np.full_like: _filled,
    np.where: lambda condition, x, y, /: _pointwise.where(condition, x, y),
    np.clip: _clip,
    np.sum: along_axes(folded("sum")),
    np.mean: along_axes(lambda x, axis: x.sum(axis) / x.shape[axis]),
    np.prod: along_axes(_product),
    np.min: _least,
    np.amin: _least,
    np.max: _greatest,
    np.amax: _greatest,
    np.all: _truths(_least),
    np.any: _truths(_greatest),
    np.trace: lambda a, offset=0, axis1=0, axis2=1: _diagonal(a, offset, axis1, axis2).sum(-1),
    np.dot: products.dot,
    np.inner: products.inner,
    np.vdot: lambda a, b, /: products.inner(np.ravel(a).conj(), np.ravel(b)),
    np.outer: lambda a, b: np.ravel(a)[:, None] * np.ravel(b),
    np.cross: lambda a, b: _pointwise.step("cross")(a, b),
    np.tensordot: products.tensordot,
    np.einsum: products.einsum,
    np.linalg.norm: products.norm,
    np.linalg.matrix_norm: linalg.matrix_norm,
    np.linalg.cross: lambda x1, x2, /: np.cross(x1, x2),
    np.linalg.outer: lambda x1, x2, /: np.outer(x1, x2),
    np.linalg.matmul: products.matmul,
    np.linalg.trace: lambda x, /: x.trace(0, -2, -1),
    np.linalg.diagonal: lambda x, /: x.diagonal(0, -2, -1),
}

_SOLVERS = "solve inv det slogdet cholesky qr eigh eigvalsh svd svdvals vecdot".split()


def register() -> None:
    """Makes NumPy's functions record steps when they are given items."""
    _item.UFUNCS.update(_pointwise.UFUNCS, matmul=products.matmul, matvec=linalg.matvec, vecdot=linalg.vecdot)
    _item.FUNCTIONS.update(_FUNCTIONS)
    _item.FUNCTIONS.update({getattr(np.linalg, name): getattr(linalg, name) for name in _SOLVERS})
