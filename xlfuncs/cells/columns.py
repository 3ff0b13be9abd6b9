"""A range held as typed columns, which is how a host hands over many cells without listing them.

Both classes are ordinary sequences, so any code can read them. The readers of numbers and labels
take the arrays as they are.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Self, overload

import numpy as np

from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.labels import Labels, factorize

# The code of a cell that has its value in `numbers`.
NUMBER = -1
_BATCH_ROWS = 2**14


class CellCoder:
    """Gives a column's cells their numbers and codes, all at once or a batch at a time."""

    def __init__(self) -> None:
        self._codes: defaultdict[Cell, int] = defaultdict(count().__next__)

    @property
    def distinct(self) -> list[Cell]:
        return list(self._codes)

    def coded(self, cells: Sequence[Cell]) -> tuple[Floats, Ints]:
        types = set(map(type, cells))
        if types == {float}:
            numbers = np.array(cells)
            return numbers, np.where(np.isnan(numbers), self._codes[None], NUMBER)
        numbers = np.zeros(len(cells))
        if types.isdisjoint((float, int)):
            return numbers, self._codes_of(cells)
        # Numbers are set apart first, since a dictionary takes 1 and TRUE for one value.
        objects = np.fromiter(cells, object, len(cells))
        kinds = np.fromiter(map(type, cells), object, len(cells))
        numeric = np.equal(kinds, np.array(float)) | np.equal(kinds, np.array(int))
        codes = np.full(len(cells), NUMBER)
        numbers[numeric] = objects[numeric]
        codes[~numeric] = self._codes_of(objects[~numeric].tolist())
        return numbers, codes

    def _codes_of(self, cells: Sequence[Cell]) -> Ints:
        return np.fromiter(map(self._codes.__getitem__, cells), np.intp, len(cells))


@dataclass(frozen=True, eq=False)
class TypedColumn(Sequence[Cell]):
    """Cell i is `numbers[i]` where `codes[i]` is NUMBER, and `distinct[codes[i]]` elsewhere."""

    numbers: Floats
    codes: Ints
    distinct: Sequence[Cell]

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Self:
        if isinstance(cells, cls):
            return cells
        coder = CellCoder()
        return cls(*coder.coded(cells), coder.distinct)

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Self:
        """With a blank for each NaN."""
        return cls(numbers, np.where(np.isnan(numbers), 0, NUMBER), [None])

    @classmethod
    def filled(cls, cell: Cell, height: int) -> Self:
        return cls.of([cell])[np.zeros(height, np.intp)]

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The parts, one under another."""
        merged, distinct = factorize(chain.from_iterable(part.distinct for part in parts))
        ends = np.cumsum([len(part.distinct) for part in parts])
        codes = [
            np.append(renumbered, NUMBER)[part.codes]
            for part, renumbered in zip(parts, np.split(merged, ends[:-1]), strict=True)
        ]
        numbers = np.concatenate([part.numbers for part in parts])
        return cls(numbers, np.concatenate(codes), distinct)

    def replaced(self, convert: Callable[[Cell], Cell]) -> Self:
        """With each cell that is not a number converted, once for each distinct one."""
        places = np.zeros(len(self.distinct) + 1, np.intp)
        places[self.used_codes] = np.arange(len(self.used_codes))
        new = self.of([*map(convert, self.used), None])[places[self.codes]]
        if not self.has_numbers:
            return new
        numeric = self.codes == NUMBER
        numbers = np.where(numeric, self.numbers, new.numbers)
        return type(self)(numbers, np.where(numeric, NUMBER, new.codes), new.distinct)

    def where(self, test: Callable[[Cell], bool]) -> Bools:
        """Which cells pass the test. No number does."""
        passes = np.zeros(len(self.distinct) + 1, bool)
        passes[self.used_codes] = list(map(test, self.used))
        return passes.take(self.codes)

    def headed(self, top: Sequence[Cell]) -> Self:
        """With these cells above it, none of them a number."""
        codes = np.append(len(self.distinct) + np.arange(len(top)), self.codes)
        return type(self)(
            np.append(np.zeros(len(top)), self.numbers), codes, [*self.distinct, *top]
        )

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Cell]:
        if len(self) < len(self.distinct):
            return map(self.__getitem__, range(len(self)))
        cells = np.fromiter([*self.distinct, None], object)[self.codes]
        numeric = self.codes == NUMBER
        cells[numeric] = self.numbers[numeric]
        listed: list[Cell] = cells.tolist()
        return iter(listed)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice | Ints) -> Self: ...
    def __getitem__(self, index: int | slice | Ints) -> Cell | Self:
        if isinstance(index, slice | np.ndarray):
            return type(self)(self.numbers[index], self.codes[index], self.distinct)
        code = self.codes[index]
        return float(self.numbers[index]) if code == NUMBER else self.distinct[code]

    @cached_property
    def used_codes(self) -> list[int]:
        """A slice keeps all of `distinct`, so this lists the places in it that still occur."""
        if self.codes.max(initial=NUMBER) == NUMBER:
            return []
        used = np.zeros(len(self.distinct) + 1, bool)
        used[self.codes] = True
        found: list[int] = np.flatnonzero(used[:NUMBER]).tolist()
        return found

    @property
    def used(self) -> list[Cell]:
        """The different cells that occur, other than numbers."""
        return list(map(self.distinct.__getitem__, self.used_codes))

    @cached_property
    def has_numbers(self) -> bool:
        return bool(self.codes.min(initial=0) == NUMBER)

    def with_numbers_coded(self) -> Self:
        """With each different number in `distinct` too, as labels need."""
        if not self.has_numbers:
            return self
        numeric = self.codes == NUMBER
        values, places = unique_inverse(self.numbers[numeric])
        codes = self.codes.copy()
        codes[numeric] = places + len(self.distinct)
        return type(self)(self.numbers, codes, [*self.distinct, *values.tolist()])

    @cached_property
    def labels(self) -> Labels:
        cells = self.with_numbers_coded()
        codes, order = _by_first_row(cells.codes, len(cells.distinct))
        return Labels.merged(codes, list(map(cells.distinct.__getitem__, order)))


def _by_first_row(codes: Ints, size: int) -> tuple[Ints, list[int]]:
    """The codes renumbered in the order of their first rows, and the old code of each new one."""
    renumbered, new_codes = np.empty_like(codes), np.full(size, -1)
    first_row = np.full(size, len(codes))
    order: list[int] = []
    # Few batches bring a new code, and the others need only be looked up.
    for start in range(0, len(codes), _BATCH_ROWS):
        old, new = (each[start : start + _BATCH_ROWS] for each in (codes, renumbered))
        if new_codes.take(old, out=new, mode="clip").min() < 0:
            rows = np.flatnonzero(new < 0)
            unseen = old[rows]
            np.minimum.at(first_row, unseen, rows)
            found = unseen[first_row[unseen] == rows]
            new_codes[found] = len(order) + np.arange(len(found))
            new[rows] = new_codes[unseen]
            order += found.tolist()
    return renumbered, order


@dataclass(frozen=True, eq=False)
class TypedColumns(Sequence[Sequence[Cell]]):
    """A range's rows, held as columns of one length."""

    columns: Sequence[TypedColumn]

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        return zip(*self.columns, strict=True)

    @overload
    def __getitem__(self, index: int) -> list[Cell]: ...
    @overload
    def __getitem__(self, index: slice | Ints) -> Self: ...
    def __getitem__(self, index: int | slice | Ints) -> list[Cell] | Self:
        if isinstance(index, slice | np.ndarray):
            return type(self)([column[index] for column in self.columns])
        return [column[index] for column in self.columns]
