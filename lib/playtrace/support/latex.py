"""Tables for a thesis or a paper."""

from typing import Any

import pandas as pd

_ESCAPED = {sign: "\\" + sign for sign in "&%$#_{}"} | {"[": "{[}", "*": "{*}", "\n": " "}
_ESCAPED |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPED |= {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"}


def _cell(value: Any, decimals: int = 0) -> str:
    """One cell. A number too small for five decimals is written with a power of ten."""
    if pd.isna(value) is True:
        return ""
    if not isinstance(value, float):
        return str(value).translate(str.maketrans(_ESCAPED))
    if 0 < abs(value) < 1e-5:
        digits, power = f"{value:.1e}".split("e")
        return rf"${digits} \times 10^{{{int(power)}}}$"
    return f"{value:.{max(decimals, _decimals(value))}f}".replace("-", "$-$")


def _decimals(value: Any) -> int:
    """How many decimals a cell needs: up to three, or five for a number below 0.001."""
    most = 5 if isinstance(value, float) and 1e-5 <= abs(value) < 1e-3 else 3
    return len(f"{value:.{most}f}".rstrip("0").partition(".")[2]) if isinstance(value, float) else 0


def as_latex(table: pd.DataFrame, data: str) -> str:
    """The columns as a ``tabular`` for the booktabs package, with the kind of `data` below it.

    Text stays text, a missing value is blank, and a column's numbers have the same decimals.
    """
    sides = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    columns = []
    for name, column in table.items():
        heading = " ".join(map(_cell, name if isinstance(name, tuple) else [name]))
        decimals = min(max(map(_decimals, cells := column.tolist()), default=0), 3)
        columns.append([heading, *(_cell(cell, decimals) for cell in cells)])
    head, *rows = (" & ".join(row) + r" \\" for row in zip(*columns, strict=True))
    mark = rf"\multicolumn{{{len(sides)}}}{{r}}{{\footnotesize\itshape Data: {_cell(data)}}}"
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", mark, r"\end{tabular}", ""])
