"""Colours and lines as DrawingML. Most are the theme's, so that they follow a template."""

from functools import lru_cache
from typing import Any, NamedTuple

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from xlfuncs.model.blocks import Tone
from xlfuncs.sheets import style

NO_FILL = "<a:noFill/>"


class Color(NamedTuple):
    name: str  # of one of the theme's colours, or "#RRGGBB"
    opacity: float = 1
    lighter: float = 0

    @property
    def xml(self) -> str:
        changes = ""
        if self.lighter:
            changes += f'<a:lumMod val="{_share(1 - self.lighter)}"/>'
            changes += f'<a:lumOff val="{_share(self.lighter)}"/>'
        if self.opacity < 1:
            changes += f'<a:alpha val="{_share(self.opacity)}"/>'
        tag = "srgbClr" if self.name.startswith("#") else "schemeClr"
        return f'<a:{tag} val="{self.name.lstrip("#")}">{changes}</a:{tag}>'

    @property
    def wash(self) -> "Color":
        """As a background for text, on a light slide or a dark one."""
        return self._replace(opacity=0.09)


INK, PAPER = Color("tx1"), Color("bg1")
MUTED, RULE = Color("tx1", lighter=0.3), Color(style.RULE)
GOOD, BAD, PRIOR = Color(style.GREEN), Color(style.RED), Color(style.PRIOR)
TONES: dict[Tone, Color] = {"good": GOOD, "bad": BAD, "caution": Color(style.AMBER)}


def tone_of(effect: float) -> Tone:
    return "good" if effect > 0 else "bad" if effect < 0 else "neutral"


def effect_color(change: float, sign: int = 1) -> Color | None:
    """`sign` is -1 where a rise is unfavourable, and 0 where that is not known."""
    good, bad = map(Color, style.effect_colors(sign > 0))
    return {"good": good, "bad": bad}.get(tone_of(sign * change))


@lru_cache
def fill(color: Color | None) -> str:
    return f"<a:solidFill>{color.xml}</a:solidFill>" if color else NO_FILL


@lru_cache
def line(color: Color | None, width: float = 0.75, dash: str = "solid", tag: str = "ln") -> str:
    return f'<a:{tag} w="{Pt(width)}">{fill(color)}<a:prstDash val="{dash}"/></a:{tag}>'


def elements(xml: str) -> list[Any]:
    return list(parse_xml(f"<all {nsdecls('a', 'c', 'p')}>{xml}</all>"))


def _share(share: float) -> int:
    return round(share * 100_000)
