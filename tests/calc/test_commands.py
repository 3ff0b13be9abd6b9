import errno
import os
import time
from datetime import date

import pytest

from tests.workbooks import Spill, Stored, workbook
from xlfuncs.calc import WorkbookError
from xlfuncs.calc.terminal import read_setting, shown
from xlfuncs.cells.numbers import as_number
from xlfuncs.cli import _progress, main

BOOK = workbook(
    {
        "A1": [[0.12], ["Users", "=AB_SAMPLESIZE(A1,0.012)"]],
        "D1": Spill("=BH_ADJUST(_xlfn.SEQUENCE(20)/100)"),
    },
    {"baseline": "Sheet!$A$1"},
)


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.xlsx").write_bytes(BOOK)
    return tmp_path / "in.xlsx"


def test_without_an_output_it_prints_and_changes_nothing(source, capsys):
    assert main(["calc", "in.xlsx"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["Sheet", "  D1  BH_ADJUST", "      0.2"]
    assert lines[-2] == "  B2  AB_SAMPLESIZE  Users  12004"
    assert "... and 5 more rows" in lines[-3]
    assert (list(source.parent.iterdir()), source.read_bytes()) == ([source], BOOK)


def test_a_failure_is_printed_and_the_file_is_still_written(source, capsys):
    assert main(["calc", "in.xlsx", "-o", "in.xlsx", "--set", "baseline=120%", "-q"]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith("Sheet!B2: AB_SAMPLESIZE gave #NUM! baseline")
    assert Stored(source.read_bytes())["A1:B2"] == [[1.2, None], ["Users", "#NUM!"]]


def test_a_blocked_built_in_is_pointed_out_but_is_no_failure(source, capsys):
    source.write_bytes(workbook({"A1": Spill("={1;2}"), "A2": "note"}))
    assert main(["calc", "in.xlsx"]) == 0
    assert "Sheet!A1: #SPILL! The result needs A1:A2, but A2" in capsys.readouterr().err


def test_a_long_printout_is_cut_unless_all_is_asked_for(source, capsys):
    cells = {"A1": "=BH_ADJUST(0.5)", "More!A1": [["=BH_ADJUST(0.25)"]] * 30}
    source.write_bytes(workbook(cells))
    main(["calc", "in.xlsx"])
    assert "0.25\nThat is 20 of 31 results" in capsys.readouterr().out
    source.write_bytes(workbook({**cells, "More!B9": '=XLFUNCS_WHY(A1)&"All is well."'}))
    main(["calc", "in.xlsx"])
    assert "0.5\nMore\n  B9  All is well.\nThat is 2 of 32" in capsys.readouterr().out
    main(["calc", "in.xlsx", "--all"])
    assert capsys.readouterr().out.count("0.25") == 30


def test_a_full_disk_leaves_the_old_file_whole(source, capsys, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert main(["calc", "in.xlsx", "-o", "in.xlsx"]) == 2
    assert "in.xlsx: No space left" in capsys.readouterr().err
    assert (list(source.parent.iterdir()), source.read_bytes()) == ([source], BOOK)


def test_a_locked_file_gets_one_sentence(source, capsys, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(type(source), "replace", locked)
    assert main(["calc", "in.xlsx", "-o", "in.xlsx"]) == 2
    assert capsys.readouterr().err.startswith("xlfuncs: in.xlsx is locked")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.xlsx"], "missing.xlsx: No such file"),
        (["in.xlsx", "-o", "out.csv"], "end its name in .xlsx"),
        (["in.xlsx", "-o", "out.xlsx", "--set", "baseline"], "NAME=VALUE"),
        (["in.xlsx", "-o", "out.xlsx", "--set", "B2=5"], "holds a formula"),
    ],
)
def test_a_run_that_stops_writes_nothing(source, capsys, arguments, words):
    assert main(["calc", *arguments]) == 2
    assert words in capsys.readouterr().err
    assert list(source.parent.iterdir()) == [source]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.5", 0.5), ("-1e3", -1000.0), ("12.3%", 0.123), ("0", 0.0), ("true", True), ("", None),
        ("2025-01-31", date(2025, 1, 31)), ("2025-01", "2025-01"), ("=1+1", "=1+1"),
        ("00123", "00123"), ("'12", "12"), ("1234567890123456", "1234567890123456"), ("nan", "nan"),
    ],
)  # fmt: skip
def test_reading_a_setting(text, value):
    assert repr(read_setting(f"'a=b'!A1={text}")) == repr(("'a=b'!A1", value))


@pytest.mark.parametrize("text", ["0,05", "1,234", "1.234,5", "01/02/2025", "2025-02-30"])
def test_a_setting_that_can_be_read_in_two_ways_is_refused(text):
    with pytest.raises(WorkbookError, match="more than one way"):
        read_setting(f"x={text}")


def test_a_table_lines_up_in_any_script():
    table = [["name", "value"], ["北京", 1234567.891], ["a\x1b[2J", 1 / 3]]
    assert shown(table).splitlines() == [
        "name        value",
        "北京   1234567.89",
        "a [2J    0.333333",
    ]


@pytest.mark.parametrize(
    ("formula", "status", "out", "err"),
    [
        ("=AB_SAMPLESIZE(0.12,0.012)", 0, "12004\n", ""),
        ("bh_adjust({0.01,0.04})", 0, "0.02  0.04\n", ""),
        ('=ROUND(2/3,2)&" <a>"', 0, "0.67 <a>\n", ""),
        ("=AB_SAMPLESIZE(12,0.012)", 1, "#NUM!\n", "baseline"),
        ("=AB_SAMPLESIZ(0.12,0.012)", 2, "", "did you mean AB_SAMPLESIZE?"),
        ("=AB_SAMPLESIZE(0,12;0,012)", 2, "", "commas"),
        ("=AB_SAMPLESIZE(0.12,0.012", 2, "", "unmatched opening parenthesis"),
        ("=BH_ADJUST(A1:A5)", 2, "", "refers to A1:A5"),
        ("=", 2, "", "empty"),
    ],
)
def test_eval(capsys, formula, status, out, err):
    assert main(["eval", formula]) == status
    printed = capsys.readouterr()
    assert printed.out == out
    assert err in printed.err


def test_running_out_of_memory_says_so(tmp_path, capsys, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook({"A1": "=1"}))
    monkeypatch.setattr("zipfile.ZipExtFile.read", exhausted)
    assert main(["calc", str(path)]) == 2
    assert "Out of memory" in capsys.readouterr().err


def test_an_undefined_result_is_printed_with_its_reason(tmp_path, capsys):
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook({"A1": "=CONTRIBUTION({1;2},{2;1})"}))
    assert main(["calc", str(path)]) == 0
    assert "#N/A: share is undefined because" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("is_terminal", "delay", "is_shown"), [(True, 0, True), (True, 600, False), (False, 0, False)]
)
def test_only_long_work_shows_a_bar_on_a_terminal(
    capsys, monkeypatch, is_terminal, delay, is_shown
):
    monkeypatch.setattr(_progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(_progress, "_REDRAW_SECONDS", 0.01)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    printed = ""
    with _progress.progress_bar(2) as begin_step:
        begin_step("Reading")
        for _ in range(3000 if is_shown else 10):
            time.sleep(0.01)
            printed += capsys.readouterr().err
            if "Reading |" in printed:
                break
    assert ("Reading |" in printed) is is_shown


@pytest.mark.parametrize("text", ["0", "-12", "1.234", "0.07", "7%", "-0.35%", "12.345%", "1000%"])
def test_a_plain_number_is_set_as_a_formula_would_read_it(text):
    assert read_setting(f"x={text}") == ("x", as_number(text))
