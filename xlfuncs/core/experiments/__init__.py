"""Planning and reading experiments."""

from xlfuncs.core.alternative import Alternative
from xlfuncs.core.experiments.aggregates import Aggregates
from xlfuncs.core.experiments.comparison import Comparison
from xlfuncs.core.experiments.decision import decide
from xlfuncs.core.experiments.experiment import Experiment, Metric, MetricTotals
from xlfuncs.core.experiments.flags import Flag
from xlfuncs.core.experiments.heterogeneity import segments_differ
from xlfuncs.core.experiments.mean_planning import minimum_effect_mean, power_mean, sample_size_mean
from xlfuncs.core.experiments.monitoring import Monitoring, always_valid_level, schedule
from xlfuncs.core.experiments.planning import AnalysisPlan
from xlfuncs.core.experiments.posterior import Posterior, posterior
from xlfuncs.core.experiments.proportion import Proportion, ProportionMethod, proportion_ci
from xlfuncs.core.experiments.rate_planning import (
    PlanningMethod,
    PowerMethod,
    minimum_effect,
    power,
    sample_size,
)
from xlfuncs.core.experiments.readout import FamilyAdjustment, analyze, read_out
from xlfuncs.core.experiments.readout_table import Readout
from xlfuncs.core.experiments.rule import Goal, apply_rule
from xlfuncs.core.experiments.sequential import (
    Boundaries,
    PeekingRule,
    Spending,
    boundaries,
    peeking_rate,
)
from xlfuncs.core.experiments.split_change import split_change
from xlfuncs.core.experiments.srm import SampleRatio, sample_ratio
from xlfuncs.core.experiments.ttest import TTest, TTestMethod, t_test, t_test_from_stats
from xlfuncs.core.experiments.two_arms import compare
from xlfuncs.core.experiments.verdict import judge
from xlfuncs.core.experiments.ztest import ZTest, ZTestMethod, z_test

__all__ = [
    "Aggregates",
    "Alternative",
    "AnalysisPlan",
    "Boundaries",
    "Comparison",
    "Experiment",
    "FamilyAdjustment",
    "Flag",
    "Goal",
    "Metric",
    "MetricTotals",
    "Monitoring",
    "PeekingRule",
    "PlanningMethod",
    "Posterior",
    "PowerMethod",
    "Proportion",
    "ProportionMethod",
    "Readout",
    "SampleRatio",
    "Spending",
    "TTest",
    "TTestMethod",
    "ZTest",
    "ZTestMethod",
    "always_valid_level",
    "analyze",
    "apply_rule",
    "boundaries",
    "compare",
    "decide",
    "judge",
    "minimum_effect",
    "minimum_effect_mean",
    "peeking_rate",
    "posterior",
    "power",
    "power_mean",
    "proportion_ci",
    "read_out",
    "sample_ratio",
    "sample_size",
    "sample_size_mean",
    "schedule",
    "segments_differ",
    "split_change",
    "t_test",
    "t_test_from_stats",
    "z_test",
]
