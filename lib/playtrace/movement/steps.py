"""A moves table as arrays of steps, each from one target to the next."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtrace.support.aliases import Moves

#: A longer gap between two moves counts as this many seconds of moving.
GAP_CAP_S = 2.0


class Steps(NamedTuple):
    """One entry per move, player by player in order of time: the step that ends there."""

    players: pd.Index  #: every player's name, sorted
    player: np.ndarray  #: position in `players`
    row: np.ndarray  #: position in the moves table
    segment: np.ndarray
    time: np.ndarray
    dx: np.ndarray
    dy: np.ndarray
    joined: np.ndarray  #: False for the first move of a player or segment: dx, dy mean nothing

    def gaps(self) -> np.ndarray:
        """Seconds since the same player's last move; 0 for a player's first."""
        gaps = np.zeros(len(self.time))
        same = self.player[1:] == self.player[:-1]
        np.subtract(self.time[1:], self.time[:-1], out=gaps[1:], where=same)
        return gaps

    def last_moved(self, at: np.ndarray) -> np.ndarray:
        """The first step of the turns that end `at` these moves: the last that went anywhere."""
        moved = (self.dx != 0) | (self.dy != 0)
        return np.maximum.accumulate(np.arange(len(moved)) * moved)[at - 1]

    def clock(self) -> np.ndarray:
        """Each player's moving time so far: the sum of the gaps, each capped at `GAP_CAP_S`."""
        capped = pd.Series(np.minimum(self.gaps(), GAP_CAP_S))
        return capped.groupby(self.player).cumsum().to_numpy().round(6)


def _numbers(moves: Moves, column: str) -> np.ndarray:
    """A column as an array. Text, a blank or an infinity in it is an error."""
    values = moves[column]
    if values.dtype == np.int64:
        return values.to_numpy()
    if pd.api.types.is_numeric_dtype(values):
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        if np.isfinite(numbers).all():
            return numbers
        values = values[~np.isfinite(numbers)]
    elif values.empty:
        return np.empty(0)
    raise ValueError(
        f"Column {column!r} must hold numbers, but row {values.index[0]} has {values.iloc[0]!r}. "
        "Pass the table through playtrace.read_moves first."
    )


def _players(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Number the players by name, looking a name up only where it differs from the row above."""
    if column.hasnans:
        raise ValueError(f"Row {column.isna().idxmax()} has no player. Name it or drop it.")
    changes = np.ones(len(column), bool)
    changes[1:] = column.array[1:] != column.array[:-1]
    starts = np.flatnonzero(changes)
    codes, names = pd.factorize(column.iloc[starts], sort=True)
    lengths = np.diff(starts, append=len(column))
    return codes.astype(np.int32).repeat(lengths), pd.Index(np.asarray(names), name="player")


def steps_of(moves: Moves, *, split_segments: bool = True) -> Steps:
    """Check a moves table and take its steps. Rows with equal times keep their order."""
    if missing := [name for name in ("player", "time", "x", "y") if name not in moves]:
        raise ValueError(
            f"The moves table has no column {missing[0]!r}. "
            "Pass it through playtrace.read_moves, whose columns= names yours."
        )
    player, names = _players(moves["player"])
    time, x, y = (_numbers(moves, column) for column in ("time", "x", "y"))
    segment = _numbers(moves, "segment") if "segment" in moves else np.zeros(len(player), np.int8)

    row = np.arange(len(player))
    same = player[1:] == player[:-1]
    grouped = len(player) - same.sum() == len(names)
    if not grouped or (same & (time[1:] < time[:-1])).any():
        row = np.lexsort((time, player))
        player, time, x, y, segment = (values[row] for values in (player, time, x, y, segment))
        same = player[1:] == player[:-1]

    joined = np.zeros(len(row), bool)
    joined[1:] = same & (segment[1:] == segment[:-1]) if split_segments else same
    dx, dy = np.zeros((2, len(row)))
    np.subtract(x[1:], x[:-1], out=dx[1:])
    np.subtract(y[1:], y[:-1], out=dy[1:])
    for step, place in ((dx, x), (dy, y)):
        if place.dtype.kind == "f":  # 0.1 + 0.2 is not 0.3, yet nobody moved
            tiny = np.flatnonzero((step != 0) & (np.abs(step) < 1e-6))
            step[tiny[np.abs(step[tiny]) < 1e-13 * (10 + np.abs(place[tiny]))]] = 0
    return Steps(names, player, row, segment, time, dx, dy, joined)


def first_moving(moves: Moves, seconds: float) -> Moves:
    """Each player's moves within their first `seconds` of moving time."""
    steps = steps_of(moves)
    return moves.iloc[steps.row[steps.clock() <= seconds]]


def elapsed(moves: Moves) -> pd.Series:
    """For each move, the seconds since its player's first, pauses included."""
    return moves.time - moves.groupby("player", observed=True).time.transform("min")


def first_seconds(moves: Moves, seconds: float | None) -> Moves:
    """Each player's moves within `seconds` of their first, pauses included; None keeps all."""
    if seconds is None:
        return moves
    if isinstance(seconds, str) or not seconds > 0:
        raise ValueError(f"seconds must be above 0, or None for the whole log, not {seconds!r}.")
    return moves[elapsed(moves) <= seconds]
