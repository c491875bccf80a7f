"""CSV, TSV, JSON Lines, Parquet and data frames, to the wanted columns as they were written."""

import csv
import io
import json
import re
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from bs4 import UnicodeDammit

from playtrace.read.columns import Wanted
from playtrace.read.files import Input, LimitError, some

MAX_LINE_BYTES = 1 << 20
MAX_PARQUET_ROWS = 100_000_000
HEADER_WITHIN_ROWS = 50
NUMERIC = ("time", "x", "y")
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # the last fits any bytes, so nothing is ever replaced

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
    delimiter: str = ""
    dropped: int = 0


def from_frame(frame: pd.DataFrame, wanted: Wanted) -> Raw:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name) for name in frame.columns]
    found = wanted.find(header)
    cells = frame.iloc[:, list(found.values())].set_axis(list(found), axis=1)
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    return Raw(cells, {role: header[i] for role, i in found.items()}, header)


def _parquet(data: bytes, wanted: Wanted) -> Raw:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        if file.metadata.num_rows > MAX_PARQUET_ROWS:
            raise LimitError(f"it has over {MAX_PARQUET_ROWS:,} rows. Split it.")
        header = file.schema_arrow.names
        needed = dict.fromkeys(header[i] for i in wanted.find(header).values())
        table = file.read(list(needed)).replace_schema_metadata()
        table.validate(full=True)
        frame = table.to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ValueError(f"damaged Parquet ({error}). Export it again.") from None
    return from_frame(frame, wanted)._replace(header=header)


def _json_lines(data: bytes, wanted: Wanted) -> Raw:
    decode = json.JSONDecoder(parse_int=str).decode  # long ids must not pass through floats
    records = {}
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if line.strip():
                records[number] = {**decode(line.decode())}
        except (ValueError, TypeError, RecursionError):
            raise ValueError(
                f"row {number} is not a JSON object. JSON Lines has one whole object on each line."
            ) from None
    header = list({key: None for record in records.values() for key in record})
    names = {role: header[i] for role, i in wanted.find(header).items()}
    cells = {role: [row.get(name) for row in records.values()] for role, name in names.items()}
    return Raw(pd.DataFrame(cells, index=list(records), dtype=object), names, header)


def _header(data: bytes, wanted: Wanted) -> tuple[int, str, list[str]]:
    """The first line that names the most required columns: its number, delimiter and cells."""
    best, most = (0, ",", [""]), (-1, False)
    lines = re.split(rb"\r\n|\r|\n", data[:MAX_LINE_BYTES], maxsplit=HEADER_WITHIN_ROWS)
    for number, line in enumerate(lines[:HEADER_WITHIN_ROWS], 1):
        text = line[: csv.field_size_limit()].decode(errors="replace")
        for delimiter in ",;\t|":
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            score = (wanted.count(cells), len(cells) > 1)
            if score > most:
                best, most = (number, delimiter, [cell.strip() for cell in cells]), score
        if most == (len(wanted.required), True):
            break
    return best


def _body(data: bytes, number: int, delimiter: str) -> tuple[int, list[str]]:
    """The byte at which the line after line `number` starts, and that line's cells."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    start = sum(len(line.encode()) for line in islice(text, number))
    return start, next(csv.reader([text.readline(csv.field_size_limit())], delimiter=delimiter), [])


def _delimited(data: bytes, wanted: Wanted, plain: bool, notes: list[str]) -> Raw:
    number, delimiter, header = _header(data, wanted)
    found, (start, first) = wanted.find(header), _body(data, number, delimiter)
    # Some programs end every row with a delimiter but not the header, or the reverse.
    spare = first[len(header) :] + header[len(first) :]
    width = len(header) if any(spare) or len(first) <= max(found.values()) else len(first)
    quoted = b'"' in data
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
        numeric = {"time": time, "x": cell, "y": cell}
        types = {str(i): numeric.get(role, "string") for role, i in found.items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:] if start < len(data) else b"\n"),
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(width)],
                use_threads=threads,
                block_size=4 * MAX_LINE_BYTES,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else judge,  # threads do not number rows
            ),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types)),
        )
        table = pa.table({role: table[str(i)] for role, i in found.items()})
        return table.to_pandas(categories=[r for r in found if r not in NUMERIC], split_blocks=True)

    for attempt in _ATTEMPTS if plain and delimiter != ";" else _ATTEMPTS[-1:]:
        try:
            cells = parse(*attempt)
            break
        except pa.ArrowInvalid:
            if ragged:
                row = ragged[0]
                raise ValueError(
                    f"row {number + row.number} has {row.actual_columns} cell(s), not {width}: "
                    f"{row.text[:60]!r}. Mend or remove it; quote cells that hold {delimiter!r}."
                ) from None
    else:
        raise ValueError("a quotation mark is never closed. Close or remove it.")
    rows = pd.RangeIndex(number + 1, number + 1 + len(cells) + len(skipped))
    cells.index = rows.drop(list(skipped)) if skipped else rows
    if quoted and data.count(b'"', start) % 2 and data.count(b"\n", start) > len(rows):
        raise ValueError(f"a quotation mark at or before row {rows[-1]} is never closed. Close it.")

    names = {role: header[i] for role, i in found.items()}
    again = np.logical_and.reduce([cells[role] == name for role, name in names.items()])
    if again.any():  # as when files are joined
        skipped |= dict.fromkeys(cells.index[again], "the header again")
        cells = cells[~again]
    if remarks := [f"row {row} ({text[:30]!r})" for row, text in skipped.items() if text]:
        notes.append(f"dropped {len(remarks):,} line(s) without data: {some(remarks, 2)}")
    return Raw(cells, names, header, delimiter, len(remarks))


def _refuse_long_lines(data: bytes) -> None:
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        stop = start + MAX_LINE_BYTES + 1
        end = max(data.rfind(b"\n", start, stop), data.rfind(b"\r", start, stop))
        if end < 0:
            raise LimitError(
                f"the line at byte {start:,} is over {MAX_LINE_BYTES >> 20} MiB long. "
                "Write one record on each line."
            )
        start = end + 1


def _as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    text = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=_ENCODINGS)
    if encoding and text.original_encoding != encoding:
        raise ValueError(f"the text is not {encoding}. Give another `encoding`, or none.")
    if not encoding and not str(text.original_encoding).startswith("utf"):
        notes.append(f"not UTF-8, so read as {text.original_encoding}; `encoding` changes that")
    return (text.unicode_markup or "").encode()


def read_table(
    file: Input, wanted: Wanted, encoding: str | None, plain: bool, notes: list[str]
) -> Raw:
    """Read a table of any supported format, which is told from its contents.

    With `plain`, whatever looks like a number with a decimal point may be taken for one.
    """
    if file.head.startswith(b"PAR1"):
        return _parquet(file.read_all(), wanted)
    if file.head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise ValueError("it is a workbook or a zip archive. Save it as CSV, or unpack it.")
    data = file.read_all()
    _refuse_long_lines(data)
    if encoding or not data.isascii():
        data = _as_utf8(data, encoding, notes)
    if b"\0" in data:
        raise ValueError(
            f"byte {data.index(0):,} is 0, so it is not text; nor is it Parquet, a capture or a "
            "replay. See docs/formats.md."
        )
    if re.match(rb'([^,;]*\n)?[\s[]*\{\s*"', data[:4096]):
        return _json_lines(data, wanted)
    return _delimited(data, wanted, plain, notes)
