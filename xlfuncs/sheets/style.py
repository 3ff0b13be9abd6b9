"""The one look of every workbook: colours, number formats and cell styles."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

from xlfuncs.language.messages import N_, _
from xlfuncs.language.numbers import fixed_digits

Style: TypeAlias = dict[str, object]

NAVY = "#1F3A5F"
BLUE = "#2F6DB5"
GREEN = "#2E7D5B"
RED = "#B93A32"
AMBER = "#C77F0A"
PURPLE = "#7A5AA6"
GREY = "#5F6B7A"
SILVER = "#A9B4C2"
RULE = "#D9DEE5"
INK = "#1E2530"
ACTUAL = NAVY
PRIOR = SILVER
COMMENT = BLUE  # the analyst's own words
# Green and red are kept for favourable and unfavourable.
PALETTE = (NAVY, AMBER, BLUE, PURPLE, SILVER, GREY)

# A format that aligns to the left and lets a formula work, as Excel's own "@" would not.
TEXT = "text"
GENERAL = "General"
WORD = "General;-General"  # anything as it is, aligned with the numbers
WHOLE = "#,##0"
AMOUNT = "#,##0.00"
PERCENT = "0.0%"
POINTS = "0.00%"  # a difference of rates; no format multiplies by 100 without showing the sign
ENTERED = "0.00##%"  # a typed rate, which rounding would misquote
P_VALUE = '[<0.001]"< 0.001";0.000'
BAR = ";;;"  # the cell shows a bar and no number
# Translators: The font of the workbooks. It should come with Office.
FONT = N_("Calibri")
# Whether red and green mean up and down, as they do in China, and not bad and good.
RED_IS_A_RISE: ContextVar[bool] = ContextVar("RED_IS_A_RISE", default=False)


@contextmanager
def red_as_a_rise(is_on: bool) -> Iterator[None]:
    before = RED_IS_A_RISE.set(is_on)
    try:
        yield
    finally:
        RED_IS_A_RISE.reset(before)


def effect_colors(higher_is_better: bool = True) -> tuple[str, str]:
    """Of a favourable change, and of an unfavourable one."""
    return (RED, GREEN) if RED_IS_A_RISE.get() and higher_is_better else (GREEN, RED)


def bars_header() -> str:
    """Over the bars of variances, whose colours and sides it explains."""
    return _("fall | rise") if RED_IS_A_RISE.get() else _("worse | better")


def decimals(digits: int) -> str:
    return f"#,##0.{'0' * digits}" if digits else WHOLE


def scaled(scale: int, digits: int = 0) -> str:
    """Shows an amount in units of a power of ten, while the cell keeps the whole number."""
    thousands = "," * (str(scale).count("0") // 3)
    if places := fixed_digits(scale):
        return f'0"."{"0" * places}{thousands}'
    return decimals(digits) + thousands


def percent(digits: int) -> str:
    return f"0.{'0' * digits}%" if digits else "0%"


def signed(number_format: str) -> str:
    return f"+{number_format};-{number_format};{number_format}"


def formatted(number_format: str) -> Style:
    if number_format == TEXT:
        return {"align": "left", "indent": 1}
    if number_format == BAR:
        return {"num_format": BAR}
    if number_format == GENERAL:
        return {"align": "right", "indent": 1}
    # A margin in the format, as LibreOffice drops a right indent from some cells of a row.
    sections = number_format.split(";")
    padded = [f"{each}_)" if each else "" for each in (*sections, "@")[:4]]
    return {"num_format": ";".join(padded), "align": "right"}


BASE: Style = {"font_size": 11, "font_color": INK, "valign": "vcenter"}
TITLE: Style = {"font_size": 18, "bold": True, "font_color": NAVY}
MUTED: Style = {"font_color": GREY}
HEADING: Style = {"font_size": 12, "bold": True, "font_color": NAVY, "bottom": 2}
HEADING |= {"bottom_color": NAVY}
HEADER: Style = {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "text_wrap": True}
RULED: Style = {"bottom": 1, "bottom_color": RULE}
TOTAL: Style = {"bold": True, "top": 1, "top_color": NAVY}
INPUT: Style = {"font_color": "#0000C8", "bg_color": "#FFF9E0", "border": 1}
INPUT |= {"border_color": "#E6DDB5"}
HINT: Style = MUTED | {"font_size": 10, "align": "left", "indent": 1}
WRAPPED: Style = {"text_wrap": True, "shrink": False}
PARAGRAPH: Style = {"text_wrap": True, "align": "left", "indent": 1}
NOTE: Style = PARAGRAPH | MUTED | {"font_size": 10}
CALLOUT: Style = PARAGRAPH | {"left": 5, "left_color": NAVY, "bg_color": "#EAF0F8"}
CONCLUSION: Style = CALLOUT | {"font_size": 12}
PITFALL: Style = CALLOUT | {"font_size": 10, "left_color": AMBER, "bg_color": "#FBEFE2"}
TILE: Style = {"align": "center", "indent": 0, "bg_color": "#F3F5F8"}
TILE |= {"left": 5, "right": 5, "left_color": "#FFFFFF", "right_color": "#FFFFFF"}

GOOD: Style = {"font_color": "#1B5E40", "bg_color": "#E3F3EA"}
BAD: Style = {"font_color": "#8F251E", "bg_color": "#FBE6E4"}
CAUTION: Style = {"font_color": "#7A4B00", "bg_color": "#FBEFE2"}
TONES = {"good": GOOD, "bad": BAD, "caution": CAUTION}
