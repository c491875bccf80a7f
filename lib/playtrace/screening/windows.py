"""Each player's steps within their first 10, 15, ... 600 seconds of moving."""

import numpy as np
import pandas as pd

from playtrace.movement.features import STEP_KINDS, step_kinds, tally
from playtrace.movement.steps import GAP_CAP_S, steps_of

#: The lengths of observation that get a threshold of their own, in seconds of moving.
LENGTHS_S = (10, 15, 20, 30, 45, 60, 90, 120, 200, 300, 450, 600)


def reached(moving_s: pd.Series | np.ndarray, seconds: float) -> pd.Series | np.ndarray:
    """Who has moved for `seconds`. A log cut there can end up to one capped gap short of it."""
    return moving_s >= seconds - GAP_CAP_S


def window_counts(moves: pd.DataFrame) -> dict[int, pd.DataFrame]:
    """For each length, the step counts up to then of the players who moved that long."""
    steps = steps_of(moves)
    at, kind = step_kinds(steps)
    clock = steps.clock()
    moving_s = pd.Series(clock).groupby(steps.player).max().to_numpy()
    windows = {}
    for seconds in LENGTHS_S:
        inside = clock[at] <= seconds
        counts = tally(steps.players, steps.player[at[inside]], kind[inside], STEP_KINDS)
        windows[seconds] = counts[reached(moving_s, seconds)].astype(np.int32)
    return windows
