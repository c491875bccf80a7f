"""Cells to names, numbers and seconds, without guessing where a guess could be wrong."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from playtrace.read.errors import some

#: How databases, spreadsheets and languages write "nothing". ``NA`` and ``Nan`` are names.
NULLS = r"|\\N|\(?(NULL|null)\)?|\[NULL\]|None|NaN|nan|<NA>|N/A|n/a|undefined|#N/A|#[A-Z/0]+[!?]"
_TOTAL = re.compile(r"(?i)((.* |sub)?totals?|sum|average|summe|gesamt|итого|合計|合计|합계):?")
_EXACT_FLOAT = r"-?(0|[1-9]\d{0,14}|[1-8]\d{15})[.,]00?|\de\+0\d|\d\.\d{18}e\+(0\d|1[0-4])"
_ROUNDED = re.compile(r"-?(\d([.,]\d+)?[eE]\+\d+|\d{16,}[.,]00?)")
_GROUPING = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}  # by decimal mark


def refuse(cells: pd.Series, bad: pd.Series, problem: str) -> None:
    """Raise an error about the first of the `bad` cells, if there is one."""
    if bad.any():
        row = bad.idxmax()
        raise ValueError(f"row {row}: {cells.name} {str(cells[row])[:40]!r} {problem}")


def _renamed(cells: pd.Series, texts: list[str | None]) -> pd.Series:
    merged, categories = pd.factorize(pd.array(texts, "string[pyarrow]"), sort=True)
    recoded = np.append(merged, -1).astype(cells.array.codes.dtype)[cells.array.codes]
    values = pd.Categorical.from_codes(recoded, pd.Index(categories, str), validate=False)
    return pd.Series(values, cells.index, name=cells.name)


def names(cells: pd.Series, nulls: str = NULLS) -> pd.Series:
    """Cells as categories of text, whatever their type: 7, 7.0 and ``" 7.0"`` are all ``7``."""
    if cells.dtype == object:
        cells = cells.map(lambda c: c.decode() if isinstance(c, bytes) else str(c), "ignore")
    cells, special = cells.astype("category"), re.compile(f"({_EXACT_FLOAT})|{nulls}").fullmatch

    def name(value: object) -> str | None:
        if not (match := special(text := normalize("NFC", str(value)).strip())):
            return text
        return match[1] and f"{float(text.replace(',', '.')):.16g}"

    return _renamed(cells, [name(value) for value in cells.array.categories.tolist()])


def ids(cells: pd.Series) -> pd.Series:
    """Like `names`, but refuses ids that have lost digits, which could make two players one."""
    problem = "was rounded by a spreadsheet or a float. Export or load ids as text."
    if str(cells.dtype).lower() == "float32":
        refuse(cells, cells.abs() >= 2**24, problem)
    cells = names(cells)
    if rounded := list(filter(_ROUNDED.fullmatch, cells.array.categories.tolist())):
        refuse(cells, cells.isin(rounded), problem)
    return cells


def without_totals(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop the rows of sums that spreadsheets add. A player called Total has more than one row."""
    if not (words := list(filter(_TOTAL.fullmatch, cells.player.array.categories.tolist()))):
        return cells
    rows = cells.player[cells.player.isin(words)].astype(str)
    rows = rows[~rows.duplicated(keep=False) | (rows.str.lower() == "subtotal")]
    if len(rows):
        notes.append(f"dropped {len(rows):,} row(s) of totals: {some(rows.unique(), 3)}")
    return cells.drop(rows.index)


