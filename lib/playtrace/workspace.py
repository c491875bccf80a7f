"""Where notebooks, data and figures live, and how files get there whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def bundle() -> Path:
    """The folder with the shipped ``notebooks/`` and ``data/``: in the wheel, or the checkout."""
    return PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def root() -> Path:
    """The nearest folder, from here upwards, with ``notebooks/`` and ``data/``; else this one."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "notebooks").is_dir() and (folder / "data").is_dir():
            return folder
    return here


def recordings() -> Path:
    """The recorded bots: the copy beside the notebooks if there is one, else the shipped one."""
    local = root() / "data" / "recordings"
    return local if (local / "openkore-2008").is_dir() else bundle() / "data" / "recordings"


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
        scratch = Path(folder, target.name)
        yield scratch
        scratch.replace(target)
