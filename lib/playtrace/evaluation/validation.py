"""Judge each player by a copy of a classifier that has not seen them.

`held_out` refits a copy of the model for each fold. A class may spare it that with one hook::

    def _short_cut(self, samples, labels, fold) -> DataFrame | None

`fold` numbers each player's fold. The hook returns what refitting would, in rows indexed by the
players' positions, for as many whole folds as it can answer exactly. The rest are refitted. Only
the very class that has the hook gets it, since a subclass may have changed the method.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from typing import TypeAlias

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from playtrace.evaluation.folds import NothingToCompare, each_fold, group_numbers
from playtrace.evaluation.labels import per_player, players_of
from playtrace.parallel import each_warning_once
from playtrace.support.aliases import Groups, Labels

UNDECIDED = "undecided"

#: Anything with scikit-learn's ``fit`` and ``predict``.
Classifier: TypeAlias = BaseEstimator
#: A row of counts, or a sequence of actions, for each player.
Samples: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | Collection
#: What to ask a fitted model about the players that it has not seen: some columns, by name.
Question: TypeAlias = Callable[[Classifier, Samples], Mapping]


class NoAngleKept(NothingToCompare):
    """The filter keeps no angle."""

    REMEDY = "Raise alpha or set it to None, or widen the angle ranges or the selector."


class PlayerClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that matches labels to players by id."""

    def score(self, X: Samples | Iterable, y: Labels, sample_weight: Labels | None = None) -> float:
        """The share of players predicted rightly; an undecided one counts as wrong."""
        X = X if isinstance(X, Sized) else list(X)
        players = players_of(X)
        weights = None if sample_weight is None else per_player(sample_weight, players, "weight")
        right = self.predict(X).astype(object) == per_player(y, players).astype(object)
        return float(np.average(right, weights=weights))


def has_short_cut(model: Classifier) -> bool:
    """Whether the class of `model` has the hook itself, and not by inheritance."""
    return "_short_cut" in vars(type(model))


def verdicts(fitted: Classifier, held: Samples) -> dict[str, np.ndarray]:
    """The ``predicted`` classes; with prototypes, also the bins ``kept`` and the distances."""
    while isinstance(fitted, Pipeline):
        held = fitted[:-1].transform(held) if len(fitted) > 1 else held
        fitted = fitted[-1]
    found = {"predicted": np.asarray(fitted.predict(held))}
    if hasattr(fitted, "selected_") and hasattr(fitted, "distances"):
        found["kept"] = fitted.selected_.sum()
        found |= fitted.distances(held).add_prefix("to ").to_dict("list")
    return found


def fit(
    model: Classifier, samples: Samples, labels: np.ndarray, groups: np.ndarray | None = None
) -> Classifier:
    """A fitted copy of `model`. One that has inner folds to keep `groups` whole in gets them."""
    fitted = last = clone(model, safe=False)
    keyword = "groups"
    while isinstance(last, Pipeline):
        step, last = last.steps[-1]
        keyword = keyword.removesuffix("groups") + f"{step}__groups"
    splitter = get_routing_for_object(getattr(last, "cv", None))
    takes_groups = has_fit_parameter(last, "groups") or splitter.consumes("split", ["groups"])
    extra = {keyword: groups} if takes_groups and groups is not None else {}
    # We have found the way for the groups ourselves, so scikit-learn must not route them.
    with config_context(enable_metadata_routing=False if extra else None):
        fitted.fit(samples, labels, **extra)
    return fitted


def held_out(
    model: Classifier,
    samples: Samples,
    labels: Labels,
    groups: Groups = None,
    ask: Question = verdicts,
) -> pd.DataFrame:
    """By player: their ``label``, and the answers of a copy of `model` that never saw their fold.

    Each of the `groups`, or else each player, is a fold.
    Sequences take long to fit, so their folds are spread over the cores. Each warning comes once.
    """
    players = players_of(samples)
    target = per_player(labels, players)
    fold = group_numbers(groups, target, players)
    if isinstance(samples, list | tuple) and len(set(map(len, samples))) == 1:
        samples = np.asarray(samples)
    elif isinstance(samples, list | tuple | Mapping):
        samples = pd.Series(samples)

    def refit(held: np.ndarray) -> pd.DataFrame:
        rows: pd.DataFrame = getattr(samples, "iloc", samples)
        positions = np.flatnonzero(held)
        their_groups = None if groups is None else fold[~held]
        try:
            fitted = fit(model, rows[~held], target[~held], their_groups)
        except NoAngleKept:
            return pd.DataFrame({"predicted": UNDECIDED, "kept": 0}, positions)
        return pd.DataFrame(ask(fitted, rows[held]), positions)

    with each_warning_once():
        known = clone(model)._short_cut(samples, target, fold) if has_short_cut(model) else None
        left = np.unique(fold if known is None else np.delete(fold, known.index))
        is_slow = known is None and isinstance(samples, pd.Series)
        refitted = each_fold(refit, fold, left, "Refitting" if is_slow else None)
    table = pd.concat([known, *refitted]).sort_index().set_axis(players)
    table.insert(0, "label", target)
    return table


def selected_outside(model: Classifier, counts: Samples, labels: Labels, select: str) -> Classifier:
    """`model`; or under ``select="outside"``, a copy that keeps the bins which everyone chose."""
    if select not in ("inside", "outside"):
        raise ValueError(f"select must be 'inside' or 'outside', not {select!r}.")
    if select == "inside":
        return model
    copy = clone(model)
    selecting = getattr(copy, "selection", copy)  # a filter's own model has its selection in front
    if not hasattr(selecting, "selector"):
        raise ValueError(
            "select='outside' needs a plain PrototypeClassifier, or alpha or a selector."
        )
    try:
        selecting.selector = clone(model).fit(counts, labels).selected_
    except NoAngleKept:
        selecting.selector = pd.Series(dtype=bool)
    return copy


def leave_one_out(
    model: Classifier,
    counts: Samples,
    labels: Labels,
    *,
    select: str = "inside",
    strict: bool = True,
    groups: Groups = None,
) -> pd.DataFrame:
    """Classify each player with a copy of `model` that is fitted to all the others.

    It always equals refitting. Our own classifiers take an exact short cut; a subclass of
    one, a ``Pipeline`` or any other classifier is refitted for every player. (The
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
    with each_warning_once():
        model = selected_outside(model, counts, labels, select)
        result = held_out(model, counts, labels, groups)
    if "kept" not in result and isinstance(model, PlayerClassifier):  # it classifies sequences
        return result[["label", "predicted"]]
    distances = [f"to {name}" for name in np.unique(result.label)]
    result = result.reindex(columns=["label", "predicted", "kept", *distances])
    empty = np.flatnonzero(result.kept == 0)
    if strict and len(empty) and np.asarray(counts)[empty].any():  # else they have no angles at all
        raise NoAngleKept(f"The filter keeps no angle in at least one fold. {NoAngleKept.REMEDY}")
    return result