def compare_spellings(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Spell the actions of all files alike, and report ids that may be two spellings of one.

    Two ids that act at the same moment are plainly two players.
    """
    known = table.player.cat.categories
    keys = pd.Series(
        [normalize("NFKC", n).lower() for n in known.tolist()], known, "string[pyarrow]"
    )
    keys = keys.str.replace(r"[,. '](\d{3})\b", r"\1", regex=True)  # thousands
    keys = keys.str.replace('^[\'="0]+|"$|[\u200b-\u200f\u2060]', "", regex=True)
    if len(keys := keys[keys.duplicated(keep=False)]):
        rows = table.loc[table.player.isin(keys.index), ["player", "time"]].drop_duplicates()
        rows["key"] = rows.player.astype(str).map(keys)
        keys = keys[~keys.isin(rows.key[rows.duplicated(["key", "time"])])].sort_values()
    if len(keys):
        alike = some(map(repr, keys.index), 6)
        notes.append(f"players {alike} look alike but were kept apart; if one, spell them alike")
    return table.assign(action=keywords(table.action, notes)) if "action" in table else table


def keywords(cells: pd.Series, notes: list[str], nulls: str = NULLS) -> pd.Series:
    """Like `names`, but ``Walk`` and ``walk.`` become whichever spelling is commonest.

    Single letters are left alone: ``a`` and ``A`` may be two symbols of an alphabet.
    """
    cells = names(cells, nulls)
    counts, first, merged = cells.value_counts(), dict[str, str](), {}
    for name in counts.index:
        key = normalize("NFKC", name).casefold().rstrip(".") if len(name) > 1 else name
        if first.setdefault(key, name) != name:
            merged[name] = first[key]
    if not merged:
        return cells
    pairs = some((f"{name!r} as {usual!r}" for name, usual in merged.items()), 3)
    notes.append(f"respelled {counts[list(merged)].sum():,} {cells.name}(s): {pairs}")
    return _renamed(cells, [merged.get(name, name) for name in cells.cat.categories])


def text(cells: pd.Series) -> pd.Series:
    """Cells that should hold numbers or dates, trimmed, and without those that say 'missing'."""
    cells = cells.convert_dtypes() if cells.dtype.kind == "f" else cells  # 7, not 7.0
    cells = cells.astype("string[pyarrow]").str.strip().str.replace("\u2212", "-")
    return cells[cells.notna() & ~cells.str.fullmatch(f"({NULLS}|-|NA|NaT)", case=False)]


def is_number(cells: pd.Series, decimal: str) -> pd.Series:
    whole = f"([0-9]+|[1-9][0-9]?[0-9]?([{_GROUPING[decimal]}][0-9][0-9][0-9])+)"
    digits = f"({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return cells.str.fullmatch(f"[-+]?{digits}([eE][-+]?[0-9]+)?")


def has_numbers(cells: pd.Series) -> bool:
    return is_numeric_dtype(cells) and not is_bool_dtype(cells)


def decimal_marks(columns: dict[str, pd.Series], delimiter: str) -> dict[str, str]:
    """Each column's decimal mark: the one its cells show, else the one the other columns show.

    >>> decimal_marks({"x": pd.Series(["1.234"]), "y": pd.Series(["0,5"])}, delimiter="\\t")
    {'x': ',', 'y': ','}
    """
    fits = {name: (is_number(c, "."), is_number(c, ",")) for name, c in columns.items()}
    leads = {name: point.sum() - comma.sum() for name, (point, comma) in fits.items()}
    shown = {name: "." if lead > 0 else "," for name, lead in leads.items() if lead}
    if len(marks := set(shown.values())) == 1:
        return dict.fromkeys(columns, marks.pop())
    usual, other = (",", ".") if delimiter == ";" else (".", ",")
    for name, cells in columns.items():
        if name not in shown:
            unclear = cells.str.contains(other, regex=False) & fits[name][0] & fits[name][1]
            refuse(cells, unclear, "could be a fraction or thousands. Give decimal='.' or ','.")
    return dict.fromkeys(columns, usual) | shown


def numbers(cells: pd.Series, decimal: str) -> pd.Series:
    if not has_numbers(cells):
        problem = f"is not a number (with the decimal mark {decimal!r}). Correct or remove the row."
        refuse(cells, ~is_number(cells, decimal), problem)
        cells = cells.str.replace(f"[{_GROUPING[decimal]}]", "", regex=True)
        cells = cells.str.replace(",", ".").astype("float64[pyarrow]")
    if cells.dtype == np.int32:  # as small whole coordinates are parsed
        return cells
    values = cells.astype(np.float64)
    refuse(values, np.isinf(values), "is not finite. Correct or remove the row.")
    return values
