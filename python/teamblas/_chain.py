"""A chain, and the steps that begin and end it."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native, _places
from ._item import Item, chain_among, recording
from ._kernel import Kernel
from ._types import ELEMENTS, SCALARS, DType, ShapeLike, as_shape, name_in

_LIBRARIES = tuple(os.path.dirname(file) + os.sep for file in (__file__, np.__file__))


class CudaUsage(NamedTuple):
    """What a chain's kernel takes on a GPU."""

    threads: int
    """Those of one block."""
    registers: int
    """Those of one thread."""
    spilled_bytes: int
    """What a thread keeps in local memory for want of registers."""
    shared_bytes: int
    """The shared memory of one block."""
    workspace_bytes: int
    """The global memory that a block takes for items that outgrow its shared memory."""


class Chain:
    """Records what is done to one item, to be run on whole batches in one pass over memory.

    Its methods declare parameters, and give `Item`s to compute with. All of those have the type `dtype`. A step
    with a wrong shape raises an error at its line, and the chain is of no further use.

    >>> import numpy as np
    >>> import teamblas as tb
    >>> chain = tb.Chain()
    >>> y = chain.input("a", (2, 2)) @ chain.input("x", 2) + chain.scalar("shift")
    >>> chain.output("y", np.maximum(y, 0))
    >>> chain.compile()(a=[[1, 2], [-3, -4]], x=np.ones((3, 2)), shift=0.5)["y"][0]
    array([3.5, 0. ])
    """

    def __init__(self, dtype: DTypeLike = np.float64) -> None:
        self._dtype: DType = np.dtype(dtype)
        self._recorder = _native.Recorder(name_in(SCALARS, self._dtype))
        self._names: set[str] = set()

    @property
    def dtype(self) -> DType:
        """The type of its arithmetic."""
        return self._dtype

    def input(self, name: str, shape: ShapeLike = (), dtype: DTypeLike | None = None) -> Item:
        """Declares a batch with items of this shape. An array with no batch axes is shared by all items.

        With a `dtype`, the batch is stored as that: as integers such as a material's number, or in another precision.
        """
        element = name_in(ELEMENTS, self.dtype if dtype is None else np.dtype(dtype))
        return self._declare("input", name, (), as_shape(shape), element)[0]

    def shared(self, name: str, shape: ShapeLike = ()) -> Item:
        """Declares an input that all items are known to share, which makes it cheaper."""
        return self._declare("shared", name, (), as_shape(shape))[0]

    def scalar(self, name: str) -> Item:
        """Declares a Python number that may change from call to call."""
        return self._declare("scalar", name)[0]

    def gather(self, name: str, shape: ShapeLike) -> Item:
        """Declares items that are picked out of one vector. Its argument is `IndexMap.gather`."""
        return self._declare("gather", name, (), as_shape(shape))[0]

    def constant(self, values: ArrayLike) -> Item:
        """Gives values that are compiled in, and take no argument."""
        array = np.asarray(values)
        if array.dtype.kind not in "biuf" + self.dtype.kind:
            raise TypeError(f"a chain of {self.dtype} cannot hold a constant of {array.dtype}")
        parts = array.astype(np.complex128).reshape(-1).view(np.float64)
        return Item(self, *self._recorder.constant(_users_line(), parts, array.shape))

    def position(self) -> Item:
        """Gives the item's place in its batch, counted from 0 in row-major order."""
        return self._record("position")[0]

    def output(self, name: str, value: Any, dtype: DTypeLike | None = None) -> None:
        """Declares a batch that receives `value`. With a `dtype`, that is rounded to another precision."""
        self._declare("output", name, [value], (), name_in(SCALARS, self.dtype if dtype is None else np.dtype(dtype)))

    def add_to(self, name: str, value: Any) -> None:
        """Declares a batch to which `value` is added."""
        self._declare("add_to", name, [value])

    def update(self, name: str, shape: ShapeLike, new: Callable[[Item], Any]) -> None:
        """Declares a batch of items of this shape, each of which is replaced by what `new` makes of it."""
        self._declare("update", name, (), as_shape(shape), closures=[lambda old: [new(old)]])

    def scatter_add(self, name: str, value: Any, *, atomic: bool = False) -> None:
        """Declares a vector into which `value` is added. Its argument is `IndexMap.scatter` or `IndexMap.overwrite`.

        The order of the additions is fixed, unless they are `atomic`, which is faster on a GPU.
        """
        self._declare("scatter_add_atomic" if atomic else "scatter_add", name, [value])

    def assemble(self, name: str, matrix: Any) -> None:
        """Declares the values of a sparse matrix, into which `matrix` is added. See `SparsityPattern`."""
        self._declare("assemble", name, [matrix])

    def reduce(
        self,
        name: str,
        reducer: Literal["sum", "min", "max", "argmin", "argmax"],
        value: Any,
        *,
        key: Item | None = None,
        keys: int | None = None,
    ) -> None:
        """Declares a result that receives, for each entry of `value`, its sum, least or greatest over all items.

        "argmin" and "argmax" give the least and the greatest too, and in `name + ".at"` the number of the first
        item that has it. With a `key`, which is a whole number below `keys`, there is a result for each key.
        """
        if reducer not in ("sum", "min", "max", "argmin", "argmax"):
            raise ValueError(f'expected "sum", "min", "max", "argmin" or "argmax", found {reducer!r}')
        if (key is None) != (keys is None):
            raise TypeError("key and keys must be given together")
        if reducer.startswith("arg"):
            self._claim(f"{name}.at")
        self._declare(
            f"reduce_{reducer}", name, [value] if key is None else [value, key], () if keys is None else [keys]
        )

    def compile(self) -> Kernel:
        """Gives the kernel of the steps so far."""
        return Kernel(self._recorder.finish())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the steps so far to a file, which `teamblas.load`, Rust, C and Fortran open in every later release."""
        Path(path).write_bytes(self._recorder.save().encode())

    def check_cuda(self, gpu: str) -> CudaUsage:
        """Compiles the chain for a GPU that need not be there, such as "H100" or "sm_90". It needs NVRTC."""
        _places.load_nvrtc()
        return CudaUsage(*self._recorder.check_cuda(gpu))

    def _claim(self, name: str) -> None:
        if name in self._names:
            raise ValueError(f"the chain already has a parameter named {name!r}")
        self._names.add(name)

    def _declare(
        self,
        step: str,
        name: str,
        items: Sequence[Any] = (),
        integers: Sequence[int] = (),
        *texts: str,
        closures: Sequence[Callable[..., Sequence[Any]]] = (),
    ) -> list[Item]:
        items = list(map(self._lift, items))
        self._claim(name)
        return self._record(step, items, integers, (name, *texts), closures)

    def _record(
        self,
        step: str,
        items: Sequence[Any] = (),
        integers: Sequence[int] = (),
        texts: Sequence[str] = (),
        closures: Sequence[Callable[..., Sequence[Any]]] = (),
    ) -> list[Item]:
        """Records the step of this name in python/src/steps.rs. Each closure takes items, and gives a list."""

        def by_numbers(closure: Callable[..., Sequence[Any]]) -> Callable[[list[Any]], list[int]]:
            return lambda named: self._numbers(self._call(closure, *(Item(self, *own) for own in named)))

        closures_by_numbers = list(map(by_numbers, closures))
        found = self._recorder.record(_users_line(), step, self._numbers(items), integers, texts, closures_by_numbers)
        return [Item(self, *own) for own in found]

    def _call(self, function: Callable[..., Any], *items: Any) -> Any:
        """Calls a function of the user's, whose steps are this chain's."""
        token = recording.set(self)
        try:
            return function(*items)
        finally:
            recording.reset(token)

    def _numbers(self, values: Sequence[Any]) -> list[int]:
        return [self._lift(value)._number for value in values]

    def _lift(self, value: Any) -> Item:
        """Gives an item for an item, for numbers, or for nested sequences of both."""
        if isinstance(value, Item):
            if value._chain is not self:
                raise ValueError("expected an item of the same chain")
            return value
        if chain_among(value) is None:
            return self.constant(value.tolist() if getattr(value, "dtype", None) == np.dtype(object) else value)
        if isinstance(value, np.ndarray):
            return self._lift(value.tolist())
        items = list(map(self._lift, value))
        if len({x.shape for x in items}) > 1:
            raise ValueError(f"all input arrays must have the same shape, found {[x.shape for x in items]}")
        return self._record("stack", items, [0])[0]


def _users_line() -> str:
    """Gives the file and line of the innermost call from outside this package and NumPy."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_LIBRARIES):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}".encode(errors="replace").decode()
