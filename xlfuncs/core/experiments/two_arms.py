"""The one path from two arms' aggregates to their test."""

import numpy as np

from xlfuncs.core.alternative import Alternative, require_hypothesis
from xlfuncs.core.arrays import Floats, Values
from xlfuncs.core.checks import require_choice
from xlfuncs.core.experiments.aggregates import Aggregates
from xlfuncs.core.experiments.comparison import Comparison, quietly
from xlfuncs.core.experiments.estimates import Estimates
from xlfuncs.core.experiments.rates import Rates
from xlfuncs.core.experiments.ttest import TTest, TTestMethod
from xlfuncs.core.experiments.ztest import ZTest


def compare(
    control: Aggregates,
    treatment: Aggregates,
    alpha: Values = 0.05,
    alternative: Alternative = "two-sided",
    margin: Values = 0.0,
    method: TTestMethod = "auto",
    stratified: bool = False,
) -> Comparison:
    """Test treatment minus control, for each element of the aggregates.

    Plain rates get `z_test`'s score test, and all else `t_test`'s. Ratios use the delta method,
    covariates CUPED (Deng, Xu, Kohavi and Walker, 2013), and strata the weights of Mantel and
    Haenszel (1959).

    Args:
        control, treatment: The arms' aggregates, whose shapes broadcast.
        alpha, alternative, margin, method: As in `t_test`.
        stratified: Whether the last axis holds strata, to compare within and then combine.

    A ramp-up with no effect, where the second week converts better in both arms:

    >>> control = Aggregates.of_counts([900, 700], [9000, 5000])
    >>> treatment = Aggregates.of_counts([100, 700], [1000, 5000])
    >>> print(f"{compare(control.sum(0), treatment.sum(0)).lift:.3f}")
    0.167
    >>> print(f"{compare(control, treatment, stratified=True).p_value:.3f}")
    1.000
    """
    require_hypothesis(alpha, alternative, margin)
    require_choice("method", method, TTestMethod)
    if stratified and control.n.shape[-1] == treatment.n.shape[-1] == 1:
        control, treatment, stratified = control[..., 0], treatment[..., 0], False
    if control.binary and treatment.binary and len(control.means) == 1 and not stratified:
        rates = Rates(
            *np.broadcast_arrays(_rate(control), _rate(treatment), control.n, treatment.n)
        )
        return ZTest(rates, alpha, alternative, margin, "auto" if method == "auto" else "score")
    return TTest(Estimates.of(control, treatment, stratified), alpha, alternative, margin, method)


@quietly
def _rate(arm: Aggregates) -> Floats:
    """From whole successes, so that merging leaves no rounding error in a rate of 0 or 1."""
    rate: Floats = np.abs(np.rint(arm.means["value"] * arm.n)) / arm.n
    return rate
