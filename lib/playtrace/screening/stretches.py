"""Scores along a log, and the stretches of it that are plainly like the bots.

A table of stretches is indexed by player. Beside `start` and `stop` it has a `scorer`, which is
the key of the one among the `Scorers` that judges the stretch.
"""

import numpy as np
import pandas as pd

from playtrace.screening.scoring import MEASURES, Scorers
from playtrace.screening.timeline import MIN_STEPS, Timeline

WINDOW_STEPS = 50  #: the score along a log is taken over this many steps
MIN_LIKENESS = 0.4  #: of a stretch's step kinds must have a match in a profile
_APART = 25  # steps from the start of one window to that of the next
_BREAK_S = 600.0  # a longer silence ends a window and a run
_CHUNK = 4000  # stretches counted at a time, which bounds the memory


def measure(
    timeline: Timeline, stretches: pd.DataFrame, scorers: Scorers, fully: bool = True
) -> pd.DataFrame:
    """The `stretches`, with their `steps` and, given `MIN_STEPS`, what their scorer finds."""
    stretches = stretches.assign(steps=stretches.stop - stretches.start).reset_index()
    long_enough = stretches.loc[stretches.steps >= MIN_STEPS, ["scorer", "start", "stop"]]
    found = [pd.DataFrame(columns=MEASURES, dtype=float)]
    for (key, _), chunk in long_enough.groupby(["scorer", long_enough.index // _CHUNK]):
        scorer = scorers[key]
        counts = timeline.counts(chunk, scorer.kinds)
        if len(counts):
            found.append(pd.DataFrame(scorer.measure(counts, fully), counts.index))
    return stretches.join(pd.concat(found)).set_index("player")


def like_the_bots(measured: pd.DataFrame) -> pd.Series:
    """Which measured stretches are like the known bots, and not merely unlike the humans.

    The bots must be nearer than the humans by a quarter of the novelty. By step kinds, a quick
    client alone could do that: those must overlap with the bots', and have a turning of 0, less
    about one standard error.
    """
    far_nearer = measured.score > measured.novelty.fillna(0) / 4
    overlaps = measured.like_bots >= MIN_LIKENESS
    turns_alike = measured.turning > -1 / np.sqrt(measured.steps)
    return far_nearer.where(measured.turning.isna(), overlaps & turns_alike)


def _windows(timeline: Timeline, players: pd.DataFrame) -> pd.DataFrame:
    """Cut the logs into sessions at long silences, and cover each with overlapping windows.

    The `players` are some of `Timeline.scored`, in their order.
    """
    silences = np.flatnonzero(np.diff(timeline.time) > _BREAK_S) + 1
    cuts = np.unique(np.concatenate([players.start, players.stop, silences]))
    starts, stops = cuts[:-1], cuts[1:]
    # Between two of the players' logs lie those of others, which get no windows.
    owner = np.searchsorted(players.start, starts, "right") - 1
    is_wanted = stops <= np.append(players.stop, 0)[owner]
    windows_each = np.maximum((stops - starts - 1) // _APART, 1) * is_wanted

    session = np.arange(len(starts)).repeat(windows_each)
    nth = np.arange(len(session)) - np.searchsorted(session, session)
    # A session's last window is moved back, so that it is as long as the others.
    stop = np.minimum(starts[session] + nth * _APART + WINDOW_STEPS, stops[session])
    start = np.maximum(stop - WINDOW_STEPS, starts[session])
    return players[["scorer"]].iloc[owner[session]].assign(session=session, start=start, stop=stop)


def scan(
    timeline: Timeline, players: pd.DataFrame, scorers: Scorers
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `players`' windows, and the runs of them that are plainly like the bots.

    With so many places to look in, chance gets no allowance: a run needs half of the known bots'
    strength. It may bridge a lapse of one window. Its `evidence` is its steps times its strength.
    """
    windows = measure(timeline, _windows(timeline, players), scorers, fully=False)
    botlike = windows.loc[windows.strength > 0, ["scorer", "session", "start", "stop"]]
    after_a_lapse = botlike.start - botlike.stop.shift() > WINDOW_STEPS
    begins_run = after_a_lapse | (botlike.session.diff() != 0)
    ends_run = begins_run.shift(-1, fill_value=True)
    runs = botlike[begins_run].assign(stop=botlike.stop[ends_run].to_numpy())
    runs = measure(timeline, runs, scorers)
    runs["evidence"] = runs.steps * runs.strength
    return windows, runs[(runs.strength > runs.typical / 2) & like_the_bots(runs)]
