"""The columns that the settings give no role, and the years, months and sides that they show."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from xlfuncs.cells.columns import TypedColumn
from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import Labels, label_key, label_keys, label_text
from xlfuncs.language.text import listing
from xlfuncs.tables import dates
from xlfuncs.tables.fiscal import FiscalCalendar
from xlfuncs.tables.periods import YEAR_HEADER, has_short_years, is_year
from xlfuncs.tables.spans import month_of

_MAX_VALUES = 60
_MAX_DATES = 5000
_MAX_LISTED = 4
OR_ADD = "or name that column in {add_across} if its rows may be added"
_COUNT = re.compile(r"(?:sales |total )?(?:units|qty|quantity|volume|head ?count|ftes?)(?: sold)?")
_DEBIT_AND_CREDIT = [{"d", "c"}, {"dr", "cr"}, {"debit", "credit"}, {"s", "h"}, {"借", "贷"}]
_TIME_HEADER = re.compile(r"month|period|date|monat|datum|mois|月")


@dataclass(frozen=True)
class UnnamedColumns:
    """The columns that were given no role as a period, a scenario or a number."""

    cells: Mapping[str, TypedColumn]
    named: Mapping[str, Labels]  # those of them that were read as labels

    @cached_property
    def texts(self) -> dict[str, Labels]:
        """The columns of text that could hold a label such as Total."""
        return {
            name: column.labels
            for name, column in self.cells.items()
            if name not in self.named
            and len(column.distinct) <= _MAX_DATES
            and not column.has_numbers
        }

    def debit_columns(self, skip: Sequence[str]) -> Iterator[tuple[str, Labels]]:
        """Those that mark each row as a debit or a credit."""
        for name, labels in self.few_valued(skip):
            if set(label_keys(labels.names)) in _DEBIT_AND_CREDIT:
                yield name, labels

    def refuse_years(self, sides: Sequence[Bools], skip: Sequence[str]) -> None:
        """For periods such as November or 11, which do not say their year."""
        for name, labels in self._times(skip):
            short = has_short_years(name, labels)
            for rows in sides:
                found = labels.names_in(rows)
                if not short and not all(map(is_year, found)):
                    months = sorted(_months(found))
                    found = [*sorted({m // 12 for m in months})] if _is_over_a_year(months) else []
                if len(found) > 1:
                    years = listing([label_text(each) for each in found], _MAX_LISTED)
                    raise TableError(
                        Problem.YEARS,
                        f"Column {quoted(name)} has {years} in one period, which would be added "
                        "together",
                        f"name the year's column and the month's as {{period}}, {OR_ADD}",
                    )

    def months_covered(self, sides: Sequence[Bools]) -> Iterator[list[int]]:
        """For each column of months or dates, how many months each side has in it."""
        columns = {name: x for name, x in self._times(()) if _TIME_HEADER.search(label_key(name))}
        for name, labels in self.few_valued(()):
            if set(labels.keys) <= dates.MONTHS.keys():
                columns[name] = labels
        for labels in columns.values():
            found = [labels.names_in(rows) for rows in sides]
            if not all(found):
                continue
            months = list(map(_months, found))
            if all(months):
                yield [max(each) - min(each) + 1 for each in months]
            elif max(map(len, found)) <= 13:
                yield list(map(len, found))

    def twelve_and_fewer(
        self, sides: Sequence[Bools], skip: Sequence[str]
    ) -> Iterator[tuple[str, list[int]]]:
        """Columns of twelve values, which may be months by any name, if only one side has all."""
        for name, cells in self.cells.items():
            if name in self.named or label_key(name) in label_keys(skip):
                continue
            # The top rows rule out most columns.
            if len(cells[:_MAX_VALUES].labels.names) <= 12 and len(cells.labels.names) == 12:
                counts = [len(cells.labels.names_in(rows)) for rows in sides]
                if 0 < min(counts) < max(counts) == 12:
                    yield name, counts

    def few_valued(self, skip: Sequence[str]) -> Iterator[tuple[str, Labels]]:
        for name, labels in {**self.texts, **self.named}.items():
            if 0 < len(labels.names) <= _MAX_VALUES and label_key(name) not in label_keys(skip):
                yield name, labels

    def _times(self, skip: Sequence[str]) -> Iterator[tuple[str, Labels]]:
        for name, column in self.cells.items():
            key = label_key(name)
            headed = YEAR_HEADER.search(key) or _TIME_HEADER.search(key)
            if key not in label_keys(skip) and (headed or is_year(column[0])):
                labels = column.labels
                if len(labels.names) <= _MAX_DATES and (headed or all(map(is_year, labels.names))):
                    yield name, labels


def is_count(label: Hashable) -> bool:
    """Whether it names a measure that is not money, such as Units or Headcount."""
    return bool(_COUNT.fullmatch(label_key(label)))


def _months(values: Sequence[Hashable]) -> set[int]:
    order = dates.date_order(each for each in values if isinstance(each, str))
    spans = (dates.span_of(each, order) or FiscalCalendar().span_of(each) for each in values)
    return {month_of(span.first) for span in spans if span}


def _is_over_a_year(months: Sequence[int]) -> bool:
    return bool(months) and months[-1] - months[0] >= 12
