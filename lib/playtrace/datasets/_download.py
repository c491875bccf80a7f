"""Fetch the public data sets once, into a cache, and check them on every use."""

import hashlib
import os
import tarfile
import time
import tomllib
import zlib
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote

import pooch

from playtrace.workspace import replacing

SOURCES = tomllib.loads(Path(__file__).with_name("public.toml").read_text("utf-8"))
_BUSY = (429, 500, 502, 503, 504)  # statuses that pass
_WAITS_S = (1, 4, 10)  # before each further try


class DataUnavailable(ValueError):
    """A public data set is not in the cache, and could not be downloaded."""


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYTRACE_DATA") or pooch.os_cache("playtrace")).expanduser()


def game_logs(archive: Path) -> dict[str, bytes]:
    """The files ``log/game*.log`` of the Hanabi archive, in order of name. Nothing is unpacked."""
    with tarfile.open(archive) as tar:
        logs = {
            Path(member.name).stem.removeprefix("game"): file.read()
            for member in tar
            if fnmatch(member.name, "*/log/game*.log") and (file := tar.extractfile(member))
        }
    return dict(sorted(logs.items()))


def _intact(dataset: str, name: str, path: Path) -> bool:
    try:
        parts = game_logs(path).values() if name.endswith(".tar.gz") else [path.read_bytes()]
    except (OSError, EOFError, tarfile.TarError, zlib.error):
        return False
    return hashlib.sha256(b"".join(parts)).hexdigest() == SOURCES[dataset]["files"][name]


def public_data_cached() -> bool:
    """Whether all the public data is in the cache, and intact. It touches no network."""
    return all(
        _intact(dataset, name, cache_folder() / dataset / name)
        for dataset, source in SOURCES.items()
        for name in source["files"]
    )


def _address(dataset: str, name: str) -> str:
    return SOURCES[dataset].get("elsewhere", {}).get(name, SOURCES[dataset]["url"] + quote(name))


def _get(url: str, path: Path) -> None:
    """Download one file, and try again while the server is busy."""
    for wait_s in (*_WAITS_S, None):
        try:
            return pooch.HTTPDownloader(timeout=30)(url, path, None)
        except OSError as error:
            if (answer := getattr(error, "response", None)) is None:
                raise
            answer.close()
            busy = answer.status_code in _BUSY
            if not busy or wait_s is None:
                raise DataUnavailable(
                    f"{url} was answered with {answer.status_code} {answer.reason}: "
                    f"{'try again later, or ' * busy}set PLAYTRACE_DATA to a copy of the data."
                ) from None
            time.sleep(wait_s)


def _download(dataset: str, name: str, path: Path) -> None:
    with replacing(path) as scratch:
        _get(_address(dataset, name), scratch)
        if not _intact(dataset, name, scratch):
            raise DataUnavailable(
                f"The download of {dataset}/{name} has the wrong hash, and was not kept."
            )


def fetch(dataset: str) -> dict[str, Path]:
    """The files of a data set by name. Whatever is missing or damaged is downloaded."""
    paths = {name: cache_folder() / dataset / name for name in SOURCES[dataset]["files"]}
    for name, path in paths.items():
        try:
            if not _intact(dataset, name, path):
                _download(dataset, name, path)
        except OSError as error:  # the network's errors are among these
            remedy = "go online" if error.errno is None else f"make {cache_folder()} writable"
            raise DataUnavailable(
                f"The public data set {dataset} is not cached and could not be downloaded "
                f"({type(error).__name__}): {remedy}, or set PLAYTRACE_DATA to a copy."
            ) from None
    return paths
