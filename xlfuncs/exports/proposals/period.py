"""The column of dates, or those of the year and the month."""

import re
from datetime import date
from typing import Any

from xlfuncs.cells.readers import joined_names
from xlfuncs.cells.values import Cell
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import label_key
from xlfuncs.core.questions import Choice
from xlfuncs.exports.proposals.proposal import Proposal
from xlfuncs.exports.proposals.words import Role
from xlfuncs.tables import dates
from xlfuncs.tables.column_profile import ColumnProfile, Kind
from xlfuncs.tables.date_columns import row_spans
from xlfuncs.tables.periods import is_year
from xlfuncs.tables.spans import Span, months_of
from xlfuncs.tables.table import Column, Table

_TIMES = (Role.DATE, Role.PART_OF_YEAR, Role.YEAR)
_PART_OF_YEAR = re.compile(r"[pq]?(?:0?[1-9]|1[0-3])|第?[1-4一二三四]季度")
_LIKELY_DAYS = range(date(1990, 1, 1).toordinal(), date(2040, 1, 1).toordinal())
_ROWS_COMPARED = 500


def propose_period(proposal: Proposal[Any]) -> None:
    if proposal.settings.period:
        return
    # A time stamp may be the period, and tell the orders apart too.
    orders = filter(None, [proposal.column(proposal.settings.once_per)])
    dated = [x for x in (*proposal.free(), *orders) if _is_dated(x, proposal.roles[x])]
    # The day of the export is the same on every row.
    dated = [each for each in dated if each.distinct > 1] or dated
    years = [each for each in dated if _holds_years(each)]
    if finer := [each for each in dated if each not in years]:
        finest = _finest(finer)
        periods = [[each] for each in finer if each in finest]
        sure = not finest[0].is_numeric or proposal.roles[finest[0]] in _TIMES
    else:
        periods, sure = _by_year_and_part(proposal)
    names = (joined_names(each.name for each in period) for period in periods)
    proposal.choose("period", [Choice(name, "period", name) for name in names], sure)


def _is_dated(column: ColumnProfile, role: Role) -> bool:
    if not column.is_numeric:
        return column.kind is Kind.DATES and role is not Role.OTHER_DATE
    if role not in (*_TIMES, Role.UNKNOWN):
        return False
    # Such as 202503, or a date's serial number.
    spans = map(dates.span_of, column.examples)
    return all(span and span.first in _LIKELY_DAYS for span in spans)


def _holds_years(column: ColumnProfile) -> bool:
    """2024-25 is a year, and 2024-03 is not."""
    spans = filter(None, map(dates.span_of, column.examples))
    return all(map(is_year, column.examples)) and all(span.days > 31 for span in spans)


def _finest(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Without those that only repeat an earlier one, or give its month."""
    if len(columns) == 1:
        return columns
    spans = {each: _spans(each) for each in columns}
    kept: list[ColumnProfile] = []
    # Of a date and a time stamp of the same day, the date is taken.
    for column in sorted(columns, key=lambda each: (-len(set(spans[each])), each.distinct)):
        alike = (other for other in kept if all(map(_lies_in, spans[other], spans[column])))
        if not any(_agree_in_all_rows(other, column) for other in alike):
            kept.append(column)
    return kept


def _agree_in_all_rows(inner: ColumnProfile, outer: ColumnProfile) -> bool:
    """A sample misses the few entries that were posted in another month than they are dated."""
    table = Table.of_columns("", [Column(each.name, each.cells) for each in (inner, outer)])
    try:
        own, other = (row_spans(table, each.name, each.cells.labels) for each in (inner, outer))
    except InputError:  # it comes again if that column is the one used
        return True
    rows = (own[0] > 0) & (other[0] > 0)
    first, last = map(months_of, other[:, rows])
    months = months_of(own[0, rows])
    return bool(((first <= months) & (months <= last)).all())


def _spans(column: ColumnProfile) -> list[Span | None]:
    cells = list(column.sample)[:: len(column.sample) // _ROWS_COMPARED + 1]
    order = dates.date_order(cell for cell in cells if isinstance(cell, str))
    return [dates.span_of(cell, order or "mdy") for cell in cells]


def _lies_in(inner: Span | None, outer: Span | None) -> bool:
    if inner and outer:
        return outer.first <= inner.first and inner.last <= outer.last
    return inner == outer


def _by_year_and_part(proposal: Proposal[Any]) -> tuple[list[list[ColumnProfile]], bool]:
    """The choices, and whether the names leave no doubt."""
    free = proposal.free(*_TIMES, Role.UNKNOWN)
    years = [each for each in free if _holds_years(each)] or proposal.free(Role.YEAR)
    parts = [each for each in free if all(map(_is_part_of_year, each.examples))]
    named = [x for x in proposal.free(Role.PART_OF_YEAR, Role.DATE) if x not in years]
    # Days such as 1号 under Date are no periods where another column names their months.
    months = [x for x in free if all(label_key(cell) in dates.MONTHS for cell in x.examples)]
    named = [each for each in named if each in parts] or months or named
    # A month says more than its quarter does.
    parts = sorted(named, key=lambda each: -each.distinct)[:1] or parts
    if not years:
        return [[each] for each in parts], bool(named)
    periods = [[year, part] for year in years for part in parts]
    if named:
        return periods, True
    has_only_years = not parts and proposal.roles[years[0]] in _TIMES
    return [*periods, *([year] for year in years)], has_only_years


def _is_part_of_year(cell: Cell) -> bool:
    key = label_key(cell)
    return key in dates.MONTHS or bool(_PART_OF_YEAR.fullmatch(key))
