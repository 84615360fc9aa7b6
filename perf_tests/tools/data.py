"""The figures of a report as CSV, with one figure in each row."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import Iterator

from description import copy_bandwidth, device, software
from markup import ABSENT, Block, Cell, Noted, Summary, Table
from output import write_file
from results import ReportError, Run

FIELDS = ["run", "device", "lacuna", "software", "table", "row", "column", "value", "unit", "note"]
NUMBER = re.compile(r"(-?\d[\d,]*\.?\d*(?:e[+-]\d+)?)(%?)")


def figure(table: str, row: str, column: str, cell: Cell) -> list[str]:
    """The fields from `table` on. A number loses its separators, and its unit moves to a field of its own."""
    value, note = (cell.figure, cell.note) if isinstance(cell, Noted) else (cell, "")
    table, _, unit = table.partition(", ")
    if not unit:
        column, _, unit = column.partition(", ")
    if number := NUMBER.fullmatch(value):
        value, unit = number[1].replace(",", ""), number[2] or unit
    return [table, row, column, value, unit, note]


def figures(block: Block) -> Iterator[list[str]]:
    if isinstance(block, Table) and not block.restates:
        title, *columns = block.header
        for name, *cells in block.rows:
            yield from (figure(title, str(name), *each) for each in zip(columns, cells) if each[1] != ABSENT)
    elif isinstance(block, Summary):
        for _, subject, named in block.findings:
            yield from (figure(f"{block.title} summary", subject, *each) for each in named.items())


def inert(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{text}" if re.match(r"\s*[=+@-]", text) and not NUMBER.fullmatch(text) else text


def read_rows(path: Path) -> list[list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
        header, *rows = [row for row in csv.reader(io.StringIO(text), strict=True) if row] or [FIELDS]
        if header != FIELDS:
            raise csv.Error(f"its first line is not {','.join(FIELDS)}")
    except (UnicodeDecodeError, csv.Error) as error:
        raise ReportError(f"{path} is no data file of this report: {error}") from error
    return rows


def replace_rows(path: Path, label: str, run: Run, blocks: list[Block]) -> None:
    """The new rows take the place of those with the same label, or else go to the end."""
    found = [figure("Machine", "copy", "Bandwidth, GB/s", speed)] if (speed := copy_bandwidth(run)) else []
    found += [each for block in blocks for each in figures(block)]
    origin = [label, device(run), run.context.get("lacuna_version", ""), software(run)]
    old = read_rows(path)
    rows = [row for row in old if row[0] != inert(label)]
    place = next((index for index, row in enumerate(old) if row[0] == inert(label)), len(old))
    rows[place:place] = [[inert(field) for field in origin + each] for each in found]
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows([FIELDS, *rows])
    write_file(path, stream.getvalue())
