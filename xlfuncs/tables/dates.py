"""The days that a cell stands for: a date however it is spelled, a month, a quarter or a year."""

import re
from collections import ChainMap
from collections.abc import Hashable, Iterable, Iterator
from datetime import date, datetime
from functools import cache, partial
from typing import Literal, TypeAlias

from xlfuncs.cells.values import DATES_FROM_1904, epoch
from xlfuncs.tables.spans import Span, months_span

DateOrder: TypeAlias = Literal["dmy", "mdy"]

# Other numbers are years, period numbers or codes. These serials run from 1965 to 2119.
FIRST_SERIAL, LAST_SERIAL = 24_000, 80_000
_ENGLISH = "january february march april may june july august september october november december"
# German, Spanish, French, Italian, Portuguese and Dutch, with other spellings after a slash.
_EUROPEAN = (
    "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
)
_CHINESE_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_CHINESE = {numeral: number for number, numeral in enumerate(_CHINESE_NUMERALS, 1)}


def _month_numbers(names: str) -> dict[str, int]:
    """By each name and its abbreviations. Jui could be juin or juillet."""
    return {
        spelling: number
        for number, spellings in enumerate(names.split(), 1)
        for name in spellings.split("/")
        for spelling in (name, name[:3], name[:4])
        if spelling != "jui"
    }


# These are months even alone, as a heading. Out or Julio is one only with a year, or among others.
PLAIN_MONTHS = _month_numbers(_ENGLISH) | {
    f"{spelling}{suffix}": number
    for numeral, number in _CHINESE.items()
    for spelling in (numeral, number, f"{number:02}")
    for suffix in ("月", "月份")
}
MONTHS = dict(ChainMap(PLAIN_MONTHS, *map(_month_numbers, _EUROPEAN)))
# Chinese interim statements, and how many months from January each covers.
_INTERIM = {"一季报": 3, "中报": 6, "半年报": 6, "三季报": 9}

_YEAR, _NAME, _GAP = r"(?P<y>(?:19|20|21)\d\d)", r"(?P<m>[a-zà-ÿ]{3,10})\.?", r"[-/._ ]"
_SHORT_YEAR, _DAY = r"(?P<y>\d{4}|\d\d)", r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_WORD = r"[^\W\d]{3,12}\.?"
_SPELLINGS = (
    rf"{_YEAR}(?:{_GAP}|年)(?P<m>\d\d?)(?:{_GAP}|月)(?P<d>\d\d?)日?",
    rf"{_YEAR}(?:[-/_年m]|-m)(?P<m>\d\d?)月?",
    rf"{_YEAR}\.?(?P<m>\d\d)",
    rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
    rf"{_YEAR}年? ?(?P<m>\w\w?月份?)",
    rf"{_YEAR}年?(?:度|年报)?",
    rf"{_YEAR}年? ?第?(?P<q>[1-4一二三四])季度?",
    rf"{_YEAR}年?{_GAP}?q(?P<q>[1-4])",
    rf"q(?P<q>[1-4]){_GAP}?{_YEAR}",
    r"q(?P<q>[1-4])(?:[- ]| ?')(?P<y>\d\d)",
    rf"(?P<q>[1-4])q(?:[- ]| ?')?{_SHORT_YEAR}",
    rf"(?P<m>\d\d?){_GAP}{_YEAR}",
    rf"{_NAME},?{_GAP}?{_YEAR}",
    rf"{_NAME}(?:-| ?')(?P<y>\d\d)",
    rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
    rf"{_DAY}\.?{_GAP}?{_NAME},?{_GAP}?{_SHORT_YEAR}",
    rf"{_NAME}{_GAP}{_DAY},?{_GAP}{_SHORT_YEAR}",
)
_INTERIM_STATEMENT = rf"{_YEAR}年? ?(?P<kind>{'|'.join(_INTERIM)})"
_DAY_AND_MONTH = rf"(\d\d?)({_GAP})(\d\d?)\2{_SHORT_YEAR}"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:星期|周)[一二三四五六日天])"
_WEEKDAY_OR_TIME = (
    rf"^{_WEEKDAY},? |(?<=[\d日]),? ?[(（]?{_WEEKDAY}[)）]?(?= |$)"
    r"|(?:t|,? (?:[上下]午 ?)?)\d\d?:\d\d.*"
)
_TIME = re.compile(r"[ T]\d\d?:\d\d.*")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
SECONDS_A_DAY = 86_400


def serial_epoch() -> int:
    return epoch(DATES_FROM_1904.get()).toordinal()


def stored_day(cell: Hashable) -> int | None:
    """The day of a cell that holds a real date, as opposed to text."""
    if isinstance(cell, date):
        return cell.toordinal()
    if isinstance(cell, float | int) and FIRST_SERIAL <= cell < LAST_SERIAL:
        return int(cell) + serial_epoch()
    return None


