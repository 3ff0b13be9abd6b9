"""The distinct accounts of a ledger's rows, and the ones that its codes show to be totals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from xlfuncs.core.arrays import Bools, Floats, Ints
from xlfuncs.core.labels import Labels, label_text
from xlfuncs.core.reporting.price_cells import combine
from xlfuncs.core.reporting.rows import exact_sums
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.ledger.chart import AccountPath

_MAX_ACCOUNTS_WITH_CODES = 5000


@dataclass(frozen=True)
class AccountList:
    """Row i of the data is of the account `paths[of_row[i]]`. A blank level is an empty name."""

    dataset: Dataset
    columns: Sequence[str]
    of_row: Ints
    first_rows: Ints

    @classmethod
    def of(cls, dataset: Dataset, columns: Sequence[str]) -> Self:
        levels = [dataset.labels[name] for name in columns]
        codes = combine([(each.codes + 1, len(each.names) + 1) for each in levels])[0]
        _, first_rows, of_row = np.unique(codes, return_index=True, return_inverse=True)
        order = np.argsort(first_rows)
        return cls(dataset, columns, np.argsort(order)[of_row], first_rows[order])

    @cached_property
    def paths(self) -> list[AccountPath]:
        levels = (self._names(self.dataset.labels[name]) for name in self.columns)
        return list(zip(*levels, strict=True))

    def sums(self, amounts: Floats, rows: Bools) -> Floats:
        return exact_sums(self.of_row[rows], len(self.paths), np.nan_to_num(amounts[rows]))

    def parents(self, amounts: Floats) -> dict[int, int]:
        """The parent of each account, where 6602 adds up 660201 and 660202 in every period."""
        for codes in self._codes():
            place = {code: at for at, code in enumerate(codes) if code}
            parents = {}
            for code, at in place.items():
                prefixes = (code[:length].rstrip(".-") for length in range(len(code) - 1, 0, -1))
                if above := next((each for each in prefixes if each in place), None):
                    parents[at] = place[above]
            if parents:
                totals = self._adding_up(parents, amounts)
                return {child: parent for child, parent in parents.items() if parent in totals}
        return {}

    def _adding_up(self, parents: dict[int, int], amounts: Floats) -> set[int]:
        index, rows = self.dataset.index, ~np.isnan(amounts)
        periods, count = index.days_and_scenarios()
        gaps = np.zeros((len(self.paths), count))
        np.add.at(gaps, (self.of_row[rows], periods[rows]), amounts[rows])
        np.subtract.at(gaps, list(parents.values()), gaps[list(parents)])
        return {at for at in parents.values() if np.abs(gaps[at]).max() < 0.015}

    def _codes(self) -> Iterator[list[str]]:
        """Each account's code, from any column that has one for each account, or from its name."""
        if len(self.paths) > _MAX_ACCOUNTS_WITH_CODES:
            return
        for cells in self.dataset.unnamed.cells.values():
            if not label_text(cells[int(self.first_rows[-1])])[:1].isdigit():
                continue
            labels = cells.labels
            if (labels.codes == labels.codes[self.first_rows][self.of_row]).all():
                codes = [name.partition(" ")[0] for name in self._names(labels)]
                if len(set(codes)) == len(codes):
                    yield codes

    def _names(self, labels: Labels) -> list[str]:
        names = [*map(label_text, labels.names), ""]
        return [names[code] for code in labels.codes[self.first_rows].tolist()]
