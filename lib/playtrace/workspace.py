"""Where notebooks, data and figures live, and how files get there whole."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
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
def aside(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`. Unlike tempfile's, it leaves its files ordinary rights."""
    (scratch := folder / f".writing-{secrets.token_hex(6)}").mkdir(parents=True)
    try:
        yield scratch
    except PermissionError as error:  # as Windows answers for a file that is open in Excel
        file = error.filename2 if str(error.filename).startswith(str(scratch)) else error.filename
        remedy = "Close the file if it is open, or check its rights"
        raise PermissionError(error.errno, f"{error.strerror}. {remedy}", file) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    with aside(Path(path).parent) as folder:
        yield folder / Path(path).name
        (folder / Path(path).name).replace(path)


def move_in(moves: Mapping[Path, Path | None], scratch: Path) -> None:
    """Replace each path by its file, or remove it for None: all of them, or after an error none."""
    with ExitStack() as undo:
        for number, (target, source) in enumerate(moves.items()):
            if target.is_file():
                undo.callback(shutil.move, shutil.copy2(target, scratch / str(number)), target)
                target.unlink()
            if source is not None:
                target.parent.mkdir(parents=True, exist_ok=True)
                undo.callback(target.unlink, missing_ok=True)
                shutil.move(source, target)
        undo.pop_all()
