"""What the slides take from a presentation: its layouts, the room on them, and its main colour."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.util import Pt

from xlfuncs.core.errors import InputError
from xlfuncs.render.slides.measure import Ruler
from xlfuncs.render.slides.paint import INK, Color

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
FOOTERS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BODIES = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
# Lengths are in the points of a slide that is at least this large, and scaled to the real one.
_WIDTH, _HEIGHT = 720, 540
_LEAST_BODY = 480, 240
_MARGIN = 36
_MAIN_COLORS = ("accent1", "tx2", "accent2", "accent3", "accent4", "accent5", "accent6")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def below(self, height: float) -> "Box":
        """What is left under so much of its top."""
        return Box(self.left, self.top + height, self.width, self.height - height)


class Layout(NamedTuple):
    """One of the template's layouts, with what every slide asks of it."""

    source: Any
    title: Box
    title_size: float
    footers: Sequence[tuple[Any, Box]]  # the footer and the slide number, each with its place


@dataclass(frozen=True)
class Design:
    presentation: Any
    cover: Layout  # of the first slide
    layout: Layout  # of the others
    unit: float  # the file's units in one of our points
    body: Box
    main: Color  # of actuals and headings
    ruler: Ruler


def design_of(presentation: Any) -> Design:
    unit = min(presentation.slide_width / _WIDTH, presentation.slide_height / _HEIGHT)
    slide = Box(0, 0, presentation.slide_width / unit, presentation.slide_height / unit)
    layouts = [
        layout
        for master in presentation.slide_masters
        for layout in master.slide_layouts
        if placeholders(layout, TITLES)
    ]
    for layout in sorted(layouts, key=_plainness):
        body = _body(layout, slide, unit)
        if body.width >= _LEAST_BODY[0] and body.height >= _LEAST_BODY[1]:
            break
    else:
        raise InputError(
            "The template has no layout with a title at the top and room below it; add a Title "
            "Only layout under View, Slide Master."
        )
    covers = [each for each in layouts if each.element.get("type") == "title"]
    covers += [each for each in layouts if placeholders(each, (PP_PLACEHOLDER.SUBTITLE,))]
    cover = covers[0] if covers else layout
    theme: Any = parse_xml(theme_of(layout.slide_master).blob)
    font = theme.find(f".//{qn('a:minorFont')}/{qn('a:latin')}").get("typeface")
    main = _main_color(theme, layout.slide_master.element.find(qn("p:clrMap")))
    return Design(
        presentation, _layout(cover, unit), _layout(layout, unit), unit, body, main, Ruler(font)
    )


def placeholders(owner: Any, kinds: tuple[PP_PLACEHOLDER, ...]) -> list[Any]:
    """Those of these kinds that have a place on the slide."""
    return [x for x in owner.placeholders if x.placeholder_format.type in kinds and x.width]


def box_of(shape: Any, unit: float) -> Box:
    return Box(shape.left / unit, shape.top / unit, shape.width / unit, shape.height / unit)


def theme_of(master: Any) -> Any:
    return master.part.part_related_by(RELATIONSHIP_TYPE.THEME)


def _layout(source: Any, unit: float) -> Layout:
    usual = source.slide_master.element.xpath("//p:titleStyle/a:lvl1pPr/a:defRPr/@sz") or [4400]
    size = _inherited(source, TITLES, "a:lstStyle/a:lvl1pPr/a:defRPr/@sz", int(usual[0]))
    kinds = PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER
    footers = [(x, box_of(x, unit)) for kind in kinds for x in placeholders(source, (kind,))[:1]]
    title = box_of(placeholders(source, TITLES)[0], unit)
    return Layout(source, title, Pt(size / 100) / unit, footers)


def _plainness(layout: Any) -> tuple[bool, int]:
    """Title Only comes first, and then the layout with the fewest other placeholders."""
    others = [x for x in layout.placeholders if x.placeholder_format.type not in FOOTERS]
    return layout.element.get("type") != "titleOnly", len(others)


def _body(layout: Any, slide: Box, unit: float) -> Box:
    """Where the template puts its own text, clear of the title, the footers and any logo."""
    master, title = layout.slide_master, box_of(placeholders(layout, TITLES)[0], unit)
    areas = [box_of(each, unit) for each in placeholders(master, _BODIES)]
    usual = Box(title.left, 0, slide.width - 2 * title.left, slide.height - _MARGIN)
    area = areas[0] if areas else usual
    top, bottom = title.bottom, area.bottom
    artwork = [x for x in (*master.shapes, *layout.shapes) if not x.is_placeholder and x.width]
    for shape in *artwork, *placeholders(layout, FOOTERS):
        box = box_of(shape, unit)
        if box.left < area.right and box.right > area.left:
            if box.top > slide.height * 3 / 4:
                bottom = min(bottom, box.top)
            elif box.bottom < slide.height / 3:
                top = max(top, box.bottom)
    # Text in the title starts after its margin, and the body lines up with that.
    margin = _inherited(layout, TITLES, "a:bodyPr/@lIns", 91440) / unit
    return Box(area.left + margin, top + 2, area.width - 2 * margin, bottom - top - 2)


def _inherited(layout: Any, kinds: tuple[PP_PLACEHOLDER, ...], path: str, otherwise: int) -> int:
    """A number from the text settings of a layout's placeholder, or else of its master's."""
    shapes = [*placeholders(layout, kinds), *placeholders(layout.slide_master, kinds)]
    found = [value for shape in shapes for value in shape.element.xpath(f"p:txBody/{path}")]
    return int(found[0]) if found else otherwise


def _main_color(theme: Any, names: Any) -> Color:
    """The theme's first colour that stands out, and cannot be taken for red or green."""

    def hue_lightness_saturation(name: str) -> tuple[float, float, float]:
        color = theme.find(f".//{qn('a:clrScheme')}/{qn(f'a:{names.get(name)}')}")[0]
        code = color.get("lastClr", "000000") if color.tag == qn("a:sysClr") else color.get("val")
        return colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(code)))

    paper = hue_lightness_saturation("bg1")[1]
    for name in _MAIN_COLORS:
        hue, lightness, saturation = hue_lightness_saturation(name)
        is_blue_to_purple_or_grey = 0.5 <= hue <= 0.85 or saturation < 0.12
        if is_blue_to_purple_or_grey and abs(lightness - paper) > 0.42:
            return Color(name)
    return INK
