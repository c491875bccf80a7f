"""Rates with their 95% intervals, and a paired test."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.linalg import norm
from scipy.special import betaincinv, stdtr, stdtrit

_GROUPS_PER_PART = 20  # of the smallest class, in each of more than two parts


def interval(count: float, total: float) -> tuple[float, float]:
    """The exact (Clopper-Pearson) two-sided 95% interval of a proportion.

    >>> [round(end, 3) for end in interval(0, 25)]
    [0.0, 0.137]
    """
    low = betaincinv(count, total - count + 1, 0.025) if count > 0 else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)


def share(count: int, total: int, digits: int = 1) -> str:
    """A count with its 95% interval, as text.

    >>> share(0, 25)
    '0 of 25 (0.0–13.7%)'
    """
    if not total:
        return "0 of 0"
    low, high = interval(count, total)
    return f"{count:,} of {total:,} ({100 * low:.{digits}f}–{100 * high:.{digits}f}%)"


def _exact(values: np.ndarray, target: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean over the classes of their players' mean value, and its ends if all are independent.

    `values` are True where a method is right; or integers, 1 where it alone is right and -1 where
    its rival alone is. A group's logs are taken to stand or fall together: a class is worth
    (Σm)² / Σm² players, for groups of m logs. Each share gets its exact interval, so that a
    perfect score is still uncertain, and their errors add as squares.
    """
    parts, classes = [], np.unique(target)
    for own in target == classes[:, None]:
        size = own.sum() ** 2 / (np.bincount(groups[own]) ** 2).sum()
        for sign in [1] if values.dtype == bool else [1, -1]:
            rate = np.mean(values[own] == sign)
            parts.append(np.sort(sign * np.array([rate, *interval(rate * size, size)])))
    low, middle, high = np.transpose(parts) / len(classes)
    return middle.sum() + np.array([0, -norm(middle - low), norm(high - middle)])


def balanced(right: Any, labels: Any) -> Any:
    """The mean of the classes' shares `right`; for players x methods, one for each method."""
    right, labels = np.asarray(right, float), np.asarray(labels)
    return np.mean([right[labels == name].mean(axis=0) for name in pd.unique(labels)], axis=0)


def deal(labels: Any, groups: Any, parts: int, seed: int = 0) -> np.ndarray:
    """Each player's part, from 0. Whole groups are shuffled and dealt out, class by class."""
    target, groups = pd.factorize(np.asarray(labels))[0], pd.factorize(np.asarray(groups))[0]
    classes = target[np.unique(groups, return_index=True)[1]]  # a group's is its first player's
    order = np.lexsort((np.random.default_rng(seed).random(len(classes)), classes))
    return (np.argsort(order) % parts)[groups]


def accuracies(
    judge: Callable[[np.ndarray], Any], right: pd.DataFrame, labels: Any, groups: Any
) -> pd.DataFrame:
    """Each method's balanced accuracy and its lead over the first, with 95% intervals and a test.

    Held-out verdicts share their training data, so they are not independent, least of all where
    there is little to learn. We therefore repeat the whole cross-validation on eight pairs of
    disjoint halves of the players, and take the variance between the halves for that of the whole
    (the conservative test of Nadeau and Bengio, 2003). A large study is cut into up to nine parts
    instead, which is quicker. Neither an interval nor the test is ever surer than it would be for
    independent groups.

    Parameters
    ----------
    judge
        ``judge(rows)`` cross-validates on just the players at those positions, and returns their
        table of `right`.
    right
        Players x methods: whether the held-out verdict is right.
    labels, groups
        Each player's class, and the person or program behind them.

    Returns
    -------
    DataFrame
        By method: ``accuracy``, ``low``, ``high``, ``p``, ``lead``, ``lead_low``, ``lead_high``.
    """
    target, groups = pd.factorize(np.asarray(labels))[0], pd.factorize(np.asarray(groups))[0]
    fewest = pd.Series(groups).groupby(target).nunique().min()
    parts = int(np.clip(fewest // _GROUPS_PER_PART, 2, 9))
    rounds = math.ceil(8 / (parts - 1))
    found = np.empty((rounds, parts, right.shape[1]))
    for seed, part in np.ndindex(rounds, parts):
        rows = np.flatnonzero(deal(target, groups, parts, seed) == part)
        found[seed, part] = balanced(judge(rows), target[rows])
    freedom, verdicts = rounds * (parts - 1), right.to_numpy(bool).T
    # More players should not do worse. Where they do, leaving one out has tipped the balance of
    # the classes against them, and we count the shortfall as error too.
    shortfall = np.maximum(found.mean(axis=(0, 1)) - balanced(right, target), 0)

    def error_of(weights: np.ndarray) -> float:
        """The standard error of a weighted sum of the methods' accuracies."""
        variance = (found @ weights).var(axis=1, ddof=1).mean() * 2 / parts
        return np.sqrt(variance + (shortfall @ weights) ** 2)

    def with_ends(values: np.ndarray, error: float, least: int) -> list[float]:
        middle, low, high = _exact(values, target, groups)
        reach = stdtrit(freedom, 0.975) * error
        return [middle, *np.clip([min(low, middle - reach), max(high, middle + reach)], least, 1)]

    weight = 1 / np.bincount(target)[target] / (target.max() + 1)  # of a player in an accuracy
    table, alone = np.full((len(verdicts), 7), np.nan), np.eye(len(verdicts))
    for method, own in enumerate(verdicts):
        table[method, :3] = with_ends(own, error_of(alone[method]), 0)
        if method:
            gains, error = 1 * own - verdicts[0], error_of(alone[method] - alone[0])
            table[method, 4:] = with_ends(gains, error, -1)
            # If the two are alike, each group's part of the lead was as likely to go either way.
            error = np.maximum(error, norm(np.bincount(groups, gains * weight)))
            table[method, 3] = 2 * stdtr(freedom, -abs(gains @ weight) / error) if error else 1
    columns = ["accuracy", "low", "high", "p", "lead", "lead_low", "lead_high"]
    return pd.DataFrame(table, right.columns, columns)
