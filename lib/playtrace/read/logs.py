"""One file, of any format, to a tidy table of moves or actions."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd

from playtrace.read import values
from playtrace.read.captures import read_capture
from playtrace.read.columns import Columns, Wanted, unit_in
from playtrace.read.delimited import Raw
from playtrace.read.files import opened, some
from playtrace.read.order import in_order, starts
from playtrace.read.pcap import is_capture
from playtrace.read.replays import BANNER, read_replay
from playtrace.read.tables import from_frame, read_table
from playtrace.read.versions import Client

COLUMNS = {
    "moves": ["player", "segment", "time", "x", "y"],
    "actions": ["player", "segment", "time", "action"],
}
PLAUSIBLE_GAP_S = (0.001, 15)  # the median time between one player's moves
#: The type of a `time` that only numbers the rows. Unlike ``attrs``, it survives a merge.
ROW_NUMBERS = pd.Int32Dtype()
_GIVE_UNIT = "Give time_unit='ms', 's', 'd', or the seconds in one unit."
_DATE_DIGITS = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6}|\d{9})?"


@dataclass(frozen=True)
class Options:
    """How to read each file. `read_moves` describes the fields."""

    kind: str
    columns: Columns
    time_unit: str | float | None
    date_format: str | None
    decimal: str | None
    encoding: str | None
    clients: Sequence[Client]
    segments: bool  # whether the table gets that column

    def wanted(self) -> Wanted:
        if self.kind == "actions":
            segment = ["segment"] if self.segments or "segment" in self.columns else []
            return Wanted(["action"], ["player", "time", "date", *segment], self.columns)
        others = ["player", "date", "map", "segment", "z"]
        if self.columns.get("time", "") is None:
            return Wanted(["x", "y"], ["time", *others], self.columns)
        return Wanted(["x", "y", "time"], others, self.columns)


@dataclass
class Log:
    """What one file gave: a sorted table, with `player` as categories if the file names any."""

    format: str
    table: pd.DataFrame
    dropped: int
    notes: list[str]
    used: set[str]  # the options that could have an effect on it
    timed: bool = True


def is_timed(table: pd.DataFrame) -> bool:
    """False for a table that was read without times."""
    return table.attrs.get("timed", True) and table.dtypes.get("time") != ROW_NUMBERS


def _dates(cells: pd.DataFrame, date_format: str | None) -> pd.Series | None:
    """The time column in seconds, if it holds dates or times of day rather than numbers."""
    if cells.time.dtype.kind in "mM":
        return values.seconds(cells.time)
    if values.has_numbers(cells.time) and not date_format:
        return None
    times = values.text(cells.time)
    first = times.iloc[:1]
    numeric = values.is_number(first, ".") | values.is_number(first, ",")
    if times.empty or numeric.all() and not date_format:
        return None
    if "date" in cells and first.str.match(r"\d+:").all():
        times = (values.text(cells.pop("date")) + " " + times).dropna().rename("time")
    return values.dates(times, date_format) if len(times) else times.astype(np.float64)


def _typed(raw: Raw, options: Options, notes: list[str]) -> tuple[pd.DataFrame, bool]:
    """The cells as names and floats, and whether the times were dates, and so are seconds."""
    table, date_format = raw.cells, options.date_format
    if "player" in table:
        table = values.without_totals(table.assign(player=values.ids(table.player)), notes)
    numeric = [role for role in ("time", "x", "y") if role in table]
    table = table.assign(**{r: table[r].infer_objects() for r in numeric if table[r].dtype == "O"})
    if "date" in table and not re.search("%[HIMX]|%T", date_format or ""):
        date_format = None  # it describes the date column
    dates = _dates(table, date_format) if "time" in table else None
    if dates is not None:
        table["time"] = dates
    texts = {r: values.text(table[r]) for r in numeric if not values.has_numbers(table[r])}
    marks = {} if options.decimal else values.decimal_marks(texts, raw.delimiter)
    for role in table:
        if role in numeric:
            mark = marks.get(role, options.decimal or ".")
            table[role] = values.numbers(texts.get(role, table[role]), mark)
        elif role in ("map", "segment", "action"):
            table[role] = values.keywords(table[role], notes)
    return table, dates is not None


def _steps(table: pd.DataFrame, name: str) -> np.ndarray:
    """A sample of the changes in a column between a player's consecutive rows."""
    every, player = max(1, len(table) // 100_000), table.player.array.codes
    ends = table[name].array[1::every], table[name].array[:-1:every]
    if not values.has_numbers(table[name]):
        texts = (pd.Series(end).astype(str) for end in ends)
        ends = tuple(pd.to_numeric(e.str.replace(",", "."), "coerce") for e in texts)
    steps = ends[0].to_numpy(float, na_value=np.nan) - ends[1].to_numpy(float, na_value=np.nan)
    return steps[(player[1::every] == player[:-1:every]) & ~np.isnan(steps)]


def _seconds(times: pd.Series, name: str, options: Options, notes: list[str]) -> pd.Series | None:
    """Numeric times in seconds, if their unit is given, named, or shown by their size."""
    if (unit := options.time_unit or unit_in(name)) and unit != "?":
        return times / (values.PER_SECOND.get(str(unit)) or 1 / float(unit))
    ends = np.array([times.min(), times.max()])
    span = [f"{time:.0f}" for time in ends]
    if all(re.fullmatch(_DATE_DIGITS, time) for time in span):
        date_format = "%Y%m%d%H%M%S%f"[: len(span[0]) - 2]
        raise ValueError(
            f"{name!r} holds numbers like {span[0]}, which look like dates. Give "
            f"date_format={date_format!r}, or else `time_unit`."
        )
    unix = None if unit else values.unix_unit(ends)
    if unix and unix != "s":
        notes.append(f"read {len(times):,} times as Unix time in {unix}; `time_unit` changes that")
        return times / values.PER_SECOND[unix]
    if not (unit or unix) and values.are_spreadsheet_days(times):
        notes.append(f"read {len(times):,} times as a spreadsheet's days; `time_unit` changes that")
        return ((times - 25_569) * 86_400).round()
    if unit or not unix and re.search(r"[(\[]", name):
        raise ValueError(f"the unit of {name!r} is unclear. {_GIVE_UNIT}")
    return times if unix and "unix" in name.lower() else None


def _with_days(times: pd.Series, dates: pd.Series, date_format: str | None) -> pd.Series:
    """Seconds within a day, on their dates. Longer times must already follow the dates."""
    try:
        texts = values.text(dates)
        values.refuse(dates, ~dates.index.to_series().isin(texts.index), "is missing.")
        days = values.dates(texts, date_format) // 86_400 * 86_400
        if times.max() <= 86_400:
            return times + days
        early = times < days.map(times.groupby(days).max().shift())
        values.refuse(times, early, "is before a time of an earlier date. Check `time_unit`.")
        return times
    except ValueError as error:
        raise ValueError(f"{error} Or leave the date out with columns={{'date': None}}.") from None


def _check(
    table: pd.DataFrame, raw: Raw, options: Options, assumed: bool, notes: list[str]
) -> None:
    """Look for what a sorted table shows: a wrong unit, a coarse clock, a height taken for y."""
    gaps, moves = _steps(table, "time"), options.kind == "moves"
    if not len(gaps):
        return
    gap = np.median(gaps[gaps > 0]) if gaps.any() else np.nan
    tied, some_times = (gaps == 0).mean(), table.time.to_numpy()[:9999]
    tick = np.gcd.reduce((some_times.clip(0, 1e15) * 1000).round().astype(np.int64)) / 1000
    rounded = tick >= 60 and some_times.min() > values.UNIX_SECONDS[0] and tied > 0.25
    if rounded and len(gaps) >= (4 if moves else 10) or moves and tied > 0.25 and len(gaps) >= 100:
        cause = "a coarse clock, or times that were rounded"
        notes.append(f"{tied:.0%} of {options.kind} have the time of the one before: {cause}")
    days = 35_000 < some_times.min() < 2_500_000  # as spreadsheets and SQLite count them
    odd = gap < PLAUSIBLE_GAP_S[0] and (moves or days) or gap >= PLAUSIBLE_GAP_S[1] and moves
    if assumed and odd and not (rounded and len(gaps) >= 4):
        raise ValueError(
            f"the unit of {raw.names['time']!r} is unclear: rows are typically {gap:.3g} apart, "
            f"which is unlikely to be seconds. {_GIVE_UNIT}"
        )
    if "z" in table and abs(_steps(table, "z")).sum() > abs(_steps(table, "y")).sum():
        y, z = raw.names["y"], raw.names["z"]
        notes.append(
            f"{z!r} changes more than {y!r}, which may be the height. If the ground is x and z, "
            f"give columns={ {**options.columns, 'y': z} }; if not, add 'z': None to `columns`"
        )


def _complete(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, int]:
    """The rows that lack nothing, and how many others were not simply empty."""
    missing, dropped = table.filter(["player", "time", "x", "y", "action"]).isna(), 0
    if missing.to_numpy().any():
        incomplete = missing.any(axis=1)
        partial = incomplete & table.filter([*missing, "map", "segment"]).notna().any(axis=1)
        if dropped := int(partial.sum()):
            row = partial.idxmax()
            lacks = missing.loc[row].idxmax()
            notes.append(f"dropped {dropped:,} incomplete row(s); row {row} has no {lacks}")
        table = table[~incomplete]
    if table.empty:
        raise ValueError(f"no complete rows{''.join(f' ({n})' for n in notes)}. Export it again.")
    return table, dropped


def _tidy(raw: Raw, options: Options, notes: list[str]) -> Log:
    table, dated = _typed(raw, options, notes)
    totals = len(raw.cells) - len(table)
    unused = [repr(name) for name in raw.header if name and name not in raw.names.values()]
    in_doubt = unused and "player" not in options.columns
    if in_doubt and "player" in table and 2 * table.player.count() < table.count().max():
        raise ValueError(
            f"most rows have no {raw.names['player']!r}. Name it, or whichever of {some(unused)} "
            "tells players apart, with columns={'player': ...}."
        )
    table, incomplete = _complete(table, notes)
    if "player" not in table:
        if in_doubt:
            notes.append(
                f"read {len(table):,} rows as one player. If one of {some(unused)} tells players "
                "apart, name it with columns={'player': ...}"
            )
        table = _nameless(table)
    used, timed = {"columns", "decimal", "encoding" if raw.delimiter else ""}, "time" in table
    if timed:
        used |= {"date_format", "" if dated else "time_unit"}
        seconds = table.time if dated else _seconds(table.time, raw.names["time"], options, notes)
    else:
        if "time" not in options.columns:
            notes.append(f"no time column, so {len(table):,} actions are taken in the rows' order")
            notes[-1] += f"; for one of {some(unused)}, give columns={{'time': ...}}" * any(unused)
        seconds = np.arange(len(table))
    table = table.assign(time=(table.time if seconds is None else seconds).astype(np.float64))
    if timed and "date" in table and table.time.min() < values.UNIX_SECONDS[0]:
        table["time"] = _with_days(table.time, table.pop("date"), options.date_format)
    table = in_order(table, notes, "segment" in options.columns)
    _check(table, raw, options, seconds is None, notes)
    marks = [table[role] for role in ("map", "segment") if role in table]
    table = table.assign(segment=starts(*marks).cumsum() if marks else np.int8(0))
    return Log("table", table, raw.dropped + totals + incomplete, notes, used, timed)


def _nameless(table: pd.DataFrame) -> pd.DataFrame:
    """One player, who is named after the file once all the files' names are known."""
    return table.assign(player=pd.Categorical.from_codes(np.zeros(len(table), np.int8), [""]))


def read_log(source: str | os.PathLike[str] | pd.DataFrame, options: Options) -> Log:
    notes: list[str] = []
    if isinstance(source, pd.DataFrame):
        try:
            log = _tidy(from_frame(source, options.wanted()), options, notes)
        except ValueError as error:
            raise ValueError(f"data frame: {error}") from None
        log.timed &= is_timed(source)
        return log
    with opened(Path(source)) as file:
        if is_capture(file.head):
            table = read_capture(file, options.clients, notes)
            if options.kind == "actions":  # a teleport ends no session
                table["segment"] -= (table.action == "maploaded").cumsum()
            table = table[~table.action.isin(["connect", "maploaded"])]
            table = table[table.action == "walk"] if options.kind == "moves" else table
            if table.empty:
                raise ValueError(f"no {options.kind}: {'; '.join(notes)}. Check `client`.")
            table = table.astype({"player": "category", "action": "category"})
            table = in_order(table, notes, segments_named=True)
            return Log("capture", table, 0, notes, {"client", "keys"})
        if file.head.startswith(BANNER):
            if options.kind == "actions":
                raise ValueError("a replay gives moves, not actions. Use a capture or a table.")
            return Log("replay", _nameless(read_replay(file, notes)), 0, notes, set())
        spelling = options.encoding, options.decimal, not options.date_format
        raw = read_table(file, wanted := options.wanted(), notes, *spelling)
        # A partitioned table keeps a column in the names of its folders, like player=ann/.
        parts = dict(re.findall(r"/(\w+)=([^/]*)", Path(source).absolute().parent.as_posix()))
        if "player" not in raw.cells and (found := wanted.matches("player", list(parts))):
            raw.cells["player"] = unquote([*parts.values()][found[0]])
        return _tidy(raw, options, notes)
