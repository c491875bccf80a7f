"""Leave players out in turn: the one cross-validation behind every classifier's leave-one-out.

`held_out` refits a copy of the model for each fold. A classifier may spare it that with one hook::

    def _short_cut(self, samples, labels, fold) -> DataFrame | None

`fold` numbers each player's fold. The hook returns what refitting would, in rows indexed by the
players' positions, for as many whole folds as it can answer exactly. The rest are refitted.
"""

from collections.abc import Callable, Mapping, Sized
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from playtrace.labels import as_text, per_player, players_of
from playtrace.parallel import each_warning_once, parallel_map

UNDECIDED = "undecided"

#: What to ask a fitted model about the players that it has not seen: some columns, by name.
Question = Callable[[Any, Any], Mapping[Any, Any]]


class NothingToCompare(ValueError):
    """The settings are valid, but on these players they leave no angle, or too few players."""


class NoAngleKept(NothingToCompare):
    """The filter keeps no angle."""

    REMEDY = "Raise alpha or set it to None, or widen the angle ranges or the selector."


class PlayerClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that matches labels to players by id."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of players predicted rightly; an undecided one counts as wrong."""
        X = X if isinstance(X, Sized) else list(X)
        players = players_of(X)
        weights = None if sample_weight is None else per_player(sample_weight, players, "weight")
        right = self.predict(X).astype(object) == per_player(y, players).astype(object)
        return float(np.average(right, weights=weights))


def has_short_cut(model: Any) -> bool:
    """Whether `model` has the hook, and no method of the class that wrote it has been replaced."""
    for depth, author in enumerate(type(model).__mro__):
        if "_short_cut" in vars(author):
            added = {name for each in (model, *type(model).__mro__[:depth]) for name in vars(each)}
            # scikit-learn gives every class set_fit_request and the like of its own.
            names = [name for name in added if not name.endswith(("__", "_request"))]
            return not any(callable(getattr(author, name, None)) for name in names)
    return False


def _comparable(ids: Any) -> Any:
    """Where numbers and text may be mixed, 7 and "7" are one id."""
    return as_text(ids) if ids.dtype == object else ids


def folds_of(groups: Any, labels: np.ndarray, players: pd.Index) -> np.ndarray:
    """Each player's fold, from 0: one for each of the `groups`, or else one for each player."""
    if (twice := _comparable(players).duplicated()).any():
        raise ValueError(
            f"Player {players[twice.argmax()]!r} has two rows, and one would help to judge the "
            "other. Add them up, or give each its own id and both the same one of the groups."
        )
    if groups is None:
        return np.arange(len(players))
    fold = pd.factorize(_comparable(per_player(groups, players, "group")))[0]
    for name in pd.unique(labels):
        if np.ptp(fold[labels == name]) == 0:
            raise NothingToCompare(f"Class '{name}' has one group, so it cannot be left out.")
    return fold


def _predictions(fitted: Any, held: Any) -> dict[str, Any]:
    return {"predicted": np.asarray(fitted.predict(held))}


def verdicts(fitted: Any, held: Any) -> dict[str, Any]:
    """The ``predicted`` classes; with prototypes, also the bins ``kept`` and the distances."""
    found = _predictions(fitted, held)
    while isinstance(fitted, Pipeline):
        fitted, held = fitted[-1], fitted[:-1].transform(held) if len(fitted) > 1 else held
    if hasattr(fitted, "selected_") and hasattr(fitted, "distances"):
        found["kept"] = fitted.selected_.sum()
        found |= fitted.distances(held).add_prefix("to ").to_dict("list")
    return found


def fit(model: Any, samples: Any, labels: Any, groups: Any = None) -> Any:
    """A fitted copy of `model`. One that has inner folds to keep `groups` whole in gets them."""
    fitted = last = clone(model, safe=False)
    name = "groups"
    if isinstance(fitted, Pipeline):
        name, last = f"{fitted.steps[-1][0]}__groups", fitted[-1]
    splitter = get_routing_for_object(getattr(last, "cv", None))
    takes_groups = has_fit_parameter(last, "groups") or splitter.consumes("split", ["groups"])
    fitted.fit(samples, labels, **{name: groups} if takes_groups and groups is not None else {})
    return fitted


