"""The job, the rows and the settings that follow from an earlier report and any new files."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.readers import split_names
from xlfuncs.cells.settings import Settings, Takes
from xlfuncs.core.errors import DomainError, InputError, XlfuncsError
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.core.questions import Choice, about_files
from xlfuncs.exports.editing import without_empty_rows
from xlfuncs.exports.sheet_cells import MAX_LINES
from xlfuncs.jobs.coverage import ALL, DATES
from xlfuncs.jobs.description import FILLED_IN, OF_THE_ROWS, described, files_of, with_options
from xlfuncs.jobs.job import Job
from xlfuncs.jobs.merging import Merger
from xlfuncs.jobs.new_files import has_sheet
from xlfuncs.jobs.total_rows import without_totals
from xlfuncs.language.messages import _
from xlfuncs.language.numbers import number
from xlfuncs.reports.open_columns import ProposedSettings
from xlfuncs.tables.table import TEXT_FORMAT, Table
from xlfuncs.tables.where import SEPARATOR, columns_in, conditions_on, split_conditions

if TYPE_CHECKING:  # it loads every kind of report, which only a refresh needs
    from xlfuncs.jobs.earlier import Earlier

_SHEET, _WHERE = "source.reading.sheet", "source.where"


@dataclass(frozen=True)
class Refresh:
    earlier: Earlier
    replace: str = ""  # which earlier rows the new ones replace, if their dates do not show it


def kept_settings(earlier: Earlier, has_new_files: bool) -> Any:
    """The settings that a refresh starts from. Those that the user never gave are blank again."""
    settings = earlier.settings
    if not has_new_files:
        return _blanked(settings, earlier, ["base"])
    with suppress(XlfuncsError):  # a report that showed nothing has settled nothing
        settings = earlier.kind.settled(earlier.table, settings)
    if hasattr(settings, "current"):
        settings = replace(settings, current=None)
    return _blanked(settings, earlier, OF_THE_ROWS)


def _blanked(settings: Settings, earlier: Earlier, names: Sequence[str]) -> Settings:
    filled = (earlier.description or {}).get(FILLED_IN)
    blanks: dict[str, Any] = {
        each.name: each.argument.default
        for each in settings.declared()
        if each.name in names and isinstance(filled, dict)
        if filled.get(each.name) == settings.as_cell(each.name)
    }
    return replace(settings, **blanks)


def continued(job: Job, earlier: Earlier) -> Job:
    """The job, with the earlier options and lookups for those that it was not given."""
    stored, files = dict(earlier.description or {}), job.source.files
    _require_files_for_options(job)
    if _SHEET in stored and not has_sheet(files, stored[_SHEET]):
        del stored[_SHEET]
    # A lookup with the columns of an earlier one is its new edition.
    every = [*earlier.lookups, *job.source.lookups]
    lookups = {frozenset(label_keys(each.table.header)): each for each in every}
    # Setup has the conditions, but for those on a column that the Data sheet lacks.
    texts = split_conditions(stored.pop(_WHERE, ""))
    hidden = [text for text in texts if not conditions_on(earlier.table, text, required=False)]
    where = SEPARATOR.join(dict.fromkeys([*hidden, *split_conditions(job.source.where)]))
    job = with_options(job, job.kind.applicable(job, stored))
    # A month may have no row with a value that earlier months had.
    is_new = not set(split_conditions(where)) <= {*texts, *split_conditions(earlier.settings.where)}
    source = replace(job.source, lookups=[*lookups.values()], where=where, checks_spelling=is_new)
    return replace(job, source=source, settings=_without_answered(job.settings))


def _without_answered(settings: Any) -> Any:
    """Or a further question would have those answers taken for guesses, and blanked."""
    if not isinstance(settings, ProposedSettings):
        return settings
    return replace(settings, to_choose=[x for x in settings.to_choose if not settings.is_chosen(x)])


def refreshed_rows(job: Job, refresh: Refresh) -> tuple[Table, Any, list[str]]:
    """The rows, their settings, and sentences on what changed."""
    earlier = refresh.earlier
    new, read = job.kind.read(job, earlier.table)
    settings = _with_what_was_read(job.settings, read)
    if new is None:
        return earlier.table, settings, []
    new = without_empty_rows(new)
    _require_columns(job, settings, earlier.table, new)
    if earlier.description is None and not refresh.replace:
        _refuse_lost_filter(job, settings, earlier.table, new)

    times = new.names(split_names(getattr(settings, job.kind.dates)))
    # A row's number is one of the Data sheet if Setup had it, and otherwise one of the new file.
    on_setup, totals = (getattr(each, "totals", ()) for each in (earlier.settings, settings))
    old, rest = without_totals(earlier.table, times, [x for x in totals if x in on_setup])
    fresh, more = without_totals(new, times, [x for x in totals if x not in on_setup])
    if totals:
        settings = replace(settings, totals=[*rest, *more])

    merger = Merger(job, settings, old, fresh, times)
    table = merger.merged(refresh.replace)
    if count := earlier.table.height - old.height + new.height - fresh.height:
        merger.notes.append(_("Total rows that were left out: {count}.", count=number(count)))
    if merger.kept and _lets_more_rows_in(job.source.where, earlier):
        raise about_files(
            _(
                "The earlier rows were chosen by other conditions, so they cannot stay. Do the "
                "new rows go back as far as the report must?"
            ),
            [Choice(_("Yes, replace all the earlier rows"), "replace", ALL)],
        )
    if job.source.reading.keeps_rows and table.height > MAX_LINES:
        raise DomainError(
            f"The earlier rows and the new are over {MAX_LINES:,}, the limit of a sheet; delete "
            "the oldest, or give --values-only."
        )
    return table, job.kind.followed(merger.settings, old, table), merger.notes


def _with_what_was_read(settings: Settings, read: Settings) -> Any:
    """The columns stay as Setup has them, but for the scenarios that a first plan brings."""
    columns = {each.name for each in settings.declared(Takes.COLUMN, Takes.COLUMNS)}
    if not getattr(settings, "scenario", ""):
        columns.discard("scenario")
    if getattr(settings, "to_choose", ()):  # a new lookup may have settled what was in question
        columns = {name for name in columns if getattr(settings, name)}
    return replace(read, **{name: getattr(settings, name) for name in columns})


def _require_files_for_options(job: Job) -> None:
    options = [key for key in described(job) if not key.endswith((".label", ".where"))]
    if options and not files_of(job):
        raise InputError(
            "An option says how to read a file, and no new file is given; name one after the "
            "workbook. The earlier rows are not read again."
        )


def _require_columns(job: Job, settings: Settings, earlier: Table, new: Table) -> None:
    """Rows that are blank in such a column would be counted in another way than the others."""
    named: list[str] = []
    for each in settings.declared(Takes.COLUMN, Takes.COLUMNS):
        given = getattr(settings, each.name)
        names = new.names(split_names(given) if isinstance(given, str) else given)
        named += names if each.name != "scenario" else []
        lacking = [name for name in names if not earlier.has(name)]
        if lacking and each.name in (job.kind.dates, job.kind.ids):
            raise InputError(
                f"{each.option} names {quoted(lacking[0])}, which the earlier rows lack; build a "
                "new report from files that all have it."
            )
    named += columns_in(job.source.where)
    for name in named if job.source.files else ():
        if earlier.has(name) and not new.has(name):
            raise InputError(
                f"{new.name} has no column {quoted(name)}, which Setup names; export that too."
            )


def _lets_more_rows_in(where: str, earlier: Earlier) -> bool:
    """Than the conditions that chose the earlier rows did."""
    before = set(split_conditions((earlier.description or {}).get(_WHERE, "")))
    now = set(split_conditions(where))
    added = conditions_on(earlier.table, SEPARATOR.join(now - before), required=False)
    chosen_by = label_keys(columns_in(SEPARATOR.join(before)))
    return bool(before - now) or any(
        each.sign != "!=" and label_key(each.column) in chosen_by for each in added
    )


def _refuse_lost_filter(job: Job, settings: Settings, earlier: Table, new: Table) -> None:
    """A workbook of 0.2.0 does not say that its rows were chosen by a column's value."""
    if job.source.where:
        return
    named = label_keys(getattr(settings, each.name) for each in settings.declared(Takes.COLUMN))
    for key, (name, cells, look) in zip(label_keys(earlier.header), earlier.columns, strict=True):
        if look == TEXT_FORMAT and key not in named and new.has(name):
            before, now = cells.labels.names, new.column(name).cells.labels
            if len(before) == 1 < len(now.names) and now.code_of(before[0]) is not None:
                only, value = f"{name}={before[0]}", quoted(before[0])
                raise about_files(
                    _(
                        "All the earlier rows have {value} in {column}. Which new rows count?",
                        value=value,
                        column=name,
                    ),
                    [
                        Choice(_("Only {value}", value=value), "where", only),
                        Choice(_("All of them"), "replace", DATES),
                    ],
                )
