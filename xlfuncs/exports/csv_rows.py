"""The rows of a CSV file, whichever delimiter it has."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from xlfuncs.cells.numbers import quoted
from xlfuncs.cells.ranges import MAX_TITLE_ROWS
from xlfuncs.cells.values import Cell
from xlfuncs.core.errors import InputError, Problem
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.exports.header_fit import header_fit
from xlfuncs.language.messages import _
from xlfuncs.language.text import shortened

# What Excel saves a CSV file in, on Windows in most languages.
_ENCODINGS = ("cp1252", "gb18030", "cp950", "cp932", "cp949", "cp1250", "cp1251", "cp1254")
_LINE_BREAK = re.compile(r"\r\n?|\n")


def csv_rows(
    path: Path, names: Collection[str], encoding: str | None, option: str
) -> tuple[Iterator[Sequence[Cell]], int]:
    """The rows, and about how many there are."""
    content = path.read_bytes()
    text, encoding = _decoded(content, path.name, encoding, option)

    def rows(start: str, delimiter: str) -> Iterator[Sequence[Cell]]:
        return _rows(io.StringIO(start, newline=""), delimiter, False, path.name)

    def fits(start: str) -> dict[str, tuple[int, int]]:
        return {each: header_fit(rows(start, each), names) for each in ",;\t|"}

    start = text[:100_000]
    delimiter, (found, _width) = max(fits(start).items(), key=lambda each: each[1])
    if not found:
        unquoted = "\n".join(str(row[0]) for row in rows(start, delimiter) if row)
        if max(fits(unquoted).values())[0]:
            raise InputError(
                f"Each line of {path.name} is inside one pair of quotation marks, so it has only "
                "one column; export it again, or split it in Excel with Data > Text to Columns."
            )
    # A StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    return _rows(lines, delimiter, True, path.name), text.count("\n")


def _rows(lines: TextIO, delimiter: str, strict: bool, name: str) -> Iterator[Sequence[Cell]]:
    return chain.from_iterable(_batches(lines, delimiter, strict, name))


def _batches(lines: TextIO, delimiter: str, strict: bool, name: str) -> Iterator[list[list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    while True:
        batch: list[list[str]] = []
        done = reader.line_num
        try:
            batch.extend(islice(reader, MAX_TITLE_ROWS))
        except csv.Error as error:
            line = done + len(_row_for_each_line(batch)) + 1
            raise InputError(
                f"Line {line} of {name} is not valid CSV ({error}); fix its quotation marks."
            ) from None
        if not batch:
            return
        yield batch if reader.line_num == done + len(batch) else _row_for_each_line(batch)


def _row_for_each_line(rows: list[list[str]]) -> list[list[str]]:
    """An empty row for each line break inside quotes keeps the line numbers true."""
    padded = []
    for row in rows:
        padded.append(row)
        padded += ([] for _break in _LINE_BREAK.finditer(",".join(row)))
    return padded


def _decoded(content: bytes, name: str, encoding: str | None, option: str) -> tuple[str, str]:
    """The text and its encoding. The one that is given is for a file that is not Unicode."""
    for each in filter(None, [json.detect_encoding(content), encoding]):
        try:
            with suppress(UnicodeError):
                return content.decode(each), each
        except LookupError:
            raise InputError(f"{option} cannot be {quoted(encoding)}; try cp1252.") from None
    ask(question := _which_encoding(name, content, option))
    raise question  # a wrong guess would garble the other questions


def _which_encoding(name: str, content: bytes, option: str) -> Question:
    """Each choice shows the first cell that is not plain ASCII, as that encoding reads it."""
    setting, choices = option.removeprefix("--").replace("-", "_"), []
    readings: dict[str, str] = {}
    for encoding in _ENCODINGS:
        with suppress(UnicodeError):
            readings.setdefault(content.decode(encoding), encoding)
    for reading, encoding in readings.items():
        cells = re.finditer(r'[^",;\t\r\n]+', reading)
        example = shortened(next((x[0] for x in cells if not x[0].isascii()), ""))
        label = _("{example}, as {encoding}", example=quoted(example), encoding=encoding)
        choices.append(Choice(label, setting, encoding))
    choices.append(Choice(_("Another encoding"), setting, "", "NAME"))
    text = _("{file} is not Unicode text. Which of these reads correctly?", file=name)
    return Question(Problem.ENCODING, text, choices, in_workbook=False)
