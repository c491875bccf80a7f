"""Filters side by side, with how far each result can be trusted."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from playtrace.evaluation.accuracy import accuracies, balanced
from playtrace.evaluation.folds import deal
from playtrace.evaluation.validation import NothingToCompare
from playtrace.filters.filter import Filter
from playtrace.filters.players import OUTCOMES, Players
from playtrace.parallel import each_warning_once

_FOLDS = 5  # where the cross-validation is repeated: for the AUC, and for the intervals
_AUC_ROUNDS = 4


class Trial:
    """One filter on one set of players, leaving each player or group out in turn.

    Attributes
    ----------
    result : DataFrame
        By player: ``label``, ``predicted``, ``outcome`` and ``score``; with prototypes, also the
        bins ``kept`` and the distances.
    model
        The prototypes, fitted to everyone. None if that cannot be done, or the model is another.
    note : str
        What a reader should know before they believe the result.
    """

    def __init__(self, filter: Filter, players: Players) -> None:
        self.filter, self.players = filter, players
        self.model: Any = None
        everyone = np.arange(len(players.ids))
        with each_warning_once():
            result = filter.held_out(players, everyone, players.groups).set_axis(players.ids)
        outcome = players.outcomes(result.predicted)
        self.result = result.assign(label=players.labels, outcome=outcome)
        self.kept = result.kept.dropna() if "kept" in result else pd.Series(dtype=float)
        self.chosen = filter
        if len(self.kept) or filter.candidates:
            with suppress(NothingToCompare), warnings.catch_warnings(action="ignore"):
                self.chosen = filter.fit_rows(players, everyone).chosen_
                self.model = filter.model_ if hasattr(filter.model_, "selected_") else None
        self.counted = players.counted(self.chosen.as_shares, self.chosen.counting)
        self.note = " ".join(each for each in (self._amiss(), self.counted.note) if each)

    def _amiss(self) -> str:
        if (none := self.kept == 0).any():
            where = "" if none.all() else f" in {none.sum()} of {len(none)} folds"
            return f"The filter keeps no angle{where}."
        if (self.result.outcome == "undecided").all():
            return "Too few players have angles."
        if getattr(self.chosen.model, "renormalise", False) and (self.kept == 1).any():
            return "One bin, renormalised, is 1 for everyone, so both distances are 0: a tie."
        if self.filter.candidates and self.filter.chosen_:
            return f"On all the players, it chooses number {self.filter.choice_ + 1} of its list."
        return ""

    def summary(self) -> dict[str, Any]:
        """`compare_filters`' columns from ``players`` to ``accuracy``."""
        outcome = self.result.outcome.to_numpy()
        row = {"players": len(outcome)} | {each: (outcome == each).sum() for each in OUTCOMES}
        if self.model is not None:
            selected = self.model.selected_.to_numpy()
            row |= {"kept": selected.sum(), "angles": self.model.bins_.spans(selected)}
        else:  # as for a Pipeline: the usual fold
            row |= {"kept": 0 if self._amiss() else self.kept.median(), "angles": ""}
        accuracy = balanced(outcome == "right", self.players.is_bot)
        return row | {"note": self.note, "accuracy": accuracy}

    def reasons(self, player: Any) -> pd.Series:
        """`Filter.explain` for one player, from the fold that judged them."""
        players, settings = self.players, self.filter.settings
        if self.filter.select == "outside":
            settings = settings | {"selector": self.model.selected_}
        others = np.flatnonzero(players.groups != players.groups[players.ids.get_loc(player)])
        fold = Filter(**settings).fit_rows(players, others)
        return fold.explain(players.moves[players.moves.player == player]).iloc[0]

    def again(self, rows: np.ndarray, seed: int = 0) -> tuple[np.ndarray, ...]:
        """Who is right, their scores and their folds, among just `rows`, in a few mixed folds."""
        is_bot, groups = self.players.is_bot[rows], self.players.groups[rows]
        fewest = min(len(set(groups[is_bot])), len(set(groups[~is_bot])))
        folds = deal(is_bot, groups, int(np.clip(fewest, 2, _FOLDS)), seed)
        try:
            with warnings.catch_warnings(action="ignore"):  # the first run has given them
                held = self.filter.held_out(self.players, rows, folds)
        except ValueError:  # it ran on everyone, so these are too few for it, as for 9 neighbours
            return np.zeros(len(rows), bool), np.full(len(rows), np.nan), folds
        right = held.predicted.to_numpy() == self.players.labels[rows].astype(object)
        return right, held.score.to_numpy(), folds

    def auc(self) -> float:
        """The share of pairs in which the bot outscores the human, under a model that saw neither.

        Two models' scores cannot be compared: leaving a bot out moves the boundary one way, and
        leaving a human out the other.
        """
        is_bot, wins, pairs = self.players.is_bot, 0.0, 0
        for seed in range(_AUC_ROUNDS):
            _, score, folds = self.again(np.arange(len(is_bot)), seed)
            for own in (folds == np.unique(folds)[:, None]) & ~np.isnan(score):
                bots, humans = score[own & is_bot], np.sort(score[own & ~is_bot])
                wins += sum(humans.searchsorted(bots, side).sum() for side in ("left", "right")) / 2
                pairs += len(bots) * len(humans)
        return wins / pairs if pairs else np.nan


