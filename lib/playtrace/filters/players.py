"""The labelled players on whom filters are fitted and judged."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from playtrace.evaluation.folds import group_numbers
from playtrace.evaluation.labels import by_id, plain_bot
from playtrace.evaluation.validation import UNDECIDED
from playtrace.filters.counting import Counted, count
from playtrace.movement.steps import steps_of

OUTCOMES = ("right", "accused", "missed", UNDECIDED)


def _flag(labels: Any) -> Any:
    """The name of the labels' column, which says what True means."""
    if isinstance(labels, pd.DataFrame):
        return labels.columns.drop("player", errors="ignore")[0]
    return getattr(labels, "name", None)


class Players:
    """Moves with each player's class and group. The arguments are `compare_filters`'.

    Attributes
    ----------
    ids : Index
        The players, sorted. The arrays are in this order.
    labels, is_bot, groups : array
        Groups are numbered. Without any, each player is one.
    bot, human
        The two classes' names.
    """

    def __init__(
        self, moves: pd.DataFrame, labels: Any, groups: Any = None, bot: Any = None
    ) -> None:
        self.moves, self.ids = moves, steps_of(moves).players
        self.labels = by_id(labels, self.ids)
        classes = np.unique(self.labels).tolist()
        if len(classes) != 2:
            raise ValueError(f"Label the players with two classes, not {classes}.")
        self.bot = plain_bot(classes, _flag(labels)) if bot is None else bot
        if self.bot not in classes:
            raise ValueError(
                f"Which of the classes {classes} are the bots? Say so with bot={classes[0]!r} or "
                f"bot={classes[1]!r}, or call the classes 'bot' and 'human'."
            )
        self.human, self.is_bot = classes[1 - classes.index(self.bot)], self.labels == self.bot
        self.names = self.ids if groups is None else by_id(groups, self.ids, "group")
        self.groups = group_numbers(None if groups is None else self.names, self.labels, self.ids)
        self._counted: dict[Any, tuple[Counted, Any]] = {}

    def counted(self, as_shares: bool, settings: Mapping[str, Any]) -> Counted:
        """`count`, made once for each way of counting. A function equals only itself."""
        key = as_shares, *((n, id(v) if callable(v) else repr(v)) for n, v in settings.items())
        if key not in self._counted:  # the settings are kept, so that no id is used again
            self._counted[key] = count(self.moves, as_shares, **settings), dict(settings)
        return self._counted[key][0]

    def outcomes(self, predicted: Any) -> np.ndarray:
        """One of `OUTCOMES` for each player's `predicted` class."""
        predicted = np.asarray(predicted, object)
        cases = [predicted == self.labels.astype(object), predicted == UNDECIDED, self.is_bot]
        return np.select(cases, ["right", UNDECIDED, "missed"], "accused")
