"""Headings of columns that name a period, such as Budget Mar-25 or 2018年年报."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from xlfuncs.cells.values import Cell
from xlfuncs.core.labels import label_key, label_text
from xlfuncs.tables import dates
from xlfuncs.tables.fiscal import FiscalCalendar
from xlfuncs.tables.periods import shown, splits
from xlfuncs.tables.scenarios import named_kind
from xlfuncs.tables.spans import Span

_PART_OF_YEAR = re.compile(r"(?:(?P<quarter>q)|p|period) ?\d\d?")
_DAYS_IN_MONTH, _DAYS_IN_QUARTER = 31, 92
# The most days of a month, a quarter, a half, nine months and a year.
_LENGTHS = (_DAYS_IN_MONTH, _DAYS_IN_QUARTER, 184, 276, 366)


class Heading(NamedTuple):
    scenario: str
    period: str
    days: int  # at most


def heading_of(text: str) -> Heading | None:
    for scenario, time in [("", text), *splits(text)]:
        if (not scenario or named_kind(scenario)) and (days := _days(time)):
            return Heading(scenario, time, days)
    return None


def heading_text(cell: Cell) -> str:
    """A number is a period only as a year or as 202503, since amounts look like date serials."""
    return label_text(cell) if isinstance(cell, float) else shown(cell)


def comparable(headings: Mapping[int, Heading]) -> dict[int, Heading]:
    """The columns of one length: the shortest, since longer ones only add those up.

    Interim statements each run from January, so they give way to whole years. Without two years,
    those of the same months as the latest one are taken.
    """
    interim = {at: span for at, each in headings.items() if (span := _interim_span(each))}
    others = {at: each for at, each in headings.items() if at not in interim}
    if interim and len(others) < 2:
        days = headings[max(interim, key=lambda at: interim[at].last)].days
        return {at: headings[at] for at in interim if headings[at].days == days}
    shortest = min((each.days for each in others.values()), default=0)
    return {at: each for at, each in others.items() if each.days == shortest}


def _interim_span(heading: Heading) -> Span | None:
    return dates.span_of(heading.period) if dates.is_interim(heading.period) else None


def _days(time: str) -> int:
    if re.fullmatch(r"\d{5}(?:\.\d+)?", time):
        return 0
    if span := dates.span_of(time) or FiscalCalendar().span_of(time):
        return min(days for days in _LENGTHS if span.days <= days)
    if part := _PART_OF_YEAR.fullmatch(label_key(time)):
        return _DAYS_IN_QUARTER if part["quarter"] else _DAYS_IN_MONTH
    is_month = label_key(time) in dates.PLAIN_MONTHS or dates.has_day_and_month(time)
    return _DAYS_IN_MONTH if is_month else 0
