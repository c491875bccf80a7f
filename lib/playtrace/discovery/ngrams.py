"""Short runs of actions as features, and a regression on them."""

from functools import partial
from itertools import product
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from playtrace.actions.base import SequenceClassifier, inner_folds, labelled
from playtrace.actions.sequences import Coded, Sequences, encode
from playtrace.evaluation.folds import each_fold
from playtrace.support.aliases import Groups, Labels

#: The candidates for the longest run, and for scikit-learn's C: the smaller, the stronger.
#: Of equally good ones, the first wins.
LONGEST = (4, 2, 3, 6)
PENALTIES = (30.0, 3.0, 300.0)

_regression = partial(LogisticRegression, class_weight="balanced", solver="newton-cg")


def ngram_counts(coded: Coded, known: list[pd.Index], longest: int = 4) -> list[sparse.csr_array]:
    """For each length up to `longest`: how often each player (row) did each n-gram (column).

    `known` lists the n-grams of each length. If it is empty, it is filled with those that occur
    twice or more, and with every single action. No n-gram spans a break.
    """
    blocks = []
    before = np.zeros(len(coded.codes), np.int64)
    for n in range(longest):
        # An n-gram is the one that ended a step earlier, and one more action. Unknown is negative.
        keys = before * (len(coded.alphabet) + 1) + coded.codes
        if len(known) == n:
            values, counts = np.unique(keys[keys >= 0], return_counts=True)
            known.append(pd.Index(values[counts > min(n, 1)]))
        found = known[n].get_indexer(pd.Index(keys))
        is_known = found >= 0
        cells = coded.owners[is_known], found[is_known]
        shape = len(coded.lengths), len(known[n])
        blocks.append(sparse.csr_array((np.ones(is_known.sum()), cells), shape))
        before = np.where(coded.opens, -1, np.roll(found, 1))
    return blocks


def profiles(counts: list[sparse.csr_array]) -> sparse.csr_array:
    """The square roots of `ngram_counts` side by side, with each player's scaled to length 1."""
    return normalize(sparse.hstack(counts, "csr").sqrt())


class NGramRegression(SequenceClassifier):
    """Logistic regression on how often a player did each short run of actions.

    Classes weigh the same whatever their size. It takes the longest run and the penalty with the
    least log loss in three folds of the training players: twelve candidates, as
    `AutoHMMClassifier` has thirteen. The choice is kept as ``choice_``. The folds never split one
    of the `groups` that `fit` is given.
    """

    def fit(self, sequences: Sequences, labels: Labels, groups: Groups = None) -> Self:
        """List the training players' n-grams, choose the settings, and fit a weight to each."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        known: list[pd.Index] = []
        counts = ngram_counts(coded, known, max(LONGEST))
        fold = inner_folds(target, groups, sequences.index, seed=0)
        losses = pd.DataFrame(each_fold(partial(_losses, counts, target), fold))
        longest, C = self.choice_ = losses.sum().idxmin()
        self.alphabet_ = coded.alphabet
        self.ngrams_ = known[:longest]
        self.model_ = _regression(C=C).fit(profiles(counts[:longest]), target)
        return self

    def _choose(self, sequences: pd.Series) -> np.ndarray:
        coded = encode(sequences, self.alphabet_)
        return self.model_.predict(profiles(ngram_counts(coded, self.ngrams_, len(self.ngrams_))))


def _losses(
    counts: list[sparse.csr_array], target: np.ndarray, held: np.ndarray
) -> dict[tuple[int, float], float]:
    """The log loss of the `held` players, for each pair of `LONGEST` and `PENALTIES`."""
    losses = dict.fromkeys(product(LONGEST, PENALTIES), 0.0)
    if set(target[~held]) != set(target):  # a class has too few players to spare
        return losses
    for longest in LONGEST:
        features = profiles(counts[:longest])
        model = _regression(warm_start=True)
        for C in sorted(PENALTIES):
            model.set_params(C=C).fit(features[~held], target[~held])
            logs = model.predict_log_proba(features[held])
            losses[longest, C] = -logs[np.arange(held.sum()), target[held]].sum()
    return losses
