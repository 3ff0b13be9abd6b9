"""A column of periods: the days that each label covers, and any scenario written into it."""

import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import Self

import numpy as np

from xlfuncs.cells.numbers import is_blank, quoted
from xlfuncs.core.arrays import Ints, unique_inverse
from xlfuncs.core.errors import InputError, Problem, TableError, require
from xlfuncs.core.labels import Labels, factorize, label_key, label_text
from xlfuncs.tables import dates
from xlfuncs.tables.dates import DateOrder
from xlfuncs.tables.dotted_months import with_dotted_months
from xlfuncs.tables.fiscal import FiscalCalendar, is_past_twelfth_period, names_month
from xlfuncs.tables.scenarios import ScenarioKind, kind_of
from xlfuncs.tables.settings import DEFAULT_SETTINGS, Check, TableSettings
from xlfuncs.tables.spans import MONTHS_IN, Span, month_of, month_run, months_of, span_name
from xlfuncs.tables.table import Table

# Different texts in a column of periods, leaving times aside: over a century of days.
MAX_TEXTS = 50_000
_ROWS_SAMPLED = 20
YEAR_HEADER = re.compile(r"year|\byr\b|\bfy\b|jahr|année|año|年")
_FISCAL_HEADER = re.compile(r"fiscal|financial|\bfy|period|posting")


