"""The paper's experiment, repeated: play games, and classify the players of each."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from playtrace.actions.hierarchy import LEAVE_ONE_OUT, cross_validate_hierarchy, recognition_rates
from playtrace.actions.sequences import UnseenActionWarning, action_sequences
from playtrace.parallel import parallel_map
from playtrace.simulate.game import player_types, simulate_game


def _trial(
    classifiers: Mapping[str, Any], lower_only: bool, settings: dict[str, Any], seed: int
) -> pd.DataFrame:
    actions = simulate_game(seed, **settings)
    sequences, types = action_sequences(actions), player_types(actions)
    if lower_only:
        types = types[types["upper"] == "MK"]
    sequences = sequences[types.index]
    # Often just one MarkovKiller dies in a game. That is expected, and not a flaw in the log.
    with warnings.catch_warnings(action="ignore", category=UnseenActionWarning):
        predictions = cross_validate_hierarchy(classifiers, sequences, types, folds=LEAVE_ONE_OUT)
    return recognition_rates(predictions).assign(game=seed)


def recognition_by_game(
    classifiers: Mapping[str, Any],
    seeds: Iterable[int],
    *,
    lower_only: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Leave-one-out `recognition_rates` in one simulated game per seed, with the seed as ``game``.

    `lower_only` leaves out the Killers, and `settings` go to `simulate_game`. Games run through
    joblib.
    """
    trial = partial(_trial, classifiers, lower_only, settings)
    return pd.concat(parallel_map(trial, seeds, description="Games"), ignore_index=True)
