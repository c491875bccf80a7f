"""Several ways of scoring moves, trained on the same folds and calibrated on the same humans."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playtrace.actions.hmm import HMMClassifier
from playtrace.movement import features
from playtrace.movement.angles import angle_counts
from playtrace.movement.likelihood import LikelihoodRatio, advantage, human_groups
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.movement.steps import first_moving, moving_time
from playtrace.parallel import parallel_map
from playtrace.screening.detector import Calibration
from playtrace.screening.logs import reached


class HMMRatio(BaseEstimator):
    """`LikelihoodRatio` with a hidden Markov model in place of each profile."""

    def fit(self, X: pd.Series, y: Any) -> Self:
        hmm = HMMClassifier(
            restarts=1, max_iter=25, scoring="forward", alphabet=features.TURN_SYMBOLS
        )
        labels = np.array(y, object)
        human = labels == "human"
        self.model_ = clone(hmm).fit(X, labels)
        labels[human] = human_groups(self.decision_function(X[human]))
        self.model_ = hmm.fit(X, labels)
        return self

    def decision_function(self, X: pd.Series) -> np.ndarray:
        return advantage(self.model_.log_scores(X)) / X.map(len).to_numpy()


_REGRESSION = make_pipeline(
    SimpleImputer(), StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
)

#: Each method's description of a player, and the model that scores it.
METHODS: dict[str, tuple[Callable[[pd.DataFrame], Any], Any]] = {
    "angle histogram": (angle_counts, PrototypeClassifier()),
    "Chen et al.": (features.chen_features, _REGRESSION),
    "steps and gaps": (features.step_gap_counts, LikelihoodRatio()),
    "angle classes": (features.turn_counts, LikelihoodRatio()),
    "angle chain": (features.turn_pair_counts, LikelihoodRatio(given="last")),
    "angle and step HMM": (features.turn_sequences, HMMRatio()),
    "screen, ungrouped": (features.step_counts, LikelihoodRatio(groups=False)),
    "screen": (features.step_counts, LikelihoodRatio()),
}


def map_folds(manifest: pd.DataFrame, folds: int = 5) -> pd.Series:
    """Each bot's fold. Bots that share a map share a fold."""
    return pd.Series(pd.factorize(manifest["map"], sort=True)[0] % folds, manifest.index)


def _describe(method: str, moves: pd.DataFrame) -> Any:
    angles = angle_counts(moves).sum(axis=1)
    return METHODS[method][0](moves).loc[angles.index[angles > 1]]


def _fit(bots: pd.DataFrame, folds: pd.Series, humans: pd.DataFrame, method: str) -> dict[int, Any]:
    described, known, models = _describe(method, bots), _describe(method, humans), {}
    for fold in np.unique(folds):
        training = described[folds[described.index] != fold]
        labels = ["bot"] * len(training) + ["human"] * len(known)
        models[fold] = clone(METHODS[method][1]).fit(pd.concat([training, known]), labels)
    return models


def fit_methods(bots: pd.DataFrame, folds: pd.Series, humans: pd.DataFrame) -> dict[str, Any]:
    """For each method and fold, a model trained on the `humans` and the other folds' `bots`."""
    fitted = parallel_map(partial(_fit, bots, folds, humans), METHODS, description="Training")
    return dict(zip(METHODS, fitted, strict=True))


def _watched(moves: pd.DataFrame, seconds: float) -> pd.DataFrame:
    long_enough = reached(moving_time(moves), seconds)
    return first_moving(moves[moves.player.map(long_enough)], seconds)


def _scores(model: Any, described: Any) -> np.ndarray:
    # scikit-learn's score favours the second class in sorted order, which is "human".
    sign = 1 if isinstance(model, LikelihoodRatio | HMMRatio) else -1
    return sign * model.decision_function(described)


def calibrate_methods(
    models: dict[str, Any], humans: pd.DataFrame, seconds: float, rate: float
) -> pd.DataFrame:
    """Folds x methods: the score that `rate` of the `humans` beat in `seconds` of moving."""
    watched, thresholds = _watched(humans, seconds), {}
    for method, by_fold in models.items():
        described = _describe(method, watched)
        thresholds[method] = {
            fold: Calibration.of(_scores(model, described)).threshold(rate)
            for fold, model in by_fold.items()
        }
    return pd.DataFrame(thresholds)


def caught(
    models: dict[str, Any],
    thresholds: pd.DataFrame,
    bots: pd.DataFrame,
    folds: pd.Series,
    seconds: float,
) -> pd.DataFrame:
    """Bots x methods: whether the model that never saw the bot's fold catches it in `seconds`.

    The column ``paper's rule`` is the angle histogram as published, with no threshold. Bots that
    did not move for that long are left out.
    """
    watched = _watched(bots, seconds)
    scores = pd.DataFrame(np.nan, moving_time(watched).index, list(models))
    for method, by_fold in models.items():
        described = _describe(method, watched)
        for fold, own in described.groupby(folds[described.index]):
            scores.loc[own.index, method] = _scores(by_fold[fold], own)
    found = scores > thresholds.loc[folds[scores.index], scores.columns].to_numpy()
    return found.assign(**{"paper's rule": scores["angle histogram"] > 0})
