"""A filter's settings, and the step that each belongs to: count, select or classify."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from playtrace.evaluation.validation import Classifier
from playtrace.filters.selected import SelectedModel
from playtrace.movement.bins import Ranges, allowed_angles, upper_ends
from playtrace.movement.conditions import Where
from playtrace.movement.distances import Distance
from playtrace.movement.kinds import ANGLE_CLASSES
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.movement.selection import Selector
from playtrace.support.aliases import Moves

#: Some of the `Settings`, by name.
Options: TypeAlias = dict[str, Any]


class Settings(TypedDict, total=False):
    """The keywords of a `Filter`. docs/filters.md describes them."""

    # Count
    seconds: float | None
    counts: str | Callable[[Moves], pd.DataFrame]
    where: Where | None
    min_step: float
    repeats: str
    rounding: str
    split_segments: bool
    # Select
    keep: Ranges | None
    drop: Ranges | None
    bin_width: int
    alpha: float | None
    test: str
    correction: str | None
    selector: Selector | None
    select: str
    renormalise: bool
    # Classify
    distance: str | Distance
    floor: float | None
    pool: str
    model: Classifier | None
    margin: float
    # Or choose among several filters
    best: Iterable | None


_COUNTING: Options = {
    "seconds": None,
    "counts": "angles",
    "where": None,
    "min_step": 0,
    "repeats": "collapse",
    "rounding": "up",
    "split_segments": True,
}
_PROTOTYPES: Options = PrototypeClassifier().get_params()
DEFAULTS = _COUNTING | _PROTOTYPES | {"select": "inside", "model": None, "margin": 0, "best": None}


def _among(settings: Mapping, names: Iterable[str]) -> Options:
    return {name: settings[name] for name in names if name in settings}


def steps_from(settings: Options) -> tuple[Options, Classifier]:
    """The options for counting, and the classifier that selects from the counts and judges them."""
    counting = _among(settings, _COUNTING)
    comparing = _among(settings, _PROTOTYPES)
    counts = settings.get("counts")
    if isinstance(counts, str) and counts in ANGLE_CLASSES:
        # These count classes of angles, so the classes must end wherever a bin or a range does.
        width = comparing.pop("bin_width", 1)
        ends = ANGLE_CLASSES[counts] if width == 1 else upper_ends(width)
        allowed = allowed_angles(settings.get("keep"), settings.get("drop"))
        range_ends = np.flatnonzero(np.diff(allowed))
        counting["angle_ends"] = np.union1d(ends, range_ends).tolist()

    model = settings.get("model")
    if model is None:
        return counting, PrototypeClassifier(**comparing)
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(f"{model!r} is neither a classifier nor a dict of settings.")
    if idle := _among(settings, ["distance", "floor", "pool"]):
        raise ValueError(f"{min(idle)} has no effect beside your own model: remove it.")
    if not comparing:
        return counting, model
    if not _among(settings, ["test", "correction"]):
        comparing.setdefault("alpha", None)  # before a model, there is a t-test only on request
    return counting, SelectedModel(PrototypeClassifier(**comparing), model)
