"""A driver tree as it is typed, and the raw rows that it measures."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from xlfuncs.cells.numbers import is_blank, quoted
from xlfuncs.cells.ranges import Range
from xlfuncs.core.arrays import Bools, Ints
from xlfuncs.core.drivers import DriverContributions, DriverTree, driver_tree, driver_trend
from xlfuncs.core.drivers.measures import BALANCES, SUMS
from xlfuncs.core.errors import InputError, Problem, TableError, require
from xlfuncs.core.labels import Labels, label_key, label_keys, label_text
from xlfuncs.core.questions import Question
from xlfuncs.language.messages import ngettext
from xlfuncs.language.numbers import number
from xlfuncs.tables.balances import is_balance, require_whole_balances, row_times
from xlfuncs.tables.comparison import Note, NoteKind, PeriodComparison, nothing_in
from xlfuncs.tables.counted_ids import counted_ids, without_nulls
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.selection import Period
from xlfuncs.tables.settings import Check, TableSettings
from xlfuncs.tables.spans import month_of
from xlfuncs.tables.table import RequiredColumns, Table

_MAX_STEPS = 120
# Dataset looks at each distinct label for signs of a total row, which is too slow for the ids of
# a long table. It still finds such rows by their sums.
_LONG_TABLE = 20_000
_FEW_IDS = 100


def read_tree(table: Table) -> DriverTree:
    """From the columns headed driver and formula. Empty rows are skipped."""
    top, places = table.locate({"driver": "A tree", "formula": "A tree"})
    columns = [Range(table.name, replace(table, top=top).cells(at)) for at in places.values()]
    formulas = []
    for column in columns:
        column.pass_on_errors()
    for name, text in zip(columns[0].cells, columns[1].cells, strict=True):
        if is_blank(name) != is_blank(text):
            given, missing = (text, "name") if is_blank(name) else (name, "formula")
            raise InputError(f"In {table.name}, {quoted(given)} has no {missing}; enter one.")
        if not is_blank(name):
            formulas.append((label_text(name), label_text(text)))
    return DriverTree.of(formulas)


@dataclass(frozen=True)
class DriverRows:
    dataset: Dataset
    tree: DriverTree
    comparison: PeriodComparison
    by: Sequence[str]
    counted: Mapping[str, Labels]

    @classmethod
    def read(
        cls,
        data: Table,
        period: str,
        periods: tuple[Range | str, Range | str],
        tree: DriverTree,
        by: Sequence[str],
        settings: TableSettings,
        searched: Sequence[str] = (),
    ) -> Self:
        """`periods` are the base and the current one. `searched` are more columns of labels."""
        data = data.typed()
        top = data.locate(dict.fromkeys(tree.columns(), "tree"))[0]
        numbers = _numbers_of(tree)
        summed = tree.columns(*SUMS)
        counted = [name for name in tree.columns("COUNT") if name not in summed]
        counted = list(dict.fromkeys([*counted, *tree.columns("COUNTUNIQUE")]))
        # Case counts in an id, but not in a column that also names the segments or the periods.
        ids = [name for name in counted if label_key(name) not in label_keys([*by, period])]
        apart = [] if settings.once_per else _long_ids(replace(data, top=top), ids)
        labels = {"by": [*searched, *by], "tree": [name for name in counted if name not in apart]}
        exact = {"tree": [name for name in ids if name not in apart]}
        with _remedy_for_currencies():
            dataset = Dataset.read(data, period, labels, numbers, settings, summed, exact)
            comparison = dataset.compare(*periods)
        columns = dict(dataset.labels)
        columns |= {name: without_nulls(columns[name]) for name in labels["tree"]}
        columns |= {name: counted_ids(dataset.table.range_of(name)) for name in apart}
        dataset.require_shared(comparison, by)
        _require_balances(dataset, tree)
        for name in counted:
            _require_recorded(name, columns[name].filled, comparison)
        for name in summed:
            _require_recorded(name, ~np.isnan(dataset.numbers[name]), comparison)
        unique = {name: columns[name] for name in tree.columns("COUNTUNIQUE")}
        comparison = replace(comparison, notes=[*comparison.notes, *_uncounted(unique, comparison)])
        return cls(dataset, tree, comparison, by, columns)

    def contributions(
        self, top: int | None = None, total: bool = True, by_segment: bool = True
    ) -> DriverContributions:
        segments = self.dataset.combined(self.by) if self.by and by_segment else None
        return self._explain(segments, top=top, total=total)

    def trend(self, steps: int, total: bool) -> DriverContributions:
        """Periods that match one for one are compared in pairs, and others are chained."""
        require(1 <= steps <= _MAX_STEPS, f"steps must be from 1 to {_MAX_STEPS}.")
        dataset, timeline = self.dataset, self.dataset.index.ordered_timeline()
        sides = (self.comparison.base, self.comparison.current)
        before, after = (self._places(side.rows) for side in sides)
        # The changes in each month's balance do not add up to that of the run.
        can_pair = 1 < len(after) == len(before) <= steps and not self.tree.columns(*BALANCES)
        if can_pair and self._are_aligned(before, after):
            pair = np.zeros(len(dataset.entries), np.intp)
            for side, places in zip(sides, (before, after), strict=True):
                pair[side.rows] = np.searchsorted(places, dataset.period_index[side.rows])
            names = Labels(pair, [timeline.period[place] for place in after.tolist()])
            return self._explain(names, total=total, periods=True)
        rows = dataset.scenario_rows(sides[1].scenario) if dataset.scenarios else dataset.entries
        places = self._places(rows)
        if sides[1].scenario is None:  # a part of a period is no step
            places = places[~np.array(timeline.partial)[places]]
        places = places[places <= after.max(initial=-1)][-steps - 1 :]
        period = np.full(len(rows), -1)
        selections = self._selections(places)
        for place, each in enumerate(selections):
            period[each.rows] = place
        chained = [timeline.period[place] for place in places.tolist()]
        columns = dataset.numbers, self.counted
        return driver_trend(period, chained, self.tree, *columns, total, self._times)

    @property
    def _times(self) -> Ints | None:
        return row_times(self.dataset.index) if self.tree.columns(*BALANCES) else None

    def _explain(
        self, by: Labels | None, total: bool, top: int | None = None, periods: bool = False
    ) -> DriverContributions:
        base, current, dataset = self.comparison.base, self.comparison.current, self.dataset
        columns = dataset.numbers, self.counted
        found = driver_tree(
            base.rows, current.rows, self.tree, *columns, by, top, total, periods, self._times
        )
        note = " ".join(each.text for each in self.comparison.notes)
        return replace(found, base_period=base.name, current_period=current.name, note=note)

    def _places(self, rows: Bools) -> Ints:
        return np.flatnonzero(np.bincount(self.dataset.period_index[rows] + 1)[1:])

    def _are_aligned(self, before: Ints, after: Ints) -> bool:
        """No row is in both periods or in no listed one, and any gaps fall in the same months."""
        base, current = self.comparison.base.rows, self.comparison.current.rows
        if (base & current).any() or (self.dataset.period_index[base | current] < 0).any():
            return False
        spans = self.dataset.timeline.spans
        pairs = ((spans[first], spans[second]) for first, second in zip(before, after, strict=True))
        return len({month_of(b.first) - month_of(a.first) for a, b in pairs if a and b}) <= 1

    def _selections(self, places: Ints) -> list[Period]:
        """Each period passes the checks of a comparison. A short month is no error in a trend."""
        settings = self.dataset.settings
        dataset = replace(
            self.dataset, settings=replace(settings, accept=settings.accept.plus(Check.EXTENT))
        )
        scenario = self.comparison.current.scenario or ""
        words = [f"{scenario} {dataset.timeline.period[at]}".strip() for at in places.tolist()]
        steps = [dataset.compare(*pair) for pair in pairwise(words)]
        return [step.base for step in steps[:1]] + [step.current for step in steps]


def _numbers_of(tree: DriverTree) -> RequiredColumns:
    """The columns of numbers, by the argument under which Dataset should take them."""
    products = [each.columns for each in tree.aggregates if each.function == "SUMPRODUCT"]
    summed = list(dict.fromkeys([*tree.columns("SUM"), *(each[0] for each in products)]))
    rates = [name for name in tree.columns("SUMPRODUCT") if name not in summed]
    # A total row does not add up a price or an exchange rate.
    not_summed = dict(zip(("price", "list_price"), rates, strict=False))
    return {"tree": summed + rates[2:], "balances": tree.columns(*BALANCES), **not_summed}


def _long_ids(data: Table, ids: Sequence[str]) -> list[str]:
    """A column of a few texts is quick to read as labels, and is then known to have a role."""
    if len(data.rows) <= _LONG_TABLE:
        return []
    columns = {name: data.column(name).cells for name in ids}
    return [
        name
        for name, cells in columns.items()
        if len(cells.distinct) > _FEW_IDS or cells.has_numbers
    ]


def _require_balances(dataset: Dataset, tree: DriverTree) -> None:
    """Excel's AVERAGE is the mean of the rows, and someone who writes it may mean that."""
    for name in tree.columns("AVERAGE"):
        if not is_balance(name) and Check.AMOUNTS not in dataset.settings.accept:
            problem = (
                f"In tree, AVERAGE is the mean of a balance over time, and {quoted(name)} may be "
                "no balance"
            )
            remedy = "write an average of rows as SUM(column) / COUNT(column)"
            raise TableError(Problem.SCALE, problem, f"{remedy}, {Check.AMOUNTS.or_accept}")
    if tree.columns(*BALANCES):
        require_whole_balances(dataset.index, dataset.unnamed, dataset.settings)


