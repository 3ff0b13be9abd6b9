"""The phrases that reports share. They say where a change sits, and never claim a cause."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from xlfuncs.core.errors import TableError, XlfuncsError
from xlfuncs.core.labels import label_text
from xlfuncs.core.reporting import RootCauses
from xlfuncs.core.reporting.variance_table import difference, percent_change
from xlfuncs.language import numbers
from xlfuncs.language.messages import N_, _, ngettext, pgettext
from xlfuncs.language.numbers import NumberFormat, Style, is_zero, percent, scale_note
from xlfuncs.language.text import bare_name, clauses, first_that_fits, listing, with_detail

# A share up to this prints as 100% at most.
WHOLE_CHANGE = 1.005
# Those that reading a statement adds to its rows.
_OUR_COLUMNS = (N_("Section"), N_("Account"))


class Relation(Enum):
    """What a base is to the period. Chinese has a word for each, such as 同比 and 环比."""

    YEAR_BEFORE = auto()
    JUST_BEFORE = auto()
    TARGET = auto()  # a budget for income or profit
    ALLOWANCE = auto()  # a budget for costs
    OTHER = auto()


class Versus(NamedTuple):
    """A base, as a sentence has it."""

    name: str
    relation: Relation = Relation.OTHER

    @property
    def heading(self) -> str:
        match self.relation:
            case Relation.YEAR_BEFORE:
                return pgettext("year on year", "Against {base}", base=self.name)
            case Relation.JUST_BEFORE:
                return pgettext("period on period", "Against {base}", base=self.name)
        return _("Against {base}", base=self.name)


@dataclass(frozen=True)
class Wording:
    """Amounts are as precise as the page's tables. Beside thousands, 430 is written as 0.4k."""

    table: NumberFormat
    in_full: bool = False  # the unit has a scale of its own, so nothing is abbreviated
    scaled_unit: str = ""  # that unit, if every amount is in it

    def amount(self, value: float) -> str:
        if self.in_full or self.table.style is Style.PERCENT:
            return self._with_unit(self.table.text(value))
        return numbers.amount(value, table=self.table)

    def change(self, value: float) -> str:
        if self.in_full or self.table.style is Style.PERCENT:
            return self._with_unit(self.table.change.text(value))
        return numbers.amount(value, signed=True, table=self.table)

    def _with_unit(self, amount: str) -> str:
        # The digits of a unit such as $000 would read as a part of the amount.
        unit = "" if re.search(r"\d", self.scaled_unit) else self.scaled_unit
        # Translators: {unit} is one such as 万元 or kEUR, which English leaves to the subtitle.
        return pgettext("in a scaled unit", "{amount}", amount=amount, unit=unit)

    def size(self, change: float) -> str:
        """Of a change, without its sign."""
        return self.change(abs(change)).removeprefix("+")

    def part(self, name: str, change: float) -> str:
        return with_detail(bare_name(name), self.change(change))

    def gap(self, actual: float, base: float, versus: Versus, brief: bool = False) -> str:
        """Such as "34.6k (29.2%) below budget", or in brief "29.2% below budget"."""
        change, share = float(difference(actual, base)), abs(float(percent_change(actual, base)))
        size = self.size(change)
        if is_zero(size):
            return _("level with {base}", base=versus.name)
        if base > 0 and share >= 0.0005:
            size = percent(share) if brief else with_detail(size, percent(share))
        has_ratio = base > 0 and actual >= 0
        above, below = _gaps(versus.relation if has_ratio else Relation.OTHER)
        ratio = percent(actual / base) if has_ratio else ""
        return (above if change > 0 else below).format(size=size, base=versus.name, ratio=ratio)


def _gaps(relation: Relation) -> tuple[str, str]:
    match relation:
        case Relation.YEAR_BEFORE:
            return (
                pgettext("year on year", "{size} above {base}"),
                pgettext("year on year", "{size} below {base}"),
            )
        case Relation.JUST_BEFORE:
            return (
                pgettext("period on period", "{size} above {base}"),
                pgettext("period on period", "{size} below {base}"),
            )
        case Relation.TARGET:
            return (
                # Translators: {ratio} is the actuals as a percentage of the budget.
                pgettext("budget for income", "{size} above {base}"),
                pgettext("budget for income", "{size} below {base}"),
            )
        case Relation.ALLOWANCE:
            return (
                pgettext("budget for costs", "{size} above {base}"),
                pgettext("budget for costs", "{size} below {base}"),
            )
    return _("{size} above {base}"), _("{size} below {base}")


