"""The period and the scenario of each row that counts."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Ints, unique_inverse
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import BLANK, Labels, label_key, label_text
from xlfuncs.core.reporting.price_cells import combine
from xlfuncs.language.messages import _
from xlfuncs.tables.dates import MONTHS, lacks_year
from xlfuncs.tables.periods import Periods
from xlfuncs.tables.scenarios import ScenarioKind, kind_of, named_kind, rank_of
from xlfuncs.tables.spans import Span, months_of
from xlfuncs.tables.timeline import Timeline, trading_days, year_in

_MAX_LISTED = 12
_GENERAL_WORDS = ("actual", "actuals", "budget", "forecast")


@dataclass(frozen=True)
class RowIndex:
    periods: Periods
    entries: Bools
    column: Labels | None  # of scenarios
    nonzero: Bools | None = None  # the rows with any number but zero; None for all
    _labels_in: dict[str | None, Bools] = field(default_factory=dict, init=False)

    @property
    def has_scenario_column(self) -> bool:
        return self.column is not None

    @cached_property
    def scenario_labels(self) -> Labels:
        """From the column, or else from period labels such as Budget 2025-03."""
        if self.column is not None:
            return self.column
        periods = self.periods
        written = Labels.of(map(periods.scenarios.get, range(len(periods.labels.names))))
        if not written.names:
            return Labels(np.broadcast_to(BLANK, len(self.entries)), [])
        return Labels(periods.labels.by_row(written.codes, BLANK), written.names)

    @cached_property
    def scenarios(self) -> list[str]:
        return list(map(label_text, self.scenario_labels.names))

    @cached_property
    def history(self) -> Bools:
        """The actuals, or all rows if no scenario is known to be them."""
        return self._actuals if self._actuals.any() else self.entries

    @cached_property
    def timeline(self) -> Timeline:
        """By week if there are not two whole months, nor one and a plan to compare it with."""
        every = self.periods.settings.every
        unit = every if every in ("week", "day") else "month"
        found = Timeline.of(self.periods, self.history, unit, self.nonzero)
        is_short = found.whole_periods < 2 and found.trading.are_days and all(found.spans)
        if every or not is_short or len(found.trading.whole_months):
            return found
        if found.whole_periods and (self.entries & ~self.history).any():
            return found
        weeks = Timeline.of(self.periods, self.history, "week", self.nonzero)
        return weeks if weeks.whole_periods > 1 else found

    @cached_property
    def latest(self) -> int:
        """The place of the last period that has happened in full, or else of the last begun."""
        whole = (at for at in range(self.last_begun, -1, -1) if not self.timeline.partial[at])
        return next(whole, self.last_begun)

    @cached_property
    def last_begun(self) -> int:
        """The place of the last period that has begun. Later ones may have rows of zeros."""
        last = len(self.timeline.period) - 1
        if self.nonzero is None or not (self.history & ~self.nonzero).any():
            return last
        places = self.timeline.places[:-1][self.labels_of(self.history & self.nonzero)]
        # The first period has none before it, so the zeros after it are what is compared.
        return int(places.max(initial=0)) or last

    def is_by_day(self, scenario: str | None) -> bool:
        """Whether the scenario's dates divide its months, so that a part of one can be taken."""
        if scenario is None:
            return self.timeline.trading.are_days
        return trading_days(self.periods, self.scenario_rows(scenario)).are_days

    def choices(self) -> Timeline:
        """The timeline, after the periods of each other scenario under their full names."""
        parts = [
            (f"{name} ", Timeline.of(self.periods, rows))
            for name in sorted(self.scenarios, key=rank_of)
            if (rows := self.scenario_rows(name) & ~self.history).any()
        ] + [("", self.timeline)]
        return replace(
            self.timeline,
            period=[prefix + name for prefix, part in parts for name in part.period],
            rows=[count for _, part in parts for count in part.rows],
            note=[note for _, part in parts for note in part.note],
        )

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the labels, though they are no dates, follow one another in time."""
        timeline = self.timeline
        return (
            timeline.ordered and not any(timeline.spans) and not any(map(rank_of, timeline.period))
        )

    def ordered_timeline(self) -> Timeline:
        if not self.timeline.ordered:
            if dated := next(filter(lacks_year, self.timeline.period), None):
                problem = _(
                    "Periods such as {one} do not show both a month and a year", one=quoted(dated)
                )
                remedy = "write them as 2025-10-11 or 2025-10, or name {base} and {current}"
                raise TableError(Problem.ORDER, problem, remedy)
            problem = _(
                "The periods do not show which is the latest among {all}", all=self.listing()
            )
            raise TableError(Problem.ORDER, problem, "name them as {base} and {current}")
        return self.timeline

    def scenarios_named(self, words: str) -> list[str]:
        """The scenario of that name. Budget also stands for Plan or AOP, and Forecast for LE1."""
        key = label_key(words)
        if same := [each for each in self.scenarios if label_key(each) == key]:
            return same
        if key not in _GENERAL_WORDS:
            return []
        found = [each for each in self.scenarios if kind_of(each) is kind_of(key)]
        return found or ([words] if kind_of(key) is ScenarioKind.ACTUAL else [])

    def scenario_rows(self, words: str | None) -> Bools:
        """None stands for the actuals."""
        names = self.scenarios_named(words) if words else []
        if words is None or (names == [words] and words not in self.scenarios):
            if not self._actuals.any():
                raise TableError(
                    Problem.SCENARIOS,
                    f"None of the scenarios {', '.join(self.scenarios[:_MAX_LISTED])} is known to "
                    "be the actuals",
                    "write the scenario before the period in {base} and {current}",
                )
            return self._actuals
        chosen = np.array([each in names for each in (*self.scenarios, None)])
        return np.asarray(chosen[self.scenario_labels.codes] & self.entries)

    def scenario_over(self, words: str | None, labels: Bools) -> tuple[str | None, Bools]:
        """The one scenario that the words mean in this time, None for the actuals, and its rows."""
        timely = self.rows_with(labels)
        names = self.scenarios_named(words) if words else []
        if not names or (all(self._is_actual(name) for name in names) and len(names) == 1):
            return None, timely & self.scenario_rows(None)
        found = [name for name in names if (timely & self.scenario_rows(name)).any()]
        if len(found) > 1:
            problem = f"{quoted(words)} could be any of {', '.join(found[:_MAX_LISTED])}"
            raise TableError(Problem.SCENARIOS, problem, "name one of them")
        name = (found or names)[0]
        return name, timely & self.scenario_rows(name)

    def days_and_scenarios(self, rows: Ints | slice = slice(None)) -> tuple[Ints, int]:
        """A code for each row's scenario and period, whatever its time of day; and their number."""
        (found, days), scenarios = self._days, self.scenario_labels
        return combine(
            [
                (days[self.periods.labels.codes[rows]], len(found)),
                (scenarios.codes[rows] - BLANK, len(scenarios.names) + 1),
            ]
        )

    def rows_with(self, labels: Bools) -> Bools:
        return self.periods.labels.by_row(labels) & self.entries

    def labels_of(self, rows: Bools) -> Bools:
        return self.periods.labels.counts(rows)[:BLANK] > 0

    def labels_in(self, scenario: str | None) -> Bools:
        if scenario not in self._labels_in:
            rows = self.scenario_rows(scenario) if scenario else self.history
            every = np.ones(len(self.periods.labels.names), bool)
            self._labels_in[scenario] = every if rows.all() else self.labels_of(rows)
        return self._labels_in[scenario]

    def span_of(self, labels: Bools) -> Span | None:
        """The whole months from the first of the labels to the last, if all are dates."""
        first, last = self.periods.spans[:, labels]
        if not len(first) or not first.all():
            return None
        months = self.periods.calendar.around
        return Span(months(int(first.min()), 1).first, months(int(last.max()), 1).last)

    def months_with_rows(self, scenario: str | None) -> Ints:
        """The months that the scenario's rows touch."""
        first, last = self.periods.spans[:, self.labels_in(scenario)]
        starts, ends = months_of(first[first > 0]), months_of(last[first > 0])
        longer = zip(starts[ends > starts].tolist(), ends[ends > starts].tolist(), strict=True)
        return np.unique(np.concatenate([starts, *(np.arange(a, b + 1) for a, b in longer)]))

    def months_apart(self, scenario: str | None) -> int:
        """3, 6 or 12 if the scenario's rows are dated by one month of each such period; or 1."""
        gaps = set(np.diff(self.months_with_rows(scenario)).tolist())
        return min(gaps) if gaps in ({3}, {6}, {12}) else 1

    def start_of_year(self, place: int) -> int | None:
        """For labels that are no dates: the first place in the year of the one at `place`."""
        labels = self.timeline.period[: place + 1]
        if year := year_in(labels[-1]):
            return next(
                i for i, each in enumerate(labels) if (y := year_in(each)) and y[0] == year[0]
            )
        months = [MONTHS.get(label_key(each)) for each in labels]
        if all(months):
            start = self.periods.calendar.start
            numbers = [((month or 0) - start) % 12 for month in months]
        elif all(found := [re.search(r"\d{1,9}", each) for each in labels]):
            numbers = [int(each[0]) for each in found if each]
        else:
            return None
        return max((i for i in range(1, len(numbers)) if numbers[i] < numbers[i - 1]), default=0)

    def listing(self) -> str:
        names = [*self._period_names]
        if len(names) > _MAX_LISTED:
            names[_MAX_LISTED // 2 : -_MAX_LISTED // 2] = ["…"]
        periods = ", ".join(name[:40] for name in names) or "(the period column is empty)"
        scenarios = ", ".join(self.scenarios[:_MAX_LISTED]) if self.column is not None else ""
        return f"{periods} (scenarios: {scenarios})" if scenarios else periods

    @cached_property
    def _days(self) -> tuple[Ints, Ints]:
        """The different periods, and each label's place among them, with a blank's last."""
        first, last = self.periods.spans.astype(np.int64)
        keys = np.where(first > 0, first << 32 | last, -1 - np.arange(len(first)))
        return unique_inverse(np.append(keys, 0))

    @cached_property
    def _period_names(self) -> list[str]:
        return Timeline.of(self.periods, self.entries).period

    def _is_actual(self, name: str) -> bool:
        return named_kind(name) is ScenarioKind.ACTUAL

    @cached_property
    def _actuals(self) -> Bools:
        """The rows of a scenario named as the actuals. Failing that, those with none, or the
        one scenario that has no name of a plan."""
        if not self.scenarios:
            return self.entries
        codes = self.scenario_labels.codes
        chosen = list(map(self._is_actual, self.scenarios))
        if not any(chosen) and not (self.entries & (codes == BLANK)).any():
            others = [kind_of(each) in (None, ScenarioKind.ACTUAL) for each in self.scenarios]
            chosen = others if sum(others) == 1 or len(others) == 1 else chosen
            chosen = [True] if len(chosen) == 1 else chosen
        return np.asarray(np.array([*chosen, True])[codes] & self.entries)
