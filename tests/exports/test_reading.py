"""Exports as they are really saved give the rows of a clean one, or say what is wrong."""

import shutil
import subprocess
from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest

from xlfuncs.core.errors import TableError, XlfuncsError, option_of
from xlfuncs.exports import reading, sheet_cells
from xlfuncs.exports.editing import without_empty_rows
from xlfuncs.exports.finance_rows import finance_rows
from xlfuncs.exports.reading import Reading
from xlfuncs.exports.sheet_settings import with_sheet_rows
from xlfuncs.exports.source import Source
from xlfuncs.reports.pack.report import pack_report
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.xlsx.package import zipped

SETUP = PackSettings(period="date", item=["sku"], quantity="units", revenue="revenue")
HEADER = "date,sku,units,revenue\n"
BODY = "2024-03-15,00123,2,1234.50\n2024-01-20,Café,1,7.00\n2024-02-14,123,-1,-20.25\n"
CLEAN = HEADER + BODY
ENTRIES = [[45366, 45311, 45336], ["00123", "Café", "123"], [2, 1, -1], [1234.5, 7, -20.25]]


def pack_of(path, reading, setup=SETUP):
    try:
        table, settings = finance_rows(Source([path], reading), setup, [])
        return pack_report(without_empty_rows(table), settings)
    except TableError as error:
        raise XlfuncsError(error.worded(option_of)) from None


@pytest.fixture
def pack(tmp_path):
    def of(text, setup=SETUP, **reading):
        path = tmp_path / "sales.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return pack_of(path, Reading(**reading), setup)

    return of


def entries(pack):
    return [list(column.cells) for column in pack.table.columns]


def amounts(*texts):
    return "date;sku;units;revenue\n" + "".join(
        f"2024-0{month};A;1;{text}\n" for month, text in enumerate(texts, 1)
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        "sep=|\n" + CLEAN.replace(",", "|"),
        CLEAN.replace(",", "\t"),
        f"Sales, all regions\n\n{HEADER.upper()}\n{BODY}\nExported by Ledger 9\n",
        CLEAN + HEADER,
        CLEAN.replace("2024-03-15", "15/03/2024").replace("2024-01-20", "20 Jan 2024"),
    ],
)
def test_the_same_rows_as_from_a_clean_file(pack, text):
    assert entries(pack(text)) == ENTRIES


@pytest.mark.parametrize(
    ("totals", "remark"),
    [
        ("Total,,2,1221.25\n", "Row 5 is a total, and was not counted."),
        (
            "2024-03-15,Subtotal,2,1234.50\n,,2,1221.25\n",
            "Rows 5 and 6 are totals, and were not counted.",
        ),
    ],
)
def test_total_rows_are_named_and_not_counted(pack, totals, remark):
    found = pack(CLEAN + totals)
    assert found.pages[0].title == pack(CLEAN).pages[0].title
    assert found.remarks == [remark]
    assert found.checks.tie


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["$1,234.50", "($7.00)", "-$3", "$ -"], [1234.5, -7, -3, 0]),
        (["12,5-", "−4", "1 234,5 €", "1.234"], [-12.5, -4, 1234.5, 1234]),
        (["1'234.50", "CHF 2", "1.5E+3", ".5"], [1234.5, 2, 1500, 0.5]),
        (["12,34,567.5", "1,234"], [1234567.5, 1234]),
        (["1.2万", "3"], [12000, 3]),
        (["0.125", "1.234"], [0.125, 1.234]),
    ],
)
def test_printed_amounts(pack, texts, numbers):
    assert entries(pack(amounts(*texts)))[3] == numbers


