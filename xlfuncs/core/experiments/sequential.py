"""Repeated looks at a growing sample: the cost of peeking, and boundaries that allow for it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import scipy
from numpy.typing import ArrayLike

from xlfuncs.core.alternative import (
    Alternative,
    critical_z,
    direction,
    require_hypothesis,
    tails,
)
from xlfuncs.core.arrays import Floats, Ints, Values
from xlfuncs.core.checks import require_alpha, require_choice
from xlfuncs.core.elementwise import find_root
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.comparison import quietly
from xlfuncs.core.experiments.crossing import Paths

PeekingRule: TypeAlias = Literal["every-look", "unscaled"]
Spending: TypeAlias = Literal["obrien-fleming", "pocock"]

MAX_LOOKS = 1_000
# Over all the different designs in one call.
MAX_TOTAL_LOOKS = 25_000
# The integration's grid is finer the closer two looks are, and wider the smaller alpha is.
MIN_STEP = 1e-6
MIN_ALPHA = 1e-9


@dataclass(frozen=True)
class Boundaries:
    look: Ints
    fraction: Floats
    z: Floats
    p_threshold: Floats
    alpha_spent: Floats


@quietly
def peeking_rate(looks: Values, alpha: Values = 0.05, rule: PeekingRule = "every-look") -> Values:
    """The chance that a two-sided test at alpha rejects a true null at any of the equal looks.

    It is integrated as in Armitage, McPherson and Rowe (1969).

    Args:
        looks: The number of equally spaced looks.
        alpha: The level of the test at each look.
        rule: "unscaled" repeats a common mistake, which compares the running total with the
            critical value without scaling it to the sample so far.

    >>> round(float(peeking_rate(5)), 4)
    0.1417
    """
    require_choice("rule", rule, PeekingRule)
    require_alpha(alpha)
    _require_integrable(looks, alpha)
    looks, alpha = np.broadcast_arrays(looks, alpha)
    # A complex number holds a pair, so that one sort finds the distinct designs.
    # Under "every-look" fewer looks are the start of more, and share their integration.
    designs, members = np.unique(alpha + 1j * looks * (rule == "unscaled"), return_inverse=True)
    lengths = np.zeros(len(designs), dtype=np.intp)
    np.maximum.at(lengths, members, looks.astype(np.intp))
    require(
        lengths.sum() <= MAX_TOTAL_LOOKS,
        f"looks and alpha make over {MAX_TOTAL_LOOKS:,} looks in all, the limit; pass fewer.",
    )
    curves = [_rates_so_far(int(k), a, rule) for k, a in zip(lengths, designs.real, strict=True)]
    starts = np.cumsum(lengths) - lengths
    rates: Values = np.concatenate(curves)[starts[members] + looks.astype(np.intp) - 1]
    return rates


def _rates_so_far(looks: int, alpha: float, rule: PeekingRule) -> Floats:
    fractions = np.arange(1, looks + 1) / looks
    z = critical_z(alpha, "two-sided")
    bounds = z / np.sqrt(fractions) if rule == "unscaled" else np.full(looks, z)
    paths = Paths(fractions, two_sided=True)
    log_chances = []
    for bound in bounds:
        log_chances.append(paths.log_crossing(bound))
        paths.pass_look(bound)
    return np.cumsum(2 * np.exp(log_chances), dtype=np.float64).clip(max=1)


@quietly
def boundaries(
    looks: ArrayLike,
    alpha: float = 0.05,
    spending: Spending = "obrien-fleming",
    alternative: Alternative = "two-sided",
    planned: float | None = None,
) -> Boundaries:
    """Boundaries that spend alpha over repeated looks, by Lan and DeMets's (1983) method.

    Args:
        looks: A count of equally spaced looks, or the sample's size at each look.
        alpha: The error rate over all the looks.
        spending: How early alpha is spent. Pocock's function stops sooner and costs more power.
        alternative: Whether the boundary is on both sides, or which one.
        planned: The planned size, which the last look may overrun. By default the last size.

    >>> boundaries(3).z.round(3).tolist()
    [3.71, 2.511, 1.993]
    """
    require_choice("spending", spending, Spending)
    require_hypothesis(alpha, alternative)
    fractions = _fractions(np.asarray(looks, dtype=float).ravel(), planned, alpha)
    sides, due = tails(alternative), fractions.clip(max=1)
    # In logs, as an early O'Brien-Fleming look can spend less than the smallest float.
    if spending == "pocock":
        spent = np.log(alpha / sides * np.log1p((np.e - 1) * due))
    else:
        spent = np.log(2) + scipy.special.log_ndtr(
            scipy.special.ndtri(alpha / sides / 2) / np.sqrt(due)
        )
    added = spent + np.log(-np.expm1(np.append(-np.inf, spent[:-1]) - spent))

    paths = Paths(fractions / fractions[-1], two_sided=sides == 2)

    def excess(bound: Values, budget: float) -> Values:
        return budget - paths.log_crossing(bound)

    # A lone test could spend everything so far, and need spend no less than this look's part.
    bounds = -scipy.special.ndtri_exp(spent)
    for look, highest in enumerate(-scipy.special.ndtri_exp(added)):
        lowest = bounds[look]
        guess = bounds[look - 1] if look else lowest
        bounds[look] = find_root(excess, (added[look],), (lowest, highest), guess, 1 / (1 + lowest))
        paths.pass_look(bounds[look])
    return Boundaries(
        look=np.arange(1, len(bounds) + 1),
        fraction=fractions,
        z=direction(alternative) * bounds,
        p_threshold=sides * scipy.special.ndtr(-bounds),
        alpha_spent=np.append(sides * np.exp(spent[:-1]), alpha),
    )


def _fractions(looks: Floats, planned: float | None, alpha: float) -> Floats:
    is_count = len(looks) == 1 and planned is None
    _require_integrable(looks[0] if is_count else len(looks), alpha)
    sizes = np.arange(1, looks[0] + 1) if is_count else looks
    if planned is not None:
        require(
            sizes[:-1].max(initial=0) < planned,
            "planned must be above 0 and every look but the last; enter the size that was planned.",
        )
        sizes = np.append(sizes, planned) if sizes[-1] < planned else sizes
    steps = np.diff(sizes, prepend=0)
    require(steps > 0, "looks must rise from above 0; enter the sample's size so far at each look.")
    steps = steps / sizes[-1]
    # The work is in proportion to this sum, and may be twice that of the most equal looks.
    require(
        steps.min() >= MIN_STEP * 0.999 and (steps**-0.5).sum() <= 2 * MAX_LOOKS**1.5,
        "looks has sizes too close together for the planned one; leave out those that add least.",
    )
    fractions: Floats = sizes / (planned or sizes[-1])
    return fractions


def _require_integrable(looks: Values, alpha: Values) -> None:
    require(
        (looks >= 1) & (looks <= MAX_LOOKS) & (looks == np.rint(looks)),
        f"looks must make a whole number of looks from 1 to {MAX_LOOKS:,}; check the count.",
    )
    require(alpha >= MIN_ALPHA, "alpha is below 10^-9, the limit with repeated looks; raise it.")
