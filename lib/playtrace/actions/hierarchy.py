"""Cross-validate classifiers down a hierarchy of labels (Matsumoto and Thawonmas, section 4)."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from playtrace.actions.auto import AutoHMMClassifier
from playtrace.actions.base import UNDECIDED, RandomStartWarning, SequenceClassifier
from playtrace.actions.baselines import baselines
from playtrace.actions.hmm import HMMClassifier
from playtrace.actions.sequences import Sequences, UnseenActionWarning, as_series, encode
from playtrace.intervals import balanced_accuracy, interval
from playtrace.labels import per_player
from playtrace.parallel import parallel_map

LEAVE_ONE_OUT = "leave-one-out"


def _predict(
    classifiers: Mapping[str, Any], train: pd.Series, labels: np.ndarray, test: pd.Series
) -> dict[str, np.ndarray]:
    """Every classifier's predictions. HMMs that differ only in their score are trained once."""
    if len(set(labels)) == 1:
        return {name: np.full(len(test), labels[0]) for name in classifiers}
    fitted, predictions = {}, {}
    for name, model in classifiers.items():
        scoring = (
            {"scoring": model.scoring} if type(model) in (HMMClassifier, AutoHMMClassifier) else {}
        )
        key = joblib.hash(clone(model).set_params(**dict.fromkeys(scoring)))
        if key not in fitted:
            fitted[key] = clone(model).fit(train, labels)
        predictions[name] = _numbers(fitted[key].set_params(**scoring).predict(test))
    return predictions


def _numbers(predicted: Any) -> np.ndarray:
    """Predicted nodes, with -1 for the undecided."""
    return np.array([-1 if each == UNDECIDED else each for each in predicted], int)


def _decide(
    classifiers: Mapping[str, Any], sequences: pd.Series, job: tuple[Any, ...]
) -> dict[str, np.ndarray]:
    """Choose among one node's children for the `test` players, learning from those in `train`."""
    _, _, train, test, child = job
    with warnings.catch_warnings(action="ignore", category=UnseenActionWarning):
        warnings.simplefilter("ignore", RandomStartWarning)  # the caller gives each of these once
        if not (train & test).any() or len(set(child[train])) == 1:
            return _predict(classifiers, sequences[train], child[train], sequences[test])
        # Leave-one-out. Players from other branches were never in this node's training set.
        chosen = {name: child.copy() for name in classifiers}
        if not train.all():
            others = _predict(classifiers, sequences[train], child[train], sequences[~train])
            for name in classifiers:
                chosen[name][~train] = others[name]
        for name, model in classifiers.items():
            chosen[name][train] = _numbers(model.leave_one_out(sequences[train], child[train]))
        return chosen


def _assign_folds(paths: pd.Series, folds: int | str, groups: Any, seed: int) -> np.ndarray:
    """Each player's fold. `paths` names each player's leaf of the hierarchy."""
    if folds == LEAVE_ONE_OUT and groups is not None:
        raise ValueError("With groups, give a number of folds: at most one per group.")
    if not isinstance(folds, int | np.integer) and folds != LEAVE_ONE_OUT:
        raise ValueError(f"folds must be a whole number or {LEAVE_ONE_OUT!r}, not {folds!r}.")
    units = pd.Series(np.arange(len(paths)) if groups is None else pd.factorize(groups)[0])
    if (sizes := units.groupby(paths).nunique()).min() < 2:
        unit = "player" if groups is None else "group"
        raise ValueError(f"Type {sizes.idxmin()!r} has one {unit}: it cannot be held out.")
    if folds == LEAVE_ONE_OUT:
        return np.arange(len(paths))
    if int(folds) > units.nunique():
        raise ValueError(f"{folds} folds are too many for {units.nunique()} players or groups.")
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    split = splitter(folds, shuffle=True, random_state=seed).split
    fold = np.empty(len(paths), int)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # each has two, at least
        for number, (_, test) in enumerate(split(paths, paths, None if groups is None else units)):
            fold[test] = number
    return fold


