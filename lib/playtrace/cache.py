"""Remember the results of long steps on disk, without ever returning a stale one."""

import gzip
import hashlib
import io
import pickle
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from types import FunctionType
from typing import Any, TypeVar

import joblib

from playtrace import workspace
from playtrace.constants import constants_changed

T = TypeVar("T")


def _library_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(workspace.PACKAGE.rglob("*")):
        inside = path.relative_to(workspace.PACKAGE)
        if path.suffix in {".py", ".json", ".csv", ".toml"} and inside.parts[0] != "bundle":
            digest.update(inside.as_posix().encode() + path.read_bytes())
    for package in ("hmmlearn", "numba", "numpy", "pandas", "scikit-learn", "scipy"):
        digest.update(version(package).encode())
    return digest.hexdigest()


_DIGEST_AT_IMPORT = _library_digest()


class _OutsideCodeFinder(pickle.Pickler):
    """Notices functions and classes whose source is not part of the cache's key."""

    COVERED = {"playtrace", "builtins", "functools", "copyreg", "collections", "operator"} | {
        *("hmmlearn", "numpy", "pandas", "pyarrow", "scipy", "sklearn")
    }
    found = False

    def persistent_id(self, obj: Any) -> str | None:
        if isinstance(obj, FunctionType | type) and (
            obj.__module__.partition(".")[0] not in self.COVERED or "<" in obj.__qualname__
        ):
            self.found = True
            return obj.__qualname__
        return None


def cached(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Return ``function(*args, **kwargs)``, from ``.cache/`` if that very call was made before.

    The key is the function, the arguments, all of playtrace's source and the versions of the
    numerical packages. Pass data, not paths: a file's contents are not in the key. A call runs
    afresh every time if the key cannot vouch for its code: when it involves a function or class
    defined in a notebook, or when the library's source, tables or constants were changed after it
    was imported. A damaged entry is computed again, and one that cannot be written gives a warning.
    """
    call = (function, args, kwargs)
    finder = _OutsideCodeFinder(io.BytesIO())
    finder.dump(call)
    if finder.found or constants_changed() or _library_digest() != _DIGEST_AT_IMPORT:
        return function(*args, **kwargs)
    entry = workspace.root() / ".cache" / "playtrace" / joblib.hash((_DIGEST_AT_IMPORT, call))
    with suppress(OSError, EOFError, zlib.error):  # missing or damaged
        return pickle.loads(gzip.decompress(entry.read_bytes()))
    result = function(*args, **kwargs)
    try:
        with workspace.replacing(entry) as scratch, gzip.open(scratch, "wb", 0) as file:
            pickle.dump(result, file)  # gzip is there for its checksum
    except OSError as error:
        message = f"Results cannot be kept in .cache/ ({error.strerror}): each run computes them."
        warnings.warn(message, stacklevel=2)
    return result
