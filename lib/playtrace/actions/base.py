"""What every classifier of action sequences has in common."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from playtrace.actions.sequences import Sequences, as_series
from playtrace.evaluation.labels import per_player
from playtrace.evaluation.validation import UNDECIDED, PlayerClassifier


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


def exact_rows(table: pd.DataFrame, fold: np.ndarray, inexact: Any = False) -> pd.DataFrame:
    """Of a short cut that leaves out one player at a time: the rows that stand for their fold."""
    return table.reset_index(drop=True)[(np.bincount(fold)[fold] == 1) & np.logical_not(inexact)]


def with_predictions(scores: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    """Players x classes of log scores, by the classes' positions, and the ``predicted`` class."""
    return pd.DataFrame(scores).assign(predicted=classes[scores.argmax(axis=1)])


class SequenceClassifier(PlayerClassifier):
    """A scikit-learn classifier whose samples are sequences of actions."""

    def predict(self, sequences: Sequences) -> np.ndarray:
        """Each player's class; ``"undecided"`` if none of their actions was seen in training."""
        sequences = as_series(sequences)
        best = self._choose(sequences)
        return unless_unseen(self.classes_[best], sequences, self.alphabet_)

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        """Each player's position in ``classes_``: the highest score, or the first of equals."""
        return self.log_scores(sequences).to_numpy().argmax(axis=1)
