"""How the lines of a statement add up to its net profit, found from the amounts themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from xlfuncs.core.arrays import Floats, Ints
from xlfuncs.tables.ledger.account_types import AccountType, is_of_which, type_by_name
from xlfuncs.tables.ledger.own_profit import rounding_of
from xlfuncs.tables.totals.words import Hint, hints_of

_MAX_FREE_SIGNS = 13
# Only the first of several "of which" lines says so.
_MAX_UNMARKED, _MAX_OPTIONAL = 2, 4


@dataclass(frozen=True)
class Sum:
    """A line of the statement. An account has no parts."""

    line: int
    parts: Sequence[tuple[int, "Sum"]] = ()  # each after its sign
    misfits: int = 0  # the periods in which they do not add up to it

    @property
    def is_plain(self) -> bool:
        return all(sign > 0 and part.is_plain for sign, part in self.parts)


class StatementSums:
    """`values` has a row for each line, the profit last, and a column for each period."""

    def __init__(self, labels: Sequence[str], values: Floats, any_optional: bool = False) -> None:
        """With `any_optional`, a line may be a part of the one above it without saying so."""
        self._labels, self._values, self._rounding = labels, values, rounding_of(values)
        self._lines = [at for at, x in enumerate(labels) if values[at].any() and not is_of_which(x)]
        marked = [at for at, label in enumerate(labels) if is_of_which(label)]
        self._optional = {at + step + 1 for at in marked for step in range(_MAX_UNMARKED)}
        if any_optional:
            self._optional |= {
                at for above, at in pairwise(self._lines) if self._is_minor(at, above)
            }

    def _is_minor(self, line: int, above: int) -> bool:
        return bool(abs(self._values[line]).sum() < abs(self._values[above]).sum())

    def profit(self) -> Sum | None:
        """None if the lines do not add up to it."""
        # A line of any name may add up others by chance, so those with telling names come first.
        readings = map(self._profit, (False, True))
        return next((each for each in readings if each and not self._subtracts_sales(each)), None)

    def _subtracts_sales(self, total: Sum, sign: int = 1) -> bool:
        """A subtotal that passes for an account can cancel its parts, if those are subtracted."""
        if total.parts:
            return any(self._subtracts_sales(part, sign * own) for own, part in total.parts)
        if total.line != self._lines[0]:
            return False
        is_income = type_by_name(self._labels[total.line]) is AccountType.INCOME
        return bool(is_income and sign * self._values[total.line].sum() < 0)

    def _profit(self, by_any_name: bool) -> Sum | None:
        is_named = hints_of(self._labels) >= Hint.LIKELY
        *lines, last = self._lines
        open_sums: list[Sum] = []
        while lines:
            line = lines.pop(0)
            label, found = self._labels[line].casefold(), None
            if "total" in label or "总" in label:
                found = self._best(line, open_sums, lines)
            elif is_named[line] or label.startswith("net "):
                # Gross sales also equal the returns and the net sales below them.
                found = self._best(line, open_sums, [])
            elif by_any_name:
                best = self._best(line, open_sums, [])
                found = best if best and not best[2].misfits else None
            above, below, total = found or (0, 0, Sum(line))
            open_sums[len(open_sums) - above :] = [total]
            del lines[:below]
        return self._added_up(last, open_sums, signed=True) if open_sums else None

    def _best(
        self, line: int, above: Sequence[Sum], below: Sequence[int]
    ) -> tuple[int, int, Sum] | None:
        """The total that fits in most periods, after how many lines above and below it it takes."""
        best = None
        for over, under, signed in _runs(len(above), len(below)):
            parts = above[len(above) - over :] if over else list(map(Sum, below[:under]))
            total = self._added_up(line, parts, signed)
            if total and not total.misfits:
                return over, under, total
            if total and (not best or total.misfits < best[2].misfits):
                best = over, under, total
        return best

    def _added_up(self, line: int, parts: Sequence[Sum], signed: bool) -> Sum | None:
        """It must hold in most periods: in early years a statement may have had another form."""
        signs = self._signs(parts, signed)
        gaps = np.abs(signs @ self._values[[part.line for part in parts]] - self._values[line])
        misfits = (gaps > self._rounding * (len(parts) + 1.001) / 2).sum(axis=1)
        best = int(np.lexsort((gaps.sum(axis=1), misfits))[0])
        if 2 * misfits[best] >= np.count_nonzero(self._values[line]):
            return None
        signed_parts = zip(signs[best].tolist(), parts, strict=True)
        return Sum(line, [each for each in signed_parts if each[0]], int(misfits[best]))

    def _signs(self, parts: Sequence[Sum], signed: bool) -> Ints:
        """A row for each way to add them up. A 0 leaves a part out."""
        count = len(parts)
        if not signed:
            signs = np.ones((1, count), int)
        elif count <= _MAX_FREE_SIGNS:
            signs = 1 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
        else:  # income first, and then costs
            signs = 2 * np.tri(count, dtype=int) - 1
        optional = [at for at, x in enumerate(parts) if x.line in self._optional and not x.parts]
        for at in optional[:_MAX_OPTIONAL]:
            signs = np.vstack([signs, signs * (np.arange(count) != at)])
        return signs


def _runs(above: int, below: int) -> Iterator[tuple[int, int, bool]]:
    """The lines to take above or below, and whether some may be subtracted, the simplest first."""
    yield from ((count, 0, False) for count in range(1, above + 1))
    yield from ((count, 0, True) for count in range(1, above + 1))
    yield from ((0, count, False) for count in range(1, below + 1))
