"""People and a screen-reading bot in a tap-to-move game."""

import pandas as pd

from playtrace.datasets._download import fetch
from playtrace.read import read_moves
from playtrace.support.aliases import Moves


def tap_game() -> tuple[Moves, pd.Series]:
    """Six people's and seven bots' recordings of a tap-to-move game: moves, and labels.

    Positions are the taps on the screen, rounded to whole pixels. Players are ``bot 1`` to
    ``human 6``, and labels ``bot`` or ``human``. From roma-vinn/GameBot-detection (MIT, Roman
    Polishchenko). Raises `DataUnavailable` if they cannot be had.
    """
    files = fetch("tap-game")
    tables = []
    labels = {}
    for label in "bot", "human":
        paths = [path for name, path in files.items() if label in name]
        for number, path in enumerate(paths, 1):
            player = f"{label} {number}"
            log = pd.read_csv(path, names=["time_ms", "event", "x", "y"], skipinitialspace=True)
            tables.append(log.round().assign(player=player))
            labels[player] = label
    moves = read_moves(pd.concat(tables).query("event == 'Touch'"))
    return moves, pd.Series(labels, name="label").rename_axis("player")
