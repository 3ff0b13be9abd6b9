"""The change in a rate, split into a rate effect and a mix effect for each dimension."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Floats, Ints, unique_inverse
from xlfuncs.core.decomposition import shapley
from xlfuncs.core.decomposition.noise import zero_noise
from xlfuncs.core.decomposition.table import Change
from xlfuncs.core.errors import DomainError, InputError, require
from xlfuncs.core.labels import Labels, label_text
from xlfuncs.core.reporting.rows import LabelColumn, Rows

# Cells times marginal tables times dimensions: a few seconds.
MAX_CROSS_TABLE_WORK = 100_000_000
MAX_DIMENSIONS = 10


class RateBridgeTotal(NamedTuple):
    effect: str
    contribution: float
    share: float
    base: float
    current: float


@dataclass(frozen=True)
class RateBridge:
    """The rate effect, then a mix effect for each dimension. `base` and `current` are overall."""

    effect: list[str]
    contribution: Floats
    base: float
    current: float
    change: float

    @property
    def share(self) -> Floats:
        return self.contribution / (self.change or math.nan)

    @property
    def total(self) -> RateBridgeTotal:
        share = self.change / (self.change or math.nan)
        return RateBridgeTotal("Total", self.change, share, self.base, self.current)


@np.errstate(all="ignore")
def rate_bridge(
    base: ArrayLike,
    current: ArrayLike,
    dimensions: Mapping[str, LabelColumn],
    numerator: ArrayLike,
    denominator: ArrayLike | None = None,
) -> RateBridge:
    """Split the change in a ratio of sums over a cross-table of several dimensions.

    A cell that is empty in one period takes its rate from the other, so its change is all mix.
    If there are empty cells, mix is valued at how far a cell's rate is from the overall one.

    Args:
        base, current: True for the rows of each period.
        dimensions: A column of labels for each dimension, by name.
        numerator: The column to sum.
        denominator: The column to divide by. The number of rows by default.

    References:
        Das Gupta (1993), Standardization and Decomposition of Rates: A User's Manual, chapter 5.

    Example:
        >>> now = np.array([False, False, True, True])
        >>> users = {"user": ["new", "old", "new", "old"]}
        >>> found = rate_bridge(~now, now, users, [63, 3, 8, 36], [90, 10, 10, 90])
        >>> found.effect, found.contribution.round(2).tolist()
        (['Rate', 'user mix'], [0.1, -0.32])
    """
    if not dimensions:
        raise InputError("dimensions is empty; name at least one column.")
    require(
        len(dimensions) <= MAX_DIMENSIONS,
        f"dimensions has over {MAX_DIMENSIONS} columns, the limit; name fewer.",
    )
    rows = Rows(base, current)
    labels = [rows.labels(name, column) for name, column in dimensions.items()]
    cell, cells = np.zeros(len(labels[0].codes), np.intp), 1
    for each in labels:
        cell, cells = _crossed(cell, each.codes, len(each.names))
    require(
        (cells * len(labels) << len(labels)) <= MAX_CROSS_TABLE_WORK,
        f"dimensions makes {cells:,} cells, too many to work out in ten seconds; name fewer or "
        "coarser columns.",
    )
    a_row = np.empty(cells, np.intp)
    a_row[cell] = np.arange(len(cell))
    labels = [Labels(each.codes[a_row], each.names) for each in labels]
    above = rows.sums(cell, cells, rows.numbers("numerator", numerator))
    sizes = _sizes(rows, cell, cells, denominator, dict(zip(dimensions, labels, strict=True)))
    totals = sizes.sum(axis=1, keepdims=True)
    change = Change.of_sums(*(above / totals))
    rates = np.nan_to_num(_filled(np.where(sizes > 0, above / sizes, np.nan)))
    if not sizes.all() or cells < math.prod(len(np.unique(each.codes)) for each in labels):
        # Das Gupta's factors nearly cancel over a full table. Over a sparse one they do not, and
        # would show mix effects even if all rates were equal, unless the rates are centred.
        rates -= (change.base + change.current) / 2
    # The mean rate is one more factor, which does not move.
    blocks = [
        np.vstack([side, rates.mean(axis=0)]).T for side in _composition(sizes / totals, labels)
    ]
    mix = shapley(blocks[0], blocks[1]).contribution[:-1]
    # As the remainder, the rate effect also takes a numerator that has no denominator.
    parts = zero_noise(np.append(change.amount - mix.sum(), mix), 16 * change.scale)
    effects = ["Rate", *(f"{name} mix" for name in dimensions)]
    return RateBridge(effects, parts, change.base, change.current, change.amount)


def _sizes(
    rows: Rows, cell: Ints, cells: int, denominator: ArrayLike | None, labels: Mapping[str, Labels]
) -> Floats:
    if denominator is None:
        return rows.sums(cell, cells)
    column = rows.numbers("denominator", denominator)
    sizes = zero_noise(rows.sums(cell, cells, column), rows.sums(cell, cells, abs(column)))
    if (sizes < 0).any():
        period, at = np.argwhere(sizes < 0)[0].tolist()
        where = (
            f"{name}={label_text(each.names[each.codes[at]])}" for name, each in labels.items()
        )
        raise DomainError(
            f"denominator adds up to less than 0 for {' & '.join(where)} in "
            f"{('base', 'current')[period]}; leave out the returns, or name coarser dimensions."
        )
    require(
        sizes.any(axis=1).all(),
        "denominator must add up to more than 0 in both periods; check that column.",
    )
    return sizes


def _composition(shares: Floats, dimensions: Sequence[Labels]) -> Floats:
    """Each cell's share as a product of one factor per dimension: by period, dimension and cell.

    A dimension's factor is the geometric mean, over all orders of the dimensions, of the share that
    its member has among the cells that agree with it on the dimensions before it.
    """
    count = len(dimensions)
    factors = np.ones((2, count, shares.shape[1]))

    def marginal(group: Ints) -> Floats:
        return np.array([np.bincount(group, side)[group] for side in shares])

    def visit(chosen: tuple[int, ...], group: Ints) -> None:
        within = marginal(group)
        weight = 1 / (count * math.comb(count - 1, len(chosen)))
        for place in set(range(count)).difference(chosen):
            finer, _ = _crossed(group, dimensions[place].codes, len(dimensions[place].names))
            # Within a group that is empty in one period, the shares are those of the other.
            factors[:, place] *= np.nan_to_num(_filled(marginal(finer) / within)) ** weight
            if len(chosen) < count - 1 and place > max(chosen, default=-1):
                visit((*chosen, place), finer)

    visit((), np.zeros(shares.shape[1], np.intp))
    return factors


def _filled(periods: Floats) -> Floats:
    return np.where(np.isnan(periods), periods[::-1], periods)


def _crossed(group: Ints, codes: Ints, width: int) -> tuple[Ints, int]:
    """A number for each pair of a group and a code that occurs, and how many there are."""
    found, places = unique_inverse(group * width + codes)
    return places, len(found)
