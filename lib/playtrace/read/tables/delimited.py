"""Text with commas, semicolons, tabs, bars or spaces between its cells, to the wanted columns.

`read_delimited` takes three steps. `_layout` finds the header, the delimiter and the first row.
`_parse` has pyarrow read the wanted columns. Then the rows are numbered as in the file, and the
ones that hold no data are dropped and counted.
"""

import csv
import io
import re
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from playtrace.read.errors import some
from playtrace.read.tables.headers import Wanted

MAX_LINE_BYTES = 4 << 20
HEADER_WITHIN_ROWS = 50
NUMERIC = ("time", "x", "y", "z")

#: The type of times, that of coordinates, and whether to use threads: the quickest first. What is
#: no plain number stays text, for `values` to make sense of.
_ATTEMPTS = [
    ("float64", "int32", True),
    ("float64", "float64", True),
    ("float64", "float64", False),
    ("string", "string", False),
]


class Raw(NamedTuple):
    cells: pd.DataFrame  # under our names, indexed by the row's number in the file
    names: dict[str, str]  # the file's name for each of those columns
    header: list[str]
    delimiter: str = ""  # of a format that is text
    dropped: int = 0


class _Layout(NamedTuple):
    data: bytes
    delimiter: str
    header: list[str]
    number: int  # of the header's line, from 1; the rows follow it
    start: int  # the byte at which they do
    width: int  # the cells in a row
    found: dict[str, int]  # the position of each wanted column


def find_header(data: bytes, wanted: Wanted) -> tuple[int, str, list[str]]:
    """The first line that names the most required columns: its number, delimiter and cells."""
    best, most = (0, ",", [""]), (-1, False, False)
    lines = data[: 1 << 20].splitlines()[: HEADER_WITHIN_ROWS + 1]
    for number, line in enumerate(lines[:HEADER_WITHIN_ROWS], 1):
        text = line[: csv.field_size_limit()].decode(errors="replace").removeprefix("# ")
        for delimiter in "\t;|, ":
            spaced = delimiter == " "
            rows = csv.reader([text.strip(" ")], delimiter=delimiter, skipinitialspace=True)
            count = wanted.count(cells := next(rows))
            # The most wanted names win; then a real delimiter over spaces; then several cells.
            score = (count, not spaced and (len(cells) > 1 or count > 0), len(cells) > 1)
            prose = spaced and len(cells) > len(b"".join(lines[number : number + 1]).split())
            if score > most and not prose:
                best, most = (number, delimiter, [cell.strip() for cell in cells]), score
        if most[0] == len(wanted.required) and (most[2] or best[1] == " "):
            break
    return best


def _is_data(row: list[str], wanted: Wanted, notes: list[str]) -> bool:
    """Whether the first row is no header, which it need not be if columns go by position."""
    places = {role: str(own) for role, own in wanted.chosen.items()}
    cells = {role: "".join(row[int(i) :][:1]) for role, i in places.items() if i.isdecimal()}
    if not {*wanted.required} <= {*cells}:
        return False
    if row == [str(i) for i in range(len(row))]:
        notes.append("took the first row for a header that numbers the columns")
        return False
    digits = [re.search(r"\d", cell) for role, cell in cells.items() if role in NUMERIC]
    return any(digits) if digits else not Wanted(["player", *wanted.required]).count(row)


def _refuse_stray_quotes(data: bytes, delimiter: str, width: int) -> None:
    """A quoted cell may span lines, but must be closed, and must not swallow whole rows."""
    mark = delimiter.encode()
    # The pattern is a cell that opens with a quote: its text, and its closing quote if it has one.
    edge = re.escape(mark) + rb"\r\n"
    for cell in re.finditer(rb'(?<![^%b])"((?:[^"]++|"")*+)("(?![^ %b]))?' % (edge, edge), data):
        if lines := len(cell[1].splitlines()[1:]) + cell[1].endswith((b"\r", b"\n")):
            rows = cell[1].count(mark) == lines * (width - 1) and b", " not in cell[1]
            if rows or not cell[2]:
                raise ValueError(
                    f"the quotation mark in row {len(data[: cell.start() + 1].splitlines())} is "
                    "never closed in its cell, and would swallow rows. Close or remove it."
                )


