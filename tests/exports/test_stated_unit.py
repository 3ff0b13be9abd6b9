"""A file's own unit, such as 万元, is not scaled again. The sums were added by hand."""

import pytest

from xlfuncs.cli import main
from xlfuncs.exports.stated_unit import stated_unit
from xlfuncs.language.numbers import names_a_scale
from xlfuncs.tables.table import Table

ROWS = "2025-01,A,3000000\n2025-01,B,901000\n2025-02,A,3100000\n2025-02,B,970000\n"


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("Revenue (USD thousands)", "USD thousands"),
        ("(In thousands, except per share data)", "thousands"),
        ("in millions of U.S. dollars", "millions of U.S. dollars"),
        ("£'000", "£'000"),
        ("Sales €m", "€m"),
        ("Umsatz in TEUR", "TEUR"),
        ("Umsatz (Mio. EUR)", "Mio. EUR"),
        ("revenue_millions", "millions"),
        ("单位：人民币千元", "人民币千元"),
        ("金额（万）", "万"),
        ("Thousand Oaks store", ""),
        ("Orders over $1 million", ""),
        ("100万元以上", ""),
        ("单价（元/千克）", ""),
        ("万科销售额", ""),
        ("Sales in EUR MTD", ""),
        ("Sales $ M-1", ""),
    ],
)
def test_the_unit_in_a_title(text, unit):
    assert stated_unit([text], Table("rows", [["Sales"]]), ["Sales"]) == unit
    assert names_a_scale(unit) is bool(unit)


def test_a_formula_may_convert_its_columns_unit():
    assert stated_unit([], Table("rows", [["Sales"]]), ["[销售额(万元)]*10000"]) == ""


def test_one_of_several_columns_is_named_with_a_unit_that_is_no_currency():
    amounts = ["Sales", "Visits (thousands)"]
    assert stated_unit([], Table("rows", [amounts]), amounts) == "thousands: Visits (thousands)"


@pytest.fixture
def printed(tmp_path, capsys):
    def printed(command, text, *options):
        (path := tmp_path / "rows.csv").write_text(text, encoding="utf-8")
        assert main([command, str(path), *options, "-o", str(tmp_path / "out.xlsx")]) == 0
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize("command", ["report", "drivers"])
@pytest.mark.parametrize("top", ["月份,地区,销售额(万元)\n", "单位：万元\n月份,地区,销售额\n"])
def test_amounts_in_a_stated_unit_are_written_in_full(printed, command, top):
    text = printed(command, top + ROWS, "--language", "zh", "--where", "月份>=2025-01")
    assert "4,070,000" in text
    assert "金额单位：万元" in text


def test_a_statement_with_the_unit_in_its_lines(printed):
    lines = "营业收入(万元),168448,140090\n营业成本(万元),122447,102337\n净利润(万元),46001,37753\n"
    assert "利润46,001万元" in printed("report", f"项目,2019,2018\n{lines}", "--language", "zh")


def test_the_users_unit_outranks_the_files(printed):
    text = printed("report", f"Amounts in thousands\nMonth,Region,Revenue\n{ROWS}", "--unit", "EUR")
    assert "revenue of 4.07m" in text
