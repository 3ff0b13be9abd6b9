"""How an experiment will be analysed, and the single test that has the same power."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import scipy

from xlfuncs.core import normal
from xlfuncs.core.alternative import Alternative, tails
from xlfuncs.core.arrays import Truths, Values
from xlfuncs.core.checks import require_choice
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.sequential import Spending
from xlfuncs.core.experiments.sequential_planning import power_over_looks, single_look_power

MAX_ARMS = 1_000


class SingleTest(NamedTuple):
    """One comparison of two arms at one look. Searches pass its fields element by element."""

    level: Values  # the chance of a false positive on one side
    far_side: Values  # 1 where a rejection in the other direction counts, and otherwise 0
    variance_factor: Values  # against the same number of independent users, unadjusted
    cluster_size: Values

    @property
    def z(self) -> Values:
        return -normal.quantile(self.level)

    def degrees_of_freedom(self, n_control: Values, n_treatment: Values) -> Values:
        return (n_control + n_treatment) / self.cluster_size - 2

    def has_enough_clusters(self, n_control: Values, n_treatment: Values) -> Truths:
        fewest = np.minimum(n_control, n_treatment) / self.cluster_size
        return cast(Truths, (self.cluster_size == 1) | (fewest >= 2))

    def z_power(self, shift: Values, critical: Values) -> Values:
        """For a normal statistic with the mean `shift` and a standard deviation of 1."""
        return normal.cdf(shift - critical) + self.far_side * normal.cdf(-shift - critical)

    def t_power(self, shift: Values, critical: Values, df: Values) -> Values:
        """For a noncentral t statistic."""
        near, far = (_noncentral_cdf(df, each, -critical) for each in (-shift, shift))
        return near + self.far_side * far

    def critical_t(self, df: Values) -> Values:
        return cast(Values, -scipy.special.stdtrit(df, self.level))


@dataclass(frozen=True)
class AnalysisPlan:
    """What the analysis will do beyond one test of two arms of independent users.

    Args:
        arms: The number of arms, with the control. Each treatment is compared with the control at
            alpha / (arms - 1), which is Bonferroni's rule and the first step of Holm's.
        looks: The number of equally spaced looks, with the last, against Lan-DeMets boundaries.
        spending: How those boundaries spread alpha over the looks.
        variance_reduction: The share of the variance that covariates remove: their R².
        cluster_size: The mean number of users in a cluster, if whole clusters are randomized.
        icc: The intraclass correlation, between two users of one cluster.
        cluster_cv: The standard deviation of the clusters' sizes over their mean.

    The design effect of clusters is 1 + ((1 + cluster_cv²) · cluster_size - 1) · icc (Eldridge,
    Ashby and Kerry, 2006), and the degrees of freedom count clusters.

    >>> float(AnalysisPlan(cluster_size=21, icc=0.05).design_effect)
    2.0
    """

    arms: Values = 2.0
    looks: Values = 1.0
    spending: Spending = "obrien-fleming"
    variance_reduction: Values = 0.0
    cluster_size: Values = 1.0
    icc: Values = 0.0
    cluster_cv: Values = 0.0

    def __post_init__(self) -> None:
        require_choice("spending", self.spending, Spending)
        require(
            (self.arms >= 2) & (self.arms <= MAX_ARMS) & (self.arms % 1 == 0),
            f"arms must be a whole number from 2 to {MAX_ARMS:,}; count the control as one.",
        )
        require(
            (self.variance_reduction >= 0) & (self.variance_reduction < 1),
            "variance_reduction must be at least 0 and below 1; enter 30% as 0.3.",
        )
        require(
            (self.cluster_size >= 1) & (self.cluster_size < np.inf),
            "cluster_size must be 1 or more; enter the mean number of users in a cluster.",
        )
        require((self.icc >= 0) & (self.icc <= 1), "icc must be from 0 to 1; enter 5% as 0.05.")
        require(
            (self.cluster_cv >= 0) & (self.cluster_cv <= 100),
            "cluster_cv must be from 0 to 100; enter the sd of the cluster sizes over their mean.",
        )
        require(
            (self.cluster_size > 1) | (self.icc + self.cluster_cv == 0),
            "icc and cluster_cv need a cluster_size above 1; enter the users in a cluster.",
        )

    @property
    def design_effect(self) -> Values:
        return 1 + ((1 + self.cluster_cv**2) * self.cluster_size - 1) * self.icc

    def single_test(self, alpha: Values, alternative: Alternative) -> SingleTest:
        """With several looks, `overall_power` adds the far side."""
        return SingleTest(
            level=alpha / (self.arms - 1) / tails(alternative),
            far_side=(tails(alternative) - 1.0) * (self.looks == 1),
            variance_factor=self.design_effect * (1 - self.variance_reduction),
            cluster_size=self.cluster_size,
        )

    def overall_power(self, single: Values, alpha: Values, alternative: Alternative) -> Values:
        """The power over all the looks, given that of the single test."""
        level = alpha / (self.arms - 1)
        return power_over_looks(single, self.looks, level, self.spending, alternative)

    def single_power(self, overall: Values, alpha: Values, alternative: Alternative) -> Values:
        """The power that the single test needs, for this power over all the looks."""
        require(
            (overall > alpha) & (overall < 1),
            "power must be between alpha and 1; enter 80% as 0.8.",
        )
        level = alpha / (self.arms - 1)
        return single_look_power(overall, self.looks, level, self.spending, alternative)


ONE_TEST = AnalysisPlan()


def _noncentral_cdf(df: Values, shift: Values, t: Values) -> Values:
    chance = scipy.special.nctdtr(df, shift, t)
    # scipy gives NaN far out in either tail, where the answer is 0 or 1.
    return np.where(np.isnan(chance), shift < t, chance)[()]
