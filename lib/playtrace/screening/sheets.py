"""Put together the evidence sheets of a report, and write them to a folder."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from playtrace import workspace
from playtrace.movement.angles import angle_counts, angle_histograms
from playtrace.movement.features import STEP_KINDS
from playtrace.plots.evidence import Evidence, evidence_sheet
from playtrace.screening.detector import Detector
from playtrace.screening.logs import in_cells
from playtrace.screening.scoring import WINDOW_STEPS, Scorer
from playtrace.screening.verdicts import STRETCH, judge


def evidence(moves: pd.DataFrame, detector: Detector, rate: float | None = None) -> Evidence:
    """The stretch that one player's verdict rests on, and what its steps add to its score."""
    logs, players, episodes = judge(moves, detector, rate, None)
    player = players.iloc[0]
    scorer = Scorer(detector.profiles, player.gaps_used)
    along = pd.DataFrame(scorer.along(logs.kind).T, logs.time, ["score", "turning"])
    name, start, stop = f"The first {player.judged_s} s of moving", 0, player.stop
    if player.verdict == "bot" and player.has_episode:
        strongest = episodes.iloc[episodes.evidence.argmax()]
        name, start, stop = "The strongest episode", int(strongest.start), int(strongest.stop)
    elif player.reason == STRETCH:
        start = max(along.score.argmax() - WINDOW_STEPS // 2 + 1, 0)
        name, stop = "The stretch that scores highest", start + WINDOW_STEPS
    elif not stop or player.all_score > player.usual >= player.score:
        name, stop = "The whole log", len(logs.kind)
    if stop:
        moves = moves[moves.time.between(logs.time[start], logs.time[stop - 1])]
    shares = np.bincount(logs.kind[start:stop], minlength=len(STEP_KINDS)) / max(stop - start, 1)
    weights = pd.Series(shares * scorer.weights[(scorer.weights @ shares).argmin()], STEP_KINDS)
    if not player.gaps_used:
        weights = weights.groupby(["step", "turn"]).sum()
    histogram = angle_histograms(angle_counts(moves)).iloc[0]
    spans = episodes[["since", "until"]].to_numpy()
    return Evidence(
        name, moves.sort_values("time", kind="stable"), histogram, weights, along, spans
    )


def sheets(
    moves: pd.DataFrame, report: pd.DataFrame, detector: Detector, data: str = "your own logs"
) -> Iterator[Figure]:
    """A sheet for each player of the `report` that `screen` gave for these `moves`."""
    logs = moves.groupby("player", observed=True)
    for player, row in report.iterrows():
        log = in_cells(logs.get_group(player), report.attrs.get("cell_size"))
        yield evidence_sheet(row, evidence(log, detector, row.rate), detector.prototypes, data)


def _is_sheet(path: Path) -> bool:
    """Whether we wrote the file under this very name: a user's copy of a sheet is theirs."""
    try:
        with Image.open(path) as image:
            return image.info.get("Title") == f"playtrace sheet {path.name}"
    except OSError:
        return False


def save_sheets(
    moves: pd.DataFrame, report: pd.DataFrame, detector: Detector, folder: str | os.PathLike[str]
) -> None:
    """Write each sheet as a PNG file, named by its row in the report and by the player.

    The sheets of an earlier run are removed from the `folder`, and every other file stays.
    """
    earlier = set(Path(folder).glob("[0-9][0-9][0-9]*-*.png"))
    for number, figure in enumerate(sheets(moves, report, detector), 1):
        name = re.sub(r"[^\w-]+", "_", str(report.index[number - 1]))[-50:]
        while (path := Path(folder, f"{number:03d}-{name}.png")).exists() and not _is_sheet(path):
            name += "_"  # the user has a file of that name
        earlier.discard(path)
        with workspace.replacing(path) as scratch:
            figure.savefig(scratch, dpi=110, metadata={"Title": f"playtrace sheet {path.name}"})
    for path in filter(_is_sheet, earlier):
        path.unlink()
    if left := sorted(path.name for path in earlier if path.exists()):
        message = f"{folder} has {len(left):,} older file(s) named like sheets, such as {left[0]}."
        warnings.warn(f"{message} They are not from this run, and were left.", stacklevel=2)
