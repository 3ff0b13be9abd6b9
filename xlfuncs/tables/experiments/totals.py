"""Telling rows of totals from rows of users, and finding totals that count users twice."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.cells.numbers import as_floats
from xlfuncs.core.arrays import Bools, Floats, unique_inverse
from xlfuncs.core.errors import Problem
from xlfuncs.core.experiments import Experiment
from xlfuncs.core.experiments.metric import is_binary
from xlfuncs.core.labels import BLANK, Labels, label_key, label_text
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _
from xlfuncs.language.text import shortened
from xlfuncs.tables.experiments.export import ExperimentExport
from xlfuncs.tables.experiments.other_columns import Columns, whole_numbers
from xlfuncs.tables.totals.words import named_total

# A warehouse's totals are never this long, and a million users need no search for them.
_MAX_ROWS = 50_000
_MANY_USERS = 10
# This share of a table's cells, at least, have a row for more than one arm.
_SHARED = 0.8
# Sums agree within this share, as some users lack a country or a platform.
_AGREE = 0.02
# A column matters most if a metric counts some of what it counts.
_HOLDS_A_METRIC = 2
_NEARLY_ALL = 0.9
_MAX_STACKED, _MAX_CHOICES = 30, 8


def cell_keys(columns: Columns, arms: Labels, alone: float = 1) -> list[str] | None:
    """The columns, such as day and segment, for whose labels each arm has one row; else None.

    `alone` is the least share of the rows that do not repeat an earlier one's labels and arm.
    """
    rows = arms.codes != BLANK
    arm = arms.codes[rows]
    if not 0 < len(arm) <= _MAX_ROWS:
        return None
    names: list[str] = []
    cells = np.zeros(len(arm), dtype=np.intp)
    for name, column in columns.items():
        labels = column.labels
        finer = unique_inverse(cells * (len(labels.names) + 1) + labels.codes[rows] - BLANK)[1]
        # Enough columns set any rows apart, but only a table's cells recur in the other arms.
        in_arms = np.bincount(np.unique(finer * len(arms.names) + arm) // len(arms.names))
        if finer.max() > cells.max() and (in_arms > 1).mean() >= _SHARED:
            names, cells = [*names, name], finer
    return names if len(np.unique(cells * len(arms.names) + arm)) >= alone * len(arm) else None


def implied_users(export: ExperimentExport) -> str:
    """The column that counts each row's users, if the rows are totals. Asks where they may be."""
    if len(export.arms.codes) > _MAX_ROWS:
        return ""
    plain = [export.numbers[each.metric] for each in export.definitions if not each.denominator]
    if not plain:
        return _common_denominator(export)
    if all(map(is_binary, plain)):
        return ""
    counts = _counts(export, plain)
    if not any(counts.values()):
        return ""
    # Neither rows with no users nor a few that repeat make a table of totals one of users.
    others, arms = export.others(), export.arms
    empty = np.any([as_floats(others[name]) == 0 for name in counts if counts[name]], axis=0)
    alone = _NEARLY_ALL if _HOLDS_A_METRIC in counts.values() else 1
    keys = cell_keys(others, Labels(np.where(empty, BLANK, arms.codes), arms.names), alone)
    names = sorted((x for x in counts if x not in (keys or ())), key=lambda x: -counts[x])
    if keys is None or not any(map(counts.get, names)):
        return ""
    text = _("The rows look like totals. Which column counts the users in each?")
    choices = [Choice(f"“{name}”", "users", name) for name in names[:_MAX_CHOICES]]
    none = Choice(_("None, each row is one unit"), "per", "row")
    ask(Question(Problem.TOTALS, text, [*choices, none]))
    return names[0]


def _counts(export: ExperimentExport, metrics: Sequence[Floats]) -> dict[str, int]:
    """Each column of large counts, and how much it matters.

    Where the arms are of one size and no metric is a count, rows as units give the same lift.
    """
    matters = {}
    for name, cells in export.others().items():
        if (found := whole_numbers(cells)) is not None and np.median(found) >= _MANY_USERS:
            users = as_floats(cells)
            has_count = any(_counts_some_of(each, users) for each in metrics)
            matters[name] = _HOLDS_A_METRIC if has_count else int(_differ(users, export.arms))
    return matters


