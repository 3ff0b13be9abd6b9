"""A tree laid out as boxes and connectors, on a grid of cells."""

import math
from collections.abc import Sequence
from enum import IntFlag
from itertools import pairwise
from typing import NamedTuple

from xlfuncs.core.errors import InputError, require
from xlfuncs.core.reporting.rounding import round_to_total
from xlfuncs.language.numbers import WHOLE, NumberFormat, percent, percent_format
from xlfuncs.model.blocks import TreeNode

# The boxes that a page has room for: under one another, and side by side.
SLOTS, LEVELS = 10, 4
# A box takes two rows and a gap, and two columns and two more for its connectors.
SLOT_ROWS, LEVEL_COLUMNS = 3, 4
_MAX_SIZE = 50
_MAX_UNITS = 1e12  # well within what can be rounded exactly


class Border(IntFlag):
    """What to draw on a cell between boxes."""

    BOTTOM = 1
    LEFT = 2


class TreeDiagram(NamedTuple):
    cells: list[list[str | int]]
    contributions: dict[tuple[int, int], float]  # as shown, by each box's row and place across


def tree_diagram(
    boxes: Sequence[TreeNode], slots: int = SLOTS, levels: int = LEVELS
) -> TreeDiagram:
    """Lay out a tree from left to right. Levels that do not fit are left out, the deepest first.

    Each parent is centred on its children, as in Wetherell and Shannon (1979), "Tidy drawings of
    trees", IEEE Transactions on Software Engineering 5.

    >>> tree_diagram([TreeNode("Sales", 0, 800, 1000, 200)], 1, 1).cells
    [['Sales', '+200'], ['800 → 1,000', '+25.0%']]
    """
    require(
        1 <= slots <= _MAX_SIZE and 1 <= levels <= _MAX_SIZE,
        f"slots and levels must be from 1 to {_MAX_SIZE}.",
    )
    depths = [box.level for box in boxes]
    steps = pairwise(depths)
    if depths[:1] != [0] or not all(1 <= below <= above + 1 for above, below in steps):
        raise InputError(
            "level must start at 0 and go down by one; list drivers under their parents."
        )
    shown = _fitting(boxes, slots, levels)
    grid: list[list[str | int]] = [
        [""] * (levels * LEVEL_COLUMNS - 2) for _ in range(slots * SLOT_ROWS - 1)
    ]
    rows, children = _rows(shown, slots)
    indent = (levels - 1 - max(box.level for box in shown)) // 2
    largest = max(abs(box.contribution) for box in shown)
    change = shown[0].format_for(largest).change
    parts, contributions = _rounded(shown, children, change), {}
    for box, row, below, part in zip(shown, rows, children, parts, strict=True):
        left = (box.level + indent) * LEVEL_COLUMNS
        contributions[row, box.level + indent] = part
        grid[row][left : left + 2] = box.name, change.text(part)
        grid[row + 1][left : left + 2] = _values(box), _growth(box)
        if below:
            grid[row][left + 2] = int(Border.BOTTOM)
            ends = [rows[child] for child in below]
            for at in range(ends[0], ends[-1] + 1):
                bottom = Border.BOTTOM if at in ends else 0
                grid[at][left + 3] = int(bottom | (Border.LEFT if at > ends[0] else 0))
    return TreeDiagram(grid, contributions)


def value_format(node: TreeNode) -> NumberFormat:
    size = max(abs(node.base), abs(node.current))
    if node.percent:
        return percent_format(2 if size < 0.1 else 1)
    shown = node.format_for(size)
    is_count = float(node.base).is_integer() and float(node.current).is_integer()
    return WHOLE if is_count and shown.scale == 1 else shown


def fits(boxes: Sequence[TreeNode]) -> bool:
    """Whether a page has room for every level."""
    return len(_fitting(boxes, SLOTS, LEVELS)) == len(boxes)


def _fitting(boxes: Sequence[TreeNode], slots: int, levels: int) -> list[TreeNode]:
    for depth in reversed(range(levels)):
        shown = [box for box in boxes if box.level <= depth]
        if sum(not each for each in _children(shown)) <= slots:
            break
    return shown


def _children(boxes: Sequence[TreeNode]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in boxes]
    latest: dict[int, int] = {}
    for place, box in enumerate(boxes):
        latest[box.level] = place
        if box.level:
            children[latest[box.level - 1]].append(place)
    return children


def _rows(boxes: Sequence[TreeNode], slots: int) -> tuple[list[int], list[list[int]]]:
    """Each box's first row in the grid, and its children."""
    children = _children(boxes)
    leaves = [place for place, below in enumerate(children) if not below]
    stride = min((slots - 1) // max(len(leaves) - 1, 1), 3)
    first = (slots - 1 - stride * (len(leaves) - 1)) // 2
    slot = {leaf: first + stride * count for count, leaf in enumerate(leaves)}
    for place in reversed(range(len(boxes))):
        if below := children[place]:
            slot[place] = (slot[below[0]] + slot[below[-1]]) // 2
    return [slot[place] * SLOT_ROWS for place in range(len(boxes))], children


def _rounded(
    boxes: Sequence[TreeNode], children: list[list[int]], shown: NumberFormat
) -> list[float]:
    """The contributions as they are shown: each parent's is the sum of its children's."""
    top, step = boxes[0], shown.resolution
    digits = -round(math.log10(step))
    parts = [box.contribution for box in boxes]
    can_round = max(map(abs, parts)) < step * _MAX_UNITS
    parts[0] = round(top.contribution, digits)
    for parent, below in enumerate(children):
        own = [parts[child] for child in below]
        if below and can_round and abs(sum(own) - parts[parent]) <= step:
            for child, part in zip(below, round_to_total(own, digits, parts[parent]), strict=True):
                parts[child] = float(part)
    return parts


def _values(box: TreeNode) -> str:
    shown = value_format(box)
    return f"{shown.text(box.base)} → {shown.text(box.current)}"


def _growth(box: TreeNode) -> str:
    change = box.current - box.base
    if box.percent:
        return percent_format(2).change.text(change)
    # From nothing, or across zero, a percentage says nothing.
    return percent(change / box.base, signed=True) if box.base > 0 and box.current >= 0 else " "
