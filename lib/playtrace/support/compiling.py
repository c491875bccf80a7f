"""numba's compiler, with a cache on disk that is never stale, and whose failure costs only time."""

import warnings
from contextlib import suppress
from functools import cache, partial
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

from playtrace.cache import Fingerprint

_UNSAVED = "Compiled code cannot be saved, so each start is slow. Set NUMBA_CACHE_DIR."
_warn_once = cache(warnings.warn)


class _Cache(FunctionCache):
    def _index_key(self, *args: Any) -> Any:
        """numba watches only a function's own file, but compiles in constants and what it calls."""
        return super()._index_key(*args), Fingerprint(self._py_func).digest

    def load_overload(self, *args: Any) -> Any:
        try:
            return super().load_overload(*args)
        except Exception:  # unpickling a damaged entry can raise anything
            with suppress(OSError):
                self.flush()

    def save_overload(self, *args: Any) -> None:
        try:
            super().save_overload(*args)
        except Exception:
            _warn_once(_UNSAVED)


def compiled(function: Any = None, **options: Any) -> Any:
    """``njit(cache=True)``, as ``@compiled`` or with options: ``@compiled(nogil=True)``."""
    if function is None:
        return partial(compiled, **options)
    dispatcher = njit(function, **options)
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:  # numba found no folder to write to
        _warn_once(_UNSAVED)
    return dispatcher
