"""What a page is made of. A block holds numbers and messages, and nothing of how it is drawn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple, TypeAlias

from xlfuncs.core.arrays import Floats
from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.numbers import WHOLE, NumberFormat, percent_format, standalone_format

Tone: TypeAlias = Literal["good", "bad", "caution", "neutral"]
TextRole: TypeAlias = Literal["finding", "note", "footnote"]
Values: TypeAlias = Sequence[float | str] | Floats  # NaN is shown as nothing
# Dates as Excel counts them, from 1982 on. Smaller numbers are days or weeks of an experiment.
FIRST_DATE_SERIAL = 30_000


class Look(StrEnum):
    """Each scenario keeps one look on every chart."""

    PRIOR = "prior"
    BUDGET = "budget"
    ACTUAL = "actual"
    FORECAST = "forecast"


@dataclass(frozen=True)
class Block:
    key: str  # saved workbooks look it up by this, so it never changes
    title: str = field(default="", kw_only=True)
    # The lines or points that a live page keeps for it, if more than it has now.
    room: int = field(default=0, kw_only=True)
    # A page that is short of room leaves these out, the last one first.
    optional: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class TextBlock(Block):
    """A finding stands out, a note is small, and a footnote is a note that the terminal omits."""

    text: str
    role: TextRole = "note"
    tone: Tone = "neutral"
    by_analyst: bool = False  # it holds comments


@dataclass(frozen=True)
class PeriodsBlock(Block):
    """The periods that a reader can choose, beside what to know about those that are chosen."""

    choices: Mapping[str, Sequence[str]]  # by setting
    warnings: Sequence[str]


@dataclass(frozen=True)
class CommentaryBlock(Block):
    topics: Mapping[str, str]
    # The same with what the rest of its page shows, for the terminal, which has no tables.
    standalone: Sequence[str] = ()


class Tile(NamedTuple):
    key: str
    label: str
    value: float | str
    note: str
    format: NumberFormat = WHOLE
    tone: Tone = "neutral"


@dataclass(frozen=True)
class TilesBlock(Block):
    tiles: Sequence[Tile]


class Line(NamedTuple):
    """A line of a table, apart from its values."""

    label: str
    kind: LineKind = LineKind.LINE
    level: int = 0
    sign: int = 1  # -1 where a rise is unfavourable, and 0 where that is not known
    weight: int = 0  # what it counts towards the table's total: 1, -1 or nothing
    tone: Tone = "neutral"

    @property
    def is_bold(self) -> bool:
        return self.kind in (LineKind.HEADING, LineKind.GROUP, LineKind.TOTAL)


class LineFormats(NamedTuple):
    """A format for each line, which follows the data. Columns that share it give it one name."""

    name: str
    formats: Sequence[NumberFormat]


class Intervals(NamedTuple):
    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class TableColumn:
    """With no format it holds text. "bars" draws numbers from -1, the worst, to 1."""

    key: str
    header: str
    values: Values
    format: NumberFormat | LineFormats | Literal["bars"] | None = None
    width: float = 8.5  # in letters, before the page is shared out
    group: str = ""  # the key of a caption over several columns
    toned: bool = False  # text takes its line's tone, and a number is green or red
    hidden: bool = False  # the data has nothing for it now
    by_analyst: bool = False  # it holds comments


@dataclass(frozen=True)
class TableBlock(Block):
    """Saved workbooks find a column by its place, so a new one goes last."""

    heading: str  # over the labels
    lines: Sequence[Line]
    columns: Sequence[TableColumn]
    captions: Mapping[str, str] = field(default_factory=dict)
    intervals: Intervals | None = None  # drawn beside the lines
    widest_interval: float = math.inf  # a wider one does not set the scale, and is cut
    label_width: float = 25
    limit: int | None = None  # the most lines worth showing; the last then counts the others

    @property
    def shown(self) -> list[TableColumn]:
        return [column for column in self.columns if not column.hidden]

    def lines_shown(self, room: int) -> int:
        """If some do not fit, the last line says so."""
        return len(self.lines) if len(self.lines) <= room else room - 1


@dataclass(frozen=True)
class BridgeBlock(Block):
    opening: float
    labels: Sequence[str]
    values: Floats
    end_labels: tuple[str, str]
    format: NumberFormat
    end_looks: tuple[Look, Look] = (Look.PRIOR, Look.ACTUAL)
    higher_is_better: bool = True
    pooled: Sequence[bool] = ()  # the steps that hold several members already


@dataclass(frozen=True)
class TrendBlock(Block):
    labels: Sequence[str]
    series: Mapping[Look, Floats]  # NaN where a scenario has no rows
    names: Mapping[Look, str]
    format: NumberFormat


@dataclass(frozen=True)
class IntervalsBlock(Block):
    """An estimate and its interval, along an axis of numbers or of dates."""

    x: Floats
    intervals: Intervals


class TreeNode(NamedTuple):
    name: str
    level: int
    base: float
    current: float
    contribution: float
    percent: bool = False
    in_full: bool = False  # the unit has a scale of its own, so nothing is abbreviated

    def format_for(self, size: float) -> NumberFormat:
        """Of a number in this driver's unit that stands alone."""
        if self.percent:
            return percent_format(2)
        shown = standalone_format(size)
        return WHOLE if self.in_full and shown.scale > 1 else shown


@dataclass(frozen=True)
class TreeBlock(Block):
    nodes: Sequence[TreeNode]  # each straight before its descendants
    higher_is_better: bool = True
