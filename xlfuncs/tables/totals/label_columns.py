"""An export's columns of labels: which rows they call totals, and how an answer names a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from xlfuncs.core.arrays import Bools
from xlfuncs.core.labels import BLANK, Labels, label_key, label_keys, label_text
from xlfuncs.tables.table import Table
from xlfuncs.tables.totals.answers import BLANK_IN
from xlfuncs.tables.totals.words import hints_of


@dataclass(frozen=True)
class LabelColumns:
    table: Table
    columns: Mapping[str, Labels]
    keys: Sequence[str]  # the columns that were named, in which a record has a label

    @cached_property
    def hints(self) -> dict[str, NDArray[np.int8]]:
        """Each row's hint, in the columns with a word for a total. Most rows cannot be totals."""
        found = {}
        for column, labels in self.columns.items():
            if (hints := hints_of(labels.names)).any():
                found[column] = labels.by_row(hints.astype(np.int8))
        return {column: hints for column, hints in found.items() if np.mean(hints > 0) < 0.75}

    @cached_property
    def unlabelled(self) -> Bools:
        blanks = (~self.columns[key].filled for key in self.keys)
        return reduce(np.logical_and, blanks, np.full(self.table.height, bool(self.keys)))

    def name_of(self, column: str, code: int) -> str:
        """The label, with its column where it would otherwise name other rows too."""
        if code == BLANK:
            return BLANK_IN + column
        label = label_text(self.columns[column].names[code])
        is_shared = sum(label_key(label) in codes for codes in self._codes.values()) > 1
        return f"{label} in {column}" if is_shared else label

    def rows_named(self, name: str) -> Bools:
        """By a label, by what `name_of` gives, or by a number as messages count the rows."""
        key, rows = label_key(name), np.zeros(self.table.height, bool)
        for column, labels in self.columns.items():
            codes, heading = self._codes[column], label_key(column)
            code = codes.get(key, codes.get(key.removesuffix(f" in {heading}")))
            if code is not None:
                rows |= labels.codes == code
            elif key == BLANK_IN + heading:
                rows |= labels.codes == BLANK
        if name.isdecimal() and not rows.any():
            rows[self.table.rows_numbered(int(name))] = True
        return rows

    @cached_property
    def _codes(self) -> dict[str, dict[str, int]]:
        return {
            column: {key: code for code, key in enumerate(label_keys(labels.names))}
            for column, labels in self.columns.items()
        }
