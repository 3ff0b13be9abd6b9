"""An amount as a formula of columns, such as "Debit-Credit". It is parsed, and never run."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.errors import XlfuncsError
from xlfuncs.core.expressions.model import Model
from xlfuncs.core.expressions.syntax import ModelCall, Step, parse, plain_signs
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.tables.amounts import read_amounts
from xlfuncs.tables.table import Table

_NAME = re.compile(r"\[((?:[^][]|\[[^][]*\])*)\]|([^-+*/^%(),<>=\[\]\s]+)")
# Few headers have these signs, unlike a hyphen, a slash or parentheses.
_SURELY_A_FORMULA = re.compile(r"[*+^]|^\[")


@dataclass(frozen=True)
class ColumnFormula:
    text: str
    model: Model
    names: Sequence[str]  # the columns, in the places that the model knows them by

    @classmethod
    def of(cls, text: str, header: Sequence[str]) -> Self:
        names = list({plain_signs(label_key(name)): name for name in header if name}.values())
        advice = f"not a column; choose from {', '.join(names)}"
        return cls(text, Model(parse(text, names, f"The formula {quoted(text)}", advice)), names)

    @classmethod
    def find(cls, text: str, header: Sequence[str]) -> Self | None:
        """None unless the text is a formula of some of these columns."""
        with suppress(XlfuncsError):
            found = cls.of(text, [name for name in header if label_key(name) != label_key(text)])
            return found if found.columns else None
        return None

    @property
    def columns(self) -> list[str]:
        return [self.names[place] for place in self.model.used]

    def operands(self, table: Table, rows: Ints | None = None) -> dict[str, Floats]:
        table.locate(dict.fromkeys(self.columns, f"The formula {quoted(self.text)}"))
        ranges = {name: table.range_of(name, rows=rows) for name in self.columns}
        found = read_amounts(ranges, table.decimal, dash_is_zero=True)
        units = {name: each.units for name, each in found.items()}
        if len(units) == 1 or {ModelCall("*", 2), ModelCall("/", 2)}.isdisjoint(self.model.steps):
            # Only a rate in another column could convert the currencies.
            replace(table, units=units).require_one_unit("convert the amounts to one currency")
        return {name: each.values for name, each in found.items()}

    def values(self, operands: dict[str, Floats]) -> Floats:
        """NaN where it has no value. A blank is zero only where it is added or subtracted."""
        factors = dict(zip(self.model.used, operands.values(), strict=True))
        factors |= {~place: np.nan_to_num(each) for place, each in factors.items()}
        with np.errstate(all="ignore"):
            values = Model(_with_added_columns_marked(self.model.steps))(factors)
        is_blank = np.isnan([*operands.values()]).all(axis=0)
        return np.where(is_blank | ~np.isfinite(values), np.nan, values)


def formulas_among(table: Table, texts: Iterable[str]) -> list[ColumnFormula]:
    """The texts that are no header, but a formula of the table's columns."""
    others = (text for text in dict.fromkeys(texts) if not table.has(text))
    return list(filter(None, (ColumnFormula.find(text, table.header) for text in others)))


def names_in(text: str) -> list[str]:
    """What would be columns, if the text is a formula."""
    return [bracketed or plain for bracketed, plain in _NAME.findall(plain_signs(text))]


def is_meant_as_formula(text: str, header: Sequence[str]) -> bool:
    names_a_column = not set(label_keys(header)).isdisjoint(label_keys(names_in(text)))
    return names_a_column and bool(_SURELY_A_FORMULA.search(plain_signs(text)))


def _with_added_columns_marked(steps: Sequence[Step]) -> list[Step]:
    """With ~place for each column that is itself a term of a sum or a difference."""
    marked = list(steps)
    stack: list[int] = []  # the last step of each operand
    for at, step in enumerate(steps):
        if isinstance(step, ModelCall):
            for operand in stack[-step.operands :]:
                if step.operation in ("+", "-") and type(place := steps[operand]) is int:
                    marked[operand] = ~place
            del stack[-step.operands :]
        stack.append(at)
    return marked
