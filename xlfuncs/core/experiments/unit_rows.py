"""Rows of single units, or several rows a unit, sorted into an experiment's groups."""

from collections.abc import Mapping
from math import prod

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.errors import InputError
from xlfuncs.core.experiments.aggregates import Aggregates, Variable
from xlfuncs.core.experiments.assignment import Assignment
from xlfuncs.core.experiments.groups import DATE, Groups, group_codes
from xlfuncs.core.experiments.split_change import phases


class UnitRows:
    """A member is one unit's rows within one segment. A record is a member up to one date.

    A record counts from its date until the member's next record replaces it, so one pass gives
    the results at every date. Without `by_date` each member has one record.
    """

    def __init__(self, assignment: Assignment, by_date: bool) -> None:
        self.assignment = assignment
        arm, segment, day, unit = (
            assignment.arm,
            assignment.segment,
            assignment.day,
            assignment.unit,
        )
        arms, segments = len(assignment.arms), len(assignment.segments)
        dates, strata = len(assignment.dates), len(assignment.strata)
        joined, stratum, unit_arm = _at_entry(assignment)
        shape = dates, arms, strata
        # The units that joined on each date, in each arm and stratum.
        self.new_units = _counts(group_codes((joined, unit_arm, stratum), shape), shape)
        self.phases = phases(self.new_units)
        phase_count = int(self.phases[-1]) + 1
        if phase_count > 1:
            stratum = stratum * phase_count + self.phases[joined]
        self._shape = segments, dates if by_date else 1, arms, strata * phase_count

        self.row_members: Ints | None = None
        self._replaced: Groups | None = None
        if unit is not None:
            self.row_members = unique_inverse(unit * segments + segment)[1]
            days = self._shape[DATE]
            keys, self._row_records = unique_inverse(self.row_members * days + day % days)
            self._members, day = np.divmod(keys, days)
            row = np.empty(len(keys), dtype=np.intp)
            row[self._row_records] = np.arange(len(unit))
            arm, segment, stratum = arm[row], segment[row], stratum[unit[row]]
            self._is_last = np.diff(self._members, append=-1) != 0
            if not self._is_last.all():
                codes = group_codes((segment, np.roll(day, -1), arm, stratum), self._shape)
                self._replaced = Groups.of(codes, self._shape).only(~self._is_last)
        self._added = Groups.of(group_codes((segment, day, arm, stratum), self._shape), self._shape)

    @property
    def sizes(self) -> Floats:
        """The members so far, by segment, date, arm and the user's own stratum."""
        counts = self._added.counts - (0 if self._replaced is None else self._replaced.counts)
        by_phase = counts.reshape(*self._shape[:-1], len(self.assignment.strata), -1)
        sizes: Floats = by_phase.sum(axis=-1, dtype=float).cumsum(axis=DATE)
        return sizes

    def running_totals(self, rows: Floats | Bools) -> Floats:
        """For each record, the sum of its member's rows so far. Units must repeat."""
        totals = np.bincount(self._row_records, rows).astype(float)
        # Each step doubles the records summed. One long cumsum would lose small values to large.
        step = 1
        while (same := self._members[step:] == self._members[:-step]).any():
            totals[step:] += np.where(same, totals[:-step], 0)
            step *= 2
        return totals

    def of_members(self, records: Floats) -> Floats:
        """The values of each member's last record."""
        return records if self._replaced is None else records[self._is_last]

    def of_records(self, members: Floats) -> Floats:
        return members if self._replaced is None else members[self._members]

    def aggregate(self, records: Mapping[Variable, Floats]) -> Aggregates:
        """Up to each date, without the records whose value is NaN."""
        filled = ~np.isnan(records["value"])
        found = self._added.only(filled).aggregate(records)
        if self._shape[DATE] > 1:
            found = found.cumsum(DATE)
        if self._replaced is not None:
            found -= self._replaced.only(filled).aggregate(records).cumsum(DATE)
        return found


def _at_entry(assignment: Assignment) -> tuple[Ints, Ints, Ints]:
    """Each unit's first date, its stratum on that date, and its arm."""
    unit, day, stratum = assignment.unit, assignment.day, assignment.stratum
    if unit is None:
        return day, stratum, assignment.arm
    strata = len(assignment.strata)
    first, arm = np.full((2, unit.max() + 1), np.iinfo(np.intp).max)
    np.minimum.at(first, unit, day * strata + stratum)
    arm[unit] = assignment.arm
    joined, own = np.divmod(first, strata)
    if strata > 1 and len(assignment.dates) == 1 and (own[unit] != stratum).any():
        raise InputError(
            "strata differs between the rows of one unit; name a column that was fixed when the "
            "unit joined, or name date too."
        )
    return joined, own, arm


def _counts(codes: Ints, shape: tuple[int, ...]) -> Floats:
    return np.bincount(codes, minlength=prod(shape)).reshape(shape).astype(float)