def _layout(data: bytes, wanted: Wanted, notes: list[str]) -> _Layout:
    number, delimiter, header = find_header(data, wanted)
    if delimiter == " ":  # columns may be lined up
        data = re.sub(rb"(?<![^ \r\n]) +| +(?![^\r\n])", b"", re.sub(b"  +", b" ", data))
    if _is_data(header, wanted, notes):
        number, header = number - 1, [str(i) for i in range(len(header))]
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    start = sum(len(line.encode()) for line in islice(lines, number))
    line = lines.readline(csv.field_size_limit())
    first, found = next(csv.reader([line], delimiter=delimiter), []), wanted.find(header)
    if len(first) == len(header) + 1 and first[-1].strip() and (line[0] == '"' or first[0] == "1"):
        header = ["", *header]  # as R writes it: row names, which have no header
        found = {role: i + 1 for role, i in found.items()} | {"row name": 0}
    # Some programs end every row with a delimiter but not the header, or the reverse.
    spare = first[len(header) :] + header[len(first) :]
    width = len(header) if any(spare) or len(first) <= max(found.values()) else len(first)
    return _Layout(data, delimiter, header, number, start, width, found)


def _parse(layout: _Layout, plain: bool) -> tuple[pd.DataFrame, dict[int, str]]:
    """The wanted columns, by the first of `_ATTEMPTS` that works; and the lines without cells."""
    data, delimiter, _, number, start, width, found = layout
    skipped: dict[int, str] = {}  # blank lines, and remarks such as a footer
    ragged: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        content = row.text.strip(f" \t{delimiter}")
        if content and (row.actual_columns > 1 or '"' in content):
            ragged.append(row)
            return "error"
        skipped[number + row.number] = content
        return "skip"

    def parse(time: str, cell: str, threads: bool) -> pd.DataFrame:
        numeric = {"time": time, "x": cell, "y": cell, "z": cell}
        types = {str(i): numeric.get(role, "string") for role, i in found.items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:] if start < len(data) else b"\n"),
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(width)],
                use_threads=threads,
                block_size=MAX_LINE_BYTES,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else judge,  # threads do not number rows
            ),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types)),
        )
        table = pa.table({role: table[str(i)] for role, i in found.items()})
        return table.to_pandas(categories=[r for r in found if r not in NUMERIC], split_blocks=True)

    for attempt in _ATTEMPTS if plain and delimiter != ";" else _ATTEMPTS[-1:]:
        try:
            return parse(*attempt), skipped
        except pa.ArrowInvalid:
            if ragged:
                row = ragged[0]
                raise ValueError(
                    f"row {number + row.number} has {row.actual_columns} cell(s), not {width}: "
                    f"{row.text[:60]!r}. Mend or remove it; quote cells that hold {delimiter!r}."
                ) from None
    raise ValueError("a quotation mark is never closed, or a line is over 4 MiB long. Mend it.")


def read_delimited(data: bytes, wanted: Wanted, plain: bool, notes: list[str]) -> Raw:
    """The wanted columns of some text. With `plain`, what looks like a number is taken for one."""
    data, delimiter, header, number, start, width, found = layout = _layout(data, wanted, notes)
    cells, skipped = _parse(layout, plain)
    rows = pd.RangeIndex(number + 1, number + 1 + len(cells) + len(skipped))
    cells.index = rows.drop(list(skipped)) if skipped else rows
    # Fewer rows than lines: a quoted cell spans several.
    if b'"' in data and len(rows) <= (data.count(b"\n", start, -1) or data.count(b"\r", start, -1)):
        _refuse_stray_quotes(data, delimiter, width)
    if "row name" in found and cells.pop("row name").duplicated().any():
        raise ValueError(f"the rows have a cell more than the header in row {number}. Name it.")

    names = {role: header[found[role]] for role in cells}
    again = np.logical_and.reduce([cells[role] == name for role, name in names.items()])
    if again.any():  # as when files are joined
        skipped |= dict.fromkeys(cells.index[again], "the header again")
        cells = cells[~again]
    if remarks := [f"row {row} ({text[:30]!r})" for row, text in skipped.items() if text]:
        notes.append(f"dropped {len(remarks):,} line(s) without data: {some(remarks, 2)}")
    return Raw(cells, names, header, delimiter, len(remarks))
