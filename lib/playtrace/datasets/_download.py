"""The public data sets' files, which are downloaded once and checked on every use."""

import hashlib
import os
import re
import tarfile
import time
import tomllib
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pooch

from playtrace.support.workspace import replacing

SOURCES = tomllib.loads(Path(__file__).with_name("public.toml").read_text("utf-8"))
_PAUSES_S = [0, 1, 2]  # before each attempt at a download


class DataUnavailable(ValueError):
    """A public data set is not in the cache, and could not be downloaded."""


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYTRACE_DATA") or pooch.os_cache("playtrace")).expanduser()


def game_logs(archive: Path) -> dict[str, bytes]:
    """An archive's files ``log/game*.log``, by game and in order of name. Nothing is unpacked."""
    logs = {}
    with suppress(OSError, EOFError, tarfile.TarError, zlib.error), tarfile.open(archive) as tar:
        for member in tar:
            game = re.search(r"/log/game(.*)\.log$", member.name)
            if game and (file := tar.extractfile(member)):
                logs[game[1]] = file.read()
    return dict(sorted(logs.items()))


def _is_sound(dataset: str, name: str, path: Path) -> bool:
    """Whether a file has the right hash; or, for an archive that was packed anew, its contents."""
    source = SOURCES[dataset]
    if path.is_file() and pooch.file_hash(path) == source["files"][name]:
        return True
    if "contents" not in source:
        return False
    return hashlib.sha256(b"".join(game_logs(path).values())).hexdigest() == source["contents"]


def public_data_cached() -> bool:
    """Whether all the public data is in the cache, with the right hashes. It needs no network."""
    return all(
        _is_sound(dataset, name, cache_folder() / dataset / name)
        for dataset in SOURCES
        for name in SOURCES[dataset]["files"]
    )


def _download(dataset: str, name: str, path: Path) -> None:
    """Replace `path`, but only by a download that is sound."""
    source = SOURCES[dataset]
    address = source.get("elsewhere", {}).get(name, source["url"] + quote(name))
    for pause_s in _PAUSES_S:
        time.sleep(pause_s)
        try:
            with replacing(path) as scratch:
                pooch.HTTPDownloader(timeout=30)(address, str(scratch), None)
                if not _is_sound(dataset, name, scratch):
                    raise OSError(f"{name} came with the wrong hash")
            return
        except OSError as error:  # the network's errors are among these
            cause = str(error)
    raise DataUnavailable(
        f"The public data set {dataset} is not cached and could not be downloaded ({cause}). "
        "Try again online, or set PLAYTRACE_DATA to a copy or to a folder that you can write."
    )


def fetch(dataset: str) -> dict[str, Path]:
    """The files of a data set by name. Whatever is missing or damaged is downloaded."""
    paths = {name: cache_folder() / dataset / name for name in SOURCES[dataset]["files"]}
    for name, path in paths.items():
        if not _is_sound(dataset, name, path):
            _download(dataset, name, path)
    return paths
