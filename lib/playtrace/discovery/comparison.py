"""A classifier of actions beside its rivals, on the same folds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from playtrace.actions.baselines import baselines
from playtrace.actions.hierarchy import cross_validate_hierarchy
from playtrace.actions.hmm import HMMClassifier
from playtrace.actions.sequences import Sequences, as_series
from playtrace.discovery.auto import AutoHMMClassifier
from playtrace.intervals import balanced_accuracy
from playtrace.labels import per_player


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

    Examples
    --------
    >>> plays = [["walk", "walk", "chat", "chat"] * 3, ["walk", "chat"] * 6] * 6
    >>> table = compare_classifiers(plays, ["steady", "restless"] * 6, folds=2)
    >>> table.accuracy.droplevel("level")[["automatic HMM", "AMBR"]].tolist()
    [1.0, 0.5]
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
