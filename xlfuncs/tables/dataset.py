"""A table read by period and scenario, without its gaps and total rows."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from weakref import WeakKeyDictionary

import numpy as np

from xlfuncs.cells.columns import TypedColumns
from xlfuncs.cells.numbers import not_a_number, quoted
from xlfuncs.cells.ranges import Range
from xlfuncs.cells.readers import split_names
from xlfuncs.cells.values import DATES_FROM_1904
from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.core.errors import InputError, Problem, TableError
from xlfuncs.core.labels import Labels, label_keys
from xlfuncs.core.questions import Question, ask, has_open_questions
from xlfuncs.language.messages import LANGUAGE, ngettext
from xlfuncs.language.numbers import number
from xlfuncs.tables.balances import (
    ask_about_balances,
    is_balance,
    last_of,
    require_whole_balances,
    superseded,
)
from xlfuncs.tables.column_words import names_parts
from xlfuncs.tables.comparison import (
    Note,
    NoteKind,
    PeriodComparison,
    nothing_in,
    repeated_rows,
    time_notes,
    unequal_months,
    unequal_values,
)
from xlfuncs.tables.entries import find_entries
from xlfuncs.tables.group_labels import paired, under_names
from xlfuncs.tables.order_totals import Orders
from xlfuncs.tables.periods import Periods
from xlfuncs.tables.row_filter import RowFilter
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.selection import Period, Selector
from xlfuncs.tables.settings import DEFAULT_SETTINGS, Check, TableSettings
from xlfuncs.tables.stacked_columns import StackedColumns
from xlfuncs.tables.table import RequiredColumns, Table
from xlfuncs.tables.timeline import Timeline, year_in
from xlfuncs.tables.unnamed_columns import UnnamedColumns
from xlfuncs.tables.where import conditions_on, in_words

# Arguments whose columns a total row does not add up.
_NOT_SUMMED = ("fx", "price", "list_price", "discount")
_REFUSED = {
    NoteKind.EXTENT: (Problem.EXTENT, "choose periods of the same length", Check.EXTENT),
    NoteKind.DUPLICATES: (Problem.DUPLICATES, "delete the copies", Check.DUPLICATES),
    NoteKind.SCALE: (Problem.SCALE, "bring both to one unit", Check.AMOUNTS),
}
_MAX_REMEMBERED = 8
# A host passes the same object while a range is unchanged, and a report reads it many times.
_READ: WeakKeyDictionary[TypedColumns, dict[Hashable, "Dataset"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Dataset:
    """Columns by name. The first of `numbers` is the amount."""

    table: Table
    index: RowIndex
    settings: TableSettings
    unnamed: UnnamedColumns
    may_be_blank: Sequence[str]
    plans_may_lack: Sequence[str]  # columns that a budget or forecast may leave wholly blank
    converted: bool  # whether a column of exchange rates was named
    left_out: Bools  # by the settings, though they are no totals
    summed: Sequence[str]  # those of `numbers` that may prove to be an order's total
    balances: Sequence[str]  # those that are summed, though their names are those of balances
    _compared: dict[str, PeriodComparison] = field(default_factory=dict, init=False, repr=False)
    _combined: dict[tuple[str, ...], Labels] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def read(
        data: Table,
        period: str,
        labels: RequiredColumns,
        numbers: RequiredColumns,
        settings: TableSettings = DEFAULT_SETTINGS,
        may_be_blank: Sequence[str | None] = (),
        ids: RequiredColumns | None = None,
        plans_may_lack: Sequence[str | None] = (),
    ) -> "Dataset":
        """`labels`, `numbers` and `ids` give the column or columns that each argument names."""
        blanks = [list(filter(None, names)) for names in (may_be_blank, plans_may_lack)]
        request = (period, labels, numbers, ids or {}, settings.for_table(), blanks)
        known = _READ.setdefault(data.rows, {}) if isinstance(data.rows, TypedColumns) else {}
        context = DATES_FROM_1904.get(), LANGUAGE.get()
        key = repr((request, data.name, data.decimal, data.date_order, context))
        if key in known:
            return known[key]
        if len(known) >= _MAX_REMEMBERED:
            known.clear()
        dataset = _read(data, *request)
        if not has_open_questions():
            known[key] = dataset
        return dataset

    @property
    def labels(self) -> Mapping[str, Labels]:
        return self.table.labels

    @property
    def numbers(self) -> Mapping[str, Floats]:
        return self.table.numbers

    @property
    def periods(self) -> Periods:
        return self.index.periods

    @property
    def entries(self) -> Bools:
        """The rows that count: no totals, and no empty rows."""
        return self.index.entries

    @property
    def timeline(self) -> Timeline:
        return self.index.timeline

    @property
    def scenarios(self) -> list[str]:
        return self.index.scenarios

    @cached_property
    def period_index(self) -> Ints:
        """Each row's place in the timeline, in any scenario; -1 if it has none."""
        return np.where(self.entries, self.timeline.places.take(self.periods.labels.codes), -1)

    @property
    def total_rows(self) -> Ints:
        """The rows that have numbers and do not count, as they add up others."""
        rows = np.flatnonzero(~self.entries & ~self.left_out)
        return rows[~np.isnan([each[rows] for each in self.numbers.values()]).all(axis=0)]

    def scenario_rows(self, scenario: str | None = None) -> Bools:
        return self.index.scenario_rows(scenario)

    def select(
        self, words: Range | str, relative_to: Period | None = None, argument: str = "period"
    ) -> Period:
        """The rows of a period, once they are known to add up.

        Of balances, the last month stands for a base or current period. No other run has a sum.
        """
        period = self._select(words, relative_to, argument)
        closing = self._closing(period)
        if closing is not period and argument not in ("base", "current"):
            problem = f"Balances do not add up over {period.name}"
            raise TableError(Problem.EXTENT, problem, "name one period")
        return closing

    def _select(self, words: Range | str, relative_to: Period | None, argument: str) -> Period:
        words = Range(argument, [words]) if isinstance(words, str) else words
        period = Selector(self.index, words.name, relative_to).select(words)
        rows, skip = period.rows, self.settings.add_across
        if self._order_total:
            ask(self._order_total)
        self._stacked.ask_about(period)
        if self.balances and not self.settings.over_time:
            ask_about_balances(self.balances, self.index, period)
        if not period.span and not year_in(period.name) and self.index.is_numbered:
            self.unnamed.refuse_years(list(self._by_period(period)), skip)
        for name, blank in self._blanks.items():
            holes = blank & rows
            lacking = period.is_plan and name in self.plans_may_lack and holes[rows].all()
            if period.is_plan and not lacking and holes[rows].all():
                raise InputError(
                    f"{period.name} has nothing in column {quoted(name)}, which its amounts "
                    "depend on; add that column to its rows."
                )
            if holes.any() and not lacking:
                raise not_a_number(None, self.table.position(name, int(holes.argmax())))
        return period

    def compare(self, base: Range | str, current: Range | str) -> PeriodComparison:
        """Two periods, once they are known to be alike."""
        key = repr([each if isinstance(each, str) else [*each.cells] for each in (base, current)])
        if key not in self._compared:
            if len(self._compared) >= _MAX_REMEMBERED:
                self._compared.clear()
            self._compared[key] = self._compare(base, current)
        return self._compared[key]

    def _compare(self, base: Range | str, current: Range | str) -> PeriodComparison:
        after = self._select(current, None, "current")
        before = self._select(base, after, "base")
        self._stacked.ask_about_currencies(before.rows | after.rows)
        notes = [*time_notes(self.index, before, after, self._amount)]
        notes += self._months_in_other_columns(before, after)
        notes = list(dict.fromkeys([*notes, *self._duplicates(before), *self._duplicates(after)]))
        for note in (each for each in notes if each.kind in _REFUSED):
            problem, remedy, check = _REFUSED[note.kind]
            if check not in self.settings.accept:
                raise TableError(problem, note.text.rstrip(".。"), f"{remedy}, {check.or_accept}")
        if text := in_words(conditions_on(self.table, self.settings.where)):
            notes.append(Note(NoteKind.MISSING, text))
        return PeriodComparison(self._closing(before), self._closing(after), notes)

    def shared(self, comparison: PeriodComparison, columns: Sequence[str]) -> list[str]:
        """Those of the columns that both periods fill. A coarser budget leaves some blank."""
        sides = (comparison.base.rows, comparison.current.rows)
        filled = {name: self.labels[name].filled for name in self.table.names(columns)}
        return [name for name, rows in filled.items() if all((rows & s).any() for s in sides)]

    def require_shared(self, comparison: PeriodComparison, columns: Sequence[str]) -> None:
        for name in self.table.names(columns):
            sides = (comparison.base, comparison.current)
            lacking = [s.name for s in sides if not (self.labels[name].filled & s.rows).any()]
            if len(lacking) == 1:
                raise nothing_in(lacking[0], name, "group by a column that both periods fill")

    def combined(self, columns: Sequence[str]) -> Labels:
        """One label for each combination of the columns' labels; blank where they all are."""
        if (key := tuple(self.table.names(columns))) not in self._combined:
            self._combined[key] = reduce(paired, [self.labels[name] for name in key])
        return self._combined[key]

    def display_names(self, labels: Labels, column: str) -> Labels:
        """Each label under its last name in `column`, with its code if two share a name."""
        return under_names(labels, self.labels[column])

    @property
    def _amount(self) -> Floats | None:
        return next(iter(self.numbers.values()), None)

    @cached_property
    def _blanks(self) -> dict[str, Bools]:
        blanks = {n: np.isnan(v) for n, v in self.numbers.items() if n not in self.may_be_blank}
        return {name: rows for name, rows in blanks.items() if rows.any()}

    @cached_property
    def _stacked(self) -> StackedColumns:
        amount = next(iter(self.numbers), "")
        skip = self.settings.add_across
        values = self.numbers[amount] if amount in self.summed else None
        return StackedColumns(self.unnamed, self.index, amount, values, self.converted, skip)

    @cached_property
    def _order_total(self) -> Question | None:
        if self.settings.once_per or not self.summed:
            return None
        orders = Orders(self.table, self.unnamed, self.index, self.summed)
        return orders.question(self.settings.add_across)

    def _closing(self, period: Period) -> Period:
        return last_of(self.index, period) if self.settings.over_time == "last" else period

    def _months_in_other_columns(self, base: Period, current: Period) -> Iterator[Note]:
        """Periods such as Budget or 2025 do not show how many months they have. A column may."""
        sides, (first, last) = (base, current), self.periods.spans
        if base.span and current.span:
            most = max(base.span.months, current.span.months)
            if not all((last - first > 31)[side.labels].any() for side in sides):
                return
        elif base.span or current.span or self.index.is_numbered:
            return
        else:
            most = len(self.entries)
        for counts in self.unnamed.months_covered([side.rows for side in sides]):
            if min(counts[0], most) != min(counts[1], most):
                yield unequal_months(base, current, counts)
                return
        rows, skip = [side.rows for side in sides], self.settings.add_across
        for name, counts in self.unnamed.twelve_and_fewer(rows, skip) if most >= 12 else ():
            if not names_parts(name):
                yield unequal_values(base, current, name, counts)

    def _by_period(self, period: Period) -> Iterator[Bools]:
        rows, wanted = (
            period.rows,
            np.unique(self.timeline.places[:-1][period.labels]).tolist(),
        )
        return (rows & (self.period_index == p) if len(wanted) > 1 else rows for p in wanted)

    def _duplicates(self, period: Period) -> Iterator[Note]:
        if (amount := self._amount) is None:
            return
        usual = float(np.median(self.timeline.rows))
        columns = [each.cells for each in self.table.columns]
        for rows in self._by_period(period):
            index = np.flatnonzero(rows)
            if count := repeated_rows(index, amount, columns, usual):
                text = ngettext(
                    "{period} has a row twice over, from row {start} on.",
                    "{period} has {count} rows twice over, from row {start} on.",
                    count,
                    period=period.name,
                    count=number(count),
                    start=self.table.source(int(index[0]))[1],
                )
                yield Note(NoteKind.DUPLICATES, text)


