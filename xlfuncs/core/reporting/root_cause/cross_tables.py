"""Every segment of up to three conditions whose cells add up to at least a given amount."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from xlfuncs.core.arrays import Floats, Ints, unique_inverse
from xlfuncs.core.errors import require
from xlfuncs.core.labels import Labels

MAX_CONDITIONS = 3
# What a cross-table costs, in nanoseconds on a modest laptop, for the limit of ten seconds.
_TABLE_COST, _CELL_COST, _SORTED_CELL_COST = 100_000, 12, 100
_MAX_COST = 10**10

# The code of a member for each dimension that has a condition, by the dimension's place.
Segment: TypeAlias = dict[int, int]


@dataclass(frozen=True)
class CrossTable:
    """The segments of one choice of dimensions that reach the amount."""

    places: Sequence[int]
    group: Ints  # of each cell
    groups: Ints  # of each segment
    codes: Ints  # a row for each segment, and a column for each of `places`
    sums: Floats

    def sum(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.group, values)[self.groups], dtype=float)

    def segment(self, index: int) -> Segment:
        return dict(zip(self.places, self.codes[index].tolist(), strict=True))


def cross_tables(
    dimensions: Sequence[Labels], values: Floats, least: float, passes: int
) -> Iterator[CrossTable]:
    """The simplest first. `passes` is how often the caller may ask, for the limit on time."""
    # No part of a member sums to more than its positive cells, which rules out most long tails.
    # Those members share the code 0.
    positive = np.maximum(values, 0)
    members: dict[int, Ints] = {}
    codes: dict[int, Ints] = {}
    for place, labels in enumerate(dimensions):
        possible = np.bincount(labels.codes, positive) >= least
        if possible.any():
            members[place] = np.append(-1, np.flatnonzero(possible))
            codes[place] = np.where(possible, np.cumsum(possible), 0)[labels.codes]
    _require_quick(list(map(len, members.values())), len(values), passes)
    for places in _choices(list(members)):
        group, shape = codes[places[0]], [len(members[place]) for place in places]
        for place in places[1:]:
            group = group * len(members[place])
            group += codes[place]
        keys = None
        if _is_sparse(shape, len(values)):
            keys, group = unique_inverse(group)
        sums = np.asarray(np.bincount(group, values), dtype=float)
        groups = np.flatnonzero(sums >= least)
        indices = np.unravel_index(groups if keys is None else keys[groups], shape)
        found = np.transpose([members[at][each] for at, each in zip(places, indices, strict=True)])
        named = (found >= 0).all(axis=1)
        if named.any():
            yield CrossTable(places, group, groups[named], found[named], sums[groups[named]])


def _choices(items: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for conditions in range(1, MAX_CONDITIONS + 1):
        yield from itertools.combinations(items, conditions)


def _is_sparse(shape: Sequence[int], cells: int) -> bool:
    return math.prod(shape) > 4 * cells


def _require_quick(counts: Sequence[int], cells: int, passes: int) -> None:
    costs = (
        _TABLE_COST + cells * (_SORTED_CELL_COST if _is_sparse(shape, cells) else _CELL_COST)
        for shape in _choices(counts)
    )
    require(
        all(passes * cost <= _MAX_COST for cost in itertools.accumulate(costs)),
        "dimensions has too many combinations to search in ten seconds; name fewer columns, "
        'lower top, or use the method "adtributor".',
    )
