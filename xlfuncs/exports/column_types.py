"""An export's columns as the Data sheet holds them: dates, numbers or text."""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.ranges import Range
from xlfuncs.cells.values import Cell, CellError
from xlfuncs.core.arrays import Floats
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import label_text
from xlfuncs.tables import dates
from xlfuncs.tables.amounts import read_amounts
from xlfuncs.tables.dotted_months import with_dotted_months
from xlfuncs.tables.periods import Periods
from xlfuncs.tables.table import DAY_FORMAT, MONTH_FORMAT, TEXT_FORMAT, Column

MAX_CELL_CHARACTERS = 32_767
_WHOLE = "#,##0"
_SHARED_TIMES = 0.98
# A later time could be read as the next day.
_LAST_SECOND = 1 - 1 / dates.SECONDS_A_DAY
# Lines that are all plain numbers. Zeros in front, or more digits than Excel shows, make a code.
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9]\d{0,10})(?:[.,]\d+)?)?\n)*+", re.ASCII)


def number_column(name: str, values: Floats) -> Column:
    known = values[~np.isnan(values)]
    cents = (abs(known - known.round(2)) <= 1e-12 * abs(known)).all()
    look = _WHOLE if (known == np.rint(known)).all() else "#,##0.00" if cents else "#,##0.00##"
    return Column(name, TypedColumn.of_numbers(values), look)


def date_column(name: str, column: Range, order: dates.DateOrder | None) -> Column:
    """Days and months become real dates, as they do when next month's rows are pasted.

    Fiscal periods, and labels such as Budget 2025-03, stay as they are written.
    """
    periods = Periods(with_dotted_months(column.labels(), column.position), column.position, order)
    labels, (first, last) = periods.labels.names, periods.spans
    is_date = (first > 0) & (last - first < 31)
    is_date[list(periods.scenarios)] = False
    for code in np.flatnonzero(is_date & (last > first)).tolist():
        is_date[code] = dates.span_of(labels[code]) is not None
    texts = [None if dated else label_text(x) for x, dated in zip(labels, is_date, strict=True)]
    serials = first - float(dates.serial_epoch())
    if len(labels) < _SHARED_TIMES * len(column.cells):
        # Where rows share their times, those may be all that tells one order from the next.
        times = np.fromiter(map(dates.time_of_day, labels), float, len(labels))
        serials += np.where((first == last) & (times <= _LAST_SECOND), times, 0)
    cells = TypedColumn(
        np.append(serials, 0.0),
        np.where(np.append(is_date, False), NUMBER, np.arange(len(labels) + 1)),
        [*texts, None],
    )
    look = (
        DAY_FORMAT
        if (is_date & (first == last)).any()
        else MONTH_FORMAT
        if is_date.any()
        else TEXT_FORMAT
    )
    return Column(name, cells[periods.labels.codes], look)


def text_column(name: str, column: Range) -> Column:
    def text(cell: Cell) -> Cell:
        if isinstance(cell, datetime) and not any(cell.timetuple()[3:6]):
            cell = cell.date()
        shown = label_text(cell)
        if len(shown) > MAX_CELL_CHARACTERS:
            raise InputError(f"{column.name} has a text too long for a cell; shorten it.")
        return cell if isinstance(cell, CellError) else shown or None

    cells = TypedColumn.of(column.cells).with_numbers_coded()
    return Column(name, cells.replaced(text), TEXT_FORMAT)


def other_column(name: str, column: Range, decimal: str | None) -> Column:
    """A column that the command does not read stays text unless it is plainly numbers or dates."""
    cells = TypedColumn.of(column.cells)
    others = [cell for cell in cells.used if cell is not None]
    if others and all(isinstance(cell, date) for cell in others):
        return Column(name, cells.replaced(_serial), DAY_FORMAT)
    texts = [cell for cell in others if isinstance(cell, str)]
    if len(texts) == len(others) and _PLAIN_NUMBERS.fullmatch("\n".join([*texts, ""])):
        with suppress(InputError):  # such as 1.234, where nothing shows the decimal mark
            found = number_column(name, read_amounts({name: column}, decimal)[name].values)
            # A year or an id is shown without separators.
            return found._replace(format="0") if found.format == _WHOLE else found
    return text_column(name, column)


def _serial(cell: Cell) -> Cell:
    return float(cell.toordinal() - dates.serial_epoch()) if isinstance(cell, date) else None
