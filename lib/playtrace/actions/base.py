"""What every classifier of action sequences has in common."""

import warnings
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from playtrace.actions.sequences import Sequences, as_series
from playtrace.labels import per_player
from playtrace.parallel import parallel_map
from playtrace.validation import UNDECIDED, unchanged


class RandomStartWarning(UserWarning):
    """Viterbi scores from random starts depend on the seed."""


def check_whole(name: str, value: Any, least: int) -> None:
    """Refuse a setting that is not a whole number from `least` up."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")


def labelled(
    sequences: Sequences, labels: Any, smallest_class: int = 1
) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """The checked sequences, the sorted classes, and each player's position among those."""
    sequences = as_series(sequences)
    target, classes = pd.factorize(per_player(labels, sequences.index), sort=True)
    if len(classes) < 2:
        raise ValueError(f"Every player is labelled {classes[0]!r}: need at least two classes.")
    if (sizes := np.bincount(target)).min() < smallest_class:
        name = classes.tolist()[sizes.argmin()]
        raise ValueError(f"Class {name!r} has one player: none can be left out.")
    return sequences, classes, target


def unless_unseen(
    predicted: np.ndarray, sequences: pd.Series, alphabet: pd.Index, otherwise: Any = UNDECIDED
) -> np.ndarray:
    """`predicted`, except for the players who did nothing that is in `alphabet`."""
    unknown = np.fromiter(map(set(alphabet).isdisjoint, sequences), bool)
    if not unknown.any():
        return predicted
    predicted = predicted.astype(object) if isinstance(otherwise, str) else predicted.copy()
    predicted[unknown] = otherwise
    return predicted


def refit_without(
    model: Any, sequences: pd.Series, labels: np.ndarray, method: str, row: int
) -> Any:
    """Fit a copy of `model` to everyone but the player in `row`, and call `method` on them."""
    rest = np.arange(len(sequences)) != row
    fitted = clone(model).fit(sequences[rest], labels[rest])
    with warnings.catch_warnings(action="ignore", category=RandomStartWarning):
        return np.asarray(getattr(fitted, method)(sequences[~rest]))[0]


class SequenceClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose samples are sequences of actions."""

    def predict(self, sequences: Sequences) -> np.ndarray:
        """Each player's class; ``"undecided"`` if none of their actions was seen in training."""
        sequences = as_series(sequences)
        best = self._choose(sequences)
        return unless_unseen(self.classes_[best], sequences, self.alphabet_)

    def score(self, X: Sequences, y: Any, sample_weight: Any = None) -> float:
        """The share of players whose class is predicted; an undecided one counts as wrong."""
        X = as_series(X)
        weights = None if sample_weight is None else per_player(sample_weight, X.index, "weight")
        return float(np.average(self.predict(X) == per_player(y, X.index), weights=weights))

    def leave_one_out(self, sequences: Sequences, labels: Any) -> np.ndarray:
        """Each player's predicted class, from a model fitted to all the others."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        self._warn_of_settings()
        short_cut = self._leave_one_out(sequences, target) if self._as_shipped() else None
        best, unsure = short_cut or (target, np.ones(len(target), bool))
        refit = partial(refit_without, self, sequences, classes[target], "predict")
        n_jobs, predicted = 1 if short_cut else None, classes[best].astype(object)
        predicted[unsure] = parallel_map(
            refit, np.flatnonzero(unsure), description="Refitting", n_jobs=n_jobs
        )
        return predicted if (predicted == UNDECIDED).any() else predicted.astype(classes.dtype)

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        """Each player's position in ``classes_``: the highest score, or the first of equals."""
        return self.log_scores(sequences).to_numpy().argmax(axis=1)

    def _as_shipped(self) -> bool:
        """False for a subclass that fits or scores in its own way, which short cuts cannot know."""
        ours = next(cls for cls in type(self).__mro__ if cls.__module__.startswith(__package__))
        return unchanged(self, ours)

    def _warn_of_settings(self) -> None:
        """Say once what every fold would say."""

    def _leave_one_out(
        self, sequences: pd.Series, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Predictions by a short cut, if any, and a mask of the players for whom it is inexact."""
        return None
