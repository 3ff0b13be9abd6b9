"""The logarithmic mean Divisia index, LMDI-I (Ang), with zeros at their limits (Ang and Liu)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.decomposition.inputs import Names, describe, same_shape
from xlfuncs.core.decomposition.segmented_model import SegmentedModel, factor_blocks
from xlfuncs.core.decomposition.table import Change, Decomposition, factor_values
from xlfuncs.core.errors import DomainError, InputError
from xlfuncs.core.expressions.model import Model


@np.errstate(all="ignore")
def lmdi(
    base: ArrayLike, current: ArrayLike, names: Names = None, exponents: ArrayLike | None = None
) -> Decomposition:
    """Split the change in a product of powers by the logarithmic mean Divisia index.

    Args:
        base, current: A value for each factor, or a block with a row per segment and a column per
            factor. The metric of a block is the sum of its rows' products.
        names: The factors' names.
        exponents: Each factor's power, 1 by default; -1 divides.

    References:
        Ang (2005), "The LMDI approach to decomposition analysis", Energy Policy 33.
        Ang and Liu (2007), "Handling zero values in the logarithmic mean Divisia index
        decomposition approach", Energy Policy 35.

    Example:
        >>> lmdi([100, 0.05, 200], [90, 0.06, 250]).contribution.round(2).tolist()
        [-122.88, 212.63, 260.24]
    """
    before, after = factor_blocks(base, current, names)
    factors = before.shape[1]
    (powers,) = [np.ones(factors)] if exponents is None else same_shape(exponents=exponents)
    if len(powers) != factors:
        raise InputError(
            f"exponents has {len(powers):,} entries for {factors:,} factors; give each factor one."
        )
    _require_logarithms(before, after, powers, names, range(factors))
    values = [_product(block, powers) for block in (before, after)]
    change = Change.of_sums(*values)
    logs = _log_ratios(before, after) * powers
    logs[:, powers == 0] = 0
    contribution = _contributions(values[0], values[1], logs, powers)
    index = _index(contribution, change) if len(logs) > 1 else _own_index(logs[0])
    return Decomposition(
        names, factor_values(before), factor_values(after), contribution, change, index=index
    )


def lmdi_of_model(metric: SegmentedModel) -> Floats:
    parts = metric.model.multiplicands()
    if parts is None:
        raise DomainError(
            'method "lmdi" needs a model that only multiplies and divides its factors; '
            'use "shapley" for this one.'
        )
    owned = [(part, part.factor) for part in parts if part.factor is not None and part.exponent]
    if not owned:
        return np.zeros(metric.factors)
    before, after = np.stack([Model(part.steps)(metric.periods) for part, _ in owned], axis=-1)
    powers = np.array([part.exponent for part, _ in owned])
    owners = [factor for _, factor in owned]
    _require_logarithms(before, after, powers, metric.names, owners)
    logs = _log_ratios(before, after) * powers
    contributions = _contributions(metric.ends[0], metric.ends[1], logs, powers)
    return np.bincount(owners, contributions, metric.factors).astype(float)


def _require_logarithms(
    base: Floats, current: Floats, powers: Floats, names: Names, owners: Sequence[int]
) -> None:
    def refuse(invalid: Bools, problem: str) -> None:
        if invalid.any():
            segment, column = np.argwhere(invalid)[0].tolist()
            where = f" in segment {segment + 1}" if len(base) > 1 else ""
            factor = describe(names, owners[column], "factor")
            raise DomainError(f"In base and current, {factor}{where} {problem}.")

    refuse(
        (np.sign(base) * np.sign(current) < 0) & (powers != 0),
        "changes sign, which LMDI cannot split; use SHAPLEY",
    )
    refuse(
        ((base == 0) | (current == 0)) & (powers < 0),
        "divides and is 0, so the metric has no value; correct it or its exponent",
    )
    refuse(
        np.isnan(base**powers + current**powers),
        "is negative and has no fractional power; correct it or its exponent",
    )


def _product(block: Floats, powers: Floats) -> Floats:
    product: Floats = (block**powers).prod(axis=1)
    return product


def _log_ratios(base: Floats, current: Floats) -> Floats:
    """ln(current/base), to full precision when the two are close. From 0 to 0 it is 0."""
    steps = (current - base) / base
    logs: Floats = np.log1p(steps)
    if (far := ~((steps > -0.99) & (steps < np.inf))).any():
        before, after = abs(base[far]), abs(current[far])
        logs[far] = np.where(before == after, 0.0, np.log(after) - np.log(before))
    return logs


def _log_mean(base: Floats, current: Floats, log_ratio: Floats) -> Floats:
    """(current - base)/log_ratio, in a form that holds as both go to 0."""
    larger, distance = np.where(log_ratio > 0, current, base), -abs(log_ratio)
    return np.where(distance == 0, larger, larger * np.expm1(distance) / distance)


def _contributions(base: Floats, current: Floats, logs: Floats, powers: Floats) -> Floats:
    """`base` and `current` are the segments' values, and `logs` their factors' log changes."""
    log_ratio = logs.sum(axis=1)
    weights = _log_mean(base, current, log_ratio)
    emptied = ~np.isfinite(log_ratio)
    if emptied.any():
        # In the limit, the factors that leave or reach 0 take the segment's whole change.
        logs = logs.copy()
        logs[emptied] = np.isinf(logs[emptied]) * powers
        weights[emptied] = (current - base)[emptied] / logs[emptied].sum(axis=1)
    return np.asarray(np.einsum("s,sf->f", weights, logs))


def _own_index(logs: Floats) -> Floats:
    return np.where(logs < np.inf, np.exp(logs), np.nan)


def _index(contribution: Floats, change: Change) -> Floats:
    if np.sign(change.base) * np.sign(change.current) <= 0:
        return np.full(len(contribution), np.nan)
    totals = np.array([change.base]), np.array([change.current])
    return np.exp(contribution / _log_mean(*totals, _log_ratios(*totals)).item())
