"""The array libraries that the tests run on.

A library or a GPU that is missing skips its tests, unless TEAMBLAS_REQUIRE lists its name, or `gpu` or `all`.
"""

import importlib
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "true")


@dataclass(frozen=True)
class Library:
    name: str
    module: Any
    array: Callable[[Any], Any]
    """Copies a NumPy array to it."""
    numpy: Callable[[Any], Any]
    """Copies one of its arrays back."""

    @property
    def is_gpu(self) -> bool:
        return self.name.endswith("gpu")

    def check(self, found: Any, expected: Any, tolerance: float = 1e-11) -> None:
        """Asserts that a result is of this library and device, with the expected shape, type and values."""
        model = self.array(np.zeros(1))
        if self.name != "numpy":
            assert type(found) is type(model)
            assert found.device == model.device
        np.testing.assert_allclose(self.numpy(found), expected, tolerance, tolerance, strict=True)


def lacking(what: str, *names: str) -> NoReturn:
    if {"all", *names} & set(os.environ.get("TEAMBLAS_REQUIRE", "").split(",")):
        pytest.fail(f"{what} is required, and missing")
    pytest.skip(f"needs {what}")


@cache
def load(name: str) -> Library | None:
    package, _, device = name.partition("-")
    try:
        with warnings.catch_warnings(action="ignore"):
            module = importlib.import_module(package)
            if package in ("numpy", "felupe"):
                return Library(name, module, np.array, np.array)
            if package == "cupy":
                module.cuda.runtime.getDeviceCount()
                return Library(name, module, module.array, module.asnumpy)
            if package == "jax":
                place = module.devices(device)[0]
                return Library(name, module, lambda x: module.device_put(np.array(x), place), np.array)
            place = module.zeros(1, device="cuda" if device == "gpu" else "cpu").device
            return Library(name, module, lambda x: module.tensor(np.array(x), device=place), lambda x: x.cpu().numpy())
    except (ImportError, RuntimeError, AssertionError):
        return None


def library(name: str) -> Library:
    return load(name) or lacking(name, "gpu" if name.endswith("gpu") else name.partition("-")[0])


@pytest.fixture(params=["numpy", "torch-cpu", "jax-cpu", "torch-gpu", "cupy-gpu", "jax-gpu"])
def xp(request: pytest.FixtureRequest) -> Library:
    """Each library on each device."""
    return library(request.param)


@pytest.fixture(params=["numpy", "torch-cpu", "torch-gpu", "cupy-gpu"])
def writable(request: pytest.FixtureRequest) -> Library:
    """Each library whose arrays can be changed."""
    return library(request.param)


@pytest.fixture(params=["numpy", "cupy-gpu"])
def backend(request: pytest.FixtureRequest) -> Library:
    """One library for each backend."""
    return library(request.param)


@pytest.fixture
def need() -> Callable[[str], Library]:
    return library


@pytest.fixture
def random() -> Callable[..., Any]:
    """Gives seeded normal numbers of a shape and a type."""
    rng = np.random.default_rng(7)

    def numbers(*shape: int, dtype: Any = np.float64) -> Any:
        parts = rng.standard_normal((2, *shape))
        return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)

    return numbers
