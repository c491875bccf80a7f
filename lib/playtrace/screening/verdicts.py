"""From what a detector measures of each player to a verdict, its reason and its episodes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtrace.screening.cells import MAX_TICK_S, counts_cells, in_cells
from playtrace.screening.detector import Detector
from playtrace.screening.stretches import MIN_LIKENESS, like_the_bots, measure, scan
from playtrace.screening.timeline import MIN_STEPS, Timeline, reached
from playtrace.support.aliases import FilePath, Moves

FLAGGED = ("bot", "suspect")
EPISODE_STEPS = 100  #: an episode has the evidence of so many steps of a typical known bot
HUMAN_MIN_S = 60  #: clearing a player takes more play than flagging one

COLUMNS = [
    "verdict",
    "reason",
    "moves",
    "moving_s",
    "judged_s",
    "steps",
    "score",
    "threshold",
    "like_bots",
    "like_humans",
    "rate",
    "rests_on",
    "episodes",
    "bot_s",
    "bot_from",
    "peak_score",
    "turning",
    "gaps_used",
    "novelty",
    "novelty_threshold",
]
STRANGE = "unlike the known humans, but like no known bot"
STRETCH = "usual for a human, but for a stretch that scores like a bot"


class Findings(NamedTuple):
    """All that `screen` works out. The tables are indexed by player."""

    timeline: Timeline
    players: pd.DataFrame
    windows: pd.DataFrame
    episodes: pd.DataFrame


def _verdicts(look: pd.DataFrame, whole: pd.DataFrame, detector: Detector) -> pd.DataFrame:
    """From each player's first `look` and `whole` log. The first reason that holds decides."""
    if detector.simulated:
        flag, like = "suspect", "like OpenKore, judged against simulated people only"
    else:
        flag, like = "bot", "like the known bots"
    has_score = whole.score.notna()
    beyond = look.score > look.threshold
    strange = look.novelty > look.novelty_threshold
    botlike = like_the_bots(look)

    if counts_cells(detector.filter):
        unlike_both = (look.like_bots < MIN_LIKENESS) & (look.like_humans < MIN_LIKENESS)
        # By step kinds a tuned bot can fall well short of the threshold, so clearing takes more.
        usual_score = look.usual
        usual_peak = 0
    else:
        botlike |= (look.score > 0) & ~strange
        unlike_both = np.zeros(len(look), bool)
        usual_score = look.score_to_clear.clip(upper=0)
        usual_peak = np.maximum(look.typical / 2, detector.peak)
    unusual_at_first, unusual_in_all = (
        (seen.score > usual_score) | (seen.novelty > look.novelty_to_clear)
        for seen in (look, whole)
    )

    positions = has_score & look.like_positions
    off_scale = has_score & look.off_scale & (detector.needs_cells | unlike_both | positions)
    too_coarse = has_score & look.too_coarse
    gaps_are_wrong = look.coarse & look.scorer  # it has no thresholds without gaps
    unjudged = (look.score + look.threshold).isna()
    rules = [
        ("undecided", "the steps are not whole map cells: set cell_size", off_scale),
        ("undecided", "too few long steps: is it a log of positions?", positions),
        (flag, f"{like}: beyond the threshold", beyond & botlike & ~too_coarse),
        (flag, f"{like}: an episode", look.has_episode),
        ("undecided", f"the clock is too coarse: needs {MAX_TICK_S} s or less", too_coarse),
        ("undecided", f"too little play: needs {MIN_STEPS} steps", unjudged),
        ("undecided", "the clock is too coarse: calibrate the detector again", gaps_are_wrong),
        ("suspect", STRANGE, strange),
        ("undecided", "unlike both the bots and the humans: learn a detector", unlike_both),
        ("undecided", "unusual for a human, but unlike the known bots", beyond),
        ("undecided", "unusual for a human, but not beyond the threshold", unusual_at_first),
        ("undecided", f"too little play to clear: needs {HUMAN_MIN_S} s", look.is_brief),
        ("undecided", "usual for a human at first, but not over the whole log", unusual_in_all),
        ("undecided", STRETCH, look.peak_score > usual_peak),
        ("human", "like the known humans", np.ones(len(look), bool)),
    ]
    verdicts, reasons, conditions = zip(*rules, strict=True)
    outcomes = pd.DataFrame({"verdict": verdicts, "reason": reasons})
    return outcomes.iloc[np.argmax(conditions, axis=0)].set_axis(look.index)


