"""What every page of a pack is made from, worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from xlfuncs.core.arrays import Floats
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.reporting import Bridge
from xlfuncs.core.reporting.nesting import LineKind, TableLine
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import NumberFormat, amount_format, names_a_scale, scale_note
from xlfuncs.language.text import bare_name, sentence_case
from xlfuncs.model.blocks import BridgeBlock, Look
from xlfuncs.reports.pack import steps
from xlfuncs.reports.pack.baselines import LACKING, Baseline, Baselines, look_of
from xlfuncs.reports.pack.rows import PackRows
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.reports.pack.steps import PackSteps
from xlfuncs.reports.pack.trend import Outlook, outlook
from xlfuncs.reports.pack.variances import Variances
from xlfuncs.reports.period_names import period_name, scenario_name, span_in_words
from xlfuncs.reports.wording import Wording, against
from xlfuncs.tables.comparison import NoteKind, PeriodComparison
from xlfuncs.tables.settings import Check
from xlfuncs.tables.table import Table

_NEEDS_CENTS, _FITS_WITH_CENTS = 200, 10_000


@dataclass(frozen=True)
class Pack:
    rows: PackRows
    baselines: Baselines
    _bridges: dict[tuple[int, tuple[str, ...], bool], Bridge] = field(default_factory=dict)
    _variances: dict[int, Variances] = field(default_factory=dict)

    @classmethod
    def read(cls, table: Table, settings: PackSettings) -> Self:
        rows = PackRows.read(table, settings)
        pack = cls(rows, Baselines.of(rows, settings.current or "", settings.base or ""))
        if rows.sales:
            # The bridge refuses negative revenue or costs, which every page would misread.
            chosen = pack.chosen.period
            pack.effects(chosen, margin=steps.has_margin(rows, chosen))
        return pack

    @property
    def settings(self) -> PackSettings:
        return self.rows.settings

    @property
    def chosen(self) -> Baseline:
        return self.baselines.chosen

    @cached_property
    def duplicates(self) -> str | None:
        """The note on rows that were pasted twice, unless the settings accept them."""
        notes = (x.text for x in self.baselines.notes if x.kind is NoteKind.DUPLICATES)
        return None if Check.DUPLICATES in self.settings.accept else next(notes, None)

    def refuse_duplicates(self) -> None:
        if self.duplicates:
            remedy = f"delete the copies, {Check.DUPLICATES.or_accept}"
            raise TableError(Problem.DUPLICATES, self.duplicates.rstrip(".。"), remedy)

    @cached_property
    def with_units(self) -> Baseline | None:
        """What price and volume are measured against. A budget may have no units."""
        every = self.baselines.every
        return next((each for each in every if steps.has_effects(self.rows, each.period)), None)

    @cached_property
    def period_name(self) -> str:
        return period_name(self.rows.dataset, self.baselines.current)

    @cached_property
    def ytd_name(self) -> str:
        if not (ytd := self.baselines.ytd):
            return ""
        months = span_in_words(self.rows.dataset, ytd.span) if ytd.span else ytd.name
        return _("Year to date, {months}", months=months)

    @property
    def actual_caption(self) -> str:
        return scenario_name(self.baselines.current.scenario or "Actual")

    @property
    def budget_caption(self) -> str:
        return self.baselines.budget.caption if self.baselines.budget else _("Budget")

    @cached_property
    def outlook(self) -> Outlook | None:
        try:
            return outlook(self.rows, self.baselines)
        except TableError as error:
            if error.kind not in LACKING:
                raise
            return None

    @cached_property
    def outlook_totals(self) -> Floats:
        if not self.outlook:
            return np.zeros(4)
        return self.outlook.variances(self.rows).totals(self.rows.main.values)

    @property
    def in_summary(self) -> list[Baseline]:
        """The first of the baselines. Last month is among them only if there is little else."""
        every = self.baselines.every
        return [*every[:2], *(x for x in every[2:] if x is not self.baselines.previous)]

    @cached_property
    def summary(self) -> list[TableLine]:
        """A few lines for each baseline."""
        lines: list[TableLine] = []
        for place, baseline in enumerate(self.in_summary):
            alone = None if place else self.baselines.ytd
            own = Variances(self.rows, baseline.period, baseline.ytd, alone).summary()
            lines.append(TableLine(baseline.versus().heading, LineKind.HEADING, np.zeros(0)))
            lines += [replace(line, level=line.level + 1) for line in own]
        return lines

    @property
    def main_line(self) -> int:
        """The place in the summary of what the pack explains, against the chosen baseline."""
        return [line.kind for line in self.summary].index(LineKind.TOTAL)

    @cached_property
    def amounts(self) -> NumberFormat:
        shown = [x.values for x in self.summary if x.kind in (LineKind.LINE, LineKind.TOTAL)]
        if self.outlook and self.rows.accounts:
            shown += [line.values for line in self.outlook.variances(self.rows).summary()]
        largest = float(np.nanmax(np.abs([*shown, self.outlook_totals])))
        if names_a_scale(self.settings.unit):
            return NumberFormat(2 if largest < _FITS_WITH_CENTS else 0)
        main = self.summary[self.main_line].values[:2]
        # A profit of 6.50 against 6.25 is not level, though the costs are in the hundreds.
        if largest < _FITS_WITH_CENTS and np.abs(main).max() < _NEEDS_CENTS and (main % 1).any():
            return NumberFormat(2)
        return amount_format(largest)

    @property
    def unit_note(self) -> str:
        return scale_note(self.amounts, self.settings.unit)

    @property
    def words(self) -> Wording:
        unit = self.settings.unit
        return Wording(self.amounts, True, unit) if names_a_scale(unit) else Wording(self.amounts)

    @property
    def is_dated(self) -> bool:
        """Whether the period is more than a word such as Actual."""
        return bool(self.baselines.current.span) or self.rows.dataset.index.is_numbered

    def dated(self, finding: str) -> str:
        if not self.is_dated:
            return sentence_case(finding)
        return _("{period}: {finding}", period=self.period_name, finding=finding)

    def scope(self, baseline: Baseline) -> str:
        return against(self.period_name, baseline.name)

    def variances(self, baseline: Baseline) -> Variances:
        if (key := id(baseline.period)) not in self._variances:
            to_date = self.baselines.for_ytd(baseline)
            ytd = to_date.ytd if to_date else None
            self._variances[key] = Variances(self.rows, baseline.period, ytd, self.baselines.ytd)
        return self._variances[key]

    def effects(
        self, comparison: PeriodComparison, by: Sequence[str] = (), margin: bool = False
    ) -> Bridge:
        assert self.rows.sales
        key = (id(comparison), tuple(by), margin)
        if key not in self._bridges:
            self._bridges[key] = self.rows.sales.bridge(comparison, by, sort=True, margin=margin)
        return self._bridges[key]

    def main_steps(self, comparison: PeriodComparison) -> PackSteps:
        """By price and volume where there are units, and otherwise by the broadest lines."""
        if steps.has_effects(self.rows, comparison):
            return steps.by_effect(self.effects(comparison))
        if self.rows.accounts:
            return steps.by_account(self.rows, comparison)
        return steps.by_member(self.rows, comparison, self.rows.outline)

    def bridge(
        self, key: str, found: PackSteps, baseline: Baseline, measure: str = "", ytd: bool = False
    ) -> BridgeBlock:
        """`measure` is given for any other than the main one."""
        now = self.baselines.current
        if ytd:
            message = _("{measure} against {base}, year to date, {split}")
            base, opening = baseline.ytd_name, baseline.ytd_caption
        else:
            message = _("{measure} against {base}, {split}")
            base, opening = baseline.name, baseline.caption
        closing = period_name(self.rows.dataset, now, short=True)
        if ytd or baseline.is_plan:
            closing = self.actual_caption
        title = message.format(measure=measure or self.rows.main.name, base=base, split=found.split)
        looks = baseline.look, look_of(now, Look.ACTUAL)
        return self.bridge_between(key, found, title, (opening, closing), looks)

    def bridge_between(
        self,
        key: str,
        found: PackSteps,
        title: str,
        ends: tuple[str, str],
        looks: tuple[Look, Look],
    ) -> BridgeBlock:
        return BridgeBlock(
            key,
            found.opening,
            list(map(bare_name, found.labels)),
            found.values,
            ends,
            self.amounts,
            looks,
            self.rows.main.sign > 0,
            found.pooled,
            title=title,
        )
