"""What only ``"step kinds"`` need: they are lengths in map cells, and gaps in seconds."""

import numpy as np
import pandas as pd

from playtrace.movement.steps import Steps
from playtrace.support.compiling import compiled

COARSE_TICK_S = 0.1  #: a clock with this tick or more puts gaps into the wrong classes
MAX_TICK_S = 1  #: and on a coarser clock than this, the pace cannot even be estimated
LONG_STEP = 3.5  #: cells, which a log of positions hardly ever jumps


def in_cells(moves: pd.DataFrame, cell_size: float | None) -> pd.DataFrame:
    """Targets divided by `cell_size` and moved to the nearest cell; as they are without one."""
    if cell_size is None:
        return moves
    if not 0 < cell_size < np.inf:
        raise ValueError(f"cell_size must be a positive number, not {cell_size!r}.")
    # Just under a half, so that the centres of cells all go one way whatever their last digit.
    places = moves.filter(["x", "y"]).select_dtypes("number")
    return moves.assign(**np.floor(places / cell_size + 0.499))


@compiled
def units(ends: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each player, whose `sizes` lie between two `ends`: their clock's tick, or their grid.

    That is the least size above 0, if the others are multiples of it, and else 0. It is 0 too if
    they are all alike, since a steady pace or stride says nothing about the unit.
    """
    found = np.zeros(len(ends) - 1)
    for player in range(len(found)):
        own, least = sizes[ends[player] : ends[player + 1]], np.inf
        for size in own:
            least = size if 1e-6 < size < least else least
        for size in own:
            if abs(size / least - np.rint(size / least)) > 0.01:
                found[player] = 0
                break
            found[player] = least if abs(size - own[0]) > least / 2 else found[player]
    return np.round(found, 3)


def spread(steps: Steps, ticks: np.ndarray) -> Steps:
    """Space the moves that share a time evenly over the `ticks` of their clocks."""
    firsts = np.flatnonzero((steps.gaps() > 0) | ~steps.joined)
    sizes = np.diff(firsts, append=len(steps.time))
    rank = np.arange(len(steps.time)) - firsts.repeat(sizes)
    # A little longer for each move, so that a tick of 0.1 s is not "under 0.1 s".
    part = (rank + 0.5) / sizes.repeat(sizes) + np.arange(len(rank)) / 1000
    return steps._replace(time=steps.time + ticks * part)


def turning_weights(bot: pd.Series, human: pd.Series) -> np.ndarray:
    """By kind: the log-likelihood ratio of its angle, given its length. Pace cannot earn it."""
    shares = pd.concat([bot, human], axis=1).groupby(["step", "turn"]).transform("sum")
    shares += 0.001  # so that a kind that is rare on both sides says nothing
    given_length = np.log(shares / shares.groupby("step").transform("sum")).to_numpy()
    return given_length[:, 0] - given_length[:, 1]