def _read(
    data: Table,
    period: str,
    labels: RequiredColumns,
    numbers: RequiredColumns,
    ids: RequiredColumns,
    settings: TableSettings,
    blanks: Sequence[Sequence[str]],
) -> Dataset:
    data = data.typed()
    if isinstance(data.rows, TypedColumns):
        # `_READ` would keep its key alive if the result held that same object.
        data = replace(data, rows=TypedColumns(data.rows.columns))
    times = split_names(period)
    roles = {"period": times or period, "scenario": settings.scenario}
    read_as_numbers = data.named_by(numbers)
    top = data.header_row(data.named_by({**roles, **labels, **ids}) | read_as_numbers)
    row_filter = RowFilter.of(replace(data, top=top), settings)
    data = row_filter.readable(read_as_numbers)
    table = data.read({**roles, **labels}, numbers, ids, accounting=True)
    if not numbers.get("fx"):
        table.require_one_unit("name a column of rates as {fx}")
    times, skip = table.names(times), table.names(settings.add_across)
    data.locate(dict.fromkeys(skip, "add_across"))
    columns = [each.cells for each in table.columns]

    taken = {table.places[n] for n in (*times, settings.scenario, *table.numbers) if n}
    keys = {name: each for name, each in table.labels.items() if table.places[name] not in taken}
    spelled = dict(enumerate(table.header)) | {table.places[name]: name for name in keys}
    cells = {spelled[at]: column for at, column in enumerate(columns) if at not in taken}
    unnamed = UnnamedColumns(cells, keys)

    rates = label_keys(numbers.get(argument) for argument in _NOT_SUMMED)
    summed = [name for name in table.numbers if label_keys([name])[0] not in rates]
    periods = Periods.of(table, times, data.date_order, settings)
    scenario = table.labels[settings.scenario] if settings.scenario else None
    nonzero = [(table.numbers[name] > 0) | (table.numbers[name] < 0) for name in summed]
    active = reduce(np.logical_or, nonzero) if nonzero else None
    index = RowIndex(periods, periods.labels.filled, scenario, active)
    left_out = row_filter.left_out(index)
    counted = _without(table, left_out)
    entries = find_entries(counted, index, summed, keys, unnamed.texts, settings.totals, times)
    index = replace(index, entries=entries & ~left_out)
    if settings.once_per:
        data.locate({settings.once_per: "once_per"})
        left_out |= Orders(table, unnamed, index, summed).later_lines(settings.once_per)
    if settings.over_time == "last":
        require_whole_balances(index, unnamed, settings)
        left_out |= superseded(index)
    index = replace(index, entries=entries & ~left_out)
    if not index.entries.any():
        raise InputError(f"{data.name} has no row with a period and numbers; select the table.")
    settings = replace(settings, add_across=tuple(skip))
    # Both sides of a journal entry have one amount, and a ledger has its own rules for balances.
    amounts = [] if labels.get("account") else summed
    main = next(iter(numbers.values()), None) or ()
    main = [main] if isinstance(main, str) else main
    balances = [name for name in amounts if name in main and is_balance(name)]
    converted = bool(numbers.get("fx"))
    return Dataset(
        table,
        index,
        settings,
        unnamed,
        blanks[0],
        blanks[1],
        converted,
        left_out,
        amounts,
        balances,
    )


def _without(table: Table, rows: Bools) -> Table:
    """With no numbers in these rows, so that no total is looked for among them."""
    if not rows.any():
        return table
    return replace(table, numbers={n: np.where(rows, np.nan, x) for n, x in table.numbers.items()})
