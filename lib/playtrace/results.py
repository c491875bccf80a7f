"""What a notebook reports: tables as CSV and LaTeX, its claims, and its closing finding."""

import re
import runpy

import pandas as pd

from playtrace import settings
from playtrace.intervals import share as share  # the notebooks take it from here
from playtrace.support import latex, workspace
from playtrace.support.aliases import FilePath

#: Published tables are rounded, or another machine's last digits would change their files.
_PUBLISHED_DIGITS = 6
_BY_ROW = "as each row says"


def _with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as its first columns, unless that only counts the rows."""
    names = table.index.names
    counts_the_rows = table.index.equals(pd.RangeIndex(len(table)))
    if names == [None] and counts_the_rows and table.index.dtype != bool:  # False equals 0
        return table
    headings = ["" if name is None else name for name in names]
    return table.reset_index(names=headings, allow_duplicates=True)


def _csv_cell(value: object, digits: int | None = None) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n")):
        return f"'{value}"
    if not isinstance(value, float) or pd.isna(value):
        return value
    if digits is not None:  # a large number, such as a time, still keeps its thousandths
        value = float(f"{value:.{digits}g}") if abs(value) < 10 ** (digits - 3) else round(value, 3)
    return str(value).removesuffix(".0")


def as_csv(table: pd.DataFrame, digits: int | None = None) -> str:
    """A table as CSV. Text that a spreadsheet would run as a formula gets a leading ``'``.

    Row labels are written, and numbers keep every digit unless `digits` says how many.
    """
    table = _with_row_labels(table).rename(columns=_csv_cell)
    for position in range(table.shape[1]):
        cells = [_csv_cell(value, digits) for value in table.iloc[:, position].array]
        table.isetitem(position, pd.Series(cells, table.index, dtype=object))
    # A cell with a carriage return is quoted only if lines end in one. Those are then taken out.
    text = table.to_csv(index=False, lineterminator="\r\n")
    return re.sub(r'("[^"]*")|\r', r"\1", text)


def write_csv(table: pd.DataFrame, path: FilePath, digits: int | None = None) -> None:
    """Write `as_csv` to a file, whole or not at all."""
    workspace.write_text(path, as_csv(table, digits))


def save_table(
    table: pd.DataFrame,
    name: str,
    data: str | None,
    *,
    caption: str = "",
    label: str = "",
) -> pd.DataFrame:
    """Write ``<name>.csv``, with the kind of `data` as its last column, and return `table`.

    `data` is None if each row gives its own. `playtrace.settings` says which folder the file
    goes to. Only in ``figures/`` are its numbers rounded.

    A `name` that ends in ``.tex`` gives LaTeX. So does ``playtrace figures --format pdf``, for a
    table that has a `caption` or fits a page. There, ``accuracy`` and ``lead`` are printed with
    their intervals, as "0.90 [0.74, 1.00]", and the kind of data ends the `caption`, which is
    plain text. `label` is for LaTeX's ``\\ref``.
    """
    has_ending = name.lower().endswith((".csv", ".tex"))
    path = settings.destination(name if has_ending else f"{name}.csv")
    mark = settings.with_caveat(data or _BY_ROW)
    labelled = _with_row_labels(table)

    as_tex = path.suffix.lower() == ".tex"
    if not as_tex:
        heading = "kind of data" if "data" in labelled else "data"
        marked = table if data is None and mark == _BY_ROW else table.assign(**{heading: mark})
        write_csv(marked, path, _PUBLISHED_DIGITS if settings.PUBLISHES else None)
    if as_tex or (settings.FORMAT == "pdf" and not has_ending):
        printed = latex.merge_intervals(labelled)
        if caption or label or settings.CAPTIONS:
            text = latex.captioned("table", latex.tabular(printed), caption, mark, label)
        else:
            text = latex.tabular(printed, mark)
        if as_tex or caption or latex.fits_a_page(printed):
            workspace.write_text(path.with_suffix(".tex"), text)
    return table


def claims_of(notebook: str, **results: object) -> pd.DataFrame:
    """Save the rows of ``docs/claims.md`` that ``notebooks/claims/NN.py`` makes of `results`."""
    rows = runpy.run_path(str(workspace.find(f"notebooks/claims/{notebook}.py")))["rows"]
    claims = pd.DataFrame(rows(**results), columns=["claim", "paper", "here", "data", "verdict"])
    return save_table(claims, f"claims-{notebook}", None).set_index("claim")


def finding(text: str) -> None:
    """Show a notebook's closing finding. `text` is plain text, so it may hold players' names."""
    settings.show_box("Finding.", text, "#0072B2")


def agrees(holds: bool) -> str:
    """The verdict on one of the papers' claims."""
    return "agrees" if holds else "differs"
