"""Cells to names and numbers, without guessing where a guess could be wrong."""

import re
from collections.abc import Mapping
from unicodedata import normalize

import numpy as np
import pandas as pd

from playtrace.read.errors import Answer, ask, some

#: How databases, spreadsheets and languages write "nothing". ``NA`` and ``Nan`` are names.
NULLS = r"|\\N|\(?(NULL|null)\)?|\[NULL\]|None|NaN|nan|<NA>|N/A|n/a|undefined|#N/A|#[A-Z/0]+[!?]"
_TOTAL = re.compile(r"(?i)((.* |sub)?totals?|sum|average|summe|gesamt|итого|合計|合计|합계):?")
#: A whole number that was written as a float and kept all its digits: 7.0, 1e+05 or numpy's way.
_EXACT_FLOAT = r"-?(0|[1-9]\d{0,14}|[1-8]\d{15})[.,]00?|\de\+0\d|\d\.\d{18}e\+(0\d|1[0-4])"
#: One that lost some.
_ROUNDED = re.compile(r"-?(\d([.,]\d+)?[eE]\+\d+|\d{16,}[.,]00?)")
#: What may stand between thousands, by decimal mark.
_GROUPING = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}


def refuse(
    cells: pd.Series, bad: pd.Series, problem: str, answers: Mapping[str, Answer] | None = None
) -> None:
    """Raise an error about the first of the `bad` cells, if any: a question if it has `answers`."""
    if bad.any():
        row = bad.idxmax()
        message = f"row {row}: {cells.name} {str(cells[row])[:40]!r} {problem}"
        if answers:
            ask(message, answers)
        raise ValueError(message)


def _renamed(cells: pd.Series, texts: list[str | None]) -> pd.Series:
    """Give each category its new text. Those with one text merge, and None is a missing value."""
    new_codes, categories = pd.factorize(pd.array(texts, "string[pyarrow]"), sort=True)
    old_codes = cells.array.codes
    codes = np.append(new_codes, -1).astype(old_codes.dtype)[old_codes]
    renamed = pd.Categorical.from_codes(codes, pd.Index(categories, str), validate=False)
    return pd.Series(renamed, cells.index, name=cells.name)


def _as_text(cell: object) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def names(cells: pd.Series, nulls: str = NULLS) -> pd.Series:
    """Cells as categories of text, whatever their type: 7, 7.0 and ``" 7.0"`` are all ``7``."""
    if cells.dtype == object:
        cells = cells.map(_as_text, "ignore")
    cells = cells.astype("category")
    float_or_null = re.compile(f"({_EXACT_FLOAT})|{nulls}")

    def name(cell: object) -> str | None:
        text = normalize("NFC", _as_text(cell)).strip()
        match = float_or_null.fullmatch(text)
        if not match:
            return text
        return f"{float(text.replace(',', '.')):.16g}" if match[1] else None

    return _renamed(cells, list(map(name, cells.array.categories.tolist())))


def ids(cells: pd.Series) -> pd.Series:
    """Like `names`, but refuses ids that have lost digits, which could make two players one."""
    problem = "was rounded by a spreadsheet or a float. Export or load ids as text."
    if str(cells.dtype).lower() == "float32":
        refuse(cells, abs(cells) >= 2**24, problem)
    cells = names(cells)
    if rounded := list(filter(_ROUNDED.fullmatch, cells.array.categories.tolist())):
        refuse(cells, cells.isin(rounded), problem)
    return cells


def keywords(cells: pd.Series, notes: list[str], nulls: str = NULLS) -> pd.Series:
    """Like `names`, but ``Walk`` and ``walk.`` become whichever spelling is commonest.

    Single letters are left alone: ``a`` and ``A`` may be two symbols of an alphabet.
    """
    cells = names(cells, nulls)
    counts = cells.value_counts()
    commonest: dict[str, str] = {}
    respelled = {}
    for name in counts.index:
        key = normalize("NFKC", name).casefold().rstrip(".") if len(name) > 1 else name
        if commonest.setdefault(key, name) != name:
            respelled[name] = commonest[key]
    if not respelled:
        return cells
    pairs = some((f"{name!r} as {usual!r}" for name, usual in respelled.items()), 3)
    notes.append(f"respelled {counts[list(respelled)].sum():,} {cells.name}(s): {pairs}")
    return _renamed(cells, [respelled.get(name, name) for name in cells.cat.categories])


