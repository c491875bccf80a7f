"""numba's compiler, with a cache on disk that may fail without losing the result."""

import hashlib
import warnings
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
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


@cache
def _digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.glob("*.py"))))).hexdigest()


class _Cache(FunctionCache):
    """numba freezes constants into the code, so code is not shared while one is changed."""

    def _index_key(self, *args: Any) -> Any:
        """numba watches only a function's own file, but it compiles in what that file imports."""
        return super()._index_key(*args), _digest(Path(self._py_func.__code__.co_filename).parent)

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
