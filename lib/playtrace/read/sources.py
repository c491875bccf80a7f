"""Files, folders and data frames, to one table of moves or actions."""

import os
import re
import warnings
from collections import Counter
from typing import NamedTuple, Unpack
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.util import hash_pandas_object

from playtrace.read.errors import Ambiguous, some
from playtrace.read.finding import Source, read_each
from playtrace.read.logs import COLUMNS, ROW_NUMBERS, Log, starts
from playtrace.read.options import Given, Options
from playtrace.read.order import joined
from playtrace.support.aliases import Actions, Moves

_ALIKE_BY_CHANCE = {"moves": 3, "actions": 9}  # two players' whole logs, up to this many rows


class Reading(NamedTuple):
    """A table, and an account of how it was read."""

    table: pd.DataFrame
    files: pd.DataFrame  # by file: format, players, rows, dropped, notes
    notes: list[str]  # all that was skipped, dropped or repaired


def _name_after_files(logs: dict[str, Log], options: Options) -> dict[str, ValueError]:
    """Name a nameless player after the file; with `by_file`, put its name before every player's.

    A copy of a file would so become another player. Such copies leave `logs`, and are returned.
    """
    stems = {name: os.path.splitext(re.sub(r"\.(gz|bz2|xz|zip)$", "", name))[0] for name in logs}
    uses = Counter(stems.values())
    originals: dict[int, str] = {}
    copies = {}
    for name in sorted(logs, key=len):  # "a.csv" before "a (1).csv"
        table = logs[name].table
        players = table.player.cat.categories
        if players[0] and not options.by_file:
            continue
        if len(logs) > 1 and len(table) > _ALIKE_BY_CHANCE[options.kind]:
            rows = hash_pandas_object(table[COLUMNS[options.kind]], index=False)
            original = originals.setdefault(rows.sum(), name)
            if original != name:
                copies[name] = ValueError(f"{name}: a copy of {original}, which was read.")
                del logs[name]
                continue
        stem = normalize("NFC", stems[name] if uses[stems[name]] == 1 else name)
        renamed = [f"{stem}/{player}" if player else stem for player in players]
        logs[name].table = table.assign(player=table.player.cat.rename_categories(renamed))
    return copies


def _segments(table: pd.DataFrame, max_gap_s: float | None, max_jump: float | None) -> np.ndarray:
    """Each player's segments from 0, with a new one after every gap or jump past its limit."""
    new = starts(table, "player", "file", "segment")
    if max_gap_s:
        new[1:] |= np.diff(table.time) > float(max_gap_s)
    if max_jump:
        steps = np.diff(table[["x", "y"]].to_numpy(float).T)
        new[1:] |= np.hypot(*steps) > float(max_jump)
    first_rows = np.flatnonzero(new)
    numbers = table.take(first_rows).groupby("player", observed=True).cumcount()
    return np.repeat(numbers.to_numpy(), np.diff(first_rows, append=len(table)))


def _plain(column: pd.Series) -> ExtensionArray | np.ndarray:
    """Categories as text, and coordinates as integers if they all are."""
    cells = column.array
    if column.dtype == "category":
        return cells.categories.astype(str).array.take(cells.codes)
    if column.name != "time":
        with np.errstate(invalid="ignore"):
            whole = np.asarray(cells).astype(np.int64)
        if column.dtype.kind == "i" or np.array_equal(whole, cells):
            return whole
    return cells


def _account(logs: dict[str, Log], skipped: dict[str, ValueError]) -> pd.DataFrame:
    rows = {}
    for name, log in logs.items():
        players = starts(log.table, "player").sum()
        rows[name] = log.format, players, len(log.table), log.dropped, "; ".join(log.notes)
    for name, reason in skipped.items():
        rows[name] = "skipped", 0, 0, 0, str(reason).partition(": ")[2]
    header = ["format", "players", "rows", "dropped", "notes"]
    return pd.DataFrame(rows.values(), pd.Index(rows, name="file"), header)


