"""The power of a test with several looks, against that of a single look at the same full size.

Both follow from the drift, which is the mean of the z statistic at the full size (Jennison and
Turnbull, Group Sequential Methods with Applications to Clinical Trials, 2000). A single look's
power here counts only rejections in the effect's own direction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from xlfuncs.core import normal
from xlfuncs.core.alternative import Alternative, critical_z, tails
from xlfuncs.core.arrays import Floats, Values
from xlfuncs.core.elementwise import find_root
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.crossing import Paths
from xlfuncs.core.experiments.sequential import Spending, boundaries

MAX_PLANNED_LOOKS = 400
# Over the different designs of one call. Each takes several integrations.
MAX_LOOKS_IN_ALL = 3_000
# A boundary this far below the statistic's mean is crossed in all but one test of 10^8.
_CERTAIN = -5.7


@dataclass(frozen=True)
class _GroupSequentialTest:
    bounds: Floats
    z: float  # the critical value of a single look
    sides: int

    def power(self, single: float) -> float:
        drift = self.z + float(normal.quantile(min(max(single, 1e-300), 1 - 1e-16)))
        return self._power_at(drift)

    def single_power(self, power: float) -> float:
        target = float(normal.quantile(power))

        def excess(drift: Values) -> Values:
            return normal.quantile(self._power_at(float(drift))) - target

        highest = self.bounds[-1] + target + 1
        drift = find_root(excess, (), (0.0, highest), (self.z + self.bounds[-1]) / 2 + target, 1.0)
        return float(normal.cdf(drift - self.z))

    def _power_at(self, drift: float) -> float:
        """A path that crosses on both sides counts twice, which adds under 0.0001 at alpha 0.05."""
        return min(1.0, sum(map(self._chance_of_crossing, (drift, -drift)[: self.sides])))

    def _chance_of_crossing(self, drift: float) -> float:
        """A drift is the same as no drift, with each boundary lowered by the statistic's mean."""
        fractions = np.arange(1, len(self.bounds) + 1) / len(self.bounds)
        paths, chance = Paths(fractions, two_sided=False), 0.0
        # Beyond 12, a boundary is never reached, and would only widen the integration's grid.
        for bound in np.minimum(self.bounds - drift * np.sqrt(fractions), 12).tolist():
            if bound < _CERTAIN:
                return 1.0
            chance += float(np.exp(paths.log_crossing(bound)))
            paths.pass_look(bound)
        return chance


@lru_cache(maxsize=256)
def _test(looks: float, alpha: float, spending: Spending, sides: int) -> _GroupSequentialTest:
    alternative: Alternative = "two-sided" if sides == 2 else "greater"
    bounds = boundaries(looks, alpha, spending, alternative).z
    return _GroupSequentialTest(bounds, float(critical_z(alpha, alternative)), sides)


def power_over_looks(
    single: Values, looks: Values, alpha: Values, spending: Spending, alternative: Alternative
) -> Values:
    """The chance of crossing a boundary at any look, where a single look has the power `single`."""
    return _convert(_GroupSequentialTest.power, single, looks, alpha, spending, alternative)


def single_look_power(
    power: Values, looks: Values, alpha: Values, spending: Spending, alternative: Alternative
) -> Values:
    """The inverse of `power_over_looks`."""
    return _convert(_GroupSequentialTest.single_power, power, looks, alpha, spending, alternative)


def _convert(
    convert: Callable[[_GroupSequentialTest, float], float],
    power: Values,
    looks: Values,
    alpha: Values,
    spending: Spending,
    alternative: Alternative,
) -> Values:
    require(
        (looks >= 1) & (looks <= MAX_PLANNED_LOOKS) & (looks % 1 == 0),
        f"looks must be a whole number from 1 to {MAX_PLANNED_LOOKS}; count the last look too.",
    )
    if not np.any(looks > 1):
        return power
    require(
        (looks == 1) | (alpha >= 1e-9),
        "alpha is below 10^-9 for each treatment, the limit with repeated looks; raise it.",
    )
    elements = np.stack(np.broadcast_arrays(power, looks, alpha), axis=-1)
    converted, repeated = elements[..., 0].copy(), elements[..., 1] > 1
    designs, members = np.unique(elements[repeated], axis=0, return_inverse=True)
    require(
        designs[:, 1].sum() <= MAX_LOOKS_IN_ALL,
        f"These designs have over {MAX_LOOKS_IN_ALL:,} looks in all, the limit; pass fewer.",
    )
    found = [
        convert(_test(count, level, spending, tails(alternative)), each)
        for each, count, level in designs.tolist()
    ]
    converted[repeated] = np.array(found)[members.ravel()]
    return converted[()]
