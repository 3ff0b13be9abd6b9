"""The search for a sample size, whatever the test."""

from collections.abc import Callable, Sequence

import numpy as np

from xlfuncs.core.alternative import Alternative, toward
from xlfuncs.core.arrays import Truths, Values
from xlfuncs.core.checks import MAX_SIZE
from xlfuncs.core.elementwise import first_whole
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.checks import require_size
from xlfuncs.core.experiments.planning import SingleTest

MAX_RATIO = 1_000_000
TOO_MANY = MAX_SIZE + 1.0

_NO_SIZE = {
    "two-sided": "effect is 0, which no sample size can detect; enter the difference to detect.",
    "greater": 'No sample size is enough: with "greater", effect must be above margin.',
    "less": 'No sample size is enough: with "less", effect must be below margin (a fall is < 0).',
}


def arm_sizes(
    n_control: Values, n_treatment: Values | None, test: SingleTest
) -> tuple[Values, Values]:
    n_treatment = n_control if n_treatment is None else n_treatment
    require_size("n_control", n_control)
    require_size("n_treatment", n_treatment)
    require(
        test.has_enough_clusters(n_control, n_treatment),
        "Each arm needs two clusters or more; enter its size in users, not in clusters.",
    )
    return n_control, n_treatment


def require_ratio(ratio: Values) -> None:
    require(
        (ratio >= 1 / MAX_RATIO) & (ratio <= MAX_RATIO),
        "ratio must be from 10^-6 to 10^6; enter the treatment's size over the control's.",
    )


def detectable_distance(effect: Values, margin: Values, alternative: Alternative) -> Values:
    distance = toward(alternative, effect - margin)
    require(distance > 0, _NO_SIZE[alternative])
    return distance


def smallest_size(
    power_at: Callable[..., Values],
    args: Sequence[Values],
    power: Values,
    ratio: Values,
    guess: Values,
    fewest: int = 1,
) -> Values:
    """The smallest n for which `power_at(n, ROUNDUP(ratio * n), *args)` reaches the power."""

    def reaches(n: Values, power: Values, ratio: Values, *args: Values) -> Truths:
        return power_at(n, np.ceil(n * ratio), *args) >= power

    # As in Excel, 1.1 * 10 rounds up to 11 although its binary value is a little more.
    exact_ratio = ratio * (1 - 1e-15)
    design = (power, exact_ratio, *args)
    n = first_whole(reaches, design, (fewest - 1.0, TOO_MANY), guess)
    # A power near a half or below can fall when the treatment gains a user, so look just before.
    while np.any((ratio % 1 > 0) & (power < 0.6)):
        before = np.floor((np.ceil(n * exact_ratio) - 1) / exact_ratio)
        earlier = (before >= fewest) & reaches(before, *design)
        if not np.any(earlier):
            break
        narrower = np.where(earlier, fewest - 1.0, n), np.where(earlier, before, n)
        n = first_whole(reaches, design, narrower, n)
    require(
        n <= MAX_SIZE / np.maximum(ratio, 1.0),
        "effect is so near 0 or the margin that an arm needs over 10^12 users; enter a larger one.",
    )
    return n
