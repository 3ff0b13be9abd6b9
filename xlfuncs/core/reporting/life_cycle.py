"""Which items are new or discontinued, and which only sell now and then."""

import numpy as np

from xlfuncs.core.arrays import Bools, Ints, unique_values

# An item that sold in this many periods running and never missed one is a steady seller.
_STEADY = 6


def new_and_discontinued(
    sold: Bools, items: Ints, periods: Ints, base: Ints, current: Ints
) -> tuple[Bools, Bools]:
    """Two flags for each item. `sold` says whether it is active in the base and current periods.

    `items` and `periods` are those of all the active rows of the history, and `base` and `current`
    are the periods of each side's rows in it; a budget has none.
    """
    new, gone = sold[1] & ~sold[0], sold[0] & ~sold[1]
    if not len(current) or not len(items) or not (new | gone).any():
        return new, gone
    length = int(periods.max()) + 1
    item, period = np.divmod(unique_values(items.astype(np.int64) * length + periods), length)
    first, last = np.full(len(new), length), np.full(len(new), -1)
    first[item[::-1]], last[item] = period[::-1], period
    # Against last year, an item launched since then is new; against budget, one launched now.
    start = min(current.min(), base.max() + 1 if len(base) else length)
    new &= first >= start

    within = np.diff(item) == 0
    gaps, owners = (np.diff(period) - 1)[within], item[1:][within]
    longest = np.zeros(len(new), np.intp)
    np.maximum.at(longest, owners, gaps)
    silence = length - 1 - last
    # Of the items that were silent this long, did most come back?
    returned = _at_least(gaps, length)[silence]
    still_silent = _at_least(silence[last >= 0], length)[np.minimum(silence + 1, length)]
    steady = (longest == 0) & (last - first + 1 >= _STEADY)
    may_return = (silence <= longest) | ((returned > still_silent) & ~steady)
    return new, gone & (last <= current.max()) & ~may_return


def _at_least(values: Ints, length: int) -> Ints:
    """How many of the values are at least 0, 1 and so on to `length`."""
    return np.bincount(values, minlength=length + 1)[::-1].cumsum()[::-1]
