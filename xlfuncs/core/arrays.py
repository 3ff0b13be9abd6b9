"""The array types that the core is written in, and an array's different values."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]

# One number or an array of them. Functions of these work element by element and broadcast.
Values: TypeAlias = float | Floats
Truths: TypeAlias = bool | np.bool_ | Bools

_Number = TypeVar("_Number", bound=np.number[Any])
# Marking numbers in a table beats sorting them while it has at most so many places for each.
_SPARSEST = 16
_LARGEST_WHOLE = 2**53
# For each row that is wanted, so many are tried before all the others.
_LOOKED_AHEAD = 16


def first_rows(rows: Bools, count: int) -> Ints:
    """The places of the first so many that are true, without a list of all the others."""
    start = int(rows.argmax()) if len(rows) else 0
    found = np.flatnonzero(rows[start : start + _LOOKED_AHEAD * count])
    if len(found) < count:
        found = np.flatnonzero(rows[start:])
    return start + found[:count]


def first_places(codes: Ints, size: int) -> Ints:
    """Where each code that occurs is first found. The codes lie below `size`."""
    first = np.full(size, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first[first < len(codes)]


def unique_values(values: NDArray[_Number]) -> NDArray[_Number]:
    """The different values, in order."""
    if (steps := _steps_from_least(values)) is None:
        return np.unique(values)
    return np.asarray(_occurring(steps) + values.min(), values.dtype)


def unique_inverse(values: NDArray[_Number]) -> tuple[NDArray[_Number], Ints]:
    """The different values in order, and each value's place among them."""
    if (steps := _steps_from_least(values)) is None:
        return np.unique(values, return_inverse=True)
    found = _occurring(steps)
    places = np.empty(found[-1] + 1, np.intp)
    places[found] = np.arange(len(found))
    return np.asarray(found + values.min(), values.dtype), places.take(steps)


def _steps_from_least(values: NDArray[Any]) -> Ints | None:
    """For whole numbers that lie close together, as codes, dates and many ids do."""
    if not len(values):
        return None
    least, most = values.min().item(), values.max().item()
    if not (abs(least) < _LARGEST_WHOLE and most - least < _SPARSEST * len(values)):
        return None
    whole = values.astype(np.int64, copy=False)
    if whole is not values and (whole != values).any():
        return None
    return (whole - int(least)).astype(np.intp, copy=False)


def _occurring(steps: Ints) -> Ints:
    occurs = np.zeros(steps.max() + 1, bool)
    occurs[steps] = True
    return np.flatnonzero(occurs)
