"""Bot, suspect, human or undecided, with the reason; and when each flagged player was botting."""

import os
from typing import Any

import numpy as np
import pandas as pd

from playtrace.screening.cells import MAX_TICK_S, in_cells
from playtrace.screening.detector import Detector
from playtrace.screening.logs import MIN_STEPS, Logs, counts_cells, reached
from playtrace.screening.stretches import MIN_LIKENESS, like_the_bots, measure, scan

FLAGGED = ("bot", "suspect")
EPISODE_STEPS = 100  #: an episode has the evidence of so many steps of a typical known bot
HUMAN_MIN_S = 60  #: clearing a player takes more play than flagging one

COLUMNS = ["verdict", "reason", "moves", "moving_s", "judged_s", "steps", "score", "threshold"]
COLUMNS += ["like_bots", "like_humans", "rate", "rests_on", "episodes", "bot_s", "bot_from"]
COLUMNS += ["peak_score", "turning", "gaps_used", "novelty", "novelty_threshold"]
STRANGE = "unlike the known humans, but like no known bot"
STRETCH = "usual for a human, but for a stretch that scores like a bot"

DetectorLike = Detector | str | os.PathLike[str] | None


def _verdicts(p: pd.DataFrame, whole: pd.DataFrame, detector: Detector) -> pd.DataFrame:
    """From each player's first look `p` and `whole` log. The first reason that holds decides."""
    flag, like = "bot", "like the known bots"
    if detector.simulated:
        flag, like = "suspect", "like OpenKore, judged against simulated people only"
    cells, enough, beyond = (
        counts_cells(detector.filter),
        whole.score.notna(),
        p.score > p.threshold,
    )
    unlike = cells & (p.like_bots < MIN_LIKENESS) & (p.like_humans < MIN_LIKENESS)
    off_scale = enough & p.off_scale & (detector.needs_cells | unlike | p.positions)
    # By step kinds a tuned bot can fall well short of the threshold, so clearing takes more.
    usual = p.usual if cells else p.threshold.clip(upper=0)
    peak = 0 if cells else np.maximum(p.typical / 2, detector.peak)
    strange = p.novelty > p.novelty_threshold
    alike = like_the_bots(p) if cells else like_the_bots(p) | ((p.score > 0) & ~strange)
    changes = (whole.score > usual) | (whole.novelty > p.novelty_threshold)
    rules = [
        ("undecided", "the steps are not whole map cells: set cell_size", off_scale),
        ("undecided", "too few long steps: is it a log of positions?", enough & p.positions),
        (flag, f"{like}: beyond the threshold", beyond & alike & ~p.slow),
        (flag, f"{like}: an episode", p.has_episode),
        ("undecided", f"the clock is too coarse: needs {MAX_TICK_S} s or less", enough & p.slow),
        ("undecided", f"too little play: needs {MIN_STEPS} steps", (p.score + p.threshold).isna()),
        ("undecided", "the clock is too coarse: calibrate the detector again", p.coarse & p.way),
        ("suspect", STRANGE, strange),
        ("undecided", "unlike both the bots and the humans: learn a detector", unlike),
        ("undecided", "unusual for a human, but unlike the known bots", beyond),
        ("undecided", "unusual for a human, but not beyond the threshold", p.score > usual),
        ("undecided", f"too little play to clear: needs {HUMAN_MIN_S} s", p.brief),
        ("undecided", "usual for a human at first, but not over the whole log", changes),
        ("undecided", STRETCH, p.peak_score > peak),
        ("human", "like the known humans", np.ones(len(p), bool)),
    ]
    first = np.column_stack([holds for _, _, holds in rules]).argmax(axis=1)
    outcomes = pd.DataFrame([rule[:2] for rule in rules], columns=["verdict", "reason"])
    return outcomes.iloc[first].set_axis(p.index)


