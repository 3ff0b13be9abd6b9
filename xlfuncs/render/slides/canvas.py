"""One slide, and the texts and shapes that go on it."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, NamedTuple, TypeAlias
from xml.sax.saxutils import escape

from pptx.enum.shapes import MSO_CONNECTOR
from pptx.oxml.ns import qn
from pptx.util import Pt

from xlfuncs.language.messages import LANGUAGE
from xlfuncs.render.slides import paint
from xlfuncs.render.slides.design import Box, Design, Layout
from xlfuncs.render.slides.measure import LINE_SPACING
from xlfuncs.render.slides.paint import INK, Color

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_FONTS = '<a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/>'  # the theme's
_POINT = Pt(1)
_LEAST_TITLE = 14
# The shapes that we write ourselves are numbered apart from those of python-pptx.
_FIRST_OWN_ID = 10_000

ShapeKind: TypeAlias = Literal["rect", "ellipse", "leftArrow", "rightArrow"]


class Text(NamedTuple):
    text: str
    size: float
    color: Color = INK
    bold: bool = False
    italic: bool = False
    align: str = "l"  # or "ctr" or "r"

    def saying(self, text: str) -> "Text":
        """Other words in the same type."""
        return self if text == self.text else self._replace(text=text)


class Shape(NamedTuple):
    box: Box
    color: Color
    kind: ShapeKind = "rect"


@dataclass(frozen=True)
class Piece:
    """A block, or as much of one as goes on a slide."""

    height: float  # the least that it needs
    draw: Callable[["Canvas", Box], None]
    stretch: float = 0  # how much more it can use
    heading: str = ""
    finding: str = ""  # the title, in place of the heading, of a slide that it starts
    is_continued: bool = False


def printable(text: str) -> str:
    return _NOT_IN_XML.sub("", text)


class Canvas:
    def __init__(self, design: Design, layout: Layout) -> None:
        self.design, self.layout = design, layout
        self.slide = design.presentation.slides.add_slide(layout.source)
        self.shapes = self.slide.shapes
        self.shapes.turbo_add_enabled = True  # or each new id takes a search of the whole slide
        self._own_ids = count(_FIRST_OWN_ID)
        self.language = LANGUAGE.get().locale.replace("_", "-")

    def emu(self, *lengths: float) -> list[int]:
        return [round(each * self.design.unit) for each in lengths]

    def font_size(self, size: float) -> int:
        """In hundredths of a point, to the half point below."""
        return 50 * int(2 * size * self.design.unit / _POINT)

    def title(self, text: str, largest: float) -> None:
        """In the template's own type, made smaller if the text needs that."""
        box, own_size, height = self.layout.title, self.layout.title_size, self.design.ruler.height
        size = min(own_size, largest)
        while size > _LEAST_TITLE and height(text, box.width - 15, size, True) > box.height - 7:
            size -= 1
        self.fill_placeholder(self.shapes.title, text, None if size == own_size else size)

    def fill_placeholder(self, shape: Any, text: str, size: float | None = None) -> None:
        shape.text_frame.text = printable(text)
        for run in shape.element.xpath(".//a:r"):
            run.get_or_add_rPr().set("lang", self.language)
            if size:
                run.rPr.set("sz", str(self.font_size(size)))

    def footer(self, text: str) -> None:
        """The layout's footer and slide number. A footer with the company's own words stays."""
        for source, box in self.layout.footers:
            copy = deepcopy(source.element)
            copy.nvSpPr.cNvPr.set("id", str(next(self._own_ids)))
            # LibreOffice loses the look of a footer that has no place of its own.
            copy.spPr[:] = paint.elements(f"<a:xfrm>{self._place(box)}</a:xfrm>")
            self.shapes.element.append(copy)
            if not source.text_frame.text:
                self.fill_placeholder(self.shapes[-1], text)

    def drop_empty_placeholders(self) -> None:
        for shape in list(self.slide.placeholders):
            if not (shape.has_text_frame and shape.text_frame.text):
                shape.element.getparent().remove(shape.element)

    def paragraph(self, runs: Sequence[Text], right_tab: float = 0) -> str:
        """With exact spacing, so that no font makes its lines higher than they were measured."""
        spacing = round(self.font_size(max(run.size for run in runs)) * LINE_SPACING)
        settings = f'<a:lnSpc><a:spcPts val="{spacing}"/></a:lnSpc>'
        if right_tab:
            settings += f'<a:tabLst><a:tab pos="{self.emu(right_tab)[0]}" algn="r"/></a:tabLst>'
        content = "".join(
            f"<a:r>{self.font(run, 'rPr')}<a:t>{escape(printable(run.text))}</a:t></a:r>"
            for run in runs
            if run.text
        )
        content = content or self.font(runs[-1], "endParaRPr")
        return f'<a:p><a:pPr algn="{runs[0].align}">{settings}</a:pPr>{content}</a:p>'

    def paragraphs(self, *texts: Text) -> str:
        return "".join(
            self.paragraph([text.saying(line)])
            for text in texts
            for line in text.text.splitlines() or [""]
        )

    def font(self, text: Text, tag: str) -> str:
        face = f'sz="{self.font_size(text.size)}" b="{text.bold:d}" i="{text.italic:d}"'
        return f'<a:{tag} lang="{self.language}" {face}>{paint.fill(text.color)}{_FONTS}</a:{tag}>'

    def write(self, box: Box, paragraphs: str, fill: Color | None = None, margin: float = 0) -> Any:
        """A text box. Text on a fill is centred from top to bottom."""
        shape = self.shapes.add_textbox(*self.emu(*box))
        shape.element.spPr[-1:] = paint.elements(paint.fill(fill))
        (side,), anchor = self.emu(margin), "ctr" if fill else "t"
        margins = f'lIns="{side}" tIns="0" rIns="{side}" bIns="0"'
        frame = f'<a:bodyPr wrap="square" {margins} anchor="{anchor}"><a:noAutofit/></a:bodyPr>'
        shape.element.txBody[:] = paint.elements(frame + paragraphs)
        return shape

    def draw(self, *shapes: Shape) -> None:
        """As one group."""
        group = self.shapes.add_group_shape()
        lefts, tops, rights, bottoms = zip(
            *((box.left, box.top, box.right, box.bottom) for box, *_look in shapes), strict=True
        )
        whole = Box(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
        frame = self._place(whole) + self._place(whole, "chOff", "chExt")
        members = map(self._shape, shapes, self._own_ids)
        group.element[1:] = paint.elements(
            f"<p:grpSpPr><a:xfrm>{frame}</a:xfrm></p:grpSpPr>{''.join(members)}"
        )

    def connect(self, start: Any, end: Any, color: Color) -> None:
        """From the right of one shape to the left of another. It follows if they are moved."""
        connector = self.shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
        connector.begin_connect(start, 3)
        connector.end_connect(end, 1)
        connector.element.remove(connector.element.find(qn("p:style")))  # the theme's shadow
        connector.element.spPr.extend(paint.elements(paint.line(color, 1)))

    def _shape(self, shape: Shape, number: int) -> str:
        name = f'<p:cNvPr id="{number}" name="Shape {number}"/><p:cNvSpPr/><p:nvPr/>'
        outline = f'<a:xfrm>{self._place(shape.box)}</a:xfrm><a:prstGeom prst="{shape.kind}"/>'
        look = paint.fill(shape.color) + paint.line(None)
        return f"<p:sp><p:nvSpPr>{name}</p:nvSpPr><p:spPr>{outline}{look}</p:spPr></p:sp>"

    def _place(self, box: Box, corner: str = "off", size: str = "ext") -> str:
        left, top, width, height = self.emu(*box)
        return f'<a:{corner} x="{left}" y="{top}"/><a:{size} cx="{width}" cy="{height}"/>'
