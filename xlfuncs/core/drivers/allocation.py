"""Passing a change down a tree, so that each parent's contribution is the sum of its children's.

A driver's multiplier is what one unit of its change is worth in the top metric. A child's is its
parent's times its own Shapley value for each unit of its change: the chain rule, for finite
changes. Where a driver is flat, that ratio's limit is a mean slope, so its children still count.
"""

import math
from collections.abc import Callable

import numpy as np

from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.decomposition.segmented_model import MAX_WORK, batches, subsets
from xlfuncs.core.drivers.tree import DriverTree
from xlfuncs.core.errors import DomainError, require
from xlfuncs.core.expressions.model import Model

MAX_JOINT_DRIVERS = 16
# Below this relative change, the ratio of two differences is less accurate than the slope.
_FLAT = 1e-9


@np.errstate(all="ignore")
def allocate(
    tree: DriverTree,
    base: Floats,
    current: Floats,
    place_of: Callable[[int], str],
    skipped: Bools | None = None,
) -> Floats:
    """Each node's contribution, in each column of comparisons. The arrays have a row per driver.

    Where a branch is `skipped`, its children contribute nothing.
    """
    contribution, multiplier = np.zeros((2, len(tree.nodes), base.shape[1]))
    contribution[0], multiplier[0] = current[0] - base[0], 1
    splits: dict[int, dict[int, Floats]] = {}
    for place, (driver, parent, _) in enumerate(tree.nodes):
        if parent is not None:
            above = multiplier[parent]
            split = splits[tree.nodes[parent].driver][driver]
            contribution[place], multiplier[place] = np.where(above == 0, 0, above * split)
            if not (finite := np.isfinite(contribution[place])).all():
                raise DomainError(
                    f'In tree, "{tree.names[tree.nodes[parent].driver]}" is undefined between its '
                    f"base and current values{place_of(int(finite.argmin()))}, so it cannot be "
                    "split; cover that case with IF."
                )
        if tree.children(driver) and driver not in splits:
            splits[driver] = _split(tree, driver, base, current)
        if skipped is not None:
            multiplier[place, skipped[driver]] = 0
    return contribution


def _split(tree: DriverTree, driver: int, base: Floats, current: Floats) -> dict[int, Floats]:
    """For each child, a row of Shapley values and a row of those for each unit of its change."""
    found = {child: np.zeros((2, base.shape[1])) for child in tree.children(driver)}
    # Shapley values add up over a sum's terms, so a long sum needs no more mixes than its terms.
    for term in tree.models[driver].terms():
        count, name = len(term.used), tree.names[driver]
        require(
            count <= MAX_JOINT_DRIVERS,
            f'In tree, "{name}" joins over {MAX_JOINT_DRIVERS} drivers other than by a sum, the '
            "limit; group some of them under a driver of their own.",
        )
        require(
            (base.shape[1] * len(term.steps) * count << count) <= MAX_WORK,
            f'In tree, "{name}" has too many drivers for this many segments or periods; group '
            "some of them under a driver of their own.",
        )
        for columns in batches(base.shape[1], 1 << count) if count else ():
            values = _shapley(term, base[:, columns], current[:, columns])
            for child, rows in zip(term.used, values, strict=True):
                found[child][:, columns] += rows
    return found


def _shapley(model: Model, base: Floats, current: Floats) -> list[Floats]:
    count = len(model.used)
    moved = subsets(count)
    mixes = {
        child: np.where(moved[:, [place]], current[child], base[child])
        for place, child in enumerate(model.used)
    }
    results = model(mixes)
    by_size = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    found = []
    for place, child in enumerate(model.used):
        without = np.flatnonzero(~moved[:, place])
        weights = by_size[np.bitwise_count(without)][:, None]
        value = (weights * (results[without + (1 << place)] - results[without])).sum(axis=0)
        change = current[child] - base[child]
        per_unit = value / change
        if (flat := abs(change) <= _FLAT * abs(base[child])).any():
            moves = {each: np.float64(each == child) for each in model.used}
            slopes = np.broadcast_to(model.slope(mixes, moves), results.shape)
            per_unit = np.where(flat, (weights * slopes[without]).sum(axis=0), per_unit)
        found.append(np.array([value, per_unit]))
    return found
