"""The periods of a column in the order of time, with dates gathered into months or weeks."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlfuncs.core.arrays import Bools, Ints
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.labels import BLANK, label_key, label_text
from xlfuncs.language.messages import _
from xlfuncs.tables.dates import MONTHS
from xlfuncs.tables.periods import Periods, require_few
from xlfuncs.tables.scenarios import rank_of
from xlfuncs.tables.spans import Span, month_run, months_of
from xlfuncs.tables.trading_days import TradingDays

MAX_PERIODS = 5000
_MIN_ROWS = 20
_DAYS_IN = {"week": 7, "day": 1}


@dataclass(frozen=True)
class Timeline:
    """Labels that are no dates come first, so the last entries are the latest."""

    period: list[str]
    rows: list[int]
    note: list[str]  # why the period may be incomplete
    spans: list[Span | None]
    places: Ints  # of each label in the list, and a last one for a blank; -1 if it is not listed
    ordered: bool  # whether the labels themselves settle which two are the last
    trading: TradingDays
    partial: list[bool]  # whether the data starts or stops inside the period
    every: str  # what dates are gathered into

    @classmethod
    def of(
        cls, periods: Periods, rows: Bools, every: str = "month", nonzero: Bools | None = None
    ) -> Self:
        """The periods of these rows. The label of any other row has a place if its period has.

        Only the `nonzero` rows show that a day has happened.
        """
        names, counts = periods.labels.names, periods.labels.counts(rows)[:BLANK]
        first, last = periods.spans
        undated = np.flatnonzero((first == 0) & (counts > 0)).tolist()
        require_few(len(undated), MAX_PERIODS)
        by_label = {label_text(names[code]): code for code in undated}
        labels = _in_order(list(by_label), periods.calendar.start)

        places = np.full(len(names) + 1, -1)
        places[[by_label[label] for label in labels or by_label]] = np.arange(len(by_label))
        if every == "month":
            spans, dated = _by_month(first, last, counts)
        else:
            spans, dated = _by_days(first, last, counts, _DAYS_IN[every])
        places[:-1] = np.where(dated < 0, places[:-1], dated + len(by_label))
        totals = np.bincount(places[:-1] + 1, counts, len(by_label) + len(spans) + 1)[1:]

        trading = trading_days(periods, rows if nonzero is None else rows & nonzero)
        if every != "month" and (len(trading.whole_months) or not trading.are_days):
            problem = f"The rows are not dated by day or week, so there is no {every} to compare"
            raise TableError(Problem.ARGUMENTS, problem, "leave out {every}")
        period = [*(labels or by_label), *map(periods.name, spans)]
        notes = [""] * len(by_label) + [trading.shortfall(s, periods.name(s)) for s in spans]
        partial = list(map(bool, notes))
        if len(spans) > 1 and not notes[-1] and totals[-2] > max(2 * totals[-1], _MIN_ROWS):
            notes[-1] = _(
                "{last} has under half the rows of {previous}; is it complete?",
                last=period[-1],
                previous=period[-2],
            )
        ordered = all(map(rank_of, by_label)) if spans else labels is not None
        listed = [*(None for _ in by_label), *spans]
        sizes = totals.astype(int).tolist()
        return cls(period, sizes, notes, listed, places, ordered, trading, partial, every)

    @property
    def whole_periods(self) -> int:
        return self.partial.count(False)


def trading_days(periods: Periods, rows: Bools) -> TradingDays:
    first, last = periods.spans[:, periods.labels.counts(rows)[:BLANK] > 0]
    longer = last > first
    months = np.union1d(months_of(first[longer]), months_of(last[longer]))
    return TradingDays(np.unique(first[~longer & (first > 0)]), months)


def year_in(label: str) -> re.Match[str] | None:
    return re.search(r"(?<=fy)\d\d(?!\d)|(?<!\d)\d{4}(?!\d)", label, re.IGNORECASE)


def _by_days(first: Ints, last: Ints, counts: Ints, days: int) -> tuple[list[Span], Ints]:
    """As `_by_month`, for single days or for weeks. Day 1 was a Monday, so weeks start on one."""
    starts = np.where((first > 0) & (first == last), first - (first - 1) % days, 0)
    used = np.unique(starts[(starts > 0) & (counts > 0)])
    places = np.where(np.isin(starts, used), np.searchsorted(used, starts), -1)
    return [Span(start, start + days - 1) for start in used.tolist()], places


def _by_month(first: Ints, last: Ints, counts: Ints) -> tuple[list[Span], Ints]:
    """The months and longer spans that have rows, and each label's place among them, or -1."""
    dated = np.flatnonzero(first > 0)
    start, end = months_of(first[dated]), months_of(last[dated])
    # Where numpy's default integer has 32 bits, a key of two months would overflow it.
    keys = end.astype(np.int64) << 32 | start
    used = np.unique(keys[counts[dated] > 0])
    places = np.full(len(first), -1)
    places[dated] = np.where(np.isin(keys, used), np.searchsorted(used, keys), -1)
    ends = (divmod(key, 1 << 32) for key in used.tolist())
    return [month_run(start, end - start + 1) for end, start in ends], places


def _in_order(labels: list[str], fiscal_start: int) -> list[str] | None:
    """Months, scenarios such as Budget and Actual, or one wording around different numbers."""
    keys = {label: label_key(label) for label in labels}
    if keys and all(key in MONTHS for key in keys.values()):
        return _months_in_order({label: MONTHS[key] for label, key in keys.items()}, fiscal_start)
    ranks = {label: rank_of(key) for label, key in keys.items()}
    wordings = {re.sub(r"\d+", "0", key) for key in keys.values()}
    if not all(ranks.values()) and len(wordings) > 1:
        return None
    numbers = {label: _numbers(label) for label in labels}
    if len(wordings) == 1 and all(len(each) == 1 for each in numbers.values()):
        places = {label: number for label, (number,) in numbers.items()}
        if {1, 12} <= set(places.values()) <= set(range(1, 13)):
            return _months_in_order(places, 1)
    if len(wordings) == 1 and _ends_in_year(list(numbers.values())):
        numbers = {label: each[::-1] for label, each in numbers.items()}
    return sorted(labels, key=lambda label: (numbers[label], ranks[label]))


def _ends_in_year(numbers: list[list[int]]) -> bool:
    """Whether the second of two numbers is a short year, as in 2H24 or W52 24."""

    def are_years(values: tuple[int, ...]) -> bool:
        return 12 < min(values) <= max(values) < min(100, min(values) + len(set(values)))

    return list(map(are_years, zip(*numbers, strict=False))) == [False, True]


def _months_in_order(months: dict[str, int], fiscal_start: int) -> list[str]:
    """November, December and January follow one another across the year's end."""
    listed = list(months.values())
    starts = [month for month in listed if (month - 2) % 12 + 1 not in listed]
    in_turn = listed == sorted(listed, key=lambda month: (month - listed[0]) % 12)
    start = starts[0] if len(starts) == 1 else listed[0] if in_turn and not starts else fiscal_start
    return sorted(months, key=lambda label: (months[label] - start) % 12)


def _numbers(label: str) -> list[int]:
    """The label's numbers, with any year first: P12 2023 comes before P1 2024."""
    year = year_in(label)
    return [
        int(digits) for digits in (*([year[0]] if year else []), *re.findall(r"\d{1,18}", label))
    ]
