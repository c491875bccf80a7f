"""What the HMM is compared with: two classifiers that ignore order, one that sees a step of it,
and a wrapper that takes it away."""

from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from playtrace.actions.base import SequenceClassifier, exact_rows, labelled, with_predictions
from playtrace.actions.sequences import Coded, Sequences, as_series, encode, shuffle_actions
from playtrace.evaluation.validation import Classifier, held_out
from playtrace.support.aliases import Labels

#: What a Markov chain adds to the count of every first action and every pair of actions.
PSEUDOCOUNT = 0.01


def _frequencies(coded: Coded) -> np.ndarray:
    """Each action's share of a player's actions, not counting those unseen in training."""
    counts = coded.counts()
    return counts / counts.sum(axis=1, keepdims=True).clip(1)


def _sole_users(counts: np.ndarray) -> np.ndarray:
    """The players who did something that nobody else did: their fold has another alphabet."""
    return counts[:, (counts > 0).sum(axis=0) == 1].sum(axis=1) > 0


class AMBR(SequenceClassifier):
    """Adaptive memory-based reasoning, the paper's baseline, in our reconstruction.

    A player's action counts are divided by their total, then by each action's maximum over the
    training players. The nearest training player (Euclidean) votes, then the next nearest for as
    long as the vote is tied. Equally distant players vote together, so that the order of the rows
    cannot matter. A vote still tied when everyone has voted goes to the first class.
    """

    def fit(self, sequences: Sequences, labels: Labels) -> Self:
        """Remember the training players."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        self.alphabet_ = coded.alphabet
        return self._remember(_frequencies(coded), target)

    def _remember(self, shares: np.ndarray, target: np.ndarray) -> Self:
        self.maxima_ = shares.max(axis=0)
        # Players with the same shares are one point, which has all of their votes.
        points, point_of = np.unique(shares / self.maxima_, axis=0, return_inverse=True)
        self.tree_ = KDTree(points)
        self.votes_ = np.zeros((len(points), len(self.classes_)))
        np.add.at(self.votes_, (point_of.ravel(), target), 1)
        return self

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        shares = _frequencies(encode(sequences, self.alphabet_))
        return self._vote(shares, np.zeros((len(shares), len(self.classes_))))

    def _vote(self, shares: np.ndarray, withdrawn: np.ndarray) -> np.ndarray:
        """Each player's class, once their row of `withdrawn` is taken from the votes."""
        winner = np.zeros(len(shares), int)
        pending = np.arange(len(shares))
        k = 2
        while len(pending):
            k = min(2 * k, self.tree_.n)
            # The k nearest points vote. One more shows whether the last of them has an equal.
            distance, near = self.tree_.query(shares[pending] / self.maxima_, k + 1)
            # Players x voters x classes: the votes after each further voter.
            tally = self.votes_[near[:, :k]].cumsum(axis=1) - withdrawn[pending, None]
            ranked = np.sort(tally, axis=2)
            decided = (ranked[..., -1] > ranked[..., -2]) & (np.diff(distance) > 1e-12)
            decided[:, -1] |= k == self.tree_.n
            deciding_tally = tally[np.arange(len(pending)), decided.argmax(axis=1)]
            winner[pending] = deciding_tally.argmax(axis=1)
            pending = pending[~decided.any(axis=1)]
        return winner

    def _short_cut(self, sequences: Sequences, labels: Labels, fold: np.ndarray) -> pd.DataFrame:
        """Remember everyone, and withdraw each player's own vote."""
        sequences, self.classes_, target = labelled(sequences, labels, smallest_class=2)
        shares = _frequencies(encode(sequences))
        own_votes = np.eye(len(self.classes_))[target]
        best = self._remember(shares, target)._vote(shares, own_votes)
        # Distances are scaled by each action's largest share. Leaving out the only player who
        # reaches it changes them all, so such a player is judged by a model made afresh.
        sole_users = _sole_users(shares)
        for player in np.flatnonzero(_sole_users(shares == self.maxima_) & ~sole_users):
            self._remember(np.delete(shares, player, axis=0), np.delete(target, player))
            best[[player]] = self._vote(shares[[player]], np.zeros_like(own_votes))
        return exact_rows(pd.DataFrame({"predicted": self.classes_[best]}), fold, sole_users)


def _regression(actions: int, classes: int) -> Pipeline:
    # Newton's method needs memory for the square of the number of weights.
    solver = "newton-cholesky" if actions * classes <= 1000 else "newton-cg"
    return make_pipeline(StandardScaler(), LogisticRegression(solver=solver))


