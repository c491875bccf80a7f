"""What every classifier of action sequences has in common."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from playtrace.actions.sequences import Sequences, as_series, per_player
from playtrace.parallel import parallel_map


def labelled(
    sequences: Sequences, labels: Any, smallest_class: int = 1
) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """The checked sequences, the sorted classes, and each player's position among those."""
    sequences = as_series(sequences)
    target, classes = pd.factorize(per_player(labels, sequences), sort=True)
    if len(classes) < 2:
        raise ValueError(f"Every player is labelled {classes[0]!r}: need at least two classes.")
    if (sizes := np.bincount(target)).min() < smallest_class:
        raise ValueError(f"Class {classes[sizes.argmin()]!r} has one player: none can be left out.")
    return sequences, classes, target


def refit_without(
    model: Any, sequences: pd.Series, labels: np.ndarray, method: str, row: int
) -> np.ndarray:
    """Fit a copy of `model` to everyone but the player in `row`, and call `method` on them."""
    rest = np.arange(len(sequences)) != row
    fitted = clone(model).fit(sequences[rest], labels[rest])
    return np.asarray(getattr(fitted, method)(sequences[~rest]))[0]


class SequenceClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose samples are sequences of actions."""

    def leave_one_out(self, sequences: Sequences, labels: Any) -> np.ndarray:
        """Each player's predicted class, from a model fitted to all the others."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        predicted, unsure = self._leave_one_out(sequences, target)
        refit = partial(refit_without, self, sequences, target, "predict")
        predicted[unsure] = parallel_map(refit, np.flatnonzero(unsure), n_jobs=1)
        return classes[predicted]

    def _leave_one_out(
        self, sequences: pd.Series, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Predictions by a short cut, and a mask of the players for whom that is not exact."""
        raise NotImplementedError
