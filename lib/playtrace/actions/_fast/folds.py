"""For speed only: every leave-one-out fold of an `HMMClassifier`, trained on a `product_graph`."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from playtrace.actions._fast.product_graph import Graph, build_graph, train_folds
from playtrace.actions._fast.recursions import own_scores
from playtrace.actions.parameters import SCORINGS, Parameters
from playtrace.actions.sequences import Coded
from playtrace.parallel import parallel_map

FOLDS_PER_JOB = 128


def held_out_scores(models: list[Any], sequences: pd.Series, target: np.ndarray) -> np.ndarray:
    """Scorings x models x players x classes. The `models` differ only in their rising max_iter."""
    coded, table = models[0]._prepare(sequences)
    scores = np.empty((len(SCORINGS), len(models), len(target), target.max() + 1))
    for position in range(target.max() + 1):
        inside = target == position
        own, others = _score_class(models, Parameters.untrained(table), coded, inside)
        scores[..., position][..., inside], scores[..., position][..., ~inside] = own, others
    return scores


def _score_class(
    models: list[Any], start: Parameters, coded: Coded, inside: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One class's scores (scorings x models x players) of its own players, and of the others."""
    own, others = coded.select(inside), coded.select(~inside)
    graph = build_graph(own, start.emissions > 0)
    players = np.arange(len(own.lengths))
    jobs = np.split(players, players[FOLDS_PER_JOB::FOLDS_PER_JOB])
    score = partial(_score_folds, models, start, own, graph)
    held_out = parallel_map(score, jobs, description="Leaving one out", prefer="threads")
    # The other classes' players were never in this training set: they share one more fold.
    nobody = _train(models, start, own, graph, np.array([len(players)]))[0]
    n = len(start.start)
    whole = [
        Parameters(f[:n], f[n : n + n * n].reshape(n, n), f[n + n * n :].reshape(n, -1))
        for f in nobody
    ]
    outside = [[each.log_scores(others, scoring) for each in whole] for scoring in SCORINGS]
    return np.concatenate(held_out).T, np.array(outside)


def _score_folds(
    models: list[Any],
    start: Parameters,
    own: Coded,
    graph: Graph | None,
    players: np.ndarray,
) -> np.ndarray:
    trained = _train(models, start, own, graph, players)
    first_runs = np.searchsorted(own.run_owners, np.append(players, players[-1] + 1))
    return own_scores(own.codes, own.runs, first_runs, trained, len(start.start))


def _train(
    models: list[Any],
    start: Parameters,
    own: Coded,
    graph: Graph | None,
    players: np.ndarray,
) -> np.ndarray:
    """Flat parameters (players x models x parameters); one past the last player is nobody."""
    if graph is None:  # too big: train the folds one by one
        rests = (own.select(np.arange(len(own.lengths)) != player) for player in players)
        return np.array([[_flat(*m._train(start, r).models) for m in models] for r in rests])
    (n, m), model = start.emissions.shape, models[0]
    rows = np.cumsum([0] + [n] * (n + 1) + [m] * n)
    least_gain = float(model.tol) * (len(own.codes) - np.append(own.lengths, 0)[players])
    caps, untrained = np.array([each.max_iter for each in models]), np.append(_flat(start), 1)
    trained = train_folds(
        graph, players, untrained, rows, float(model.pseudocount), least_gain, caps
    )
    return trained[..., :-1].copy()


def _flat(parameters: Parameters) -> np.ndarray:
    return np.concatenate([part.ravel() for part in parameters])
