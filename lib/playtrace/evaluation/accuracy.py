"""How sure an accuracy is, and whether one method's lead over another could be chance.

Held-out verdicts share their training data, so they are not independent, least of all where there
is little to learn. We therefore measure each variance twice, and take the larger.

- Repeat the whole cross-validation on disjoint halves of the players, and see how far the halves
  disagree (after Nadeau and Bengio, 2003). The whole study has twice the players of a half, so it
  gets half their variance.
- Treat the groups of players as independent, and see how far they disagree.

``bench_movement.py statistics`` measures the false alarms, the coverage and the power.
"""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.linalg import norm
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from playtrace.evaluation.folds import deal
from playtrace.intervals import interval

COLUMNS = ["accuracy", "low", "high", "p", "lead", "lead_low", "lead_high"]
_GROUPS_PER_PART = 20  # a study with more in every class is cut into more parts, which is quicker
#: The least that each class's sum of squares can be: as if the methods disagreed on half a group.
#: Without it, two methods that happen to agree on every player would seem equal for certain.
_UNSEEN = 0.5

#: From some players' positions to their table of who is right, by a cross-validation among them.
Judge = Callable[[np.ndarray], ArrayLike]


def balanced(right: ArrayLike, labels: ArrayLike) -> np.ndarray:
    """The mean of the classes' shares `right`; for players x methods, one for each method."""
    right = np.asarray(right, float)
    labels = np.asarray(labels)
    return np.mean([right[labels == name].mean(axis=0) for name in pd.unique(labels)], axis=0)


def tested(lead: np.ndarray, error: np.ndarray | float, freedom: float) -> list[np.ndarray]:
    """The p-value of a `lead` with this standard `error`, then the lead and its 95% interval."""
    reach = stdtrit(freedom, 0.975) * error
    p = 2 * stdtr(freedom, -abs(lead) / error)
    return [p, lead, np.maximum(lead - reach, -1), np.minimum(lead + reach, 1)]


def _exact_reach(right: np.ndarray, target: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How far down and up the interval of a balanced accuracy reaches, for independent groups.

    A group's logs are taken to stand or fall together: a class is worth (Σm)² / Σm² players, for
    groups of m logs. Each class gets its exact interval, so that a perfect score is still unsure.
    """
    reaches = []
    for own in target == np.unique(target)[:, None]:
        size = own.sum() ** 2 / (np.bincount(groups[own]) ** 2).sum()
        rate = right[own].mean()
        reaches.append(interval(rate * size, size) - rate)
    return norm(reaches, axis=0) / len(reaches)


def _groups_by_class(target: np.ndarray, groups: np.ndarray) -> pd.Series:
    return pd.Series(groups).groupby(target).nunique()


def _paired_error(gains: np.ndarray, target: np.ndarray, groups: np.ndarray) -> float:
    """The standard error of a lead, from each player's gain, for independent groups."""
    sizes = np.bincount(target)
    deviations = gains - (np.bincount(target, gains) / sizes)[target]
    by_group = np.bincount(groups, deviations / sizes[target])
    unseen = _UNSEEN / _groups_by_class(target, groups) ** 2
    return math.sqrt(max(by_group @ by_group, unseen.sum())) / len(sizes)


def accuracies(
    judge: Judge, right: pd.DataFrame, labels: ArrayLike, groups: np.ndarray, pairs: int = 16
) -> pd.DataFrame:
    """Each method's balanced accuracy and its lead over the first, with 95% intervals and a test.

    Parameters
    ----------
    judge
        ``judge(rows)`` cross-validates on just the players at those positions, and returns their
        table of `right`. It has NaN for a method that cannot be run on so few.
    right
        Players x methods: whether the held-out verdict is right, or what share of a player's are.
    labels, groups
        Each player's class, and the person or program behind them.
    pairs
        How many times the people are split into two halves to estimate the variance, which gets
        that many degrees of freedom. Fewer are quicker, and make the intervals wider.

    Returns
    -------
    DataFrame
        By method, the `COLUMNS`. ``p`` is below 0.05 exactly when the lead's interval leaves out
        0. ``measured`` is False where `judge` mostly failed, so that the intervals are wide.
    """
    target = pd.factorize(np.asarray(labels))[0]
    groups = pd.factorize(np.asarray(groups))[0]
    fewest = _groups_by_class(target, groups).min()
    parts = int(np.clip(fewest // _GROUPS_PER_PART, 2, 9))
    rounds = math.ceil(pairs / (parts - 1))
    repeats = np.empty((rounds, parts, right.shape[1]))
    for seed, part in np.ndindex(rounds, parts):
        rows = np.flatnonzero(deal(target, groups, parts, seed) == part)
        repeats[seed, part] = balanced(judge(rows), target[rows])

    accuracy = balanced(right, target)
    # More players should not do worse. Where they do, leaving one out has tipped the balance of
    # the classes against them, and we count the shortfall as error too.
    in_parts = pd.DataFrame(np.concatenate(repeats)).mean().to_numpy()
    shortfall = np.fmax(in_parts - accuracy, 0)

    def repeated_error(weights: np.ndarray) -> float:
        """The standard error of a weighted sum of the methods' accuracies, from the parts."""
        sums = repeats[..., weights != 0] @ weights[weights != 0]
        variances = sums.var(axis=1, ddof=1)
        # What could not be computed must not narrow an interval. A round that failed counts as the
        # worst of the others; if most failed, as one part all right and one all wrong.
        failed = np.isnan(variances)
        variances[failed] = variances[~failed].max() if failed.mean() < 0.5 else 0.5
        return math.sqrt(variances.mean() / parts + (shortfall @ weights) ** 2)

    freedom = np.clip(2 * (fewest - 1), 1, pairs)
    verdicts = right.to_numpy(float).T
    alone = np.eye(len(verdicts))
    table = np.full((len(verdicts), len(COLUMNS)), np.nan)
    for method, own in enumerate(verdicts):
        reach = stdtrit(freedom, 0.975) * repeated_error(alone[method])
        down, up = np.maximum(_exact_reach(own, target, groups), reach)
        table[method, :3] = np.clip(accuracy[method] + np.array([0, -down, up]), 0, 1)
        if method:
            paired = _paired_error(own - verdicts[0], target, groups)
            error = max(repeated_error(alone[method] - alone[0]), paired)
            table[method, 3:] = tested(accuracy[method] - accuracy[0], error, freedom)
    measured = np.isnan(repeats).any(axis=1).mean(axis=0) < 0.5
    return pd.DataFrame(table, right.columns, COLUMNS).assign(measured=measured)
