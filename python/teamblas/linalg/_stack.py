"""Recording a function of matrices as a recipe: a list of the library's batch routines."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np

from .. import _native
from .._batched import Result, Work
from .._types import SCALARS, DType, Shape, unpack

Index: TypeAlias = tuple[int, int, int]

PIVOTS = np.dtype(np.int32)

_STEPS: tuple[Index, ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


class Recipe:
    """Buffers, each with an item for each of the batch, and the routines that run on them."""

    def __init__(self, dtype: DType, is_gpu: bool) -> None:
        self.dtype, self.is_gpu = dtype, is_gpu
        self.solves = False
        """Whether it has a solver, and not only products and copies."""
        self._buffers: list[Result] = []
        self.steps: list[Any] = []
        """They are as `Step` in python/src/recipe/mod.rs has them."""

    def buffer(self, shape: Sequence[int], dtype: DType | None = None) -> "Stack":
        dtype = self.dtype if dtype is None else dtype
        self._buffers.append(Result(tuple(shape), dtype))
        return Stack(self, len(self._buffers) - 1, dtype, tuple(zip(shape, _STEPS, strict=False)))

    def run(self, name: str, *options: str, **operands: "Stack | float") -> None:
        """Adds a routine, which works in place."""
        routine = _native.Routine(name, options)
        given = [operands[own] for own, _, _ in routine.operands]
        routine.fit([x.shape if isinstance(x, Stack) else () for x in given])
        self.steps.append((routine, given))

    def copy(self, source: "Stack", target: "Stack") -> None:
        """Adds a copy, which on the CPU may be to another precision unless it conjugates."""
        if self.is_gpu or source.conjugated:
            self.run("copy", x=source, y=target)
        else:
            self.steps.append((source, target))

    def finish(self, inputs: int, returned: Any, precision: DType) -> Work:
        """Gives the work, for which so many buffers are inputs, and these stacks are results of this precision."""
        stacks, pack = unpack(returned)
        order, results = list(range(inputs)), []
        for x in stacks:
            whole = tuple(zip(self._buffers[x.buffer].shape, _STEPS, strict=False))
            if x.buffer in order or x.conjugated or x.axes not in (whole, whole[::-1]):
                x = x.copy()
                whole = x.axes
            if precision != self.dtype:
                x = x.copy(precision if x.dtype.kind == "c" else np.finfo(precision).dtype)
                whole = x.axes
            order.append(x.buffer)
            results.append(Result(x.shape, x.dtype, x.axes != whole))
        temporaries = [number for number in range(len(self._buffers)) if number not in order]
        order += temporaries

        def renumbered(x: Any) -> Any:
            if isinstance(x, tuple | list):
                return tuple(map(renumbered, x))
            return replace(x, buffer=order.index(x.buffer)) if isinstance(x, Stack) else x

        buffers = [self._buffers[number] for number in order]
        described = [(shape, dtype.itemsize, dtype.kind == "c") for shape, dtype, _ in buffers]
        native = _native.Recipe(SCALARS[self.dtype], described, renumbered(self.steps))
        dtypes = [own.dtype for own in buffers[:inputs]]
        return Work(native, dtypes, results, pack, [self._buffers[number] for number in temporaries])


@dataclass(frozen=True)
class Stack:
    """Part of each item of a buffer.

    It has the methods of an `Item` that `teamblas.linalg` uses, so each function there is written once for both.
    """

    recipe: Recipe
    buffer: int
    dtype: DType
    axes: tuple[tuple[int, Index], ...]
    """The extent of each, and what a step along it adds to an index into the buffer's item."""
    start: Index = (0, 0, 0)
    conjugated: bool = False
    is_spare: bool = field(default=False, kw_only=True)
    """Whether it was made for one routine, which may therefore overwrite it."""

    @property
    def shape(self) -> Shape:
        return tuple(extent for extent, _ in self.axes)

    @property
    def mT(self) -> Self:
        return replace(self, axes=self.axes[::-1])

    def conj(self) -> Self:
        return replace(self, conjugated=self.conjugated != (self.recipe.dtype.kind == "c"), is_spare=False)

    def __getitem__(self, key: slice | tuple[slice | None, ...]) -> Self:
        axes, start, remaining = [], np.array(self.start), list(self.axes)
        for part in key if isinstance(key, tuple) else (key,):
            if part is None:
                axes.append((1, (0, 0, 0)))
                continue
            extent, step = remaining.pop(0)
            kept = range(extent)[part]
            start += kept.start * np.array(step)
            axes.append((len(kept), step))
        return replace(self, axes=(*axes, *remaining), start=tuple(start.tolist()), is_spare=False)

    def copy(self, dtype: DType | None = None) -> "Stack":
        """Gives a spare copy, in the recipe's type unless another is named."""
        copy = self.recipe.buffer(self.shape, dtype)
        self.recipe.copy(self, copy)
        return replace(copy, is_spare=True)

    def __add__(self, other: "Stack") -> "Stack":
        total = self if self.is_spare else self.copy()
        self.recipe.run("axpy", x=other, y=total, alpha=1.0)
        return total

    def __matmul__(self, other: "Stack") -> "Stack":
        if self.shape[-1] != other.shape[0]:
            raise ValueError(f"matmul: items of shapes {self.shape} and {other.shape} have a mismatch in size")
        product = self.recipe.buffer(self.shape[:-1] + other.shape[1:])
        a, c = (self, product) if len(self.axes) == 2 else (self[None, :], product[(None,)])
        self.recipe.run("matmul", a=a, b=other, c=c, alpha=1.0, beta=0.0)
        return product

    def _integrate(self, weights: "Stack", b: "Stack") -> "Stack":
        c = self.recipe.buffer((self.shape[0], b.shape[0]))
        self.recipe.run("integrate", a=self, b=b, c=c, weights=weights, alpha=1.0, beta=0.0)
        return c

    def _step(self, name: str, *others: "Stack | float", options: Sequence[str] = ()) -> list["Stack"]:
        """Records a solver on copies of what it would overwrite, and gives what its step of a chain gives."""
        recipe, routine = self.recipe, _native.Routine(name, options)
        operands = dict(zip(routine.inputs, (self, *others), strict=True))
        given = [operands.get(own, 1.0) for own, _, _ in routine.operands]
        shapes = routine.fit([x.shape if isinstance(x, Stack) else () for x in given])
        types = {"Scalars": recipe.dtype, "Reals": np.finfo(recipe.dtype).dtype, "Pivots": PIVOTS}
        results = []
        for (own, usage, content), x, shape in zip(routine.operands, given, shapes, strict=True):
            if usage == "Write":
                x = recipe.buffer(shape, types[content])
            elif usage == "Update" and isinstance(x, Stack) and not (x.is_spare and x.shape == tuple(shape)):
                x, original = recipe.buffer(shape), x
                x[original.shape[0] :]._clear()
                recipe.copy(original, x[: original.shape[0]])
            operands[own] = x
            if usage in ("Write", "Update") and isinstance(x, Stack):
                results.append(replace(x, is_spare=False))
        recipe.solves |= name not in ("dot", "norm")
        recipe.steps.append((routine, [operands[own] for own, _, _ in routine.operands]))
        if name in ("least_squares", "least_norm"):
            return [results[1][: self.shape[1]], *results[2:]]
        return results[2:] if name == "solve" else results

    def _clear(self) -> None:
        if all(self.shape):
            self.recipe.run("fill", x=self, value=0.0)

    def _eye(self, rows: int, cols: int) -> "Stack":
        eye = self.recipe.buffer((rows, cols))
        eye._clear()
        self.recipe.run("fill", x=replace(eye, axes=((min(rows, cols), (1, 1, 0)),)), value=1.0)
        return replace(eye, is_spare=True)

    def _triangle(self, upper: bool, strict: bool = False) -> "Stack":
        """Gives one triangle, with zeros elsewhere. A strict one has them on its diagonal too."""
        copy = self.copy()
        unwanted = (copy if upper else copy.mT)[0 if strict else 1 :]
        side = min(unwanted.shape)
        if side and not self.recipe.is_gpu:
            self.recipe.steps.append(unwanted)
        elif side:
            # With no terms and beta = 0, a rank-k update clears a triangle, whatever that held.
            square = unwanted[:side, :side]
            self.recipe.run("syrk", "Symmetric", "Lower", alpha=0.0, a=square[:, :0], beta=0.0, c=square)
            unwanted[side:]._clear()
        return copy

    def _beside(self, other: "Stack") -> "Stack":
        rows, cols = self.shape
        both = self.recipe.buffer((rows, cols + other.shape[1]))
        self.recipe.copy(self, both[:, :cols])
        self.recipe.copy(other, both[:, cols:])
        return both
