"""A workbook's cells, found by defined name, since its sheets may have any names."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import python_calamine as calamine

from xlfuncs.cells.columns import TypedColumn, TypedColumns
from xlfuncs.cells.values import MAX_ROWS, Cell
from xlfuncs.core.errors import InputError
from xlfuncs.exports.sheet_cells import sheet_columns
from xlfuncs.xlsx.areas import Area
from xlfuncs.xlsx.errors import WorkbookError
from xlfuncs.xlsx.index import WorkbookIndex, unquoted
from xlfuncs.xlsx.package import DAMAGED, Package
from xlfuncs.xlsx.readers_pages import marked_pages

_WHOLE_COLUMNS = re.compile(r"\$?([A-Z]+):\$?([A-Z]+)")
_CELLS = re.compile(r"\$?[A-Z]+\$?\d+(:\$?[A-Z]+\$?\d+)?")
# Each of our sheets that is not for readers prints only this empty cell.
_UNPRINTED = re.compile(r"!\$A\$3(:\$A\$3)?$")


class NamedCells:
    """`read_sheet` gives a sheet's cells from A1 on."""

    def __init__(
        self, name: str, index: WorkbookIndex, read_sheet: Callable[[str], TypedColumns]
    ) -> None:
        self.name, self._index, self._sheet = name, index, cache(read_sheet)
        self._used: set[str] = set()

    def has(self, name: str) -> bool:
        return self._index.find_name(name, "") is not None

    def rows(self, name: str) -> list[list[Cell]]:
        """The name's cells, as far as their sheet is used. A date is text, as settings take it."""
        sheet, area = self._place(name)
        columns = self._sheet(sheet).columns[area.left - 1 : area.right]
        rows = zip(*(column[area.top - 1 : area.bottom] for column in columns), strict=True)
        return [[f"{x:%Y-%m-%d}" if isinstance(x, date) else x for x in row] for row in rows]

    def cell(self, name: str) -> Cell:
        return next((row[0] for row in self.rows(name)), None)

    def columns_from(self, name: str) -> tuple[TypedColumns, int]:
        """From the name's first cell to the end of its sheet, and how many columns the name has."""
        sheet, area = self._place(name)
        columns = self._sheet(sheet).columns[area.left - 1 :] or [TypedColumn.of([None])]
        return TypedColumns([column[area.top - 1 :] for column in columns]), area.width

    def other_sheets(self) -> list[str]:
        """Those that we did not write, and that no name was read from."""
        # Not by the print area's name, which an open workbook spells in another way.
        unprinted = {x.sheet for x in self._index.names.values() if _UNPRINTED.search(x.formula)}
        ours = marked_pages(self._index) | unprinted | self._used
        return [name for name in self._index.sheets if name not in ours]

    def _place(self, name: str) -> tuple[str, Area]:
        entry = self._index.find_name(name, "")
        sheet, _, cells = (entry.formula if entry else "").rpartition("!")
        sheet, cells = unquoted(sheet), _WHOLE_COLUMNS.sub(rf"\g<1>1:\g<2>{MAX_ROWS}", cells)
        if sheet not in self._index.sheets or not _CELLS.fullmatch(cells):
            raise InputError(
                f"The cells named {name} were deleted from {self.name}; refresh a copy that "
                "has them."
            )
        self._used.add(sheet)
        return sheet, Area.of(cells)


def saved_workbook(path: Path) -> NamedCells:
    content = path.read_bytes()
    index = WorkbookIndex.of(Package(content))
    opened = cache(lambda: calamine.load_workbook(BytesIO(content)))

    def read_sheet(name: str) -> TypedColumns:
        try:
            return _cells(opened().get_sheet_by_name(name, load_merged_cells=False), path)
        except calamine.CalamineError:
            raise WorkbookError(DAMAGED) from None

    return NamedCells(path.name, index, read_sheet)


def _cells(sheet: calamine.CalamineSheet, path: Path) -> TypedColumns:
    if not sheet.start:
        return TypedColumns([])
    rows: Any = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    cells = sheet_columns(rows, path.name)
    margin = [TypedColumn.filled(None, len(cells))] * sheet.start[1]
    return TypedColumns([*margin, *cells.columns])
