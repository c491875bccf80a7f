"""What can be asked of a fitted HMM per class, however the models were found."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from playtrace.actions.base import SequenceClassifier, unless_unseen
from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import Coded, Sequences, as_series, encode


class FittedHMMs(BaseEstimator):
    """An HMM for each class or type (``models_``), with the same ``states_`` and ``alphabet_``."""

    scoring = "forward"

    def log_scores(self, sequences: Sequences) -> pd.DataFrame:
        """The natural log-probability of each player's sequence (row) in each class (column)."""
        sequences = as_series(sequences)
        coded = self._encode(sequences)
        scores = [Parameters.of(m).log_scores(coded, self.scoring) for m in self.models_.values()]
        # Unseen actions have probability 1, which rounding would make 1 in some classes only.
        table = unless_unseen(np.column_stack(scores), sequences, self.alphabet_, 0.0)
        return pd.DataFrame(table, sequences.index, list(self.models_))

    def decode(self, sequence: Any, label: Any) -> list[str]:
        """The likeliest state behind each action of one sequence, in the model of class `label`.

        An action unseen in training gets the state that best joins those around it.
        """
        coded, model = self._encode(as_series([sequence])), self.models_[label]
        if coded.codes.max() == len(self.alphabet_):
            known = Parameters.of(model)
            wider = np.column_stack([known.emissions, np.ones(len(known.start))]) / 2
            model = known._replace(emissions=wider).for_hmmlearn()
        return self.states_[model.predict(coded.codes[:, None], np.diff(coded.runs))].tolist()

    def matrices(self, label: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The transitions and the emissions learned for class `label`, with names on both axes."""
        model = self.models_[label]
        return (
            pd.DataFrame(model.transmat_, self.states_, self.states_.rename("next state")),
            pd.DataFrame(model.emissionprob_, self.states_, self.alphabet_),
        )

    def _encode(self, sequences: pd.Series) -> Coded:
        check_is_fitted(self)
        return encode(sequences, self.alphabet_)


class HMMPerClass(SequenceClassifier, FittedHMMs):
    """A player gets the class whose HMM scores them highest."""

    def decision_function(self, sequences: Sequences) -> np.ndarray:
        """Each class's log-odds against the rest; with two classes, only the second's.

        They rank players well, but are overconfident: ``CalibratedClassifierCV`` turns them into
        probabilities.
        """
        scores = self.log_scores(sequences).to_numpy()
        rest = [logsumexp(np.delete(scores, k, axis=1), axis=1) for k in range(scores.shape[1])]
        odds = scores - np.column_stack(rest)
        return odds[:, 1] if len(rest) == 2 else odds
