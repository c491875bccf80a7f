"""A column of dates, times of day or numbers to seconds, with no unit or order guessed."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from playtrace.read.logs import UNIX_SECONDS
from playtrace.read.tables.headers import unit_in
from playtrace.read.tables.values import has_numbers, is_number, refuse, text

PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600, "d": 1 / 86400}
GIVE_UNIT = "Give time_unit='ms', 's', 'd', or the seconds in one unit."
_UNLIKE = "is not a time like the others. Correct the row, or give `date_format`."
_DATE_DIGITS = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6}|\d{9})?"


def _seconds(times: pd.Series) -> pd.Series:
    """Durations, or dates since 1970, in seconds. A date without a time zone is taken as UTC."""
    epoch = pd.Timestamp(0, tz="UTC").as_unit("s")
    since = pd.to_datetime(times, utc=True) - epoch if times.dtype.kind == "M" else times
    refuse(times, since.dt.days.abs() > 100_000, "is centuries away. Remove such placeholders.")
    return since.astype("timedelta64[ns]") / pd.Timedelta(seconds=1)


def _parsed(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Dates, or times of day, in seconds."""
    if date_format:
        parsed = pd.to_datetime(cells, format=date_format, utc=True, errors="coerce")
        refuse(cells, parsed.isna(), f"does not fit the date_format {date_format!r}.")
        return _seconds(parsed)
    cells = cells.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    if cells.iloc[:1].str.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?").all():
        clock = _seconds(pd.to_timedelta(cells.astype(object), errors="coerce"))
        refuse(cells, clock.isna(), _UNLIKE)
        steps = clock.sort_values().diff()
        refuse(cells, steps > 12 * 3600, "could be before or after midnight. Add a date column.")
        return clock
    parsed = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
    if parsed.notna().any():
        refuse(cells, parsed.isna(), _UNLIKE)
        return _seconds(parsed)

    # One format must fit every row, though only some rows may have a fraction of a second.
    fraction = cells.str.extract(r":\d\d(\.\d+)")[0].fillna("0").astype(np.float64)
    whole = cells.str.replace(r"(:\d\d)\.\d+", r"\1", regex=True).str.replace("\u202f", " ")
    # pandas cannot guess from an afternoon, and takes May for a month's full name.
    samples = [re.sub(r"(?i)\d+(:[\d:]+\s*)[ap]m", r"11\1AM", s) for s in whole.agg(["min", "max"])]
    with warnings.catch_warnings(action="ignore"):
        guesses = [
            guess_datetime_format(s, first) or "" for first in (True, False) for s in samples
        ]
    formats = list(dict.fromkeys(f.replace("%B", m) for f in guesses for m in ("%B", "%b")))
    # Nobody writes 12.31.2024 or 2024/31/12.
    formats = [f for f in formats if f and not f.startswith(("%m.", "%Y/%d", "%Y.%d", "%Y-%d"))]
    readings = [pd.to_datetime(whole, format=f, utc=True, errors="coerce") for f in formats]
    best, *others = sorted(readings or [parsed], key=lambda reading: reading.isna().sum())
    refuse(cells, best.isna(), _UNLIKE)
    for other in others:
        if other.notna().all():
            choices = " or ".join(f"date_format={f!r}" for f in formats)
            choices = choices.replace("%S", "%S.%f") if fraction.any() else choices
            refuse(cells, other != best, f"could be day first or month first. Give {choices}.")
    return _seconds(best) + fraction


