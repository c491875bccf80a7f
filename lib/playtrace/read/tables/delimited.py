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
from playtrace.read.tables.headers import Raw, Wanted

MAX_LINE_BYTES = 4 << 20
HEADER_WITHIN_ROWS = 50
_NUMERIC = ("time", "x", "y", "z")

#: The type of times, that of coordinates, and whether to use threads: the quickest first. What is
#: no plain number stays text, for `values` to make sense of.
_ATTEMPTS = [
    ("float64", "int32", True),
    ("float64", "float64", True),
    ("float64", "float64", False),
    ("string", "string", False),
]


class _Layout(NamedTuple):
    data: bytes
    delimiter: str
    header: list[str]
    header_line: int  # from 1; the rows follow it
    width: int  # the cells in a row
    positions: dict[str, int]  # of each role


def find_header(data: bytes, wanted: Wanted) -> tuple[int, str, list[str]]:
    """The first line that names the most required columns: its number, delimiter and cells."""
    best = (0, ",", [""])
    best_score = (-1, False, False)
    lines = data[: 1 << 20].splitlines()
    for number, line in enumerate(lines[:HEADER_WITHIN_ROWS], 1):
        text = line[: csv.field_size_limit()].decode(errors="replace").removeprefix("# ").strip(" ")
        for delimiter in "\t;|, ":
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            by_spaces = delimiter == " "
            # A title has more words than the line below it has cells.
            if by_spaces and len(cells) > len(b"".join(lines[number : number + 1]).split()):
                continue
            count = wanted.count(cells)
            several = len(cells) > 1
            # The most wanted names win; then a real delimiter over spaces; then several cells.
            score = (count, not by_spaces and (several or count > 0), several)
            if score > best_score:
                best = (number, delimiter, list(map(str.strip, cells)))
                best_score = score
        most, _, several = best_score
        if most == len(wanted.required) and (several or best[1] == " "):
            break
    return best


def _is_data(row: list[str], wanted: Wanted, notes: list[str]) -> bool:
    """Whether the first row is no header, which it need not be if columns go by position."""
    by_position = {str(position): cell for position, cell in enumerate(row)}
    chosen = {role: str(name) for role, name in wanted.chosen.items()}
    if not all(chosen.get(role, "").isdecimal() for role in wanted.required):
        return False
    if row == list(by_position):
        notes.append("took the first row for a header that numbers the columns")
        return False
    numbers = [by_position[chosen[role]] for role in _NUMERIC if chosen.get(role) in by_position]
    if numbers:
        return bool(re.search(r"\d", "".join(numbers)))
    return not Wanted(["player", *wanted.required], [], {}).count(row)


def _refuse_stray_quotes(data: bytes, delimiter: str, width: int) -> None:
    """A quoted cell may span lines, but must be closed, and must not swallow whole rows."""
    mark = delimiter.encode()
    edge = re.escape(mark) + rb"\r\n"
    # A cell that opens with a quote: its text, and its closing quote if it has one.
    quoted_cell = rb'(?<![^%b])"((?:[^"]++|"")*+)("(?![^ %b]))?' % (edge, edge)
    for cell in re.finditer(quoted_cell, data):
        text, closing_quote = cell.groups()
        line_breaks = len(re.findall(rb"\r\n?|\n", text))
        if not line_breaks:
            continue
        holds_rows = text.count(mark) == line_breaks * (width - 1) and b", " not in text
        if holds_rows or not closing_quote:
            row = len(data[: cell.start() + 1].splitlines())
            raise ValueError(
                f"the quotation mark in row {row} is never closed in its cell, and would swallow "
                "rows. Close or remove it."
            )


