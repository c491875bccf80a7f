"""What the HMM is compared with: two classifiers that ignore order, two that see a few steps of
it, and a wrapper that takes it away."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from playtrace.actions.base import SequenceClassifier, exact_rows, labelled, with_predictions
from playtrace.actions.sequences import Coded, Sequences, as_series, encode, shuffle_actions
from playtrace.discovery.ngrams import NGramRegression
from playtrace.validation import held_out


def _frequencies(coded: Coded) -> np.ndarray:
    return coded.counts() / coded.lengths[:, None]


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

    def fit(self, sequences: Sequences, labels: Any) -> Self:
        """Remember the training players."""
        sequences, self.classes_, target = labelled(sequences, labels)
        return self._remember(encode(sequences), target)

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        shares = _frequencies(encode(sequences, self.alphabet_))
        return self._vote(shares, np.zeros((len(shares), len(self.classes_))))

    def _remember(self, coded: Coded, target: np.ndarray) -> Self:
        shares = _frequencies(coded)
        self.alphabet_, self.maxima_ = coded.alphabet, shares.max(axis=0)
        points, where = np.unique(shares / self.maxima_, axis=0, return_inverse=True)
        self.tree_, self.votes_ = KDTree(points), np.zeros((len(points), target.max() + 1))
        np.add.at(self.votes_, (where.ravel(), target), 1)
        return self

    def _vote(self, shares: np.ndarray, withdrawn: np.ndarray) -> np.ndarray:
        winner, pending, k = np.zeros(len(shares), int), np.arange(len(shares)), 2
        while len(pending):
            k = min(2 * k, self.tree_.n)
            # One neighbour more than vote shows whether the last of them has an equal.
            distance, near = self.tree_.query(shares[pending] / self.maxima_, k + 1)
            tally = self.votes_[near[:, :k]].cumsum(axis=1) - withdrawn[pending, None]
            ranked = np.sort(tally, axis=2)
            decided = (ranked[..., -1] > ranked[..., -2]) & (np.diff(distance) > 1e-12)
            decided[:, -1] |= k == self.tree_.n
            winner[pending] = tally[np.arange(len(pending)), decided.argmax(axis=1)].argmax(axis=1)
            pending = pending[~decided.any(axis=1)]
        return winner

    def _short_cut(self, sequences: Sequences, labels: Any, fold: np.ndarray) -> pd.DataFrame:
        """Remember everyone, and withdraw each player's own vote."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        coded = encode(sequences)
        shares = _frequencies(coded)
        best = self._remember(coded, target)._vote(shares, withdrawn=np.eye(len(classes))[target])
        takes_a_maximum = _sole_users(shares == self.maxima_)
        return exact_rows(pd.DataFrame({"predicted": classes[best]}), fold, takes_a_maximum)


def _regression(actions: int, classes: int) -> Pipeline:
    # Newton's method needs memory for the square of the number of weights.
    solver = "newton-cholesky" if actions * classes <= 1000 else "newton-cg"
    return make_pipeline(StandardScaler(), LogisticRegression(solver=solver))


class FrequencyRegression(SequenceClassifier):
    """Logistic regression on each action's standardised share of a player's sequence."""

    def fit(self, sequences: Sequences, labels: Any) -> Self:
        """Fit scikit-learn's ``LogisticRegression``, with its default penalty."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        model = _regression(len(coded.alphabet), len(self.classes_))
        self.alphabet_, self.model_ = coded.alphabet, model.fit(_frequencies(coded), target)
        return self

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        return self.model_.predict(_frequencies(encode(sequences, self.alphabet_)))

    def _short_cut(self, sequences: Sequences, labels: Any, fold: np.ndarray) -> pd.DataFrame:
        """Count the actions once, and refit only the regression."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        shares = _frequencies(encode(sequences))
        best = held_out(_regression(shares.shape[1], len(classes)), shares, target).predicted
        return exact_rows(pd.DataFrame({"predicted": classes[best]}), fold, _sole_users(shares))


