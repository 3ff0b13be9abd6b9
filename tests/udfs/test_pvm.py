from collections import defaultdict
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import assert_error, csv_cells, records
from xlfuncs.cells.values import NA, NUM, VALUE, CellError
from xlfuncs.udfs import PVM

HEADER = ["period", "item", "units", "revenue", "region", "cost", "fx", "currency"]
EFFECTS = ["volume", "mix", "price", "new", "discontinued", "other", "cost", "fx"]
SALES = [
    ["old", "A", 100, 1000],
    ["old", "B", 50, 1000],
    ["old", "D", 10, 50],
    ["now", "A", 90, 990],
    ["now", "B", 80, 1600],
    ["now", "N", 20, 600],
]


def bridge(rows, item="item", **options):
    data = [HEADER[: len(rows[0])], *rows]
    return PVM(data, "period", "old", "now", item, "units", "revenue", **options)


def moved(rows, **options):
    """The effects of the total that are not 0."""
    total = records(bridge(rows, **options))[-1]
    return pytest.approx({name: total[name] for name in EFFECTS if total[name]})


def in_fractions(rows, margin):
    """The textbook definitions, item by item."""
    sums = defaultdict(dict)
    for period, item, units, revenue, _, cost in rows:
        added = (units, revenue, cost * margin)
        if not any(added):
            continue
        before = sums[item].get(period, [Fraction(0)] * 3)
        sums[item][period] = [a + b for a, b in zip(before, added, strict=True)]
    effects, kept = dict.fromkeys(EFFECTS, 0), []
    for sides in sums.values():
        (q0, r0, c0), (q1, r1, c1) = (sides.get(each, [0, 0, 0]) for each in ("old", "now"))
        if q0 > 0 and q1 > 0:
            kept.append((q0, q1, r0 - c0))
            effects["price"] += q1 * (r1 / q1 - r0 / q0)
            effects["cost"] -= q1 * (c1 / q1 - c0 / q0)
        else:
            kind = "other" if len(sides) == 2 else "new" if "now" in sides else "discontinued"
            effects[kind] += r1 - c1 - r0 + c0
    if kept:
        before, after, amount = map(sum, zip(*kept, strict=True))
        effects["volume"] = (after - before) * amount / before
        effects["mix"] = sum(q1 * m0 / q0 for q0, q1, m0 in kept) - after * amount / before
    return {name: float(value) for name, value in effects.items()}


LEDGERS = st.lists(
    st.tuples(
        st.sampled_from(["old", "now"]),
        st.sampled_from("ABCDE"),
        st.integers(-5, 20),
        st.integers(-100, 1000),
        st.sampled_from(["North", "South", "West"]),
        st.integers(0, 500),
    ).map(list),
    max_size=30,
).map(lambda rows: [["old", "A", 1, 9, "North", 4], ["now", "B", 1, 7, "West", 2], *rows])


def test_worked_example():
    table = bridge(SALES)
    assert table[0] == ["group", "base", *EFFECTS, "current"]
    assert table[1] == pytest.approx(["Total", 2050, 800 / 3, 700 / 3, 90, 600, -50, 0, 0, 0, 3190])
    assert bridge(SALES, output="price") == 90


@given(LEDGERS, st.booleans())
def test_totals_against_exact_fractions_and_alike_in_every_grouping(rows, margin):
    expected = pytest.approx(in_fractions(rows, margin), abs=1e-8)
    options = {"cost": "cost" if margin else None, "totals": "none"}
    options["accept"] = "signs,amounts,duplicates"
    assert {name: records(bridge(rows, **options))[0][name] for name in EFFECTS} == expected
    (whole,) = records(bridge(rows, within="region", **options))
    for by in ("region", "item", "region,item"):
        *groups, total = records(bridge(rows, by=by, within="region", **options))
        assert total == pytest.approx(whole, abs=1e-8)
        for row in (*groups, total):
            assert row["base"] + sum(map(row.get, EFFECTS)) == pytest.approx(
                row["current"], abs=1e-8
            )


