"""Part months, weeks and awkward layouts through `xlfuncs report`. Sums were added by hand."""

from pathlib import Path

import openpyxl
import pytest

from tests.support import ADDS_UP, ALL_TIE
from tests.tables.test_part_periods import days
from tests.templates.support import charted
from tests.workbooks import Stored, calculated, page_text
from xlfuncs.cli import main
from xlfuncs.core.errors import DomainError
from xlfuncs.exports import reading, sheet_cells
from xlfuncs.exports.months_across import heading_of

CASES = Path(__file__).parents[1] / "cases"
SALES = "--period date --item sku --revenue rev"
ZH_LEDGER = "--period 会计期间 --account 科目名称 --amount 金额 --income 主营业务收入"


@pytest.fixture
def run(tmp_path):
    """Of a case by its name, a CSV file's text, or a workbook's rows by sheet."""

    def run(source, options, status=0):
        if isinstance(source, dict):
            book, path = openpyxl.Workbook(write_only=True), tmp_path / "rows.xlsx"
            for title, rows in source.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        elif "\n" in source:
            (path := tmp_path / "rows.csv").write_text(source, encoding="utf-8")
        else:
            path = CASES / source
        target = tmp_path / "pack.xlsx"
        assert main(["report", str(path), *options.split(), "-o", str(target)]) == status
        if status:
            return None
        found = Stored(target.read_bytes())
        assert found["status"] in (ALL_TIE, ADDS_UP)
        return found

    return run


def month(book):
    return [book["month_base"], book["month_actual"]]


def daily(first, last):
    return "date,sku,rev\n" + "".join(f"{day},A,10\n" for day in days(first, last))


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ("one_day.csv", "--period date --item product --revenue sales", [3187, 2884]),
        ("to_the_27th.csv", SALES, [3100, 2800]),
        ("to_the_27th.csv", f"{SALES} --quantity qty --current 2025-03", [2700, 2700]),
        ("to_the_27th.csv", f"{SALES} --every week", [700, 700]),
        ("to_the_27th.csv", f"{SALES} --every day", [100, 100]),
        ("comma_months.csv", "--item Product --revenue Sales", [33, 44]),
        ("zh_months_across.csv", "--item 门店 --revenue 销售额", [195, 190]),
        ("zh_quarters.csv", "--period 期间 --item 门店 --revenue 销售额", [193, 213]),
        ("zh_amounts.csv", "--period 月份 --item 门店 --revenue 销售额", [20_000, 24_000]),
        ("zh_numeric_periods.xlsx", ZH_LEDGER, [1224, 1317]),
        ("year_sheets.xlsx", "--item Line --revenue Sales --sheet 2025", [63, 96]),
        ("year_sheets.xlsx", "--item Line --revenue Sales --sheet 2024,2025", [63, 96]),
        (
            "side_table.xlsx",
            "--period Date --account Account --amount Amount --income Sales",
            [600, 700],
        ),
        ("店,十一月,十二月,合计\nA,3,4,7\n", "--item 店 --revenue 额", [3, 4]),
        (",2024年,2025年\n店,12月,1月\nA,3,4\n", "--item 店 --revenue 额", [3, 4]),
        ("店,2019年三季报,2018年年报,2017年年报\nA,9,12,11\n", "--item 店 --revenue 额", [11, 12]),
        (
            "店,2019年中报,2018年年报,2018年中报,2018年一季报\nA,7,12,6,3\n",
            "--item 店 --revenue 额",
            [6, 7],
        ),
    ],
)
def test_the_two_periods(run, source, options, expected):
    assert month(run(source, options)) == expected


def test_a_part_month_meets_the_same_days_of_last_year_and_takes_pasted_days(run):
    book = run(daily("2024-12-01", "2026-01-10"), f"{SALES} --current 2026-01 --base 2025-01")
    assert [*month(book), book["ytd_base"], book["ytd_actual"]] == [100] * 4
    assert book["headline"].startswith("1–10 Jan 2026: revenue of 100 is level with 1–10 Jan 2025")
    pasted = {f"Data!A{book.book['Data'].max_row + 1}": [["2026-01-11", "A", 15]]}
    later = calculated(book.content, pasted)
    assert (month(later), later["ties"]) == ([110, 115], True)


