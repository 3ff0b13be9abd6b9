"""What a leaf of a driver tree takes from the rows: a sum, a count or a balance."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.errors import InputError, require
from xlfuncs.core.labels import BLANK, Labels

# Of a column's totals at each time in a period, these take the last one and the mean.
BALANCES = ("LAST", "AVERAGE")
SUMS = ("SUM", "SUMPRODUCT", *BALANCES)
AGGREGATES = (*SUMS, "COUNT", "COUNTUNIQUE")
# Columns by name: numbers with NaN for a blank, or labels.
NamedColumns: TypeAlias = Mapping[str, Any]


class Aggregate(NamedTuple):
    function: str
    columns: tuple[str, ...]  # several only in SUMPRODUCT

    def __str__(self) -> str:
        return f"{self.function}({','.join(self.columns)})"


class Aggregator:
    """Works out the aggregates for any grouping of the rows. Blanks are left out, as in Excel."""

    def __init__(
        self,
        aggregates: Sequence[Aggregate],
        numbers: NamedColumns,
        labels: NamedColumns,
        rows: int,
        times: ArrayLike | None = None,
    ) -> None:
        self._aggregates, self.length = aggregates, rows
        self._times = np.asarray(() if times is None else times, dtype=np.intp)
        if any(each.function in BALANCES for each in aggregates):
            self._require_length("times", self._times)
        self._columns: list[Floats | Labels] = []
        for function, names in aggregates:
            if function == "COUNT" and names[0] in numbers:
                self._columns.append(1.0 - np.isnan(self._column(numbers, names[0])))
            elif function in SUMS:
                columns = (self._column(numbers, name) for name in names)
                self._columns.append(reduce(np.multiply, columns))
            else:
                counted = Labels.of(self._given(labels, names[0]))
                self._require_length(names[0], counted.codes)
                self._columns.append(counted)

    def _column(self, numbers: NamedColumns, name: str) -> Floats:
        column = np.asarray(self._given(numbers, name), dtype=float)
        self._require_length(name, column)
        return column

    def _require_length(self, name: str, column: Floats | Ints) -> None:
        if column.shape != (self.length,):
            raise InputError(f'"{name}" must have one entry for each of the {self.length:,} rows.')

    @staticmethod
    def _given(columns: NamedColumns, name: str) -> Any:
        if name not in columns:
            raise InputError(f'tree reads the column "{name}", which is missing; pass it.')
        return columns[name]

    def __call__(self, rows: Ints, group: Ints | None = None, groups: int = 1) -> Floats:
        """A row per aggregate and a column per group, from all the rows of one period.

        `group` has an entry for each of `rows`.
        """
        found = np.empty((len(self._columns), groups))
        for place, column in enumerate(self._columns):
            aggregate = self._aggregates[place]
            if isinstance(column, Labels):
                count = _count_distinct if aggregate.function == "COUNTUNIQUE" else _count
                found[place] = count(column.codes.take(rows) - BLANK, group, groups)
                continue
            values = column.take(rows)
            values[np.isnan(values)] = 0
            if aggregate.function == "LAST":
                values[self._times[rows] < self._times[rows].max(initial=0)] = 0
            elif aggregate.function == "AVERAGE":
                values /= len(np.unique(self._times[rows]))
            found[place] = values.sum() if group is None else np.bincount(group, values, groups)
            require(np.isfinite(found[place]), f"{aggregate} is too large; check the data.")
        return found


def _count(codes: Ints, group: Ints | None, groups: int) -> Ints:
    """A code of 0 is a blank."""
    if group is None:
        return np.array([np.count_nonzero(codes)])
    return np.bincount(group[codes > 0], minlength=groups)


def _count_distinct(codes: Ints, group: Ints | None, groups: int) -> Ints:
    width = int(codes.max(initial=0)) + 1
    keys = codes if group is None else group * width + codes
    if groups * width > 32 * len(keys):
        keys = np.sort(keys)
        owners, codes = np.divmod(keys[np.diff(keys, prepend=-1) != 0], width)
        return _count(codes, owners, groups)
    seen = np.zeros(groups * width, dtype=bool)
    seen[keys] = True
    return np.array([np.count_nonzero(row) for row in seen.reshape(groups, width)[:, 1:]])
