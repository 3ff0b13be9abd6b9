"""Rows of totals, each of which stands for many users, sorted into an experiment's groups."""

from dataclasses import replace

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.checks import MAX_SIZE
from xlfuncs.core.errors import InputError, Problem, TableError, require
from xlfuncs.core.experiments.aggregates import Aggregates
from xlfuncs.core.experiments.assignment import Assignment
from xlfuncs.core.experiments.checks import require_measurable, whole
from xlfuncs.core.experiments.comparison import quietly
from xlfuncs.core.experiments.experiment import MetricTotals
from xlfuncs.core.experiments.groups import DATE, SEGMENT, Groups, group_codes
from xlfuncs.core.experiments.metric import Summary
from xlfuncs.core.experiments.paired_totals import paired_blocks
from xlfuncs.core.experiments.split_change import phases
from xlfuncs.core.labels import BLANK, Labels
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _

# A running total may fall by this share, as when a warehouse removes bots.
_REVISION = 0.01
# Without dates, it takes this many rows an arm in order of size to suggest running totals.
_ORDERED_ROWS = 4


class TotalRows:
    def __init__(
        self, assignment: Assignment, users: Floats, cumulative: bool | None, by_date: bool
    ) -> None:
        self.assignment, self.cumulative = assignment, bool(cumulative)
        self._dates = slice(None) if by_date else slice(-1, None)
        self._users = _counts("users", assignment.column("users", users))
        strata = len(assignment.strata)
        self._groups = self._grouped(assignment.stratum, strata)
        sizes = self._groups.total(self._users)
        _refuse_repeated_users(self._groups, self._users)
        if cumulative is None:
            _ask_about_running_totals(self._groups, self._users)
        if cumulative:
            sizes = sizes[_latest(self._groups.counts > 0)]
            _require_running_totals(assignment, sizes)
        else:
            sizes = sizes.cumsum(axis=DATE)
        # The users so far by segment, date, arm and stratum, and those who joined on each date.
        self.sizes = sizes[:, self._dates]
        self.new_units = np.diff(sizes.sum(axis=SEGMENT), axis=0, prepend=0)
        self.phases = phases(self.new_units)
        if (count := int(self.phases[-1]) + 1) > 1 and not cumulative:
            stratum = assignment.stratum * count + self.phases[assignment.day]
            self._groups = self._grouped(stratum, strata * count)

    @quietly
    def summarize(self, metric: MetricTotals) -> Summary:
        rows = _row_aggregates(metric, self._users, self.assignment)
        if metric.blocks is not None:
            found = self._paired(rows, metric.blocks)
        elif self.cumulative:
            found = self._groups.merge(rows)
            found = found[_latest(found.n > 0)]
            # Running totals mix what earlier users did later into each phase, so none compares.
            known = (self.phases == 0)[:, None, None]
            found = replace(found, means={"value": np.where(known, found.means["value"], np.nan)})
        else:
            found = self._groups.merge(rows).cumsum(DATE)
        blank = (rows.n == 0) & (self._users > 0)
        return Summary(found[:, self._dates], int(np.count_nonzero(blank)))

    def _paired(self, rows: Aggregates, blocks: Labels) -> Aggregates:
        if self.cumulative:
            raise InputError("Running totals cannot be the units; clear unit, or cumulative.")
        assignment = self.assignment
        block = blocks.codes[assignment.kept] - BLANK
        found, codes = unique_inverse(block * len(assignment.strata) + assignment.stratum)
        groups = self._grouped(codes, len(found))
        sums, users = groups.total(rows.n * rows.means["value"]), groups.total(rows.n)
        return paired_blocks(sums.cumsum(DATE), users.cumsum(DATE))

    def _grouped(self, stratum: Ints, strata: int) -> Groups:
        rows = self.assignment
        shape = len(rows.segments), len(rows.dates), len(rows.arms), strata
        return Groups.of(group_codes((rows.segment, rows.day, rows.arm, stratum), shape), shape)


def _counts(name: str, values: Floats) -> Floats:
    if blanks := np.count_nonzero(np.isnan(values)):
        raise InputError(f"{name} is blank in {blanks:,} of the rows; fill them in or remove them.")
    counts = np.asarray(whole(name, values))
    require(counts.sum() <= MAX_SIZE, f"{name} adds up to over 10^12; check the column.")
    return counts


def _latest(present: Bools) -> tuple[Ints, ...]:
    """An index that gives each group the last date up to its own that is present."""
    index: list[Ints] = list(np.indices(present.shape, sparse=True))
    index[DATE] = np.maximum.accumulate(np.where(present, index[DATE], 0), axis=DATE)
    return tuple(index)


