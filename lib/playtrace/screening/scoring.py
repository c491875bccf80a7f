"""How bot-like a stretch of steps is, and which stretches of a long log are worth asking about."""

import numpy as np
import pandas as pd

from playtrace.compiling import compiled
from playtrace.movement.features import STEP_KINDS
from playtrace.movement.likelihood import average_human, log_profiles
from playtrace.screening.logs import Logs

MIN_STEPS = 30  #: a stretch with fewer accuses nobody
MIN_LIKENESS = 0.5  #: of a stretch's steps must have a match in a profile
WINDOW_STEPS = 50  #: the score along a log is taken over this many steps
_BREAK_S = 600.0  # a longer silence ends a stretch,
_LAPSE = 50.0  # and so does play that costs it this much evidence
_CHUNK = 10_000  # stretches counted at a time, which bounds the memory

_STEP, _GAP, _TURN = np.unravel_index(np.arange(len(STEP_KINDS)), STEP_KINDS.levshape)
_LONG, _AFTER_PAUSE = _STEP >= 2, _GAP.max() == _GAP
#: Kinds x classes: the matrices that sum the kinds to length and gap, and to length and turn.
_PACES, _SHAPES = (pd.get_dummies(10 * _STEP + level).to_numpy(float) for level in (_GAP, _TURN))


@compiled
def _slide(kind: np.ndarray, weights: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Fill in the score and the turning of the window about each of one player's steps."""
    size, sums = min(WINDOW_STEPS, len(kind)), np.zeros(weights.shape[1])
    for i in range(len(kind)):
        score = np.inf
        for column in range(len(sums)):
            sums[column] += weights[kind[i], column]
            if i >= size:
                sums[column] -= weights[kind[i - size], column]
            if column and sums[column] < score:
                score = sums[column]
        if i >= size - 1:  # the first and the last window also stand for the steps beyond them
            centre = i - size // 2
            for at in range(centre * (i >= size), centre + 1 if i < len(kind) - 1 else i + 1):
                found[0, at], found[1, at] = score / size, sums[0] / size
    return found


@compiled
def _scan(
    kind: np.ndarray,
    time: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    along: np.ndarray,
    peaks: np.ndarray,
) -> list[tuple[int, int, int]]:
    """Each log's maximal runs of evidence, by a cumulative sum. It fills in their peak scores."""
    runs = []
    for log in range(len(ends)):
        first, last = ends[log, 0], ends[log, 1]
        _slide(kind[first:last], weights, along)
        total, best, start, stop = 0.0, 0.0, first, first
        for i in range(first, last):
            score, turning = along[0, i - first], along[1, i - first]
            peaks[log], total = max(peaks[log], score), total + min(score, turning)
            if total > best:
                best, stop = total, i + 1
            if (
                total <= max(best - _LAPSE, 0.0)
                or i + 1 == last
                or time[i + 1] - time[i] > _BREAK_S
            ):
                if stop - start >= MIN_STEPS:
                    runs.append((log, start, stop))
                total, best, start, stop = 0.0, 0.0, i + 1, i + 1
    return runs


class Scorer:
    """A detector's profiles as a weight for each kind of step, with the `gaps` or without.

    The *score* is the mean log-likelihood ratio of the bots against the best group of humans.
    Pace alone can earn it, and pace belongs to the game and its client as much as to the player.
    The *turning* cannot be earned so: it is the ratio for each step's angle given its length,
    against the average human. A route leads on where a hand wavers.
    """

    def __init__(self, profiles: pd.DataFrame, gaps: bool = True) -> None:
        profiles = profiles.loc[["bot", *profiles.index.drop("bot")]]
        logs = log_profiles(profiles @ _SHAPES) @ _SHAPES.T if not gaps else log_profiles(profiles)
        #: Groups of humans x kinds: what a step adds to the score against each group.
        self.weights = logs.to_numpy()[0] - logs.to_numpy()[1:]
        sides = pd.DataFrame([profiles.loc["bot"], average_human(profiles)]) @ _SHAPES
        given_length = log_profiles(
            sides.set_axis(STEP_KINDS.droplevel("gap").unique(), axis=1), "step"
        )
        turning = _SHAPES @ (given_length.iloc[0] - given_length.iloc[1])
        self._own_turning = profiles.loc["bot"] @ turning
        self._sliding = np.ascontiguousarray(np.column_stack([turning, self.weights.T]))
        self._paces = profiles.to_numpy() @ _PACES

    def describe(self, counts: np.ndarray) -> pd.DataFrame:
        """For each row of counts by kind: `steps`, `score`, `turning`, likeness and `positions`.

        `positions` is whether the log seems to follow the character cell by cell, which makes
        anyone look a bot. A target jumps ahead whenever a walk begins, and a position does not.
        """
        steps = counts.sum(axis=1)
        shares = counts / np.where(steps > 0, steps, np.nan)[:, None]
        means = np.where(steps[:, None] >= MIN_STEPS, shares @ self._sliding, np.nan)
        like = np.minimum((shares @ _PACES)[:, None], self._paces).sum(axis=2)
        long, starts, long_starts = (
            counts @ k for k in (_LONG, _AFTER_PAUSE, _LONG & _AFTER_PAUSE)
        )
        columns = {
            "steps": steps.astype(int),
            "score": means[:, 1:].min(axis=1).round(4),
            "turning": means[:, 0].round(4),
            "like_bots": like[:, 0],
            "like_humans": like[:, 1:].max(axis=1),
            "positions": (long < 0.01 * steps) | (starts >= 10) & (long_starts < 0.1 * starts),
        }
        return pd.DataFrame(columns)

    def measure(self, logs: Logs, stretches: pd.DataFrame) -> pd.DataFrame:
        """`describe` for each row's stretch, from its `start` to its `stop`."""
        ends = stretches[["start", "stop"]].to_numpy(np.int64)
        filled = ends[:, 1] > ends[:, 0]
        distinct = np.vstack([(0, 0), ends[filled]])  # the empty ones are described once
        chunks = np.array_split(distinct, len(distinct) // _CHUNK + 1)
        found = pd.concat(self.describe(logs.counts(chunk)) for chunk in chunks)
        return found.iloc[filled.cumsum() * filled].set_axis(stretches.index)

    def along(self, kind: np.ndarray) -> np.ndarray:
        """Two rows, the score and the turning, over the window about each of a player's steps."""
        return _slide(kind, self._sliding, np.empty((2, len(kind))))

    def scan(self, logs: Logs, players: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
        """Each of the `players`' highest score in a window, and their plainly bot-like stretches.

        With so many places to look in, chance gets no allowance: a stretch needs half of the bots'
        own turning. Its `evidence` is its steps times the lower of its score and its turning.
        """
        players = players[players.stop - players.start >= MIN_STEPS]
        ends, peaks = players[["start", "stop"]].to_numpy().copy(), np.full(len(players), -np.inf)
        along = np.empty((2, np.diff(ends).max(initial=0)))
        found = _scan(logs.kind, logs.time, ends, self._sliding, along, peaks)
        runs = np.array(found, np.int64).reshape(-1, 3)
        stretches = pd.DataFrame(runs[:, 1:], players.index[runs[:, 0]], ["start", "stop"])
        stretches = pd.concat([stretches, self.measure(logs, stretches)], axis=1)
        evidence = stretches.steps * stretches[["score", "turning"]].min(axis=1)
        plain = (stretches.turning >= self._own_turning / 2) & (stretches.like_bots >= MIN_LIKENESS)
        stretches = stretches.assign(evidence=evidence)[plain & ~stretches.positions]
        return pd.Series(peaks.round(4), players.index), stretches
