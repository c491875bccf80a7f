"""For speed only: every leave-one-out fold of an `HMMClassifier`, trained on a `product_graph`."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from playtrace.actions._fast.product_graph import Graph, build_graph, train_folds
from playtrace.actions._fast.recursions import step_chances
from playtrace.actions.parameters import Parameters, baum_welch
from playtrace.actions.sequences import Coded
from playtrace.parallel import parallel_map

FOLDS_PER_JOB = 128


def held_out_scores(
    start: Parameters,
    coded: Coded,
    target: np.ndarray,
    scorings: Sequence[str],
    caps: list[int],
    pseudocount: float,
    tol: float,
) -> np.ndarray:
    """Scorings x caps x players x classes. The `caps` are rising values of ``max_iter``."""
    scores = np.empty((len(scorings), len(caps), len(target), target.max() + 1))
    for kind in np.unique(target):
        inside = target == kind
        own = coded.select(inside)
        graph = build_graph(own, start.emissions > 0)
        train = partial(_train, start, own, graph, caps, pseudocount, tol)
        players = np.arange(inside.sum())
        jobs = np.split(players, players[FOLDS_PER_JOB::FOLDS_PER_JOB])
        score = partial(_score, train, scorings, own)
        found = parallel_map(score, jobs, description="Leaving one out", prefer="threads")
        scores[:, :, inside, kind] = np.concatenate(found).T
        # The other classes' players were never in this training set: they share one more fold.
        others = coded.select(~inside)
        (by_cap,) = train(np.array([len(players)]))
        scores[:, :, ~inside, kind] = [
            [model.log_scores(others, scoring) for model in by_cap] for scoring in scorings
        ]
    return scores


def _score(
    train: Callable[[np.ndarray], list[list[Parameters]]],
    scorings: Sequence[str],
    own: Coded,
    players: np.ndarray,
) -> np.ndarray:
    """`players` x caps x scorings: each one's score in the model that left them out."""
    trained = train(players)
    ends = np.cumsum(own.lengths)[players]
    firsts = ends - own.lengths[players]
    scores = np.empty((len(players), len(trained[0]), len(scorings)))
    for row, cap, scoring in np.ndindex(scores.shape):
        start, transitions, emissions = trained[row][cap]
        played = slice(firsts[row], ends[row])
        viterbi = scorings[scoring] == "viterbi"
        chances = step_chances(
            own.codes[played], own.opens[played], start, transitions, emissions.T.copy(), viterbi
        )
        scores[row, cap, scoring] = np.log(chances).sum()
    return scores


def _train(
    start: Parameters,
    own: Coded,
    graph: Graph | None,
    caps: list[int],
    pseudocount: float,
    tol: float,
    players: np.ndarray,
) -> list[list[Parameters]]:
    """`players` x caps: the models without each. One past the last player is nobody."""
    if graph is None:  # too big: train the folds one by one
        rests = (own.select(np.arange(len(own.lengths)) != player) for player in players)
        return [
            [baum_welch(start, rest, pseudocount, cap, tol).models[0] for cap in caps]
            for rest in rests
        ]
    n, m = start.emissions.shape
    rows = np.cumsum([0] + [n] * (n + 1) + [m] * n)
    untrained = np.concatenate([*map(np.ravel, start), [1]])
    actions_left = len(own.codes) - np.append(own.lengths, 0)[players]
    least_gain = float(tol) * actions_left
    trained = train_folds(
        graph, players, untrained, rows, float(pseudocount), least_gain, np.array(caps)
    )

    def unpack(flat: np.ndarray) -> Parameters:
        cut = n + n * n
        return Parameters(flat[:n], flat[n:cut].reshape(n, n), flat[cut:-1].reshape(n, m))

    return [list(map(unpack, by_cap)) for by_cap in trained]
