"""The cells of a CSV file or a workbook's sheet, in the rows where the file has them."""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import python_calamine as calamine

from xlfuncs.cells.arguments import is_empty
from xlfuncs.cells.columns import TypedColumn, TypedColumns
from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.ranges import MAX_TITLE_ROWS
from xlfuncs.cells.readers import joined_names, split_names
from xlfuncs.cells.values import Cell
from xlfuncs.core.errors import DomainError, InputError
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.core.questions import Choice, about_files, ask
from xlfuncs.exports.csv_rows import csv_rows
from xlfuncs.exports.header_fit import header_fit
from xlfuncs.exports.headings import heading_of, heading_text
from xlfuncs.exports.sheet_cells import (
    BATCH_ROWS,
    MAX_LINES,
    as_cell,
    require_few_cells,
    sheet_columns,
    text_columns,
)
from xlfuncs.language.messages import _
from xlfuncs.language.text import listing
from xlfuncs.tables.dates import DateOrder
from xlfuncs.tables.scenarios import PLANS, kind_of
from xlfuncs.tables.table import Table
from xlfuncs.xlsx.errors import WorkbookError
from xlfuncs.xlsx.package import Package
from xlfuncs.xlsx.padded_codes import padded_codes

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
# More empty columns than this end a table.
_WIDEST_GAP = 200
# A sheet with this share of the cells of the largest may be the one that is meant.
_RIVAL = 0.25
_MAX_SHEETS_LISTED = 12


@dataclass(frozen=True)
class Reading:
    """How to read a file, where it cannot say for itself."""

    sheet: str | None = None  # or several, with commas or wildcards
    encoding: str | None = None
    decimal: str | None = None
    date_order: DateOrder | None = None
    keeps_rows: bool = False  # whether they must fit on a Data sheet
    # For messages.
    sheet_option: str = "--sheet"
    encoding_option: str = "--encoding"


class Sheet(NamedTuple):
    """A sheet of a workbook, or a CSV file."""

    name: str  # for messages
    file: str  # without its suffix
    title: str  # empty for a CSV file
    cells: TypedColumns


class OpenSheet:
    """A sheet or table of a workbook that is open in Excel. It stands wherever a file may."""

    def __init__(self, name: str, stem: str, cells: TypedColumns) -> None:
        self.name, self.stem, self.cells = name, stem, cells


File: TypeAlias = Path | OpenSheet


def read_cells(path: File, names: Collection[str], reading: Reading) -> TypedColumns:
    """Of a file that holds one table."""
    return read_sheets([path], names, reading)[0].cells


def read_sheets(
    paths: Sequence[File], names: Collection[str], reading: Reading, taken: Collection[str] = ()
) -> list[Sheet]:
    """`names` are the columns wanted, by which the delimiter or the sheet is recognized.

    The sheets that are `taken`, as by a lookup, are passed over.
    """
    sheets = []
    are_alike = len({path.name for path in paths}) < len(paths)
    for path in paths:
        if isinstance(path, OpenSheet):
            sheets.append(Sheet(path.name, path.stem, "", path.cells))
            continue
        file = Path(path if are_alike else path.name)
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            found = _workbook_cells(path, names, reading, taken)
        elif reading.sheet is not None:
            raise InputError(
                f"{path.name} is a text file, and has no sheets; leave out {reading.sheet_option}."
            )
        else:
            rows, lines = csv_rows(path, names, reading.encoding, reading.encoding_option)
            found = {"": text_columns(_fitting(rows, lines, path, reading), path.name)}
        for title, cells in found.items():
            name = _sheet_name(str(file), title) if reading.sheet or len(found) > 1 else str(file)
            if is_empty(cells):
                raise InputError(f"{name} is empty; export it again.")
            sheets.append(Sheet(name, str(file.with_suffix("")), title, cells))
    return sheets


