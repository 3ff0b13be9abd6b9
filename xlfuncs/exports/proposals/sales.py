"""The columns of a sales pack."""

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.questions import Choice
from xlfuncs.exports.proposals.arithmetic import Amount, are_equal, is_product
from xlfuncs.exports.proposals.labels import (
    doubt_cancelled_rows,
    items,
    priced_items,
    propose_drill_downs,
)
from xlfuncs.exports.proposals.proposal import Proposal
from xlfuncs.exports.proposals.revenue import Revenue, described, is_complete
from xlfuncs.exports.proposals.words import Role
from xlfuncs.language.messages import _
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.column_profile import ColumnProfile
from xlfuncs.tables.per_unit import is_percentage
from xlfuncs.tables.table import Table


def propose_sales(proposal: Proposal[PackSettings], left_out: Table | None) -> None:
    """`left_out` has the rows that do not meet the conditions."""
    given = proposal.settings
    revenue = Revenue(proposal, proposal.column(given.quantity), proposal.column(given.revenue))
    quantity, totals = revenue.quantity, revenue.totals
    # Both are weighed before their columns are taken.
    costs = [] if given.cost or given.profit else _costs(proposal, revenue)
    discount = revenue.discount_in(totals[0]) if totals else None
    prices = revenue.unit_prices
    if not (given.revenue or given.price):
        choices = [_choice(each, quantity) for each in revenue.readings]
        proposal.choose("revenue", choices, revenue.is_sure, ledger_note(proposal))
    # Of an order's first line, the other columns describe that line and not the order.
    if given.once_per or _has_later_lines(left_out, proposal.settings.revenue, quantity):
        doubt_cancelled_rows(proposal)
        return
    if quantity and not given.quantity:
        proposal.settle(quantity=quantity.name)
    is_known = proposal.settings.revenue and "revenue" not in proposal.questions
    if discount and _is_plain(discount) and is_known and not (given.discount or given.list_price):
        proposal.settle(discount=discount.name)
    proposal.choose("cost", costs, sure=True)
    propose_item(proposal)
    if not proposal.settings.item and prices is not None:
        proposal.settle(item=[each.name for each in priced_items(proposal, prices)[:1]])
    propose_drill_downs(proposal)
    doubt_cancelled_rows(proposal)


def propose_item(proposal: Proposal[PackSettings]) -> None:
    if proposal.settings.item or not (found := items(proposal)):
        return
    proposal.settle(item=[found[0].name])
    names = [each.name for each in found[1:] if proposal.roles[each] is Role.ITEM]
    if names and proposal.roles[found[0]] is Role.ITEM_CODE and not proposal.settings.item_name:
        proposal.settle(item_name=names[0])


def ledger_note(proposal: Proposal[PackSettings]) -> str:
    """A workbook is laid out for sales or for a ledger, so no answer in it can change that."""
    if proposal.has(Role.REVENUE, Role.GROSS, Role.QUANTITY, Role.CUSTOMER, Role.ORDER):
        return ""
    return _("If this is a ledger, name its column of accounts as --account.")


def _has_later_lines(rows: Table | None, total: str, quantity: ColumnProfile | None) -> bool:
    """Those with units and no total, which stands on their order's first line."""
    if not (rows and quantity and total and rows.has(total) and rows.has(quantity.name)):
        return False
    return not is_complete(rows.column(total).cells, rows.column(quantity.name).cells)


def _is_plain(discount: ColumnProfile) -> bool:
    """Whether the pack can tell a rate from an amount."""
    largest = np.nanmax(abs(discount.values))
    return not 1 < largest <= 100 or is_percentage(discount.name, discount.values)


def _choice(amount: Amount, quantity: ColumnProfile | None) -> Choice:
    *others, last = amount.factors
    if quantity and others == [quantity.name] and not amount.less:
        return Choice(described(amount), "price", last)
    return Choice(described(amount), "revenue", amount.formula)


def _costs(proposal: Proposal[PackSettings], revenue: Revenue) -> list[Choice]:
    """No margin is better than a wrong one, so a cost that fits badly is not proposed."""
    quantity = revenue.quantity
    sales = revenue.totals[0] if revenue.totals else quantity
    sold = sales.cells if sales else None

    def usable(*roles: Role) -> list[ColumnProfile]:
        return [each for each in proposal.numbers(*roles) if is_complete(each.cells, sold)]

    costs = [x for x in usable(Role.ROW_COST, Role.COST, Role.UNIT_COST) if np.nansum(x.values) > 0]
    if (at_price := revenue.at_price) is not None:
        costs = [each for each in costs if not are_equal(each.values, at_price)]
    profits = [each for each in usable(Role.PROFIT) if not revenue.is_per_unit(each)]
    for cost in costs:
        sums = (cost.values + profit.values for profit in profits)
        is_total = any(are_equal(x.values, total) for total in sums for x in revenue.totals)
        if is_total or (
            quantity and any(is_product(cost.values, quantity.values, x.values) for x in costs)
        ):
            return [Choice(cost.name, "cost", cost.name)]
    if len(profits) == 1:
        return [Choice(profits[0].name, "profit", profits[0].name)]
    return [choice for cost in costs for choice in _readings(cost, proposal.roles[cost], revenue)]


def _readings(cost: ColumnProfile, role: Role, revenue: Revenue) -> list[Choice]:
    name, per_unit = quoted(cost.name), revenue.is_per_unit(cost)
    of_row = Choice(_("{cost}, as it stands", cost=name), "cost", cost.name)
    if not revenue.quantity:
        return [] if role is Role.UNIT_COST else [of_row]
    amount = Amount([revenue.quantity.name, cost.name])
    of_unit = Choice(described(amount), "cost", amount.formula)
    if role is Role.UNIT_COST or (per_unit and role is Role.COST):
        return [of_unit]
    if per_unit is False or (per_unit is None and role is Role.ROW_COST):
        return [of_row]
    return [of_row, of_unit]
