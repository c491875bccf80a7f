"""Remember the results of long steps on disk, without returning a stale one."""

import hashlib
import io
import pickle
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from types import FunctionType, MappingProxyType
from typing import Any, TypeVar

import joblib
import sklearn

from playtrace.parallel import with_warnings
from playtrace.support import source, workspace

Result = TypeVar("Result")

_NUMERICAL = ("hmmlearn", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
#: The packages whose code a name and a version pin down.
_PINNED = {*_NUMERICAL, "joblib", "sklearn", "playtrace", *sys.stdlib_module_names}
#: The modules whose constants and functions decide results. The others read, draw and save.
_METHODS = r"playtrace\.(actions|discovery|evaluation|filters|movement|screening|simulate)\."


class _KeyPickler(pickle.Pickler):
    """Refuses a notebook's code, which pickle knows by name only, and so could change unseen.

    joblib's own hash would take such code, and would ignore the order of a dictionary.
    """

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, MappingProxyType):
            return dict, (dict(thing),)
        is_code = isinstance(thing, FunctionType | type)
        if is_code and thing.__module__.partition(".")[0] not in _PINNED:
            raise pickle.PicklingError
        return NotImplemented


def _names_in_use() -> list[object]:
    """The constants and functions of the loaded methods, in case a reader has changed one."""
    return [
        value
        for module in sorted(filter(re.compile(_METHODS).match, list(sys.modules)))
        for name, value in vars(sys.modules[module]).items()
        if name.isupper() or isinstance(value, FunctionType)
    ]


def _key(call: Callable[[], object]) -> str | None:
    """A hash of all that decides a call's result but playtrace's source, if there is one."""
    stream = io.BytesIO()
    pickler = _KeyPickler(stream)
    pickler.fast = True  # no memo, so that equal values give equal bytes
    try:
        pickler.dump([call, _names_in_use(), sklearn.get_config(), *map(version, _NUMERICAL)])
    except (pickle.PicklingError, AttributeError, TypeError):  # as for a lambda
        return None
    return hashlib.sha256(stream.getbuffer()).hexdigest()


def _run(key: str, call: Callable[[], object]) -> object:
    return with_warnings(call)


def cached(function: Callable[..., Result], /, *args: object, **kwargs: object) -> Result:
    """Return ``function(*args, **kwargs)``, from ``.cache/`` if that very call was made before.

    The key is the call, all of playtrace's source, the present values of its methods' constants,
    and the versions of the numerical packages. Pass data, not paths: a file's contents are not in
    the key. A call runs afresh every time if it involves code defined in a notebook, or if the
    source was edited after its import.

    A call that warns does so every time. A damaged entry is computed again, and a cache that
    cannot be written gives a warning.
    """
    call = partial(function, *args, **kwargs)
    key = _key(call)
    if key is None or source.is_edited():
        return call()
    try:
        folder = source.folder_in(workspace.root() / ".cache")
        memory = joblib.Memory(folder, compress=1, verbose=0)  # compression adds a checksum
        remembered = memory.cache(_run, ignore=["call"])
        remembered.check_call_in_cache(key, call)  # joblib's first write
    except OSError as error:
        warnings.warn(f"Results cannot be kept in .cache/ ({error.strerror}).", stacklevel=2)
        return call()
    result, caught = remembered(key, call)
    for message in {str(each.message): each.message for each in caught}.values():
        warnings.warn(message, stacklevel=2)
    return result
