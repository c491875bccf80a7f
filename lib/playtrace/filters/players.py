"""The labelled players on whom filters are fitted and judged."""

import copy
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd

from playtrace.evaluation.folds import group_numbers
from playtrace.evaluation.labels import by_id, one_column, plain_bot
from playtrace.evaluation.validation import UNDECIDED
from playtrace.filters.counting import Counted, count, count_stretches
from playtrace.filters.settings import Options
from playtrace.movement.steps import elapsed, steps_of
from playtrace.support.aliases import Groups, Label, Labels, Moves

OUTCOMES = ("right", "accused", "missed", UNDECIDED)


class Players:
    """Moves with each player's class and group. The arguments are `compare_filters`'.

    A table of *verdicts* on them has a row for each log or stretch. Its ``log`` is the player's
    position in `ids`, and ``called`` is 1 for a bot, 0 for a human and 0.5 for undecided.

    Attributes
    ----------
    ids : Index
        The players, sorted. The arrays are in this order.
    labels, is_bot, group_names, groups : array
        `groups` numbers the groups. Without any, each player is one.
    bot, human
        The two classes' names.
    stretch
        How many seconds of a log are judged at a time; None for all of it.
    """

    stretch: float | None = None

    def __init__(
        self, moves: Moves, labels: Labels, groups: Groups = None, bot: Label = None
    ) -> None:
        self.moves = moves
        self.ids = steps_of(moves).players
        self.labels = by_id(labels, self.ids)
        classes = np.unique(self.labels).tolist()
        if len(classes) != 2:
            raise ValueError(f"Label the players with two classes, not {classes}.")
        flag = getattr(one_column(labels), "name", None)  # like is_bot, which says what True means
        self.bot = plain_bot(classes, flag) if bot is None else bot
        if self.bot not in classes:
            raise ValueError(
                f"Which of the classes {classes} are the bots? Say so with bot={classes[0]!r} or "
                f"bot={classes[1]!r}, or call the classes 'bot' and 'human'."
            )
        self.human = classes[1 - classes.index(self.bot)]
        self.is_bot = self.labels == self.bot
        self.group_names = self.ids if groups is None else by_id(groups, self.ids, "group")
        named = None if groups is None else self.group_names
        self.groups = group_numbers(named, self.labels, self.ids)
        self._counted: dict[tuple, tuple[Counted, Options]] = {}

    def cut(self, stretch: float | None) -> Self:
        """The same players, to be judged on every `stretch` seconds of their logs."""
        if stretch is not None:
            if not (isinstance(stretch, Real) and stretch > 0):
                raise ValueError(f"stretch must be a number of seconds above 0, not {stretch!r}.")
            longest = np.ceil(elapsed(self.moves).max())
            if stretch > longest:
                raise ValueError(
                    f"A stretch of {stretch:g} s is longer than every log: the longest has "
                    f"{longest:g} s. Give a shorter one, or None to judge whole logs."
                )
        players = copy.copy(self)  # it shares what has been counted
        players.stretch = stretch
        return players

    def counted(self, as_shares: bool, options: Options, stretch: float | None = None) -> Counted:
        """The logs, or their stretches, counted once for each way of counting."""
        # Two functions may print alike, so a function goes by its id. We keep the options beside
        # the result, so that no other function can get that id.
        settings = [
            (name, id(value) if callable(value) else repr(value)) for name, value in options.items()
        ]
        key = as_shares, stretch, *settings
        if key not in self._counted:
            if stretch is None:
                found = count(self.moves, as_shares, **options)
            else:
                whole = self.counted(as_shares, options)
                found = count_stretches(self.moves, whole, as_shares, stretch, **options)
            self._counted[key] = found, dict(options)
        return self._counted[key][0]

    def credit(self, verdicts: pd.DataFrame) -> np.ndarray:
        """For each player in `verdicts`, the share that is right. An undecided one counts half."""
        log = verdicts.log.to_numpy()
        right = 1 - abs(verdicts.called.to_numpy() - self.is_bot[log])
        own = np.unique(log, return_inverse=True)[1]
        return np.bincount(own, right) / np.bincount(own)

    def outcomes(self, verdicts: pd.DataFrame) -> np.ndarray:
        """One of `OUTCOMES` for each of the `verdicts`."""
        is_bot = self.is_bot[verdicts.log]
        cases = [verdicts.called == is_bot, verdicts.called == 0.5, is_bot]
        return np.select(cases, ["right", UNDECIDED, "missed"], "accused")

    def shares(self, verdicts: pd.DataFrame) -> pd.DataFrame:
        """Players x `OUTCOMES`: the share of each one's `verdicts` that had that outcome."""
        had = pd.DataFrame(self.outcomes(verdicts)[:, None] == OUTCOMES, columns=OUTCOMES)
        return had.groupby(verdicts.log.to_numpy()).mean().set_axis(self.ids)


def classes_called(verdicts: pd.DataFrame, bot: Label, human: Label) -> pd.Series:
    """The class that each of the `verdicts` names, or ``"undecided"``."""
    names = np.array([human, UNDECIDED, bot], object)
    position = (2 * verdicts.called).astype(int)
    return pd.Series(names[position], verdicts.index, object, "predicted")
