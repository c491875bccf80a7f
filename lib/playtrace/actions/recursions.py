"""The textbook recursions of a hidden Markov model (Rabiner 1989), compiled.

Sequence ``s`` is ``codes[bounds[s]:bounds[s + 1]]``. `emit` has a row per action and a column per
state, the transpose of Table 1.
"""

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})

# A running product of probabilities is moved into its logarithm once it falls below this.
_SMALL = 1e-100


@compiled
def expected_counts(
    codes: np.ndarray,
    bounds: np.ndarray,
    start: np.ndarray,
    trans: np.ndarray,
    emit: np.ndarray,
    states: tuple[int, ...],
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Baum-Welch's E step: the log-likelihood, and expected starts, transitions and emissions.

    Only the length of `states` counts. It is part of a tuple's type, so the loops get unrolled.
    """
    n = len(states)
    longest = np.diff(bounds).max()
    alpha, scale = np.empty((longest, n)), np.empty(longest)
    beta, ahead, into = np.empty(n), np.empty(n), trans.T.copy()
    starts, steps, emitted = np.zeros(n), np.zeros((n, n)), np.zeros(emit.shape)
    log_likelihood, product = 0.0, 1.0
    for s in range(len(bounds) - 1):
        sequence = codes[bounds[s] : bounds[s + 1]]
        for t in range(len(sequence)):
            action, total = np.uint32(sequence[t]), 0.0
            for j in range(n):
                reach = start[j]
                if t:
                    reach = 0.0
                    for i in range(n):
                        reach += beta[i] * into[j, i]
                ahead[j] = reach * emit[action, j]
                total += ahead[j]
            scale[t] = inverse = 1 / total
            for j in range(n):
                alpha[t, j] = beta[j] = ahead[j] * inverse
            product *= total
            if product < _SMALL:
                log_likelihood, product = log_likelihood + np.log(product), 1.0
        beta[:] = 1.0
        for t in range(len(sequence) - 1, -1, -1):
            action, inverse = np.uint32(sequence[t]), scale[t]
            for j in range(n):
                emitted[action, j] += alpha[t, j] * beta[j]
                ahead[j] = emit[action, j] * beta[j] * inverse
            if t:
                for i in range(n):
                    before, total = alpha[t - 1, i], 0.0
                    for j in range(n):
                        steps[i, j] += before * ahead[j]
                        total += trans[i, j] * ahead[j]
                    beta[i] = total
        for j in range(n):
            starts[j] += alpha[0, j] * beta[j]
    return log_likelihood + np.log(product), starts, steps * trans, emitted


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
