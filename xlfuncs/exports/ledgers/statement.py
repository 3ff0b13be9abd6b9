"""A statement with its periods across. Its own net profit shows what each of its lines is."""

from dataclasses import replace

import numpy as np

from xlfuncs.cells.columns import TypedColumn, TypedColumns
from xlfuncs.cells.readers import split_names
from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import Ints, unique_inverse
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import label_key, label_keys, label_text
from xlfuncs.core.reporting.price_cells import combine
from xlfuncs.exports import column_types
from xlfuncs.exports.editing import numbers_in, stacked, with_column, with_columns
from xlfuncs.exports.export_file import TracedCells
from xlfuncs.exports.finance_file import SECTION, FinanceFile
from xlfuncs.exports.ledgers.statement_gaps import ask_about_memos, gap_lines
from xlfuncs.exports.ledgers.statement_sums import StatementSums
from xlfuncs.exports.ledgers.statement_typing import StatementTyping
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.ledger.account_types import (
    AccountType,
    is_net_profit,
)
from xlfuncs.tables.ledger.chart import Chart, ChartRow, name_of
from xlfuncs.tables.ledger.own_profit import rounding_of
from xlfuncs.tables.table import TEXT_FORMAT, Column, Table

_MAX_LINES = 2000


def statement_rows(file: FinanceFile) -> tuple[Table, PackSettings]:
    """If its lines add up to its net profit, with their sections, types and effects on profit."""
    labels = _labels(file)
    last = next((at for at, label in enumerate(labels) if is_net_profit(label)), None)
    if last is None:
        return file.actuals({})
    if isinstance(file.cells, TracedCells):
        if label_keys(labels).count(label_key(labels[last])) > 1:
            raise InputError(
                f"{file.name} hold statements with different lines or the same months, which "
                "cannot be stacked; export one statement that has them all."
            )
        # Lines are known by their rows here.
        file = replace(file, cells=TypedColumns(file.cells.columns))
    table, settings = _without_text_lines(file).actuals({})
    line_of = table.sources.rows - 1
    amounts = numbers_in(table, settings.amount)
    periods = _periods(table, settings)
    values = np.zeros((len(labels), periods.max() + 1))
    np.add.at(values, (line_of, periods), amounts)
    if not values[last].any() or table.has(SECTION):
        return table, settings
    above = labels[: last + 1], values[: last + 1]
    exact = StatementSums(*above).profit()
    if not (profit := exact or StatementSums(*above, any_optional=True).profit()):
        return table, settings

    lines = StatementTyping(labels, values).lines(profit)
    if not exact:
        memos = (at for at in range(last) if lines[at].type is AccountType.MEMO)
        ask_about_memos([labels[at] for at in memos if values[at].any()], labels[last], settings)
    signs = np.array([line.sign for line in lines])[line_of]
    table = with_column(table, column_types.number_column(settings.amount, signs * amounts))
    sections = TypedColumn.of([line.section or None for line in lines])[line_of]
    table = with_columns(table, [Column(SECTION, sections, TEXT_FORMAT), *table.columns])

    effects = np.array([line.sign * line.type.counts for line in lines]) @ values
    gaps = np.where(line_of == last, (values[last] - effects)[periods], 0).round(6)
    allowed = rounding_of(values[: last + 1]) * (sum(line.type.counts for line in lines) + 1) / 2
    added = gap_lines(table, settings, gaps, allowed, labels[last])
    table = stacked(table, *(_renamed(rows, name, settings) for name, rows in added.items()))

    given = Chart.of(settings.accounts)
    proposed: dict[str, ChartRow] = {}
    for at in sorted(set(line_of.tolist()), key=lambda at: not lines[at].type.counts):
        path = lines[at].section, labels[at]
        if not given.row_of(path):
            row = ChartRow(name_of(path), lines[at].type.word, lines[at].section, at)
            proposed.setdefault(label_key(row.account), row)
    for name in (name_of([each] * 2) for each in added):
        proposed[name] = ChartRow(name, AccountType.NON_OPERATING_COST.word, "", last)
    chart = ChartRow.as_table("accounts", [*given.rows, *proposed.values()])
    account = [SECTION, *settings.account]
    return table, replace(settings, account=account, accounts=chart, totals=["none"])


def _labels(file: FinanceFile) -> list[str]:
    """Of each row of the file, if it has few rows and one column of accounts."""
    across, (name, *others) = file.across, file.settings.account
    keys = label_keys(across.header) if across else []
    if not across or others or len(file.cells) > _MAX_LINES or label_key(name) not in keys:
        return []
    cells = file.cells.columns[keys.index(label_key(name))]
    return [label_text(cell) if at > across.top else "" for at, cell in enumerate(cells)]


def _without_text_lines(file: FinanceFile) -> FinanceFile:
    """Such as the auditor's opinion, or the day on which each period was published."""
    assert file.across
    rows = [list(row) for row in file.cells]
    for row in rows[file.across.top + 1 :]:
        if not any(_is_amount(row[at]) for at in file.across.headings):
            row[:] = [None] * len(row)
    columns = TypedColumns([TypedColumn.of(cells) for cells in zip(*rows, strict=True)])
    return replace(file, cells=columns)


def _is_amount(cell: Cell) -> bool:
    if isinstance(cell, str):
        return any(map(str.isdigit, cell)) and max(map(cell.count, "-/")) < 2
    return isinstance(cell, float | int)


def _periods(table: Table, settings: PackSettings) -> Ints:
    """A number for each column of the statement, counted from 0."""
    names = [*table.names(split_names(settings.period)), *filter(None, [settings.scenario])]
    labels = [table.column(name).cells.labels for name in names]
    codes = combine([(each.codes + 1, len(each.names) + 1) for each in labels])[0]
    return unique_inverse(codes)[1]


def _renamed(rows: Table, line: str, settings: PackSettings) -> Table:
    for name in (SECTION, *settings.account):
        cells = TypedColumn.filled(line, rows.height)
        rows = with_column(rows, rows.column(name)._replace(cells=cells))
    return rows
