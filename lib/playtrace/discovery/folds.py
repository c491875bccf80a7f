"""The folds in which a classifier chooses its own settings, among its training players."""

from typing import Any

import numpy as np
import pandas as pd

from playtrace.intervals import deal
from playtrace.labels import as_text, per_player


def inner_folds(target: np.ndarray, groups: Any, players: pd.Index, seed: int = 0) -> np.ndarray:
    """Each player's fold, of three. A group stays whole, or it would pay to recognise people."""
    if groups is None:
        return deal(target, np.arange(len(players)), 3, seed)
    return deal(target, as_text(per_player(groups, players, "group")), 3, seed)
