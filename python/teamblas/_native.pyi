"""The native module, which python/src implements. Only this package uses it."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

__all__ = [
    "VERSION",
    "Awkward",
    "Call",
    "Compiled",
    "Map",
    "Pattern",
    "Place",
    "Program",
    "Recipe",
    "Recorder",
    "Report",
    "Routine",
]

_Sizes: TypeAlias = Sequence[int]
_Named: TypeAlias = tuple[int, list[int]]

VERSION: str

class Awkward(Exception): ...

@final
class Place:
    @staticmethod
    def cpu(threads: int | None) -> Place: ...
    @staticmethod
    def cuda(device: int) -> Place: ...
    def on_stream(self, stream: int) -> Place: ...
    def synchronize(self) -> None: ...
    @property
    def is_gpu(self) -> bool: ...
    @property
    def threads(self) -> int: ...

@final
class Report:
    def failures(self) -> tuple[bytes, list[tuple[str, int | None, str]]]: ...

@final
class Routine:
    def __new__(cls, name: str, options: Sequence[str]) -> Self: ...
    @property
    def operands(self) -> list[tuple[str, str, str]]: ...
    @property
    def inputs(self) -> list[str]: ...
    def fit(self, shapes: Sequence[_Sizes]) -> list[list[int]]: ...

@final
class Recipe:
    def __new__(cls, scalar: str, buffers: Sequence[tuple[_Sizes, int, bool]], steps: Sequence[object]) -> Self: ...

@final
class Compiled:
    def describe(self) -> str: ...

@final
class Program:
    @staticmethod
    def load(saved: bytes) -> Program: ...
    @property
    def scalar(self) -> str: ...
    @property
    def parameters(self) -> list[tuple[str, str, list[int], str]]: ...
    def compile(self, place: Place) -> Compiled: ...

@final
class Recorder:
    def __new__(cls, scalar: str) -> Self: ...
    def record(
        self,
        place: str,
        name: str,
        items: _Sizes,
        integers: _Sizes,
        texts: Sequence[str],
        closures: Sequence[Callable[[list[_Named]], list[int]]],
    ) -> list[_Named]: ...
    def constant(self, place: str, parts: Any, shape: _Sizes) -> _Named: ...
    def finish(self) -> Program: ...
    def save(self) -> str: ...
    def check_cuda(self, gpu: str) -> list[int]: ...

@final
class Map:
    def __new__(cls, place: Place, indices: Any, targets: int, signs: Any) -> Self: ...
    def subset(self, place: Place, items: Any) -> Map: ...

@final
class Pattern:
    def __new__(cls, place: Place, rows: Map, columns: Map) -> Self: ...
    def tables(self, place: Place) -> tuple[bytes, bytes]: ...

@final
class Call:
    def __new__(
        cls, place: Place, work: Recipe | Compiled, batch: _Sizes, arguments: Sequence[tuple[_Sizes, _Sizes]]
    ) -> Self: ...
    def run(self, arguments: list[Any], extras: Sequence[Any] | None = None) -> Report | None: ...