def _episodes(timeline: Timeline, players: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """The flagged players' `runs`, with their times. One who has none gets their first look."""
    flagged = players[players.verdict.isin(FLAGGED)]
    episodes = pd.concat([runs[runs.index.isin(flagged.index)], flagged[~flagged.has_episode]])
    first, last = episodes.start, episodes.stop - 1
    episodes["since"] = timeline.time[first]
    episodes["until"] = timeline.time[last]
    episodes["bot_s"] = timeline.moving_s[last] - timeline.moving_s[first]
    return episodes.sort_index(kind="stable")


def judge(
    moves: Moves,
    detector: Detector | FilePath | None,
    rate: float | None = None,
    cell_size: float | None = None,
) -> Findings:
    """Take each player's first look, search their whole log, and give the verdicts."""
    if not isinstance(detector, Detector):
        detector = Detector.bundled() if detector is None else Detector.load(detector)
    limits = detector.limits(rate)
    scorers = detector.scorers()
    by_cells = counts_cells(detector.filter)

    # Gaps count wherever the clock allows, if the detector has thresholds both with and without.
    # One of version 1 has none without, and takes the gaps as they come.
    calibrated = limits.index.unique("gaps").tolist()
    moves = in_cells(moves, detector.cell_size if cell_size is None else cell_size)
    timeline = Timeline(moves, detector.filter, estimate_gaps=False in calibrated)
    with_gaps = ~timeline.players.coarse if len(calibrated) == 2 else calibrated[0]
    logs = timeline.players.assign(scorer=with_gaps)

    windows, runs = scan(timeline, logs[logs.stop - logs.start >= MIN_STEPS], scorers)
    most_of_a_human = np.take(detector.evidence, runs.scorer.astype(int))
    runs = runs[runs.evidence > np.maximum(EPISODE_STEPS * runs.typical, most_of_a_human)]

    # A player's row holds their first look: the longest length with a threshold that they reached.
    judged_s = np.zeros(len(logs), int)
    for gaps, seconds in limits.index:
        judged_s[(logs.scorer == gaps) & reached(logs.moving_s, seconds)] = seconds
    players = logs.assign(
        stop=timeline.stop_after(judged_s),
        judged_s=judged_s,
        is_brief=judged_s < min(HUMAN_MIN_S, limits.index.unique("seconds").max()),
        like_positions=timeline.like_positions(detector.long_step, any_unit=not by_cells),
        has_episode=logs.index.isin(runs.index),
    )
    players = measure(timeline, players, scorers).join(limits, ["scorer", "judged_s"])
    players["peak_score"] = windows.score.groupby("player").max().reindex(players.index)
    whole = measure(timeline, logs, scorers, fully=not detector.simulated)
    players = players.join(_verdicts(players, whole, detector)).sort_index()

    episodes = _episodes(timeline, players, runs)
    by_player = episodes.groupby("player")
    players = players.assign(
        episodes=by_player.size().reindex(players.index, fill_value=0),
        bot_s=by_player.bot_s.sum().reindex(players.index, fill_value=0),
        bot_from=by_player.since.min().reindex(players.index),
        gaps_used=players.scorer & by_cells,
        rate=rate or detector.rate,
        rests_on=detector.rests_on,
    )
    return Findings(timeline, players.round({"moving_s": 1, "bot_s": 1}), windows, episodes)


def screen(
    moves: Moves,
    detector: Detector | FilePath | None = None,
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
    report = judge(moves, detector, rate, cell_size).players[COLUMNS]
    report.attrs = {"cell_size": cell_size}  # for the sheets
    return report


def bot_episodes(
    moves: Moves,
    detector: Detector | FilePath | None = None,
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
    episodes = judge(moves, detector, rate, cell_size).episodes[["since", "until", "score"]]
    return episodes.set_axis(["start", "end", "score"], axis=1).reset_index()


def most_suspect_first(report: pd.DataFrame) -> pd.DataFrame:
    """Bots, then suspects, by how long they played so; then the undecided; then the humans.

    Of the undecided, those with a stretch that scores like a bot come first. Pace alone can earn a
    score of step kinds, so the rest go by turning and likeness to the bots, added up. What is left
    goes by the peak score.
    """
    rank = report.verdict.map({"bot": 4, "suspect": 3, "undecided": 1, "human": 0})
    rank += report.reason == STRETCH
    likeness = (report.turning + report.like_bots).where(rank == 1)
    weakest_key_first = [report.peak_score, likeness, report.bot_s, rank]
    return report.iloc[np.lexsort([-key.fillna(-np.inf) for key in weakest_key_first])]
