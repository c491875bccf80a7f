"""Delimited text, workbooks, JSON, Parquet and data frames, to the wanted columns as written."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from bs4 import UnicodeDammit
from python_calamine import CalamineError, load_workbook

from playtrace.read.columns import Wanted
from playtrace.read.files import Input, LimitError, some

MAX_LINE_BYTES = 1 << 20
MAX_PARQUET_ROWS = 100_000_000
HEADER_WITHIN_ROWS = 50
NUMERIC = ("time", "x", "y", "z")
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
    text: bool = False  # whether it had an encoding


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
        header = file.schema_arrow.empty_table().flatten().column_names
        names = {role: header[i] for role, i in wanted.find(header).items()}
        table = file.read(list({*names.values()})).flatten().replace_schema_metadata()
        table.validate(full=True)
        frame = table.to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ValueError(f"damaged Parquet ({error}). Export it again.") from None
    return from_frame(frame, Wanted(list(names), chosen=names))._replace(header=header)


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """A JSON value's leaves, under names like ``pos.x``, or ``pos.0`` in a list of coordinates."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict) or isinstance(item, list) and 1 < len(item) < 4:
            yield from _flat(item, f"{name}{key}.")
        else:
            yield f"{name}{key}", item


def _json(data: bytes, wanted: Wanted) -> Raw:
    """An object on each line, an array of them, or an object that holds one such array."""
    number, records, decode = 1, {}, json.JSONDecoder().decode
    row: Any
    try:
        try:
            whole = json.loads(data)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" and data.lstrip().startswith(b"["):
                raise ValueError(error) from None
            whole = None
        if isinstance(whole, dict):
            arrays = [
                v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)
            ]
            whole = arrays[0] if len(arrays) == 1 else [whole]
        for number, row in enumerate(whole or data.splitlines(), 1):
            if whole or row.strip():
                row = {**(row if whole else decode(row.decode()))}
                records[number] = (
                    dict(_flat(row)) if {dict, list} & {*map(type, row.values())} else row
                )
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(
            f"row {number} is not a JSON object ({error}). Give an array of objects, or one whole "
            "object on each line."
        ) from None
    header = list({key: None for record in records.values() for key in record})
    names = {r: header[i] for r, i in wanted.find(header, [h for h in header if "." in h]).items()}
    cells = {role: [row.get(name) for row in records.values()] for role, name in names.items()}
    return Raw(pd.DataFrame(cells, index=list(records), dtype=object), names, header)


def _workbook(data: bytes, file: Input, wanted: Wanted, decimal: str, notes: list[str]) -> bytes:
    """The sheet that has the wanted columns, as tab-separated text."""
    sheets = {}
    try:
        if data.startswith(b"PK"):  # calamine unpacks without a limit, so try that here first
            archive = zipfile.ZipFile(io.BytesIO(data))
            for member in archive.infolist():
                file.stream = archive.open(member)
                file.read_all()
        book = load_workbook(io.BytesIO(data))
        for name in book.sheet_names:
            csv.writer(text := io.StringIO(), delimiter="\t").writerows(
                [
                    repr(c).removesuffix(".0").replace(".", decimal) if type(c) is float else c
                    for c in row
                ]
                for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            )
            sheets[name] = text.getvalue().encode()
    except (CalamineError, RuntimeError) as error:
        raise ValueError(f"the workbook cannot be read ({error}). Save it as CSV.") from None
    fits = {name: wanted.count(_header(text, wanted)[2]) for name, text in sheets.items()}
    best, *others = [name for name in fits if fits[name] == max(fits.values())]
    if others and fits[best]:
        notes.append(f"read sheet {best!r} only; save {some(map(repr, others))} apart to read that")
    return sheets[best]


