"""A compiled chain, whose arguments go by name."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from . import _axes, _native, _places
from ._gpus import library_of
from ._libraries import NUMBERS, Library
from ._maps import Linked
from ._running import run
from ._status import Status
from ._types import NAMED_ELEMENTS, Array, DType, Shape

_LARGEST_FILE = 64 << 20

_BATCHED = ("Input", "Output", "Updated")
_WRITTEN = ("Output", "Updated", "Reduced", "Scattered", "Assembled")
_LINKS = {
    "Gathered": "IndexMap.gather(vector)",
    "Scattered": "IndexMap.scatter(vector) or IndexMap.overwrite(vector)",
    "Assembled": "SparsityPattern.scatter(values)",
}


class _Parameter(NamedTuple):
    name: str
    role: str
    """One of `Role` in src/interop/bindings/program.rs."""
    shape: Shape
    dtype: DType


class Kernel:
    """A chain that is ready to run on any batch. It is compiled for a device when it first meets arrays there.

    Call it with an argument for each parameter, by name. The leading axes of the inputs count the items, and
    broadcast. It gives a dictionary of all that it wrote. An `output` or a `reduce` that has no argument gets a
    new array. An item that fails raises `FailedItems`, after all the others have been done.
    """

    def __init__(self, program: _native.Program) -> None:
        self._program = program
        self._compiled: WeakKeyDictionary[_native.Place, _native.Compiled] = WeakKeyDictionary()
        self._plan = lru_cache(maxsize=64)(self._make_plan)
        self._parameters = [
            # The numbers of items are signed, as NumPy's indices are.
            _Parameter(name, role, tuple(shape), NAMED_ELEMENTS["i64" if (role, own) == ("Reduced", "u64") else own])
            for name, role, shape, own in program.parameters
        ]
        self._written = {number for number, own in enumerate(self._parameters) if own.role in _WRITTEN}

    @property
    def parameters(self) -> dict[str, Shape]:
        """The shape of one item of each parameter, in the order of their declaration."""
        return {own.name: own.shape for own in self._parameters}

    def __call__(self, /, **arguments: Any) -> dict[str, Array]:
        results: dict[str, Array] = self.run(arguments)
        return results

    def run(self, arguments: Mapping[str, Any], *, axes: Literal["first"] | None = None, status: bool = False) -> Any:
        """Is a call with options.

        With `axes="first"`, each item's own axes come before the batch axes. With `status`, items that fail raise no
        error, and it gives `(results, status)`. What a failed item stores or scatters is unspecified.
        """
        if axes not in (None, "first"):
            raise ValueError(f'axes must be None or "first", found {axes!r}')
        if unknown := arguments.keys() - self.parameters.keys():
            raise TypeError(f"the chain has no parameter {min(unknown)!r}; expected {list(self.parameters)}")
        given = [self._argument(own, arguments) for own in self._parameters]
        values = [x.vector if isinstance(x, Linked) else x for x in given]
        library = library_of(x for x in values if x is not None)

        arrays = [_adopt(library, own, x) for own, x in zip(self._parameters, values, strict=True)]
        shapes = tuple(None if x is None else library.describe(x)[0] for x in arrays)
        counts = tuple((x.count,) for x in given if isinstance(x, Linked))
        call, batch, missing = self._plan(library.place, axes, shapes, counts)
        for number, shape in missing:
            arrays[number] = library.empty(shape, self._parameters[number].dtype)
        extras = [
            x.link if isinstance(x, Linked) else complex(x) if own.role == "Scalar" else None
            for own, x in zip(self._parameters, given, strict=True)
        ]
        report = run(library, call, arrays, extras, self._written)

        results = {
            self._parameters[number].name: library.deliver(arrays[number]) if values[number] is None else values[number]
            for number in sorted(self._written)
        }
        if status:
            return results, Status(report, batch)
        if report is not None:
            Status(report, batch).check()
        return results

    def _argument(self, parameter: _Parameter, arguments: Mapping[str, Any]) -> Any:
        name, role = parameter.name, parameter.role
        x = arguments.get(name)
        if x is None and role not in ("Output", "Reduced"):
            raise TypeError(f"the chain is missing its argument {name!r}")
        if (x.role if isinstance(x, Linked) else None) != (role if role in _LINKS else None):
            raise TypeError(f"argument {name!r}: expected {_LINKS.get(role, 'no index map or pattern')}")
        return x

    def _compile(self, place: _native.Place) -> _native.Compiled:
        if place not in self._compiled:
            self._compiled[place] = self._program.compile(place)
        return self._compiled[place]

    def _make_plan(
        self, place: _native.Place, axes: str | None, shapes: Sequence[Shape | None], counts: Sequence[Shape]
    ) -> tuple[_native.Call, Shape, list[tuple[int, Shape]]]:
        """Gives the call for arguments of these shapes, its batch, and the shapes of the arrays that it lacks."""

        def own_axes(parameter: _Parameter, ndim: int) -> Shape:
            rank = min(len(parameter.shape), ndim) if parameter.role in _BATCHED else ndim
            return _axes.item_axes(axes, 0, rank, ndim)

        batches = list(counts)
        for parameter, shape in zip(self._parameters, shapes, strict=True):
            if shape is not None and parameter.role not in _LINKS:
                own, item = _axes.split(shape, own_axes(parameter, len(shape)))
                if item != parameter.shape:
                    raise ValueError(
                        f"argument {parameter.name!r}: expected items of shape {parameter.shape}, "
                        f"found an array of shape {shape}"
                    )
                batches.append(own)
        batch = _axes.broadcast(batches, axes)

        arguments, missing = [], []
        for number, (parameter, shape) in enumerate(zip(self._parameters, shapes, strict=True)):
            own = batch if parameter.role in _BATCHED else ()
            whole = _axes.join(own, parameter.shape, own_axes(parameter, len(own + parameter.shape)))
            if shape is None and parameter.role != "Scalar":
                missing.append((number, whole))
            elif parameter.role in ("Output", "Updated") and shape != whole:
                raise ValueError(f"argument {parameter.name!r}: expected an array of shape {whole}, found {shape}")
            shape = whole if shape is None else shape
            arguments.append((shape, own_axes(parameter, len(shape))))
        return _native.Call(place, self._compile(place), batch, arguments), batch, missing

    def __repr__(self) -> str:
        return f"Kernel({self.parameters})"

    def __str__(self) -> str:
        """Says how it runs on the CPU: as machine code, or interpreted."""
        return self._compile(_places.cpu).describe()


def _adopt(library: Library, parameter: _Parameter, x: Any) -> Array | None:
    """Gives the array for an argument, in the parameter's type."""
    name, role, _, wanted = parameter
    if role == "Scalar" and not (isinstance(x, NUMBERS) and (wanted.kind == "c" or np.isrealobj(x))):
        raise TypeError(f"argument {name!r}: expected a number that fits {wanted}, found {type(x).__name__}")
    if x is None or role == "Scalar":
        return None
    if role in _WRITTEN:
        array = library.adopt_output(x)
    elif library.is_gpu and isinstance(x, NUMBERS):
        raise TypeError(f"argument {name!r}: expected an array on the GPU; declare a number with Chain.scalar")
    else:
        array = library.adopt(x)
    dtype = library.describe(array)[1]
    if dtype == wanted:
        return array
    # Python's numbers have no precision of their own.
    is_weak = isinstance(x, (list, tuple, *NUMBERS)) or dtype.kind in "biu"
    if role not in _WRITTEN and np.can_cast(dtype, wanted, "same_kind" if is_weak and wanted.kind in "fc" else "safe"):
        return library.copy(array, wanted)
    if role not in _WRITTEN and isinstance(x, (list, tuple, int)) and dtype.kind in "iu":
        return np.array(x, wanted)
    raise TypeError(f"argument {name!r}: expected an array of {wanted}, found one of {dtype}")


def load(path: str | os.PathLike[str]) -> Kernel:
    """Gives the kernel of a chain that Python or Rust saved.

    A file that is damaged, too large or of a newer version raises `ValueError` with the cause.
    """
    with open(path, "rb") as file:
        # One byte more shows that it is too large.
        return Kernel(_native.Program.load(file.read(_LARGEST_FILE + 1)))
