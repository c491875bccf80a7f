"""Tables and captions for a thesis or a paper.

pandas' own writer is not used: it lets ``<``, ``|`` and a leading ``[`` or ``*`` through, which
LaTeX prints as other signs or takes for part of the line break before them.
"""

import re
import textwrap

import pandas as pd

_ESCAPED = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "[": "{[}",
    "*": "{*}",
    "\n": " ",
    "\r": " ",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "−": "$-$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "α": r"$\alpha$",
}

#: Each estimate of a comparison, and the columns that hold the ends of its interval.
_INTERVALS = [("accuracy", "low", "high"), ("lead", "lead_low", "lead_high")]

# What fits an A4 page with margins of an inch, in 10-point type.
_PAGE_ROWS = 40
_PAGE_LETTERS = 84
_GAP_LETTERS = 2  # between two columns


def _escape(text: str) -> str:
    escaped = text.translate(str.maketrans(_ESCAPED))
    return escaped.replace("--", "-{}-")  # two hyphens would make a dash


def _decimals(column: pd.Series) -> int:
    """The decimals that a column's numbers were rounded to, or three if they were not."""
    numbers = [cell for cell in column.dropna().tolist() if isinstance(cell, float)]
    exact = (places for places in range(5) if all(round(x, places) == x for x in numbers))
    return next(exact, 3)


def _cell(value: object, decimals: int) -> str:
    """A cell as plain text. A number too small for its column's decimals is not shown as 0."""
    if pd.isna(value) is True:
        return ""
    if not isinstance(value, float):
        return str(value)
    if 0 < value < 0.5 * 10**-decimals:
        return f"<{10**-decimals:.{decimals}f}"
    return f"{value:z.{decimals}f}".replace("-", "−")


def _with_interval(estimate: float, low: float, high: float) -> str:
    interval = "" if pd.isna(low) else f" [{low:z.2f}, {high:z.2f}]"
    return "" if pd.isna(estimate) else f"{estimate:z.2f}{interval}".replace("-", "−")


def _as_text(table: pd.DataFrame) -> list[list[str]]:
    """Each column's heading and cells, as they are to be read."""
    columns = []
    for name, column in table.items():
        heading = " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
        decimals = _decimals(column)
        columns.append([heading, *(_cell(cell, decimals) for cell in column.tolist())])
    return columns


def merge_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A comparison with each estimate and its interval in one column: "0.90 [0.74, 1.00]"."""
    for estimate, low, high in _INTERVALS:
        if {estimate, low, high} <= {*table.select_dtypes("number")}:
            cells = list(map(_with_interval, table[estimate], table[low], table[high]))
            table = table.assign(**{estimate: cells}).drop(columns=[low, high])
    return table


def _letters(table: pd.DataFrame) -> int:
    """About how many letters wide a table is in print."""
    return sum(max(map(len, column)) + _GAP_LETTERS for column in _as_text(table))


def fits_a_page(table: pd.DataFrame) -> bool:
    return len(table) <= _PAGE_ROWS and _letters(table) <= _PAGE_LETTERS


def tabular(table: pd.DataFrame, data: str = "") -> str:
    """The columns as a ``tabular`` for the booktabs package, with any kind of `data` below it.

    Text stays text, a missing value is blank, and a column's numbers have the same decimals.
    """
    sides = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    rows = zip(*_as_text(table), strict=True)
    head, *body = (" & ".join(map(_escape, row)) + r" \\" for row in rows)
    note = textwrap.wrap(data and f"Data: {data}", max(40, _letters(table)))
    across = rf"\multicolumn{{{len(sides)}}}{{r}}"
    lines = [
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
        *(rf"{across}{{\footnotesize\itshape {_escape(line)}}} \\" for line in note),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def captioned(kind: str, content: str, caption: str, data: str, label: str) -> str:
    """A whole ``table`` or ``figure``. Its `caption` is plain text, and ends with the `data`."""
    if not re.fullmatch(r"[\w:./-]*", label):
        raise ValueError(f"The label {label!r} may hold only letters, digits and _ : . / -")
    text = _escape(f"{caption} Data: {data}.".strip())
    reference = label and rf"\label{{{label}}}"
    words = rf"\caption{{{text}}}{reference}" + "\n"
    body = f"{words}\\smallskip\n{content}" if kind == "table" else content + words
    return f"\\begin{{{kind}}}\n\\centering\n{body}\\end{{{kind}}}\n"
