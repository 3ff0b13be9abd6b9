"""One sheet or file of actuals or of a plan, with its months down the rows or across."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from xlfuncs.cells.columns import TypedColumns
from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.readers import joined_names, split_names
from xlfuncs.core.errors import InputError, option_of
from xlfuncs.core.labels import label_key, label_keys, label_text
from xlfuncs.core.questions import about_files, ask
from xlfuncs.exports.editing import (
    with_columns,
)
from xlfuncs.exports.export_file import ColumnTypes, header_of, typed, under_header, under_row
from xlfuncs.exports.months_across import MonthsAcross
from xlfuncs.exports.plans import PlanSource
from xlfuncs.exports.reading import Reading
from xlfuncs.exports.source import Source
from xlfuncs.language.messages import _
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.column_profile import column_profiles
from xlfuncs.tables.table import Table

# The names of the columns that reshaping adds.
MONTH, SCENARIO, SECTION = "Month", "Scenario", "Section"
# The settings that name columns. The first of the amounts that is given is the one reported.
LABELS = ("item", "item_name", "account", "by", "currency", "scenario")
AMOUNTS = (
    "amount",
    "debit",
    "credit",
    "revenue",
    "price",
    "quantity",
    "cost",
    "profit",
    "list_price",
    "discount",
)


@dataclass(frozen=True)
class FinanceFile:
    name: str
    cells: TypedColumns
    settings: PackSettings
    reading: Reading

    @classmethod
    def read(cls, source: Source, settings: PackSettings, actuals: Source | None = None) -> Self:
        """For a plan, `actuals` knows the columns that each formula needs."""
        reading, names = source.reading, [*_wanted(settings).options]
        cells = source.cells(actuals.columns_behind(names) if actuals else names)
        name = f"{source.name} ({reading.sheet})" if reading.sheet else source.name
        return cls(name, cells, settings, reading)

    @cached_property
    def header(self) -> list[str]:
        return self._located[1]

    @cached_property
    def wanted(self) -> ColumnTypes:
        return _wanted(self.settings).with_whole_names(self.header)

    @cached_property
    def amounts(self) -> list[str]:
        found = [name for role in AMOUNTS if (name := getattr(self.settings, role))]
        if not found:
            raise InputError("No column is named for the amounts; give --revenue, or --amount.")
        return found

    def has(self, column: str) -> bool:
        return label_key(column) in label_keys(self.header)

    @property
    def has_months_across(self) -> bool:
        times = [*self.wanted.dates]
        return not (times and all(map(self.has, [*times, self.amounts[0]]))) and bool(self.across)

    def actuals(self, plan_columns: Mapping[str, str]) -> tuple[Table, PackSettings]:
        """The rows, and the setup with any column that reshaping them has added."""
        settings, times = self.settings, [*self.wanted.dates]
        if self.has_months_across and self.across:
            labels = {n: o for n, o in self.wanted.labels.items() if n != settings.scenario}
            Table(self.name, [self.across.header]).locate(labels)
            years = list(filter(self.has, times))
            month = MONTH if years or not times else times[0]
            rows = self._unpivoted(self.across, month)
            scenario = settings.scenario or (SCENARIO if rows.has(SCENARIO) else "")
            return rows, replace(settings, period=joined_names([*years, month]), scenario=scenario)
        if not times:
            listed = ", ".join(filter(None, self.header))
            raise InputError(f"Which column holds the dates? Give --period, from {listed}.")
        wanted = self.wanted._replace(numbers={**self.wanted.numbers, **plan_columns})
        rows = under_header(self.name, self.cells, wanted.options)
        return typed(rows, wanted, self.reading, self._currency_remedy), settings

    def plan(self, plan: PlanSource, behind_amount: Sequence[str]) -> Table:
        """The rows under the actuals' names, with the amount or some of the columns behind it."""
        amount = self.amounts[0]
        renames = plan.renames(self.header, self.amounts)
        new_names = dict(zip(label_keys(renames), renames.values(), strict=True))
        # A renamed column takes the place of any that had that name, such as last year's sales.
        new_names = dict.fromkeys(label_keys(renames.values()), "") | new_names
        header = [new_names.get(label_key(name), name) for name in self.header]
        has_amount = not set(label_keys(header)).isdisjoint(label_keys([amount, *behind_amount]))
        if self.across and (not has_amount or len(self.across.headings) > 2):
            names = [new_names.get(label_key(cell), cell) for cell in self.across.header]
            return self._unpivoted(replace(self.across, header=names), MONTH)
        rows = under_row(self.name, self.cells, self._located[0], self.header)
        if not has_amount:
            columns = [*plan.columns, self._asked_amount(plan, rows, renames)]
            return self.plan(replace(plan, columns=columns), behind_amount)
        renamed = zip(rows.columns, header, strict=False)
        rows = with_columns(rows, [column._replace(name=name) for column, name in renamed if name])
        return typed(rows, self.wanted.among(header), self.reading, self._currency_remedy)

    def completed(self, rows: Table, plan: PlanSource, source: Source) -> Table:
        """A plan's rows with what the actuals' source adds to them, and leaves out."""
        whole = source.for_plan(rows)
        if not whole.has(self.amounts[0]):
            raise self._no_amount(plan, rows.header)
        own, added = whole.columns[: len(rows.columns)], whole.columns[len(rows.columns) :]
        if not added:
            return whole
        new = with_columns(whole, added)
        new = typed(new, self.wanted.among(new.header), self.reading, self._currency_remedy)
        return with_columns(whole, [*own, *new.columns])

    def _asked_amount(self, plan: PlanSource, rows: Table, renamed: Collection[str]) -> str:
        """Returns the likeliest answer: the last column of numbers."""
        taken = label_keys([*renamed, *self.wanted.options])
        numbers = (each.name for each in column_profiles(rows) if each.is_numeric)
        names = [name for name in numbers if label_key(name) not in taken][::-1]
        if not names:
            raise self._no_amount(plan, self.header)
        text = _(
            "The actuals have their amounts in {column}, and {file} has no such column. Which of "
            "its columns holds them?",
            column=quoted(self.amounts[0]),
            file=self.name,
        )
        choices = plan.choices_for(self.amounts[0], names)
        ask(about_files(text, choices))
        return choices[0].value

    def _no_amount(self, plan: PlanSource, header: Sequence[str]) -> InputError:
        return InputError(
            f"{self.name} has no column {quoted(self.amounts[0])} among "
            f"{', '.join(filter(None, header))}; say which it is, as in --{plan.word}-columns "
            f'"Its column={self.amounts[0]}".'
        )

    @property
    def _currency_remedy(self) -> str:
        return "" if self.settings.fx else "name a column of rates as {fx}"

    @cached_property
    def _located(self) -> tuple[int, list[str]]:
        return header_of(self.cells, _wanted(self.settings).options)

    @cached_property
    def across(self) -> MonthsAcross | None:
        labels = [name for name in self.wanted.labels if self.has(name)]
        return MonthsAcross.find(self.cells, labels or [name for name in self.header if name][:1])

    def _unpivoted(self, across: MonthsAcross, month: str) -> Table:
        labels = self.wanted.among(list(map(label_text, across.header)))
        names = (month, self.settings.scenario or SCENARIO, self.amounts[0])
        return across.unpivoted(self.name, self.cells, labels, self.reading, names)


def _wanted(settings: PackSettings) -> ColumnTypes:
    def columns(names: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for name in names:
            given = getattr(settings, name)
            listed = [given] if isinstance(given, str) else given
            found |= dict.fromkeys(filter(None, listed), option_of(name))
        return found

    periods = dict.fromkeys(split_names(settings.period), "--period")
    return ColumnTypes(columns(LABELS), columns([*AMOUNTS, "fx"]), periods)
