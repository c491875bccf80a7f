"""Turning angles and their histograms. 180 degrees is straight ahead and 0 is a reversal."""

from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from playtrace.movement.conditions import Where, holds
from playtrace.movement.steps import Steps, steps_of
from playtrace.support.aliases import Moves

ANGLES = pd.RangeIndex(181, name="angle")
_BLOCK = 32_768  # steps at a time, so that the arrays in between fit the processor's cache


class TurnOptions(TypedDict, total=False):
    """Which targets make a turn, and how its angle is rounded. See `angle_counts`."""

    repeats: str
    rounding: str
    min_step: float


def whole_degrees(
    ux: np.ndarray, uy: np.ndarray, vx: np.ndarray, vy: np.ndarray, up: bool = True
) -> np.ndarray:
    """The interior angle between each step u and the next step v, rounded `up` or to nearest.

    The cosine rule in floating point turns a right angle into 90.00000000000001, and rounding up
    makes that 91. On a grid the cross and dot products are exact, so only the arctangent's last
    digit has to be forgiven. Fractional coordinates carry errors of their own and get more slack.
    """
    cross = abs(ux * vy - uy * vx)
    dot = -(ux * vx + uy * vy)
    degrees = np.degrees(np.arctan2(cross, dot))
    on_grid = (cross == np.floor(cross)) & (dot == np.floor(dot))
    return np.ceil(degrees - np.where(on_grid, 1e-12, 1e-6)) if up else np.rint(degrees)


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
    repeated = steps.joined & (steps.dx == 0) & (steps.dy == 0)
    seen = np.flatnonzero(~(repeated & (repeats == "collapse")))
    is_leg = steps.joined & ~repeated
    if min_step:
        is_leg &= steps.dx**2 + steps.dy**2 >= min_step**2

    angles = np.full(len(is_leg), -1, np.int16)
    for start in range(0, len(seen), _BLOCK):
        block = seen[start : start + _BLOCK + 1]
        dx, dy, legs = steps.dx[block], steps.dy[block], is_leg[block]
        degrees = whole_degrees(dx[:-1], dy[:-1], dx[1:], dy[1:], rounding == "up")
        angles[block[1:]] = np.where(legs[:-1] & legs[1:], degrees, -1)
    return angles


def counted_turns(steps: Steps, angles: np.ndarray, where: Where | None) -> np.ndarray:
    """The positions in `steps` of the `angles` that there are, and for which `where` holds."""
    at = np.flatnonzero(angles >= 0)
    return at if where is None else at[holds(where, table_of(steps, at, angles))]


def tally(rows: np.ndarray, kinds: np.ndarray, n_rows: int, n_kinds: int) -> np.ndarray:
    """How often each pair of a row and a kind occurs, as a table.

    >>> tally(np.array([0, 0, 1]), np.array([2, 2, 0]), 2, 3).tolist()
    [[0, 0, 2], [1, 0, 0]]
    """
    cells = rows * np.int64(n_kinds) + kinds
    return np.bincount(cells, minlength=n_rows * n_kinds).reshape(n_rows, n_kinds)


def table_of(steps: Steps, at: np.ndarray, angles: np.ndarray) -> pd.DataFrame:
    """`turn_table`: a row for each turn that ends `at` these positions."""
    last = steps.last_moved(at)
    before = np.hypot(steps.dx[last], steps.dy[last])
    after = np.hypot(steps.dx[at], steps.dy[at])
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
    moves: Moves,
    *,
    split_segments: bool = True,
    where: Where | None = None,
    **options: Unpack[TurnOptions],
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
    angles = turns(steps, **options)
    return table_of(steps, counted_turns(steps, angles, where), angles)


def angle_counts(
    moves: Moves,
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
    at = counted_turns(steps, angles, where)
    counts = tally(steps.player[at], angles[at], len(steps.players), len(ANGLES))
    return pd.DataFrame(counts, steps.players, ANGLES)


def angle_histograms(counts: pd.DataFrame) -> pd.DataFrame:
    """Each player's counts as shares that sum to 1; NaN for a player without angles."""
    return counts.div(counts.sum(axis=1), axis=0)


def prototype(counts: pd.DataFrame) -> pd.Series:
    """The pooled histogram of some players (equation 1): who moves more, weighs more."""
    return counts.sum() / counts.sum().sum()
