"""For speed only: the forward, backward and Viterbi recursions (Rabiner 1989), compiled.

Sequence ``s`` is ``codes[bounds[s]:bounds[s + 1]]``. `emit` has a row per action and a column per
state, the transpose of Table 1.
"""

from typing import Any

import numpy as np

from playtrace.actions._fast.lanes import LANES, compiled, load, spread, store, summed
from playtrace.actions.sequences import Coded

# A running product of probabilities is moved into its logarithm once it falls below this.
_SMALL = 1e-100


def expect(
    first: np.ndarray, transitions: np.ndarray, emit: np.ndarray, coded: Coded, weights: Any
) -> tuple[np.ndarray, ...]:
    """`Parameters.expect`: pad the arrays for `forward_backward`, and unpad its answer."""
    n = len(first)
    low = (emit > 0).argmax(axis=1)
    width = n - (emit[:, ::-1] > 0).argmax(axis=1) - low
    if coded.codes.max(initial=0) < len(width) - 1:
        width[-1] = 1  # no action is unseen, so keep no room for one
    start, trans = np.zeros(n + LANES), np.zeros((n + LANES, n + LANES))
    start[:n], trans[:n, :n] = first, transitions
    emit = np.hstack([emit, np.zeros((len(emit), LANES))])
    weights = (np.ones(len(coded.lengths)) * weights)[coded.run_owners]
    scores, starts, steps, emitted = forward_backward(
        coded.codes, coded.runs, weights, start, trans.ravel(), emit.ravel(), low, width
    )
    steps, emitted = steps.reshape(trans.shape)[:n, :n], emitted.reshape(emit.shape)[:-1, :n]
    return np.bincount(coded.run_owners, scores), starts[:n], steps, emitted.T


@compiled
def forward_backward(
    codes: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    start: np.ndarray,
    trans: np.ndarray,
    emit: np.ndarray,
    low: np.ndarray,
    width: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each sequence's log-likelihood, and the expected starts, transitions and emissions.

    A sequence counts as often as its weight; at 0 it is only scored. An action ``a`` can come only
    from the ``width[a]`` states from ``low[a]`` on, and no others are visited. States lie along
    the lanes, so the arrays are flat, and padded with `LANES` states that nothing reaches.
    """
    n, longest, room = len(start), np.append(np.diff(bounds), 0).max(), width.max() + LANES
    alpha, scale = np.empty(longest * room), np.empty(longest)
    into, beta, ahead = trans.reshape(n, n).T.copy().ravel(), np.empty(room), np.empty(room)
    starts, steps, emitted = np.zeros(n), np.zeros(n * n), np.zeros(len(emit))
    scores = np.zeros(len(bounds) - 1)
    for s in range(len(scores)):
        first, length, total, before = bounds[s], bounds[s + 1] - bounds[s], 1.0, 0
        for t in range(length):
            now, scale[t], mass = codes[first + t], 1.0, spread(0.0)
            if total < _SMALL:
                scale[t], scores[s] = 1 / total, scores[s] + np.log(total)
            for j in range(0, width[now], LANES):
                reach = spread(0.0) if t else load(start, low[now] + j)
                for i in range(width[before] if t else 0):
                    step = load(trans, (low[before] + i) * n + low[now] + j)
                    reach += spread(alpha[np.uint64((t - 1) * room + i)]) * step
                reach = reach * (load(emit, now * n + low[now] + j) * spread(scale[t]))
                store(alpha, t * room + j, reach)
                mass += reach
            total, before = summed(mass), now
        scores[s] += np.log(total)
        beta[:] = weights[s] / total
        for t in range(length - 1 if weights[s] else -1, -1, -1):
            now, before = codes[first + t], codes[first + max(t - 1, 0)]
            for j in range(0, width[now], LANES):
                at, here = now * n + low[now] + j, load(alpha, t * room + j) * load(beta, j)
                store(emitted, at, load(emitted, at) + here)
                onward = load(emit, at) * spread(scale[t]) * load(beta, j)
                store(ahead, j, onward)
                for i in range(width[before] if t else 0):
                    at = (low[before] + i) * n + low[now] + j
                    earlier = spread(alpha[np.uint64((t - 1) * room + i)])
                    store(steps, at, load(steps, at) + earlier * onward)
                if not t:
                    store(starts, low[now] + j, load(starts, low[now] + j) + here)
            for i in range(0, width[before], LANES):
                reach = spread(0.0)
                for j in range(width[now]):
                    step = load(into, (low[now] + j) * n + low[before] + i)
                    reach += spread(ahead[np.uint64(j)]) * step
                store(beta, i, reach)
    return scores, starts, steps * trans, emitted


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
