"""Total rows among the records of an export.

Among thousands of transactions some add up by chance, so all the rows with a label are judged
together. Totals are looked for down each period's rows, and among each column's labels.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Floats, Ints, first_rows
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import BLANK, Labels
from xlfuncs.language.messages import _
from xlfuncs.tables.totals.answers import SAY_WHICH, Answers, ask_if_total, ask_if_totals
from xlfuncs.tables.totals.arithmetic import (
    MAX_SEARCHED,
    ROUNDED,
    adds_up,
    find_matches,
    nearly_adds_up,
)
from xlfuncs.tables.totals.label_columns import LabelColumns
from xlfuncs.tables.totals.matches import Match, worth_asking
from xlfuncs.tables.totals.words import Hint, hints_of, standing_out

_LONG = 100_000
_MAX_LEVELS = 3
_PERIODS_COMPARED = 12


@dataclass(frozen=True)
class Records:
    amounts: Sequence[Floats]  # the columns that a total row would add up; NaN for a blank
    labels: LabelColumns
    answers: Answers

    def grand_totals(self, dated: Bools, undated: Bools) -> Bools:
        """Of the rows with no period, those named as a total or adding up the others."""
        named = undated & (self._hints > Hint.POSSIBLE)
        rest = undated & ~named & ((self._hints > Hint.NONE) | self.labels.unlabelled)
        if not rest.any():
            return named
        amount = self._filled[0][None]
        sums = amount[:, dated], amount[:, rest].sum(axis=1)
        fits = any(adds_up(sums[0], sums[1] / n, ROUNDED) for n in range(1, _MAX_LEVELS + 1))
        return named | rest if fits else named

    def subtotals(self, rows: Bools, periods: Ints) -> Bools:
        """Which of the rows are totals within their period. `periods` has a code for each row."""
        matches, near = self._down_the_rows(rows, periods)
        totals = self.answers.totals | self._settle(matches, rows, self.labels.columns)
        amount = self._amount_in(rows & ~totals)
        for column, labels in self.labels.columns.items():
            if 2 < len(labels.names) <= MAX_SEARCHED and self._may_hold_totals(labels, amount):
                matches = self._among_labels(labels, rows & ~totals, periods)
                totals |= self._settle(matches, rows & ~totals, {column: labels})
                near[list(matches)] = True
        if (stale := near & self.answers.if_adding_up & self.labels.unlabelled & ~totals).any():
            place = self.labels.table.position(self.labels.keys[0], int(stale.argmax()))
            problem = f"{place} is on a total row that does not match the other rows"
            raise TableError(Problem.TOTALS, problem, f"delete the total rows, {SAY_WHICH}")
        if self.answers.may_ask and near.any():
            totals |= self._stale_totals(near, rows & ~totals)
        return totals

    def _settle(
        self, matches: Mapping[int, Match], rows: Bools, columns: Mapping[str, Labels]
    ) -> Bools:
        """Leave out the labels that are called totals and always add up, and ask about others."""
        totals = np.zeros(len(rows), bool)
        if not matches:
            return totals
        fits = totals.copy()
        fits[list(matches)] = True
        certain = fits & (self._hints > Hint.NONE)
        certain[[row for row, match in matches.items() if match.ambiguous]] = False
        # A word such as All needs more than a row that repeats the one before it.
        convincing = self._hints > Hint.POSSIBLE
        convincing[[row for row, match in matches.items() if len(match.parts) > 1]] = True
        for column in columns.keys() & self.labels.hints.keys():
            labels = columns[column]
            called = rows & (self.labels.hints[column] > Hint.NONE)
            always = self._share(certain, labels, rows) == 1
            totals |= called & always & (self._share(convincing, labels, rows) > 0)
        totals |= fits & self.answers.if_adding_up
        if not self.answers.may_ask:
            return totals
        has_totals = bool(totals.any() or self.answers.totals.any())
        doubts = fits & ~totals & self.answers.unsettled
        return totals | self._ask_about(doubts, matches, rows & ~totals, columns, has_totals)

    def _ask_about(
        self,
        doubts: Bools,
        matches: Mapping[int, Match],
        rows: Bools,
        columns: Mapping[str, Labels],
        has_totals: bool,
    ) -> Bools:
        """Ask about each label whose rows mostly add up. Returns the rows that were asked about."""
        asked = np.zeros(len(rows), bool)
        by_label: dict[tuple[str, int], list[Match]] = defaultdict(list)
        for column, labels in columns.items() if doubts.any() else ():
            share, hints = self._share(doubts, labels, rows), self.labels.hints.get(column, 0)
            # A row that is called a total goes by that label. If that adds up only in some
            # periods, it has a question of its own.
            usual = np.where(hints > Hint.POSSIBLE, share == 1, share > 0.5)
            usual &= hints >= self._hints
            for row in np.flatnonzero(doubts & usual & ~asked).tolist():
                by_label[column, int(labels.codes[row])].append(matches[row])
            asked |= doubts & usual
        unlabelled = np.flatnonzero(doubts & ~asked & self.labels.unlabelled).tolist()
        if worth_asking(([matches[row]] for row in unlabelled), unlikely=True):
            by_label[self.labels.keys[0], BLANK] += [matches[row] for row in unlabelled]
            asked[unlabelled] = True
        is_called = self._hints[asked].any()
        if not (has_totals or is_called or worth_asking(by_label.values())):
            return np.zeros(len(rows), bool)
        ask_if_totals([self.labels.name_of(*label) for label in by_label])
        return asked

    def _stale_totals(self, near: Bools, rows: Bools) -> Bools:
        """Ask about the labels that are called totals and mostly come near one."""
        asked = np.zeros(len(rows), bool)
        for column, hints in self.labels.hints.items():
            labels, rest = self.labels.columns[column], rows & ~asked
            stale = rest & (hints > Hint.POSSIBLE) & self.answers.unsettled & self._active
            stale &= self._share(near, labels, rest) > 0.5
            for code in np.unique(labels.codes[stale]).tolist():
                name = self.labels.name_of(column, code)
                text = _(
                    "{label} in {place} is named as a total row, but does not match the other rows "
                    "in every period. Is it a total?",
                    label=quoted(labels.names[code]),
                    place=self.labels.table.position(
                        column, int((stale & (labels.codes == code)).argmax())
                    ),
                )
                ask_if_total(text, name)
            asked |= stale
        return asked

    def _share(self, marked: Bools, labels: Labels, rows: Bools) -> Floats:
        """For each row, the share of its label's rows that are marked. Rows of zeros agree."""
        codes, counted = labels.codes - BLANK, rows & self._active
        every, some = np.bincount(codes, counted), np.bincount(codes, counted & marked)
        return np.asarray(np.where(every > 0, some / np.maximum(every, 1), 1)[codes])

    def _down_the_rows(self, rows: Bools, periods: Ints) -> tuple[dict[int, Match], Bools]:
        """The match of each row that adds up others, and the rows that do so at least nearly."""
        matches: dict[int, Match] = {}
        near = np.zeros(len(rows), bool)
        search = len(rows) <= MAX_SEARCHED or any(map(self._has_blocks, _heads(rows, periods)))
        halves = self._half_of_period(rows, periods)
        suspects = rows & (halves | self.labels.unlabelled | (self._hints > Hint.NONE) | search)
        if not suspects.any():
            return {}, near
        for index in _groups(rows & np.isin(periods, np.unique(periods[suspects])), periods):
            amounts, called = self._take(index), self._called(index)
            candidates = ~self.answers.ordinary[index]
            if not (search or halves[index].any()):
                candidates &= self.labels.unlabelled[index]
            found = find_matches(amounts, called, candidates, self._signed)
            matches |= {int(index[match.row]): match for match in found}
            fits = np.isin(np.arange(len(index)), [match.row for match in found])
            near[index[fits]] = True
            expected = called | self.answers.if_adding_up[index]
            for row in np.flatnonzero(expected & ~fits)[:MAX_SEARCHED].tolist():
                near[index[row]] = nearly_adds_up(amounts, row, fits)
        return matches, near

    def _half_of_period(self, rows: Bools, periods: Ints) -> Bools:
        """A period's overall total is half of what all its rows add up to, wherever it stands."""
        amount = self._amount_in(rows)
        sums = np.zeros(periods.max() + 1)
        np.add.at(sums, periods, amount)
        least = abs(sums[sums != 0]).min(initial=np.inf) / 3
        large = np.flatnonzero((amount > least) | (amount < -least))
        halves = np.zeros(len(rows), bool)
        halves[large] = abs(sums[periods[large]] / amount[large] - 2) < ROUNDED
        return halves

    def _has_blocks(self, index: Ints) -> bool:
        """Whether a long table's first rows make it worth testing every row."""
        called = self._called(index)
        matches = find_matches(self._take(index), called, ~called, self._signed)
        covered = sum(len(match.parts) for match in matches)
        others = [[match] for match in matches if not called[match.row]]
        return 2 * covered >= len(index) and worth_asking(others, unlikely=True)

    def _may_hold_totals(self, labels: Labels, amount: Floats) -> bool:
        """One sum for each label rules out most columns of a long table."""
        if len(amount) < _LONG or hints_of(labels.names).any():
            return True
        sums = np.zeros(len(labels.names) + 1)
        np.add.at(sums, labels.codes, amount)
        every = np.ones(len(labels.names), bool)
        return bool(find_matches(sums[None, :BLANK], ~every, every, self._signed))

    def _among_labels(self, labels: Labels, rows: Bools, periods: Ints) -> dict[int, Match]:
        """The match of each row whose label adds up other labels in that row's period."""
        count = len(labels.names) + 1
        cells = periods * count
        cells += labels.codes + count + 1
        cells[~rows] = 0
        size = (int(periods.max()) + 2) * count
        sums = np.array([np.bincount(cells, each, size) for each in self._filled], float)
        sums = sums.reshape(len(sums), -1, count)[:, 1:, 1:]
        used = np.flatnonzero(sums[0].any(axis=1))[-_PERIODS_COMPARED:]
        present = np.flatnonzero(sums[0][used].any(axis=0))
        if len(present) < 3:
            return {}
        sums = sums[:, :, present]
        candidates = ~np.isin(present, labels.codes[self.answers.ordinary])
        called = standing_out(hints_of(labels.names)[present]) & candidates
        matches: dict[int, Match] = {}
        for match in find_matches(np.vstack(list(sums[:, used])), called, candidates, self._signed):
            parts = sums[:, :, match.parts]
            gaps = abs(parts @ match.signs - sums[:, :, match.row])
            fits = (gaps <= 5 * ROUNDED * abs(parts).sum(axis=2)).all(axis=0)
            if len(match.parts) > 1:
                own = rows & (labels.codes == present[match.row]) & fits[periods]
                matches |= dict.fromkeys(np.flatnonzero(own).tolist(), match)
        return matches

    def _called(self, index: Ints) -> Bools:
        return standing_out(self._hints[index]) | self.answers.totals[index]

    @cached_property
    def _hints(self) -> NDArray[np.int8]:
        if not self.labels.hints:
            return np.zeros(len(self.amounts[0]), np.int8)
        return np.asarray(reduce(np.maximum, self.labels.hints.values()) * ~self.answers.ordinary)

    @property
    def _signed(self) -> bool:
        """Only a ledger of accounts, with its one column of amounts, has profit lines."""
        return len(self.amounts) == 1

    @cached_property
    def _active(self) -> Bools:
        return np.asarray(reduce(np.logical_or, (each != 0 for each in self._filled)))

    @cached_property
    def _filled(self) -> list[Floats]:
        return [np.nan_to_num(each) if np.isnan(each.sum()) else each for each in self.amounts]

    def _amount_in(self, rows: Bools) -> Floats:
        return self._filled[0] if rows.all() else self._filled[0] * rows

    def _take(self, index: Ints) -> Floats:
        amounts = np.array([each[index] for each in self.amounts])
        # Total rows often leave the quantity out.
        left_blank = np.isnan(amounts).any(axis=1)
        left_blank[0] = False
        return np.asarray(np.nan_to_num(amounts[~left_blank]))


def _heads(rows: Bools, periods: Ints) -> Iterator[Ints]:
    """The first rows of the first and the last period. A table is laid out alike throughout."""
    for code in {periods[rows.argmax()], periods[-1 - rows[::-1].argmax()]} if rows.any() else ():
        yield first_rows(rows & (periods == code), MAX_SEARCHED)


def _groups(rows: Bools, periods: Ints) -> list[Ints]:
    index = np.flatnonzero(rows)
    index = index[np.argsort(periods[index], kind="stable")]
    return np.split(index, np.flatnonzero(np.diff(periods[index])) + 1)
