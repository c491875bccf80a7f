"""Studies in which the truth is known: filters that see equally telling, independent counts."""

import numpy as np
import pandas as pd

import playtrace as pt

BINS = 60


def study(seed, logs=1, players=50):
    """Moves, labels and groups; and a maker of `counts` functions with a given signal."""
    rng, who = np.random.default_rng(seed), np.arange(players) // logs
    ids, is_bot = pd.Index([f"p{n:03}" for n in range(players)], name="player"), who % 2 == 0
    turn = pd.DataFrame({"time": [0, 1, 2], "x": [0, 1, 1], "y": [0, 0, 1]})
    moves = pd.DataFrame({"player": ids}).merge(turn, how="cross")

    def counts(signal):
        effect = np.outer(np.where(is_bot, signal, -signal), [1, -1] * 3 + [0] * (BINS - 6))
        habits = rng.normal(0, 0.3, (players, BINS))[who]
        table = pd.DataFrame(rng.poisson(5 * np.exp(habits + effect)), ids).add_prefix("bin ")
        return lambda _: table

    labels = pd.Series(np.where(is_bot, "bot", "human"), ids)
    return moves, labels, pd.Series(who, ids), counts


def compared(seed, signals, logs=1, players=50, **settings):
    moves, labels, groups, counts = study(seed, logs, players)
    filters = {n: {"counts": counts(signal), **settings} for n, signal in enumerate(signals)}
    return pt.compare_filters(filters, moves, labels, groups=groups)


def rates(signal, logs, studies):
    """How often two equally good t-test filters are told apart, and the truth is covered."""
    table = pd.concat(compared(seed, [signal] * 2, logs) for seed in range(studies))
    truth = table.accuracy.mean() if signal else 0.5
    return {
        "accuracy": table.accuracy.mean(),
        "auc": table.auc.mean(),
        "false alarms": (table.p.dropna() < 0.05).mean(),
        "coverage": ((table.low <= truth) & (truth <= table.high)).mean(),
    }
