"""Rates with their 95% intervals, and a paired test."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv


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


def balanced(values: np.ndarray, labels: Any, groups: Any) -> tuple[float, float, float]:
    """The mean over the classes of their players' mean value, with a 95% interval.

    `values` are True where a method is right; or integers, 1 where it alone is right and -1 where
    its rival alone is. `groups` are numbered, and a group's logs are taken to stand or fall
    together: a class is worth (Σm)² / Σm² players, for groups of m logs. Each share gets its exact
    interval, so that a perfect score is still uncertain, and their errors add as squares.

    >>> right, labels = np.ones(28, bool), ["bot"] * 14 + ["human"] * 14
    >>> [round(balanced(right, labels, np.arange(28) // logs)[1], 2) for logs in (1, 2)]
    [0.84, 0.71]
    """
    (target, classes), parts = pd.factorize(np.asarray(labels)), []
    for own in target == np.arange(len(classes))[:, None]:
        size = own.sum() ** 2 / (np.bincount(np.asarray(groups)[own]) ** 2).sum()
        for sign in [1] if values.dtype == bool else [1, -1]:
            rate = np.mean(values[own] == sign)
            parts.append(np.sort(sign * np.array([rate, *interval(rate * size, size)])))
    low, middle, high = np.transpose(parts) / len(classes)
    ends = middle.sum() + np.array(
        [0, -np.linalg.norm(middle - low), np.linalg.norm(high - middle)]
    )
    return tuple(ends.tolist())


def sign_flip_test(gains: np.ndarray, labels: Any, groups: Any) -> float:
    """The two-sided p-value of a difference in balanced accuracy, from `gains` of 1, 0 and -1.

    If two methods are alike, each group was as likely to favour the other. So we toss a coin for
    each group, 20,000 times, and count how often the difference comes out as large.
    """
    target = pd.factorize(np.asarray(labels))[0]
    by_group = np.bincount(groups, gains / np.bincount(target)[target]).round(12)
    sizes, coins = np.unique(abs(by_group[by_group != 0]), return_counts=True)
    heads = np.random.default_rng(0).binomial(coins, 0.5, (20_000, len(coins)))
    as_large = abs((2 * heads - coins) @ sizes) >= abs(by_group.sum()) - 1e-9
    return (as_large.sum() + 1) / (len(as_large) + 1)


def balanced_accuracy(
    predictions: pd.DataFrame, groups: pd.Series, *, against: str | None = None, seed: int = 0
) -> pd.DataFrame:
    """By method and level: the mean recognition rate of the types, with a 95% interval.

    `predictions` come from `cross_validate_hierarchy`. The interval resamples whole `groups`
    (a value per player, such as the person), since one person's games are not independent.
    With `against`, it is each method's lead over that one, on the same resamples.
    """
    judged = predictions.dropna(subset="correct").astype({"correct": float})
    judged = judged.assign(group=judged.player.map(groups))
    names = np.unique(judged.group)
    chances = np.full(len(names), 1 / len(names))
    resampled = np.random.default_rng(seed).multinomial(len(names), chances, 2000)
    weights = pd.DataFrame(np.vstack([np.ones(len(names)), resampled]), columns=names)
    rows = {}
    for key, part in judged.groupby(["method", "level"], sort=False):
        cells = part.groupby(["group", "type"]).correct
        hits, sizes = (t.unstack(fill_value=0) for t in (cells.sum(), cells.size()))
        rows[key] = ((weights[hits.index] @ hits) / (weights[hits.index] @ sizes)).mean(axis=1)
    if against is not None:
        rows = {key: accuracy - rows[against, key[1]] for key, accuracy in rows.items()}
    ends = {key: [row[0], *row[1:].quantile([0.025, 0.975])] for key, row in rows.items()}
    table = pd.DataFrame(ends, ["accuracy", "low", "high"]).T
    return table.rename_axis(["method", "level"])
