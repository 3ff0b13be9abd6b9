"""How strongly a label suggests a total. No label makes a row one: its numbers must add up."""

import re
from collections.abc import Hashable, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlfuncs.core.arrays import Bools, Ints
from xlfuncs.core.labels import Labels, label_key


class Hint(IntEnum):
    NONE = 0
    POSSIBLE = 1  # All, Overall
    LIKELY = 2  # Total rent, Net sales: these may also be parts
    CERTAIN = 3  # Grand total, Gross profit


_CERTAIN = (
    r"(?:grand |sub-?)?totals?:?|[合总總][计計]|ebitd?a?|ebt|毛利|净利润"
    r"|(?:gross|operating|net) (?:profit|loss)|(?:net|operating) income"
)
_TOTAL = (
    r"(?:.*\W|sub-?|sous-|zwischen|gesamt)?"
    r"(?:totals?|totale|totaal|result|summe|gesamt|ergebnis):?|.*[合总總小][计計]"
    r"|(?:sub-?)?totals?\b.*|(?:sum|suma|summa|soma|somme):?|.*[汇匯彙][总總]"
)
_LIKELY = (
    rf"{_TOTAL}|.*(?:毛利|利润).*"
    r"|.*(?:gross|net|operating|contribution) (?:profit|loss|margin|income|result|sales|revenue).*"
    r"|net other (?:income|expenses?)"
    r"|(?:profit(?! cent)|earnings|ebitd?a?)\b.*|(?:income|loss) (?:before|from operations).*"
)
_POSSIBLE = (
    r"all(?: (?!other|else|remaining)\w+)?|\(all\)"
    r"|overall|combined|consolidated|blended|(?:weighted )?average"
)
_PATTERNS = {
    hint: re.compile(words)
    for hint, words in zip(reversed(Hint), (_CERTAIN, _LIKELY, _POSSIBLE), strict=False)
}
# Every label above has one of these in it.
_STEMS = re.compile(
    "tota|sum|som|result|gesamt|ergebnis|[计計利总總]|ebi?t|profit|loss|income|margin|net |gross "
    "|operating|contribution|earnings|all|combined|consolidated|blended|average"
)
_REMAINDER = re.compile(r"all (?:others?|else|remaining)")
_RATIO = re.compile(r"(?<![\d\s])\s*%|^%|\bpercent|\bper share|\beps\b|率$")
_MAYBE_RATIO = re.compile(r"margin|marge|ratio|rate")


def hints_of(names: Sequence[Hashable]) -> Ints:
    texts = [name if isinstance(name, str) else "" for name in names]
    hints = np.zeros(len(texts), np.intp)
    # One search of all the names rules out most tables at once.
    if not _STEMS.search("\n".join(texts).casefold()):
        return hints
    for index, text in enumerate(each.strip().casefold()[:200] for each in texts):
        if _STEMS.search(text):
            found = (hint for hint, words in _PATTERNS.items() if words.fullmatch(text))
            hints[index] = next(found, Hint.NONE)
    return hints


def standing_out(hints: NDArray[Any]) -> Bools:
    """The rows that count as labelled. A word that every row has singles out none."""
    return np.asarray(hints > (hints.min() if len(hints) > 2 else Hint.NONE))


def named_totals(names: Sequence[Hashable]) -> Bools:
    """The names with a word for a total, which Net sales and Gross profit lack."""
    named = hints_of(names) > Hint.POSSIBLE
    for code in np.flatnonzero(named).tolist():
        named[code] = bool(re.fullmatch(_TOTAL, label_key(names[code])))
    return named


def named_total(labels: Labels) -> Bools:
    """The rows whose label has a word for a total, for a column such as periods or variants."""
    named = named_totals(labels.names)
    return labels.by_row(named) if named.any() else np.zeros(len(labels.codes), bool)


def is_remainder(name: Hashable) -> bool:
    return bool(_REMAINDER.fullmatch(label_key(name)))


def ratio_hint(name: Hashable) -> Hint:
    """Of a line such as GM %. VAT 20% is an amount."""
    text = str(name).casefold()[:200]
    return Hint.CERTAIN if _RATIO.search(text) else Hint(bool(_MAYBE_RATIO.search(text)))