class FrequencyRegression(SequenceClassifier):
    """Logistic regression on each action's standardised share of a player's sequence."""

    def fit(self, sequences: Sequences, labels: Labels) -> Self:
        """Fit scikit-learn's ``LogisticRegression``, with its default penalty."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        model = _regression(len(coded.alphabet), len(self.classes_))
        self.alphabet_ = coded.alphabet
        self.model_ = model.fit(_frequencies(coded), target)
        return self

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        return self.model_.predict(_frequencies(encode(sequences, self.alphabet_)))

    def _short_cut(self, sequences: Sequences, labels: Labels, fold: np.ndarray) -> pd.DataFrame:
        """Count the actions once, and refit only the regression."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        shares = _frequencies(encode(sequences))
        best = held_out(_regression(shares.shape[1], len(classes)), shares, target).predicted
        return exact_rows(pd.DataFrame({"predicted": classes[best]}), fold, _sole_users(shares))


def _pairs(coded: Coded) -> pd.DataFrame:
    """How many ``times`` each ``player`` went from the action ``before`` to the one ``after``."""
    steps = pd.DataFrame({"player": coded.owners, "before": coded.previous, "after": coded.codes})
    return steps.value_counts(sort=False).reset_index(name="times")


class MarkovChain(SequenceClassifier):
    """A first-order Markov chain per class: each action depends on the last, and nothing hides."""

    def fit(self, sequences: Sequences, labels: Labels) -> Self:
        """Count each class's pairs of consecutive actions."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        self.alphabet_ = coded.alphabet
        pairs = _pairs(coded)
        by_class = pairs.groupby(["before", "after", target[pairs.player]]).times.sum()
        self.counts_ = by_class.unstack(fill_value=0)  # only the pairs that occur
        return self

    def log_scores(self, sequences: Sequences) -> pd.DataFrame:
        """The natural log-probability of each player's sequence (row) in each class (column)."""
        sequences = as_series(sequences)
        scores = self._scores(_pairs(encode(sequences, self.alphabet_)))
        return pd.DataFrame(scores, sequences.index, self.classes_)

    def _scores(self, pairs: pd.DataFrame, counted_in: np.ndarray | int = 0) -> np.ndarray:
        """Players x classes. The `pairs` are first taken from any class they were `counted_in`."""
        size = len(self.alphabet_)
        own = pairs[["times"]].to_numpy()
        own_totals = pairs.groupby(["player", "before"])[["times"]].transform("sum").to_numpy()
        counts = self.counts_.reindex(pairs.set_index(["before", "after"]).index, fill_value=0)
        totals = self.counts_.groupby("before").sum().reindex(pairs.before, fill_value=0)
        counts = counts.to_numpy() - counted_in * own + PSEUDOCOUNT
        totals = totals.to_numpy() - counted_in * own_totals + PSEUDOCOUNT * size
        seen_in_training = pairs[["after"]].to_numpy() < size
        logs = np.log(counts / totals) * own * seen_in_training
        return pd.DataFrame(logs).groupby(pairs.player).sum().to_numpy()

    def _short_cut(self, sequences: Sequences, labels: Labels, fold: np.ndarray) -> pd.DataFrame:
        """Count everyone's pairs, and take each player's own from those of their class."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        pairs = _pairs(encode(sequences))
        own_class = np.eye(len(classes))[target[pairs.player]]
        scores = self.fit(sequences, target)._scores(pairs, own_class)
        is_private = pairs.groupby("after").player.transform("nunique") == 1
        sole_users = is_private.groupby(pairs.player).any()
        return exact_rows(with_predictions(scores, classes), fold, sole_users)


class Shuffled(SequenceClassifier):
    """`model`, trained and tested on sequences whose actions are put in a random order."""

    def __init__(self, model: Classifier, random_state: int = 0) -> None:
        self.model = model
        self.random_state = random_state

    def fit(self, sequences: Sequences, labels: Labels) -> Self:
        """Fit a copy of the model to shuffled sequences."""
        self.model_ = clone(self.model).fit(shuffle_actions(sequences, self.random_state), labels)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, sequences: Sequences) -> np.ndarray:
        """The model's predictions for shuffled sequences."""
        return self.model_.predict(shuffle_actions(sequences, self.random_state + 1))

    def _short_cut(self, sequences: Sequences, labels: Labels, fold: np.ndarray) -> pd.DataFrame:
        """Shuffle once. Refitting would shuffle anew in each fold, and agree as two shuffles do."""
        shuffled = shuffle_actions(sequences, self.random_state)
        return held_out(self.model, shuffled, labels, fold)[["predicted"]].reset_index(drop=True)


def with_baselines(hmm: Classifier) -> dict[str, Classifier]:
    """`hmm` under both scores, the three baselines and the shuffle control, by name."""
    return {
        "HMM, Viterbi": clone(hmm).set_params(scoring="viterbi"),
        "HMM, forward": clone(hmm).set_params(scoring="forward"),
        **baselines(),
        "HMM, shuffled": Shuffled(clone(hmm)),
    }


def baselines() -> dict[str, Classifier]:
    """The classifiers that have no hidden states, by name."""
    return {
        "AMBR": AMBR(),
        "logistic regression": FrequencyRegression(),
        "Markov chain": MarkovChain(),
    }
