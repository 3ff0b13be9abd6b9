"""The columns that describe a row: its item, what to drill down by, and whether it counts."""

from typing import Any

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.readers import joined_names, split_names
from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.labels import BLANK, label_text
from xlfuncs.core.questions import Choice
from xlfuncs.exports.proposals.proposal import Proposal
from xlfuncs.exports.proposals.words import Role, is_cancelled
from xlfuncs.language.messages import _
from xlfuncs.language.text import listing
from xlfuncs.tables.column_profile import ColumnProfile, Kind
from xlfuncs.tables.column_words import income_and_costs, mixes_measures, names_parts
from xlfuncs.tables.scenarios import ScenarioKind, are_scenarios, named_kind, names_versions
from xlfuncs.tables.where import excluding

_MAX_DRILL_DOWNS = 3
# With more members, most of a page is "All others".
_FITS_A_PAGE = 25
# A column with so few values may hold scenarios, and has to be asked about.
_MAX_SCENARIOS = 3
# Prices change now and then.
_AT_ONE_PRICE = 0.8


def items(proposal: Proposal[Any]) -> list[ColumnProfile]:
    """Codes before names."""
    return [each for each in proposal.free(Role.ITEM_CODE, Role.ITEM) if _is_a_part(each)]


def priced_items(proposal: Proposal[Any], prices: Floats) -> list[ColumnProfile]:
    """Those whose values each keep to a price, the best first. Without one, a shift between
    products would be shown as a change in price."""
    periods = list(filter(None, map(proposal.column, split_names(proposal.settings.period))))
    shares = {
        each: _share_at_one_price(each.sample.labels.codes, prices)
        for each in proposal.free()
        if (each.is_text or (proposal.roles[each] is Role.OTHER and each.kind is Kind.COUNTS))
        and each.distinct > _MAX_SCENARIOS
        and _is_a_part(each)
        # The price of a single product keeps to its month.
        and proposal.roles[each] not in (Role.DATE, Role.PART_OF_YEAR, Role.YEAR)
        and not any(nests(period, each) for period in periods)
    }
    found = [each for each in shares if shares[each] >= _AT_ONE_PRICE]
    if _share_at_one_price(np.zeros(len(prices), np.intp), prices) >= _AT_ONE_PRICE:
        return []
    return sorted(found, key=lambda each: (-shares[each], not each.is_text, each.distinct))


def _share_at_one_price(codes: Ints, prices: Floats) -> float:
    """Of the rows that follow one of the same value. It is 0 where values seldom repeat."""
    order = np.argsort(codes, kind="stable")
    follows = (np.diff(codes[order]) == 0) & (codes[order][1:] != BLANK)
    same = np.isclose(prices[order][1:], prices[order][:-1], rtol=0.005)
    return float(same[follows].mean()) if follows.sum() > len(codes) / 4 else 0


def propose_drill_downs(proposal: Proposal[Any], *roles: Role) -> None:
    """Only columns with known names, since no question is asked about one that a setting names."""
    if proposal.settings.by:
        return
    known = [
        each
        for each in proposal.free()
        if proposal.roles[each] in (Role.CATEGORY, *roles) or names_parts(each.name)
    ]
    useful = [x for x in known if x.kind is Kind.LABELS and x.distinct > 1 and _is_a_part(x)]
    useful.sort(key=lambda x: (x.distinct > _FITS_A_PAGE, proposal.roles[x] is not Role.CATEGORY))
    kept: list[ColumnProfile] = []
    for column in useful:
        if not any(nests(column, other) and nests(other, column) for other in kept):
            kept.append(column)
    proposal.settle(by=[each.name for each in kept[:_MAX_DRILL_DOWNS]])


def propose_scenario(proposal: Proposal[Any]) -> None:
    found = [
        each
        for each in proposal.free()
        if each.kind is Kind.LABELS
        and names_versions(each.name)
        and any(named_kind(value) is ScenarioKind.ACTUAL for value in each.cells.used)
    ]
    settings = proposal.settings
    if len(found) == 1 and not (settings.scenario or settings.is_chosen(found[0].name)):
        proposal.settle(scenario=found[0].name)


def doubt_cancelled_rows(proposal: Proposal[Any]) -> None:
    for column in proposal.free(Role.STATUS):
        if column.kind is not Kind.LABELS or proposal.settings.is_chosen(column.name):
            continue
        if values := list(filter(is_cancelled, map(label_text, column.cells.labels.names))):
            conditions = excluding(column.name, values)
            others = _("All but {values}", values=listing(list(map(quoted, values))))
            choices = [
                Choice(others, "where", conditions),
                Choice(_("All of them"), "add_across", joined_names([column.name])),
            ]
            proposal.doubt(column.name, choices)


def nests(inner: ColumnProfile, outer: ColumnProfile) -> bool:
    """Whether each value of `inner` has one value of `outer`."""
    pairs = set(zip(inner.sample, outer.sample, strict=True))
    return len(pairs) == len(set(inner.sample))


def _is_a_part(column: ColumnProfile) -> bool:
    values = list(dict.fromkeys(column.examples))
    return not (
        are_scenarios(column.name, values) or mixes_measures("", values) or income_and_costs(values)
    )
