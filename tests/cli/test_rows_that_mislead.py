"""Exports whose rows would add up to a plausible wrong figure. The sums were added by hand."""

from datetime import date, timedelta

import openpyxl
import pytest
from babel.dates import get_month_names

from xlfuncs.cli import main
from xlfuncs.tables.dates import MONTHS

PORTUGUESE = "JAN FEV MAR ABR MAI JUN JUL AGO SET OUT NOV DEZ"
POLISH = "STY LUT MAR KWI MAJ CZE LIP SIE WRZ PAŹ LIS GRU"
ORDERS = """Name,Created at,Total,Lineitem quantity,Lineitem name,Lineitem price
#1,2025-02-01,20,2,Tea,10
#2,2025-02-01,30,3,Tea,10
#3,2025-03-01,40,1,Tea,10
#3,2025-03-01,,3,Mug,10
#4,2025-03-01,30,1,Tea,10
#4,2025-03-01,,2,Mug,10
"""


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, options, status, command="report"):
        (path := tmp_path / "rows.csv").write_text(text, encoding="utf-8")
        arguments = [command, str(path), *options.split(), "-o", str(tmp_path / "out.xlsx")]
        assert main(arguments) == status
        return " ".join("".join(capsys.readouterr()).split())

    return run


def by_month(names):
    """101 to 112 in 2023, 201 to 212 in 2024, and two months of 2025."""
    rows = [
        f"{year},{name},{100 * (year - 2022) + number}"
        for year in (2023, 2024, 2025)
        for number, name in enumerate(names.split(), 1)
    ]
    return "\n".join(["Year,X,Revenue", *rows[:26]])


@pytest.mark.parametrize("locale", ["en", "de", "es", "fr", "it", "pt", "nl"])
@pytest.mark.parametrize("width", ["wide", "abbreviated"])
def test_the_months_are_those_that_babel_has(locale, width):
    for number, name in get_month_names(width, locale=locale).items():
        assert MONTHS[name.casefold().rstrip(".")] == number


def test_a_year_of_months_in_another_language(run):
    printed = run(by_month(PORTUGUESE), "--current 2024 --base 2023", 0)
    assert "Revenue is 2,478: 1,200 (93.9%) above 2023." in printed


def test_months_that_are_not_known_are_not_left_out_of_their_year(run):
    printed = run(by_month(POLISH), "--period Year,X --current 2024 --base 2023", 2)
    assert '"2024 STY", which is no known month' in printed


@pytest.mark.parametrize(
    ("names", "reason"),
    [(PORTUGUESE, "12 months and 2025 for 2"), (POLISH, "2024 has 12 and 2025 has 2")],
)
def test_a_part_of_a_year_is_not_compared_with_a_whole_one(run, names, reason):
    assert reason in run(by_month(names), "--period Year", 2)


def test_a_forecast_of_later_months_does_not_pass_for_actuals(run):
    rows = "Month,X,Revenue\n2025-01,Actual,10\n2025-02,Actual,12\n2025-03,Forecast,17\n"
    rows += "2025-04,Forecast,19\n"
    assert 'Column "X" has Actual and Forecast' in run(rows, "", 1)
    assert "February 2025: revenue of 12 is 20.0% above" in run(rows, "--scenario X", 0)


@pytest.mark.parametrize(("sign", "status"), [("", 1), ("-", 0)])
def test_income_and_costs_add_up_only_with_opposite_signs(run, sign, status):
    rows = "Month,X,Y,Amount\n2025-01,Income,Fees,300\n2025-02,Income,Fees,310\n"
    rows += f"2025-01,Expense,Rent,{sign}91\n2025-02,Expense,Food,{sign}42\n"
    printed = run(rows, "--period Month --revenue Amount --by Y", status)
    assert ("has Income and Expense" if status else "revenue of 268") in printed


def test_an_orders_total_on_its_first_line_is_not_the_first_choice(run):
    assert "revenue? Lineitem quantity × Lineitem price" in run(ORDERS, "", 1)


def test_an_orders_total_is_not_divided_by_its_first_lines_units(run):
    printed = run(ORDERS, "--revenue Total --where Total!=", 0)
    assert "revenue of 70 is 40.0% above" in printed
    assert "--quantity" not in printed


