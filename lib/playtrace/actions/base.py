"""What every classifier of action sequences has in common."""

from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from playtrace.actions.sequences import Sequences, as_series
from playtrace.evaluation.folds import deal
from playtrace.evaluation.labels import as_text, per_player
from playtrace.evaluation.validation import UNDECIDED, PlayerClassifier
from playtrace.support.aliases import Groups, Labels


def check_whole(name: str, value: int | str, least: int) -> None:
    """Refuse a setting that is not a whole number from `least` up."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")


def labelled(
    sequences: Sequences, labels: Labels, smallest_class: int = 1
) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """The checked sequences, the sorted classes, and each player's position among those."""
    sequences = as_series(sequences)
    target, classes = pd.factorize(per_player(labels, sequences.index), sort=True)
    if len(classes) < 2:
        raise ValueError(f"Every player is labelled {classes[0]!r}: need at least two classes.")
    sizes = np.bincount(target)
    if sizes.min() < smallest_class:
        name = classes.tolist()[sizes.argmin()]
        raise ValueError(f"Class {name!r} has one player: none can be left out.")
    return sequences, classes, target


def inner_folds(target: np.ndarray, groups: Groups, players: pd.Index, seed: int) -> np.ndarray:
    """The three folds in which a classifier chooses its settings, among its training players.

    A group stays whole, or else the best setting would be one that recognises people.
    """
    groups = np.arange(len(players)) if groups is None else groups
    return deal(target, as_text(per_player(groups, players, "group")), 3, seed)


def unless_unseen(
    answers: np.ndarray,
    sequences: pd.Series,
    alphabet: pd.Index,
    otherwise: str | float = UNDECIDED,
) -> np.ndarray:
    """`answers`, but `otherwise` for the players who did nothing that is in `alphabet`."""
    unknown = np.fromiter(map(set(alphabet).isdisjoint, sequences), bool)
    if not unknown.any():
        return answers
    answers = answers.astype(object if isinstance(otherwise, str) else answers.dtype)
    answers[unknown] = otherwise
    return answers


def exact_rows(table: pd.DataFrame, fold: np.ndarray, inexact: ArrayLike = False) -> pd.DataFrame:
    """The rows of a short cut's `table` that equal refitting.

    Our short cuts leave out one player at a time, so they answer only for folds of one player.
    """
    alone = np.bincount(fold)[fold] == 1
    return table[alone & np.logical_not(inexact)]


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
