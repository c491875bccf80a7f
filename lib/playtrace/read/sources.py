"""Files, folders and data frames, to one table of moves or actions."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from playtrace.read.errors import some
from playtrace.read.logs import COLUMNS, ROW_NUMBERS, Log, Options, read_log, starts

One: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Source: TypeAlias = One | Iterable[One]


class Reading(NamedTuple):
    """A table, and an account of how it was read."""

    table: pd.DataFrame
    files: pd.DataFrame  # by file: format, players, rows, dropped, notes
    notes: list[str]  # all that was skipped, dropped or repaired


def _name_players(logs: dict[str, Log], by_file: bool) -> None:
    """Name a nameless player after the file; with `by_file`, put its name before every player's."""
    stems = {name: os.path.splitext(re.sub(r"\.(gz|bz2|xz|zip)$", "", name))[0] for name in logs}
    uses = Counter(stems.values())
    for name, log in logs.items():
        stem = normalize("NFC", stems[name] if uses[stems[name]] == 1 else name)
        player = log.table.player
        if by_file or player.cat.categories[0] == "":
            renamed = [f"{stem}/{p}" if p else stem for p in player.cat.categories]
            log.table = log.table.assign(player=player.cat.rename_categories(renamed))


def _renumber(moves: pd.DataFrame, max_gap_s: float | None, max_jump: float | None) -> np.ndarray:
    """Each player's segments from 0, with a new one after every gap or jump past its limit."""
    new = starts(*(moves[name] for name in ("player", "file", "segment") if name in moves))
    if max_gap_s is not None:
        new[1:] |= np.diff(moves.time) > float(max_gap_s)
    if max_jump is not None:
        steps = np.diff(moves[["x", "y"]].to_numpy(np.float64), axis=0)
        new[1:] |= np.hypot(*steps.T) > float(max_jump)
    rows = np.flatnonzero(new)
    numbers = moves.iloc[rows].groupby("player", observed=True).cumcount().to_numpy()
    return np.repeat(numbers, np.diff(rows, append=len(moves)))


def _files(by_name: dict[str, Log | str]) -> pd.DataFrame:
    rows: dict[str, tuple[Any, ...]] = {}
    for name, log in sorted(by_name.items(), key=lambda item: isinstance(item[1], str)):
        if isinstance(log, str):
            rows[name] = "skipped", 0, 0, 0, log.partition(": ")[2]
        else:
            players = starts(log.table.player).sum()
            rows[name] = log.format, players, len(log.table), log.dropped, "; ".join(log.notes)
    header = ["format", "players", "rows", "dropped", "notes"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="file"), header)


def load(kind: str, source: Source, **given: Any) -> Reading:
    """Read ``"moves"`` or ``"actions"``, and return an account of it instead of warnings.

    The options are those of `read_moves`.
    """
    options = Options(kind, **given)
    if isinstance(source, str | os.PathLike) and (path := Path(source).expanduser()).is_file():
        by_name: dict[str, Log | str] = {path.name: read_log(path, options)}
    else:
        from playtrace.read.several import read_each

        by_name = read_each(source, options)
    logs = {name: log for name, log in by_name.items() if isinstance(log, Log)}
    refused = [error for error in by_name.values() if isinstance(error, str)]
    if not logs:
        raise ValueError(some(refused, separator="\n"))
    notes = [f"{name}: {'; '.join(log.notes)}" for name, log in logs.items() if log.notes]
    notes += [f"skipped {error}" for error in refused]

    timed, moves = all(log.timed for log in logs.values()), kind == "moves"
    used = {"by_file", "order", "positions", "max_gap_s" * timed, "max_jump" * moves}
    used = used.union(*(log.used for log in logs.values()))
    if unused := [name for name in given if given[name] and name not in used]:
        notes.append(f"{some(unused)} had no effect on these {kind}; leave that out")

    _name_players(logs, options.by_file)
    table, *others = (log.table for log in logs.values())
    if others:
        from playtrace.read.order import joined

        table = joined([table, *others], options, timed, notes)
    if any(log.format == "table" for log in logs.values()):
        from playtrace.read.tables.values import compare_spellings

        table = compare_spellings(table, notes)
    result = pd.DataFrame({n: _plain(table[n]) for n in ["player", *COLUMNS[kind]]}, copy=False)
    if moves or options.max_gap_s or options.columns.get("segment") is not None:
        limits = options.max_gap_s if timed else None, options.max_jump if moves else None
        result.insert(1, "segment", _renumber(table, *limits))
    if moves and not timed:
        result["time"] = result.time.round().astype(ROW_NUMBERS)
    return Reading(result, _files(by_name), notes)


def _plain(column: pd.Series) -> Any:
    """Categories as text, and coordinates as integers if they all are."""
    if column.dtype == "category":
        return column.cat.categories.astype(str).array.take(column.cat.codes.to_numpy())
    if column.name in ("x", "y"):
        with np.errstate(invalid="ignore"):
            whole = column.to_numpy().astype(np.int64)
        if (whole == column.to_numpy()).all():
            return whole
    return column.array


def _warn(reading: Reading) -> pd.DataFrame:
    if reading.notes:
        warnings.warn("\n".join(reading.notes), stacklevel=3)
    return reading.table


def read_moves(source: Source, **options: Any) -> pd.DataFrame:
    """Read movement logs: tables, packet captures or replays.

    Parameters
    ----------
    source : path, pattern, DataFrame, or a list of them
        A folder stands for the files directly in it. A bad file is an error if it was named,
        and is skipped with a warning if it was only found. A sound one whose meaning is in doubt
        is always an error, which names the option that settles it.
    columns : dict or str, optional
        The table's names for our columns, where they are not recognised: ``{"player": "who"}``
        or ``"player=who,x=east"``; or positions from 0. None leaves a column out. Without times,
        `time` is the row's number, of pandas' type ``Int32``.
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


def read_actions(source: Source, **options: Any) -> pd.DataFrame:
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