def test_retail_against_pandas(shared_data):
    data = csv_cells(shared_data / "online_retail.csv")
    table = PVM(data, "month", "2011-02", "2011-03", "sku", "quantity", "revenue", by="sku")
    checked = [498062.65, 157912.31, 179031.41, -182170.13, 30016.66, -4511.78, 4925.95]
    assert table[-1][1:] == pytest.approx([*checked, 0, 0, 683267.08], abs=0.005)
    (dot,) = (row for row in records(table) if row["group"] == "DOT")
    assert dot["price"] == pytest.approx(-169942.62, abs=0.005)


def test_financial_sample_against_pandas(shared_data):
    data = list(openpyxl.load_workbook(shared_data / "financial_sample.xlsx").active.values)
    table = PVM(data, "Date", "2014-11", "2014-12", "Product", "Units Sold", "Sales", cost="COGS")
    checked = [604600.20, 507212.31, 199557.25, -122374.48, 0, 0, 0, 836770.61, 0, 2025765.90]
    assert table[1][1:] == pytest.approx(checked, abs=0.005)


def test_a_price_rise_in_one_group_stays_there_and_an_item_is_not_new_to_a_group():
    rows = [["old", "A", 10, 100, "North"], ["old", "A", 10, 100, "South"]]
    rows += [["now", "A", 10, 100, "North"], ["now", "A", 10, 130, "South"]]
    rows += [["now", "A", 5, 50, None]]
    found = bridge(rows, by="region", output="group,volume,price,new", sort=True)
    assert found == [["(blank)", 50, 0, 0], ["South", 0, 30, 0], ["North", 0, 0, 0]]


def test_returns_net_off_and_net_returns_are_other():
    rows = [["old", "A", 10, 100], ["now", "A", 12, 120], ["now", "A", -2, -20]]
    rows += [["old", "R", 5, 50], ["now", "R", -1, -10]]
    assert moved(rows) == {"other": -60}


def test_a_quantity_that_is_zero_but_for_rounding_has_no_price():
    rows = [["old", "A", units, 10] for units in (0.1, 0.2, -0.3)] + [["now", "A", 5, 50]]
    assert moved(rows) == {"other": 20}


def test_rows_without_an_item_or_a_quantity_are_other():
    extra = [["now", "A", None, 25], ["old", None, 1, 7], ["now", " ", 9, 10], [None] * 4]
    assert bridge(SALES + extra, output="price,other,current") == [[90, 28, 3225]]


def test_labels_match_across_case_but_codes_keep_their_zeros():
    rows = [["old", "ab", 1, 5], ["now", " AB ", 1, 6], ["old", 123, 1, 5], ["now", "123", 1, 7]]
    assert moved([*rows, ["now", "00123", 1, 9]]) == {"price": 3, "new": 9}


def test_an_item_of_several_columns():
    rows = [["old", "A", 1, 5, "North"], ["now", "A", 1, 8, "South"]]
    assert moved(rows) == {"price": 3}
    assert moved(rows, item="item,region") == {"new": 8, "discontinued": -5}


@pytest.mark.parametrize(
    "totals",
    [
        [["Total", None, 350, 5240]],
        [[None, "Grand Total", 350, 5240]],
        [[None, None, 350, 5240]],
        [["old", "Total", 160, 2050], ["now", "合计", 190, 3190], [None, None, 350, 5240]],
    ],
)
def test_total_rows_change_nothing(totals):
    assert bridge(SALES + totals) == bridge(SALES)


def test_a_stale_total_is_refused_and_a_product_named_total_is_kept():
    assert_error(bridge([*SALES, ["now", "Total", 190, 3150]]), VALUE, "row 8", "total row")
    assert bridge([*SALES, ["now", "Total", 2, 30]], output="new") == 630
    assert bridge([*SALES, ["now", "Total Gym", 2, 3190]], output="new") == 3790


