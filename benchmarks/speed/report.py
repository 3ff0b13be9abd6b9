"""`xlfuncs report`, as a whole process. Run as a module, it shows how time and memory grow."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.pages import markdown_table, replace_block
from benchmarks.speed import Race, in_new_process, python, readout
from benchmarks.speed._pandas import sums_of_csv, sums_of_printed_csv, sums_of_xlsx

ROWS = 250_000
OPTIONS = (
    "--period date --item sku --quantity units --revenue sales --cost cost --by region,category"
)
BARE_ROWS = (
    "import sys, polars; "
    "polars.read_csv(sys.argv[1], try_parse_dates=True).write_excel(sys.argv[2])"
)


def export(folder, rows, rng, suffix=".csv"):
    """Two years of daily sales of up to 3,000 items."""
    sku = np.minimum(rng.geometric(1 / 500, rows), 3000)
    units = rng.geometric(0.2, rows)
    price = 5 + sku % 97
    frame = pl.DataFrame(
        {
            "date": np.datetime64("2024-01-01") + np.sort(rng.integers(0, 731, rows)),
            "sku": np.char.add("SKU", sku.astype(str)),
            "category": np.char.add("Category ", (sku % 12).astype(str)),
            "region": rng.choice(["North", "South", "East", "West", "Central"], rows),
            "units": units,
            "sales": (units * price * rng.uniform(0.8, 1.1, rows)).round(2),
            "cost": (units * price * rng.uniform(0.5, 0.6, rows)).round(2),
        }
    )
    path = Path(folder, f"sales{suffix}")
    (frame.write_csv if suffix == ".csv" else frame.write_excel)(path)
    return path


def as_printed(folder, rows, rng):
    """The same sales in no order, as a shop's system prints them: with ids, times and signs."""
    frame = pl.read_csv(export(folder, rows, rng), try_parse_dates=True).sample(
        fraction=1, shuffle=True, seed=1
    )
    moment = pl.col("date").cast(pl.Datetime) + pl.duration(
        seconds=pl.Series(rng.integers(0, 86_400, rows))
    )
    path = Path(folder, "printed.csv")
    frame.with_columns(
        *(pl.Series(name, [f"${7 * x:,.2f}" for x in frame[name]]) for name in ("sales", "cost")),
        date=moment.dt.strftime("%d/%m/%Y %H:%M:%S"),
        order=pl.Series([f"SO-{number:07}" for number in rng.permutation(rows)]),
    ).write_csv(path)
    return path


def command(path, output="pack.xlsx", options=OPTIONS):
    return ["report", str(path), *options.split(), "-o", str(path.with_name(output))]


def report(output, options, path):
    python("-m", "xlfuncs", *command(path, output, options))


def bare_rows(path):
    python("-c", BARE_ROWS, path, path.with_name("bare.xlsx"))


def races() -> Iterator[Race]:
    polars = "polars, reading them and writing the bare rows", bare_rows, 4
    pandas = "pandas, reading them and making three grouped sums"
    from_csv = pandas, partial(in_new_process, sums_of_csv), 0.4
    from_xlsx = pandas, partial(in_new_process, sums_of_xlsx), 0.4
    values = f"{OPTIONS} --values-only"
    with TemporaryDirectory() as folder:
        for work, suffix, output, options, peer in (
            (f"`xlfuncs report`, {ROWS:,} rows of CSV", ".csv", "pack.xlsx", OPTIONS, polars),
            ("The same, with no options", ".csv", "pack.xlsx", "", polars),
            ("The same rows as slides", ".csv", "pack.pptx", OPTIONS, from_csv),
            ("The same rows with `--values-only`", ".csv", "pack.xlsx", values, from_csv),
            ("The same, from xlsx", ".xlsx", "pack.xlsx", values, from_xlsx),
        ):
            prepare = partial(export, folder, ROWS, suffix=suffix)
            yield Race(work, prepare, partial(report, output, options), *peer)
        yield Race(
            "The same, from a CSV file with order ids, time stamps and amounts like $1,234.50",
            partial(as_printed, folder, ROWS),
            partial(report, "pack.xlsx", values),
            pandas,
            partial(in_new_process, sums_of_printed_csv),
            goal=0.4,
        )


def measured(arguments):
    """The seconds of processor time and the peak megabytes of a command in its own process."""
    # A child's peak starts from its parent's size, so a small go-between starts it.
    go_between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, "
        "check=True); used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    whole = [sys.executable, "-c", go_between, sys.executable, "-m", "xlfuncs", *arguments]
    seconds, peak = map(float, subprocess.check_output(whole).split())
    return f"{seconds:.1f} s", f"{peak:,.0f} MB"


def scaling() -> Iterator[tuple[str, str, str]]:
    rng = np.random.default_rng(1)
    for rows in (1_000, 100_000, 1_000_000):
        with TemporaryDirectory() as name:
            folder = Path(name)
            sales, output = export(folder, rows, rng), ["-o", folder / "other.xlsx"]
            for arguments in (
                command(sales),
                ["refresh", folder / "pack.xlsx", *output],
                ["drivers", sales, *output],
                readout.command(readout.export(folder, rows, rng)),
            ):
                yield f"`{arguments[0]}`, {rows:,} rows", *measured(arguments)
    with TemporaryDirectory() as folder:
        lookups, joined = with_lookups(Path(folder), 1_000_000, np.random.default_rng(1))
        yield "`report`, 1,000,000 rows with three lookups", *measured(lookups)
        yield "The same, already joined", *measured(joined)


def with_lookups(folder, rows, rng):
    """Two commands: on order lines with their orders, products and rates, and on all joined."""
    sales = pl.read_csv(export(folder, rows, rng)).with_columns(order=np.arange(rows) // 4 + 10**6)
    currency = pl.col("region").replace_strict({"North": "EUR", "South": "GBP"}, default="USD")
    orders = sales.unique("order", keep="first").select(
        "order", "date", "region", currency=currency
    )
    orders = orders.sort("order")
    dated = orders.with_columns(month=pl.col("date").str.head(7))
    rates = dated.select("month", "currency").unique()
    tables = {
        "lines": sales.select("order", "sku", "units", "sales", "cost"),
        "orders": orders,
        "products": sales.select("sku", "category").unique(),
        "rates": rates.with_columns(rate=rng.uniform(0.9, 1.3, rates.height).round(4)),
    }
    joined = tables["lines"].join(dated, "order", maintain_order="left")
    for name, key in (("products", "sku"), ("rates", ["month", "currency"])):
        joined = joined.join(tables[name], key, maintain_order="left")
    for name, table in {**tables, "joined": joined.drop("month")}.items():
        table.write_csv(folder / f"{name}.csv")
    converted = ["--fx", "rate", "--currency", "currency"]
    lookups = [f"--lookup={folder / name}.csv" for name in ("rates", "products", "orders")]
    return (
        [*command(folder / "lines.csv"), *converted, *lookups],
        [*command(folder / "joined.csv"), *converted],
    )


if __name__ == "__main__":
    table = markdown_table(("Command", "Processor time", "Peak memory"), scaling())
    print(table)
    if "--write" in sys.argv:
        replace_block("performance.md", "scaling", table)
