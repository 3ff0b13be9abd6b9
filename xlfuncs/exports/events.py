"""A table of events, such as orders, added up for each user of a table of assignments."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from xlfuncs.cells.columns import TypedColumn
from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.readers import joined_names
from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.core.errors import InputError, option_of
from xlfuncs.core.labels import BLANK, Labels, label_key
from xlfuncs.core.questions import Choice, about_files, ask
from xlfuncs.exports.column_types import number_column
from xlfuncs.exports.editing import with_column
from xlfuncs.language.messages import N_, _
from xlfuncs.language.numbers import number
from xlfuncs.tables.amounts import read_amounts
from xlfuncs.tables.dates import DateOrder, time_of_day
from xlfuncs.tables.experiments.dates import (
    dates_if_any,
    from_unix_time,
    is_calendar,
    read_dates,
)
from xlfuncs.tables.experiments.other_columns import other_columns, sampled
from xlfuncs.tables.experiments.values import (
    column_and_label,
    holds_labels,
    rate_of,
    without_missing_words,
)
from xlfuncs.tables.group_labels import paired
from xlfuncs.tables.table import Table

# The columns that every user gets: how many events they had, and whether they had any.
COUNT, ANY = "events", "converted"


def user_column(assignments: Table, events: Table) -> str:
    """The one that both tables have. Of several, that with the most values is the likeliest."""
    shared = (name for name in other_columns(assignments, []) if events.has(name))
    sizes = {name: len(assignments.column(name).cells.labels.names) for name in shared}
    if not sizes:
        raise InputError(
            f"{events.name} shares no column with {assignments.name}; give the column of user ids "
            "one name in both."
        )
    names = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if len(names) > 1 or 2 * sizes[names[0]] <= assignments.height:
        text = _("Which column holds the ids of the users in both tables?")
        choices = [Choice(f"“{name}”", "unit", joined_names([name])) for name in names]
        ask(about_files(text, choices))
    return names[0]


@dataclass(frozen=True)
class EventJoin:
    """The settings name columns. A blank date stands for the table's only column of dates."""

    assignments: Table
    events: Table
    variant: str
    unit: Sequence[str]
    date: str
    event_date: str
    decimal: str | None
    order: DateOrder | None

    def users(self, metrics: Collection[str]) -> Table:
        """The assignments, with a row for each user and arm, and a column for each metric."""
        table = self.assignments
        for name, values in self._totals(metrics):
            table = with_column(table, number_column(name, values[self._ids[0]]))
        return table.at(self._first_rows)

    @property
    def notes(self) -> list[str]:
        notes = [
            _(
                "{counted} of the {all} events in {file} count, and a user with none counts as "
                "zero.",
                counted=number(self._counts.sum()),
                all=number(self.events.height),
                file=self.events.name,
            )
        ]
        for message, rows in (
            (N_("Events of users who were not assigned: {count}."), self._is_unknown),
            (N_("Events before their user's assignment: {count}."), self._is_early),
        ):
            if rows.any():
                notes.append(_(message, count=number(rows.sum())))
        if self._times is None:
            notes.append(_("With no dates in both tables, events before assignment count too."))
        return notes

    def _totals(self, metrics: Collection[str]) -> Iterator[tuple[str, Floats]]:
        users = self._ids[1][self._counts]
        add_up = partial(np.bincount, users, minlength=self._size + 1)
        counts = add_up().astype(float)
        for name, values in ((COUNT, counts), (ANY, np.sign(counts))):
            if not (self.assignments.has(name) or self.events.has(name)):
                yield name, values
        for metric in metrics or self._amounts():
            column, label = column_and_label(self.events, metric)
            if not self.events.has(column) or label_key(column) in map(label_key, self.unit):
                continue
            if self.assignments.has(column):
                raise InputError(
                    f"Both {self.assignments.name} and {self.events.name} have a column "
                    f"{quoted(column)}; rename the one that is not the metric."
                )
            totals = add_up(np.nan_to_num(self._values(column, label))[self._counts])
            # A label makes a rate: the share of the users who had such an event.
            yield metric, np.asarray(totals if label is None else np.sign(totals), float)

    def _amounts(self) -> list[str]:
        """What could be a metric, for the question of which one decides."""
        dates = _date_columns(self.events, self.unit)
        columns = other_columns(self.events, [*self.assignments.header, *dates])
        return [name for name, cells in columns.items() if not holds_labels(cells)]

    def _values(self, column: str, label: str | None) -> Floats:
        events = without_missing_words(self.events, [column])
        if label is not None:
            return rate_of(events.range_of(column).labels(), column, label)
        found = read_amounts({column: events.range_of(column)}, self.decimal, True)[column]
        if len(found.units) > 1:
            signs = " and ".join(found.units)
            raise InputError(f"{column} mixes {signs}; convert the amounts to one currency.")
        return found.values

    @cached_property
    def _ids(self) -> tuple[Ints, Ints]:
        """A code for the user of each assignment, and of each event."""
        tables = self.assignments, self.events
        columns = (
            TypedColumn.stacked([x.column(name).cells for x in tables]) for name in self.unit
        )
        codes = reduce(paired, (Labels.of(each, exact=True) for each in columns)).codes
        return codes[: self.assignments.height], codes[self.assignments.height :]

    @property
    def _size(self) -> int:
        """One more than the highest code, so that BLANK as an index is a place of its own."""
        return int(max(each.max(initial=0) for each in self._ids)) + 1

    @cached_property
    def _first_rows(self) -> Ints:
        """A log of exposures lists a user many times. A user in two arms keeps both rows."""
        arms = self.assignments.column(self.variant).cells.labels
        pairs = self._ids[0] * (len(arms.names) + 1) + arms.codes - BLANK
        times = self._assigned_at if self._assigned_at is not None else np.zeros(len(pairs))
        order = np.argsort(times, kind="stable")
        return np.sort(order[np.unique(pairs[order], return_index=True)[1]])

    @cached_property
    def _is_unknown(self) -> Bools:
        assigned, users = self._ids
        unknown = ~np.isin(users, assigned) | (users == BLANK)
        if unknown.all():
            raise InputError(
                f"No user of {self.events.name} is in {self.assignments.name}; check that --unit "
                "holds the same ids in both."
            )
        return np.asarray(unknown)

    @cached_property
    def _is_early(self) -> Bools:
        if self._times is None:
            return np.zeros(self.events.height, bool)
        assigned, happened = self._times
        # A day without a time of day may be any moment of it.
        if not (np.nansum(assigned % 1) and np.nansum(happened % 1)):
            assigned, happened = np.floor(assigned), np.floor(happened)
        first = np.full(self._size + 1, np.nan)
        np.fmin.at(first, self._ids[0], assigned)
        return np.asarray((happened < first[self._ids[1]]) & ~self._is_unknown)

    @cached_property
    def _counts(self) -> Bools:
        return ~(self._is_unknown | self._is_early)

    @cached_property
    def _assigned_at(self) -> Floats | None:
        return self._times_in(self.assignments, self.date, "date")

    @cached_property
    def _times(self) -> tuple[Floats, Floats] | None:
        if self._assigned_at is None:
            return None
        happened = self._times_in(self.events, self.event_date, "event_date")
        if happened is None or is_calendar(happened) != is_calendar(self._assigned_at):
            return None
        return self._assigned_at, happened

    def _times_in(self, table: Table, column: str, setting: str) -> Floats | None:
        names = [column] if column else _date_columns(table, [*self.unit, self.variant])
        if len(names) > 1:
            text = _("{file} has several columns of dates. Which one counts?", file=table.name)
            choices = [Choice(f"“{name}”", setting, name) for name in names]
            ask(about_files(text, choices))
        if not names:
            return None
        table.locate({names[0]: option_of(setting)})
        labels = _as_numbers_if_all(table.range_of(names[0]).labels())
        days = read_dates(labels, partial(table.position, names[0]), self.order)
        return np.asarray(days + labels.by_row(_times_of_day(labels)))


def _date_columns(table: Table, skipped: Sequence[str]) -> list[str]:
    """Numbers are amounts, unless they are Unix times."""
    rows, names = sampled(np.arange(table.height)), []
    for name, cells in other_columns(table, skipped).items():
        labels = _as_numbers_if_all(cells[rows].labels)
        if all(isinstance(each, float) for each in labels.names):
            is_date = labels.names and from_unix_time(np.array(labels.names)) is not None
        else:
            is_date = (days := dates_if_any(cells[rows])) is not None and is_calendar(days)
        names += [name] if is_date else []
    return names


def _as_numbers_if_all(labels: Labels) -> Labels:
    """A CSV file has its numbers as text."""
    if all(isinstance(each, str) and each.isdecimal() and len(each) != 8 for each in labels.names):
        return Labels(labels.codes, [float(str(each)) for each in labels.names])
    return labels


def _times_of_day(labels: Labels) -> Floats:
    """As parts of a day."""
    if all(isinstance(each, float) for each in labels.names):
        numbers = np.array(labels.names)
        serials = from_unix_time(numbers)
        return np.asarray(
            serials % 1 if serials is not None else numbers % 1 * is_calendar(numbers)
        )
    return np.array(list(map(time_of_day, labels.names)))
