"""Turning angles and their histograms. 180 degrees is straight ahead and 0 is a reversal."""

import math
from typing import Any

import numpy as np
import pandas as pd

from playtrace.movement.conditions import Where, holds
from playtrace.movement.steps import Steps, steps_of
from playtrace.support.compiling import compiled

ANGLES = pd.RangeIndex(181, name="angle")


@compiled
def whole_degrees(ux: float, uy: float, vx: float, vy: float, up: bool = True) -> int:
    """The interior angle between a step u and the next step v, rounded `up` or to nearest.

    The cosine rule in floating point turns a right angle into 90.00000000000001, and rounding up
    makes that 91. On a grid the cross and dot products are exact, so only the arctangent's last
    digit has to be forgiven. Fractional coordinates carry errors of their own and get more slack.
    """
    cross, dot = abs(ux * vy - uy * vx), -(ux * vx + uy * vy)
    degrees = math.degrees(math.atan2(cross, dot))
    on_grid = cross == np.floor(cross) and dot == np.floor(dot)
    return math.ceil(degrees - (1e-12 if on_grid else 1e-6)) if up else round(degrees)


@compiled
def _walk(
    dx: np.ndarray, dy: np.ndarray, joined: np.ndarray, collapse: bool, up: bool, min_step: float
) -> np.ndarray:
    angles = np.full(len(dx), -1, np.int16)
    last = -1  # the step before, if it can be one leg of an angle
    for i in range(len(dx)):
        repeat = dx[i] == 0 and dy[i] == 0
        if joined[i] and repeat and collapse:
            continue
        usable = joined[i] and not repeat and dx[i] ** 2 + dy[i] ** 2 >= min_step**2
        if usable and last >= 0:
            angles[i] = whole_degrees(dx[last], dy[last], dx[i], dy[i], up)
        last = i if usable else -1
    return angles


