"""The main measure over time, and the outlook for the full year."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.core.errors import TableError
from xlfuncs.language.messages import _
from xlfuncs.model.blocks import Look
from xlfuncs.reports.pack.baselines import Baselines, covers, latest_forecast
from xlfuncs.reports.pack.coverage import coverage_notes
from xlfuncs.reports.pack.rows import PackRows
from xlfuncs.reports.pack.variances import Variances
from xlfuncs.reports.period_names import BUDGET, axis_name
from xlfuncs.tables.comparison import PeriodComparison
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.selection import Period
from xlfuncs.tables.spans import Span, month_of, month_run, months_of

TREND_PERIODS = 13


@dataclass(frozen=True)
class Trend:
    """An entry per period, NaN where a scenario has no rows."""

    label: list[str]
    actual: Floats
    budget: Floats
    prior: Floats
    forecast: Floats


@dataclass(frozen=True)
class Outlook:
    """The actuals to date with the forecast for the rest of the year."""

    forecast: str
    year: Span
    rest: Span
    bases: dict[Look, PeriodComparison]  # the budget and the prior year, where they cover the year

    def variances(self, rows: PackRows) -> Variances:
        first, *second = self.bases.values()
        return Variances(rows, first, second[0] if second else None)


def trend(rows: PackRows, baselines: Baselines) -> Trend | None:
    """The 13 periods up to the current one. A shorter history is followed by the budget."""
    dataset, now = rows.dataset, baselines.current
    timeline = dataset.timeline
    if not now.span and not dataset.index.is_numbered:
        return None
    monthly = all(span.months == 1 and span.whole_months for span in timeline.spans if span)
    if now.span and monthly and dataset.index.months_apart(None) == 1:
        last = month_of(now.span.last) - (1 if now.whole else 0)
        start = dataset.index.months_with_rows(None)[0] + (1 if timeline.partial[0] else 0)
        first = max(last - TREND_PERIODS + 1, min(start, last))
        plan = baselines.budget_scenario
        end = max([last, *dataset.index.months_with_rows(plan)[-1:]]) if plan else last
        return _by_month(rows, baselines, range(first, min(end + 1, first + TREND_PERIODS)), last)
    places = np.arange(int(dataset.period_index[now.rows].max()) + 1)
    whole = np.flatnonzero(~np.array(timeline.partial)[places])
    places = places[whole[0] : whole[-1] + 1][-TREND_PERIODS:] if len(whole) else whole
    plan = baselines.budget_scenario
    if timeline.every != "month" and not dataset.index.is_by_day(plan):
        plan = None
    actual, planned = (
        _sums(rows, chosen, dataset.period_index, places)
        for chosen in (_whole_actuals(dataset), _rows_of(dataset, plan))
    )
    labels = [_axis_label(dataset, place) for place in places.tolist()]
    return Trend(labels, actual, planned, np.nan * actual, np.nan * actual) if labels else None


def outlook(rows: PackRows, baselines: Baselines) -> Outlook | None:
    """None unless a forecast covers every month that is left."""
    dataset, now = rows.dataset, baselines.current
    forecast = latest_forecast(dataset, rows.settings)
    if not (forecast and now.span and now.span.whole_months) or now.scenario:
        return None
    year = dataset.periods.calendar.around(now.span.last, 12)
    past, rest = Span(year.first, now.span.last), Span(now.span.last + 1, year.last)
    if rest.days < 1 or not covers(dataset, forecast, rest) or not covers(dataset, None, past):
        return None
    actual, planned = _select(dataset, None, past), _select(dataset, forecast, rest)
    whole = replace(actual, rows=actual.rows | planned.rows, name=_("Outlook"), span=year)
    budgets = dataset.index.scenarios_named(rows.settings.budget or BUDGET)
    if baselines.budget_scenario:
        budgets = [baselines.budget_scenario]
    wanted = [(Look.BUDGET, budgets[0], year)] if len(budgets) == 1 else []
    bases = {
        look: PeriodComparison(_select(dataset, scenario, span), whole, [])
        for look, scenario, span in (*wanted, (Look.PRIOR, None, year.months_earlier(12)))
        if covers(dataset, scenario, span)
    }
    bases = {look: each for look, each in bases.items() if _is_alike(rows, each)}
    complete = _is_alike(rows, PeriodComparison(planned, actual, []))
    return Outlook(forecast, year, rest, bases) if bases and complete else None


def outlook_trend(rows: PackRows, baselines: Baselines, found: Outlook) -> Trend:
    months = range(month_of(found.year.first), month_of(found.year.last) + 1)
    return _by_month(rows, baselines, months, month_of(found.rest.first) - 1, found.forecast)


def _is_alike(rows: PackRows, comparison: PeriodComparison) -> bool:
    try:
        rows.require_alike(comparison)
        coverage_notes(rows, comparison)
    except TableError:
        return False
    return True


def _by_month(
    rows: PackRows, baselines: Baselines, months: Sequence[int], last: int, forecast: str = ""
) -> Trend:
    dataset, wanted = rows.dataset, np.array(months)
    first_day, last_day = dataset.periods.spans
    starts, ends = months_of(np.maximum(first_day, 1)), months_of(np.maximum(last_day, 1))
    of_label = np.where((first_day > 0) & (starts == ends), starts, -1)
    of_row = dataset.periods.labels.by_row(of_label, -1)

    def sums(chosen: Bools, earlier: int = 0) -> Floats:
        return _sums(rows, chosen, of_row, wanted - earlier)

    plan, actuals = baselines.budget_scenario, _whole_actuals(dataset)
    prior = baselines.last_year and baselines.last_year.period.base.scenario
    return Trend(
        [axis_name(dataset, month_run(month)) for month in months],
        np.where(wanted <= last, sums(actuals), np.nan),
        sums(_rows_of(dataset, plan)),
        sums(_rows_of(dataset, prior)) if prior else sums(actuals, 12),
        np.where(wanted > last, sums(_rows_of(dataset, forecast)), np.nan),
    )


def _whole_actuals(dataset: Dataset) -> Bools:
    """Beside whole periods, a part of one would look like a fall."""
    partial = np.array([*dataset.timeline.partial, False])
    return np.asarray(dataset.index.history & ~partial[dataset.period_index])


def _axis_label(dataset: Dataset, place: int) -> str:
    span = dataset.timeline.spans[place]
    if span and not span.whole_months:
        return axis_name(dataset, span)
    return dataset.timeline.period[place]


def _sums(rows: PackRows, chosen: Bools, of_row: Ints, periods: Ints) -> Floats:
    if not len(periods):
        return np.zeros(0)
    taken = chosen & (of_row >= periods[0]) & (of_row <= periods[-1])
    places, size = of_row[taken] - periods[0], len(periods)
    sums = np.bincount(places, np.nan_to_num(rows.main.values[taken]), size)
    return np.where(np.bincount(places, minlength=size) > 0, sums, np.nan)


def _rows_of(dataset: Dataset, scenario: str | None) -> Bools:
    return dataset.scenario_rows(scenario) if scenario else np.zeros_like(dataset.entries)


def _select(dataset: Dataset, scenario: str | None, span: Span) -> Period:
    return dataset.select(f"{scenario or ''} {dataset.periods.name(span)}".strip())
