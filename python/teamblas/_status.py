"""The items of a batch that failed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._types import Shape

_NAMED_IN_A_MESSAGE = 5

_HEADLINES = {"Singular": "Singular matrix", "Indefinite": "Matrix is not positive definite"}
"""NumPy's words, which programs may look for."""


class Failure(NamedTuple):
    """One item that failed."""

    item: tuple[int, ...]
    """Its index on the batch axes."""
    cause: str
    """Singular, Indefinite, RankDeficient, NonFinite, Unconverged, BadPivot, Unmet or OutOfRange."""
    position: int | None
    """The first pivot or column at fault, counted from 0, if the cause has one."""
    message: str
    """A sentence that names the item and says what went wrong."""


class FailedItems(np.linalg.LinAlgError):
    """The `numpy.linalg.LinAlgError` that is raised for items that failed. Its message names the first few."""

    failures: Sequence[Failure]
    """All of them, in order."""


@dataclass(frozen=True, eq=False)
class Failures(Sequence[Failure]):
    """A list of failures that is kept as arrays, since millions of items may fail."""

    _batch: Shape
    _numbers: NDArray[np.intp]
    """A row for each failure, with the number of its item and that of its kind."""
    _kinds: Sequence[tuple[str, int | None, str]]

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Failure: ...
    @overload
    def __getitem__(self, index: slice) -> "Failures": ...
    def __getitem__(self, index: int | slice) -> "Failure | Failures":
        if isinstance(index, slice):
            return replace(self, _numbers=self._numbers[index])
        number, kind = self._numbers[index]
        item, (cause, position, text) = tuple(map(int, np.unravel_index(number, self._batch))), self._kinds[kind]
        subject = f"item {item[0] if len(item) == 1 else item}" if item else "the item"
        return Failure(item, cause, position, f"{subject} {text}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def _those(self, has_cause: Callable[[str], bool]) -> "Failures":
        is_kept = np.array([has_cause(cause) for cause, _, _ in self._kinds], bool)
        return replace(self, _numbers=self._numbers[is_kept[self._numbers[:, 1]]])

    def _mask(self) -> NDArray[np.bool_]:
        mask = np.zeros(self._batch, bool)
        mask.flat[self._numbers[:, 0]] = True
        return mask

    def _error(self, headline: str | None = None) -> FailedItems:
        named = "; ".join(failure.message for failure in self[:_NAMED_IN_A_MESSAGE])
        if len(self) > _NAMED_IN_A_MESSAGE:
            named += f"; {len(self)} of {math.prod(self._batch)} items failed in all"
        headline = _HEADLINES.get(self[0].cause, headline)
        error = FailedItems(f"{headline}: {named}" if headline else named)
        error.failures = self
        return error


_NO_NUMBERS = np.empty((0, 2), np.intp)


class Status:
    """Which items of a call failed. On a GPU, nothing waits for the work until this is asked."""

    def __init__(self, report: _native.Report | None, batch: Shape) -> None:
        self._report, self._batch = report, batch

    @cached_property
    def _failures(self) -> Failures:
        numbers, kinds = self._report.failures() if self._report else (b"", [])
        return Failures(self._batch, np.frombuffer(numbers, np.intp).reshape(-1, 2) if kinds else _NO_NUMBERS, kinds)

    @property
    def failures(self) -> Sequence[Failure]:
        """One for each item that failed, in order."""
        return self._failures

    @property
    def failed(self) -> NDArray[np.bool_]:
        """A NumPy array with the shape of the batch, which is true for each item that failed."""
        return self._failures._mask()

    def check(self) -> None:
        """Raises `FailedItems` if any item failed."""
        if self._failures:
            raise self._failures._error()

    def __repr__(self) -> str:
        return f"<Status: {len(self._failures)} of {math.prod(self._batch)} items failed>"
