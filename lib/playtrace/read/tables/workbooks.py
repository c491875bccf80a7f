"""A spreadsheet's workbook, to the text of the one sheet that has the wanted columns."""

import csv
import io
import re
import warnings
import zipfile
from datetime import date, time, timedelta
from typing import TypeAlias

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from playtrace.read.errors import LimitError, NeedsUser, some
from playtrace.read.files import Input
from playtrace.read.tables.delimited import find_header
from playtrace.read.tables.headers import Wanted

_Cell: TypeAlias = str | float | date | time | timedelta
_EMPTY_CELLS = 2_000_000  # that any sheet may span


def _refuse_stray_cells(xml: bytes) -> None:
    """calamine holds a sheet as one rectangle, however empty. A real cell takes 20 bytes of XML."""
    filled_cell = rb'<(?:\w+:)?c\b[^>]*?\br="%b"[^>]*(?<!/)>'
    height = max(map(int, re.findall(filled_cell % rb"[A-Z]+(\d+)", xml)), default=0)
    width = 0
    for letters in set(re.findall(filled_cell % rb"([A-Z]+)\d+", xml)):
        column = 0
        for letter in letters:  # A is 1, and AA is 27
            column = 26 * column + letter - 64
        width = max(width, column)
    if width * height > max(_EMPTY_CELLS, len(xml)):
        raise LimitError(
            f"a stray cell stretches a sheet to {height:,} rows by {width:,} columns. Find it with "
            "Ctrl+End and delete it, or copy the table to a new workbook."
        )


def _written(cell: _Cell, decimal: str) -> str:
    if isinstance(cell, timedelta):  # as 30:00:00, and not "1 day, 6:00:00"
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(cell, float):  # as repr does, so that a rounded id shows
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return " ".join(str(cell).splitlines())


def _visible_sheets(data: bytes, file: Input, decimal: str) -> dict[str, bytes]:
    if data.startswith(b"PK"):  # calamine unpacks without a limit, so try that here first
        archive = zipfile.ZipFile(io.BytesIO(data))
        for member in archive.infolist():
            file.stream = archive.open(member)
            _refuse_stray_cells(file.read_all())
    book = load_workbook(io.BytesIO(data))
    sheets = {}
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            text = io.StringIO()
            writer = csv.writer(text, delimiter="\t")
            # calamine 0.12 asks whether to load the ranges of merged cells, which we never use.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                cells = book.get_sheet_by_name(sheet.name)
            for row in cells.to_python(skip_empty_area=False):
                writer.writerow(_written(cell, decimal) for cell in row)
            sheets[sheet.name] = text.getvalue().encode()
    return sheets


def sheet_as_text(data: bytes, file: Input, wanted: Wanted, decimal: str) -> bytes:
    """The visible sheet with the wanted columns, separated by tabs and with this decimal mark."""
    try:
        sheets = _visible_sheets(data, file, decimal)
    except (CalamineError, RuntimeError) as error:
        raise ValueError(f"the workbook cannot be read ({error}). Save it as CSV.") from None
    found = {name: wanted.count(find_header(text, wanted)[2]) for name, text in sheets.items()}
    complete = [repr(name) for name in sheets if found[name] == len(wanted.required)]
    if len(complete) > 1:
        raise NeedsUser(
            f"sheets {some(complete)} each hold such a table. Save them apart, or hide some."
        )
    return sheets[max(sheets, key=found.__getitem__)] if sheets else b""
