"""One hidden Markov model as three arrays, and Baum-Welch, which trains it."""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM
from numpy.typing import ArrayLike

from playtrace.actions._fast import recursions
from playtrace.actions.sequences import Coded

SCORINGS = ("viterbi", "forward")
MAX_STATES = 256

#: The players that one model learns from, and how much each counts.
Members: TypeAlias = tuple[Coded, ArrayLike]


def check_scoring(scoring: str) -> None:
    """Refuse an unknown name for a score."""
    if scoring not in SCORINGS:
        raise ValueError(f"scoring must be one of {SCORINGS}, not {scoring!r}.")


class Parameters(NamedTuple):
    """The paper's Π, A and B: chances, or else the counts that they are estimated from."""

    start: np.ndarray
    transitions: np.ndarray
    emissions: np.ndarray

    @classmethod
    def untrained(cls, emissions: np.ndarray | pd.DataFrame) -> Self:
        """The paper's starting point: these emissions, and every start and transition alike."""
        n = len(emissions)
        return cls(np.full(n, 1 / n), np.full((n, n), 1 / n), np.array(emissions, float))

    @classmethod
    def of(cls, model: CategoricalHMM) -> Self:
        """The parameters of one of hmmlearn's models."""
        return cls(model.startprob_, model.transmat_, model.emissionprob_)

    def for_hmmlearn(self) -> CategoricalHMM:
        """The reverse of `of`."""
        model = CategoricalHMM(len(self.start), n_features=self.emissions.shape[1])
        model.startprob_, model.transmat_, model.emissionprob_ = self
        return model

    def normalised(self) -> "Parameters":
        """The M step: these counts as chances."""
        return Parameters(*(part / part.sum(axis=-1, keepdims=True) for part in self))

    def by_action(self) -> np.ndarray:
        """The emissions as actions x states. A last row lets every state emit unseen ones alike."""
        states, actions = self.emissions.shape
        emit = np.ones((actions + 1, states))
        emit[:-1] = self.emissions.T
        return emit

    def expect(self, coded: Coded, weights: ArrayLike = 1.0) -> tuple[np.ndarray, "Parameters"]:
        """The E step: each player's log-likelihood, and the counts expected of them all.

        A player counts as often as their weight.
        """
        scores, *counts = recursions.expect(
            self.start, self.transitions, self.by_action(), coded, weights
        )
        return scores, Parameters(*counts)

    def log_scores(self, coded: Coded, scoring: str = "forward") -> np.ndarray:
        """Each player's log-probability: over all paths of states, or along the best."""
        if scoring == "forward":  # the E step is quicker, where there are many states
            return self.expect(coded, weights=0)[0]
        return np.bincount(coded.owners, self.step_scores(coded, scoring))

    def step_scores(self, coded: Coded, scoring: str) -> np.ndarray:
        """What each action adds to its player's `log_scores`. An unseen one adds nothing."""
        check_scoring(scoring)
        # Copies, because numba compiles anew for an array that is read-only or in another order.
        model = self.start.copy(), self.transitions.copy(), self.by_action()
        chances = recursions.step_chances(coded.codes, coded.opens, *model, scoring == "viterbi")
        return np.where(coded.codes < len(coded.alphabet), np.log(chances), 0)


class Training(NamedTuple):
    """The result of Baum-Welch."""

    models: list[Parameters]
    history: list[float]  #: the log-likelihood per action at the start of each iteration
    converged: bool
    counts: list[Parameters]  #: what the last iteration expected


def baum_welch(
    start: Parameters, coded: Coded, pseudocount: float, iterations: int, tol: float = 0
) -> Training:
    """Train one model. `pseudocount` is added to every count, but emissions of 0 stay 0."""
    prior = pseudocount, pseudocount, pseudocount * (start.emissions > 0)
    return train_together([start], [(coded, 1)], prior, iterations, tol)


def train_together(
    models: list[Parameters],
    members: Sequence[Members],
    prior: Sequence[ArrayLike],
    iterations: int,
    tol: float = 0,
    shared_emissions: bool = False,
) -> Training:
    """Baum-Welch for some models, each on its own `members`.

    An iteration counts how often each start, transition and emission is expected to have been used,
    adds the counts of the `prior`, and turns them into chances. Training ends early once the gain
    in log-likelihood per action is under `tol`, unless that is 0.
    """
    history: list[float] = []
    counts: list[Parameters] = []
    converged = False
    actions = sum(len(coded.codes) for coded, _ in members)
    while len(history) < iterations and not converged:
        expected = [model.expect(*own) for model, own in zip(models, members, strict=True)]
        counts = [each for _, each in expected]
        if shared_emissions:
            pooled = np.sum([each.emissions for each in counts], axis=0)
            counts = [each._replace(emissions=pooled) for each in counts]
        models = [Parameters(*map(np.add, each, prior)).normalised() for each in counts]
        log_likelihood = sum(float(scores.sum()) for scores, _ in expected)
        history.append(log_likelihood / max(actions, 1))
        converged = bool(tol > 0 and len(history) > 1 and history[-1] - history[-2] < tol)
    return Training(models, history, converged, counts)
