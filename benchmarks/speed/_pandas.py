"""pandas' side of the races that also run as whole processes."""

import itertools
import math

import pandas as pd

from benchmarks.speed._work import HEADER, MONTHS, PERIODS


def pandas_bridge(frame, daily=False):
    """The same totals. It makes no check on labels, total rows, scenarios or currencies."""
    month = frame.month
    now = month >= 45717 if daily else month == MONTHS[2]
    before = ~now & (month >= 45689) if daily else month == MONTHS[1]
    figures = frame[["quantity", "revenue"]].assign(now=now, sku=frame.sku)
    sums = figures[now | before].groupby(["sku", "now"], sort=False).sum().unstack()
    q0, q1, r0, r1 = (sums[name, side] for name in HEADER[3:] for side in (False, True))
    new, gone, kept = q0.isna(), q1.isna(), (q0 > 0) & (q1 > 0)
    mean_price = r0[kept].sum() / q0[kept].sum()
    at_base_prices = (q1 * r0 / q0)[kept].sum()
    return [
        r0.sum(),
        (q1[kept].sum() - q0[kept].sum()) * mean_price,
        at_base_prices - q1[kept].sum() * mean_price,
        r1[kept].sum() - at_base_prices,
        r1[new].sum(),
        -r0[gone].sum(),
        (r1 - r0)[~kept & ~new & ~gone].sum(),
        r1.sum(),
    ]


def pandas_shapley(sums: pd.DataFrame) -> pd.DataFrame:
    factors = pd.DataFrame(
        {"c": sums.customer, "f": sums.order / sums.customer, "b": sums.sales / sums.order}
    )
    base, current = (factors.xs(period, level="month") for period in PERIODS[1:])
    parts = 0 * base
    for order in itertools.permutations(factors):
        mixed = base.copy()
        for name in order:
            before = mixed.prod(axis=1)
            mixed[name] = current[name]
            parts[name] += (mixed.prod(axis=1) - before) / math.factorial(3)
    return parts


def pandas_tree(frame: pd.DataFrame, by: list[str]) -> list[pd.DataFrame]:
    frame = frame[frame.month.isin(PERIODS[1:])].assign(whole=0)
    wanted = {"customer": "nunique", "order": "nunique", "sales": "sum"}
    return [
        pandas_shapley(frame.groupby([key, "month"], observed=True).agg(wanted))
        for key in ["whole", *by]
    ]


def grouped_sums(frame):
    month = frame.date.dt.to_period("M")
    return [
        frame.groupby([month, name])[["units", "sales", "cost"]].sum()
        for name in ("sku", "region", "category")
    ]


def sums_of_csv(path):
    grouped_sums(pd.read_csv(path, parse_dates=["date"]))


def sums_of_printed_csv(path):
    frame = pd.read_csv(path, parse_dates=["date"], date_format="%d/%m/%Y %H:%M:%S")
    for name in ("sales", "cost"):
        frame[name] = frame[name].str.replace("[$,]", "", regex=True).astype(float)
    grouped_sums(frame)


def sums_of_xlsx(path):
    grouped_sums(pd.read_excel(path, engine="calamine"))


def bridge_of_file(path):
    pandas_bridge(pd.read_pickle(path))


def tree_of_file(path):
    pandas_tree(pd.read_pickle(path), [])
