"""Cross-validate classifiers down a hierarchy of labels (Matsumoto and Thawonmas, section 4).

A *node* of the hierarchy is a path of labels from the top, such as ``MK / EMK``. The nodes of each
level are numbered from 0, and -1 stands for an undecided player.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from playtrace.actions.base import check_whole
from playtrace.actions.sequences import Sequences, UnseenActionWarning, as_series, encode
from playtrace.evaluation.folds import deal, each_fold, group_numbers
from playtrace.evaluation.labels import per_player
from playtrace.evaluation.validation import UNDECIDED, Classifier, fit, held_out
from playtrace.intervals import interval
from playtrace.parallel import each_warning_once
from playtrace.support.aliases import Groups, Labels

LEAVE_ONE_OUT = "leave-one-out"
_RATES = [
    "method", "level", "parent", "type",
    "players", "recognised", "rate", "low", "high", "chained_rate",
]  # fmt: skip


def _by_level(levels: Labels, players: pd.Index) -> pd.DataFrame:
    """A row of labels for each of the `players`. A type that is not divided repeats its label."""
    if not isinstance(levels, pd.DataFrame):
        name = getattr(levels, "name", None) or "label"
        levels = pd.DataFrame({name: per_player(levels, players)}, players)
    if "player" in levels and levels.shape[1] > 1:
        levels = levels.set_index("player")
    given = levels.astype(object).where(levels.notna() & (levels != ""))
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pandas 2 downcasts
        given = given.ffill(axis=1)
    return pd.DataFrame({level: per_player(given[level], players) for level in given})


def _paths(labels: pd.DataFrame) -> np.ndarray:
    """Each player's labels as one name, like ``MK / EMK``."""
    return np.array([" / ".join(map(str, row)) for row in labels.to_numpy(object)])


def spread_types(types: np.ndarray, group: np.ndarray, folds: int | str, seed: int) -> np.ndarray:
    """Each player's fold, such that every one of their `types` is left to learn from in each."""
    fold = group
    if folds != LEAVE_ONE_OUT:
        check_whole(f"Unless it is {LEAVE_ONE_OUT!r}, folds", folds, 2)
        if int(folds) > group.max() + 1:
            raise ValueError(f"{folds} folds are too many for {group.max() + 1} players or groups.")
        # A group that holds several types is dealt out as its rarest, which has the least to spare.
        rarity = pd.Series(types).value_counts().index.get_indexer(pd.Index(types))
        rarest = pd.Series(rarity).groupby(group).transform("max")
        fold = deal(rarest, group, int(folds), seed)
    reached = pd.Series(fold).groupby(types).nunique()
    if reached.min() < 2:
        raise ValueError(
            f"Type {reached.idxmin()!r} has one player, or all its groups fell into one fold, so "
            f"it cannot be held out. Add players to it, drop it, or try folds={LEAVE_ONE_OUT!r}."
        )
    return fold


def choose(
    model: Classifier,
    sequences: pd.Series,
    fold: np.ndarray,
    groups: np.ndarray | None,
    child: np.ndarray,
    inside: np.ndarray,
) -> np.ndarray:
    """The child of one node that each player is given, by a model that never saw their fold.

    The model learns the true `child` of the players `inside` the node. It also answers for those
    outside, in case the level above sends them here by mistake.
    """

    def judge(held: np.ndarray) -> pd.Series:
        known = inside & ~held
        known_groups = None if groups is None else groups[known]
        fitted = fit(model, sequences[known], child[known], known_groups)
        return pd.Series(fitted.predict(sequences[held]), sequences.index[held])

    if np.ptp(child[inside]) == 0:  # the node is not divided
        return np.full(len(child), child[inside][0])
    if len(set(fold)) < len(fold):
        answers = each_fold(judge, fold, description="Cross-validating")
    else:  # leave-one-out has short cuts, and one model serves everyone outside
        answers = [held_out(model, sequences[inside], child[inside]).predicted]
        if not inside.all():
            answers.append(judge(~inside))
    chosen = pd.concat(answers).reindex(sequences.index)
    return np.where(chosen == UNDECIDED, -1, chosen).astype(int)


def _descend(decide: Callable[..., np.ndarray], labels: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """One classifier's verdicts at each level: from the true parent, and from its own guess."""
    everyone = np.arange(len(labels))
    parent = chained = np.zeros(len(labels), int)
    for depth, level in enumerate(labels):
        truth = labels.groupby([parent, labels[level].astype(str)]).ngroup().to_numpy()
        # A row for each node above. One more, number -1, keeps the undecided undecided.
        rows = [decide(truth, parent == node) for node in np.unique(parent)]
        choices = np.array([*rows, np.full(len(labels), -1)])
        predicted = choices[parent, everyone]
        chained = choices[chained, everyone]
        label_of = dict(zip(truth, labels[level], strict=True)) | {-1: UNDECIDED}
        has_siblings = pd.Series(truth).groupby(parent).transform("nunique") > 1
        verdicts = {
            "parent": _paths(labels.iloc[:, :depth]),
            "type": labels[level],
            "predicted": list(map(label_of.get, predicted)),
            "correct": pd.Series(predicted == truth, dtype="boolean").where(has_siblings),
            "chained": list(map(label_of.get, chained)),
            "chained_correct": chained == truth,
        }
        yield pd.DataFrame(verdicts)
        parent = truth


def cross_validate_hierarchy(
    classifiers: Mapping[str, Classifier],
    sequences: Sequences,
    levels: Labels,
    *,
    folds: int | str = 5,
    groups: Groups = None,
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
        A column of labels per level, the coarsest first, matched to the players by id; or one
        label per player. A blank below the first level means that the type is not divided further.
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
    sequences = as_series(sequences)
    labels = _by_level(levels, sequences.index)
    if not classifiers or len(labels.drop_duplicates()) < 2:
        raise ValueError("Give at least one classifier, and labels of at least two classes.")
    leaves = _paths(labels)
    group = group_numbers(groups, leaves, sequences.index)
    fold = spread_types(leaves, group, folds, seed)
    _warn_of_unseen_actions(sequences, fold)
    tables = {}
    with each_warning_once():
        warnings.simplefilter("ignore", UnseenActionWarning)  # they were counted above
        for name, model in classifiers.items():
            decide = partial(choose, model, sequences, fold, None if groups is None else group)
            for level, verdicts in zip(labels, _descend(decide, labels), strict=True):
                who = {"method": name, "level": level, "player": sequences.index, "fold": fold}
                tables[name, level] = pd.DataFrame(who).join(verdicts)
    return pd.concat(tables, ignore_index=True)


def _warn_of_unseen_actions(sequences: pd.Series, fold: np.ndarray) -> None:
    coded = encode(sequences)
    folds_by_action = pd.Series(fold[coded.owners]).groupby(coded.codes)
    uses = folds_by_action.size()[folds_by_action.min() == folds_by_action.max()]
    if len(uses):
        name = coded.alphabet.tolist()[uses.index[0]]
        message = f"Actions that occur in one fold only, like {name!r}, and so were never learned"
        warnings.warn(f"{message}: {uses.sum():,}.", UnseenActionWarning, stacklevel=3)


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
            hits = own["correct"].astype(float).sum(skipna=False)
            ends = (np.nan, np.nan) if np.isnan(hits) else interval(hits, len(own))
            chained = own["chained_correct"].mean()
            rows.append(
                (method, level, parent, kind, len(own), hits, hits / len(own), *ends, chained)
            )
    return pd.DataFrame(rows, columns=_RATES).astype({"recognised": "Int64"})
