"""Signs that a table's times or coordinates do not mean what they seem to."""

import numpy as np
import pandas as pd

from playtrace.read.columns import Columns
from playtrace.read.errors import ask, ask_columns
from playtrace.read.tables.headers import Raw
from playtrace.read.tables.times import ask_unit
from playtrace.read.tables.values import any_numbers

# The median time between one player's moves, if it is in seconds, lies between these.
_LEAST_GAP_S = 0.001
_MOST_GAP_S = 15


def _steps(table: pd.DataFrame, role: str) -> np.ndarray:
    """A sample of the changes in a column between a player's consecutive rows."""
    every = max(1, len(table) // 100_000)
    before = table.iloc[:-1:every]
    after = table.iloc[1::every]
    steps = any_numbers(after[role]).to_numpy() - any_numbers(before[role]).to_numpy()
    return steps[(after.player.array == before.player.array) & ~np.isnan(steps)]


def about_the_clock(
    table: pd.DataFrame, raw: Raw, of_moves: bool, assumed: bool, notes: list[str]
) -> None:
    """Report a coarse clock. Times that are only `assumed` to be seconds must have such gaps."""
    gaps = _steps(table, "time")
    if of_moves and len(gaps) >= 100 and (tied := np.mean(gaps == 0)) > 0.25:
        notes.append(
            f"{tied:.0%} of rows have the time of the one before: a coarse clock, or times that "
            "were rounded"
        )
    if assumed and gaps.any():
        gap = np.median(gaps[gaps > 0])
        may_be_days = 35_000 < table.time.iloc[0] < 2_500_000  # as spreadsheets and SQLite count
        too_short = gap < _LEAST_GAP_S and (of_moves or may_be_days)
        too_long = gap >= _MOST_GAP_S and of_moves
        if too_short or too_long:
            ask_unit(raw.name("time"), f"rows are typically {gap:.3g} apart")


def about_the_height(table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """Unity and Minecraft keep the height in y."""
    if "z" in table and abs(_steps(table, "z")).sum() > abs(_steps(table, "y")).sum():
        z = raw.name("z")
        ask_columns(
            f"{z!r} changes more than {raw.name('y')!r}, which may be the height",
            chosen,
            {"if so": {"y": z}, "if not": {"z": None}},
        )


def about_positions(moves: pd.DataFrame) -> None:
    """Ask whether the rows are positions, sampled on a timer, and not clicked targets.

    Positions keep time, and mostly go on as they were going. Two kinds of real clicks keep time
    too, and are let through. A held button's target goes less straight, and leaps or pauses when
    the button is let go. A script's steps may all have one length, while a walker stops or slows.
    """
    gaps = _steps(moves, "time")
    if len(gaps) < 50:
        return
    tick = np.median(gaps)
    on_time = np.mean(abs(gaps - tick) < tick / 4)
    if on_time < 0.9:
        return
    sample = moves[:20_000]
    steps = _steps(sample, "x") + 1j * _steps(sample, "y")
    length = abs(steps)
    moving = steps[length > 0]
    if len(moving) < 50 or length.std() < 0.02 * length.mean():
        return

    straightness = np.cos(np.diff(np.angle(moving))).mean()  # 1 for a line, 0 for random turns
    neighbours = np.maximum(length[:-2], length[2:]).clip(np.median(abs(moving)))
    leaps = np.mean(length[1:-1] > 2 * neighbours)
    if straightness > 0.9 or (straightness > 0.4 and on_time > 0.99 and leaps < 0.01):
        ask(
            f"the rows seem to be positions, sampled every {tick:.2g} s, in which anyone looks "
            "like a bot. Log the targets that were clicked, if you can",
            {"to read them as they are": {"positions": True}},
        )
