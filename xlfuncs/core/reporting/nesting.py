"""Sums by group and subgroup, as the lines of a table with limited room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints, first_places, unique_inverse
from xlfuncs.core.labels import Labels, blank_label, label_text
from xlfuncs.core.reporting.pooling import kept_and_pooled, pooled_label, shared_groups
from xlfuncs.core.reporting.price_cells import combine
from xlfuncs.core.reporting.rows import exact_sums, quotient

LineOrder: TypeAlias = Literal["size", "change", "data"]
# The leading series that decide which lines are shown: two pairs of an actual and its base.
_RANKED = 4


class LineKind(StrEnum):
    HEADING = "heading"
    GROUP = "group"  # the sum of the lines under it
    LINE = "line"
    TOTAL = "total"
    RATE = "rate"
    COUNT = "count"
    DETAIL = "detail"  # explains the line above it


@dataclass(frozen=True)
class TableLine:
    label: str
    kind: LineKind
    values: Floats  # a sum for each series
    level: int = 0
    sign: int = 1  # -1 where a rise is unfavourable
    row: int = 0  # one of the rows that it sums
    pooled: bool = False  # it holds several members
    blank: bool = False  # it holds the rows with no label

    @property
    def is_member(self) -> bool:
        return self.kind in (LineKind.LINE, LineKind.GROUP) and not (self.pooled or self.blank)


class Series(NamedTuple):
    """The amounts of some rows, such as one month's. The other rows have none."""

    rows: Ints
    values: Floats


def nested_lines(
    levels: Sequence[Labels],
    amounts: Floats | Sequence[Series | None],
    room: int | None = None,
    order: LineOrder = "size",
) -> list[TableLine]:
    """Sum each series by group, with each group's subgroups under it.

    Args:
        levels: A label for each row, at each level. All groups of the first level are shown.
        amounts: A row for each series. The first four are two pairs of an actual and its base.
            One that is None has NaN for its sums.
        room: The most lines. Those that matter least then share a line in each group.
        order: By the size of the actuals, by the size of the change, or as in the data.

    >>> levels = [Labels.of(["Food"] * 3), Labels.of(["Tea", "Rice", "Tea"])]
    >>> lines = nested_lines(levels, np.array([[1.0, 5, 2], [1, 4, 1]]))
    >>> [(line.label, *line.values.tolist()) for line in lines]
    [('Food', 8.0, 6.0), ('Rice', 5.0, 4.0), ('Tea', 3.0, 2.0)]
    """
    first_rows, levels, summed = _summed_by_labels(levels, amounts)
    tiers: list[_Tier] = []
    for labels in levels:
        above = tiers[-1].of_row if tiers else np.zeros(len(first_rows), np.intp)
        tiers.append(_Tier.of(labels, above, summed, order))
    shown = [np.ones(len(tiers[0].parent), bool)]
    left = np.inf if room is None else room - len(shown[0])
    for tier in tiers[1:]:
        # A level of subgroups is worth opening only if most groups can show some.
        wanted = (shown[-1][tier.parent] & tier.active).sum()
        if len(shown) > 1 and left < min(wanted, 1.5 * shown[-1].sum()):
            break
        shown.append(tier.fitting(shown[-1], left))
        left -= tier.lines(shown[-1])

    def lines(level: int, parent: int) -> Iterator[TableLine]:
        tier = tiers[level]
        members = np.flatnonzero((tier.parent == parent) & tier.active)
        own, pooled = members[shown[level][members]], members[~shown[level][members]]
        for node in own[np.argsort(tier.rank[own], kind="stable")].tolist():
            below = list(lines(level + 1, node)) if level + 1 < len(shown) else []
            line = tier.line(node, level)
            # An only subgroup says nothing if it has no name, or that of its group.
            if level and len(below) == 1 and (below[0].blank or below[0].label == line.label):
                below = []
            yield replace(line, kind=LineKind.GROUP) if below else line
            yield from below
        if len(pooled) and (len(own) or level == 1):
            line = tier.line(pooled[0], level)
            if len(pooled) > 1:
                label, sums = pooled_label(len(pooled)), tier.sums[:, pooled].sum(axis=1)
                line = replace(line, label=label, values=sums, pooled=True, blank=False)
            yield line

    return [replace(line, row=first_rows[line.row]) for line in lines(0, 0)]


def _summed_by_labels(
    levels: Sequence[Labels], amounts: Floats | Sequence[Series | None]
) -> tuple[Ints, list[Labels], Floats]:
    """The first row of each combination of labels, with its labels and its sums."""
    codes, size = combine([(each.codes + 1, len(each.names) + 1) for each in levels])
    rows = np.sort(first_places(codes, size))
    sums = np.full((len(amounts), len(rows)), np.nan)
    for own, series in zip(sums, amounts, strict=True):
        if series is not None:
            at, values = series if isinstance(series, Series) else (slice(None), series)
            own[:] = exact_sums(codes[at], size, values)[codes[rows]]
    return rows, [Labels(each.codes[rows], each.names) for each in levels], sums


@dataclass(frozen=True)
class _Tier:
    """The groups of one level."""

    labels: Labels
    of_row: Ints
    row: Ints
    parent: Ints
    sums: Floats
    active: Bools  # has an amount to show
    weight: Floats
    rank: Floats

    @classmethod
    def of(cls, labels: Labels, above: Ints, amounts: Floats, order: LineOrder) -> "_Tier":
        keys = above.astype(np.int64) * (len(labels.names) + 1) + labels.codes + 1
        found, of_row = unique_inverse(keys)
        row = first_places(of_row, len(found))
        sums = np.array([exact_sums(of_row, len(row), series) for series in amounts])
        ranked = np.nan_to_num(sums[:_RANKED])
        sizes, changes = np.abs(ranked), np.abs(ranked[::2] - ranked[1::2])
        measures = np.vstack([sizes[:1], changes])
        shares = quotient(measures, measures.sum(axis=1, keepdims=True))
        # The share of the amounts only breaks ties between changes of one size.
        weight = shares[1] + 1e-9 * shares[0] if order == "change" else shares.sum(axis=0)
        rank = {"size": -sizes[0] - 1e-9 * sizes[1], "change": -weight, "data": labels.codes[row]}
        active = np.abs(np.nan_to_num(sums)).any(axis=0) | (len(row) == 1)
        return cls(labels, of_row, row, above[row], sums, active, weight, 1.0 * rank[order])

    def line(self, node: int, level: int) -> TableLine:
        row = int(self.row[node])
        code = int(self.labels.codes[row])
        label = label_text(self.labels.names[code]) if code >= 0 else blank_label()
        return TableLine(label, LineKind.LINE, self.sums[:, node], level, row=row, blank=code < 0)

    def fitting(self, parents: Bools, room: float) -> Bools:
        """The weightiest groups under the shown parents that have room, with their pooled lines."""
        candidates = np.flatnonzero(parents[self.parent] & self.active)
        ranked = candidates[np.argsort(-self.weight[candidates], kind="stable")]
        chosen = np.zeros(len(self.parent), bool)
        chosen[kept_and_pooled(ranked, room, self.parent)[0]] = True
        return chosen

    def lines(self, chosen: Bools) -> int:
        pooling = shared_groups(self.parent[chosen], self.parent[~chosen & self.active])
        return int(chosen.sum()) + pooling