@pytest.mark.parametrize(
    ("row", "code", "words"),
    [
        ([None, "A", 1, 10], VALUE, ['"period"', "row 8", "blank"]),
        (["now", "A", 1, None], VALUE, ['"revenue"', "row 8", "blank"]),
        (["now", "A", 1, "1,234"], VALUE, ["row 8", "1,234"]),
        (["other", "A", CellError(NA), 1], NA, ["row 8"]),
        (["now", "A", 1, 1e200], NUM, ["revenue"]),
    ],
)
def test_a_row_that_cannot_be_booked_is_an_error(row, code, words):
    assert_error(bridge([*SALES, row]), code, *words)


def test_a_full_column_of_rows_ties_to_the_cent():
    rows = [["old", "A", 1.0, 9999.99]] * 1_048_574 + [["now", "A", 1.0, 5.0]]
    assert bridge(rows, output="base") == pytest.approx(1_048_574 * 999_999 / 100, abs=0.001)


def test_fx_is_current_local_amount_times_the_change_in_rate():
    rows = [["old", "A", 10, 100, "", 60, 1.2], ["now", "A", 20, 220, "", 130, 1.5]]
    rows += [["now", "N", 1, 10, "", 4, 1.5]]
    assert moved(rows, fx="fx") == {"volume": 120, "price": 24, "new": 15, "fx": 66}
    margin = {"volume": 48, "price": 24, "cost": -12, "new": 9, "fx": 27}
    assert moved(rows, fx="fx", cost="cost") == margin


def test_a_shift_between_currencies_is_never_taken_for_fx():
    rows = [
        [period, "A", units, units * price, "", 0, rate, currency]
        for period, yen_units in (("old", 10), ("now", 30))
        for units, price, rate, currency in ((10, 7, 1, "USD"), (yen_units, 1000, 0.007, "JPY"))
    ]
    assert_error(bridge(rows, fx="fx"), VALUE, '"A"', "currency column")
    assert moved(rows, fx="fx", currency="currency") == {"volume": 140}


def test_a_rate_must_be_positive():
    rows = [["old", "A", 1, 1, "", 0, 1], ["now", "A", 1, 1, "", 0, 0]]
    assert_error(bridge(rows, fx="fx"), NUM, "fx")


def test_a_shift_between_currencies_with_near_rates_does_not_pass_for_fx():
    rows = [
        [period, "A", units, 10 * units, "", 0, rate, currency]
        for period, split in (("old", (100, 100)), ("now", (20, 180)))
        for units, rate, currency in zip(split, (1.08, 1.13), ("EUR", "CHF"), strict=True)
    ]
    assert_error(bridge(rows, fx="fx"), VALUE, "currency")
    assert records(bridge(rows, fx="fx", currency="currency"))[-1]["fx"] == pytest.approx(0)
    # As daily rates of one currency, the mean went from 1.105 to 1.125.
    assert moved(rows, fx="fx", currency="item") == {"fx": 40}


def test_costs_with_a_ledgers_sign_are_not_added_to_the_margin():
    rows = [[*row, "", -0.6 * row[3]] for row in SALES]
    assert_error(bridge(rows, cost="cost"), VALUE, "reverse the signs")


@pytest.mark.parametrize("name", ["Result", "Overall Result", "Zwischensumme", "Sous-total"])
def test_an_erp_systems_total_rows_are_left_out(name):
    assert bridge([*SALES, ["old", name, 160, 2050], ["now", name, 190, 3190]]) == bridge(SALES)


@pytest.mark.parametrize("label", [float, "INV-{}".format])
def test_a_column_of_ids_is_refused_as_the_period(label):
    rows = [[label(10**9 + row), "A", 1, 1] for row in range(50_001)]
    assert_error(bridge(rows), NUM, "over 50,000 different labels")


@pytest.mark.parametrize("headings", [("line", "order"), ("id", "id"), (None, None)])
def test_an_orders_total_is_not_split_by_item_whatever_heads_the_orders(headings):
    rows = [
        [period, item, units, 100 + order, f"{period} {order} {item}", f"{period} {order}"]
        for period in ("old", "now")
        for order in range(5)
        for units, item in enumerate("ABC", 1)
    ]
    data = [[*HEADER[:4], *headings], *rows]
    result = PVM(data, "period", "old", "now", "item", "units", "revenue")
    assert_error(result, VALUE, 'cannot be split by "item"')
