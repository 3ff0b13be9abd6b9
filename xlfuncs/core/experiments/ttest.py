"""The t-test of two estimates: means, ratios, or either adjusted by a covariate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, TypeAlias

import numpy as np
import scipy
from numpy.typing import ArrayLike

from xlfuncs.core import normal
from xlfuncs.core.alternative import (
    Alternative,
    critical_t,
    p_value_of,
    require_hypothesis,
)
from xlfuncs.core.arrays import Floats, Truths, Values
from xlfuncs.core.checks import require_choice
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.aggregates import Aggregates
from xlfuncs.core.experiments.checks import require_measurable, require_size, whole
from xlfuncs.core.experiments.comparison import Comparison, quietly
from xlfuncs.core.experiments.estimates import Estimates
from xlfuncs.core.experiments.flags import Flag, Flags
from xlfuncs.core.experiments.t_statistics import OwnShapes, SharedShape, TStatistic

TTestMethod: TypeAlias = Literal["auto", "welch"]


def t_test(
    control: ArrayLike,
    treatment: ArrayLike,
    alpha: Values = 0.05,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: TTestMethod = "auto",
) -> "TTest":
    """Test the treatment's mean minus the control's, without assuming equal spreads.

    This is Welch's (1947) test, with Fieller's (1954) limits for the lift. See `TTest` for the
    corrections that it gets on skewed data, and where one arm has very few units.

    Args:
        control, treatment: A value for each unit.
        alpha: The false-positive rate, which also sets the level of the limits.
        alternative: Which way the test looks.
        margin: The difference to beat, in a one-sided test.
        method: "welch" makes no correction.

    >>> test = t_test([21.5, 18.0, 25.2, 19.9], [24.8, 27.3, 22.0, 29.5])
    >>> print(f"{test.difference:.2f}, p = {test.p_value:.3f}")
    4.75, p = 0.077
    """
    require_hypothesis(alpha, alternative, margin)
    require_choice("method", method, TTestMethod)
    samples = _sample("control", control), _sample("treatment", treatment)
    origin = float(samples[0].mean())
    first, second = (replace(Aggregates.of(each - origin), origin=origin) for each in samples)
    return TTest(Estimates.of(first, second), alpha, alternative, margin, method)


def t_test_from_stats(
    control_mean: Values,
    control_sd: Values,
    control_n: Values,
    treatment_mean: Values,
    treatment_sd: Values,
    treatment_n: Values,
    alpha: Values = 0.05,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: TTestMethod = "auto",
) -> "TTest":
    """`t_test` (Welch, 1947) from each arm's mean, sample standard deviation and size.

    These say nothing of skew. With unequal arms and an sd that is large beside the mean, the test
    assumes skew, and is then never bolder than Welch's. The other arguments are `t_test`'s.

    >>> test = t_test_from_stats(21.4, 2.5, 40, 22.9, 3.1, 36)
    >>> print(f"{test.ci_low:.2f} to {test.ci_high:.2f}")
    0.20 to 2.80
    """
    require_hypothesis(alpha, alternative, margin)
    require_choice("method", method, TTestMethod)
    control = _summary("control", control_mean, control_sd, control_n)
    treatment = _summary("treatment", treatment_mean, treatment_sd, treatment_n)
    return TTest(Estimates.of(control, treatment), alpha, alternative, margin, method)


def _sample(name: str, values: ArrayLike) -> Floats:
    sample = np.asarray(values, dtype=float).ravel()
    require(len(sample) > 1, f"{name} has fewer than 2 numbers; give one value for each user.")
    require(~np.isnan(sample.max()), f"{name} holds NaN; leave out the missing values.")
    require_measurable(name, sample)
    return sample


def _summary(arm: str, mean: Values, sd: Values, n: Values) -> Aggregates:
    require_size(f"{arm}_n", n)
    require(n >= 2, f"{arm}_n must be 2 or more; enter the number of users.")
    require(np.abs(mean) <= 1e90, f"{arm}_mean must be at most 10^90 in size; rescale it.")
    require(
        (sd == 0) | ((sd >= 1e-90) & (sd <= 1e90)),
        f"{arm}_sd must be 0, or from 10^-90 to 10^90; enter a standard deviation.",
    )
    return Aggregates.of_stats(mean, sd, whole(f"{arm}_n", n))


@dataclass
class TTest(Comparison):
    """Welch's test, corrected as far as skew and few units call for.

    A margin is rejected only where `SharedShape` and `OwnShapes` both reject it. So `t`, `df` and
    `se` are those of the one with the larger p-value, and each limit is the outer of the two.
    """

    estimates: Estimates
    alpha: Values = 0.05
    alternative: Alternative = "two-sided"
    margin: Values = 0.0
    method: TTestMethod = "auto"

    @quietly
    def __post_init__(self) -> None:
        estimates, skew, auto = self.estimates, self.estimates.skew, self.method == "auto"
        control, treatment = estimates.control, estimates.treatment
        self.n_control, self.n_treatment = control.n, treatment.n
        self.control, self.treatment = control.value, treatment.value
        self.difference = estimates.difference
        welch = control.variance + treatment.variance
        self._withheld = skew.extreme & auto
        self._tested = (welch > 0) & ~self._withheld & ~(estimates.few_units.too_few & auto)
        self.skew_weight: Floats = skew.own_weight(self.difference / np.sqrt(welch)) * auto
        self._statistics: list[TStatistic] = [SharedShape.of(estimates, skew.weight * auto)]
        differs_from_welch = np.any((self.skew_weight > 0) | estimates.few_units.matters)
        # A rate's shape follows from its mean, so arms with one rate have one shape.
        if auto and differs_from_welch and not estimates.is_rate:
            self._statistics.append(OwnShapes.of(estimates, self.skew_weight))

    @cached_property
    def se(self) -> Values:
        return np.sqrt(self._of_weaker([each.variance for each in self._statistics]))

    @cached_property
    def df(self) -> Values:
        first, last = self._statistics[0].df, self._statistics[-1].df
        return np.where(self._last_is_weaker, last, first)[()]

    @cached_property
    def t(self) -> Values:
        disagree = np.sign(self._ts[0]) * np.sign(self._ts[-1]) < 0
        return self._of_weaker([np.where(disagree, 0, t) for t in self._ts])

    @property
    def p_value(self) -> Values:
        return p_value_of(self.t, self.alternative, partial(scipy.special.stdtr, self.df))

    @property
    def textbook_p_value(self) -> Values:
        return replace(self, method="welch").p_value

    @cached_property
    def z(self) -> Values:
        tail = _tail(self.df, self.t)
        return np.where(tail > 1e-300, -np.sign(self.t) * normal.quantile(tail), self.t)[()]

    @property
    def ci_low(self) -> Values:
        return self._low[0]

    @property
    def ci_high(self) -> Values:
        return self._high[0]

    @property
    def lift_low(self) -> Values:
        return self._low[1]

    @property
    def lift_high(self) -> Values:
        return self._high[1]

    @cached_property
    def flags(self) -> Flags:
        estimates, skew, auto = self.estimates, self.estimates.skew, self.method == "auto"
        tested, few = self._tested & ~np.isnan(self.difference), estimates.few_units
        corrected = Flag.SKEW_CORRECTED if skew.known else Flag.SKEW_ASSUMED
        return {
            **estimates.flags,
            Flag.TOO_FEW_UNITS: estimates.flags[Flag.TOO_FEW_UNITS] | (few.too_few & auto),
            Flag.FEW_UNITS: estimates.flags[Flag.FEW_UNITS] & (not auto),
            Flag.TOO_SKEWED: self._withheld & ~np.isnan(estimates.welch_df),
            Flag.UNBOUNDED_LIFT: tested & np.isnan(self.lift_low + self.lift_high),
            corrected: tested & (self.skew_weight > 0),
            Flag.FEW_UNITS_CORRECTED: tested & few.matters & auto,
            Flag.SKEW_IGNORED: tested & (not auto) & (skew.weight == 1),
            Flag.ONE_SIDED: self.alternative != "two-sided",
        }

    @cached_property
    @quietly
    def _ts(self) -> list[Values]:
        return [each.t(self.margin) for each in self._statistics]

    @cached_property
    def _last_is_weaker(self) -> Truths:
        first, last = self._statistics[0], self._statistics[-1]
        return last is not first and _tail(last.df, self._ts[-1]) > _tail(first.df, self._ts[0])

    def _of_weaker(self, values: Sequence[Values]) -> Values:
        chosen = np.where(self._last_is_weaker, values[-1], values[0])
        return np.where(self._tested, chosen, np.nan)[()]

    @cached_property
    def _criticals(self) -> list[Values]:
        return [critical_t(each.df, self.alpha, self.alternative) for each in self._statistics]

    @cached_property
    def _low(self) -> Sequence[Values]:
        return self._limits(1)

    @cached_property
    def _high(self) -> Sequence[Values]:
        return self._limits(-1)

    @quietly
    def _limits(self, sign: int) -> Sequence[Values]:
        """The difference's limit and the lift's, from the statistic that reaches further."""
        found = []
        for statistic, critical in zip(self._statistics, self._criticals, strict=True):
            limit = np.where(self._tested, statistic.margin_at(sign * critical), np.nan)
            found.append(np.stack([limit, self._lift_limit(statistic, critical, limit)]))
        first, last = found[0], found[-1]
        return tuple(np.where(sign * critical * (first[0] - last[0]) > 0, last, first))

    def _lift_limit(self, statistic: TStatistic, critical: Values, limit: Values) -> Values:
        """Fieller's limit, as many standard errors out as the difference's: both cross 0 as one."""
        reach = limit - self.difference
        scale = (reach / self.control) ** 2 / statistic.variance
        control, treatment = (scale * variance for variance in statistic.variances)
        shared = scale * self.estimates.shared_variance
        change = self.difference / self.control
        # This is not positive where the control, moved by as much, would reach 0.
        lead = 1 - control - shared
        spread = control * (1 + change) ** 2 + treatment * lead + shared * (change**2 - control)
        spread = np.where(lead > 0, np.abs(spread), spread)
        lift = (np.sign(self.control) * (change + control) + np.sign(reach) * spread**0.5) / lead
        # A skewed control may reach far from 0 without reaching 0, which still bounds that side.
        own = self.estimates.control.variance + self.estimates.shared_variance
        one_side = (critical**2 * own < self.control**2) & ((lift - self.lift) * reach > 0)
        return np.where((lead > 0) | one_side, lift, np.nan)[()]


def _tail(df: Values, t: Values) -> Floats:
    return np.asarray(scipy.special.stdtr(df, -np.abs(t)), dtype=float)
