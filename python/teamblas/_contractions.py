"""NumPy's products and sums for items."""

import math
import string
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._item import Item, chain_of
from ._types import ShapeLike, integers


def lift_all(*values: Any) -> list[Item]:
    return list(map(chain_of(values)._lift, values))


def matmul(x1: Any, x2: Any) -> Item:
    a, b = lift_all(x1, x2)
    if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[-min(2, b.ndim)]:
        raise ValueError(f"matmul: items of shapes {a.shape} and {b.shape} have a mismatch in size")
    product = (a if a.ndim > 1 else a[None])._make("matmul", b if b.ndim > 1 else b[:, None])
    return product.reshape(product.shape[:-2] + a.shape[-2:-1] + b.shape[1:][-1:])


def tensordot(a: Any, b: Any, axes: int | Sequence[ShapeLike] = 2) -> Item:
    x, y = lift_all(a, b)
    own, theirs = (range(-axes, 0), range(axes)) if isinstance(axes, int) else map(integers, axes)
    pairs = zip(normalize_axis_tuple(tuple(own), x.ndim), normalize_axis_tuple(tuple(theirs), y.ndim), strict=True)
    left, right = string.ascii_lowercase[: x.ndim], list(string.ascii_uppercase[: y.ndim])
    for axis, other in pairs:
        if x.shape[axis] != y.shape[other]:
            raise ValueError(f"shape-mismatch for sum: items of shapes {x.shape} and {y.shape}")
        right[other] = left[axis]
    labels = left + "".join(right)
    return _pair((x, left), (y, "".join(right)), "".join(c for c in labels if labels.count(c) == 1))[0]


def dot(a: Any, b: Any) -> Item:
    x, y = lift_all(a, b)
    return tensordot(x, y, ([-1], [-min(2, y.ndim)]) if x.ndim and y.ndim else 0)


def inner(a: Any, b: Any, /) -> Item:
    x, y = lift_all(a, b)
    return tensordot(x, y, ([-1], [-1]) if x.ndim and y.ndim else 0)


def einsum(subscripts: str, /, *operands: Any, optimize: Any = False) -> Item:
    """Takes the operands in pairs, in the order that NumPy finds cheapest."""
    items = lift_all(*operands)
    # This also raises NumPy's errors for the subscripts and the shapes.
    path, _ = np.einsum_path(subscripts, *(np.broadcast_to(0.0, x.shape) for x in items), optimize="greedy")
    inputs, output = _labels(subscripts, items)
    terms = [_without_repeats(x, labels) for x, labels in zip(items, inputs, strict=True)]
    for numbers in path[1:]:
        term, *others = [terms.pop(number) for number in sorted(numbers, reverse=True)][::-1]
        while others:
            other = others.pop(0)
            term = _pair(term, other, output + "".join(labels for _, labels in terms + others))
        terms.append(term)
    x, labels = _summed(terms[0], output)
    return x.transpose([labels.index(c) for c in output])


Term = tuple[Item, str]
"""An item, with a label for each axis."""


def _labels(subscripts: str, items: Sequence[Item]) -> tuple[list[str], str]:
    """Gives the labels of the inputs and of the output, with digits for the axes of an ellipsis."""
    given, arrow, output = subscripts.replace(" ", "").partition("->")
    inputs = given.split(",")
    dots = [x.ndim - len(own) + 3 if "..." in own else 0 for x, own in zip(items, inputs, strict=True)]
    if not arrow:
        output = "..." + "".join(sorted(c for c in given if c.isalpha() and given.count(c) == 1))
    digits = string.digits[: max(dots)]
    inputs = [own.replace("...", digits[len(digits) - count :]) for own, count in zip(inputs, dots, strict=True)]
    return inputs, output.replace("...", digits)


def _without_repeats(x: Item, labels: str) -> Term:
    for c in labels:
        if labels.count(c) > 1:
            diagonal = x.diagonal(0, labels.index(c), labels.index(c, labels.index(c) + 1))
            return _without_repeats(diagonal, labels.replace(c, "", 2) + c)
    return x, labels


def _summed(term: Term, needed: str) -> Term:
    x, labels = term
    axes = tuple(axis for axis, c in enumerate(labels) if c not in needed)
    return x.sum(axes), "".join(c for c in labels if c in needed)


def _pair(left: Term, right: Term, needed: str) -> Term:
    """Gives the product of two terms, summed over the labels that are not needed, as one stack of matrix products."""
    (x, own), (y, theirs) = _summed(left, needed + right[1]), _summed(right, needed + left[1])
    common = [c for c in own if c in theirs]
    stack, depth = [c for c in common if c in needed], [c for c in common if c not in needed]
    rows, cols = [c for c in own if c not in common], [c for c in theirs if c not in common]
    extents = {
        c: max(z.shape[labels.index(c)] for z, labels in ((x, own), (y, theirs)) if c in labels) for c in own + theirs
    }

    def matrices(z: Item, labels: str, *groups: list[str]) -> Item:
        order = [c for group in (stack, *groups) for c in group]
        whole: Any = np.broadcast_to(z.transpose([labels.index(c) for c in order]), [extents[c] for c in order])
        sides = [math.prod(extents[c] for c in group) for group in groups]
        return whole.reshape([-1] * bool(stack) + sides)  # type: ignore[no-any-return]

    a, b = matrices(x, own, rows, depth), matrices(y, theirs, depth, cols)
    product, labels = a._make("matmul" if depth else "multiply", b), stack + rows + cols
    return product.reshape([extents[c] for c in labels]), "".join(labels)


def along_axes(one_axis: Callable[[Item, int], Item]) -> Callable[..., Item]:
    """Gives a reduction with NumPy's `axis` and `keepdims`, from one that drops a single axis."""

    def reduce(a: Any, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Item:
        (x,) = lift_all(a)
        axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(integers(axis), x.ndim)
        kept = [own for own in range(x.ndim) if own not in axes]
        if len(axes) > 1:
            result = one_axis(
                x.transpose([*kept, *sorted(axes)]).reshape([x.shape[own] for own in kept] + [-1]), len(kept)
            )
        else:
            result = one_axis(x, axes[0]) if axes else x
        return result.reshape([n if own in kept else 1 for own, n in enumerate(x.shape)]) if keepdims else result

    return reduce


def folded(name: str) -> Callable[[Item, int], Item]:
    return lambda x, axis: x._make(name, integers=[axis])


def _euclidean(x: Any, axis: int) -> Any:
    return np.moveaxis(x, axis, -1)[..., None]._make("norm")


def norm(x: Item, ord: Any = None, axis: ShapeLike | None = None, keepdims: bool = False) -> Item:
    is_vector = (x.ndim if axis is None else len(integers(axis))) == 1
    if ord is not None and ord != (2 if is_vector else "fro"):
        raise ValueError(f"only the Euclidean and the Frobenius norm are steps of a chain, found ord={ord!r}")
    return along_axes(_euclidean)(x, axis, keepdims=keepdims) if x.ndim else abs(x)
