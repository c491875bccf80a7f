"""A table in any format, or a data frame, to the wanted columns as written."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from bs4 import UnicodeDammit

from playtrace.read.errors import LimitError, NeedsUser
from playtrace.read.files import Input
from playtrace.read.tables.delimited import read_delimited
from playtrace.read.tables.headers import Raw, Wanted
from playtrace.read.tables.workbooks import sheet_as_text

MAX_PARQUET_ROWS = 100_000_000
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # the last fits any bytes, so nothing is ever replaced
_Json: TypeAlias = Any  # whatever a file holds


def _numbered(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.set_axis(range(1, len(cells) + 1))


def from_frame(frame: pd.DataFrame, wanted: Wanted) -> Raw:
    """The wanted columns of a data frame, in which a named index counts as one."""
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = list(map(str, frame.columns))
    positions = wanted.find(header)
    cells = frame.iloc[:, list(positions.values())].set_axis(list(positions), axis=1)
    return Raw(_numbered(cells), header, positions)


def _parquet(data: bytes, wanted: Wanted) -> Raw:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        if file.metadata.num_rows > MAX_PARQUET_ROWS:
            raise LimitError(f"it has over {MAX_PARQUET_ROWS:,} rows. Split it.")
        header = file.schema_arrow.empty_table().flatten().column_names
        positions = wanted.find(header)
        names = [header[position] for position in positions.values()]
        table = file.read(list(set(names))).flatten().select(names).rename_columns(list(positions))
        table.validate(full=True)
        cells = table.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    except (pa.ArrowException, OSError, UnicodeError, KeyError) as error:
        raise ValueError(f"damaged Parquet ({error}). Export it again.") from None
    return Raw(_numbered(cells), header, positions)


def _leaves(value: _Json, prefix: str = "") -> Iterator[tuple[str, _Json]]:
    """A JSON value's leaves, under names like ``pos.x``, or ``pos.0`` in a list of coordinates."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict) or (isinstance(item, list) and 1 < len(item) < 4):
            yield from _leaves(item, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", item


def _rows(document: _Json) -> list[_Json]:
    """The rows of a JSON document: an array, the one array of objects in it, or its columns."""
    if isinstance(document, list):
        return document
    parts = document.values()
    arrays = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if not arrays and set(map(type, parts)) <= {dict, list}:
        # Columns share their keys. Without that, the table would be huge and nearly empty.
        keys = {key for part in parts if isinstance(part, dict) for key in part}
        if len(keys) * len(parts) > 10 * sum(map(len, parts)):
            raise ValueError("it is keyed by names or times, where columns should be")
        return pd.DataFrame(document, dtype=object).to_dict("records")
    return arrays[0] if len(arrays) == 1 else [document]


def _json(data: bytes, wanted: Wanted) -> Raw:
    is_one_document = re.match(rb"\s*\[|\s*\{\s*\n|[^\r\n]*+\s*\Z", data)  # or a row on each line
    decode = json.JSONDecoder().decode
    records = {}
    number = 1
    row: _Json
    try:
        rows = _rows(json.loads(data)) if is_one_document else data.splitlines()
        for number, row in enumerate(rows, 1):
            if not is_one_document:
                if not row.strip():
                    continue
                row = decode(row.decode())
            is_flat = not isinstance(row, list) and {dict, list}.isdisjoint(map(type, row.values()))
            records[number] = row if is_flat else dict(_leaves(row))
    except (ValueError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"row {number} is not a JSON object ({error}). Give an array of objects, or one whole "
            "object on each line."
        ) from None
    header = list({key: None for record in records.values() for key in record})
    positions = wanted.find(header)
    cells = {
        role: [record.get(header[position]) for record in records.values()]
        for role, position in positions.items()
    }
    return Raw(pd.DataFrame(cells, list(records), dtype=object), header, positions, ",")


def _as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    if encoding:
        try:
            text = data.decode(encoding)
        except LookupError:
            raise NeedsUser(f"Unknown encoding {encoding!r}: give one like 'cp949'.") from None
        except UnicodeError:
            raise ValueError(f"the text is not {encoding}. Give another `encoding`.") from None
    else:
        decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
        text = decoded.unicode_markup or ""
        found = str(decoded.original_encoding)
        if not found.startswith("utf"):
            notes.append(f"not UTF-8, so read as {found}; `encoding` changes that")
    return text.replace("\ufeff", "").encode()


def read_table(
    file: Input,
    wanted: Wanted,
    notes: list[str],
    encoding: str | None,
    decimal: str | None = None,
    plain_numbers: bool = False,
) -> Raw:
    """Read a table of any supported format, which is told from its contents.

    With `plain_numbers`, a time or coordinate that looks like a number may be taken for one.
    """
    data = file.read_all()
    if data.startswith(b"PAR1"):
        return _parquet(data, wanted)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):  # .xlsx or .ods, and .xls
        data = sheet_as_text(data, file, wanted, decimal or ".")
    elif encoding or not data.isascii():
        data = _as_utf8(data, encoding, notes)
    if b"\0" in data:
        raise ValueError(
            f"byte {data.index(0):,} is 0, so it is not text, nor another format in "
            "docs/formats.md. Unpack it, give `encoding` if it is UTF-16, or remove the zeros."
        )
    if re.match(rb'([^,;]*\n)?[\s[]*\{\s*"|\s*\[\s*\[', data[:4096]):  # objects, or rows in arrays
        return _json(data, wanted)
    return read_delimited(data, wanted, plain_numbers and decimal != ",", notes)
