"""Power, sample size and detectable effect for two rates: one equation, solved three ways."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from xlfuncs.core import normal
from xlfuncs.core.alternative import Alternative, direction, require_hypothesis, toward
from xlfuncs.core.arrays import Values
from xlfuncs.core.checks import require_choice
from xlfuncs.core.elementwise import find_root
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.checks import require_rate_margin
from xlfuncs.core.experiments.comparison import quietly
from xlfuncs.core.experiments.exact_power import exact_power
from xlfuncs.core.experiments.planning import ONE_TEST, AnalysisPlan, SingleTest
from xlfuncs.core.experiments.rates import Rates
from xlfuncs.core.experiments.sizing import (
    arm_sizes,
    detectable_distance,
    require_ratio,
    smallest_size,
)
from xlfuncs.core.experiments.skew import corrected_score, correction_weight

PlanningMethod: TypeAlias = Literal["auto", "score", "pooled", "unpooled", "baseline"]
PowerMethod: TypeAlias = Literal[PlanningMethod, "exact"]

_CORRECTION_STEPS = 12


class _RateOptions(NamedTuple):
    """The choices that are the same for every element."""

    alternative: Alternative
    method: PowerMethod
    correction: bool

    def standard_errors(self, rates: Rates, margin: Values) -> tuple[Values, Values]:
        """Under the null, and under the supposed rates."""
        if self.method == "baseline":
            se = rates._replace(treatment=rates.control).unpooled_se()
            return se, se
        method = "score" if self.method == "auto" else self.method
        return rates.null_se(method, margin), rates.unpooled_se()

    def critical_score(self, z: Values, rates: Rates, margin: Values) -> Values:
        """The score statistic that reaches z once the default test has corrected it for skew."""
        weight = correction_weight(np.abs(rates.null_skewness())) if self.method == "auto" else 0
        if not np.any(weight):
            return z
        side = np.sign(rates.treatment - rates.control - margin)
        skewness, score = side * weight * rates.null_skewness(margin), z
        # The correction's slope is between 0 and 1, so these steps close in from below.
        for _ in range(_CORRECTION_STEPS):
            score = score + z - corrected_score(score, skewness)
        return score

    def power(self, n_control: Values, n_treatment: Values, *design: Values) -> Values:
        """`design` is the baseline, the effect, the margin and the fields of a `SingleTest`."""
        (baseline, effect, margin), test = design[:3], SingleTest(*design[3:])
        effective = n_control / test.variance_factor, n_treatment / test.variance_factor
        rates = Rates(baseline, np.clip(baseline + effect, 0, 1), *effective)
        null_se, se = self.standard_errors(rates, margin)
        shift = toward(self.alternative, effect - margin) / se
        continuity = self.correction * rates.continuity()
        critical = self.critical_score(test.z, rates, margin)
        power = test.z_power(shift, (critical * null_se + continuity) / se)
        if not np.any(test.cluster_size > 1):
            return power
        # Clusters are analysed by a t-test, as their variance has to be estimated.
        df = test.degrees_of_freedom(n_control, n_treatment)
        clustered = test.t_power(shift, (test.critical_t(df) * null_se + continuity) / se, df)
        clustered = np.where(test.has_enough_clusters(n_control, n_treatment), clustered, 0.0)
        return np.where(test.cluster_size > 1, clustered, power)[()]


@quietly
def power(
    baseline: Values,
    effect: Values,
    n_control: Values,
    n_treatment: Values | None = None,
    alpha: Values = 0.05,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: PowerMethod = "auto",
    correction: bool = False,
    plan: AnalysisPlan = ONE_TEST,
) -> Values:
    """The chance that a z-test detects a difference in rates.

    Args:
        baseline: The control's true rate.
        effect: The true difference, treatment minus control.
        n_control: Users in the control arm.
        n_treatment: Users in each treatment arm; by default, as many as in the control.
        alpha: The false-positive rate.
        alternative: The direction that the test looks in.
        margin: The difference under the null hypothesis of a one-sided test.
        method: That of `z_test`, or "baseline" for the baseline's variance in both arms. "exact"
            sums over the outcomes of the default test.
        correction: Whether the test has a continuity correction.
        plan: The arms, looks, covariates and clusters of the analysis.

    Source: Farrington and Manning, Statistics in Medicine, 1990.

    >>> round(float(power(0.12, 0.012, 11_512)), 4)
    0.7834
    """
    require_choice("method", method, PowerMethod)
    test = _single_test(baseline, alpha, alternative, margin, plan)
    treatment = _treatment_rate(baseline, effect)
    sizes = arm_sizes(n_control, n_treatment, test)
    if method == "exact":
        require(
            (plan.looks == 1) & (plan.cluster_size == 1) & (plan.variance_reduction == 0),
            'method "exact" takes one look, no clusters and no variance reduction; use "auto".',
        )
        rates, level = Rates(baseline, treatment, *sizes), alpha / (plan.arms - 1)
        return exact_power(rates, level, alternative, margin, correction)
    options = _RateOptions(alternative, method, correction)
    single = options.power(*sizes, baseline, effect, margin, *test)
    return plan.overall_power(single, alpha, alternative)


@quietly
def sample_size(
    baseline: Values,
    effect: Values,
    alpha: Values = 0.05,
    power: Values = 0.8,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: PlanningMethod = "auto",
    correction: bool = False,
    ratio: Values = 1.0,
    plan: AnalysisPlan = ONE_TEST,
) -> Values:
    """The smallest control arm at which the function `power` reaches the power.

    Args:
        power: The chance of detecting the effect.
        ratio: Each treatment arm's size over the control's. That size is rounded up.
        baseline, effect, alpha, alternative, margin, method, correction, plan: As in `power`.

    Source: Fleiss, Levin and Paik, Statistical Methods for Rates and Proportions, 2003, chapter 4.

    >>> int(sample_size(0.12, 0.012))
    12004
    >>> int(sample_size(0.12, 0.012, plan=AnalysisPlan(variance_reduction=0.5)))
    6002
    """
    require_choice("method", method, PlanningMethod)
    test = _single_test(baseline, alpha, alternative, margin, plan)
    target = plan.single_power(power, alpha, alternative)
    require_ratio(ratio)
    unit = Rates(baseline, _treatment_rate(baseline, effect), 1.0, ratio)
    distance = detectable_distance(effect, margin, alternative)
    options = _RateOptions(alternative, method, correction)

    # With one tail and no rounding, the power's equation is a quadratic in √n.
    null_sd, sd = options.standard_errors(unit, margin)
    root = (test.z * null_sd + normal.quantile(target) * sd) / distance
    if correction:
        root = (root + np.sqrt(root * root + 4 * unit.continuity() / distance)) / 2
    guess = root * np.abs(root) * test.variance_factor
    return smallest_size(options.power, (baseline, effect, margin, *test), target, ratio, guess)


@quietly
def minimum_effect(
    baseline: Values,
    n_control: Values,
    n_treatment: Values | None = None,
    alpha: Values = 0.05,
    power: Values = 0.8,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: PlanningMethod = "auto",
    correction: bool = False,
    plan: AnalysisPlan = ONE_TEST,
) -> Values:
    """The effect nearest the margin that reaches the power: a rise, or with "less" a fall.

    Args:
        power: The chance of detecting the effect.
        baseline, n_control, n_treatment, alpha, alternative, margin, method, correction, plan:
            As in the function `power`, whose equation (Farrington and Manning, 1990) this solves.

    >>> round(float(minimum_effect(0.12, 12_004)), 4)
    0.012
    """
    require_choice("method", method, PlanningMethod)
    test = _single_test(baseline, alpha, alternative, margin, plan)
    target = normal.quantile(plan.single_power(power, alpha, alternative))
    sizes = arm_sizes(n_control, n_treatment, test)
    options, sign = _RateOptions(alternative, method, correction), direction(alternative)

    def excess(gain: Values, target: Values, *design: Values) -> Values:
        return normal.quantile(options.power(*design[:3], sign * gain, *design[3:])) - target

    args = (target, *sizes, baseline, margin, *test)
    most = 1 - baseline if sign > 0 else baseline
    least = np.maximum(sign * margin, most - 1)
    require(
        (most > least) & (excess(most, *args) >= 0),
        f"No {'rise' if sign > 0 else 'fall'} from baseline reaches that power with so few users; "
        "enter a larger n_control.",
    )
    require(
        excess(least, *args) < 0, "margin is so wide that any effect has that power; narrow it."
    )
    scale = Rates(baseline, baseline, *sizes).unpooled_se() * np.sqrt(test.variance_factor)
    gain = find_root(excess, args, (least, most), least + (test.z + target) * scale, scale)
    # A little more, so that rounding never leaves the power short and the size one user larger.
    return sign * np.minimum(gain + 1e-13 * (scale + np.abs(gain)), most)


def _single_test(
    baseline: Values, alpha: Values, alternative: Alternative, margin: Values, plan: AnalysisPlan
) -> SingleTest:
    require((baseline > 0) & (baseline < 1), "baseline must be between 0 and 1; enter 12% as 0.12.")
    require_hypothesis(alpha, alternative, margin)
    require_rate_margin(margin)
    return plan.single_test(alpha, alternative)


def _treatment_rate(baseline: Values, effect: Values) -> Values:
    rate = baseline + effect
    require(
        (rate >= -1e-15) & (rate <= 1 + 1e-15),
        "baseline + effect must be from 0 to 1; enter effect as a difference, 1 point as 0.01.",
    )
    return np.clip(rate, 0.0, 1.0)
