"""A native chart of columns and lines, over a small workbook that holds only its points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml.ns import nsdecls
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from xlfuncs.core.arrays import Floats
from xlfuncs.model.blocks import Look
from xlfuncs.render.slides import paint
from xlfuncs.render.slides.canvas import Canvas, Text, printable
from xlfuncs.render.slides.design import Box
from xlfuncs.render.slides.paint import MUTED, PAPER, PRIOR, Color

_AXES = '<c:axId val="1"/><c:axId val="2"/>'
_ABOVE_PLOT, _LEGEND, _VALUE_AXIS = 22, 24, 56
_GAP, _OVERLAP = 25, 72  # of columns side by side, in percent of their width
_SIZES = (14, 12, 11, 10)


@dataclass(frozen=True)
class Labels:
    font: Text
    position: str
    number_format: str = "General"
    named_point: int | None = None  # if given, only this one has a label: the series' name
    fill: Color | None = None


@dataclass(frozen=True)
class Series:
    name: str
    values: Floats  # NaN leaves a gap
    look: str = paint.NO_FILL
    is_line: bool = False
    labels: Labels | None = None
    point_looks: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Chart:
    description: str
    categories: Sequence[str]
    series: Sequence[Series]
    size: float
    stacked: bool = False
    legend: bool = False
    limits: tuple[float, float] | None = None
    axis_format: str = ""  # with none, the axis of values is hidden
    label_every: int = 1


def scenario_look(look: Look, main: Color) -> str:
    """As IBCS has them: actuals solid, the budget outlined, a forecast hatched, the past grey."""
    hatched = f"<a:fgClr>{main.xml}</a:fgClr><a:bgClr>{PAPER.xml}</a:bgClr>"
    return {
        Look.ACTUAL: paint.fill(main),
        Look.PRIOR: paint.fill(PRIOR),
        Look.BUDGET: paint.fill(PAPER) + paint.line(main, 1.25),
        Look.FORECAST: f'<a:pattFill prst="wdUpDiag">{hatched}</a:pattFill>{paint.line(main)}',
    }[look]


def column_width(room: float, series: int) -> float:
    return room / (1 + _GAP / 100 + (series - 1) * (1 - _OVERLAP / 100))


def fitting_size(canvas: Canvas, texts: Sequence[str], room: float) -> float:
    """The largest type in which no word is broken, and no text takes more than four lines."""
    ruler = canvas.design.ruler
    for size in _SIZES:
        words_fit = all(ruler.longest_word(text, size) <= room for text in texts)
        if words_fit and all(len(ruler.lines(text, room, size)) <= 4 for text in texts):
            break
    return size


def draw_chart(canvas: Canvas, box: Box, chart: Chart) -> None:
    sheet = _Sheet()
    xml = f'<c:roundedCorners val="0"/><c:chart>{_chart(canvas, box, chart, sheet)}</c:chart>'
    xml += f"<c:spPr>{paint.NO_FILL}{paint.line(None)}</c:spPr>"
    data = _ChartData(
        f"<c:chartSpace {nsdecls('c', 'a', 'r')}>{xml}</c:chartSpace>", sheet.content()
    )
    frame = canvas.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *canvas.emu(*box), data)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", printable(chart.description))


class _ChartData(NamedTuple):
    """python-pptx's own cannot combine columns and lines, and takes "=..." for a formula."""

    xml: str
    xlsx_blob: bytes

    def xml_bytes(self, _kind: XL_CHART_TYPE) -> bytes:
        return self.xml.encode()


