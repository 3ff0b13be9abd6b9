"""The second page: each driver's value and contribution, month by month."""

from dataclasses import replace

import numpy as np

from xlfuncs.core.arrays import Floats
from xlfuncs.core.drivers import DriverContributions
from xlfuncs.core.errors import XlfuncsError
from xlfuncs.core.questions import Question
from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import WHOLE, NumberFormat, scale_note
from xlfuncs.language.text import paragraph
from xlfuncs.model.blocks import BridgeBlock, Line, LineFormats, TableBlock, TableColumn, TextBlock
from xlfuncs.model.report import Page
from xlfuncs.model.tree_diagram import value_format
from xlfuncs.reports.drivers.context import Drivers, change_format, known
from xlfuncs.reports.period_names import axis_name
from xlfuncs.reports.wording import reason_of

MONTHS = 12
_SPARE_DRIVERS = 2  # that a live page keeps room for
_COLUMN_WIDTH = 8.5


def months_page(drivers: Drivers) -> Page:
    try:
        trend = drivers.rows.trend(MONTHS, total=True)
    except Question:
        raise
    except XlfuncsError as failure:
        # Periods with no order, or one bad month, should not cost the other pages.
        return _without_trend(drivers, _("No trend: {reason}", reason=reason_of(failure)))
    top, names = drivers.top, _period_names(drivers, trend)
    bases, parts = drivers.by_block(trend.base), drivers.by_block(trend.contribution)
    # In a chain, each month starts where the one before ended, for every driver.
    is_chained = np.array_equal(bases[0].astype(float), bases[-1].astype(float), equal_nan=True)
    changes = parts[:-1, 0]
    shown = change_format(top, np.append(changes, changes.sum()))

    base, current = drivers.period_names()
    if is_chained:
        scope = _("Each period against the one before, up to {period}.", period=names[-1])
        ends = _("Start"), _("End")
        note = _(
            "Each step is valued at that time's levels, so a driver's total can differ a little "
            "from a direct comparison of the two ends."
        )
    else:
        scope = _(
            "Each period of {current} against the same one of {base}.", current=current, base=base
        )
        ends = drivers.period_names(short=True)
        note = _(
            "“Across periods” holds what single periods do not show, such as customers who buy in "
            "several of them."
        )
    if shown.scale > 1:
        note = paragraph([note, _("The drivers' own values, in italics, are not scaled.")])
    labels = [*names, _("Across periods")]
    bridge = _bridge(drivers, float(bases[-1, 0]), labels, changes, ends, shown)
    table = _table(drivers, _columns(drivers, trend, names, is_chained, shown))
    blocks = [bridge, TextBlock("months_note", note, "footnote"), table]
    subtitle = paragraph([scope, scale_note(shown, drivers.settings.unit)])
    return Page("months", _("Months"), _headline(top.name, labels, changes), subtitle, blocks)


def _without_trend(drivers: Drivers, reason: str) -> Page:
    """With empty blocks, which other rows or periods can fill."""
    bridge = _bridge(drivers, 0, [], np.zeros(0), ("", ""), WHOLE)
    formats = LineFormats("value", [])
    columns = [TableColumn(key, "", [], formats, _COLUMN_WIDTH, toned=True) for key in _keys()]
    table = replace(_table(drivers, columns), lines=[])
    blocks = [bridge, TextBlock("months_note", reason), table]
    return Page("months", _("Months"), _("Month by month"), "", blocks)


def _period_names(drivers: Drivers, trend: DriverContributions) -> list[str]:
    """The last two blocks of a trend are what lies across its periods, and the total."""
    dataset = drivers.rows.dataset
    spans = dict(zip(dataset.timeline.period, dataset.timeline.spans, strict=True))
    names = (trend.segments or [])[:-2]
    return [axis_name(dataset, span) if (span := spans.get(name)) else name for name in names]


def _headline(metric: str, labels: list[str], changes: Floats) -> str:
    at = int(changes.argmin() if changes.sum() < 0 else changes.argmax())
    if not changes[at]:
        return _("{metric} did not change in any period", metric=metric)
    if changes[at] < 0:
        return _("{metric} fell most in {period}", metric=metric, period=labels[at])
    return _("{metric} rose most in {period}", metric=metric, period=labels[at])


def _bridge(
    drivers: Drivers,
    opening: float,
    labels: list[str],
    changes: Floats,
    ends: tuple[str, str],
    shown: NumberFormat,
) -> BridgeBlock:
    return BridgeBlock(
        "months_bridge",
        opening,
        labels,
        changes,
        ends,
        shown,
        higher_is_better=drivers.sign > 0,
        title=_("{metric} by period", metric=drivers.top.name),
        room=MONTHS + 3,
    )


def _table(drivers: Drivers, columns: list[TableColumn]) -> TableBlock:
    lines = []
    for node in drivers.nodes:
        lines += [Line(node.name, level=node.level, sign=drivers.sign), Line("", LineKind.DETAIL)]
    title = _("Contributions to {metric}, each above its driver's value", metric=drivers.top.name)
    room = len(lines) + 2 * _SPARE_DRIVERS
    return TableBlock("months", _("Driver"), lines, columns, label_width=21, title=title, room=room)


def _keys() -> list[str]:
    return ["start", *(f"month_{at + 1}" for at in range(MONTHS)), "across", "total"]


def _columns(
    drivers: Drivers,
    trend: DriverContributions,
    names: list[str],
    is_chained: bool,
    shown: NumberFormat,
) -> list[TableColumn]:
    """Two lines for each driver: its contribution, and under that its value."""
    bases, values, parts = map(drivers.by_block, (trend.base, trend.current, trend.contribution))
    nothing = np.full(len(drivers.nodes), None)
    contents = [(_("Start") if is_chained else _("Base"), nothing, bases[-1])]
    contents += zip(names, parts, values, strict=False)
    contents += [("", nothing, nothing)] * (MONTHS - len(names))
    contents.append(
        ("", nothing, nothing) if is_chained else (_("Across periods"), parts[-2], nothing)
    )
    contents.append((_("Total"), parts[-1], values[-1]))
    formats = [each for node in drivers.nodes for each in (shown.change, value_format(node))]
    shared = LineFormats("value", formats)
    return [
        TableColumn(
            key,
            header,
            known(np.column_stack([above, below]).ravel(), _("n/a")),
            shared,
            _COLUMN_WIDTH,
            toned=True,
        )
        for key, (header, above, below) in zip(_keys(), contents, strict=True)
    ]
