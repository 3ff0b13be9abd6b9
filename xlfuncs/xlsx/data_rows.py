"""A sheet's constant rows, written a column at a time: many times faster than cell by cell."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.columns import NUMBER, TypedColumn, TypedColumns
from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import unique_inverse
from xlfuncs.core.errors import DomainError
from xlfuncs.xlsx.areas import column_letters
from xlfuncs.xlsx.package import MAX_UNPACKED_BYTES, Package
from xlfuncs.xlsx.worksheet import constant

_BATCH_ROWS = 16_384


@dataclass(frozen=True)
class DataRows:
    """Rows that go under all that a sheet holds, from column A. `first_row` counts from 1."""

    part: str
    first_row: int
    cells: TypedColumns

    def added_to(self, workbook: bytes) -> bytes:
        """The workbook with these rows, in the formats of their columns."""
        package = Package(workbook)
        head, tail = package.read(self.part).split(b"</sheetData>")
        styles = [
            style
            for low, high, style in re.findall(
                rb'<col min="(\d+)" max="(\d+)".*?style="(\d+)"', head
            )
            for _ in range(int(low), int(high) + 1)
        ]
        last_row = self.first_row + len(self.cells) - 1
        head = re.sub(rb'(<dimension ref="A1:[A-Z]+)\d+', rb"\g<1>%d" % last_row, head)
        pieces = chain([head], self._batches(styles), [b"</sheetData>", tail])
        return package.rebuilt({self.part: _within_limit(pieces)})

    def _batches(self, styles: list[bytes]) -> Iterator[bytes]:
        """A row's XML is its number, repeated between pieces that depend on one cell each."""
        width = len(self.cells.columns)
        openings = [b'<c r="%s' % column_letters(at + 1).encode() for at in range(width)]
        following = [*openings[1:], b"</row>"]
        for start in range(0, len(self.cells), _BATCH_ROWS):
            batch = self.cells[start : start + _BATCH_ROWS]
            numbers = range(self.first_row + start, self.first_row + start + len(batch))
            pieces = np.empty((len(batch), 2 * width + 3), object)
            pieces[:, 0], pieces[:, 2] = b'<row r="', b'">' + openings[0]
            pieces[:, 1::2] = np.array([b"%d" % row for row in numbers], object)[:, None]
            for at, column in enumerate(batch.columns):
                pieces[:, 2 * at + 4] = _cells(column, styles[at], following[at])
            yield b"".join(pieces.ravel().tolist())


def _within_limit(pieces: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) >= MAX_UNPACKED_BYTES:
            raise DomainError(
                f"The rows take over {MAX_UNPACKED_BYTES // 1024**3} GB in a workbook, the limit; "
                "export fewer columns, or give --values-only."
            )
        yield piece


def _cells(column: TypedColumn, style: bytes, following: bytes) -> NDArray[np.object_]:
    """Each cell's XML from the end of its address on."""

    def xml(cell: Cell) -> bytes:
        kind, content = constant(cell)
        return b'" s="%s"%s>%s</c>%s' % (style, kind, content, following)

    others = np.empty(len(column.distinct) + 1, object)
    others[column.used_codes] = list(map(xml, column.used))
    cells, numeric = others[column.codes], column.codes == NUMBER
    values, places = unique_inverse(column.numbers[numeric])
    number = b'" s="%s"><v>%%r</v></c>%s' % (style, following)
    whole = (values % 1 == 0).all() and abs(values).max(initial=0) < 1e15
    listed = (values.astype(np.int64) if whole else values).tolist()
    cells[numeric] = np.fromiter(map(number.__mod__, listed), object)[places]
    return cells
