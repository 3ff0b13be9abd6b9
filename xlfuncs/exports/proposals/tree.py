"""The columns of a driver tree, and a tree that they support."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from xlfuncs.core.errors import InputError
from xlfuncs.core.questions import Choice
from xlfuncs.exports.export_file import ColumnTypes
from xlfuncs.exports.proposals.arithmetic import Amount, in_formula
from xlfuncs.exports.proposals.labels import (
    doubt_cancelled_rows,
    propose_drill_downs,
    propose_scenario,
)
from xlfuncs.exports.proposals.period import propose_period
from xlfuncs.exports.proposals.proposal import Proposal
from xlfuncs.exports.proposals.revenue import Revenue, described
from xlfuncs.exports.proposals.words import Role
from xlfuncs.exports.source import Source
from xlfuncs.language.messages import _
from xlfuncs.reports.drivers.settings import REVENUE, Driver, DriverSettings
from xlfuncs.tables.column_profile import ColumnProfile, column_profiles


class _Count(NamedTuple):
    """One step from the people who came to what they bought."""

    name: str
    total: str
    sales_each: str  # the name of the revenue for each of them
    cost_each: str  # and of the cost, where that is the amount to explain
    each: dict[str, str]  # the name of this count for each of an earlier one
    are_visits: bool = False


def propose_drivers(
    source: Source, settings: DriverSettings
) -> tuple[Proposal[DriverSettings], DriverSettings]:
    """Asks any questions, and returns the settings to go on with."""
    proposal = _proposal(source, settings)
    settings = proposal.asked()
    return proposal, replace(settings, revenue="") if "revenue" in settings.unused else settings


def _proposal(source: Source, given: DriverSettings) -> Proposal[DriverSettings]:
    if given.period and given.tree and all(map(given.is_chosen, given.to_choose)):
        return Proposal(given)
    table = source.table(ColumnTypes({}, {}, {}))
    proposal = Proposal(given, column_profiles(table, source.reading.decimal))
    propose_period(proposal)
    propose_scenario(proposal)
    if not given.tree or not all(map(given.is_chosen, given.to_choose)):
        _propose_tree(proposal)
        doubt_cancelled_rows(proposal)
    propose_drill_downs(proposal, Role.ITEM)
    return proposal


def _propose_tree(proposal: Proposal[DriverSettings]) -> None:
    revenue = Revenue(proposal, given_total=proposal.column(proposal.settings.revenue))
    counts, metric = _counts(proposal, revenue.quantity), _("Revenue")
    if revenue.given_total and proposal.roles[revenue.given_total] in (Role.COST, Role.ROW_COST):
        counts, metric = [each._replace(sales_each=each.cost_each) for each in counts], _("Cost")
        proposal.settle(rise="bad")
    if not proposal.settings.revenue:
        if not revenue.readings:
            raise InputError("No column holds amounts; give a tree of counts as --tree.")
        choices = [Choice(described(x), "revenue", _as_setting(x)) for x in revenue.readings]
        proposal.choose("revenue", choices, revenue.is_sure)
    # The rows of a tree in question keep a place for the answer.
    sales = REVENUE if "revenue" in proposal.questions else proposal.settings.revenue_total
    proposal.settle(tree=Driver.as_table("tree", _drivers(metric, counts, sales)))


def _as_setting(amount: Amount) -> str:
    return amount.total if amount.less or amount.factors[1:] else amount.factors[0]


def _counts(proposal: Proposal[DriverSettings], quantity: ColumnProfile | None) -> list[_Count]:
    def total(columns: list[ColumnProfile]) -> str:
        return Amount([columns[0].name]).total if columns else ""

    def unique(*roles: Role) -> str:
        found = [each for each in proposal.free(*roles) if each.distinct > 1]
        return f"COUNTUNIQUE({in_formula(found[0].name)})" if found else ""

    visits = total(proposal.numbers(Role.VISITS))
    customers = "" if visits else unique(Role.CUSTOMER_CODE, Role.CUSTOMER)
    orders = unique(Role.ORDER) or total(proposal.numbers(Role.ORDERS))
    units = total([quantity] if quantity else [])
    per_visit, per_customer, per_order = _("Visits"), _("Customers"), _("Orders")
    orders_each = {per_visit: _("Conversion"), per_customer: _("Orders per customer")}
    units_each = {
        per_visit: _("Units per visit"),
        per_customer: _("Units per customer"),
        per_order: _("Units per order"),
    }
    counts = [
        _Count(per_visit, visits, _("Revenue per visit"), _("Cost per visit"), {}, are_visits=True),
        _Count(per_customer, customers, _("Revenue per customer"), _("Cost per customer"), {}),
        _Count(per_order, orders, _("Basket"), _("Cost per order"), orders_each),
        _Count(_("Units"), units, _("Price"), _("Unit cost"), units_each),
    ]
    return [each for each in counts if each.total]


def _drivers(metric: str, counts: list[_Count], sales: str) -> list[Driver]:
    """The first count, times each count over the one before it, times the sales over the last."""
    if not counts:
        return [Driver(metric, sales)]
    factors = [Driver(counts[0].name, counts[0].total)]
    for earlier, count in pairwise(counts):
        name = count.each[earlier.name]
        ratio = f"{count.total} / {earlier.total}"
        factors.append(Driver(name, ratio, "percent" if earlier.are_visits else None))
    factors.append(Driver(counts[-1].sales_each, f"{sales} / {counts[-1].total}"))
    if len(factors) < 4:
        return [_product(metric, factors), *factors]
    basket = _product(counts[1].sales_each, factors[2:])
    return [_product(metric, [*factors[:2], basket]), *factors[:2], basket, *factors[2:]]


def _product(name: str, factors: list[Driver]) -> Driver:
    return Driver(name, " * ".join(in_formula(each.driver) for each in factors))