def _uncounted(ids: Mapping[str, Labels], comparison: PeriodComparison) -> Iterator[Note]:
    for name, labels in ids.items():
        for side in (comparison.base, comparison.current):
            if count := int(np.count_nonzero(side.rows & ~labels.filled)):
                text = ngettext(
                    "{period} has {count} row with no {column}. Its amounts count, but it adds "
                    "nothing to the count of {column}.",
                    "{period} has {count} rows with no {column}. Their amounts count, but they add "
                    "nothing to the count of {column}.",
                    count,
                    period=side.name,
                    count=number(count),
                    column=quoted(name),
                )
                yield Note(NoteKind.MISSING, text)


@contextmanager
def _remedy_for_currencies() -> Iterator[None]:
    """A tree has no argument for exchange rates, as only it knows which columns are money."""
    try:
        yield
    except TableError as failure:
        if failure.kind is not Problem.CURRENCIES or isinstance(failure, Question):
            raise
        remedy = (
            "convert the amounts in the tree, as in SUMPRODUCT(amount, rate), and name the column "
            "of currencies in {add_across}"
        )
        raise TableError(failure.kind, failure.problem, remedy) from None


def _require_recorded(column: str, filled: Bools, comparison: PeriodComparison) -> None:
    """A blank counts for nothing, but a period with only blanks was not recorded."""
    sides = (comparison.base, comparison.current)
    lacking = [side.name for side in sides if not (filled & side.rows).any()]
    if len(lacking) == 1:
        raise nothing_in(lacking[0], column, "fill it in, or choose other periods")
