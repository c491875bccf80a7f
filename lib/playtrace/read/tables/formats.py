"""A table in any format, or a data frame, to the wanted columns as written."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from functools import reduce
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from bs4 import UnicodeDammit
from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from playtrace.read.errors import LimitError, NeedsUser, some
from playtrace.read.files import Input
from playtrace.read.tables.delimited import Raw, find_header, read_delimited
from playtrace.read.tables.headers import Wanted

MAX_PARQUET_ROWS = 100_000_000
_EMPTY_CELLS = 2_000_000  # that any sheet may span
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # the last fits any bytes, so nothing is ever replaced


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


def _rows(whole: Any) -> list[Any]:
    """The rows of a JSON document: an array, the one array of objects in it, or its columns."""
    if isinstance(whole, list):
        return whole
    arrays = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if {*map(type, whole.values())} <= {dict, list} and not arrays:
        keys = {key for value in whole.values() if isinstance(value, dict) for key in value}
        if len(keys) * len(whole) > 10 * sum(map(len, whole.values())):  # they are not columns
            raise ValueError("it is keyed by names or times, where columns should be")
        return pd.DataFrame(whole, dtype=object).to_dict("records")
    return arrays[0] if len(arrays) == 1 else [whole]


def _json(data: bytes, wanted: Wanted) -> Raw:
    number, records, nested, decode = 1, {}, set[str](), json.JSONDecoder().decode
    row: Any
    try:
        whole = re.match(rb"\s*\[|\s*\{\s*\n|[^\r\n]*+\s*\Z", data)  # else a row on each line
        for number, row in enumerate(_rows(json.loads(data)) if whole else data.splitlines(), 1):
            if whole or row.strip():
                row = row if whole else decode(row.decode())
                records[number] = row = dict(_flat(row)) if isinstance(row, list) else {**row}
                if {dict, list} & {*map(type, row.values())}:
                    records[number] = dict(_flat(row))
                    nested |= records[number].keys() - row.keys()
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(
            f"row {number} is not a JSON object ({error}). Give an array of objects, or one whole "
            "object on each line."
        ) from None
    header = list({key: None for record in records.values() for key in record})
    names = {r: header[i] for r, i in wanted.find(header, nested).items()}
    cells = {role: [row.get(name) for row in records.values()] for role, name in names.items()}
    return Raw(pd.DataFrame(cells, index=list(records), dtype=object), names, header, ",")


def _refuse_stray_cells(xml: bytes) -> None:
    """calamine holds a sheet as one rectangle, however empty. A real cell takes 20 bytes of XML."""
    filled = rb'<(?:\w+:)?c\b[^>]*?\br="%b"[^>]*(?<!/)>'
    letters = {*re.findall(filled % rb"([A-Z]+)\d+", xml)}
    width = max((reduce(lambda n, c: 26 * n + c - 64, each, 0) for each in letters), default=0)
    height = max(map(int, re.findall(filled % rb"[A-Z]+(\d+)", xml)), default=0)
    if width * height > max(_EMPTY_CELLS, len(xml)):
        raise LimitError(
            f"a stray cell stretches a sheet to {height:,} rows by {width:,} columns. Find it with "
            "Ctrl+End and delete it, or copy the table to a new workbook."
        )


def _workbook(data: bytes, file: Input, wanted: Wanted, mark: str) -> bytes:
    """The visible sheet with the wanted columns, as tab-separated text with this decimal mark."""

    def written(cell: Any) -> Any:
        if isinstance(cell, timedelta):  # as 30:00:00, and not "1 day, 6:00:00"
            minutes, seconds = divmod(cell.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
        if type(cell) is float:  # as repr does, so that a rounded id shows
            return repr(cell).removesuffix(".0").replace(".", mark)
        return " ".join(cell.splitlines()) if isinstance(cell, str) else cell

    sheets = {}
    try:
        if data.startswith(b"PK"):  # calamine unpacks without a limit, so try that here first
            archive = zipfile.ZipFile(io.BytesIO(data))
            for member in archive.infolist():
                file.stream = archive.open(member)
                _refuse_stray_cells(file.read_all())
        book = load_workbook(io.BytesIO(data))
        for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            writer = csv.writer(text := io.StringIO(), delimiter="\t")
            writer.writerows(map(written, row) for row in rows)
            sheets[name] = text.getvalue().encode()
    except (CalamineError, RuntimeError) as error:
        raise ValueError(f"the workbook cannot be read ({error}). Save it as CSV.") from None
    fits = {name: wanted.count(find_header(text, wanted)[2]) for name, text in sheets.items()}
    best, *others = [name for name in fits if fits[name] == max(fits.values())] or [""]
    if others and fits[best] == len(wanted.required):
        rivals = some(map(repr, [best, *others]))
        raise NeedsUser(f"sheets {rivals} each hold such a table. Save them apart, or hide some.")
    return sheets.get(best, b"")


def _as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    if encoding:
        try:
            return data.decode(encoding).replace("\ufeff", "").encode()
        except LookupError:
            raise NeedsUser(f"Unknown encoding {encoding!r}: give one like 'cp949'.") from None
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
    mark: str | None,
    plain: bool,
) -> Raw:
    """Read a table of any supported format, which is told from its contents.

    With `plain`, whatever looks like a number with the decimal `mark` may be taken for one.
    """
    data = file.read_all()
    if data.startswith(b"PAR1"):
        return _parquet(data, wanted)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        data = _workbook(data, file, wanted, mark or ".")
    elif encoding or not data.isascii():
        data = _as_utf8(data, encoding, notes)
    if b"\0" in data:
        raise ValueError(
            f"byte {data.index(0):,} is 0, so it is not text, nor another format in "
            "docs/formats.md. Unpack it, give `encoding` if it is UTF-16, or remove the zeros."
        )
    if re.match(rb'([^,;]*\n)?[\s[]*\{\s*"|\s*\[\s*\[', data[:4096]):
        return _json(data, wanted)
    return read_delimited(data, wanted, plain and mark != ",", notes)
