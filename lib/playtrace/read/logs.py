"""One file, of any format, to a tidy table of moves or actions."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from playtrace.read import values
from playtrace.read.captures import read_capture
from playtrace.read.columns import Wanted, unit_in
from playtrace.read.files import opened, some
from playtrace.read.pcap import is_capture
from playtrace.read.replays import BANNER, read_replay
from playtrace.read.tables import NUMERIC, Raw, from_frame, read_table
from playtrace.read.versions import Client

COLUMNS = {
    "moves": ["player", "segment", "time", "x", "y"],
    "actions": ["player", "time", "action"],
}
PLAUSIBLE_GAP_S = (0.001, 15)  # the median time between one player's moves


@dataclass(frozen=True)
class Options:
    """How to read each file. `read_moves` describes the fields."""

    kind: str
    columns: Mapping[str, str | None] = field(default_factory=dict)
    time_unit: str | float | None = None
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    clients: Sequence[Client] = ()

    def wanted(self) -> Wanted:
        if self.kind == "actions":
            return Wanted(["action"], ["player", "time", "date"], self.columns)
        return Wanted(["x", "y", "time"], ["player", "date", "map", "segment"], self.columns)


@dataclass
class Log:
    """What one file gave: a sorted table, with `player` as categories if the file names any."""

    format: str
    table: pd.DataFrame
    dropped: int
    notes: list[str]


def starts(*columns: pd.Series) -> np.ndarray:
    """Where any of the columns differs from the row before, and the first row."""
    new = np.zeros(len(columns[0]), bool)
    new[:1] = True
    for column in columns:
        array = (column.cat.codes if column.dtype == "category" else column).to_numpy()
        new[1:] |= array[1:] != array[:-1]
    return new


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Sort by player and time. Rows with equal times keep their order."""
    player, time = table.player.cat.codes.to_numpy(), table.time.to_numpy()
    same = player[1:] == player[:-1]
    if np.where(same, time[1:] >= time[:-1], player[1:] > player[:-1]).all():
        return table.reset_index(drop=True)
    order = np.argsort(player, kind="stable")
    player, time = player[order], time[order]
    unsorted = np.unique(player[1:][(time[1:] < time[:-1]) & (player[1:] == player[:-1])])
    bounds = player.searchsorted(unsorted), player.searchsorted(unsorted, side="right")
    for start, stop in zip(*bounds, strict=True):
        own = time[start:stop].argsort(kind="stable")
        order[start:stop], time[start:stop] = order[start:stop][own], time[start:stop][own]
    columns = {name: table[name].values[order] for name in table if name != "time"}
    return pd.DataFrame(columns | {"time": time}, copy=False)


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
        times = (values.text(cells.date) + " " + times).dropna().rename("time")
    return values.dates(times, date_format) if len(times) else times.astype(np.float64)


def _typed(raw: Raw, options: Options, notes: list[str]) -> tuple[pd.DataFrame, bool]:
    """The cells as names and floats, and whether the times were dates, and so are seconds."""
    table = raw.cells.drop(columns="date", errors="ignore")
    dates = _dates(raw.cells, options.date_format) if "time" in table else None
    if dates is not None:
        table["time"] = dates
    numeric = [role for role in NUMERIC if role in table]
    texts = {r: values.text(table[r]) for r in numeric if not values.has_numbers(table[r])}
    marks = {} if options.decimal else values.decimal_marks(texts, raw.delimiter)
    for role in table:
        if role in numeric:
            mark = marks.get(role, options.decimal or ".")
            table[role] = values.numbers(texts.get(role, table[role]), mark)
        elif role == "player":
            table[role] = values.names(table[role])
        else:
            table[role] = values.keywords(table[role], notes)
    return table, dates is not None


