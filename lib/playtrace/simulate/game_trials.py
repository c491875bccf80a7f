"""The paper's experiment, repeated: play games, and classify the players of each."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Unpack

import pandas as pd
from joblib import parallel_config

from playtrace.actions.hierarchy import LEAVE_ONE_OUT, cross_validate_hierarchy, recognition_rates
from playtrace.actions.sequences import UnseenActionWarning, action_sequences
from playtrace.evaluation.validation import Classifier
from playtrace.parallel import parallel_map
from playtrace.simulate.game import GameSettings, play, player_types


def predictions_by_game(
    classifiers: Mapping[str, Classifier],
    seeds: Iterable[int],
    lower_only: bool = False,
    **settings: Unpack[GameSettings],
) -> list[pd.DataFrame]:
    """Leave-one-out `cross_validate_hierarchy` in one simulated game per seed, through joblib.

    ``game`` is the seed, and ``fetching`` the share of the player's actions spent in the states
    hunt and transit. `lower_only` leaves out the Killers, and `settings` go to `simulate_game`.
    """

    def trial(seed: int) -> pd.DataFrame:
        log = play(seed, **settings).actions
        types = player_types(log[log["kind"] != "K"] if lower_only else log)
        sequences = action_sequences(log)[types.index]
        # Often just one MarkovKiller dies in a game. That is expected, and not a flaw in the log.
        with warnings.catch_warnings(action="ignore", category=UnseenActionWarning):
            calls = cross_validate_hierarchy(classifiers, sequences, types, folds=LEAVE_ONE_OUT)
        fetching = log["state"].isin(["hunt", "transit"]).groupby(log["player"]).mean()
        return calls.assign(game=seed, fetching=calls["player"].map(fetching))

    first, *others = seeds
    with parallel_config(n_jobs=1):  # compile here, once, and not in every worker
        calls = trial(first)
    return [calls, *parallel_map(trial, others, description="Games")]


def recognition_by_game(
    classifiers: Mapping[str, Classifier],
    seeds: Iterable[int],
    lower_only: bool = False,
    **settings: Unpack[GameSettings],
) -> pd.DataFrame:
    """The `recognition_rates` of `predictions_by_game`, with the seed as ``game``."""
    games = predictions_by_game(classifiers, seeds, lower_only, **settings)
    rates = [recognition_rates(calls).assign(game=calls["game"][0]) for calls in games]
    return pd.concat(rates, ignore_index=True)
