"""For speed only: every leave-one-out fold of an `HMMClassifier`, trained on a `product_graph`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from playtrace.actions._fast.product_graph import Graph, build_graph, train_folds
from playtrace.actions._fast.recursions import log_scores
from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import Coded
from playtrace.parallel import parallel_map

FOLDS_PER_JOB = 128


def held_out_scores(
    model: Any, sequences: pd.Series, target: np.ndarray, scorings: Sequence[str], caps: list[int]
) -> np.ndarray:
    """Scorings x caps x players x classes. The `caps` are rising values of ``max_iter``."""
    coded, _, (start,) = model._prepare(sequences)
    scores = np.empty((len(scorings), len(caps), len(target), target.max() + 1))
    for k in range(target.max() + 1):
        inside = target == k
        own, others = coded.select(inside), coded.select(~inside)
        train = partial(_train, model, caps, start, own, build_graph(own, start.emissions > 0))
        score, players = partial(_score, train, scorings, own), np.arange(inside.sum())
        jobs = np.split(players, players[FOLDS_PER_JOB::FOLDS_PER_JOB])
        found = parallel_map(score, jobs, description="Leaving one out", prefer="threads")
        scores[..., k][..., inside] = np.concatenate(found).T
        # The other classes' players were never in this training set: they share one more fold.
        (whole,) = train(np.array([len(players)]))
        scores[..., k][..., ~inside] = [[m.log_scores(others, s) for m in whole] for s in scorings]
    return scores


def _score(train: Callable, scorings: Sequence[str], own: Coded, players: np.ndarray) -> np.ndarray:
    """`players` x caps x scorings: each one's score in the model that left them out."""
    trained = train(players)
    scores = np.empty((len(players), len(trained[0]), len(scorings)))
    first_run = np.searchsorted(own.run_owners, np.append(players, players[-1] + 1))
    for i, cap, s in np.ndindex(scores.shape):
        start, transitions, emissions = trained[i][cap]
        model = start, transitions, emissions.T.copy(), scorings[s] == "viterbi"
        runs = own.runs[first_run[i] : first_run[i + 1] + 1]
        scores[i, cap, s] = log_scores(own.codes, runs, *model).sum()
    return scores


def _train(
    model: Any, caps: list[int], start: Parameters, own: Coded, graph: Graph | None, players: Any
) -> list[list[Parameters]]:
    """`players` x caps: the models without each. One past the last player is nobody."""
    if graph is None:  # too big: train the folds one by one
        models = [clone(model).set_params(max_iter=cap) for cap in caps]
        rests = (own.select(np.arange(len(own.lengths)) != player) for player in players)
        return [[model._train(start, rest).models[0] for model in models] for rest in rests]
    n, m = start.emissions.shape
    rows = np.cumsum([0] + [n] * (n + 1) + [m] * n)
    untrained = np.concatenate([*map(np.ravel, start), [1]])
    least_gain = float(model.tol) * (len(own.codes) - np.append(own.lengths, 0)[players])
    settings = float(model.pseudocount), least_gain, np.array(caps)
    flat = train_folds(graph, players, untrained, rows, *settings)

    def unpack(each: np.ndarray) -> Parameters:
        cut = n + n * n
        return Parameters(each[:n], each[n:cut].reshape(n, n), each[cut:-1].reshape(n, m))

    return [list(map(unpack, by_cap)) for by_cap in flat]
