"""The rows of a pack: what they measure, and the dimensions that they can be grouped by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, Self

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Floats, unique_values
from xlfuncs.core.errors import Problem, TableError, require
from xlfuncs.core.labels import Labels, label_key
from xlfuncs.core.questions import gathering_questions
from xlfuncs.language.messages import _
from xlfuncs.language.text import sentence_case
from xlfuncs.reports.added_columns import require_added_columns
from xlfuncs.reports.pack.accounts import Accounts, total_accounts
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.column_formulas import ColumnFormula
from xlfuncs.tables.comparison import PeriodComparison
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.sales import Sales, SalesColumns
from xlfuncs.tables.settings import Check
from xlfuncs.tables.table import Table

_MAX_DIMENSIONS = 10
# A few members under two parents, as from a product that changed category, still nest.
_NESTED_SHARE = 0.9


@dataclass(frozen=True)
class Measure:
    values: Floats  # for each row, in the reporting currency
    name: str = ""
    in_a_sentence: str = ""
    sign: int = 1  # -1 where a rise is unfavourable
    number: int = 1  # 2 for a name in the plural
    is_profit: bool = False  # of a ledger with both income and costs


@dataclass(frozen=True)
class PackRows:
    settings: PackSettings
    dataset: Dataset
    main: Measure  # what the pack explains: revenue, profit or costs
    sales: Sales | None = None
    accounts: Accounts | None = None

    @classmethod
    def read(cls, data: Table, settings: PackSettings) -> Self:
        rows = cls._read(data, settings)
        require_added_columns(rows.dataset, settings.added)
        if not settings.fiscal_start and (label := rows.dataset.periods.unplaced_label()):
            problem = f"The month in which the fiscal year of {quoted(label)} starts is not known"
            raise TableError(Problem.ARGUMENTS, problem, "give {fiscal_start}, 1 for January")
        return rows

    @classmethod
    def _read(cls, data: Table, settings: PackSettings) -> Self:
        by = settings.by
        require(
            len(by) <= _MAX_DIMENSIONS, f"by takes up to {_MAX_DIMENSIONS} columns; name fewer."
        )
        _require_one_layout(settings)
        # A month pasted twice is reported by the pack itself, so that a workbook can show it.
        lenient = replace(settings, accept=settings.accept.plus(Check.DUPLICATES))
        if not settings.is_ledger:
            sales = Sales.read(data, settings.period, _sales_columns(settings), lenient)
            revenue = sales.revenue if sales.fx is None else sales.revenue * sales.fx
            main = Measure(revenue, _("Revenue"), _("revenue"))
            return cls(settings, sales.dataset, main, sales=sales)
        accounts = Accounts.of(_ledger_dataset(data, lenient), settings)
        dataset, effects = accounts.dataset, accounts.effects
        is_income = accounts.is_income[dataset.entries]
        if is_income.all():
            main = Measure(effects, _("Income"), _("income"))
        elif is_income.any():
            main = Measure(effects, _("Profit"), _("profit"), is_profit=True)
        else:
            main = Measure(-effects, _("Costs"), _("costs"), sign=-1, number=2)
        return cls(settings, dataset, main, accounts=accounts)

    @cached_property
    def units(self) -> Floats | None:
        """With 0 for a blank."""
        quantity = self.sales.quantity if self.sales else None
        return None if quantity is None else np.where(np.isnan(quantity), 0, quantity)

    @cached_property
    def margin(self) -> Measure | None:
        """For sales with a cost."""
        sales = self.sales
        if sales is None or sales.cost is None:
            return None
        costs = sales.cost if sales.fx is None else sales.cost * sales.fx
        values, column = self.main.values - costs, self.settings.profit
        if not column:
            return Measure(values, _("Gross margin"), _("gross margin"))
        # Only its header says which profit it is.
        if ColumnFormula.find(column, self.dataset.table.header):
            return Measure(values, _("Profit"), _("profit"))
        name = column.replace("_", " ")
        return Measure(values, sentence_case(name), name)

    @cached_property
    def margin_rate(self) -> tuple[Floats, Floats] | None:
        """Gross margin and revenue, or a ledger's profit and income."""
        if self.accounts and self.main.is_profit:
            return self.main.values, self.main.values * self.accounts.is_income
        return (self.margin.values, self.main.values) if self.margin else None

    @cached_property
    def by(self) -> list[str]:
        return self.dataset.table.names(self.settings.by)

    @cached_property
    def detail(self) -> list[str]:
        """The columns of the finest lines: the item, or the lowest level of the accounts."""
        if self.accounts:
            return self.accounts.columns[-1:]
        return self.dataset.table.names(self.settings.item) or self.by[-1:]

    @cached_property
    def outline(self) -> list[str]:
        """The columns of the broadest lines: the first of `by`, or the first level of the
        accounts that says more than income and costs."""
        if not self.accounts:
            return self.by[:1] or self.detail
        columns = self.accounts.columns
        return [next((x for x in columns if len(self.dataset.labels[x].names) > 2), columns[-1])]

    def require_alike(self, comparison: PeriodComparison) -> None:
        if self.sales:
            self.sales.require_same_signs(comparison)
        if self.accounts:
            self.accounts.require_alike(comparison, self.main.values, self.dataset.settings)

    def labels(
        self, columns: Sequence[str], *comparisons: PeriodComparison | None
    ) -> Labels | None:
        """By those of the columns that every comparison fills on both sides, if any."""
        shared = self.shared(columns, comparisons)
        if not shared:
            return None
        if self.accounts and len(shared) == 1 and shared[0] in self.accounts.columns:
            return self.accounts.labels(shared[0], comparisons)
        labels = self.dataset.combined(shared)
        named = self.settings.item_name and shared == self.detail
        return self.dataset.display_names(labels, self.settings.item_name) if named else labels

    def shared(
        self, columns: Sequence[str], comparisons: Iterable[PeriodComparison | None]
    ) -> list[str]:
        for comparison in filter(None, comparisons):
            columns = self.dataset.shared(comparison, columns)
        return list(columns)

    def inside(self, place: int) -> list[str]:
        """The columns to list under each member of this column of `by`."""
        if self.nests(place + 1):
            return [self.by[place + 1]]
        below = self.outline if self.accounts else self.detail
        return [name for name in below if label_key(name) != label_key(self.by[place])]

    def nests(self, place: int) -> bool:
        """Whether this column of `by` divides the one before it, as sub-category does category."""
        return 0 < place < len(self.by) and self._nested[place - 1]

    @cached_property
    def _nested(self) -> list[bool]:
        return list(starmap(self._divides, pairwise(map(self.dataset.labels.__getitem__, self.by))))

    def _divides(self, outer: Labels, inner: Labels) -> bool:
        filled = self.dataset.entries & (outer.codes >= 0) & (inner.codes >= 0)
        keys = inner.codes.astype(np.int64) * len(outer.names) + outer.codes
        pairs = unique_values(keys[filled])
        parents = np.bincount(pairs // max(len(outer.names), 1))
        single = (parents == 1).sum() >= _NESTED_SHARE * np.count_nonzero(parents)
        return len(inner.names) > len(outer.names) and bool(single)


def _ledger_dataset(data: Table, settings: PackSettings) -> Dataset:
    labels = {"account": settings.account, "by": settings.by}
    numbers = {name: getattr(settings, name) for name in ("amount", "debit", "credit", "fx")}
    # A row has a debit or a credit, and a budget beside them has neither.
    has_sides = settings.debit or settings.credit
    blanks = [settings.amount, settings.debit, settings.credit] if has_sides else []
    with gathering_questions() as doubts:
        dataset = Dataset.read(data, settings.period, labels, numbers, settings, blanks)
    if not doubts:
        return dataset
    # The accounts' codes or their chart may answer whether a row is a total.
    answers = [f"{name}=yes" for name in total_accounts(dataset, settings)]
    settings = replace(settings, totals=[*settings.totals, *answers])
    return Dataset.read(data, settings.period, labels, numbers, settings, blanks)


def _sales_columns(settings: PackSettings) -> SalesColumns:
    names = (each.name for each in fields(SalesColumns) if each.name not in ("item", "groups"))
    columns: dict[str, Any] = {name: getattr(settings, name) or None for name in names}
    return SalesColumns(item=settings.item or settings.by[-1:], groups=settings.by, **columns)


def _require_one_layout(settings: PackSettings) -> None:
    for name in settings.unused:
        if getattr(settings, name):
            remedy = f"give {{account}}, or leave out {{{name}}}"
            if settings.is_ledger:
                remedy = f"leave out {{account}} or {{{name}}}"
            raise TableError(Problem.ARGUMENTS, "A pack is of sales or of a ledger", remedy)
    needed = ["period"]
    if settings.is_ledger and not (settings.debit and settings.credit):
        needed.append("amount")
    for name in needed:
        if not getattr(settings, name):
            raise TableError(Problem.ARGUMENTS, f"The {name} is not named", f"give {{{name}}}")
