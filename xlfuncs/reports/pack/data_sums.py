"""The plain sums of the data that come to the amounts of page one."""

import re
from typing import cast

import numpy as np

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.readers import split_names
from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.model.checks import MAX_CRITERIA, Criterion, DataSums, SumColumns
from xlfuncs.reports.pack.baselines import Baselines
from xlfuncs.reports.pack.rows import PackRows
from xlfuncs.tables.dates import serial_epoch, span_of
from xlfuncs.tables.selection import Period

_WORDS = re.compile(r"([^\W\d][\w -]{0,200})?")
_ALMOST_A_DAY = 0.99999
# The first and the last period, the month and the scenario.
_Cells = tuple[float | str, float | str, float | str, float | str]


def data_sums(rows: PackRows, baselines: Baselines) -> tuple[DataSums, dict[str, float]]:
    """The sums, and what to add to each for total rows, discounts and the signs of income."""
    dataset, settings = rows.dataset, rows.settings
    table, by_units = dataset.table, bool(settings.price)

    def place(column: str) -> int:
        return table.place(column) + 1 if column else 0

    period, *month = table.names(split_names(settings.period))
    units = settings.quantity if by_units else ""
    columns = SumColumns(
        *map(place, (period, "".join(month), settings.scenario, settings.fx, units))
    )
    amount = settings.debit or settings.amount or settings.revenue or settings.price
    rate = dataset.numbers[settings.fx] if settings.fx else 1.0
    raw = np.nan_to_num(dataset.numbers[amount] * rate * (dataset.numbers[units] if units else 1))
    if credit := settings.debit and settings.credit:
        raw -= np.nan_to_num(dataset.numbers[credit] * rate)

    criteria: list[Criterion] = []
    adjustments = {}
    for check, side in _sides(baselines).items():
        found = _criteria(rows, side, columns)
        with_margin = side is baselines.current and rows.margin is not None
        sums_each = 3 if with_margin else 2 if credit else 1
        if not found or len(criteria) + len(found) * sums_each > MAX_CRITERIA:
            continue
        sign, known = _known_differences(rows, side.rows, raw)
        totals = _totals_beside(rows, side)
        own = [Criterion(check, *cells, place(amount), by_units, sign) for cells in found]
        if credit:
            own += [Criterion(check, *cells, place(credit), False, -sign) for cells in found]
        criteria += own
        adjustments[check] = known - sign * float(raw[totals].sum())
        if with_margin:
            # Gross margin is the column of profits, or the revenue minus the column of costs.
            margin, adjustment = "margin_actual", 0.0
            name, sign = (settings.profit, 1) if settings.profit else (settings.cost, -1)
            if settings.cost:
                criteria += [each._replace(check=margin) for each in own]
                adjustment = adjustments[check]
            criteria += [Criterion(margin, *cells, place(name), False, sign) for cells in found]
            left_out = np.nansum((dataset.numbers[name] * rate)[totals])
            adjustments[margin] = adjustment - sign * float(left_out)
    return DataSums(table, columns, [_marked(each, columns) for each in criteria]), adjustments


def _sides(baselines: Baselines) -> dict[str, Period]:
    chosen = baselines.chosen
    sides = {"month_actual": baselines.current, "month_base": chosen.period.base}
    if baselines.ytd:
        sides["ytd_actual"] = baselines.ytd
    if chosen.ytd:
        sides["ytd_base"] = chosen.ytd.base
    return sides


def _marked(criterion: Criterion, columns: SumColumns) -> Criterion:
    multiplies = columns.month or columns.rate or criterion.by_units
    is_literal = _is_plain(criterion.first) and _is_plain(criterion.scenario)
    return criterion._replace(plain=is_literal and not multiplies)


def _is_plain(cell: Cell) -> bool:
    """Whether SUMIFS takes it literally, and not as a pattern, a number or a date."""
    return not isinstance(cell, str) or bool(_WORDS.fullmatch(cell) and not span_of(cell))


def _known_differences(rows: PackRows, chosen: Bools, raw: Floats) -> tuple[float, float]:
    """The sign of the plain sum, and what it lacks: discounts, income with the costs' sign, or the
    earlier months of a total for the year so far."""
    if rows.accounts:
        values, costs = rows.main.values[chosen], ~rows.accounts.is_income[chosen]
        leading = costs if costs.any() else ~costs
        sign = -1.0 if np.nansum(values[leading] * raw[chosen][leading]) < 0 else 1.0
        return sign, float(np.nansum(values - sign * raw[chosen]))
    sales = rows.sales
    if sales and sales.columns.price and sales.columns.discount and sales.discount is not None:
        return 1, -float((sales.discount * (1 if sales.fx is None else sales.fx))[chosen].sum())
    return 1, 0


def _totals_beside(rows: PackRows, side: Period) -> Bools:
    """The period's totals and other rows that a plain sum takes and the pack leaves out."""
    index = rows.dataset.index
    if index.entries.all():
        return ~index.entries
    scenarios = index.scenario_labels.codes
    alike = np.isin(scenarios, np.unique(scenarios[side.rows]))
    timely = index.periods.labels.by_row(side.labels)
    return np.asarray(alike & timely & ~index.entries)


def _criteria(rows: PackRows, side: Period, columns: SumColumns) -> list[_Cells]:
    """From, to, month and scenario for each different spelling, with numbers as one range."""
    table, index = rows.dataset.table, np.flatnonzero(side.rows)
    period, month, scenario = (
        table.columns[at - 1].cells[index] if at else TypedColumn.filled("", len(index))
        for at in (columns.period, columns.month, columns.scenario)
    )
    numeric = (period.codes == NUMBER) & (not columns.month)
    keys = np.array(
        [np.where(numeric, -1, _spellings(period)), *map(_spellings, (month, scenario))]
    )
    _, firsts = np.unique(np.ravel_multi_index(keys + 1, keys.max(axis=1) + 2), return_index=True)
    found: dict[str, _Cells] = {}
    for at in firsts[: MAX_CRITERIA + 1].tolist():
        ends = _range(period.numbers[numeric], side) if numeric[at] else [period[at]] * 2
        cells = ["" if cell is None else cell for cell in (*ends, month[at], scenario[at])]
        if not all(isinstance(cell, str | float) for cell in cells):
            return []
        # Excel's = ignores case, so spellings that differ only in it are one criterion.
        found[repr(cells).casefold()] = cast(_Cells, tuple(cells))
    return list(found.values()) if len(firsts) <= MAX_CRITERIA else []


def _spellings(column: TypedColumn) -> Ints:
    return column.with_numbers_coded().codes


def _range(numbers: Floats, side: Period) -> list[Cell]:
    """The period's own first and last day if the numbers are dates, so that none can be missed."""
    low, high = float(numbers.min()), float(numbers.max())
    if side.span:
        first, last = (float(day - serial_epoch()) for day in side.span)
        if first <= low and high < last + 1:
            return [first, last + _ALMOST_A_DAY]
    return [low, high]
