"""A column of dates, times of day or numbers to seconds, with no unit or order guessed."""

import re
import warnings
from typing import NoReturn

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from playtrace.read.errors import ask, naming
from playtrace.read.logs import UNIX_FROM_S
from playtrace.read.options import PER_SECOND
from playtrace.read.tables.headers import unit_in
from playtrace.read.tables.values import has_numbers, is_number, refuse, text

_UNIX_UNTIL_S = 4.1e9  # 2099
_DAY_S = 86_400
_UNLIKE = "is not a time like the others. Correct the row, or give `date_format`."
_DATE_DIGITS = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6}|\d{9})?"


def ask_unit(name: str | int, reason: str) -> NoReturn:
    units = {"milliseconds": "ms", "seconds": "s", "days": "d"}
    ask(
        f"the unit of {name!r} is unclear: {reason}. For ticks or frames, `time_unit` takes the "
        "seconds in one, such as 0.05",
        {f"for {word}": {"time_unit": unit} for word, unit in units.items()},
    )


def _seconds(times: pd.Series) -> pd.Series:
    """Durations, or dates since 1970, in seconds. A date without a time zone is taken as UTC."""
    elapsed = times
    if times.dtype.kind == "M":
        elapsed = pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    refuse(times, abs(elapsed.dt.days) > 100_000, "is centuries away. Remove such placeholders.")
    return elapsed.astype("timedelta64[ns]") / pd.Timedelta(seconds=1)


def _in_format(cells: pd.Series, date_format: str) -> pd.Series:
    return pd.to_datetime(cells, format=date_format, utc=True, errors="coerce")


def _clock_times(cells: pd.Series) -> pd.Series:
    """Times like 12:00:51 or 00:51.5 in seconds."""
    # Hours and minutes would have no fraction, and would stay below 24.
    if cells.str.fullmatch(r"([01]?\d|2[0-3]):\d\d").all():
        ask(
            f"times like {cells.iloc[0]!r} have two readings",
            {
                "for minutes and seconds": {"date_format": "%M:%S"},
                "for hours and minutes": {"date_format": "%H:%M"},
            },
        )
    is_short = cells.str.count(":") == 1
    hours = is_short.map({True: "0:", False: ""})
    seconds = _seconds(pd.to_timedelta(hours + cells.astype(object), errors="coerce"))
    # A stopwatch gains its hours at 1:00:00. Among later times, 12:00 is something else.
    is_odd = is_short & (seconds[~is_short].min() >= 7200)
    refuse(cells, seconds.isna() | is_odd, _UNLIKE)
    gaps = seconds.sort_values().diff()
    refuse(cells, gaps > _DAY_S / 2, "could be before or after midnight. Add a date column.")
    return seconds


def _formats_to_try(cells: pd.Series) -> list[str]:
    """The formats that pandas sees in two of the dates, with the day first and with the month."""
    formats = []
    for day_first in True, False:
        for sample in cells.min(), cells.max():
            # pandas cannot guess from an afternoon, and takes May for a month's full name.
            morning = re.sub(r"(?i)\d+(:[\d:]+\s*)[ap]m", r"11\1AM", sample)
            with warnings.catch_warnings(action="ignore"):
                guess = guess_datetime_format(morning, day_first)
            # Nobody writes 12.31.2024 or 2024/31/12.
            if guess and not re.match(r"%m\.|%Y[-/.]%d", guess):
                formats += [guess, guess.replace("%B", "%b")]
    return list(dict.fromkeys(formats))


def _local_dates(cells: pd.Series) -> pd.Series:
    """Dates in a country's own format in seconds. Only some may have a fraction of a second."""
    fraction = cells.str.extract(r":\d\d(\.\d+)")[0].fillna("0").astype(float)
    whole = cells.str.replace(r"(:\d\d)\.\d+", r"\1", regex=True).str.replace("\u202f", " ")
    readings = {each: _in_format(whole, each) for each in _formats_to_try(whole) or ["ISO8601"]}
    best = max(readings.values(), key=pd.Series.count)
    refuse(cells, best.isna(), _UNLIKE)

    answers = {}
    differs = pd.Series(False, cells.index)
    for date_format, dates in readings.items():
        if dates.notna().all():
            differs |= dates != best
            first = "day" if re.search("%d.*%m", date_format) else "month"
            full_format = date_format.replace("%S", "%S.%f") if fraction.any() else date_format
            answers[f"for the {first} first"] = {"date_format": full_format}
    refuse(cells, differs, "could be day first or month first", answers)
    return _seconds(best) + fraction


