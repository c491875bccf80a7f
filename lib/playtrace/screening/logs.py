"""Players' logs as screening sees them: each step's kind, and each log's clock and scale."""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from playtrace.compiling import compiled
from playtrace.movement.features import STEP_KINDS, step_kinds
from playtrace.movement.steps import GAP_CAP_S, Steps, steps_of
from playtrace.read.logs import is_timed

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


@compiled
def _spread(time: np.ndarray, player: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """Space the moves that share a time evenly over their player's tick, in place."""
    first = 0
    for i in range(1, len(time) + 1):
        if i == len(time) or time[i] != time[first] or player[i] != player[first]:
            for j in range(first, i):
                # A little longer for each move, so that a tick of 0.1 s is not "under 0.1 s".
                time[j] += ticks[player[first]] * ((j - first + 0.5) / (i - first) + j / 1000)
            first = i
    return time


@compiled
def _count(kind: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> np.ndarray:
    for row in range(len(ends)):
        for i in range(ends[row, 0], ends[row, 1]):
            counts[row, kind[i]] += 1
    return counts


def _share(holds: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """By player: the share of their steps for which something `holds`."""
    return np.diff(np.searchsorted(np.flatnonzero(holds), ends)) / np.diff(ends).clip(1)


def _players(steps: Steps, at: np.ndarray, clock: np.ndarray) -> pd.DataFrame:
    firsts = np.flatnonzero(np.diff(steps.player, prepend=-1))
    bounds = np.append(firsts, len(clock))
    ends, gaps, dx, dy = np.searchsorted(at, bounds), steps.gaps()[at], steps.dx[at], steps.dy[at]
    _survey(ends, gaps, dx, dy, found := np.zeros((len(firsts), 2)))
    (tick_s, grid), length = found.T.round(3), np.sqrt(dx**2 + dy**2, out=dx)
    other_grid = (grid >= 0.05) & (abs(grid - 1) > 0.01)  # a finer one is mere decimals
    players = {
        "moves": np.diff(bounds),
        "moving_s": clock[bounds[1:] - 1],
        "start": ends[:-1],
        "stop": ends[1:],
        "tick_s": tick_s,
        "coarse": (tick_s >= COARSE_TICK_S) | (_share(gaps == 0, ends) > 0.3),
        "off_scale": other_grid | (_share(length < 0.9, ends) > 0.1),
        "huge": _share(length > 12.5, ends) > 0.5,
    }
    return pd.DataFrame(players, steps.player[firsts]).sort_index().set_axis(steps.players)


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
    def of(cls, moves: pd.DataFrame, cell_size: float | None = None, spread: bool = True) -> Self:
        """With `spread`, the gaps on a coarse clock are estimated from the moves in each tick."""
        if not is_timed(moves):
            raise ValueError("Screening needs times, and these moves were read without them.")
        steps = steps_of(in_cells(moves, cell_size))
        (at, kind), clock = step_kinds(steps), steps.clock()
        players = _players(steps, at, clock)
        if spread and players.coarse.any():
            ticks = np.where(players.coarse, players.tick_s, 0)
            _, kind = step_kinds(
                steps._replace(time=_spread(steps.time.astype(float), steps.player, ticks))
            )
        return cls(players, kind, np.asarray(steps.time[at], float), clock[at])

    def counts(self, ends: np.ndarray) -> np.ndarray:
        """Stretches x `STEP_KINDS`, from rows of `start` and `stop`."""
        return _count(self.kind, np.ascontiguousarray(ends), np.zeros((len(ends), len(STEP_KINDS))))

    def stop_after(self, seconds: float | pd.Series) -> pd.Series:
        """By player: where the first `seconds` of moving stop."""
        start, stop = (self.players[end].to_numpy(copy=True) for end in ("start", "stop"))
        limits = np.full(len(start), seconds, float)
        return pd.Series(_advance(start, stop, self.clock, limits), self.players.index)
