"""The entries that close the books, which would cancel a period's income and costs."""

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.reporting.rows import exact_sums
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.settings import Check
from xlfuncs.tables.spans import months_of

_CENT = 0.005
# Closing entries reverse at least about a month's amount, in most of the accounts.
_LEAST_REVERSED, _REVERSED_SHARE = 0.8, 0.6


def closing_entries(dataset: Dataset, accounts: Ints, amounts: Floats, rows: Bools) -> Bools:
    """The entries that bring every account's sum back to zero, each on a period's last day."""
    index, closing = dataset.index, np.zeros(len(rows), bool)
    days = index.periods.labels.by_row(index.periods.spans[1])
    own = np.flatnonzero(rows & index.history & (days > 0) & (np.abs(amounts) > 0))
    own = own[np.argsort(days[own], kind="stable")]
    if len(np.unique(accounts[own])) < 2:
        return closing
    # Weighted so that the accounts cannot cancel one another.
    weights = 1 + np.sqrt(np.arange(accounts.max() + 1) + 1) % 1
    running = np.cumsum(amounts[own] * weights[accounts[own]])
    ends = np.flatnonzero(np.diff(days[own], append=-1))
    start = 0
    for end in ends[np.abs(running[ends]) < _CENT + 1e-12 * np.abs(running).max()].tolist():
        window, start = own[start : end + 1], end + 1
        if np.abs(np.bincount(accounts[window], amounts[window])).max() < _CENT:
            closing[_reversals(dataset, window, days, accounts, amounts)] = True
    rest = own[~closing[own]]
    if len(rest) and Check.SIGNS not in dataset.settings.accept:
        _refuse_other_reversals(dataset, rest, days[rest], accounts[rest], amounts[rest])
    return closing


def _refuse_other_reversals(
    dataset: Dataset, rows: Ints, days: Ints, accounts: Ints, amounts: Floats
) -> None:
    """Closing entries do not match their accounts' sums in an export that starts within a year."""
    size = int(accounts.max()) + 1
    cells, cell_of = unique_inverse(days.astype(np.int64) * size + accounts)
    on_the_day = exact_sums(cell_of, len(cells), amounts)
    on_other_days = exact_sums(accounts, size, amounts)[cells % size] - on_the_day
    a_month = np.abs(on_other_days) / len(np.unique(months_of(days)))
    reverses = (on_the_day * on_other_days < 0) & (np.abs(on_the_day) >= _LEAST_REVERSED * a_month)
    found, counts = np.unique(cells[reverses] // size, return_counts=True)
    most = max(2, _REVERSED_SHARE * len(np.unique(accounts)))
    # A day with the only other rows is as much their reversal as they are its own.
    if (counts >= most).any() and len(np.unique(days)) > 2:
        row = rows[np.argmax(days == found[counts >= most][-1])]
        where = dataset.index.periods.position(int(row))
        problem = f"The day in {where} reverses most accounts, as closing entries would"
        remedy = f"leave those rows out with {{where}}, {Check.SIGNS.or_accept}"
        raise TableError(Problem.SIGNS, problem, remedy)


def _reversals(
    dataset: Dataset, window: Ints, days: Ints, accounts: Ints, amounts: Floats
) -> list[int]:
    """In a window that adds up to zero, the rows of its last day that make it so."""
    last = window[days[window] == days[window[-1]]]
    earlier = np.setdiff1d(window, last)
    before = np.bincount(accounts[earlier], amounts[earlier], accounts.max() + 1)
    found = []
    for account in np.unique(accounts[last]).tolist():
        own = last[accounts[last] == account]
        # An account with no earlier rows was posted first, and closed last.
        sign = np.sign(before[account]) or -np.sign(amounts[own[-1]])
        against = own[np.sign(amounts[own]) == -sign]
        if len(against) > 1:
            where = dataset.index.periods.position(int(against[0]))
            problem = f"The day in {where} has closing entries among others of the same sign"
            raise TableError(Problem.SIGNS, problem, "export the ledger without closing entries")
        found += against.tolist()
    return found
