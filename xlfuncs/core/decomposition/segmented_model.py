"""A model with its factors in two periods, and its value at mixes of the two."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.core.decomposition.inputs import Names, describe, require_names, same_shape
from xlfuncs.core.decomposition.table import Change, Decomposition, factor_values
from xlfuncs.core.errors import DomainError, InputError, require
from xlfuncs.core.expressions.model import Model
from xlfuncs.core.expressions.operations import Operand

MAX_FACTORS = 5000
# Steps of the model times the points at which it is worked out: a few seconds at the worst.
MAX_WORK = 500_000_000
# Values worked on at once: one factor's stay in the processor's cache, and all of them in memory.
_BATCH = 1 << 15
_BATCH_OF_ALL_FACTORS = 1 << 20
# A change this much smaller than its parts is checked for being nothing but rounding.
_SUSPICIOUSLY_SMALL = 1e-4
_MAX_LISTED = 5


def factor_blocks(base: ArrayLike, current: ArrayLike, names: Names) -> tuple[Floats, Floats]:
    """Both periods with a row per segment and a column per factor."""
    blocks = same_shape(block=True, base=base, current=current)
    # Held column by column, since numpy is slow along short rows.
    before, after = (np.asfortranarray(np.atleast_2d(block)) for block in blocks)
    require_names(names, before.shape[1], "factor")
    return before, after


def require_factors(count: int, limit: int = MAX_FACTORS) -> None:
    require(count <= limit, f"base has over {limit:,} factors, the limit; combine some of them.")


def batches(count: int, values_each: int, factors: int = 1) -> Iterator[slice]:
    """Slices of `count` things, each of which takes so many values for each factor."""
    size = max(min(_BATCH, _BATCH_OF_ALL_FACTORS // factors) // values_each, 1)
    return (slice(start, start + size) for start in range(0, count, size))


def subsets(count: int) -> Bools:
    """Row i tells which of `count` things are in subset i: those of its binary digits."""
    return (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(bool)


class SegmentedModel:
    """The model, summed over the segments: the rows of `base` and `current`."""

    def __init__(self, base: ArrayLike, current: ArrayLike, names: Names, model: str) -> None:
        self.base, self.current = factor_blocks(base, current, names)
        self.segments, self.factors = self.base.shape
        require_factors(self.factors)
        if names is None:
            raise InputError("names is blank; give the factors the names that model uses.")
        self.names, self.model = names, Model.of(model, names)
        if not self.model.used:
            raise InputError('model uses none of the names; write it in quotes, as "Units*Price".')
        self.require_work(2)
        # Indexed by factor, period and segment.
        self.periods = np.array([self.base, self.current]).transpose(2, 0, 1)
        # Each segment's value, in a row for each period.
        self.ends = np.empty((2, self.segments))
        self.ends[:] = self.model(self.periods)
        if not (finite := np.isfinite(self.ends)).all():
            period, segment = np.argwhere(~finite)[0].tolist()
            where = f" of segment {segment + 1}" if self.segments > 1 else ""
            raise DomainError(
                f"model has no value at the {('base', 'current')[period]} values{where}; look for "
                "a division by 0, a root or logarithm of a negative number, or a huge result."
            )

    def require_work(self, points: int) -> None:
        require(
            points * self.segments * len(self.model.steps) <= MAX_WORK,
            f"model would take over {MAX_WORK:,} steps on these values, the limit; "
            "use fewer factors or segments, or a shorter model.",
        )

    def changes_at(self, factors: Ints, moved: Bools) -> Floats:
        """The metric minus its base, for each row of `moved`: which of `factors` are current."""
        self.require_work(len(moved))
        changes = np.zeros(len(moved))
        for segments in batches(self.segments, len(moved), len(factors)):
            mixed = self._mixed(segments, factors, moved)
            changes += self._change_at(segments, dict(zip(factors.tolist(), mixed, strict=True)))
        if not (finite := np.isfinite(changes)).all():
            raise self._undefined(factors[moved[finite.argmin()]])
        return changes

    def changes_at_all_mixes(self, factors: Ints) -> Floats:
        """The changes of all `subsets` of the factors, as a grid that is read row by row.

        Half of the factors vary across the grid and half down it, so any part of the model that
        keeps to one half is worked out along one edge alone.
        """
        self.require_work(1 << len(factors))
        half = (len(factors) + 1) // 2
        across, down = factors[:half], factors[half:]
        columns = subsets(half)
        rows = columns[: 1 << len(down), : len(down)]
        changes = np.zeros((len(rows), len(columns)))
        for segments in batches(self.segments, changes.size):
            mixed = dict(zip(across.tolist(), self._mixed(segments, across, columns), strict=True))
            for band in batches(len(rows), len(columns)):
                upright = self._mixed(segments, down, rows[band])[:, :, None]
                mixed.update(zip(down.tolist(), upright, strict=True))
                changes[band] += self._change_at(segments, mixed)
        if not np.isfinite(changes).all():
            fewest = min(np.flatnonzero(~np.isfinite(changes)).tolist(), key=int.bit_count)
            raise self._undefined(factors[fewest >> np.arange(len(factors)) & 1 == 1])
        return changes

    def slopes(self, start: Floats, moves: Floats) -> Floats:
        """How fast each segment's value (a column) changes as one factor (a row) makes its move."""
        self.require_work(4 * self.factors)
        alone = np.eye(self.factors, dtype=bool)[:, :, None]
        slopes = np.empty((self.factors, len(start)))
        for segments in batches(len(start), self.factors, self.factors):
            own = {factor: alone[factor] * moves[segments, factor] for factor in self.model.used}
            slopes[:, segments] = self.model.slope(start[segments].T, own)
        return slopes

    def change(self, parts: Floats) -> Change:
        """The change that `parts` explain."""
        change = Change.of_sums(*self.ends)
        if min(abs(change.amount), abs(change.base)) > _SUSPICIOUSLY_SMALL * abs(parts).sum():
            return change
        # In Revenue-Cost, rounding is relative to the factors and not to what is left of them.
        base_scale, current_scale = (
            float(abs(values).sum() + np.nan_to_num(abs(self.slopes(at, at)), posinf=0).sum())
            for values, at in zip(self.ends, (self.base, self.current), strict=True)
        )
        return Change.between(change.base, change.current, base_scale, current_scale)

    def table(self, contribution: Floats, std_error: Floats | None = None) -> Decomposition:
        values = factor_values(self.base), factor_values(self.current)
        change = self.change(contribution)
        return Decomposition(self.names, *values, contribution, change, std_error=std_error)

    def _mixed(self, segments: slice, factors: Ints, moved: Bools) -> Floats:
        """Indexed by factor, row of `moved` and segment."""
        base, current = (x[segments, factors].T[:, None] for x in (self.base, self.current))
        return np.where(moved.T[:, :, None], current, base)

    def _change_at(self, segments: slice, mixed: dict[int, Floats]) -> Operand:
        factors = [
            mixed.get(factor, at_base) for factor, at_base in enumerate(self.base[segments].T)
        ]
        gain = self.model(factors) - self.ends[0][segments]
        return gain.sum(axis=-1) if gain.shape[-1] > 1 else gain[..., 0]

    def _undefined(self, moved: Ints) -> DomainError:
        listed = [describe(self.names, factor, "factor") for factor in moved[:_MAX_LISTED].tolist()]
        return DomainError(
            f"model has no value with {', '.join(listed)}{', …' * (len(moved) > _MAX_LISTED)} at "
            "current and the rest at base, a mix that this method needs; cover that case with IF."
        )
