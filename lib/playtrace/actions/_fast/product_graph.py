"""For speed only: Baum-Welch for many leave-one-out folds at once, on shared matrix products.

The probability of a sequence is a product of matrices, one per step from an action to the next,
with a row for each state that can emit the first and a column for each that can emit the second.
We may multiply them in any order, so we join across the actions with the most states first, and
compute equal products once. Under Table 1, "a potion, 17 walks, food" becomes one 2 x 2 matrix for
everyone who ever did that. Where only one state can emit an action, there is nothing to join: the
sequence falls into pieces that are plain numbers. The log-likelihood is the sum of the pieces'
logarithms, each times its count, and Baum-Welch's expected count of a parameter is that parameter
times the log-likelihood's derivative by it, which one sweep back through the graph gives. A fold is
the same graph with one player's pieces subtracted from the counts, so `LANES` folds run side by
side. Nothing is approximated, and every fold starts from the untrained model.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtrace.actions._fast.lanes import LANES, compiled, load, lowest, spread, store
from playtrace.actions.sequences import Coded

# A product is rescaled once the sum of its entries falls below this.
_SMALL = 1e-60
#: 256 MB a worker. A graph that big shares too little to be worth it.
MAX_SLOTS = 2_000_000


class Graph(NamedTuple):
    """Matrices lie row by row in numbered slots, and go by the number of their first slot."""

    steps: np.ndarray  # the first slots: each is a transition times an emission, by position
    products: np.ndarray  # rows of: left, right, result, rows, inner, columns; factors come first
    size: int  # the number of slots
    pieces: np.ndarray  # the slots that hold a whole piece
    counts: np.ndarray  # by slot: how often its piece occurs
    held: np.ndarray  # every player's pieces, end to end, as slots
    bounds: np.ndarray  # player i has held[bounds[i]:bounds[i + 1]]; one more player has none


def build_graph(coded: Coded, can_emit: np.ndarray) -> Graph | None:
    """The graph of these sequences, given which states (rows) can emit which actions (columns).

    Parameters are numbered as one flat array: starts, transitions, emissions, and a constant 1.
    ``None`` means that the graph would have more than `MAX_SLOTS` slots.
    """
    n, m = can_emit.shape
    first_emission = n + n * n
    one = first_emission + n * m
    states = [np.flatnonzero(column) for column in can_emit.T]
    # Action m stands for the edge of a sequence, or a break. It has one state, so pieces end there.
    codes = np.insert(coded.codes, coded.runs, m).astype(np.int64)
    width = np.append(can_emit.sum(axis=0), 1)
    pair, pairs = pd.factorize(codes[:-1] * (m + 1) + codes[1:], sort=True)
    first_slots = []
    steps: list[tuple[int, int]] = []
    for code in pairs:
        before, after = divmod(code, m + 1)
        first_slots.append(len(steps))
        if len(steps) > MAX_SLOTS:
            return None
        for row in [0] if before == m else n + n * states[before]:
            if after == m:
                steps.append((one, one))
            else:
                steps += [(row + j, first_emission + j * m + after) for j in states[after]]
    chain = np.take(first_slots, pair)
    # Every width but the narrowest, in falling order.
    widest_first = np.unique(width)[:0:-1]
    held, ends, products, size = _join(chain, codes[1:], width, widest_first, len(steps))
    if size > MAX_SLOTS:
        return None
    counts = np.bincount(held)
    run_bounds = np.append(0, np.flatnonzero(ends == m) + 1)
    first_runs = np.searchsorted(coded.run_owners, np.arange(len(coded.lengths) + 2))
    bounds = run_bounds[first_runs]
    return Graph(np.array(steps), products, size, np.flatnonzero(counts), counts, held, bounds)


@compiled
def _join(
    chain: np.ndarray, ends: np.ndarray, width: np.ndarray, widest_first: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Multiply out a `chain` of matrices, where matrix i ends at the action ``ends[i]``.

    It joins across the actions of each width in turn, and overwrites `chain` and `ends`.
    """
    known = {-1: -1}  # each product so far, by its two factors; the entry tells numba the types
    products = np.empty((len(chain), 6), np.int32)
    made = 0
    for inner in widest_first:
        last = 0
        for t in range(1, len(chain)):
            if width[ends[last]] == inner:
                key = chain[last] << 32 | chain[t]
                result = known.setdefault(key, size)
                if result == size:
                    rows = width[ends[last - 1]] if last else 1
                    columns = width[ends[t]]
                    product = chain[last], chain[t], result, rows, inner, columns
                    for field in range(6):  # a whole row at once takes numba seconds to compile
                        products[made, field] = product[field]
                    made += 1
                    size += rows * columns
                chain[last] = result
            else:
                last += 1
                chain[last] = chain[t]
            ends[last] = ends[t]
        chain = chain[: last + 1]
        ends = ends[: last + 1]
    return chain, ends, products[:made], size


