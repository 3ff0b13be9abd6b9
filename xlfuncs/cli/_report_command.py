"""What the commands that turn an export into a report have in common."""

import argparse
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from xlfuncs.cells.settings import Declared, Settings, Takes
from xlfuncs.cli._progress import progress_bar
from xlfuncs.cli._source import add_source_options, read_source
from xlfuncs.core.errors import InputError, TableError, option_of
from xlfuncs.core.questions import Choice, Question
from xlfuncs.jobs.description import files_of
from xlfuncs.jobs.job import Job, Kind
from xlfuncs.jobs.running import run
from xlfuncs.jobs.settings import amended
from xlfuncs.jobs.writing import doubts, is_deck, write
from xlfuncs.render.terminal import paragraphs

_NO_OPTION = (Takes.TABLE, Takes.LAYOUT)

_Settings = TypeVar("_Settings", bound=Settings)


def add_report_options(parser: argparse.ArgumentParser, settings: type[Settings]) -> None:
    add_source_options(parser)
    parser.set_defaults(kept=settings(), refresh=None, has_files=True)  # `refresh` changes these
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.xlsx",
        help="the workbook, or slides if the name ends in .pptx",
    )
    parser.add_argument(
        "--template",
        type=Path,
        metavar="COMPANY.pptx",
        help="a presentation whose layouts, fonts and colours the slides take",
    )
    parser.add_argument(
        "--values-only",
        action="store_true",
        help="write a copy that is safe to send: the readers' pages, with no formulas or raw rows",
    )
    for title, members in settings.groups().items():
        group = parser.add_argument_group(title.lower())
        for each in members:
            if each.setting.takes not in _NO_OPTION:
                group.add_argument(each.option, dest=each.name, **_option_of(each))


def _option_of(declared: Declared) -> dict[str, Any]:
    setting, explained = declared.setting, {"help": declared.argument.help.replace("%", "%%")}
    if setting.option_value:
        return {**explained, "action": "store_const", "const": setting.option_value}
    if setting.takes is Takes.YES_OR_NO:
        return {**explained, "action": argparse.BooleanOptionalAction}
    if setting.takes is Takes.CHOICE:
        return {**explained, "choices": declared.argument.choices}
    action = "append" if declared.separator else "store"
    return {**explained, "action": action, "metavar": setting.takes.value}


def read_settings(settings: type[_Settings], options: argparse.Namespace) -> _Settings:
    given = {}
    for each in settings.declared():
        if each.setting.takes not in _NO_OPTION:
            value = getattr(options, each.name)
            given[each.name] = each.separator.join(value) if isinstance(value, list) else value
    kept: _Settings = options.kept
    return amended(kept, given)


def write_report(options: argparse.Namespace, kind: Kind, settings: Any) -> int:
    """Write the file, print its findings and return the exit status, or write nothing."""
    layout = kind.layout_of(vars(options))
    settings = kind.completed(settings, layout)
    try:
        source, target = read_source(options, settings.where), options.output
    except Question as question:  # about a lookup's file
        return _ask([question], None)
    job = Job(kind, source if options.has_files else replace(source, files=[]), settings, layout)
    _check_target(options, job)
    with progress_bar(3) as begin_step:
        try:
            outcome = run(job, options.refresh, begin_step)
        except TableError as error:
            raise InputError(error.worded(option_of)) from None
        report, questions, changes = outcome
        is_written = write(outcome, target, options.values_only, begin_step, options.template)
    if report and not (is_written or questions):
        for text in *doubts(report), "Wrote no slides. A workbook (-o OUT.xlsx) shows the checks.":
            _print(text)
        return 1
    if not (report and is_written):
        return _ask(questions, None)
    for text in changes:
        _print(text)
    if questions:
        return _ask(questions, target)

    advice = [f"To set {name}, give {option_of(name)} {to}." for name, to in report.advice.items()]
    holds = ". It holds only the pages for readers, with no formulas or raw rows."
    written = f"Wrote {target}{holds if options.values_only else ''}"
    for text in filter(None, [*paragraphs(report), *advice, written]):
        _print(text)
    return 1 if doubts(report) else 0


def _check_target(options: argparse.Namespace, job: Job) -> None:
    target = options.output
    workbooks = [options.workbook] if options.refresh else []
    if target.exists() and any(map(target.samefile, workbooks)):
        raise InputError(f"A refresh never changes {target}; give -o another name.")
    if target.exists() and any(target.samefile(x) for x in files_of(job) if isinstance(x, Path)):
        raise InputError(f"{target} is the export itself; give -o another name.")
    if target.suffix.lower() != ".xlsx" and not is_deck(target):
        raise InputError(f"For a workbook, end {target} in .xlsx, and for slides in .pptx.")
    if options.template and not is_deck(target):
        raise InputError(f"--template is for slides; end {target} in .pptx.")
    if options.template and target.exists() and target.samefile(options.template):
        raise InputError(f"{target} is the template itself; give -o another name.")


def _ask(questions: Sequence[Question], written: Path | None) -> int:
    for number, question in enumerate(questions, 1):
        _print(f"Question {number}. {question.problem}")
        for choice in question.choices:
            print(f"  {choice.label}: {_as_option(choice)}")
    if written:
        _print(
            f"Wrote {written} with no figures. Answer on its Questions sheet, or run the command "
            "again with an option for each question."
        )
    else:
        _print("Wrote nothing. Run the command again with an option for each question.")
    return 1


def _as_option(choice: Choice) -> str:
    if choice.setting == "cumulative":  # the only switch that is asked about
        return "--cumulative" if choice.value == "yes" else "--no-cumulative"
    return f'{option_of(choice.setting)} "{choice.shown}"'


def _print(text: str) -> None:
    text = text.replace("−", "-")
    print(textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False))
