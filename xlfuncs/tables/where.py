"""The conditions that a row must meet to count, as in "Status!=Cancelled; Date>=2025-01"."""

import operator
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.numbers import as_floats, as_number, quoted
from xlfuncs.core.arrays import Bools
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import BLANK, Labels, label_text
from xlfuncs.language.messages import N_, _
from xlfuncs.language.text import listing
from xlfuncs.tables import dates
from xlfuncs.tables.amounts import read_amounts
from xlfuncs.tables.date_columns import holds_dates, holds_serials, row_spans
from xlfuncs.tables.periods import is_year
from xlfuncs.tables.spans import Span
from xlfuncs.tables.table import Table

SEPARATOR = "; "
_MAX_LISTED, _MAX_SHOWN = 10, 3
_RANGES = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CLAUSES = {
    "=": N_("{column} is {value}"),
    "!=": N_("{column} is not {value}"),
    "<": N_("{column} < {value}"),
    "<=": N_("{column} ≤ {value}"),
    ">": N_("{column} > {value}"),
    ">=": N_("{column} ≥ {value}"),
}
# As Excel writes them, and as Chinese input methods type them.
_SPELLINGS = {"<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "==": "="}
_FULL_WIDTH = str.maketrans("＝！＜＞", "=!<>")
_SIGN = re.compile("!=|<>|<=|>=|==|[=<>≠≤≥]")
# A semicolon ends a condition only if another follows, so a value may have one.
_BETWEEN = re.compile("[;；](?=[^;；]*[=<>≠≤≥＝＜＞])")


class Condition(NamedTuple):
    column: str
    sign: str
    value: str  # empty for a blank

    def __str__(self) -> str:
        return "".join(self)


def split_conditions(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _BETWEEN.split(text))))


def excluding(column: str, values: Iterable[Hashable]) -> str:
    """What to give as `where` to leave these values out. None stands for a blank."""
    return SEPARATOR.join(f"{column}!={label_text(value)}" for value in values)


def in_words(conditions: Sequence[Condition]) -> str:
    """A sentence for readers, or nothing if there are no conditions."""
    values: dict[tuple[str, str], list[str]] = {}
    for column, sign, value in conditions:
        values.setdefault((column, sign), []).append(value or _("blank"))
    clauses = [
        _(_CLAUSES[sign], column=column, value=reduce(_either, each))
        for (column, sign), each in values.items()
    ]
    text = _("A row counts only if {conditions}.", conditions=listing(clauses, _MAX_SHOWN))
    return text if clauses else ""


def _either(first: str, second: str) -> str:
    return _("{first} or {second}", first=first, second=second)


def readings(text: str) -> Iterator[Condition]:
    """Each way to read one condition, since a header or a value may have a sign of its own."""
    for found in _SIGN.finditer(text.translate(_FULL_WIDTH)):
        column, value = text[: found.start()].strip(), text[found.end() :].strip()
        yield Condition(column, _SPELLINGS.get(found[0], found[0]), value)


def columns_in(text: str) -> list[str]:
    """The columns that these conditions could be on."""
    return [each.column for condition in split_conditions(text) for each in readings(condition)]


def conditions_on(table: Table, text: str, required: bool = True) -> list[Condition]:
    """Unless they are `required`, those on a column that the table lacks are passed over."""
    conditions = []
    for each in split_conditions(text):
        found = next((x for x in readings(each) if x.column and table.has(x.column)), None)
        if found:
            conditions.append(found._replace(column=table.column(found.column).name))
        elif required:
            problem = (
                f"{quoted(each)} is not a column of {table.name}, a sign and a value; choose from "
                f"{', '.join(filter(None, table.header))}"
            )
            raise TableError(Problem.ARGUMENTS, problem, 'write {where} as "Status!=Cancelled"')
    return conditions


