"""The monthly pack as a job."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlfuncs.cells.readers import split_names
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import BLANK, Labels, label_key, label_keys
from xlfuncs.exports.editing import stacked, with_label
from xlfuncs.exports.finance_file import SCENARIO, SECTION, FinanceFile
from xlfuncs.exports.finance_rows import finance_rows
from xlfuncs.exports.ledgers.chart_file import read_chart
from xlfuncs.exports.plan_periods import dated_as_actuals, periods_of
from xlfuncs.exports.plans import PlanSource
from xlfuncs.exports.reading import File
from xlfuncs.exports.source import Source
from xlfuncs.jobs.job import Description, Job, Kind, Options
from xlfuncs.jobs.new_files import has_sheet
from xlfuncs.reports.pack.report import pack_report
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.ledger.account_typing import THE_REST
from xlfuncs.tables.periods import Periods
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.table import Table

# The word for each plan, by the option that names its file.
PLAN_FILES = {"budget_file": "budget", "forecast_file": "forecast"}


@dataclass(frozen=True)
class PackLayout:
    budget: PlanSource = PlanSource("budget")  # noqa: RUF009
    forecast: PlanSource = PlanSource("forecast")  # noqa: RUF009
    accounts: File | None = None
    accounts_encoding: str | None = None

    @property
    def plans(self) -> list[PlanSource]:
        return [self.budget, self.forecast]

    def with_chart(self, settings: PackSettings) -> PackSettings:
        if not self.accounts:
            return settings
        account = settings.account[-1] if settings.account else ""
        return replace(
            settings, accounts=read_chart(self.accounts, self.accounts_encoding, account)
        )


def _layout(options: Options) -> PackLayout:
    budget, forecast = (
        PlanSource(
            word,
            options.get(word) or "",
            options.get(file),
            options.get(f"{word}_sheet"),
            options.get(f"{word}_columns", ()),
            int(options.get(f"{word}_year") or 0) or None,
        )
        for file, word in PLAN_FILES.items()
    )
    return PackLayout(budget, forecast, options.get("accounts"), options.get("accounts_encoding"))


def _read(job: Job, earlier: Table | None) -> tuple[Table | None, PackSettings]:
    layout = job.layout
    settings = layout.with_chart(job.settings)
    plans = [replace(x, label=x.label or getattr(settings, x.word)) for x in layout.plans]
    if earlier is None:
        return finance_rows(job.source, settings, plans, layout.with_chart)
    settings = _without_added_columns(settings)
    if job.source.files:
        rows, settings = finance_rows(job.source, settings, plans)
        _require_plan_year(rows, settings, plans)
        return rows, settings
    return _plans_alone(job, settings, [plan for plan in plans if plan.file], earlier)


def _without_added_columns(settings: PackSettings) -> PackSettings:
    """The Data sheet has these two, which a file need not. Where it does, they are read anyway."""
    if label_key(settings.scenario) == label_key(SCENARIO):
        settings = replace(settings, scenario="")
    if len(settings.account) == 2 and settings.account[0] == SECTION:
        settings = replace(settings, account=settings.account[1:])
    return settings


def _plans_alone(
    job: Job, settings: PackSettings, plans: list[PlanSource], actuals: Table
) -> tuple[Table | None, PackSettings]:
    rows, times = None, actuals.names(split_names(settings.period))
    for plan in plans:
        reading = replace(job.source.reading, sheet=plan.sheet, sheet_option=f"--{plan.word}-sheet")
        if job.source.lookups:
            raise InputError(
                f"The {plan.word} takes the same lookups as the actuals; name the latest file of "
                "actuals after the workbook too."
            )
        source = Source([plan.file] if plan.file else [], reading)
        planned = FinanceFile.read(source, settings).plan(plan, ())
        planned = dated_as_actuals(planned, actuals, times, settings.first_month, plan)
        column = settings.scenario or SCENARIO
        named: dict[str, Any] = {"scenario": column}
        if not planned.has(column):
            named[plan.word] = plan.word.title()
            planned = with_label(planned, column, plan.word.title())
        rows, settings = stacked(rows, planned) if rows else planned, replace(settings, **named)
    return rows, settings


def _require_plan_year(rows: Table, settings: PackSettings, plans: list[PlanSource]) -> None:
    """A sheet of months with no year must not go on being read as last year's plan."""
    for plan in plans:
        if plan.year and not plan.file:
            times = rows.names(split_names(settings.period))
            periods = periods_of(rows, times, settings.first_month)
            end = periods.span_of(f"FY{plan.year} P12")
            if end and periods.spans[0].max() > end.last:
                raise InputError(
                    f"{rows.name} has dates after the {plan.word}'s year, {plan.year}; give "
                    f"--{plan.word}-year, the calendar year in which its plan's year ends."
                )


def _applicable(job: Job, stored: Description) -> Description:
    """A plan's options wait for the next file that has the plan."""
    unsuited: list[str] = []
    for plan in job.layout.plans:
        prefix = f"layout.{plan.word}."
        files = [plan.file] if plan.file else job.source.files
        lacks_sheet = prefix + "sheet" in stored and not has_sheet(files, stored[prefix + "sheet"])
        if plan.file:  # which may be for another year
            unsuited += [prefix + "year", *([prefix + "sheet"] if lacks_sheet else [])]
        elif not plan.sheet and (prefix + "file" in stored or lacks_sheet):
            unsuited.append(prefix)
    return {key: value for key, value in stored.items() if not key.startswith(tuple(unsuited))}


def _settled(earlier: Table, settings: PackSettings) -> PackSettings:
    """Where Setup says that the rest are costs, that is not said of next month's accounts."""
    if THE_REST not in label_keys(settings.costs):
        return settings
    listed: Any = pack_report(earlier, settings).settings
    return replace(settings, accounts=listed.accounts, costs=listed.costs)


def _without_plan(
    earlier: Table, settings: PackSettings, option: str
) -> tuple[Table, PackSettings]:
    word = PLAN_FILES.get(option)
    if not (word and settings.scenario and earlier.has(settings.scenario)):
        return earlier, settings
    scenarios = earlier.column(settings.scenario).cells.labels
    undated = Periods(Labels(np.full(earlier.height, BLANK), []), str)
    index = RowIndex(undated, np.ones(earlier.height, bool), scenarios)
    names = index.scenarios_named(getattr(settings, word) or word)
    is_plan = np.isin(scenarios.codes, np.array([*map(scenarios.code_of, names)]))
    blank: dict[str, Any] = {word: ""}
    return earlier.at(np.flatnonzero(~is_plan)), replace(settings, **blank)


PACK = Kind(
    "pack",
    PackSettings,
    PackLayout,
    _layout,
    other_files=[*PLAN_FILES, "accounts"],
    mark="setup_period",
    dates="period",
    build=pack_report,
    read=_read,
    without=_without_plan,
    applicable=_applicable,
    settled=_settled,
)
