"""Cross-validate classifiers down a hierarchy of labels (Matsumoto and Thawonmas, section 4)."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from playtrace.actions.sequences import Sequences, UnseenActionWarning, as_series, encode
from playtrace.evaluation.folds import group_numbers
from playtrace.evaluation.labels import per_player
from playtrace.evaluation.validation import UNDECIDED, fit, held_out
from playtrace.intervals import interval
from playtrace.parallel import each_warning_once, parallel_map

LEAVE_ONE_OUT = "leave-one-out"


def _tree(levels: pd.DataFrame, players: pd.Index) -> tuple[pd.DataFrame, list, list]:
    """The labels by level; and by depth, from the root at 0, each player's node: name and number.

    A node is a path of labels from the root. A type that is not divided repeats its label.
    """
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
    return labels, paths, nodes


def _assign_folds(paths: pd.Series, folds: int | str, groups: Any, seed: int) -> np.ndarray:
    """Each player's fold. `paths` names each player's leaf of the hierarchy."""
    unit = "player" if groups is None else "group"
    fold = np.arange(len(paths)) if groups is None else groups.copy()
    if (sizes := pd.Series(fold).groupby(paths).nunique()).min() < 2:
        raise ValueError(f"Type {sizes.idxmin()!r} has one {unit}: it cannot be held out.")
    if folds == LEAVE_ONE_OUT:
        return fold
    if not isinstance(folds, int | np.integer):
        raise ValueError(f"folds must be a whole number or {LEAVE_ONE_OUT!r}, not {folds!r}.")
    if folds > fold.max() + 1:
        raise ValueError(f"{folds} folds are too many for {fold.max() + 1} {unit}s.")
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    # scikit-learn warns of a type with fewer players than folds. Each has two, which is enough.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = list(splitter(folds, shuffle=True, random_state=seed).split(paths, paths, fold))
    for number, (_, test) in enumerate(splits):
        fold[test] = number
    if (n := pd.Series(fold).groupby(paths).nunique()).min() < 2:
        raise ValueError(f"One fold holds every player of type {n.idxmin()!r}: try other folds.")
    return fold


def choose(
    model: Any, sequences: pd.Series, fold: np.ndarray, groups: Any, child: Any, inside: Any
) -> np.ndarray:
    """Each player's `child` of one node (-1 if undecided), by a model that never saw their fold.

    The model learns from the players `inside` the node. It also answers for those outside, in case
    the level above sends them here by mistake.
    """

    def predict(test: np.ndarray) -> Any:
        train = inside & ~test
        if len(set(child[train])) < 2:  # there is nothing to choose
            return child[train].max(initial=-1)
        known = sequences[train], child[train], None if groups is None else groups[train]
        return fit(model, *known).predict(sequences[test])

    chosen, sizes = np.empty(len(child), object), pd.Series(child[inside]).value_counts()
    if len(sizes) == 1:
        return np.full(len(child), sizes.index[0])
    if len(set(fold)) == len(fold) and sizes.min() > 1:  # leave-one-out, which has short cuts
        chosen[inside] = held_out(model, sequences[inside], child[inside]).predicted
        tests = [] if inside.all() else [~inside]
    else:
        tests = [fold == number for number in np.unique(fold)]
    answers = parallel_map(predict, tests, description="Cross-validating")
    for test, answer in zip(tests, answers, strict=True):
        chosen[test] = answer
    return np.where(chosen == UNDECIDED, -1, chosen).astype(int)


def _descend(decide: Callable, labels: pd.DataFrame, nodes: list) -> Iterator[dict[str, Any]]:
    """One classifier's columns for each level: from the true parent, and from its own guess."""
    chained, everyone = nodes[0], np.arange(len(labels))
    for level, (parent, truth) in zip(labels, pairwise(nodes), strict=True):
        # A row for each node above. One more, number -1, keeps the undecided undecided.
        rows = [decide(truth, parent == node) for node in np.unique(parent)]
        choices = np.array([*rows, np.full(len(labels), -1)])
        predicted, chained = choices[parent, everyone], choices[chained, everyone]
        label_of = labels[level].groupby(truth).first().to_numpy()
        if min(predicted.min(), chained.min()) < 0:
            label_of = np.append(label_of.astype(object), UNDECIDED)
        has_siblings = pd.Series(truth).groupby(parent).transform("nunique") > 1
        yield {
            "type": labels[level],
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
        The number of stratified folds, or ``"leave-one-out"``: a fold for each player or group.
    groups
        A value per player, such as the person behind it; a group is never split between folds.
        A classifier whose ``fit`` takes ``groups`` is given those of its training players.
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
    labels, paths, nodes = _tree(levels, sequences.index)
    units = group_numbers(groups, labels.iloc[:, 0].to_numpy(), sequences.index)
    groups = None if groups is None else units
    fold = _assign_folds(paths[-1], folds, groups, seed)
    _warn_of_unseen_actions(sequences, fold)
    frames = []
    with each_warning_once():
        warnings.simplefilter("ignore", UnseenActionWarning)  # they were counted above
        for name, model in classifiers.items():
            decide = partial(choose, model, sequences, fold, groups)
            for depth, verdicts in enumerate(_descend(decide, labels, nodes)):
                who = {"method": name, "level": labels.columns[depth], "player": sequences.index}
                frames.append(pd.DataFrame(who | {"fold": fold, "parent": paths[depth]} | verdicts))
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
