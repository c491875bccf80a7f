"""One file, of any format, to a sorted table of moves or actions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from playtrace.read.captures import read_capture
from playtrace.read.columns import as_mapping
from playtrace.read.errors import NeedsUser
from playtrace.read.files import Input, opened
from playtrace.read.pcap import is_capture
from playtrace.read.versions import Keys, candidates

COLUMNS = {"moves": ["time", "x", "y"], "actions": ["time", "action"]}  # after player and segment
UNIX_SECONDS = (8e8, 4.1e9)  # 1995 to 2099
#: The type of a `time` that only numbers the rows. It marks the table, even after a merge.
ROW_NUMBERS = pd.Int32Dtype()


@dataclass
class Options:
    """How to read each file. `read_moves` describes the fields."""

    kind: str
    columns: Any = None
    time_unit: str | float | None = None
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    client: object = None
    keys: Keys = None
    max_gap_s: float | None = None
    max_jump: float | None = None
    by_file: bool = False
    order: str | None = None
    positions: bool = False
    events: list[str] | None = None

    def __post_init__(self) -> None:
        self.columns, self.clients = as_mapping(self.columns), candidates(self.client, self.keys)
        self.check("kind", self.kind in COLUMNS, "'moves' or 'actions'")
        self.check("order", self.order in ("file", "time"), "'file' or 'time'")
        self.check("max_gap_s", positive(self.max_gap_s), "above 0")
        self.check("max_jump", positive(self.max_jump), "above 0")

    def check(self, name: str, valid: bool, expected: str) -> None:
        if getattr(self, name) is not None and not valid:
            raise NeedsUser(f"{name} must be {expected}, not {getattr(self, name)!r}.")


@dataclass
class Log:
    """What one file gave: a sorted table, with `player` as categories. A nameless one is ""."""

    format: str
    table: pd.DataFrame
    notes: list[str]
    used: set[str]  # the options that could have an effect on it
    dropped: int = 0
    timed: bool = True


def positive(value: object) -> bool:
    return bool(pd.to_numeric(str(value), errors="coerce") > 0)


def is_timed(table: pd.DataFrame) -> bool:
    """False for moves that were read without times."""
    return table.dtypes.get("time") != ROW_NUMBERS


def starts(*columns: pd.Series) -> np.ndarray:
    """Where any of the columns differs from the row before, and the first row."""
    new = np.zeros(len(columns[0]), bool)
    new[:1] = True
    for column in columns:
        array = (column.cat.codes if column.dtype == "category" else column).to_numpy()
        new[1:] |= array[1:] != array[:-1]
    return new


def _capture(file: Input, options: Options) -> Log:
    notes: list[str] = []
    table = read_capture(file, options.clients, notes)
    if options.kind == "actions":  # a teleport ends no session
        table["segment"] -= (table.action == "maploaded").cumsum()
    table = table[~table.action.isin(["connect", "maploaded"])]
    table = table[table.action == "walk"] if options.kind == "moves" else table
    if table.empty:
        raise ValueError(f"no {options.kind}: {'; '.join(notes)}. Check `client`.")
    table = table.astype({"player": "category", "action": "category"})
    table = table.sort_values(["player", "time"], kind="stable")
    if len(again := table.player[starts(table.segment) & table.segment.duplicated()]):
        raise ValueError(f"player {again.iloc[0]} is connected twice at once. Split it by server.")
    return Log("capture", table, notes, {"client", "keys"})


def read_log(source: Path | pd.DataFrame, options: Options) -> Log:
    if isinstance(source, pd.DataFrame):
        from playtrace.read.tables.tidy import read_frame

        return read_frame(source, options)
    with opened(source) as file:
        if is_capture(file.head):
            return _capture(file, options)
        if file.head.startswith(b"<< Ragnarok Replay"):
            from playtrace.read.replays import read_replay

            return read_replay(file, options.kind)
        from playtrace.read.tables.tidy import read_file

        return read_file(file, source, options)
