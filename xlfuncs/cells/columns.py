"""A range held as typed columns, which is how a host hands over many cells without listing them.

Both classes are ordinary sequences, so any code can read them. The readers of numbers and labels
take the arrays as they are.
"""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from operator import is_, itemgetter
from typing import Self, overload

import numpy as np

from xlfuncs.cells.values import Cell
from xlfuncs.core.arrays import Bools, Floats, Ints, unique_inverse
from xlfuncs.core.labels import Labels, factorize

# The code of a cell that has its value in `numbers`.
NUMBER = -1
_BATCH_ROWS = 2**14


class ColumnBuilder:
    """Makes a typed column of its cells, all at once or a batch at a time."""

    def __init__(self) -> None:
        self._known: defaultdict[Cell, int] = defaultdict(count().__next__)
        self._codes = [np.zeros(0, np.intp)]
        self._numbers: dict[int, Floats] = {}  # of each batch that has any, by its first row
        self._height = 0

    def add(self, cells: Sequence[Cell]) -> None:
        types = set(map(type, cells))
        if types == {float}:
            numbers = np.array(cells)
            self._append(np.where(np.isnan(numbers), self._known[None], NUMBER), numbers)
        elif types.isdisjoint((float, int)):
            self.add_without_numbers(cells)
        else:
            # Numbers are set apart first, since a dictionary takes 1 and TRUE for one value.
            objects = np.fromiter(cells, object, len(cells))
            kinds = np.fromiter(map(type, cells), object, len(cells))
            numeric = np.equal(kinds, np.array(float)) | np.equal(kinds, np.array(int))
            numbers, codes = np.zeros(len(cells)), np.full(len(cells), NUMBER)
            numbers[numeric] = objects[numeric]
            codes[~numeric] = self._codes_of(objects[~numeric].tolist())
            self._append(codes, numbers)

    def add_without_numbers(self, cells: Sequence[Cell]) -> None:
        self._append(self._codes_of(cells))

    def finished(self) -> "TypedColumn":
        numbers = np.zeros(self._height)
        for start, batch in self._numbers.items():
            numbers[start : start + len(batch)] = batch
        return TypedColumn(numbers, np.concatenate(self._codes), list(self._known))

    def _append(self, codes: Ints, numbers: Floats | None = None) -> None:
        self._codes.append(codes)
        if numbers is not None:
            self._numbers[self._height] = numbers
        self._height += len(codes)

    def _codes_of(self, cells: Sequence[Cell]) -> Ints:
        known = self._known
        # A third quicker than np.fromiter over the lookups, and these are most of reading a file.
        codes = itemgetter(*cells)(known) if len(cells) > 1 else [known[cell] for cell in cells]
        return np.frombuffer(struct.pack(f"{len(cells)}n", *codes), np.intp)


@dataclass(frozen=True, eq=False)
class TypedColumn(Sequence[Cell]):
    """Cell i is `numbers[i]` where `codes[i]` is NUMBER, and `distinct[codes[i]]` elsewhere."""

    numbers: Floats
    codes: Ints
    distinct: Sequence[Cell]

    @staticmethod
    def of(cells: Sequence[Cell]) -> "TypedColumn":
        if isinstance(cells, TypedColumn):
            return cells
        builder = ColumnBuilder()
        builder.add(cells)
        return builder.finished()

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Self:
        """With a blank for each NaN."""
        return cls(numbers, np.where(np.isnan(numbers), 0, NUMBER), [None])

    @classmethod
    def filled(cls, cell: Cell, height: int) -> "TypedColumn":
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

    def replaced(self, convert: Callable[[Cell], Cell]) -> "TypedColumn":
        """With each cell that is not a number converted, once for each distinct one."""
        converted = list(map(convert, self.used))
        if all(map(is_, converted, self.used)):
            return self
        places = np.zeros(len(self.distinct) + 1, np.intp)
        places[self.used_codes] = np.arange(len(self.used_codes))
        new = self.of([*converted, None])[places[self.codes]]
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
        numbers = np.zeros(len(codes))
        if self.has_numbers:
            numbers[len(top) :] = self.numbers
        return type(self)(numbers, codes, [*self.distinct, *top])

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
    def used_codes(self) -> Ints:
        """A slice keeps all of `distinct`, so this lists the places in it that still occur."""
        used = np.zeros(len(self.distinct) + 1, bool)
        if self.codes.max(initial=NUMBER) != NUMBER:
            used[self.codes] = True
        return np.flatnonzero(used[:NUMBER])

    @cached_property
    def used(self) -> list[Cell]:
        """The different cells that occur, other than numbers."""
        distinct = self.distinct
        return [distinct[code] for code in self.used_codes.tolist()]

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
        return Labels.merged(codes, [cells.distinct[code] for code in order])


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
