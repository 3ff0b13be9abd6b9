"""The rows of a ledger that fall in the two periods, and sums over them."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.errors import InputError, require
from xlfuncs.core.labels import BLANK, Labels, blank_label

LabelColumn: TypeAlias = Labels | Iterable[Hashable]

# A sum this small beside its terms is what rounding left of a zero.
NOISE = 1e-12


class Rows:
    """The base period's rows, then the current period's. A row may be in both."""

    def __init__(self, base: ArrayLike, current: ArrayLike) -> None:
        self._length = np.size(base)
        masks = {"base": np.asarray(base), "current": np.asarray(current)}
        for name, mask in masks.items():
            if mask.dtype != bool or mask.shape != (self._length,) or not mask.any():
                raise InputError(f"{name} must be true or false for each row, and true for some.")
        found = [np.flatnonzero(mask) for mask in masks.values()]
        self._index = np.concatenate(found)
        self.base = slice(len(found[0]))
        self.current = slice(len(found[0]), None)

    def numbers(self, name: str, column: ArrayLike, blanks: bool = False) -> Floats:
        values: Floats = self.take(name, np.asarray(column, dtype=float))
        largest = np.fmax if blanks else np.maximum  # the first passes over NaN
        size = largest(largest.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        require(size <= 1e100, f"{name} must hold numbers below 1E+100; check that column.")
        return values

    def labels(self, name: str, column: LabelColumn) -> Labels:
        """Here a blank is a label too: the last one, named as a pivot table names it."""
        labels = Labels.of(column)
        codes = self.take(name, labels.codes)
        codes[codes == BLANK] = len(labels.names)
        return Labels(codes, [*labels.names, blank_label()])

    def sums(self, codes: Ints, size: int, values: Floats | None = None) -> Floats:
        """The sum or count for each code: a row for the base, and one for the current period."""
        sums = np.zeros((2, size))
        for own, side in zip(sums, (self.base, self.current), strict=True):
            np.add.at(own, codes[side], 1.0 if values is None else values[side])
        return sums

    def money(self, codes: Ints, size: int, values: Floats) -> Floats:
        """As `sums`, to the cent."""
        sides = (self.base, self.current)
        return np.array([exact_sums(codes[side], size, values[side]) for side in sides])

    def take(self, name: str, column: NDArray[Any]) -> NDArray[Any]:
        if column.shape != (self._length,):
            raise InputError(f"{name} must have one entry for each of the {self._length:,} rows.")
        return column.take(self._index)


def exact_sums(codes: Ints, size: int, values: Floats) -> Floats:
    """Sums by code that hold to the cent over a million rows, as whole numbers add up exactly."""
    # As the two parts of a complex number, both are added up in one pass.
    parts, sums = np.empty(len(values), complex), np.zeros(size, complex)
    np.rint(values, out=parts.real)
    np.subtract(values, parts.real, out=parts.imag)
    np.add.at(sums, codes, parts)
    return np.asarray(sums.real + sums.imag)


def quotient(numerator: NDArray[Any], denominator: NDArray[Any]) -> Floats:
    """Zero where the denominator is."""
    result = np.zeros(numerator.shape)
    np.divide(numerator, denominator, out=result, where=denominator != 0)
    return result
