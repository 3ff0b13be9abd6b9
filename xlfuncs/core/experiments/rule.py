"""The one decision rule: from every metric's intervals to a verdict on each arm.

Arrays end in the axes (look, treatment). Any axes before those are separate experiments.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from xlfuncs.core.arrays import Bools, Ints, Truths, Values
from xlfuncs.core.checks import require_alpha, require_choice
from xlfuncs.core.errors import InputError, require
from xlfuncs.core.experiments.comparison import Comparison, quietly
from xlfuncs.core.experiments.monitoring import Schedule

Role: TypeAlias = Literal["primary", "guardrail", "secondary"]
Reading: TypeAlias = Literal[
    "better",
    "worse",
    "non_inferior",
    "moved",
    "unclear",
    "breached",
    "cleared",
    "not_cleared",
    "no_harm",
    "possible_harm",
    "no_result",
]
# The experiment's verdict is the first of these that any arm has, unless a guardrail is breached.
Verdict: TypeAlias = Literal[
    "ship", "runner_up", "hold", "keep_running", "iterate", "inconclusive", "withheld", "stop"
]
Words: TypeAlias = NDArray[np.str_]

_VERDICTS = np.array(get_args(Verdict))
# A gain that misses its threshold only by rounding, as 0.3 - 0.1 misses 0.2, has met it.
NEARLY = 1 - 1e-12


@dataclass(frozen=True)
class Goal:
    """What a metric must do.

    `limit` is the primary metric's smallest worthwhile gain, or the most harm that a guardrail may
    take. A `margin` makes the primary metric a test of non-inferiority: it is the largest
    acceptable loss. Both are shares of the control's value, or differences if `absolute`.
    Where nobody has said which way is better, a guardrail must not move either way.
    """

    role: Role = "secondary"
    lower_is_better: bool | None = False
    limit: float = 0.0
    margin: float = 0.0
    absolute: bool = False

    def __post_init__(self) -> None:
        require_choice("role", self.role, Role)
        require(
            self.limit >= 0 and self.margin >= 0,
            "A limit or margin cannot be negative; enter its size, and say which way is better.",
        )
        require(
            not self.margin or (self.role == "primary" and not self.limit),
            "A margin is for a primary metric with no limit; clear one of the two.",
        )
        require(
            self.lower_is_better is not None or (self.role != "primary" and not self.limit),
            "A primary metric, or one with a limit, needs a direction; say which way is better.",
        )

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1


@dataclass(frozen=True)
class Decision:
    """The lists have an entry for each metric. The last three fields have no axis of arms."""

    tests: list[Comparison]  # each at the levels that it was judged at
    readings: list[Words]
    arms: Words
    verdict: Words
    arm: Ints  # the treatment that the verdict is about
    breached: Bools


@quietly
def apply_rule(
    goals: Sequence[Goal],
    tests: Sequence[Comparison],
    looks: Schedule,
    alpha: float = 0.05,
    withheld: Truths = False,
    outside_breach: bool = False,
) -> Decision:
    """Decide an experiment at each of its looks.

    The metrics of each role are a family, whose comparisons share `alpha` equally (Bonferroni) and
    spend it over the looks. So a false win, a false loss and a false breach each have a chance of
    at most alpha / 2, and no secondary metric can change the verdict. For the roles, see
    Schultzberg, Ankargren and Frånberg (2024), "Risk-aware product decisions in A/B tests with
    multiple metrics".

    Args:
        goals: What each metric must do. Exactly one is primary.
        tests: Each metric's comparisons with the control, at any level.
        looks: The looks so far.
        alpha: Each family's two-sided error rate.
        withheld: For each look, whether a check has put the whole experiment in doubt.
        outside_breach: Whether a guardrail that is not among the metrics is breached.

    >>> from xlfuncs.core.experiments import schedule, z_test
    >>> conversion = z_test(4_800, 40_000, np.array([[5_160, 5_100]]), 40_000)
    >>> decision = apply_rule([Goal("primary")], [conversion], schedule([120_000], None, "once"))
    >>> decision.arms.tolist()
    [['ship', 'runner_up']]
    """
    require_alpha(alpha)
    family = Counter(goal.role for goal in goals)
    if family["primary"] != 1:
        raise InputError("Exactly one metric must be primary; check the roles.")
    treatments = np.shape(tests[0].difference)[-1]
    judged, readings = [], []
    for goal, test in zip(goals, tests, strict=True):
        own_alpha = alpha / (family[goal.role] * treatments)
        judged.append(_at_its_levels(goal, test, looks, own_alpha))
        readings.append(read(goal, judged[-1]))
        if goal.role == "guardrail" and not goal.limit:
            readings[-1] = _without_a_limit(goal, judged[-1], readings[-1], looks, own_alpha)
        if goal.role == "primary":
            primary, reading = goal, readings[-1]
            gain = goal.sign * np.asarray(test.difference)
            size = goal.sign * np.asarray(test.difference if goal.absolute else test.lift)

    breached = uncleared = np.zeros(reading.shape, dtype=bool)
    for goal, each in zip(goals, readings, strict=True):
        if goal.role == "guardrail":
            breached = breached | (each == "breached")
            uncleared = uncleared | ~np.isin(each, ("cleared", "no_harm"))
    withheld = np.broadcast_to(withheld, reading.shape[:-1])
    breached = (breached & looks.decisive[:, None] | outside_breach) & ~withheld[..., None]
    any_breached = np.asarray(breached.any(axis=-1))
    wins = np.isin(reading, ("better", "non_inferior"))
    # Over a control of 0 there is no lift, and any gain is worthwhile.
    small = (size < primary.limit * NEARLY) & (not primary.margin)
    arms = _first_of(
        (withheld[..., None], "withheld"),
        (breached, "stop"),
        (~looks.decisive[:, None], "keep_running"),
        (reading == "worse", "stop"),
        (reading == "no_result", "withheld"),
        (~wins & looks.ended[:, None], "inconclusive"),
        (~wins, "keep_running"),
        (small, "iterate"),
        (uncleared | any_breached[..., None], "hold"),
        otherwise="ship",
    )
    rank = np.argmax(arms[..., None] == _VERDICTS, axis=-1)
    leads = np.where(any_breached[..., None], breached, rank == rank.min(axis=-1, keepdims=True))
    arm = np.where(leads, np.nan_to_num(gain, nan=np.finfo(float).min), -np.inf).argmax(axis=-1)
    arms = np.where((arms == "ship") & (np.arange(treatments) != arm[..., None]), "runner_up", arms)
    verdict = np.take_along_axis(arms, arm[..., None], axis=-1)[..., 0]
    return Decision(judged, readings, arms, verdict, arm, any_breached)


@quietly
def read(goal: Goal, test: Comparison) -> Words:
    """What each of a metric's intervals says about its goal."""
    low, high = _gains(goal, test.ci_low, test.ci_high)
    untested = np.isnan(low) | np.isnan(high), "no_result"
    if goal.lower_is_better is None:
        still = "not_cleared" if goal.role == "guardrail" else "unclear"
        return _first_of(untested, ((low > 0) | (high < 0), "moved"), otherwise=still)
    if goal.role != "guardrail" and not goal.margin:
        return _first_of(untested, (low > 0, "better"), (high < 0, "worse"), otherwise="unclear")
    if goal.role == "guardrail" and not goal.limit:
        return _first_of(
            untested, (high < 0, "breached"), (low >= 0, "no_harm"), otherwise="not_cleared"
        )
    least, most = (low, high) if goal.absolute else _gains(goal, test.lift_low, test.lift_high)
    if goal.margin:
        return _first_of(
            untested,
            (low > 0, "better"),
            (least > -goal.margin, "non_inferior"),
            (most < -goal.margin, "worse"),
            otherwise="unclear",
        )
    size = goal.sign * (test.difference if goal.absolute else test.lift)
    return _first_of(
        untested,
        # Written so that harm to a control of 0, which has no lift, is past any limit.
        ((high < 0) & ~np.asarray(size >= -goal.limit), "breached"),
        ((least >= -goal.limit) | (low >= 0), "cleared"),
        otherwise="not_cleared",
    )