def _gaps(table: pd.DataFrame) -> pd.Series:
    """A sample of the times between a player's consecutive rows."""
    every = max(1, len(table) // 100_000)
    player, time = table.player.cat.codes.to_numpy(), table.time.to_numpy()
    return pd.Series((time[1::every] - time[:-1:every])[player[1::every] == player[:-1:every]])


def _seconds(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> pd.Series:
    """Numeric times in seconds. Their unit is given, named, or the only one that makes sense."""
    if unit := options.time_unit or unit_in(name):
        return table.time / (values.PER_SECOND.get(str(unit)) or 1 / float(unit))
    unit = values.unix_unit(table.time)
    if unit and unit != "s":
        notes.append(f"read {len(table):,} times as Unix time in {unit}; `time_unit` changes that")
        return table.time / values.PER_SECOND[unit]
    if values.are_spreadsheet_days(table.time):
        notes.append(f"read {len(table):,} times as a spreadsheet's days; `time_unit` changes that")
        return ((table.time - 25_569) * 86_400).round()
    if options.kind == "moves" and not (unit and "unix" in name.lower()):
        gaps = _gaps(table)
        gap = gaps[gaps > 0].median()
        if gap < PLAUSIBLE_GAP_S[0] or gap >= PLAUSIBLE_GAP_S[1]:
            raise ValueError(
                f"the unit of {name!r} is unclear: moves are typically {gap:.3g} apart, which is "
                "unlikely to be seconds. Give time_unit='ms', 's', or the seconds in one unit."
            )
    return table.time


def _complete(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, int]:
    """The rows that lack nothing, and how many others were not simply empty."""
    missing = table.drop(columns=["map", "segment"], errors="ignore").isna()
    incomplete, dropped = missing.any(axis=1), 0
    if incomplete.any():
        partial = incomplete & table.notna().any(axis=1)
        if dropped := int(partial.sum()):
            row = partial.idxmax()
            lacks = missing.loc[row].idxmax()
            notes.append(f"dropped {dropped:,} incomplete row(s); row {row} has no {lacks}")
        table = table[~incomplete]
    if table.empty:
        raise ValueError(f"no complete rows{''.join(f' ({n})' for n in notes)}. Export it again.")
    return table, dropped


def _with_players(
    table: pd.DataFrame, raw: Raw, options: Options, notes: list[str]
) -> pd.DataFrame:
    if "player" in table:
        players = table.player.cat.categories
        rounded = table.player.isin(players[players.str.fullmatch(r"\d[.,]\d+E\+\d\d")])
        values.refuse(table.player, rounded, "was rounded by a spreadsheet. Export ids as text.")
        return table
    unused = [repr(name) for name in raw.header if name and name not in raw.names.values()]
    if unused and "player" not in options.columns:
        notes.append(
            f"read {len(table):,} rows as one player. If one of {some(unused)} tells players "
            "apart, name it with columns={'player': ...}"
        )
    return _nameless(table)


def _tidy(raw: Raw, options: Options, notes: list[str]) -> tuple[pd.DataFrame, int]:
    table, dated = _typed(raw, options, notes)
    table, dropped = _complete(table, notes)
    table = _with_players(table, raw, options, notes)
    if "time" not in table:
        if "time" not in options.columns:
            notes.append(f"no time column, so {len(table):,} actions are taken in the rows' order")
        table, dated = table.assign(time=np.arange(len(table), dtype=np.float64)), True
    table = in_order(table)
    if not dated:
        table["time"] = _seconds(table, raw.names["time"], options, notes).astype(np.float64)
    if options.kind == "moves":
        table["segment"] = _segments(table)
        if len(gaps := _gaps(table)) >= 100 and (tied := (gaps == 0).mean()) > 0.25:
            notes.append(f"{tied:.0%} of moves have the time of the one before: a coarse clock")
    return table, dropped + raw.dropped


def _segments(table: pd.DataFrame) -> np.ndarray:
    if "segment" in table:
        runs = table.loc[starts(table.player, table.segment), ["player", "segment"]]
        if len(again := runs[runs.duplicated()]):
            raise ValueError(
                f"segment {again.segment.iloc[0]} of player {again.player.iloc[0]} overlaps "
                "another in time. Let time run on from one segment to the next."
            )
    marks = [table[role] for role in ("map", "segment") if role in table]
    return starts(*marks).cumsum() if marks else np.zeros(len(table), np.int8)


def _nameless(table: pd.DataFrame) -> pd.DataFrame:
    """One player, who is named after the file once all the files' names are known."""
    return table.assign(player=pd.Categorical.from_codes(np.zeros(len(table), np.int8), [""]))


def read_log(source: str | os.PathLike[str] | pd.DataFrame, options: Options) -> Log:
    notes: list[str] = []
    dropped = 0
    if isinstance(source, pd.DataFrame):
        try:
            table, dropped = _tidy(from_frame(source, options.wanted()), options, notes)
        except ValueError as error:
            raise ValueError(f"data frame: {error}") from None
        return Log("table", table[COLUMNS[options.kind]], dropped, notes)
    with opened(Path(source)) as file:
        if is_capture(file.head):
            format, table = "capture", read_capture(file, options.clients, notes)
            table = table[~table.action.isin(["connect", "maploaded"])]
            table = table[table.action == "walk"] if options.kind == "moves" else table
            if table.empty:
                raise ValueError(f"no {options.kind}: {'; '.join(notes)}. Check `client`.")
            table = in_order(table.astype({"player": "category"}))
        elif file.head.startswith(BANNER):
            if options.kind == "actions":
                raise ValueError("a replay gives moves, not actions. Use a capture or a table.")
            format, table = "replay", _nameless(read_replay(file, notes))
        else:
            plain = options.decimal != "," and not options.date_format
            raw = read_table(file, options.wanted(), options.encoding, plain, notes)
            format, (table, dropped) = "table", _tidy(raw, options, notes)
    return Log(format, table[COLUMNS[options.kind]], dropped, notes)
