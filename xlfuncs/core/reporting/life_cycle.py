"""Which items are new or discontinued, and which only sell now and then."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Bools, Ints, unique_values
from xlfuncs.core.labels import Labels
from xlfuncs.core.reporting.rows import Rows

# An item that sold in this many periods running and never missed one is a steady seller.
_STEADY = 6


class _Lives(NamedTuple):
    """An entry for each item."""

    first: Ints  # the period in which it first sold
    last: Ints
    may_return: Bools


@dataclass(frozen=True)
class History:
    """When each item has sold. One history serves every comparison of the same rows."""

    periods: Ints  # of each row; -1 for one such as a budget's
    items: Labels
    sales: Bools  # the rows that have an item, a period and any units or revenue

    @classmethod
    def of(
        cls,
        periods: "ArrayLike | Self",
        items: Labels,
        quantity: ArrayLike | None,
        revenue: ArrayLike,
    ) -> Self:
        if isinstance(periods, cls):
            return periods
        places, active = np.asarray(periods, np.intp), np.asarray(revenue) != 0
        if quantity is not None:
            active |= abs(np.asarray(quantity)) > 0
        return cls(places, items, (places >= 0) & active & items.filled)

    def confirmed(self, rows: Rows, new: Bools, gone: Bools) -> tuple[Bools, Bools]:
        """Of the items that sold in only one of two periods, those that are really new or gone."""
        periods = rows.take("history", self.periods)
        base, current = (x[x >= 0] for x in (periods[rows.base], periods[rows.current]))
        if not len(current) or not self.sales.any() or not (new | gone).any():
            return new, gone
        # The entries after the items' own, such as that for a blank, have never sold.
        places = np.minimum(np.arange(len(new)), len(self.items.names))
        first, last, may_return = (each[places] for each in self._lives)
        # Against last year, an item launched since then is new; against budget, one launched now.
        start = min(current.min(), base.max() + 1 if len(base) else self._length)
        return new & (first >= start), gone & (last <= current.max()) & ~may_return

    @cached_property
    def _length(self) -> int:
        return int(self.periods.max(where=self.sales, initial=0)) + 1

    @cached_property
    def _lives(self) -> _Lives:
        length, size = self._length, len(self.items.names) + 1
        keys = self.items.codes.astype(np.int64) * length + self.periods
        item, period = np.divmod(unique_values(keys[self.sales]), length)
        first, last = np.full(size, length), np.full(size, -1)
        first[item[::-1]], last[item] = period[::-1], period

        within = np.diff(item) == 0
        gaps, owners = (np.diff(period) - 1)[within], item[1:][within]
        longest = np.zeros(size, np.intp)
        np.maximum.at(longest, owners, gaps)
        silence = length - 1 - last
        # Of the items that were silent this long, did most come back?
        returned = _at_least(gaps, length)[silence]
        still_silent = _at_least(silence[last >= 0], length)[np.minimum(silence + 1, length)]
        steady = (longest == 0) & (last - first + 1 >= _STEADY)
        return _Lives(first, last, (silence <= longest) | ((returned > still_silent) & ~steady))


def _at_least(values: Ints, length: int) -> Ints:
    """How many of the values are at least 0, 1 and so on to `length`."""
    return np.bincount(values, minlength=length + 1)[::-1].cumsum()[::-1]
