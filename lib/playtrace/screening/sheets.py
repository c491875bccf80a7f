"""Put together the evidence sheets of a report."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from playtrace.movement.angles import angle_counts, angle_histograms
from playtrace.plots.evidence import Evidence, evidence_sheet
from playtrace.screening.detector import Detector
from playtrace.screening.scoring import ProfileScorer
from playtrace.screening.verdicts import STRANGE, STRETCH, judge
from playtrace.support.aliases import Moves


def evidence(
    moves: Moves, detector: Detector, rate: float | None = None, cell_size: float | None = None
) -> Evidence:
    """The stretch that one player's verdict rests on, and what each kind of step in it weighs."""
    timeline, players, windows, episodes = judge(moves, detector, rate, cell_size)
    player = players.iloc[0]
    if len(episodes):
        name, stretch = "The strongest episode", episodes.sort_values("evidence")[-1:]
    elif player.reason == STRETCH:
        name, stretch = "The stretch that scores highest", windows.nlargest(1, "score")
    else:
        name, stretch = "The whole log", timeline.players

    moves = timeline.moves
    scorer = detector.scorers()[player.scorer]
    counts = pd.DataFrame()
    times = timeline.time[stretch.start.item() : stretch.stop.item()]
    if len(times):
        moves = moves[moves.time.between(times[0], times[-1])]
        counts = timeline.counts(stretch, scorer.kinds)

    if len(counts) and isinstance(scorer, ProfileScorer):
        shares = scorer.explain(counts.to_numpy())
        to_bot = shares.pop("to_bot")
        parts = shares.pop("to_human").rename("distance from the humans")
        if player.reason != STRANGE:
            parts = (parts - to_bot).rename("score")
    else:  # no profile was compared, so there are only the player's own angles to show
        shares = angle_histograms(angle_counts(moves)).iloc[0].to_frame("player")
        parts = pd.Series(dtype=float, name="score")
    along = windows.score.set_axis(timeline.time[(windows.start + windows.stop) // 2])
    return Evidence(name, moves, shares, parts, along, episodes[["since", "until"]].to_numpy())


def sheets(
    moves: Moves, report: pd.DataFrame, detector: Detector, data: str = "your own logs"
) -> Iterator[Figure]:
    """A sheet for each player of the `report` that `screen` gave for these `moves`."""
    logs = moves.groupby("player", observed=True)
    for player, row in report.iterrows():
        found = evidence(logs.get_group(player), detector, row.rate, report.attrs.get("cell_size"))
        yield evidence_sheet(row, found, data)
