"""What the rows of a sales export may have earned, from the names and the arithmetic."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from xlfuncs.cells.columns import TypedColumn
from xlfuncs.cells.numbers import is_blank, quoted
from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.exports.proposals.arithmetic import (
    Amount,
    are_equal,
    is_discounted,
    is_near,
    is_product,
    is_sum,
)
from xlfuncs.exports.proposals.proposal import Proposal
from xlfuncs.exports.proposals.words import Role, role_of
from xlfuncs.language.messages import _
from xlfuncs.tables.column_profile import ColumnProfile, Kind
from xlfuncs.tables.per_unit import is_per_unit, is_row_total

_PRICES = (Role.UNIT_PRICE, Role.PRICE)
_SALES = (Role.REVENUE, Role.AMOUNT, Role.GROSS)
# Every three of them are tried as a quantity, a price and their product.
_MAX_UNKNOWN = 15


@dataclass(frozen=True)
class Revenue:
    proposal: Proposal[Any]
    given_quantity: ColumnProfile | None = None
    given_total: ColumnProfile | None = None

    @cached_property
    def readings(self) -> list[Amount]:
        """The likeliest first."""
        if not self.totals:
            # It was not calculated, or the columns have shifted. Naming it brings that error.
            if empty := [name for name in self.proposal.empty if role_of(name) is Role.REVENUE]:
                return [*self._priced(), Amount(empty[:1])]
            singles = self._last_resort()
            alone = (Amount([each.name]) for each in singles)
            return [*self._priced(), *alone, *self._times_a_count(singles)]
        found = [Amount([each.name]) for each in [*self.totals, *self._rivals()]]
        total, *others = self.totals
        if self.quantity and not is_complete(total.cells, self.quantity.cells):
            # An order's total may stand on its first line only.
            return [*self._priced(), *found]
        if others:
            return found
        if self.quantity and self.is_per_unit(total):
            return [Amount([self.quantity.name, total.name]), *found]
        is_named = self.proposal.roles[total] is not Role.AMOUNT
        return [*found, *self._worked_out(total), *self._times_a_count([] if is_named else [total])]

    @property
    def is_sure(self) -> bool:
        """Whether a single reading needs no question."""
        proposal = self.proposal
        role = proposal.roles[self.totals[0]] if self.totals else None
        if role in (Role.REVENUE, Role.GROSS):
            return True
        is_purchase = proposal.has(Role.SUPPLIER) and not proposal.has(Role.CUSTOMER)
        if is_purchase or self._unexplained:
            return False
        if not self.totals:
            return bool(self._priced())
        # An "amount" in whole numbers may be the units.
        is_money = self.totals[0].kind is Kind.AMOUNTS and proposal.has(Role.ITEM, Role.ITEM_CODE)
        return bool(self._products or self.quantity or is_money)

    @cached_property
    def totals(self) -> list[ColumnProfile]:
        """The columns that are named as a row's sales, or are its quantity times its price."""
        if self.given_total:
            return [self.given_total]
        numbers = self.proposal.numbers
        untaxed = [each for each in self._named if each not in self._before_tax]
        costs = numbers(Role.ROW_COST, Role.COST)
        behind_profit = [
            total
            for total, cost, profit in product(untaxed, costs, numbers(Role.PROFIT))
            if are_equal(total.values, cost.values + profit.values)
        ]
        return behind_profit if len(behind_profit) == 1 else untaxed

    @cached_property
    def quantity(self) -> ColumnProfile | None:
        if self.given_quantity:
            return self.given_quantity
        factors = list(dict.fromkeys(each[1] for each in self._products))
        named = self.proposal.numbers(Role.QUANTITY)
        found = named if len(named) == 1 else factors
        return found[0] if len(found) == 1 else None

    def discount_in(self, total: ColumnProfile) -> ColumnProfile | None:
        """The discount that the arithmetic shows to have been taken off."""
        before = [each.values for each in self.proposal.numbers(*_SALES)]
        before += [each for each in [self.at_price] if each is not None]
        for gross, discount in product(before, self.proposal.numbers(Role.DISCOUNT)):
            if is_discounted(total.values, gross, discount.values):
                return discount
        return None

    def is_per_unit(self, column: ColumnProfile) -> bool | None:
        """None where the rows do not show it."""
        if not self.quantity:
            return None
        values, units = column.values, self.quantity.values
        if (units[np.isfinite(units)] == 1).all() or is_row_total(self._items, units, values):
            return False
        return is_per_unit(column.name, self._items, units, values) or None

    @cached_property
    def at_price(self) -> Floats | None:
        prices = self.proposal.numbers(*_PRICES)
        return self.quantity.values * prices[0].values if self.quantity and prices else None

    @property
    def unit_prices(self) -> Floats | None:
        if not self.quantity:
            return None
        if self.at_price is None and not self.totals:
            return None
        sales = self.totals[0].values if self.at_price is None else self.at_price
        return sales / self.quantity.values

    @cached_property
    def _named(self) -> list[ColumnProfile]:
        products = (each[0] for each in self._products)
        return list(dict.fromkeys([*self.proposal.numbers(*_SALES), *products]))

    @cached_property
    def _before_tax(self) -> dict[ColumnProfile, ColumnProfile]:
        """For each total that has tax in it, the one that has not."""
        taxes = self.proposal.numbers(Role.TAX)
        return {
            total: net
            for total, net, tax in product(self._named, self._named, taxes)
            if is_sum(total.values, net.values, tax.values)
        }

    @cached_property
    def _items(self) -> Ints:
        proposal = self.proposal
        found = [x for x in proposal.columns if proposal.roles[x] in (Role.ITEM_CODE, Role.ITEM)]
        rows = len(proposal.columns[0].sample)
        return np.array([found[0].sample.labels.codes if found else np.zeros(rows, np.intp)])

    @cached_property
    def _unknown(self) -> list[ColumnProfile]:
        return [x for x in self.proposal.numbers(Role.UNKNOWN) if np.nan_to_num(x.values).any()]

    @cached_property
    def _products(self) -> list[tuple[ColumnProfile, ColumnProfile, ColumnProfile]]:
        """Each total with its quantity and its price."""
        numbers, unknown = self.proposal.numbers, self._unknown[:_MAX_UNKNOWN]
        totals = [self.given_total] if self.given_total else [*numbers(*_SALES), *unknown]
        named = [self.given_quantity] if self.given_quantity else numbers(Role.QUANTITY)
        quantities = named or [each for each in unknown if each.kind is Kind.COUNTS]
        return [
            (total, units, price)
            for total, units, price in product(totals, quantities, numbers(*_PRICES) or unknown)
            if is_product(total.values, units.values, price.values)
        ]

    @property
    def _unexplained(self) -> list[ColumnProfile]:
        return [x for x in self._unknown if not any(x in each for each in self._products)]

    def _rivals(self) -> list[ColumnProfile]:
        """Columns with unknown names that may be the sales, rather than the one that is named."""
        first = self.totals[0]
        if self.proposal.roles[first] is not Role.REVENUE:
            return self._unexplained
        return [each for each in self._unexplained if is_near(each.values, first.values)]

    def _worked_out(self, total: ColumnProfile) -> list[Amount]:
        """Other readings of the only total: it may be units, or have more than sales in it."""
        numbers, name = self.proposal.numbers, total.name
        is_named = self.proposal.roles[total] is Role.REVENUE
        may_be_units = not self.quantity and (total.kind is Kind.COUNTS or not is_named)
        if may_be_units and not self._products and (prices := numbers(*_PRICES)):
            return [Amount([name, each.name]) for each in prices]
        is_net = self.discount_in(total)
        is_at_price = any(each[0] is total for each in self._products)
        found = []
        if not is_net and (is_at_price or not is_named):
            for discount in numbers(Role.DISCOUNT, Role.REFUND):
                found += after_discount([name], discount)
        if not (is_named or is_net or is_at_price or total in self._before_tax.values()):
            found += self._priced()
            found += [Amount([name], [each.name]) for each in numbers(Role.TAX, Role.FREIGHT)]
        return found

    def _priced(self) -> list[Amount]:
        """Quantity times price, for an export with no total that can be trusted."""
        if not self.quantity:
            return []
        found: list[Amount] = []
        for price in self.proposal.numbers(*_PRICES):
            factors, per_unit = [self.quantity.name, price.name], self.is_per_unit(price)
            discounts = self.proposal.numbers(Role.DISCOUNT, Role.REFUND)
            found += [Amount(factors), *(x for d in discounts for x in after_discount(factors, d))]
            if not (per_unit or self.totals or self.proposal.roles[price] is Role.UNIT_PRICE):
                found.append(Amount([price.name]))
        return found

    def _times_a_count(self, prices: list[ColumnProfile]) -> list[Amount]:
        """Under names that are not known, any whole numbers may be the units sold at a price."""
        if self.quantity:
            return [Amount([self.quantity.name, x.name]) for x in prices if x in self._unexplained]
        counts = [each for each in self._unexplained if each.kind is Kind.COUNTS]
        pairs = {frozenset(x): x for x in product(counts, prices) if x[0] is not x[1]}
        return [Amount([count.name, price.name]) for count, price in pairs.values()]

    def _last_resort(self) -> list[ColumnProfile]:
        if self._priced():
            return [each for each in self._unknown if each.kind is Kind.AMOUNTS]
        likely = [*self._unknown, *self.proposal.numbers(*_PRICES)]
        return sorted(likely or self.proposal.numbers(), key=lambda x: x.kind is not Kind.AMOUNTS)


