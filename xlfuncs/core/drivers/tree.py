"""A metric as a tree of formulas. A branch names other drivers, and a leaf measures the rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from xlfuncs.core.arrays import Floats
from xlfuncs.core.drivers.measures import AGGREGATES, Aggregate
from xlfuncs.core.errors import InputError, require
from xlfuncs.core.expressions.model import Model
from xlfuncs.core.expressions.syntax import MAX_MODEL_LENGTH, parse, plain_signs
from xlfuncs.core.labels import label_key

MAX_NODES = 500
_BRACKETED = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_COLUMN = rf"""{_BRACKETED}|"[^"]*"|[^()\[\]",]+"""
_ARGUMENTS = rf"""(?:{_BRACKETED}|"[^"]*"|[^()\[\]"])*"""
_AGGREGATE = re.compile(
    rf"{_BRACKETED}|(?<![\w.])({'|'.join(AGGREGATES)})\s*\(({_ARGUMENTS})\)",
    re.IGNORECASE,
)
_OTHER_AGGREGATE = re.compile(
    r"\b(AVG|MEAN|MEDIAN|COUNTA|DISTINCTCOUNT|(?:SUM|COUNT)IFS?)\s*\(", re.IGNORECASE
)


class DriverNode(NamedTuple):
    """One place in the tree. A driver that several formulas name has a place under each."""

    driver: int
    parent: int | None  # a place among the nodes
    level: int


@dataclass(frozen=True)
class DriverTree:
    """A model's factors are the drivers, and after them the aggregates.

    `nodes` is in the order of an outline: each one comes straight before its descendants.
    """

    names: list[str]
    models: list[Model]
    aggregates: list[Aggregate]
    nodes: list[DriverNode]

    @classmethod
    def of(cls, formulas: Iterable[tuple[str, str]]) -> Self:
        """From each driver's name and formula, with the top metric first."""
        pairs = list(formulas)
        names = [name for name, _ in pairs]
        _check_names(names)
        aggregates: list[Aggregate] = []
        models = [_model(name, text, names, aggregates) for name, text in pairs]
        if not aggregates:
            raise InputError(
                "tree never reads the data; give a driver a formula such as SUM(Sales)."
            )
        tree = cls(names, models, aggregates, [])
        tree._add_node(0, None, [])
        if unused := set(range(len(names))).difference(node.driver for node in tree.nodes):
            raise InputError(
                f'tree has "{names[min(unused)]}", which "{names[0]}" does not depend on; '
                "use it in a formula or delete its row, and put the top metric first."
            )
        return tree

    def columns(self, *functions: str) -> list[str]:
        """The columns of which the tree takes one of these aggregates, or by default any."""
        chosen = (each for each in self.aggregates if each.function in (functions or AGGREGATES))
        return list(dict.fromkeys(name for each in chosen for name in each.columns))

    def children(self, driver: int) -> list[int]:
        return sorted(each for each in self.models[driver].used if each < len(self.names))

    @cached_property
    def bottom_up(self) -> list[int]:
        """Each driver after all that it names."""
        return list(dict.fromkeys(node.driver for node in reversed(self.nodes)))

    @np.errstate(all="ignore")
    def values(self, aggregates: Floats) -> Floats:
        """A row per driver, from a row per aggregate. What is undefined is not finite."""
        values = np.concatenate([np.empty((len(self.names), *aggregates.shape[1:])), aggregates])
        for driver in self.bottom_up:
            values[driver] = self.models[driver](values)
        return values[: len(self.names)]

    def in_typed_order(self) -> Iterator[int]:
        """The places of the nodes, in the order in which their drivers were given."""
        return iter(sorted(range(len(self.nodes)), key=lambda place: self.nodes[place].driver))

    def _add_node(self, driver: int, parent: int | None, above: list[int]) -> None:
        if driver in above:
            cycle = " → ".join(self.names[each] for each in [*above[above.index(driver) :], driver])
            raise InputError(
                f'In tree, "{self.names[driver]}" depends on itself ({cycle}); '
                "measure one of these from the data, with a formula such as SUM(column)."
            )
        place = len(self.nodes)
        require(place < MAX_NODES, f"tree has over {MAX_NODES} drivers, the limit; simplify it.")
        self.nodes.append(DriverNode(driver, parent, len(above)))
        for child in self.children(driver):
            self._add_node(child, place, [*above, driver])


def _check_names(names: list[str]) -> None:
    require(len(names) <= MAX_NODES, f"tree has over {MAX_NODES} drivers, the limit; simplify it.")
    keys = [plain_signs(label_key(name)) for name in names]
    for place, key in enumerate(keys):
        if key in keys[:place]:
            raise InputError(f'tree has two drivers named "{names[place]}"; rename one.')


def _model(name: str, text: str, names: list[str], aggregates: list[Aggregate]) -> Model:
    """Adds the aggregates that the formula takes to `aggregates`."""
    subject = f'In tree, the formula of "{name}"'

    def mark(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        function = match[1].upper()
        found = re.compile(_COLUMN).finditer(match.string, *match.span(2))
        # The signs in a column's name stay as they were typed.
        typed = [text[slice(*each.span())].strip() for each in found if each[0].strip()]
        columns = [each[1:-1].strip() if plain_signs(each[0]) in '["' else each for each in typed]
        if not columns or (len(columns) > 1 and function != "SUMPRODUCT"):
            raise InputError(
                f"{subject} gives {function} {len(columns)} columns; give it one, and multiply "
                "columns with SUMPRODUCT(quantity, price)."
            )
        known = {label_key(name): name for each in aggregates for name in each.columns}
        aggregate = Aggregate(function, tuple(known.get(label_key(each), each) for each in columns))
        if aggregate not in aggregates:
            aggregates.append(aggregate)
        return f" [{aggregate}] "

    require(len(text) <= MAX_MODEL_LENGTH, f"{subject} is too long; shorten it.")
    if other := _OTHER_AGGREGATE.search(re.sub(_BRACKETED, "", text)):
        raise InputError(
            f"{subject} calls {other[1]}, which it cannot; read the data with SUM, COUNT or "
            "COUNTUNIQUE, and write an average of rows as SUM(column) / COUNT(column)."
        )
    marked = _AGGREGATE.sub(mark, plain_signs(text))
    unknown = "not a driver; add a row for it, or read a column with SUM, COUNT or COUNTUNIQUE"
    model = Model(parse(marked, [*names, *map(str, aggregates)], subject, unknown, own=name))
    if len({factor < len(names) for factor in model.used}) > 1:
        raise InputError(
            f"{subject} both names drivers and reads the data; "
            "give each sum or count in it a driver of its own."
        )
    return model
