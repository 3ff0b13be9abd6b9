"""The net profit that an export states itself, which ours must equal."""

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.language.numbers import number
from xlfuncs.tables.dataset import Dataset


def require_own_profit(
    dataset: Dataset, name: str, rows: Bools, own: Floats, effects: Floats
) -> None:
    """`own` are the amounts, of which `rows` state the profit. `effects` add up to ours."""
    periods, count = dataset.index.days_and_scenarios()
    counted = dataset.entries
    ours = np.bincount(periods[counted], effects[counted], count)
    stated = np.bincount(periods[rows], own[rows], count)
    if ours @ stated < 0:  # a ledger writes a profit as a credit
        stated = -stated
    lines = np.bincount(periods[counted], minlength=count)
    allowed = rounding_of(own[counted | rows]) * (lines + 1) / 2
    off = (np.abs(ours - stated) > allowed)[periods] & rows
    if off.any():
        row = int(np.flatnonzero(off)[-1])
        file, line = dataset.table.source(row)
        problem = (
            f"The accounts give a profit of {number(ours[periods[row]], 2)}, but {quoted(name)} in "
            f"row {line} of {file} is {number(stated[periods[row]], 2)}"
        )
        remedy = "correct the types of the {accounts}, or if they are right, the export's sums"
        raise TableError(Problem.ACCOUNTS, problem, remedy)


def rounding_of(amounts: Floats) -> float:
    """What one step of the last digit is worth, from 1 down to a cent."""
    known = amounts[np.isfinite(amounts)]
    return next(
        (x for x in (1.0, 0.1) if np.allclose(known / x, (known / x).round(), 0, 1e-6)), 0.01
    )
