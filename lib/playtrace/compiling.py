"""numba's compiler, with a cache on disk that may fail without losing the result."""

import warnings
from contextlib import suppress
from functools import cache, partial
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

from playtrace.constants import constants_changed


@cache
def _warn_once() -> None:
    warnings.warn(
        "Compiled code cannot be saved, so each start will be slower. "
        "Free some space, or point NUMBA_CACHE_DIR at a folder that you can write to.",
        stacklevel=2,
    )


class _Cache(FunctionCache):
    """numba freezes constants into the code, so code is not shared while one is changed."""

    def load_overload(self, *args: Any) -> Any:
        try:
            changed = constants_changed(self._py_func.__module__)
            return None if changed else super().load_overload(*args)
        except Exception:  # unpickling a damaged entry can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *args: Any) -> None:
        try:
            if not constants_changed(self._py_func.__module__):
                super().save_overload(*args)
        except Exception:
            _warn_once()


def compiled(function: Any = None, **options: Any) -> Any:
    """``njit(cache=True)``, as ``@compiled`` or with options: ``@compiled(nogil=True)``."""
    if function is None:
        return partial(compiled, **options)
    dispatcher = njit(function, **options)
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:  # numba found no folder to write to
        _warn_once()
    return dispatcher
