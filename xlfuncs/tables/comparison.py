"""Whether two periods are alike enough to compare, and what a reader should know about them."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from xlfuncs.cells.columns import TypedColumn
from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.language.messages import _, ngettext
from xlfuncs.language.numbers import number
from xlfuncs.tables.row_index import RowIndex
from xlfuncs.tables.scenarios import PLANS, kind_of
from xlfuncs.tables.selection import Period
from xlfuncs.tables.spans import Span, month_of, month_run, span_name

# Months differ by up to three days, so runs of days may too.
_DAYS_ALIKE = 3
_MAX_REPEATS_TRIED = 20
# Thousands against ones, with room for a plan that was missed by far.
_OTHER_UNIT = 200


class NoteKind(StrEnum):
    EXTENT = "extent"  # the periods cover different lengths of time
    DUPLICATES = "duplicates"  # a period's rows were pasted twice
    SCALE = "scale"  # a plan seems to be in another unit than the actuals
    UNPLANNED = "unplanned"  # a plan has no rows for some members
    INCOMPLETE = "incomplete"
    MISSING = "missing"  # a month inside a period has no rows
    WEEKS = "weeks"
    UNDATED = "undated"
    NEWER = "newer"


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    text: str
    cause: Hashable = None  # shared by notes that say the same of different periods
    brief: str = ""  # for a headline that would mislead without it


@dataclass(frozen=True)
class PeriodComparison:
    base: Period
    current: Period
    notes: list[Note]


def time_notes(
    index: RowIndex, base: Period, current: Period, amount: Floats | None
) -> Iterator[Note]:
    timeline = index.timeline
    yield from _parts(index, base, current)
    if base.span and current.span:
        before, after = base.whole or base.span, current.whole or current.span
        yield from _extent(index, (base, before), (current, after))
    elif not base.span and not current.span and index.is_numbered:
        counts = [int(index.labels_of(side.rows).sum()) for side in (base, current)]
        if counts[0] != counts[1]:
            text = ngettext(
                "{base} has rows for {before} period and {current} for {after}.",
                "{base} has rows for {before} periods and {current} for {after}.",
                counts[0],
                base=base.name,
                current=current.name,
                before=counts[0],
                after=counts[1],
            )
            yield Note(NoteKind.EXTENT, text)
    if amount is not None:
        for plan, actual in ((base, current), (current, base)):
            if plan.is_plan and not actual.is_plan:
                sizes = [float(np.nansum(abs(amount[side.rows]))) for side in (plan, actual)]
                times = sizes[0] / sizes[1] if all(sizes) else 1
                yield from _other_unit(plan, actual, times)
                yield from _unscheduled_plan(index, plan, actual, times)
    yield from _weeks(index, base, current)
    latest = int(timeline.places[:-1][current.labels].max(initial=-1))
    if not timeline.ordered or current.scenario or latest < 0:
        return
    if latest < index.latest:
        text = _("The data has a newer period, {period}.", period=timeline.period[index.latest])
        yield Note(NoteKind.NEWER, text)
    elif latest < index.last_begun:
        yield Note(NoteKind.NEWER, timeline.note[index.last_begun])


def unequal_months(base: Period, current: Period, counts: Sequence[int]) -> Note:
    text = ngettext(
        "{base} has rows for {before} month and {current} for {after}.",
        "{base} has rows for {before} months and {current} for {after}.",
        counts[0],
        base=base.name,
        current=current.name,
        before=counts[0],
        after=counts[1],
    )
    return Note(NoteKind.EXTENT, text)


def unequal_values(base: Period, current: Period, column: str, counts: Sequence[int]) -> Note:
    text = _(
        "Column {column} may hold months. If so, {base} has {before} and {current} has {after}.",
        column=quoted(column),
        base=base.name,
        current=current.name,
        before=counts[0],
        after=counts[1],
    )
    return Note(NoteKind.EXTENT, text)


def nothing_in(period: str, column: str | None, remedy: str) -> TableError:
    problem = _("{period} has nothing in column {column}", period=period, column=quoted(column))
    return TableError(Problem.DETAIL, problem, remedy)


def repeated_rows(index: Ints, amount: Floats, columns: Sequence[TypedColumn], usual: float) -> int:
    """How many of one period's first rows come again at once, as a block or in pairs.

    One row that repeats is an ordinary second sale, unless the `usual` number of rows is one.
    """

    def same(left: Ints, right: Ints) -> bool:
        return bool(np.array_equal(amount[left], amount[right], equal_nan=True)) and all(
            np.array_equal(column.codes[left], column.codes[right])
            and np.array_equal(column.numbers[left], column.numbers[right], equal_nan=True)
            for column in columns
        )

    half = len(index) // 2
    values = amount.take(index[: half + 2])
    if not half or (values[0] == values[1] and same(index[:-1], index[1:])):
        return int(len(index) == 2 and usual == 1)
    if values[0] == values[1] and same(index[::2], index[1::2]):
        return half
    again = (values[2 : half + 1] == values[0]) & (values[3 : half + 2] == values[1])
    for size in (np.flatnonzero(again)[::-1][:_MAX_REPEATS_TRIED] + 2).tolist():
        # A short block among many rows may be one order that was placed twice.
        if (size >= 20 or 4 * size >= len(index)) and same(index[:size], index[size : 2 * size]):
            return int(size)
    return 0


def _extent(index: RowIndex, *sides: tuple[Period, Span]) -> Iterator[Note]:
    (base, before), (current, after) = sides
    if not (before.whole_months and after.whole_months):
        allowed = _DAYS_ALIKE if min(before.days, after.days) >= 28 else 0
        if abs(before.days - after.days) > allowed:
            text = ngettext(
                "{base} has rows for {before} day and {current} for {after}.",
                "{base} has rows for {before} days and {current} for {after}.",
                before.days,
                base=base.name,
                current=current.name,
                before=before.days,
                after=after.days,
            )
            yield Note(NoteKind.EXTENT, text)
        return
    counts = []
    for side, span in sides:
        months, apart = index.months_with_rows(side.scenario), index.months_apart(side.scenario)
        wanted = np.arange(month_of(span.first), month_of(span.last) + 1)
        has_rows = np.isin(wanted, months)
        # A month without sales inside the data's own time still belongs to the period.
        covered = (wanted >= months[0]) & (wanted <= months[-1])
        counts.append(apart * int(has_rows.sum()) if apart > 1 else int(covered.sum()))
        missing = wanted[covered & ~has_rows].tolist()
        if missing and apart == 1:
            month = index.periods.name(month_run(missing[0]))
            text = _("{period} has no rows for {month}.", period=side.name, month=month)
            yield Note(NoteKind.MISSING, text)
    alike = base.scenario == current.scenario or index.months_apart(current.scenario) == 1
    if counts[0] != counts[1] and (alike or counts[0] > counts[1] or before.months > 1):
        yield unequal_months(base, current, counts)


def _other_unit(plan: Period, actual: Period, times: float) -> Iterator[Note]:
    if (ratio := max(times, 1 / times)) > _OTHER_UNIT:
        large, small = (plan, actual) if times > 1 else (actual, plan)
        text = _(
            "{large} is {times} times {small}, as if one were in thousands.",
            large=large.name,
            times=number(ratio),
            small=small.name,
        )
        yield Note(NoteKind.SCALE, text)


def _unscheduled_plan(
    index: RowIndex, plan: Period, actual: Period, times: float
) -> Iterator[Note]:
    """A budget with no dates, or only one, may be for a month or a year. Its size tells which."""
    planned = kind_of(plan.scenario or plan.name) in PLANS
    if not planned or not actual.span or actual.scenario:
        return
    if plan.span and len(index.months_with_rows(plan.scenario)) > 1:
        return
    months = int(np.isin(index.months_with_rows(None), _months_in(actual.span)).sum())
    # Past half a year, a budget for the year is too near the actuals to be told by its size.
    if times > min(2.0, math.sqrt(12 / months) if months < 12 else 2) or (
        not plan.span and (times < 0.5 or 6 < months < 12)
    ):
        text = _(
            "{plan} is not split by month and is {times} times {actual}, so it may cover a "
            "different length of time.",
            plan=plan.name,
            times=number(times, 1),
            actual=actual.name,
        )
        yield Note(NoteKind.EXTENT, text)
    elif not plan.span:
        text = _(
            "{plan} has no dates, and is taken to be {actual}'s.",
            plan=plan.name,
            actual=actual.name,
        )
        yield Note(NoteKind.UNDATED, text)


def _parts(index: RowIndex, base: Period, current: Period) -> Iterator[Note]:
    """A part of a period is like only the same days of another."""
    timeline = index.timeline
    for side, other in ((base, current), (current, base)):
        if side.scenario or not side.span:
            days = other.span if other.span and not other.span.whole_months else None
            if days and not (side.span and index.is_by_day(side.scenario)):
                text = _(
                    "{plan} is not split by day, and the actuals are for {days} only.",
                    plan=side.scenario or side.name,
                    days=span_name(days),
                )
                yield Note(NoteKind.EXTENT, text)
        elif text := timeline.trading.shortfall(side.span, side.name):
            yield Note(NoteKind.EXTENT, text, "end" if side is current else None)
        elif side is current and side.whole:
            text = timeline.trading.shortfall(side.whole, side.name)
            if base.whole:
                text = _("{reason} It is compared with the same days.", reason=text)
            yield Note(NoteKind.INCOMPLETE if base.whole else NoteKind.EXTENT, text, "end")
        elif side.span == timeline.spans[-1] and timeline.note[-1]:
            yield Note(NoteKind.INCOMPLETE, timeline.note[-1], "end")


def _months_in(span: Span) -> Ints:
    return np.arange(month_of(span.first), month_of(span.last) + 1)


def _weeks(index: RowIndex, base: Period, current: Period) -> Iterator[Note]:
    """Weekly rows fall four or five to a month."""
    sides, trading = (base, current), index.timeline.trading
    if base.is_plan or current.is_plan:
        return
    if trading.are_weeks and base.span and current.span:
        before, after = len(trading.inside(base.span)), len(trading.inside(current.span))
    elif not trading.are_days and (weeks := index.periods.weeks) is not None:
        before, after = (int(np.count_nonzero(np.unique(weeks[side.rows]))) for side in sides)
    else:
        return
    if before and after and before != after:
        text = _(
            "{current} has {after} weeks of data and {base} has {before}.",
            current=current.name,
            after=after,
            base=base.name,
            before=before,
        )
        brief = ngettext(
            "with {after} week against {before}",
            "with {after} weeks against {before}",
            after,
            after=after,
            before=before,
        )
        yield Note(NoteKind.WEEKS, text, brief=brief)