def measures(trials: list[Trial]) -> pd.DataFrame:
    """`compare_filters`' columns from ``accuracy`` on, for some trials on the same players."""
    players = trials[0].players
    right = pd.DataFrame(np.transpose([trial.result.outcome == "right" for trial in trials]))

    def judge(rows: np.ndarray) -> np.ndarray:
        return np.transpose([trial.again(rows)[0] for trial in trials])

    table = accuracies(judge, right, players.is_bot, players.groups)
    return table.assign(auc=[trial.auc() for trial in trials])


def compare_filters(
    filters: Mapping[str, Any],
    moves: pd.DataFrame,
    labels: Any,
    seconds: Iterable[float | None] | float | None = None,
    *,
    bot: Any = None,
    groups: Any = None,
    intervals: bool = True,
    return_predictions: bool = False,
) -> Any:
    """Leave-one-out under several filters, and several lengths of observation.

    All filters are judged on the same players, so the best of many is flattered, and its ``p`` too.
    To avoid that, give them as one list: the choice among them is then made inside each fold.

    Parameters
    ----------
    filters
        By name: a dictionary of `Filter`'s settings, a classifier of angle counts, or a list of
        these to choose from.
    moves, labels
        A moves table, and each of its players' class: two in all.
    seconds
        How much of each log to use, from the player's first move; None is all of it. A filter with
        its own ``seconds`` gets the shorter of the two.
    bot
        The class that is an accusation. It is needed unless the names are plain, like ``bot`` and
        ``human``, ``cheater`` and ``legit``, or True and False in a Series called ``is_bot``.
    groups
        The person or bot program behind each player. A group is left out whole, and counts once.
    intervals
        False leaves the columns after ``accuracy`` empty, and takes a tenth of the time.
    return_predictions
        Also return a row per ``filter``, ``seconds`` and ``player``, with its ``group``, ``label``,
        ``predicted`` class, ``outcome`` and held-out ``score``, on which higher is more like a bot.
        Each score is from another fold's model, so take the ``auc`` from the table.

    Returns
    -------
    DataFrame
        A row per ``filter`` and ``seconds``.

        - ``players`` is the sum of ``right``, ``accused`` (humans called bots), ``missed`` (bots
          called human) and ``undecided``.
        - ``kept`` counts the bins that the filter keeps when fitted to everyone, and ``angles``
          names the angles in them. ``note`` says so if it keeps none, or too few players have any.
        - ``accuracy`` is the mean of the two classes' shares right, from ``low`` to ``high`` at
          95%; see `intervals.accuracies`. An undecided player is not right.
        - ``auc`` is the chance that a bot's score is above a human's, under one model.
        - ``p`` tests whether the accuracy differs from the first filter's, on the same players.
          ``lead`` is that difference, from ``lead_low`` to ``lead_high``. The first has none.

    Examples
    --------
    >>> from playtrace.study import movement_studies
    >>> moves, labels, _ = movement_studies("openkore-2008")[0]
    >>> table = compare_filters({"paper": {}, "two": {"keep": [90, 180]}}, moves, labels)
    >>> table[["filter", "right", "accuracy", "low", "high"]].round(2)
      filter  right  accuracy   low  high
    0  paper     48      0.96  0.84   1.0
    1    two     49      0.98  0.87   1.0
    """
    lengths: Any = list(seconds) if isinstance(seconds, Iterable) else [seconds]
    if not (filters and lengths):
        raise ValueError("Give at least one filter and one length, as in {'paper': {}}.")
    players, rows, results = Players(moves, labels, groups, bot), {}, {}
    for place, length in enumerate(lengths):
        trials = [Trial(Filter.of(each).within(length), players) for each in filters.values()]
        measured = measures(trials).to_dict("records") if intervals else [{}] * len(trials)
        for number, (name, trial) in enumerate(zip(filters, trials, strict=True)):
            which = {"filter": name, "seconds": trial.filter.settings.get("seconds")}
            rows[number, place] = which | trial.summary() | measured[number]
            results[number, place] = trial.result
    columns = ["filter", "seconds", "players", *OUTCOMES, "kept", "angles", "note"]
    columns += ["accuracy", "low", "high", "auc", "p", "lead", "lead_low", "lead_high"]
    order = sorted(rows)
    table = pd.DataFrame([rows[key] for key in order], columns=columns)
    table["seconds"] = pd.Series([rows[key]["seconds"] for key in order], dtype=object)
    if not return_predictions:
        return table
    held = pd.concat([results[key].assign(group=players.names) for key in order], keys=table.index)
    held = held.reset_index("player")[["player", "group", "label", "predicted", "outcome", "score"]]
    return table, table[["filter", "seconds"]].join(held).reset_index(drop=True)
