"""Grids as they cross between VBA and Python. Wire.bas is the other end.

COM and pywin32 convert an array element by element unless it is of bytes, and cannot carry an
Excel error out of Python. So a grid crosses, column after column, as a byte for each cell's kind,
the bytes of its numbers, and its texts joined by NUL, in UTF-16.
A date, a flag or an error takes a number, and an error going out also takes a text, its reason. The
numbers and the texts each begin with an unused item, since VBA has no empty arrays. Empty
columns at the right count only in the width.
"""

import struct
from array import array
from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells import columns
from xlfuncs.cells.columns import TypedColumn, TypedColumns
from xlfuncs.cells.results import ColumnGrid
from xlfuncs.cells.values import VALUE, Cell, CellError, Grid
from xlfuncs.core.arrays import Floats, unique_inverse
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import factorize
from xlfuncs.udfs.registration import ERRORS, error_of

# What VBA's VarType gives.
EMPTY, NUMBER, DATE, TEXT, ERROR, FLAG = 0, 5, 7, 8, 10, 11
_DAY_ZERO = datetime(1899, 12, 30)  # in VBA, whatever the workbook's own
_KINDS = {str: TEXT, type(None): TEXT, CellError: ERROR, bool: FLAG}
_NUMBERS = {code: number for number, code in ERRORS.items()}
# One longer text in a VBA function's array turns all of it into #VALUE! (xlwings/xlwings#456).
MAX_TEXT_IN_TABLE = 255
_BATCH_LENGTH = 8192


class Packed(NamedTuple):
    height: int
    width: int
    kinds: bytes
    numbers: bytes
    texts: bytes


def unpack(packed: Packed) -> TypedColumns:
    kinds = np.frombuffer(packed.kinds, np.uint8).reshape(-1, packed.height)
    is_text = kinds == TEXT
    texts = packed.texts.decode("utf-16-le", "surrogatepass")
    if texts.count("\0") != np.count_nonzero(is_text):
        raise InputError("A cell's text holds the character NUL; remove it with CLEAN.")
    numbers = np.zeros(kinds.shape)
    numbers[~is_text & (kinds != EMPTY)] = np.frombuffer(packed.numbers)[1:]
    remaining = islice(chain.from_iterable(_in_batches(texts)), 1, None)
    found = [_column(*column, remaining) for column in zip(kinds, numbers, strict=True)]
    found += [TypedColumn.filled(None, packed.height)] * (packed.width - len(found))
    for column in found:  # other formulas may get the same arrays
        column.numbers.flags.writeable = column.codes.flags.writeable = False
    return TypedColumns(found)


def _in_batches(texts: str) -> Iterator[list[str]]:
    """Most texts repeat and are dropped at once, so a batch at a time takes far less memory."""
    start = 0
    while (end := texts.find("\0", start + _BATCH_LENGTH)) >= 0:
        yield texts[start:end].split("\0")
        start = end + 1
    yield texts[start:].split("\0")


def _column(kinds: NDArray[np.uint8], numbers: Floats, texts: Iterator[str]) -> TypedColumn:
    codes = np.full(len(kinds), columns.NUMBER)
    is_text = kinds == TEXT
    distinct: list[Cell]
    codes[is_text], distinct = factorize(islice(texts, int(is_text.sum())))
    for kind, cell_of in _DECODERS.items():
        if (chosen := kinds == kind).any():
            values, places = unique_inverse(numbers[chosen])
            codes[chosen] = places + len(distinct)
            distinct += [cell_of(value) for value in values.tolist()]
    return TypedColumn(numbers, codes, distinct)


def _moment(days: float) -> Cell:
    """As a file gives it: a day, a day with its time, or a time alone as a part of a day."""
    if days < 1:
        return days
    moment = _DAY_ZERO + timedelta(milliseconds=round(days * 86_400_000))
    return moment.date() if moment.time() == time() else moment


_DECODERS: dict[int, Callable[[float], Cell]] = {
    EMPTY: lambda _: None,
    DATE: _moment,
    FLAG: bool,
    ERROR: lambda number: error_of(int(number)),
}


def pack(result: Cell | Grid | ColumnGrid) -> Packed:
    """A blank goes as empty text, where Excel would show 0."""
    if not isinstance(result, ColumnGrid):
        rows = result if isinstance(result, list) else [[result]]
        result = ColumnGrid([[row[index] for row in rows] for index in range(len(rows[0]))])
    height, width = len(result.columns[0]), len(result.columns)
    kinds, numbers, texts = bytearray(), array("d", [0]), ["-"]
    for column in result.columns:
        # A header is the usual exception in a column of one kind.
        for cells in column[:1], column[1:]:
            _add(cells, kinds, numbers, texts, is_table=height * width > 1)
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "") for text in texts)
    encoded = joined.encode("utf-16-le", "surrogatepass")
    return Packed(height, width, bytes(kinds), numbers.tobytes(), encoded)


def _add(
    cells: list[Any], kinds: bytearray, numbers: "array[float]", texts: list[str], is_table: bool
) -> None:
    types = set(map(type, cells))
    if types <= {float, int}:
        kinds += bytes([NUMBER]) * len(cells)
        numbers.frombytes(struct.Struct(f"{len(cells)}d").pack(*cells))
        return
    if types <= {str, float} and is_table:
        own = [cell for cell in cells if type(cell) is str]
        kinds += bytes([TEXT if type(cell) is str else NUMBER for cell in cells])
        numbers.fromlist([cell for cell in cells if type(cell) is float])
        texts += map(_fit_for_a_table, own) if 2 * max(map(len, own)) > MAX_TEXT_IN_TABLE else own
        return
    for cell in cells:
        kind = _KINDS.get(type(cell), TEXT if isinstance(cell, str) else NUMBER)
        kinds.append(kind)
        if kind == TEXT:
            texts.append(_fit_for_a_table(cell or "") if is_table else cell or "")
        elif kind == ERROR:
            numbers.append(_NUMBERS.get(cell.code, _NUMBERS[VALUE]))
            texts.append(cell.reason)
        else:
            numbers.append(cell)


def _fit_for_a_table(text: str) -> str:
    units = text.encode("utf-16-le", "surrogatepass")  # as Excel counts characters
    if len(units) <= 2 * MAX_TEXT_IN_TABLE:
        return text
    return units[: 2 * (MAX_TEXT_IN_TABLE - 1)].decode("utf-16-le", "ignore") + "…"
