from datetime import date, datetime, timedelta

import pytest

from tests.support import assert_error, column, records
from xlfuncs.cells.values import DATES_FROM_1904, NUM, VALUE
from xlfuncs.udfs import PERIODS, PVM

DAYS = [date(2011, 1, 31), date(2011, 2, 1), date(2011, 2, 28), date(2011, 3, 1), date(2012, 2, 9)]


def serial(day):
    return float((day - date(1899, 12, 30)).days)


def chosen(periods, base):
    """The places of the rows that `base` selects, read from a sum of powers of two."""
    rows = [[period, "A", 1, 2**index] for index, period in enumerate(periods)]
    data = [["when", "item", "units", "revenue"], *rows]
    total = PVM(data, "when", base, base, "item", "units", "revenue", "base")
    return [i for i in range(len(rows)) if int(total) >> i & 1] if type(total) is float else total


def listed(periods):
    return records(PERIODS([["when"], *column(periods)], "when"))


@pytest.mark.parametrize(
    "spell",
    [
        lambda day: day,
        lambda day: datetime(day.year, day.month, day.day, 23, 59),
        lambda day: serial(day) + 0.999,
        lambda day: str(int(serial(day))),
        lambda day: float(f"{day:%Y%m%d}"),
        lambda day: f"{day.year}年{day.month}月{day.day}日",
        *(
            lambda day, pattern=pattern: day.strftime(pattern)
            for pattern in [
                "%Y-%m-%d",
                "%Y-%m-%dT08:30:00Z",
                "%Y/%m/%d",
                "%d/%m/%Y",
                "%m/%d/%y 9:05 PM",
                "%d.%m.%Y",
                "%d-%b-%y",
                "%B %d, %Y",
                "%a, %d %b %Y",
            ]
        ),
    ],
)
def test_dates_however_they_arrive(spell):
    periods = list(map(spell, DAYS))
    assert chosen(periods, "2011-02") == chosen(periods, "Feb 2011") == [1, 2]
    assert chosen(periods, "2011-q1") == chosen(periods, 2011) == [0, 1, 2, 3]
    assert chosen(periods, "2011-02-01") == [1]
    assert chosen(periods, [[serial(DAYS[1]), DAYS[2]]]) == [1, 2]
    assert chosen(periods, "2011-02 to 2011-03") == [1, 2, 3]


def test_serial_numbers_from_1904():
    token = DATES_FROM_1904.set(True)
    try:
        assert chosen([serial(day) - 1462 for day in DAYS], "2011-02") == [1, 2]
    finally:
        DATES_FROM_1904.reset(token)


def test_a_typed_month_that_excel_made_a_date_never_selects_one_day():
    february = serial(DAYS[1])
    assert_error(chosen(DAYS, february), VALUE, "'2011-02 for the month", "'2011-02-01")
    assert_error(chosen(DAYS, [[serial(date(2011, 1, 1)), february]]), VALUE, "for the month")
    assert chosen(["2011-01", "2011-02", february], february) == [1, 2]
    assert chosen([DAYS[0], DAYS[2]], february) == [1]


def test_years_numbers_and_labels():
    assert chosen([2023, "2024", 2024.0], 2024) == [1, 2]
    assert chosen([202312, 202401, 202402], "2024-Q1") == [1, 2]
    assert chosen([1, 2, 3, "12"], [[2], [12]]) == [1, 2, 3]
    assert chosen(["Budget", DAYS[0], " budget"], "BUDGET") == [0, 2]
    assert chosen(["Plan to date", "Q*", "Q1"], "Plan to date") == [0]


@pytest.mark.parametrize(
    ("periods", "base", "words"),
    [
        (DAYS, "2011-07", ["no rows", "2011-02,"]),
        (["Budget", "Actual"], "Forecast", ["no rows", "Budget, Actual"]),
        (["01/02/2024", "01/03/2024"], "2024-02", ["row 2", "01/02/2024", "day or the month"]),
        (["13/02/2024", "02/14/2024"], "2024-02", ["day or the month"]),
        ([date(2024, 5, 2), "13/02/2024"], "2024-02", ["row 3", "swapped"]),
        (["2024-02-10", "2024-02-30"], "2024-02", ["row 3", "not a valid date"]),
        (["Jan 2024", "Lut 2024"], "2024-Q1", ["row 3", "no known month"]),
        (["2024-01", "2024-02"], [["2024-01-01", "2024-02-15"]], ["row 3", "only partly in"]),
        (["Budget", "Actual"], [["Budget", "Actual"]], ["dates or numbers"]),
        (DAYS, [[2011, 2012, 2013]], ["a from and a to"]),
    ],
)
def test_a_doubtful_period_is_an_error(periods, base, words):
    assert_error(chosen(periods, base), VALUE, *words)


@pytest.mark.parametrize(
    "order",
    [
        ["Budget", "Forecast", "Actual"],
        ["Last year", "This year"],
        ["Nov", "Dec", "Jan"],
        ["February", "April", "October"],
        ["2", "9", "10"],
        ["P12 2023", "P2 2024", "P10 2024"],
        ["Q4 FY23", "Q1 FY24"],
        ["Budget 2024-02", "2023-12", "2024-02"],
        ["2023-Q4", "2024-Q1"],
    ],
)
def test_periods_are_listed_in_order(order):
    assert [row["period"] for row in listed([*reversed(order), "Total"])] == order


def test_a_column_of_identifiers_is_refused():
    codes = [["when"], *column(f"INV{number}" for number in range(50_001))]
    assert_error(PERIODS(codes, "when"), NUM, "over 50,000")
    assert_error(PERIODS(codes[:5002], "when"), NUM, "over 5,000")


def test_a_month_is_incomplete_if_the_data_stops_well_inside_it():
    def notes(days):
        weekdays = [date(2024, 1, 1) + timedelta(n) for n in range(days)]
        return [row["note"] for row in listed([day for day in weekdays if day.weekday() < 5])]

    assert notes(91) == ["", "", ""]  # 31 March was a Sunday
    assert notes(76) == ["", "", "The data ends on 2024-03-15, so 2024-03 is incomplete."]
    assert "under half" in listed(["2024-01"] * 50 + ["2024-02"] * 9)[1]["note"]
    assert not any(row["note"] for row in listed([date(2024, month, 1) for month in range(1, 13)]))
