"""The copy of a report that is safe to send. It is searched as bytes, and read with openpyxl."""

import re
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.cell import range_to_tuple
from xlsxwriter import Workbook

from tests.workbooks import parts, values_only, with_parts, workbook
from xlfuncs import templates
from xlfuncs.udfs import FORMULAS
from xlfuncs.xlsx.errors import WorkbookError
from xlfuncs.xlsx.readers_pages import READERS_PAGE
from xlfuncs.xlsx.values_copy import values_copy

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")

RELEASE = Path(__file__).parents[1] / "releases" / "0.1.0"
OLD_REPORTS = ("report", "monthly_report", "experiment_readout")
REPORTS = {f"{name} of 0.1.0": RELEASE / f"{name}.xlsx" for name in OLD_REPORTS} | {
    name: path
    for name, path in templates.shipped().items()
    if READERS_PAGE.encode() in parts(path.read_bytes())["xl/workbook.xml"]
}


def load(content):
    return openpyxl.load_workbook(BytesIO(content), data_only=True)


def visible(book):
    return [sheet.title for sheet in book if sheet.sheet_state == "visible"]


def everything(content):
    return b"".join(name.encode() + xml for name, xml in parts(content).items())


def cells_at(book, reference):
    sheet, (left, top, right, bottom) = range_to_tuple(reference.replace("&amp;", "&"))
    return list(book[sheet.replace("''", "'")].iter_rows(top, bottom, left, right, True))


def plotted(content):
    book = load(content)
    return {
        name: [cells_at(book, found) for found in re.findall(r":f>([^<]+)</", xml.decode())]
        for name, xml in parts(content).items()
        if re.fullmatch(r"xl/charts/chart\d+\.xml", name)
    }


def report(prepare=lambda book, page: None):
    """Raw rows, with shared strings as Excel saves them. Each raw value has "secret" or 98765."""
    content = BytesIO()
    with Workbook(content) as book:
        data = book.add_worksheet("Data")
        page, workings = book.add_worksheet("Q1 & Q2's"), book.add_worksheet("Workings")
        for row in range(9):
            data.write_row(row, 0, [f"secret customer {row}", 987650 + row])
        book.define_name(f"'Q1 & Q2''s'!{READERS_PAGE}", "=TRUE")
        page.write_column("A1", ["Revenue rose", 120])
        page.write_formula("A3", "=SUM(Workings!B1:B2)", None, 30)
        workings.write_row("A1", ["Price", 10, "secret note"])
        workings.write_row("A2", ["Volume", 20, 987650])
        workings.write_formula("A4", '=PERIODS(Data!A:B,"month")')
        prepare(book, page)
    return content.getvalue()


def add_chart(book, page, values, categories="=Workings!$A$1:$A$2", **options):
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": values, "categories": categories, **options})
    page.insert_chart("D1", chart)


def assert_safe(content):
    assert not re.findall(rb".{0,60}(?:secret|98765).{0,60}", everything(content))


@pytest.mark.parametrize("name", OLD_REPORTS)
def test_a_report_of_0_1_0_loses_its_rows_once_renamed_and_saved_by_excel(name):
    original = (RELEASE / f"{name}.xlsx").read_bytes()
    calls = rf"\b(?=(?:{'|'.join(FORMULAS)})\()".encode()
    edited = {
        part: re.sub(calls, b"[1]!", xml)
        .replace(b"Data!", b"'Q1, (raw)'!")
        .replace(b'<sheet name="Data"', b'<sheet name="Q1, (raw)"')
        for part, xml in parts(original).items()
    }
    copy = values_copy(with_parts(original, edited))
    kept = visible(load(copy.content))
    assert kept[0] == load(original).sheetnames[0]
    assert "Q1, (raw)" not in kept
    assert "Of those, with raw rows: Q1, (raw)." in copy.summary


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_keeps_its_pages_and_charts_and_no_raw_value(name):
    original = REPORTS[name].read_bytes()
    copy = values_only(original)
    before, after = load(original), load(copy)
    for page in visible(after):
        assert list(after[page].values) == list(before[page].values)
        assert len(after[page].conditional_formatting) == len(before[page].conditional_formatting)
        assert len(after[page]._charts) == len(before[page]._charts)
    assert plotted(copy).items() <= plotted(original).items()
    assert "Data" not in after

    # A total of one row is rightly shown. The hidden sheet may hold no more than the pages do.
    shown = {cell for page in visible(after) for row in after[page].values for cell in row}
    shown |= {cell for chart in plotted(copy).values() for rows in chart for (cell, *_) in rows}
    raw = {cell for row in list(before["Data"].values)[4:] for cell in row} - shown
    telling = {str(cell) for cell in raw if re.search(r"\d\d\.\d\d|\d{4}", str(cell))}
    assert telling
    assert not telling & set(
        re.findall(r">([^<]+)</(?:v|t|c:v|definedName)>", everything(copy).decode())
    )


