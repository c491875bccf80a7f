"""An HMM classifier that needs no Table 1: it finds its states in the training players."""

from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from playtrace.actions.base import inner_folds, labelled
from playtrace.actions.fitted import HMMPerClass
from playtrace.actions.parameters import Parameters, check_scoring
from playtrace.actions.sequences import Coded, Sequences, encode
from playtrace.discovery.growing import SAMPLE, Candidate, Seed, draw_seed, grow, name_states
from playtrace.evaluation.folds import each_fold
from playtrace.parallel import parallel_map
from playtrace.support.aliases import Groups, Labels

#: Up to 16 split states, and up to 8 clones of each action.
SPLITS = (("split", 4), ("cloned", 3))
ITERATIONS = 8
#: A candidate whose loss is this near the least is as good, and the smallest of those wins.
TOLERANCE = 0.002


class AutoHMMClassifier(HMMPerClass):
    """One HMM per class, of a kind and size that the training players choose.

    Candidates are grown on all the training players (see `growing`) and then adapted to each class,
    so that a state means the same in every class. The one that does best in three folds of the
    training players is kept. As in `HMMClassifier`, a large class gets no head start.

    Parameters
    ----------
    random_state
        Seeds the splitting of states, and the folds.
    scoring
        ``"forward"`` or ``"viterbi"``. The choice is always made by the forward score.

    Attributes
    ----------
    candidates_ : pandas.DataFrame
        Each candidate's ``kind``, number of ``states``, what it ``adapts`` to a class, its number
        of ``parameters``, its balanced ``accuracy`` and ``loss`` in the folds, and whether it was
        ``chosen``. The winner's figures are a little flattering, since they made it the winner.
    choice_ : str
        The chosen candidate, in words.
    classes_, states_, alphabet_, models_
        As in `HMMClassifier`. States are named after what they emit.

    Examples
    --------
    >>> steady, restless = ["walk"] * 4 + ["chat"] * 4, ["walk", "chat"] * 4
    >>> model = AutoHMMClassifier().fit([steady, restless] * 3, ["steady", "restless"] * 3)
    >>> model.choice_
    '2 cloned states, adapting everything'
    >>> model.predict([["chat", "walk", "chat"]]).tolist()
    ['restless']
    """

    def __init__(self, *, random_state: Seed = 0, scoring: str = "forward") -> None:
        self.random_state = random_state
        self.scoring = scoring

    def fit(self, sequences: Sequences, labels: Labels, groups: Groups = None) -> Self:
        """Grow the candidates, choose one, and adapt it to each class.

        `groups` names the person behind each player. The folds then keep a person's logs together,
        so that no candidate is chosen for recognising people.
        """
        check_scoring(self.scoring)
        sequences, self.classes_, target = labelled(sequences, labels)
        coded = encode(sequences)
        seed = draw_seed(self.random_state)
        candidates = [
            Candidate(kind, model, own_emissions)
            for kind, model in grow(coded, SPLITS, seed)
            for own_emissions in (True, False)
            if own_emissions or (kind == "split" and len(model.start) > 1)
        ]
        fold = inner_folds(target, groups, sequences.index, seed)
        judge = partial(_judge, coded, target, fold)
        rows = parallel_map(judge, candidates, description="Choosing states", prefer="threads")
        table = pd.DataFrame(rows)
        near_best = table["loss"] <= table["loss"].min() + TOLERANCE
        best = int(table["parameters"][near_best].idxmin())
        self.candidates_ = table.assign(chosen=table.index == best)
        self.choice_ = str(candidates[best])
        models = _adapt(candidates[best], coded, target, np.ones(len(target), bool))
        self.alphabet_ = coded.alphabet
        self.states_ = name_states(models, coded.alphabet)
        by_class = zip(self.classes_.tolist(), models, strict=True)
        self.models_ = {name: model.for_hmmlearn() for name, model in by_class}
        return self


def _adapt(
    candidate: Candidate, coded: Coded, target: np.ndarray, training: np.ndarray
) -> list[Parameters]:
    """The candidate's model for each class, from the players where `training` is true."""
    members = [(coded.select(training & (target == k)), 1) for k in range(target.max() + 1)]
    # Split states that move their emissions are slow to settle: give them longer if that is cheap.
    longer = candidate.kind == "split" and candidate.own_emissions and len(coded.codes) <= SAMPLE
    iterations = ITERATIONS * (3 if longer else 1)
    return candidate.adapt([candidate.model] * len(members), members, iterations)


def _judge(
    coded: Coded, target: np.ndarray, fold: np.ndarray, candidate: Candidate
) -> dict[str, str | float]:
    """A candidate's row of ``candidates_``.

    Accuracy is too coarse to choose by. The loss is minus the log-probability of the true class,
    once the scores are scaled down by whatever factor suits them best.
    """

    def held_scores(held: np.ndarray) -> np.ndarray:
        models = _adapt(candidate, coded, target, ~held)
        unseen = coded.select(held)
        return np.column_stack([model.log_scores(unseen) for model in models])

    scores = np.vstack(each_fold(held_scores, fold))
    truth = target[np.argsort(fold, kind="stable")]  # in the order of the scores
    sizes = np.bincount(truth)
    weights = 1 / sizes[truth] / len(sizes)

    def loss(log_scale: float) -> float:
        chances = log_softmax(scores * np.exp(log_scale), axis=1)
        return -weights @ chances[np.arange(len(truth)), truth]

    return candidate.row() | {
        "parameters": candidate.n_parameters([len(candidate.model.start)] * len(sizes)),
        "accuracy": weights @ (scores.argmax(axis=1) == truth),
        "loss": abs(minimize_scalar(loss, bounds=(-10, 0), method="bounded").fun),
    }
