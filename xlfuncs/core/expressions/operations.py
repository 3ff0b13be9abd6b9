"""What a model's operators and functions do to arrays, and to small changes in them.

A result that is not finite stands for an Excel error, and spreads as one would.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from xlfuncs.core.expressions.syntax import COMPARISONS

# A numpy number or array.
Operand: TypeAlias = Any

# Excel compares numbers to 15 digits, so 0.1+0.2=0.3 holds.
_EQUAL_WITHIN = 1e-15


class ModelOperation(NamedTuple):
    value: Callable[..., Operand]
    # The one-sided derivative, from the result, the operands, and then the operands' slopes.
    slope: Callable[..., Operand]


def _propagate_errors(result: Operand, *operands: Operand) -> Operand:
    """For operations that would hide an error, as 1/(1/0) and MIN(1/0, 1) do."""
    for operand in operands:
        finite = np.isfinite(operand)
        if not finite.all():
            result = np.where(finite, result, np.nan)
    return result


def _times(rate: Operand, slope: Operand) -> Operand:
    """What stands still adds nothing, even at an infinite rate."""
    return np.where(slope == 0, 0.0, rate * slope)


def _power(a: Operand, b: Operand) -> Operand:
    result = _propagate_errors(a**b, a, b)
    return np.where((a == 0) & (b == 0), np.nan, result) if (b == 0).any() else result


def _power_slope(result: Operand, a: Operand, b: Operand, da: Operand, db: Operand) -> Operand:
    return _times(b * a ** (b - 1), da) + _times(_times(np.log(a), result), db)


def _extreme(pick: np.ufunc) -> ModelOperation:
    return ModelOperation(
        lambda a, b: _propagate_errors(pick(a, b), a, b),
        lambda result, a, b, da, db: np.where(a == b, pick(da, db), np.where(result == a, da, db)),
    )


def _comparison(holds: np.ufunc) -> ModelOperation:
    def compare(a: Operand, b: Operand) -> Operand:
        gap = np.where(abs(a - b) <= _EQUAL_WITHIN * abs(a), 0.0, a - b)
        return _propagate_errors(holds(gap, 0).astype(float), a, b)

    return ModelOperation(compare, lambda *_: np.float64(0))


_TESTS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)

OPERATIONS: dict[str, ModelOperation] = {
    "+": ModelOperation(operator.add, lambda _, a, b, da, db: da + db),
    "-": ModelOperation(operator.sub, lambda _, a, b, da, db: da - db),
    "*": ModelOperation(operator.mul, lambda _, a, b, da, db: _times(b, da) + _times(a, db)),
    "/": ModelOperation(
        lambda a, b: _propagate_errors(a / b, b),
        lambda result, a, b, da, db: (da - result * db) / b,
    ),
    "^": ModelOperation(_power, _power_slope),
    "NEG": ModelOperation(operator.neg, lambda _, a, da: -da),
    "ABS": ModelOperation(abs, lambda _, a, da: np.where(a == 0, abs(da), np.sign(a) * da)),
    "LN": ModelOperation(np.log, lambda _, a, da: da / a),
    "EXP": ModelOperation(
        lambda a: _propagate_errors(np.exp(a), a), lambda result, a, da: result * da
    ),
    "SQRT": ModelOperation(np.sqrt, lambda result, a, da: _times(0.5 / result, da)),
    "MIN": _extreme(np.minimum),
    "MAX": _extreme(np.maximum),
    # Only the branch that counts can spoil the result.
    "IF": ModelOperation(
        lambda test, a, b: _propagate_errors(np.where(test != 0, a, b), test),
        lambda _, test, a, b, dtest, da, db: np.where(test != 0, da, db),
    ),
    **dict(zip(COMPARISONS, map(_comparison, _TESTS), strict=True)),
}
