"""For speed only: the forward, backward and Viterbi recursions (Rabiner 1989), compiled.

`emit` has a row per action and a column per state, the transpose of Table 1.
"""

import numpy as np
from numpy.typing import ArrayLike

from playtrace.actions._fast.lanes import LANES, compiled, load, spread, store, summed
from playtrace.actions.sequences import Coded

# A running product of probabilities is moved into its logarithm once it falls below this.
_SMALL = 1e-100


def expect(
    first: np.ndarray, transitions: np.ndarray, emit: np.ndarray, coded: Coded, weights: ArrayLike
) -> tuple[np.ndarray, ...]:
    """`Parameters.expect`: pad the arrays for `forward_backward`, and unpad its answer."""
    n = len(first)
    low = (emit > 0).argmax(axis=1)
    width = n - (emit[:, ::-1] > 0).argmax(axis=1) - low
    if coded.codes.max(initial=0) < len(width) - 1:
        width[-1] = 1  # no action is unseen, so keep no room for one
    start = np.append(first, np.zeros(LANES))
    trans = np.zeros((n + LANES, n + LANES))
    trans[:n, :n] = transitions
    emit = np.hstack([emit, np.zeros((len(emit), LANES))])
    by_run = np.full(len(coded.lengths), weights, float)[coded.run_owners]
    longest = np.diff(coded.runs).max(initial=0)
    scores, starts, steps, emitted = forward_backward(
        coded.codes, coded.runs, longest, by_run, start, trans.ravel(), emit.ravel(), low, width
    )
    steps = steps.reshape(trans.shape)[:n, :n]
    emitted = emitted.reshape(emit.shape)[:-1, :n]
    return np.bincount(coded.run_owners, scores), starts[:n], steps, emitted.T


@compiled
def forward_backward(
    codes: np.ndarray,
    bounds: np.ndarray,
    longest: int,
    weights: np.ndarray,
    start: np.ndarray,
    trans: np.ndarray,
    emit: np.ndarray,
    low: np.ndarray,
    width: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each sequence's log-likelihood, and the expected starts, transitions and emissions.

    Sequence ``s`` is ``codes[bounds[s]:bounds[s + 1]]``, and counts as often as its weight; at 0 it
    is only scored. An action ``a`` can come only from the ``width[a]`` states from ``low[a]`` on,
    and no others are visited. States lie along the lanes, so the arrays are flat, and padded with
    `LANES` states that nothing reaches. ``alpha`` and ``beta`` are Rabiner's.
    """
    n = len(start)
    room = width.max() + LANES  # for the states of one step
    into = trans.reshape(n, n).T.copy().ravel()
    alpha = np.empty(longest * room)
    scale = np.empty(longest)
    beta = np.empty(room)
    ahead = np.empty(room)
    starts = np.zeros(n)
    steps = np.zeros(n * n)
    emitted = np.zeros(len(emit))
    scores = np.zeros(len(bounds) - 1)
    for s in range(len(scores)):
        first = bounds[s]
        length = bounds[s + 1] - first
        total = 1.0
        before = 0
        for t in range(length):  # forward
            now = codes[first + t]
            mass = spread(0.0)
            scale[t] = 1.0
            if total < _SMALL:
                scale[t] = 1 / total
                scores[s] += np.log(total)
            for j in range(0, width[now], LANES):
                reach = spread(0.0) if t else load(start, low[now] + j)
                for i in range(width[before] if t else 0):
                    step = load(trans, (low[before] + i) * n + low[now] + j)
                    reach += spread(alpha[np.uint64((t - 1) * room + i)]) * step
                reach = reach * (load(emit, now * n + low[now] + j) * spread(scale[t]))
                store(alpha, t * room + j, reach)
                mass += reach
            total = summed(mass)
            before = now
        scores[s] += np.log(total)
        beta[:] = weights[s] / total
        for t in range(length - 1 if weights[s] else -1, -1, -1):  # backward
            now = codes[first + t]
            before = codes[first + max(t - 1, 0)]
            for j in range(0, width[now], LANES):
                at = now * n + low[now] + j
                here = load(alpha, t * room + j) * load(beta, j)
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
def step_chances(
    codes: np.ndarray,
    opens: np.ndarray,
    start: np.ndarray,
    trans: np.ndarray,
    emit: np.ndarray,
    viterbi: bool,
) -> np.ndarray:
    """The factor by which each action changes the probability of the actions so far.

    That is the probability of their best path (`viterbi`), or of all paths. A path starts afresh
    at each action that `opens` a run.
    """
    n = len(start)
    chances = np.empty(len(codes))
    # The first `count` of `alive` are the states that a path can be in, each with its `weight`.
    count = 0
    alive = np.empty(n, np.uint32)
    weight = np.empty(n)
    ahead = np.empty(n)
    for t in range(len(codes)):
        action = np.uint32(codes[t])
        count = 0 if opens[t] else count
        total = 0.0
        for j in range(n):
            reach = 0.0 if count else start[j]
            if emit[action, j] > 0:
                for k in range(count):
                    step = weight[k] * trans[alive[k], j]
                    reach = max(reach, step) if viterbi else reach + step
            ahead[j] = reach * emit[action, j]
            total = max(total, ahead[j]) if viterbi else total + ahead[j]
        chances[t] = total
        count = 0
        for j in range(n):
            if ahead[j] > 0:
                alive[count] = j
                weight[count] = ahead[j] / total
                count += 1
    return chances
