"""Exact leave-one-out scores of the HMM classifier; `product_graph` explains why they are quick."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from playtrace.actions.base import labelled, refit_without
from playtrace.actions.parameters import SCORINGS, Parameters
from playtrace.actions.product_graph import Graph, build_graph, train_folds
from playtrace.actions.recursions import own_scores
from playtrace.actions.sequences import Coded, Sequences
from playtrace.parallel import parallel_map

FOLDS_PER_JOB = 128


def leave_one_out_scores(model: Any, sequences: Sequences, labels: Any) -> pd.DataFrame:
    """Each player's scores from `model` fitted afresh to all the other players.

    Row ``i`` equals ``clone(model).fit(<all but i>).log_scores(<i>)``, with the same smoothing and
    with the stopping rule applied to each fold. It is quickest when the starting emissions have
    many zeros, like Table 1. A model without starting emissions, or of a subclass that
    replaces a method, is refitted for every player.
    Folds run through joblib, on every core unless ``joblib.parallel_config`` says otherwise.

    Parameters
    ----------
    model
        An `HMMClassifier`, or another classifier with ``log_scores``. It is not changed, and
        whatever it has learned is ignored.
    sequences, labels
        A sequence of actions and a class per player. Every class needs at least two players.

    Returns
    -------
    pandas.DataFrame
        Natural log-probabilities, with a row per player and a column per class.

    Examples
    --------
    >>> from playtrace import ZEREAL_EMISSIONS, HMMClassifier
    >>> plays = [["attack"] * 2, ["attack"] * 3, ["chat"] * 2, ["chat"] * 3]
    >>> scores = leave_one_out_scores(HMMClassifier(ZEREAL_EMISSIONS), plays, list("KKMM"))
    >>> scores.idxmax(axis=1).tolist()
    ['K', 'K', 'M', 'M']
    """
    if getattr(model, "emissions", None) is not None and model._as_shipped():
        scores = scores_by_iteration(model, sequences, labels, [model.max_iter])
        return scores.loc[model.scoring].loc[model.max_iter]
    sequences, classes, target = labelled(sequences, labels, smallest_class=2)
    model._warn_of_settings()
    return pd.DataFrame(_refitted(model, sequences, classes[target]), sequences.index, classes)


def _refitted(model: Any, sequences: pd.Series, labels: np.ndarray) -> list[np.ndarray]:
    refit = partial(refit_without, model, sequences, labels, "log_scores")
    return parallel_map(refit, range(len(labels)), description="Refitting")


def scores_by_iteration(
    model: Any, sequences: Sequences, labels: Any, iterations: Iterable[int]
) -> pd.DataFrame:
    """`leave_one_out_scores` under both scorings, with each of `iterations` as ``max_iter``.

    Rows are indexed by scoring, iterations and player. The cost is that of the longest training.
    """
    sequences, classes, target = labelled(sequences, labels, smallest_class=2)
    models = [clone(model).set_params(max_iter=count) for count in sorted(set(iterations))]
    if not models:
        raise ValueError("Give at least one number of iterations.")
    for each in models:
        each._check_settings()
    coded, table = model._prepare(sequences)
    caps = np.array([each.max_iter for each in models])
    scores = np.empty((len(SCORINGS), len(caps), len(target), len(classes)))
    if table is None or not model._as_shipped():
        for i, k in np.ndindex(scores.shape[:2]):
            each = models[k].set_params(scoring=SCORINGS[i])
            scores[i, k] = _refitted(each, sequences, classes[target])
    else:
        for position in range(len(classes)):
            inside = target == position
            own, others = _score_class(models, Parameters.untrained(table), coded, inside)
            scores[..., position][..., inside], scores[..., position][..., ~inside] = own, others
    runs = [(scoring, cap) for scoring in SCORINGS for cap in caps]
    frames = [pd.DataFrame(s, sequences.index, classes) for s in np.concatenate(scores)]
    return pd.concat(frames, keys=runs, names=["scoring", "iterations"])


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
        return np.array([[_flat(m._baum_welch(start, rest)[0]) for m in models] for rest in rests])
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