def _at_its_levels(goal: Goal, test: Comparison, looks: Schedule, alpha: float) -> Comparison:
    test = test.at(alpha=looks.levels(alpha)[:, None])
    if not looks.overrun.any():
        return test
    # The planned end spent the last of alpha, so what was open then needs always-valid evidence.
    at_end = read(goal, test)[..., [looks.ended.argmax()], :]
    still_open = (
        np.isin(at_end, ("unclear", "not_cleared", "no_harm", "no_result")) & looks.overrun[:, None]
    )
    return test.at(
        alpha=np.where(still_open, looks.always_valid_levels(alpha)[:, None], test.alpha)
    )


def _without_a_limit(
    goal: Goal, test: Comparison, reading: Words, looks: Schedule, alpha: float
) -> Words:
    """The reading of a guardrail for which nobody has said how much harm is acceptable.

    A small sample is never significantly worse, so that alone clears nothing. The guardrail passes
    only at the end, if an ordinary one-sided test finds no harm and its interval is of some use.
    """
    wrong_way = goal.lower_is_better is None or goal.sign * test.difference < 0
    not_doubled, not_halved = test.lift_high < 1, test.lift_low > -0.5
    is_bounded = {True: not_doubled, False: not_halved, None: not_doubled & not_halved}
    if_open = _first_of(
        ((test.p_value / 2 < alpha) & wrong_way, "possible_harm"),
        (looks.ended[:, None] & is_bounded[goal.lower_is_better], "no_harm"),
        otherwise="not_cleared",
    )
    return np.where(reading == "not_cleared", if_open, reading)


def _gains(goal: Goal, low: Values, high: Values) -> tuple[Values, Values]:
    return (-high, -low) if goal.lower_is_better else (low, high)


def _first_of(*cases: tuple[Truths, str], otherwise: str) -> Words:
    conditions, words = zip(*cases, strict=True)
    chosen: Words = np.select(np.broadcast_arrays(*conditions), words, otherwise)
    return chosen
