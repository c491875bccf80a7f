"""One hash of the library's source, which names the folders of cached and compiled work."""

import hashlib
import os
import shutil
from pathlib import Path

from playtrace.support.workspace import PACKAGE

_ENDINGS = (".py", ".json", ".csv", ".toml")
#: Folders of a few other versions stay, for a second kernel or an edit that is taken back.
_FOLDERS_KEPT = 3


def _hash() -> str:
    """Of the library's code and tables. The notebooks and data in a wheel are not among them."""
    digest = hashlib.sha256()
    for file in sorted(PACKAGE.rglob("*")):
        name = file.relative_to(PACKAGE)
        if file.suffix in _ENDINGS and name.parts[0] != "bundle" and file.is_file():
            digest.update(bytes(name) + file.read_bytes())
    return digest.hexdigest()[:16]


_AS_IMPORTED = _hash()


def is_edited() -> bool:
    """Whether the source has changed since ``import playtrace``, so that no hash fits what runs."""
    return _hash() != _AS_IMPORTED


def folder_in(parent: Path) -> Path:
    """Make this source's folder in `parent`, and delete those that were used longest ago."""
    folder = parent / f"source-{_AS_IMPORTED}"
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    newest_first = sorted(parent.glob("source-" + "[0-9a-f]" * 16), key=os.path.getmtime)[::-1]
    for old in newest_first[_FOLDERS_KEPT:]:
        shutil.rmtree(old, ignore_errors=True)
    return folder
