"""The last page of a report on raw rows: what it read, and what it left out."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from xlfuncs.cells.readers import joined_names
from xlfuncs.cells.settings import Takes
from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.core.labels import Labels, label_text
from xlfuncs.core.reporting.nesting import LineKind, nested_lines
from xlfuncs.language.messages import _, ngettext, pgettext
from xlfuncs.language.numbers import WHOLE, NumberFormat, number
from xlfuncs.language.text import paragraph
from xlfuncs.model.blocks import Line, TableBlock, TableColumn, TextBlock
from xlfuncs.model.report import Page
from xlfuncs.reports.settings import ComparisonSettings
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.group_labels import paired
from xlfuncs.tables.where import conditions_on, in_words

_MAX_LINES, _SPARE_LINES, _LABEL_WIDTH = 40, 3, 70


def sources_page(
    dataset: Dataset,
    settings: ComparisonSettings,
    columns: Sequence[str],
    amounts: Floats,
    reasons: Mapping[str, Bools],
) -> Page:
    """`columns` name a row. Any row that is left out for none of the `reasons` is a total."""
    left_out = dataset.left_out.copy()
    left_out[dataset.total_rows] = True
    counted, skipped = int(dataset.entries.sum()), int(left_out.sum())
    conditions = in_words(conditions_on(dataset.table, settings.where, required=False))
    text = paragraph([_columns_read(settings), conditions, settings.note])
    every, rows = {_("By a setting"): dataset.left_out, **reasons}, np.flatnonzero(left_out)
    places = np.argmax([each[rows] for each in (*every.values(), left_out)], axis=0)
    reason = Labels.merged(places, [*every, _("Total")])
    blocks = [
        TextBlock("columns_read", text, "footnote"),
        _left_out(dataset, settings, columns, amounts, reason, rows),
    ]
    scope = _("All periods and scenarios of the data.")
    return Page("sources", _("Sources"), _title(counted, skipped, settings), scope, blocks)


def _title(counted: int, skipped: int, settings: ComparisonSettings) -> str:
    # A command may have left rows out before they reached the table, and its note counts those.
    if settings.where or settings.note:
        return ngettext(
            "The report counts {counted} row",
            "The report counts {counted} rows",
            counted,
            counted=number(counted),
        )
    return ngettext(
        "The report counts {counted} row and leaves out {skipped}",
        "The report counts {counted} rows and leaves out {skipped}",
        counted,
        counted=number(counted),
        skipped=number(skipped) if skipped else _("none"),
    )


def _columns_read(settings: ComparisonSettings) -> str:
    sentences = []
    for each in settings.declared(Takes.COLUMN, Takes.COLUMNS):
        if given := getattr(settings, each.name):
            columns = given if isinstance(given, str) else joined_names(given)
            sentences.append(_("{role}: {columns}.", role=_(each.setting.label), columns=columns))
    return paragraph(sentences)


def _left_out(
    dataset: Dataset,
    settings: ComparisonSettings,
    columns: Sequence[str],
    amounts: Floats,
    reason: Labels,
    rows: Ints,
) -> TableBlock:
    """`reason` has an entry for each of the `rows`."""
    lines, sums, counts = [], [], []
    if len(rows):
        labels = [Labels(x.codes[rows], x.names) for x in map(dataset.labels.__getitem__, columns)]
        levels = [reason, reduce(paired, labels)] if labels else [reason]
        series = np.array([np.nan_to_num(amounts[rows]), np.zeros(len(rows))] * 2)
        room = settings.room("left_out", _MAX_LINES)
        for line in nested_lines(levels, np.vstack([series, np.ones(len(rows))]), room):
            kind = LineKind.LINE if line.level else LineKind.GROUP
            lines.append(Line(label_text(line.label), kind, line.level))
            sums.append(line.values[0])
            counts.append(line.values[-1])
    return TableBlock(
        "left_out",
        _("Left out"),
        lines,
        [
            TableColumn("rows", pgettext("count", "Rows"), counts, WHOLE, 14),
            TableColumn("amount", _("Amount in the data"), sums, NumberFormat(2), 24),
        ],
        label_width=_LABEL_WIDTH,
        room=settings.room("left_out", len(lines) + _SPARE_LINES),
    )
