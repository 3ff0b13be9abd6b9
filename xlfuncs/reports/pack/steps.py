"""The steps of the pack's bridges: by effect, by member, and of the margin rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlfuncs.core.arrays import Floats
from xlfuncs.core.reporting import Bridge
from xlfuncs.core.reporting.nesting import LineKind
from xlfuncs.language.messages import N_, _
from xlfuncs.reports.pack.rows import Measure, PackRows
from xlfuncs.reports.pack.variances import Variances
from xlfuncs.reports.wording import split_by
from xlfuncs.tables.comparison import PeriodComparison

MAX_MEMBERS = 7


class Effect(NamedTuple):
    label: str
    in_a_sentence: str


EFFECTS = {
    "volume": Effect(N_("Volume"), N_("volume")),
    "mix": Effect(N_("Mix"), N_("mix")),
    "price": Effect(N_("Price"), N_("price")),
    "discount": Effect(N_("Discounts"), N_("discounts")),
    "cost": Effect(N_("Unit cost"), N_("unit cost")),
    "new": Effect(N_("New"), N_("new items")),
    "discontinued": Effect(N_("Discontinued"), N_("discontinued items")),
    "fx": Effect(N_("Currency"), N_("currency")),
    "other": Effect(N_("Other"), N_("other rows")),
}


@dataclass(frozen=True)
class PackSteps:
    opening: float
    labels: list[str]
    values: Floats
    split: str  # what the steps are, as in "by region"
    effects: Sequence[str] = ()  # each step's key in `EFFECTS`, if they are effects
    pooled: Sequence[bool] = ()


def has_effects(rows: PackRows, comparison: PeriodComparison) -> bool:
    """Price and volume need units on both sides, which a budget may not have."""
    units, sides = rows.units, (comparison.base, comparison.current)
    return units is not None and all(units.take(side.row_places).any() for side in sides)


def has_margin(rows: PackRows, comparison: PeriodComparison) -> bool:
    margin, sides = rows.margin, (comparison.base, comparison.current)
    return margin is not None and not any(
        np.isnan(margin.values.take(side.row_places)).any() for side in sides
    )


def effects_of(bridge: Bridge) -> Floats:
    """A row for each of `EFFECTS`, and a column for each group."""
    found = (getattr(bridge, name) for name in EFFECTS)
    return np.array([0 * bridge.base if each is None else each for each in found], ndmin=2)


def by_effect(bridge: Bridge) -> PackSteps:
    values = effects_of(bridge).reshape(len(EFFECTS), -1).sum(axis=1)
    labels = [_(effect.label) for effect in EFFECTS.values()]
    return PackSteps(float(np.sum(bridge.base)), labels, values, _("by effect"), list(EFFECTS))


def by_member(
    rows: PackRows,
    comparison: PeriodComparison,
    columns: Sequence[str],
    measure: Measure | None = None,
) -> PackSteps:
    """Rises come first, then falls, each with the largest first."""
    both = Variances(rows, comparison)
    *lines, total = both.breakdown([columns], MAX_MEMBERS + 1, "change", measure, with_rates=False)
    changes = np.array([line.values[0] - line.values[1] for line in lines])
    pooled = np.array([line.pooled for line in lines])
    order = np.lexsort((-np.abs(changes), changes < 0, pooled))
    labels = [lines[at].label for at in order]
    opening, split = float(total.values[1]), split_by(columns)
    return PackSteps(opening, labels, changes[order], split, pooled=pooled[order].tolist())


def by_account(rows: PackRows, comparison: PeriodComparison) -> PackSteps:
    """By the ledger's groups, in the statement's order if the chart has room for all."""
    both = Variances(rows, comparison)
    lines = [line for line in both.statement(None, 1) if line.kind is LineKind.LINE]
    top = rows.accounts.columns[:1] if rows.accounts else []
    columns = rows.shared(rows.outline, [comparison]) or top
    if columns != top or not 0 < len(lines) <= MAX_MEMBERS + 2:
        return by_member(rows, comparison, columns)
    changes = [rows.main.sign * line.sign * (line.values[0] - line.values[1]) for line in lines]
    opening, labels = float(both.totals(rows.main.values)[1]), [line.label for line in lines]
    return PackSteps(opening, labels, np.array(changes), split_by(top))


def rate_by_effect(revenue: Bridge, margin: Bridge) -> PackSteps:
    """Each effect's margin, minus what its revenue would have earned at the base rate.

    More volume of the same things leaves the rate as it is, so what little is left there is mix.
    """
    sales, earned = by_effect(revenue), by_effect(margin)
    rate = earned.opening / sales.opening
    steps = (earned.values - rate * sales.values) / (sales.opening + sales.values.sum())
    steps = np.r_[steps[:2].sum(), steps[2:]]
    return PackSteps(rate, sales.labels[1:], steps, sales.split, sales.effects[1:])


def rate_by_member(
    rows: PackRows, comparison: PeriodComparison, columns: Sequence[str]
) -> PackSteps:
    """As `rate_by_effect`, for each member's change in margin and revenue."""
    assert rows.margin is not None
    both = Variances(rows, comparison)
    revenue, margin = both.totals(rows.main.values), both.totals(rows.margin.values)
    rate = float(margin[1] / revenue[1])
    excess = Measure((rows.margin.values - rate * rows.main.values) / revenue[0])
    return replace(by_member(rows, comparison, columns, excess), opening=rate)
