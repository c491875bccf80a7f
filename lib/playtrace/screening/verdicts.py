"""Bot, human or undecided, with the reason and the evidence."""

import os
from typing import Any

import numpy as np
import pandas as pd

from playtrace.movement.features import (
    GAP_CLASSES,
    STEP_CLASSES,
    STEP_KINDS,
    step_counts,
    without_turns,
)
from playtrace.movement.likelihood import log_profiles, shares_of
from playtrace.movement.steps import moving_time
from playtrace.screening.detector import MIN_STEPS, Detector
from playtrace.screening.windows import window_counts

MIN_LIKENESS = 0.5  #: of a player's steps must have a match in a profile, by length and gap
HUMAN_MIN_STEPS, HUMAN_MIN_S = 100, 120  #: clearing a player takes more play than catching one
HUMAN_MIN_UNBROKEN = 0.6  #: the share of moves that must be steps, to be cleared

_IS_LONG = STEP_KINDS.get_level_values("step").isin(list(STEP_CLASSES)[2:])
_AFTER_PAUSE = STEP_KINDS.get_level_values("gap") == list(GAP_CLASSES)[-1]


def _holds_positions(counts: pd.DataFrame) -> pd.Series:
    """Whether a log seems to follow the character cell by cell, which makes anyone look a bot.

    A target jumps ahead whenever a walk begins, and a position does not.
    """
    long, starts = counts.loc[:, _IS_LONG].sum(axis=1), counts.loc[:, _AFTER_PAUSE].sum(axis=1)
    long_starts = counts.loc[:, _IS_LONG & _AFTER_PAUSE].sum(axis=1)
    return (long < 0.01 * counts.sum(axis=1)) | (starts >= 10) & (long_starts < 0.1 * starts)


def _judged(moves: pd.DataFrame, players: pd.Index, lengths: Any) -> tuple[pd.DataFrame, pd.Series]:
    """Each player's counts in the longest of the `lengths` that they reached, and that length."""
    counts, judged_s = pd.DataFrame(0, players, STEP_KINDS), pd.Series(0, players)
    for seconds, window in window_counts(moves).items():
        if seconds in lengths:
            counts.loc[window.index], judged_s[window.index] = window, seconds
    return counts, judged_s


def _likeness(counts: pd.DataFrame, profiles: pd.DataFrame) -> pd.DataFrame:
    """Players x profiles: how far their histograms of step and gap overlap, from 0 to 1."""
    shares = shares_of(without_turns(counts)).to_numpy()
    overlap = np.minimum(shares[:, None], without_turns(profiles).to_numpy()).sum(axis=2)
    return pd.DataFrame(overlap, counts.index, profiles.index)


def _verdict(row: Any) -> tuple[str, str]:
    if np.isnan(row.score):
        return "undecided", f"too little play: needs {MIN_STEPS} steps in a calibrated length"
    if max(row.like_bots, row.like_humans) < MIN_LIKENESS:
        return "undecided", "unlike both the bots and the humans"
    if row.positions:
        return "undecided", "too few long steps: is this a log of positions rather than of clicks?"
    if row.score > row.threshold:
        if row.like_bots < MIN_LIKENESS:
            return "undecided", "unusual for a human, but unlike the recorded bots"
        return "bot", "like the recorded bots, and beyond the threshold"
    if row.score > row.usual or row.like_humans < MIN_LIKENESS:
        return "undecided", "unusual for a human, but not beyond the threshold"
    if row.all_steps < HUMAN_MIN_STEPS or row.judged_s < HUMAN_MIN_S:
        return (
            "undecided",
            f"too little play to clear: needs {HUMAN_MIN_STEPS} steps and {HUMAN_MIN_S} s",
        )
    if row.all_steps < HUMAN_MIN_UNBROKEN * row.moves:
        return "undecided", "too many repeats or teleports to clear"
    if row.all_score > row.usual:
        return "undecided", f"usual for a human at first, but not after {row.judged_s} s"
    return "human", "like the known humans"


def screen(
    moves: pd.DataFrame,
    detector: Detector | str | os.PathLike[str] | None = None,
    *,
    rate: float | None = None,
) -> pd.DataFrame:
    """Say of each player whether they move like a recorded bot, like a human, or neither.

    A player is judged once, on the longest calibrated length of observation that they reached.
    The false-positive rate holds for that one look, and for humans like those that the detector
    was calibrated on. **Out of the box they are simulated, which guarantees nothing about real
    people**: calibrate on your own known humans with `Detector.calibrate`.

    Parameters
    ----------
    moves
        A moves table of targets clicked, in map cells and seconds.
    detector
        A `Detector` or the path of a saved one; by default the bundled one.
    rate
        The share of humans that may be called bots; by default the detector's, 0.001 if bundled.

    Returns
    -------
    DataFrame
        By player: the ``verdict`` (``bot``, ``human`` or ``undecided``) and its ``reason``; the
        ``moves`` and ``moving_s`` in the log; the seconds ``judged_s`` and the ``steps`` in them;
        the ``score`` and its ``threshold``; ``like_bots`` and ``like_humans``, from 0 to 1; and
        the ``rate`` with what it ``rests_on``.

    Examples
    --------
    >>> from playtrace.datasets import server_log
    >>> screen(server_log("tuned-2026/bot05")).verdict.tolist()
    ['bot']
    """
    if not isinstance(detector, Detector):
        detector = Detector.bundled() if detector is None else Detector.load(detector)
    thresholds, whole = detector.thresholds(rate), step_counts(moves)
    counts, judged_s = _judged(moves, whole.index, thresholds)
    likeness = _likeness(counts, detector.profiles)
    report = pd.DataFrame(
        {
            "moves": moves["player"].value_counts().reindex(whole.index),
            "moving_s": moving_time(moves).round(1),
            "judged_s": judged_s,
            "steps": counts.sum(axis=1),
            "score": detector.scores(counts),
            "threshold": judged_s.map(thresholds),
            "like_bots": likeness["bot"],
            "like_humans": likeness.drop(columns="bot").max(axis=1),
        }
    )
    facts = report.assign(
        usual=judged_s.map({s: c.usual for s, c in detector.calibrations.items()}),
        positions=_holds_positions(whole),
        all_steps=whole.sum(axis=1),
        all_score=detector.scores(whole),
    )
    verdicts = pd.DataFrame(map(_verdict, facts.itertuples()), report.index, ["verdict", "reason"])
    rate = detector.rate if rate is None else rate
    return verdicts.join(report).assign(rate=rate, rests_on=detector.rests_on)


def evidence(moves: pd.DataFrame, report: pd.DataFrame, detector: Detector) -> pd.DataFrame:
    """Players x kinds of step: what each kind adds to the score in `report`. Rows sum to it."""
    moves = moves[moves["player"].isin(report.index)]
    shares = shares_of(_judged(moves, report.index, set(report.judged_s))[0]).fillna(0)
    logs = log_profiles(detector.profiles)
    best = (shares @ logs.drop("bot").T).idxmax(axis=1)
    return shares * (logs.loc["bot"].to_numpy() - logs.loc[best].to_numpy())