class MarkovChain(SequenceClassifier):
    """One first-order Markov chain per class: each action depends on the last, and nothing hides.

    `pseudocount` is added to the count of every first action and every pair of actions.
    """

    def __init__(self, pseudocount: float = 0.01) -> None:
        self.pseudocount = pseudocount

    def fit(self, sequences: Sequences, labels: Any) -> Self:
        """Count each class's pairs of consecutive actions."""
        if not 0 < self.pseudocount < np.inf:
            raise ValueError(f"pseudocount must be above 0, not {self.pseudocount!r}.")
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        self.alphabet_ = coded.alphabet
        # Only the pairs that occur are kept. A last column of zeros stands for all the others.
        pair, pairs = pd.factorize(self._pairs(coded))
        self.pairs_, own = pd.Index(pairs), target[coded.owners]
        self.counts_ = np.zeros((len(self.classes_), len(pairs) + 1))
        np.add.at(self.counts_, (own, pair), 1)
        # Two more columns: what follows an unseen action, and what starts a sequence.
        self.totals_ = np.zeros((len(self.classes_), len(coded.alphabet) + 2))
        np.add.at(self.totals_, (own, coded.previous), 1)
        return self

    def log_scores(self, sequences: Sequences) -> pd.DataFrame:
        """The natural log-probability of each player's sequence (row) in each class (column)."""
        sequences = as_series(sequences)
        coded = encode(sequences, self.alphabet_)
        pair, before = self.pairs_.get_indexer(pd.Index(self._pairs(coded))), coded.previous
        by_class = zip(self.counts_, self.totals_, strict=True)
        scores = [self._add_up(coded, counts[pair], totals[before]) for counts, totals in by_class]
        return pd.DataFrame(np.column_stack(scores), sequences.index, self.classes_)

    def _pairs(self, coded: Coded) -> np.ndarray:
        return coded.previous * (len(self.alphabet_) + 1) + coded.codes

    def _add_up(self, coded: Coded, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Each player's score, given how often each step's pair and its first half were seen."""
        size = len(self.alphabet_)
        logs = np.log((counts + self.pseudocount) / (totals + self.pseudocount * size))
        return np.bincount(coded.owners, logs * (coded.codes < size))

    def _short_cut(self, sequences: Sequences, labels: Any, fold: np.ndarray) -> pd.DataFrame:
        """Count everyone's pairs, and take each player's own from those of their class."""
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        model, coded = self.fit(sequences, target), encode(sequences)
        scores = model.log_scores(sequences).to_numpy(copy=True)
        player, before, after = coded.owners, coded.previous, coded.codes
        steps, own = pd.Series(player), target[player]
        counts = model.counts_[own, model.pairs_.get_indexer(model._pairs(coded))]
        counts -= steps.groupby([player, before, after]).transform("size").to_numpy()
        totals = model.totals_[own, before]
        totals -= steps.groupby([player, before]).transform("size").to_numpy()
        scores[np.arange(len(target)), target] = model._add_up(coded, counts, totals)
        alone = steps.groupby(after).transform("nunique").to_numpy() == 1
        return exact_rows(with_predictions(scores, classes), fold, np.bincount(player, alone) > 0)


class Shuffled(SequenceClassifier):
    """`model`, trained and tested on sequences whose actions are put in a random order."""

    def __init__(self, model: Any, random_state: int = 0) -> None:
        self.model = model
        self.random_state = random_state

    def fit(self, sequences: Sequences, labels: Any) -> Self:
        """Fit a copy of the model to shuffled sequences."""
        self.model_ = clone(self.model).fit(shuffle_actions(sequences, self.random_state), labels)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, sequences: Sequences) -> np.ndarray:
        """The model's predictions for shuffled sequences."""
        return self.model_.predict(shuffle_actions(sequences, self.random_state + 1))

    def _short_cut(self, sequences: Sequences, labels: Any, fold: np.ndarray) -> pd.DataFrame:
        """Shuffle once. Refitting would shuffle anew in each fold, and agree as two shuffles do."""
        shuffled = shuffle_actions(sequences, self.random_state)
        return held_out(self.model, shuffled, labels, fold)[["predicted"]].reset_index(drop=True)


def with_baselines(hmm: Any, *, ngrams: bool = False) -> dict[str, Any]:
    """`hmm` under both scores, the three baselines and the shuffle control, by name.

    `ngrams` adds the strongest simple rival, whose leave-one-out has no short cut.
    """
    return {
        "HMM, Viterbi": clone(hmm).set_params(scoring="viterbi"),
        "HMM, forward": clone(hmm).set_params(scoring="forward"),
        **baselines(ngrams=ngrams),
        "HMM, shuffled": Shuffled(clone(hmm)),
    }


def baselines(*, ngrams: bool = True) -> dict[str, Any]:
    """The classifiers that have no hidden states, by name."""
    return {
        "AMBR": AMBR(),
        "logistic regression": FrequencyRegression(),
        "Markov chain": MarkovChain(),
        **({"n-gram regression": NGramRegression()} if ngrams else {}),
    }