def test_raw_rows_are_left_in_none_of_the_places_that_excel_keeps_them():
    def scatter(book, page):
        book.set_properties({"title": "secret", "comments": "secret customer 1"})
        book.set_custom_property("note", "secret")
        book.set_custom_property("MSIP_Label_1_Name", "Confidential")
        book.define_name("largest", '="secret customer 8"')
        book.define_name("secret_rows", "=Data!$A$1:$B$9")
        book.define_name("headline", "='Q1 & Q2''s'!$A$1")
        book.get_worksheet_by_name("Data").add_table("D1:D3", {"columns": [{"header": "secret"}]})
        book.add_worksheet("My notes").write("A1", "secret customer 2")
        page.data_validation("A1", {"validate": "list", "source": ["secret customer 3"]})
        page.autofilter("A1:A3")
        page.filter_column_list(0, ["secret customer 4", "secret customer 5", "x"])
        page.write_comment("A2", "secret customer 6 spent 987656")
        page.write_url("A5", "internal:Data!A1", string="Rows", tip="secret")
        rule = {"type": "formula", "format": book.add_format({"bold": True})}
        page.conditional_format("A2", rule | {"criteria": "=COUNTIF(secret_rows,A2)"})
        page.conditional_format("A3", rule | {"criteria": "=A3=Data!$B$1"})
        page.add_sparkline("B1", {"range": "Data!B1:B9"})
        add_chart(book, page, "=Workings!$B$1:$B$2")
        add_chart(book, page, "=Data!$B$1:$B$9")

    original = report(scatter)
    listing, chart = "xl/worksheets/_rels/sheet2.xml.rels", "xl/charts/chart1.xml"
    pivot = b'<Relationship Id="p" Type="x/pivotTable" Target="../pivotCache/records.xml"/></Rel'
    filtered = b'<c:extLst><c:ext uri="x"><c:filteredBarSeries>98765</c:filteredBarSeries></c:ext>'
    changed = {
        listing: parts(original)[listing].replace(b"</Rel", pivot),
        "xl/pivotCache/records.xml": b'<r><s v="secret customer 7"/></r>',
        "xl/model/item.data": b"secret",
        "customXml/item1.xml": b"<a>secret</a>",
        chart: parts(original)[chart].replace(
            b"</c:barChart>", filtered + b"</c:extLst></c:barChart>"
        ),
    }
    copy = values_copy(with_parts(original, changed))
    assert_safe(copy.content)
    book = load(copy.content)
    assert [row[0] for row in book.active.values] == ["Revenue rose", 120, 30, None, "Rows"]
    assert list(book.defined_names) == ["headline"]
    assert book.custom_doc_props.names == ["MSIP_Label_1_Name"]
    assert list(plotted(copy.content).values()) == [[[("Price",), ("Volume",)], [(10,), (20,)]]]
    assert copy.summary == (
        "It holds only the pages for readers, with values in place of formulas. Kept: Q1 & Q2's. "
        "Left out: Data, Workings, My notes. Of those, with raw rows: Data. "
        "Also left out: charts of the raw rows, comments, "
        "formats and sparklines that read a sheet left out. The hidden sheet Chart data holds "
        "only the values that the pages' charts and formats use."
    )


def test_formats_and_sparklines_keep_the_cells_that_they_read():
    def decorate(book, page):
        book.define_name("scale", "=Workings!$B$2")
        rule = {"type": "formula", "format": book.add_format({"num_format": "0,"})}
        page.conditional_format("A2:A3", rule | {"criteria": '=AND(scale>A2,A1<>"scale")'})
        page.add_sparkline("B1", {"range": "Workings!B1:B2"})

    copy = values_only(report(decorate))
    assert_safe(copy)
    sheet = parts(copy)["xl/worksheets/sheet2.xml"].decode().replace("&quot;", '"')
    assert """AND('Chart data'!$B$2&gt;A2,A1&lt;&gt;"scale")""" in sheet
    assert "<xm:f>'Chart data'!B1:B2</xm:f>" in sheet
    assert list(load(copy)["Chart data"].values) == [(None, 10), (None, 20)]


def test_a_series_over_a_calculated_name_takes_the_values_that_the_chart_holds():
    def dynamic(book, page):
        book.define_name("steps", "=OFFSET(Workings!$B$1,0,0,2)")
        add_chart(book, page, "=Workings!$B$1:$B$2", categories=None)

    original, chart = report(dynamic), "xl/charts/chart1.xml"
    named = parts(original)[chart].replace(b"Workings!$B$1:$B$2", b"[0]!steps")
    copy = values_only(with_parts(original, {chart: named}))
    assert plotted(copy) == {chart: [[(10,), (20,)]]}


def test_a_hidden_page_is_not_sent():
    with pytest.raises(WorkbookError, match="hidden or deleted; unhide one"):
        values_only(report(lambda book, page: page.hide()))


def test_any_other_workbook_keeps_every_sheet_and_the_summary_names_the_hidden_ones():
    def hide(book):
        book["Data"].sheet_state = "hidden"

    copy = values_copy(workbook({"A1": "=1+1", "Data!A1": "row"}, prepare=hide))
    assert load(copy.content).sheetnames == ["Sheet", "Data"]
    assert copy.summary.endswith("values in place of formulas. Hidden sheets: Data.")


def test_shared_strings_whose_tags_have_a_prefix_are_read():
    original, part = report(), "xl/sharedStrings.xml"
    table = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", parts(original)[part]).replace(
        b"xmlns=", b"xmlns:x="
    )
    copy = values_only(with_parts(original, {part: table}))
    assert_safe(copy)
    assert load(copy).active["A1"].value == "Revenue rose"


def test_a_pivot_chart_does_not_gain_the_total_that_its_range_takes_in():
    original = report(lambda book, page: add_chart(book, page, "=Workings!$B$1:$B$2", None))
    chart = "xl/charts/chart1.xml"
    pivot = parts(original)[chart].replace(b"<c:chart>", b"<c:pivotSource/><c:chart>")
    copy = values_only(with_parts(original, {chart: pivot.replace(b"$B$2", b"$B$3")}))
    assert plotted(copy) == {chart: [[(10,), (20,)]]}
