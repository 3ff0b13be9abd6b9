"""The labels that groups are shown under."""

from collections.abc import Hashable

import numpy as np

from xlfuncs.core.arrays import unique_inverse
from xlfuncs.core.labels import BLANK, Labels, blank_label, label_text


def paired(left: Labels, right: Labels) -> Labels:
    """A label such as "North / Kettle" for each pair that occurs."""
    width = len(right.names) + 1
    keys = (left.codes.astype(np.int64) + 1) * width + right.codes + 1
    found, codes = unique_inverse(keys)
    if found[0] == 0:
        found, codes = found[1:], codes + BLANK
    firsts, seconds = ([blank_label(), *map(label_text, side.names)] for side in (left, right))
    pairs = (divmod(pair, width) for pair in found.tolist())
    return Labels(codes, [f"{firsts[first]} / {seconds[second]}" for first, second in pairs])


def under_names(labels: Labels, names: Labels) -> Labels:
    last = np.full(len(labels.names), BLANK)
    named = (labels.codes != BLANK) & (names.codes != BLANK)
    last[labels.codes[named]] = names.codes[named]
    shared = np.bincount(last + 1)[last + 1] > 1
    shown: list[Hashable] = []
    for code, at, clash in zip(labels.names, last.tolist(), shared.tolist(), strict=True):
        if at == BLANK:
            shown.append(code)
        else:
            shown.append(
                f"{names.names[at]} ({label_text(code)})" if clash else str(names.names[at])
            )
    return Labels(labels.codes, shown)
