"""The array libraries whose arrays can be given, and what a call needs from each."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _places
from ._types import Array, DType, Shape

NUMBERS = (int, float, complex, np.number, np.bool_)


class Library:
    """Arrays in the memory of one place. This base is NumPy's, which views the CPU's arrays of all others."""

    is_gpu = False

    @property
    def place(self) -> _native.Place:
        return _places.cpu

    def adopt(self, x: Any) -> Array:
        """Gives an array that shares the memory of `x`, if that has any."""
        if isinstance(x, np.ndarray):
            return np.asarray(x)
        if is_tensor(x):
            return plain_tensor(x).numpy()
        return np.from_dlpack(x) if hasattr(x, "__dlpack__") and not is_jax(x) else np.asarray(x)

    def adopt_output(self, x: Any) -> Array:
        """The same for an array that is to be written."""
        if type(x) is np.ndarray and x.flags.writeable:
            return x
        if is_tensor(x):
            note_writing(x)
        elif not hasattr(x, "__dlpack__"):
            try:
                x = memoryview(x)
            except TypeError:
                raise TypeError(f"an output must be an array, found {type(x).__name__}") from None
        array = self.adopt(x)
        if not array.flags.writeable:
            raise ValueError("output array is read-only")
        return array

    def describe(self, x: Array) -> tuple[Shape, DType]:
        return x.shape, x.dtype

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def copy(self, x: Array, dtype: DType) -> Array:
        """Gives a new row-major array of this type."""
        return x.astype(dtype, order="C")

    def assign(self, target: Array, x: Array) -> None:
        target[...] = x

    def blank(self, x: Array, mask: NDArray[np.bool_]) -> Array:
        """Puts NaN where a mask that broadcasts is true, in place if the library allows that."""
        np.copyto(x, np.nan, where=mask)
        return x

    def to_numpy(self, x: Array) -> NDArray[Any]:
        return np.asarray(x)

    def run(self, call: _native.Call, arrays: list[Array], extras: Sequence[Any] | None) -> _native.Report | None:
        return call.run(arrays, extras)

    def deliver(self, x: Array) -> Array:
        """Gives a new array as the caller's type."""
        return x if x.ndim else x[()]


class Subclass(Library):
    """NumPy, for a caller who gave a subclass of its arrays."""

    def __init__(self, model: NDArray[Any]) -> None:
        self._model = model

    def deliver(self, x: Array) -> Array:
        return self._model.__array_wrap__(x) if x.ndim >= max(self._model.ndim, 1) else super().deliver(x)


class TorchOnCpu(Library):
    def deliver(self, x: Array) -> Array:
        return sys.modules["torch"].from_numpy(x)


class JaxOnCpu(Library):
    def __init__(self, device: Any) -> None:
        self._device = device

    def empty(self, shape: Shape, dtype: DType) -> Array:
        # JAX copies an array that does not begin on a cache line.
        size = int(np.prod(shape)) * jax_type(dtype).itemsize
        room = np.empty(size + 64, np.uint8)
        return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)

    def deliver(self, x: Array) -> Array:
        return sys.modules["jax"].device_put(x, self._device, may_alias=True)


NUMPY = Library()


def is_of(x: Any, module: str, name: str) -> bool:
    """Whether `x` is of a class of a module. If nothing has imported that module, it cannot be."""
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def is_tensor(x: Any) -> bool:
    return is_of(x, "torch", "Tensor")


def is_jax(x: Any) -> bool:
    return is_of(x, "jax", "Array")


def plain_tensor(x: Any) -> Any:
    """Gives a tensor whose memory holds its values, which that of a lazily conjugated one does not."""
    if x.requires_grad:
        if sys.modules["torch"].is_grad_enabled():
            raise RuntimeError("teamblas takes no part in PyTorch's autograd; pass tensor.detach()")
        x = x.detach()
    return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x


def note_writing(x: Any) -> None:
    """Tells autograd that a tensor is being changed."""
    if x.is_conj() or x.is_neg():
        raise ValueError("an output cannot be a lazily conjugated or negated tensor")
    if not x.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(x)


def jax_type(dtype: DType) -> DType:
    if sys.modules["jax"].dtypes.canonicalize_dtype(dtype) != dtype:
        raise TypeError(f"this call needs JAX arrays of {dtype}; set jax_enable_x64, or pass single precision")
    return dtype
