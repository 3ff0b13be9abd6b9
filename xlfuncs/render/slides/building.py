"""A deck: a title slide, and then each page of the report."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from pptx.enum.shapes import PP_PLACEHOLDER

from xlfuncs.model.blocks import BridgeBlock, TextBlock
from xlfuncs.model.report import Page, Report
from xlfuncs.render.slides.canvas import Canvas, Text, printable
from xlfuncs.render.slides.design import Design, placeholders
from xlfuncs.render.slides.paging import Pager
from xlfuncs.render.slides.templates import company_design, own_design

_COVER_TITLE, _COVER_TEXT = 44, 20


def deck(report: Report, template: Path | None = None) -> bytes:
    """The content of a .pptx file, in the layouts, fonts and colours of any `template`."""
    design = company_design(template) if template else own_design()
    title, company = report.settings.title or report.name, report.settings.company
    _draw_cover(design, title, "\n".join(filter(None, [company, report.pages[0].subtitle])))
    for page in _pages(report):
        Pager(page, design).draw(report.byline)
    properties = design.presentation.core_properties
    properties.title = printable(title)[:255]
    properties.last_modified_by = ""
    file = BytesIO()
    design.presentation.save(file)
    return file.getvalue()


def _draw_cover(design: Design, title: str, subtitle: str) -> None:
    canvas = Canvas(design, design.cover)
    canvas.title(title, _COVER_TITLE)
    places = placeholders(canvas.slide, (PP_PLACEHOLDER.SUBTITLE, PP_PLACEHOLDER.BODY))
    if places:
        canvas.fill_placeholder(places[0], subtitle, _COVER_TEXT)
    else:
        box = design.body._replace(top=design.cover.title.bottom, height=4 * _COVER_TEXT)
        canvas.write(box, canvas.paragraphs(Text(subtitle, _COVER_TEXT)))
    canvas.drop_empty_placeholders()


def _pages(report: Report) -> Iterator[Page]:
    """A bridge that two pages share is shown once. The last page says how the checks went."""
    seen = set()
    for page in report.pages:
        blocks = []
        for block in page.blocks:
            if isinstance(block, BridgeBlock):
                content = (block.title, block.opening, *block.labels, *block.values)
                if content in seen:
                    continue
                seen.add(content)
            blocks.append(block)
        if report.checks and page is report.pages[-1]:
            blocks.append(TextBlock("status", report.checks.status))
        yield replace(page, blocks=blocks)
