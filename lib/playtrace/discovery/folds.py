"""The folds in which a classifier chooses its own settings, among its training players."""

from typing import Any

import numpy as np
import pandas as pd

from playtrace.evaluation.labels import as_text, per_player


def inner_folds(target: np.ndarray, groups: Any, players: pd.Index, rng: Any) -> np.ndarray:
    """Each player's fold, of three. A group stays whole, or it would pay to recognise people."""
    names = range(len(players)) if groups is None else as_text(per_player(groups, players, "group"))
    group = pd.factorize(pd.Index(names))[0]
    # Dealt out class by class, so that every fold has its share of each.
    classes = target[np.unique(group, return_index=True)[1]]
    return np.argsort(np.lexsort([rng.random(len(classes)), classes]))[group] % 3
