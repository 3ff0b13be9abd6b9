"""The z-test of two rates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from xlfuncs.core.alternative import (
    Alternative,
    critical_z,
    direction,
    require_hypothesis,
)
from xlfuncs.core.arrays import Truths, Values
from xlfuncs.core.checks import require_choice
from xlfuncs.core.experiments.checks import counts, require_rate_margin
from xlfuncs.core.experiments.comparison import Comparison, quietly
from xlfuncs.core.experiments.flags import Flag, Flags
from xlfuncs.core.experiments.rates import Rates
from xlfuncs.core.experiments.skew import corrected_score, correction_weight

ZTestMethod: TypeAlias = Literal["auto", "score", "pooled", "unpooled"]


def z_test(
    control_successes: Values,
    control_n: Values,
    treatment_successes: Values,
    treatment_n: Values,
    alpha: Values = 0.05,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: ZTestMethod = "auto",
    correction: bool = False,
) -> "ZTest":
    """Test the treatment's rate minus the control's against `margin`.

    "score" is the test of Farrington and Manning (1990), with Koopman's (1984) limits for the lift.
    "auto" corrects it for skew where events are rare and the arms unequal.

    Args:
        control_successes, control_n, treatment_successes, treatment_n: Counts of users.
        alpha: The false-positive rate, which also sets the level of the limits.
        alternative: Which way the test looks.
        margin: The difference to beat, in a one-sided test.
        method: "pooled" and "unpooled" use those variances, and Wald's limits.
        correction: Whether to apply the continuity correction.

    >>> test = z_test(4800, 40000, 5160, 40000)
    >>> print(f"{test.lift:.3f}, p = {test.p_value:.5f}")
    0.075, p = 0.00012
    """
    control, n_control = counts(control_successes, control_n, "control_")
    treatment, n_treatment = counts(treatment_successes, treatment_n, "treatment_")
    require_hypothesis(alpha, alternative, margin)
    require_rate_margin(margin)
    require_choice("method", method, ZTestMethod)
    rates = Rates(control / n_control, treatment / n_treatment, n_control, n_treatment)
    return ZTest(rates, alpha, alternative, margin, method, correction)


@dataclass
class ZTest(Comparison):
    rates: Rates
    alpha: Values
    alternative: Alternative = "two-sided"
    margin: Values = 0.0
    method: ZTestMethod = "score"
    correction: bool = False

    def __post_init__(self) -> None:
        self.control, self.treatment, self.n_control, self.n_treatment = self.rates
        self.difference = self.treatment - self.control

    @cached_property
    @quietly
    def z(self) -> Values:
        gap = self.difference - self.margin
        if self.correction and self.alternative == "two-sided":
            gap = np.sign(gap) * np.maximum(np.abs(gap) - self.rates.continuity(), 0)
        elif self.correction:
            gap = gap - direction(self.alternative) * self.rates.continuity()
        z = gap / np.where(self.se == 0, np.inf, self.se)
        if not np.count_nonzero(self.skew_weight):
            return z
        return corrected_score(z, self.skew_weight * self.rates.null_skewness(self.margin))

    @property
    def textbook_p_value(self) -> Values:
        return replace(self, method="score").p_value if self.method == "auto" else self.p_value

    @cached_property
    @quietly
    def se(self) -> Values:
        se = self.rates.null_se("score" if self._is_score else self.method, self.margin)
        if np.count_nonzero(self._needs_score):
            return np.where(self._needs_score, self.rates.score_se(self.margin), se)[()]
        return se

    @cached_property
    @quietly
    def skew_weight(self) -> Values:
        """How much of the correction for skew applies, from 0 to 1."""
        if self.method != "auto":
            return 0.0
        return correction_weight(np.abs(self.rates.null_skewness()))

    @cached_property
    def ci_low(self) -> Values:
        return self._difference_low(self.rates)

    @cached_property
    def ci_high(self) -> Values:
        return -self._difference_low(self.rates.swapped())

    @cached_property
    def lift_low(self) -> Values:
        return self._lift_limit(self.rates, 1)

    @cached_property
    def lift_high(self) -> Values:
        return self._lift_limit(self.rates.swapped(), -1)

    @cached_property
    @quietly
    def flags(self) -> Flags:
        return {
            Flag.TOO_FEW_UNITS: np.minimum(self.n_control, self.n_treatment) == 0,
            Flag.FEW_EVENTS: self.rates.few_events(),
            Flag.SKEW_CORRECTED: self.skew_weight > 0,
            Flag.SCORE_INSTEAD: self._needs_score,
            Flag.ONE_SIDED: self.alternative != "two-sided",
        }

    @property
    def _is_score(self) -> bool:
        return self.method in ("auto", "score")

    @cached_property
    def _needs_score(self) -> Truths:
        """Where Wald's standard error is 0, which would claim certainty."""
        return not self._is_score and self.rates.unpooled_se() == 0

    @quietly
    def _difference_low(self, rates: Rates) -> Values:
        z = critical_z(self.alpha, self.alternative)
        if self._is_score:
            return rates.difference_low(z, self.correction, self.skew_weight)
        reach = z * rates.unpooled_se() + self.correction * rates.continuity()
        wald: Values = np.maximum(rates.treatment - rates.control - reach, -1.0)
        if np.count_nonzero(self._needs_score):
            return np.where(self._needs_score, rates.difference_low(z, self.correction), wald)[()]
        return wald

    @quietly
    def _lift_limit(self, rates: Rates, sign: int) -> Values:
        z = critical_z(self.alpha, self.alternative)
        limit = np.expm1(sign * rates.log_ratio_low(z, self.correction, self.skew_weight))
        return np.where(np.isnan(self.lift), np.nan, limit)[()]