@pytest.mark.parametrize("extra", ["G,0,0,0\nG,0,0,0\nH,0,0,0\n", "A,0,1,21\n"])
def test_empty_or_repeated_rows_do_not_make_totals_pass_for_users(run, extra):
    rows = "Block,treat,Responses,N\nA,0,3,65\nA,1,4,64\nB,0,3,40\nB,1,8,40\nC,0,1,19\nC,1,2,20\n"
    rows += "D,0,0,14\nD,1,3,14\nE,0,0,31\nE,1,6,31\n"
    printed = run(rows + extra, "--primary Responses", 1, "readout")
    assert "The rows look like totals" in printed


def test_subtotals_of_a_statement_are_found_under_names_that_are_not_known(run):
    rows = """Account,2022,2021
Sales,2310,1870
Cost of sales,1290,1045
Gross profit,1020,825
Administration,615,560
Operating income,405,265
Other items,17,-6
First step,422,259
Provision for income taxes,88,51
Second step,334,208
Closed business,-31,12
Net income,303,220
"""
    printed = run(rows, "", 0)
    assert "Profit is 303: 83 (37.7%) above 2021. Sales adds 440" in printed
    assert "Most unfavourable: Cost of sales (-245)" in printed


@pytest.mark.parametrize(("first", "count"), [(5, 9), (10, 4), (28, 6)])
def test_a_few_days_are_not_compared_as_whole_weeks_or_months(run, first, count):
    days = (date(2021, 1, first) + timedelta(step) for step in range(count))
    rows = "Date,Revenue\n" + "".join(f"{day},100\n" for day in days)
    assert "set --every to week or day" in run(rows, "", 2)
    assert "revenue of 100 is level" in run(rows, "--every day", 0)


def test_a_tree_of_a_cost_is_not_one_of_revenue(run):
    rows = "Month,Visits,Cost\n2025-01,100,200\n2025-02,110,330\n"
    printed = run(rows, "--revenue Cost", 0, "drivers")
    assert "Cost rose 65.0%, led by Cost per visit" in printed
    assert "which is unfavourable" in printed


def till(shared_stamp=False):
    """An order of two lines a day, for the day plus 100 in January and plus 300 in February."""
    days = (date(2025, 1, 1) + timedelta(step) for step in range(59))
    rows = [
        f"{day} 09:{day.day:02}:00,{200 * day.month - 100 + day.day},{line}"
        for day in days
        for line in ("Bread", "Tea")
    ]
    return "\n".join(["Time,Total,X", *rows, *["2025-01-02 09:02:00,7,Bun"] * shared_stamp])


def test_a_time_stamp_may_be_all_that_tells_an_order(run):
    options = "--revenue Total --add-across X"
    assert 'Once for each "Time"' in run(till(), options, 1)
    # 28 × 300 + 406, against 31 × 100 + 496.
    assert "Revenue is 8,806: 5,210" in run(till(), f"{options} --once-per Time", 0)
    assert "on nearly all the rows" in run(till(shared_stamp=True), options, 2)


def test_the_lines_of_an_order_may_be_stamped_apart(run):
    header, *lines = till().splitlines()
    lines[1] = lines[1].replace("09:01:00", "09:01:20")
    rows = "\n".join([f"{header},Key", *(f"{x},K{at // 2}" for at, x in enumerate(lines))])
    options = "--revenue Total --add-across X"
    assert "Once for each" in run(rows, options, 1)
    assert "Revenue is 8,806: 5,210" in run(rows, f"{options} --once-per Key", 0)


@pytest.mark.parametrize(("other_rows", "status"), [(8, 1), (3, 0)])
def test_the_largest_sheet_is_taken_only_if_it_has_no_rival(tmp_path, capsys, other_rows, status):
    book = openpyxl.Workbook(write_only=True)
    other, sales = book.create_sheet("Loans"), book.create_sheet("Sales")
    for row in [["Kind", "Owed"], *([f"Loan {n}", n] for n in range(other_rows))]:
        other.append(row)
    for row in [
        ["Month", "Revenue"],
        *([f"{2023 + n // 12}-{n % 12 + 1:02}", n] for n in range(24)),
    ]:
        sales.append(row)
    book.save(path := tmp_path / "rows.xlsx")
    assert main(["report", str(path), "-o", str(tmp_path / "out.xlsx")]) == status
    assert ('Loans: --sheet "Loans"' in capsys.readouterr().out) is bool(status)
