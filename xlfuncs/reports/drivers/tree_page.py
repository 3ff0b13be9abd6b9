"""The first page: the tree as boxes, and the bridge of its leaves."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.language.messages import _, pgettext
from xlfuncs.language.numbers import is_zero, percent
from xlfuncs.language.text import paragraph, sentence_case, with_detail
from xlfuncs.model.blocks import BridgeBlock, PeriodsBlock, TextBlock, TreeBlock, TreeNode
from xlfuncs.model.report import Page
from xlfuncs.model.tree_diagram import fits
from xlfuncs.reports.drivers.context import Drivers, change_format
from xlfuncs.reports.period_names import LAST_YEAR, period_choices, relation
from xlfuncs.reports.wording import Relation, Wording, largest_parts, with_scale

_PARTS_NAMED = 3


def tree_page(drivers: Drivers) -> Page:
    top, nodes = drivers.top, drivers.nodes
    leaves = [nodes[at] for at in drivers.leaves]
    shown = change_format(top, np.array([node.contribution for node in nodes]))
    words = Wording(shown, top.in_full)
    choices = period_choices(drivers.rows.dataset, [LAST_YEAR])
    bridge = BridgeBlock(
        "leaves_bridge",
        top.base,
        [leaf.name for leaf in leaves],
        np.array([leaf.contribution for leaf in leaves]),
        drivers.period_names(short=True),
        shown,
        higher_is_better=drivers.sign > 0,
        title=with_scale(_("{metric} by driver", metric=top.name), shown),
    )
    notes = [
        _("Contributions are in the top metric's unit, and add up to their parent's."),
        _("They show where the change lies, not what caused it."),
        "" if fits(nodes) else _("The lowest levels do not fit here; the next page has them all."),
    ]
    tree_title = _("Each driver's contribution, above its own values and change")
    blocks = [
        TextBlock("conclusion", _conclusion(drivers, words), "finding"),
        PeriodsBlock("warnings", choices, drivers.notes),
        TreeBlock("drivers", nodes, drivers.sign > 0, title=tree_title),
        bridge,
        TextBlock("tree_note", paragraph(notes), "footnote"),
    ]
    return Page("tree", _("Tree"), _headline(drivers, leaves, words), drivers.subtitle, blocks)


def _headline(drivers: Drivers, leaves: Sequence[TreeNode], words: Wording) -> str:
    top, comparison = drivers.top, drivers.rows.comparison
    change = top.contribution
    if not change:
        return _("{metric} did not change", metric=top.name)
    size = _growth(top) or words.size(change)
    rose, fell = _movements(relation(comparison.current, comparison.base))
    finding = (rose if change > 0 else fell).format(metric=top.name, size=size)
    if top in leaves:
        return finding
    leader = max(leaves, key=lambda leaf: leaf.contribution / change)
    return _("{finding}, led by {driver}", finding=finding, driver=leader.name)


def _movements(related: Relation) -> tuple[str, str]:
    match related:
        case Relation.YEAR_BEFORE:
            return (
                pgettext("year on year", "{metric} rose {size}"),
                pgettext("year on year", "{metric} fell {size}"),
            )
        case Relation.JUST_BEFORE:
            return (
                pgettext("period on period", "{metric} rose {size}"),
                pgettext("period on period", "{metric} fell {size}"),
            )
    return _("{metric} rose {size}"), _("{metric} fell {size}")


def _conclusion(drivers: Drivers, words: Wording) -> str:
    top = drivers.top
    size, growth = words.size(top.contribution), _growth(top)
    if is_zero(size):
        message = _("{metric} is unchanged at {base}.")
    elif top.contribution > 0:
        message = _("{metric} rose by {size}, from {base} to {current}, which is {verdict}.")
    else:
        message = _("{metric} fell by {size}, from {base} to {current}, which is {verdict}.")
    change = message.format(
        metric=top.name,
        size=with_detail(size, growth) if growth else size,
        base=words.amount(top.base),
        current=words.amount(top.current),
        verdict=_("favourable") if drivers.sign * top.contribution > 0 else _("unfavourable"),
    )
    leaves = [drivers.nodes[at] for at in drivers.leaves if at]
    leaves.sort(key=lambda leaf: -abs(leaf.contribution))
    parts = [
        words.part(leaf.name, leaf.contribution)
        for leaf in leaves[:_PARTS_NAMED]
        if not is_zero(words.size(leaf.contribution))
    ]
    largest = _("{finding}.", finding=sentence_case(largest_parts(parts))) if parts else ""
    return paragraph([change, largest])


def _growth(node: TreeNode) -> str:
    """From nothing, or across zero, a percentage says nothing. Nor does one of a percentage."""
    if node.percent or node.base <= 0 or node.current < 0:
        return ""
    growth = percent(abs(node.contribution) / node.base)
    return "" if is_zero(growth) else growth
