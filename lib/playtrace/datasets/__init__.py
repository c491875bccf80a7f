"""Data by name: the recorded bots, people's own recordings, and the public data sets.

Each public game, and the downloader, is loaded when it is first asked for.
"""

from importlib import import_module
from typing import Any

from ._recorded import bot_manifest, capture_path, recorded_bots, recorded_humans, server_log

#: Each of these is in a module of its own name, after an underscore.
_PUBLIC = ["benchmark", "hanabi", "heroes", "ragnarok_replays", "starcraft", "tap_game"]
_DOWNLOADER = ["DataUnavailable", "public_data_cached"]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC + _DOWNLOADER:
        raise AttributeError(f"module 'playtrace.datasets' has no attribute {name!r}")
    return getattr(import_module(f"._{name}" if name in _PUBLIC else "._download", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_PUBLIC, *_DOWNLOADER]
