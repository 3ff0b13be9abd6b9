"""The settings of every report that compares two periods."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from xlfuncs.cells.ranges import Range
from xlfuncs.cells.settings import IF_NEEDED, Setting, Takes
from xlfuncs.language.messages import N_
from xlfuncs.model.report import FOR_READERS, ReportSettings
from xlfuncs.tables.settings import TableSettings

COLUMNS = N_("Columns")
_PERIODS = N_("Periods")
PERIOD_CELLS = {"current": "period", "base": "compared_with"}


@dataclass(frozen=True)
class ComparisonSettings(ReportSettings, TableSettings):
    period: Annotated[
        str,
        Setting(N_("Periods"), Takes.COLUMN, COLUMNS),
        N_('Dates, months or labels. For a year and a month, name both: "Year, Month".'),
    ] = ""
    current: Annotated[
        Range | None,
        Setting(N_("Period"), Takes.PERIOD, _PERIODS),
        'Such as 2025-03, 2025-Q1, "FY26 P03" or "2025-03 YTD". By default the latest.',
    ] = None
    base: Annotated[
        Range | None,
        Setting(N_("Compared with"), Takes.PERIOD, _PERIODS),
        'Budget, "Same period last year", "Previous period", or any period.',
    ] = None
    added: Annotated[
        str,
        Setting(N_("Added columns"), Takes.TEXT, IF_NEEDED),
        N_("The command lists here what it looked up or calculated. Pasted rows must have these."),
    ] = ""
    unit: Annotated[
        str,
        Setting(N_("Unit"), Takes.TEXT, FOR_READERS),
        N_("A caption for the amounts, such as EUR. One such as kEUR is not scaled again."),
    ] = ""
    red: Annotated[
        Literal["unfavourable", "rise"],
        Setting(N_("Red is for"), Takes.CHOICE, FOR_READERS),
        N_("With “rise”, a rise is red and a fall is green, as in China. Refresh applies it."),
    ] = "unfavourable"

    def with_periods(self, worded: Callable[[Range], Range]) -> Self:
        given = {name: getattr(self, name) for name in PERIOD_CELLS}
        changed: dict[str, Any] = {name: worded(cells) for name, cells in given.items() if cells}
        return replace(self, **changed)

    @property
    def red_is_a_rise(self) -> bool:
        return self.red == "rise"
