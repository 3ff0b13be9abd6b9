import argparse
import gc
import statistics
import time
from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import numpy as np

from benchmarks import speed
from benchmarks.pages import markdown_table, replace_block
from xlfuncs.udfs import CellError

HEADER = ("Work", "xlfuncs", "Peer", "Ratio")
SECONDS_A_SIDE = 1.5
MIN_ROUNDS, MAX_ROUNDS = 7, 200


def timed(run: Callable[[Any], object], data: object) -> float:
    start = time.perf_counter()
    result = run(data)
    seconds = time.perf_counter() - start
    if isinstance(result, CellError):
        raise SystemExit(f"{result}: {result.reason}")
    return seconds


def median_times(race: speed.Race) -> list[float]:
    """The sides take turns on the same fresh data. A slow peer gets fewer rounds."""
    rng = np.random.default_rng()
    sides = [race.ours] if race.theirs is None else [race.ours, race.theirs]
    times: list[list[float]] = [[] for _ in sides]
    rounds, seconds = (MIN_ROUNDS, 2 * SECONDS_A_SIDE) if race.theirs else (3, 0)
    start = time.perf_counter()
    for round_number in range(MAX_ROUNDS):
        if round_number >= rounds and time.perf_counter() - start > seconds:
            break
        data = race.prepare(rng)
        gc.freeze()  # or each side pays for collections that walk the prepared rows
        for run, so_far in zip(sides, times, strict=True):
            if sum(so_far) < 5 * SECONDS_A_SIDE:
                so_far.append(timed(run, data))
        gc.unfreeze()
    return [statistics.median(each) for each in times]


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def row(race: speed.Race) -> tuple[str, ...]:
    ours, *theirs = median_times(race)
    cells, verdict = (race.work, duration(ours)), ""
    if theirs:
        ratio = theirs[0] / ours
        digits = 2 if ratio < 1 else 1 if ratio < 100 else 0
        cells += (race.peer, f"{ratio:,.{digits}f}x")
        verdict = f"(goal of {race.goal:g}x {'met' if ratio >= race.goal else 'MISSED'})"
    print(" | ".join(cells), verdict, flush=True)
    return cells


families = [module.name for module in iter_modules(speed.__path__) if module.name[0] != "_"]
parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
parser.add_argument("family", nargs="*", help=f"any of {', '.join(families)}; all by default")
choice = parser.add_mutually_exclusive_group()
choice.add_argument("--only", default="", help="run the races whose name holds this text")
choice.add_argument("--write", action="store_true", help="put the races with a peer in the docs")
options = parser.parse_args()
for family in options.family or families:
    races = import_module(f"{speed.__name__}.{family}").races()
    wanted = (
        race for race in races if (race.theirs if options.write else options.only in race.work)
    )
    rows = list(map(row, wanted))
    if options.write and rows:
        replace_block("performance.md", family, markdown_table(HEADER, rows))
