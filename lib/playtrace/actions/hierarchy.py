"""Cross-validate classifiers down a hierarchy of labels (Matsumoto and Thawonmas, section 4)."""

import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

import playtrace
from playtrace.actions.hmm import HMMClassifier
from playtrace.actions.sequences import Sequences, UnseenActionWarning, as_series, encode
from playtrace.discovery.auto import AutoHMMClassifier
from playtrace.intervals import interval
from playtrace.labels import per_player
from playtrace.parallel import parallel_map
from playtrace.validation import UNDECIDED, held_out

LEAVE_ONE_OUT = "leave-one-out"


class _Tree(NamedTuple):
    """The hierarchy, with an entry per player. A node is a path of labels from the root."""

    labels: pd.DataFrame  #: a column per level; a type that is not divided repeats its label
    paths: list[pd.Series]  #: by depth, from the root at 0: the node's name
    nodes: list[np.ndarray]  #: and its number


class _Choice(NamedTuple):
    """One classifier's job: choose among a node's children, for the players in `test`."""

    depth: int
    node: int
    train: np.ndarray
    test: np.ndarray
    child: np.ndarray  #: each player's true node, one level down


def _tree(levels: pd.DataFrame, players: pd.Index) -> _Tree:
    given = levels.astype(object).where(levels.notna() & (levels != ""))
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pandas 2 downcasts
        given = given.ffill(axis=1)
    labels = pd.DataFrame({level: per_player(given[level], players) for level in levels})
    paths, nodes = [pd.Series("", labels.index)], [np.zeros(len(labels), int)]
    for depth, level in enumerate(labels):
        paths.append((paths[-1] + " / " if depth else "") + labels[level].astype(str))
        nodes.append(labels.groupby([nodes[-1], labels[level].astype(str)]).ngroup().to_numpy())
    if nodes[-1].max() == 0:
        raise ValueError(f"Every player is labelled {paths[-1][0]!r}: need at least two classes.")
    return _Tree(labels, paths, nodes)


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
    classifiers: Mapping[str, Any], sequences: pd.Series, choice: _Choice
) -> dict[str, np.ndarray]:
    """Each classifier's answer to a `choice`."""
    _, _, train, test, child = choice
    with warnings.catch_warnings(action="ignore", category=UnseenActionWarning):  # counted apart
        if not (train & test).any() or len(set(child[train])) == 1:
            return _predict(classifiers, sequences[train], child[train], sequences[test])
        # Leave-one-out. Players from other branches were never in this node's training set.
        chosen = {name: child.copy() for name in classifiers}
        if not train.all():
            others = _predict(classifiers, sequences[train], child[train], sequences[~train])
            for name in classifiers:
                chosen[name][~train] = others[name]
        for name, model in classifiers.items():
            own = held_out(model, sequences[train], child[train])
            chosen[name][train] = _numbers(own.predicted)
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
    # scikit-learn warns of a type with fewer players than folds. Each has two, which is enough.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for number, (_, test) in enumerate(split(paths, paths, None if groups is None else units)):
            fold[test] = number
    if (n := pd.Series(fold).groupby(paths).nunique()).min() < 2:
        raise ValueError(f"One fold holds every player of type {n.idxmin()!r}: try other folds.")
    return fold


def _choices(tree: _Tree, fold: np.ndarray, one_by_one: bool) -> list[_Choice]:
    """A job for each node and fold. A job that leaves out `one_by_one` has all the folds."""
    everyone = np.ones(len(fold), bool)
    splits = [(everyone, everyone)]
    if not one_by_one:
        splits = [(fold != number, fold == number) for number in np.unique(fold)]
    return [
        _Choice(depth, node, train & (nodes == node), test, tree.nodes[depth + 1])
        for depth, nodes in enumerate(tree.nodes[:-1])
        for node in np.unique(nodes)
        for train, test in splits
    ]


def _follow(answers: list[tuple[_Choice, np.ndarray]], depth: int, at: np.ndarray) -> np.ndarray:
    """The child chosen for each player, by the classifier of the node that they are `at`."""
    chosen = np.full(len(at), -1)
    for choice, answer in answers:
        if choice.depth == depth:
            chosen[choice.test & (at == choice.node)] = answer[at[choice.test] == choice.node]
    return chosen


def _levels(tree: _Tree, answers: list[tuple[_Choice, np.ndarray]]) -> Iterator[dict[str, Any]]:
    """One classifier's columns for each level: from the true parent, and from its own guess."""
    chained = tree.nodes[0]
    for depth, level in enumerate(tree.labels):
        parent, truth = tree.nodes[depth : depth + 2]
        predicted, chained = _follow(answers, depth, parent), _follow(answers, depth, chained)
        label_of = tree.labels[level].groupby(truth).first().to_numpy()
        if min(predicted.min(), chained.min()) < 0:
            label_of = np.append(label_of.astype(object), UNDECIDED)
        has_siblings = pd.Series(truth).groupby(parent).transform("nunique") > 1
        yield {
            "parent": tree.paths[depth],
            "type": tree.labels[level],
            "predicted": label_of[predicted],
            "correct": pd.Series(predicted == truth, dtype="boolean").where(has_siblings),
            "chained": label_of[chained],
            "chained_correct": chained == truth,
        }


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
    tree = _tree(levels, sequences.index)
    groups = None if groups is None else per_player(groups, sequences.index, "group")
    fold = _assign_folds(tree.paths[-1], folds, groups, seed)
    _warn_of_unseen_actions(sequences, fold)

    choices = _choices(tree, fold, one_by_one=folds == LEAVE_ONE_OUT)
    n_jobs = 1 if folds == LEAVE_ONE_OUT else None  # there, each job spreads its own folds
    decide = partial(_decide, classifiers, sequences)
    decisions = parallel_map(decide, choices, description="Cross-validating", n_jobs=n_jobs)

    frames = []
    for name in classifiers:
        answers = [(choice, each[name]) for choice, each in zip(choices, decisions, strict=True)]
        for level, columns in zip(tree.labels, _levels(tree, answers), strict=True):
            who = {"method": name, "level": level, "player": sequences.index, "fold": fold}
            frames.append(pd.DataFrame(who | columns))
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


def __getattr__(name: str) -> Any:
    """`compare_classifiers` can still be imported from here."""
    if name != "compare_classifiers":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return playtrace.compare_classifiers
