"""Scores along a log, and the stretches of it that are plainly like the bots.

A table of stretches is indexed by player. Beside `start` and `stop` it has a `way`, which is the
key of the scorer that judges the stretch.
"""

import numpy as np
import pandas as pd

from playtrace.screening.logs import MIN_STEPS, Logs
from playtrace.screening.scoring import Scorer

WINDOW_STEPS = 50  #: the score along a log is taken over this many, at every half of that
MIN_LIKENESS = 0.4  #: of a stretch's step kinds must have a match in a profile
_BREAK_S = 600.0  # a longer silence ends a window and a run
_CHUNK = 4000  # stretches counted at a time, which bounds the memory
_MEASURES = ["score", "turning", "strength", "typical", "novelty", "like_bots", "like_humans"]

Scorers = dict[int, Scorer]


def measure(logs: Logs, table: pd.DataFrame, scorers: Scorers, fully: bool = True) -> pd.DataFrame:
    """The stretches, with their `steps` and, given `MIN_STEPS`, what `Scorer.describe` finds."""
    table = table.assign(steps=table.stop - table.start).reset_index()
    enough = table.loc[table.steps >= MIN_STEPS, ["way", "start", "stop"]]
    parts = [pd.DataFrame(columns=_MEASURES, dtype=float)]
    for (way, _), part in enough.groupby(["way", enough.index // _CHUNK]):
        if len(counts := logs.counts(part, scorers[way].columns)):
            parts.append(
                pd.DataFrame(scorers[way].describe(counts.to_numpy(), fully), counts.index)
            )
    return table.join(pd.concat(parts)).set_index("player")


def like_the_bots(found: pd.DataFrame) -> pd.Series:
    """Which measured stretches are like the known bots, and not merely unlike the humans.

    The bots must be nearer than the humans by a quarter of the novelty. By step kinds, a quick
    client alone could do that: those must overlap with the bots', and have a turning of 0, less
    about one standard error.
    """
    checked = (found.like_bots >= MIN_LIKENESS) & (found.turning > -1 / np.sqrt(found.steps))
    return checked.where(found.turning.notna(), found.score > found.novelty.fillna(0) / 4)


def _windows(logs: Logs, players: pd.DataFrame) -> pd.DataFrame:
    """Cut the logs into sessions at long silences, and cover each with overlapping windows.

    The `players` are in the order of `Logs.players`.
    """
    players = players[players.stop - players.start >= MIN_STEPS]
    breaks = np.flatnonzero(np.diff(logs.time) > _BREAK_S) + 1
    cuts = np.unique(np.concatenate([players.start, players.stop, breaks]))
    owner = np.searchsorted(players.start, cuts[:-1], "right") - 1
    inside = cuts[1:] <= np.append(players.stop, 0)[owner]
    sizes = np.maximum((np.diff(cuts) - 1) // (WINDOW_STEPS // 2), 1) * inside
    session = np.arange(len(sizes)).repeat(sizes)
    number = np.arange(len(session)) - (sizes.cumsum() - sizes)[session]
    stop = np.minimum(cuts[session] + (number + 2) * WINDOW_STEPS // 2, cuts[session + 1])
    start = np.maximum(stop - WINDOW_STEPS, cuts[session])
    return players[["way"]].iloc[owner[session]].assign(session=session, start=start, stop=stop)


def scan(logs: Logs, players: pd.DataFrame, scorers: Scorers) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `players`' windows, and the runs of them that are plainly like the bots.

    With so many places to look in, chance gets no allowance: a run needs half of the known bots'
    strength. It may bridge a lapse of one window. Its `evidence` is its steps times its strength.
    """
    windows = measure(logs, _windows(logs, players), scorers, fully=False)
    hot = windows.loc[windows.strength > 0, ["way", "session", "start", "stop"]]
    begins = (hot.session.diff() != 0) | (hot.start - hot.stop.shift() > WINDOW_STEPS)
    stops = hot.stop[begins.shift(-1, fill_value=True)].to_numpy()
    runs = measure(logs, hot[begins].assign(stop=stops), scorers)
    runs["evidence"] = runs.steps * runs.strength
    return windows, runs[(runs.strength > runs.typical / 2) & like_the_bots(runs)]