def _dates(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Like `_parsed`, but refuses what pandas would make a date of: a word, or a date cut short.

    A cut cell is shorter than every other, and runs the clock back. Since some programs leave out
    zero seconds or midnight, it must also end within a number, or end a file that was in order.
    """
    refuse(cells, cells.isin(["now", "today"]), "is no fixed time. Correct or remove the row.")
    seconds, size = _parsed(cells, date_format), cells.str.len()
    shortest, step = size == size.min(), seconds.diff()
    if shortest.sum() == 1 and step[row := shortest.idxmax()] < 0:
        at_the_end = row == cells.index[-1] and (step.iloc[-4:-1] >= 0).all()
        if at_the_end or re.search(r"[-/: T]\d$", cells[row]):
            refuse(cells, shortest, "seems to be cut off. Correct or remove the row.")
    return seconds


def from_dates(cells: pd.DataFrame, date_format: str | None) -> pd.Series | None:
    """The time column in seconds, if it holds dates or times of day rather than numbers."""
    if "date" in cells and not re.search("%[HIMX]|%T", date_format or ""):
        date_format = None  # it describes the date column
    if cells.time.dtype.kind in "mM":
        return _seconds(cells.time)
    if has_numbers(cells.time) and not date_format:
        return None
    times = text(cells.time)
    first = times.iloc[:1]
    if times.empty or (is_number(first, ".") | is_number(first, ",")).all() and not date_format:
        return None
    if "date" in cells and first.str.match(r"\d+:").all():
        times = (text(cells.pop("date")) + " " + times).dropna().rename("time")
    return _dates(times, date_format) if len(times) else times.astype(np.float64)


def refuse_strays(times: pd.Series) -> None:
    """Among Unix times, one of another size is a placeholder, cut off, or in another unit."""
    low, usual, high = np.quantile(times.to_numpy()[:: len(times) // 1000 + 1], [0.4, 0.5, 0.6])
    if usual > UNIX_SECONDS[0] and high - low < usual / 100:
        far = (times < usual / 2) | (times > usual * 2)
        refuse(times, far, "is decades from the other times. Correct or remove the row.")


def from_numbers(
    times: pd.Series, name: str, unit: str | float | None, notes: list[str]
) -> pd.Series | None:
    """Numeric times in seconds, if their unit is given, named, or shown by their size."""
    if (unit := unit or unit_in(name)) and unit != "?":
        return times / (PER_SECOND.get(str(unit)) or 1 / float(unit))
    least, most = times.min(), times.max()
    if all(re.fullmatch(_DATE_DIGITS, f"{time:.0f}") for time in (least, most)):
        date_format = "%Y%m%d%H%M%S%f"[: len(f"{least:.0f}") - 2]
        raise ValueError(
            f"{name!r} holds numbers like {least:.0f}, which look like dates. Give "
            f"date_format={date_format!r}, or else `time_unit`."
        )
    for unix in () if unit else ("s", "ms", "us", "ns"):
        if UNIX_SECONDS[0] < least / PER_SECOND[unix] <= most / PER_SECOND[unix] < UNIX_SECONDS[1]:
            if unix == "s":  # or a server's milliseconds since it started, which the gaps show
                return times if "unix" in name.lower() else None
            notes.append(f"read the times as Unix time in {unix}; `time_unit` changes that")
            return times / PER_SECOND[unix]
    if not unit and 35_000 < least <= most < 73_000:  # a spreadsheet counts days from 1900
        seconds = (times - 25_569) * 86_400
        if (abs(seconds - seconds.round()) < 1e-3).all() and (times.round(3) != times).any():
            notes.append("read the times as a spreadsheet's days; `time_unit` changes that")
            return seconds.round()
    if unit or re.search(r"[(\[]", name):
        raise ValueError(f"the unit of {name!r} is unclear. {GIVE_UNIT}")
    return None


def with_days(times: pd.Series, dates: pd.Series, date_format: str | None) -> pd.Series:
    """Seconds within a day, on their dates. Longer times must already follow the dates."""
    try:
        texts = text(dates)
        refuse(dates, ~dates.index.to_series().isin(texts.index), "is missing.")
        days = _dates(texts, date_format) // 86_400 * 86_400
        if times.max() <= 86_400:
            return times + days
        early = times < days.map(times.groupby(days).max().shift())
        refuse(times, early, "is before a time of an earlier date. Check `time_unit`.")
        return times
    except ValueError as error:
        raise ValueError(f"{error} Or leave the date out with columns={{'date': None}}.") from None
