"""Questions about a column that may stack scenarios, measures or currencies in one amount."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.readers import joined_names
from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import Labels, blank_label, label_text
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _
from xlfuncs.language.text import listing, shortened
from xlfuncs.tables import column_words
from xlfuncs.tables.repeated_labels import repeats_labels
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.scenarios import PLANS, are_scenarios, named_kind, names_versions
from xlfuncs.tables.selection import Period
from xlfuncs.tables.unnamed_columns import UnnamedColumns
from xlfuncs.tables.where import excluding

_MAX_LISTED = 4
_MAX_CHOICES = 8
_LABEL_LENGTH = 40


@dataclass(frozen=True)
class StackedColumns:
    unnamed: UnnamedColumns
    index: RowIndex
    amount: str  # its header; blank where rows are only counted
    amounts: Floats | None  # None for a ledger, whose accounts tell income from costs
    converted: bool
    add_across: Sequence[str]
    _stacked: dict[str, bool] = field(default_factory=dict, init=False)

    def ask_about(self, period: Period) -> None:
        for name, labels in self._columns.items():
            # Of sales, a version may be the product's. Of a budget, it is the budget's.
            versions = period.is_plan and names_versions(name)
            if not (versions or self._is_stacked(name)):
                continue
            values = _values(labels, period.rows)
            if len(values) > 1 or self._hides_a_plan(name, values, period):
                ask(self._question(name, period))
        self.ask_about_currencies(period.rows)

    def ask_about_currencies(self, rows: Bools) -> None:
        if not self.amount or self.converted or column_words.is_in_one_currency(self.amount):
            return
        for name in self._currencies:
            labels = self._columns[name]
            if len(labels.names_in(rows)) > 1:
                values = _values(labels, self.index.entries)
                text = _(
                    "Column {column} has {values}, which do not add up. To convert them, name a "
                    "column of rates as fx, or use SUMPRODUCT(amount, rate) in a tree. Which rows "
                    "count?",
                    column=quoted(name),
                    values=_listed(values),
                )
                everything = _("All, as they are converted")
                ask(Question(Problem.CURRENCIES, text, _choices(name, values, everything)))

    @cached_property
    def _columns(self) -> dict[str, Labels]:
        return dict(self.unnamed.few_valued(self.add_across))

    @cached_property
    def _currencies(self) -> list[str]:
        columns = self._columns.items()
        return [name for name, each in columns if column_words.are_currencies(name, each.names)]

    def _is_stacked(self, name: str) -> bool:
        if name not in self._stacked:
            self._stacked[name] = self._words_say_so(name) or self._repeats_labels(name)
        return self._stacked[name]

    def _hides_a_plan(self, name: str, values: Sequence[Hashable], period: Period) -> bool:
        """The forecast of the months after the actuals would pass for more of them."""
        is_plan = all(named_kind(each) in PLANS for each in values)
        has_others = len(self._columns[name].names_in(self.index.entries)) > 1
        return is_plan and has_others and not period.is_plan and self._words_say_so(name)

    def _adds_costs_to_income(self, labels: Labels) -> bool:
        """With opposite signs they add up to a profit."""
        if self.amounts is None or not (sides := column_words.income_and_costs(labels.names)):
            return False
        amounts, rows = self.amounts, self.index.entries
        income, costs = (np.nansum(amounts[rows & np.isin(labels.codes, x)]) for x in sides)
        return bool(income * costs > 0)

    def _words_say_so(self, name: str) -> bool:
        values = self._columns[name].names
        if column_words.names_parts(name):
            # PL and LY are countries here, and no plan or last year.
            values = [each for each in values if len(label_text(each)) != 2]
            if len(values) < 2:
                return False
        is_named = name in self.unnamed.named
        measures = not is_named and (
            column_words.mixes_measures(self.amount, values)
            or self._adds_costs_to_income(self._columns[name])
        )
        return measures or are_scenarios(name, values)

    def _repeats_labels(self, name: str) -> bool:
        labels, named = self._columns[name], self.unnamed.named
        if name in named or name in self._currencies:
            return False
        if column_words.names_parts(name) or column_words.are_parts(labels.names):
            return False
        others = (each for other, each in self.unnamed.texts.items() if other != name)
        return repeats_labels(labels, self.index, named, others)

    def _question(self, name: str, period: Period) -> Question:
        """It lists the values of all periods, so that one answer holds for them all."""
        index, labels = self.index, self._columns[name]
        rows = index.entries
        if index.has_scenario_column:
            rows = index.scenario_rows(period.scenario)
        values = _values(labels, rows | period.rows)
        message = _(
            "Column {column} has {values} in one period. If they are scenarios or measures, they "
            "do not add up. Which rows count?"
        )
        if len(_values(labels, period.rows)) == 1:
            message = _(
                "Column {column} has {values}, so a plan may pass for actuals. Which rows count?"
            )
        text = message.format(column=quoted(name), values=_listed(values))
        choices = _choices(name, values, _("All, added up"))
        if self._can_be_scenarios(labels):
            choices.insert(0, Choice(_("Each, as a scenario"), "scenario", name))
        return Question(Problem.SCENARIOS, text, choices)

    def _can_be_scenarios(self, labels: Labels) -> bool:
        """That answer only settles the question if the labels show which are the actuals."""
        if self.index.scenarios or not any(map(named_kind, labels.names)):
            return False
        try:
            replace(self.index, column=labels).scenario_rows(None)
        except TableError:
            return False
        return True


def _choices(column: str, values: Sequence[Hashable], everything: str) -> list[Choice]:
    choices = []
    for value in values[:_MAX_CHOICES]:
        others = excluding(column, [each for each in values if each is not value])
        choices.append(Choice(_("Only {value}", value=_shown(value)), "where", others))
    return [*choices, Choice(everything, "add_across", joined_names([column]))]


def _values(labels: Labels, rows: Bools) -> list[Hashable]:
    """With None for a blank."""
    names = labels.names_in(rows)
    return [None, *names] if (rows & ~labels.filled).any() else names


def _shown(value: Hashable) -> str:
    return label_text(value) or blank_label()


def _listed(values: Sequence[Hashable]) -> str:
    return listing([shortened(_shown(each), _LABEL_LENGTH) for each in values], _MAX_LISTED)