def require_room(table: Table, reading: Reading) -> None:
    """For rows that were stacked or looked up, and so may outgrow what each file holds."""
    if table.height >= MAX_LINES:
        raise DomainError(f"{table.name} come to over {MAX_LINES:,} rows, the limit; give fewer.")
    if reading.keeps_rows:
        require_few_cells(table.rows[table.top :][:BATCH_ROWS], table.height, table.name)


def _sheet_name(file: str, title: str) -> str:
    return f"{file} ({title})"


def _fitting(
    rows: Iterator[Sequence[Cell]], lines: int, path: Path, reading: Reading
) -> Iterator[Sequence[Cell]]:
    """The rows, once the first of them show that all have room on a Data sheet."""
    first = list(islice(rows, BATCH_ROWS))
    if reading.keeps_rows:
        require_few_cells(first, lines, path.name)
    return chain(first, rows)


def _workbook_cells(
    path: Path, names: Collection[str], reading: Reading, taken: Collection[str]
) -> dict[str, TypedColumns]:
    content = path.read_bytes()
    try:
        book = _opened(path, content)
        titles = [x.name for x in book.sheets_metadata if x.typ == calamine.SheetTypeEnum.WorkSheet]
        if reading.sheet is not None:
            titles = _named_sheets(titles, reading.sheet, reading.sheet_option)
        else:
            titles = [x for x in titles if _sheet_name(path.name, x) not in taken] or titles
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        if reading.sheet is None:
            titles = _chosen_sheets(sheets, names, path, reading.sheet_option)
        return {title: _sheet_cells(sheets[title], content, path, reading) for title in titles}
    except calamine.PasswordError:
        raise WorkbookError(
            f"{path.name} is encrypted; save a copy without its password."
        ) from None
    except calamine.CalamineError as error:
        if str(error).startswith("Cell limit exceeded"):  # calamine has no class for it
            raise DomainError(
                f"A sheet of {path.name} spans over 100 million cells, the limit; press Ctrl+End "
                "on each sheet to look for a stray value far from the table, and delete it."
            ) from None
        raise WorkbookError(
            f"{path.name} is damaged, or is not a workbook; open it in Excel and save it as .xlsx."
        ) from None


def _sheet_cells(
    sheet: calamine.CalamineSheet, content: bytes, path: Path, reading: Reading
) -> TypedColumns:
    rows = _fitting(_sheet_rows(sheet), sheet.height, path, reading)
    columns = list(sheet_columns(rows, path.name).columns)
    if sheet.start and _is_xlsx(content):
        for number, texts in padded_codes(content, sheet.name).items():
            at = number - 1 - sheet.start[1]
            shown = (texts.get(row, cell) for row, cell in enumerate(columns[at], 1))
            columns[at] = TypedColumn.of(list(shown))
    return TypedColumns(columns)


def _opened(path: Path, content: bytes) -> calamine.CalamineWorkbook:
    """By content, as the suffix may be wrong. Only by name does calamine give a reason."""
    try:
        return calamine.load_workbook(io.BytesIO(content))
    except calamine.CalamineError:
        return calamine.load_workbook(path)


def _is_xlsx(content: bytes) -> bool:
    return content.startswith(b"PK") and "xl/workbook.xml" in Package(content).names


def _named_sheets(titles: Sequence[str], given: str, option: str) -> list[str]:
    named = []
    for name in [given] if label_key(given) in label_keys(titles) else split_names(given) or [""]:
        if not (found := [x for x in titles if fnmatchcase(label_key(x), label_key(name))]):
            raise InputError(f"{option} cannot be {quoted(name)}; choose from {', '.join(titles)}.")
        named += found
    return list(dict.fromkeys(named))


