"""A filter: count the moves, select among the counts, and classify, in one object."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Self, TypeAlias, Unpack

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

from playtrace.evaluation.accuracy import balanced
from playtrace.evaluation.folds import NothingToCompare, each_fold
from playtrace.evaluation.validation import Classifier, selected_outside
from playtrace.filters import answers
from playtrace.filters.answers import Answers, Training
from playtrace.filters.counting import Counted, count
from playtrace.filters.players import Players, classes_called
from playtrace.filters.selected import scored as scored
from playtrace.filters.settings import DEFAULTS, Options, Settings, steps_from
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.support.aliases import Groups, Label, Labels, Moves

#: Our choice, made with every data set of `datasets.benchmark` in view. Notebook 13 has the case.
RECOMMENDED_FILTER: Options = {
    "counts": "strides",
    "alpha": None,
    "distance": "likelihood",
    "floor": 0.001,
    "margin": 0.1,
}

#: A dictionary of settings, a classifier of angle counts, a `Filter`, or several to choose from.
FilterLike: TypeAlias = "Mapping | Classifier | Filter | Iterable"


class Filter:
    """Learn to tell bots from people by their moves, and judge other players.

    A filter has three steps, and any choice at one goes with any at another. With no settings it
    is the paper's method. docs/filters.md describes them all.

    Parameters
    ----------
    **settings
        - **Count**: the keywords of `angle_counts`; ``seconds``, how much of each log to use; and
          ``counts``, which is ``"angles"``, ``"signed angles"``, ``"strides"``, ``"angle pairs"``,
          ``"step kinds"``, or a function from moves to a table by player.
        - **Select**: `PrototypeClassifier`'s ``keep``, ``drop``, ``bin_width``, t-test or
          ``selector``, and ``renormalise``; and `leave_one_out`'s ``select``.
        - **Classify**: its ``distance``, ``floor`` and ``pool``; or any scikit-learn ``model``,
          which sees every bin unless you select. ``margin`` is taken off every score, as the
          benefit of the doubt.
        - Or ``best``: a list or grid of filters. Fitting takes the one that leave-one-out finds
          most accurate on the training players, and of equals the first. Other settings apply to
          them all.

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

    candidates: list["Filter"]
    chosen_: "Filter"
    model_: Classifier

    def __init__(self, **settings: Unpack[Settings]) -> None:
        if unknown := settings.keys() - DEFAULTS.keys():
            raise ValueError(
                f"A filter has no setting {min(unknown)!r}: choose from {[*DEFAULTS]}."
            )
        self.settings: Options = dict(settings)
        self.counting, self.model = steps_from(self.settings)
        self.as_shares = settings.get("model") is None
        self.select = settings.get("select", "inside")
        self.margin = settings.get("margin", 0)
        if not isinstance(self.margin, Real) or not np.isfinite(self.margin):
            raise ValueError(f"margin must be a number, such as 0.1, not {self.margin!r}.")
        shared = dict(self.settings)
        best = shared.pop("best", None)
        self.candidates = [Filter(**shared | Filter.of(each).settings) for each in best or []]
        if best is not None and not self.candidates:
            raise ValueError("A list of filters to choose from needs at least one.")

    @classmethod
    def of(cls, filter: FilterLike) -> Self:
        """A new one from a dictionary of settings, a classifier, a `Filter`, or a list of these."""
        if isinstance(filter, Filter):
            return cls(**filter.settings)
        if isinstance(filter, Mapping):
            return cls(**filter)
        is_list = isinstance(filter, list | tuple | ParameterGrid)
        return cls(best=filter) if is_list else cls(model=filter)

    def __repr__(self) -> str:
        return f"Filter({', '.join(f'{name}={value!r}' for name, value in self.settings.items())})"

    def get_params(self, deep: bool = True) -> Options:
        """The settings that were given, as scikit-learn's ``clone`` asks for them."""
        return dict(self.settings)

    def set_params(self, **settings: Unpack[Settings]) -> Self:
        """Change some settings, and forget what was learned."""
        self.__dict__ = vars(Filter.of({**self.settings, **settings}))
        return self

    def within(self, seconds: float | None) -> "Filter":
        """A copy that sees at most `seconds` of each log, or less if it says so itself."""
        lengths = [each for each in (self.settings.get("seconds"), seconds) if each is not None]
        changes: Options = {"seconds": min(lengths)} if lengths else {}
        if self.candidates:
            changes["best"] = [each.within(seconds) for each in self.candidates]
        return Filter(**self.settings | changes)

    def fit(
        self, moves: Moves, labels: Labels, *, groups: Groups = None, bot: Label = None
    ) -> Self:
        """Learn from `moves` and their players' `labels`. The rest is as for `compare_filters`."""
        players = Players(moves, labels, groups, bot)
        return self.fit_rows(players, np.arange(len(players.ids)))

    def count(self, moves: Moves) -> pd.DataFrame:
        """The table of the first step: a row for each player who can be judged."""
        chosen = self._chosen() if self.candidates else self
        table, known, *_ = chosen._count(moves)
        return table[known]

    def predict(self, moves: Moves) -> pd.Series:
        """Each player's class, or ``"undecided"`` if there is nothing to judge them by."""
        verdicts = self.judge(self._chosen()._count(moves))
        return classes_called(verdicts, self.bot_, self.human_)

    def scores(self, moves: Moves) -> pd.Series:
        """Each player's score. Higher is more like a bot, 0 is the boundary, and NaN undecided."""
        return self.judge(self._chosen()._count(moves)).score

    def explain(self, moves: Moves) -> pd.DataFrame:
        """Players x bins: each bin's part of the score, to which the rows sum."""
        table, known, *_ = self._chosen()._count(moves)
        if not hasattr(self.model_, "explain"):
            raise ValueError("Only prototypes can explain a score, and this filter has a model.")
        towards_bots = 1 if self.bot_ > self.human_ else -1  # the model's are for its second class
        parts = self.model_.explain(table[known]) * towards_bots
        shares = self.model_.histograms(table[known]) * self.model_.selected_
        doubt = self.chosen_.margin * shares.div(shares.sum(axis=1), axis=0)  # borne by each turn
        return (parts - doubt.fillna(0)).reindex(table.index)

    def _chosen(self) -> "Filter":
        if not hasattr(self, "chosen_"):
            raise ValueError("This filter has learned nothing yet: call fit(moves, labels) first.")
        return self.chosen_

    def _count(self, moves: Moves) -> Counted:
        """New players' counts; once it is fitted, in the columns that it learned from."""
        counted = count(moves, self.as_shares, **self.counting)
        # A function's columns may depend on who is there, as those of pd.crosstab do.
        columns = getattr(self, "_columns", counted.table.columns)
        return counted._replace(table=counted.table.reindex(columns=columns, fill_value=0))

    # The rest works on the `Players` of one study, and takes some of them by their positions.

    def judged(self, players: Players) -> Counted:
        """What is to be judged: the players' logs, or each stretch of them."""
        return players.counted(self.as_shares, self.counting, players.stretch)

    def fit_rows(self, players: Players, rows: np.ndarray) -> Self:
        """`fit`, on the `players` at some positions."""
        if self.candidates:
            self.choice_ = self._choice(players, rows, players.groups[rows])
            self.chosen_ = self.candidates[self.choice_].fit_rows(players, rows).chosen_
            self.model_ = self.chosen_.model_
        else:
            training, _ = self.training(players, rows)
            self.model_ = answers.fitted(self.model, training)
            self.chosen_ = self
            self._columns = training.table.columns
        self.bot_ = players.bot
        self.human_ = players.human
        return self

    def judge(self, counted: Counted) -> pd.DataFrame:
        """The fitted filter's table of verdicts on some counts, by player."""
        table = counted.table.reindex(columns=self.chosen_._columns, fill_value=0)
        found = answers.no_answers(len(table))
        classes = np.sort([self.bot_, self.human_])
        found[counted.known] = answers.ask(self.model_, table[counted.known], classes)
        verdicts = self.chosen_._verdicts(found, self.bot_, self.human_)
        return pd.DataFrame({"log": counted.log, **verdicts}, table.index)

    def held_out(self, players: Players, rows: np.ndarray, folds: np.ndarray) -> pd.DataFrame:
        """Cross-validate on the players at `rows` alone, leaving out each of their `folds` in turn.

        The table of verdicts is in order of ``log`` and ``start``. It also has each one's ``fold``
        and ``score``, and with prototypes the bins ``kept`` and the distance ``to`` each class.
        ``attrs["too few"]`` says that these players are too few to cross-validate on.
        """
        if self.candidates:
            tables = [each.held_out(players, rows, folds) for each in self.candidates]

            def choose(held: np.ndarray) -> pd.DataFrame:
                table = tables[self._choice(players, rows[~held], folds[~held])]
                return table[table.log.isin(rows[held])]

            return pd.concat(each_fold(choose, folds)).sort_values(["log", "start"])

        fold_of = np.full(len(players.ids), -1)
        fold_of[rows] = folds
        training, logs = self.training(players, rows)
        table, known, log, start, *_ = self.judged(players)
        own = fold_of[log] >= 0  # the rows of these players
        asked = own & known
        found = answers.no_answers(own.sum())
        too_few = False
        try:
            model = selected_outside(self.model, training.table, training.labels, self.select)
            found[known[own]] = answers.cross_validated(
                model, training, fold_of[logs], table[asked], fold_of[log[asked]]
            )
        except NothingToCompare:
            too_few = True
        place = {"log": log[own], "start": start[own], "fold": fold_of[log[own]]}
        verdicts = pd.DataFrame(place | self._verdicts(found, players.bot, players.human))
        verdicts.attrs["too few"] = too_few
        return verdicts

    def _choice(self, players: Players, rows: np.ndarray, folds: np.ndarray) -> int:
        """Which candidate does best on these players."""
        credit = [players.credit(each.held_out(players, rows, folds)) for each in self.candidates]
        accuracy = balanced(np.transpose(credit), players.is_bot[rows])
        return int(accuracy.round(9).argmax())  # rounded, so that of equals the first wins

    def training(self, players: Players, rows: np.ndarray) -> tuple[Training, np.ndarray]:
        """All the play of the players at `rows`, and the player behind each row of it.

        Prototypes are shares, which whole logs give best. Any other model learns from stretches
        as long as those that it will judge, since counts grow with the length of a log.
        """
        stretch = None if isinstance(self.model, PrototypeClassifier) else players.stretch
        table, known, log, *_ = players.counted(self.as_shares, self.counting, stretch)
        used = known & np.isin(log, rows)
        logs = log[used]
        return Training(table[used], players.labels[logs], players.groups[logs]), logs

    def _verdicts(self, found: Answers, bot: Label, human: Label) -> dict[str, np.ndarray]:
        """A classifier's answers, turned towards the bots and given the margin. A tie is human."""
        score, second, kept, to_first, to_second = found.T
        bots_are_second = np.sort([bot, human])[1] == bot
        to_human, to_bot = (to_first, to_second) if bots_are_second else (to_second, to_first)
        score = (score if bots_are_second else -score) - self.margin
        # Without a margin the model's own verdict holds, since it may have a threshold of its own.
        is_bot = score > 0 if self.margin else (second == bots_are_second) & (score != 0)
        return {
            "called": np.where(np.isnan(score), 0.5, is_bot),
            "score": score,
            "kept": kept,
            f"to {bot}": to_bot + self.margin,
            f"to {human}": to_human,
        }
