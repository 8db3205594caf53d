"""NumPy's ufuncs for items."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._item import Item, chain_of

_LARGEST_REPEATED_POWER = 16
"""Repeated multiplication loses about a digit by here, which the general power does not."""


def step(name: str) -> Callable[..., Item]:
    return lambda *operands: chain_of(operands)._record(name, operands)[0]


where, equal, less, floor = step("select"), step("equal"), step("less"), step("floor")


def erf(x: Any) -> Item:
    """Gives the error function of each entry of an item."""
    return step("erf")(x)


def mul_add(x: Any, factor: Any, addend: Any) -> Item:
    """Gives `x * factor + addend` for items, rounded once. Written with operators, it rounds twice."""
    return step("mul_add")(x, factor, addend)


def take(table: Any, index: Any, axis: int = 0) -> Item:
    """Gives the entries of a table along one axis at the places that an item names.

    It is `table[index]` for a table that may be a list or a NumPy array, such as a constant for each material. An index
    that is not a whole number within the axis fails its item.
    """
    x = chain_of([table, index])._lift(table)
    return x._make("take", index, integers=[normalize_axis_index(axis, x.ndim)])


def _power(x: Any, exponent: Any) -> Item:
    if isinstance(x, Item) and isinstance(exponent, int | float | np.integer | np.floating):
        is_repeated = abs(float(exponent)) <= _LARGEST_REPEATED_POWER or x.dtype.kind == "c"
        if is_repeated and float(exponent).is_integer():
            return x._make("powi", integers=[int(exponent)])
        if exponent == 0.5:
            return x._make("sqrt")
    return step("powf")(x, exponent)


def _truth(x: Any) -> Item:
    return where(x, 1, 0)


def _of_both(function: Callable[[Item, Item], Any]) -> Callable[[Any, Any], Any]:
    """Makes items of both operands first, so that no step of the function is left with two numbers."""
    return lambda x, y: function(*map(chain_of([x, y])._lift, (x, y)))


def _hypot(x: Item, y: Item) -> Item:
    both = x._chain._record("stack", [x, y], [max(x.ndim, y.ndim)])[0]
    return both[..., None]._make("norm")


_RENAMED = {
    "negative": "negate",
    "absolute": "abs",
    "fabs": "abs",
    "conjugate": "conj",
    "minimum": "min",
    "maximum": "max",
    "less_equal": "less_or_equal",
    "expm1": "exp_m1",
    "log": "ln",
    "log1p": "ln_1p",
} | {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}

_ALIKE = "add subtract multiply divide equal less sqrt cbrt floor exp erf sin cos tan sinh cosh tanh".split()

_LOGICAL: dict[str, Callable[..., Any]] = {
    "and": _of_both(lambda x, y: where(x, _truth(y), 0)),
    "or": _of_both(lambda x, y: where(x, 1, _truth(y))),
    "xor": _of_both(lambda x, y: where(x, equal(y, 0), _truth(y))),
}

UFUNCS: dict[str, Callable[..., Any]] = {
    **{name: step(name) for name in _ALIKE},
    **{name: step(own) for name, own in _RENAMED.items()},
    **{f"{kind}_{name}": own for kind in ("logical", "bitwise") for name, own in _LOGICAL.items()},
    "logical_not": lambda x: equal(x, 0),
    "invert": lambda x: equal(x, 0),
    "positive": lambda x: x,
    "greater": lambda x, y: less(y, x),
    "greater_equal": lambda x, y: step("less_or_equal")(y, x),
    "not_equal": lambda x, y: equal(equal(x, y), 0),
    "isnan": lambda x: x != x,
    "isfinite": lambda x: (x.real * 0 == 0) & (x.imag * 0 == 0),
    "isinf": lambda x: (abs(x.real) == math.inf) | (abs(x.imag) == math.inf),
    "power": _power,
    "float_power": _power,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "sign": lambda x: where(x, step("signum")(x), 0),
    "ceil": lambda x: -floor(-x),
    "trunc": lambda x: where(x < 0, -floor(-x), floor(x)),
    "exp2": lambda x: step("powf")(2, x),
    "log2": lambda x: step("ln")(x) / math.log(2),
    "log10": lambda x: step("ln")(x) / math.log(10),
    "hypot": _of_both(_hypot),
    "deg2rad": lambda x: x * (math.pi / 180),
    "rad2deg": lambda x: x * (180 / math.pi),
}