def load(kind: str, source: Source, **given: Unpack[Given]) -> Reading:
    """Read ``"moves"`` or ``"actions"``, and return an account of it instead of warnings.

    The options are those of `read_moves`.
    """
    options = Options(kind, **given)
    outcomes = read_each(source, options)
    logs = {name: log for name, log in outcomes.items() if isinstance(log, Log)}
    skipped = {name: error for name, error in outcomes.items() if isinstance(error, ValueError)}
    if not logs:
        # A question among the errors keeps its options.
        error = max(skipped.values(), key=lambda error: isinstance(error, Ambiguous))
        error.args = (some(skipped.values(), separator="\n"),)
        raise error
    skipped |= _name_after_files(logs, options)
    notes = [f"{name}: {'; '.join(log.notes)}" for name, log in logs.items() if log.notes]
    notes += [f"skipped {reason}" for reason in skipped.values()]

    timed = all(log.timed for log in logs.values())
    max_gap_s = options.max_gap_s
    if max_gap_s and not timed:
        notes.append("max_gap_s had no effect, since there are no times")
        max_gap_s = None
    max_jump = options.max_jump if kind == "moves" else None

    table = joined([log.table for log in logs.values()], options, timed, notes)
    if any(log.format == "table" for log in logs.values()):  # people may have typed the names
        from playtrace.read.tables.spellings import compare_spellings

        table = compare_spellings(table, notes)
    columns = {name: _plain(table[name]) for name in ["player", *COLUMNS[kind]]}
    result = pd.DataFrame(columns, copy=False)
    if kind == "moves" or options.max_gap_s or options.chosen.get("segment") is not None:
        result.insert(1, "segment", _segments(table, max_gap_s, max_jump))
    if kind == "moves" and not timed:
        result["time"] = result.time.round().astype(ROW_NUMBERS)
    return Reading(result, _account(logs, skipped), notes)


def _warn(reading: Reading) -> pd.DataFrame:
    if reading.notes:
        warnings.warn("\n".join(reading.notes), stacklevel=3)
    return reading.table


def read_moves(source: Source, **options: Unpack[Given]) -> Moves:
    """Read movement logs: tables, packet captures or replays.

    Parameters
    ----------
    source : path, pattern, DataFrame, or a list of them
        A folder stands for the files directly in it. A bad file is an error if it was named,
        and is skipped with a warning if it was only found. One whose meaning is in doubt is
        never skipped.
    columns : dict or str, optional
        The table's names for our columns, where they are not recognised: ``{"player": "who"}``
        or ``"player=who,x=east"``; or positions from 0. None leaves a column out. Without times,
        `time` is the row's number, of pandas' type ``Int32``.
    events : list of str, optional
        In a table that holds several kinds of event, the kinds that are moves: ``["click"]``.
    time_unit : {"s", "ms", "us", "ns", "min", "h", "d"} or float, optional
        The unit of numeric times, or the seconds in one unit. Needed only where it is unclear.
    date_format, decimal, encoding : str, optional
        A `strptime` format, the decimal mark and the text encoding, where they are unclear.
    client : str or path, optional
        For captures: a bundled client version, or a TOML file that describes another.
    keys : three integers or str, optional
        For captures: a server's own obfuscation keys.
    max_gap_s, max_jump : float, optional
        Start a new segment after a longer pause, or a longer step in the coordinates' unit.
    by_file : bool
        By default one id is one player in every file. True names players ``file/id``.
    order : {"file", "time"}, optional
        Needed only where a player's times overlap. "file" keeps the rows' order, with a new
        segment wherever the clock runs back. "time" sorts them.
    positions : bool
        Accept a table that seems to hold positions sampled on a timer, and not clicked targets.

    Returns
    -------
    DataFrame
        `player` (text), `segment` (from 0 for each player), `time` (seconds), `x` and `y`, sorted
        by player and time. A file without a player column is one player, named after the file.
        A new segment starts with each file, connection, map and teleport.

    Raises
    ------
    Ambiguous
        A ValueError for input with several readings. Its `options` choose between them.

    Warns
    -----
    UserWarning
        Once, with all that was skipped, dropped or repaired. `load` returns that instead.

    Examples
    --------
    >>> read_moves(pd.DataFrame({"Char ID": "007", "time_ms": [500, 0], "X": [2, 1], "Y": 5}))
      player  segment  time  x  y
    0    007        0   0.0  1  5
    1    007        0   0.5  2  5
    """
    return _warn(load("moves", source, **options))


def read_actions(source: Source, **options: Unpack[Given]) -> Actions:
    """Read action logs: tables or packet captures, with the options of `read_moves`.

    Parameters
    ----------
    source : path, pattern, DataFrame, or a list of them
        As for `read_moves`. A table needs an action column. Without times, rows keep their order.
    **options
        Those of `read_moves`, such as ``columns={"action": "verb"}`` or ``max_gap_s=600``.

    Returns
    -------
    DataFrame
        `player` (text), `time` (seconds) and `action` (its name), sorted by player and time. A
        capture gives walk, attack, sit, stand, pickup, skill and useitem. With `max_gap_s` or
        ``columns={"segment": ...}``, also `segment`, which numbers each player's sessions from 0.

    Examples
    --------
    >>> read_actions(pd.DataFrame({"user": "NA", "t": [2, 1], "event": ["chat", "walk"]}))
      player  time action
    0     NA   1.0   walk
    1     NA   2.0   chat
    """
    return _warn(load("actions", source, **options))
