"""Small generators of action sequences whose types are known. Each returns sequences and labels."""

import numpy as np
import pandas as pd

from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import ACTIONS, LETTERS, encode


def _named(codes, labels):
    players = pd.Index([f"p{i:05}" for i in range(len(codes))], name="player")
    sequences = [tuple(f"a{code:02}" for code in each) for each in codes]
    return pd.Series(sequences, players), pd.Series(labels, players).map("type {}".format)


def _activities(rng, types, activities, actions):
    """What each activity emits, and each type's division of time and chance to stay."""
    emissions = rng.dirichlet(np.full(actions, 0.4), activities)
    likings = rng.dirichlet(np.full(activities, 3.0), types)
    return emissions, [(likings[k], (0.8, 0.93)[k % 2]) for k in range(types)]


def lasting_activities(seed=0, players=300, types=4, activities=6, actions=24, length=(80, 240)):
    """Activities share their actions. Types differ in how they divide their time and stay."""
    rng = np.random.default_rng(seed)
    emissions, habits = _activities(rng, types, activities, actions)
    labels, codes = np.arange(players) % types, []
    for label in labels:
        size, (liking, stay) = rng.integers(*length), habits[label]
        stint = np.cumsum(rng.random(size) > stay)
        doing = rng.choice(activities, size + 1, p=liking)[stint]
        codes.append((rng.random((size, 1)) > emissions[doing].cumsum(axis=1)[:, :-1]).sum(axis=1))
    return _named(codes, labels)


def lasting_ceiling(seed=0):
    """The accuracy on `lasting_activities` of the very models that generated it."""
    emissions, habits = _activities(np.random.default_rng(seed), 4, 6, 24)
    coded = encode(lasting_activities(seed)[0], [f"a{n:02}" for n in range(24)])
    scores = [
        Parameters(liking, stay * np.eye(6) + (1 - stay) * liking, emissions).log_scores(coded)
        for liking, stay in habits
    ]
    return np.mean(np.argmax(scores, axis=0) == np.arange(300) % 4)


def long_memory(seed=0, players=200, types=2, length=100, loyalty=0.5):
    """Four actions, and all pairs of them, are equally common in both types.

    With the chance `loyalty` an action follows from the two before it, by the type's own rule.
    """
    rng = np.random.default_rng(seed)
    labels, codes = np.arange(players) % types, rng.integers(4, size=(players, length))
    for t in range(2, length):
        rule = (codes[:, t - 2] + codes[:, t - 1] + labels) % 4
        codes[:, t] = np.where(rng.random(players) < loyalty, rule, codes[:, t])
    return _named(codes, labels)


def markov_chains(seed=0, players=200, types=2, actions=200, length=200):
    """A large alphabet: each type has its own three favourite sequels to each action."""
    rng = np.random.default_rng(seed)
    sequels = rng.integers(actions, size=(types, actions, 3))
    labels, codes = np.arange(players) % types, rng.integers(actions, size=(players, length))
    for t in range(1, length):
        favourite = sequels[labels, codes[:, t - 1], rng.integers(3, size=players)]
        codes[:, t] = np.where(rng.random(players) < 0.3, favourite, codes[:, t])
    return _named(codes, labels)


def frequencies(seed=0, players=200, types=2, length=100, actions=8):
    """Every action is drawn afresh. A type does two of them twice as often as the rest."""
    labels = np.arange(players) % types
    chances = 1.0 + (np.arange(actions) // 2 == labels[:, None])
    edges = (chances / chances.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
    draws = np.random.default_rng(seed).random((players, length))
    return _named([np.searchsorted(*each) for each in zip(edges, draws, strict=True)], labels)


def orders(seed=0, players=200, types=2, length=100, actions=8):
    """All actions are equally common. A fifth of the time, type k goes k + 1 on from the last."""
    rng = np.random.default_rng(seed)
    labels, jumps = np.arange(players) % types, rng.integers(actions, size=(players, length))
    jumps = np.where(rng.random(jumps.shape) < 0.2, labels[:, None] + 1, jumps)
    return _named(jumps.cumsum(axis=1) % actions, labels)


def from_letters(letters):
    """The actions that Table 1's letters stand for."""
    return tuple(ACTIONS[LETTERS.index(letter)] for letter in letters)
