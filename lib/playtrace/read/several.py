"""Folders, patterns and lists to the files and data frames in them, each read by itself."""

import glob
import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from playtrace.parallel import parallel_map
from playtrace.read.errors import NeedsUser
from playtrace.read.logs import Log, Options, read_log

_WORTH_PROCESSES_BYTES = 4 << 20  # less is read before they have started


class _Item(NamedTuple):
    source: Path | pd.DataFrame
    named: bool  # by the user, rather than found in a folder


def _found(path: Path) -> list[Path]:
    """The files that a file, folder or pattern stands for."""
    if path.is_dir():
        parts = list(path.glob("*=*/**/*.parquet"))  # of one partitioned table
        found = [each for each in parts or path.iterdir() if not each.name.startswith(".")]
    elif path.exists():
        found = [path]
    else:
        base = next((folder for folder in path.parents if folder.is_dir()), Path(path.anchor))
        matches = glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True)
        found = [base / match for match in matches]
    if not found:
        cause = "the folder is empty" if path.is_dir() else "no such file or folder"
        raise ValueError(f"{path}: {cause}. Check the path.")
    return sorted(found)


def _items(source: Any) -> list[_Item]:
    if hasattr(source, "read") and not isinstance(source, pd.DataFrame) or source is None:
        raise ValueError(f"Cannot read a {type(source).__name__}: give a path or a data frame.")
    items: dict[object, _Item] = {}  # a file that is reached twice is read once
    for one in [source] if isinstance(source, str | os.PathLike | pd.DataFrame) else source:
        if isinstance(one, pd.DataFrame):
            items[len(items)] = _Item(one, True)
            continue
        for path in _found(given := Path(one).expanduser()):
            if path == given or os.path.realpath(path) not in items:
                items[os.path.realpath(path)] = _Item(path, path == given)
    if not items:
        raise ValueError("Nothing to read: give a file, a folder or a data frame.")
    return list(items.values())


def _read(item: _Item, options: Options) -> Log | str:
    if isinstance(item.source, Path) and item.source.is_dir():
        return f"{item.source}: a folder. Name it too to have it read."
    try:
        return read_log(item.source, options)
    except ValueError as error:
        if item.named or isinstance(error, NeedsUser):
            raise
        return str(error)


def read_each(source: Any, options: Options) -> dict[str, Log | str]:
    """Each file's log, or why it was skipped, by its path from the folder that holds them all."""
    items = _items(source)
    files = {n: item.source for n, item in enumerate(items) if isinstance(item.source, Path)}
    paths = {n: Path(os.path.abspath(path)) for n, path in files.items()}
    common = os.path.commonprefix([path.parent.parts for path in paths.values()])
    names = {n: "/".join(path.parts[len(common) :]) for n, path in paths.items()}
    size = sum(path.stat().st_size for path in paths.values() if path.is_file())
    if parallel := len(items) == len(paths) > 1 and size > _WORTH_PROCESSES_BYTES:
        # The workers may be in another folder.
        items = [_Item(path.absolute(), items[n].named) for n, path in files.items()]
    read = partial(_read, options=options)
    logs = parallel_map(read, items, description="Reading", n_jobs=None if parallel else 1)
    return {names.get(n, f"table {n + 1}"): log for n, log in enumerate(logs)}
