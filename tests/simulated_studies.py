"""Studies in which the truth is known: filters that see equally telling, independent counts."""

import numpy as np
import pandas as pd

import playtrace as pt

BINS = 60
STRETCH_S = 10


def study(seed, logs=1, players=50, stretches=1):
    """Moves, labels and groups; and a maker of `counts` functions with a given signal.

    A person has habits, which all of their `logs` share. Each log's counts are spread over so many
    `stretches`, and each stretch has one turn, so that it is judged.
    """
    rng = np.random.default_rng(seed)
    who = np.arange(players) // logs
    is_bot = who % 2 == 0
    ids = pd.Index([f"p{n:03}" for n in range(players)], name="player")
    turn = pd.DataFrame({"time": [0, 1, STRETCH_S - 1], "x": [0, 1, 1], "y": [0, 0, 1]})
    log = [
        turn.assign(time=turn.time + (n * STRETCH_S + (n > 0)), part=n) for n in range(stretches)
    ]
    moves = pd.DataFrame({"player": ids}).merge(pd.concat(log), how="cross")

    def counts(signal):
        effect = np.outer(np.where(is_bot, signal, -signal), [1, -1] * 3 + [0] * (BINS - 6))
        habits = rng.normal(0, 0.3, (players, BINS))[who]
        parts = rng.poisson(5 / stretches * np.exp(habits + effect), (stretches, players, BINS))
        return lambda seen: pd.DataFrame(parts[seen.part.unique()].sum(0), ids).add_prefix("bin ")

    labels = pd.Series(np.where(is_bot, "bot", "human"), ids)
    return moves, labels, pd.Series(who, ids), counts


def compared(seed, signals, logs=1, players=50, stretches=1, **settings):
    moves, labels, groups, counts = study(seed, logs, players, stretches)
    filters = {n: {"counts": counts(signal), **settings} for n, signal in enumerate(signals)}
    stretch = STRETCH_S if stretches > 1 else None
    return pt.compare_filters(filters, moves, labels, stretch=stretch, groups=groups)


def rates(signal, logs, stretches, studies):
    """How often two equally good t-test filters are told apart, and the truth is covered."""
    tables = [compared(seed, [signal] * 2, logs, stretches=stretches) for seed in range(studies)]
    table = pd.concat(tables)
    truth = table.accuracy.mean() if signal else 0.5
    return {
        "accuracy": table.accuracy.mean(),
        "auc": table.auc.mean(),
        "false alarms": (table.p.dropna() < 0.05).mean(),
        "coverage": ((table.low <= truth) & (truth <= table.high)).mean(),
    }


def power(signals, stretches, studies):
    """How often the better of two filters is found to lead, and the true lead is covered."""
    tables = [compared(seed, signals, stretches=stretches) for seed in range(studies)]
    weak, strong = np.mean([table.accuracy for table in tables], axis=0)
    leads = pd.DataFrame([table.iloc[1] for table in tables])
    covered = (leads.lead_low <= strong - weak) & (strong - weak <= leads.lead_high)
    found = (leads.lead_low > 0).mean()
    return {"weak": weak, "strong": strong, "found": found, "coverage": covered.mean()}
