"""Data by name: the recorded bots, people's own recordings, and the public data sets."""

from playtrace.datasets._hanabi import hanabi
from playtrace.datasets._heroes import heroes
from playtrace.datasets._ragnarok import ragnarok_replays
from playtrace.datasets._recorded import (
    bot_manifest,
    capture_path,
    recorded_bots,
    recorded_humans,
    server_log,
)
from playtrace.datasets._starcraft import starcraft
from playtrace.datasets._tap_game import tap_game
from playtrace.read.download import DataUnavailable, public_data_cached
