"""Leave-one-out for any classifier: by a short cut where that is exact, and else by refitting."""

from typing import Any


def unchanged(model: Any, cls: type) -> bool:
    """Whether `model` is a `cls` with none of its methods replaced, so that its short cuts hold."""
    methods = [n for n in dir(cls) if not n.startswith("__") and callable(getattr(cls, n))]
    return isinstance(model, cls) and all(
        name not in vars(model) and _function(type(model), name) is _function(cls, name)
        for name in methods
        if not name.endswith("_request")  # scikit-learn makes these anew for every class
    )


def _function(cls: type, name: str) -> Any:
    return next(vars(base)[name] for base in cls.__mro__ if name in vars(base))
