"""An export, and a file with the tree of drivers that measures it."""

from dataclasses import replace

from xlfuncs.cells.ranges import Range
from xlfuncs.cells.readers import split_names
from xlfuncs.core.drivers.measures import SUMS
from xlfuncs.core.errors import InputError
from xlfuncs.exports.date_questions import ask_about_spaced_dates
from xlfuncs.exports.export_file import ColumnTypes, typed, under_header
from xlfuncs.exports.proposals.tree import propose_drivers
from xlfuncs.exports.reading import File, Reading, read_cells
from xlfuncs.exports.sheet_settings import with_source
from xlfuncs.exports.source import Source
from xlfuncs.exports.stated_unit import stated_unit
from xlfuncs.reports.drivers.settings import Driver, DriverSettings
from xlfuncs.tables.driver_rows import read_tree
from xlfuncs.tables.table import Table

_HEADINGS = {"driver": "--tree", "formula": "--tree"}


def read_drivers(path: File, encoding: str | None) -> Range:
    reading = Reading(encoding=encoding, encoding_option="--tree-encoding")
    drivers = under_header(path.name, read_cells(path, _HEADINGS, reading), _HEADINGS)
    read_tree(drivers)  # whose errors come first
    return Driver.as_table(drivers.name, _drivers(drivers))


def driver_rows(source: Source, settings: DriverSettings) -> tuple[Table, DriverSettings]:
    proposal, settings = propose_drivers(source, settings)
    tree = read_tree(settings.tree_table)
    if not settings.period:
        raise InputError("Give --period, the column of dates or periods.")

    labels = dict.fromkeys(tree.columns("COUNT", "COUNTUNIQUE"), "--tree")
    for option, names in (
        ("--by", settings.by),
        ("--segments", [settings.segments]),
        ("--scenario", [settings.scenario]),
    ):
        labels |= dict.fromkeys(filter(None, names), option)
    numbers = dict.fromkeys(tree.columns(*SUMS), "--tree")
    periods = dict.fromkeys(split_names(settings.period), "--period")
    # A year and a month in two columns are no dates by themselves.
    dates, labels = (periods, labels) if len(periods) == 1 else ({}, labels | periods)
    types = ColumnTypes(labels, numbers, dates)
    table = source.table(types)
    table = typed(table, types.with_whole_names(table.header), source.reading)
    ask_about_spaced_dates(table, settings)
    settings = with_source(settings, source, table, types.options, next(iter(numbers), ""))
    settings = replace(
        settings, unit=settings.unit or stated_unit(source.titles, table, [*numbers])
    )
    return proposal.typed(table, source.reading), settings


def _drivers(table: Table) -> list[Driver]:
    names = [each.name for each in Driver.declared() if table.has(each.name)]
    rows = zip(*(table.column(name).cells for name in names), strict=True)
    try:
        drivers = [Driver.read(dict(zip(names, row, strict=True))) for row in rows]
    except InputError as error:
        raise InputError(
            f"In {table.name}, {error} Put quotation marks around a formula with a comma."
        ) from None
    return [each for each in drivers if each.driver]
