"""Files, folders and data frames, to one table of moves or actions."""

import codecs
import glob
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from playtrace.parallel import parallel_map
from playtrace.read.columns import Columns, as_mapping
from playtrace.read.files import some
from playtrace.read.logs import COLUMNS, ROW_NUMBERS, Log, Options, read_log
from playtrace.read.order import joined, starts
from playtrace.read.values import PER_SECOND, keywords, note_lookalikes
from playtrace.read.versions import candidates

One: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Source: TypeAlias = One | Iterable[One]

_WORTH_PROCESSES_BYTES = 4 << 20  # less is read before they have started


class Reading(NamedTuple):
    """A table, and an account of how it was read."""

    table: pd.DataFrame
    files: pd.DataFrame  # by file: format, players, rows, dropped, notes
    notes: list[str]  # all that was skipped, dropped or repaired


class _Item(NamedTuple):
    source: Path | pd.DataFrame
    named: bool  # by the user, rather than found in a folder


def _items(source: Source) -> list[_Item]:
    if hasattr(source, "read") and not isinstance(source, pd.DataFrame) or source is None:
        raise ValueError(f"Cannot read a {type(source).__name__}: give a path or a data frame.")
    items = []
    for one in [source] if isinstance(source, str | os.PathLike | pd.DataFrame) else source:
        if isinstance(one, pd.DataFrame):
            items.append(_Item(one, True))
            continue
        path = Path(one).expanduser()
        if path.is_dir():
            parts = list(path.glob("*=*/**/*.parquet"))  # of one partitioned table
            found = [each for each in parts or path.iterdir() if not each.name.startswith(".")]
        elif path.exists():
            found = [path]
        else:
            base = next((folder for folder in path.parents if folder.is_dir()), Path(path.anchor))
            matches = glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True)
            found = [base / match for match in matches]
        if not found:
            cause = "the folder is empty" if path.is_dir() else "no such file or folder"
            raise ValueError(f"{one}: {cause}. Check the path.")
        items += [_Item(inside, inside == path) for inside in sorted(found)]
    if not items:
        raise ValueError("Nothing to read: give a file, a folder or a data frame.")
    unique: dict[object, _Item] = {}  # a file that is reached twice is read once
    for n, item in enumerate(items):
        key = os.path.realpath(item.source) if isinstance(item.source, Path) else n
        if item.named or key not in unique:
            unique[key] = item
    return list(unique.values())


def _read(item: _Item, options: Options) -> Log | str:
    if isinstance(item.source, Path) and item.source.is_dir():
        return f"{item.source}: a folder. Name it too to have it read."
    try:
        return read_log(item.source, options)
    except ValueError as error:
        if item.named:
            raise
        return str(error)


def _read_all(items: list[_Item], options: Options) -> list[Log | str]:
    paths = [item.source for item in items if isinstance(item.source, Path)]
    worth_it = sum(path.stat().st_size for path in paths if path.is_file()) > _WORTH_PROCESSES_BYTES
    if parallel := len(items) == len(paths) > 1 and worth_it:  # workers may be in another folder
        items = [_Item(p.absolute(), item.named) for p, item in zip(paths, items, strict=True)]
    read = partial(_read, options=options)
    return parallel_map(read, items, description="Reading", n_jobs=None if parallel else 1)


def _file_names(items: list[_Item]) -> list[str]:
    """Each file's path from the deepest folder that holds them all."""
    paths = {
        n: os.path.abspath(i.source) for n, i in enumerate(items) if isinstance(i.source, Path)
    }
    common = os.path.commonprefix([Path(path).parent.parts for path in paths.values()])
    return [
        "/".join(Path(paths[n]).parts[len(common) :]) if n in paths else f"table {n + 1}"
        for n in range(len(items))
    ]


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


def _check(name: str, value: object, valid: bool, expected: str) -> None:
    if value is not None and not valid:
        raise ValueError(f"{name} must be {expected}, not {value!r}.")