class _Sheet:
    """The chart's own workbook."""

    def __init__(self) -> None:
        self.columns: list[tuple[str, Sequence[Any]]] = []

    def add(self, name: str, values: Sequence[Any]) -> tuple[str, str]:
        """The address of the column's values, and those values as a chart stores them."""
        at = len(self.columns)
        self.columns.append((name, values))
        return f"<c:f>Sheet1!{xl_range_abs(1, at, len(values), at)}</c:f>", _points(values)

    def last_name(self) -> str:
        at = len(self.columns) - 1
        cache = f"<c:strCache>{_points([self.columns[at][0]])}</c:strCache>"
        return f"<c:strRef><c:f>Sheet1!{xl_range_abs(0, at, 0, at)}</c:f>{cache}</c:strRef>"

    def content(self) -> bytes:
        file = BytesIO()
        with Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.set_column(0, len(self.columns), 16)
            for column, (name, values) in enumerate(self.columns):
                for row, value in enumerate([name, *values]):
                    _write(sheet, row, column, value)
        return file.getvalue()


def _write(sheet: Any, row: int, column: int, value: float | str) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value if math.isfinite(value) else None)
    elif (text := printable(value)).startswith("<r>"):  # XlsxWriter would take it for markup
        sheet.write_rich_string(row, column, "<", "r", text[2:])
    else:
        sheet.write_string(row, column, text)


def _points(values: Sequence[Any]) -> str:
    return f'<c:ptCount val="{len(values)}"/>' + "".join(
        f'<c:pt idx="{at}"><c:v>{escape(printable(str(value)))}</c:v></c:pt>'
        for at, value in enumerate(values)
        if isinstance(value, str) or math.isfinite(value)
    )


def _settings(**values: object) -> str:
    return "".join(f'<c:{name} val="{value}"/>' for name, value in values.items())


def _type(canvas: Canvas, text: Text, **frame: object) -> str:
    settings = " ".join(f'{name}="{value}"' for name, value in frame.items())
    font = canvas.font(text, "defRPr")
    return f"<c:txPr><a:bodyPr {settings}/><a:p><a:pPr>{font}</a:pPr></a:p></c:txPr>"


def _chart(canvas: Canvas, box: Box, chart: Chart, sheet: _Sheet) -> str:
    address, points = sheet.add("", chart.categories)
    categories = f"<c:cat><c:strRef>{address}<c:strCache>{points}</c:strCache></c:strRef></c:cat>"
    bars = lines = ""
    for at, series in enumerate(chart.series):
        xml = _settings(idx=at, order=at) + _series(canvas, series, categories, sheet)
        if series.is_line:
            lines += f"<c:ser>{xml}</c:ser>"
        else:
            bars += f"<c:ser>{xml}</c:ser>"
    plot = _plot_layout(canvas, box, chart)
    if bars:
        grouping, gap, overlap = (
            ("stacked", 45, 100) if chart.stacked else ("clustered", _GAP, _OVERLAP)
        )
        kind = _settings(barDir="col", grouping=grouping, varyColors=0)
        spacing = _settings(gapWidth=gap, overlap=overlap)
        plot += f"<c:barChart>{kind}{bars}{spacing}{_AXES}</c:barChart>"
    if lines:
        kind = _settings(grouping="standard", varyColors=0)
        plot += f"<c:lineChart>{kind}{lines}{_settings(marker=1)}{_AXES}</c:lineChart>"
    legend = _settings(legendPos="b", overlay=0) + _type(canvas, Text("", 12, MUTED))
    return (
        f"{_settings(autoTitleDeleted=1)}<c:plotArea>{plot}{_axes(canvas, chart)}</c:plotArea>"
        + (f"<c:legend>{legend}</c:legend>" if chart.legend else "")
        + _settings(plotVisOnly=1, dispBlanksAs="gap")
    )


