"""`xlfuncs calc`: recalculate a workbook without Excel."""

import argparse
import sys
from pathlib import Path

from xlfuncs.cells.values import Cell
from xlfuncs.cli import Commands
from xlfuncs.core.errors import InputError
from xlfuncs.files import write_atomically

MAX_PRINTED_PROBLEMS = 100
_MENDED = (
    "This readout of xlfuncs 0.2.0 has five formulas on Workings that give #REF! in Excel. "
    "calc corrects them in the file that it saves."
)
_TOOK_OURS = "calc's values were used."
_KEPT_EXCELS = (
    "Excel's values were kept. They are out of date if another program changed their inputs "
    "after Excel; --replace-stored takes calc's."
)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "calc",
        help="calculate a workbook without Excel",
        description="Calculate a workbook's formulas, built-in ones and those of xlfuncs, and "
        "print what the xlfuncs formulas give. Exits with 1 if any of them failed.",
    )
    parser.add_argument("workbook", type=Path, help="an .xlsx or .xlsm file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="save the workbook here with its values stored; without this, no file changes",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="first change a named input or a cell, as in alpha=0.01 or Inputs!B2=5%%",
    )
    parser.add_argument(
        "--replace-stored",
        action="store_true",
        help="where calc disagrees with the value that Excel stored, take calc's",
    )
    parser.add_argument("--all", action="store_true", help="print every result, uncut")
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="print only failures and disagreements"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from xlfuncs.calc import recalculate
    from xlfuncs.calc.terminal import listing, read_setting
    from xlfuncs.cli._progress import progress_bar

    output = options.output
    if output:
        _check_output(options.workbook, output)
    changes = dict(map(read_setting, options.set))
    content, takes_ours = options.workbook.read_bytes(), options.replace_stored
    with progress_bar(4, options.quiet) as begin_step:
        done = recalculate(content, changes, replace_stored=takes_ours, progress=begin_step)
    if output:
        write_atomically(output, done.content)
    if not options.quiet:
        for line in listing(done.results, options.all):
            print(line)
        print(
            f"Saved {output}." if output else "Nothing was saved; add -o FILE to store the values."
        )
        _report([f"{cell} {why}, so it keeps its stored value." for cell, why in done.kept.items()])
        if done.is_mended:
            _report([_MENDED])
        failed = {failure.reason for failure in done.failures}
        _report([f"{at}: #SPILL! {why}" for at, why in done.blocked.items() if why not in failed])
    disagreements = [
        f"{cell}: Excel stored {_quoted(theirs)}, but calc gives {_quoted(ours)}."
        for cell, (theirs, ours) in done.disagreements.items()
    ]
    _report(disagreements, in_full=options.all)
    if done.disagreements:
        _report([_TOOK_OURS if takes_ours else _KEPT_EXCELS])
    _report(list(map(str, done.failures)))
    return 1 if done.failures else 0


def _quoted(value: Cell) -> str:
    from xlfuncs.calc.terminal import shown

    return f'"{shown(value)}"' if isinstance(value, str) else shown(value)


def _check_output(source: Path, output: Path) -> None:
    """Excel refuses a file whose extension does not match its content."""
    kinds = {".xlsx", ".xlsm", ".xltx", ".xltm"}
    kind = source.suffix.lower()
    if kind in kinds and output.suffix.lower() != kind:
        raise InputError(
            f"The output is the same kind of file as the input; end its name in {kind}."
        )


def _report(lines: list[str], in_full: bool = False) -> None:
    sys.stdout.flush()
    for line in lines if in_full else lines[:MAX_PRINTED_PROBLEMS]:
        print(line, file=sys.stderr)
    if len(lines) > MAX_PRINTED_PROBLEMS and not in_full:
        print(f"... and {len(lines) - MAX_PRINTED_PROBLEMS:,} more", file=sys.stderr)
