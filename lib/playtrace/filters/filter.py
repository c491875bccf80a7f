"""A filter: a way to count moves and a way to classify the counts, in one object."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from playtrace.evaluation import validation
from playtrace.evaluation.accuracy import balanced
from playtrace.evaluation.validation import UNDECIDED, NothingToCompare
from playtrace.filters import counting
from playtrace.filters.players import Players
from playtrace.movement.prototypes import PrototypeClassifier

#: Our choice, made with every data set of `datasets.benchmark` in view. Notebook 13 has the case.
RECOMMENDED_FILTER: dict[str, Any] = {"counts": "strides", "alpha": None, "distance": "likelihood"}
RECOMMENDED_FILTER |= {"floor": 0.001, "margin": 0.1}

_OWN = ("select", "model", "margin", "best")
_KNOWN = (*counting.SETTINGS, *PrototypeClassifier().get_params(), *_OWN)


def scored(fitted: Any, held: Any) -> dict[str, Any]:
    """`validation.verdicts`, and a ``score`` that is higher for the second class."""
    found = validation.verdicts(fitted, held)
    if hasattr(fitted, "decision_function"):
        return found | {"score": np.reshape(fitted.decision_function(held), (len(held), -1))[:, -1]}
    if hasattr(fitted, "predict_proba"):
        return found | {"score": fitted.predict_proba(held)[:, 1] - 0.5}
    return found | {"score": (found["predicted"] == fitted.classes_[1]) - 0.5}


def _sign(bot: Any, human: Any) -> int:
    """scikit-learn's scores favour the later class in sorted order, and ours the bots."""
    return 1 if bot > human else -1


def _reads_no_names(model: Any) -> bool:
    """One of scikit-learn's, with none inside it. An array makes these three times as quick."""
    plain = type(model).__module__.startswith("sklearn.")
    return plain and model.get_params().keys() == model.get_params(deep=False).keys()