def changes_within(cells: pd.Series, groups: pd.Series) -> bool:
    """Whether any group has two different `cells`. Both hold categories, and match by index."""
    group_codes = groups.cat.codes.reindex(cells.index).astype(np.int64)
    pairs = group_codes * len(cells.cat.categories) + cells.cat.codes
    return pairs.nunique() > group_codes.nunique()


def without_totals(table: pd.DataFrame, players: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Drop the rows of sums that spreadsheets add, if they are among the rows of `players`.

    A player who is called Total has more than one row.
    """
    words = list(filter(_TOTAL.fullmatch, players.array.categories.tolist()))
    if not words:
        return table
    totals = players[players.isin(words)].astype(str)
    totals = totals[~totals.duplicated(keep=False) | (totals.str.lower() == "subtotal")]
    if len(totals):
        notes.append(f"dropped {len(totals):,} row(s) of totals: {some(totals.unique(), 3)}")
    return table.drop(totals.index)


def text(cells: pd.Series) -> pd.Series:
    """Cells that should hold numbers or dates, trimmed, and without those that say 'missing'."""
    if cells.dtype.kind == "f":
        cells = cells.convert_dtypes()  # 7, not 7.0
    cells = cells.astype("string[pyarrow]").dropna().str.strip().str.replace("\u2212", "-")
    return cells[~cells.str.fullmatch(f"({NULLS}|-|NA|NaT)", case=False)]


def is_number(cells: pd.Series, decimal: str) -> pd.Series:
    whole = f"([0-9]+|[1-9][0-9]?[0-9]?([{_GROUPING[decimal]}][0-9][0-9][0-9])+)"
    digits = f"({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return cells.str.fullmatch(f"[-+]?{digits}([eE][-+]?[0-9]+)?")


def has_numbers(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf"


def any_numbers(cells: pd.Series) -> pd.Series:
    """The numbers in a column that is only looked at. Whatever is none becomes NaN."""
    if not has_numbers(cells):
        cells = pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce")
    return cells.astype(float)


def decimal_marks(columns: dict[str, pd.Series], delimiter: str) -> dict[str, str]:
    """Each column's decimal mark: the one its cells show, else the one the other columns show.

    >>> decimal_marks({"x": pd.Series(["1.234"]), "y": pd.Series(["0,5"])}, delimiter="\\t")
    {'x': ',', 'y': ','}
    """
    usual, unusual = ",." if delimiter == ";" else ".,"
    shown = {}
    unclear = {}
    for role, cells in columns.items():
        fits_usual = is_number(cells, usual)
        fits_unusual = is_number(cells, unusual)
        if lead := fits_usual.sum() - fits_unusual.sum():
            shown[role] = usual if lead > 0 else unusual
        else:
            unclear[role] = fits_usual & fits_unusual & cells.str.contains(unusual, regex=False)
    marks = set(shown.values())
    if len(marks) == 1:
        return dict.fromkeys(columns, marks.pop())
    answers = {f"if {mark!r} marks the fraction": {"decimal": mark} for mark in ".,"}
    for role, bad in unclear.items():
        refuse(columns[role], bad, "could be a fraction or thousands", answers)
    return dict.fromkeys(columns, usual) | shown


def numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Cells as finite numbers."""
    if not has_numbers(cells):
        problem = f"is not a number (with the decimal mark {decimal!r}). Correct or remove the row."
        refuse(cells, ~is_number(cells, decimal), problem)
        cells = cells.str.replace(f"[{_GROUPING[decimal]}]", "", regex=True)
        cells = cells.str.replace(",", ".").astype("float64[pyarrow]")
    if cells.dtype == np.int32:  # as small whole coordinates are parsed; it saves memory
        return cells
    cells = cells.astype(float)
    refuse(cells, np.isinf(cells), "is not finite. Correct or remove the row.")
    return cells
