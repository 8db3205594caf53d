"""The symbolic value that a chain computes with."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.lib.mixins import NDArrayOperatorsMixin

from ._types import DType, Shape, ShapeLike

if TYPE_CHECKING:
    from ._chain import Chain

UFUNCS: dict[str, Callable[..., Any]] = {}
FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""What NumPy's ufuncs and other functions do for items. `_numpy_names.register` fills both."""

recording: ContextVar["Chain | None"] = ContextVar("recording", default=None)
"""The chain of the user's function that is being called, for steps whose operands are all numbers."""


_SEQUENCES = (list, tuple)


def _method(function: Callable[..., Any]) -> Callable[..., "Item"]:
    def method(self: "Item", *arguments: Any, **keywords: Any) -> Any:
        return function(self, *arguments, **keywords)

    method.__doc__ = f"Is `numpy.{function.__name__}` of this item."
    return method


class Item(NDArrayOperatorsMixin):
    """A value of one item of a chain. Using it records steps, and computes nothing.

    It behaves as a small NumPy array that cannot be changed: it has the operators, indexing and broadcasting, and
    NumPy's functions take it. Numbers, lists and NumPy arrays that it meets are compiled in as constants. All items
    of a chain have one type, so a comparison gives 1 or 0.
    """

    __slots__ = ("_chain", "_number", "shape")

    def __init__(self, chain: "Chain", number: int, shape: Sequence[int]) -> None:
        self._chain, self._number = chain, number
        self.shape: Shape = tuple(shape)

    @property
    def ndim(self) -> int:
        """The number of its axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of its entries."""
        return math.prod(self.shape)

    @property
    def dtype(self) -> DType:
        """The type of its chain."""
        return self._chain.dtype

    @property
    def T(self) -> "Item":
        """It with all axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> "Item":
        """It with the last two axes exchanged."""
        return self.swapaxes(-1, -2)

    @property
    def real(self) -> "Item":
        """The real part of each entry."""
        return self._make("re")

    @property
    def imag(self) -> "Item":
        """The imaginary part of each entry."""
        return self._make("im")

    def reshape(self, *shape: ShapeLike) -> "Item":
        """Gives the same entries in row-major order under other extents, of which one may be -1."""
        wanted = np.empty(self.shape, "V0").reshape(*shape).shape  # type: ignore[arg-type]
        return self if wanted == self.shape else self._make("reshape", integers=wanted)

    def transpose(self, *axes: Any) -> "Item":
        """Reverses the axes, or puts them in this order."""
        return FUNCTIONS[np.transpose](self, axes if len(axes) > 1 else axes[0] if axes else None)  # type: ignore[no-any-return]

    def contract(self, axis: int, matrix: Any) -> "Item":
        """Multiplies every line along `axis` by `matrix`, which has a column for each entry of that axis.

        That axis then has an entry for each row. This is the step of sum factorisation.
        """
        return self._make("contract", matrix, integers=[normalize_axis_index(axis, self.ndim)])

    def mirror_symmetric(self) -> "Item":
        """Marks a constant basis whose nodes and points lie symmetrically, which about halves the cost of its products.

        Reversing its rows and its columns must leave it the same or change its sign. The mark changes the rounding.
        """
        return self._make("mirror_symmetric")

    all = _method(np.all)
    any = _method(np.any)
    clip = _method(np.clip)
    conj = conjugate = _method(np.conjugate)
    copy = _method(np.copy)
    diagonal = _method(np.diagonal)
    dot = _method(np.dot)
    flatten = ravel = _method(np.ravel)
    max = _method(np.max)
    mean = _method(np.mean)
    min = _method(np.min)
    prod = _method(np.prod)
    squeeze = _method(np.squeeze)
    sum = _method(np.sum)
    swapaxes = _method(np.swapaxes)
    take = _method(np.take)
    trace = _method(np.trace)

    def __getitem__(self, key: Any) -> "Item":
        parts = list(key) if isinstance(key, tuple) else [key]
        is_basic = [x is None or x is ... or isinstance(x, slice | Item) or _is_integer(x) for x in parts]
        if not all(is_basic):
            places = np.arange(self.size).reshape(self.shape)[key]
            flat = self.reshape(-1)
            return self._chain._lift([flat[place] for place in places.ravel().tolist()]).reshape(places.shape)
        indices = [x for x in parts if isinstance(x, Item) or _is_integer(x)]
        if len(indices) > 1 and any(isinstance(x, Item) and x.ndim for x in indices):
            raise IndexError("an item that has axes must be the only index beside slices")
        # NumPy raises its own errors for what is out of range.
        np.empty(self.shape, "V0")[tuple(0 if isinstance(x, Item) else x for x in parts)]
        result, axis = self, 0
        for part in parts:
            if part is ...:
                axis += self.ndim - sum(x is not None and x is not ... for x in parts)
            else:
                before, result = result.ndim, result._along(axis, part)
                axis += 1 if part is None else result.ndim - before + 1
        return result

    def _along(self, axis: int, index: Any) -> "Item":
        if index is None:
            return self.reshape((*self.shape[:axis], 1, *self.shape[axis:]))
        if isinstance(index, Item):
            return self._make("take", index, integers=[axis])
        if not isinstance(index, slice):
            return self._make("index", integers=[axis, operator.index(index) % self.shape[axis]])
        kept = range(self.shape[axis])[index]
        if not kept:
            raise ValueError(f"an item cannot be empty, and {index} keeps nothing of {self.shape[axis]} entries")
        part = self._make("slice", integers=[axis, min(kept), max(kept) + 1])
        return part if kept.step == 1 or len(kept) == 1 else part._make("step_by", integers=[axis, kept.step])

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator["Item"]:
        return iter([self[index] for index in range(len(self))])

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise TypeError("an item cannot be changed; build a new one with numpy.stack or numpy.where")

    def __bool__(self) -> NoReturn:
        raise TypeError("an item has no value while its chain is recorded; use numpy.where or teamblas.when")

    def __float__(self) -> NoReturn:
        raise TypeError("an item has no value while its chain is recorded; use NumPy's functions, and not math's")

    def __int__(self) -> NoReturn:
        raise TypeError("an item has no value while its chain is recorded; to index a table, use teamblas.take")

    def __repr__(self) -> str:
        return f"Item(shape={self.shape}, dtype={self.dtype})"

    if TYPE_CHECKING:
        # With this, a type checker lets NumPy's functions take an item, as they do.
        def __array__(self) -> np.ndarray[Any, Any]: ...

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        # `x += y` comes with x as its output, and binds the name to the result.
        if isinstance(inputs[0], Item) and keywords.get("out", (None,))[0] is inputs[0]:
            keywords = {name: value for name, value in keywords.items() if name not in ("out", "axes")}
        if method != "__call__" or ufunc.__name__ not in UFUNCS:
            name = ufunc.__name__ + ("" if method == "__call__" else f".{method}")
            raise TypeError(f"numpy.{name} cannot be a step of a chain")
        if keywords:
            raise TypeError(f"numpy.{ufunc.__name__} takes no keywords for an item, and cannot write one to an array")
        return UFUNCS[ufunc.__name__](*inputs)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        if function not in FUNCTIONS:
            raise TypeError(f"{function.__module__}.{function.__name__} cannot be a step of a chain")
        return FUNCTIONS[function](*arguments, **keywords)

    def _make(self, name: str, *others: Any, integers: Sequence[int] = ()) -> "Item":
        return self._chain._record(name, (self, *others), integers)[0]

    # The functions of `teamblas.linalg` are written with the rest, which a `Stack` has too.

    def _step(self, name: str, *others: Any, options: Sequence[str] = ()) -> list["Item"]:
        return self._chain._record(name, (self, *others), texts=options)

    def _integrate(self, weights: "Item", b: "Item") -> "Item":
        return self._make("integrate", weights, b)

    def _eye(self, rows: int, cols: int) -> "Item":
        return self._chain.constant(np.eye(rows, cols))

    def _triangle(self, upper: bool, strict: bool = False) -> "Item":
        return FUNCTIONS[np.triu](self, int(strict)) if upper else FUNCTIONS[np.tril](self, -int(strict))  # type: ignore[no-any-return]

    def _beside(self, other: "Item") -> "Item":
        return self._make("concat", other, integers=[1])


def _is_integer(x: Any) -> bool:
    return isinstance(x, int | np.integer) and not isinstance(x, bool)


def chain_among(values: Any) -> "Chain | None":
    """Gives the chain of the first item in nested sequences, if there is any."""
    if isinstance(values, Item):
        return values._chain
    if isinstance(values, np.ndarray) and values.dtype == object:
        return chain_among(values.ravel().tolist())
    if isinstance(values, _SEQUENCES):
        for value in values:
            if type(value) is not float and (chain := chain_among(value)):
                return chain
    return None


def chain_of(values: Any) -> "Chain":
    """Gives the chain that a step on these values belongs to."""
    chain = chain_among(values) or recording.get()
    if chain is None:
        raise TypeError("expected an item of a chain; use this within a function that teamblas.kernel decorates")
    return chain
