"""Notice when a notebook has changed one of the library's tables, which only its process sees."""

import ast
import inspect
import io
import pickle
import sys
from contextlib import suppress
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

_COMPUTING = ("actions", "datasets", "movement", "read", "screening", "simulate", "study")


class _ValuePickler(pickle.Pickler):
    """Gives equal bytes for two values that were built alike, lambdas included."""

    def persistent_id(self, obj: Any) -> str | None:
        return str(hash(obj.__code__)) if isinstance(obj, FunctionType) else None


def _as_bytes(value: Any) -> bytes:
    pickler = _ValuePickler(stream := io.BytesIO())
    pickler.fast = True  # no memo, so it does not matter which parts are shared
    with suppress(TypeError, pickle.PicklingError):  # a lock or a parser is not a table
        pickler.dump(value)
    return stream.getvalue()


@cache
def _assignments(module: ModuleType) -> CodeType:
    tree = ast.parse(inspect.getsource(module))
    kept = (ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.AugAssign)
    tree.body = [statement for statement in tree.body if isinstance(statement, kept)]
    return compile(tree, module.__name__, "exec")


def _differs_from_source(module: ModuleType) -> bool:
    written = dict(vars(module))
    exec(_assignments(module), written)
    for name, value in vars(module).items():
        if getattr(value, "__module__", None) == "__main__":
            return True
        constant = name.isupper() and len(name) > 1  # a single capital is a type variable
        if constant and value is not written[name] and _as_bytes(value) != _as_bytes(written[name]):
            return True
    return False


def constants_changed(only: str = "") -> bool:
    """Whether a table or constant, such as ``humans.RANGES``, is no longer what its source says.

    It may have been edited in place or replaced. A function replaced by a notebook's counts too.
    `only` narrows the search to one module.
    """
    prefixes = tuple(f"playtrace.{part}" for part in _COMPUTING)
    modules = [module for name, module in sys.modules.copy().items() if name.startswith(prefixes)]
    try:
        return any(_differs_from_source(m) for m in modules if only in ("", m.__name__))
    except Exception:  # what derives from a changed value can fail in any way
        return True