def cross_validate_hierarchy(
    classifiers: Mapping[str, Any],
    sequences: Sequences,
    levels: pd.DataFrame | pd.Series,
    *,
    folds: int | str = 5,
    groups: Any = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Held-out predictions of several classifiers, at every level of a hierarchy.

    Each type that has several subtypes gets its own classifier, trained on its players alone.
    All methods and levels use the same folds.

    Parameters
    ----------
    classifiers
        Classifiers of sequences by name, such as ``baselines.with_baselines(hmm)``.
    sequences
        A sequence of actions per player.
    levels
        A row per player and a column of labels per level, the coarsest first. A blank below the
        first level means that the type above is not divided further.
    folds
        The number of stratified folds, or ``"leave-one-out"``.
    groups
        A value per player, such as the person behind it; a group is never split between folds.
    seed
        Seeds the folds.

    Returns
    -------
    pandas.DataFrame
        A row per ``method``, ``level`` and ``player``, with its ``fold``, the true types above
        (``parent``) and the true ``type``. ``predicted`` is the choice given the true parent, and
        ``correct`` judges it (missing where there was only one type to choose). ``chained`` is
        the choice given the predicted parent; ``chained_correct`` needs every level so far right.
        A player with no action that the fold has seen is ``"undecided"``, which is not correct.
    """
    sequences, levels = as_series(sequences), pd.DataFrame(levels)
    if not classifiers or levels.empty:
        raise ValueError("Give at least one classifier, and one level of labels.")
    labels = levels.astype(object).where(levels.notna() & (levels != ""))
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pandas 2 downcasts
        labels = labels.ffill(axis=1)
    table = pd.DataFrame({level: per_player(labels[level], sequences.index) for level in levels})
    # A node is a path from the root. nodes[d] numbers the nodes at depth d, for each player.
    paths = [pd.Series("", table.index)]
    nodes = [np.zeros(len(table), int)]
    for depth, level in enumerate(table):
        paths.append((paths[-1] + " / " if depth else "") + table[level].astype(str))
        nodes.append(table.groupby([nodes[-1], table[level].astype(str)]).ngroup().to_numpy())
    if nodes[-1].max() == 0:
        raise ValueError(f"Every player is labelled {paths[-1][0]!r}: need at least two classes.")
    groups = None if groups is None else per_player(groups, sequences.index, "group")
    fold = _assign_folds(paths[-1], folds, groups, seed)

    everyone = np.ones(len(fold), bool)
    splits = [(everyone, everyone)]
    if folds != LEAVE_ONE_OUT:
        splits = [(fold != number, fold == number) for number in np.unique(fold)]
    jobs = [
        (depth, node, train & (nodes[depth] == node), test, nodes[depth + 1])
        for depth in range(table.shape[1])
        for node in np.unique(nodes[depth])
        for train, test in splits
    ]
    if lost := [paths[d][nodes[d] == n].iloc[0] for d, n, train, *_ in jobs if not train.any()]:
        raise ValueError(f"One fold holds every player of type {lost[0]!r}: try other folds.")
    _warn_of_unseen_actions(sequences, fold)
    for model in classifiers.values():
        if isinstance(model, SequenceClassifier):
            model._warn_of_settings()
    n_jobs = 1 if folds == LEAVE_ONE_OUT else None  # there, each job spreads its own folds
    decide = partial(_decide, classifiers, sequences)
    decisions = parallel_map(decide, jobs, description="Cross-validating", n_jobs=n_jobs)

    frames = []
    for name in classifiers:
        chained = nodes[0]
        for depth, level in enumerate(table):
            parent, truth = nodes[depth], nodes[depth + 1]
            routed, predicted, chained = chained, truth.copy(), np.full_like(truth, -1)
            for (at, node, _, test, _), decision in zip(jobs, decisions, strict=True):
                if at == depth:
                    predicted[test & (parent == node)] = decision[name][parent[test] == node]
                    chained[test & (routed == node)] = decision[name][routed[test] == node]
            label_of = table[level].groupby(truth).first().to_numpy()
            if min(predicted.min(), chained.min()) < 0:
                label_of = np.append(label_of.astype(object), UNDECIDED)
            choice = pd.Series(truth).groupby(parent).transform("nunique") > 1
            columns = {
                **{"method": name, "level": level, "player": sequences.index, "fold": fold},
                **{"parent": paths[depth], "type": table[level], "predicted": label_of[predicted]},
                "correct": pd.Series(predicted == truth, dtype="boolean").where(choice),
                **{"chained": label_of[chained], "chained_correct": chained == truth},
            }
            frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def _warn_of_unseen_actions(sequences: pd.Series, fold: np.ndarray) -> None:
    coded = encode(sequences)
    uses = pd.Series(fold[coded.owners]).groupby(coded.codes).agg(["min", "max", "size"])
    if len(rare := uses["size"][uses["min"] == uses["max"]]):
        name = coded.alphabet.tolist()[rare.index[0]]
        message = f"Actions that occur in one fold only, like {name!r}, and so were never"
        warnings.warn(f"{message} learned: {rare.sum():,}.", UnseenActionWarning, stacklevel=3)


def recognition_rates(predictions: pd.DataFrame) -> pd.DataFrame:
    """The share of each type's players that each method recognised.

    Parameters
    ----------
    predictions
        The result of `cross_validate_hierarchy`.

    Returns
    -------
    pandas.DataFrame
        A row per ``method``, ``level``, ``parent`` and ``type``: the number of ``players``, how
        many were ``recognised`` given their true parent, that ``rate`` with its exact 95% interval
        (``low``, ``high``), and the ``chained_rate``. The rate is missing for a type without
        siblings. The interval takes players as independent, so it is too narrow if they are not.
    """
    rows = []
    for (method, level), part in predictions.groupby(["method", "level"], sort=False):
        for (parent, kind), own in part.groupby(["parent", "type"]):
            hits, rates = np.nan, (np.nan,) * 3
            if own["correct"].notna().all():
                hits = int(own["correct"].sum())
                rates = (hits / len(own), *interval(int(hits), len(own)))
            chained = own["chained_correct"].mean()
            rows.append((method, level, parent, kind, len(own), hits, *rates, chained))
    columns = ["method", "level", "parent", "type", "players", "recognised"]
    columns += ["rate", "low", "high", "chained_rate"]
    return pd.DataFrame(rows, columns=columns).astype({"recognised": "Int64"})


def compare_classifiers(
    sequences: Sequences,
    labels: Any,
    model: Any = None,
    *,
    folds: int | str = 5,
    groups: Any = None,
    seed: int = 0,
    return_predictions: bool = False,
) -> Any:
    """Cross-validate a classifier of actions against the baselines, on the same folds.

    Parameters
    ----------
    sequences, labels
        A sequence of actions and a label per player; or a column of labels per level.
    model
        By default ``AutoHMMClassifier(random_state=seed)``. Give several as a dictionary by name.
    folds, groups, seed
        As for `cross_validate_hierarchy`.
    return_predictions
        Also return that function's table, with a row per method, level and player.

    Returns
    -------
    pandas.DataFrame
        By ``method`` and ``level``, the balanced ``accuracy``: the mean of the types' recognition
        rates. Its 95% interval (``low``, ``high``) resamples the groups, or else the players.
    """
    sequences = as_series(sequences)
    model = AutoHMMClassifier(random_state=seed) if model is None else model
    if not isinstance(model, Mapping):
        names = {AutoHMMClassifier: "automatic HMM", HMMClassifier: "HMM"}
        model = {names.get(type(model), type(model).__name__): model}
    if not isinstance(labels, pd.DataFrame):
        labels = pd.DataFrame({"label": per_player(labels, sequences.index)}, sequences.index)
    elif "player" in labels and labels.shape[1] > 1:
        labels = labels.set_index("player")
    methods = {**model, **{name: each for name, each in baselines().items() if name not in model}}
    held = cross_validate_hierarchy(
        methods, sequences, labels, folds=folds, groups=groups, seed=seed
    )
    rows = np.arange(len(sequences))
    units = rows if groups is None else pd.factorize(per_player(groups, sequences.index))[0]
    # The same subtype under two parents is two types.
    judged = held.assign(
        player=np.resize(rows, len(held)),
        type=held.groupby(["parent", "type"], sort=False).ngroup(),
    )
    table = balanced_accuracy(judged, pd.Series(units), seed=seed)
    return (table, held) if return_predictions else table
