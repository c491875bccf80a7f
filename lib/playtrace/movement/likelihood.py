"""Score counts by how much better bots explain them than any group of humans does.

Against the average human, a person who holds the mouse button down looks like a bot. So the
training humans are ranked from least to most bot-like and cut into groups, the most bot-like
the smallest, and a player is compared with whichever group suits them best.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from playtrace.movement.angles import angle_histograms

_GROUP_ENDS = (0.25, 0.5, 0.75, 0.9, 0.95, 0.98, 0.99)
_FLOOR = 1e-3  # added to every share, so that a kind that is rare everywhere says nothing


def human_groups(scores: Any) -> np.ndarray:
    """Each human's group by the rank of their score, from ``human 1``, the least bot-like."""
    group = np.searchsorted(_GROUP_ENDS, pd.Series(scores).rank(pct=True))
    return np.char.add("human ", (group + 1).astype(str))


def average_human(profiles: pd.DataFrame) -> pd.Series:
    """The profiles of the groups of humans, each weighed by the share of people that it holds."""
    sizes = {f"human {n}": size for n, size in enumerate(np.diff([0, *_GROUP_ENDS, 1]), 1)}
    groups = profiles.drop("bot")
    weights = np.array([sizes.get(name, 1) for name in groups.index])
    return weights @ groups / weights.sum()


def log_profiles(profiles: pd.DataFrame, given: str | None = None) -> pd.DataFrame:
    """The log-probability of each kind, `given` one level of the columns if that is named."""
    floored = profiles + _FLOOR
    if given is not None:
        floored /= floored.T.groupby(given).transform("sum").T
    return np.log(floored)


def advantage(fits: pd.DataFrame) -> np.ndarray:
    """From players x profiles log-likelihoods: the bots' less the best human group's."""
    return (fits["bot"] - fits.drop(columns="bot").max(axis=1)).to_numpy()


class LikelihoodRatio(BaseEstimator):
    """The log-likelihood ratio per count, of ``"bot"`` against the best group of ``"human"``.

    A profile is the mean of its players' shares, so a busy player weighs no more than a quiet one.
    On counts of pairs, ``given="last"`` makes each profile a first-order Markov chain.
    """

    def __init__(self, given: str | None = None, groups: bool = True) -> None:
        self.given = given
        self.groups = groups

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        labels, shares = np.array(y, object), angle_histograms(X)
        self.profiles_ = shares.groupby(labels).mean()
        if self.groups:
            human = labels == "human"
            labels[human] = human_groups(self.decision_function(X[human]))
            self.profiles_ = shares.groupby(labels).mean()
        return self

    def decision_function(self, X: pd.DataFrame) -> np.ndarray:
        return advantage(angle_histograms(X) @ log_profiles(self.profiles_, self.given).T)