@compiled
def _multiply(
    products: np.ndarray, value: np.ndarray, slope: np.ndarray
) -> list[tuple[int, np.ndarray]]:
    """The forward sweep, which also clears the slopes. Returns (product, divisor) if rescaled."""
    rescaled: list[tuple[int, np.ndarray]] = []
    for p in range(len(products)):
        left, right, result = products[p, 0], products[p, 1], products[p, 2]
        rows, inner, columns = products[p, 3], products[p, 4], products[p, 5]
        total = spread(0.0)
        for i in range(rows):
            for j in range(columns):
                entry = spread(0.0)
                for k in range(inner):
                    from_left = load(value, left + i * inner + k)
                    entry += from_left * load(value, right + k * columns + j)
                store(value, result + i * columns + j, entry)
                store(slope, result + i * columns + j, spread(0.0))
                total += entry
        if lowest(total) < _SMALL:
            divisor = np.empty(LANES)
            store(divisor, 0, total)
            rescaled.append((p, divisor))
            for slot in range(result, result + rows * columns):
                store(value, slot, load(value, slot) / total)
    return rescaled


@compiled
def _differentiate(products: np.ndarray, value: np.ndarray, slope: np.ndarray) -> None:
    """The backward sweep: pass the slope of each product on to its two factors."""
    for p in range(len(products) - 1, -1, -1):
        left, right, result = products[p, 0], products[p, 1], products[p, 2]
        rows, inner, columns = products[p, 3], products[p, 4], products[p, 5]
        for i in range(rows):
            for j in range(columns):
                outer = load(slope, result + i * columns + j)
                for k in range(inner):
                    a = left + i * inner + k
                    b = right + k * columns + j
                    store(slope, a, load(slope, a) + outer * load(value, b))
                    store(slope, b, load(slope, b) + outer * load(value, a))


@compiled
def _expect(
    graph: Graph,
    players: np.ndarray,
    now: np.ndarray,
    value: np.ndarray,
    slope: np.ndarray,
    with_likelihood: bool,
    counts: np.ndarray,
    log_likelihood: np.ndarray,
) -> None:
    """`expect` for one block of folds, added to `counts` and `log_likelihood`."""
    steps = graph.steps
    products = graph.products
    pieces = graph.pieces
    for slot in range(len(steps)):
        store(value, slot, load(now, steps[slot, 0]) * load(now, steps[slot, 1]))
        store(slope, slot, spread(0.0))
    rescaled = _multiply(products, value, slope)

    for slot in pieces:
        store(slope, slot, spread(graph.counts[slot]))
    for lane, player in enumerate(players):
        for slot in graph.held[graph.bounds[player] : graph.bounds[player + 1]]:
            slope[slot, lane] -= 1
    for slot in pieces:
        if with_likelihood:
            for lane in range(LANES):
                log_likelihood[lane] += slope[slot, lane] * np.log(value[slot, lane])
        store(slope, slot, load(slope, slot) / load(value, slot))

    stop = len(products)
    for p, divisor in rescaled[::-1]:
        _differentiate(products[p + 1 : stop], value, slope)
        stop = p + 1
        for slot in range(products[p, 2], products[p, 2] + products[p, 3] * products[p, 5]):
            if with_likelihood:  # slope times value, summed, is how often the product is used
                for lane in range(LANES):
                    uses = slope[slot, lane] * value[slot, lane]
                    log_likelihood[lane] += uses * np.log(divisor[lane])
            store(slope, slot, load(slope, slot) / load(divisor, 0))
    _differentiate(products[:stop], value, slope)

    for slot in range(len(steps)):
        expected = load(slope, slot) * load(value, slot)
        for parameter in (steps[slot, 0], steps[slot, 1]):
            store(counts, parameter, load(counts, parameter) + expected)


@compiled
def expect(
    graph: Graph, blocks: np.ndarray, now: np.ndarray, with_likelihood: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The E step of many folds: their expected counts, and their log-likelihoods, or else 0.

    `blocks` (blocks x 1 x lanes) says whom each fold leaves out, and `now` (blocks x parameters x
    lanes) is its model.
    """
    value = np.empty((graph.size, LANES))
    slope = np.empty_like(value)
    counts = np.zeros(now.shape)
    logs = np.zeros(blocks.shape)
    for b in range(len(blocks)):
        _expect(graph, blocks[b, 0], now[b], value, slope, with_likelihood, counts[b], logs[b, 0])
    return counts, logs
