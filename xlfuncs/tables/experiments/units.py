"""The unit that was randomised: a column, or a pair, whose values repeat and keep to one arm."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.numbers import is_blank
from xlfuncs.cells.readers import joined_names
from xlfuncs.core.arrays import Floats, Ints, unique_inverse
from xlfuncs.core.errors import Problem
from xlfuncs.core.labels import BLANK, Labels
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import number
from xlfuncs.language.text import listing
from xlfuncs.tables.experiments.other_columns import SAMPLE_ROWS, Columns, sampled
from xlfuncs.tables.group_labels import paired

# Fewer repeated rows than this share barely change a standard error.
_REPEATS = 0.02
# Errors of logging put some units in two arms, but far fewer than chance would.
_TIMES_FEWER, _CHANCE = 3, 1e-4
# A random sample of rows would break up the units of a column with more values than this.
_MANY_VALUES = 200
_MAX_PAIRED, _MAX_CHOICES = 15, 4


class Unit(NamedTuple):
    columns: Sequence[str]
    labels: Labels

    @property
    def name(self) -> str:
        return listing(self.columns)


def unit_of(ids: Mapping[str, Labels], arms: Labels) -> Unit | None:
    """Of users within stores, the store is the unit if it keeps to one arm. Ids that start again
    in each site take both columns."""
    if not ids:
        return None
    together = reduce(paired, ids.values())
    if len(ids) > 1:
        rows = _one_row_each(together, arms)
        for name, labels in sorted(ids.items(), key=lambda each: len(each[1].names)):
            if _keeps_to_one_arm(labels.codes[rows], arms.codes[rows]):
                return Unit([name], labels)
    return Unit([*ids], together)


def ask_about_unit(columns: Columns, arms: Labels, unit: Unit | None) -> list[str]:
    """Returns the likeliest columns, if there was a doubt. With `unit`, they group its units."""
    if not columns:
        return []
    rows = _one_row_each(unit.labels, arms) if unit else np.flatnonzero(arms.codes != BLANK)
    found = {
        names: reduce(paired, (columns[name].labels for name in names))
        for names in _candidates(columns, arms.codes, rows)
    }
    if not found:
        return []
    # The largest groups come first, since all the others lie within them or follow from them.
    choices = sorted(found, key=lambda names: _in_one_group(found[names], rows), reverse=True)
    choices = choices[:_MAX_CHOICES]
    text = _(
        "The {rows} rows fall into {groups} groups by “{columns}”, and each group keeps to one "
        "arm. What was randomised?",
        rows=number(int(np.count_nonzero(arms.codes != BLANK))),
        groups=number(len(found[choices[0]].names)),
        columns=listing(choices[0]),
    )
    answers = [
        Choice(_("Each “{columns}”", columns=listing(names)), "unit", joined_names(names))
        for names in choices
    ]
    every = joined_names(dict.fromkeys(name for names in found for name in names))
    no = _("Each row") if unit is None else _("Each unit that is named already")
    ask(Question(Problem.ARGUMENTS, text, [*answers, Choice(no, "ignore", every)]))
    return [*choices[0]]


def _candidates(columns: Columns, arms: Ints, rows: Ints) -> list[tuple[str, ...]]:
    sample = sampled(rows)
    columns = {name: cells for name, cells in columns.items() if _may_be_ids(cells[sample])}
    sizes = {name: _keys(cells[sample]).max() + 1 for name, cells in columns.items()}
    rows_of = {
        name: _whole_groups(cells, rows) if sizes[name] > _MANY_VALUES else sample
        for name, cells in columns.items()
    }

    def is_unit(names: Sequence[str]) -> bool:
        own = rows_of[max(names, key=sizes.__getitem__)]
        keys = [Labels(codes := _keys(columns[x][own]), [*range(codes.max() + 1)]) for x in names]
        return _keeps_to_one_arm(reduce(paired, keys).codes, arms[own])

    # A column that is never in two arms would make a unit with any other.
    crossing = [x for x, own in rows_of.items() if _crossings(_keys(columns[x][own]), arms[own])[0]]
    singles = [name for name in columns if is_unit([name])]
    pairs = combinations(crossing[:_MAX_PAIRED] if set(singles) <= set(crossing) else [], 2)
    return [*((name,) for name in singles), *filter(is_unit, pairs)]


def _may_be_ids(cells: TypedColumn) -> bool:
    return not (cells.numbers[cells.codes == NUMBER] % 1).any() and _keys(cells).max(initial=0) > 0


def _keys(cells: TypedColumn) -> Ints:
    """A code for each different value, and BLANK for none."""
    codes = unique_inverse(_as_numbers(cells))[1]
    blanks = [code for code in np.unique(cells.codes) if code != NUMBER]
    blanks = [code for code in blanks if is_blank(cells.distinct[code])]
    return np.where(np.isin(cells.codes, blanks), BLANK, codes)


def _as_numbers(cells: TypedColumn) -> Floats:
    # Ids are whole numbers, so a half sets texts apart from them.
    return np.where(cells.codes == NUMBER, cells.numbers, cells.codes + 0.5)


def _whole_groups(cells: TypedColumn, rows: Ints) -> Ints:
    """A sample that has all the rows of some values. Multiples of an irrational spread evenly."""
    if len(rows) <= SAMPLE_ROWS:
        return rows
    spread = _as_numbers(cells) * np.sqrt(2)
    chosen = (spread - np.floor(spread))[rows] < max(SAMPLE_ROWS / len(rows), 0.01)
    return rows[chosen] if chosen.any() else sampled(rows)


def _one_row_each(unit: Labels, arms: Labels) -> Ints:
    rows = np.flatnonzero((unit.codes != BLANK) & (arms.codes != BLANK))
    last = np.full(len(unit.names), -1)
    last[unit.codes[rows]] = rows
    return last[last >= 0]


def _crossings(ids: Ints, arms: Ints) -> tuple[int, Floats]:
    """How many ids are in two arms, and each repeated one's chance of it had rows been drawn."""
    rows = (ids != BLANK) & (arms != BLANK)
    ids, arms = ids[rows], arms[rows]
    sizes, shares = np.bincount(ids), np.bincount(arms) / max(len(arms), 1)
    one_arm = np.zeros(len(sizes), np.intp)
    one_arm[ids] = arms
    in_two = len(np.unique(ids[one_arm[ids] != arms]))
    return in_two, 1 - (shares[:, None] ** sizes[sizes > 1]).sum(axis=0)


def _keeps_to_one_arm(ids: Ints, arms: Ints) -> bool:
    groups = np.count_nonzero(np.bincount(ids[ids != BLANK]))
    if not np.count_nonzero(np.bincount(arms)) < groups <= (1 - _REPEATS) * (ids != BLANK).sum():
        return False
    in_two, chances = _crossings(ids, arms)
    if _TIMES_FEWER * in_two >= chances.sum():
        return False
    return bool(scipy.special.bdtr(in_two, len(chances), min(chances.mean(), 1)) < _CHANCE)


def is_shared(ids: Ints, arms: Ints) -> bool:
    """Whether most of its repeated values are in several arms."""
    in_two, chances = _crossings(ids, arms)
    return bool(2 * in_two > chances.sum())


def _in_one_group(labels: Labels, rows: Ints) -> float:
    """The pairs of rows that share a label."""
    codes = labels.codes[rows]
    return float(np.sum(np.bincount(codes[codes != BLANK]) ** 2.0))