def _positive(value: Any) -> bool:
    return bool(pd.to_numeric(str(value), errors="coerce") > 0)


def load(
    kind: str,
    source: Source,
    *,
    columns: Columns | str | None = None,
    time_unit: str | float | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    client: str | int | os.PathLike[str] | None = None,
    keys: str | Sequence[int | str] | None = None,
    max_gap_s: float | None = None,
    max_jump: float | None = None,
    by_file: bool = False,
) -> Reading:
    """Read ``"moves"`` or ``"actions"``, and return an account of it instead of warnings.

    The options are those of `read_moves`.
    """
    _check("kind", kind, kind in COLUMNS, "'moves' or 'actions'")
    _check("decimal", decimal, decimal in (".", ","), "'.' or ','")
    units = f"{some(PER_SECOND, 7)}, or the seconds in one unit"
    _check("time_unit", time_unit, time_unit in PER_SECOND or _positive(time_unit), units)
    _check("max_gap_s", max_gap_s, _positive(max_gap_s), "above 0")
    _check("max_jump", max_jump, _positive(max_jump), "above 0")
    try:
        encoding = encoding and codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}: give one like 'cp949'.") from None
    columns, clients = as_mapping(columns), candidates(client, keys)
    segments = kind == "moves" or max_gap_s is not None or columns.get("segment") is not None
    options = Options(kind, columns, time_unit, date_format, decimal, encoding, clients, segments)
    options.wanted()

    items = _items(source)
    by_name = dict(zip(_file_names(items), _read_all(items, options), strict=True))
    logs = {name: log for name, log in by_name.items() if isinstance(log, Log)}
    refused = {name: error for name, error in by_name.items() if isinstance(error, str)}
    if not logs:
        raise ValueError(some(refused.values(), separator="\n"))

    notes = [f"{name}: {'; '.join(log.notes)}" for name, log in logs.items() if log.notes]
    notes += [f"skipped {error}" for error in refused.values()]
    _name_players(logs, by_file)
    rows = {
        name: (log.format, starts(log.table.player).sum(), len(log.table), log.dropped)
        + ("; ".join(log.notes),)
        for name, log in logs.items()
    } | {name: ("skipped", 0, 0, 0, error.partition(": ")[2]) for name, error in refused.items()}
    header = ["format", "players", "rows", "dropped", "notes"]
    files = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="file"), header)

    given: dict[str, Any] = {"columns": columns, "time_unit": time_unit, "date_format": date_format}
    given |= {"decimal": decimal, "encoding": encoding, "client": client, "keys": keys}
    given |= {"max_gap_s": max_gap_s, "max_jump": max_jump}
    timed = all(log.timed for log in logs.values())
    used = {"max_gap_s" if timed else "", "max_jump" if kind == "moves" else ""}
    used = used.union(*(log.used for log in logs.values()))
    if unused := [name for name in given if given[name] and name not in used]:
        notes.append(f"{some(unused)} had no effect on these {kind}; leave that out")

    table = joined([log.table[COLUMNS[kind]] for log in logs.values()], timed, notes)
    note_lookalikes(table, notes)
    if kind == "actions" and len(logs) > 1:
        table["action"] = keywords(table.action, notes)
    plain = {name: _plain(table[name]) for name in COLUMNS[kind] if name != "segment"}
    result = pd.DataFrame(plain, copy=False)
    if segments:
        limits = max_gap_s if timed else None, max_jump if kind == "moves" else None
        result.insert(1, "segment", _renumber(table, *limits))
    if kind == "moves" and not any(log.timed for log in logs.values()):
        result["time"] = result.time.astype(ROW_NUMBERS)
    result.attrs = {} if timed else {"timed": False}
    return Reading(result, files, notes)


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
        and is skipped with a warning if it was only found.
    columns : dict or str, optional
        The table's names for our columns, where they are not recognised: ``{"player": "who"}``
        or ``"player=who,x=east"``; or positions from 0. None leaves a column out. Without times,
        `time` is the row's number and the result's ``attrs["timed"]`` is False.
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
