"""The days on which a business usually has rows, and so whether its data stops inside a period."""

import math
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.language.messages import _
from xlfuncs.tables.spans import Span, month_of, month_run, months_of

# Fewer dates than this say nothing about the days on which a business trades, unless most of
# them follow one another.
_MIN_DAYS, _MIN_RUN = 10, 3
# Days without rows are missed if they would all be empty this rarely.
_RARE = 0.02
# Shares of days with rows: of a weekday that is open at all, of one that is open but for
# holidays, and of all the open days of a business that keeps to its days.
_OPEN, _USUAL, _REGULAR = 0.5, 0.75, 0.9
_MIN_OTHER_MONTHS = 3


@dataclass(frozen=True)
class TradingDays:
    days: Ints  # the single days that have rows, in order
    whole_months: Ints  # those with rows that are labelled by a month or more

    @cached_property
    def are_days(self) -> bool:
        """Monthly amounts have dates too, but about one to a month."""
        return len(self.days) > 1.5 * len(self._months)

    @cached_property
    def are_weeks(self) -> bool:
        return len(self.days) > 3 and not (np.diff(self.days) % 7).any()

    def inside(self, span: Span) -> Ints:
        start, stop = np.searchsorted(self.days, [span.first, span.last + 1])
        return self.days[start:stop]

    def early_end(self, span: Span) -> int | None:
        """The day on which the data stops, if the span would usually have rows after it."""
        if not len(days := self.inside(span)) or not self._is_edge(day := int(days[-1]), 1):
            return None
        last = month_run(month_of(day)).last if span.whole_months else span.last
        if span.whole_months and self._other_months_share(day, -1):
            return None
        return day if self._is_missed(Span(day + 1, last)) else None

    def late_start(self, span: Span) -> int | None:
        """The day on which the data starts, if the span would usually have rows before it."""
        if not len(days := self.inside(span)) or not self._is_edge(day := int(days[0]), -1):
            return None
        if not span.whole_months:
            return day if self._is_missed(Span(span.first, day - 1)) else None
        if self._other_months_share(day, 0):
            return None
        # Exports are seldom cut a day into a month, but months often open with a holiday.
        return day if self._is_missed(Span(month_run(month_of(day)).first, day - 1), 1) else None

    def shortfall(self, span: Span, name: str) -> str:
        """Why the data has only a part of the span, if so."""
        if day := self.early_end(span):
            message = _("The data ends on {day}, so {period} is incomplete.")
        elif day := self.late_start(span):
            message = _("The data starts on {day}, so {period} is incomplete.")
        else:
            return ""
        return message.format(day=date.fromordinal(day), period=name)

    @cached_property
    def _months(self) -> Ints:
        return np.unique(months_of(self.days))

    @cached_property
    def _by_month(self) -> dict[int, Ints]:
        return {month: self.inside(month_run(month)) for month in self._months.tolist()}

    @cached_property
    def _weekday_shares(self) -> Floats:
        """The chance of rows on each day of the week, in the months that have any."""
        every = np.arange(self.days[0], self.days[-1] + 1)
        every = every[np.isin(months_of(every), self._months)]
        with_rows, possible = (np.bincount(each % 7, minlength=7) for each in (self.days, every))
        # Under a week of rows has not come to every weekday.
        shares = np.where(possible > 0, with_rows / np.maximum(possible, 1), 1)
        is_regular = shares.max() >= _OPEN and shares[shares >= _OPEN].mean() >= _REGULAR
        return np.where(is_regular & (shares >= _USUAL), 1, shares)

    def _is_edge(self, day: int, step: int) -> bool:
        """Whether the data breaks off there. A gap with rows soon beyond it is a closure."""
        is_run = len(self.days) >= _MIN_RUN and (np.diff(self.days) == 1).mean() >= 0.5
        if not is_run and (len(self.days) < _MIN_DAYS or not self.are_days):
            return False
        month = month_of(day)
        if month in self.whole_months or month + step in self.whole_months:
            return False
        outermost = self._by_month[month][-1 if step > 0 else 0]
        return day == outermost and month + step not in self._by_month

    def _other_months_share(self, day: int, place: int) -> bool:
        """Whether most other months start (0) or stop (-1) short on that day of the month too."""
        own, number = month_of(day), date.fromordinal(day).day
        others = [
            date.fromordinal(days[place]).day == number
            for month, days in self._by_month.items()
            if month != own and (place == 0 or month_run(month).days > number)
        ]
        return 2 * sum(others) > len(others)

    def _is_missed(self, gap: Span, holidays: int = 0) -> bool:
        """Whether days without rows are unusual, and were no closure in the year next to it."""
        if gap.days < 1 or not self._expects_rows(gap, holidays):
            return False
        return not any(
            month_of(same.first) in self._by_month
            and not len(self.inside(same))
            and self._expects_rows(same, holidays)
            for same in map(gap.months_earlier, (12, -12))
        )

    def _expects_rows(self, gap: Span, holidays: int) -> bool:
        chances = sorted(map(self._chance, range(gap.first, gap.last + 1)), reverse=True)[holidays:]
        return math.prod(1 - x for x in chances) < _RARE

    def _chance(self, day: int) -> float:
        """A shop goes by the day of the week, and a ledger by days such as the 15th or the last."""
        shares, own = self._weekday_shares, month_of(day)
        others = [month for month in self._by_month if month != own]
        if shares.max() < _OPEN and len(others) >= _MIN_OTHER_MONTHS:
            from_start, to_end = day - month_run(own).first, month_run(own).last - day
            if all(month_run(x).first + from_start in self._by_month[x] for x in others):
                return 1
            if all(month_run(x).last - to_end in self._by_month[x] for x in others):
                return 1
        return float(shares[day % 7])
