"""Which sheets a values copy leaves out of a workbook that has no marked pages."""

import re

import pytest
from openpyxl.workbook.defined_name import DefinedName

from tests.workbooks import Stored, parts, with_parts, workbook
from xlfuncs import templates
from xlfuncs.xlsx.errors import WorkbookError
from xlfuncs.xlsx.readers_pages import READERS_PAGE
from xlfuncs.xlsx.values_copy import raw_rows, values_copy

ROWS = [["month", "sales"], ["2025-01", 987650], ["secret", 987651]]
PERIODS = '=PERIODS(Straße!A:B,"month")'


def book(formula, cells=None, names=None, prepare=None):
    sheets = {"A1": formula, "Straße!A1": ROWS, "Setup!A1": "month"} | (cells or {})
    return workbook(sheets, names, {"Sales": "Straße!A1:B3"}, prepare)


def kept(content):
    return Stored(values_copy(content).content).book.sheetnames


def hide(title):
    def prepare(book):
        book[title].sheet_state = "hidden"

    return prepare


@pytest.mark.parametrize(
    "formula",
    [
        "=PERIODS(Straße!A:B,Setup!A1)",
        "=periods( 'straße'!$A$1:$B$3 , Setup!A1)",
        "=[1]!PERIODS(Straße!1:3,Setup!A1)",
        "=_xll.PERIODS(Straße!A:B,Setup!A1)",
        r"='C:\Ann''s (old)\xlfuncs.xlam'!PERIODS(Straße!A:B,Setup!A1)",
        '=IF(Setup!A1<"a,)",0,ROWS(PERIODS(Straße!A:B,Setup!A1)))',
        "=PERIODS(Sales[[#All],[month]:[sales]],Setup!A1)",
        "=PERIODS(SALES,Setup!A1)",
        "=PERIODS(recent,Setup!A1)",
        "=PERIODS([0]!export,Setup!A1)",
        "=PERIODS(circle,Setup!A1)",
        "=PERIODS(_xlfn.ANCHORARRAY(Straße!A1),Setup!A1)",
        '=PERIODS(_xlfn.VSTACK({"Setup!A1","b"},Straße!A2:B3),Setup!A1)',
        "=_xlfn.LET(_xlpm.a,export,_xlpm.b,Setup!A1,PERIODS(_xlpm.a,_xlpm.b))",
    ],
)
def test_the_sheet_that_a_formula_reads_as_data_is_left_out(formula):
    names = {
        "export": "Straße!$A:$B",
        "recent": "OFFSET(Export,0,0,3)",
        "circle": "IF(TRUE,export,circle)",
    }
    copy = values_copy(book(formula, names=names))
    assert Stored(copy.content).book.sheetnames == ["Sheet"]
    assert not re.search(rb"secret|98765", b"".join(parts(copy.content).values()))
    assert copy.summary == (
        "It holds only the sheets of results, with values in place of formulas. "
        "Kept: Sheet. Left out: Straße, Setup. Of those, with raw rows: Straße."
    )


@pytest.mark.parametrize(
    "formula",
    [
        "=SUM(Straße!B:B)",
        "=BOOTSTRAP_CI(Straße!B2:B3)",
        "=PERIODS(Sheet!C:D,Straße!A1)",
        "=PERIODS([2]Straße!A:B,Setup!A1)",
        "=PERIODS()",
        "PERIODS(Straße!A:B) is only text",
    ],
)
def test_any_other_use_of_a_sheet_keeps_it(formula):
    assert kept(book(formula)) == ["Sheet", "Straße", "Setup"]


def test_data_need_not_be_the_first_argument(monkeypatch):
    monkeypatch.setattr(raw_rows, "_data_places", lambda: {"pages": 1})
    content = book("=PAGES(IF(Setup!A1=1,{1,2},Sales[a',b]),Straße!A:B,Setup!A1)")
    assert kept(content) == ["Sheet"]


def test_a_call_in_a_defined_name_counts():
    assert kept(book("=months", names={"months": PERIODS[1:]})) == ["Sheet"]


def test_every_sheet_of_a_span_is_left_out():
    months = {f"{month}!A1": ROWS for month in ("Jan", "Feb", "Mar")}
    content = book('=PERIODS(_xlfn.VSTACK(Jan:Mar!A1:B3),"month")', months)
    assert "with raw rows: Jan, Feb, Mar." in values_copy(content).summary


def test_a_spare_copy_of_the_rows_is_left_out_and_a_summary_of_them_stays():
    more = {"Spare!A1": ROWS, "Spare!C2": "=B2*2", "Summary!A1": "=SUM(Straße!B:B)"}
    assert kept(book(PERIODS, more)) == ["Sheet", "Summary"]


def test_a_formula_whose_tags_have_a_prefix_is_read():
    content, part = book(PERIODS), "xl/worksheets/sheet1.xml"
    xml = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", parts(content)[part]).replace(b"xmlns=", b"xmlns:x=")
    assert kept(with_parts(content, {part: xml})) == ["Sheet"]


def test_a_formula_beside_the_rows_does_not_make_them_workings():
    assert kept(book(PERIODS, {"Straße!D1": PERIODS})) == ["Sheet"]


def test_rows_that_formulas_fetch_are_raw_too():
    linked = {"Straße!A2": [["=[2]Export!A2", "=[2]Export!B2"]] * 9}
    assert kept(book(PERIODS, linked)) == ["Sheet"]


def test_a_marked_page_with_raw_rows_is_left_out():
    def mark(book):
        for title in ("Sheet", "Straße"):
            book[title].defined_names.add(DefinedName(READERS_PAGE, attr_text="TRUE"))

    assert kept(book(PERIODS, prepare=mark)) == ["Sheet"]


def test_a_hidden_sheet_is_left_out_and_named():
    summary = values_copy(book(PERIODS, {"Setup!B1": "=Sheet!A1"}, prepare=hide("Setup"))).summary
    assert "Kept: Sheet. Left out: Straße, Setup. Of those, with raw rows: Straße." in summary


def test_a_copy_that_would_have_no_sheet_is_refused():
    content = workbook({"A1": ROWS, "Sums!A1": "=PERIODS(Sheet!A:B,1)"}, prepare=hide("Sums"))
    with pytest.raises(WorkbookError, match="hidden or has raw rows; unhide"):
        values_copy(content)


@pytest.mark.parametrize("name", ["ab_test", "resampling"])
def test_a_template_of_typed_totals_or_samples_keeps_every_sheet(name):
    content = templates.shipped()[name].read_bytes()
    assert kept(content) == Stored(content).book.sheetnames
