"""Checks on an experiment's arguments. Each is written so that NaN fails it."""

import numpy as np

from xlfuncs.core.arrays import Floats, Values
from xlfuncs.core.checks import MAX_SIZE
from xlfuncs.core.errors import require


def require_size(name: str, n: Values) -> None:
    require((n >= 1) & (n <= MAX_SIZE), f"{name} must be from 1 to 10^12; enter a number of users.")


def require_rate_margin(margin: Values) -> None:
    require(
        (margin > -1) & (margin < 1), "margin must be between -1 and 1; enter 2 points as 0.02."
    )


def whole(name: str, count: Values) -> Values:
    """The count, without the rounding error of a formula such as 0.07*100."""
    rounded: Values = np.rint(count)
    require(
        np.abs(count - rounded) <= 1e-13 * rounded,
        f"{name} must be a whole number, 0 or more; enter a count, not a rate.",
    )
    return rounded


def counts(successes: Values, n: Values, arm: str = "") -> tuple[Values, Values]:
    """Whole successes out of a whole n. `arm` starts both arguments' names."""
    require_size(f"{arm}n", n)
    successes, n = whole(f"{arm}successes", successes), whole(f"{arm}n", n)
    require(successes <= n, f"{arm}successes is more than {arm}n; enter the successes first.")
    return successes, n


def require_measurable(name: str, values: Floats) -> None:
    """Refuse values whose cubes would overflow or vanish. NaN passes, as a blank."""
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    require(
        largest == 0 or 1e-90 <= largest <= 1e90,
        f"{name} must hold numbers between 10^-90 and 10^90 in size; rescale them.",
    )
