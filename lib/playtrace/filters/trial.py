"""One filter on one set of players, and how far its result can be trusted."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from sklearn import config_context

from playtrace.evaluation.accuracy import accuracies, balanced
from playtrace.evaluation.folds import NothingToCompare, deal
from playtrace.filters.counting import NO_TURN, stretch_numbers
from playtrace.filters.filter import Filter
from playtrace.filters.players import Players, classes_called
from playtrace.filters.selected import SelectedModel
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.movement.steps import first_seconds
from playtrace.parallel import each_warning_once
from playtrace.support.aliases import Moves

_FOLDS = 5  # where the cross-validation is repeated: for the AUC, and for the intervals
_AUC_ROUNDS = 4
_TOO_FEW = "Too few players have angles. Each class needs two, or three for a t-test."


class Trial:
    """One filter on one set of players, leaving each player or group out in turn.

    Attributes
    ----------
    result : DataFrame
        `Filter.held_out`'s verdicts, with each one's ``player``, ``label``, ``predicted`` class
        and ``outcome``.
    shares : DataFrame
        Players x `OUTCOMES`: the share of each log's stretches that had that outcome.
    credit : array
        Each player's share right, in which an undecided verdict counts half.
    chosen : Filter
        The filter itself, or the one of its list that does best on everyone.
    model
        Its selection of bins, fitted to everyone. None if it has none, or that cannot be done.
    note : str
        What a reader should know before they believe the result.
    """

    def __init__(self, filter: Filter, players: Players) -> None:
        self.filter = self.chosen = filter
        self.players = players
        everyone = np.arange(len(players.ids))
        with each_warning_once():
            result = filter.held_out(players, everyone, players.groups).reset_index(drop=True)
        # Leaving a player out makes theirs the smaller class. A model that learns nothing else
        # names the larger one, and so is wrong every time. Its true accuracy is that of chance.
        decided = result[result.called != 0.5]
        self.is_blind = len(decided) > 0 and not players.credit(decided).any()
        if self.is_blind:
            result["called"] = 0.5
        self.result = result.assign(
            player=players.ids[result.log],
            label=players.labels[result.log],
            predicted=classes_called(result, players.bot, players.human),
            outcome=players.outcomes(result),
        )
        self.is_undecided = (result.called == 0.5).all()
        self.shares = players.shares(result)
        self.credit = players.credit(result)
        self.accuracy = float(balanced(self.credit, players.is_bot))

        self.model: PrototypeClassifier | SelectedModel | None = None
        if filter.candidates or isinstance(filter.model, PrototypeClassifier | SelectedModel):
            with suppress(NothingToCompare), warnings.catch_warnings(action="ignore"):
                self.chosen = filter.fit_rows(players, everyone).chosen_
                self.model = filter.model_ if hasattr(filter.model_, "selected_") else None
        self.counted = self.chosen.judged(players)
        notes = [self._amiss(), self.counted.note]
        if self.counted.empty:
            notes.append(f"Left out {self.counted.empty:,} stretch(es) without a turn.")
        self.note = " ".join(note for note in notes if note)

    def _amiss(self) -> str:
        kept = self.result.groupby("fold").kept.first().dropna()
        none = kept == 0
        if none.any():
            where = "" if none.all() else f" in {none.sum()} of {len(none)} folds"
            return f"The filter keeps no angle{where}."
        if self.is_blind:
            return "Every verdict was wrong, as when a model only learns which class is larger."
        if self.is_undecided:
            return "" if self.counted.note == NO_TURN else _TOO_FEW
        if getattr(self.chosen.model, "renormalise", False) and (kept == 1).any():
            return "One bin, renormalised, is 1 for everyone, so both distances are 0: a tie."
        if self.chosen is not self.filter:
            return f"On all the players, it chooses number {self.filter.choice_ + 1} of its list."
        return ""

    def summary(self) -> dict[str, object]:
        """`compare_filters`' columns from ``stretches`` to ``accuracy``."""
        players = self.players
        logs = self.shares.sum()
        row = {
            "stretches": len(self.result),
            "empty": self.counted.empty,
            "players": len(players.ids),
            **(logs if players.stretch else logs.astype(int)),
            "kept": self.result.kept.dropna().median(),  # of a Pipeline: in the usual fold
            "angles": "",
            "note": self.note,
            "accuracy": self.accuracy,
        }
        if self.model is not None:
            selected = self.model.selected_.to_numpy()
            row |= {"kept": selected.sum(), "angles": self.model.bins_.spans(selected)}
        return row

    def worst(self, player: str) -> pd.Series:
        """The verdict on a player's log, or on the stretch of it that is least like their class."""
        own = self.result[self.result.player == player]
        if own.empty:
            raise ValueError(f"There is no player {player!r}.")
        return own.sort_values("score", ascending=own.label.iloc[0] == self.players.bot).iloc[0]

    def moves_of(self, verdict: pd.Series) -> Moves:
        """The moves that one of the verdicts rests on."""
        moves = self.players.moves
        stretch = self.players.stretch
        whole = moves[moves.player == verdict.player]
        log = first_seconds(whole, self.chosen.counting.get("seconds"))
        return log[stretch_numbers(log, stretch) * stretch == verdict.start] if stretch else log

    def reasons(self, verdict: pd.Series) -> pd.Series:
        """`Filter.explain` for one of the verdicts, from the fold that gave it."""
        settings = self.filter.settings
        if self.filter.select == "outside":
            settings = settings | {"selector": self.filter.model_.selected_}
        others = np.flatnonzero(self.players.groups != verdict.fold)
        fold = Filter(**settings).fit_rows(self.players, others)
        return fold.explain(self.moves_of(verdict)).iloc[0]

    def repeat(self, rows: np.ndarray, seed: int = 0) -> pd.DataFrame | None:
        """The verdicts among just the players at `rows`, in a few folds; None if too few."""
        is_bot = self.players.is_bot[rows]
        groups = self.players.groups[rows]
        fewest = min(len(set(groups[is_bot])), len(set(groups[~is_bot])))
        folds = deal(is_bot, groups, int(np.clip(fewest, 2, _FOLDS)), seed)
        try:
            # The first run has given the warnings, and checked the model's parameters.
            with (
                warnings.catch_warnings(action="ignore"),
                config_context(skip_parameter_validation=True),
            ):
                verdicts = self.filter.held_out(self.players, rows, folds)
        except ValueError:  # it ran on everyone, so these are too few, as 12 are for 21 neighbours
            return None
        return None if verdicts.attrs.get("too few") else verdicts

    def credit_among(self, rows: np.ndarray) -> np.ndarray:
        """`credit` from a `repeat` on the players at `rows`; NaN if they are too few."""
        verdicts = self.repeat(rows)
        return np.full(len(rows), np.nan) if verdicts is None else self.players.credit(verdicts)

    def auc(self) -> float:
        """The share of pairs in which the bot outscores the human, under a model that saw neither.

        Two models' scores cannot be compared: leaving a bot out moves the boundary one way, and
        leaving a human out the other. Each log weighs the same, however many stretches it has.
        """
        wins = pairs = 0.0
        for seed in range(_AUC_ROUNDS):
            verdicts = self.repeat(np.arange(len(self.credit)), seed)
            if verdicts is None:
                return np.nan
            ranked = verdicts.dropna(subset="score").sort_values("score")
            log, fold, score = (ranked[name].to_numpy() for name in ("log", "fold", "score"))
            weight = 1 / np.bincount(log)[log]
            is_bot = self.players.is_bot[log]
            for own in fold == np.unique(fold)[:, None]:
                bots = own & is_bot
                humans = own & ~is_bot
                below = np.append(0, weight[humans].cumsum())  # the weight of the n lowest humans
                for side in ("left", "right"):  # so that a tie counts half
                    wins += weight[bots] @ below[score[humans].searchsorted(score[bots], side)] / 2
                pairs += weight[bots].sum() * below[-1]
        return wins / pairs if pairs else np.nan


def measures(trials: list[Trial]) -> pd.DataFrame:
    """`accuracies` and the ``auc``, for some trials on the same players."""
    players = trials[0].players
    right = pd.DataFrame(np.transpose([trial.credit for trial in trials]))

    def judge(rows: np.ndarray) -> np.ndarray:
        return np.transpose([trial.credit_among(rows) for trial in trials])

    table = accuracies(judge, right, players.is_bot, players.groups)
    return table.assign(auc=[trial.auc() for trial in trials])
