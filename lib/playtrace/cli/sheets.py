"""Write the sheets of ``playtrace screen --plot`` to a folder, and lose no file of the user's."""

import re
import warnings
from pathlib import Path
from typing import Any

from PIL import Image

from playtrace.plots.style import use_style
from playtrace.screening.sheets import sheets
from playtrace.support import workspace


def _is_sheet(path: Path) -> bool:
    """Whether we wrote the file under this very name: a user's copy of a sheet is theirs."""
    try:
        with Image.open(path) as image:
            return image.info.get("Title") == f"playtrace sheet {path.name}"
    except OSError:
        return False


def save_sheets(moves: Any, report: Any, detector: Any, folder: Path) -> None:
    """Write each sheet as a PNG file, named by its row in the report and by the player.

    The sheets of an earlier run are removed from the `folder`, and every other file stays.
    """
    use_style()
    earlier = set(folder.glob("[0-9][0-9][0-9]*-*.png"))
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
