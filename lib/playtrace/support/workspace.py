"""Where notebooks, data and figures live, and how files get there whole."""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def bundle() -> Path:
    """The folder with the shipped ``notebooks/`` and ``data/``: in the wheel, or the checkout."""
    in_wheel = PACKAGE / "bundle"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parents[1]


def root() -> Path:
    """The nearest folder, from here upwards, with ``notebooks/`` and ``data/``; else this one."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "notebooks").is_dir() and (folder / "data").is_dir():
            return folder
    return here


def find(path: str) -> Path:
    """A file of the notebooks or the data: the one under `root`, or else the shipped one."""
    own = root() / path
    return own if own.exists() else bundle() / path


def recordings() -> Path:
    """The folder of the recorded bots."""
    return find("data/recordings/openkore-2008").parent


@contextmanager
def aside(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`. Unlike tempfile's, it leaves its files ordinary rights.

    SIGTERM would end the process on the spot, so while the folder exists it raises `SystemExit`.
    """
    scratch = folder / f".writing-{secrets.token_hex(6)}"
    with ExitStack() as afterwards:
        unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        if unhandled and threading.current_thread() is threading.main_thread():
            afterwards.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        afterwards.callback(shutil.rmtree, scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            yield scratch
        except PermissionError as error:  # as Windows answers for a file that is open in Excel
            error.strerror = f"{error.strerror}. Close the file if it is open, or check its rights"
            raise


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error.

    The file keeps its mode.
    """
    with aside(Path(path).parent) as folder:
        scratch = folder / Path(path).name
        yield scratch
        if Path(path).exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a file as UTF-8, whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