def _parsed(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Dates, or times of day, in seconds."""
    if date_format:
        dates = _in_format(cells, date_format)
        refuse(cells, dates.isna(), f"does not fit the date_format {date_format!r}.")
        return _seconds(dates)
    cells = cells.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    if re.fullmatch(r"\d+(:\d\d){1,2}(\.\d+)?", cells.iloc[0]):
        return _clock_times(cells)
    dates = _in_format(cells, "ISO8601")
    if dates.isna().all():
        return _local_dates(cells)
    refuse(cells, dates.isna(), _UNLIKE)
    return _seconds(dates)


def _dates(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Like `_parsed`, but refuses what pandas would make a date of: a word, or a date cut short.

    A cut cell is shorter than every other, and runs the clock back. Since some programs leave out
    zero seconds or midnight, it must also end within a number, or end a file that was in order.
    """
    if cells.empty:
        return cells.astype(float)
    refuse(cells, cells.isin(["now", "today"]), "is no fixed time. Correct or remove the row.")
    seconds = _parsed(cells, date_format)
    steps = seconds.diff()
    lengths = cells.str.len()
    shortest = lengths == lengths.min()
    row = shortest.idxmax()
    if shortest.sum() == 1 and steps[row] < 0:
        ends_the_file = row == cells.index[-1] and all(steps.iloc[-4:-1] >= 0)
        if ends_the_file or re.search(r"[-/: T]\d$", cells[row]):
            refuse(cells, shortest, "seems to be cut off. Correct or remove the row.")
    return seconds


def from_dates(table: pd.DataFrame, date_format: str | None) -> pd.Series | None:
    """The time column in seconds, or None if it holds numbers and not dates or times of day.

    A column of dates that goes with times of day is used up, and taken out of the table.
    """
    if table.time.dtype.kind in "mM":
        return _seconds(table.time)
    has_days = "date" in table
    if has_days and not re.search("%[HIMXT]", date_format or ""):
        date_format = None  # it describes the date column
    if has_numbers(table.time) and not date_format:
        return None
    cells = text(table.time)
    first = cells.iloc[:1]
    if all(is_number(first, ".") | is_number(first, ",")) and not date_format:
        return None
    if has_days and all(first.str.match(r"\d+:")):
        cells = (text(table.pop("date")) + " " + cells).dropna().rename("time")
    return _dates(cells, date_format)


def refuse_strays(times: pd.Series) -> None:
    """Among Unix times, one of another size is a placeholder, cut off, or in another unit."""
    sample = times.iloc[:: len(times) // 1000 + 1]
    low, usual, high = sample.quantile([0.4, 0.5, 0.6])
    if usual > UNIX_FROM_S and high - low < usual / 100:
        is_near = times.between(usual / 2, usual * 2)
        refuse(times, ~is_near, "is decades from the other times. Correct or remove the row.")


def from_numbers(
    times: pd.Series, name: str, unit: str | float | None, notes: list[str]
) -> tuple[pd.Series, bool]:
    """Numeric times in seconds, and whether that unit is only assumed.

    It is not if the unit is given, is in the column's `name`, or shows in the numbers' size.
    """
    unit = unit or unit_in(name)
    if unit and unit != "?":
        return times / (PER_SECOND.get(str(unit)) or 1 / float(unit)), False

    least = times.min()
    most = times.max()
    digits = f"{least:.0f}"
    if re.fullmatch(_DATE_DIGITS, digits) and re.fullmatch(_DATE_DIGITS, f"{most:.0f}"):
        date_format = "%Y%m%d%H%M%S%f"[: len(digits) - 2]
        ask(
            f"{name!r} holds numbers like {digits}, which look like dates",
            {"if so": {"date_format": date_format}, "for milliseconds": {"time_unit": "ms"}},
        )
    if unit:
        ask_unit(name, "its length is not known")

    for unix_unit in "s", "ms", "us", "ns":
        per_second = PER_SECOND[unix_unit]
        if least > UNIX_FROM_S * per_second and most < _UNIX_UNTIL_S * per_second:
            if unix_unit == "s":  # or a server's milliseconds since it started, as gaps will show
                return times, "unix" not in name.lower()
            notes.append(f"read the times as Unix time in {unix_unit}; `time_unit` changes that")
            return times / per_second, False

    # A spreadsheet counts days from 1900, so its times are multiples of 1/86,400. So are seconds
    # in ticks of 1/30; but no game has a tick as short as 1/1,000, which is 87 of those.
    if least > 35_000 and most < 73_000 and any(times.round(3) != times):
        seconds = (times - 25_569) * _DAY_S
        whole = seconds.round()
        if all(abs(seconds - whole) < 1e-3):
            if np.gcd.reduce(whole.to_numpy(np.int64), initial=_DAY_S) >= 87:
                ask_unit(name, "it could count seconds, or a spreadsheet's days")
            notes.append("read the times as a spreadsheet's days; `time_unit` changes that")
            return whole, False
    if re.search(r"[(\[]", name):
        ask_unit(name, "it is none that we know")
    return times, True


def with_days(times: pd.Series, dates: pd.Series, date_format: str | None) -> pd.Series:
    """Seconds within a day, on their dates. Longer times must already follow the dates."""
    with naming("in the dates, which columns={'date': None} would leave out"):
        days = _dates(text(dates), date_format).reindex(dates.index) // _DAY_S * _DAY_S
        refuse(dates, days.isna(), "is missing.")
        if times.max() <= _DAY_S:
            return times + days
        end_of_day_before = days.map(times.groupby(days).max().shift())
        problem = "is before a time of an earlier date. Check `time_unit`."
        refuse(times, times < end_of_day_before, problem)
        return times
