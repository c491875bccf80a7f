"""What only ``"step kinds"`` need: they are lengths in map cells, and gaps in seconds."""

import numpy as np
import pandas as pd

from playtrace.filters.filter import Filter
from playtrace.movement.steps import Steps
from playtrace.support.aliases import Moves

COARSE_TICK_S = 0.1  #: a clock with this tick or more puts gaps into the wrong classes
MAX_TICK_S = 1  #: and on a coarser clock than this, the pace cannot even be estimated
LONG_STEP = 3.5  #: cells, which a log of positions hardly ever jumps


def counts_cells(filter: Filter) -> bool:
    """Whether a filter has prototypes of ``"step kinds"``, which get checks of their own."""
    return filter.as_shares and filter.counting.get("counts") == "step kinds"


def in_cells(moves: Moves, cell_size: float | None) -> Moves:
    """Targets divided by `cell_size` and moved to the nearest cell; as they are without one."""
    if cell_size is None:
        return moves
    if not 0 < cell_size < np.inf:
        raise ValueError(f"cell_size must be a positive number, not {cell_size!r}.")
    # Just under a half, so that the centres of cells all go one way whatever their last digit.
    places = moves.filter(["x", "y"]).select_dtypes("number")
    return moves.assign(**np.floor(places / cell_size + 0.499))


def spread_over_ticks(steps: Steps, tick_s: np.ndarray) -> Steps:
    """Space the moves that share a time evenly over the tick of their clock."""
    tick_starts = np.flatnonzero((steps.gaps() > 0) | ~steps.joined)
    moves_in_tick = np.diff(tick_starts, append=len(steps.time))
    position = np.arange(len(steps.time))
    rank = position - tick_starts.repeat(moves_in_tick)
    into_tick = (rank + 0.5) / moves_in_tick.repeat(moves_in_tick)
    # Each gap is made a thousandth longer, so that a tick of 0.1 s is not "under 0.1 s".
    return steps._replace(time=steps.time + tick_s * (into_tick + position / 1000))


def turning_weights(bot: pd.Series, human: pd.Series) -> np.ndarray:
    """By kind: the log-likelihood ratio of its angle, given its length. Pace cannot earn it."""
    shares = pd.concat([bot, human], axis=1).groupby(["step", "turn"]).transform("sum")
    shares += 0.001  # so that a kind that is rare on both sides says nothing
    of_bot, of_human = np.log(shares / shares.groupby("step").transform("sum")).to_numpy().T
    return of_bot - of_human
