"""Amounts that hold at a date, such as ARR, headcount or stock, and do not add up over time."""

import re
from collections.abc import Sequence

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Ints
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import BLANK
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _
from xlfuncs.tables.column_words import header_words
from xlfuncs.tables.repeated_labels import month_codes, row_keys
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.selection import Period
from xlfuncs.tables.settings import Check, TableSettings
from xlfuncs.tables.unnamed_columns import UnnamedColumns

_BALANCE = re.compile(
    r"\b(?:[am]rr|head ?count|ftes?|employees|stock|inventory|on hand|balances?|backlog|aum|ending"
    r"|closing|eop|subscribers|outstanding|receivables?|payables?|saldo|bestand|inventario)\b"
    r"|余额|库存|期末|结存|在职"
)
_MOVEMENT = re.compile(
    r"\b(?:new|added|lost|churn(?:ed)?|expansion|contraction|change|movements?|sold|received"
    r"|costs?|fees?|expenses?)\b|新增|变动"
)
# The share of a month's items that its last date must have, to be the balance of them all.
_WHOLE = 0.8


def is_balance(header: str) -> bool:
    words = header_words(header)
    return bool(_BALANCE.search(words)) and not _MOVEMENT.search(words)


def row_times(index: RowIndex) -> Ints:
    """A number for each row that grows with its date, or with its period's place."""
    last = index.periods.spans[1]
    if last[index.labels_of(index.entries)].all():
        return index.periods.labels.by_row(last)
    return index.timeline.places[index.periods.labels.codes]


def ask_about_balances(columns: Sequence[str], index: RowIndex, period: Period) -> None:
    if np.ptp(row_times(index)[period.rows]):
        text = _(
            "Column {column} may be a balance, which does not add up over time. What stands for "
            "several dates or periods?",
            column=quoted(columns[0]),
        )
        choices = [
            Choice(_("The last of them, in every column"), "over_time", "last"),
            Choice(_("Their sum"), "over_time", "sum"),
        ]
        ask(Question(Problem.SCALE, text, choices))


def superseded(index: RowIndex) -> Bools:
    """The rows before the last date of their month, or of whatever else dates are gathered into."""
    places = index.timeline.places[index.periods.labels.codes]
    groups = month_codes(index)
    listed = places >= 0
    in_scenario = (index.scenario_labels.codes - BLANK) * len(index.timeline.period) + places
    groups[listed] = groups.max() + 1 + in_scenario[listed]
    return index.entries & ~_are_last(row_times(index), groups, index.entries)


def last_of(index: RowIndex, period: Period) -> Period:
    """The last month of a run, under that month's own name."""
    times = row_times(index)
    if not np.ptp(times[period.rows]):
        return period
    rows = period.rows & (times == times[period.rows].max())
    labels = index.labels_of(rows)
    if span := index.span_of(labels):
        first, last = index.periods.spans
        labels, name = (first >= span.first) & (last <= span.last), index.periods.name(span)
    else:
        name = index.ordered_timeline().period[int(times[rows][0])]
    return Period(f"{period.scenario or ''} {name}".strip(), labels, span, period.scenario, rows)


def require_whole_balances(
    index: RowIndex, unnamed: UnnamedColumns, settings: TableSettings
) -> None:
    """If stores count their stock on different days, the last day has only some of it."""
    months = month_codes(index)
    last = _are_last(row_times(index), months, index.entries)
    if Check.EXTENT in settings.accept or last[index.entries].all():
        return
    columns = [months, *(x.codes for x in (*unnamed.named.values(), *unnamed.texts.values()))]

    def items_by_month(rows: Ints) -> Ints:
        firsts = np.unique(row_keys(columns, rows), return_index=True)[1]
        return np.bincount(months[rows[firsts]], minlength=months.max() + 1)

    on_last_date, on_any = (items_by_month(np.flatnonzero(x)) for x in (last, index.entries))
    if (partial := last & (on_last_date < _WHOLE * on_any)[months]).any():
        where = index.periods.position(int(partial.argmax()))
        problem = f"The last date of a month, in {where}, lacks the balances of many items"
        remedy = f"give all of a month's balances one date, {Check.EXTENT.or_accept}"
        raise TableError(Problem.SCALE, problem, remedy)


def _are_last(times: Ints, groups: Ints, rows: Bools) -> Bools:
    latest = np.full(groups.max() + 1, -1)
    np.maximum.at(latest, groups[rows], times[rows])
    return np.asarray(rows & (times == latest[groups]))
