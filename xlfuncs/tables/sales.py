"""Sales rows: units, revenue, cost and discount, from whichever columns the export has."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core import reporting
from xlfuncs.core.arrays import Floats, first_rows
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import Labels, label_key
from xlfuncs.core.reporting.life_cycle import History
from xlfuncs.tables.comparison import PeriodComparison, nothing_in
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.per_unit import discount_amounts, is_per_unit, is_percentage, is_row_total
from xlfuncs.tables.settings import DEFAULT_SETTINGS, Check, TableSettings
from xlfuncs.tables.table import Table

_ROWS_SAMPLED = 5000


@dataclass(frozen=True)
class SalesColumns:
    item: Sequence[str] = ()
    quantity: str | None = None
    revenue: str | None = None
    price: str | None = None  # per unit and before any `discount`, in place of revenue
    cost: str | None = None
    profit: str | None = None  # in place of cost
    list_price: str | None = None  # per unit
    discount: str | None = None  # a rate or an amount, in place of list_price
    fx: str | None = None
    currency: str | None = None
    item_name: str | None = None
    groups: Sequence[str] = ()  # within which price is measured

    def __post_init__(self) -> None:
        for one, other in (("revenue", "price"), ("cost", "profit"), ("list_price", "discount")):
            if getattr(self, one) and getattr(self, other):
                problem = "Two columns are named for one amount"
                raise TableError(Problem.ARGUMENTS, problem, f"give {{{one}}} or {{{other}}}")
        if not self.revenue and not self.price:
            problem = "No column is named for the sales"
            raise TableError(Problem.ARGUMENTS, problem, "give {revenue}, or {price} per unit")
        if (self.price or self.list_price) and not self.quantity:
            raise TableError(Problem.ARGUMENTS, "A price needs units", "give {quantity} too")
        if self.currency and not self.fx:
            raise TableError(Problem.ARGUMENTS, "A currency needs its rates", "give {fx} too")


@dataclass(frozen=True)
class Sales:
    """An entry per row of the table, in the row's own currency."""

    dataset: Dataset
    columns: SalesColumns
    quantity: Floats | None
    revenue: Floats
    cost: Floats | None
    discount: Floats | None
    fx: Floats | None
    _histories: dict[tuple[str, ...], History] = field(default_factory=dict, init=False)

    @classmethod
    def read(
        cls,
        data: Table,
        period: str,
        columns: SalesColumns,
        settings: TableSettings = DEFAULT_SETTINGS,
    ) -> Self:
        labels = {"item": columns.item, "by": columns.groups}
        labels |= {name: getattr(columns, name) for name in ("currency", "item_name")}
        roles = ("revenue", "price", "quantity", "cost", "profit", "list_price", "discount", "fx")
        named = {role: getattr(columns, role) for role in roles}
        blanks = [
            columns.quantity if columns.revenue else None,
            columns.discount,
            columns.list_price,
        ]
        dataset = Dataset.read(
            data,
            period,
            labels,
            named,
            settings,
            blanks,
            plans_may_lack=[columns.cost, columns.profit],
        )
        found = {role: dataset.numbers[name] for role, name in named.items() if name}
        quantity = found.get("quantity")
        revenue = found["revenue"] if columns.revenue else found["price"] * found["quantity"]
        discount = None
        if columns.list_price:
            discount = np.nan_to_num(found["list_price"] * found["quantity"] - revenue)
        elif columns.discount:
            discount = discount_amounts(
                dataset, columns.discount, revenue, gross=bool(columns.price)
            )
            revenue = revenue - discount if columns.price else revenue
        cost = revenue - found["profit"] if columns.profit else found.get("cost")
        sales = cls(dataset, columns, quantity, revenue, cost, discount, found.get("fx"))
        if Check.AMOUNTS not in dataset.settings.accept:
            sales._refuse_percentages()
            sales._refuse_unit_prices()
        return sales

    def bridge(
        self,
        comparison: PeriodComparison,
        by: Sequence[str] = (),
        sort: bool = False,
        margin: bool = True,
    ) -> reporting.Bridge:
        """Of gross margin if there is a cost and `margin` is set, and otherwise of revenue.

        `by` must be among the columns of the item and the groups.
        """
        dataset, columns = self.dataset, self.columns
        dataset.require_shared(comparison, by)
        self.require_same_signs(comparison)
        sides = (comparison.base, comparison.current)
        cost, discount = self.cost if margin else None, self.discount
        for side in sides:
            if cost is not None and np.isnan(cost[side.rows]).any():
                column = columns.cost or columns.profit
                raise nothing_in(side.name, column, "leave out {cost} and {profit}")
            given = dataset.numbers.get(columns.discount or columns.list_price or "")
            if given is not None and side.is_plan and np.isnan(given[side.rows]).all():
                # A budget at net prices has no rate to compare with.
                discount = np.zeros(len(given))
        items = dataset.shared(comparison, columns.item)
        within = [name for name in dataset.shared(comparison, columns.groups) if name not in items]
        groups = dataset.combined(by) if by else None
        if groups and columns.item_name and list(map(label_key, by)) == list(map(label_key, items)):
            groups = dataset.display_names(groups, columns.item_name)
        if not items:
            # A period with no items is compared at the level that it has.
            items, within = within, []
        return reporting.pvm(
            comparison.base.rows,
            comparison.current.rows,
            self._item(items),
            self.quantity,
            self.revenue,
            by=groups,
            cost=cost,
            fx=self.fx,
            currency=dataset.labels[columns.currency] if columns.currency else None,
            sort=sort,
            within=[dataset.labels[name] for name in within],
            discount=discount,
            history=self._history(comparison, items),
            accept=dataset.settings.accept,
        )

    def require_same_signs(self, comparison: PeriodComparison) -> None:
        """Returns can outweigh a month's sales, but a negative plan is one written as credits."""
        plans = [side for side in (comparison.base, comparison.current) if side.is_plan]
        for plan in () if Check.SIGNS in self.dataset.settings.accept else plans:
            for word, amounts in (("revenue", self.revenue), ("cost", self.cost)):
                if amounts is not None and np.nansum(amounts[plan.rows]) < 0:
                    problem = f"The {word} of {plan.name} adds up to less than zero"
                    remedy = f"reverse its signs, {Check.SIGNS.or_accept}"
                    raise TableError(Problem.SIGNS, problem, remedy)

    def _item(self, columns: Sequence[str]) -> Labels:
        if columns:
            return self.dataset.combined(columns)
        return Labels(np.zeros(len(self.revenue), np.intp), ["All"])

    def _history(self, comparison: PeriodComparison, items: Sequence[str]) -> History | None:
        """Of the actuals, if they have any other periods and those have an order."""
        dataset, key = self.dataset, tuple(items)
        dated = np.array([span is not None for span in (*dataset.timeline.spans, None)])
        more = dataset.index.history & ~comparison.base.rows & ~comparison.current.rows
        if not more.any() or not (dated.any() or dataset.index.is_numbered):
            return None
        if key not in self._histories:
            known = dataset.index.history & (dated[dataset.period_index] if dated.any() else True)
            periods = np.where(known, dataset.period_index, -1)
            self._histories[key] = History.of(
                periods, self._item(items), self.quantity, self.revenue
            )
        return self._histories[key]

    def _refuse_unit_prices(self) -> None:
        dataset, columns = self.dataset, self.columns
        if self.quantity is None or not columns.item:
            return
        rows = first_rows(dataset.entries & (self.quantity > 0), _ROWS_SAMPLED)
        items = np.array([dataset.labels[n].codes[rows] for n in dataset.table.names(columns.item)])
        units, numbers = self.quantity[rows], dataset.numbers
        for name, remedy in (
            (columns.revenue, "name it as {price}"),
            (columns.cost, "multiply it by the quantity"),
        ):
            if name and is_per_unit(name, items, units, numbers[name][rows]):
                problem = f"Column {quoted(name)} does not grow with the quantity, as if per unit"
                raise _not_an_amount(problem, remedy)
        if columns.price and is_row_total(items, units, numbers[columns.price][rows]):
            problem = f"Column {quoted(columns.price)} grows with the quantity, as a total does"
            raise _not_an_amount(problem, "name it as {revenue}")

    def _refuse_percentages(self) -> None:
        for name in filter(None, (self.columns.cost, self.columns.profit)):
            if is_percentage(name, self.dataset.numbers[name]):
                problem = f"Column {quoted(name)} holds percentages, which cannot be added"
                raise _not_an_amount(problem, "name a column of amounts")


def _not_an_amount(problem: str, remedy: str) -> TableError:
    return TableError(Problem.UNIT_PRICE, problem, f"{remedy}, {Check.AMOUNTS.or_accept}")
