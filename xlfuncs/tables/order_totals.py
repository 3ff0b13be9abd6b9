"""An order's total that the export repeats on each of the order's lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.readers import joined_names
from xlfuncs.core.arrays import Bools, Ints, first_places, first_rows, unique_inverse
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.core.questions import Choice, Question
from xlfuncs.language.messages import _
from xlfuncs.tables.dates import time_of_day
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.table import Table
from xlfuncs.tables.unnamed_columns import OR_ADD, UnnamedColumns

_ROWS_SAMPLED = 5000
# Fewer different amounts may repeat by chance, or be a flat fee.
_MIN_TOTALS = 3
_NEARLY_ALL = 0.9
_ROWS_WITH_TIMES = 20


@dataclass(frozen=True)
class Orders:
    table: Table
    unnamed: UnnamedColumns
    index: RowIndex
    summed: Sequence[str]

    def question(self, add_across: Sequence[str]) -> Question | None:
        """An order is a value whose rows have one date and one amount, and differ otherwise."""
        sample = first_rows(self.index.entries, _ROWS_SAMPLED)
        found = []
        stamps = self._time_stamps(sample)
        columns = {**self.unnamed.cells, **stamps}
        for name, cells in columns.items():
            lines, firsts = _later_lines(cells, sample)
            # A column of decimals may follow from the amount, as its tax does.
            has_decimals = name not in stamps and (cells.numbers[lines] % 1).any()
            if has_decimals or not self._share_a_date(lines, firsts):
                continue
            totals = [each for each in self.summed if self._is_total(each, lines, firsts)]
            if totals and self._differ(lines, firsts):
                # Of several such columns, the order's own has the most values.
                found.append((len(cells[sample].labels.names), name, totals[0]))
        if not found:
            return None
        order, amount = max(found, key=itemgetter(0))[1:]
        if label_key(order) in label_keys(add_across):
            return None
        return self._question(order, columns[order], amount)

    def later_lines(self, order: str) -> Bools:
        """All but the first row of each order."""
        rows = np.flatnonzero(self.index.entries)
        lines, firsts = _later_lines(self.table.column(order).cells, rows)
        if varying := self._of_lines(lines, firsts):
            problem = f"Column {quoted(varying)} is not one value for each {quoted(order)}"
            remedy = "use only columns that describe the whole order, or leave out {once_per}"
            raise TableError(Problem.DUPLICATES, problem, remedy)
        later = np.zeros(len(self.index.entries), bool)
        later[lines] = True
        return later

    def _time_stamps(self, rows: Ints) -> dict[str, TypedColumn]:
        """The period's column, if it has times of day. A till's export may have no other key."""
        periods = self.index.periods.labels
        first = periods.codes[rows[:_ROWS_WITH_TIMES]].tolist()
        if not any(time_of_day(periods.names[code]) for code in first):
            return {}
        names = (name for name, labels in self.table.labels.items() if labels is periods)
        return {name: self.table.column(name).cells for name in names}

    def _question(self, order: str, cells: TypedColumn, amount: str) -> Question:
        names = {"amount": quoted(amount), "order": quoted(order)}
        finding = _("Column {amount} is the same on all the rows of each {order}", **names)
        rows = np.flatnonzero(self.index.entries)
        lines, firsts = _later_lines(cells, rows)
        if not _same(self.table.numbers[amount], lines, firsts):
            problem = (
                f"Column {quoted(amount)} is the same on nearly all the rows of each "
                f"{quoted(order)}, as an order's total would be"
            )
            remedy = f"name the lines' own amounts, or keep one row for each order, {OR_ADD}"
            raise TableError(Problem.DUPLICATES, problem, remedy)
        if varying := self._of_lines(lines, firsts):
            # Counting an order once would give all of it to its first line.
            problem = f"{finding}, like a total that cannot be split by {quoted(varying)}"
            remedy = f"name the lines' own amounts, or only columns of the whole order, {OR_ADD}"
            raise TableError(Problem.DUPLICATES, problem, remedy)
        choices = [
            Choice(_("Once for each {order}", **names), "once_per", order),
            Choice(_("On every row"), "add_across", joined_names([order])),
        ]
        text = _("{finding}, as its total would be. How often does it count?", finding=finding)
        return Question(Problem.DUPLICATES, text, choices)

    def _share_a_date(self, lines: Ints, firsts: Ints) -> bool:
        """The lines of one order may be stamped some seconds apart."""
        days = self.index.days_and_scenarios(np.append(lines, firsts))[0]
        return np.array_equal(days[: len(lines)], days[len(lines) :])

    def _is_total(self, amount: str, lines: Ints, firsts: Ints) -> bool:
        later, first = (np.nan_to_num(self.table.numbers[amount][at]) for at in (lines, firsts))
        # Two orders may share a time stamp.
        is_repeated = np.count_nonzero(later == first) >= _NEARLY_ALL * len(later)
        return bool(is_repeated) and len(np.unique(later)) >= _MIN_TOTALS

    def _differ(self, lines: Ints, firsts: Ints) -> bool:
        """Rows that were pasted twice do not."""
        columns = (each.cells for each in self.table.columns)
        return not all(_same(x, lines, firsts) for c in columns for x in (c.codes, c.numbers))

    def _of_lines(self, lines: Ints, firsts: Ints) -> str | None:
        """A column in use that says something of the single lines."""
        for name, labels in self.table.labels.items():
            if labels is self.index.periods.labels and self._share_a_date(lines, firsts):
                continue
            if not _same(labels.codes, lines, firsts):
                return name
        for name, values in self.table.numbers.items():
            # A quantity of 1 on every line is the same too, and is no total.
            is_count = name in self.summed and len(lines) and (values[lines] == 1).all()
            if is_count or not _same(values, lines, firsts):
                return name
        return None


def _later_lines(cells: TypedColumn, rows: Ints) -> tuple[Ints, Ints]:
    """Those of the rows whose cell repeats an earlier one, and the first row with that cell."""
    codes = cells.codes[rows]
    numeric = codes == NUMBER
    keys = codes.copy()
    keys[numeric] = NUMBER - unique_inverse(cells.numbers[rows[numeric]])[1]
    found, places = unique_inverse(keys)
    blank = np.array([key >= 0 and cells.distinct[key] in (None, "") for key in found.tolist()])
    firsts = rows[first_places(places, len(found))[places]]
    later = (firsts != rows) & ~blank.astype(bool)[places]
    return rows[later], firsts[later]


def _same(values: NDArray[Any], lines: Ints, firsts: Ints) -> bool:
    return bool(np.array_equal(values[lines], values[firsts], equal_nan=True))
