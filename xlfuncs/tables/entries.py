"""The rows of an export that count: those with numbers and a period, and no totals."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from xlfuncs.core.arrays import Bools, Ints, unique_inverse
from xlfuncs.core.errors import InputError, Problem, TableError
from xlfuncs.core.labels import Labels
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _, ngettext
from xlfuncs.language.numbers import number
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.spans import months_of
from xlfuncs.tables.table import Table
from xlfuncs.tables.totals.answers import SAY_WHICH, Answers
from xlfuncs.tables.totals.arithmetic import ROUNDED, adds_up
from xlfuncs.tables.totals.label_columns import LabelColumns
from xlfuncs.tables.totals.records import Records
from xlfuncs.tables.totals.words import named_total
from xlfuncs.tables.where import excluding


def find_entries(
    table: Table,
    index: RowIndex,
    summed: Sequence[str],
    named: Mapping[str, Labels],
    unnamed: Mapping[str, Labels],
    totals: Sequence[str],
    times: Sequence[str],
) -> Bools:
    """`summed` are the columns that a total adds up; the next two are the columns of labels.

    `times` are the columns of the period.
    """
    labels = index.periods.labels
    dated = labels.filled
    # Excel's Subtotal command writes "2025-03 Total" in the period column.
    rows = ~named_total(labels)
    if not table.numbers:
        return np.asarray(rows & dated)
    rows &= reduce(np.logical_or, (~np.isnan(each) for each in table.numbers.values()))
    columns = LabelColumns(table, {**named, **unnamed}, list(named))
    answers = Answers.read(totals, columns.rows_named, len(rows))
    records = Records([table.numbers[name] for name in summed or table.numbers], columns, answers)
    if answers.is_complete:
        rows &= ~answers.totals
    else:
        rows &= ~records.subtotals(rows & dated, _period_codes(index))
        rows &= ~_longer_periods(index, records, rows)
        if (undated := rows & ~dated).any():
            rows &= ~records.grand_totals(rows & dated, undated)
    if (strays := rows & ~dated).any():
        where = index.periods.position(int(strays.argmax()))
        # If most are blank, a date may stand for the rows under it, as in a journal.
        if len(times) > 1 or 2 * strays.sum() >= rows.sum():
            raise InputError(f"{where} is blank; give that row its period, or delete it.")
        _ask_about_undated(times[0], where, int(strays.sum()))
    return np.asarray(rows & dated)


def _ask_about_undated(column: str, where: str, count: int) -> None:
    text = ngettext(
        "The period is blank in {cell}. Unless you fill it in, should that row be left out?",
        "The period is blank in {cell}. Unless you fill them in, should the {count} rows with "
        "amounts and no period be left out?",
        count,
        cell=where,
        count=number(count),
    )
    ask(Question(Problem.DETAIL, text, [Choice(_("Yes"), "where", excluding(column, [None]))]))


def _period_codes(index: RowIndex) -> Ints:
    """A code for each month or other period of each scenario."""
    first, last = index.periods.spans
    keys = -1 - np.arange(len(first), dtype=np.int64)
    dated = first > 0
    keys[dated] = months_of(last[dated]).astype(np.int64) << 32 | months_of(first[dated])
    found, codes = unique_inverse(keys)
    codes = index.periods.labels.by_row(codes)
    if not index.scenarios:
        return codes
    return unique_inverse(codes + len(found) * (index.scenario_labels.codes + 1))[1]


def _longer_periods(index: RowIndex, records: Records, rows: Bools) -> Bools:
    """The rows of a quarter or year that stands among its own months, as their total."""
    first, last = index.periods.spans
    totals = np.zeros(len(rows), bool)
    longer = np.flatnonzero(last - first > 31)
    scenarios, amount = index.scenario_labels.codes, records.amounts[0]
    for code in longer[np.argsort((last - first)[longer])].tolist():
        inside = (first >= first[code]) & (last <= last[code])
        inside &= last - first < last[code] - first[code]
        if not inside.any():
            continue
        own = rows & (index.periods.labels.codes == code)
        for scenario in np.unique(scenarios[own]).tolist():
            whole = own & (scenarios == scenario)
            parts = rows & ~totals & index.rows_with(inside) & (scenarios == scenario)
            total = np.nansum(amount[whole], keepdims=True)
            if parts.any() and adds_up(np.nan_to_num(amount[None, parts]), total, ROUNDED):
                totals |= whole
            elif parts.any() and np.nansum(abs(amount[whole])) > np.nansum(abs(amount[parts])) / 2:
                where = index.periods.position(int(whole.argmax()))
                problem = f"{where} is a period that also has rows for its parts, with another sum"
                raise TableError(Problem.TOTALS, problem, f"delete one or the other, {SAY_WHICH}")
    return totals