def is_complete(column: TypedColumn, sales: TypedColumn | None) -> bool:
    """Judged on all the rows, since one sale without its amount would stop the pack."""
    blank = column.where(is_blank)
    return not (blank if sales is None else blank & ~sales.where(is_blank)).any()


def after_discount(factors: list[str], discount: ColumnProfile) -> list[Amount]:
    """By each reading of the discount that its values allow: a rate, a percentage, an amount."""
    values, at_rate = np.nan_to_num(discount.values), [*factors, discount.name]
    if not values.any() or values.sum() < 0:
        return []
    if values.max() <= 1:
        # In Chinese, a discount of 0.9 is the share that is paid.
        paid = [Amount(at_rate)] if np.median(values) > 0.5 else []
        return [Amount(factors, at_rate), *paid]
    may_be_percent = values.max() <= 100
    as_percent = [Amount(factors, at_rate, less_is_percent=True)] if may_be_percent else []
    return [Amount(factors, [discount.name]), *as_percent]


def described(amount: Amount) -> str:
    gross = " × ".join(amount.factors)
    if not amount.less:
        return gross
    names = {"amount": gross, "column": quoted(amount.less[-1])}
    if len(amount.less) == 1:
        return _("{amount}, less the amount in {column}", **names)
    return _("{amount}, less the rate in {column}", **names)
