"""The dates of an experiment's rows, as numbers in time order."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.core.arrays import Floats
from xlfuncs.core.errors import XlfuncsError
from xlfuncs.core.labels import Labels, label_key
from xlfuncs.tables.dates import (
    FIRST_SERIAL,
    LAST_SERIAL,
    SECONDS_A_DAY,
    DateOrder,
    date_order,
    serial_epoch,
    span_of,
)
from xlfuncs.tables.periods import Periods

_NUMBERED = re.compile(r"(\D*?)\s*(\d+(?:\.\d+)?)(\D*)")
# Unix times in seconds, from 2001 to 2100.
_UNIX_SECONDS = 1e9, 4.1e9
_UNIX_EPOCH_DAY = 719_163


def read_dates(labels: Labels, position: Callable[[int], str], order: DateOrder | None) -> Floats:
    """A date is its day's serial number, "Week 3" is 3, and a small number is itself."""
    if all(isinstance(name, float | int) for name in labels.names):
        numbers = np.array(labels.names, dtype=float)
    else:
        numbers = _numbered([label_key(name) for name in labels.names])
    if (serials := from_unix_time(numbers)) is not None:
        numbers = np.floor(serials)
    elif not (numbers < FIRST_SERIAL).all():
        periods = Periods(labels, position, order)
        days = periods.spans[0]
        if not days.all():
            raise periods.error(
                int(days.argmin()), "which is no date; enter dates, or numbers of days"
            )
        numbers = (days - serial_epoch()).astype(float)
    return labels.by_row(numbers, np.nan)


def from_unix_time(numbers: Floats) -> Floats | None:
    """Serial numbers, if these are all Unix times in seconds or in milliseconds."""
    for seconds in (numbers, numbers / 1000):
        if ((seconds > _UNIX_SECONDS[0]) & (seconds < _UNIX_SECONDS[1])).all():
            return seconds / SECONDS_A_DAY + _UNIX_EPOCH_DAY - serial_epoch()
    return None


def dates_if_any(cells: TypedColumn) -> Floats | None:
    """For a column that nobody named, which may hold anything."""
    if len(cells) and (cells.codes == NUMBER).all() and cells.numbers.max() < LAST_SERIAL:
        numbers = cells.numbers
        return np.floor(numbers) if is_calendar(numbers) or not (numbers % 1).any() else None
    labels = cells.labels
    first = labels.names[0] if labels.names else ""
    if not (span_of(first, "dmy") or span_of(first, "mdy") or _NUMBERED.fullmatch(str(first))):
        return None
    # Where the day and the month could be either way round, both tell the dates apart.
    order = date_order(name for name in labels.names if isinstance(name, str)) or "dmy"
    with suppress(XlfuncsError):
        return read_dates(labels, str, order)
    return None


def is_calendar(days: Floats) -> bool:
    """Whether they are dates, and not the days or weeks of the experiment."""
    return bool(np.nanmin(days) >= FIRST_SERIAL)


def _numbered(texts: list[str]) -> Floats:
    """The numbers in texts that differ only by them, and otherwise NaN."""
    found = [_NUMBERED.fullmatch(text) for text in texts]
    if all(found) and len({(each[1], each[3]) for each in found if each}) == 1:
        return np.array([float(each[2]) for each in found if each])
    return np.full(len(texts), np.nan)
