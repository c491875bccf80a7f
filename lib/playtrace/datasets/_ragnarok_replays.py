"""Two public replays of Ragnarok Online."""

import pandas as pd

from playtrace.datasets._download import fetch
from playtrace.read import read_moves
from playtrace.support.aliases import Moves


def ragnarok_replays() -> Moves:
    """The moves in two public Ragnarok Online replays, presumably a person's.

    ``replay 1`` lasts 467 s and ``replay 2`` 32 s; time runs from each one's start. From
    R-CO/RagnarokReplay (MIT). Raises `DataUnavailable` if they cannot be had.
    """
    paths = [path for path in fetch("ragnarok-replays").values() if path.suffix == ".rrf"]
    tables = [read_moves(path).assign(player=f"replay {n}") for n, path in enumerate(paths, 1)]
    return pd.concat(tables, ignore_index=True)
