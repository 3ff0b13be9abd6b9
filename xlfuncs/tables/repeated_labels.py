"""Whether a column's values each come with the same other labels, as scenarios and measures do."""

from collections.abc import Iterable, Mapping
from itertools import combinations

import numpy as np

from xlfuncs.core.arrays import Bools, Ints, unique_inverse
from xlfuncs.core.labels import BLANK, Labels
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.spans import months_of

_MAX_VALUES = 3
# Shares of the shorter and of the longer list of labels that the two must have in common. A budget
# lacks some of the items that sold, and has some that did not.
_OF_SHORTER, _OF_LONGER = 2 / 3, 1 / 2
# Later rows add time but little evidence, so whole months are taken until there are this many.
_ENOUGH_ROWS = 10_000
_ENOUGH_LABELS = 20
_HASH_FACTOR = 6364136223846793005


def repeats_labels(
    column: Labels, index: RowIndex, named: Mapping[str, Labels], others: Iterable[Labels]
) -> bool:
    """Of a column with two or three values. `others` are the other columns that nothing names."""
    if len(column.names) > 2 * _MAX_VALUES:
        return False
    values = np.flatnonzero(np.bincount(column.codes[index.entries] - BLANK)) + BLANK
    if len(values) < 2 or np.count_nonzero(values != BLANK) > _MAX_VALUES:
        return False
    months, others = month_codes(index), list(others)
    sample = index.entries & _of_some_labels(named, len(months))
    for pair in combinations(values.tolist(), 2):
        sides = _in_shared_months(months, [sample & (column.codes == x) for x in pair])
        if not len(sides[0]):
            continue
        # A second name for the value, such as a measure's unit, is no label of the row.
        labels = [each for each in others if any(np.ptp(each.codes[rows]) for rows in sides)]
        labels += named.values()
        # A coarser budget leaves some columns blank.
        filled = [x.codes for x in labels if all((x.codes[rows] != BLANK).any() for rows in sides)]
        if _are_alike(*(row_keys([months, *filled], rows) for rows in sides)):
            return True
    return False


def month_codes(index: RowIndex) -> Ints:
    """For each row, a code for its scenario and its month, or its period if that is no date."""
    last = index.periods.spans[1]
    months = -1 - np.arange(len(last))
    months[last > 0] = months_of(last[last > 0])
    found, codes = unique_inverse(months)
    by_row = index.periods.labels.by_row(codes)
    return np.asarray(by_row + len(found) * (index.scenario_labels.codes - BLANK))


def row_keys(columns: Iterable[Ints], rows: Ints) -> Ints:
    """A hash that is the same for rows with the same code in every column."""
    keys = np.zeros(len(rows), np.int64)
    for codes in columns:
        keys = keys * _HASH_FACTOR + codes[rows]
    return keys


def _of_some_labels(named: Mapping[str, Labels], height: int) -> Bools:
    """In a long table, all the rows of every so many items, so that their repeats stay together."""
    finest = max(named.values(), key=lambda each: len(each.names), default=None)
    step = min(height // _ENOUGH_ROWS, len(finest.names) // _ENOUGH_LABELS) if finest else 0
    if finest is None or step < 2:
        return np.ones(height, bool)
    # Rows with no label are kept, as they may be those of a coarser budget.
    taken = np.append(np.arange(len(finest.names)) % step == 0, True)
    return taken[finest.codes]


def _in_shared_months(months: Ints, sides: list[Bools]) -> list[Ints]:
    first, second = (np.bincount(months[rows], minlength=months.max() + 1) for rows in sides)
    sizes = (first + second) * (first > 0) * (second > 0)
    taken = (sizes > 0) & (sizes.cumsum() - sizes < _ENOUGH_ROWS)
    return [np.flatnonzero(rows & taken[months]) for rows in sides]


def _are_alike(first: Ints, second: Ints) -> bool:
    (left, left_counts), (right, right_counts) = (
        np.unique(keys, return_counts=True) for keys in (first, second)
    )
    _, at_left, at_right = np.intersect1d(left, right, assume_unique=True, return_indices=True)
    one, other = left_counts[at_left], right_counts[at_right]
    # A plan has one row for its labels, and measures have equally many. Single sales by card and
    # in cash share their labels too, but in any numbers.
    repeated = np.count_nonzero((np.minimum(one, other) == 1) | (one == other))
    shorter, longer = sorted((len(left), len(right)))
    return bool(repeated >= _OF_SHORTER * shorter and repeated >= _OF_LONGER * longer)
