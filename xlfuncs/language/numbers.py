"""How numbers are shown, in sentences and in cells."""

import math
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from xlfuncs.language.messages import LANGUAGE, N_, _, pgettext

THOUSAND, MILLION, BILLION = 10**3, 10**6, 10**9
# Translators: The powers of ten that large amounts are counted in. The messages on k and
# thousands, m and millions, and bn and billions stand for these three, whatever they are.
_POWERS = N_("3 6 9")
_ABBREVIATED = (N_("{number}k"), N_("{number}m"), N_("{number}bn"))
_SCALE_NOTES = (
    ("", N_("Amounts in {currency}.")),
    (N_("Amounts in thousands."), N_("Amounts in {currency} thousands.")),
    (N_("Amounts in millions."), N_("Amounts in {currency} millions.")),
    (N_("Amounts in billions."), N_("Amounts in {currency} billions.")),
)
# A sentence with no table beside it writes smaller amounts in full.
_ABBREVIATED_FROM = 100_000
MAX_DIGITS = 8
# As in 万元, $000, EUR millions, €m, kUSD, TEUR and GBPm.
_SCALE_IN_UNIT = re.compile(
    r"[百千万萬亿億]|000|\b[kKmMT][A-Z]{3}\b|\b[A-Z]{3}([kKmM]|mm|MM|mn|bn)\b"
    r"|(?i:\b((thousand|million|billion|lakh|crore)s?|k|m|mm|mn|bn|tsd|mio|mrd)\b)"
)


class Style(StrEnum):
    PLAIN = "plain"  # the page names the scale once
    ABBREVIATED = "abbreviated"  # each number names its scale, as in 2.35m
    PERCENT = "percent"
    POINTS = "points"  # a difference of two rates
    P_VALUE = "p_value"


@dataclass(frozen=True)
class NumberFormat:
    digits: int = 0
    scale: int = 1
    style: Style = Style.PLAIN
    signed: bool = False
    brief: bool = False

    @property
    def factor(self) -> float:
        """What a value is multiplied by before it is rounded."""
        return 100 if self.style in (Style.PERCENT, Style.POINTS) else 1 / self.scale

    @property
    def resolution(self) -> float:
        """What one step of the last digit is worth."""
        return float(10**-self.digits / self.factor)

    @property
    def change(self) -> "NumberFormat":
        """The format for the difference of two values in this one."""
        style = Style.POINTS if self.style is Style.PERCENT else self.style
        return replace(self, style=style, signed=True)

    @property
    def in_table(self) -> "NumberFormat":
        """A column has no room for a long word for points."""
        return replace(self, brief=True)

    @property
    def pattern(self) -> str:
        """What stands around the digits, which are its field {number}."""
        match self.style:
            case Style.ABBREVIATED:
                return _of_scales(_ABBREVIATED[scales().index(self.scale)])
            case Style.PERCENT:
                return "{number}%"
            case Style.POINTS:
                return pgettext("table", "{number} pp") if self.brief else _("{number} pp")
        return "{number}"

    def text(self, value: float) -> str:
        """With a true minus sign, as a line may break after a hyphen. A zero has no sign."""
        size = abs(value) / self.scale if self.scale > 1 else abs(value) * self.factor
        digits = f"{size:,.{self.digits}f}"
        sign = ""
        if not is_zero(digits):
            sign = "−" if value < 0 else "+" if self.signed else ""
        return sign + self.pattern.format(number=localized(digits))


WHOLE = NumberFormat()
P_VALUE = NumberFormat(3, style=Style.P_VALUE)
# The formats of a table of amounts, each after the size that it suits up to. None shows more than
# the six digits that a page's columns hold. Saved packs know them by their order.
AMOUNT_FORMATS = {
    1e2: NumberFormat(2),
    1e5: NumberFormat(0),
    1e7: NumberFormat(1, THOUSAND),
    1e9: NumberFormat(0, THOUSAND),
    1e11: NumberFormat(1, MILLION),
    1e12: NumberFormat(0, MILLION),
    math.inf: NumberFormat(1, BILLION),
}


def scales() -> list[int]:
    """Thousands, millions and billions, or the three that the language counts in."""
    return [10 ** int(power) for power in _of_scales(_POWERS).split()]


def _of_scales(message: str) -> str:
    language = LANGUAGE.get()
    return (language.scales or language.translations).gettext(message)


def fixed_digits(scale: int) -> int:
    """A cell's format divides only by thousands. For 万 it sets a point before the last digit.

    >>> fixed_digits(10**4), fixed_digits(10**8), fixed_digits(MILLION)
    (1, 2, 0)
    """
    return round(math.log10(scale)) % 3


