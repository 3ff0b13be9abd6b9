"""From a job's outcome to its file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from xlfuncs.cells.gc_pause import gc_paused
from xlfuncs.files import write_atomically
from xlfuncs.jobs.running import Outcome
from xlfuncs.language.catalogue import in_language
from xlfuncs.model.blocks import TextBlock
from xlfuncs.model.report import Report
from xlfuncs.sheets.style import red_as_a_rise


def write(
    outcome: Outcome,
    target: Path,
    values_only: bool,
    progress: Callable[[str], None],
    template: Path | None = None,
) -> bool:
    """Slides if the name ends in .pptx, and otherwise a workbook.

    Writes nothing, and returns False, while a question is open that the file could not hold. Nor
    are slides written of a report with `doubts`.
    """
    report, as_slides = outcome.report, is_deck(target)
    is_live = not (values_only or as_slides)
    if not report or any(not (is_live and each.in_workbook) for each in outcome.questions):
        return False
    if as_slides and doubts(report):
        return False
    progress(f"Writing {target.name}")
    # Each is imported late, so that neither waits for the other to load.
    draw: Callable[[Report], bytes]
    if as_slides:
        from xlfuncs.render.slides import deck

        draw = partial(deck, template=template)
    else:
        from xlfuncs.render.workbook import live_workbook, values_workbook

        draw = live_workbook if is_live else values_workbook
    write_atomically(target, content_of(report, draw))
    return True


def content_of(report: Report, draw: Callable[[Report], bytes]) -> bytes:
    settings = report.settings
    colors = red_as_a_rise(settings.red_is_a_rise)
    with in_language(settings.language), colors, gc_paused(), np.errstate(all="ignore"):
        return draw(report)


def is_deck(target: Path) -> bool:
    return target.suffix.lower() == ".pptx"


def doubts(report: Report) -> list[str]:
    """Why the report is not fit to present: its checks that fail, or why it has no conclusion."""
    if report.withheld:
        texts = (x.text for x in report.blocks if isinstance(x, TextBlock) and x.role == "finding")
        return list(texts) or [report.pages[0].title]
    if not report.checks:
        return []
    return [
        f"{check.label}: the report has {outcome.reported:,.2f}, not {outcome.expected:,.2f}."
        for check, outcome in zip(report.checks.checks, report.checks.outcomes, strict=True)
        if outcome.ties is False
    ]
