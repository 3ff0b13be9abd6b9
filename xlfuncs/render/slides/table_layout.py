"""A table's size of type, its widths and heights, and where it goes on to the next slide."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import groupby, zip_longest
from typing import NamedTuple

from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.messages import _
from xlfuncs.model.blocks import Line
from xlfuncs.render.slides.canvas import Text
from xlfuncs.render.slides.design import Design
from xlfuncs.render.slides.measure import LINE_SPACING
from xlfuncs.render.slides.table_cells import Column, Mark

SIDE_MARGIN, ROW_MARGIN, INDENT = 4, 3, 10
MARKS_HEADER = 0.75  # of the size of the others
# In multiples of the size of the type.
_LEAST_BARS, _LEAST_INTERVALS, _LEAST_TEXT, _LEAST_LONG_TEXT = 6, 9, 12, 18
_SHORT_HEADER, _LONG_TEXT = 6, 50
_NEVER_FIRST = (LineKind.DETAIL, LineKind.RATE, LineKind.TOTAL)
_MANY_COLUMNS = 5
_NEARLY_EMPTY = 0.7
HEADER_LINE = Line("")
_USUAL_LABELS = 0.18  # of the width, so that tables under one another line up


def indent_of(column: Column, line: Line, is_first: bool) -> float:
    """Other text than the labels keeps clear of the numbers on its left."""
    return INDENT * (line.level if is_first else column.wraps)


class Row(NamedTuple):
    line: Line
    texts: Sequence[Text]  # one for each column, or one across them all
    marks: Sequence[Mark | None]
    height: float
    continued: "Row | None" = None  # what stands for it above its lines on a later slide


@dataclass(frozen=True)
class Grid:
    """What one slide shows of a table."""

    columns: Sequence[Column]
    widths: Sequence[float]
    size: float
    captions: Sequence[tuple[str, int]]  # each with the columns that it spans
    header_heights: Sequence[float]  # of the captions and of the headers, or 0 for none
    rows: Sequence[Row]

    @property
    def height(self) -> float:
        return sum(self.header_heights) + _height_of(self.rows)


@dataclass(frozen=True)
class TableLayout:
    lines: Sequence[Line]
    columns: Sequence[Column]
    captions: Mapping[str, str]
    design: Design
    remarks: Column | None = None  # each is a row of its own, under its line

    def with_remarks_below(self, size: float) -> "TableLayout":
        """A last column of text leaves the table if it would squeeze many numbers, or not fit."""
        *others, last = self.columns
        if not last.wraps or len(others) < _MANY_COLUMNS:
            return self
        is_long = self._widths(last, size)[1] > _LONG_TEXT * size
        if is_long or len(self._across(size)) > 1:
            return replace(self, columns=others, remarks=last)
        return self

    def grids(self, sizes: Sequence[float], room: float, full: float) -> list[Grid]:
        """On this slide's `room` if it can be, else on a `full` one, else on the fewest."""
        # Under a few lines of text it starts at once, which would otherwise stand alone.
        full = room if room > _NEARLY_EMPTY * full else full
        at_size = cache(partial(self._at_size, height=full))
        # A table that shares a slide takes the second size, and is never crammed in.
        shared, *others = at_size(sizes[1])
        if not others and shared.height <= (room if room < full else full / 3):
            return [shared]
        if whole := next((each for each in map(at_size, sizes) if len(each) == 1), None):
            return whole
        choices = list(map(at_size, sizes))
        # The smallest type is only for a table that it keeps on one slide, or whole across.
        if len(self._across(sizes[-2])) == len(self._across(sizes[-1])):
            choices.pop()
        return min(choices, key=len)

    @cached_property
    def _deepest_level(self) -> int:
        return max(line.level for line in self.lines)

    def _at_size(self, size: float, height: float) -> list[Grid]:
        return [
            part
            for columns in self._across(size)
            for part in _down(self._grid(columns, size, height), height)
        ]

    def _across(self, size: float) -> list[list[Column]]:
        """Columns that do not fit go to another slide with the labels, a group staying whole."""
        labels, *others = self.columns
        room = self.design.body.width - self._widths(labels, size)[0]

        def width(columns: Sequence[Column]) -> float:
            return sum(self._widths(each, size)[0] for each in columns)

        parts: list[list[Column]] = [[]]
        for _group, members in groupby(others, lambda column: column.group):
            group = list(members)
            for together in [group] if width(group) <= room else [[each] for each in group]:
                if parts[-1] and width(parts[-1] + together) > room:
                    parts.append([])
                parts[-1] += together
        return [[labels, *part] for part in parts]

    def _widths(self, column: Column, size: float) -> tuple[float, float]:
        """The least that a column needs, and what it needs for no cell to wrap."""
        ruler, margins = self.design.ruler, 2 * SIDE_MARGIN + 1
        if column.marks:
            header = ruler.width(column.header, size * MARKS_HEADER) + margins
            return (max(size * (_LEAST_BARS if column.header else _LEAST_INTERVALS), header),) * 2
        whole = max(
            ruler.width(text.text, size, text.bold) + self._indent(column, line)
            for text, line in zip(column.texts, self.lines, strict=False)
        )
        least = whole
        if column.wraps:
            least = min(
                whole, size * (_LEAST_LONG_TEXT if whole > _LONG_TEXT * size else _LEAST_TEXT)
            )
        word, header = (
            min(measure(column.header, size, True), most * size) + self._indent(column, HEADER_LINE)
            for measure, most in ((ruler.longest_word, _LEAST_TEXT), (ruler.width, _SHORT_HEADER))
        )
        return max(least, word) + margins, max(whole, word, header) + margins

    def _indent(self, column: Column, line: Line) -> float:
        return indent_of(column, line, column is self.columns[0])

    def _rooms(self, columns: Sequence[Column], widths: Sequence[float], line: Line) -> list[float]:
        return [x - self._indent(column, line) for column, x in zip(columns, widths, strict=True)]

    def _shared_widths(self, columns: Sequence[Column], size: float) -> list[float]:
        """Spare width first goes to texts that wrap, then to bars and numbers."""
        widths, whole = map(list, zip(*(self._widths(x, size) for x in columns), strict=True))
        total = self.design.body.width
        # No one text may claim so much that the others get nothing.
        whole[0] = max(whole[0], _USUAL_LABELS * total) if len(columns) > 2 else whole[0]
        wanted = [min(most - least, total / 3) for least, most in zip(widths, whole, strict=True)]
        share = min((total - sum(widths)) / (sum(wanted) or 1), 1)
        widths = [width + share * more for width, more in zip(widths, wanted, strict=True)]
        weights = [most - width for width, most in zip(widths, whole, strict=True)]
        if max(weights) < 1:
            weights = [3 if column.marks else 1 for column in columns]
        spare = (total - sum(widths)) / sum(weights)
        return [width + spare * weight for width, weight in zip(widths, weights, strict=True)]

    def _grid(self, columns: Sequence[Column], size: float, height: float) -> Grid:
        widths = self._shared_widths(columns, size)
        captions, caption_widths, start = [], [], 0
        for group, members in groupby(columns, lambda column: column.group):
            span = len(list(members))
            captions.append((self.captions.get(group, ""), span))
            caption_widths.append(sum(widths[start : start + span]))
            start += span
        headers = ["" if column.marks else column.header for column in columns]
        header_heights = [
            self._height([Text(x, size, bold=True) for x in texts], rooms) if any(texts) else 0
            for texts, rooms in (
                ([text for text, _span in captions], caption_widths),
                (headers, self._rooms(columns, widths, HEADER_LINE)),
            )
        ]
        room = height - sum(header_heights) - ROW_MARGIN
        rows: list[Row] = []
        for at in range(len(self.lines)):
            rows += self._rows(at, columns, widths, size, room)
            if self.remarks and columns[-1] is self.columns[-1]:
                rows += self._remark(self.remarks.texts[at].text, self.lines[at], size, room)
        return Grid(columns, widths, size, captions, header_heights, rows)

    def _rows(
        self, at: int, columns: Sequence[Column], widths: Sequence[float], size: float, room: float
    ) -> Iterator[Row]:
        """A line is one row, unless a text in it is longer than a slide."""
        line, ruler = self.lines[at], self.design.ruler
        rooms = self._rooms(columns, widths, line)
        texts = [column.texts[at]._replace(size=size) for column in columns]
        marks: Sequence[Mark | None] = [
            column.marks[at] if at < len(column.marks) else None for column in columns
        ]
        parts = [
            ruler.parts(text.text, width - 2 * SIDE_MARGIN, room, size, text.bold)
            for text, width in zip(texts, rooms, strict=True)
        ]
        no_marks, continued = [None] * len(columns), None
        if self.remarks or line.level < self._deepest_level:
            label = texts[0].saying(_("{title} (continued)", title=line.label))
            named = [label, *(x.saying("") for x in texts[1:])]
            continued = Row(line, named, no_marks, self._height(named, rooms))
        for across in zip_longest(*parts, fillvalue=""):
            shown = list(map(Text.saying, texts, across))
            if len(parts[0]) == 1:
                shown[0] = texts[0]
            yield Row(line, shown, marks, self._height(shown, rooms), continued)
            marks = no_marks

    def _remark(self, text: str, under: Line, size: float, room: float) -> Iterator[Row]:
        line = Line("", LineKind.DETAIL, under.level + 1)
        width = self.design.body.width - INDENT * line.level
        for part in filter(
            None, self.design.ruler.parts(text, width - 2 * SIDE_MARGIN, room, size)
        ):
            texts = [Text(part, size, self.design.main)]
            yield Row(line, texts, [], self._height(texts, [width]))

    def _height(self, texts: Sequence[Text], widths: Sequence[float]) -> float:
        heights = [
            self.design.ruler.height(text.text, width - 2 * SIDE_MARGIN, text.size, text.bold)
            for text, width in zip(texts, widths, strict=True)
        ]
        return max(heights) + ROW_MARGIN