@dataclass(frozen=True)
class Whole:
    """A change that has parts."""

    words: Wording
    change: float
    name: str  # such as "the fall"

    def part(self, subject: str, change: float) -> str:
        """Such as "North is 81% of the fall, at −27.9k."."""
        share, subject = change / self.change, bare_name(subject)
        if share <= WHOLE_CHANGE:
            return _(
                "{subject} is {share} of {whole}, at {change}.",
                subject=subject,
                share=percent(share, 0),
                whole=self.name,
                change=self.words.change(change),
            )
        own, rest = self.words.size(change), self.words.size(self.change - change)
        if change > 0:
            message = _("{subject} adds {own}, and the rest takes away {rest}.")
        else:
            message = _("{subject} takes away {own}, and the rest adds {rest}.")
        return message.format(subject=subject, own=own, rest=rest)

    def causes(self, found: RootCauses) -> str:
        """What the search for root causes found, with as many of them as fit."""
        if found.even[0]:
            return _(
                "No segment stands out: each holds about its own share of {whole}.", whole=self.name
            )
        names = list(map(cause_name, found.member_lists))
        return first_that_fits(
            self._together(names[:count], found) for count in range(len(names), 0, -1)
        )

    def _together(self, names: Sequence[str], found: RootCauses) -> str:
        changes, share = found.change[: len(names)], float(found.cumulative[len(names) - 1])
        if len(names) == 1:
            return self.part(names[0], float(changes[0]))
        overlap = not np.isclose(changes.sum() / self.change, share, rtol=0, atol=0.005)
        if changes.min() < 0 < changes.max():
            message = _("{parts} move in opposite directions.")
        elif share < 0:
            message = _("{parts} move against {whole}.")
        elif share > WHOLE_CHANGE:
            message = _("{parts} together are more than {whole}, as the rest moved the other way.")
        elif overlap:
            message = _("{parts} together are {share} of {whole}, counting their overlap once.")
        else:
            message = _("{parts} together are {share} of {whole}.")
        parts = listing(list(map(self.words.part, names, changes.tolist())))
        return message.format(parts=parts, share=percent(share, 0), whole=self.name)


def gap_list(gaps: Sequence[str]) -> str:
    """A list of phrases, which some languages join in another way than names."""
    if len(gaps) < 2:
        return "".join(gaps)
    return pgettext("phrases", "{names} and {last}", names=clauses(gaps[:-1]), last=gaps[-1])


def cause_name(members: Sequence[Hashable]) -> str:
    return " / ".join(bare_name(label_text(each)) for each in members)


def split_by(columns: Sequence[str]) -> str:
    """The headers as words: "by cost centre" for CostCentre, and "by IT area"."""

    def as_words(header: str) -> str:
        header = _(header) if header in _OUR_COLUMNS else header
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", header).split()
        return " ".join(x if x.isupper() and len(x) <= 3 else x.lower() for x in words)

    return _("by {columns}", columns=listing(list(map(as_words, columns))))


def with_scale(title: str, shown: NumberFormat) -> str:
    """The title of a block whose scale is not that of the whole page."""
    return _("{title}. {note}", title=title, note=scale_note(shown)) if shown.scale > 1 else title


def largest_parts(parts: Sequence[str]) -> str:
    return ngettext(
        "the largest part is {parts}",
        "the largest parts are {parts}",
        len(parts),
        parts=listing(parts),
    )


def more_notes(count: int) -> str:
    return ngettext(
        "There is {count} more note.", "There are {count} more notes.", count, count=count
    )


def reason_of(failure: XlfuncsError) -> str:
    """For a reader, who cannot act on a remedy."""
    if isinstance(failure, TableError):
        return _("{finding}.", finding=failure.problem)
    return str(failure)


def against(current: str, base: str) -> str:
    return _("{current} against {base}.", current=current, base=base)
