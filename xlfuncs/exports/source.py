"""Where a report's rows come from: files, and the tables that add columns to them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from xlfuncs.cells.columns import TypedColumns
from xlfuncs.cells.numbers import is_blank
from xlfuncs.core.errors import InputError, Problem, TableError
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.core.questions import Question, ask, gathering_questions
from xlfuncs.exports.editing import any_filled, with_formulas
from xlfuncs.exports.export_file import ColumnTypes, TracedCells, header_of, under_header
from xlfuncs.exports.joining import Joined
from xlfuncs.exports.lookups import Lookup, MissingKeys, RepeatedKeys
from xlfuncs.exports.reading import File, Reading, read_sheets, require_room
from xlfuncs.exports.stacking import FILE, SHEET, Overlap, Part, require_in_every_part, stack
from xlfuncs.language.messages import _, ngettext
from xlfuncs.language.numbers import number
from xlfuncs.language.text import listing
from xlfuncs.tables import where as conditions
from xlfuncs.tables.amounts import read_amounts
from xlfuncs.tables.column_formulas import ColumnFormula, is_meant_as_formula, names_in
from xlfuncs.tables.table import Table

__all__ = ["Lookup", "Source"]


@dataclass
class _Rows:
    """What has been read. One file that needs nothing done to it has no `table`."""

    cells: TypedColumns
    header: list[str]
    table: Table | None = None
    left_out: Table | None = None
    joined: Joined | None = None
    part_headers: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unproved: Sequence[str] = ()  # conditions on a column or a value that has not been seen
    formulas: dict[str, ColumnFormula] = field(default_factory=dict)
    sought: Collection[str] = ()
    questions: Sequence[Question] = ()
    titles: Sequence[str] = ()  # the texts above the first file's header

    def has(self, name: str) -> bool:
        return label_key(name) in label_keys(self.header)

    def answers(self, name: str) -> bool:
        """Otherwise the name may be on another sheet, or show another delimiter."""
        return self.has(name) or name in self.sought or bool(ColumnFormula.find(name, self.header))


@dataclass(frozen=True)
class Source:
    files: Sequence[File]
    reading: Reading = field(default_factory=Reading)
    lookups: Sequence[Lookup] = ()
    where: str = ""  # as the setting has it
    # The answers to the questions that reading asks.
    overlap: Overlap | None = None
    missing_keys: MissingKeys | None = None
    repeated_keys: RepeatedKeys | None = None
    # Off for conditions that earlier rows have proved, as a month may have no cancelled order.
    checks_spelling: bool = True
    _read: list[_Rows] = field(default_factory=list, init=False, compare=False, repr=False)

    @property
    def name(self) -> str:
        names = [file.name for file in self.files]
        return listing(names, 2 if len(names) == 2 else 1)

    def cells(self, names: Collection[str]) -> TypedColumns:
        """The header and its rows. One file that needs nothing done to it keeps its titles.

        `names` are the columns wanted, if any are known. Each may be a formula of columns.
        """
        if not (self._read and all(map(self._read[-1].answers, names))):
            self._read[:] = [self._with_questions(names)]
        rows = self._read[-1]
        for question in rows.questions:
            ask(question)
        self._calculate(rows, [name for name in names if not rows.has(name)])
        require_in_every_part(rows.part_headers, [*self.columns_behind(names), *self._filtered_by])
        if rows.joined:
            rows.joined.refuse_ambiguous(names)
        return rows.cells

    def table(self, wanted: ColumnTypes) -> Table:
        """The rows, as yet untyped, under a header that has the columns wanted."""
        cells = self.cells(wanted.options)
        header = header_of(cells, wanted.options)[1]
        table = under_header(self.name, cells, wanted.with_whole_names(header).options)
        if wanted.options:
            self.require_conditions(table)
        return table

    def require_conditions(self, table: Table) -> None:
        """Refuse a misspelled one. `table` has the rows once they are reshaped, with any plans."""
        found = conditions.conditions_on(table, conditions.SEPARATOR.join(self._read[-1].unproved))
        if self.checks_spelling:
            conditions.refuse_absent_values(table, found)

    @property
    def notes(self) -> list[str]:
        """What was stacked, looked up and left out, once the rows have been asked for."""
        return self.notes_with("")

    def notes_with(self, amount: str) -> list[str]:
        """With the sum of this column or formula over the rows that `where` left out."""
        rows = self._read[-1]
        return [*rows.notes, *self._left_out_notes(rows.left_out, amount)]

    @property
    def left_out(self) -> Table | None:
        """The rows that do not meet the conditions."""
        return self._read[-1].left_out

    @property
    def titles(self) -> Sequence[str]:
        return self._read[-1].titles

    @property
    def formulas(self) -> dict[str, ColumnFormula]:
        """Those of the names asked for that were calculated."""
        return self._read[-1].formulas

    @property
    def looked_up(self) -> dict[str, bool]:
        """The columns that the lookups have added, and whether every row has a value in each."""
        if not (joined := self._read[-1].joined):
            return {}
        rows = any_filled([column.cells for column in joined.table.columns])
        blanks = {name: joined.table.column(name).cells.where(is_blank) for name in joined.added}
        return {name: not each[rows].any() for name, each in blanks.items()}

    def columns_behind(self, names: Collection[str]) -> list[str]:
        """The names, with its columns in place of each formula."""
        formulas = self.formulas
        return [
            x for name in names for x in (formulas[name].columns if name in formulas else [name])
        ]

    def for_plan(self, plan: Table) -> Table:
        """A budget's rows, with the lookups, conditions and formulas that it has columns for."""
        rows, joined = self._read[-1], self._joining(plan)
        if rows.joined:
            joined.look_up_as(rows.joined)
        rows.unproved = _unproved(joined.table, rows.unproved)
        kept = joined.table.at(np.flatnonzero(joined.kept()))
        if count := plan.height - kept.height:
            text = _("Rows of {file} that were left out: {count}.")
            rows.notes.append(text.format(file=plan.name, count=number(count)))
        return with_formulas(kept, self.formulas)

    @property
    def _filtered_by(self) -> list[str]:
        return conditions.columns_in(self.where)

    def _with_questions(self, names: Collection[str]) -> _Rows:
        """Every caller is asked them, so that none takes the rows of a guessed answer."""
        try:
            with gathering_questions() as gathered:
                rows = self._rows(names)
        finally:  # an error may only follow from a guessed answer
            for question in gathered.values():
                ask(question)
        return replace(rows, sought=[*names], questions=[*gathered.values()])

    def _rows(self, names: Collection[str]) -> _Rows:
        provided = [name for lookup in self.lookups for name in lookup.table.header if name]
        hints = [*names, *self._filtered_by, *(x for name in names for x in names_in(name))]
        own = [name for name in hints if label_key(name) not in label_keys(provided)]
        taken = [lookup.table.name for lookup in self.lookups]
        sheets = read_sheets(self.files, own, self.reading, taken)
        top, header = header_of(sheets[0].cells, [*own, *provided])
        titles = [cell for row in sheets[0].cells[:top] for cell in row if isinstance(cell, str)]
        saved = _Rows(sheets[0].cells, header, titles=titles)
        origins = (
            x for x in (FILE, SHEET) if label_key(x) in label_keys(names) and not saved.has(x)
        )
        if not (sheets[1:] or self.lookups or self.where or any(origins)):
            return saved
        parts = [Part.of(sheet, [*own, *provided]) for sheet in sheets]
        return replace(self._combined(parts, names), titles=titles)

    def _combined(self, parts: Sequence[Part], names: Collection[str]) -> _Rows:
        headers = {part.table.name: part.table.header for part in parts}
        require_in_every_part(headers, [*names, *self._filtered_by])
        table, notes = stack(parts, names, self.overlap)
        joined = self._joining(replace(table, name=self.name) if parts[1:] else table)
        joined.look_up(self.lookups, names)
        joined.refuse_ambiguous(self._filtered_by)
        table, left_out = joined.table, None
        unproved = _unproved(table, conditions.split_conditions(self.where))
        if not (kept := joined.kept()).all():
            if not kept.any():
                found = conditions.conditions_on(table, self.where)
                conditions.refuse_absent_values(table, found)
                problem = f"No row of {table.name} meets all the conditions"
                raise TableError(Problem.NO_ROWS, problem, "correct {where}")
            filled = any_filled([column.cells for column in table.columns])
            left_out = table.at(np.flatnonzero(filled & ~kept))
            table = joined.table = table.at(np.flatnonzero(kept))
        require_room(table, self.reading)
        notes += joined.notes
        cells = TracedCells.of(table)
        return _Rows(cells, table.header, table, left_out, joined, headers, notes, unproved)

    def _joining(self, table: Table) -> Joined:
        return Joined(self._as_said(table), self.where, self.missing_keys, self.repeated_keys)

    def _as_said(self, table: Table) -> Table:
        return replace(table, decimal=self.reading.decimal, date_order=self.reading.date_order)

    def _calculate(self, rows: _Rows, names: Sequence[str]) -> None:
        formulas = {}
        for name in names:
            if formula := ColumnFormula.find(name, rows.header):
                formulas[name] = formula
            elif is_meant_as_formula(name, rows.header):
                ColumnFormula.of(name, rows.header)  # which says what is wrong with it
        if not formulas:
            return
        rows.formulas |= formulas
        used = dict.fromkeys(self.columns_behind(formulas), "A formula")
        table = rows.table or under_header(self.name, rows.cells, used)
        rows.table = with_formulas(self._as_said(table), formulas)
        rows.cells, rows.header = TracedCells.of(rows.table), rows.table.header

    def _left_out_notes(self, rows: Table | None, amount: str) -> Iterator[str]:
        if not (rows and rows.height):
            return
        met = conditions.conditions_on(rows, self.where, required=False)
        yield ngettext(
            "{count} row of {file} was left out by its {columns}.",
            "{count} rows of {file} were left out by their {columns}.",
            rows.height,
            file=self.name,
            columns=listing([*dict.fromkeys(each.column for each in met)]),
            count=number(rows.height),
        )
        with suppress(InputError):  # their amounts may be unreadable
            rows = with_formulas(rows, [amount])
            if amount and rows.has(amount):
                found = read_amounts({amount: rows.range_of(amount)}, rows.decimal, True)[amount]
                total = number(np.nansum(found.values), 2)
                yield _("There, {column} adds up to {amount}.", column=amount, amount=total)


def _unproved(table: Table, texts: Sequence[str]) -> list[str]:
    found = {text: conditions.conditions_on(table, text, required=False) for text in texts}
    return [text for text, own in found.items() if not own or conditions.absent_values(table, own)]
