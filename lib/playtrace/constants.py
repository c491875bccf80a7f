"""Notice when a notebook has changed one of the library's tables, which only its process sees.

A table can be edited as soon as its module is imported. So the modules that compute are loaded by
`_Noting`, which keeps their values as they were then, to be compared with those of now.
"""

import io
import pickle
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any

_COMPUTING = ("actions", "datasets", "movement", "read", "screening", "simulate", "study")
_as_imported: dict[ModuleType, dict[str, Any]] = {}


class _ValuePickler(pickle.Pickler):
    """Gives equal bytes for equal values. A function or a module in a table equals only itself."""

    def persistent_id(self, obj: Any) -> int | None:
        return id(obj) if isinstance(obj, FunctionType | ModuleType) else None


def _value(name: str, thing: Any) -> Any:
    """A table or constant, which is named in capitals, as bytes; a function or class as itself."""
    if not name.isupper():
        return thing if callable(thing) else None
    pickler = _ValuePickler(stream := io.BytesIO())
    pickler.fast = True  # no memo, so it does not matter which parts are shared
    with suppress(TypeError, ValueError, pickle.PicklingError):  # a lock or a parser is not a table
        pickler.dump(thing)
    return stream.getvalue()


class _Noting(SourceFileLoader):
    """Python's own loader, which also notes what each name stood for."""

    @classmethod
    def find_spec(cls, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        ours = name.startswith(tuple(f"playtrace.{part}" for part in _COMPUTING))
        if (spec := PathFinder.find_spec(name, path) if ours else None) and spec.origin:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _as_imported[module] = {name: _value(name, each) for name, each in vars(module).items()}


sys.meta_path.insert(0, _Noting)


def constants_changed(only: str = "") -> bool:
    """Whether a table or constant, such as ``humans.RANGES``, is no longer what it was at import.

    It may have been edited in place or replaced. A replaced function counts too. `only` narrows
    the search to one module.
    """
    return any(
        _value(name, vars(module).get(name)) != then
        for module, values in _as_imported.copy().items()
        if only in ("", module.__name__)
        for name, then in values.items()
    )