def _layout(data: bytes, wanted: Wanted, notes: list[str]) -> _Layout:
    header_line, delimiter, header = find_header(data, wanted)
    if delimiter == " ":  # columns may be lined up: keep only one space, and only between cells
        data = re.sub(rb"(?<![^ \r\n]) +| +(?![^\r\n])", b"", re.sub(b"  +", b" ", data))
    if _is_data(header, wanted, notes):
        header_line -= 1
        header = list(map(str, range(len(header))))
    positions = wanted.find(header)

    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    line = next(islice(lines, header_line, None), "")[: csv.field_size_limit()]
    if not line:  # pyarrow skips only a header that has ended
        data += b"\n"
    first_row = next(csv.reader([line], delimiter=delimiter), [])
    # R begins each row with a name, quoted or from 1, that has no header.
    has_one_more = len(first_row) == len(header) + 1 and first_row[-1].strip()
    if has_one_more and (line[0] == '"' or first_row[0] == "1"):
        header = ["", *header]
        positions = {role: position + 1 for role, position in positions.items()} | {"row name": 0}

    # Some programs end every row with a delimiter but not the header, or the reverse.
    unmatched = first_row[len(header) :] + header[len(first_row) :]
    follows_row = not any(unmatched) and len(first_row) > max(positions.values())
    width = len(first_row if follows_row else header)
    return _Layout(data, delimiter, header, header_line, width, positions)


def _parse(layout: _Layout, plain_numbers: bool) -> tuple[pd.DataFrame, dict[int, str]]:
    """The wanted columns, by the first of `_ATTEMPTS` that works; and the lines without cells."""
    data, delimiter, _, header_line, width, positions = layout
    skipped: dict[int, str] = {}  # blank lines, and remarks such as a footer
    ragged: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        content = row.text.strip(f" \t{delimiter}")
        if content and (row.actual_columns > 1 or '"' in content):
            ragged.append(row)
            return "error"
        skipped[row.number] = content
        return "skip"

    def parse(time_type: str, coordinate_type: str, threads: bool) -> pd.DataFrame:
        by_role = dict.fromkeys(_NUMERIC, coordinate_type) | {"time": time_type}
        types = {str(position): by_role.get(role, "string") for role, position in positions.items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(width))),
                skip_rows=header_line,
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
        table = pa.table({role: table[str(position)] for role, position in positions.items()})
        names = [role for role in positions if re.match("player|action|event|map|segment", role)]
        return table.to_pandas(categories=names, split_blocks=True)

    for attempt in _ATTEMPTS if plain_numbers and delimiter != ";" else _ATTEMPTS[-1:]:
        try:
            return parse(*attempt), skipped
        except pa.ArrowInvalid:
            if ragged:
                row = ragged[0]
                raise ValueError(
                    f"row {row.number} has {row.actual_columns} cell(s), not "
                    f"{width}: {row.text[:60]!r}. Mend or remove it; quote cells that hold "
                    f"{delimiter!r}."
                ) from None
    raise ValueError("a quotation mark is never closed, or a line is over 4 MiB long. Mend it.")


def read_delimited(data: bytes, wanted: Wanted, plain_numbers: bool, notes: list[str]) -> Raw:
    """The wanted columns of some text. With `plain_numbers`, what looks like a number is one."""
    layout = _layout(data, wanted, notes)
    data, delimiter, header, header_line, width, positions = layout
    cells, skipped = _parse(layout, plain_numbers)
    rows = pd.RangeIndex(len(cells) + len(skipped)) + header_line + 1
    cells.index = rows.drop(list(skipped)) if skipped else rows
    if b'"' in data:
        line_breaks = data.count(b"\n", 0, -1) or data.count(b"\r", 0, -1)
        if header_line + len(rows) <= line_breaks:  # a quoted cell spans several lines
            _refuse_stray_quotes(data, delimiter, width)
    if "row name" in cells and not cells.pop("row name").is_unique:
        raise ValueError(
            f"the rows have a cell more than the header in row {header_line}. Name it."
        )

    is_header = np.logical_and.reduce([cells[role] == header[positions[role]] for role in cells])
    if is_header.any():  # as when files are joined
        skipped |= dict.fromkeys(cells.index[is_header], "the header again")
        cells = cells[~is_header]
    remarks = [f"row {row} ({text[:30]!r})" for row, text in skipped.items() if text]
    if remarks:
        notes.append(f"dropped {len(remarks):,} line(s) without data: {some(remarks, 2)}")
    return Raw(cells, header, positions, delimiter, len(remarks))