def _header(data: bytes, wanted: Wanted) -> tuple[int, str, list[str]]:
    """The first line that names the most required columns: its number, delimiter and cells."""
    best, most = (0, ",", [""]), (-1, False, False)
    lines = data[:MAX_LINE_BYTES].splitlines()[: HEADER_WITHIN_ROWS + 1]
    for number, line in enumerate(lines[:HEADER_WITHIN_ROWS], 1):
        text = line[: csv.field_size_limit()].decode(errors="replace").removeprefix("# ")
        for delimiter in "\t;|, ":
            spaced = delimiter == " "
            rows = csv.reader([text.strip(" ")], delimiter=delimiter, skipinitialspace=True)
            count = wanted.count(cells := next(rows))
            score = (count, not spaced and (len(cells) > 1 or count > 0), len(cells) > 1)
            prose = spaced and len(cells) > len(b"".join(lines[number : number + 1]).split())
            if score > most and not prose:
                best, most = (number, delimiter, [cell.strip() for cell in cells]), score
        if most[0] == len(wanted.required) and (most[2] or best[1] == " "):
            break
    return best


def _refuse_stray_quotes(data: bytes, delimiter: str, width: int) -> None:
    """A quoted cell may span lines, but must be closed, and must not swallow whole rows."""
    mark = delimiter.encode()
    edge = re.escape(mark) + rb"\r\n"
    for cell in re.finditer(rb'(?<![^%b])"((?:[^"]++|"")*+)("(?![^ %b]))?' % (edge, edge), data):
        if lines := len(cell[1].splitlines()[1:]) + cell[1].endswith((b"\r", b"\n")):
            rows = cell[1].count(mark) == lines * (width - 1) and b", " not in cell[1]
            if rows or not cell[2]:
                raise ValueError(
                    f"the quotation mark in row {len(data[: cell.start() + 1].splitlines())} is "
                    "never closed in its cell, and would swallow rows. Close or remove it."
                )


def _delimited(data: bytes, wanted: Wanted, plain: bool, notes: list[str]) -> Raw:
    number, delimiter, header = _header(data, wanted)
    if delimiter == " ":  # columns may be lined up
        data = re.sub(rb"(?<![^ \r\n]) +| +(?![^\r\n])", b"", re.sub(b"  +", b" ", data))
    by_place = {r: int(i) for r, i in wanted.chosen.items() if str(i).isdecimal() if i is not None}
    if {*wanted.required} <= {*by_place}:
        cells = {role: "".join(header[i : i + 1]) for role, i in by_place.items()}
        digits = [re.search(r"\d", cell) for role, cell in cells.items() if role in NUMERIC]
        if header[-2:] == [str(len(header) - 2), str(len(header) - 1)] and header[0] == "0":
            notes.append(f"took row {number} for a header that numbers the columns")
        elif any(digits) or not digits and not Wanted(["player", *wanted.required]).count(header):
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
        numeric = {"time": time, "x": cell, "y": cell, "z": cell}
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
    if quoted and len(rows) < (data.count(b"\n", start, -1) or data.count(b"\r", start, -1)) + 1:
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
    if encoding:
        try:
            return data.decode(encoding).replace("\ufeff", "").encode()
        except UnicodeError:
            raise ValueError(f"the text is not {encoding}. Give another `encoding`.") from None
    text = UnicodeDammit(data, user_encodings=_ENCODINGS)
    if not str(text.original_encoding).startswith("utf"):
        notes.append(f"not UTF-8, so read as {text.original_encoding}; `encoding` changes that")
    return (text.unicode_markup or "").replace("\ufeff", "").encode()


def read_table(
    file: Input,
    wanted: Wanted,
    notes: list[str],
    encoding: str | None,
    decimal: str | None = None,
    date_format: str | None = None,
) -> Raw:
    """Read a table of any supported format, which is told from its contents."""
    data, plain = file.read_all(), decimal != "," and not date_format  # so 1.234 is what it seems
    if data.startswith(b"PAR1"):
        return _parquet(data, wanted)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _delimited(
            _workbook(data, file, wanted, decimal or ".", notes), wanted, plain, notes
        )
    if encoding or not data.isascii():
        data = _as_utf8(data, encoding, notes)
    if b"\0" in data:
        raise ValueError(
            f"byte {data.index(0):,} is 0, so it is not text, nor another format in "
            "docs/formats.md. Unpack it, or give `encoding` if it is UTF-16."
        )
    if re.match(rb'([^,;]*\n)?[\s[]*\{\s*"', data[:4096]):
        return _json(data, wanted)._replace(text=True)
    _refuse_long_lines(data)
    return _delimited(data, wanted, plain, notes)._replace(text=True)