@compiled
def tally(player: np.ndarray, angles: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Add one to `counts`, players x angles, for each of the `angles` that there is."""
    for i in range(len(angles)):
        if angles[i] >= 0:
            counts[player[i], angles[i]] += 1
    return counts


def turns(
    steps: Steps, *, repeats: str = "collapse", rounding: str = "up", min_step: float = 0
) -> np.ndarray:
    """For each move in `steps`, the angle that it completes, or -1 if it completes none."""
    if repeats not in ("collapse", "skip"):
        raise ValueError(f"repeats must be 'collapse' or 'skip', not {repeats!r}.")
    if rounding not in ("up", "nearest"):
        raise ValueError(f"rounding must be 'up' or 'nearest', not {rounding!r}.")
    if not min_step >= 0:
        raise ValueError(f"min_step must be 0 or more, not {min_step!r}.")
    collapse, up = repeats == "collapse", rounding == "up"
    return _walk(steps.dx, steps.dy, steps.joined, collapse, up, float(min_step))


def table_of(steps: Steps, angles: np.ndarray) -> pd.DataFrame:
    """`turn_table`: a row for each of the `angles` that there is."""
    at = np.flatnonzero(angles >= 0)
    last = steps.last_moved(at)
    before, after = (np.hypot(steps.dx[i], steps.dy[i]) for i in (last, at))
    sine = (steps.dx[last] * steps.dy[at] - steps.dy[last] * steps.dx[at]) / (before * after)
    columns = {
        "player": steps.players.take(steps.player[at]),
        "segment": steps.segment[at].astype(int),
        "time": steps.time[at],
        "angle": angles[at].astype(int),
        "side": np.sign(sine.round(8)).astype(int),  # fractions are never quite in line
        "before": before,
        "after": after,
        "gap_s": (steps.time[at] - steps.time[at - 1]).round(6),
    }
    return pd.DataFrame(columns, copy=False)


def turn_table(
    moves: pd.DataFrame, *, split_segments: bool = True, where: Where | None = None, **options: Any
) -> pd.DataFrame:
    """A row for each turn that `angle_counts` counts, to filter, weigh or count in your own way.

    Parameters
    ----------
    moves, split_segments, where, **options
        As for `angle_counts`, whose `repeats`, `rounding` and `min_step` are the other options.

    Returns
    -------
    DataFrame
        By player and time. A turn is two steps, and three targets.

        - ``player``, and the ``segment`` and ``time`` of the third target.
        - ``angle``, in whole degrees: 180 is straight ahead and 0 a reversal.
        - ``side``: 1 for left (with y upwards), -1 for right, and 0 for exactly ahead or back.
        - ``before`` and ``after``: the lengths of the two steps, in the units of ``x`` and ``y``.
        - ``gap_s``: the seconds that the second step took, since the second target was last sent.

    Examples
    --------
    >>> moves = pd.DataFrame({"player": "ann", "time": [0, 1, 1.5], "x": [0, 3, 3], "y": [0, 0, 4]})
    >>> turn_table(moves)
      player  segment  time  angle  side  before  after  gap_s
    0    ann        0   1.5     90     1     3.0    4.0    0.5
    """
    steps = steps_of(moves, split_segments=split_segments)
    table = table_of(steps, turns(steps, **options))
    return table if where is None else table[holds(where, table)].reset_index(drop=True)


def angle_counts(
    moves: pd.DataFrame,
    *,
    repeats: str = "collapse",
    rounding: str = "up",
    split_segments: bool = True,
    min_step: float = 0,
    where: Where | None = None,
) -> pd.DataFrame:
    """Count each player's turning angles (van Kesteren et al., section 4).

    Three consecutive targets make one interior angle: **180 is straight ahead and 0 a reversal**,
    the opposite of most trajectory libraries. Left and right turns are not told apart.

    Parameters
    ----------
    moves
        Columns ``player``, ``time``, ``x``, ``y`` and optionally ``segment``, in any row order.
    repeats
        A target sent twice has no direction. ``"collapse"`` counts it once; ``"skip"`` leaves out
        the angles next to it.
    rounding
        ``"up"``, as in the paper, or ``"nearest"``.
    split_segments
        Whether a new segment (a teleport or map change) interrupts the path.
    min_step
        Leave out angles with a leg shorter than this, in the units of ``x`` and ``y``.
    where
        Count only the turns for which this holds: a condition on the columns of `turn_table`, like
        ``"after <= 12 and gap_s < 2"``, or a function from that table to True or False by row.

    Returns
    -------
    DataFrame
        A row per player, sorted by name, and columns 0 to 180. A player with fewer than three
        targets has a row of zeros. Counts add up: ``a.add(b, fill_value=0)``.

    Examples
    --------
    >>> moves = pd.DataFrame({"player": "ann", "time": range(4), "x": [0, 1, 1, 1],
    ...                       "y": [0, 0, 0, 1]})
    >>> angle_counts(moves).loc["ann"].loc[lambda counts: counts > 0].to_dict()
    {90: 1}
    """
    steps = steps_of(moves, split_segments=split_segments)
    angles = turns(steps, repeats=repeats, rounding=rounding, min_step=min_step)
    if where is not None:
        angles[np.flatnonzero(angles >= 0)[~holds(where, table_of(steps, angles))]] = -1
    counts = np.zeros((len(steps.players), len(ANGLES)), np.int64)
    return pd.DataFrame(tally(steps.player, angles, counts), steps.players, ANGLES)


def angle_histograms(counts: pd.DataFrame) -> pd.DataFrame:
    """Each player's counts as shares that sum to 1; NaN for a player without angles."""
    return counts.div(counts.sum(axis=1), axis=0)


def prototype(counts: pd.DataFrame) -> pd.Series:
    """The pooled histogram of some players (equation 1): who moves more, weighs more."""
    return counts.sum() / counts.sum().sum()
