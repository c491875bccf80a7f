"""What a notebook reports: tables as CSV and LaTeX, its claims, and its closing finding."""

import os
import re
import runpy
from collections.abc import Iterable
from typing import Any

import pandas as pd

from playtrace import settings, workspace
from playtrace.intervals import balanced_accuracy as balanced_accuracy
from playtrace.intervals import interval as interval
from playtrace.intervals import share as share

VERDICTS: tuple[str, ...] = ("agrees", "differs", "cannot be tested", "ours")
VERDICTS += tuple(f"ours: {outcome}" for outcome in ("agrees", "differs", "met", "missed"))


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


_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {"[": "{[}", "*": "{*}", "\n": " "}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"}


def as_latex(table: pd.DataFrame, data: str) -> str:
    """A ``tabular`` for the booktabs package, with the kind of `data` below it. Text stays text."""

    def text(value: Any) -> str:
        if isinstance(value, float):
            value = "" if pd.isna(value) else f"{value:.{3 if abs(value) < 100 else 6}g}"
        return str(value).translate(str.maketrans(_LATEX))

    table = _with_index(table).copy()
    sides = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    with pd.option_context("display.precision", 3):  # pandas gives a column's decimals one length
        for n in (n for n, dtype in enumerate(table.dtypes) if dtype.kind == "f" and len(table)):
            cells = table.iloc[:, n].to_string(index=False, na_rep="").split("\n")
            table.isetitem(n, [cell.strip() for cell in cells])
    head, *rows = (" & ".join(map(text, row)) + r" \\" for row in [table, *table.itertuples(False)])
    mark = rf"\multicolumn{{{len(sides)}}}{{r}}{{\footnotesize\itshape Data: {text(data)}}}"
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", mark, r"\end{tabular}", ""])


def _save(table: pd.DataFrame, name: str, data: str, *, column: bool) -> None:
    names = settings.file_names(name, (".csv", ".tex"), {"pdf": ".tex"})
    folder, mark = settings.destination(names[0], data)
    heading = "kind of data" if "data" in _with_index(table) else "data"
    marked = table.assign(**{heading: mark}) if column else table
    for file in names:
        text = as_latex(table, mark) if file.lower().endswith(".tex") else as_csv(marked)
        with workspace.replacing(folder / file) as scratch:
            scratch.write_bytes(text.encode())


def save_table(table: pd.DataFrame, name: str, data: str) -> pd.DataFrame:
    """Write ``figures/<name>.csv``, with the kind of `data` as its last column; return `table`.

    A `name` that ends in ``.tex`` gives LaTeX. Under changed settings, or in place of a published
    file, it goes to ``results/``: see `playtrace.settings`.
    """
    _save(table, name, data, column=True)
    return table


def save_claims(notebook: str, rows: Iterable[tuple[str, str, str, str, str]]) -> pd.DataFrame:
    """Write a notebook's rows of ``docs/claims.md``: claim, paper, here, data and verdict."""
    expected = "paper" if int(notebook) <= 6 else "prediction or rival"
    claims = pd.DataFrame(rows, columns=["claim", expected, "here", "data", "verdict"])
    if unknown := set(claims.verdict) - set(VERDICTS):
        raise ValueError(f"Unknown verdicts {sorted(unknown)}: use one of {VERDICTS}.")
    _save(claims, f"claims-{notebook}", "as each row says", column=False)
    return claims.set_index("claim")


def claims_of(notebook: str, variables: dict[str, Any]) -> pd.DataFrame:
    """`save_claims` for the rows that ``notebooks/claims/NN.py`` makes of its variables."""
    script = f"notebooks/claims/{notebook}.py"
    folder = workspace.root() if (workspace.root() / script).exists() else workspace.bundle()
    return save_claims(notebook, runpy.run_path(str(folder / script))["rows"](**variables))


def finding(text: str) -> None:
    """Show a notebook's closing finding. `text` is plain text, so it may hold players' names."""
    settings.show_box("Finding.", text, "#0072B2")


def agrees(holds: bool) -> str:
    """The verdict on one of the papers' claims."""
    return "agrees" if holds else "differs"


def met(holds: bool) -> str:
    """The verdict on one of our own targets."""
    return "ours: met" if holds else "ours: missed"
