"""The arm, segment, stratum and date of each row of an experiment."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.errors import InputError, require
from xlfuncs.core.experiments.experiment import Experiment
from xlfuncs.core.labels import BLANK, Labels, blank_label, label_key, label_text

MAX_ARMS = 100
MAX_SEGMENTS = 1_000
MAX_CELLS = 1_000_000


_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def require_few_labels(variant: Labels, by: Sequence[Labels] = ()) -> None:
    require(
        len(variant.names) <= MAX_ARMS,
        f"variant has over {MAX_ARMS} different values, the limit; name the column of arms.",
    )
    _require_few_segments(max((len(column.names) for column in by), default=0))


def require_few_cells(shape: Sequence[int]) -> None:
    require(
        np.prod(shape, dtype=float) <= MAX_CELLS,
        f"variant, by, strata and date make over {MAX_CELLS:,} groups, the limit; use fewer.",
    )


@dataclass(frozen=True)
class Assignment:
    """`arm`, `segment`, `stratum`, `day` and `unit` have a code for each row that is kept."""

    arms: list[Hashable]  # the control, then the treatments in a pivot table's order
    segments: list[Hashable]
    strata: list[Hashable]
    dates: Floats  # in order; one NaN if the rows have none
    kept: Bools
    arm: Ints
    segment: Ints
    stratum: Ints
    day: Ints
    unit: Ints | None  # None if no unit has two rows
    units_in_two_arms: int

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        variant, unit = experiment.variant, experiment.unit
        _require_same_rows(experiment)
        require_few_labels(variant, experiment.by)
        arms, arm = _arms(variant, experiment.control)
        kept, crossed, units = variant.codes != BLANK, 0, None
        if unit is not None:
            kept, crossed = _units_in_one_arm(unit, arm, kept)
            found, units = unique_inverse(unit.codes[kept])
            units = units if len(found) < len(units) else None
        segments, segment = _crossed(experiment.by, kept)
        _require_few_segments(len(segments))
        strata, stratum = _crossed(experiment.strata, kept)
        dates, day = _dates(experiment.date, kept)
        require_few_cells((len(dates), len(arms), len(strata)))
        crossed += experiment.in_two_arms
        arm = arm if kept.all() else arm[kept]
        return cls(arms, segments, strata, dates, kept, arm, segment, stratum, day, units, crossed)

    def column(self, name: Hashable, values: object) -> Floats:
        """A column's numbers in the rows that are kept."""
        numbers = np.asarray(values, dtype=float)
        if numbers.shape != self.kept.shape:
            raise InputError(f"{name} and variant differ in length; pass the same rows.")
        return numbers if len(self.arm) == len(numbers) else numbers[self.kept]


def _require_few_segments(count: int) -> None:
    require(
        count <= MAX_SEGMENTS,
        f"by has over {MAX_SEGMENTS:,} different values, the limit; name a column of segments.",
    )


def _require_same_rows(experiment: Experiment) -> None:
    columns = {"by": experiment.by, "strata": experiment.strata, "unit": [experiment.unit]}
    rows = len(experiment.variant.codes)
    for name, labels in columns.items():
        if any(each is not None and len(each.codes) != rows for each in labels):
            raise InputError(f"{name} and variant differ in length; pass the same rows.")
    if experiment.date is not None and len(experiment.date) != rows:
        raise InputError("date and variant differ in length; pass the same rows.")


def _arms(variant: Labels, control: Hashable) -> tuple[list[Hashable], Ints]:
    first = variant.code_of(control)
    order = _in_pivot_order(variant.names)
    if first is None:
        listed = ", ".join(label_text(variant.names[code])[:40] for code in order[:10])
        raise InputError(
            f'control is "{label_text(control)[:40]}", which is not in the variant column; '
            f"choose from {listed or '(it is empty)'}{', …' * (len(order) > 10)}."
        )
    if len(order) == 1:
        raise InputError("variant holds only the control; include the treatment's rows too.")
    order.remove(first)
    order.insert(0, first)
    return [variant.names[code] for code in order], np.argsort(order)[variant.codes]


def _crossed(columns: Sequence[Labels], kept: Bools) -> tuple[list[Hashable], Ints]:
    """The combinations of labels that occur, in a pivot table's order, and each row's."""
    found: list[tuple[Hashable, ...]] = [()]
    codes = np.zeros(np.count_nonzero(kept), dtype=np.intp)
    for column in columns:
        # BLANK, as an index, is the last name.
        names = [*column.names, blank_label()]
        order = [*_in_pivot_order(column.names), len(column.names)]
        used, codes = unique_inverse(codes * len(names) + np.argsort(order)[column.codes[kept]])
        places = (divmod(key, len(names)) for key in used.tolist())
        found = [(*found[earlier], names[order[place]]) for earlier, place in places]
    return [
        each[0] if len(each) == 1 else " / ".join(map(label_text, each)) for each in found
    ], codes


def _dates(date: Floats | None, kept: Bools) -> tuple[Floats, Ints]:
    if date is None:
        return np.full(1, np.nan), np.zeros(np.count_nonzero(kept), dtype=np.intp)
    date = date[kept]
    if blanks := np.count_nonzero(~np.isfinite(date)):
        raise InputError(f"date is blank in {blanks:,} of the rows; fill them in or remove them.")
    dates = np.unique(date)
    return dates, np.searchsorted(dates, date)


def _in_pivot_order(names: list[Hashable]) -> list[int]:
    """The names' codes, with numbers first, so that the order of the rows changes nothing."""

    def rank(code: int) -> tuple[float, str]:
        key = label_key(names[code])
        return float(key) if _NUMBER.fullmatch(key) else np.inf, key

    return sorted(range(len(names)), key=rank)


def _units_in_one_arm(unit: Labels, arms: Ints, kept: Bools) -> tuple[Bools, int]:
    """The kept rows whose unit saw one arm only, and how many units saw more."""
    units, arms = unit.codes[kept], arms[kept]
    if blanks := np.count_nonzero(units == BLANK):
        raise InputError(f"unit is blank in {blanks:,} of the rows; fill them in or remove them.")
    one_arm = np.empty(len(unit.names), dtype=np.intp)
    one_arm[units] = arms
    crossed = np.zeros(len(unit.names), dtype=bool)
    crossed[units[one_arm[units] != arms]] = True
    kept = kept & ~crossed[unit.codes]
    if not kept.any():
        raise InputError("Every unit is in two arms; name as unit the column that was randomised.")
    return kept, int(crossed.sum())
