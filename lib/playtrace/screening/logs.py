"""Players' logs as screening sees them: each step's kind, and each log's clock and scale."""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from playtrace.compiling import compiled
from playtrace.movement.features import step_kinds
from playtrace.movement.steps import GAP_CAP_S, steps_of

#: The lengths of observation that get a threshold of their own, in seconds of moving.
LENGTHS_S = (10, 15, 20, 30, 45, 60, 90, 120, 200, 300, 450, 600)
COARSE_TICK_S = 0.1  #: a clock with this tick or more puts gaps into the wrong classes


def reached(moving_s: pd.Series, seconds: float | pd.Series) -> pd.Series:
    """Who has moved for `seconds`. A log cut there can end up to one capped gap short of it."""
    return moving_s >= seconds - GAP_CAP_S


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
def _survey(
    ends: np.ndarray, gaps: np.ndarray, dx: np.ndarray, dy: np.ndarray, found: np.ndarray
) -> None:
    """Fill in each player's tick and grid, from the steps between two `ends`.

    The tick is the least gap if steps often share a time, and else the milliseconds that divide
    every gap. The grid is the least step along an axis, if every other is a multiple of it.
    """
    for player in range(len(found)):
        first, last = ends[player], ends[player + 1]
        least, grid, divisor, ties, steady = np.inf, np.inf, 0, 0, True
        for i in range(first, last):
            ties += gaps[i] == 0
            steady &= abs(gaps[i] - gaps[first]) < 0.001  # which says nothing about the clock
            least = gaps[i] if 0 < gaps[i] < least else least
            divisor = math.gcd(divisor, int(gaps[i] * 1000 + 0.5)) if divisor != 1 else 1
            for size in (abs(dx[i]), abs(dy[i])):
                grid = size if 1e-6 < size < grid else grid
        for i in range(first, last):
            for cells in (dx[i] / grid, dy[i] / grid):
                grid = grid if abs(cells - np.rint(cells)) < 0.01 else np.nan
        tick = least if ties > 0.05 * (last - first) else divisor / 1000
        found[player, 0], found[player, 1] = 0 if steady else tick, grid


@compiled
def _advance(at: np.ndarray, stop: np.ndarray, clock: np.ndarray, limits: np.ndarray) -> np.ndarray:
    for player in range(len(at)):
        while at[player] < stop[player] and clock[at[player]] <= limits[player]:
            at[player] += 1
    return at


def _share(holds: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """By player: the share of their steps for which something `holds`."""
    return np.diff(np.searchsorted(np.flatnonzero(holds), ends)) / np.diff(ends).clip(1)


class Logs(NamedTuple):
    """Every player's steps, end to end. A stretch is a pair of positions, `start` and `stop`."""

    #: By player: `moves`, `moving_s`, the `start` and `stop` of their steps, their clock's
    #: `tick_s`, whether it is too `coarse` for gaps, whether the log is `off_scale` for
    #: cells, and whether most steps are `huge`.
    players: pd.DataFrame
    kind: np.ndarray  #: each step's position in `STEP_KINDS`
    time: np.ndarray
    clock: np.ndarray  #: the player's moving time at each step

    @classmethod
    def of(cls, moves: pd.DataFrame, cell_size: float | None = None) -> Self:
        if not moves.attrs.get("timed", True):
            raise ValueError("Screening needs times, and these moves were read without them.")
        steps = steps_of(in_cells(moves, cell_size))
        (at, kind), clock = step_kinds(steps), steps.clock()
        firsts = np.flatnonzero(np.diff(steps.player, prepend=-1))
        bounds, names, order = np.append(firsts, len(clock)), steps.players, steps.player[firsts]
        moving_s, ends, clock = clock[bounds[1:] - 1], np.searchsorted(at, bounds), clock[at]
        time, gaps, dx, dy = steps.time[at], steps.gaps()[at], steps.dx[at], steps.dy[at]
        del steps, at  # hundreds of megabytes, in a large log
        _survey(ends, gaps, dx, dy, found := np.zeros((len(names), 2)))
        (tick_s, grid), squared = found.T.round(3), dx**2 + dy**2
        other_grid = (grid >= 0.05) & (abs(grid - 1) > 0.01)  # a finer one is mere decimals
        players = {
            "moves": np.diff(bounds),
            "moving_s": moving_s,
            "start": ends[:-1],
            "stop": ends[1:],
            "tick_s": tick_s,
            "coarse": (tick_s >= COARSE_TICK_S) | (_share(gaps == 0, ends) > 0.3),
            "off_scale": other_grid | (_share(squared < 0.8, ends) > 0.1),
            "huge": _share(squared > 12.5**2, ends) > 0.5,
        }
        by_name = pd.DataFrame(players, order).sort_index().set_axis(names)
        return cls(by_name, kind, np.asarray(time, float), clock)

    def stop_after(self, seconds: float | pd.Series) -> pd.Series:
        """By player: where the first `seconds` of moving stop."""
        start, stop = (self.players[end].to_numpy(copy=True) for end in ("start", "stop"))
        limits = np.full(len(start), seconds, float)
        return pd.Series(_advance(start, stop, self.clock, limits), self.players.index)
