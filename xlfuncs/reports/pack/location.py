"""Where the period's change sits, by the user's own dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlfuncs.core.errors import DomainError
from xlfuncs.core.reporting import root_cause
from xlfuncs.core.reporting.variance_table import difference
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import percent
from xlfuncs.language.text import bare_name, first_that_fits, paragraph, sentence_case
from xlfuncs.reports.pack.baselines import Baseline
from xlfuncs.reports.pack.rows import PackRows
from xlfuncs.reports.pack.variances import Variances
from xlfuncs.reports.wording import WHOLE_CHANGE, Whole, Wording, largest_parts, split_by

# A member is worth a title from this share of the change, if that is so much more than its size.
_LEADING, _EXCESS = 0.35, 0.1
_MAX_DIMENSIONS_NAMED = 3
_MEMBERS_TRIED = 50


@dataclass(frozen=True)
class _Leader:
    """The member of a dimension that moved most in the direction of the whole."""

    columns: Sequence[str]
    label: str
    change: float
    size: float  # its share of the amounts


@dataclass(frozen=True)
class Location:
    rows: PackRows
    baseline: Baseline
    words: Wording

    def lead(self) -> str:
        """The end of a title."""
        if not (leader := self._in_title):
            return ""
        share = leader.change / self._whole.change
        if share > WHOLE_CHANGE:
            return largest_parts([self.words.part(leader.label, leader.change)])
        return _(
            "{name} is {share} of {whole}",
            name=bare_name(leader.label),
            share=percent(share, 0),
            whole=self._whole.name,
        )

    def by_dimension(self, under_title: bool) -> str:
        sentences = []
        for each in self._leaders:
            if under_title and each is self._in_title:
                continue
            if each is self._leaders[0]:
                sentences.append(self._whole.part(each.label, each.change))
                continue
            part = self.words.part(each.label, each.change)
            text = _(
                "{split}, the largest part is {part}.", split=split_by(each.columns), part=part
            )
            sentences.append(sentence_case(text))
        return first_that_fits(paragraph(sentences[:end]) for end in range(len(sentences), 0, -1))

    @cached_property
    def concentration(self) -> str:
        """What the search for root causes finds across all dimensions, unless it has been said."""
        if not self._leaders:
            return ""
        rows, comparison = self.rows, self.baseline.period
        wanted = [*([name] for name in rows.by), rows.detail]
        wanted += [[name] for name in rows.accounts.columns] if rows.accounts else []
        found = {", ".join(columns): rows.labels(columns, comparison) for columns in wanted}
        dimensions = {name: labels for name, labels in found.items() if labels}
        try:
            causes = root_cause(
                comparison.base.rows, comparison.current.rows, dimensions, rows.main.values
            )
        except DomainError:  # too many segments to search; the other sentences still hold
            return ""
        said = [each.change for each in self._leaders]
        if not causes.even[0] and all(np.isclose(each, said).any() for each in causes.change):
            return ""
        return self._whole.causes(causes)

    @cached_property
    def _in_title(self) -> _Leader | None:
        for leader in self._leaders:
            if leader.change / self._whole.change >= max(_LEADING, leader.size + _EXCESS):
                return leader
        return None

    @cached_property
    def _whole(self) -> Whole:
        totals = Variances(self.rows, self.baseline.period).totals(self.rows.main.values)
        change = float(difference(*totals[:2]))
        if not self.baseline.is_plan:
            name = _("the rise") if change > 0 else _("the fall")
        elif self.rows.main.sign < 0:
            name = _("the overspend") if change > 0 else _("the underspend")
        else:
            name = _("the gain") if change > 0 else _("the shortfall")
        return Whole(self.words, change, name)

    @cached_property
    def _leaders(self) -> list[_Leader]:
        """One for each dimension, with the most telling first: the most change for its size."""
        rows, whole, found = self.rows, self._whole.change, []
        both = Variances(rows, self.baseline.period)
        broad = [[name] for place, name in enumerate(rows.by) if not rows.nests(place)]
        for columns in [rows.outline, *broad] if rows.accounts else broad or [rows.detail]:
            lines = both.breakdown([columns], _MEMBERS_TRIED, "change", with_rates=False)[:-1]
            members = [line for line in lines if line.is_member]
            if len(lines) > 1 and members and whole:
                best = max(members, key=lambda line: (line.values[0] - line.values[1]) / whole)
                size = np.abs(best.values[:2]).sum() / np.abs([x.values[:2] for x in lines]).sum()
                change = float(best.values[0] - best.values[1])
                found.append(_Leader(columns, best.label, change, size))
        found = [each for each in found if each.change / whole > 0]
        found.sort(key=lambda each: each.size - min(each.change / whole, 1))
        return found[:_MAX_DIMENSIONS_NAMED]
