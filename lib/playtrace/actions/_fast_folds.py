"""For speed only: every leave-one-out fold of an `HMMClassifier`, trained on a `product_graph`.

The folds of a class are numbered by the player that they leave out. One more, the last, leaves out
nobody, and scores the players of the other classes.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil

import numpy as np

from playtrace.actions._fast.lanes import LANES
from playtrace.actions._fast.product_graph import Graph, build_graph, expect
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
    """Caps x scorings x players x classes. The `caps` are rising values of ``max_iter``."""

    def class_scores(inside: np.ndarray) -> np.ndarray:
        own = coded.select(inside)
        graph = build_graph(own, start.emissions > 0)
        train = partial(_side_by_side, graph) if graph else _one_by_one
        tested = [*own.each_player(), coded.select(~inside)]

        def job(folds: np.ndarray) -> list[list[np.ndarray]]:
            held = [tested[fold] for fold in folds]
            trained = train(start, own, folds, caps, pseudocount, tol)
            return [[_scores(models, held, each) for each in scorings] for models in trained]

        folds = np.arange(len(tested))
        jobs = np.split(folds, folds[FOLDS_PER_JOB::FOLDS_PER_JOB])
        found = parallel_map(job, jobs, description="Leaving one out", prefer="threads")
        own_first = np.argsort(~inside, kind="stable")  # the order in which they were scored
        return np.dstack(found)[..., own_first.argsort()]

    return np.stack([class_scores(target == kind) for kind in np.unique(target)], axis=-1)


def _scores(models: list[Parameters], held: list[Coded], scoring: str) -> np.ndarray:
    """The scores that each model gives to the players `held` from it, end to end."""
    viterbi = scoring == "viterbi"
    chances = [
        step_chances(coded.codes, coded.opens, start, transitions, emissions.T.copy(), viterbi)
        for (start, transitions, emissions), coded in zip(models, held, strict=True)
    ]
    lengths = np.concatenate([coded.lengths for coded in held])
    return np.add.reduceat(np.log(np.concatenate(chances)), lengths.cumsum() - lengths)


def _one_by_one(
    start: Parameters,
    own: Coded,
    folds: np.ndarray,
    caps: list[int],
    pseudocount: float,
    tol: float,
) -> Iterator[list[Parameters]]:
    """For each of the `caps`, the model of each of the `folds`: the slow way, without a graph."""
    for cap in caps:
        rests = (own.select(np.arange(len(own.lengths)) != fold) for fold in folds)
        yield [baum_welch(start, rest, pseudocount, cap, tol).models[0] for rest in rests]


def _side_by_side(
    graph: Graph,
    start: Parameters,
    own: Coded,
    folds: np.ndarray,
    caps: list[int],
    pseudocount: float,
    tol: float,
) -> Iterator[list[Parameters]]:
    """What `_one_by_one` gives. Its arrays are blocks of folds x parameters x lanes."""
    blocks = np.resize(folds, (ceil(len(folds) / LANES), 1, LANES))  # repeats fill the last
    actions = len(own.codes) - np.append(own.lengths, 0)[blocks]
    untrained = np.concatenate([*map(np.ravel, start), [1]])[:, None]
    n, m = start.emissions.shape
    rows = np.repeat([n, m, 1], [n + 1, n, 1])  # the lengths of the stretches that sum to 1
    now = np.tile(untrained, blocks.shape)
    running = np.ones(blocks.shape, bool)
    previous = -np.inf
    for more in np.diff(caps, prepend=0):
        for _ in range(more):
            if not running.any():
                break
            counts, log_likelihood = expect(graph, blocks, now, tol > 0)
            counts += pseudocount * (untrained > 0)
            totals = np.add.reduceat(counts, rows.cumsum() - rows, axis=1)
            np.divide(counts, totals.repeat(rows, axis=1), out=now, where=running)
            running &= log_likelihood - previous >= tol * actions
            previous = log_likelihood
        by_fold = np.hstack(list(now)).T[: len(folds)].copy()
        first, steps, emitted, _ = np.hsplit(by_fold, [n, n + n * n, -1])
        yield list(map(Parameters, first, steps.reshape(-1, n, n), emitted.reshape(-1, n, m)))
