"""The significance level of each look at a running experiment, for any number of looks."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

import numpy as np
import scipy
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.checks import require_alpha, require_choice
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.sequential import MAX_LOOKS, MIN_ALPHA, Spending, boundaries

Monitoring: TypeAlias = Literal["obrien-fleming", "pocock", "always-valid", "once"]

# The always-valid interval is narrowest at this many times the first look's size. Tuning it to
# the latest look would void its guarantee, and a fixed number of users suits one site only.
_TIGHTEST_AT = 10
# The plan has spent all of alpha, so the looks after it add to the error rate. With this share of
# alpha they add under 0.2 points to a tail's 2.5%, and with all of it up to 1 point.
_OVERRUN_SHARE = 0.2


def always_valid_level(users: ArrayLike, alpha: float, tightest_at: float) -> Floats:
    """The level at which to test, so that the chance of ever finding a false effect is alpha.

    An ordinary two-sided interval at this level is the asymptotic confidence sequence of
    Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas (2024), which is Robbins's (1970) normal
    mixture boundary.

    Args:
        users: The sample's size at each look.
        alpha: The two-sided error rate over all looks, however many there are.
        tightest_at: The size at which the interval is about as narrow as it can be. Choose it
            without seeing the results.

    >>> always_valid_level([1_000, 10_000, 100_000], 0.05, 10_000).round(4).tolist()
    [0.0001, 0.0024, 0.0012]
    """
    require_alpha(alpha)
    require(tightest_at > 0, "tightest_at must be above 0; enter a number of users.")
    evidence = -2 * np.log(alpha)
    information = np.asarray(users, dtype=float) / tightest_at * (evidence + np.log1p(evidence))
    with np.errstate(divide="ignore"):
        z = np.sqrt((1 + 1 / information) * (np.log1p(information) + evidence))
    levels: Floats = 2 * scipy.special.ndtr(-z)
    return levels


@dataclass(frozen=True)
class Schedule:
    """The looks taken so far, and how they share an error rate. Make one with `schedule`."""

    users: Floats
    planned: float | None
    monitoring: Monitoring

    @cached_property
    def ended(self) -> Bools:
        """For each look, whether no more users are to come."""
        if self.planned is None:
            return np.full(len(self.users), self.monitoring == "once")
        return self.users >= self.planned

    @cached_property
    def decisive(self) -> Bools:
        """For each look, whether its result may be acted on."""
        return self.ended | (self.monitoring != "once")

    @cached_property
    def overrun(self) -> Bools:
        """The looks after the one that reached the plan, which spent the last of alpha."""
        spends = self.monitoring not in ("once", "always-valid")
        return np.asarray(np.append(False, self.ended[:-1]) & spends)

    def levels(self, alpha: float) -> Floats:
        """The two-sided level of each look. A look in the overrun has that of the planned end."""
        if self.monitoring == "once":
            return np.full(len(self.users), alpha)
        if self.monitoring == "always-valid" or self.planned is None:
            return self.always_valid_levels(alpha)
        fractions = self.users / self.planned
        # A look just short of the plan must leave room for the last.
        fractions = np.where(self.ended, fractions, fractions.clip(max=1 - 1 / MAX_LOOKS))
        counted = _counted_looks(fractions, self.overrun)
        spent = _spent_levels(tuple(fractions[counted]), max(alpha, MIN_ALPHA), self.monitoring)
        levels: Floats = np.append(MIN_ALPHA, spent)[counted.cumsum()]
        return levels.clip(min=MIN_ALPHA)

    def always_valid_levels(self, alpha: float) -> Floats:
        first = self.users[self.users > 0][0]
        alpha = alpha * _OVERRUN_SHARE if self.overrun.any() else alpha
        return always_valid_level(self.users, alpha, _TIGHTEST_AT * first).clip(min=MIN_ALPHA)


def schedule(
    users: ArrayLike, planned: float | None = None, monitoring: Monitoring | None = None
) -> Schedule:
    """How a series of looks shares an error rate.

    With a planned size it is spent by Lan and DeMets's (1983) method. Without one, every look is
    always valid. A look's level depends on no later look.

    Args:
        users: The users so far in all arms, at each look.
        planned: The users at which the experiment was planned to end.
        monitoring: The spending function, O'Brien-Fleming's by default; "always-valid" even with
            a plan; or "once", for an experiment that is judged only at its end.

    >>> schedule([2_000, 4_000], planned=4_000).levels(0.05).round(4).tolist()
    [0.0031, 0.049]
    """
    sizes = np.asarray(users, dtype=float).ravel()
    require(
        len(sizes) > 0 and sizes[-1] > 0 and (np.diff(sizes, prepend=0) >= 0).all(),
        "The users at each look cannot fall or all be 0; enter the number so far at each.",
    )
    require(planned is None or planned >= 1, "planned must be 1 or more; enter a number of users.")
    monitoring = monitoring or "obrien-fleming"
    require_choice("monitoring", monitoring, Monitoring)
    if planned is None and monitoring != "once":
        monitoring = "always-valid"
    return Schedule(sizes, planned, monitoring)


def _counted_looks(fractions: Floats, overrun: Bools) -> Bools:
    """A look that adds under a thousandth of the plan shares the level of the one before it."""
    counted, last = np.zeros(len(fractions), dtype=bool), 0.0
    for look, fraction in enumerate(fractions[~overrun].tolist()):
        if fraction >= 1 or fraction - last >= 1 / MAX_LOOKS:
            counted[look], last = True, fraction
    return counted


@lru_cache(maxsize=32)
def _spent_levels(fractions: tuple[float, ...], alpha: float, spending: Spending) -> Floats:
    if not fractions:
        return np.empty(0)
    # Far past the plan, the last look is all but independent of the others.
    sizes = np.minimum(fractions, 10)
    return boundaries(sizes, alpha, spending, planned=1).p_threshold[: len(fractions)]
