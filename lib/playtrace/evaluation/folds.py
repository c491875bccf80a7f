"""Who is left out together, and the one loop that leaves them out."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from playtrace.evaluation.labels import as_text, per_player
from playtrace.parallel import parallel_map
from playtrace.support.aliases import Groups

Answer = TypeVar("Answer")


class NothingToCompare(ValueError):
    """The settings are valid, but on these players they leave no angle, or too few players."""


def group_numbers(groups: Groups, labels: np.ndarray, players: pd.Index) -> np.ndarray:
    """Each player's group, numbered from 0. Without `groups`, each player is one.

    These are the folds of leave-one-out, so each class of the `labels` needs two of them.
    """
    twice = as_text(players).duplicated()
    if twice.any():
        raise ValueError(
            f"Player {players[twice.argmax()]!r} has two rows, and one would help to judge the "
            "other. Add them up, or give each its own id and both the same one of the groups."
        )
    if groups is None:
        return np.arange(len(players))
    numbers = pd.factorize(as_text(per_player(groups, players, "group")))[0]
    for name in pd.unique(labels):
        if np.ptp(numbers[labels == name]) == 0:
            raise NothingToCompare(f"Class '{name}' has one group, so it cannot be left out.")
    return numbers


def deal(labels: ArrayLike, groups: ArrayLike, folds: int, seed: int | None = 0) -> np.ndarray:
    """Each player's fold, from 0. Whole groups are shuffled and dealt out, class by class.

    A group's class is that of its first player. scikit-learn's stratified splitters refuse more
    folds than the largest class has members, which the halves of a small study often need.

    >>> deal(["bot", "bot", "human", "human", "human"], ["a", "b", "c", "c", "d"], 2).tolist()
    [1, 0, 1, 1, 0]
    """
    target = pd.factorize(np.asarray(labels))[0]
    group = pd.factorize(np.asarray(groups))[0]
    classes = target[np.unique(group, return_index=True)[1]]
    order = np.lexsort((np.random.default_rng(seed).random(len(classes)), classes))
    return (np.argsort(order) % folds)[group]


def each_fold(
    judge: Callable[[np.ndarray], Answer],
    fold: np.ndarray,
    only: Iterable[int] | None = None,
    description: str | None = None,
) -> list[Answer]:
    """Cross-validate: ``judge(held)`` for each fold, in order of their numbers.

    `held` is True for the players of that fold, and `judge` learns from the others. `only` picks
    some of the folds. Slow work gives a `description`: it is then spread over the cores, behind a
    progress bar. A warning that many folds give is given once.
    """
    return parallel_map(
        lambda number: judge(fold == number),
        np.unique(fold) if only is None else only,
        description=description,
        n_jobs=None if description else 1,
    )
