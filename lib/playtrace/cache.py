"""Remember the results of long steps on disk, without ever returning a stale one."""

import hashlib
import io
import pickle
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

import joblib

from playtrace.support import workspace

_NUMERICAL = ("hmmlearn", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
_KNOWN = (*_NUMERICAL, "sklearn", "playtrace", *sorted(sys.stdlib_module_names))
_ENDINGS = (".py", ".json", ".csv", ".toml")


def _source() -> dict[str, bytes]:
    """The library's code and tables, by file. The notebooks and data in a wheel are not of it."""
    files = [file for file in workspace.PACKAGE.rglob("*") if file.suffix in _ENDINGS]
    bundle = workspace.PACKAGE / "bundle"
    return {str(file): file.read_bytes() for file in sorted(files) if bundle not in file.parents}


_as_imported = _source()


class Fingerprint(pickle.Pickler):
    """A `digest` of a thing, and of the source and constants of the library modules it leads to.

    The constants count as they are now, so one that a notebook has replaced gives another digest.
    `foreign` says that the thing leads to code that the digest knows by name only: a notebook's,
    another package's, or a lambda.
    """

    def __init__(self, thing: Any) -> None:
        super().__init__(stream := io.BytesIO())
        self.fast = True  # no memo, so that equal values give equal bytes
        self.modules: list[str] = []
        self.foreign = False
        self.dump(thing)
        foreign = self.foreign  # what the library's own source uses is not
        for module in (sys.modules[name] for name in self.modules if name.startswith("playtrace.")):
            self.dump(_as_imported.get(str(module.__file__)))
            for name, value in vars(module).items():
                if name.isupper() or hasattr(value, "__name__"):  # a constant, or code
                    with suppress(TypeError, pickle.PicklingError):  # a lock is not a table
                        self.dump(value)  # which may add to the modules
        self.foreign = foreign or "__main__" in self.modules
        self.digest = hashlib.sha256(stream.getbuffer()).hexdigest()

    def persistent_id(self, obj: Any) -> Any:
        """What is pickled in place of `obj`, if anything. Code goes by its name."""
        if isinstance(obj, MappingProxyType | set | frozenset):
            return dict(obj) if isinstance(obj, MappingProxyType) else sorted(map(repr, obj))
        code = getattr(obj, "__wrapped__", obj) if callable(obj) else obj  # as by numba
        if not isinstance(code, FunctionType | type | ModuleType):
            return None
        name, home = getattr(code, "__qualname__", ""), getattr(code, "__module__", code.__name__)
        self.foreign |= "<" in name or home.partition(".")[0] not in _KNOWN
        self.modules += [] if home in self.modules else [home]
        return home, name


def _run(key: str, call: Callable[[], Any]) -> Any:
    return call()


def cached(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Return ``function(*args, **kwargs)``, from ``.cache/`` if that very call was made before.

    The key is the call's `Fingerprint`, all of playtrace's source and the versions of the numerical
    packages. Pass data, not paths: a file's contents are not in the key. A call runs afresh every
    time if it involves code defined in a notebook, or if the source was edited after its import.
    A damaged entry is computed again, and a cache that cannot be written gives a warning.
    """
    call = partial(function, *args, **kwargs)
    key = Fingerprint((call, _as_imported, list(map(version, _NUMERICAL))))
    if key.foreign or _source() != _as_imported:
        return call()
    try:
        memory = joblib.Memory(workspace.root() / ".cache", compress=1, verbose=0)  # has a checksum
        remembered = memory.cache(_run, ignore=["call"])
        remembered.check_call_in_cache(key.digest, call)  # joblib's first write
    except OSError as error:
        warnings.warn(f"Results cannot be kept in .cache/ ({error.strerror}).", stacklevel=2)
        return call()
    return remembered(key.digest, call)
