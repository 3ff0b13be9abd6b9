"""Many texts read as numbers at once, just as `parse_number` reads each of them.

A CSV file may have as many different amounts as rows, but they come in few shapes, such as
($9,999.99). One reading of each shape gives its sign and its unit, and the digits do the rest.
"""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.number_text import NumberText, parse_number
from xlfuncs.core.arrays import Bools, Floats
from xlfuncs.core.labels import factorize

_NINES = bytes.maketrans(b"12345678", b"99999999")


class NumberTexts(NamedTuple):
    """What each text means under each decimal mark, with NaN where it is no number."""

    point: Floats
    comma: Floats
    dash: Bools
    units: list[str]  # all that occur


def parse_numbers(texts: Sequence[str]) -> NumberTexts:
    if not texts:
        return NumberTexts(np.zeros(0), np.zeros(0), np.zeros(0, bool), [])
    joined = "\0".join(texts).encode(errors="surrogatepass")
    if joined.count(0) >= len(texts):
        return parse_numbers([text.replace("\0", "?") for text in texts])
    # A zero in front stays, since 0,123 cannot be a number of thousands.
    nines = joined.translate(_NINES).replace(b"90", b"99")
    places, shapes = factorize(nines.split(b"\0"))
    read = [parse_number(shape.decode(errors="surrogatepass")) for shape in shapes]

    def values(reading: Callable[[NumberText], float | None], mark: bytes) -> Floats:
        meant = list(map(reading, read))
        signs = np.fromiter(map(_sign, meant, _digits(b"\0".join(shapes), mark)), float)[places]
        plain = abs(signs) == 1
        if plain.any():
            digits = compress(_digits(joined, mark), plain.tolist())
            signs[plain] *= np.fromiter(map(float, digits), float)
        rest = np.flatnonzero(~plain & ~np.isnan(signs)).tolist()
        signs[rest] = [reading(parse_number(texts[place])) for place in rest]
        return signs

    dashes = np.array([each.dash for each in read])[places]
    units = sorted({each.unit for each in read} - {""})
    point, comma = values(attrgetter("point"), b"."), values(attrgetter("comma"), b",")
    return NumberTexts(point, comma, dashes, units)


def _digits(joined: bytes, mark: bytes) -> list[bytes]:
    """Each text's digits alone, with a point for the decimal mark."""
    others = bytes(range(256)).translate(None, b"\x000123456789" + mark)
    return joined.translate(bytes.maketrans(mark, b"."), others).split(b"\0")


def _sign(meant: float | None, digits: bytes) -> float:
    """NaN for no number, and 0 for one that is more than its digits, as 5% and 1E+3 are."""
    if meant is None:
        return math.nan
    if digits.replace(b".", b"", 1).isdigit() and float(digits) == abs(meant):
        return math.copysign(1, meant)
    return 0