@dataclass(frozen=True)
class Periods:
    labels: Labels
    position: Callable[[int], str]  # of a row, for messages
    order: DateOrder | None = None
    calendar: FiscalCalendar = field(default_factory=FiscalCalendar)
    settings: TableSettings = DEFAULT_SETTINGS
    table: Table | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        columns: Sequence[str],
        order: DateOrder | None = None,
        settings: TableSettings = DEFAULT_SETTINGS,
    ) -> Self:
        """From one column, or from a year and a part of the year."""
        fiscal_start = settings.first_month
        if len(columns) > 2:
            raise InputError("period takes one column, or a year and a month; name those.")
        labels = table.labels[columns[-1]] if len(columns) == 1 else _year_and_part(table, columns)
        if len(labels.names) > MAX_TEXTS:
            # A column of ids shows in a sample, long before all of it could be read as dates.
            sample = labels.names[:: max(len(labels.names) // (2 * MAX_TEXTS), 1)]
            days = {dates.stored_day(each) or each for each in _without_times(sample)}
            require_few(len(days), MAX_TEXTS)
        position = partial(table.position, columns[-1])
        labels = with_dotted_months(labels, position)
        return cls(labels, position, order, FiscalCalendar(fiscal_start), settings, table)

    @property
    def spans(self) -> Ints:
        """The first and the last day of each label, as two rows; zeros for one that is no date."""
        return self._read[0]

    @property
    def scenarios(self) -> dict[int, str]:
        """By label, the Budget of "Budget 2025-03"."""
        return self._read[1]

    def span_of(self, cell: Hashable) -> Span | None:
        return dates.span_of(cell, self._order) or self._fiscal_span(cell)

    def name(self, span: Span) -> str:
        """In fiscal periods if the column is, since it then says nothing of the calendar."""
        if not self._fiscal_labels:
            return span_name(span)
        return self._fiscal_labels.get(span) or self.calendar.name(span)

    @property
    def is_fiscal(self) -> bool:
        """Whether any label is one such as FY26 P03."""
        return bool(self._fiscal_labels)

    @property
    def accepts_parts(self) -> bool:
        """Whether the user has said that a part of a period may stand for the whole."""
        return Check.EXTENT in self.settings.accept

    @cached_property
    def weeks(self) -> Ints | None:
        """Each row's date or 0, if a column of weekly dates divides the periods, as in retail."""
        for column in self.table.columns if self.table else ():
            sample = [cell for cell in column.cells[:_ROWS_SAMPLED] if not is_blank(cell)]
            if not sample or not all(
                dates.stored_day(x) or dates.looks_like_date(x) for x in sample
            ):
                continue
            with suppress(InputError):  # the column was not named, so it may hold anything
                labels = column.cells.labels
                first = Periods(labels, self.position, self.order).spans[0]
                days, gaps = labels.by_row(first), np.diff(np.unique(first[first > 0]))
                if len(gaps) > 2 and np.median(gaps) == 7 and not (gaps % 7).any():
                    pairs = np.unique(np.array([days, self.labels.codes])[:, days > 0], axis=1)
                    if pairs.shape[1] == len(gaps) + 1:
                        return np.asarray(days)
        return None

    def unplaced_label(self) -> Hashable | None:
        """A fiscal label that only the year's first month can place among the others: one beside
        calendar dates, or one of named months that do not follow each other from January."""
        if not self._fiscal_labels:
            return None
        labels, first = list(self._fiscal_labels.values()), self.spans[0]
        if any(dates.span_of(name, self._order) for name in self.labels.names):
            return labels[0]
        named = [label for label in labels if names_month(label)]
        gaps = np.diff(np.unique(months_of(first[first > 0])))
        return named[0] if named and 1 in gaps and gaps.max() > 1 else None

    def error(self, code: int, reason: str) -> InputError:
        return InputError(f"{self._cell(code)}, {reason}.")

    @cached_property
    def _read(self) -> tuple[Ints, dict[int, str]]:
        names = self.labels.names
        spans, scenarios = np.zeros((2, len(names)), np.intp), {}
        # Time stamps can all differ, so serial numbers are read at once, and text once a day.
        serials = np.array([name if type(name) is float else 0 for name in names])
        stored = (serials >= dates.FIRST_SERIAL) & (serials < dates.LAST_SERIAL)
        spans[:, stored] = serials[stored].astype(np.intp) + dates.serial_epoch()
        rest = np.flatnonzero(~stored).tolist()
        places, cells = factorize(map(self._days.__getitem__, rest))
        require_few(sum(isinstance(cell, str) for cell in cells), MAX_TEXTS)
        found = [self.span_of(cell) or (0, 0) for cell in cells]
        spans[:, rest] = np.array(found, np.intp).reshape(-1, 2).T[:, places]
        for code in np.flatnonzero(spans[0] == 0).tolist():
            if dates.looks_like_date(names[code]):
                raise self.error(code, "which is not a valid date; write it as 2024-01-31")
            if named := self._scenario_and_span(label_text(names[code])):
                scenarios[code], spans[:, code] = named
        if self.settings.every in MONTHS_IN:
            self._lengthen(spans, self.settings.every)
        return spans, scenarios

    def _lengthen(self, spans: Ints, every: str) -> None:
        """A day stands for the quarter or year that ends in its month, or starts on it as a 1st."""
        length, days = MONTHS_IN[every], np.flatnonzero((spans[0] > 0) & (spans[0] == spans[1]))
        if (np.diff(months_of(spans[0, days])) % length).any():
            problem = f"The dates are not a {every} apart, so each cannot stand for one"
            raise TableError(Problem.ARGUMENTS, problem, "leave out {every}, and name the periods")
        for code, day in zip(days.tolist(), spans[0, days].tolist(), strict=True):
            start = month_of(day) if date.fromordinal(day).day == 1 else month_of(day) - length + 1
            spans[:, code] = month_run(start, length)

    def _scenario_and_span(self, label: str) -> tuple[str, Span] | None:
        # "Last year 2024" is a period of its own, and no scenario.
        for scenario, time in splits(label) if kind_of(label) else ():
            if kind_of(scenario) not in (None, ScenarioKind.PRIOR) and (span := self.span_of(time)):
                return scenario, span
        return None

    def _fiscal_span(self, cell: Hashable) -> Span | None:
        return None if self._has_thirteen_periods else self.calendar.span_of(cell)

    @cached_property
    def _days(self) -> list[Hashable]:
        return _without_times(self.labels.names)

    @cached_property
    def _texts(self) -> list[str]:
        found = [each for each in set(self._days) if isinstance(each, str)]
        require_few(len(found), MAX_TEXTS)
        return sorted(found)

    @cached_property
    def _has_thirteen_periods(self) -> bool:
        return any(map(is_past_twelfth_period, self._texts))

    @cached_property
    def _fiscal_labels(self) -> dict[Span, str]:
        if not any(self._fiscal_span(text) and not dates.span_of(text) for text in self._texts):
            return {}
        found = ((self._fiscal_span(name), name) for name in self.labels.names)
        return {span: label_text(name) for span, name in found if span}

    @cached_property
    def _order(self) -> DateOrder | None:
        if self.order or not any(map(dates.has_day_and_month, self._texts)):
            return self.order
        names = self.labels.names
        code = next(i for i, name in enumerate(names) if dates.has_day_and_month(name))
        if is_mixed := any(map(dates.stored_day, names)):
            # Excel leaves just this mixture when it opens a file from a country of the other order.
            reason = "as text among real dates, whose days and months may have been swapped"
        elif order := dates.date_order(self._texts):
            return order
        else:
            texts = ((i, n) for i, n in enumerate(names) if isinstance(n, str))
            code = next((i for i, text in texts if not dates.date_order([text])), code)
            reason = "and the dates do not show whether the day or the month comes first"
        raise TableError(
            Problem.SWAPPED_DATES if is_mixed else Problem.DATE_ORDER,
            f"{self._cell(code)}, {reason}",
            "turn that column into real dates",
            command_remedy="give {date_order} dmy or {date_order} mdy",
        )

    def _cell(self, code: int) -> str:
        row = int(np.argmax(self.labels.codes == code))
        return f"{self.position(row)} holds {quoted(self.labels.names[code])}"


def _without_times(labels: Sequence[Hashable]) -> list[Hashable]:
    """With its date part in place of each text."""
    parts = dates.date_parts(each for each in labels if isinstance(each, str))
    return [next(parts) if isinstance(each, str) else each for each in labels]


def splits(text: str) -> list[tuple[str, str]]:
    """Each way to read the text as a scenario and a time, in either order; long times first."""
    gaps = re.finditer(r"[\s_]+(?:[-:]\s+)?|(?<=[^\W\d])[-:]\s*|-(?=[^\W\d])", text[:100])
    halves = [(text[: gap.start()], text[gap.end() :]) for gap in gaps]
    both = [*halves, *((right, left) for left, right in halves)]
    return sorted(((name.strip("()"), time) for name, time in both), key=lambda x: len(x[0]))


def require_few(periods: int, limit: int) -> None:
    require(periods <= limit, f"period has over {limit:,} different labels; name another column.")


def shown(label: Hashable) -> str:
    day = dates.stored_day(label)
    return str(date.fromordinal(day)) if day else label_text(label)


def is_year(label: Hashable) -> bool:
    pattern = r"(?:19|20)\d\d(?:[/-]\d{2,4})?年?|[fc]y ?'?\d{2,4}(?:[/-]\d{2,4})?"
    return bool(re.fullmatch(pattern, label_key(label)))


def has_short_years(header: str, labels: Labels) -> bool:
    """Such as 24 and 25 under Year. Lower numbers may count a customer's or a plan's years."""
    return bool(YEAR_HEADER.search(label_key(header))) and all(
        re.fullmatch(r"1[3-9]|[23]\d", label_text(name)) for name in labels.names
    )


def _year_and_part(table: Table, columns: Sequence[str]) -> Labels:
    found = {name: table.labels[name] for name in columns}
    for name, labels in found.items():
        if has_short_years(name, labels):
            found[name] = Labels(labels.codes, [f"20{label_text(each)}" for each in labels.names])
    year, part = sorted(columns, key=lambda name: not any(map(is_year, found[name].names)))
    years, parts = found[year], found[part]
    if not any(map(is_year, years.names)):
        raise InputError("period names two columns, and neither holds years; name one column.")
    require_few(len(years.names) * len(parts.names), 10 * MAX_TEXTS)
    width = len(parts.names) + 1
    pairs, codes = unique_inverse((years.codes + 1) * width + parts.codes + 1)
    firsts, seconds = ["", *map(label_text, years.names)], [None, *parts.names]
    places = (divmod(pair, width) for pair in pairs.tolist())
    names = [_joined(firsts[i], seconds[j], year, part) if i else None for i, j in places]
    return Labels.merged(codes, names)


def _joined(year: str, cell: Hashable, year_header: str, part_header: str) -> Hashable:
    """One label for a year and a month, a quarter or a period."""
    part, header = label_text(cell).removesuffix("月"), label_key(part_header)
    if dates.span_of(cell):
        return cell
    year = year.removesuffix("年")
    if year.isdigit() and _FISCAL_HEADER.search(label_key(year_header)):
        year = f"FY{year}"
    if part.isdigit():
        if unit := re.search(r"quarter|qtr|week|wk", header):
            return f"{year} {unit[0][0].upper()}{part}"
        if _FISCAL_HEADER.search(header) or not 1 <= int(part) <= 12:
            return f"{year} P{part}"
        part = f"{date(2000, int(part), 1):%b}"
    return f"{year} {part}"
