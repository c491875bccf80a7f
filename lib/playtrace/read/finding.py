"""Folders, patterns and lists to the files and data frames in them, each read by itself."""

import glob
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from playtrace.parallel import parallel_map
from playtrace.read import captures, replays
from playtrace.read.errors import NeedsUser, NoColumn
from playtrace.read.files import opened
from playtrace.read.logs import Log
from playtrace.read.options import Options
from playtrace.read.pcap import is_capture
from playtrace.support.aliases import FilePath

Source: TypeAlias = FilePath | pd.DataFrame | Iterable[FilePath | pd.DataFrame]

_WORTH_PROCESSES_BYTES = 4 << 20  # less is read before they have started


class _Item(NamedTuple):
    source: Path | pd.DataFrame
    named: bool = True  # by the user, rather than found in a folder
    folders: str = ""  # from what the user named down to the file


def _found(path: Path) -> Iterator[_Item]:
    """The files that a folder or a pattern stands for."""
    if path.is_dir():
        base = path
        partitions = list(path.glob("*=*/**/*.parquet"))
        files = [file for file in partitions or path.iterdir() if not file.name.startswith(".")]
    else:
        base = next(filter(Path.is_dir, path.parents), Path(path.anchor))
        matches = glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True)
        files = [base / match for match in matches]
    if not files:
        cause = "the folder is empty" if base == path else "no such file or folder"
        raise ValueError(f"{path}: {cause}. Check the path.")
    for file in sorted(files):
        # A folder of Parquet files may itself be one partition of a table.
        top = base.parent if base == path and file.suffix == ".parquet" else base
        yield _Item(file, False, file.parent.relative_to(top).as_posix())


def _items(source: Source) -> dict[str, _Item]:
    """What there is to read, by real path, so that a file that is reached twice is read once."""
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        source = [source]
    if source is None or hasattr(source, "read"):
        raise ValueError(f"Cannot read a {type(source).__name__}: give a path or a data frame.")
    items: dict[str, _Item] = {}
    for one in source:
        if isinstance(one, pd.DataFrame):
            items[f"table {len(items) + 1}"] = _Item(one)
        elif (path := Path(one).expanduser()).is_file():
            items[os.path.realpath(path)] = _Item(path)
        else:
            for item in _found(path):
                items.setdefault(os.path.realpath(item.source), item)
    if not items:
        raise ValueError("Nothing to read: give a file, a folder or a data frame.")
    return items


def _read(item: _Item, options: Options) -> Log:
    source = item.source
    if isinstance(source, pd.DataFrame):
        from playtrace.read.tables.tidy import read_frame

        return read_frame(source, options)
    if source.is_dir():
        raise ValueError(f"{source}: a folder. Name it too to have it read.")
    with opened(source) as file:
        if is_capture(file.head):
            return captures.as_log(file, options)
        if file.head.startswith(replays.MAGIC):
            return replays.as_log(file, options.kind)
        from playtrace.read.tables.tidy import read_file

        return read_file(file, item.folders, options)


def _read_or_skip(item: _Item, options: Options) -> Log | ValueError:
    try:
        return _read(item, options)
    except ValueError as error:
        is_in_doubt = isinstance(error, NeedsUser) and not isinstance(error, NoColumn)
        if item.named or is_in_doubt:
            raise
        return error


def read_each(source: Source, options: Options) -> dict[str, Log | ValueError]:
    """Each file's log, or why it was skipped, by its path from the folder that holds them all."""
    items = _items(source)
    paths = {
        key: Path(os.path.abspath(item.source))
        for key, item in items.items()
        if isinstance(item.source, Path)
    }
    common = os.path.commonprefix([path.parent.parts for path in paths.values()])
    names = {key: "/".join(path.parts[len(common) :]) for key, path in paths.items()}

    size = sum(map(os.path.getsize, filter(Path.is_file, paths.values())))
    in_parallel = len(items) == len(paths) > 1 and size > _WORTH_PROCESSES_BYTES
    if in_parallel:  # the workers may be in another folder
        items = {key: item._replace(source=paths[key]) for key, item in items.items()}
    logs = parallel_map(
        partial(_read_or_skip, options=options),
        items.values(),
        description="Reading",
        n_jobs=None if in_parallel else 1,
    )
    return {names.get(key, key): log for key, log in zip(items, logs, strict=True)}
