"""The rows that a period's words stand for: 2025-03, Budget FY26 Q1, YTD or Previous period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np

from xlfuncs.cells.numbers import as_number, is_blank, quoted
from xlfuncs.cells.ranges import Range
from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import Bools, Ints
from xlfuncs.core.errors import InputError, Problem, TableError
from xlfuncs.core.labels import label_key, label_keys, label_text
from xlfuncs.language.messages import _
from xlfuncs.tables import dates
from xlfuncs.tables.periods import shown, splits
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.scenarios import PLANS, ScenarioKind, kind_of
from xlfuncs.tables.spans import Span, month_of, month_run
from xlfuncs.tables.timeline import year_in

_LATEST = ("latest", "latest period", "")
_PREVIOUS = ("previous period", "previous month", "prior period", "prior month", "last month")
_LAST_YEAR = ("same period last year", "last year", "prior year", "previous year")
_WIDER = r"(ytd|year to date|qtd|quarter to date|full year)"
_WIDENED = re.compile(rf"{_WIDER}\b ?(.*)|(.*?) ?\b{_WIDER}", re.IGNORECASE)


@dataclass(frozen=True)
class Period:
    """A stretch of time in one scenario, and the rows that it takes."""

    name: str
    labels: Bools  # which of the period column's labels it takes
    span: Span | None = None  # None where the labels are no dates
    scenario: str | None = None  # None for the actuals
    rows: Bools = field(default_factory=lambda: np.zeros(0, bool))  # once the scenario is known
    whole: Span | None = None  # what was asked for, if `span` is only its first days

    @cached_property
    def row_places(self) -> Ints:
        """The rows as a list, by which a column is taken sooner than by `rows`."""
        return np.flatnonzero(self.rows)

    @property
    def is_plan(self) -> bool:
        """Whether it is any scenario but the actuals, or a period with a name such as Budget."""
        return bool(self.scenario) or kind_of(self.name) in PLANS


@dataclass(frozen=True)
class Selector:
    index: RowIndex
    argument: str
    current: Period | None = None  # what words such as Previous period refer to

    def select(self, words: Range) -> Period:
        words.pass_on_errors()
        ends = [cell for cell in words.cells if not is_blank(cell)]
        if not 0 < len(ends) < 3:
            raise InputError(f"{self.argument} takes one period, or a from and a to; select those.")
        text = " to ".join(map(shown, ends))
        found = self._run(ends, strict=True) if len(ends) == 2 else self._time(ends[0])
        period = self._of(None, found) if found else None
        if not (period and period.rows.any()) and len(ends) == 1:
            period = self._with_scenario(text) or period
        if period and period.rows.any():
            return self._to_date(period)
        if period and label_key(period.name).startswith(f"{label_key(text)} "):
            text = period.name
        elif period and label_key(period.name) != label_key(text):
            text = f"{text} ({period.name})"
        raise TableError(
            Problem.NO_ROWS,
            f'{self.argument} is "{text[:80]}", which has no rows among {self.index.listing()}',
            "choose from those",
        )

    def _to_date(self, period: Period) -> Period:
        """A period in which the data stops is cut there, and its base to the same days."""
        whole, current = period.span, self.current
        if not whole or self.index.periods.accepts_parts:
            return period
        if current is None:
            day = None if period.scenario else self.index.timeline.trading.early_end(whole)
            if not day or (whole.whole_months and month_of(day) < month_of(whole.last)):
                return period
            # Under its own name, so that a workbook takes in the other days when they are pasted.
            part = self._of(None, self._dated(Span(whole.first, day)))
            return replace(part, name=period.name, whole=whole)
        if not (current.span and current.whole and self.index.is_by_day(period.scenario)):
            return period
        if not (same_days := whole.as_far_as(current.span, current.whole)):
            return period
        part = self._of(period.scenario, self._dated(same_days))
        if not part.rows.any():
            problem = f"{part.name}, the same days as {current.name} has so far, has no rows"
            raise TableError(Problem.NO_ROWS, problem, "choose a whole period")
        return replace(part, whole=whole)

    def _with_scenario(self, text: str) -> Period | None:
        current = self.current
        if current and label_key(text) in _LAST_YEAR:
            # A column of prior-year amounts is a scenario, dated as this year's rows are.
            text = next((s for s in self.index.scenarios if kind_of(s) is ScenarioKind.PRIOR), text)
        if self.index.scenarios_named(text):
            every = Period("", np.ones(len(self.index.periods.labels.names), bool))
            return self._of(text, self._like(current) if current else every)
        for scenario, words in splits(text):
            if self.index.scenarios_named(scenario) and (time := self._time(words)):
                return self._of(scenario, time)
        return None

    def _of(self, scenario: str | None, time: Period) -> Period:
        """Plain time means the actuals, unless the label itself names a scenario."""
        index, span = self.index, time.span
        if scenario is None and span is None:
            rows = index.rows_with(time.labels)
            rows = rows & index.scenario_rows(None) if index.has_scenario_column else rows
            return replace(time, rows=rows)
        name, rows = index.scenario_over(scenario, time.labels)
        if span:
            self._require_whole(span, index.labels_in(name))
        elif not time.name and rows.any():
            time = replace(time, labels=index.labels_of(rows))
            span = index.span_of(time.labels)
            time = replace(time, name=index.periods.name(span) if span else "")
        return Period(f"{name or ''} {time.name}".strip(), time.labels, span, name, rows)

    def _time(self, cell: Cell) -> Period | None:
        periods, key = self.index.periods, label_key(cell)
        if dates.has_day_and_month(cell) or not (dates.span_of(cell) or periods.span_of(cell)):
            same = np.array([each == key for each in periods.labels.keys], bool)
            if same.any() and not periods.spans[0, same].any():
                return Period(label_text(periods.labels.names[same.argmax()]), same)
        if span := self._span(cell):
            return self._dated(span)
        if key in _LATEST:
            return self._latest()
        if self.current and key in (*_PREVIOUS, *_LAST_YEAR):
            return self._earlier(self._like(self.current), a_year=key in _LAST_YEAR)
        if wider := _WIDENED.fullmatch(label_text(cell)):
            inner = wider[2] or wider[3] or ""
            time = self._like(self.current) if self.current and not inner else self._time(inner)
            return time and self._widened(time, (wider[1] or wider[4]).casefold()[0])
        ends = dates.split_range(label_text(cell))
        return self._run(ends) if len(ends) == 2 else None

    def _run(self, ends: Sequence[Cell], strict: bool = False) -> Period | None:
        start, end = ends
        periods, name = self.index.periods, f"{shown(start)} to {shown(end)}"
        first, last = periods.span_of(start), periods.span_of(end)
        if first and last:
            if _opens_month(start) and _opens_month(end):
                last = self._whole_month(last.first)
            return self._dated(Span(first.first, last.last)) if first.first <= last.last else None
        listed, keys = label_keys(self.index.timeline.period), label_keys([start, end])
        places = [listed.index(key) for key in keys if key in listed]
        if self.index.is_numbered and len(places) == 2 and places[0] <= places[1]:
            return self._listed(*places)
        low, high = as_number(start), as_number(end)
        if low is not None and high is not None:
            numbers = np.array([as_number(shown(each)) for each in periods.labels.names], float)
            return Period(name, (numbers >= low) & (numbers <= high))
        if strict:
            raise InputError(
                f"{self.argument} can run from and to dates or numbers only; name one."
            )
        return None

    def _span(self, cell: Cell) -> Span | None:
        span = self.index.periods.span_of(cell)
        return self._whole_month(span.first) if span and _opens_month(cell) else span

    def _dated(self, span: Span) -> Period:
        first, last = self.index.periods.spans
        inside = (first >= span.first) & (last <= span.last)
        return Period(self.index.periods.name(span), inside, span)

    def _listed(self, first: int, last: int) -> Period:
        timeline = self.index.timeline
        places = timeline.places[:-1]
        ends = dict.fromkeys(timeline.period[place] for place in (max(first, 0), max(last, 0)))
        name = " to ".join(ends) if first >= 0 else f"before {timeline.period[0]}"
        return Period(name, (places >= first) & (places <= last) & (first >= 0))

    def _like(self, period: Period) -> Period:
        if period.span:
            return self._dated(period.whole or period.span)
        name = period.name.removeprefix(period.scenario or "").strip()
        return Period(name, period.labels)

    def _latest(self) -> Period | None:
        timeline = self.index.ordered_timeline()
        if not timeline.period:
            return None
        last = self.index.latest
        span = timeline.spans[last]
        return self._dated(span) if span else self._listed(last, last)

    def _places(self, time: Period) -> tuple[int, int]:
        places = self.index.ordered_timeline().places[:-1][time.labels]
        places = places[places >= 0]
        return (int(places.min()), int(places.max())) if len(places) else (-1, -1)

    def _earlier(self, time: Period, a_year: bool) -> Period | None:
        timeline = self.index.timeline
        if time.span and a_year and timeline.every == "week" and time.span in timeline.spans:
            return self._dated(time.span.days_earlier(52 * 7))
        if time.span and not a_year and timeline.every == "day" and time.span in timeline.spans[1:]:
            # A Monday follows a Friday where weekends have no rows.
            return self._dated(timeline.spans[timeline.spans.index(time.span) - 1] or time.span)
        if time.span and a_year:
            return self._dated(time.span.months_earlier(12))
        if time.span:
            # Quarters or years that are dated by one day each are listed as months far apart.
            step = self.index.months_apart(None) if time.span.months == 1 else 1
            return self._dated(time.span.months_earlier(step) if step > 1 else time.span.previous())
        first, last = self._places(time)
        if not a_year:
            return self._listed(2 * first - last - 1, first - 1)
        return self._run([_year_before(timeline.period[place]) for place in (first, last)])

    def _widened(self, time: Period, initial: str) -> Period | None:
        """To the year or quarter to date, or the full year, by the initial of those words."""
        if time.span:
            whole = self.index.periods.calendar.around(time.span.last, 3 if initial == "q" else 12)
            return self._dated(whole if initial == "f" else Span(whole.first, time.span.last))
        last = self._places(time)[1]
        first = self.index.start_of_year(last) if initial == "y" and last >= 0 else None
        return None if first is None else self._listed(first, last)

    def _require_whole(self, span: Span, used: Bools) -> None:
        periods = self.index.periods
        first, last = periods.spans
        inside = used & (first >= span.first) & (last <= span.last)
        covers = (first <= span.first) & (last >= span.last) & inside.any()
        if (cut := used & (first <= span.last) & (last >= span.first) & ~inside & ~covers).any():
            label = quoted(periods.labels.names[cut.argmax()])
            where = periods.position(int(np.argmax(periods.labels.codes == cut.argmax())))
            problem = _(
                "{place} holds {label}, which is only partly in {period}",
                place=where,
                label=label,
                period=periods.name(span),
            )
            raise TableError(Problem.EXTENT, problem, "name whole periods")
        # Jan 2024 is read in many languages, and Sty 2024 would be left out of its quarter.
        for code in np.flatnonzero(used & (first == 0)).tolist() if span.months > 1 else ():
            if _may_lie_in(label_text(periods.labels.names[code]), span):
                reason = f"which is no known month, and may be a part of {periods.name(span)}"
                raise periods.error(code, f"{reason}; write it as 2024-03")

    def _whole_month(self, day: int) -> Span:
        """Excel stores a typed 2011-02 as 1 February, so that date may mean the day or month."""
        start, month = date.fromordinal(day), month_run(month_of(day))
        first = self.index.periods.spans[0]
        if len(np.unique(first[(first >= month.first) & (first <= month.last)])) > 1:
            raise InputError(
                f"{self.argument} holds the date {start}, which is also how Excel stores a typed "
                f"{start:%Y-%m}; enter the text '{start:%Y-%m} for the month, or '{start} for "
                "the day."
            )
        return month


def _may_lie_in(label: str, span: Span) -> bool:
    """Of a label that is no date."""
    if kind_of(label):
        return False
    if not (year := re.search(r"(?<!\d)\d{4}(?!\d)", label)):
        return dates.looks_like_month(label)
    return date.fromordinal(span.first).year <= int(year[0]) <= date.fromordinal(span.last).year


def _opens_month(cell: Cell) -> bool:
    day = dates.stored_day(cell)
    return day is not None and date.fromordinal(day).day == 1


def _year_before(label: str) -> str:
    year = year_in(label)
    return f"{label[: year.start()]}{int(year[0]) - 1:02}{label[year.end() :]}" if year else ""
