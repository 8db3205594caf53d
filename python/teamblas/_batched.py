"""What the functions of `teamblas.linalg` and decorated functions share: broadcasting, results and failures.

They are what NumPy calls generalised ufuncs. All that follows from the shapes and types of a call is worked
out once, and kept as a `Plan`.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy import empty, ndarray

from . import _axes, _native, _places
from ._gpus import library_of
from ._item import chain_among
from ._libraries import NUMBERS, NUMPY, Library
from ._running import run
from ._status import Failures, Status
from ._types import Array, DType, Shape

_PLAIN = frozenset([ndarray, float, int])
"""Arguments of these types are NumPy's as they are."""


class Common(TypedDict, total=False):
    """The keywords that every batched function takes. `teamblas.linalg` describes them."""

    out: Array | tuple[Array | None, ...] | None
    axes: _axes.Axes
    status: bool


class Operand(NamedTuple):
    """What a function needs to know of one of its arguments."""

    shape: Shape
    """That of one item."""
    dtype: DType | type
    """It is a class for a number that is in no array."""
    is_batched: bool


class Result(NamedTuple):
    shape: Shape
    dtype: DType
    is_transposed: bool = False
    """Whether the work writes the transposes of its items."""


@dataclass(frozen=True)
class Work:
    """A function for items of known shapes. Its arguments are the operands, the results and the temporaries."""

    native: _native.Recipe | _native.Compiled
    dtypes: Sequence[DType | None]
    """The type in which it reads each operand, or None for a number."""
    results: Sequence[Result]
    pack: Callable[[Sequence[Any]], Any]
    temporaries: Sequence[Result] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    call: _native.Call
    batch: Shape
    conversions: Sequence[tuple[int, DType | None]]
    """The operands that are numbers, or are not of the type that is read."""
    results: Sequence[tuple[Shape, DType]]
    result_axes: Sequence[Shape]
    temporaries: Sequence[tuple[Shape, DType]]
    pack: Callable[[Sequence[Any]], Any]
    is_direct: bool
    """Whether its arrays are all that it needs on the CPU, and its results have axes."""


class Batched:
    """A function of one item, applied to each item of its arguments."""

    _shape_error: type[ValueError] = ValueError
    _headline: str | None = None
    """What the message of an error begins with, unless NumPy has words for its cause."""

    def _rank(self, number: int, ndim: int, listed: Shape | None) -> int:
        """Gives the axes of an item of an argument that has `ndim`, and for which `axes` lists these."""
        raise NotImplementedError

    def _work(self, place: _native.Place, operands: tuple[Operand, ...], options: Any) -> Work:
        raise NotImplementedError

    def _on_items(self, operands: Sequence[Any], options: Any) -> Any:
        """Records the function as steps of a chain."""
        raise NotImplementedError

    def _is_error(self, cause: str) -> bool:
        return True

    def _is_void(self, cause: str) -> bool:
        """Whether the results of an item that fails so mean nothing."""
        return True

    def _apply(self, operands: Sequence[Any], options: Hashable, common: Common) -> Any:
        if common:
            return self._on_any(operands, options, **common)
        key = []
        for x in operands:
            if type(x) is not ndarray:
                return self._on_any(operands, options)
            key.append((x.shape, x.dtype))

        # The rest is `_on_any` for the commonest call, whose overhead it halves.
        plan = _plan(self, options, None, _places.cpu, *key)
        if not plan.is_direct:
            return self._run(NUMPY, plan, list(operands), (), False)
        results = []
        for shape, dtype in plan.results:
            results.append(empty(shape, dtype))
        try:
            report = plan.call.run([*operands, *results])
        except _native.Awkward:
            return self._run(NUMPY, plan, list(operands), (), False)
        if report is not None:
            self._settle(NUMPY, plan, results, Status(report, plan.batch)._failures, raises=True)
        return plan.pack(results)

    def _on_any(
        self,
        operands: Sequence[Any],
        options: Hashable,
        /,
        out: Any = None,
        axes: _axes.Axes = None,
        status: bool = False,
    ) -> Any:
        given = () if out is None else out if isinstance(out, tuple) else (out,)
        library, arrays = NUMPY, list(operands)
        if not _PLAIN.issuperset(map(type, (*operands, *given))):
            if chain_among(operands):
                if out is not None or axes is not None or status:
                    raise TypeError("out, axes and status are for arrays, and not for the items of a chain")
                return self._on_items(operands, options)
            library = library_of([*operands, *(x for x in given if x is not None)] if given else operands)
        key: list[Any] = []
        for number, x in enumerate(operands):
            if type(x) is not ndarray:
                if isinstance(x, NUMBERS):
                    key.append(((), type(x)))
                    continue
                arrays[number] = x = library.adopt(x)
            key.append(library.describe(x))
        plan = _plan(self, options, None if axes is None else _axes.as_key(axes), library.place, *key)
        return self._run(library, plan, arrays, given, status)

    def _run(self, library: Library, plan: Plan, arrays: list[Array], given: Sequence[Any], status: bool) -> Any:
        inputs = len(arrays)
        results: list[Array] = []
        extras = _convert(library, plan, arrays) if plan.conversions else None
        if given:
            targets, results = _outputs(library, plan, given)
        else:
            for shape, dtype in plan.results:
                results.append(library.empty(shape, dtype))
        arrays += results
        for shape, dtype in plan.temporaries:
            arrays.append(library.empty(shape, dtype))
        report = run(library, plan.call, arrays, extras, range(inputs, len(arrays)))

        if report is not None or status:
            outcome = Status(report, plan.batch)
            if not (status and library.is_gpu):
                results = self._settle(library, plan, results, outcome._failures, raises=not status)
        if given:
            for number, (target, result) in enumerate(zip(targets, results, strict=True)):
                if target is not None and target is not result:
                    library.assign(target, result)
                results[number] = library.deliver(result) if target is None else given[number]
            packed = plan.pack(results)
        else:
            packed = plan.pack(list(map(library.deliver, results)))
        return (packed, outcome) if status else packed

    def _settle(
        self, library: Library, plan: Plan, results: list[Array], failures: Failures, raises: bool
    ) -> list[Array]:
        """Puts NaN in the results of the items that failed, and raises an error if they call for one."""
        if not failures:
            return results
        if void := failures._those(self._is_void):
            mask = void._mask()
            results = [
                library.blank(x, np.expand_dims(mask, own)) if dtype.kind in "fc" else x
                for x, (_, dtype), own in zip(results, plan.results, plan.result_axes, strict=True)
            ]
        if raises and (errors := failures._those(self._is_error)):
            raise errors._error(self._headline)
        return results