def rows_meeting(table: Table, conditions: Sequence[Condition]) -> Bools:
    """A row needs one of a column's values or all of its bounds, and none of the excluded values.

    Only the rows that the values leave are read as numbers or dates.
    """
    by_column: dict[str, list[Condition]] = {}
    for each in sorted(conditions, key=lambda each: each.sign in _RANGES):
        by_column.setdefault(each.column, []).append(each)
    kept = np.ones(table.height, bool)
    for each in conditions:
        if each.sign == "!=":
            kept &= ~_equal(table, each)
    for own in sorted(by_column.values(), key=lambda own: own[-1].sign in _RANGES):
        either = [_equal(table, each) for each in own if each.sign == "="]
        rest = kept & ~np.any(either, axis=0)
        if bounds := [_within(table, each, rest) for each in own if each.sign in _RANGES]:
            either.append(np.all(bounds, axis=0))
        if either:
            kept &= np.any(either, axis=0)
    return kept


def absent_values(table: Table, conditions: Sequence[Condition]) -> list[Condition]:
    """Those that name a value that no row has, as a misspelled one does."""
    named = (each for each in conditions if each.value and each.sign not in _RANGES)
    return [each for each in named if not _equal(table, each).any()]


def refuse_absent_values(table: Table, conditions: Sequence[Condition]) -> None:
    for column, _sign, value in absent_values(table, conditions):
        names = table.column(column).cells.labels.names
        more = ", …" if len(names) > _MAX_LISTED else ""
        problem = (
            f"Column {quoted(column)} has no {quoted(value)}; choose from "
            f"{', '.join(map(label_text, names[:_MAX_LISTED]))}{more}"
        )
        raise TableError(Problem.ARGUMENTS, problem, "correct {where}")


def _equal(table: Table, condition: Condition) -> Bools:
    """By its spelling, or else as the same number, or as a date inside that period."""
    column, _sign, value = condition
    labels = table.column(column).cells.labels
    code = labels.code_of(value) if value else BLANK
    if span := _as_dates(table, condition):
        first, last = row_spans(table, column, labels)
        return np.asarray((first >= span.first) & (last <= span.last))
    if code is not None:
        return np.asarray(labels.codes == code)
    number = as_number(value)
    numbers = as_floats(list(map(label_text, labels.names)))
    return labels.by_row(numbers == number)


def _within(table: Table, condition: Condition, rows: Bools) -> Bools:
    """A blank is within no bounds."""
    column, sign, value = condition
    cells = table.column(column).cells
    compare, places = _RANGES[sign], np.flatnonzero(rows)
    if span := _as_dates(table, condition):
        if is_year(value) and value.isdigit():
            problem = f"In {quoted(condition)}, {value} could be a year or a number"
            raise TableError(Problem.ARGUMENTS, problem, "write a month in {where}, as 2025-01")
        first, last = row_spans(table, column, _only(cells.labels, rows))
        # After March is after its last day, and from March is from its first.
        bound = span.last if sign in (">", "<=") else span.first
        return np.asarray((first > 0) & compare(first if sign[0] == ">" else last, bound))
    if (number := as_number(value)) is None:
        problem = f"{quoted(condition)} does not compare numbers with a number or dates with a date"
        raise TableError(Problem.ARGUMENTS, problem, "write it in {where} as 1234.5 or 2025-03-31")
    within = np.zeros(table.height, bool)
    amounts = read_amounts({column: table.range_of(column, rows=places)}, table.decimal, True)
    within[places] = compare(amounts[column].values, number)
    return within


def _as_dates(table: Table, condition: Condition) -> Span | None:
    """The days that the value covers, if both it and the column are dates."""
    column, value = table.column(condition.column), condition.value
    # A number such as 45000 is no date here, though Excel stores one so.
    span = None if dates.stored_day(as_number(value)) else dates.span_of(value, table.date_order)
    return span if span and (holds_dates(column) or holds_serials(column.cells)) else None


def _only(labels: Labels, rows: Bools) -> Labels:
    used = np.zeros(len(labels.names) + 1, bool)
    used[labels.codes[rows]] = True
    return Labels(labels.codes, [x if used[at] else None for at, x in enumerate(labels.names)])
