"""The steps that take functions of items: maps, branches, loops and derivatives.

Such a function is called while the chain is recorded, and not when it runs. It may give one value or a tuple of up
to 32, and may use any other item of the chain. Its own items mean nothing after it returns. At most 24
of them are within each other.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np

from ._item import Item, chain_among, chain_of
from ._types import unpack


class _Results:
    """A user's function as a closure that gives a list, and the way back from such a list to what it returned."""

    pack: Callable[[Sequence[Any]], Any]

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *items: Item) -> list[Any]:
        values, self.pack = unpack(self._function(*items))
        return values


def _one(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *items: [function(*items)]


def map(function: Callable[..., Any], *items: Any, axes: int = 1) -> Any:
    """Applies a function at every point of some items, which is an entry of their first `axes` axes.

    Those axes broadcast, and come first in the results. The function is recorded once for all points, and within it
    a condition or a loop is each point's own.
    """
    results = _Results(function)
    found = chain_of(items)._record("map", items, [axes], closures=[results])
    return results.pack(found)


def when(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """Gives what `then` returns if the condition holds, and otherwise what `otherwise` does, in the same shapes.

    Unlike with `numpy.where`, only the chosen side can fail the item, and a side that no nearby item takes is skipped.
    """
    if not isinstance(condition, Item):
        return then() if condition else otherwise()
    results = _Results(then)
    found = condition._chain._record("when", [condition], closures=[results, _Results(otherwise)])
    return results.pack(found)


def require(condition: Any, message: str) -> None:
    """Fails each item in which an entry of the condition does not hold. The other items are spared."""
    if isinstance(condition, Item):
        condition._chain._record("require", [condition], texts=[message])
    elif not np.all(condition):
        raise ValueError(message)


def iterate(round: Callable[..., tuple[Any, Any]], start: Any, rounds: int, message: str) -> Any:
    """Repeats `round` on a state, which is one value or a tuple, and gives the last state.

    `round` takes the state's values, and returns the next state and whether to go on. An item that would need more
    than so many `rounds` fails with the message. A loop has no derivative, but `root` has.
    """
    state, pack = unpack(start)

    def closure(*items: Item) -> list[Any]:
        returned = round(*items)
        if not isinstance(returned, tuple) or len(returned) != 2:
            raise TypeError("expected a round that returns the next state and whether to go on")
        values, _ = unpack(returned[0])
        if len(values) != len(state):
            raise ValueError(f"expected a next state of {len(state)} values, found {len(values)}")
        return [returned[1], *values]

    return pack(chain_of(state)._record("iterate", state, [rounds], [message], [closure]))


def root(residual: Callable[[Item], Any], guess: Any, tolerance: Any, rounds: int, message: str) -> Item:
    """Gives the x near `guess` at which `residual(x)` is 0, by Newton's method on at most 12 unknowns.

    It stops when no entry of the residual is larger than `tolerance`. An item that needs more than so many `rounds`
    fails with the message. The root's derivatives come from the implicit function theorem.
    """
    operands = [guess, tolerance]
    return chain_of(operands)._record("root", operands, [rounds], [message], [_one(residual)])[0]


def map_eigenvalues(function: Callable[[Item], Any], matrix: Any) -> Item:
    """Gives the matrix with the eigenvectors of a symmetric one, and with `function` of each of its eigenvalues.

    Unlike those through `eigh`, its derivatives are right where eigenvalues are equal, as in an undeformed solid.
    """
    return chain_of(matrix)._record("map_eigenvalues", [matrix], closures=[_one(function)])[0]


def frozen(value: Any) -> Any:
    """Gives the same value, which derivatives take to be a constant."""
    chain = chain_among(value)
    return value if chain is None else chain._record("frozen", [value])[0]


def _by_first_argument(derivative: Callable[..., Any], function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def derived(first: Any, /, *others: Any, **keywords: Any) -> Any:
        return derivative(lambda x: function(x, *others, **keywords), first)

    return derived


@overload
def gradient(function: Callable[..., Any]) -> Callable[..., Any]: ...
@overload
def gradient(function: Callable[..., Any], at: Any) -> Any: ...
def gradient(function: Callable[..., Any], at: Any = None) -> Any:
    """Gives the derivative of the number that `function` returns by each entry of `at`, for a few times its cost.

    `at` is the function's argument, or a tuple of them, and the result has the same shapes. Without `at`, it gives
    the function that finds the gradient by its first argument. Derivatives are exact but for rounding, and nest.
    """
    if at is None:
        return _by_first_argument(gradient, function)
    items, pack = unpack(at)
    return pack(chain_of(items)._record("gradient", items, closures=[_one(function)]))


@overload
def jacobian(function: Callable[..., Any]) -> Callable[..., Any]: ...
@overload
def jacobian(function: Callable[..., Any], at: Any) -> Item: ...
def jacobian(function: Callable[..., Any], at: Any = None) -> Any:
    """Gives the derivative of each entry that `function` returns by each entry of `at`, which should be small.

    It has the axes of the result, and then those of `at`. Without `at`, it gives a function as `gradient` does.
    """
    if at is None:
        return _by_first_argument(jacobian, function)
    return chain_of(at)._record("jacobian", [at], closures=[_one(function)])[0]


def tangent(function: Callable[..., Any], at: Any, direction: Any) -> Any:
    """Gives the rate at which the results of `function` change as its arguments move from `at` along `direction`.

    That is the product of the Jacobian with the direction, for a few times the cost of the function.
    """
    (items, _), (directions, _), results = unpack(at), unpack(direction), _Results(function)
    if len(items) != len(directions):
        raise ValueError(f"expected a direction for each of {len(items)} arguments, found {len(directions)}")
    found = chain_of([items, directions])._record("tangent", items + directions, closures=[results])
    return results.pack(found)
