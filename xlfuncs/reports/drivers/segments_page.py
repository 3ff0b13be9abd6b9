"""The third page: where the change sits, and each segment's part in each driver."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.core.errors import XlfuncsError
from xlfuncs.core.questions import Question
from xlfuncs.core.reporting import RootCauses, root_cause
from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import (
    NumberFormat,
    percent,
    percent_format,
)
from xlfuncs.language.text import paragraph
from xlfuncs.model.blocks import (
    Block,
    BridgeBlock,
    Line,
    LineFormats,
    TableBlock,
    TableColumn,
    TextBlock,
    TextRole,
    TreeNode,
)
from xlfuncs.model.report import Page
from xlfuncs.reports.drivers.context import Drivers, change_format, known
from xlfuncs.reports.wording import (
    WHOLE_CHANGE,
    Whole,
    Wording,
    cause_name,
    reason_of,
    split_by,
    with_scale,
)

_CAUSES, _DRIVER_COLUMNS = 3, 6
# After the segments come all the others, the shift and the total.
_MAX_LINES, _LAST_LINES, _SPARE_LINES = 14, 3, 3
# A change this small beside its base is what rounding left.
_FLAT = 1e-9


class _Causes(NamedTuple):
    headline: str
    text: str
    found: RootCauses | None = None


def segments_page(drivers: Drivers) -> Page:
    causes = _causes(drivers)
    role: TextRole = "finding" if drivers.settings.by else "footnote"
    blocks = [
        TextBlock("causes_conclusion", causes.text, role),
        _causes_table(drivers, causes.found),
        *_segment_blocks(drivers),
    ]
    return Page("segments", _("Segments"), causes.headline, drivers.subtitle, blocks)


def _causes(drivers: Drivers) -> _Causes:
    title, searched = _("Segments and root causes"), drivers.searched
    if not drivers.settings.by:
        return _Causes(title, _("To find root causes, name some columns to search on Setup."))
    if searched is None:
        need = _(
            "Root causes need a driver that is the sum of a column, or a ratio of two such sums."
        )
        return _Causes(title, need)
    node = drivers.nodes[searched]
    change = node.current - node.base
    if abs(change) <= _FLAT * abs(node.base):
        flat = _("{driver} did not change, so there is no cause to find.", driver=node.name)
        return _Causes(title, flat)
    try:
        found = _search(drivers, searched)
    except Question:
        raise
    except XlfuncsError as failure:
        return _Causes(title, _("No root cause: {reason}", reason=reason_of(failure)))

    words = Wording(change_format(node, found.change), node.in_full)
    whole = Whole(words, change, _("the change in {driver}", driver=node.name))
    name, share = cause_name(found.member_lists[0]), float(found.explained[0])
    if found.even[0]:
        title = _("The change in {driver} is spread evenly", driver=node.name)
    elif found.explained[-1] < 0:
        other = cause_name(found.member_lists[-1])
        message = _("{driver} moved one way in {segment} and the other way in {other}")
        title = message.format(driver=node.name, segment=name, other=other)
    elif share > WHOLE_CHANGE:
        title = _("The change in {driver} sits in {segment}", driver=node.name, segment=name)
    else:
        title = _(
            "{name} is {share} of {whole}", name=name, share=percent(share, 0), whole=whole.name
        )
    return _Causes(title, whole.causes(found), None if found.even[0] else found)


def _search(drivers: Drivers, driver: int) -> RootCauses:
    dataset, comparison = drivers.rows.dataset, drivers.rows.comparison
    # A coarser budget leaves some dimensions blank, and those rows would pass for the cause.
    shared = dataset.shared(comparison, drivers.settings.by)
    if not shared:
        dataset.require_shared(comparison, drivers.settings.by)
    names = shared or dataset.table.names(drivers.settings.by)
    value, denominator = (
        np.nan_to_num(dataset.numbers[name])
        if (name := drivers.by_block(each)[0, driver])
        else None
        for each in (drivers.found.value, drivers.found.denominator)
    )
    assert value is not None
    dimensions = {dataset.table.column(name).name: dataset.labels[name] for name in names}
    return root_cause(
        comparison.base.rows, comparison.current.rows, dimensions, value, denominator, _CAUSES
    )


def _causes_table(drivers: Drivers, found: RootCauses | None) -> TableBlock:
    node = drivers.nodes[drivers.searched or 0]
    # Whether a rise is good is known of the top metric only.
    sign = drivers.sign if node is drivers.top else 0
    lines = [Line(_segment_name(each), sign=sign) for each in found.conditions] if found else []
    base, current, change, explained, size = (
        getattr(found, name) if found else np.zeros(0)
        for name in ("base", "current", "change", "explained", "size")
    )
    changes = LineFormats("change", [_standalone(node, change).change] * len(lines))
    columns = [
        *_value_columns(drivers, _standalone(node, np.append(base, current)), base, current),
        TableColumn("change", _("Change"), change, changes, 11, toned=True),
        TableColumn("explained", _("Share of change"), explained, percent_format(0), 11),
        TableColumn("size", _("Share of business"), size, percent_format(0), 11),
    ]
    title = _("Root causes of the change in {driver}", driver=node.name)
    return TableBlock(
        "causes", _("Where"), lines, columns, label_width=68, title=title, room=_CAUSES
    )


def _segment_name(conditions: Mapping[str, Sequence[Hashable]]) -> str:
    return _(", ").join(
        _("{column}: {members}", column=column, members=cause_name(members))
        for column, members in conditions.items()
    )


def _segment_blocks(drivers: Drivers) -> list[Block]:
    """Without segments the blocks are empty, and other settings can fill them."""
    top, rows = drivers.top, drivers.rows
    listed = drivers.leaves if len(drivers.leaves) <= _DRIVER_COLUMNS else drivers.children
    most = max(drivers.settings.room("segments", _MAX_LINES) - _LAST_LINES, 1)
    names: list[str] = []
    base = current = parts = np.zeros((0, len(drivers.nodes)))
    note = _("To split the drivers by segment, name a column of segments on Setup.")
    role: TextRole = "footnote"
    try:
        if rows.by:
            found = rows.contributions(top=most)
            names = [*(found.segments or [])[:-2], _("Shift between segments"), _("Total")]
            base, current, parts = map(
                drivers.by_block, (found.base, found.current, found.contribution)
            )
            note = _method(fits=len(listed) <= _DRIVER_COLUMNS)
    except Question:
        raise
    except XlfuncsError as failure:
        note, role = _("No segments: {reason}", reason=reason_of(failure)), "note"

    shown = change_format(top, np.append(parts[:, 0], 0))
    title = _("{metric} {split}", metric=top.name, split=split_by(rows.by))
    bridge = BridgeBlock(
        "segments_bridge",
        top.base if names else 0,
        names[:-1],
        parts[:-1, 0],
        drivers.period_names(short=True),
        shown,
        higher_is_better=drivers.sign > 0,
        pooled=[at == most for at in range(len(names) - 1)],
        title=with_scale(title, shown) if names else "",
    )
    table = _segments_table(drivers, names, (base[:, 0], current[:, 0]), parts, listed, shown)
    return [bridge, TextBlock("segments_note", note, role), table]


def _method(fits: bool) -> str:
    method = _(
        "Each segment's parts come from the same tree on its own rows. The shift holds the rest of "
        "each driver's contribution: weight that moved between segments, and what is counted in "
        "several of them."
    )
    return paragraph([method, "" if fits else _("Not all drivers fit here.")])


def _segments_table(
    drivers: Drivers,
    names: list[str],
    values: tuple[NDArray[Any], NDArray[Any]],
    parts: NDArray[Any],
    listed: list[int],
    shown: NumberFormat,
) -> TableBlock:
    lines = [Line(name, sign=drivers.sign) for name in names]
    bars = drivers.sign * parts[:, 0] / (np.abs(parts[:-1, 0]).max(initial=0) or 1)
    if lines:
        lines[-1], bars[-1] = Line(names[-1], LineKind.TOTAL), np.nan
    changes = LineFormats("change", [shown.change] * len(lines))
    unscaled = _standalone(drivers.top, np.append(*values).astype(float))
    columns = [
        *_value_columns(drivers, shown if shown.scale > 1 else unscaled, *values),
        TableColumn("change", _("Change"), parts[:, 0], changes, 10, toned=True),
        TableColumn("bar", "", bars, "bars", 13),
    ]
    for place in range(_DRIVER_COLUMNS):
        header, own = "", np.full(len(lines), np.nan)
        if place < len(listed):
            header, own = drivers.nodes[listed[place]].name, parts[:, listed[place]]
        columns.append(TableColumn(f"driver_{place + 1}", header, own, changes, 11, toned=True))
    title = with_scale(_("Each driver's part in each segment's change"), shown)
    room = min(len(lines) + _SPARE_LINES, _MAX_LINES) if lines else _MAX_LINES
    return TableBlock("segments", _("Segment"), lines, columns, title=title, room=room)


def _value_columns(
    drivers: Drivers, shown: NumberFormat, base: NDArray[Any], current: NDArray[Any]
) -> list[TableColumn]:
    formats = LineFormats("value", [shown] * len(base))
    before, after = drivers.period_names(short=True)
    return [
        TableColumn("base", before, known(base, _("n/a")), formats, 10),
        TableColumn("current", after, known(current, _("n/a")), formats, 10),
    ]


def _standalone(node: TreeNode, values: NDArray[Any]) -> NumberFormat:
    return node.format_for(float(np.nanmax(np.abs(values), initial=0)))
