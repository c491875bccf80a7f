"""Bot, human or undecided, with the reason; and when each bot was running."""

import os
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtrace.screening.detector import Detector, warn_if_unlike
from playtrace.screening.logs import Logs, reached
from playtrace.screening.scoring import MIN_LIKENESS, MIN_STEPS, Scorer

MIN_EVIDENCE = 50  #: for an episode, however little the known humans gathered
HUMAN_MIN_STEPS, HUMAN_MIN_S = 100, 120  #: clearing a player takes more play than catching one
HUMAN_MIN_UNBROKEN = 0.6  #: the share of moves that must be steps, to be cleared
MAX_TICK_S = 1  #: on a coarser clock, moving time cannot be told

COLUMNS = ["verdict", "reason", "moves", "moving_s", "judged_s", "steps", "score", "threshold"]
COLUMNS += ["like_bots", "like_humans", "rate", "rests_on"]
COLUMNS += ["episodes", "bot_s", "bot_from", "peak_score", "turning", "gaps_used"]
STRETCH = "usual for a human, but for a stretch that scores like a bot"

DetectorLike = Detector | str | os.PathLike[str] | None


def _verdicts(p: pd.DataFrame) -> pd.DataFrame:
    """The first reason that holds for each player decides."""
    beyond, scored, enough = p.score > p.threshold, p.score.notna(), p.all_steps >= MIN_STEPS
    like_bots, like_humans = p.like_bots >= MIN_LIKENESS, p.like_humans >= MIN_LIKENESS
    turns_like_bots = p.turning > -1 / np.sqrt(p.steps)  # zero, less about one standard error
    caught, unlike = beyond & like_bots & turns_like_bots, scored & ~like_bots & ~like_humans
    off_scale = enough & p.off_scale & (p.needs_cells | unlike | p.positions)
    misread = p.coarse & p.gaps_used & (~like_humans | p.positions | (p.peak_score > 0))
    bot = {
        "like the recorded bots, and beyond the threshold": caught & ~p.slow,
        "an episode like the recorded bots": p.has_episode,
    }
    undecided = {
        "the scale is not map cells: set cell_size to the units in one cell": off_scale,
        f"the clock is too coarse: needs a tick of {MAX_TICK_S} s or less": enough & p.slow,
        f"too little play: needs {MIN_STEPS} steps in a calibrated length": ~scored,
        "the clock is too coarse for this detector: calibrate it again": misread,
        "very long steps: if the scale is not map cells, set cell_size": unlike & p.huge,
        "unlike both the bots and the humans": unlike,
        "too few long steps: is this a log of positions rather than of clicks?": p.positions,
        "unusual for a human, but unlike the recorded bots": beyond & ~like_bots,
        "unusual for a human, but does not turn like the recorded bots": beyond,
        "unusual for a human, but not beyond the threshold": (p.score > p.usual) | ~like_humans,
        f"too little play to clear: needs {HUMAN_MIN_STEPS} steps and {HUMAN_MIN_S} s": (
            (p.all_steps < HUMAN_MIN_STEPS) | (p.judged_s < HUMAN_MIN_S)
        ),
        "too many repeats or teleports to clear": p.all_steps < HUMAN_MIN_UNBROKEN * p.moves,
        "usual for a human at first, but not over the whole log": p.all_score > p.usual,
        STRETCH: p.peak_score > 0,
    }
    holds = [rule & ~off_scale & ~p.positions for rule in bot.values()]
    first = np.column_stack([*holds, *undecided.values(), np.ones(len(p), bool)]).argmax(axis=1)
    outcomes = {
        "verdict": ["bot"] * len(bot) + ["undecided"] * len(undecided) + ["human"],
        "reason": [*bot, *undecided, "like the known humans"],
    }
    return pd.DataFrame(outcomes).iloc[first].set_axis(p.index)


class Judgement(NamedTuple):
    """All that `screen` works out."""

    logs: Logs
    players: pd.DataFrame  #: the report's columns, and the `stop` of each one's first look
    episodes: pd.DataFrame  #: by player: each one's `start` and `stop`, `score` and `evidence`


