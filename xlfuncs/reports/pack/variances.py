"""The pack's variance tables: the summary, the statement and the drill-downs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.labels import Labels
from xlfuncs.core.reporting.nesting import LineKind, LineOrder, Series, TableLine, nested_lines
from xlfuncs.core.reporting.statement import rate_line, statement
from xlfuncs.language.messages import _
from xlfuncs.reports.pack.rows import Measure, PackRows
from xlfuncs.tables.comparison import PeriodComparison
from xlfuncs.tables.selection import Period


@dataclass(frozen=True)
class Variances:
    """The rows of two comparisons, which a table shows side by side. The second may be lacking,
    or have only its actuals, `alone`."""

    rows: PackRows
    first: PeriodComparison
    second: PeriodComparison | None = None
    alone: Period | None = None

    def totals(self, values: Floats) -> Floats:
        return np.array([values.take(x.row_places).sum() if x else np.nan for x in self._sides])

    def summary(self) -> list[TableLine]:
        """The few lines of page one."""
        rows = self.rows
        main = TableLine(rows.main.name, LineKind.TOTAL, self.totals(rows.main.values))
        main = replace(main, sign=rows.main.sign)
        if rows.accounts:
            return self._ledger_summary(main) if rows.main.is_profit else [main]
        lines = [main]
        if rows.margin:
            margin = self.totals(rows.margin.values)
            lines.append(TableLine(rows.margin.name, LineKind.LINE, margin))
            lines.append(rate_line(_("% of revenue"), margin, main.values))
        if rows.units is not None:
            units = self.totals(rows.units)
            lines.append(TableLine(_("Units"), LineKind.COUNT, np.where(units, units, np.nan)))
        return [line for line in lines if line is main or not np.isnan(line.values[:2]).any()]

    def statement(self, room: int | None, depth: int | None = None) -> list[TableLine]:
        accounts, main = self.rows.accounts, self.rows.main
        columns = self._shared(accounts.columns)[:depth] if accounts else []
        if not accounts or not columns:
            return self.summary()
        return statement(
            [self._taken(accounts.labels(name, (self.first, self.second))) for name in columns],
            accounts.is_income[self._index],
            self._series(main.sign * main.values),
            accounts.subtotals,
            accounts.sections[self._index],
            room,
        )

    def breakdown(
        self,
        levels: Sequence[Sequence[str]],
        room: int | None,
        order: LineOrder = "size",
        measure: Measure | None = None,
        with_rates: bool = True,
    ) -> list[TableLine]:
        """By each level's columns, with the total last. Values end in the margin rates, if any."""
        rows, measure = self.rows, measure or self.rows.main
        found = [rows.labels(columns, self.first, self.second) for columns in levels]
        labels = [self._taken(each) for each in found[: [*found, None].index(None)] if each]
        amounts = self._by_side(measure.values)
        # An account has no margin of its own.
        accounts = set(rows.accounts.columns) if rows.accounts else set()
        rated = [not accounts.intersection(columns) for columns in levels]
        if with_rates and rows.margin_rate and rated[0]:
            amounts += [side for each in rows.margin_rate for side in self._by_side(each, 2)]
        whole = Labels(np.zeros(len(self._index), np.intp), [_("Total")])
        # Where one side lacks the columns, all rows make one line.
        labels = labels or [replace(whole, names=[_("All")])]
        total, *lines = nested_lines([whole, *labels], amounts, room, order)

        def shown(line: TableLine) -> TableLine:
            level = max(line.level - 1, 0)
            rates = rate_line("", line.values[4:6], line.values[6:]).values
            values = np.append(line.values[:4], rates if rated[level] else np.nan * rates)
            return replace(line, level=level, sign=measure.sign, values=values)

        return list(map(shown, (*lines, replace(total, kind=LineKind.TOTAL))))

    def with_costs_positive(self, lines: Sequence[TableLine]) -> list[TableLine]:
        """A breakdown of profit, with the accounts under each member signed as in the statement."""
        assert self.rows.accounts
        is_income = self.rows.accounts.is_income[self._index]
        return [
            replace(line, values=-line.values, sign=-1)
            if line.level and line.sign > 0 and not is_income[line.row]
            else line
            for line in lines
        ]

    def _ledger_summary(self, profit: TableLine) -> list[TableLine]:
        accounts, effects = self.rows.accounts, self.rows.main.values
        assert accounts
        income = self.totals(effects * accounts.is_income)
        lines = [TableLine(_("Income"), LineKind.LINE, income)]
        lines.append(TableLine(_("Costs"), LineKind.LINE, income - profit.values, sign=-1))
        return [*lines, profit, rate_line(_("% of income"), profit.values, income)]

    def _shared(self, columns: Sequence[str]) -> list[str]:
        return self.rows.shared(columns, (self.first, self.second))

    def _taken(self, labels: Labels) -> Labels:
        return Labels(labels.codes.take(self._index), labels.names)

    def _series(self, values: Floats) -> Floats:
        """A row for each side, which is NaN if that side is lacking."""
        taken = values.take(self._index)
        lacking = np.full(len(taken), np.nan)
        return np.array(
            [np.where(x.rows.take(self._index), taken, 0) if x else lacking for x in self._sides]
        )

    def _by_side(self, values: Floats, sides: int | None = None) -> list[Series | None]:
        return [
            Series(places, values.take(side.row_places)) if side else None
            for side, places in zip(self._sides[:sides], self._places, strict=False)
        ]

    @cached_property
    def _places(self) -> list[Ints]:
        """Of each side's rows, among those of all the sides."""
        return [np.flatnonzero(x.rows.take(self._index) if x else []) for x in self._sides]

    @property
    def _sides(self) -> list[Period | None]:
        second = [self.second.current, self.second.base] if self.second else [self.alone, None]
        return [self.first.current, self.first.base, *second]

    @cached_property
    def _index(self) -> Ints:
        return np.flatnonzero(np.logical_or.reduce([side.rows for side in self._sides if side]))
