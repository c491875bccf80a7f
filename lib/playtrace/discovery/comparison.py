"""A classifier of actions beside its rivals, on the same folds."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from playtrace.actions.baselines import baselines
from playtrace.actions.hierarchy import choose, cross_validate_hierarchy
from playtrace.actions.hmm import HMMClassifier
from playtrace.actions.sequences import Sequences, as_series
from playtrace.discovery.auto import AutoHMMClassifier
from playtrace.discovery.ngrams import NGramRegression
from playtrace.evaluation.accuracy import accuracies
from playtrace.evaluation.folds import deal, group_numbers
from playtrace.evaluation.labels import per_player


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
        with ``lead_low``, ``lead_high`` and ``p``. See `playtrace.evaluation.accuracy.accuracies`.

    Examples
    --------
    >>> plays = [["walk", "walk", "chat", "chat"] * 3, ["walk", "chat"] * 6] * 6
    >>> models = {"automatic HMM": AutoHMMClassifier(), "n-gram regression": None}
    >>> table = compare_classifiers(plays, ["steady", "restless"] * 6, models, folds=2)
    >>> table.accuracy.droplevel("level")[["automatic HMM", "AMBR"]].tolist()
    [1.0, 0.5]
    """
    sequences = as_series(sequences)
    model = AutoHMMClassifier(random_state=seed) if model is None else model
    if not isinstance(model, Mapping):
        names = {AutoHMMClassifier: "automatic HMM", HMMClassifier: "HMM"}
        model = {names.get(type(model), type(model).__name__): model}
    if not isinstance(labels, pd.DataFrame):
        labels = labels.ravel().tolist() if isinstance(labels, np.ndarray) else labels
        labels = pd.DataFrame({"label": per_player(labels, sequences.index)}, sequences.index)
    elif "player" in labels and labels.shape[1] > 1:
        labels = labels.set_index("player")
    rivals = baselines() | {"n-gram regression": NGramRegression()}
    methods = {**model, **{name: each for name, each in rivals.items() if name not in model}}
    methods = {name: each for name, each in methods.items() if each is not None}
    folding = {"folds": folds, "groups": groups, "seed": seed}
    held = cross_validate_hierarchy(methods, sequences, labels, **folding)
    units = group_numbers(groups, held["type"][: len(sequences)].to_numpy(), sequences.index)
    tables = {
        level: _measure(methods, sequences, units, verdicts, seed)
        for level, verdicts in held.groupby("level", sort=False)
        if verdicts["correct"].notna().any()
    }
    table = pd.concat(tables, names=["level", "method"]).swaplevel().loc[list(methods)]
    return (table, held) if return_predictions else table


def _measure(
    methods: Mapping[str, Any], sequences: pd.Series, units: Any, held: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """The `accuracies` at one level, among the players who had several types to choose from."""
    right = held["correct"].to_numpy().reshape(len(methods), -1)
    right = pd.DataFrame(right.T, columns=list(methods)).dropna().astype(bool)
    players = held.iloc[right.index]
    sequences, units = sequences.iloc[right.index], units[right.index]
    parent = players["parent"].to_numpy()
    truth = players.groupby(["parent", "type"], sort=False).ngroup().to_numpy()

    def judge(rows: np.ndarray) -> np.ndarray:
        # Two folds vary a little more than five, which errs on the safe side, and are quicker.
        fold = deal(truth[rows], units[rows], 2, seed)
        part = sequences.iloc[rows], fold, units[rows], truth[rows]
        chosen = np.empty((len(methods), len(rows)))
        for inside in parent[rows] == np.unique(parent[rows])[:, None]:
            chosen[:, inside] = [choose(m, *part, inside)[inside] for m in methods.values()]
        return (chosen == truth[rows]).T

    with warnings.catch_warnings(action="ignore"):  # only the whole study's matter to the reader
        return accuracies(judge, right, truth, units).drop(columns="measured")
