"""The libraries that have arrays on a GPU, and the choice of a library for a call.

Work is queued on the caller's current stream, and results and temporaries come from the caller's allocator.
So they are ordered, and freed, as that library's own are.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _places
from ._libraries import (
    NUMBERS,
    NUMPY,
    JaxOnCpu,
    Library,
    Subclass,
    TorchOnCpu,
    is_jax,
    is_of,
    is_tensor,
    jax_type,
    note_writing,
    plain_tensor,
)
from ._types import Array, DType, Shape


class OnGpu(Library):
    is_gpu = True

    def __init__(self, place: _native.Place) -> None:
        self._place = place

    @property
    def place(self) -> _native.Place:
        return self._place

    def adopt(self, x: Any) -> Array:
        return x

    def adopt_output(self, x: Any) -> Array:
        if isinstance(x, NUMBERS):
            raise TypeError(f"an output must be an array, found {type(x).__name__}")
        return self.adopt(x)

    def export(self, x: Array) -> Any:
        """Gives a DLPack capsule."""
        raise NotImplementedError

    def run(self, call: _native.Call, arrays: list[Array], extras: Sequence[Any] | None) -> _native.Report | None:
        return call.run([None if x is None else self.export(x) for x in arrays], extras)

    def deliver(self, x: Array) -> Array:
        return x


class Torch(OnGpu):
    def __init__(self, device: int, stream: int) -> None:
        self._torch = sys.modules["torch"]
        self._device = self._torch.device("cuda", device)
        self.export = self._torch.utils.dlpack.to_dlpack  # type: ignore[method-assign]
        # PyTorch never destroys a stream.
        super().__init__(_places.stream(device, stream, None))

    def adopt(self, x: Any) -> Array:
        return plain_tensor(x)

    def adopt_output(self, x: Any) -> Array:
        if is_tensor(x):
            note_writing(x)
        return super().adopt_output(x)

    def describe(self, x: Array) -> tuple[Shape, DType]:
        return tuple(x.shape), _from_torch(x.dtype)

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return self._torch.empty(shape, dtype=_to_torch(dtype), device=self._device)

    def copy(self, x: Array, dtype: DType) -> Array:
        return self.empty(x.shape, dtype).copy_(x)

    def blank(self, x: Array, mask: NDArray[np.bool_]) -> Array:
        return x.masked_fill_(self._torch.as_tensor(mask, device=self._device), np.nan)

    def to_numpy(self, x: Array) -> NDArray[Any]:
        return np.asarray(x.cpu())


_torch_on = cache(Torch)


def _torch(device: int) -> Torch:
    # This is what Triton calls. The public `current_stream` takes as long as the launch of a kernel.
    return _torch_on(device, sys.modules["torch"]._C._cuda_getCurrentRawStream(device))


@cache
def _from_torch(dtype: Any) -> DType:
    return np.dtype(str(dtype).removeprefix("torch."))


@cache
def _to_torch(dtype: DType) -> Any:
    return getattr(sys.modules["torch"], dtype.name)


class CuPy(OnGpu):
    def __init__(self, device: Any) -> None:
        self._cupy, self._device = sys.modules["cupy"], device
        stream = self._cupy.cuda.get_current_stream(device.id)
        super().__init__(_places.stream(device.id, stream.ptr, stream))

    def empty(self, shape: Shape, dtype: DType) -> Array:
        with self._device:
            return self._cupy.empty(shape, dtype)

    def copy(self, x: Array, dtype: DType) -> Array:
        with self._device:
            return x.astype(dtype, order="C")

    def assign(self, target: Array, x: Array) -> None:
        with self._device:
            target[...] = x

    def blank(self, x: Array, mask: NDArray[np.bool_]) -> Array:
        with self._device:
            self._cupy.copyto(x, np.nan, where=self._cupy.asarray(mask))
        return x

    def to_numpy(self, x: Array) -> NDArray[Any]:
        return np.asarray(x.get())

    def export(self, x: Array) -> Any:
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(f"DLPack cannot describe strides of {x.strides} bytes for elements of {x.dtype}")
        with self._device:
            return x.__dlpack__(stream=-1)


class Jax(OnGpu):
    """JAX does not show its stream. So the work goes on CUDA's default one, and the call waits for it."""

    _DEFAULT_STREAM_IN_DLPACK = 1

    def __init__(self, device: Any) -> None:
        self._numpy, self._device = sys.modules["jax"].numpy, device
        super().__init__(_places.stream(device.local_hardware_id, 0, None))

    def adopt_output(self, x: Any) -> Array:
        raise ValueError("output array is read-only: JAX's arrays cannot be changed")

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return self._numpy.empty(shape, jax_type(dtype), device=self._device)

    def copy(self, x: Array, dtype: DType) -> Array:
        return self._numpy.array(x, jax_type(dtype))

    def blank(self, x: Array, mask: NDArray[np.bool_]) -> Array:
        return self._numpy.where(mask, np.nan, x)

    def export(self, x: Array) -> Any:
        return x.__dlpack__(stream=self._DEFAULT_STREAM_IN_DLPACK)

    def run(self, call: _native.Call, arrays: list[Array], extras: Sequence[Any] | None) -> _native.Report | None:
        try:
            return super().run(call, arrays, extras)
        finally:
            self.place.synchronize()


@cache
def _owner(kind: Any) -> str:
    """Gives the name of the library that has this type of array."""
    for module, name in (("torch", "Tensor"), ("cupy", "ndarray")):
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return module
    return "numbers" if issubclass(kind, NUMBERS) else "other"


def _home(x: Any) -> tuple[Callable[..., Library] | None, Any, bool]:
    """Gives what makes the library of an array unless that is NumPy, its argument, and whether it is on a GPU."""
    owner = _owner(x.__class__)
    if owner == "torch":
        return (_torch, x.get_device(), True) if x.is_cuda else (TorchOnCpu, None, False)
    if owner == "cupy":
        return CuPy, x.device, True
    if is_jax(x):
        if is_of(x, "jax.core", "Tracer") or len(x.devices()) != 1:
            raise TypeError("expected a JAX array that has values on one device; call teamblas outside jax.jit")
        (device,) = x.devices()
        return (Jax, device, True) if device.platform == "gpu" else (JaxOnCpu, device, False)
    return None, None, False


def library_of(operands: Iterable[Any]) -> Library:
    """Gives the library for these arrays and numbers. Those on the CPU may be mixed, and the first decides."""
    arrays, chosen = [x for x in operands if _owner(x.__class__) != "numbers"], None
    for x in arrays:
        home = _home(x)
        if chosen is not None and (chosen[2] or home[2]) and home != chosen:
            found = ", ".join(f"{type(x).__name__} on {getattr(x, 'device', 'cpu')}" for x in arrays)
            raise TypeError(f"expected arrays of one library on one device, found {found}")
        if chosen is None or chosen[0] is None:
            chosen = home
    if chosen is not None and chosen[0] is not None:
        return chosen[0]() if chosen[1] is None else chosen[0](chosen[1])
    subclasses = [x for x in arrays if isinstance(x, np.ndarray) and type(x) is not np.ndarray]
    return Subclass(subclasses[-1]) if subclasses else NUMPY
