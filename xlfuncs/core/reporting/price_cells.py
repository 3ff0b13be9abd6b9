"""An item within a group, which is the level at which price is measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.labels import Labels
from xlfuncs.core.reporting.rows import quotient


def combine(columns: Sequence[tuple[Ints, int]]) -> tuple[Ints, int]:
    """A code for each combination of several columns' codes, and how many codes there can be."""
    codes, size = columns[0]
    for more, count in columns[1:]:
        codes, size = codes.astype(np.int64) * count + more, size * count
        if size > len(codes):
            found, codes = unique_inverse(codes)
            size = len(found)
    return codes, size


def coded(labels: Labels) -> tuple[Ints, int]:
    return labels.codes, len(labels.names)


def owner_of(codes: Ints, size: int, owners: Ints) -> Ints:
    """For each code, the owner that all its rows share; 0 for a code with no rows."""
    found = np.zeros(size, np.intp)
    found[codes] = owners
    return found


def sum_by(codes: Ints, size: int, values: Floats) -> Floats:
    """Sums of the base and of the current row of `values`."""
    return np.array([np.bincount(codes, period, size) for period in values])


@dataclass(frozen=True)
class PriceCells:
    """An entry for each item in each group. Arrays of amounts have a row for each period."""

    item: Ints
    group: Ints
    units: Floats
    sold: Bools  # whether the net quantity is positive

    def base_prices(self, amount: Floats) -> Floats:
        """What a unit of each cell cost in the base period, or would have.

        A cell with no base sales moves as its item typically does in the groups with both periods.
        If there are none, it starts from the item's base price at the group's usual level. An
        item with no base sales has no change in price.
        """
        items, groups = int(self.item.max()) + 1, int(self.group.max()) + 1
        units, amount = self.units * self.sold, amount * self.sold
        before, after = quotient(amount, units)
        if not (self.sold[1] & ~self.sold[0]).any():
            return np.asarray(before)
        matched = self.sold.all(axis=0)
        average = quotient(*sum_by(self.item, items, np.array([amount[0], units[0]])))[self.item]
        level = quotient(*sum_by(self.group, groups, np.array([amount[0], average * units[0]])))
        usual = average * np.where(level > 0, level, 1)[self.group]
        in_base = np.bincount(self.item, self.sold[0], items)[self.item] > 0
        has_match = np.bincount(self.item, matched, items)[self.item] > 0
        moved = np.flatnonzero(matched & (before * after > 0))
        index = _median_ratio(self.item[moved], items, before[moved] / after[moved])[self.item]
        cases, prices = [self.sold[0], has_match, in_base], [before, after * index, usual]
        return np.asarray(np.select(cases, prices, after))


def _median_ratio(codes: Ints, size: int, ratios: Floats) -> Floats:
    """Each code's median, so that one group's odd price is not taken for a general change.

    Between two middle ratios it is the value nearest to 1, and it is 1 for a code with none.
    """
    ratios = np.append(ratios[np.lexsort((ratios, codes))], 1)
    counts = np.bincount(codes, minlength=size)
    starts = counts.cumsum() - counts
    low, high = (np.where(counts > 0, starts + at, -1) for at in ((counts - 1) // 2, counts // 2))
    return np.asarray(np.clip(1, ratios[low], ratios[high]))
