"""Cells to names, numbers and seconds, without guessing where a guess could be wrong."""

import warnings

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype
from pandas.tseries.api import guess_datetime_format

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
UNIX_SECONDS = (8e8, 4.1e9)  # 1995 to 2099
_MISSING = ["", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"]
_GROUPING = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}  # by decimal mark


def refuse(cells: pd.Series, bad: pd.Series, problem: str) -> None:
    """Raise an error about the first of the `bad` cells, if there is one."""
    if bad.any():
        row = bad.idxmax()
        raise ValueError(f"row {row}: {cells.name} {str(cells[row])[:40]!r} {problem}")


def names(cells: pd.Series) -> pd.Series:
    """Cells as categories of text. Only an empty one is missing: ``NA`` is a name."""
    codes, distinct = pd.factorize(cells.map(str, "ignore") if cells.dtype == object else cells)
    if is_float_dtype(distinct):  # whole ids, made floats by a gap in their column
        distinct = [int(value) if value.is_integer() else value for value in distinct]
    texts = [str(value).strip() or None for value in distinct]
    merged, categories = pd.factorize(pd.Series(texts, dtype=object), sort=True)
    values = pd.Categorical.from_codes(np.append(merged, -1)[codes], categories.astype(str))
    return pd.Series(values, cells.index, name=cells.name)


def text(cells: pd.Series) -> pd.Series:
    """Cells that should hold numbers or dates, trimmed, and without those that say 'missing'."""
    cells = cells.astype("string[pyarrow]").str.strip().str.replace("\u2212", "-")
    return cells[cells.notna() & ~cells.str.lower().isin(_MISSING)]


def is_number(cells: pd.Series, decimal: str) -> pd.Series:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_GROUPING[decimal]}]\d{{3}})+)"
    return cells.str.fullmatch(rf"[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?")


def has_numbers(cells: pd.Series) -> bool:
    return is_numeric_dtype(cells) and not is_bool_dtype(cells)


def decimal_mark(columns: list[pd.Series], delimiter: str) -> str:
    """The decimal mark that a table's columns of text agree on.

    >>> decimal_mark([pd.Series(["1.234", "0,5"])], delimiter="\\t")
    ','
    """
    fits = {mark: sum(is_number(cells, mark).sum() for cells in columns) for mark in ".,"}
    if fits["."] != fits[","]:
        return max(fits, key=lambda mark: fits[mark])
    usual = "," if delimiter == ";" else "."
    for cells in columns:
        unusual = cells.str.contains(_GROUPING[usual][0], regex=False)
        refuse(
            cells,
            unusual & is_number(cells, ".") & is_number(cells, ","),
            "could be a fraction or thousands. Give decimal='.' or decimal=','.",
        )
    return usual


def numbers(cells: pd.Series, decimal: str) -> pd.Series:
    if not has_numbers(cells):
        problem = f"is not a number (with the decimal mark {decimal!r}). Correct or remove the row."
        refuse(cells, ~is_number(cells, decimal), problem)
        cells = cells.str.replace(f"[{_GROUPING[decimal]}]", "", regex=True)
        cells = cells.str.replace(",", ".").astype("float64[pyarrow]")
    values = cells.astype(np.float64)
    refuse(values, np.isinf(values), "is not finite. Correct or remove the row.")
    return values


def unix_unit(times: pd.Series) -> str | None:
    """The unit in which all `times` are dates of our age, if there is one."""
    least, most = times.min(), times.max()
    low, high = UNIX_SECONDS
    return next((u for u, s in SECONDS_IN.items() if low < least * s and most * s < high), None)


def seconds(times: pd.Series) -> pd.Series:
    """Durations, or dates since 1970, in seconds. A date without a time zone is taken as UTC."""
    if times.dtype.kind == "M":
        times = pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    return times.astype("timedelta64[ns]") / pd.Timedelta(seconds=1)


def dates(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Dates, or times of day, in seconds."""
    problem = "is not a time like the others. Correct the row, or give `date_format`."
    if date_format:
        parsed = pd.to_datetime(cells, format=date_format, utc=True, errors="coerce")
        refuse(cells, parsed.isna(), f"does not fit the date_format {date_format!r}.")
        return seconds(parsed)
    cells = cells.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    if cells.iloc[:1].str.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?").all():
        clock = seconds(pd.to_timedelta(cells.astype(object), errors="coerce"))
        refuse(cells, clock.isna(), problem)
        steps = clock.sort_values().diff()
        refuse(cells, steps > 12 * 3600, "could be before or after midnight. Add a date column.")
        return clock
    parsed = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
    if pd.notna(parsed.iloc[0]):
        refuse(cells, parsed.isna(), problem)
        return seconds(parsed)

    # One format must fit every row, though only some rows may have a fraction of a second.
    fraction = cells.str.extract(r":\d\d(\.\d+)")[0].fillna("0").astype(np.float64)
    whole = cells.str.replace(r"(:\d\d)\.\d+", r"\1", regex=True)
    with warnings.catch_warnings(action="ignore"):
        formats = [guess_datetime_format(whole.iloc[0], dayfirst) for dayfirst in (True, False)]
    # Nobody writes 12.31.2024 or 2024/31/12.
    formats = [f for f in formats if f and not f.startswith(("%m.", "%Y/%d", "%Y.%d", "%Y-%d"))]
    readings = [pd.to_datetime(whole, format=f, utc=True, errors="coerce") for f in formats]
    best, *others = sorted(readings or [parsed], key=lambda reading: reading.isna().sum())
    refuse(cells, best.isna(), problem)
    for other in others:
        if other.notna().all():
            choices = " or ".join(f"date_format={f!r}" for f in formats)
            choices = choices.replace("%S", "%S.%f") if fraction.any() else choices
            refuse(cells, other != best, f"could be day first or month first. Give {choices}.")
    return seconds(best) + fraction
