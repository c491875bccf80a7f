"""Rates with their 95% intervals."""

import numpy as np
import pandas as pd
from scipy.stats import binomtest


def interval(count: int, total: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) two-sided 95% interval of a proportion.

    >>> [round(end, 3) for end in interval(0, 25)]
    [0.0, 0.137]
    """
    low, high = binomtest(int(count), int(total)).proportion_ci()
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
