"""Writing cells: the one place that decides what is text and what is a formula."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname

from xlfuncs.cells.values import Cell, Grid
from xlfuncs.language.messages import _
from xlfuncs.sheets import style
from xlfuncs.sheets.blocks import CellRange, Value
from xlfuncs.sheets.formulas import Array, Live
from xlfuncs.sheets.rules import Rule
from xlfuncs.sheets.style import Style
from xlfuncs.xlsx.areas import Area
from xlfuncs.xlsx.chart_cache import with_chart_data
from xlfuncs.xlsx.index import unquoted
from xlfuncs.xlsx.package import Package
from xlfuncs.xlsx.readers_pages import READERS_PAGE
from xlfuncs.xlsx.stored_formulas import StoredFormula, with_formulas

ROW_PIXELS = 24
_HELPER_COLUMN = 52  # and those after it, all hidden
# Excel recalculates a file from an older engine on opening, which without the add-in would turn
# the stored values into #NAME?. This is the engine of Microsoft 365.
_CALC_ID = 191029
# XlsxWriter stores a formula with one of these functions as a dynamic array.
_DYNAMIC = re.compile(
    r"\b(ANCHORARRAY|CHOOSE(COLS|ROWS)|DROP|FILTER|[HV]STACK|SEQUENCE|SORT(BY)?|SWITCH|TAKE"
    r"|TEXTSPLIT|TO(COL|ROW)|UNIQUE|X(LOOKUP|MATCH))\("
)
_LIKE_A_CELL = re.compile(r"[a-z]{1,3}\d+|(r\d*)?(c\d*)?|true|false", re.IGNORECASE)


class Book:
    """A workbook whose bytes depend on its content alone. `raw` is XlsxWriter's own.

    Unless it is `live`, a formula whose result is known is written as that result.
    """

    def __init__(self, title: str, live: bool = True) -> None:
        self.live = live
        self.sheets: dict[str, Sheet] = {}
        self._file = BytesIO()
        options = {"in_memory": True, "use_future_functions": True}
        self.raw: Any = Workbook(self._file, options)
        self.raw.set_properties({"title": title, "author": "", "created": datetime(2025, 1, 1)})
        self.raw.set_calc_mode("auto", _CALC_ID)
        self.raw.calc_on_load = False
        self.raw.set_size(2000, 1200)
        self._formats: dict[frozenset[tuple[str, object]], object] = {}
        self._highlights: dict[frozenset[tuple[str, object]], object] = {}
        self._names: set[str] = set()

    def format(self, look: Style) -> object:
        key = frozenset(look.items())
        if key not in self._formats:
            self._formats[key] = self.raw.add_format(
                {"font_name": _(style.FONT)} | style.BASE | look
            )
        return self._formats[key]

    def highlight_format(self, look: Style) -> object:
        """For a conditional format, which changes only what it names."""
        key = frozenset(look.items())
        if key not in self._highlights:
            self._highlights[key] = self.raw.add_format(look)
        return self._highlights[key]

    def define(self, name: str | None, target: CellRange | Live) -> None:
        if name is None:
            return
        if _LIKE_A_CELL.fullmatch(name) or name.casefold() in self._names:
            raise ValueError(f"The name {name} is taken, or Excel would read it as a cell.")
        self._names.add(name.casefold())
        self.raw.define_name(name, f"={target}")

    def content(self) -> bytes:
        """The finished file. Only the formulas whose results are known have them stored."""
        # XlsxWriter has no option to hide a name, but it keeps this flag with each.
        for entry in self.raw.defined_names:
            entry[3] = entry[0] == READERS_PAGE
        self.raw.close()
        content = self._file.getvalue()
        if not any(sheet.known_formulas for sheet in self.sheets.values()) and self.live:
            return content
        package = Package(with_chart_data(content, self._values_at))
        return package.rebuilt(
            {
                sheet.part: with_formulas(package.read(sheet.part), sheet.known_formulas)
                for sheet in self.sheets.values()
                if sheet.known_formulas
            }
        )

    def _values_at(self, reference: str) -> Grid:
        name, _, cells = reference.rpartition("!")
        values = self.sheets[unquoted(name)].values
        return [[values.get((row - 1, column - 1))] for row, column in Area.of(cells).positions()]


class Sheet:
    """A worksheet under a title and one line on what it answers. `raw` is XlsxWriter's own."""

    def __init__(self, book: Book, name: str, title: Value, question: Value, left: int) -> None:
        self.book, self.name = book, name
        self.raw: Any = book.raw.add_worksheet(name)
        self.part = f"xl/worksheets/sheet{self.raw.index + 1}.xml"
        self.values: dict[tuple[int, int], Cell] = {}
        self.known_formulas: dict[str, StoredFormula] = {}
        book.sheets[name] = self
        self.raw.hide_gridlines(2)
        self.raw.set_paper(9)
        self.raw.set_margins(0.5, 0.5, 0.5, 0.7)
        self.raw.set_footer(f"&L&8&F, &A&R&8{_('Page &P of &N')}")
        self.raw.set_default_row(ROW_PIXELS * 0.75)
        for row, pixels in enumerate((40, ROW_PIXELS, 10)):
            # A format of the row's own keeps the colour of input columns out of the title.
            self.raw.set_row_pixels(row, pixels, book.format({}))
        self.put(self.area(0, left), title, style.TITLE)
        self.put(self.area(1, left), question, style.MUTED)

    def area(self, top: int, left: int, rows: int = 1, columns: int = 1) -> CellRange:
        return CellRange(self.name, top, left, top + rows - 1, left + columns - 1)

    def put(
        self, at: CellRange, value: Value, look: Style, row: dict[str, str] | None = None
    ) -> None:
        """Write one value, merging the area if it has several cells."""
        cell_format = self.book.format(look)
        if at != at.cell():
            self.raw.merge_range(*at.corners, "", cell_format)
            value = self._outside_merge(at, value, row)
        if isinstance(value, Live) and value.result is not None:
            self._put_known(at.cell(), value, cell_format, row)
        elif isinstance(value, Live) and value.is_array:
            self.raw.write_dynamic_array_formula(*at.cell().corners, value.stored(row), cell_format)
        elif isinstance(value, Live):
            self.raw.write_formula(at.top, at.left, value.stored(row), cell_format)
        else:
            self.put_constant(at.top, at.left, value, cell_format)

    def _put_known(
        self, at: CellRange, formula: Live, cell_format: object, row: dict[str, str] | None
    ) -> None:
        """XlsxWriter takes some texts for errors or numbers, so `content` writes the formula."""
        if not self.book.live:
            self.put_constant(at.top, at.left, formula.result, cell_format)
            return
        if formula.is_array:  # which also has XlsxWriter declare that there are such formulas
            self.raw.write_dynamic_array_formula(*at.corners, "=0", cell_format)
        else:
            self.raw.write_blank(at.top, at.left, None, cell_format)
        spill = (formula.spill or at.relative) if formula.is_array else ""
        text = formula.stored(row).removeprefix("=")
        self.known_formulas[at.relative] = StoredFormula(text, formula.result, spill)
        self.values[at.top, at.left] = formula.result

    def _outside_merge(self, at: CellRange, value: Value, row: dict[str, str] | None) -> Value:
        """Excel allows no array formula in a merged cell, so a hidden cell calculates it."""
        if not isinstance(value, Live) or not (
            value.is_array or _DYNAMIC.search(value.stored(row))
        ):
            return value
        helper = self.area(at.top, _HELPER_COLUMN + at.left)
        self.raw.set_column(helper.left, helper.left, None, None, {"hidden": True})
        self.put(helper, Array(value.text), {}, row)
        return Live(helper.relative)

    def mark_for_readers(self) -> None:
        """Once a workbook has such pages, its values-only copy holds no others."""
        name = f"{quote_sheetname(self.name)}!{READERS_PAGE}"
        self.book.raw.define_name(name, f"={self.area(0, 0)}")

    def leave_unprinted(self) -> None:
        """Excel cannot leave a visible sheet out of a print, so its print area is an empty cell."""
        self.raw.print_area(2, 0, 2, 0)
        self.raw.set_footer("")

    def let_rows_grow(self) -> None:
        """Excel fits a row to the text that is typed in it, unless the sheet has a set height."""
        self.raw.default_row_height = self.raw.original_row_height
        self.raw.row_size_changed = False

    def bars(self, cells: CellRange) -> None:
        """Draw numbers from -1 to 1 as bars: unfavourable to the left, favourable to the right."""
        ends = {"min_type": "num", "min_value": -1, "max_type": "num", "max_value": 1}
        colors = dict(zip(("bar_color", "bar_negative_color"), style.effect_colors(), strict=True))
        shape = {"bar_solid": True, "bar_no_border": True, "bar_only": True}
        axis = {"bar_axis_position": "middle", "bar_axis_color": style.GREY}
        options = {"type": "data_bar", "data_bar_2010": True}
        self.raw.conditional_format(*cells.corners, options | ends | colors | shape | axis)

    def put_constant(self, row: int, column: int, value: Cell, cell_format: object = None) -> None:
        self.values[row, column] = value
        if isinstance(value, str) and value:
            self.raw.write_string(row, column, value, cell_format)
        else:
            self.raw.write(row, column, value, cell_format)

    def restrict(self, cells: CellRange, rule: Rule | None) -> None:
        if rule and rule.validation:
            options = rule.validation | {"error_message": rule.advice}
            self.raw.data_validation(*cells.corners, options)

    def highlight(
        self, cells: CellRange | Sequence[CellRange], condition: str, look: Style
    ) -> None:
        """Restyle the cells for which a condition, written for the first of them, holds."""
        ranges = [cells] if isinstance(cells, CellRange) else cells
        options = {"type": "formula", "criteria": f"={condition}"}
        options["multi_range"] = " ".join(each.relative for each in ranges)
        self.raw.conditional_format(
            *ranges[0].corners, options | {"format": self.book.highlight_format(look)}
        )

    def tone(self, cells: CellRange, tones: Mapping[str, Style]) -> None:
        for opening, look in tones.items():
            condition = f'LEFT({cells.cell().relative},{len(opening)})="{opening}"'
            self.highlight(cells, condition, look)
