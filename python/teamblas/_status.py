"""The items of a batch that failed."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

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


class Status:
    """Which items of a call failed. On a GPU, nothing waits for the work until this is asked."""

    def __init__(self, report: _native.Report | None, batch: Shape) -> None:
        self._report = report
        self._batch = batch

    @cached_property
    def failures(self) -> Sequence[Failure]:
        """One for each item that failed, in order."""
        found = self._report.failures() if self._report else []
        self._report = None
        if not found:
            return ()
        indices = np.transpose(np.unravel_index([own[0] for own in found], self._batch or (1,))).tolist()
        items = [tuple(index[: len(self._batch)]) for index in indices]
        return tuple(
            Failure(item, cause, position, f"{_subject(item)} {text}")
            for item, (_, cause, position, text) in zip(items, found, strict=True)
        )

    @property
    def failed(self) -> NDArray[np.bool_]:
        """A NumPy array with the shape of the batch, which is true for each item that failed."""
        return mask_of(self.failures, self._batch)

    def check(self) -> None:
        """Raises `FailedItems` if any item failed."""
        if self.failures:
            raise error_for(self.failures, self._batch)

    def __repr__(self) -> str:
        return f"<Status: {len(self.failures)} of {math.prod(self._batch)} items failed>"


def _subject(item: Shape) -> str:
    return f"item {item[0] if len(item) == 1 else item}" if item else "the item"


def mask_of(failures: Sequence[Failure], batch: Shape) -> NDArray[np.bool_]:
    mask = np.zeros(batch, dtype=bool)
    for failure in failures:
        mask[failure.item] = True
    return mask


def error_for(failures: Sequence[Failure], batch: Shape, headline: str | None = None) -> FailedItems:
    named = "; ".join(failure.message for failure in failures[:_NAMED_IN_A_MESSAGE])
    if len(failures) > _NAMED_IN_A_MESSAGE:
        named += f"; {len(failures)} of {math.prod(batch)} items failed in all"
    headline = _HEADLINES.get(failures[0].cause, headline)
    error = FailedItems(f"{headline}: {named}" if headline else named)
    error.failures = failures
    return error
