"""Keep each run in a new folder. Nothing is ever replaced or deleted, so nothing can be lost."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from playtrace.results import write_csv
from playtrace.support.aliases import FilePath


def save_run(outputs: Mapping[str, pd.DataFrame | Figure], parent: FilePath) -> Path:
    """Write tables and figures under their file names, and return the folder that holds them.

    The folder is ``own-logs-001`` in `parent`, or has the number after the highest that is there.
    """
    parent = Path(parent).expanduser()
    numbers = [path.name.removeprefix("own-logs-") for path in parent.glob("own-logs-*")]
    last = max(map(int, filter(str.isdecimal, numbers)), default=0)
    folder = parent / f"own-logs-{last + 1:03}"
    folder.mkdir(parents=True)
    for name, output in outputs.items():
        if isinstance(output, Figure):
            output.savefig(folder / name)
        else:
            write_csv(output, folder / name)
    return folder
