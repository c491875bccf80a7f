"""A classifier of actions beside its rivals, on the same folds."""

import warnings
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from playtrace.actions.baselines import baselines
from playtrace.actions.hierarchy import choose, cross_validate_hierarchy, spread_types
from playtrace.actions.hmm import HMMClassifier
from playtrace.actions.sequences import Sequences, as_series
from playtrace.discovery.auto import AutoHMMClassifier
from playtrace.discovery.ngrams import NGramRegression
from playtrace.evaluation.accuracy import accuracies
from playtrace.evaluation.folds import group_numbers
from playtrace.evaluation.validation import Classifier
from playtrace.support.aliases import Groups, Labels

_NAMES = {AutoHMMClassifier: "automatic HMM", HMMClassifier: "HMM"}
#: How many times the players are split into two halves, to find the intervals of accuracy.
#: Filters get 16 splits, but these models take far longer to fit.
PAIRS = 8


def compare_classifiers(
    sequences: Sequences,
    labels: Labels,
    model: Classifier | Mapping[str, Classifier | None] | None = None,
    *,
    folds: int | str = 5,
    groups: Groups = None,
    seed: int = 0,
    return_predictions: bool = False,
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """Cross-validate a classifier of actions against the baselines, on the same folds.

    Parameters
    ----------
    sequences, labels
        A sequence of actions and a label per player; or a column of labels per level. Labels with
        ids go by id, and a list goes by position.
    model
        By default ``AutoHMMClassifier(random_state=seed)``. Give several as a dictionary by name.
        A baseline's name replaces that baseline, and with ``None`` leaves it out.
    folds, groups, seed
        As for `cross_validate_hierarchy`.
    return_predictions
        Also return that function's table, with a row per method, level and player.

    Returns
    -------
    pandas.DataFrame
        By ``method`` and ``level``, the balanced ``accuracy``: the mean of the types' recognition
        rates, with its 95% interval (``low``, ``high``). Then its ``lead`` over the first method,
        with ``lead_low``, ``lead_high`` and ``p``. The intervals come from halves of the players
        (see `playtrace.evaluation.accuracy`). ``measured`` is False where a half was too small for
        the method, as with fewer than four players or groups of a type: they are then very wide.

    Examples
    --------
    >>> plays = [["walk", "walk", "chat", "chat"] * 3, ["walk", "chat"] * 6] * 6
    >>> no_rival = {"n-gram regression": None}  # which takes longest
    >>> table = compare_classifiers(plays, ["steady", "restless"] * 6, no_rival, folds=2)
    >>> table.accuracy.droplevel("level")[["AMBR", "Markov chain"]].tolist()
    [0.5, 1.0]
    """
    sequences = as_series(sequences)
    model = AutoHMMClassifier(random_state=seed) if model is None else model
    if not isinstance(model, Mapping):
        model = {_NAMES.get(type(model), type(model).__name__): model}
    rivals = baselines() | {"n-gram regression": NGramRegression()}
    # Your own come first, and replace any rival of the same name.
    methods = {
        name: each for name, each in {**model, **rivals, **model}.items() if each is not None
    }
    held = cross_validate_hierarchy(
        methods, sequences, labels, folds=folds, groups=groups, seed=seed
    )
    top_types = held["type"][: len(sequences)].to_numpy()
    group = group_numbers(groups, top_types, sequences.index)
    tables = {
        level: _measure(methods, sequences, group, verdicts, seed)
        for level, verdicts in held.groupby("level", sort=False)
        if verdicts["correct"].notna().any()
    }
    table = pd.concat(tables, names=["level", "method"]).swaplevel().loc[list(methods)]
    return (table, held) if return_predictions else table


def _measure(
    methods: Mapping[str, Classifier],
    sequences: pd.Series,
    group: np.ndarray,
    verdicts: pd.DataFrame,
    seed: int,
) -> pd.DataFrame:
    """The `accuracies` at one level, among the players who had several types to choose from."""
    by_method = verdicts["correct"].to_numpy().reshape(len(methods), -1)
    right = pd.DataFrame(by_method.T, columns=list(methods)).dropna().astype(bool)
    players = verdicts.iloc[right.index]
    sequences = sequences.iloc[right.index]
    group = group[right.index]
    parent = players["parent"].to_numpy()
    truth = players.groupby(["parent", "type"], sort=False).ngroup().to_numpy()

    def right_among(rows: np.ndarray, model: Classifier) -> np.ndarray:
        # Two folds vary a little more than five, which errs on the safe side, and are quicker.
        fold = spread_types(truth[rows], group[rows], 2, seed)
        chosen = np.empty(len(rows))
        for node in np.unique(parent[rows]):
            inside = parent[rows] == node
            choices = choose(model, sequences.iloc[rows], fold, group[rows], truth[rows], inside)
            chosen[inside] = choices[inside]
        return chosen == truth[rows]

    def judge(rows: np.ndarray) -> np.ndarray:
        table = np.full((len(rows), len(methods)), np.nan)
        for column, model in enumerate(methods.values()):
            with suppress(ValueError):  # too few players for this method, which stays NaN
                table[:, column] = right_among(rows, model)
        return table

    with warnings.catch_warnings(action="ignore"):  # only the whole study's matter to the reader
        return accuracies(judge, right, truth, group, PAIRS)
