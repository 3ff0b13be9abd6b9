"""Where there is no room for every member, the smallest share one line."""

import numpy as np

from xlfuncs.core.arrays import Ints, unique_values
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import number


def kept_and_pooled(
    ranked: Ints, room: float | None, groups: Ints | None = None
) -> tuple[Ints, Ints]:
    """Of members ranked from the most important, those that get a line each, and the others.

    `room` counts the shared lines too. With `groups`, each member's by its number, every group
    that keeps some members and pools others needs one.
    """
    if room is None or len(ranked) <= room:
        return ranked, ranked[:0]
    group = np.zeros_like(ranked) if groups is None else groups[ranked]
    count = max(int(room), 0)
    while count and count + shared_groups(group[:count], group[count:]) > room:
        count -= 1
    return ranked[:count], ranked[count:]


def shared_groups(kept: Ints, pooled: Ints) -> int:
    """How many groups have both kept and pooled members, from each member's group."""
    return len(np.intersect1d(kept, unique_values(pooled)))


def pooled_label(count: int | None = None) -> str:
    return _("All others") if count is None else _("All others ({count})", count=number(count))
