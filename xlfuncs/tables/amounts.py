"""A table's columns of numbers. Together, their texts show which decimal mark they use."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.number_shapes import NumberTexts, parse_numbers
from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.ranges import Range
from xlfuncs.core.arrays import Floats
from xlfuncs.core.errors import Problem, TableError


class Amounts(NamedTuple):
    values: Floats  # NaN for a blank
    units: list[str]  # the currency signs among the texts
    decimal: str | None  # the mark, if it was given or the texts show it


def read_amounts(
    columns: Mapping[str, Range], decimal: str | None = None, dash_is_zero: bool = False
) -> dict[str, Amounts]:
    """`decimal` is "." or ","; without it, a text such as 1,234 needs others that settle it."""
    typed = {name: TypedColumn.of(column.cells) for name, column in columns.items()}
    texts = {name: _parsed(cells) for name, cells in typed.items()}
    if decimal is None:
        points = sum((np.isnan(t.comma) > np.isnan(t.point)).sum() for t in texts.values())
        commas = sum((np.isnan(t.point) > np.isnan(t.comma)).sum() for t in texts.values())
        decimal = "," if commas > points else "." if points else None
    return {
        name: Amounts(
            _values(column, typed[name], texts[name], decimal, dash_is_zero),
            texts[name].units,
            decimal,
        )
        for name, column in columns.items()
    }


def _parsed(cells: TypedColumn) -> NumberTexts:
    """With an entry for each of the column's `used` cells. Any that is no text is no number."""
    return parse_numbers([cell if type(cell) is str else "" for cell in cells.used])


def _values(
    column: Range, cells: TypedColumn, texts: NumberTexts, decimal: str | None, dash_is_zero: bool
) -> Floats:
    numbers = np.where(texts.dash & dash_is_zero, 0, texts.comma if decimal == "," else texts.point)
    differ = (texts.point != texts.comma) & ~(np.isnan(texts.point) & np.isnan(texts.comma))
    if (unclear := differ & np.isnan(numbers) if decimal else differ).any():
        row = int(np.isin(cells.codes, cells.used_codes[unclear]).argmax())
        raise _unclear_mark(f"{column.position(row)} holds {quoted(cells[row])}", decimal)
    if len(numbers):
        by_code = np.full(len(cells.distinct) + 1, np.nan)
        by_code[cells.used_codes] = numbers
        read = by_code[cells.codes]
        rest = np.isnan(read)
        numbers, codes = np.where(rest, cells.numbers, read), np.where(rest, cells.codes, NUMBER)
        cells = TypedColumn(numbers, codes, cells.distinct)
    if not cells.used and np.isfinite(cells.numbers.sum()):
        return cells.numbers
    return replace(column, cells=cells).numbers().ravel()


def _unclear_mark(cell: str, decimal: str | None) -> TableError:
    if not decimal:
        remedy = "enter it as a number, here and in the rows like it"
        return TableError(Problem.DECIMAL, f"{cell}, which has two readings", remedy)
    mark = "comma" if decimal == "," else "point"
    return TableError(
        Problem.ARGUMENTS,
        f"{cell}, but the other amounts have a decimal {mark}",
        "enter it as a number",
        command_remedy="correct it, or give {decimal} point or {decimal} comma",
    )
