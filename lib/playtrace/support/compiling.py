"""numba's compiler, with a cache on disk that is never stale.

numba watches only a function's own file, though it compiles in the constants and functions of
others. So its cache is kept in a folder that is named by a hash of all the source.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from playtrace.support import source
from playtrace.support.workspace import PACKAGE

_settings: Any = numba.config  # its names are made at run time


@cache
def _cache_folder() -> str:
    """In the first place that can be written to; empty if there is none."""
    for place in filter(None, [_settings.CACHE_DIR, PACKAGE / "__pycache__", "~/.cache"]):
        with suppress(OSError):
            return str(source.folder_in(Path(place, "playtrace").expanduser()))
    warnings.warn("Compiled code cannot be saved. Set NUMBA_CACHE_DIR.", stacklevel=2)
    return ""


@cache
def _may_be_cached(module: str) -> bool:
    """Asked once for each `module`, while it is imported."""
    return bool(_cache_folder()) and not source.is_edited()


def compiled(function: Callable[..., object] | None = None, **options: Any) -> Any:
    """``njit(cache=True)``, as ``@compiled`` or with options: ``@compiled(nogil=True)``."""
    if function is None:
        return partial(compiled, **options)
    # numba compiles in the values that names have at the first call. It gets those of this moment,
    # so that a constant which a reader reassigns later cannot reach the cache.
    frozen = FunctionType(function.__code__, dict(function.__globals__))
    # numba reads the folder when it decorates. Other people's functions keep their own.
    usual = _settings.CACHE_DIR
    _settings.CACHE_DIR = _cache_folder()
    try:
        return numba.njit(frozen, cache=_may_be_cached(function.__module__), **options)
    finally:
        _settings.CACHE_DIR = usual
