"""Players' logs as screening sees them: turns end to end, of which any stretch can be counted."""

import numpy as np
import pandas as pd

from playtrace.filters.counting import count
from playtrace.filters.filter import Filter
from playtrace.movement.kinds import turn_kinds
from playtrace.movement.steps import GAP_CAP_S, Steps, first_seconds, steps_of
from playtrace.read.logs import is_timed
from playtrace.screening import cells
from playtrace.support.compiling import compiled

#: The lengths of observation that get a threshold of their own, in seconds of moving.
LENGTHS_S = (10, 15, 20, 30, 45, 60, 90, 120, 200, 300, 450, 600)
MIN_STEPS = 30  #: a stretch with fewer has no score
_PAUSE_S = 1.2  # after a longer gap, a new walk begins


def reached(moving_s: pd.Series, seconds: float | pd.Series) -> pd.Series:
    """Who has moved for `seconds`. A log cut there can end up to one capped gap short of it."""
    return moving_s >= seconds - GAP_CAP_S


def counts_cells(filter: Filter) -> bool:
    """Whether a filter has prototypes of ``"step kinds"``, which get checks of their own."""
    return filter.as_shares and filter.counting.get("counts") == "step kinds"


@compiled
def _tally(kind: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> np.ndarray:
    for row in range(len(ends)):
        for i in range(ends[row, 0], ends[row, 1]):
            counts[row, kind[i]] += 1
    return counts


class Logs:
    """Every player's *steps*, end to end: the moves that complete a turn that the filter counts.

    A *stretch* is a pair of positions among them, `start` and `stop`.

    Attributes
    ----------
    players : DataFrame, in the order of their steps
        `moves`, `moving_s`, and the `start` and `stop` of the whole log. For step kinds, whether
        the log is `off_scale` for cells, its clock too `coarse` for gaps, or too `slow` for any
        verdict. With `spread`, a coarse clock's gaps are estimated from the moves in each tick.
    scored : DataFrame
        The `players` who have enough steps for a score.
    time, clock, length : array
        Each step's time, its player's moving time so far, and its length.
    """

    def __init__(self, moves: pd.DataFrame, filter: Filter, spread: bool = True) -> None:
        options = dict(filter.counting)
        self.moves = first_seconds(moves, options.pop("seconds", None))
        steps = steps_of(self.moves, split_segments=options.pop("split_segments", True))
        self._function = options.pop("counts") if callable(options.get("counts")) else None
        at, self._kind, _ = turn_kinds(steps, **options)
        if self._function:  # it will want each stretch's moves, from its first turn's first target
            self._rows, self._first, self._last = steps.row, steps.last_moved(at) - 1, at

        clock, dx, dy = steps.clock(), abs(steps.dx[at]), abs(steps.dy[at])
        self.time, self.clock = np.asarray(steps.time[at], float), clock[at]
        self.length, self._gaps = np.sqrt(dx**2 + dy**2), steps.gaps()[at]
        firsts = np.flatnonzero(~steps.joined)  # of segments, and so of players too
        bounds = np.append(firsts[np.diff(steps.player[firsts], prepend=-1) != 0], len(clock))
        self._ends = ends = np.searchsorted(at, bounds)
        found = {"moves": np.diff(bounds), "moving_s": clock[bounds[1:] - 1], "start": ends[:-1]}
        found |= {"stop": ends[1:], "slow": False, "coarse": False, "off_scale": False}
        p = self.players = pd.DataFrame(found, steps.players[steps.player[bounds[:-1]]])
        if counts_cells(filter):
            if not is_timed(moves):
                raise ValueError("This detector needs times, and these moves were read without.")
            tick_s = cells.units(ends, self._gaps)
            grid = cells.units(ends, np.maximum(dx, dy, out=dx))
            p["slow"] = tick_s > cells.MAX_TICK_S
            p["coarse"] = (tick_s >= cells.COARSE_TICK_S) | (self._share(self._gaps == 0) > 0.3)
            other_grid = (grid >= 0.05) & (abs(grid - 1) > 0.01)  # a finer one is mere decimals
            p["off_scale"] = other_grid | (self._share(self.length < 0.9) > 0.1)
            if spread and p.coarse.any():
                own = np.repeat(p.coarse.to_numpy(), p.moves)
                theirs = Steps(steps.players, *(values[own] for values in steps[1:]))
                theirs = cells.spread(theirs, tick_s[p.coarse].repeat(p.moves[p.coarse]))
                self._kind[own[at]] = turn_kinds(theirs, **options)[1]
        self.scored = p[p.stop - p.start >= MIN_STEPS]

    def _count(self, holds: np.ndarray) -> np.ndarray:
        """By player: for how many of their steps something `holds`."""
        return np.diff(np.searchsorted(np.flatnonzero(holds), self._ends))

    def _share(self, holds: np.ndarray) -> np.ndarray:
        return self._count(holds) / np.diff(self._ends).clip(1)

    def stop_after(self, seconds: float | np.ndarray) -> pd.Series:
        """By player: where the first `seconds` of moving stop."""
        limits = np.full(len(self.players), seconds, np.int16).repeat(np.diff(self._ends))
        return self.players.start + self._count(self.clock <= limits)

    def positions(self, long_step: float, any_unit: bool) -> pd.Series:
        """Whose log seems to follow the character, which makes anyone look a bot.

        A target jumps ahead whenever a walk begins, and a position does not. If the logs may be in
        `any_unit`, a step is also long if it is half as long again as both of its neighbours.
        """
        long, begins = self.length > long_step, self._gaps > _PAUSE_S
        if any_unit:
            long[1:-1] |= self.length[1:-1] > 1.5 * np.maximum(self.length[:-2], self.length[2:])
        walks = self._count(begins)
        no_jumps = (walks >= 10) & (self._count(long & begins) < 0.1 * walks)
        least = np.where(no_jumps, 0.05 if any_unit else np.inf, 0.01)
        return pd.Series(self._share(long) < least, self.players.index)

    def counts(self, stretches: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
        """Stretches x `columns`, without those in which a filter's own function finds nothing."""
        ends = np.column_stack([stretches.start, stretches.stop])
        if self._function is None:
            tally = _tally(self._kind, ends, np.zeros((len(ends), len(columns))))
            return pd.DataFrame(tally, stretches.index, columns, copy=False)
        rows = [self._rows[self._first[start] : self._last[stop - 1] + 1] for start, stop in ends]
        names = np.char.mod("stretch %09d", np.arange(len(rows))).repeat(list(map(len, rows)))
        moves = self.moves.iloc[np.concatenate(rows)].assign(player=names).reset_index(drop=True)
        table = count(moves, as_shares=False, counts=self._function).table
        table = table.set_axis(stretches.index).reindex(columns=columns, fill_value=0)
        return table[table.any(axis=1)]
