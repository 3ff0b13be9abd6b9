"""A long column of ids, read only to be counted, with no step in Python for each distinct id."""

import re
from typing import Any, cast

import numpy as np

from xlfuncs.cells.columns import NUMBER, TypedColumn
from xlfuncs.cells.ranges import Range
from xlfuncs.core.arrays import unique_inverse
from xlfuncs.core.labels import BLANK, Labels

_PADDED = re.compile(r"\0[\s\0]|\s\0")
# What databases and data frames write for a missing value. NA may be North America.
NULLS = {
    spell(word)
    for word in ("null", "(null)", "<null>", "\\N", "None", "NaN", "n/a", "#n/a", "(blank)", "-")
    for spell in (str, str.lower, str.upper, str.title)
}
_MISSING = {*NULLS, None, ""}
_BATCH = 2048


def without_nulls(ids: Labels) -> Labels:
    """With a blank for each id such as NULL, which would pass for one very busy customer."""
    return _blanked(ids, [ids.names.index(word) for word in NULLS.intersection(ids.names)])


def counted_ids(column: Range) -> Labels:
    """Codes that match as those of `column.labels(exact=True)` do, and without nulls.

    The names may be left blank.
    """
    cells = TypedColumn.of(column.cells)
    found = _numbers(cells) if cells.has_numbers else _texts(cells)
    return found or without_nulls(column.labels(exact=True))


def _numbers(cells: TypedColumn) -> Labels | None:
    """None if there are texts too, as 1001 and "1001" are one id."""
    if any(cell is not None for cell in cells.used):
        return None
    numeric = cells.codes == NUMBER
    distinct, places = unique_inverse(cells.numbers[numeric])
    codes = np.full(len(cells), BLANK)
    codes[numeric] = places
    return Labels(codes, [None] * len(distinct))


def _texts(cells: TypedColumn) -> Labels | None:
    """None unless every id is text with no space around it, so that no two spellings are one id."""
    names, missing = cast(list[Any], cells.distinct), []
    # In batches, each id is fetched from memory once for both tests.
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        if not _MISSING.isdisjoint(batch):
            missing += [code for code, name in enumerate(batch, start) if name in _MISSING]
            batch = [name for name in batch if name not in _MISSING]
        try:
            joined = "\0".join(batch)
        except TypeError:
            return None
        if batch and _has_padding(f"\0{joined}\0"):
            return None
    return _blanked(Labels(cells.codes, names), missing)


def _blanked(ids: Labels, codes: list[int]) -> Labels:
    if not codes:
        return ids
    return Labels(np.where(np.isin(ids.codes, codes), BLANK, ids.codes), ids.names)


def _has_padding(ids: str) -> bool:
    """Whether any of the ids, each between NULs, is empty or has a space around it."""
    if not ids.isascii():
        return bool(_PADDED.search(ids))
    is_gap = np.frombuffer(ids.encode(), np.uint8) <= ord(" ")
    return bool((is_gap[1:] & is_gap[:-1]).any() and _PADDED.search(ids))
