"""Tell game players apart by how they move and what they do.

The names in ``__all__`` are the public interface. Each loads its module on first use, so that
reading a file does not wait for numba or matplotlib.
"""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "read_moves": "read",
    "read_actions": "read",
    "read_labels": "read",
    "angle_counts": "movement.angles",
    "PrototypeClassifier": "movement.prototypes",
    "leave_one_out": "validation",
    "compare_filters": "study",
    "screen": "screening",
    "bot_episodes": "screening",
    "Detector": "screening",
    "simulate_humans": "simulate.humans",
    "simulate_game": "simulate.game",
    "action_sequences": "actions.sequences",
    "ZEREAL_EMISSIONS": "actions.hmm",
    "HMMClassifier": "actions.hmm",
    "leave_one_out_scores": "actions.leave_one_out",
    "AutoHMMClassifier": "actions.auto",
    "HMMMixture": "actions.mixture",
    "compare_classifiers": "actions.hierarchy",
}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'playtrace' has no attribute {name!r}")
    return getattr(import_module(f"playtrace.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
