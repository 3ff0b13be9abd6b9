"""Shapley values: each factor's effect, averaged over every order of changing the factors."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.decomposition.inputs import Names
from xlfuncs.core.decomposition.noise import zero_noise
from xlfuncs.core.decomposition.segmented_model import (
    MAX_WORK,
    SegmentedModel,
    batches,
    factor_blocks,
    require_factors,
    subsets,
)
from xlfuncs.core.decomposition.table import Change, Decomposition, factor_values
from xlfuncs.core.errors import require
from xlfuncs.core.expressions.model import Model

MAX_EXACT_FACTORS = 20
# Random orders, each also run backwards. A large model gets fewer, down to the minimum.
SAMPLED_ORDERS = 4096
MIN_SAMPLED_ORDERS = 128


@np.errstate(all="ignore")
def shapley(
    base: ArrayLike,
    current: ArrayLike,
    names: Names = None,
    model: str | None = None,
    *,
    seed: int = 0,
) -> Decomposition:
    """Split the change in a formula into its factors' Shapley values.

    Args:
        base, current: A value for each factor, or a block with a row per segment and a column per
            factor. The metric of a block is the sum over its rows.
        names: The factors' names.
        model: The metric as a formula of the names, written as in Excel. Their product by default.
        seed: For the random orders, which are used when over 20 factors change.

    References:
        Shapley (1953), "A value for n-person games", Contributions to the Theory of Games II.
        Das Gupta (1993), Standardization and Decomposition of Rates: A User's Manual.

    Example:
        >>> found = shapley([100, 10, 6], [120, 11, 7.5], ["Q", "P", "C"], "Q*(P-C)")
        >>> found.contribution.round(2).tolist()
        [75.0, 110.0, -165.0]
    """
    if model is not None:
        return shapley_of_model(SegmentedModel(base, current, names, model), seed)
    before, after = factor_blocks(base, current, names)
    require_factors(before.shape[1])
    change = Change.of_sums(before.prod(axis=1), after.prod(axis=1))
    values = factor_values(before), factor_values(after)
    return Decomposition(names, *values, _of_product(before.T, after.T), change)


def shapley_of_model(metric: SegmentedModel, seed: int = 0) -> Decomposition:
    # In the model's order, so that a sample does not depend on the order of the rows.
    used = np.array(metric.model.used, dtype=np.intp)
    moving = used[(metric.base != metric.current).any(axis=0)[used]]
    many = metric.factors > MAX_EXACT_FACTORS
    if product := _as_product(metric):
        return metric.table(_of_product(*product)[:-1])
    contribution, std_error = np.zeros((2, metric.factors))
    if len(moving) > MAX_EXACT_FACTORS:
        contribution[moving], std_error[moving] = _sampled(metric, moving, seed)
    else:
        contribution[moving] = _exact(metric.changes_at_all_mixes(moving))
    return metric.table(contribution, std_error if many else None)


def _as_product(metric: SegmentedModel) -> tuple[Floats, Floats] | None:
    """What each factor multiplies the metric by in each period, and in a last row the constants."""
    parts = metric.model.multiplicands()
    if parts is None:
        return None
    multipliers = np.ones((metric.factors + 1, 2, metric.segments))
    for steps, factor, exponent in parts:
        multipliers[-1 if factor is None else factor] *= Model(steps)(metric.periods) ** exponent
    # SQRT(A*B) of two negative factors is no product of roots.
    return (multipliers[:, 0], multipliers[:, 1]) if np.isfinite(multipliers).all() else None


def _of_product(base: Floats, current: Floats) -> Floats:
    """For a row per factor: its move, times the mean product of the others along a straight path.

    That product is a polynomial in the distance gone, so Gauss's quadrature is exact.
    """
    factors, segments = base.shape
    nodes = (factors + 1) // 2
    require(
        base.size * nodes <= MAX_WORK // 4,
        "base has too many segments for this many factors; combine some, or use LMDI.",
    )
    points, weights = scipy.special.roots_legendre(nodes)
    gone = (points[:, None] + 1) / 2
    contribution = np.zeros(factors)
    for rows in batches(segments, nodes, factors):
        start = base[:, None, rows]
        moves = current[:, None, rows] - start
        for some in batches(nodes, start.shape[2], factors):
            others = _products_of_others(start + gone[some] * moves)
            contribution += np.einsum("fns,n,fs->f", others, weights[some] / 2, moves[:, 0])
    return contribution


def _products_of_others(values: Floats) -> Floats:
    """Without dividing, so that a zero does no harm."""
    products = np.ones_like(values)
    np.cumprod(values[:-1], axis=0, out=products[1:])
    products[:-1] *= np.cumprod(values[:0:-1], axis=0)[::-1]
    return products


def _exact(changes: Floats) -> Floats:
    """From the grid of all subsets' changes.

    A set counts for each member, as the set that it completed, and against every other factor.
    Counting it against all factors, and for its members twice, leaves two sums along the edges.
    """
    down, across = (size.bit_length() - 1 for size in changes.shape)
    count = down + across
    joining = [1 / (count * math.comb(count - 1, size)) for size in range(count)]
    against = np.array([*joining, 0.0])
    sizes = np.bitwise_count(np.arange(changes.size, dtype=np.uint32)).reshape(changes.shape)
    credits = changes * np.add([0.0, *joining], against).take(sizes)
    debit = (changes * against.take(sizes)).sum()
    members = subsets(across)
    by_column = np.einsum("s,sf->f", credits.sum(axis=0), members)
    by_row = np.einsum("s,sf->f", credits.sum(axis=1), members[: 1 << down, :down])
    return zero_noise(np.concatenate([by_column, by_row]) - debit, abs(debit))


def _sampled(metric: SegmentedModel, moving: Ints, seed: int) -> tuple[Floats, Floats]:
    """An order and its reverse make one draw, which settles all pairwise interactions exactly."""
    count = len(moving)
    points = 2 * (count + 1)
    affordable = MAX_WORK // (points * metric.segments * len(metric.model.steps))
    orders = max(min(SAMPLED_ORDERS, affordable), MIN_SAMPLED_ORDERS)
    metric.require_work(orders * points)
    ranks = np.random.default_rng(seed).permuted(np.tile(np.arange(count), (orders, 1)), axis=1)
    draws = np.empty((orders, count))
    for some in batches(orders, points, count):
        moved = (ranks[some].T[:, :, None] < np.arange(count + 1)).reshape(count, -1).T
        both_ways = metric.changes_at(moving, moved) - metric.changes_at(moving, ~moved)
        steps = np.diff(both_ways.reshape(-1, count + 1)) / 2
        draws[some] = np.take_along_axis(steps, ranks[some], axis=1)
    std_error = draws.std(axis=0, ddof=1) / math.sqrt(orders)
    return draws.mean(axis=0), zero_noise(std_error, abs(metric.ends[0]).sum())
