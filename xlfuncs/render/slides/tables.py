"""Tables, with each variance's bar or each estimate's interval drawn over its row."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, compress, groupby

from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.model.blocks import CommentaryBlock, Line, TableBlock
from xlfuncs.render.slides import paint
from xlfuncs.render.slides.canvas import Canvas, Piece, Shape, ShapeKind, Text
from xlfuncs.render.slides.design import Box, Design
from xlfuncs.render.slides.paint import INK, RULE, Color
from xlfuncs.render.slides.table_cells import Column, Mark, table_columns
from xlfuncs.render.slides.table_layout import (
    HEADER_LINE,
    MARKS_HEADER,
    SIDE_MARGIN,
    Grid,
    TableLayout,
    indent_of,
)

_SIZES, _COMMENTARY_SIZES = (14, 12, 11, 10), (18, 16, 14, 12)
_ROW_STRETCH, _COMMENTARY_STRETCH = 14, 30
# PowerPoint's "No Style, No Grid".
_NO_STYLE = "<a:tableStyleId>{2D5ABB26-0587-4C30-8999-92F81FD0307C}</a:tableStyleId>"
_BAR_HEIGHT, _DOT, _ARROW = 0.8, 7, 11


def table_pieces(block: TableBlock, design: Design, room: float, full: float) -> list[Piece]:
    layout = TableLayout(*table_columns(block), block.captions, design)
    layout = layout.with_remarks_below(_SIZES[-2])
    return _pieces(layout.grids(_SIZES, room, full), block.title, _ROW_STRETCH)


def commentary_pieces(
    block: CommentaryBlock, design: Design, room: float, full: float
) -> list[Piece]:
    topics = [Text(topic, 0, design.main, bold=True) for topic in block.topics]
    texts = [Text(text, 0) for text in block.topics.values()]
    columns = [Column("", each, wraps=True) for each in (topics, texts)]
    layout = TableLayout([Line(topic) for topic in block.topics], columns, {}, design)
    return _pieces(layout.grids(_COMMENTARY_SIZES, room, full), block.title, _COMMENTARY_STRETCH)


def _pieces(grids: Sequence[Grid], heading: str, stretch: float) -> list[Piece]:
    return [
        Piece(x.height, partial(_draw, x), stretch * len(x.rows), heading, is_continued=at > 0)
        for at, x in enumerate(grids)
    ]


def _draw(grid: Grid, canvas: Canvas, box: Box) -> None:
    extra = (box.height - grid.height) / len(grid.rows)
    headers = [height for height in grid.header_heights if height]
    heights = [*headers, *(row.height + extra for row in grid.rows)]
    widths = "".join(f'<a:gridCol w="{width}"/>' for width in canvas.emu(*grid.widths))
    rows = "".join(
        f'<a:tr h="{height}">{"".join(cells)}</a:tr>'
        for height, cells in zip(canvas.emu(*heights), _cells(grid, canvas), strict=True)
    )
    look = f'<a:tblPr firstRow="{bool(headers):d}">{_NO_STYLE}</a:tblPr>'
    frame = canvas.shapes.add_table(1, 1, *canvas.emu(*box))
    (table,) = frame.element.xpath(".//a:tbl")
    table[:] = paint.elements(f"{look}<a:tblGrid>{widths}</a:tblGrid>{rows}")
    tops = list(accumulate(heights, initial=box.top))[len(headers) :]
    _draw_marks(grid, canvas, list(accumulate(grid.widths, initial=box.left)), tops)


def _cells(grid: Grid, canvas: Canvas) -> list[list[str]]:
    main, (has_captions, has_headers) = canvas.design.main, grid.header_heights
    rows = []
    if has_captions:
        captions = [(Text(x, grid.size, main, True, align="ctr"), n) for x, n in grid.captions]
        rows.append([cell for text, span in captions for cell in _merged(canvas, text, span)])
    starts = set(accumulate(span for _, span in grid.captions[1:-1])) if has_captions else set()
    gaps = [at - grid.captions[0][1] in starts for at in range(len(grid.columns))]

    def across(texts: Sequence[Text], line: Line, rule: Color | None, fill: Color | None) -> None:
        indents = [indent_of(column, line, not at) for at, column in enumerate(grid.columns)]
        styled = zip(texts, indents, gaps, strict=True)
        rows.append([_cell(canvas, text, rule, fill, indent, gap) for text, indent, gap in styled])

    if has_headers:
        across([_header(column, grid.size) for column in grid.columns], HEADER_LINE, None, main)
    for row in grid.rows:
        if len(row.texts) < len(grid.columns):
            indent = indent_of(grid.columns[0], row.line, is_first=True)
            rows.append(_merged(canvas, row.texts[0], len(grid.columns), RULE, indent))
            continue
        across(row.texts, row.line, RULE, main.wash if row.line.kind is LineKind.TOTAL else None)
    return rows


def _merged(
    canvas: Canvas, text: Text, span: int, rule: Color | None = None, indent: float = 0
) -> list[str]:
    covered = _cell(canvas, Text("", text.size), rule, merge='hMerge="1"')
    return [
        _cell(canvas, text, rule, indent=indent, merge=f'gridSpan="{span}"'),
        *[covered] * (span - 1),
    ]


def _header(column: Column, size: float) -> Text:
    if column.marks:
        return Text(column.header, size * MARKS_HEADER, paint.PAPER, align="ctr")
    return Text(column.header, size, paint.PAPER, bold=True, align="l" if column.wraps else "r")


def _cell(
    canvas: Canvas,
    text: Text,
    rule: Color | None,
    fill: Color | None = None,
    indent: float = 0,
    gap: bool = False,
    merge: str = "",
) -> str:
    """A `gap` on its left sets one group of columns off from the last."""
    left, right = canvas.emu(SIDE_MARGIN + indent, SIDE_MARGIN)
    look = paint.line(paint.PAPER, 4, tag="lnL") + paint.line(None, tag="lnR") if gap else ""
    look += paint.line(rule, 0.5, tag="lnB") + paint.fill(fill)
    margins = f'marL="{left}" marR="{right}" marT="0" marB="0"'
    body = f"<a:txBody><a:bodyPr/>{canvas.paragraphs(text)}</a:txBody>"
    return f'<a:tc {merge}>{body}<a:tcPr {margins} anchor="ctr">{look}</a:tcPr></a:tc>'


def _draw_marks(grid: Grid, canvas: Canvas, lefts: Sequence[float], tops: Sequence[float]) -> None:
    for at, column in enumerate(grid.columns):
        if not column.marks:
            continue
        left, width = lefts[at] + 2 * SIDE_MARGIN, grid.widths[at] - 4 * SIDE_MARGIN
        placed = list(zip(grid.rows, tops, tops[1:], strict=False))
        shapes = []
        for has_columns, members in groupby(placed, lambda each: bool(each[0].marks)):
            if has_columns:  # the axis stops for a row of text
                run = list(members)
                axis = Box(
                    left + column.zero * width - 0.25, run[0][1], 0.5, run[-1][2] - run[0][1]
                )
                shapes.append(Shape(axis, INK._replace(opacity=0.5)))
        for row, top, bottom in placed:
            if row.marks and (mark := row.marks[at]):
                height = grid.size * _BAR_HEIGHT
                shapes += _mark(mark, Box(left, (top + bottom - height) / 2, width, height))
        if shapes:
            canvas.draw(*shapes)


def _mark(mark: Mark, cell: Box) -> list[Shape]:
    bar = cell._replace(
        left=cell.left + mark.start * cell.width, width=(mark.end - mark.start) * cell.width
    )
    if mark.estimate is None:
        return [Shape(bar, mark.color)]
    middle = cell.top + cell.height / 2

    def dot(place: float, kind: ShapeKind, size: float = _ARROW) -> Shape:
        box = Box(cell.left + place * cell.width - size / 2, middle - size / 2, size, size)
        return Shape(box, mark.color, kind)

    arrows = dot(mark.start, "leftArrow"), dot(mark.end, "rightArrow")
    return [
        Shape(bar._replace(top=middle - 0.75, height=1.5), mark.color),
        dot(mark.estimate, "ellipse", _DOT),
        *compress(arrows, mark.cut_ends),
    ]
