"""Which cells are numbers, which are headers, and which are neither."""

import math
import re
import struct
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real

import numpy as np

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.number_text import normalized, parse_number
from xlfuncs.cells.values import Cell, CellError, ErrorInInputError
from xlfuncs.core.arrays import Floats
from xlfuncs.core.errors import InputError, XlfuncsError
from xlfuncs.language.messages import _

# A number that we refuse to guess at, or a mark for a missing one: 1,234  <0.001  3k  n/a
_MEANT_AS_DATA = re.compile(
    r"[^\w]*\d[\d.,' ]*(?:k|m|bn|e[+-]?\d+)?[^\w]*|[^\w]+|n/?a|nan|null|none|-?inf|#[a-z/0]+[!?]?"
)
_SAMPLE = 500
_NUMERIC = {float, int, bool}
_YES_NO = {"yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0, "是": 1.0, "否": 0.0}


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def as_number(cell: Cell) -> float | None:
    """The one finite number that the cell can mean, if there is one."""
    if isinstance(cell, str):
        point, comma = parse_number(cell)[:2]
        # A lone cell has a decimal point, but that does not make 1,234 over a thousand.
        return point if "." in cell or "," not in normalized(cell) or comma is None else None
    if isinstance(cell, float | int | Real | Decimal | np.bool_) and math.isfinite(cell):
        return float(cell)
    return None


def yes_or_no(cell: Cell) -> float | None:
    return _YES_NO.get(cell.strip().casefold()) if isinstance(cell, str) else None


def as_floats(cells: Sequence[Cell]) -> Floats:
    """Read-only, with NaN for a blank, and infinity for any other cell that is not a number."""
    if isinstance(cells, TypedColumn):
        if not cells.used:
            return cells.numbers
        values = np.empty(len(cells.distinct) + 1)
        values[cells.used_codes] = as_floats(cells.used)
        return np.where(cells.codes == NUMBER, cells.numbers, values[cells.codes])
    # Twice as fast as np.array, and refuses text where that would parse it.
    pack = struct.Struct(f"{len(cells)}d").pack
    try:
        return np.frombuffer(pack(*cells))
    except struct.error:
        numbers = [
            cell if type(cell) in _NUMERIC else math.nan if cell is None else _as_float(cell)
            for cell in cells
        ]
        return np.frombuffer(pack(*numbers))


def currency_signs(cells: Sequence[Cell]) -> set[str]:
    if isinstance(cells, TypedColumn):
        cells = cells.used
    # Cells with signs have them throughout, and a pass over all would double the time to read.
    sample = cells[:: len(cells) // _SAMPLE + 1]
    if not any(isinstance(cell, str) and parse_number(cell).unit for cell in sample):
        return set()
    return {parse_number(cell).unit for cell in set(cells) if isinstance(cell, str)} - {""}


def is_header(cell: Cell) -> bool:
    """Whether the cell is text that nobody would have meant as a number."""
    if not isinstance(cell, str) or is_blank(cell) or as_number(cell) is not None:
        return False
    return not _MEANT_AS_DATA.fullmatch(normalized(cell).casefold())


def not_a_number(cell: Cell, position: str) -> XlfuncsError:
    if isinstance(cell, CellError):
        return ErrorInInputError(cell.code, position)
    if is_blank(cell):
        return InputError(f"{position} is blank; enter a number.")
    return InputError(f"{position} holds {quoted(cell)}; enter a plain number, such as 1234.5.")


def quoted(cell: object) -> str:
    text = " ".join(str(cell).split())
    short = text if len(text) <= 40 else f"{text[:39]}…"
    return _('"{text}"', text=short)


def _as_float(cell: Cell) -> float:
    number = math.nan if is_blank(cell) else as_number(cell)
    return math.inf if number is None else number
