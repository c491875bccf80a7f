"""The public data sets' files, which pooch downloads once and checks on every use."""

import os
import tomllib
from pathlib import Path
from urllib.parse import quote

import pooch

SOURCES = tomllib.loads(Path(__file__).with_name("public.toml").read_text("utf-8"))

pooch.get_logger().setLevel("WARNING")  # or each download leaves a local path in a notebook


class DataUnavailable(ValueError):
    """A public data set is not in the cache, and could not be downloaded."""


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYTRACE_DATA") or pooch.os_cache("playtrace")).expanduser()


def _registry(dataset: str) -> pooch.Pooch:
    source = SOURCES[dataset]
    hashes = {name: digest or None for name, digest in source["files"].items()}
    urls = {name: source["url"] + quote(name) for name in hashes} | source.get("elsewhere", {})
    return pooch.Pooch(cache_folder() / dataset, "", hashes, urls, retry_if_failed=2)


def public_data_cached() -> bool:
    """Whether all the public data is in the cache, with the right hashes. It needs no network."""
    return all(
        (files.path / name).is_file() and digest in (None, pooch.file_hash(files.path / name))
        for files in map(_registry, SOURCES)
        for name, digest in files.registry.items()
    )


def fetch(dataset: str) -> dict[str, Path]:
    """The files of a data set by name. Whatever is missing or damaged is downloaded."""
    files, downloader = _registry(dataset), pooch.HTTPDownloader(timeout=30)
    try:
        return {name: Path(files.fetch(name, downloader=downloader)) for name in files.registry}
    except (OSError, ValueError) as error:  # the network's or the disk's; or a wrong hash
        raise DataUnavailable(
            f"The public data set {dataset} is not cached and could not be downloaded ({error}). "
            "Try again online, or set PLAYTRACE_DATA to a copy or to a folder that you can write."
        ) from None
