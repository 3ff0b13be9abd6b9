"""The price-volume-mix bridge.

Once each item's base price is known, every effect is a sum over rows, current minus base. That is
why any grouping of the rows adds up across, and down to the same totals.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Floats
from xlfuncs.core.errors import InputError, Problem, TableError
from xlfuncs.core.labels import Labels
from xlfuncs.core.reporting.currency import base_rates, rates_of, require_one_currency_each
from xlfuncs.core.reporting.effects import Lines
from xlfuncs.core.reporting.life_cycle import History
from xlfuncs.core.reporting.rows import LabelColumn, Rows


@dataclass(frozen=True)
class Bridge:
    """An entry per group, and their `total`. Without groups, the total is the only entry."""

    group: list[Hashable]
    base: Floats
    volume: Floats
    mix: Floats
    price: Floats
    new: Floats
    discontinued: Floats
    other: Floats
    cost: Floats
    fx: Floats
    current: Floats
    own_volume: Floats  # at each group's own average price, and not at that of all the groups
    discount: Floats | None = None
    total: "Bridge | None" = None


def pvm(
    base: ArrayLike,
    current: ArrayLike,
    item: LabelColumn,
    quantity: ArrayLike | None,
    revenue: ArrayLike,
    *,
    by: LabelColumn | None = None,
    cost: ArrayLike | None = None,
    fx: ArrayLike | None = None,
    currency: LabelColumn | None = None,
    sort: bool = False,
    within: Sequence[LabelColumn] = (),
    discount: ArrayLike | None = None,
    history: ArrayLike | History | None = None,
    accept: Collection[str] = (),
) -> Bridge:
    """Split the change in revenue or gross margin into volume, mix, price and the other effects.

    These are the sales-quantity, sales-mix and selling-price variances of Horngren, Datar and
    Rajan, Cost Accounting: A Managerial Emphasis. Each argument up to `currency`, and `discount`
    and `history`, has an entry per row.

    Args:
        base, current: True for the rows of each period.
        item: What was sold. A row with no item has no price, and goes to `other`, unless its group
            has no items at all in that period: the group is then compared as one item.
        quantity: Units, or None. A row with NaN has no price.
        revenue: The row's total, after any discount.
        by: Groups that get an entry each. Price is measured within each item and group.
        cost: The row's total cost, for a bridge of gross margin.
        fx, currency: The rate into the reporting currency, and the currency that it is of.
        sort: List the largest change first, and not in order of appearance.
        within: More columns within whose groups price is measured.
        discount: The amount given off list prices, which makes discounting an effect of its own.
        history: The row's period as 0, 1, 2 and so on, or -1 for a row such as a budget's. With it,
            an item that sold earlier is not new, and one likely to sell again not discontinued.
        accept: With "signs" in it, revenue or costs may add up to less than zero.

    >>> bridge = pvm([True, False], [False, True], ["Tea", "Tea"], [10, 12], [50, 66])
    >>> bridge.volume.tolist(), bridge.price.tolist()
    ([10.0], [6.0])
    """
    rows, labels = Rows(base, current), Labels.of(item)
    items = rows.labels("item", labels)
    quantity = np.full(np.shape(revenue), np.nan) if quantity is None else quantity
    units = rows.numbers("quantity", quantity, blanks=True)
    amounts = {"revenue": rows.numbers("revenue", revenue)}
    if cost is not None:
        amounts["cost"] = -rows.numbers("cost", cost)
    if "signs" not in accept:
        _require_usual_signs(rows, amounts)
    net = list(amounts)
    if discount is not None:
        amounts["gross"] = amounts["revenue"] + rows.numbers("discount", discount)
    if fx is not None:
        rate = rates_of(rows, fx)
        if currency is None:
            require_one_currency_each(rows, items, rate)
        owner = items if currency is None else rows.labels("currency", currency)
        old_rate = base_rates(rows, owner, rate, amounts["revenue"])
        translation = sum(amounts[name] for name in net) * (rate - old_rate)
        amounts = {name: amount * old_rate for name, amount in amounts.items()}
        amounts["fx"] = translation
    elif currency is not None:
        raise InputError("currency needs fx beside it; give the rates too.")

    groups = None if by is None else rows.labels("by", by)
    markets = [rows.labels("within", column) for column in within]
    lines = Lines.of(rows, items, groups, markets, units, amounts)
    sold = lines.active_items
    new, gone = sold[1] & ~sold[0], sold[0] & ~sold[1]
    if history is not None:
        new, gone = History.of(history, labels, quantity, revenue).confirmed(rows, new, gone)
    table = lines.effects(new, gone)
    if groups is None:
        return Bridge(["Total"], *table)
    present = np.flatnonzero(np.bincount(groups.codes))
    if sort:
        present = present[np.argsort(-np.abs(table[9] - table[0])[present], kind="stable")]
    bridge = Bridge([groups.names[code] for code in present.tolist()], *table[:, present])
    return replace(bridge, total=Bridge(["Total"], *table.sum(axis=1, keepdims=True)))


def _require_usual_signs(rows: Rows, amounts: dict[str, Floats]) -> None:
    """A ledger books revenue as a credit, and some exports book costs as deductions."""
    revenue, cost = (
        np.array([amounts[name][side].sum() for side in (rows.base, rows.current)])
        for name in ("revenue", "cost" if "cost" in amounts else "revenue")
    )
    remedy = 'reverse the signs of that column, or enter "signs" in {accept}'
    if (revenue < 0).all():
        problem = "revenue adds up to a negative amount, so more sales would read as a fall"
        raise TableError(Problem.SIGNS, problem, remedy)
    if "cost" in amounts and ((cost > 0) & (revenue > 0)).any():
        problem = "cost adds up to a negative amount, which would be added to the margin"
        raise TableError(Problem.SIGNS, problem, remedy)
