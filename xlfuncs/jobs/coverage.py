"""Which earlier rows the new ones replace. Whatever could lose or double rows is a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Ints, unique_inverse
from xlfuncs.core.errors import InputError, Problem
from xlfuncs.core.labels import Labels, blank_label, label_key, label_text
from xlfuncs.core.questions import Choice, Question
from xlfuncs.core.reporting.price_cells import combine
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import number
from xlfuncs.language.text import listing, paragraph
from xlfuncs.tables.periods import Periods
from xlfuncs.tables.spans import Span, month_of, month_run, months_of

# The words that answer the question, beside a run of dates.
ALL, NONE, DATES = "all", "none", "dates"
# A month that is exported again may have lost this share of its rows, such as voided sales.
_TOLERATED = 0.05
_MAX_LISTED = 4


@dataclass(frozen=True)
class Coverage:
    """The earlier rows and the new rows of one scenario, within a table that has them all."""

    scenario: str
    periods: Periods
    earlier: Bools
    new: Bools
    labels: Sequence[Labels]  # the columns by which a row is known again
    users: Labels | None

    def replaced(self, answer: str) -> Bools:
        word = label_key(answer) or DATES
        if word in (ALL, NONE):
            return self.earlier & (word == ALL)
        if word == DATES:
            return self._covered
        ends = [self.periods.span_of(text.strip()) for text in answer.split(" to ")]
        if not (ends[0] and ends[-1] and ends[0].first <= ends[-1].last):
            raise InputError(
                f"--replace cannot be {quoted(answer)}; give {ALL}, {NONE}, {DATES}, or a period "
                'such as "2025-03 to 2025-04".'
            )
        return self._within(Span(ends[0].first, ends[-1].last))

    @cached_property
    def doubt(self) -> Question | None:
        covered, found = self._covered, self._found_again
        if not self.periods.labels.names and self.users is None:
            text = _(
                "The rows have no dates or ids to show whether the new ones include the earlier."
            )
            return self._question(text, [])
        if (doubtful := self._doubtful).any():
            text = _(
                "The new rows cover {dates}, but lack {count} of the {total} earlier rows of "
                "{doubtful}.",
                dates=self.dates_of(self.new),
                count=number((doubtful & ~found).sum()),
                total=number(doubtful.sum()),
                doubtful=self.dates_of(doubtful),
            )
            if not self.periods.labels.names:
                text = _(
                    "The new rows lack {count} of the {total} earlier rows.",
                    count=number((covered & ~found).sum()),
                    total=number(covered.sum()),
                )
            return self._question(text, self._after(doubtful))
        if count := self._users_counted_twice():
            text = _(
                "Each user had one row, and {count} of them now have a new row under another date.",
                count=number(count),
            )
            return self._question(text, [])
        return None

    def lacking(self, replaced: Bools) -> int:
        """How many of these rows the new ones have nothing like."""
        return int((replaced & ~self._found_again).sum())

    def dates_of(self, rows: Bools) -> str:
        first, last = self._spans[:, rows]
        names = [*map(label_text, self.periods.labels.names), blank_label()]
        listed = [names[code] for code in np.unique(self.periods.labels.codes[rows][first == 0])]
        if first.any():
            listed.insert(0, self.periods.name(Span(int(first[first > 0].min()), int(last.max()))))
        return listing(listed, _MAX_LISTED)

    def headed(self, text: str) -> str:
        return _("{scenario}: {text}", scenario=self.scenario, text=text) if self.scenario else text

    def _question(self, text: str, more: Sequence[Choice]) -> Question:
        added = _("None, as the new rows are further ones")
        if twice := int(self._found_again.sum()):
            added = _("None, though {count} would seem to be there twice", count=number(twice))
        choices = [*more, Choice(added, "replace", NONE)]
        if (self.earlier & ~self._covered).any():
            choices.append(
                Choice(_("Those of the dates that the new rows cover"), "replace", DATES)
            )
        choices.append(Choice(_("All the earlier rows"), "replace", ALL))
        text = self.headed(paragraph([text, _("Which rows do they replace?")]))
        return Question(Problem.EXTENT, text, choices)

    def _after(self, doubtful: Bools) -> list[Choice]:
        """For a file with a stray date: the later dates, which it does have in full."""
        later = self._covered & (self._spans[0] > self._spans[1, doubtful].max())
        if not later.any():
            return []
        dates = self.periods.name(Span(int(self._spans[0, later].min()), self._new_span.last))
        return [Choice(_("Only those of {dates}", dates=dates), "replace", dates)]

    def _users_counted_twice(self) -> int:
        if (
            self.users is None
            or np.bincount(self.users.codes[self.earlier] + 1)[1:].max(initial=0) > 1
        ):
            return 0
        kept, new = (self.users.codes[rows] for rows in (self.earlier & ~self._covered, self.new))
        return int(np.isin(kept[kept >= 0], new).sum())

    def _within(self, span: Span) -> Bools:
        first, last = self._spans
        same_label = np.isin(self.periods.labels.codes, self.periods.labels.codes[self.new])
        overlaps = (first <= span.last) & (last >= span.first)
        return np.asarray(self.earlier & np.where(first > 0, overlaps, same_label))

    @cached_property
    def _new_span(self) -> Span:
        first, last = self._spans[:, self.new & (self._spans[0] > 0)]
        return Span(int(first.min()), int(last.max())) if len(first) else Span(0, 0)

    @cached_property
    def _covered(self) -> Bools:
        return self._within(self._new_span)

    @cached_property
    def _spans(self) -> Ints:
        """Each row's first and last day, or zeros."""
        spans = np.pad(self.periods.spans, ((0, 0), (0, 1)))[:, self.periods.labels.codes]
        for rows in (self.earlier, self.new):
            daily = rows & (spans[0] == spans[1]) & (spans[0] > 0)
            days, places = unique_inverse(spans[0, daily])
            spans[:, daily] = _as_meant(days)[:, places]
        return spans

    @cached_property
    def _found_again(self) -> Bools:
        """The covered rows that a new row of the same date and labels stands for, one for one."""
        found = np.zeros(len(self.new), bool)
        old, new = np.flatnonzero(self._covered), np.flatnonzero(self.new)
        if not len(old):
            return found
        times = np.where(
            self._spans[0] > 0, self._spans.sum(axis=0), -1 - self.periods.labels.codes
        )
        columns = [times, *(each.codes for each in self.labels)]
        coded = [unique_inverse(x[np.append(old, new)]) for x in columns]
        keys = combine([(codes, len(values)) for values, codes in coded])[0]
        keys = unique_inverse(keys)[1]
        size = int(keys.max()) + 1
        own, available = keys[: len(old)], np.bincount(keys[len(old) :], minlength=size)
        order = np.argsort(own, kind="stable")
        rank = np.arange(len(old)) - np.searchsorted(own[order], own[order])
        found[old[order]] = rank < available[own[order]]
        return found

    @cached_property
    def _doubtful(self) -> Bools:
        """The covered rows of each month or other period that would lose too many."""
        rows = np.flatnonzero(self._covered)
        first, labels = self._spans[0, rows], self.periods.labels.codes[rows]
        periods = np.where(first > 0, months_of(first), -2 - labels)
        places = unique_inverse(periods)[1]
        lost = np.bincount(places, ~self._found_again[rows]) > _TOLERATED * np.bincount(places)
        doubtful = np.zeros(len(self.new), bool)
        doubtful[rows] = lost[places]
        return doubtful


def _as_meant(days: Ints) -> Ints:
    """The first and last day that each stands for. Monthly rows are dated by one day of a month."""
    spans = np.array([days, days])
    months = months_of(days)
    is_monthly = len(days) > 1 and len(set(months)) == len(days) and np.diff(days).min() > 7
    for at, day in enumerate(days.tolist()):
        month = month_run(month_of(day))
        is_alone = (months == months[at]).sum() == 1 and not (at and day - days[at - 1] <= 7)
        if is_monthly or (is_alone and day in month):
            spans[:, at] = month
    return spans
