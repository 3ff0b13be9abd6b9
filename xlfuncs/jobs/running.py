"""From a job to its report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xlfuncs.cells.gc_pause import gc_paused
from xlfuncs.cells.settings import Takes
from xlfuncs.core.errors import Problem, TableError, XlfuncsError
from xlfuncs.core.questions import Question, gathering_questions
from xlfuncs.exports.editing import without_empty_rows
from xlfuncs.exports.notation import asked_about_notation
from xlfuncs.exports.sheet_settings import spelled_as_header, with_sheet_rows
from xlfuncs.jobs.description import kept_tables
from xlfuncs.jobs.job import Job
from xlfuncs.language.catalogue import in_language
from xlfuncs.language.messages import _
from xlfuncs.language.text import listing
from xlfuncs.model.report import Report
from xlfuncs.tables.table import Table

if TYPE_CHECKING:
    from xlfuncs.jobs.refreshing import Refresh


class Outcome(NamedTuple):
    report: Report | None  # none if the work could not go on without an answer
    questions: Sequence[Question]
    changes: Sequence[str] = ()  # what a refresh replaced, kept and left behind


def run(job: Job, refresh: "Refresh | None", progress: Callable[[str], None]) -> Outcome:
    language = in_language(job.settings.language)
    with language, gc_paused(), np.errstate(all="ignore"), gathering_questions() as gathered:
        try:
            while True:
                try:
                    return _outcome(job, refresh, progress, gathered)
                except TableError as error:
                    job = replace(job, source=asked_about_notation(job.source, error))
        except XlfuncsError as error:
            if gathered:  # the error may only follow from a guessed answer
                return Outcome(None, [*gathered.values()])
            if isinstance(error, Question) and error.choices:
                return Outcome(None, [error])
            raise


def _outcome(
    job: Job,
    refresh: "Refresh | None",
    progress: Callable[[str], None],
    gathered: Mapping[str, Question],
) -> Outcome:
    if job.source.files:
        progress(f"Reading {job.source.name}")
    if refresh:
        from xlfuncs.jobs.refreshing import continued, refreshed_rows  # or a new report would wait

        job = continued(job, refresh.earlier)
        table, given, changes = refreshed_rows(job, refresh)
    else:
        rows, given = job.kind.read(job, None)
        assert rows
        table, changes = without_empty_rows(rows), []
    progress(f"Calculating {table.height:,} rows")
    try:
        report = _built(job, table, given, gathered)
    except TableError as error:
        # The new month may lie past the end of the budget.
        base = getattr(given, "base", None)
        is_kept = refresh and base and job.source.files and base is refresh.earlier.settings.base
        if not is_kept or error.kind is not Problem.NO_ROWS:
            raise
        job = replace(job, settings=replace(job.settings, base=None))
        report = _built(job, table, replace(given, base=None), gathered)
        changes.append(_("The comparison has changed: {reason}.", reason=error.problem))

    if refresh and (sheets := refresh.earlier.other_sheets):
        changes.append(_("Your own sheets were not carried over: {names}.", names=listing(sheets)))
    stored = refresh.earlier.description if refresh else None
    report = replace(report, kept=kept_tables(job, report.settings, stored or {}))
    return Outcome(report, report.questions, changes)


def _built(job: Job, table: Table, given: Any, gathered: Mapping[str, Question]) -> Report:
    """The report, with its settings as its workbook will hold them."""
    report = job.kind.build(table, spelled_as_header(given, table))
    settings = with_sheet_rows(report.settings, table)
    if gathered:  # the default periods may depend on the answers
        periods = (each.name for each in given.declared(Takes.PERIOD))
        settings = replace(settings, **{name: getattr(given, name) for name in periods})
    return replace(report, settings=settings, questions=[*gathered.values()])
