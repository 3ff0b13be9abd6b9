"""Several files or sheets as one table, matched by the names of their columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self, TypeAlias

import numpy as np

from xlfuncs.cells.columns import TypedColumn
from xlfuncs.cells.numbers import as_number, is_blank, is_header, quoted
from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import Ints, unique_inverse
from xlfuncs.core.errors import InputError, Problem
from xlfuncs.core.labels import label_key, label_keys, label_text
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.exports.editing import any_filled, stacked, with_columns
from xlfuncs.exports.export_file import header_of, under_row
from xlfuncs.exports.headings import heading_of, heading_text
from xlfuncs.exports.months_across import MonthsAcross
from xlfuncs.exports.reading import Sheet
from xlfuncs.exports.side_tables import without_side_tables
from xlfuncs.language.messages import _, ngettext
from xlfuncs.language.numbers import number
from xlfuncs.language.text import listing
from xlfuncs.tables import dates
from xlfuncs.tables.table import Column, Table

# The columns that say where each row is from.
FILE, SHEET = "File", "Sheet"
Overlap: TypeAlias = Literal["once", "keep"]
_MAX_LISTED = 4


@dataclass(frozen=True)
class Part:
    """The rows of one file or sheet, under a header of one row."""

    file: str
    title: str  # of its sheet
    table: Table
    months: Sequence[int] = ()  # the places of the columns that are periods

    @classmethod
    def of(cls, sheet: Sheet, names: Collection[str]) -> Self:
        cells = sheet.cells
        top, header = header_of(cells, names)
        own = [name for name in names if label_key(name) in label_keys(header)]
        labels = own or [name for name in header if name][:1]
        across = MonthsAcross.find(cells, labels)
        if not across or (across.top > top and not _continues_header(cells[across.top], across)):
            cells = without_side_tables(cells, top, own)
            return cls(sheet.file, sheet.title, under_row(sheet.name, cells, top, cells[top]))
        headings = list(across.header)
        for at, heading in across.headings.items():
            if heading_of(label_text(headings[at])) != heading or type(headings[at]) is not str:
                headings[at] = f"{heading.scenario} {heading.period}".strip()
        table = under_row(sheet.name, cells, across.top, headings)
        if table.height and all(is_header(table.columns[at].cells[0]) for at in across.headings):
            raise InputError(
                f"{sheet.name} has several columns under each period, so it cannot be stacked, "
                "filtered or looked up; give it by itself."
            )
        return cls(sheet.file, sheet.title, table, sorted(across.headings))

    @property
    def headings(self) -> list[str]:
        return label_keys(self.table.header[at] for at in self.months)

    @property
    def labels(self) -> list[Column]:
        """With months across, the columns before them."""
        return self.table.columns[: self.months[0]]


def stack(
    parts: Sequence[Part], names: Collection[str], overlap: Overlap | None
) -> tuple[Table, list[str]]:
    """The rows, and notes on them. Each names its file and sheet, if they differ or are wanted."""
    listed = listing([part.table.name for part in parts], _MAX_LISTED)
    notes = [_("The rows are from {files}.", files=listed)] if parts[1:] else []
    if empty := [part.table.name for part in parts if not part.table.height]:
        notes.append(_("There are no rows in {files}.", files=listing(empty, _MAX_LISTED)))
    if parts[1:] and _continue_each_other(parts):
        months = [part.table.columns[at] for part in parts for at in part.months]
        return with_columns(parts[0].table, [*parts[0].labels, *months]), notes
    tables = [part.table for part in parts]
    for name, values in {FILE: [x.file for x in parts], SHEET: [x.title for x in parts]}.items():
        is_wanted = len(set(values)) > 1 or label_key(name) in label_keys(names)
        if is_wanted and all(values) and not any(table.has(name) for table in tables):
            tables = [_marked(x, name, value) for x, value in zip(tables, values, strict=True)]
    if not parts[1:]:
        return tables[0], notes
    table = stacked(*tables)
    tells_apart = set(label_keys([FILE, SHEET])).intersection(label_keys(names))
    if overlap != "keep" and not tells_apart and len(rows := _repeated(parts, table, overlap)):
        text = _("Rows that were in two of them, and count once: {count}.")
        notes.append(text.format(count=number(len(rows))))
        table = table.at(np.delete(np.arange(table.height), rows))
    return table, notes


def require_in_every_part(headers: Mapping[str, Sequence[str]], names: Collection[str]) -> None:
    """The rows of a file that calls a column something else would count for nothing."""
    keys = {file: set(label_keys(header)) for file, header in headers.items()}
    for first, second in pairwise(keys):
        if keys[first].isdisjoint(keys[second]):
            raise InputError(f"{second} shares no column with {first}; give files of one kind.")
    for name in names:
        has = {label_key(name) in own: file for file, own in reversed(keys.items())}
        if len(has) > 1:
            raise InputError(
                f"{has[True]} has a column {quoted(name)}, and {has[False]} has none; give that "
                "column one name in both. To add another table's columns, use --lookup."
            )


def _repeated(parts: Sequence[Part], table: Table, answer: Overlap | None) -> Ints:
    """The stacked rows that a later part has too."""
    part_of = np.repeat(np.arange(len(parts)), [part.table.height for part in parts])
    rows, last = _in_later_parts(_compared_columns(parts, table), part_of)
    # With months across, a row that is left out would take its other months with it.
    can_drop = not parts[0].months
    if len(rows) and not (answer and can_drop):
        file, line = table.source(int(rows[0]))
        text = ngettext(
            "{count} row is in two files or sheets: row {row} of {file} is also in {other}. "
            "How often does it count?",
            "{count} rows are in two files or sheets: row {row} of {file} is also in {other}. "
            "How often do they count?",
            len(rows),
            count=number(len(rows)),
            row=line,
            file=file,
            other=parts[last[0]].table.name,
        )
        choices = [Choice(_("Once, as the exports overlap"), "overlap", "once")] if can_drop else []
        choices.append(Choice(_("Each time, as they only look alike"), "overlap", "keep"))
        ask(Question(Problem.DUPLICATES, text, choices, in_workbook=False))
    return rows


def _continues_header(row: Sequence[Cell], across: MonthsAcross) -> bool:
    """A first row of data may have two dates and a blank label too, but also has an amount."""
    others = (x for at, x in enumerate(row) if at not in across.headings and not is_blank(x))
    return all(is_header(cell) or heading_of(heading_text(cell)) for cell in others)


def _continue_each_other(parts: Sequence[Part]) -> bool:
    """Whether they have the same lines, for different months across."""
    headings = [heading for part in parts for heading in part.headings]
    if not all(part.months for part in parts) or len(set(headings)) < len(headings):
        return False
    lines = [[label_keys([x.name, *x.cells]) for x in part.labels] for part in parts]
    return all(each == lines[0] for each in lines)


def _marked(table: Table, name: str, value: str) -> Table:
    filled = any_filled([column.cells for column in table.columns])
    cells = TypedColumn.of([None, value])[filled.astype(np.intp)]
    return with_columns(table, [*table.columns, Column(name, cells)])


def _compared_columns(parts: Sequence[Part], table: Table) -> list[TypedColumn]:
    """Those that every part has. With months across, the labels and the commonest month."""
    if not all(part.months for part in parts):
        shared = (x for x in table.columns if all(part.table.has(x.name) for part in parts))
        return [column.cells for column in shared]
    counts = Counter(heading for part in parts for heading in part.headings)
    month, count = counts.most_common(1)[0]
    labels = table.columns[: parts[0].months[0]]
    return [x.cells for x in (*labels, table.column(month))] if count > 1 else []


def _in_later_parts(columns: Sequence[TypedColumn], part_of: Ints) -> tuple[Ints, Ints]:
    """The rows that a later part repeats, and the last part that has each."""
    # A heading, alone in its row, may well stand in every file.
    rows = np.flatnonzero(np.sum([~column.where(is_blank) for column in columns], axis=0) > 1)
    groups = last = np.zeros(len(rows), np.intp)
    # Each column leaves fewer rows that could be twins, so the long ones are seldom read.
    for column in sorted(columns, key=lambda each: len(each.distinct)):
        codes = _codes(column[rows])
        groups = unique_inverse(groups * (codes.max(initial=0) + 2) + codes + 1)[1]
        first, last = np.full(len(rows), len(part_of)), np.zeros(len(rows), np.intp)
        np.minimum.at(first, groups, part_of[rows])
        np.maximum.at(last, groups, part_of[rows])
        in_several = (first < last)[groups]
        rows, groups = rows[in_several], groups[in_several]
    earlier = part_of[rows] < last[groups]
    return rows[earlier], last[groups][earlier]


def _codes(cells: TypedColumn) -> Ints:
    """A CSV file has texts where a workbook has numbers and dates."""
    kinds = set(map(type, cells.used)) - {type(None)}
    if str in kinds and (len(kinds) > 1 or cells.has_numbers):
        cells = cells.replaced(_value)
    return cells.labels.codes


def _value(cell: Cell) -> Cell:
    if (found := as_number(cell)) is not None:
        return found
    return str(dates.span_of(cell) or cell or "")
