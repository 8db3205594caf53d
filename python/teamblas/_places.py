"""The threads of the CPU and the streams of the GPUs, on which calls run."""

import contextlib
import functools
import operator
import os

from . import _native

_MOST_THREADS = 4096

cpu = _native.Place.cpu(None)

_streams: dict[tuple[int, int], tuple[_native.Place, object]] = {}
"""Kernels and maps remember the streams that have used them, so each stream is kept here for good."""


def set_num_threads(threads: int) -> None:
    """Sets how many threads each later call may use on the CPU.

    Until then there is one for each core, or as many as the variable RAYON_NUM_THREADS says. Results do not
    depend on it.
    """
    global cpu
    if not 1 <= operator.index(threads) <= _MOST_THREADS:
        raise ValueError(f"expected 1 to {_MOST_THREADS} threads, found {threads}")
    cpu = _cpu_with(threads)


def get_num_threads() -> int:
    """Gives the number of threads that a call may use on the CPU."""
    return cpu.threads


@functools.lru_cache(maxsize=4)
def _cpu_with(threads: int) -> _native.Place:
    return _native.Place.cpu(threads)


def stream(device: int, handle: int, owner: object) -> _native.Place:
    """Gives the place for a CUDA stream, which lives as long as `owner`."""
    found = _streams.get((device, handle))
    if found is None:
        found = _streams.setdefault((device, handle), (_gpu(device).on_stream(handle), owner))
    return found[0]


@functools.cache
def _gpu(device: int) -> _native.Place:
    load_nvrtc()
    return _native.Place.cuda(device)


@functools.cache
def load_nvrtc() -> None:
    """Loads NVRTC from a wheel, conda or a toolkit. The library then finds it, or else says what to install."""
    from cuda.pathfinder import DynamicLibNotFoundError, load_nvidia_dynamic_lib

    if not os.environ.get("TEAMBLAS_NVRTC"):
        with contextlib.suppress(DynamicLibNotFoundError):
            load_nvidia_dynamic_lib("nvrtc")