def _refit(
    model: Any, samples: Any, labels: np.ndarray, groups: Any, ask: Question, held: np.ndarray
) -> pd.DataFrame:
    rest, rows = np.delete(np.arange(len(labels)), held), getattr(samples, "iloc", samples)
    try:
        fitted = fit(model, rows[rest], labels[rest], None if groups is None else groups[rest])
    except NoAngleKept:
        return pd.DataFrame({"predicted": UNDECIDED, "kept": 0}, held)
    return pd.DataFrame(ask(fitted, rows[held]), held)


def held_out(
    model: Any,
    samples: Any,
    labels: Any,
    groups: Any = None,
    ask: Question = _predictions,
    *,
    folds: np.ndarray | None = None,
) -> pd.DataFrame:
    """By player: their ``label``, and the answers of a copy of `model` that never saw their fold.

    Each of the `groups`, or else each player, is a fold, unless `folds` numbers larger ones.
    Sequences take long to fit, so their folds are spread over the cores. Each warning comes once.
    """
    players = players_of(samples)
    labels = per_player(labels, players)
    fold = folds_of(groups, labels, players)
    groups = None if groups is None else fold
    fold = fold if folds is None else pd.factorize(folds)[0]
    if isinstance(samples, list | tuple) and len(set(map(len, samples))) == 1:
        samples = np.asarray(samples)
    elif isinstance(samples, list | tuple | Mapping):
        samples = pd.Series(samples)
    with each_warning_once():
        known = clone(model)._short_cut(samples, labels, fold) if has_short_cut(model) else None
        left = np.unique(fold if known is None else np.delete(fold, known.index))
        is_slow = known is None and isinstance(samples, pd.Series)
        refitted = parallel_map(
            partial(_refit, model, samples, labels, groups, ask),
            [np.flatnonzero(fold == number) for number in left],
            description="Refitting" if is_slow else None,
            n_jobs=None if is_slow else 1,
        )
    table = pd.concat([known, *refitted]).sort_index().set_axis(players)
    table.insert(0, "label", labels)
    return table


def selected_outside(model: Any, counts: Any, labels: Any, select: str) -> Any:
    """`model`; or under ``select="outside"``, a copy that keeps the bins which everyone chose."""
    if select not in ("inside", "outside"):
        raise ValueError(f"select must be 'inside' or 'outside', not {select!r}.")
    if select == "inside":
        return model
    if not hasattr(model, "selector"):
        raise ValueError("select='outside' needs a plain PrototypeClassifier.")
    try:
        chosen = clone(model).fit(counts, labels).selected_
    except NoAngleKept:
        chosen = pd.Series(dtype=bool)
    return clone(model).set_params(selector=chosen)


def leave_one_out(
    model: Any,
    counts: Any,
    labels: Any,
    *,
    select: str = "inside",
    strict: bool = True,
    groups: Any = None,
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
    groups
        The person or bot program behind each player, matched as labels are. All of a group's logs
        are left out together, so that none is recognised by another. Each class needs two groups.

    Returns
    -------
    DataFrame
        A row per player: ``label``, ``predicted``, the number of angles ``kept``, and the distance
        ``to <class>`` for each class. The last are NaN for a classifier without prototypes, and
        absent for our classifiers of sequences.

    Examples
    --------
    >>> from playtrace import PrototypeClassifier
    >>> counts = pd.DataFrame([[9, 1], [8, 2], [7, 3], [1, 9], [3, 7]], columns=[90, 180])
    >>> labels, who = ["human"] * 3 + ["bot"] * 2, ["Ann", "Ann", "Bo", "Kore", "Nova"]
    >>> leave_one_out(PrototypeClassifier(None), counts, labels, groups=who).predicted.tolist()
    ['human', 'human', 'human', 'bot', 'bot']
    """
    if isinstance(labels, np.ndarray):  # this is no fold's: its order is in doubt as a list's is
        labels = labels.ravel().tolist()
    with each_warning_once():
        model = selected_outside(model, counts, labels, select)
        result = held_out(model, counts, labels, groups, verdicts)
    if "kept" not in result and isinstance(model, PlayerClassifier):  # it classifies sequences
        return result[["label", "predicted"]]
    distances = [f"to {name}" for name in np.unique(result.label)]
    result = result.reindex(columns=["label", "predicted", "kept", *distances])
    empty = np.flatnonzero(result.kept == 0)
    if strict and len(empty) and np.asarray(counts)[empty].any():  # else they have no angles at all
        raise NoAngleKept(f"The filter keeps no angle in at least one fold. {NoAngleKept.REMEDY}")
    return result
