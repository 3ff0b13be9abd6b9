"""Which way a test looks."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias, cast

import numpy as np
import scipy

from xlfuncs.core import normal
from xlfuncs.core.arrays import Values
from xlfuncs.core.checks import require_alpha, require_choice
from xlfuncs.core.errors import require

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]


def tails(alternative: Alternative) -> int:
    return 2 if alternative == "two-sided" else 1


def direction(alternative: Alternative) -> int:
    """The sign of the differences that the test looks for; up, where it looks both ways."""
    return -1 if alternative == "less" else 1


def toward(alternative: Alternative, difference: Values) -> Values:
    """How far a difference lies on the side, or either side, that the test looks for."""
    return np.abs(difference) if alternative == "two-sided" else direction(alternative) * difference


def critical_z(alpha: Values, alternative: Alternative) -> Values:
    return -normal.quantile(alpha / tails(alternative))


def critical_t(df: Values, alpha: Values, alternative: Alternative) -> Values:
    return cast(Values, -scipy.special.stdtrit(df, alpha / tails(alternative)))


def p_value_of(statistic: Values, alternative: Alternative, cdf: Callable[..., Any]) -> Values:
    """For a statistic whose null distribution is symmetric about 0."""
    p_value: Values = tails(alternative) * cdf(-toward(alternative, statistic))
    return p_value


def require_hypothesis(alpha: Values, alternative: Alternative, margin: Values = 0) -> None:
    require_choice("alternative", alternative, Alternative)
    require_alpha(alpha)
    if alternative == "two-sided":
        require(margin == 0, 'A margin needs a one-sided alternative; choose "greater" or "less".')
