"""One try at a job, which ends in a report or in what keeps it from one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from xlfuncs.cells.settings import Settings
from xlfuncs.core.errors import InputError, option_of
from xlfuncs.core.questions import Question
from xlfuncs.exports.reading import File, OpenSheet
from xlfuncs.exports.source import Lookup
from xlfuncs.jobs.buttons import wording
from xlfuncs.jobs.buttons.excel import Excel
from xlfuncs.jobs.buttons.origin import LOOKUPS, Origin
from xlfuncs.jobs.earlier import Answer
from xlfuncs.jobs.job import Job, Kind
from xlfuncs.jobs.refreshing import Refresh
from xlfuncs.jobs.running import Outcome, run
from xlfuncs.jobs.settings import amended
from xlfuncs.jobs.sources import read_lookup, reading_of, source_of
from xlfuncs.jobs.writing import content_of
from xlfuncs.language.catalogue import in_language
from xlfuncs.model.report import Report
from xlfuncs.render.workbook import live_workbook

_REPEATABLE = ("lookup_on", "budget_columns", "forecast_columns")
TO_ANSWER = "Choose an answer in each yellow cell of the Questions sheet, then press Refresh."


class NewWorkbook(NamedTuple):
    """For Excel to open, unsaved."""

    name: str
    content: bytes
    message: str


def about_reading(kind: Kind, answers: Sequence[Answer]) -> list[Answer]:
    """The answers that no setting holds."""
    names = {each.name for each in kind.settings.declared()}
    return [each for each in answers if each.setting not in names]


def answered(settings: Settings, answers: Sequence[Answer]) -> Any:
    """With those of the answers that are settings."""
    for name, value in answers:
        settings = amended(settings, {name: value})
    return settings


def job_of(
    kind: Kind,
    settings: Any,
    files: Sequence[File],
    sheets: Mapping[str, OpenSheet],
    answers: Sequence[Answer],
    kept: Sequence[Lookup] = (),
) -> Job:
    """`sheets` has the further ones, each by its role. An answer may be about a `kept` lookup."""
    options: dict[str, Any] = {**dict(about_reading(kind, answers)), **sheets}
    options |= {x: [value for name, value in answers if name == x] for x in _REPEATABLE}
    reading, layout = reading_of(options, keeps_rows=True), kind.layout_of(options)
    new = [read_lookup(sheets[role], reading) for role in LOOKUPS if role in sheets]
    lookups = [*{each.table.name: each for each in (*kept, *new)}.values()]
    source = source_of(options, files, reading, lookups, settings.where)
    return Job(kind, source, kind.completed(settings, layout), layout)


def attempt(excel: Excel, job: Job, refresh: Refresh | None) -> Outcome:
    """With no report unless its own Questions sheet can settle every doubt."""
    outcome = run(job, refresh, excel.progress)
    report, questions = outcome.report, outcome.questions
    with in_language(job.settings.language):
        worded = [wording.for_drop_down(each, job.kind) for each in questions]
    shown = [each for each in worded if each.choices]
    if questions and not shown:
        raise InputError(f"{questions[0].problem} Give such a column one heading in both sheets.")
    if not report or not all(_fits(each, job.kind, report, bool(refresh)) for each in questions):
        return Outcome(None, shown)
    return Outcome(replace(report, questions=shown), shown, outcome.changes)


def _fits(question: Question, kind: Kind, report: Report, is_refresh: bool) -> bool:
    """A first build may still take a setting that these pages have no use for."""
    named = [] if is_refresh else wording.settings_named(question.problem, kind)
    return question.in_workbook and set(named).isdisjoint(report.settings.unused)


def new_report(
    excel: Excel, kind: Kind, outcome: Outcome, origin: Origin | None, notes: Sequence[str]
) -> NewWorkbook:
    assert outcome.report
    report = replace(outcome.report, source=origin.for_setup(is_built=True) if origin else None)
    excel.progress(f"Writing {report.name}")
    texts = [*notes, *outcome.changes]
    if report.questions:
        texts.insert(0, f"No figure is shown yet. {TO_ANSWER}")
    else:
        with in_language(report.settings.language):
            texts += [wording.with_labels(each, kind) for each in report.remarks]
        for name, value in report.advice.items():
            texts.append(wording.without_options(f"Consider {option_of(name)}: {value}.", kind))
        if report.checks and not report.checks.tie:
            texts.insert(0, report.checks.status)
    return NewWorkbook(report.name, content_of(report, live_workbook), "\n".join(texts))
