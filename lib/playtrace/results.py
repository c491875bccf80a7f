"""Result tables: intervals, the papers' claims, and CSV files that are safe to open."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from playtrace import workspace

VERDICTS: tuple[str, ...] = ("agrees", "differs", "cannot be tested", "ours")
VERDICTS += tuple(f"ours: {outcome}" for outcome in ("agrees", "differs", "met", "missed"))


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
    low, high = interval(count, total)
    return f"{count:,} of {total:,} ({100 * low:.{digits}f}–{100 * high:.{digits}f}%)"


def _as_text(value: Any) -> Any:
    formula = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if formula else value


def as_csv(table: pd.DataFrame, digits: int = 6) -> str:
    """A table as CSV. Text that a spreadsheet would run as a formula gets a leading ``'``.

    An index is written if it has a name. Floats keep `digits` significant digits.
    """
    if any(name is not None for name in table.index.names):
        table = table.reset_index()
    table = table.rename(columns=_as_text)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    return table.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str], digits: int = 6) -> None:
    """Write `as_csv` to a file, whole or not at all."""
    with workspace.replacing(path) as scratch:
        scratch.write_bytes(as_csv(table, digits).encode())


def save_table(table: pd.DataFrame, name: str, data: str) -> pd.DataFrame:
    """Write ``figures/<name>.csv``, with the kind of `data` as its last column; return `table`."""
    write_csv(table.assign(data=data), workspace.root() / "figures" / f"{name}.csv")
    return table


def save_claims(notebook: str, rows: Iterable[tuple[str, str, str, str, str]]) -> pd.DataFrame:
    """Write a notebook's rows of the README's table: claim, paper, here, data and verdict."""
    expected = "paper" if int(notebook) <= 6 else "prediction or target"
    claims = pd.DataFrame(rows, columns=["claim", expected, "here", "data", "verdict"])
    if unknown := set(claims.verdict) - set(VERDICTS):
        raise ValueError(f"Unknown verdicts {sorted(unknown)}: use one of {VERDICTS}.")
    write_csv(claims, workspace.root() / "figures" / f"claims-{notebook}.csv")
    return claims.set_index("claim")


def agrees(holds: bool) -> str:
    """The verdict on one of the papers' claims."""
    return "agrees" if holds else "differs"


def met(holds: bool) -> str:
    """The verdict on one of our own targets."""
    return "ours: met" if holds else "ours: missed"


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
