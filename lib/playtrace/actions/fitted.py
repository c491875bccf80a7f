"""What can be asked of a fitted HMM per class, however the models were found."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from playtrace.actions.base import SequenceClassifier, unless_unseen
from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import Coded, Played, Sequences, as_series, encode
from playtrace.support.aliases import Label


class FittedHMMs(BaseEstimator):
    """An HMM for each class or type (``models_``), with the same ``states_`` and ``alphabet_``."""

    scoring = "forward"

    def log_scores(self, sequences: Sequences) -> pd.DataFrame:
        """The natural log-probability of each player's sequence (row) in each class (column)."""
        sequences = as_series(sequences)
        coded = self._encode(sequences)
        models = map(Parameters.of, self.models_.values())
        scores = np.column_stack([model.log_scores(coded, self.scoring) for model in models])
        # Unseen actions have probability 1, which rounding would make 1 in some classes only.
        scores = unless_unseen(scores, sequences, self.alphabet_, 0.0)
        return pd.DataFrame(scores, sequences.index, list(self.models_))

    def explain(self, sequence: Played) -> pd.DataFrame:
        """What each action of one sequence (row) adds to its score in each class (column).

        The columns sum to the player's `log_scores`, and their running sums are the scores of the
        actions so far. The difference of two columns is each action's evidence for one class
        against the other. Under the forward score, an entry is the log of the action's chance,
        given those before it in its session. An action unseen in training adds 0.

        Returns
        -------
        pandas.DataFrame
            Indexed by ``step``, from 0, and ``action``.

        Examples
        --------
        >>> from playtrace import ZEREAL_EMISSIONS, HMMClassifier
        >>> fighter, talker = ["walk", "attack", "attack"], ["walk", "chat", "chat"]
        >>> model = HMMClassifier(ZEREAL_EMISSIONS).fit([fighter, talker], ["K", "MK"])
        >>> added = model.explain(["walk", "attack"])
        >>> (added["K"] - added["MK"]).groupby("action").sum().idxmax()
        'attack'
        """
        alone = self._one_player(sequence)
        coded = self._encode(alone)
        added = {
            label: Parameters.of(model).step_scores(coded, self.scoring)
            for label, model in self.models_.items()
        }
        steps = pd.MultiIndex.from_tuples(enumerate(alone[0]), names=["step", "action"])
        return pd.DataFrame(added, steps)

    def decode(self, sequence: Played, label: Label) -> list[str]:
        """The likeliest state behind each action of one sequence, in the model of class `label`.

        An action unseen in training gets the state that best joins those around it.
        """
        coded = self._encode(self._one_player(sequence))
        known = Parameters.of(self.models_[label])
        # Every state gives half of its chances to unseen actions, which favours no path.
        model = known._replace(emissions=known.by_action().T / 2).for_hmmlearn()
        path = model.predict(coded.codes[:, None], np.diff(coded.runs))
        return self.states_[path].tolist()

    def matrices(self, label: Label) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The transitions and the emissions learned for class `label`, with names on both axes."""
        model = self.models_[label]
        return (
            pd.DataFrame(model.transmat_, self.states_, self.states_.rename("next state")),
            pd.DataFrame(model.emissionprob_, self.states_, self.alphabet_),
        )

    def _one_player(self, sequence: Played) -> pd.Series:
        """`sequence` in a Series. Everyone's sequences must not pass for one player's actions."""
        check_is_fitted(self)
        alone = as_series([sequence])
        first, *_ = alone[0]
        if isinstance(first, tuple) and not isinstance(self.alphabet_[0], tuple):
            raise ValueError("Give the actions of one player, such as sequences.iloc[0].")
        return alone

    def _encode(self, sequences: pd.Series) -> Coded:
        check_is_fitted(self)
        return encode(sequences, self.alphabet_, self._refusal())

    def _refusal(self) -> str:
        """What to say of an action outside ``alphabet_``, if such an action is an error."""
        return ""


class HMMPerClass(SequenceClassifier, FittedHMMs):
    """A player gets the class whose HMM scores them highest."""

    def decision_function(self, sequences: Sequences) -> np.ndarray:
        """Each class's log-odds against the rest; with two classes, only the second's.

        They rank players well, but are overconfident: ``CalibratedClassifierCV`` turns them into
        probabilities.
        """
        scores = self.log_scores(sequences).to_numpy()
        odds = scores - without_each(scores)
        return odds[:, 1] if len(self.models_) == 2 else odds


def without_each(scores: np.ndarray) -> np.ndarray:
    """For each column of log-probabilities: the log of the sum of all the other columns."""
    others = (np.delete(scores, column, axis=1) for column in range(scores.shape[1]))
    return np.column_stack([logsumexp(each, axis=1) for each in others])
