"""Permutation tests of the difference between two arms."""

import math
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.alternative import Alternative
from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.checks import require_choice
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.ttest import t_test
from xlfuncs.core.resampling.arrangements import MAX_ARRANGEMENTS, Arrangements
from xlfuncs.core.resampling.batches import (
    DEFAULT_RESAMPLES,
    check_resamples,
    check_work,
    in_batches,
    most_resamples,
)
from xlfuncs.core.resampling.binary_data import NEGLIGIBLE, binary_contrasts
from xlfuncs.core.resampling.contrasts import PermutationStatistic, contrast_of
from xlfuncs.core.resampling.observations import Observations, PermutationDesign
from xlfuncs.core.resampling.random_stream import RandomStream
from xlfuncs.core.resampling.samples import Labelled, is_binary, samples_of

PermutationMethod: TypeAlias = Literal["auto", "exact", "random"]

# Counts of ones differ by whole numbers, so anything this small is rounding.
_COUNT_TOLERANCE = 1e-7
# From this size on, reshuffling holds its level even if the smaller arm varies much more.
_LARGE_ARM = 100


@dataclass(frozen=True)
class PermutationResult:
    """`resamples` is the number of arrangements tried: 0 where a formula made that needless."""

    difference: float
    p_value: float
    mc_error: float
    resamples: int
    method: Literal["exact", "random", "t-test"]

    @classmethod
    def sampled(cls, difference: float, hits: int, resamples: int, tails: int) -> Self:
        # The observed arrangement counts as one more, so p is never 0 and the test keeps its level.
        p = (hits + 1) / (resamples + 1)
        error = tails * math.sqrt(p * (1 - p) / resamples)
        return cls(difference, min(tails * p, 1.0), error, resamples, "random")


@np.errstate(all="ignore")
def permutation_test(
    control: ArrayLike | Labelled,
    treatment: ArrayLike | Labelled,
    statistic: PermutationStatistic = "t",
    *,
    alternative: Alternative = "two-sided",
    design: PermutationDesign = "independent",
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    method: PermutationMethod = "auto",
) -> PermutationResult:
    """Test the difference between two arms by assigning their values to the arms again.

    A one-sided p-value is the share of arrangements whose statistic is at least as extreme as the
    observed one. A two-sided p-value is twice the smaller of the two, and at most 1.

    Args:
        control: The control's values; `Labelled` for the stratified and cluster designs.
        treatment: The treatment's values, likewise.
        statistic: Welch's t, or the difference in means or medians.
        alternative: The direction that the test looks in.
        design: What is permuted: rows, the halves of pairs, rows within strata, or clusters.
        resamples: How many arrangements to sample.
        seed: The same seed gives the same result.
        method: "exact" lists every arrangement, and "auto" does where that costs no more. Where
            "auto" samples t on a small arm that varies more, p is at least that of `t_test`.

    Sources: Janssen (Statistics & Probability Letters, 1997) and Chung and Romano (Annals of
    Statistics, 2013) for the t statistic; Phipson and Smyth (2010) for the sampled p-value.

    >>> result = permutation_test([1, 2, 3, 4], [5, 6, 7, 9])
    >>> result.difference, round(result.p_value, 4), result.method
    (4.25, 0.0286, 'exact')
    """
    require_choice("statistic", statistic, PermutationStatistic)
    require_choice("alternative", alternative, Alternative)
    require_choice("design", design, PermutationDesign)
    require_choice("method", method, PermutationMethod)
    check_resamples(resamples, seed)
    first, second = samples_of(design, 1, control=control, treatment=treatment)
    rows = Observations.of(first, second, design)
    if statistic == "t":
        require(
            all(np.ptp(rows.units[arm]) for arm in (rows.treated, ~rows.treated)),
            f'statistic "t" needs two {"clusters" if design == "cluster" else "values"} in each '
            'arm; add more, or choose "mean".',
        )
    difference = rows.difference(statistic == "median")

    arrangements = Arrangements.of(rows)
    sides: tuple[Alternative, ...] = (alternative,)
    # In a symmetric design the two tails are equal, and counting both halves the sampling variance.
    if alternative == "two-sided" and not arrangements.symmetric:
        sides = ("less", "greater")

    if design != "cluster" and is_binary(rows.values):
        values, chances, observed = binary_contrasts(statistic, rows)
        tail = min(chances[_as_extreme(values, observed, s, _COUNT_TOLERANCE)].sum() for s in sides)
        p = min(max(float(tail / chances.sum()), NEGLIGIBLE), 1.0)
        if method != "random":
            return PermutationResult(difference, min(len(sides) * p, 1.0), 0.0, 0, "exact")
        # Each sampled arrangement would be a hit with just that chance.
        hits = int(RandomStream(seed).binomial(np.array(resamples), p))
        return PermutationResult.sampled(difference, hits, resamples, len(sides))

    contrast = contrast_of(statistic, rows, arrangements)
    cost = arrangements.cost + contrast.cost
    exact = method == "exact" or (method == "auto" and arrangements.count <= resamples)
    if exact:
        resamples, most = arrangements.count, min(MAX_ARRANGEMENTS, most_resamples(cost))
        require(
            resamples <= most,
            f'method "exact" lists at most {most:,} arrangements of these data; choose "auto".',
        )
    check_work(resamples, cost)
    observed = contrast.of(arrangements.observed())[0]

    def count_hits(batch: range) -> Floats:
        masks = arrangements.listed(batch) if exact else arrangements.sample(seed, batch)
        null = contrast.of(masks)
        counts = [_as_extreme(null, observed, side, contrast.tolerance).sum() for side in sides]
        return np.array(counts, float)[:, None]

    hits = int(in_batches(count_hits, resamples, arrangements.batch, cost).sum(axis=1).min())
    if exact:
        p = min(len(sides) * hits / resamples, 1.0)
        return PermutationResult(difference, p, 0.0, resamples, "exact")
    result = PermutationResult.sampled(difference, hits, resamples, len(sides))
    is_default = (method, statistic, design) == ("auto", "t", "independent")
    arms = rows.values[~rows.treated], rows.values[rows.treated]
    return _checked_by_t_test(result, *arms, alternative) if is_default else result


def _checked_by_t_test(
    result: PermutationResult, control: Floats, treatment: Floats, alternative: Alternative
) -> PermutationResult:
    if _small_arm_varies_more(*sorted((control, treatment), key=len)):
        p = float(t_test(control, treatment, alternative=alternative).p_value)
        if p > result.p_value:
            return PermutationResult(result.difference, p, 0.0, result.resamples, "t-test")
    return result


def _small_arm_varies_more(small: Floats, large: Floats) -> bool:
    """Reshuffling then spreads that arm's wide values over both, and finds too many differences."""
    unequal = len(small) < _LARGE_ARM and 2 * len(small) <= len(large)
    return unequal and bool(small.var(ddof=1) > 2 * large.var(ddof=1))


def _as_extreme(values: Floats, observed: float, alternative: str, tolerance: float) -> Bools:
    if alternative == "two-sided":
        return np.abs(values) >= abs(observed) - tolerance
    if alternative == "greater":
        return values >= observed - tolerance
    return values <= observed + tolerance
