"""Which row of a lookup's table each row of the export matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from xlfuncs.core.arrays import Bools, Ints, unique_inverse
from xlfuncs.core.labels import BLANK, Labels
from xlfuncs.tables.date_columns import holds_dates, label_spans
from xlfuncs.tables.spans import month_run, months_of
from xlfuncs.tables.table import MONTH_FORMAT, Table


class Pair(NamedTuple):
    its: str  # a column of the lookup's table
    ours: str  # and one of the export

    def __str__(self) -> str:
        return self.its if self.its == self.ours else f"{self.its}={self.ours}"


@dataclass(frozen=True)
class Match:
    """A code for each row's key, in both tables. BLANK is for a key that matches nothing."""

    its: Ints
    ours: Ints

    @classmethod
    def of(cls, lookup: Table, export: Table, pair: Pair) -> Self:
        its, ours = lookup.column(pair.its), export.column(pair.ours)
        if holds_dates(its) or holds_dates(ours):
            own, other = _date_codes(lookup, export, pair)
        else:
            both = Labels.of([*its.cells.labels.names, *ours.cells.labels.names]).codes
            own, other = np.split(both, [len(its.cells.labels.names)])
        return cls(its.cells.labels.by_row(own, BLANK), ours.cells.labels.by_row(other, BLANK))

    @classmethod
    def on_all(cls, matches: Sequence[Self]) -> Self:
        first, *others = matches
        codes = np.append(first.its, first.ours)
        for each in others:
            more = np.append(each.its, each.ours)
            is_blank = (codes == BLANK) | (more == BLANK)
            codes = unique_inverse(codes * (more.max() + 1) + more)[1]
            codes[is_blank] = BLANK
        return cls(*np.split(codes, [len(first.its)]))

    def rows(self, last: bool = False) -> Ints:
        """For each row of the export, the first or the last row that has its key, or BLANK."""
        found = np.full(max(self.its.max(), self.ours.max(initial=0)) + 2, BLANK)
        order = np.arange(len(self.its))[:: -1 if last else 1]
        keys, places = np.unique(self.its[order], return_index=True)
        found[keys] = order[places]
        found[BLANK] = BLANK
        return found[self.ours]

    def conflicts(self, lookup: Table) -> Bools:
        """The rows of the lookup's table that differ from an earlier row of the same key."""
        first = type(self)(self.its, self.its).rows()
        later = np.flatnonzero((first != BLANK) & (first != np.arange(len(first))))
        differs = np.zeros(len(first), bool)
        for column in lookup.columns if len(later) else ():
            codes = column.cells.labels.codes
            differs[later] |= codes[later] != codes[first[later]]
        return differs


def _date_codes(lookup: Table, export: Table, pair: Pair) -> tuple[Ints, Ints]:
    """For each label. A date matches the period that it is in."""
    its, ours = lookup.column(pair.its), export.column(pair.ours)
    first, last = label_spans(lookup, pair.its, its.cells.labels)
    if _stand_for_months(first, last):
        first, last = _whole_months(first)
    our_first, our_last = label_spans(export, pair.ours, ours.cells.labels)
    if ours.format == MONTH_FORMAT:
        our_first, our_last = _whole_months(our_first)
    spans, codes = np.unique([first, last], axis=1, return_inverse=True)
    places = np.searchsorted(spans[0], our_first, side="right") - 1
    is_inside = (our_first > 0) & (places >= 0) & (our_last <= np.append(spans[1], 0)[places])
    return np.where(first > 0, codes.ravel(), BLANK), np.where(is_inside, places, BLANK)


def _stand_for_months(first: Ints, last: Ints) -> bool:
    """Excel turns a typed month into its first day, and a ledger dates one by its last."""
    days = first[first > 0]
    months = months_of(days)
    at_ends = (months_of(days - 1) < months).all() or (months_of(days + 1) > months).all()
    return bool(len(days) and (first == last).all() and at_ends)


def _whole_months(days: Ints) -> Ints:
    spans = [month_run(month) for month in months_of(np.maximum(days, 1)).tolist()]
    return np.where(days > 0, np.array(spans, np.intp).reshape(-1, 2).T, 0)