def test_options_settle_what_the_file_cannot(pack):
    assert entries(pack(amounts("1.234", "5"), decimal=","))[3] == [1234, 5]
    assert entries(pack(amounts("1.234", "5"), decimal="."))[3] == [1.234, 5]
    assert entries(pack(CLEAN.encode("cp1252"), encoding="cp1252")) == ENTRIES
    text = HEADER + "01/02/2024,A,1,1\n02/03/2024,A,1,1\n"
    assert entries(pack(text, date_order="dmy"))[0] == [45323, 45353]
    assert entries(pack(text, date_order="mdy"))[0] == [45293, 45325]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (amounts("5", "1.234"), r'row 3\) holds "1.234", which has two readings'),
        (amounts("1.5", "2.5", "3,5"), r'row 4\) holds "3,5".*--decimal'),
        (amounts("$1", "€2"), r"mixes \$ and €.*--fx"),
        ("".join(f'"{x}"\n' for x in CLEAN.splitlines()), "inside one pair of quotation marks"),
        ('"date;""sku"";units;revenue";;\n"2024-01;""A"";1;2,5";;', "one pair of quotation marks"),
        (amounts("1", "n/a"), r'row 3\) holds "n/a"'),
        (amounts("1", "1,23,4"), "enter a plain number"),
        (
            HEADER + "01/02/2024,A,1,1\n01/03/2024,A,1,1\n",
            r'row 2\) holds "01/02/2024".*--date-order',
        ),
        (CLEAN.encode("cp1252"), '"Café", as cp1252'),
        (CLEAN.replace("sku", "code"), '--item names "sku".*date, code, units, revenue'),
        (CLEAN + '2024-03-01,"two\nlines",1,1\n2024-03-01,A,1,1,234.5\n', "Row 7 .* more values"),
        (CLEAN + '2024-03-01,"open,1,1\n', "Line 5 .* quotation"),
        (CLEAN + ",A,1,1\n", r"blank in .*row 5\)"),
        (CLEAN + "2024-03-01,A,1\n", r'"revenue" .*row 5\) is blank'),
        (HEADER + "2024-01-05,A,1,1\n", "nothing to compare 2024-01 with"),
        (HEADER + "Spring,A,1,1\nWinter,A,1,1\n", "Spring, Winter.*--base and --current"),
        (HEADER + "Jan 24,A,1,1\nFeb 2024,A,1,1\nMär 2024,A,1,1\n", "--base and --current"),
        (
            "version,"
            + HEADER
            + "Actual,2024-01,A,1,1\nActual,2024-02,A,1,1\nPlan,2024-02,A,1,1\n",
            '"version" has Actual and Plan in one period.*--scenario',
        ),
        (
            "month," + HEADER + "Jan,Actual,A,1,1\nJan,Budget,A,1,1\nFeb,Budget,A,1,1\n",
            'Column "month" has Jan and Feb in one period',
        ),
        (HEADER, "no rows under its header"),
        ("", "empty"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(pack, text, message):
    with pytest.raises(XlfuncsError, match=message):
        pack(text)


def test_other_columns_are_kept_so_that_next_month_can_be_pasted(pack):
    found = pack("invoice,tax," + HEADER + "007,1.5,2024-01,A,1,1\n8,,2024-02,A,1,1\n")
    assert entries(found)[:2] == [["007", "8"], [1.5, None]]


def test_too_many_rows_are_refused(pack, monkeypatch):
    monkeypatch.setattr(sheet_cells, "MAX_LINES", 3)
    with pytest.raises(XlfuncsError, match="over 3 rows"):
        pack(CLEAN)


def test_a_workbook_its_sheets_and_codes_shown_with_zeros(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "sales.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("Sales")
    sheet.append(HEADER.strip().split(","))
    days = (datetime(2024, 3, 15, 9), datetime(2024, 1, 20), datetime(2024, 2, 14))
    for row in zip(days, [123, "Café", 123], *ENTRIES[2:], strict=True):
        sheet.append(row)
    sheet["B2"].number_format = "00000"
    book.save(path)
    assert entries(pack_of(path, Reading())) == ENTRIES
    book.copy_worksheet(sheet)
    book.save(path)
    assert entries(pack_of(path, Reading(sheet="sales"))) == ENTRIES
    for how, message in (
        (Reading(), "Which of them hold the rows"),
        (Reading("x"), "Sheet, Sales"),
    ):
        with pytest.raises(XlfuncsError, match=message):
            pack_of(path, how)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(XlfuncsError, match="damaged"):
        pack_of(path, Reading())


def test_rows_that_widen_and_narrow_between_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_cells, "BATCH_ROWS", 1)
    (path := tmp_path / "sales.csv").write_text("Title\nsku,units\n\nA\nTitle,2\n")
    rows = [("Title", None), ("sku", "units"), (None, None), ("A", None), ("Title", "2")]
    assert list(reading.read_cells(path, ["sku"], Reading())) == rows


def saved_with_a_stray_value(folder, address):
    book, path = openpyxl.Workbook(), folder / "sales.xlsx"
    book.active.append(HEADER.strip().split(","))
    days = (datetime(2024, 3, 15), datetime(2024, 1, 20), datetime(2024, 2, 14))
    for row in zip(days, *ENTRIES[1:], strict=True):
        book.active.append(row)
    book.active[address] = 1
    book.save(path)
    return path


def test_a_stray_value_far_from_the_table(tmp_path):
    assert entries(pack_of(saved_with_a_stray_value(tmp_path, "XFD9"), Reading())) == ENTRIES
    with pytest.raises(XlfuncsError, match=r"spans over 100 million cells.*Ctrl\+End"):
        pack_of(saved_with_a_stray_value(tmp_path, "XFD1048576"), Reading())


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_formats_as_libreoffice_saves_them(tmp_path, suffix):
    source = saved_with_a_stray_value(tmp_path, "Z99")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, source]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    saved = source.with_suffix(f".{suffix}")
    assert entries(pack_of(saved, Reading())) == ENTRIES
    assert entries(pack_of(saved.replace(source), Reading())) == ENTRIES


def test_an_encrypted_workbook_is_not_called_damaged(tmp_path):
    path = tmp_path / "sales.ods"
    # OpenDocument lists each encrypted part in its manifest.
    entry = "<manifest:file-entry><manifest:encryption-data></manifest:encryption-data>"
    parts = {
        "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": f"{entry}</manifest:file-entry>".encode(),
    }
    path.write_bytes(zipped(parts))
    with pytest.raises(XlfuncsError, match="is encrypted"):
        pack_of(path, Reading())


def test_an_error_cell_in_a_workbook_is_not_a_blank(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "sales.xlsx"
    for row in (HEADER.strip().split(","), ["2024-01", "A", 1, 5], ["2024-02", "A", "#N/A", 5]):
        book.active.append(row)
    book.save(path)
    with pytest.raises(XlfuncsError, match=r"row 3\) holds #N/A"):
        pack_of(path, Reading())


def test_totals_named_by_their_row_are_found_on_the_data_sheet(pack):
    text = HEADER + "2024-01,A,1,5\n\n2024-01,Z,1,5\n2024-02,A,1,7\n"
    found = pack(text, replace(SETUP, totals=["4"]))
    assert entries(found)[1] == ["A", "Z", "A"]
    assert with_sheet_rows(found.settings, found.table).totals == ["6"]


def test_line_breaks_inside_quotes_count_in_the_number_of_a_broken_line(tmp_path):
    lines = ["sku,note", *['A,"one\r\ntwo\nthree"', "B,plain"] * 80, 'C,"open']
    (path := tmp_path / "sales.csv").write_bytes("\n".join(lines).encode())
    with pytest.raises(XlfuncsError, match="Line 322 of"):
        reading.read_cells(path, ["sku"], Reading())
