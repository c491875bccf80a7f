"""Tables and captions for a thesis or a paper.

pandas' own writer is not used: it lets ``<``, ``|`` and a leading ``[`` or ``*`` through, which
LaTeX prints as other signs or takes for part of the line break before them.
"""

import re
import textwrap

import pandas as pd

_ESCAPED = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {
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
)

#: Each estimate of a comparison, and the columns that hold the ends of its interval.
_INTERVALS = {"accuracy": ["low", "high"], "lead": ["lead_low", "lead_high"]}

# An A4 page with margins of an inch, and 10-point type.
_PAGE_ROWS = 40
_PAGE_POINTS = 451
_LETTER_POINTS = 5.2
_GAP_POINTS = 12  # between two columns


def _escape(text: str) -> str:
    return text.translate(_ESCAPED).replace("--", "-{}-")  # two hyphens would make a dash


def _decimals(column: pd.Series) -> int:
    """The decimals that a column's numbers were rounded to, or three if they were not."""
    numbers = [cell for cell in column.dropna().tolist() if isinstance(cell, float)]
    exact = (places for places in range(5) if all(round(x, places) == x for x in numbers))
    return next(exact, 3)


def _number(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def _cell(value: object, decimals: int) -> str:
    """A cell as plain text. A number too small for its column's decimals is not shown as 0."""
    if pd.isna(value) is True:
        return ""
    if not isinstance(value, float):
        return str(value)
    if 0 < value < 0.5 * 10**-decimals:
        return f"<{10**-decimals:.{decimals}f}"
    return _number(value, decimals)


def _with_interval(estimate: float, low: float, high: float) -> str:
    if pd.isna(estimate):
        return ""
    if pd.isna(low):
        return _number(estimate, 2)
    return f"{_number(estimate, 2)} [{_number(low, 2)}, {_number(high, 2)}]"


def _columns(table: pd.DataFrame) -> list[tuple[str, list[str]]]:
    """Each printed column: the side that it is aligned to, and its heading and cells as text."""
    columns = []
    estimates = table.select_dtypes("number").columns.tolist()
    merged = {name: ends for name, ends in _INTERVALS.items() if {name, *ends} <= {*estimates}}
    for name, column in table.items():
        if name in merged:
            cells = list(map(_with_interval, column, *(table[end] for end in merged[name])))
        elif any(name in ends for ends in merged.values()):
            continue
        else:
            decimals = _decimals(column)
            cells = [_cell(cell, decimals) for cell in column.tolist()]
        heading = " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
        columns.append(("r" if name in estimates else "l", [heading, *cells]))
    return columns


def _points(table: pd.DataFrame) -> float:
    """About how wide a table is in print."""
    letters = [max(map(len, cells)) for _, cells in _columns(table)]
    return sum(letters) * _LETTER_POINTS + len(letters) * _GAP_POINTS


def fits_a_page(table: pd.DataFrame) -> bool:
    return len(table) <= _PAGE_ROWS and _points(table) <= _PAGE_POINTS


def caption_lines(caption: str, data: str, label: str | None) -> list[str]:
    """The lines of a caption that ends with the kind of `data`. `caption` is plain text."""
    text = _escape(f"{caption} Data: {data}.".strip())
    if label is None:
        return [rf"\caption{{{text}}}"]
    if not re.fullmatch(r"[\w:./-]+", label):
        raise ValueError(f"The label {label!r} may hold only letters, digits and _ : . / -")
    return [rf"\caption{{{text}}}", rf"\label{{{label}}}"]


def as_latex(
    table: pd.DataFrame, data: str, caption: str | None = None, label: str | None = None
) -> str:
    """The columns as a ``tabular`` for the booktabs package, with the kind of `data` below it.

    With a `caption` or a `label` it is a whole ``table``, and the kind of data ends the caption.
    Text stays text, a missing value is blank, and a column's numbers have the same decimals.
    """
    columns = _columns(table)
    sides = "".join(side for side, _ in columns)
    rows = zip(*(cells for _, cells in columns), strict=True)
    head, *body = (" & ".join(map(_escape, row)) + r" \\" for row in rows)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
    lines.append(r"\bottomrule")

    if caption is None and label is None:
        note = textwrap.wrap(f"Data: {data}", max(40, int(_points(table) / _LETTER_POINTS)))
        across = rf"\multicolumn{{{len(sides)}}}{{r}}"
        lines += [rf"{across}{{\footnotesize\itshape {_escape(line)}}} \\" for line in note]
        return "\n".join([*lines, r"\end{tabular}", ""])
    top = [r"\begin{table}", r"\centering", *caption_lines(caption or "", data, label)]
    return "\n".join([*top, *lines, r"\end{tabular}", r"\end{table}", ""])
