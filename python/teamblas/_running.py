"""Running native work on a library's arrays."""

from collections.abc import Container, Sequence
from typing import Any

from . import _native
from ._libraries import Library
from ._types import Array


def run(
    library: Library, call: _native.Call, arrays: list[Array], extras: Sequence[Any] | None, written: Container[int]
) -> _native.Report | None:
    """Runs a call. An array that is misaligned, or an input that an output overlaps, goes through a copy."""
    originals: dict[int, Array] = {}
    while True:
        try:
            report = library.run(call, arrays, extras)
            break
        except _native.Awkward as awkward:
            (number,) = awkward.args
            if number in originals:
                raise ValueError(f"a copy of argument {number} is not aligned either") from None
            originals[number] = x = arrays[number]
            arrays = [*arrays[:number], library.copy(x, library.describe(x)[1]), *arrays[number + 1 :]]
    for number, original in originals.items():
        if number in written:
            library.assign(original, arrays[number])
    return report
