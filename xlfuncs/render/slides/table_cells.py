"""A table as columns of styled text, and the marks that stand in its empty columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.numbers import NumberFormat, Style, is_zero
from xlfuncs.model import series
from xlfuncs.model.blocks import Line, LineFormats, TableBlock, TableColumn
from xlfuncs.model.results import shown_lines
from xlfuncs.render.slides.canvas import Text
from xlfuncs.render.slides.paint import INK, MUTED, TONES, Color, effect_color, tone_of
from xlfuncs.sheets.style import RED_IS_A_RISE, bars_header

_ASIDE = (LineKind.RATE, LineKind.DETAIL)
_DASH = "–"


class Mark(NamedTuple):
    """A bar, or an interval if it has an estimate. Places are shares of the column's width."""

    start: float
    end: float
    color: Color
    estimate: float | None = None
    cut_ends: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class Column:
    header: str
    texts: Sequence[Text]  # with no size yet
    group: str = ""
    wraps: bool = False
    marks: Sequence[Mark | None] = ()
    zero: float = 0.5  # where the marks have their axis


def cell_text(value: float | str, shown: NumberFormat) -> str:
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return ""
    if shown.style is Style.P_VALUE:
        least = shown.resolution
        return f"< {shown.text(least)}" if value < least else shown.text(value)
    text = shown.in_table.text(value)
    is_nothing = is_zero(text) if shown.signed else value == 0 and shown.style is not Style.PERCENT
    return _DASH if is_nothing else text


def table_columns(block: TableBlock) -> tuple[list[Line], list[Column]]:
    """The lines, and the labels followed by each column that has something to show."""
    lines, count = shown_lines(block, block.limit or len(block.lines))
    columns = [_column(each, lines[:count]) for each in block.shown]
    if block.intervals:
        columns.append(_intervals(block, lines[:count]))
    columns = [x for x in columns if any(x.marks) or any(text.text for text in x.texts)]
    counted = [Text("", 0)] * (len(lines) - count)
    labels = Column(block.heading, [_styled(line.label, line) for line in lines], wraps=True)
    return lines, [labels, *(replace(x, texts=[*x.texts, *counted]) for x in columns)]


def _styled(text: str, line: Line, color: Color | None = None, align: str = "l") -> Text:
    is_aside = line.kind in _ASIDE
    return Text(text, 0, color or (MUTED if is_aside else INK), line.is_bold, is_aside, align)


def _column(column: TableColumn, lines: Sequence[Line]) -> Column:
    values, shown = column.values[: len(lines)], column.format
    if shown == "bars":
        blank = [Text("", 0)] * len(lines)
        return Column(bars_header(), blank, column.group, marks=list(map(_bar, values, lines)))
    texts = []
    for at, (line, value) in enumerate(zip(lines, values, strict=True)):
        if shown is None:
            tone = line.tone if column.toned else "neutral"
            texts.append(_styled(value if isinstance(value, str) else "", line, TONES.get(tone)))
            continue
        text = cell_text(value, shown.formats[at] if isinstance(shown, LineFormats) else shown)
        is_toned = column.toned and line.kind is LineKind.LINE and not is_zero(text)
        change = value if is_toned and not isinstance(value, str) else 0
        texts.append(_styled(text, line, effect_color(change, line.sign), "r"))
    return Column(column.header, texts, column.group, wraps=shown is None)


def _bar(effect: float | str, line: Line) -> Mark | None:
    if isinstance(effect, str):
        return None
    length = effect * line.sign if RED_IS_A_RISE.get() else effect
    start, end = sorted([0.5, 0.5 + min(max(length, -1), 1) / 2])
    color = effect_color(length)
    return Mark(start, end, color) if color else None


def _intervals(block: TableBlock, lines: Sequence[Line]) -> Column:
    assert block.intervals
    tones = [line.tone for line in lines]
    forest = series.forest(block.intervals, tones, len(lines), block.widest_interval)
    lowest, highest = forest.values["lowest"], forest.values["highest"]

    def place(value: float) -> float:
        return float((value - lowest) / ((highest - lowest) or 1))

    marks: list[Mark | None] = []
    for values in zip(*forest.columns.values(), strict=True):
        row = dict(zip(forest.columns, values, strict=True))
        color = TONES.get(tone_of(row["good"] - row["bad"]), MUTED)
        cuts = bool(row["cut_below"]), bool(row["cut_above"])
        mark = Mark(place(row["low"]), place(row["high"]), color, place(row["estimate"]), cuts)
        marks.append(mark if row["good"] or row["bad"] or row["other"] else None)
    return Column("", [Text("", 0)] * len(lines), marks=marks, zero=place(0))
