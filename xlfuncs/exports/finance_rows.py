"""Actuals, budget and forecast as finance keeps them, brought into one table of rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xlfuncs.cells.readers import split_names
from xlfuncs.core.arrays import Ints
from xlfuncs.exports.date_questions import ask_about_spaced_dates
from xlfuncs.exports.editing import (
    rows_with_amounts,
    stacked,
    with_label,
    without_columns,
)
from xlfuncs.exports.finance_file import SCENARIO, FinanceFile
from xlfuncs.exports.plan_periods import dated_as_actuals, periods_of
from xlfuncs.exports.plans import PlanSource, beside_actuals, refuse_repeated_plan
from xlfuncs.exports.proposals.pack import AMOUNT, propose_pack
from xlfuncs.exports.sheet_settings import with_source
from xlfuncs.exports.source import Source
from xlfuncs.exports.stated_unit import stated_unit
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.settings import Check
from xlfuncs.tables.spans import months_of
from xlfuncs.tables.table import TEXT_FORMAT, Table


def finance_rows(
    source: Source,
    settings: PackSettings,
    plans: Sequence[PlanSource],
    with_chart: Callable[[PackSettings], PackSettings] = lambda settings: settings,
) -> tuple[Table, PackSettings]:
    """The rows, and the settings with the columns and scenarios that this has added.

    Which column of a chart of accounts is its key depends on the column that is proposed.
    """
    proposal, settings, plans = propose_pack(source, settings, plans)
    settings = with_chart(settings)
    file = FinanceFile.read(source, settings)
    if settings.is_ledger and not (settings.amount or settings.debit or settings.credit):
        file = replace(file, settings=replace(settings, amount=AMOUNT))
    beside = {
        plan.word: plan.renames(file.header, file.amounts)
        for plan in plans
        if not plan.is_elsewhere and (plan.columns or (plan.label and file.has(plan.label)))
    }
    plan_columns = {name: f"--{word}" for word, names in beside.items() for name in names}
    if settings.is_ledger:
        from xlfuncs.exports.ledgers.rows import ledger_rows  # or a pack of sales would wait

        every, settings = ledger_rows(file, plan_columns)
    else:
        every, settings = file.actuals(plan_columns)
    ask_about_spaced_dates(every, settings)
    actuals = without_columns(every, plan_columns)
    rows = rows_with_amounts(actuals, file.amounts) if beside else actuals
    for plan in plans:
        if plan.word in beside:
            if Check.DUPLICATES not in settings.accept:
                refuse_repeated_plan(every, beside[plan.word], _groupings(actuals, settings))
            planned = beside_actuals(
                every, actuals, beside[plan.word], file.amounts, source.formulas
            )
        elif plan.is_elsewhere:
            planned = _from_elsewhere(plan, source, file.settings, actuals, settings)
        else:
            continue
        column = settings.scenario or SCENARIO
        has_scenarios = plan.is_elsewhere and planned.has(column)
        label: Any = plan.label if has_scenarios else plan.word.title()
        settings = replace(settings, scenario=column, **{plan.word: label})
        rows = rows if rows.has(column) else with_label(rows, column, "Actual")
        rows = stacked(rows, planned if has_scenarios else with_label(planned, column, label))
    source.require_conditions(rows)
    settings = with_source(settings, source, rows, file.wanted.options, _summed(settings))
    # A statement may have its unit in the corner above its lines.
    titles = [*source.titles, *(file.header[:1] if file.has_months_across else ())]
    settings = replace(settings, unit=settings.unit or stated_unit(titles, rows, file.amounts[:1]))
    return proposal.typed(rows, source.reading), settings


def _from_elsewhere(
    plan: PlanSource, source: Source, given: PackSettings, actuals: Table, settings: PackSettings
) -> Table:
    """`given` are the settings before the actuals were reshaped."""
    reading = replace(source.reading, sheet=plan.sheet, sheet_option=f"--{plan.word}-sheet")
    own = Source([plan.file] if plan.file else source.files, reading, overlap=source.overlap)
    file = FinanceFile.read(own, given, source)
    rows = file.plan(plan, source.columns_behind(file.amounts[:1]))
    times = actuals.names(split_names(settings.period))
    rows = dated_as_actuals(rows, actuals, times, settings.first_month, plan)
    return file.completed(rows, plan, source)


def _summed(settings: PackSettings) -> str:
    """The column or formula whose sum says how much some rows are worth, if there is one."""
    if settings.fx or settings.is_ledger:
        return ""
    return settings.revenue or f"[{settings.quantity}]*[{settings.price}]"


def _groupings(rows: Table, settings: PackSettings) -> list[Ints]:
    """Each row's group by its month, and by its month and each column of labels."""
    periods = periods_of(rows, rows.names(split_names(settings.period)), settings.first_month)
    first = periods.spans[0]
    by_label = np.where(first > 0, months_of(first), -1 - np.arange(len(first)))
    months = periods.labels.by_row(by_label.astype(np.int64))
    labels = (each.cells.labels.codes for each in rows.columns if each.format == TEXT_FORMAT)
    return [months, *((months << 32) + codes for codes in labels)]