def _convert(library: Library, plan: Plan, arrays: list[Array]) -> list[complex | None]:
    """Casts the arrays that need it. It moves the numbers to a list of their own, which it gives."""
    numbers: list[complex | None] = [None] * len(arrays)
    for number, dtype in plan.conversions:
        if dtype is None:
            numbers[number], arrays[number] = complex(arrays[number]), None
            continue
        x, own = arrays[number], library.describe(arrays[number])[1]
        if dtype.kind == "i" and own.itemsize > dtype.itemsize:
            # A pivot that is out of range must stay so.
            x = x.clip(-1 if own.kind == "i" else 0, np.iinfo(dtype).max)
        arrays[number] = library.copy(x, dtype)
    return numbers


def _outputs(library: Library, plan: Plan, given: Sequence[Any]) -> tuple[list[Array | None], list[Array]]:
    """Checks `out`. It gives those arrays, and the ones to write, which differ where their types do."""
    if len(given) != len(plan.results):
        raise ValueError(f"out: expected a tuple with an entry for each of {len(plan.results)} results")
    targets, results = [None if x is None else library.adopt_output(x) for x in given], []
    for target, (shape, dtype) in zip(targets, plan.results, strict=True):
        own_shape, own_type = (shape, dtype) if target is None else library.describe(target)
        if own_shape != shape:
            raise ValueError(f"non-broadcastable output: expected an array of shape {shape}, found {own_shape}")
        if own_type != dtype and not np.can_cast(dtype, own_type, "same_kind"):
            raise TypeError(
                f"Cannot cast ufunc result to output: from {dtype} to {own_type} breaks the rule 'same_kind'"
            )
        results.append(target if target is not None and own_type == dtype else library.empty(shape, dtype))
    return targets, results


@lru_cache(maxsize=1024)
def _plan(
    function: Batched, options: Hashable, axes: _axes.Named, place: _native.Place, *arrays: tuple[Shape, Any]
) -> Plan:
    arguments, batches, operands = [], [], []
    for number, (shape, dtype) in enumerate(arrays):
        rank = function._rank(number, len(shape), _axes.listed(axes, number))
        if rank > len(shape):
            raise function._shape_error(
                f"{len(shape)}-dimensional array given. Array must be at least "
                f"{('one', 'two')[rank - 1] if rank <= 2 else rank}-dimensional"
            )
        own = _axes.item_axes(axes, number, rank, len(shape))
        batch, item = _axes.split(shape, own)
        arguments.append((shape, own))
        batches.append(batch)
        operands.append(Operand(item, dtype, bool(batch)))
    work = function._work(place, tuple(operands), options)
    batch = _axes.broadcast(batches, axes)
    if _axes.listed(axes, 0) is not None and len(axes or ()) > len(arrays) + len(work.results):
        raise ValueError(f"axes: expected entries for {len(arrays)} inputs and {len(work.results)} results")

    results, result_axes = [], []
    for number, result in enumerate(work.results, len(arrays)):
        own = _axes.item_axes(axes, number, len(result.shape), len(batch + result.shape))
        shape = _axes.join(batch, result.shape, own)
        arguments.append((shape, own[::-1] if result.is_transposed else own))
        results.append((shape, result.dtype))
        result_axes.append(own)
    temporaries = [(batch + own.shape, own.dtype) for own in work.temporaries if place.is_gpu]
    arguments += [(shape, tuple(range(len(batch), len(shape)))) for shape, _ in temporaries]
    conversions = [
        (number, wanted)
        for number, (wanted, (_, dtype)) in enumerate(zip(work.dtypes, arrays, strict=True))
        if wanted is None or wanted != dtype
    ]
    call = _native.Call(place, work.native, batch, arguments)
    is_direct = not conversions and all(shape for shape, _ in results)
    return Plan(call, batch, conversions, results, result_axes, temporaries, work.pack, is_direct)
