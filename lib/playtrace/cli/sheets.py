"""Write the sheets of ``playtrace screen --plot`` to a folder, and lose no other file."""

import re
import warnings
from pathlib import Path

import pandas as pd

from playtrace.cli.receipts import add_receipt, may_write
from playtrace.plots.style import use_style
from playtrace.screening.detector import Detector
from playtrace.screening.sheets import sheets
from playtrace.support import workspace
from playtrace.support.aliases import Moves


def save_sheets(
    moves: Moves, report: pd.DataFrame, detector: Detector, folder: Path, job: str
) -> None:
    """Write each sheet as a PNG file, named by its row in the report and by the player.

    They take the place of the sheets that this `job` drew before. Every other file stays.
    """
    use_style()
    earlier = set(folder.glob("[0-9][0-9][0-9]*-*.png"))
    for row, figure in enumerate(sheets(moves, report, detector)):
        name = re.sub(r"[^\w-]+", "_", report.index[row])[-50:]
        path = folder / f"{row + 1:03d}-{name}.png"
        copy = 1
        while not may_write(path, job):
            copy += 1
            path = folder / f"{row + 1:03d}-{name} ({copy}).png"
        with workspace.replacing(path) as scratch:
            figure.savefig(scratch, dpi=110)
        add_receipt(path, job)
        earlier.discard(path)

    outdated = {path for path in earlier if may_write(path, job)}
    for path in outdated:
        path.unlink()
    if others := earlier - outdated:
        warnings.warn(
            f"{folder} also has {len(others):,} sheet(s) that are of other logs, or that someone "
            f"changed, such as {min(others).name}. They were left as they are.",
            stacklevel=2,
        )
