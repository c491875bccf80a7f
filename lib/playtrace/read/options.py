"""The options of `read_moves` and `read_actions`, which the former describes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict

import pandas as pd

from playtrace.read.columns import Columns, as_mapping
from playtrace.read.versions import Keys, candidates
from playtrace.support.aliases import FilePath

#: How many of each unit of time make a second.
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600, "d": 1 / 86400}


class Given(TypedDict, total=False):
    """The options as keyword arguments."""

    columns: Columns | str | None
    events: Collection[str | int] | str | int | None
    time_unit: str | float | None
    date_format: str | None
    decimal: str | None
    encoding: str | None
    client: FilePath | int | None
    keys: Keys
    max_gap_s: float | None
    max_jump: float | None
    by_file: bool
    order: str | None
    positions: bool


@dataclass
class Options:
    """The options once they are checked, and whether they are for ``"moves"`` or ``"actions"``.

    Attributes
    ----------
    chosen
        `columns`, as a mapping.
    picked
        `events`, as a list of text.
    clients
        The versions to try on a capture, by `client` and `keys`.
    """

    kind: str
    columns: Columns | str | None = None
    events: Collection[str | int] | str | int | None = None
    time_unit: str | float | None = None
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    client: FilePath | int | None = None
    keys: Keys = None
    max_gap_s: float | None = None
    max_jump: float | None = None
    by_file: bool = False
    order: str | None = None
    positions: bool = False

    def __post_init__(self) -> None:
        is_unit = self.time_unit in PER_SECOND or _positive(self.time_unit)
        rules = [
            ("kind", self.kind in ("moves", "actions"), "'moves' or 'actions'"),
            ("events", self.kind == "moves" or not self.events, "left out for actions"),
            ("order", self.order in ("file", "time"), "'file' or 'time'"),
            ("decimal", self.decimal in (".", ","), "'.' or ','"),
            ("max_gap_s", _positive(self.max_gap_s), "above 0"),
            ("max_jump", _positive(self.max_jump), "above 0"),
            ("time_unit", is_unit, "s, ms, us, ns, min, h, d, or the seconds in one unit"),
        ]
        for name, is_valid, expected in rules:
            value = getattr(self, name)
            if value is not None and not is_valid:
                raise ValueError(f"{name} must be {expected}, not {value!r}.")

        self.chosen = as_mapping(self.columns)
        events = [self.events] if isinstance(self.events, str | int) else self.events
        self.picked = list(map(str, events or []))
        self.clients = candidates(self.client, self.keys)


def _positive(value: str | float | None) -> bool:
    return pd.to_numeric(str(value), errors="coerce") > 0