class Filter:
    """Learn to tell bots from people by their moves, and judge other players.

    With no settings it is the paper's method. docs/filters.md describes them all.

    Parameters
    ----------
    **settings
        The keywords of `angle_counts` and `PrototypeClassifier`, and these.

        - ``seconds``: how much of each log to use, from the player's first move.
        - ``counts``: ``"angles"``, ``"strides"``, ``"angle pairs"`` or ``"step kinds"``; or a
          function from moves to a table by player.
        - ``model``: any scikit-learn classifier of that table, in place of the prototypes.
        - ``margin``: the benefit of the doubt. It is taken off every score, so a player must be
          that much nearer the bots to be called one.
        - ``select``: as for `leave_one_out`.
        - ``best``: a list of filters. Fitting takes the one that leave-one-out finds most accurate
          on the training players, and of equals the first. Other settings apply to them all.

    Attributes
    ----------
    chosen_ : Filter
        The one that was fitted: itself, or the best of its list.
    model_
        Its classifier, fitted to the counts.

    Examples
    --------
    >>> from playtrace.study import movement_studies
    >>> moves, labels, _ = movement_studies("openkore-2008", seconds=60)[0]
    >>> others = movement_studies("openkore-2026", seconds=60, seed=1)[0].moves
    >>> model = Filter(**RECOMMENDED_FILTER).fit(moves, labels)
    >>> model.predict(others)[["openkore-2026/bot01", "simulated-00002"]].tolist()
    ['bot', 'human']
    """

    chosen_: Any = None
    model_: Any = None

    def __init__(self, **settings: Any) -> None:
        if unknown := settings.keys() - _KNOWN:
            raise ValueError(f"A filter has no setting {min(unknown)!r}: choose from {_KNOWN}.")
        self.settings = dict(settings)
        best = settings.pop("best", None)
        self.candidates = [Filter(**settings | Filter.of(each).settings) for each in best or []]
        if best is not None and not self.candidates:
            raise ValueError("A list of filters to choose from needs at least one.")
        self.counting = {name: settings.pop(name) for name in counting.SETTINGS if name in settings}
        self.select, self.model = settings.pop("select", "inside"), settings.pop("model", None)
        self.margin, self.as_shares = settings.pop("margin", 0), self.model is None
        if not isinstance(self.margin, int | float) or not np.isfinite(self.margin):
            raise ValueError(f"margin must be a number, such as 0.1, not {self.margin!r}.")
        if self.model is None:
            self.model = PrototypeClassifier(**settings)
        elif not (hasattr(self.model, "fit") and hasattr(self.model, "predict")):
            raise ValueError(f"{self.model!r} is neither a classifier nor a dict of settings.")
        elif settings:
            raise ValueError(f"{min(settings)} has no effect beside your own model: remove it.")

    @classmethod
    def of(cls, filter: Any) -> Self:
        """A new one from a dictionary of settings, a classifier, a `Filter`, or a list of these."""
        if isinstance(filter, Filter | Mapping):
            return cls(**filter.settings if isinstance(filter, Filter) else filter)
        return cls(best=filter) if isinstance(filter, list | tuple) else cls(model=filter)

    def __repr__(self) -> str:
        return f"Filter({', '.join(f'{name}={value!r}' for name, value in self.settings.items())})"

    def within(self, seconds: float | None) -> "Filter":
        """A copy that sees at most `seconds` of each log, or less if it says so itself."""
        lengths = [each for each in (self.settings.get("seconds"), seconds) if each is not None]
        changes: dict[str, Any] = {"seconds": min(lengths)} if lengths else {}
        if self.candidates:
            changes["best"] = [each.within(seconds) for each in self.candidates]
        return Filter(**self.settings | changes)

    def fit(self, moves: pd.DataFrame, labels: Any, *, groups: Any = None, bot: Any = None) -> Self:
        """Learn from `moves` and their players' `labels`. The rest is as for `compare_filters`."""
        players = Players(moves, labels, groups, bot)
        return self.fit_rows(players, np.arange(len(players.ids)))

    def count(self, moves: pd.DataFrame) -> pd.DataFrame:
        """The table that the classifier sees: a row for each player who can be judged."""
        if self.chosen_ or self.candidates:
            table, known = self._known(moves)
        else:
            table, known, _ = counting.count(moves, self.as_shares, **self.counting)
        return table[known]

    def predict(self, moves: pd.DataFrame) -> pd.Series:
        """Each player's class, or ``"undecided"`` if there is nothing to judge them by."""
        return self._ask(moves).predicted

    def scores(self, moves: pd.DataFrame) -> pd.Series:
        """Each player's score. Higher is more like a bot, 0 is the boundary, and NaN undecided."""
        return self._ask(moves).score

    def explain(self, moves: pd.DataFrame) -> pd.DataFrame:
        """Players x bins: each bin's part of the score, to which the rows sum."""
        table, known = self._known(moves)
        if not hasattr(self.model_, "explain"):
            raise ValueError("Only prototypes can explain a score, and this filter has a model.")
        parts = _sign(self.bot_, self.human_) * self.model_.explain(table[known])
        shares = self.model_.histograms(table[known]) * self.model_.selected_
        doubt = self.chosen_.margin * shares.div(shares.sum(axis=1), axis=0)  # borne by each turn
        return (parts - doubt.fillna(0)).reindex(table.index)

    # The rest works on the players of one study, by their positions.

    def fit_rows(self, players: Players, rows: np.ndarray) -> Self:
        """`fit`, on the `players` at some positions."""
        if self.candidates:
            self.choice_ = self._choice(players, rows, players.groups[rows])
            best = self.candidates[self.choice_].fit_rows(players, rows)
            self.chosen_, self.model_ = best.chosen_, best.model_
        else:
            rows, samples = self._samples(players, rows)
            labels, groups = players.labels[rows], players.groups[rows]
            self.chosen_, self.model_ = self, validation.fit(self.model, samples, labels, groups)
            self._columns = players.counted(self.as_shares, self.counting).table.columns
        self.bot_, self.human_ = players.bot, players.human
        return self

    def held_out(self, players: Players, rows: np.ndarray, folds: np.ndarray) -> pd.DataFrame:
        """Cross-validate on the players at `rows` alone, leaving out each of their `folds` in turn.

        The table has a row for each: `leave_one_out`'s columns, and a ``score``.
        """
        if self.candidates:
            tables = [each.held_out(players, rows, folds) for each in self.candidates]
            parts = [
                tables[self._choice(players, rows[~own], folds[~own])][own]
                for own in folds == np.unique(folds)[:, None]
            ]
            return pd.concat(parts).reindex(rows)
        known, samples = self._samples(players, rows)
        labels, has = players.labels[known], np.isin(rows, known)
        try:
            if len(set(labels)) < 2:
                raise NothingToCompare
            model = validation.selected_outside(self.model, samples, labels, self.select)
            groups = players.groups[known]
            table = validation.held_out(model, samples, labels, groups, scored, folds=folds[has])
        except NothingToCompare:
            table = pd.DataFrame(index=known, columns=["predicted", "score"])
        return self._verdicts(table.set_axis(known), rows, players.bot, players.human)

    def _choice(self, players: Players, rows: np.ndarray, folds: np.ndarray) -> int:
        """Which candidate does best on these players."""
        labels = players.labels[rows].astype(object)
        verdicts = [each.held_out(players, rows, folds).predicted for each in self.candidates]
        return int(balanced(np.transpose(verdicts) == labels[:, None], labels).round(9).argmax())

    def _samples(self, players: Players, rows: np.ndarray) -> tuple[np.ndarray, Any]:
        table, known, _ = players.counted(self.as_shares, self.counting)
        rows = rows[known[rows]]
        return rows, table.to_numpy()[rows] if _reads_no_names(self.model) else table.iloc[rows]

    def _known(self, moves: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """New players' table, with the columns that the model learned from; and who has a row."""
        if (chosen := self.chosen_) is None:
            raise ValueError("This filter has learned nothing yet: call fit(moves, labels) first.")
        table, known, _ = counting.count(moves, chosen.as_shares, **chosen.counting)
        # A function's columns may depend on who is there, as those of pd.crosstab do.
        return table.reindex(columns=chosen._columns, fill_value=0), known

    def _ask(self, moves: pd.DataFrame) -> pd.DataFrame:
        model, (table, known) = self.model_, self._known(moves)
        samples = table.to_numpy()[known] if _reads_no_names(model) else table[known]
        found = scored(model, samples) if known.any() else {"predicted": [], "score": []}
        answers = pd.DataFrame(found, table.index[known])
        return self.chosen_._verdicts(answers, table.index, self.bot_, self.human_)

    def _verdicts(self, table: pd.DataFrame, everyone: Any, bot: Any, human: Any) -> pd.DataFrame:
        """A model's answers with the margin applied. A tie is human, and the absent undecided."""
        table = table.reindex(everyone)
        score = _sign(bot, human) * np.asarray(table.get("score", np.nan), float) - self.margin
        predicted = table.predicted.to_numpy(object, copy=True)
        predicted[score == 0] = human
        if self.margin:
            predicted[score > 0], predicted[score < 0] = bot, human
            table = table.assign(**table.filter([f"to {bot}"]) + self.margin)
        predicted[pd.isna(predicted)] = UNDECIDED
        return table.assign(predicted=pd.Series(predicted, table.index, object), score=score)
