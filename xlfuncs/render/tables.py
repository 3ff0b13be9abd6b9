"""Tables. Each cell looks its value up, and each line takes its look from its kind."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import cast

from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.numbers import WHOLE, NumberFormat
from xlfuncs.model.blocks import LineFormats, TableBlock, TableColumn
from xlfuncs.render import layout
from xlfuncs.render.canvas import Canvas
from xlfuncs.render.comments import draw_beside
from xlfuncs.render.measure import CELL, INTERVALS, column_widths
from xlfuncs.render.number_formats import ALL_DASHES, look_of
from xlfuncs.sheets import CellRange, Live, style
from xlfuncs.sheets.style import Style

_HEADER: Style = style.HEADER | {"font_size": 10}
_BARS_HEADER: Style = _HEADER | {"align": "center", "bold": False, "font_size": 7}
_CAPTION: Style = {"bold": True, "font_color": style.NAVY, "valign": "bottom", "align": "center"}
_KINDS: dict[LineKind, Style] = {
    LineKind.HEADING: {"bold": True, "font_color": style.NAVY, "bg_color": "#EAF0F8"},
    LineKind.GROUP: style.RULED | {"bold": True},
    LineKind.TOTAL: style.RULED | {"bold": True, "bg_color": "#F3F5F8"},
    LineKind.RATE: style.RULED | {"italic": True, "font_color": style.GREY},
    LineKind.DETAIL: style.RULED | {"italic": True, "font_color": style.GREY},
    LineKind.COUNT: style.RULED,
    LineKind.LINE: style.RULED,
}


def draw_table(canvas: Canvas, block: TableBlock, heights: Sequence[int]) -> dict[str, CellRange]:
    """Returns the cells of each column, and of the hidden ones such as `weight`."""
    _draw_header(canvas, block)
    rows = list(map(canvas.take, heights))
    body = rows[0].through(rows[-1])
    cells = _cells_by_column(canvas, block, body)
    pointers = canvas.pointers(block.key, range(body.top, body.bottom + 1))
    levels = {at: line.level for at, line in enumerate(block.lines)}
    for column in [TableColumn("label", "", ()), *block.shown]:
        for line, pointer in enumerate(pointers):
            value = canvas.lookups.entry(block.key, column.key, line, pointer)
            if column.format == "bars" and style.RED_IS_A_RISE.get():
                value = _as_rise(value, canvas.lookups.entry(block.key, "sign", line, pointer))
            look = _look(column, line)
            # In a row of one line, another period's longer name would be half hidden if it wrapped.
            if column.format is None and heights[line] >= 2 * CELL.line:
                look |= style.WRAPPED
                if column.key == "label" and (level := levels.get(line)):
                    # The label's own spaces would indent only its first line.
                    value = Live(f"TRIM({value})", re.sub(" +", " ", str(value.result)).strip(" "))
                    look |= {"indent": level, "num_format": style.GENERAL}
            canvas.sheet.put(cells[column.key].line(line), value, look)
    draw_beside(canvas, block.key, pointers)

    shared = {x.format.name: x.format for x in block.shown if isinstance(x.format, LineFormats)}
    hidden = ["kind", "sign", "weight", "tone"]
    hidden += [f"{name}_{each}" for name in shared for each in ("format", "resolution")]
    for place, name in enumerate(hidden, 1):
        column_cells = [
            canvas.hide(pointer.top, place, canvas.lookups.entry(block.key, name, line, pointer))
            for line, pointer in enumerate(pointers)
        ]
        cells[name] = column_cells[0].through(column_cells[-1])

    _style_kinds(canvas, cells["label"], cells)
    for column in block.shown:
        _style_column(canvas, column, cells)
    for name, formats in shared.values():
        sharing = [cells[x.key] for x in block.shown if x.format is shared[name]]
        canvas.follow_format(sharing, cells[f"{name}_format"], formats)
    return cells


def _as_rise(effect: Live, sign: Live) -> Live:
    """A bar that points right where the number rose, and not where it is better."""
    is_blank = isinstance(effect.result, str) or isinstance(sign.result, str)
    result = "" if is_blank else cast(float, effect.result) * cast(float, sign.result)
    return Live(f'IFERROR({effect}*{sign},"")', result)


def _cells_by_column(canvas: Canvas, block: TableBlock, rows: CellRange) -> dict[str, CellRange]:
    widths = column_widths(block)
    return dict(zip(widths, canvas.spans(rows, [*widths.values()]), strict=True))


def _draw_header(canvas: Canvas, block: TableBlock) -> None:
    sheet, lookups = canvas.sheet, canvas.lookups
    if block.title:
        canvas.heading(block)
    else:
        above = canvas.take(layout.heading_pixels(block, canvas.columns))
        cells = _cells_by_column(canvas, block, above)
        for group, members in groupby(block.shown, lambda column: column.group):
            keys = [column.key for column in members]
            if group in block.captions and len(keys) > 1:
                caption = lookups.value(block.key, f"{group}_caption")
                sheet.put(cells[keys[0]].through(cells[keys[-1]]), caption, _CAPTION)

    pixels = canvas.columns.header_height(block)
    cells = _cells_by_column(canvas, block, canvas.take(pixels))
    fit: Style = {} if pixels >= 2 * CELL.line else {"text_wrap": False, "shrink": True}
    left, right = (style.formatted(each) | _HEADER | fit for each in (style.TEXT, style.WORD))
    sheet.put(cells["label"], lookups.value(block.key, "heading"), left)
    for column in block.shown:
        if column.format == "bars":
            sheet.put(cells[column.key], style.bars_header(), _BARS_HEADER | {"text_wrap": False})
        else:
            header = lookups.value(block.key, f"{column.key}_header")
            sheet.put(cells[column.key], header, right if column.format else left)
    if block.intervals:
        sheet.put(cells[INTERVALS], None, _HEADER)


def _look(column: TableColumn, line: int) -> Style:
    match column.format:
        case "bars":
            return style.formatted(style.BAR)
        case NumberFormat() as shown:
            return look_of(shown) | {"shrink": True}
        case LineFormats(_, formats):
            return look_of(_format_at(formats, line)) | {"shrink": True}
    # Excel cannot both indent and shrink a cell's text, so a format makes the margin.
    return {"num_format": "0;-0;0;_(@", "align": "left", "shrink": True}


def _format_at(formats: Sequence[NumberFormat], line: int) -> NumberFormat:
    """A spare line has the format of the first."""
    return formats[line if line < len(formats) else 0] if formats else WHOLE


def _style_column(canvas: Canvas, column: TableColumn, cells: dict[str, CellRange]) -> None:
    """LibreOffice applies only the first condition that holds, so each has its whole look."""
    sheet, own = canvas.sheet, cells[column.key]
    value, is_line = f"N({own.cell().relative})", f'{cells["kind"].in_its_column}="{LineKind.LINE}"'
    if column.format == "bars":
        sheet.bars(own)
    if isinstance(column.format, LineFormats):
        # A change that rounds to zero would show as -0.
        resolution = cells[f"{column.format.name}_resolution"].in_its_column
        for kind in LineKind.LINE, LineKind.GROUP, LineKind.TOTAL, LineKind.RATE:
            is_zero = f'AND({cells["kind"].in_its_column}="{kind}",ABS({value})<N({resolution})/2)'
            sheet.highlight(own, is_zero, _KINDS[kind] | {"num_format": ALL_DASHES["num_format"]})
    if column.toned and column.format:
        sign = f"N({cells['sign'].in_its_column})"
        effect = f"ABS({sign})*{value}" if style.RED_IS_A_RISE.get() else f"{sign}*{value}"
        for test, color in zip((">0", "<0"), style.effect_colors(), strict=True):
            look = style.RULED | {"font_color": color}
            sheet.highlight(own, f"AND({is_line},{effect}{test})", look)
    elif column.toned:
        canvas.follow_tone(own, cells["tone"], style.RULED)
    _style_kinds(canvas, own, cells)


def _style_kinds(canvas: Canvas, own: CellRange, cells: dict[str, CellRange]) -> None:
    for kind, look in _KINDS.items():
        canvas.sheet.highlight(own, f'{cells["kind"].in_its_column}="{kind}"', look)
