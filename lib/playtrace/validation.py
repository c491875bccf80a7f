"""Leave-one-out for any classifier: by a short cut where that is exact, and else by refitting."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from playtrace.labels import per_player, players_of
from playtrace.parallel import parallel_map

UNDECIDED = "undecided"


class NothingToCompare(ValueError):
    """The settings are valid, but on these players they leave no angle, or too few players."""


class NoAngleKept(NothingToCompare):
    """The filter keeps no angle."""

    REMEDY = "Raise alpha or set it to None, or widen the angle ranges or the selector."


def unchanged(model: Any, cls: type) -> bool:
    """Whether `model` is a `cls` with none of its methods replaced, so that its short cuts hold."""
    if not isinstance(model, cls):
        return False
    added = [model, *(base for base in type(model).__mro__ if base not in cls.__mro__)]
    # scikit-learn gives every class set_fit_request and the like of its own.
    names = {name for each in added for name in vars(each) if not name.endswith(("__", "_request"))}
    return not any(callable(getattr(cls, name, None)) for name in names)


@contextmanager
def _each_warning_once() -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    for warning in {(each.filename, each.lineno): each for each in reversed(caught)}.values():
        warnings.warn(warning.message, stacklevel=5)


def _refit(model: Any, samples: Any, labels: np.ndarray, row: int) -> dict[str, Any]:
    rest = np.arange(len(labels)) != row
    try:
        fitted = clone(model)
        fitted.fit(samples[rest], labels[rest])
    except NoAngleKept:
        return {"predicted": UNDECIDED, "kept": 0}
    held = samples[~rest]
    found = {"predicted": np.asarray(fitted.predict(held))[0]}
    while isinstance(fitted, Pipeline):
        fitted, held = fitted[-1], fitted[:-1].transform(held) if len(fitted) > 1 else held
    if hasattr(fitted, "selected_") and hasattr(fitted, "distances"):
        found["kept"] = fitted.selected_.sum()
        found |= fitted.distances(held).iloc[0].add_prefix("to ").to_dict()
    return found


def _table(model: Any, samples: Any, labels: Any, select: str) -> pd.DataFrame:
    players = players_of(samples)
    labels = per_player(labels, players)
    with _each_warning_once():
        quick = (
            clone(model)._held_out(samples, labels, select) if hasattr(model, "_held_out") else None
        )
        if quick is not None:
            return quick
        if select == "outside":
            raise ValueError("select='outside' needs a plain PrototypeClassifier.")
        if hasattr(model, "leave_one_out"):  # the classifiers of sequences
            predicted = model.leave_one_out(samples, labels)
            return pd.DataFrame({"label": labels, "predicted": predicted}, players)
        if isinstance(samples, list | tuple) and len(set(map(len, samples))) == 1:
            samples = np.asarray(samples)
        elif isinstance(samples, list | tuple | Mapping):
            samples = pd.Series(samples)
        refit = partial(_refit, model, samples, labels)
        rows = parallel_map(refit, range(len(labels)), description="Refitting", n_jobs=1)
    columns = ["label", "predicted", "kept", *(f"to {name}" for name in np.unique(labels))]
    return pd.DataFrame(rows, players).assign(label=labels).reindex(columns=columns)


def leave_one_out(
    model: Any, counts: Any, labels: Any, *, select: str = "inside", strict: bool = True
) -> pd.DataFrame:
    """Classify each player with a copy of `model` that is fitted to all the others.

    It always equals refitting. Our own classifiers take an exact short cut; a subclass that
    replaces a method, a ``Pipeline`` or any other classifier is refitted for every player. (The
    control `baselines.Shuffled` is random by design, and shuffles once for all folds.)

    Parameters
    ----------
    model
        Any scikit-learn classifier. It is not changed.
    counts, labels
        What its ``fit`` takes: angle counts or sequences, and labels, matched by player.
    select
        ``"outside"`` makes a `PrototypeClassifier` pick its angles once, from everyone. The
        held-out player then leaks into the fold, and the option exists to show by how much.
    strict
        Whether a fold that keeps no angle is an error. If not, its player is ``undecided``.

    Returns
    -------
    DataFrame
        A row per player: ``label``, ``predicted``, the number of angles ``kept``, and the distance
        ``to <class>`` for each class. The last are NaN for a classifier without prototypes, and
        absent for our classifiers of sequences.
    """
    if select not in ("inside", "outside"):
        raise ValueError(f"select must be 'inside' or 'outside', not {select!r}.")
    result = _table(model, counts, labels, select)
    if strict and "kept" in result and (empty := (result.kept == 0).to_numpy()).any():
        rows = counts[empty] if hasattr(counts, "shape") else np.asarray(counts)[empty]
        if np.asarray(rows).any():  # else these players have no angles, whatever the filter
            raise NoAngleKept(
                f"The filter keeps no angle in at least one fold. {NoAngleKept.REMEDY}"
            )
    return result
