"""What a filter's classifier says of rows of counts: once fitted, or fold by fold."""

from copy import copy
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from playtrace.evaluation import validation
from playtrace.evaluation.folds import NothingToCompare, each_fold
from playtrace.evaluation.validation import Classifier, NoAngleKept
from playtrace.filters.selected import scored
from playtrace.movement import _fast
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.support.aliases import Counts

#: An array with these columns, and NaN where there is no answer. A `score` above 0 and a `second`
#: of 1 speak for the second class in sorted order. The distances are those to each prototype.
Answers: TypeAlias = np.ndarray
FIELDS = ["score", "second", "kept", "first distance", "second distance"]
#: These read no names of columns, and an array makes them three times as quick.
_TAKE_ARRAYS = (
    GaussianNB,
    KNeighborsClassifier,
    LinearDiscriminantAnalysis,
    LogisticRegression,
    SVC,
)


class Training(NamedTuple):
    """The rows that a classifier learns from."""

    table: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray


def no_answers(rows: int) -> Answers:
    """`Answers` that leave so many rows undecided."""
    return np.full((rows, len(FIELDS)), np.nan)


def _as_taken(model: Classifier, table: pd.DataFrame) -> Counts:
    return table.to_numpy() if type(model) in _TAKE_ARRAYS else table


def fitted(model: Classifier, training: Training) -> Classifier:
    """A copy of `model` that has learned from `training`."""
    if len(set(training.labels)) < 2:
        raise NothingToCompare(
            "There is nothing to learn: one of the classes has no turn to count."
        )
    return validation.fit(model, _as_taken(model, training.table), *training[1:])


def ask(model: Classifier, table: pd.DataFrame, classes: np.ndarray) -> Answers:
    """A fitted model's answer for each row of `table`. The `classes` are sorted."""
    answers = no_answers(len(table))
    if len(table):
        found = scored(model, _as_taken(model, table))
        answers[:, 0] = found["score"]
        answers[:, 1] = found["predicted"] == classes[1]
        for column, name in enumerate(["kept", *(f"to {name}" for name in classes)], 2):
            answers[:, column] = found.get(name, np.nan)
    return answers


def cross_validated(
    model: Classifier,
    training: Training,
    fold: np.ndarray,
    judged: pd.DataFrame,
    judged_fold: np.ndarray,
) -> Answers:
    """The answer for each `judged` row, from a model that learned without the rows of its fold."""
    classes = np.unique(training.labels)
    folds_by_class = [len(set(fold[training.labels == name])) for name in classes]
    if judged.empty or len(classes) < 2 or min(folds_by_class) < 2:
        raise NothingToCompare("Too few players have angles.")
    if type(model) is PrototypeClassifier:
        distances, kept = _fast.leave_out(copy(model), *training, fold, judged, judged_fold)
        first, second = distances.T
        score = np.where(np.isclose(first, second, rtol=1e-12, atol=0), 0, first - second)
        return np.column_stack([score, score > 0, kept, distances])

    answers = no_answers(len(judged))

    def refit(held: np.ndarray) -> None:
        rest = ~held[: len(fold)]
        asked = held[len(fold) :]
        try:
            learned = fitted(model, Training(*(part[rest] for part in training)))
            answers[asked] = ask(learned, judged[asked], classes)
        except NoAngleKept:
            answers[asked, FIELDS.index("kept")] = 0

    each_fold(refit, np.concatenate([fold, judged_fold]), only=np.unique(judged_fold))
    return answers