def span_of(cell: Hashable, order: DateOrder | None = None) -> Span | None:
    """None if the cell is no date. 01/02/2024 is one only with its `order`."""
    if day := stored_day(cell):
        return Span(day, day)
    if isinstance(cell, float | int):
        return _spelled(f"{cell:.0f}") if cell >= 1900 and cell % 1 == 0 else None
    if not isinstance(cell, str):
        return None
    text = date_part(cell)
    if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        return span_of(float(text))
    if parts := re.fullmatch(_DAY_AND_MONTH, text):
        order = order or date_order([text])
        day_text, month = (parts[1], parts[3]) if order == "dmy" else (parts[3], parts[1])
        return _span(y=parts["y"], m=month, d=day_text) if order else None
    return _spelled(text)


def split_range(text: str) -> list[str]:
    """The two ends of "2024-01 to 2024-03", or the one period."""
    return re.split(r" to |\.\.", text, maxsplit=1, flags=re.IGNORECASE)


def date_part(text: str) -> str:
    return re.sub(_WEEKDAY_OR_TIME, "", " ".join(text[:60].casefold().split()))


def date_parts(texts: Iterable[str]) -> Iterator[str]:
    """Time stamps can all differ, so each is set to midnight, and each day is read once."""
    return map(cache(date_part), map(partial(_TIME.sub, " 0:00"), texts))


def time_of_day(cell: Hashable) -> float:
    """As a part of a day; 0 for a cell with no time."""
    if isinstance(cell, float):
        return cell % 1
    if not (isinstance(cell, str | datetime) and (found := _CLOCK.search(str(cell)))):
        return 0
    hours, minutes, seconds, half = found.groups()
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    return (3600 * hour + 60 * int(minutes) + float(seconds or 0)) / SECONDS_A_DAY


def has_day_and_month(cell: Hashable) -> bool:
    """Whether it is text such as 01/02/2024, which countries read in different orders."""
    return isinstance(cell, str) and bool(re.fullmatch(_DAY_AND_MONTH, date_part(cell)))


def looks_like_date(cell: Hashable) -> bool:
    pattern = rf"(?:\d{{1,4}}{_GAP}\d\d?|\d\d?\.?{_GAP}{_WORD}){_GAP}\d{{1,4}}"
    return isinstance(cell, str) and bool(re.fullmatch(pattern, date_part(cell)))


def looks_like_month(cell: Hashable) -> bool:
    """A word and a year, in any language."""
    pattern = rf"{_WORD}{_GAP}{_SHORT_YEAR}"
    return isinstance(cell, str) and bool(re.fullmatch(pattern, cell))


def is_interim(text: str) -> bool:
    """Whether it names a statement for the year so far, such as 2019年三季报."""
    return bool(re.fullmatch(_INTERIM_STATEMENT, date_part(text)))


def lacks_year(text: str) -> bool:
    """Whether it is a day such as Oct 11 or Sat, 11 Oct."""
    return any(
        (match := re.fullmatch(spelling, date_part(text))) and match["m"] in MONTHS
        for spelling in (rf"{_NAME}{_GAP}{_DAY}", rf"{_DAY}\.?{_GAP}?{_NAME}")
    )


def date_order(texts: Iterable[str]) -> DateOrder | None:
    """The order that these dates prove: by a day above 12, or by dots, which put the day first."""
    found = [parts for text in texts if (parts := re.fullmatch(_DAY_AND_MONTH, date_part(text)))]
    day_first = any(int(parts[1]) > 12 for parts in found)
    month_first = any(int(parts[3]) > 12 for parts in found)
    if day_first or month_first:
        return None if day_first and month_first else "dmy" if day_first else "mdy"
    certain = all(parts[2] == "." or int(parts[1]) == int(parts[3]) for parts in found)
    return "dmy" if certain else None


def _spelled(text: str) -> Span | None:
    if text.endswith("报") and (interim := re.fullmatch(_INTERIM_STATEMENT, text)):
        return months_span(int(interim["y"]), 1, _INTERIM[interim["kind"]])
    match = next(filter(None, (re.fullmatch(spelling, text) for spelling in _SPELLINGS)), None)
    return _span(**match.groupdict()) if match else None


def _span(y: str, m: str | None = None, d: str | None = None, q: str | None = None) -> Span | None:
    # Two-digit years turn where strptime turns them.
    year = int(y) if len(y) == 4 else int(y) + (2000 if int(y) < 69 else 1900)
    try:
        if q:
            return months_span(year, 3 * (_CHINESE.get(q) or int(q)) - 2, 3)
        if m is None:
            return months_span(year, 1, 12)
        month = MONTHS.get(m) or int(m)
        if not 1 <= month <= 12:
            return None
        if d is None:
            return months_span(year, month)
        day = date(year, month, int(d)).toordinal()
    except ValueError:
        return None
    return Span(day, day)