def test_a_monthly_budget_is_left_out_of_a_part_month(run, tmp_path):
    (budget := tmp_path / "budget.csv").write_text("date,rev\n2025-02,300\n2025-03,330\n")
    rows, options = daily("2025-01-01", "2025-03-10"), f"{SALES} --budget-file {budget}"
    assert month(run(rows, options)) == [300, 280]
    book = run(rows, f"{options} --current 2025-03")
    assert month(book) == [100, 100]
    assert "The budget is left out: Budget is not split by day" in page_text(book, "Report")


def test_a_late_start_is_given_as_the_reason_for_what_is_missing(run, capsys):
    book = run(daily("2024-01-15", "2025-02-28"), SALES)
    assert "A year to date is left out: The data starts on 2024-01-15" in page_text(book, "Report")
    run(daily("2025-01-15", "2025-02-28"), f"{SALES} --current 2025-02", 2)
    assert "The data starts on 2025-01-15" in capsys.readouterr().err


def test_the_trend_has_only_whole_periods(run):
    book = run(daily("2024-11-15", "2025-03-10"), f"{SALES} --current 2025-03")
    drawn = [[x for x in series if x] for series in charted(book, "Report")]
    assert [310, 310, 280] in drawn


@pytest.mark.parametrize(
    ("period", "words"),
    [("period", "with 5 weeks against 4"), ("week_start", "with 4 weeks against 5")],
)
def test_the_headline_counts_unequal_weeks(run, period, words):
    base = "FY22P12" if period == "period" else "2023-01"
    book = run("week_53.csv", f"--period {period} --item sku --revenue rev --base {base}")
    assert words in book["headline"]


def test_a_month_typed_below_monthly_dates_gets_no_warning(run):
    options = "--period month --scenario scenario --account account --amount amount --income Sales"
    book = run("text_months.csv", options)
    rows = [["2025-12", "Sales", 1240, "Actual"], ["2025-12", "Rent", 436, "Actual"]]
    pasted = {f"Data!A{book.book['Data'].max_row + 1}": rows, "period": "2025-12"}
    later = calculated(book.content, pasted)
    assert later["month_actual"] == 804
    assert "incomplete" not in page_text(later, "Report")


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ("1 2 9 1", [3, 4]),
        ("1 9 2 1", [2, 1]),
        ("1 2 9 1 11", [4, 5]),
        ("01 09 1", [2, 3]),
        ("1 9 10", [2, 3]),
        ("1 2 3 4", [3, 4]),
        ("1 11 12 2 9", None),
        ("1 2 9 1 1 2 9 1", None),
        ("9 3 1 5", None),
    ],
)
def test_october_that_has_lost_its_zero(run, capsys, parts, expected):
    rows = [f"2024.{part},A,{n}\n" for n, part in enumerate(parts.split(), 1)]
    book = run("".join(["date,sku,rev\n", *rows]), SALES, 0 if expected else 2)
    if expected:
        assert month(book) == expected
    else:
        assert "may be January or October" in capsys.readouterr().err


def test_a_sheet_for_each_year_needs_the_option(run, capsys):
    run("year_sheets.xlsx", "--item Line --revenue Sales", 1)
    assert 'All, stacked: --sheet "2024, 2025"' in capsys.readouterr().out


def test_a_budget_or_a_list_of_names_is_no_rival_to_the_actuals(run):
    header = ["Line", "Jan 2025", "Feb 2025"]
    sheets = {
        "Names": [["Line", "Owner"], ["A", "Kim"], ["B", "Lee"]],
        "Budget": [header, ["A", 5, 6]],
        "Sales": [header, ["A", 7, 9]],
    }
    assert month(run(sheets, "--item Line --revenue Sales --budget-sheet Budget")) == [6, 9]


def test_a_summary_on_the_left_is_left_out_and_a_twin_is_refused(run):
    header = "sku,rev,,date,sku,rev\n"
    assert month(run(f"{header}A,7,,2025-01,A,3\n,,,2025-02,A,4\n", SALES)) == [3, 4]
    run(f"{header}A,5,,2025-01,A,3\nA,6,,2025-02,A,4\n", SALES, 2)


def test_headings_of_chinese_statements():
    lengths = [heading_of(f"2019年{kind}").days for kind in ("一季报", "中报", "三季报", "年报")]
    assert [days // 30 for days in lengths] == [3, 6, 9, 12]
    assert heading_of("报表类型") is None


def test_too_many_cells_are_refused_before_they_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_cells, "MAX_CELLS", 5000)
    (path := tmp_path / "wide.csv").write_text("a,b,c\n" * 2000 + '"a broken last line')
    with pytest.raises(DomainError, match="--values-only"):
        reading.read_cells(path, ["a"], reading.Reading(keeps_rows=True))