def _common_denominator(export: ExperimentExport) -> str:
    """Conversions over users, in a table by arm and day, are totals."""
    name = export.definitions[0].denominator
    users = export.numbers[name]
    are_plain_rates = all(
        label_key(each.denominator) == label_key(name)
        and not (each.covariate or each.cap)
        and _counts_some_of(export.numbers[each.metric], users)
        for each in export.definitions
    )
    are_counts = (users % 1 == 0)[export.arms.codes != BLANK].all()
    if not (are_plain_rates and are_counts and np.nanmedian(users) >= _MANY_USERS):
        return ""
    return name if cell_keys(export.others(), export.arms) is not None else ""


def _counts_some_of(values: Floats, users: Floats) -> bool:
    return not ((values % 1 > 0) | (values < 0) | (values > users)).any()


def _differ(users: Floats, arms: Labels) -> bool:
    rows = (arms.codes != BLANK) & ~np.isnan(users)
    means = np.bincount(arms.codes[rows], users[rows]) / np.bincount(arms.codes[rows])
    return bool(np.ptp(means) > _AGREE * means.max()) if rows.any() else False


def ask_about_repeated_users(columns: Columns, experiment: Experiment) -> None:
    """Totals by platform above totals by country hold everyone twice, and so does a total row."""
    assert experiment.users is not None
    arms = experiment.variant
    amounts = np.nan_to_num([experiment.users, *(each.values for each in experiment.metrics)])
    for name, cells in columns.items():
        labels = cells.labels
        values, codes = [*labels.names, None], labels.codes % (len(labels.names) + 1)
        rows = arms.codes != BLANK
        # By label, then arm, then the users and each metric.
        sums = np.zeros((len(values), len(arms.names), len(amounts)))
        np.add.at(sums, (codes[rows], arms.codes[rows]), amounts.T[rows])
        used = np.flatnonzero(sums[..., 0].all(axis=1))
        if len(used) < 2:
            continue
        shown, sums = [label_text(values[code]) for code in used], sums[used]
        named = np.isin(used, codes[named_total(labels)])
        if len(used) <= _MAX_STACKED and _all_alike(sums) and not named.any():
            return _ask_which(name, shown)
        if (totals := named | _add_up_the_others(sums)).any():
            return _ask_if_total(name, shown[totals.argmax()])
    return None


def _all_alike(sums: Floats) -> bool:
    """A table with a row for each metric repeats its users alone."""
    users = sums[..., 0]
    repeats_users = (users == users[0]).all() and np.ptp(users[0]) > 0
    return bool(repeats_users or np.allclose(sums, sums[0], rtol=_AGREE, atol=0))


def _add_up_the_others(sums: Floats) -> Bools:
    """Whether the others hold each label's users once, or once for each of a few dimensions."""
    others = sums.sum(axis=0) - sums
    times = np.rint(others[:, :1, :1] / sums[:, :1, :1])
    # By chance, some day of many is an average one.
    is_largest = (sums[:, 0, 0] == sums[:, 0, 0].max()) & (times.ravel() < len(sums) / 2)
    exact = np.isclose(others, times * sums, rtol=1e-3, atol=0).all(axis=(1, 2))
    return np.asarray(is_largest & exact & (times.ravel() > 0))


def _ask_which(column: str, labels: Sequence[str]) -> None:
    text = _(
        "Each “{column}” adds up to the same users, who would be counted more than once. Which "
        "rows count?",
        column=column,
    )
    choices = [
        Choice(_("Only “{label}”", label=shortened(label)), "where", f"{column}={label}")
        for label in labels[:_MAX_CHOICES]
    ]
    ask(
        Question(
            Problem.DUPLICATES,
            text,
            [*choices, Choice(_("All, as they are different users"), "ignore", column)],
        )
    )


def _ask_if_total(column: str, label: str) -> None:
    text = _(
        "Where “{column}” is “{label}”, the rows seem to add up the others. Is that a total row?",
        column=column,
        label=shortened(label),
    )
    choices = [Choice(_("Yes"), "where", f"{column}!={label}"), Choice(_("No"), "ignore", column)]
    ask(Question(Problem.TOTALS, text, choices))
