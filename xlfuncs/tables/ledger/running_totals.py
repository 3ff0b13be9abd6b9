"""Amounts that are totals for the year so far, and the monthly movements that they imply."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import label_key
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.core.reporting.price_cells import combine
from xlfuncs.core.reporting.rows import exact_sums
from xlfuncs.language.messages import _
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.spans import months_of

_CENT = 0.005
_RUNNING_TOTAL = re.compile(r"\bytd\b|year.to.date|cumulative|balance|累计|余额")
# Running totals grow about as the number of months does. A business seldom grows by this power.
_LEAST_GROWTH = 0.7
_LEAST_MONTHS_RATIO = 1.5
_GROWING_SHARE = 0.8


@dataclass(frozen=True)
class RunningTotals:
    """A ledger's rows by month and by line, whose amounts may be totals for the year so far."""

    dataset: Dataset
    lines: Ints  # the same for the rows that continue one another
    amounts: Floats
    rows: Bools

    def are_so(self, column: str) -> bool:
        """Where only the column's name or only its amounts suggest it, the user is asked."""
        months = self._months[self.rows & self.dataset.index.history]
        if len(np.unique(months[months >= 0])) < 2:
            return False
        is_named = bool(_RUNNING_TOTAL.search(label_key(column)))
        if is_named == self._look_so:
            return is_named
        text = _(
            "The amounts in column {column} may be totals for the year so far. Are they?",
            column=quoted(column),
        )
        choices = [
            Choice(_("Yes, each includes the months before it"), "amounts_are", "year-to-date"),
            Choice(_("No, each is for its own period"), "amounts_are", "movements"),
        ]
        ask(Question(Problem.EXTENT, text, choices))
        return False

    @cached_property
    def _look_so(self) -> bool:
        """Whether nearly every line grows through each year, and about as the months go by."""
        rows = self.rows & self.dataset.index.history & (self._months >= 0)
        months, at = unique_inverse(self._months[rows])
        lines, line_of = unique_inverse(self.lines[rows])
        if len(months) < 2 or rows.sum() > len(months) * len(lines):
            return False
        sizes = np.zeros((len(months), len(lines)))
        np.add.at(sizes, (at, line_of), np.nan_to_num(self.amounts[rows]))
        sizes, years = np.abs(sizes), (months - self._first_month) // 12
        counted = (months - self._first_month) % 12 + 1
        evidence = []
        for year in np.unique(years):
            own, count = sizes[years == year], counted[years == year]
            if count[-1] / count[0] >= _LEAST_MONTHS_RATIO:
                steps = np.diff(own, axis=0)[own[:-1] > 0]
                growth = own[-1].sum() >= own[0].sum() * (count[-1] / count[0]) ** _LEAST_GROWTH
                evidence.append(growth and (steps >= 0).sum() >= _GROWING_SHARE * len(steps))
        return bool(evidence) and all(evidence)

    def movements(self) -> Floats:
        """Each amount minus the month before. NaN where the rows lack that month."""
        scenarios, months = self.dataset.index.scenario_labels.codes, self._months
        own = np.flatnonzero(self.rows & self.dataset.index.history)
        if (months[own] < 0).any():
            problem = "Totals for the year so far need periods that are months with their year"
            raise TableError(Problem.ORDER, problem, "name those as {period}")
        count = int(self.lines.max()) + 1
        lines, size = combine([(self.lines, count), (scenarios + 1, int(scenarios.max()) + 2)])
        keys = months[own].astype(np.int64) * size + lines[own]
        cells, first, cell_of = np.unique(keys, return_index=True, return_inverse=True)
        totals = exact_sums(cell_of, len(cells), np.nan_to_num(self.amounts[own]))
        month = cells // size
        starts_year = (month - self._first_month) % 12 == 0
        before = np.searchsorted(cells, cells - size)
        has_before = (cells[before] == cells - size) & ~starts_year
        self._require_no_gap(own[first], cells, size, totals)
        steps = totals - np.where(has_before, totals[before], 0)
        steps[~starts_year & ~np.isin(month - 1, month)] = np.nan
        found = self.amounts.copy()
        found[own] = 0 * steps[cell_of]
        found[own[first]] = steps
        return found

    def _require_no_gap(self, rows: Ints, cells: Ints, size: int, totals: Floats) -> None:
        """A line that vanishes within its year has no row on which to book its fall to zero."""
        following = cells // size + 1
        goes_on = np.isin(following, cells // size) & ((following - self._first_month) % 12 > 0)
        if (gaps := goes_on & ~np.isin(cells + size, cells) & (np.abs(totals) > _CENT)).any():
            where = self.dataset.index.periods.position(int(rows[gaps.argmax()]))
            problem = f"The total for the year so far in {where} has no row in the month after"
            raise TableError(Problem.EXTENT, problem, "add that row, with 0 if it fell to nothing")

    @property
    def _first_month(self) -> int:
        return self.dataset.settings.first_month - 1

    @cached_property
    def _months(self) -> Ints:
        """Each row's month, counted so that every January is a multiple of 12; -1 for none."""
        periods = self.dataset.index.periods
        first, last = periods.spans
        is_month = (first > 0) & (last - first <= 31)
        months = np.where(is_month, months_of(np.maximum(last, 1)), -1)
        return periods.labels.by_row(months, -1)
