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
    new = np.arange(len(columns[0])) == 0
    for column in columns:
        array = (column.cat.codes if column.dtype == "category" else column).to_numpy()
        new[1:] |= array[1:] != array[:-1]
    return new


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Sort by player and time. Rows with equal times keep their order."""
    player, time = table.player.cat.codes.to_numpy(), table.time.to_numpy()
    order = np.argsort(player, kind="stable")
    if ((np.diff(time[order]) < 0) & (np.diff(player[order]) == 0)).any():
        order = np.argsort(time, kind="stable")
        order = order[np.argsort(player[order], kind="stable")]
    return table.reset_index(drop=True).take(order).reset_index(drop=True)


def _typed(raw: Raw, options: Options) -> tuple[pd.DataFrame, bool]:
    """The cells as names and floats, and whether the times were dates, and so are seconds."""
    table = raw.cells.copy(deep=False)
    dated = "time" in table and table.time.dtype.kind in "mM"
    if dated:
        table["time"] = values.seconds(table.time)
    cells = {role: table[role] for role in NUMERIC if role in table}
    texts = {role: values.text(c) for role, c in cells.items() if not values.has_numbers(c)}
    if len(times := texts.get("time", pd.Series())):
        first = times.iloc[:1]
        dated = not (values.is_number(first, ".") | values.is_number(first, ",")).all()
    if "time" in table and (options.date_format and table.time.dtype.kind != "f" or dated):
        times = texts.pop("time", None)
        if times is not None:
            if "date" in table and times.iloc[:1].str.match(r"\d+:").all():
                times = (values.text(table.date) + " " + times).dropna().rename("time")
            cells["time"], dated = values.dates(times, options.date_format), True
    decimal = options.decimal or values.decimal_mark(list(texts.values()), raw.delimiter)
    for role in table:
        if role in cells:
            table[role] = values.numbers(texts.get(role, cells[role]), decimal)
        else:
            table[role] = values.names(table[role])
    return table.drop(columns="date", errors="ignore"), dated


def _seconds_per_unit(table: pd.DataFrame, name: str, options: Options, notes: list[str]) -> float:
    """The unit of a column of numbers: as given, as named, or the only one that makes sense."""
    if unit := options.time_unit or unit_in(name):
        return values.SECONDS_IN.get(str(unit)) or float(unit)
    unit = values.unix_unit(table.time)
    if unit not in (None, "s"):
        notes.append(f"read {len(table):,} times as Unix time in {unit}; `time_unit` changes that")
        return values.SECONDS_IN[str(unit)]
    if options.kind == "moves" and not (unit and "unix" in name.lower()):
        sample = table.iloc[:100_000]
        gaps = sample.time.diff()[~starts(sample.player)]
        gap = gaps[gaps > 0].median()
        if gap < PLAUSIBLE_GAP_S[0] or gap >= PLAUSIBLE_GAP_S[1]:
            raise ValueError(
                f"the unit of {name!r} is unclear: moves are typically {gap:.3g} apart, which is "
                "unlikely to be seconds. Give time_unit='ms', 's', or the seconds in one unit."
            )
    return 1.0


def _tidy(raw: Raw, options: Options, notes: list[str]) -> tuple[pd.DataFrame, int]:
    table, dated = _typed(raw, options)
    needed = [role for role in table if role not in ("map", "segment")]
    missing = table[needed].isna()
    incomplete = missing.any(axis=1)
    dropped = incomplete & table.notna().any(axis=1) if incomplete.any() else incomplete
    if dropped.any():
        row = dropped.idxmax()
        lacks = missing.loc[row].idxmax()
        notes.append(f"dropped {dropped.sum():,} incomplete row(s); row {row} has no {lacks}")
    table = table[~incomplete] if incomplete.any() else table
    if table.empty:
        raise ValueError(f"no complete rows{''.join(f' ({n})' for n in notes)}. Export it again.")

    if "player" in table:
        players = table.player.cat.categories
        if rounded := list(players[players.str.fullmatch(r"\d[.,]\d+E\+\d\d")]):
            row = (table.player == rounded[0]).idxmax()
            raise ValueError(
                f"row {row}: a spreadsheet has rounded the player id to {rounded[0]}, which can "
                "merge players. Export the ids as text."
            )
    else:
        unused = [repr(name) for name in raw.header if name and name not in raw.names.values()]
        if unused and "player" not in options.columns:
            notes.append(
                f"read {len(table):,} rows as one player. If one of {some(unused)} tells players "
                "apart, name it with columns={'player': ...}"
            )
        table = _nameless(table)
    if "time" not in table:
        if "time" not in options.columns:
            notes.append(f"no time column, so {len(table):,} actions are taken in the rows' order")
        table, dated = table.assign(time=table.index.astype(np.float64)), True
    table = in_order(table)
    if not dated and (unit := _seconds_per_unit(table, raw.names["time"], options, notes)) != 1:
        table["time"] /= 1 / unit if unit not in values.SECONDS_IN.values() else round(1 / unit)
    if options.kind == "moves":
        table["segment"] = _segments(table)
    return table, int(dropped.sum())


def _segments(table: pd.DataFrame) -> np.ndarray:
    if "segment" in table:
        runs = table.loc[starts(table.player, table.segment), ["player", "segment"]]
        if len(again := runs[runs.duplicated()]):
            raise ValueError(
                f"segment {again.segment.iloc[0]} of player {again.player.iloc[0]} overlaps "
                "another in time. Let time run on from one segment to the next."
            )
    return starts(*(table[role] for role in ("player", "map", "segment") if role in table)).cumsum()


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
            wanted = table.action == "walk" if options.kind == "moves" else table.action != ""
            table = table[wanted & ~table.action.isin(["connect", "maploaded"])]
            if table.empty:
                raise ValueError(f"no {options.kind}: {'; '.join(notes)}. Check `client`.")
            table = in_order(table.astype({"player": "category"}))
        elif file.head.startswith(BANNER):
            if options.kind == "actions":
                raise ValueError("a replay gives moves, not actions. Use a capture or a table.")
            format, table = "replay", _nameless(read_replay(file, notes))
        else:
            raw = read_table(file, options.wanted(), options.encoding, options.decimal, notes)
            format, (table, dropped) = "table", _tidy(raw, options, notes)
    return Log(format, table[COLUMNS[options.kind]], dropped, notes)
