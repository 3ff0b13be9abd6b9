"""What the three pages share: the rows, the tree's result, and how its numbers are shown."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from xlfuncs.core.arrays import Floats
from xlfuncs.core.drivers import DriverContributions
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import (
    MILLION,
    WHOLE,
    NumberFormat,
    amount_format,
    names_a_scale,
    percent_format,
    scale_note,
)
from xlfuncs.language.text import listing, paragraph
from xlfuncs.model.blocks import TreeNode
from xlfuncs.reports.added_columns import require_added_columns
from xlfuncs.reports.drivers.settings import DriverSettings
from xlfuncs.reports.period_names import period_name
from xlfuncs.reports.wording import against
from xlfuncs.tables.driver_rows import DriverRows, read_tree
from xlfuncs.tables.table import Table


@dataclass(frozen=True)
class Drivers:
    settings: DriverSettings
    rows: DriverRows
    found: DriverContributions
    percentages: list[str]  # the keys of the drivers to show so

    @classmethod
    def read(cls, table: Table, settings: DriverSettings) -> Self:
        if not (settings.tree and settings.period and settings.base and settings.current):
            raise TableError(Problem.ARGUMENTS, "A setting is blank", "give {tree} and {period}")
        typed = settings.tree_table
        tree = read_tree(typed)
        periods = settings.base, settings.current
        by = replace(table, top=table.header_row(tree.columns())).names(settings.by)
        segments = [settings.segments] if settings.segments else by[:1]
        rows = DriverRows.read(table, settings.period, periods, tree, segments, settings, by)
        require_added_columns(rows.dataset, settings.added)
        percentages = label_keys(row[0] for row in typed.rows[1:] if any(label_keys(row[2:])))
        return cls(settings, rows, rows.contributions(by_segment=False), percentages)

    @cached_property
    def nodes(self) -> list[TreeNode]:
        """Each driver straight under its parent. One that a period lacks keeps its other value."""
        found = self.found
        before, after = (
            np.nan_to_num(np.where(np.isnan(own), other, own))
            for own, other in ((found.base, found.current), (found.current, found.base))
        )
        columns = found.driver, found.level, before, after, found.contribution
        nodes = zip(*(self.by_block(column)[0].tolist() for column in columns), strict=True)
        in_full = names_a_scale(self.settings.unit)
        return [
            TreeNode(name, level, base, current, part, label_key(name) in self.percentages, in_full)
            for name, level, base, current, part in nodes
        ]

    @property
    def notes(self) -> list[str]:
        notes = [note.text for note in self.rows.comparison.notes]
        sides = zip(self.period_names(), (self.found.base, self.found.current), strict=True)
        for period, values in sides:
            lacking = np.array(self.found.driver)[np.isnan(values)].tolist()
            for driver in dict.fromkeys(lacking):
                text = _(
                    "{driver} has no value in {period}, and is shown as unchanged.",
                    driver=driver,
                    period=period,
                )
                notes.append(text)
        return notes

    @property
    def top(self) -> TreeNode:
        return self.nodes[0]

    @cached_property
    def leaves(self) -> list[int]:
        found: list[int] = np.flatnonzero(self.by_block(self.found.leaf)[0]).tolist()
        return found

    @property
    def children(self) -> list[int]:
        """Those of the top metric, or the metric itself if it has none."""
        return [at for at, node in enumerate(self.nodes) if node.level == 1] or [0]

    @cached_property
    def searched(self) -> int | None:
        """The driver whose root causes to find, which must be a sum or a ratio of two."""
        summed = self.by_block(self.found.value)[0]
        typed_order = np.array(self.found.outline) - 1
        choices = {label_key(self.nodes[at].name): at for at in typed_order[::-1] if summed[at]}
        if not self.settings.search:
            return next((int(at) for at in typed_order if summed[at]), None)
        if label_key(self.settings.search) not in choices:
            names = listing([self.nodes[at].name for at in reversed(choices.values())])
            problem = f'"{self.settings.search}" is not among the drivers that are sums or ratios'
            raise TableError(
                Problem.ARGUMENTS, f"{problem} ({names or 'none'})", "correct {search}"
            )
        return int(choices[label_key(self.settings.search)])

    def by_block(self, column: Any) -> NDArray[Any]:
        """A column of a result, as a row for each segment or period and a column for each node."""
        order = np.argsort(self.found.outline)
        return np.reshape(column, (-1, len(order)))[:, order]

    @property
    def sign(self) -> int:
        return -1 if self.settings.rise == "bad" else 1

    def period_names(self, short: bool = False) -> tuple[str, str]:
        """The base and the current one."""
        dataset, comparison = self.rows.dataset, self.rows.comparison
        return (
            period_name(dataset, comparison.base, short),
            period_name(dataset, comparison.current, short),
        )

    @property
    def subtitle(self) -> str:
        base, current = self.period_names()
        return paragraph([against(current, base), scale_note(WHOLE, self.settings.unit)])


def change_format(node: TreeNode, changes: Floats) -> NumberFormat:
    """Of a page that shows these parts of the driver's change."""
    if node.percent:
        return percent_format(2)
    largest = float(np.abs(changes).max())
    if largest >= MILLION and not node.in_full:
        return amount_format(largest)
    if np.allclose(changes, changes.round(), rtol=1e-9, atol=0):
        return WHOLE
    # A small change needs decimals, but few more than the driver itself is shown with.
    most = node.format_for(max(abs(node.base), abs(node.current))).digits + 2
    return NumberFormat(min(node.format_for(largest).digits, most))


def known(values: NDArray[Any], missing: str) -> list[float | str]:
    """With `missing` where a driver is undefined, and nothing where it does not apply."""
    return ["" if x is None else missing if np.isnan(x) else float(x) for x in values.tolist()]
