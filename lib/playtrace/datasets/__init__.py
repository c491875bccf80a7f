"""Data by name: the recorded bots, people's own recordings, and the public data sets.

Each public game, and the downloader, is loaded when it is first asked for.
"""

from importlib import import_module
from typing import Any

from playtrace.datasets._recorded import (
    bot_manifest,
    capture_path,
    recorded_bots,
    recorded_humans,
    server_log,
)

_MODULE_OF = {
    "benchmark": "_benchmark",
    "hanabi": "_hanabi",
    "heroes": "_heroes",
    "ragnarok_replays": "_ragnarok",
    "starcraft": "_starcraft",
    "tap_game": "_tap_game",
    "DataUnavailable": "_download",
    "public_data_cached": "_download",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'playtrace.datasets' has no attribute {name!r}")
    return getattr(import_module(f"playtrace.datasets.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULE_OF]
