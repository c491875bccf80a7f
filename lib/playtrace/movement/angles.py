"""Turning angles and their histograms. 180 degrees is straight ahead and 0 is a reversal."""

import numpy as np
import pandas as pd

from playtrace.movement.steps import Steps, steps_of

ANGLES = pd.RangeIndex(181, name="angle")
_BLOCK = 1 << 14  # angles at a time, so that the temporaries stay in the processor's cache


def whole_degrees(
    ux: np.ndarray, uy: np.ndarray, vx: np.ndarray, vy: np.ndarray, rounding: str = "up"
) -> np.ndarray:
    """The interior angle between a step u and the next step v, as an integer from 0 to 180.

    The cosine rule in floating point turns a right angle into 90.00000000000001, and rounding up
    makes that 91. On a grid the cross and dot products are exact, so only the arctangent's last
    digit has to be forgiven. Fractional coordinates carry errors of their own and get more slack.
    """
    cross, dot = np.abs(ux * vy - uy * vx), -(ux * vx + uy * vy)
    degrees = np.degrees(np.arctan2(cross, dot))
    if rounding == "nearest":
        return np.rint(degrees).astype(np.int16)
    on_grid = (cross == np.floor(cross)) & (dot == np.floor(dot))
    return np.ceil(degrees - np.where(on_grid, 1e-12, 1e-6)).astype(np.int16)


def turns(
    steps: Steps, *, repeats: str = "collapse", rounding: str = "up", min_step: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Every angle, and the position in `steps` of the move that completes it."""
    if repeats not in ("collapse", "skip"):
        raise ValueError(f"repeats must be 'collapse' or 'skip', not {repeats!r}.")
    if rounding not in ("up", "nearest"):
        raise ValueError(f"rounding must be 'up' or 'nearest', not {rounding!r}.")
    if not min_step >= 0:
        raise ValueError(f"min_step must be 0 or more, not {min_step!r}.")
    moved = (steps.dx != 0) | (steps.dy != 0)
    usable = steps.joined & moved
    if min_step:
        usable &= np.hypot(steps.dx, steps.dy) >= min_step
    kept = np.flatnonzero(moved | ~steps.joined) if repeats == "collapse" else np.arange(len(moved))
    usable = usable[kept]
    pairs = usable[:-1] & usable[1:]
    before, after = kept[:-1][pairs], kept[1:][pairs]
    angles = np.empty(len(after), np.int16)
    for start in range(0, len(after), _BLOCK):
        block = slice(start, start + _BLOCK)
        u, v = before[block], after[block]
        angles[block] = whole_degrees(steps.dx[u], steps.dy[u], steps.dx[v], steps.dy[v], rounding)
    return angles, after


def angle_counts(
    moves: pd.DataFrame,
    *,
    repeats: str = "collapse",
    rounding: str = "up",
    split_segments: bool = True,
    min_step: float = 0,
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
    angles, at = turns(steps, repeats=repeats, rounding=rounding, min_step=min_step)
    size = len(steps.players) * len(ANGLES)
    counts = np.bincount(steps.player[at] * len(ANGLES) + angles, minlength=size)
    return pd.DataFrame(counts.reshape(-1, len(ANGLES)), steps.players, ANGLES)


def angle_histograms(counts: pd.DataFrame) -> pd.DataFrame:
    """Each player's counts as shares that sum to 1; NaN for a player without angles."""
    return counts.div(counts.sum(axis=1), axis=0)


def prototype(counts: pd.DataFrame) -> pd.Series:
    """The pooled histogram of some players (equation 1): who moves more, weighs more."""
    return counts.sum() / counts.sum().sum()
