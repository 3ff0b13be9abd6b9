"""Rows of cells as typed columns, and the limits on how many there may be."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, time, timedelta
from functools import reduce
from itertools import islice
from operator import iadd
from typing import Any

import python_calamine as calamine

from xlfuncs.cells.columns import ColumnBuilder, TypedColumns
from xlfuncs.cells.numbers import is_blank
from xlfuncs.cells.values import MAX_ROWS, Cell, CellError
from xlfuncs.core.errors import DomainError
from xlfuncs.tables.table import HEADER_ROW

# What the Data sheet has room for under its header.
MAX_LINES = MAX_ROWS - HEADER_ROW - 1
# More filled cells than this pass the size that a workbook may unpack to.
MAX_CELLS = 35_000_000
# Rows become arrays in batches, so that a large file is never held as separate cells.
BATCH_ROWS = 1024


def text_columns(rows: Iterator[Sequence[Cell]], name: str) -> TypedColumns:
    """Of the rows of a CSV file."""
    return _as_columns(rows, name, ColumnBuilder.add_without_numbers)


def sheet_columns(rows: Iterator[Sequence[Any]], name: str) -> TypedColumns:
    """Of rows as calamine gives them."""

    def add(column: ColumnBuilder, cells: Sequence[Cell]) -> None:
        try:
            column.add(cells)
        except TypeError:  # calamine's errors cannot be hashed
            column.add(list(map(as_cell, cells)))

    return TypedColumns([each.replaced(as_cell) for each in _as_columns(rows, name, add).columns])


def as_cell(value: object) -> Cell:
    if isinstance(value, calamine.CellError):
        return CellError(value.value)
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    return value if isinstance(value, str | float | int | date | CellError) else None


def require_few_cells(first_rows: Sequence[Sequence[Cell]], lines: int, name: str) -> None:
    """Judged by the first rows, since reading them all would take a minute and gigabytes."""
    filled = sum(not is_blank(cell) for row in first_rows for cell in row)
    if filled * lines > MAX_CELLS * len(first_rows):
        raise DomainError(
            f"{name} has over {MAX_CELLS:,} cells, the limit of a workbook; export fewer "
            "columns, or give --values-only."
        )


def _as_columns(
    rows: Iterator[Sequence[Cell]], name: str, add: Callable[[ColumnBuilder, Sequence[Cell]], None]
) -> TypedColumns:
    columns: list[ColumnBuilder] = []
    height = 0
    while batch := list(islice(rows, BATCH_ROWS)):
        if height + len(batch) > MAX_LINES:
            raise DomainError(f"{name} has over {MAX_LINES:,} rows, the limit; export fewer.")
        widths = set(map(len, batch))
        while len(columns) < max(widths):
            columns.append(ColumnBuilder())
            columns[-1].add_without_numbers([None] * height)
        width = len(columns)
        if widths != {width}:
            batch = [[*row, *[None] * (width - len(row))] for row in batch]
        cells: list[Cell] = reduce(iadd, batch, [])
        for place, column in enumerate(columns):
            add(column, cells[place::width])
        height += len(batch)
    return TypedColumns([column.finished() for column in columns])
