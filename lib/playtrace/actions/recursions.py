"""The textbook recursions of a hidden Markov model (Rabiner 1989), compiled.

Sequence ``s`` is ``codes[bounds[s]:bounds[s + 1]]``. `emit` has a row per action and a column per
state, the transpose of Table 1.
"""

from typing import Any

import numpy as np
from numba import njit

from playtrace.actions.lanes import LANES, compiled, load, spread, store

# A running product of probabilities is moved into its logarithm once it falls below this.
_SMALL = 1e-100


@compiled
def expected_counts(
    codes: np.ndarray, bounds: np.ndarray, start: np.ndarray, trans: np.ndarray, emit: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Baum-Welch's E step: the log-likelihood, and expected starts, transitions and emissions.

    States lie along the lanes, so their number must be padded to a multiple of `LANES`.
    """
    n, blocks, longest = len(start), len(start) // LANES, np.diff(bounds).max()
    alpha, scale, into = np.empty((longest, n)), np.empty(longest), trans.T.copy()
    beta, ahead = np.empty(n), np.empty(n)
    starts, steps, emitted = np.zeros(n), np.zeros((n, n)), np.zeros(emit.shape)
    log_likelihood = 0.0
    for s in range(len(bounds) - 1):
        first, length, total = bounds[s], bounds[s + 1] - bounds[s], 1.0
        for t in range(length):
            scale[t] = 1.0
            if total < _SMALL:
                scale[t], log_likelihood = 1 / total, log_likelihood + np.log(total)
            for b in range(blocks):
                reach = _weigh(alpha, (t - 1) * n, trans, b) if t else load(start, b)
                chance = load(emit, codes[first + t] * blocks + b) * spread(scale[t])
                store(alpha, t * blocks + b, reach * chance)
            total = 0.0
            for j in range(n):
                total += alpha[t, j]
        log_likelihood += np.log(total)
        beta[:] = 1 / total
        for t in range(length - 1, -1, -1):
            for b in range(blocks):
                row, after = codes[first + t] * blocks + b, load(beta, b)
                store(emitted, row, load(emitted, row) + load(alpha, t * blocks + b) * after)
                store(ahead, b, load(emit, row) * spread(scale[t]) * after)
            for b in range(blocks if t else 0):
                store(beta, b, _weigh(ahead, 0, into, b))
                for i in range(n):
                    step = spread(alpha[t - 1, i]) * load(ahead, b)
                    store(steps, i * blocks + b, load(steps, i * blocks + b) + step)
        for j in range(n):
            starts[j] += alpha[0, j] * beta[j]
    return log_likelihood, starts, steps * trans, emitted


@njit(inline="always")
def _weigh(weights: np.ndarray, first: int, matrix: np.ndarray, block: int) -> Any:
    """One block of columns of ``weights.flat[first:] @ matrix``."""
    total, blocks = spread(0.0), len(matrix) // LANES
    for b in range(blocks):
        for k in range(LANES):
            i = b * LANES + k
            total += spread(weights.flat[np.uint64(first + i)]) * load(matrix, i * blocks + block)
    return total


@compiled
def log_scores(
    codes: np.ndarray,
    bounds: np.ndarray,
    start: np.ndarray,
    trans: np.ndarray,
    emit: np.ndarray,
    viterbi: bool,
) -> np.ndarray:
    """Each sequence's log-probability: along its best path (`viterbi`), or over all paths."""
    n = len(start)
    scores = np.zeros(len(bounds) - 1)
    alive, weight, ahead = np.empty(n, np.uint32), np.empty(n), np.empty(n)
    for s in range(len(scores)):
        count, total = 0, 1.0
        for t in range(bounds[s], bounds[s + 1]):
            action = np.uint32(codes[t])
            for j in range(n):
                reach = 0.0 if count else start[j]
                if emit[action, j] > 0:
                    for k in range(count):
                        step = weight[k] * trans[alive[k], j]
                        reach = max(reach, step) if viterbi else reach + step
                ahead[j] = reach * emit[action, j]
            count, total = 0, 0.0
            for j in range(n):
                if ahead[j] > 0:
                    alive[count], weight[count] = j, ahead[j]
                    total = max(total, ahead[j]) if viterbi else total + ahead[j]
                    count += 1
            if total < _SMALL:
                scores[s] += np.log(total)
                weight /= total
                total = 1.0
        scores[s] += np.log(total)
    return scores


@compiled
def own_scores(codes: np.ndarray, bounds: np.ndarray, flat: np.ndarray, n: int) -> np.ndarray:
    """Viterbi and forward scores (last axis) of each sequence ``s`` under each model ``flat[s]``.

    A model is its starts, transitions and emissions for `n` states, end to end.
    """
    scores = np.empty((flat.shape[0], flat.shape[1], 2))
    for s, k in np.ndindex(flat.shape[:2]):
        start, trans = flat[s, k, :n].copy(), flat[s, k, n : n + n * n].copy().reshape(n, n)
        emit = flat[s, k, n + n * n :].copy().reshape(n, -1).T.copy()
        for i in range(2):
            scores[s, k, i] = log_scores(codes, bounds[s : s + 2], start, trans, emit, i == 0)[0]
    return scores
