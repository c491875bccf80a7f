"""A filter's selection of bins, in front of a classifier of the user's own."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from playtrace.evaluation import validation
from playtrace.evaluation.validation import Classifier, NoAngleKept
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.movement.selection import ratio


def scored(fitted: Classifier, held: pd.DataFrame) -> dict[str, np.ndarray]:
    """`validation.verdicts`, and a ``score`` that is higher for the second class."""
    found = validation.verdicts(fitted, held)
    if hasattr(fitted, "decision_function"):
        by_class = np.reshape(fitted.decision_function(held), (len(held), -1))
        score = by_class[:, -1]  # most give this column alone
    elif hasattr(fitted, "predict_proba"):
        score = fitted.predict_proba(held)[:, 1] - 0.5
    else:
        score = (found["predicted"] == max(fitted.classes_)) - 0.5
    return found | {"score": score}


class SelectedModel(ClassifierMixin, BaseEstimator):
    """Give `model` only the bins that `selection` would compare.

    The bins are chosen as the prototypes choose theirs, from each player's shares. Features that
    are not counts are tested as they are. `model` gets the counts of the chosen bins, or their
    shares of those bins under ``renormalise``.
    """

    def __init__(self, selection: PrototypeClassifier, model: Classifier) -> None:
        self.selection = selection
        self.model = model

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """`X` has a row for each player, or for each stretch of their log, under their id."""
        selection = clone(self.selection)
        self.bins_ = selection.lay_out(X)
        logs = X.groupby(level=0).mean()  # a log is tested once, however many stretches it has
        labels = pd.Series(y, X.index).groupby(level=0).first().to_numpy()
        values = self.bins_.merge(logs)
        are_counts = self.bins_.are_angles or (abs(X).round() == X).all(axis=None)
        if are_counts:
            values = np.nan_to_num(ratio(values, logs.to_numpy().sum(axis=1, keepdims=True)))
        selected = selection.select(values, labels, logs.index)[1]
        if not selected.any():
            raise NoAngleKept(f"The filter keeps no angle. {NoAngleKept.REMEDY}")
        self.selected_ = pd.Series(selected, self.bins_.names, name="selected")
        self.model_ = validation.fit(self.model, self._kept(X), y, groups)
        self.classes_ = np.unique(y)
        return self

    def _kept(self, X: pd.DataFrame) -> pd.DataFrame:
        kept = pd.DataFrame(self.bins_.merge(X), X.index, self.bins_.names).loc[:, self.selected_]
        return kept.div(kept.sum(axis=1), axis=0).fillna(0) if self.selection.renormalise else kept

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The model's verdicts."""
        return self.model_.predict(self._kept(X))

    def decision_function(self, X: pd.DataFrame) -> np.ndarray:
        """The model's scores, which are higher for the second class."""
        return scored(self.model_, self._kept(X))["score"]