def _look(
    logs: Logs, players: pd.DataFrame, detector: Detector, rate: float, gaps: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The facts on some players, all judged with their `gaps` or all without; and episodes."""
    scorer, known = Scorer(detector.profiles, gaps), detector.supported(rate)[gaps]
    judged_s = pd.Series(0, logs.players.index)
    for seconds in sorted(known):
        judged_s[reached(logs.players.moving_s, seconds)] = seconds
    stop = logs.stop_after(judged_s).where(judged_s > 0, logs.players.start)
    first = players.assign(judged_s=judged_s, stop=stop)
    whole, (peaks, stretches) = scorer.measure(logs, players), scorer.scan(logs, players)
    episodes = stretches[stretches.evidence > max(MIN_EVIDENCE, detector.evidence[gaps])]
    facts = pd.concat([first, scorer.measure(logs, first)], axis=1).assign(
        threshold=first.judged_s.map({s: c.threshold(rate) for s, c in known.items()}),
        usual=first.judged_s.map({s: c.usual for s, c in known.items()}),
        positions=whole.positions,
        all_steps=whole.steps,
        all_score=whole.score,
        peak_score=peaks,
        has_episode=players.index.isin(episodes.index),
        slow=(players.tick_s > MAX_TICK_S) & (not gaps),
        gaps_used=gaps,
    )
    return facts, episodes


def judge(
    moves: pd.DataFrame, detector: DetectorLike, rate: float | None, cell_size: float | None
) -> Judgement:
    """`screen`, with the stretches behind its verdicts."""
    if not isinstance(detector, Detector):
        detector = Detector.bundled() if detector is None else Detector.load(detector)
    rate = detector.rate if rate is None else rate
    ways = list(detector.supported(rate))
    logs = Logs.of(moves, cell_size, spread=False in ways)  # version 1 took gaps as they came
    gaps = ~logs.players.coarse if len(ways) == 2 else pd.Series(ways[0], logs.players.index)
    used = gaps.unique().tolist() or ways[:1]
    looks = [_look(logs, logs.players[gaps == way], detector, rate, way) for way in used]
    players, episodes = (pd.concat(parts) for parts in zip(*looks, strict=True))
    players = players.reindex(logs.players.index).assign(needs_cells=detector.needs_cells)
    players = pd.concat([_verdicts(players), players], axis=1)

    # A bot that was caught at first sight, with too little play for an episode, gets that look.
    bots = players[players.verdict == "bot"]
    brief = bots[~bots.has_episode].reindex(columns=episodes.columns)
    episodes = pd.concat([episodes[episodes.index.isin(bots.index)], brief])
    episodes = episodes.iloc[np.argsort(players.index.get_indexer(episodes.index), kind="stable")]
    episodes = episodes.assign(
        since=logs.time[episodes.start],
        until=logs.time[episodes.stop - 1],
        moving_s=logs.clock[episodes.stop - 1] - logs.clock[episodes.start],
    )
    own = episodes.groupby("player")
    players = players.assign(
        moving_s=players.moving_s.round(1),
        rate=rate,
        rests_on=detector.rests_on,
        episodes=own.size().reindex(players.index, fill_value=0),
        bot_s=own.moving_s.sum().reindex(players.index, fill_value=0).round(1),
        bot_from=own.since.min().reindex(players.index),
    )
    return Judgement(logs, players, episodes)


def screen(
    moves: pd.DataFrame,
    detector: DetectorLike = None,
    *,
    rate: float | None = None,
    cell_size: float | None = None,
) -> pd.DataFrame:
    """Say of each player whether they move like a recorded bot, like a human, or neither.

    A player is a ``bot`` by their first minutes of moving, or by an episode anywhere in the log,
    and ``human`` only if no part of it scores like a bot. The false-positive rate is per player,
    for humans like those that the detector was calibrated on. **Out of the box they are
    simulated, which guarantees nothing about real people**: give people whom you know to
    `Detector.learn`. docs/screening.md has the rules.

    Parameters
    ----------
    moves
        A moves table of targets clicked, with times in seconds. A player whose clock ticks in
        0.1 s to 1 s is scored without their gaps.
    detector
        A `Detector` or the path of a saved one; by default the bundled one.
    rate
        The share of humans that may be called bots; by default the detector's, 0.001 if bundled.
    cell_size
        The units of ``x`` and ``y`` in one map cell, if they are not whole cells.

    Returns
    -------
    DataFrame
        By player: the ``verdict`` (``bot``, ``human`` or ``undecided``) and its ``reason``; the
        ``moves`` and ``moving_s`` in the log; the first ``judged_s`` seconds and the ``steps`` in
        them; their ``score`` and its ``threshold``; ``like_bots`` and ``like_humans``, from 0 to
        1; the ``rate`` with what it ``rests_on``; the number of ``episodes``, their seconds of
        moving ``bot_s`` and their first time ``bot_from``; the ``peak_score`` anywhere in the
        log; the judged steps' ``turning``; and ``gaps_used``.

    Examples
    --------
    >>> from playtrace.datasets import server_log
    >>> screen(server_log("tuned-2026/bot05")).verdict.tolist()
    ['bot']
    """
    players = judge(moves, detector, rate, cell_size).players
    report = players[COLUMNS]
    if (report.verdict == "undecided").mean() > 0.5:
        warn_if_unlike(players, players.usual, "they are undecided")
    report.attrs = {"cell_size": cell_size}  # for the sheets
    return report


def bot_episodes(
    moves: pd.DataFrame,
    detector: DetectorLike = None,
    *,
    rate: float | None = None,
    cell_size: float | None = None,
) -> pd.DataFrame:
    """When each player that `screen` calls a bot was botting.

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
    episodes = judge(moves, detector, rate, cell_size).episodes[["since", "until", "score"]]
    return episodes.set_axis(["start", "end", "score"], axis=1).reset_index()


def most_suspect_first(report: pd.DataFrame) -> pd.DataFrame:
    """Bots by how long they botted; then the undecided; then the humans, by their peak score.

    Pace alone can earn a score, so the undecided go by the two checks that it cannot pass: turning
    and likeness to the bots, added up. Those with a stretch that scores like a bot come first.
    """
    rank = report.verdict.map({"bot": 3, "undecided": 1, "human": 0}) + (report.reason == STRETCH)
    checks = (report.turning + report.like_bots).where(rank == 1)
    keys = [report.peak_score, checks, report.bot_s, rank]
    return report.iloc[np.lexsort([-key.fillna(-np.inf) for key in keys])]
