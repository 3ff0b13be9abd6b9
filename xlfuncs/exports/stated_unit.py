"""A unit with a scale, where a file states one: "in thousands", "£000" or "单位：万元".

Unnoticed, 46,001 of 万元 would be abbreviated once more, and reported as 4.6万.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from xlfuncs.cells.number_text import CURRENCY, normalized
from xlfuncs.tables.table import TEXT_FORMAT, Table

_IN_WORDS = r"(?i:thousand|million|billion|lakh|crore)s?"
_UNITS = (
    r"(?:人民币)?[十百]?[千万萬亿億](?:[美港欧日]?元|円)|(?<=\()[十百]?[千万亿](?=\))",
    rf"(?:{CURRENCY} ?(?:in )?)?{_IN_WORDS}(?: of [\w. ]+| {CURRENCY}|(?= ?(?:[,;)\]]|$)))",
    rf"{CURRENCY} ?['’]?000s?|['’]000s?|(?<=\()000s?(?=\))",
    rf"{CURRENCY} ?(?:[kKmM]|mm|MM|mn|bn)|(?:[kKmMT]|(?:Tsd|Mio|Mrd)\.? ?){CURRENCY}",
)
# After a number it is a part of an amount, as in "over 5 million". M-1 and m/m speak of months.
_BEFORE, _AFTER = r"(?<![A-Za-z\d一二两三四五六七八九十百千])(?<!\d )", r"(?![A-Za-z\d]|-\d|/m\b)"
_UNIT = rf"{_BEFORE}(?:{'|'.join(_UNITS)}){_AFTER}"
# Such a formula may convert the unit that its column names.
_TIMES_A_NUMBER = re.compile(r"[*/]\s*\d|\d\s*\*")
_MAX_LABELS = 1000


def stated_unit(titles: Iterable[str], rows: Table, amounts: Sequence[str]) -> str:
    """From the headings of the `amounts`, else from most labels of a column, else from a title."""
    if any(map(_TIMES_A_NUMBER.search, amounts)):
        return ""
    texts = (each.cells for each in rows.columns if each.format == TEXT_FORMAT)
    in_labels = (_in_most(each.used) for each in texts if len(each.distinct) <= _MAX_LABELS)
    found = chain([_in_headings(amounts)], in_labels, map(_unit_in, titles))
    return next(filter(None, found), "")


def _in_headings(amounts: Sequence[str]) -> str:
    """Of several columns, the one in thousands may be that of the visitors. It is then named."""
    for heading in amounts:
        if unit := _unit_in(heading):
            return unit if len(amounts) == 1 or re.search(CURRENCY, unit) else f"{unit}: {heading}"
    return ""


def _in_most(labels: Sequence[object]) -> str:
    units = Counter(_unit_in(each) for each in labels if isinstance(each, str))
    return next((unit for unit, count in units.items() if 2 * count > units.total()), "")


def _unit_in(text: str) -> str:
    found = re.search(_UNIT, normalized(text[:200]).replace("_", " "))
    return found[0].strip(" .") if found else ""
