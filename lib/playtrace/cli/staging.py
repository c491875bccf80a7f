"""Move a run's files into place: all of them or none, and without losing the ones they replace."""

import filecmp
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

#: What ``--format`` adds to a figure or a table, and a later run without it leaves out of date.
_COMPANIONS = {".png": (".pdf", ".svg"), ".csv": (".tex",)}


def files_in(folder: Path) -> list[Path]:
    """The files in `folder` and below, as seen from it."""
    return [file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file()]


def move_in(staged: Mapping[Path, Path], root: Path) -> None:
    """Put each `staged` file at its path from `root`.

    A file that it replaces or puts out of date may have been touched up by hand, so that one moves
    to ``results/out-of-date-TIME/``.
    """
    attic = root / "results" / f"out-of-date-{datetime.now():%Y%m%d-%H%M%S-%f}"
    outgoing = {}
    incoming = {}
    for path, new in staged.items():
        old = root / path
        if old.is_file() and filecmp.cmp(old, new, shallow=False):
            continue
        incoming[new] = old
        companions = {path.with_suffix(ending) for ending in _COMPANIONS.get(path.suffix, ())}
        for each in {path, *(companions - staged.keys())}:
            if (root / each).is_file():
                outgoing[root / each] = attic / each

    with ExitStack() as undo:
        for source, target in (outgoing | incoming).items():
            target.parent.mkdir(parents=True, exist_ok=True)
            undo.callback(shutil.move, shutil.move(source, target), source)
        undo.pop_all()

    for folder in sorted({root / path.parent for path in staged}):
        print(f"Wrote to {folder}", file=sys.stderr)
    if outgoing:
        print(f"{len(outgoing)} file(s) were out of date, and are now in {attic}", file=sys.stderr)
