"""A function of `teamblas.linalg`, for arrays and for the items of a chain."""

import functools
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from typing import Any

import numpy as np

from .. import _closures, _native
from .._batched import Batched, Operand, Result, Work
from .._chain import Chain
from .._item import chain_of
from .._types import DType, Shape, unpack
from ._stack import PIVOTS, Recipe

_LARGEST_FUSED = 4
"""Up to this side a chain's solver is plain arithmetic, which needs no copies and is several times faster."""


class Kind(Enum):
    """What an item of an operand is."""

    MATRIX = "a matrix"
    SQUARE = "a square matrix"
    VECTOR = "a vector"
    PIVOTS = "a vector of integers"
    COLUMNS = "a vector if its array has one axis, and otherwise a matrix"
    TENSOR = "an array of three axes"


class Routine(Batched):
    """Its body takes one item of each operand and then the options, and gives an item or a tuple of them.

    A NaN or an infinity is no error, as in NumPy, unless there is a `headline` for one. Items that fail for
    the causes in `keeps` have results that are still of use. If it `widens`, it computes in double precision on the
    CPU, as NumPy's solvers do whatever they are given. If it `has_cofactors`, the CPU's batch routine is the
    faster for real matrices up to side 3.
    """

    _shape_error = np.linalg.LinAlgError

    def __init__(
        self,
        body: Callable[..., Any],
        *kinds: Kind,
        headline: str | None = None,
        keeps: Collection[str] = (),
        widens: bool = False,
        has_cofactors: bool = False,
        promote: Callable[[Sequence[DType]], DType] | None = None,
    ) -> None:
        self._body, self._kinds, self._headline, self._keeps = body, kinds, headline, keeps
        self._widens, self._promote = widens, promote or _common_type
        self._has_cofactors = has_cofactors
        self._prepared = functools.lru_cache(maxsize=64)(self._prepare)

    apply = Batched._apply

    def _rank(self, number: int, ndim: int, listed: Shape | None) -> int:
        kind = self._kinds[number]
        if kind is Kind.COLUMNS:
            return 1 if (ndim if listed is None else len(listed)) <= 1 else 2
        return {Kind.VECTOR: 1, Kind.PIVOTS: 1, Kind.TENSOR: 3}.get(kind, 2)

    def _check_squares(self, shapes: Sequence[Shape]) -> None:
        for kind, shape in zip(self._kinds, shapes, strict=True):
            if kind is Kind.SQUARE and shape[0] != shape[1]:
                raise np.linalg.LinAlgError(f"Last 2 dimensions of the array must be square, found {shape}")

    def _work(self, place: _native.Place, operands: tuple[Operand, ...], options: Any) -> Work:
        return self._prepared(place, operands, options)

    def _prepare(self, place: _native.Place, operands: tuple[Operand, ...], options: Any) -> Work:
        self._check_squares([own.shape for own in operands])
        described = [
            (own.shape, np.dtype(own.dtype), kind is Kind.PIVOTS)
            for own, kind in zip(operands, self._kinds, strict=True)
        ]
        if any(is_pivots and dtype.kind not in "iu" for _, dtype, is_pivots in described):
            raise TypeError("pivots must be integers")
        precision = self._promote([dtype for _, dtype, is_pivots in described if not is_pivots])
        is_widened = self._widens and not place.is_gpu
        recipe = Recipe(np.result_type(precision, np.float64) if is_widened else precision, place.is_gpu)
        inputs = [recipe.buffer(shape, PIVOTS if is_pivots else precision) for shape, _, is_pivots in described]
        if precision != recipe.dtype:
            inputs = [x.copy() for x in inputs]
        work = recipe.finish(len(inputs), self._body(*inputs, *options), precision)
        is_small = all(1 <= side <= _LARGEST_FUSED for own in operands for side in own.shape)
        is_of_one_type = {*work.dtypes, *(own.dtype for own in work.results)} == {precision}
        is_fast = self._has_cofactors and not place.is_gpu and precision == np.float64 and operands[0].shape[0] <= 3
        if is_fast or not (recipe.solves and is_small and is_of_one_type):
            return work

        chain = Chain(recipe.dtype)
        items = [chain.input(f"input{number}", own.shape, precision) for number, own in enumerate(operands)]
        for number, result in enumerate(unpack(self._body(*items, *options))[0]):
            chain.output(f"result{number}", result, precision)
        results = [Result(own.shape, precision) for own in work.results]
        return Work(chain._recorder.finish().compile(place), work.dtypes, results, work.pack)

    def _on_items(self, operands: Sequence[Any], options: Any) -> Any:
        items = list(map(chain_of(operands)._lift, operands))
        ranks = [self._rank(number, x.ndim, None) for number, x in enumerate(items)]
        leading = [x.ndim - rank for x, rank in zip(items, ranks, strict=True)]
        if min(leading) < 0:
            raise np.linalg.LinAlgError(f"expected items of at least {ranks} axes, found {items}")
        self._check_squares([x.shape[own:] for x, own in zip(items, leading, strict=True)])
        if not any(leading):
            return self._body(*items, *options)
        # An item with no leading axes is used as it is, so that a constant stays one.
        stacks = [x[(None,) * (max(leading) - own)] for x, own in zip(items, leading, strict=True) if own]

        def at_a_point(*matrices: Any) -> Any:
            each = iter(matrices)
            return self._body(*(next(each) if own else x for x, own in zip(items, leading, strict=True)), *options)

        return _closures.map(at_a_point, *stacks, axes=max(leading))

    def _is_error(self, cause: str) -> bool:
        return cause != "NonFinite" or self._headline is not None

    def _is_void(self, cause: str) -> bool:
        return cause not in self._keeps


def _common_type(dtypes: Sequence[DType]) -> DType:
    """The rule of `numpy.linalg`: integers count as double precision."""
    for dtype in dtypes:
        if dtype.kind not in "biu" and dtype.char not in "fdFD":
            raise TypeError(f"array type {dtype.name} is unsupported in linalg")
    return np.result_type(*(np.float64 if own.kind in "biu" else own.newbyteorder("=") for own in dtypes))


def step(name: str, *kinds: Kind, results: Any = None, **settings: Any) -> Routine:
    """Gives the function that is one solver. `results` is the named tuple for them, if there are several."""

    def body(first: Any, *rest: Any) -> Any:
        others, options = rest[: len(kinds) - 1], rest[len(kinds) - 1 :]
        found = first._step(name, *others, options=options)
        return results._make(found) if results else found[0]

    return Routine(body, *kinds, **settings)


def triangle(upper: bool) -> str:
    return "Upper" if upper else "Lower"
