"""Put together the evidence sheets of a report, and write them to a folder."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from playtrace import workspace
from playtrace.movement.angles import angle_counts, angle_histograms
from playtrace.plots.evidence import evidence_sheet
from playtrace.screening.detector import Detector
from playtrace.screening.verdicts import evidence


def sheets(
    moves: pd.DataFrame, report: pd.DataFrame, detector: Detector, data: str = "your own logs"
) -> Iterator[Figure]:
    """A sheet for each player of the `report` that `screen` gave for these `moves`."""
    weights, histograms = evidence(moves, report, detector), angle_histograms(angle_counts(moves))
    paths = moves.groupby("player", observed=True)
    for player, row in report.iterrows():
        path, shares = paths.get_group(player), histograms.loc[player]
        yield evidence_sheet(path, row, shares, detector.prototypes, weights.loc[player], data)


def save_sheets(
    moves: pd.DataFrame, report: pd.DataFrame, detector: Detector, folder: Path
) -> None:
    """Write each sheet as a PNG file, named by its row in the report and by the player."""
    for number, figure in enumerate(sheets(moves, report, detector), 1):
        name = re.sub(r"[^\w-]+", "_", str(report.index[number - 1]))[-50:]
        with workspace.replacing(folder / f"{number:03d}-{name}.png") as scratch:
            figure.savefig(scratch, dpi=110)
