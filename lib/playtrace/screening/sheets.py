"""Put together the evidence sheets of a report."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from playtrace.plots.evidence import Evidence, evidence_sheet
from playtrace.screening.detector import Detector
from playtrace.screening.verdicts import STRANGE, STRETCH, judge


def evidence(moves: pd.DataFrame, detector: Detector, **options: float | None) -> Evidence:
    """The stretch that one player's verdict rests on, and what each kind of step in it weighs."""
    logs, players, windows, episodes = judge(moves, detector, **options)
    player, strange = players.iloc[0], players.reason.item() == STRANGE
    name, stretch = "The whole log", logs.players
    if len(episodes):
        name, stretch = "The strongest episode", episodes.sort_values("evidence")[-1:]
    elif player.reason == STRETCH:
        name, stretch = "The stretch that scores highest", windows.nlargest(1, "score")
    moves, parts, scorer = logs.moves, pd.Series(dtype=float), detector.scorers()[player.way]
    if len(time := logs.time[stretch.start.item() : stretch.stop.item()]):
        moves = moves[moves.time.between(time[0], time[-1])]
        parts = scorer.explain(logs.counts(stretch, scorer.columns).to_numpy(), novelty=strange)
    parts.name = "distance from the humans" if strange else "score"
    along = windows.score.set_axis(logs.time[(windows.start + windows.stop) // 2])
    return Evidence(name, moves, parts, along, episodes[["since", "until"]].to_numpy())


def sheets(
    moves: pd.DataFrame, report: pd.DataFrame, detector: Detector, data: str = "your own logs"
) -> Iterator[Figure]:
    """A sheet for each player of the `report` that `screen` gave for these `moves`."""
    logs = moves.groupby("player", observed=True)
    for player, row in report.iterrows():
        log, cell_size = logs.get_group(player), report.attrs.get("cell_size")
        found = evidence(log, detector, rate=row.rate, cell_size=cell_size)
        yield evidence_sheet(row, found, detector.prototypes, data)