def _chosen_sheets(
    sheets: Mapping[str, calamine.CalamineSheet], names: Collection[str], path: Path, option: str
) -> list[str]:
    found = {title: header_fit(_sheet_rows(sheet), names)[0] for title, sheet in sheets.items()}
    most = max(found.values())
    best = [title for title in sheets if found[title] == most]
    if not most:
        best = _largest_and_alike(sheets)
        if option.endswith("-sheet"):
            _ask_about_other_tables(sheets, best, path.name, option)
    elif across := [title for title in best if _has_periods_across(sheets[title])]:
        # With months across, no sheet has a column for the amounts.
        best = _without_plans(across) if most < len(set(label_keys(names))) else best
    if len(best) > 1:
        text = _(
            "The sheets {sheets} of {file} have the same columns. Which of them hold the rows?",
            sheets=listing(best),
            file=path.name,
        )
        setting = option.removeprefix("--")
        choices = [Choice(_("All, stacked"), setting, joined_names(best))]
        choices += (Choice(_("Only {value}", value=title), setting, title) for title in best)
        ask(about_files(text, choices))
        # They are likely to be stacked, which may raise further questions.
        if all(_header(sheets[title]) == _header(sheets[best[0]]) for title in best):
            return best
    return best[:1]


def _header(sheet: calamine.CalamineSheet) -> list[str]:
    top = [list(map(as_cell, row)) for row in islice(_sheet_rows(sheet), MAX_TITLE_ROWS)]
    header = top[Table(sheet.name, top).header_row(())]
    # Two years' sheets with months across are alike.
    return ["month" if heading_of(heading_text(x)) else label_key(x) for x in header]


def _largest_and_alike(sheets: Mapping[str, calamine.CalamineSheet]) -> list[str]:
    """Where no column is known, the sheet with the most cells and those with most of its header."""
    filled = _without_plans([title for title, sheet in sheets.items() if sheet.start])
    headers = {title: _header(sheets[title]) for title in filled}
    if not headers:
        return [*sheets][:1]
    largest = max(headers, key=lambda title: sheets[title].height * len(headers[title]))
    keys = set(headers[largest])
    return [title for title, own in headers.items() if len(keys & {*own}) > len(keys) / 2]


def _ask_about_other_tables(
    sheets: Mapping[str, calamine.CalamineSheet], chosen: Sequence[str], file: str, option: str
) -> None:
    """Among the statements and notes of an annual report, the largest is no likelier than any."""
    tables = [x for x in _without_plans([*sheets]) if sheets[x].width > 1 and sheets[x].height > 3]
    sizes = {title: sheet.height * sheet.width for title, sheet in sheets.items()}
    least = _RIVAL * max(map(sizes.__getitem__, chosen))
    if any(sizes[title] >= least for title in tables if title not in chosen):
        text = _("{file} has several tables. Which sheet holds the rows?", file=file)
        titles = dict.fromkeys([*tables[:_MAX_SHEETS_LISTED], *chosen])
        ask(about_files(text, [Choice(x, option.removeprefix("--"), x) for x in titles]))


def _without_plans(titles: list[str]) -> list[str]:
    return [title for title in titles if kind_of(title) not in PLANS] or titles


def _has_periods_across(sheet: calamine.CalamineSheet) -> bool:
    for row in islice(_sheet_rows(sheet), MAX_TITLE_ROWS):
        texts = [heading_text(as_cell(cell)) for cell in row]
        if sum(heading_of(text) is not None for text in texts) > 1:
            return True
    return False


def _sheet_rows(sheet: calamine.CalamineSheet) -> Iterator[Any]:
    """Without a stray value far to the right, which would make every row thousands of cells."""
    if not sheet.start:
        return iter(())
    rows = partial(sheet.iter_rows, preserve_errors=True, empty_as_none=True)
    top = islice(rows(), MAX_TITLE_ROWS)
    used = sorted({at for row in top for at, cell in enumerate(row) if cell is not None})
    ends = (at + 1 for at, after in pairwise([*used, sheet.width]) if after - at > _WIDEST_GAP)
    return map(itemgetter(slice(next(ends, None))), rows())