def _down(grid: Grid, height: float) -> list[Grid]:
    """On the fewest slides, and those about equally full."""
    room = height - sum(grid.header_heights)
    parts = _filled(grid.rows, room)
    while room > 0 and len(parts) > 1:
        room -= grid.size * LINE_SPACING
        if len(tighter := _filled(grid.rows, room)) > len(parts):
            break
        parts = tighter
    return [replace(grid, rows=rows) for rows in parts]


def _filled(rows: Sequence[Row], room: float) -> list[list[Row]]:
    parts: list[list[Row]] = [[]]
    for at, row in enumerate(rows):
        last = parts[-1]
        if last and _height_of([*last, row]) > room:
            moved = min(_moving_on(last, row), len(last) - 1)
            parts.append([*_context(rows[: at - moved], rows[at - moved]), *rows[at - moved : at]])
            if _height_of([*parts[-1], row]) > room:
                parts[-1], moved = [], 0
            del last[len(last) - moved :]
        parts[-1].append(row)
    return parts


def _height_of(rows: Sequence[Row]) -> float:
    return sum(row.height for row in rows)


def _moving_on(rows: Sequence[Row], following: Row) -> int:
    """How many of a slide's last rows go to the next, to stay with the row that follows them."""
    if following.line.level:
        # A group that has only just begun moves whole.
        for count in range(1, len(rows) // 3 + 1):
            if not rows[-count].line.level:
                return count
    return int(rows[-1].line.kind is LineKind.HEADING or following.line.kind in _NEVER_FIRST)


def _context(before: Sequence[Row], first: Row) -> list[Row]:
    """A slide that starts inside a group names it again, without its numbers."""
    parents = [row for row in before if row.line.level < first.line.level][-1:]
    return [row.continued for row in parents if row.continued]