def judge(
    moves: pd.DataFrame, detector: DetectorLike, rate: Any = None, cell_size: Any = None
) -> tuple[Logs, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """All that `screen` works out: the logs, and tables of the players, windows and episodes."""
    if not isinstance(detector, Detector):
        detector = Detector.bundled() if detector is None else Detector.load(detector)
    limits, scorers, cells = (
        detector.limits(rate),
        detector.scorers(),
        counts_cells(detector.filter),
    )
    ways = limits.index.unique("gaps").tolist()
    moves = in_cells(moves, detector.cell_size if cell_size is None else cell_size)
    logs = Logs(moves, detector.filter, spread=False in ways)  # version 1 took gaps as they came
    whole = logs.players.assign(way=~logs.players.coarse if len(ways) == 2 else ways[0])
    judged_s = np.zeros(len(whole), int)
    for way, seconds in limits.index:
        judged_s[(whole.way == way) & reached(whole.moving_s, seconds)] = seconds
    windows, runs = scan(logs, whole, scorers)
    known = np.take(detector.evidence, runs.way.astype(int))
    episodes = runs[runs.evidence > np.maximum(EPISODE_STEPS * runs.typical, known)]

    p = measure(logs, whole.assign(judged_s=judged_s, stop=logs.stop_after(judged_s)), scorers)
    p = p.join(limits, ["way", "judged_s"]).join(
        windows.groupby("player").agg(peak_score=("score", "max"))
    )
    p["brief"] = judged_s < min(HUMAN_MIN_S, limits.index.unique("seconds").max())
    p["positions"] = logs.positions(detector.long_step, any_unit=not cells)
    p["has_episode"] = p.index.isin(episodes.index)
    whole = measure(logs, whole, scorers, fully=not detector.simulated)
    p = p.join(_verdicts(p, whole, detector)).sort_index()

    # One who was flagged at first sight, and has no episode, gets that look as theirs.
    flagged = p[p.verdict.isin(FLAGGED)]
    episodes = pd.concat(
        [episodes[episodes.index.isin(flagged.index)], flagged[~flagged.has_episode]]
    )
    episodes = episodes.iloc[np.argsort(p.index.get_indexer(episodes.index), kind="stable")]
    episodes["since"], episodes["until"] = logs.time[episodes.start], logs.time[episodes.stop - 1]
    episodes["bot_s"] = logs.clock[episodes.stop - 1] - logs.clock[episodes.start]
    own = episodes.groupby("player")
    p["episodes"] = own.size().reindex(p.index, fill_value=0)
    p["bot_s"] = own.bot_s.sum().reindex(p.index, fill_value=0)
    p["bot_from"], p["gaps_used"] = own.since.min().reindex(p.index), p.way & cells
    p["rate"], p["rests_on"] = rate or detector.rate, detector.rests_on
    return logs, p.round({"moving_s": 1, "bot_s": 1}), windows, episodes


def screen(
    moves: pd.DataFrame,
    detector: DetectorLike = None,
    *,
    rate: float | None = None,
    cell_size: float | None = None,
) -> pd.DataFrame:
    """Say of each player whether they move like the known bots, the known humans, or neither.

    ===============  ==========================================================================
    ``bot``          Beyond the threshold of people whom you gave, and nearer the known bots.
    ``suspect``      Unlike those people, but like no known bot. Or, from the bundled detector,
                     like OpenKore: it knows only *simulated* people, so it never says ``bot``.
    ``human``        Like the known people, in every part of the log.
    ``undecided``    Too little play, a log that cannot be judged, or a case in between.
    ===============  ==========================================================================

    Give people whom you know to `Detector.learn`. docs/screening.md has the rules.

    Parameters
    ----------
    moves
        A moves table of targets clicked, with times in seconds.
    detector
        A `Detector` or the path of a saved one; by default the bundled one.
    rate
        The share of people like the known ones that may be called ``bot``, and as many may be
        ``suspect``. By default the detector's, 0.001 if bundled.
    cell_size
        The units of ``x`` and ``y`` in one map cell; by default what the detector was given. The
        bundled one needs it unless they are whole cells.

    Returns
    -------
    DataFrame
        By player: the ``verdict`` and its ``reason``; the ``moves`` and ``moving_s`` in the log;
        the first ``judged_s`` seconds and the ``steps`` in them; their ``score`` and ``novelty``,
        each with its threshold; ``like_bots`` and ``like_humans``, from 0 to 1; the ``rate`` with
        what it ``rests_on``; the number of ``episodes``, their seconds of moving ``bot_s`` and
        their first time ``bot_from``; the ``peak_score`` anywhere in the log; and for step kinds
        the ``turning`` and ``gaps_used``.

    Examples
    --------
    >>> from playtrace.datasets import server_log
    >>> screen(server_log("tuned-2026/bot05")).verdict.tolist()
    ['suspect']
    """
    report = judge(moves, detector, rate, cell_size)[1][COLUMNS]
    report.attrs = {"cell_size": cell_size}  # for the sheets
    return report


def bot_episodes(
    moves: pd.DataFrame,
    detector: DetectorLike = None,
    *,
    rate: float | None = None,
    cell_size: float | None = None,
) -> pd.DataFrame:
    """When each player that `screen` calls ``bot`` or ``suspect`` played like one.

    Parameters
    ----------
    moves, detector, rate, cell_size
        As for `screen`.

    Returns
    -------
    DataFrame
        A row per episode, in order of player and time: ``player``, its first and last step's time
        ``start`` and ``end`` on the log's own clock, and its ``score``.

    Examples
    --------
    >>> from playtrace.datasets import server_log
    >>> bot_episodes(server_log("tuned-2026/bot05")).columns.tolist()
    ['player', 'start', 'end', 'score']
    """
    episodes = judge(moves, detector, rate, cell_size)[-1][["since", "until", "score"]]
    return episodes.set_axis(["start", "end", "score"], axis=1).reset_index()


def most_suspect_first(report: pd.DataFrame) -> pd.DataFrame:
    """Bots, then suspects, by how long they played so; then the undecided; then the humans.

    Of the undecided, those with a stretch that scores like a bot come first. Pace alone can earn a
    score of step kinds, so the rest go by turning and likeness to the bots, added up. What is left
    goes by the peak score.
    """
    rank = report.verdict.map({"bot": 4, "suspect": 3, "undecided": 1, "human": 0})
    rank += report.reason == STRETCH
    checks = (report.turning + report.like_bots).where(rank == 1)
    keys = [report.peak_score, checks, report.bot_s, rank]
    return report.iloc[np.lexsort([-key.fillna(-np.inf) for key in keys])]
