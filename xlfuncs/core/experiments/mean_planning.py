"""Power, sample size and detectable effect for two means: one equation, solved three ways."""

import numpy as np

from xlfuncs.core import normal
from xlfuncs.core.alternative import Alternative, direction, require_hypothesis, toward
from xlfuncs.core.arrays import Values
from xlfuncs.core.elementwise import find_root
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.comparison import quietly
from xlfuncs.core.experiments.planning import ONE_TEST, AnalysisPlan, SingleTest
from xlfuncs.core.experiments.sizing import (
    arm_sizes,
    detectable_distance,
    require_ratio,
    smallest_size,
)


@quietly
def power_mean(
    sd: Values,
    effect: Values,
    n_control: Values,
    n_treatment: Values | None = None,
    alpha: Values = 0.05,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    plan: AnalysisPlan = ONE_TEST,
    treatment_sd: Values | None = None,
) -> Values:
    """The chance that a t-test detects a difference in means, by the noncentral t distribution.

    Args:
        sd: The metric's standard deviation between users.
        effect: The true difference, treatment minus control.
        n_control: Users in the control arm.
        n_treatment: Users in each treatment arm; by default, as many as in the control.
        alpha: The false-positive rate.
        alternative: The direction that the test looks in.
        margin: The difference under the null hypothesis of a one-sided test.
        plan: The arms, looks, covariates and clusters of the analysis.
        treatment_sd: The treatment's own, if it differs. The test is then Welch's. Where the
            larger arm varies more, the power is a cautious one that allows for skewed data.

    Source: Cohen, Statistical Power Analysis for the Behavioral Sciences, 1988, chapter 2.

    >>> round(float(power_mean(10, 5, 64)), 4)
    0.8015
    """
    variance_ratio = _ratio_of_variances(sd, treatment_sd)
    require_hypothesis(alpha, alternative, margin)
    test = plan.single_test(alpha, alternative)
    sizes = _sizes(n_control, n_treatment, test)
    single = _power(*sizes, toward(alternative, effect - margin) / sd, variance_ratio, *test)
    return plan.overall_power(single, alpha, alternative)


@quietly
def sample_size_mean(
    sd: Values,
    effect: Values,
    alpha: Values = 0.05,
    power: Values = 0.8,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    ratio: Values = 1.0,
    plan: AnalysisPlan = ONE_TEST,
    treatment_sd: Values | None = None,
) -> Values:
    """The smallest control arm, of 2 or more, at which `power_mean` reaches the power.

    Args:
        power: The chance of detecting the effect.
        ratio: Each treatment arm's size over the control's. That size is rounded up.
        sd, effect, alpha, alternative, margin, plan, treatment_sd: As in `power_mean`.

    The search starts from the approximation of Guenther (The American Statistician, 1981).

    >>> int(sample_size_mean(10, 5))
    64
    >>> int(sample_size_mean(10, 5, plan=AnalysisPlan(arms=3, looks=4)))
    79
    """
    variance_ratio = _ratio_of_variances(sd, treatment_sd)
    require_hypothesis(alpha, alternative, margin)
    test = plan.single_test(alpha, alternative)
    target = plan.single_power(power, alpha, alternative)
    require_ratio(ratio)
    distance = detectable_distance(effect, margin, alternative) / sd
    guess = (1 + variance_ratio / ratio) * ((test.z + normal.quantile(target)) / distance) ** 2
    guess = guess * test.variance_factor + test.cluster_size * test.z**2 / (2 + 2 * ratio)
    return smallest_size(_power, (distance, variance_ratio, *test), target, ratio, guess, fewest=2)


@quietly
def minimum_effect_mean(
    sd: Values,
    n_control: Values,
    n_treatment: Values | None = None,
    alpha: Values = 0.05,
    power: Values = 0.8,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    plan: AnalysisPlan = ONE_TEST,
    treatment_sd: Values | None = None,
) -> Values:
    """The effect at which `power_mean` equals the power: a rise, or with "less" a fall.

    Args:
        power: The chance of detecting the effect.
        sd, n_control, n_treatment, alpha, alternative, margin, plan, treatment_sd: As in
            `power_mean`.

    Source: Bloom, Minimum Detectable Effects, Evaluation Review, 1995, with the exact t power.

    >>> round(float(minimum_effect_mean(10, 64)), 2)
    4.99
    """
    variance_ratio = _ratio_of_variances(sd, treatment_sd)
    require_hypothesis(alpha, alternative, margin)
    test = plan.single_test(alpha, alternative)
    target = normal.quantile(plan.single_power(power, alpha, alternative))
    sizes = _sizes(n_control, n_treatment, test)

    def excess(distance: Values, target: Values, *design: Values) -> Values:
        return normal.quantile(_power(design[0], design[1], distance, *design[2:])) - target

    se = np.sqrt((1 / sizes[0] + variance_ratio / sizes[1]) * test.variance_factor)
    critical = test.critical_t(test.degrees_of_freedom(*sizes))
    bracket = (
        0.0,
        10 * (test.critical_t(1.0) + 10) * se * np.sqrt(variance_ratio + 1 / variance_ratio),
    )
    distance = find_root(
        excess, (target, *sizes, variance_ratio, *test), bracket, (critical + target) * se, se
    )
    # A little more, so that rounding never leaves the power short and the size one user larger.
    effect: Values = margin + direction(alternative) * distance * sd * (1 + 1e-13)
    return effect


def _power(
    n_control: Values,
    n_treatment: Values,
    distance: Values,
    variance_ratio: Values,
    *fields: Values,
) -> Values:
    """`distance` is the effect minus the margin, in the control's standard deviations."""
    test = SingleTest(*fields)
    control, treatment = 1 / n_control, variance_ratio / n_treatment
    df = test.degrees_of_freedom(n_control, n_treatment)
    if np.any(variance_ratio != 1):
        freedoms = [np.maximum(n / test.cluster_size - 1, 1) for n in (n_control, n_treatment)]
        welch = (control + treatment) ** 2 / (control**2 / freedoms[0] + treatment**2 / freedoms[1])
        df = np.where(variance_ratio == 1, df, welch)
    shift = distance / np.sqrt((control + treatment) * test.variance_factor)
    # On skewed data the default test leans on the variance of both arms together. That is the
    # larger one if the larger arm varies more, as when a holdout is compared with a real gain.
    together = np.maximum((1 / n_treatment + variance_ratio / n_control) / (control + treatment), 1)
    # It also allows for a tail that the smaller arm lacks: by simulation, up to 18% more.
    critical = test.critical_t(df) * np.sqrt(together) * np.minimum(together, 1.5) ** 0.4
    power = test.t_power(shift, critical, df)
    return np.where(test.has_enough_clusters(n_control, n_treatment), power, 0.0)[()]


def _ratio_of_variances(sd: Values, treatment_sd: Values | None) -> Values:
    require((sd > 0) & (sd < np.inf), "sd must be above 0; enter the metric's standard deviation.")
    if treatment_sd is None:
        return 1.0
    require(
        (treatment_sd >= sd / 1e6) & (treatment_sd <= sd * 1e6),
        "treatment_sd is not above 0, or far from sd; enter the treatment's standard deviation.",
    )
    return (treatment_sd / sd) ** 2


def _sizes(
    n_control: Values, n_treatment: Values | None, test: SingleTest
) -> tuple[Values, Values]:
    sizes = arm_sizes(n_control, n_treatment, test)
    require(
        sizes[0] + sizes[1] >= 3,
        "A t-test needs 3 users or more in all; enter a larger n_control.",
    )
    return sizes
