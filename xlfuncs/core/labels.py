"""Columns of labels as integer codes, matched as a pivot table matches them."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from xlfuncs.core.arrays import Bools, Ints
from xlfuncs.language.messages import _

BLANK = -1
_Value = TypeVar("_Value", bound=Hashable)
_Entry = TypeVar("_Entry", bound=np.generic)
_TRUTH_KEYS = {"true": "1", "false": "0"}
# A no-break space, and the full-width letters and digits that Chinese input methods type.
_PLAIN = {0xA0: 0x20} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
# Generated ids are long, have both cases, and keep changing between letters and digits.
_CASE_SENSITIVE_ID = re.compile(
    r"(?=.*[a-z])(?=.*[A-Z])(?=(?:.*?(?:\d(?=[a-zA-Z])|[a-zA-Z](?=\d))){4})[a-zA-Z\d_]{11,40}"
)


def label_text(label: Hashable) -> str:
    """The label as its cell shows it: 1001.0 is "1001", and a blank is ""."""
    if isinstance(label, bool):
        return str(label).upper()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return "" if label is None else str(label).strip()


def blank_label() -> str:
    """What the rows with no label are listed under, as in a pivot table."""
    return _("(blank)")


def label_key(label: Hashable) -> str:
    """Two labels are the same if their keys are: case and surrounding spaces do not count."""
    return label_keys([label])[0]


def label_keys(labels: Iterable[Hashable]) -> list[str]:
    texts = [label.strip() if type(label) is str else label_text(label) for label in labels]
    if not "".join(texts).isascii():
        # Spellings that look alike are alike, such as an accent as its own character.
        texts = [unicodedata.normalize("NFC", text).translate(_PLAIN) for text in texts]
    keys = list(map(str.casefold, texts))
    return list(map(_TRUTH_KEYS.get, keys, keys))


@dataclass(frozen=True)
class Labels:
    """Row i has the label `names[codes[i]]`, or none where its code is BLANK.

    Names are in order of first appearance, spelled as they first appear. Case does not count,
    except in generated ids such as 001A0000006Vm9r, and with `exact`, which is for user ids.
    """

    codes: Ints
    names: list[Hashable]

    @classmethod
    def of(cls, labels: "Iterable[Hashable] | Self", exact: bool = False) -> Self:
        if isinstance(labels, Labels):
            return labels
        return cls.merged(*factorize(labels), exact)

    @classmethod
    def merged(cls, codes: Ints, spellings: list[Hashable], exact: bool = False) -> Self:
        """From a code for each distinct spelling."""
        if set(map(type, spellings)) <= {int, float}:
            return cls(codes, spellings)
        # Only the distinct spellings are normalized, which keeps a million rows quick.
        keys = ["", *(map(label_text, spellings) if exact else label_keys(spellings))]
        if len(set(keys)) < len(keys):
            keys[1:] = map(_id_or_key, spellings, keys[1:])
            merged = factorize(keys)[0][1:] + BLANK
            codes = merged[codes]
            found, first = np.unique(merged, return_index=True)
            spellings = [spellings[index] for index in first[found != BLANK].tolist()]
        return cls(codes, [name.strip() if isinstance(name, str) else name for name in spellings])

    @cached_property
    def filled(self) -> Bools:
        """The rows that have a label."""
        return np.asarray(self.codes != BLANK)

    @cached_property
    def keys(self) -> list[str]:
        return label_keys(self.names)

    def by_row(self, values: NDArray[_Entry], blank: float = 0) -> NDArray[_Entry]:
        """From a value for each label, that of each row."""
        return np.append(values, np.array(blank, values.dtype)).take(self.codes)

    def counts(self, rows: Bools) -> Ints:
        """How many of these rows have each label. The last entry, at BLANK, is for the blanks."""
        if 2 * np.count_nonzero(rows) > len(rows):
            return self._all_counts - self.counts(~rows)
        return self._counted(self.codes.compress(rows))

    def names_in(self, rows: Bools) -> list[Hashable]:
        return [self.names[code] for code in np.flatnonzero(self.counts(rows)[:BLANK]).tolist()]

    def code_of(self, label: Hashable) -> int | None:
        key = label_key(label)
        return self.keys.index(key) if key in self.keys else None

    @cached_property
    def _all_counts(self) -> Ints:
        return self._counted(self.codes)

    def _counted(self, codes: Ints) -> Ints:
        counts = np.zeros(len(self.names) + 1, np.intp)
        np.add.at(counts, codes, 1)
        return counts


def _id_or_key(label: Hashable, key: str) -> str:
    is_id = 10 < len(key) <= 40 and _CASE_SENSITIVE_ID.fullmatch(label_text(label))
    return label_text(label) if is_id else key


def factorize(values: Iterable[_Value]) -> tuple[Ints, list[_Value]]:
    """Each value's place among the distinct values, and those values."""
    seen: defaultdict[_Value, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(seen.__getitem__, values), np.intp), list(seen)