def amount_formats() -> dict[float, NumberFormat]:
    """`AMOUNT_FORMATS`, in the scales of the language."""
    small, middle, large = scales()
    if (small, middle, large) == (THOUSAND, MILLION, BILLION):
        return AMOUNT_FORMATS
    first, second, third = (NumberFormat(fixed_digits(x) or 1, x) for x in (small, middle, large))
    limits = (each.resolution * MILLION for each in (first, second))
    unscaled = {1e2: NumberFormat(2), 1e6: WHOLE}
    return {**unscaled, **dict(zip(limits, (first, second), strict=True)), math.inf: third}


def amount_format(largest: float) -> NumberFormat:
    """For a table, under a `scale_note`."""
    return next(each for limit, each in amount_formats().items() if largest < limit)


def percent_format(digits: int = 1, signed: bool = False) -> NumberFormat:
    return NumberFormat(digits, style=Style.PERCENT, signed=signed)


def standalone_format(size: float, least_scale: int = 1) -> NumberFormat:
    """For a number that must show its own scale, with three to six digits."""
    if least_scale == 1 and size < MILLION:
        if size >= 100:
            return WHOLE
        zeros = -math.floor(math.log10(size)) if size else -1
        return NumberFormat(min(3 + zeros, MAX_DIGITS))
    # 999,990 would round to 1,000.0k.
    scale = max(each for each in scales() if max(size, least_scale) >= 0.99995 * each)
    digits = 2 if size / scale < 9.995 and scale > max(least_scale, THOUSAND) else 1
    return NumberFormat(fixed_digits(scale) or digits, scale, Style.ABBREVIATED)


def names_a_scale(unit: str) -> bool:
    """
    >>> names_a_scale("万元"), names_a_scale("kEUR"), names_a_scale("MXN")
    (True, True, False)
    """
    return bool(_SCALE_IN_UNIT.search(unit))


def scale_note(shown: NumberFormat, currency: str = "") -> str:
    plain, with_currency = _SCALE_NOTES[[1, *scales()].index(shown.scale)]
    message = with_currency if currency else plain
    return message and _of_scales(message).format(currency=currency)


def amount(value: float, signed: bool = False, table: NumberFormat | None = None) -> str:
    """An amount in a sentence. Beside a `table` it is no more precise than that.

    >>> amount(283_829.32), amount(-1_119_000), amount(1360, signed=True), amount(999_990)
    ('283.8k', '−1.12m', '+1,360', '1.00m')
    >>> amount(430, table=NumberFormat(1, THOUSAND)), amount(12.5, table=NumberFormat(2))
    ('0.4k', '12.50')
    """
    small = scales()[0]
    least_scale = table.scale if table else small if abs(value) >= _ABBREVIATED_FROM else 1
    if THOUSAND < small <= abs(value):  # 万 is written as soon as it is reached
        least_scale = max(least_scale, small)
    shown = standalone_format(abs(value), least_scale)
    if shown.scale == 1:
        digits = min(shown.digits, table.digits) if table else shown.digits
        is_whole = float(round(value, digits)).is_integer()
        shown = NumberFormat(0 if is_whole else digits)
    return replace(shown, signed=signed).text(value)


def number(value: float, digits: int = 0, signed: bool = False) -> str:
    return NumberFormat(digits, signed=signed).text(value)


def percent(share: float, digits: int = 1, signed: bool = False) -> str:
    return percent_format(digits, signed).text(share)


def significant(value: float, digits: int, signed: bool = False) -> str:
    """Up to so many significant digits, with no zeros at the end and no exponent.

    >>> significant(0.012345, 2), significant(1234.5, 7), significant(95.0, 4)
    ('0.012', '1,234.5', '95')
    """
    places = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    rounded = round(value, places)
    while places > 0 and round(rounded, places - 1) == rounded:
        places -= 1
    return number(rounded, max(places, 0), signed)


def p_value(value: float, digits: int = 3) -> str:
    least = 10**-digits
    if value < least:
        return _("p < {value}", value=number(least, digits))
    return _("p = {value}", value=number(value, digits))


def is_zero(printed: str) -> bool:
    return not set(printed) & set("123456789")


def localized(digits: str) -> str:
    """From English separators to Excel's, or else to the language's."""
    language = LANGUAGE.get()
    decimal, thousands = language.separators or _separators(language.locale)
    return digits.translate({ord("."): decimal, ord(","): thousands})


def separators_in(sample: str) -> tuple[str, str] | None:
    """From 1234.5 as Excel writes it with one decimal.

    >>> separators_in("1.234,5"), separators_in("1234.5"), separators_in("")
    ((',', '.'), ('.', ''), None)
    """
    found = re.fullmatch(r"1(\D?)234(\D)5", sample)
    return (found[2], found[1]) if found else None


@cache
def _separators(locale: str) -> tuple[str, str]:
    # Imported late, as most formulas never write a number.
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return get_decimal_symbol(locale), get_group_symbol(locale)