def _row_aggregates(metric: MetricTotals, users: Floats, assignment: Assignment) -> Aggregates:
    """Of each row's users. A row with a blank has none."""
    given = metric.sd, metric.variance, metric.sum_squares
    if sum(each is not None for each in given) > 1 or (
        metric.sum_cubes is not None and metric.sum_squares is None
    ):
        raise InputError(
            f"{metric.name} takes one of sd, variance and sum_squares, and sum_cubes only with "
            "sum_squares; remove the others."
        )
    name = str(metric.name)
    n = users if metric.n is None else np.nan_to_num(assignment.column(name, metric.n))
    n = _counts(f"The n of {name}", n)
    listed = (metric.values, *given, metric.sum_cubes)
    columns = np.array([assignment.column(name, each) for each in listed if each is not None])
    require_measurable(name, columns[0])
    are_means = metric.sd is not None or metric.variance is not None
    if are_means:
        # A warehouse gives no standard deviation for one user.
        columns[1, n == 1] = 0
    n = np.where(np.isnan(columns).any(axis=0), 0, n)
    values, *spread = np.where(n > 0, columns, 0)

    if are_means:
        require(
            (spread[0] >= 0) & (spread[0] <= 1e90),
            f"{name} has an sd or variance below 0 or above 10^90; check that column.",
        )
        variance = spread[0] if metric.sd is None else spread[0] ** 2
        if _are_rates(values, variance, n):
            return Aggregates.of_counts(np.rint(values * n), n)
        return Aggregates.of_stats(values, np.sqrt(variance), n)
    if spread and not np.array_equal(values, spread[0]):
        require(
            spread[0] * n >= values**2 * (1 - 1e-6),
            f"{name} has a sum_squares too small for its sum; give the sum of each user's value, "
            "and the sum of each user's value squared.",
        )
        return Aggregates.of_sums(n, values, *spread)
    require(
        (values == np.rint(values)) & (values >= 0) & (values <= n),
        f"{name} is not a count of users who converted; for a mean, name the column of its sd or "
        "variance, and for a sum that of its sum of squares.",
    )
    return Aggregates.of_counts(values, n)


def _are_rates(mean: Floats, variance: Floats, n: Floats) -> bool:
    """Whether these are the mean and variance, over n or n - 1, of values that are 0 or 1."""
    expected = mean * (1 - mean)
    fits = np.abs(variance - expected) <= expected * (1e-4 + 1 / np.maximum(n - 1, 1))
    return bool((fits & (np.abs(mean * n - np.rint(mean * n)) < 0.01)).all())


def _refuse_repeated_users(groups: Groups, users: Floats) -> None:
    """A table with a row for each metric lists the same users once for each."""
    counts = groups.counts.ravel()[groups.codes]
    same = groups.total(users).ravel()[groups.codes] == users * counts
    if (same & (counts > 1)).all() and np.ptp(users) > 0:
        raise TableError(
            Problem.DUPLICATES,
            "The rows of each arm repeat one count of users, who would be counted more than once",
            "give each metric a column and not a row, or name what sets the rows apart in {date} "
            "or {strata}",
        )


def _ask_about_running_totals(groups: Groups, users: Floats) -> None:
    if groups.counts.shape[DATE] > 1:
        sizes = np.where(groups.counts > 0, groups.total(users), np.nan)
        steps = np.diff(sizes, axis=DATE) / sizes[:, 1:].clip(1)
        steps = steps[~np.isnan(steps)]
        looks_running = (steps >= 0).all() or (len(steps) > 20 and (steps > 0).mean() > 0.9)
    else:
        steps = np.diff(users[groups.order])[np.diff(groups.codes[groups.order]) == 0]
        in_order = (steps >= 0).all() or (steps <= 0).all()
        looks_running = in_order and groups.counts.max() >= _ORDERED_ROWS
    if looks_running and steps.any():
        text = _("The counts of users grow as running totals do. Does each include those before?")
        choices = [Choice(_("Yes"), "cumulative", "yes"), Choice(_("No"), "cumulative", "no")]
        ask(Question(Problem.TOTALS, text, choices))


def _require_running_totals(assignment: Assignment, sizes: Floats) -> None:
    if np.isnan(assignment.dates[0]):
        raise TableError(Problem.ARGUMENTS, "Running totals need their dates", "name {date}")
    if (sizes[:, 1:] < (1 - _REVISION) * sizes[:, :-1]).any():
        raise TableError(
            Problem.ARGUMENTS,
            "The count of users falls from one date to the next, which a running total cannot",
            "check {cumulative}, and that no row is missing",
        )
