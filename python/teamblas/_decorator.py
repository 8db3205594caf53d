"""The decorator that turns a function of one item into a function of batches."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._batched import Batched, Common, Operand, Result, Work
from ._chain import Chain
from ._item import Item
from ._types import ELEMENTS, SCALARS, DType, Shape, ShapeLike, as_shape, unpack


def kernel(*items: ShapeLike) -> Callable[[Callable[..., Any]], "BatchFunction"]:
    """Makes a function of one item into a function of whole batches, which runs as one compiled pass over memory.

    Each argument describes one of the function's: by the number of an item's axes, or by a tuple with its shape.
    Any that are left hold one number for each item. The function returns one value or a tuple of them.

    It is recorded and compiled when it first meets items of a shape and a type, so whatever else it uses, such as a
    global variable, is fixed then. A Python number that is passed as an argument may change freely.

    >>> import numpy as np
    >>> import teamblas as tb
    >>> @tb.kernel(2, 1)
    ... def stretch(f, fibre):
    ...     return np.linalg.norm(f @ fibre)
    >>> stretch(np.full((4, 1, 1), 2.0) * np.eye(3), [0.6, 0.0, 0.8])
    array([2., 2., 2., 2.])
    """
    if any(map(callable, items)):
        raise TypeError("kernel takes the axes of each argument's items: write @kernel(2) for one matrix")
    described = [own if isinstance(own, int) and own >= 0 else as_shape(own) for own in items]
    return lambda function: BatchFunction(function, described)


class BatchFunction(Batched):
    """What `kernel` makes of a function.

    Its arguments broadcast, and it takes `out`, `axes` and `status`, as the functions of `teamblas.linalg` do. Its
    arithmetic has the type that NumPy would promote the arguments to, but that integers do not count. Given items
    of another chain, it adds its steps to that.
    """

    def __init__(self, function: Callable[..., Any], items: Sequence[int | Shape]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._items = function, items
        self._signature = inspect.signature(function)
        self._compiled = functools.lru_cache(maxsize=64)(self._compile)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not keywords:
            return self._apply(arguments, (), {})
        common = {name: keywords.pop(name) for name in Common.__annotations__ if name in keywords}
        if keywords:
            bound = self._signature.bind(*arguments, **keywords)
            bound.apply_defaults()
            if bound.kwargs.keys() & keywords.keys():
                raise TypeError("a kernel takes no arguments that can only be given by keyword")
            arguments = bound.args
        return self._on_any(arguments, (), **common)

    def chain(self, *shapes: ShapeLike, dtype: DTypeLike = np.float64) -> Chain:
        """Records the function for items of these shapes, to be saved. It needs none that `kernel` was given.

        The inputs have the names of the function's parameters. The outputs have those of the named tuple that it
        returns, or else are "result", or "result0", "result1" and so on.
        """
        required = sum(own.default is own.empty for own in self._signature.parameters.values())
        known = [*self._items[len(shapes) :], *[0] * (required - max(len(shapes), len(self._items)))]
        if any(isinstance(own, int) and own for own in known):
            raise TypeError("expected the shape of each argument's items")
        every = [*map(as_shape, shapes), *(own or () for own in known)]
        return self._record(np.dtype(dtype), [Operand(as_shape(own), np.dtype(dtype), True) for own in every])[0]

    def __reduce__(self) -> str:
        """It is pickled by its name, as a function is."""
        return self._function.__qualname__

    def _item(self, number: int) -> int | Shape:
        return self._items[number] if number < len(self._items) else 0

    def _rank(self, number: int, ndim: int, listed: Shape | None) -> int:
        item = self._item(number)
        return item if isinstance(item, int) else len(item)

    def _on_items(self, operands: Sequence[Any], options: Any) -> Any:
        return self._function(*operands)

    def _work(self, place: _native.Place, operands: tuple[Operand, ...], options: Any) -> Work:
        return self._compiled(place, operands)

    def _compile(self, place: _native.Place, operands: tuple[Operand, ...]) -> Work:
        dtype = _promote([own.dtype for own in operands])
        chain, dtypes, results, pack = self._record(dtype, operands)
        compiled = chain._recorder.finish().compile(place)
        return Work(compiled, dtypes, [Result(x.shape, dtype) for x in results], pack)

    def _record(self, dtype: DType, operands: Sequence[Operand]) -> tuple[Chain, list[DType | None], list[Item], Any]:
        """Gives the chain, the type in which it reads each operand, its results, and the way to return those."""
        names = []
        for name, value in self._signature.bind(*operands).arguments.items():
            is_one = isinstance(value, Operand)
            names += [name] if is_one else [f"{name}{number}" for number in range(len(value))]
        chain, inputs = Chain(dtype), []
        dtypes: list[DType | None] = []
        for number, (name, (shape, own, is_batched)) in enumerate(zip(names, operands, strict=True)):
            if self._item(number) not in (shape, len(shape)):
                raise ValueError(f"argument {name!r}: expected items of shape {self._item(number)}, found {shape}")
            if isinstance(own, type):
                inputs.append(chain.scalar(name))
                dtypes.append(None)
                continue
            is_readable = own in ELEMENTS and (own.kind == "c") == (dtype.kind == "c")
            dtypes.append(own if is_readable else dtype)
            is_shared = not is_batched and dtypes[-1] == dtype
            inputs.append(chain.shared(name, shape) if is_shared else chain.input(name, shape, dtypes[-1]))

        returned = chain._call(self._function, *inputs)
        if returned is None or (isinstance(returned, tuple) and not returned):
            raise TypeError(f"{self._function!r} returned nothing")
        values, pack = unpack(returned)
        numbered = [f"result{number}" for number in range(len(values))] if isinstance(returned, tuple) else ["result"]
        results = list(map(chain._lift, values))
        for name, result in zip(getattr(returned, "_fields", numbered), results, strict=True):
            while name in names:
                name += "_"
            chain.output(name, result)
        return chain, dtypes, results, pack


def _promote(dtypes: Sequence[DType | type]) -> DType:
    """Gives the type of the arithmetic. Python's numbers have no precision of their own, and nor do integers."""
    inexact: list[Any] = []
    for own in dtypes:
        is_weak = isinstance(own, type) and not issubclass(own, np.generic)
        if is_weak or np.dtype(own).kind in "biu":
            inexact += [1j] if isinstance(own, type) and issubclass(own, complex) else []
        elif np.dtype(own).newbyteorder("=") in SCALARS:
            inexact.append(np.dtype(own).newbyteorder("="))
        else:
            raise TypeError(f"array type {np.dtype(own).name} is unsupported in a kernel")
    return np.result_type(1.0, *inexact)
