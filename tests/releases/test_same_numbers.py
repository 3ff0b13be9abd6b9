"""Today's templates and commands show the numbers that those of 0.2.0 showed."""

import json

import pytest

from tests.releases.pinned import RELEASES, differences, numbers, stored
from tests.workbooks import Stored, visible_values
from xlfuncs.cli import main
from xlfuncs.templates import shipped
from xlfuncs.xlsx.readers_pages import READERS_PAGE

RELEASE = RELEASES / "0.2.0"
COMMANDS = json.loads((RELEASE / "commands.json").read_text("utf-8"))
WORKED_EXAMPLES = ("ab_test", "metric_decomposition", "resampling", "simpson", "superiority")
REPORTS = ("driver_tree", "experiment_readout", "monthly_pnl", "monthly_report")


def shown_numbers(book):
    """By page. The cells have moved, and 0.2.0 had some whole numbers in an invisible format."""
    return {
        sheet.title: {
            float(f"{cell:.9g}")
            for cell in visible_values(sheet)
            if isinstance(cell, float | int) and abs(cell) > 1e-6 and cell not in range(21)
        }
        for sheet in book.book
        if READERS_PAGE in sheet.defined_names
    }


def assert_shows_the_same(old, new):
    before, after = shown_numbers(old), shown_numbers(new)
    if "P&L" in before:  # as the changelog says, a cost's variance has the sign of its effect
        after = {page: found | {-each for each in found} for page, found in after.items()}
    for page, expected in before.items():
        if page != "Price and volume":  # the changelog says how its lines changed
            assert expected - after[page] == set(), page
    assert sum(map(len, before.values())) > 20


@pytest.mark.parametrize("name", WORKED_EXAMPLES)
def test_a_worked_example(name):
    old, new = stored(RELEASE / f"{name}.xlsx"), stored(shipped()[name])
    on_pages = {place: x for place, x in numbers(old).items() if "Workings!" not in place}
    assert differences(on_pages, numbers(new)) == {}


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_template(name):
    assert_shows_the_same(stored(RELEASE / f"{name}.xlsx"), stored(shipped()[name]))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command(name, tmp_path, monkeypatch):
    monkeypatch.chdir(RELEASE)
    assert main([*COMMANDS[name], "-o", str(tmp_path / name)]) == 0
    assert_shows_the_same(stored(RELEASE / name), Stored((tmp_path / name).read_bytes()))
