"""People and a screen-reading bot in a tap-to-move game."""

import pandas as pd

from playtrace.datasets._download import fetch
from playtrace.read import read_moves


def tap_game() -> tuple[pd.DataFrame, pd.Series]:
    """Six people's and seven bots' recordings of a tap-to-move game: moves, and labels.

    Positions are the taps on the screen, rounded to whole pixels. Players are ``bot 1`` to
    ``human 6``, and labels ``bot`` or ``human``. From roma-vinn/GameBot-detection (MIT, Roman
    Polishchenko). Raises `DataUnavailable` if they cannot be had.
    """
    paths = {name: path for name, path in fetch("tap-game").items() if path.suffix == ".csv"}
    tables, labels = [], {}
    for label in ("bot", "human"):
        for n, path in enumerate((path for name, path in paths.items() if label in name), 1):
            log = pd.read_csv(path, names=["time_ms", "event", "x", "y"], skipinitialspace=True)
            tables.append(log[log.event == "Touch"].round().assign(player=f"{label} {n}"))
            labels[f"{label} {n}"] = label
    return read_moves(pd.concat(tables)), pd.Series(labels, name="label").rename_axis("player")