def _plot_layout(canvas: Canvas, box: Box, chart: Chart) -> str:
    """Left to itself, PowerPoint cuts long names short to keep the plot large."""
    left = _VALUE_AXIS if chart.axis_format else 0
    room = (box.width - left) / len(chart.categories) * chart.label_every
    names = max(canvas.design.ruler.height(x, room - 6, chart.size) for x in chart.categories)
    below = min(names + 16 + _LEGEND * chart.legend, box.height * 0.6)
    place = _settings(
        layoutTarget="inner",
        xMode="edge",
        yMode="edge",
        x=left / box.width,
        y=_ABOVE_PLOT / box.height,
        w=1 - left / box.width,
        h=1 - (_ABOVE_PLOT + below) / box.height,
    )
    return f"<c:layout><c:manualLayout>{place}</c:manualLayout></c:layout>"


def _axes(canvas: Canvas, chart: Chart) -> str:
    ticks = _settings(majorTickMark="none", minorTickMark="none", tickLblPos="low")
    limits = _settings(max=chart.limits[1], min=chart.limits[0]) if chart.limits else ""
    # Names that must all show are kept level, so that they wrap and are not turned.
    level = {"rot": 0, "vert": "horz"} if chart.label_every == 1 else {}
    grid = f"<c:majorGridlines><c:spPr>{paint.line(paint.RULE, 0.5)}</c:spPr></c:majorGridlines>"
    return (
        f"<c:catAx>{_settings(axId=1)}<c:scaling>{_settings(orientation='minMax')}</c:scaling>"
        f"{_settings(delete=0, axPos='b')}{ticks}<c:spPr>{paint.line(MUTED, 1)}</c:spPr>"
        f"{_type(canvas, Text('', chart.size), **level)}"
        f"{_settings(crossAx=2, crosses='autoZero', auto=0, tickLblSkip=chart.label_every)}"
        f"</c:catAx><c:valAx>{_settings(axId=2)}"
        f"<c:scaling>{_settings(orientation='minMax')}{limits}</c:scaling>"
        f"{_settings(delete=int(not chart.axis_format), axPos='l')}"
        f"{grid if chart.axis_format else ''}{_number_format(chart.axis_format or 'General')}"
        f"{ticks}<c:spPr>{paint.line(None)}</c:spPr>{_type(canvas, Text('', chart.size, MUTED))}"
        f"{_settings(crossAx=1, crosses='autoZero', crossBetween='between')}</c:valAx>"
    )


def _number_format(code: str) -> str:
    return f'<c:numFmt formatCode={quoteattr(code)} sourceLinked="0"/>'


def _series(canvas: Canvas, series: Series, categories: str, sheet: _Sheet) -> str:
    address, points = sheet.add(series.name, series.values.tolist())
    xml = f"<c:tx>{sheet.last_name()}</c:tx><c:spPr>{series.look}</c:spPr>"
    upright = _settings(invertIfNegative=0)
    xml += f"<c:marker>{_settings(symbol='none')}</c:marker>" if series.is_line else upright
    for at, look in series.point_looks.items():
        xml += f"<c:dPt>{_settings(idx=at)}{upright}<c:spPr>{look}</c:spPr></c:dPt>"
    if series.labels:
        xml += f"<c:dLbls>{_labels(canvas, series.labels)}</c:dLbls>"
    xml += f"{categories}<c:val><c:numRef>{address}<c:numCache>"
    xml += f"<c:formatCode>General</c:formatCode>{points}</c:numCache></c:numRef></c:val>"
    return xml + (_settings(smooth=0) if series.is_line else "")


def _labels(canvas: Canvas, labels: Labels) -> str:
    def showing(value: int = 0, name: int = 0) -> str:
        shown = _settings(showLegendKey=0, showVal=value, showCatName=0, showSerName=name)
        return shown + _settings(showPercent=0, showBubbleSize=0)

    look = f"{_number_format(labels.number_format)}<c:spPr>{paint.fill(labels.fill)}</c:spPr>"
    look += _type(canvas, labels.font, wrap="none") + _settings(dLblPos=labels.position)
    if labels.named_point is None:
        return look + showing(value=1)
    point = _settings(idx=labels.named_point) + look + showing(name=1)
    return f"<c:dLbl>{point}</c:dLbl>{look}{showing()}"
