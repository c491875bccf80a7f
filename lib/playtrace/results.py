"""What a notebook reports: tables as CSV and LaTeX, its claims, and its closing finding."""

import os
import re
import runpy
from typing import Any

import pandas as pd

from playtrace import settings
from playtrace.intervals import share as share  # the notebooks take it from here
from playtrace.support import workspace


def _as_text(value: Any) -> Any:
    formula = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if formula else value


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    named = any(name is not None for name in table.index.names)
    return table.reset_index(allow_duplicates=True) if named else table


def as_csv(table: pd.DataFrame, digits: int = 6) -> str:
    """A table as CSV. Text that a spreadsheet would run as a formula gets a leading ``'``.

    An index is written if it has a name. Floats keep `digits` significant digits.
    """
    table = _with_index(table).rename(columns=_as_text)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    # A cell with a carriage return is quoted only if lines end in one. Those are then taken out.
    text = table.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\r\n")
    return re.sub(r'("[^"]*")|\r', r"\1", text)


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str], digits: int = 6) -> None:
    """Write `as_csv` to a file, whole or not at all."""
    with workspace.replacing(path) as scratch:
        scratch.write_bytes(as_csv(table, digits).encode())


def save_table(table: pd.DataFrame, name: str, data: str | None) -> pd.DataFrame:
    """Write ``<name>.csv``, with the kind of `data` as its last column, and return `table`.

    A `name` that ends in ``.tex`` gives LaTeX. `data` is None if each row gives its own.
    `playtrace.settings` says which folder the file goes to.
    """
    paths, mark = settings.destination(name, data or "as each row says", (".csv", ".tex"))
    heading = "kind of data" if "data" in _with_index(table) else "data"
    marked = table if data is None and not settings.caveat() else table.assign(**{heading: mark})
    for path in paths:
        if path.suffix.lower() == ".tex":
            from playtrace.support.latex import as_latex

            with workspace.replacing(path) as scratch:
                scratch.write_bytes(as_latex(_with_index(table), mark).encode())
        else:
            write_csv(marked, path)
    return table


def claims_of(notebook: str, **results: object) -> pd.DataFrame:
    """Save the rows of ``docs/claims.md`` that ``notebooks/claims/NN.py`` makes of `results`."""
    rows = runpy.run_path(str(workspace.find(f"notebooks/claims/{notebook}.py")))["rows"]
    expected = "paper" if int(notebook) <= 6 else "prediction or rival"
    claims = pd.DataFrame(rows(**results), columns=["claim", expected, "here", "data", "verdict"])
    return save_table(claims, f"claims-{notebook}", None).set_index("claim")


def finding(text: str) -> None:
    """Show a notebook's closing finding. `text` is plain text, so it may hold players' names."""
    settings.show_box("Finding.", text, "#0072B2")


def agrees(holds: bool) -> str:
    """The verdict on one of the papers' claims."""
    return "agrees" if holds else "differs"
