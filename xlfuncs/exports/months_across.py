"""Tables with a column for each month, turned into a row for each month."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from xlfuncs.cells.columns import TypedColumn, TypedColumns
from xlfuncs.cells.numbers import is_blank, quoted
from xlfuncs.cells.ranges import MAX_TITLE_ROWS, Range
from xlfuncs.cells.values import Cell
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.exports import column_types
from xlfuncs.exports.editing import (
    numbers_in,
    rows_with_amounts,
    with_columns,
)
from xlfuncs.exports.export_file import ColumnTypes, typed, under_row
from xlfuncs.exports.headings import Heading, comparable, heading_of, heading_text
from xlfuncs.exports.reading import Reading
from xlfuncs.tables import dates
from xlfuncs.tables.table import TEXT_FORMAT, Column, Table

_NOT_A_MONTH = re.compile(r"[yqm]td|var|sum|avg|tot|[fhq]\w?\d|\W", re.IGNORECASE)


@dataclass(frozen=True)
class MonthsAcross:
    top: int  # the header's last row
    header: list[Cell]
    headings: dict[int, Heading]  # by column

    @classmethod
    def find(cls, cells: TypedColumns, labels: Collection[str]) -> Self | None:
        """From the header that has one of the `labels`, if several of its columns are periods.

        Columns for quarters and years only add up the months, so they are left out.
        """
        rows: list[Sequence[Cell]] = [[None] * len(cells.columns), *cells[:MAX_TITLE_ROWS]]
        wanted = set(label_keys(labels))
        candidates = []
        for top, (above, row) in enumerate(pairwise(rows)):
            # In a header of two rows, a label's name may stand in the upper one.
            header = [
                upper if is_blank(cell) else cell for upper, cell in zip(above, row, strict=True)
            ]
            if wanted.intersection(label_keys(header)):
                found = comparable(_headings(above, row))
                if len(found) > 1:
                    candidates.append(cls(top, header, found))
        return max(candidates, key=lambda each: len(set(each.headings.values())), default=None)

    def unpivoted(
        self,
        name: str,
        cells: TypedColumns,
        labels: ColumnTypes,
        reading: Reading,
        names: tuple[str, str, str],
    ) -> Table:
        """`names` are those of the new columns: the period, the scenario and the amount."""
        period, scenario, amount = names
        raw = under_row(name, cells, self.top, self.header)
        self._refuse_other_languages(raw)
        header = [*raw.header]
        for at, heading in self.headings.items():
            header[at] = f"{heading.scenario} {heading.period}".strip()
            if header[at] in header[:at]:
                raise InputError(
                    f"Two columns of {raw.name} are headed {quoted(header[at])}; add the year, "
                    "or Actual and Budget, to their headings, or delete one of the columns."
                )
        numbers = {header[at]: "" for at in self.headings}
        renamed = [x._replace(name=name) for x, name in zip(raw.columns, header, strict=True)]
        wide = typed(with_columns(raw, renamed), labels._replace(numbers=numbers), reading)
        height = wide.height
        months = np.repeat(np.arange(len(self.headings)), height)
        # Other columns of numbers are totals and variances, which would repeat in every month.
        kept = [
            each
            for at, each in enumerate(wide.columns)
            if at not in self.headings and (each.format == TEXT_FORMAT or at < min(self.headings))
        ]
        rows = with_columns(wide, kept).at(np.tile(np.arange(height), len(self.headings)))
        scenarios, periods, _ = zip(*self.headings.values(), strict=True)
        values = np.concatenate([numbers_in(wide, header[at]) for at in self.headings])
        times = Range(f"the header of {raw.name}", TypedColumn.of(periods)[months])
        columns = [*rows.columns, column_types.date_column(period, times, reading.date_order)]
        if any(scenarios):
            named = TypedColumn.of([each or "Actual" for each in scenarios])
            columns.append(Column(scenario, named[months], TEXT_FORMAT))
        columns.append(column_types.number_column(amount, values))
        return rows_with_amounts(with_columns(rows, columns), [amount])

    def _refuse_other_languages(self, raw: Table) -> None:
        """Jan and Feb are read in many languages, and Mär would pass for a column of totals."""
        months = [raw.header[at] for at in self.headings if raw.header[at].isascii()]
        shapes = {_shape(name) for name in months if label_key(name)[:3] in dates.MONTHS}
        for name in raw.header[min(self.headings) :]:
            if _shape(name) in shapes and not heading_of(name) and not _NOT_A_MONTH.match(name):
                raise InputError(
                    f"The column {quoted(name)} of {raw.name} looks like a month in another "
                    "language; head it as in 2025-03, or delete it."
                )


def _shape(text: str) -> str:
    return "".join("0" if c.isdigit() else "a" if c.isalpha() else c for c in text)


def _headings(above: Sequence[Cell], row: Sequence[Cell]) -> dict[int, Heading]:
    # A heading merged over several columns is held by the first of them.
    merged: Iterator[str] = accumulate(map(heading_text, above), lambda left, text: text or left)
    found = {}
    for at, (upper, cell) in enumerate(zip(merged, row, strict=True)):
        text = heading_text(cell)
        if text and (heading := heading_of(f"{upper} {text}".strip()) or heading_of(text)):
            found[at] = heading
    return found
