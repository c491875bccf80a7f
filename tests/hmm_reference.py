"""Plain hmmlearn, set up as HMMClassifier promises to behave: the reference for our fast code."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM


def column(sequence, emissions):
    return emissions.columns.get_indexer(list(sequence))[:, None]


def fit(columns, emissions, max_iter=10, tol=0.0, pseudocount=0.01, transitions=None):
    n, lengths = len(emissions), [len(each) for each in columns]
    model = CategoricalHMM(
        n,
        n_features=emissions.shape[1],
        startprob_prior=1 + pseudocount,
        transmat_prior=1 + pseudocount,
        emissionprob_prior=1 + pseudocount * (emissions.to_numpy() > 0),
        n_iter=max_iter,
        tol=tol * sum(lengths) if tol else -np.inf,
        init_params="",
        implementation="scaling",
    )
    model.startprob_, model.transmat_ = np.full(n, 1 / n), np.full((n, n), 1 / n)
    if transitions is not None:
        model.transmat_ = transitions.copy()
    model.emissionprob_ = emissions.to_numpy(copy=True)
    return model.fit(np.concatenate(columns), lengths)


def score(model, codes, scoring):
    return model.decode(codes)[0] if scoring == "viterbi" else model.score(codes)


def held_out_scores(classifier, sequences, labels, row):
    """One player's score in each class, from hmmlearn models fitted to everybody else."""
    columns = [column(sequence, classifier.emissions) for sequence in sequences]
    settings = classifier.emissions, classifier.max_iter, classifier.tol, classifier.pseudocount
    scores = []
    for name in sorted(set(labels)):
        rest = [columns[i] for i, label in enumerate(labels) if label == name and i != row]
        scores.append(score(fit(rest, *settings), columns[row], classifier.scoring))
    return scores
