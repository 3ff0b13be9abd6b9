"""Months written as 2024.9. Excel stores them as numbers, in which 2024.10 becomes 2024.1."""

import re
from collections.abc import Callable

import numpy as np

from xlfuncs.core.arrays import Ints, unique_inverse
from xlfuncs.core.errors import InputError
from xlfuncs.core.labels import BLANK, Labels, label_text

_DOTTED = re.compile(r"((?:19|20)\d\d)\.(0?[1-9]|1[0-2])")
_JANUARY, _FEBRUARY, _SEPTEMBER, _OCTOBER = 1, 2, 9, 10


def with_dotted_months(labels: Labels, position: Callable[[int], str]) -> Labels:
    """Labelled as 2024-10. Where all have one digit they may be quarters, and are left alone."""
    years, parts = [], []
    for name in labels.names:
        if not (match := _DOTTED.fullmatch(label_text(name))):
            return labels
        years.append(int(match[1]))
        parts.append(match[2])
    rows = np.flatnonzero(labels.codes != BLANK)
    is_padded = any(part.startswith("0") for part in parts)
    numbers = [_OCTOBER if is_padded and part == "1" else int(part) for part in parts]
    # As in 202409.
    months = (100 * np.array(years, np.intp) + np.array(numbers, np.intp))[labels.codes[rows]]
    if "1" in parts and not is_padded and "10" not in parts:
        months = _with_octobers(months, lambda at: position(int(rows[at])))
    if not is_padded and not (months % 100 >= _OCTOBER).any():
        return labels
    found, places = unique_inverse(months)
    codes = labels.codes.copy()
    codes[rows] = places
    return Labels(codes, [f"{month // 100}-{month % 100:02}" for month in found.tolist()])


def _with_octobers(months: Ints, position: Callable[[int], str]) -> Ints:
    """Only the order of the rows tells them apart: January leads to February, and October follows
    September or leads to November."""
    starts = np.flatnonzero(np.diff(months, prepend=0))
    runs = months[starts]
    before, after = np.append(0, runs[:-1]), np.append(runs[1:], 0)
    if np.sign(np.diff(runs)).sum() < 0:
        before, after = after, before
    resolved = runs.copy()
    for year in np.unique(runs[runs % 100 == _JANUARY] // 100 * 100).tolist():
        if not ((runs >= year + _SEPTEMBER) & (runs < year + 100)).any():
            continue
        own, follows_september = runs == year + _JANUARY, before == year + _SEPTEMBER
        january = own & (after == year + _FEBRUARY)
        leads_to_november = (before == 0) & (after == year + _OCTOBER + 1)
        october = own & ~january & (follows_september | leads_to_november)
        unclear = own & ~january & ~october
        if october.any():
            # One account's October may run on into the next account's January.
            unclear |= january & follows_september
            # Rows that were sorted as numbers have 2024.11 between 2024.1 and 2024.2.
            if year + _FEBRUARY in runs and not january.any():
                unclear = own
        elif (runs > year + _OCTOBER).any():
            unclear = own
        if unclear.any():
            raise InputError(
                f"{position(int(starts[unclear.argmax()]))} holds {year // 100}.1, which may be "
                f"January or October; write the months as {year // 100}-01 and {year // 100}-10."
            )
        resolved[october] = year + _OCTOBER
    return np.repeat(resolved, np.diff(starts, append=len(months)))
