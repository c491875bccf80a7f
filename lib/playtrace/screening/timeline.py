"""Players' logs as screening sees them: steps end to end, of which any stretch can be counted."""

from hashlib import sha256

import numpy as np
import pandas as pd

from playtrace.filters.counting import count
from playtrace.filters.filter import Filter
from playtrace.movement.kinds import tally, turn_kinds
from playtrace.movement.steps import GAP_CAP_S, Steps, first_seconds, steps_of
from playtrace.read.logs import is_timed
from playtrace.screening import cells
from playtrace.support.aliases import Moves

MIN_STEPS = 30  #: a stretch with fewer has no score
_PAUSE_S = 1.2  # after a longer gap, a new walk begins


def reached(moving_s: pd.Series, seconds: float | pd.Series) -> pd.Series:
    """Who has moved for `seconds`. A log cut there can end up to one capped gap short of it."""
    return moving_s >= seconds - GAP_CAP_S


class Timeline:
    """Every player's *steps*, end to end: the moves that complete a turn that the filter counts.

    A *stretch* is a pair of positions among them, `start` and `stop`. With `estimate_gaps`, the
    gaps on a coarse clock are estimated from the number of moves in each tick.

    Attributes
    ----------
    players : DataFrame, in the order of their steps
        `moves`, `moving_s`, and the `start` and `stop` of the whole log. For step kinds, whether
        the log is `off_scale` for cells, and its clock `coarse` for gaps or `too_coarse` for any
        verdict.
    scored : DataFrame
        The `players` who have enough steps for a score.
    time, moving_s, length : array
        Each step's time, its player's moving time so far, and its length.
    """

    def __init__(self, moves: Moves, filter: Filter, estimate_gaps: bool = True) -> None:
        options = dict(filter.counting)
        self.moves = first_seconds(moves, options.pop("seconds", None))
        steps = steps_of(self.moves, split_segments=options.pop("split_segments", True))
        self._own_counts = options.pop("counts") if callable(options.get("counts")) else None
        counted, self._kind, _ = turn_kinds(steps, **options)
        if self._own_counts:  # it is given moves, so note the first and last of each turn's three
            self._rows = steps.row
            self._first_move = steps.last_moved(counted) - 1
            self._last_move = counted

        clock = steps.clock()
        dx, dy = abs(steps.dx[counted]), abs(steps.dy[counted])
        self.time = np.asarray(steps.time[counted], float)
        self.moving_s = clock[counted]
        self.length = np.sqrt(dx**2 + dy**2)
        self._gap_s = steps.gaps()[counted]

        # Where one player ends and the next begins: among all the moves, and among the steps.
        move_bounds = np.flatnonzero(np.diff(steps.player, prepend=-1, append=-1))
        self._bounds = np.searchsorted(counted, move_bounds)
        self._steps_each = np.diff(self._bounds)
        columns = {
            "moves": np.diff(move_bounds),
            "moving_s": clock[move_bounds[1:] - 1],
            "start": self._bounds[:-1],
            "stop": self._bounds[1:],
            "off_scale": False,
            "coarse": False,
            "too_coarse": False,
        }
        self.players = players = pd.DataFrame(
            columns, steps.players[steps.player[move_bounds[:-1]]]
        )

        if cells.counts_cells(filter):
            if not is_timed(moves):
                raise ValueError("This detector needs times, and these moves were read without.")
            grid = self._unit(np.maximum(dx, dy, out=dx))
            other_grid = (grid >= 0.05) & (abs(grid - 1) > 0.01)  # a finer one is mere decimals
            players["off_scale"] = other_grid | (self._share(self.length < 0.9) > 0.1)
            tick_s = self._unit(self._gap_s)
            coarse = (tick_s >= cells.COARSE_TICK_S) | (self._share(self._gap_s == 0) > 0.3)
            players["coarse"] = coarse
            players["too_coarse"] = tick_s > cells.MAX_TICK_S
            if estimate_gaps and coarse.any():
                theirs = coarse.repeat(players.moves)
                their_steps = Steps(steps.players, *(values[theirs] for values in steps[1:]))
                spread = cells.spread_over_ticks(their_steps, tick_s.repeat(players.moves)[theirs])
                self._kind[theirs[counted]] = turn_kinds(spread, **options)[1]
        self.scored = players[self._steps_each >= MIN_STEPS]

    def _count(self, holds: np.ndarray) -> np.ndarray:
        """By player: for how many of their steps something `holds`."""
        return np.diff(np.searchsorted(np.flatnonzero(holds), self._bounds))

    def _share(self, holds: np.ndarray) -> np.ndarray:
        return self._count(holds) / self._steps_each.clip(1)

    def _unit(self, sizes: np.ndarray) -> np.ndarray:
        """By player: their clock's tick or their grid, from the `sizes` of their gaps or steps.

        That is the least size above 0, if the others are multiples of it, and else 0. It is 0 too
        if they are all alike, since a steady pace or stride says nothing about the unit.
        """
        starts = self._bounds[:-1]
        positive = np.append(np.where(sizes > 1e-6, sizes, np.inf), np.inf)
        least = np.minimum.reduceat(positive, starts)
        multiples = sizes / least.repeat(self._steps_each)
        whole = multiples.round()
        misfits = self._count(abs(multiples - whole) > 0.01)
        unlike_the_first = self._count(whole != whole[starts.repeat(self._steps_each)])
        return np.where((misfits == 0) & (unlike_the_first > 0), least.round(3), 0)

    def stop_after(self, seconds: float | np.ndarray) -> pd.Series:
        """By player: where the first `seconds` of moving stop."""
        limits = np.full(len(self.players), seconds, np.int16).repeat(self._steps_each)
        return self.players.start + self._count(self.moving_s <= limits)

    def like_positions(self, long_step: float, any_unit: bool) -> pd.Series:
        """Whose log seems to follow the character, which makes anyone look a bot.

        A target jumps ahead whenever a walk begins, and a position does not. If the logs may be in
        `any_unit`, a step is also long if it is half as long again as both of its neighbours.
        """
        long = self.length > long_step
        if any_unit:
            long[1:-1] |= self.length[1:-1] > 1.5 * np.maximum(self.length[:-2], self.length[2:])
        begins_walk = self._gap_s > _PAUSE_S
        walks = self._count(begins_walk)
        never_jumps = (walks >= 10) & (self._count(long & begins_walk) < 0.1 * walks)
        share_needed = np.where(never_jumps, 0.05 if any_unit else np.inf, 0.01)
        return pd.Series(self._share(long) < share_needed, self.players.index)

    def fingerprints(self) -> pd.Series:
        """By scored player: a hash of their first steps, which knows the log under any name."""
        first_steps = self.scored.start.to_numpy()[:, None] + np.arange(MIN_STEPS)
        openings = np.hstack([self.length[first_steps], self._gap_s[first_steps]]).round(3)
        return pd.Series([sha256(each).hexdigest()[:16] for each in openings], self.scored.index)

    def counts(self, stretches: pd.DataFrame, kinds: pd.Index) -> pd.DataFrame:
        """Stretches x `kinds`, without those in which a filter's own function finds nothing."""
        spans = zip(stretches.start, stretches.stop, strict=True)
        numbers = np.arange(len(stretches))
        if self._own_counts is None:
            kind = np.concatenate([self._kind[start:stop] for start, stop in spans])
            stretch = numbers.repeat(stretches.stop - stretches.start)
            table = tally(stretch, kind, len(stretches), len(kinds))
            return pd.DataFrame(table, stretches.index, kinds, copy=False)

        # The user's function counts by player, so each stretch poses as one.
        rows = [
            self._rows[self._first_move[start] : self._last_move[stop - 1] + 1]
            for start, stop in spans
        ]
        names = pd.Index(np.char.mod("stretch %09d", numbers)).repeat(list(map(len, rows)))
        moves = self.moves.iloc[np.concatenate(rows)].assign(player=names).reset_index(drop=True)
        found = count(moves, as_shares=False, counts=self._own_counts).table
        found = found.set_axis(stretches.index).reindex(columns=kinds, fill_value=0)
        return found[found.any(axis=1)]
