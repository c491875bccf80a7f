"""One hidden Markov model as three arrays, and Baum-Welch, which trains it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from playtrace.actions._fast import recursions
from playtrace.actions.sequences import Coded

SCORINGS = ("viterbi", "forward")
MAX_STATES = 256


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
    def untrained(cls, emissions: Any) -> Self:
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

    def pseudocounts(self, count: float) -> "Parameters":
        """`count` for every start, transition and emission, except that zeros stay zero."""
        return Parameters(np.array(count), np.array(count), count * (self.emissions > 0))

    def normalised(self) -> "Parameters":
        """The M step: these counts as chances."""
        return Parameters(*(part / part.sum(axis=-1, keepdims=True) for part in self))

    def expect(self, coded: Coded, weights: Any = 1.0) -> tuple[np.ndarray, "Parameters"]:
        """The E step: each player's log-likelihood, and the counts expected of them all.

        A player counts as often as their weight. Every state emits an unseen action alike.
        """
        model = self.start, self.transitions, self._by_action()
        scores, *counts = recursions.expect(*model, coded, weights)
        return scores, Parameters(*counts)

    def log_scores(self, coded: Coded, scoring: str = "forward") -> np.ndarray:
        """Each player's log-probability: over all paths of states, or along the best."""
        check_scoring(scoring)
        if scoring == "forward":
            return self.expect(coded, weights=0)[0]
        model = np.array(self.start), np.array(self.transitions, order="C"), self._by_action()
        scores = recursions.log_scores(coded.codes, coded.runs, *model, True)
        return np.bincount(coded.run_owners, scores)

    def _by_action(self) -> np.ndarray:
        return np.ascontiguousarray(np.vstack([self.emissions.T, np.ones(len(self.start))]))


class Training(NamedTuple):
    """The result of `baum_welch`."""

    models: list[Parameters]
    history: list[float]  #: the log-likelihood per action at the start of each iteration
    converged: bool
    counts: list[Parameters]  #: what the last iteration expected


def baum_welch(
    models: list[Parameters],
    members: Sequence[tuple[Coded, Any]],
    prior: Sequence[np.ndarray],
    iterations: int,
    tol: float = 0,
    shared_emissions: bool = False,
) -> Training:
    """Train each of some models on its `members`: sequences, and each player's weight.

    An iteration counts how often each start, transition and emission is expected to have been used,
    adds the counts of the `prior`, and turns them into chances. Training ends early once the gain
    in log-likelihood per action is under `tol`, unless that is 0.
    """
    history, converged, counts = list[float](), False, []
    actions = sum(len(coded.codes) for coded, _ in members)
    while len(history) < iterations and not converged:
        expected = [model.expect(*own) for model, own in zip(models, members, strict=True)]
        counts = [each for _, each in expected]
        if shared_emissions:
            pooled = np.sum([each.emissions for each in counts], axis=0)
            counts = [each._replace(emissions=pooled) for each in counts]
        models = [Parameters(*map(np.add, each, prior)).normalised() for each in counts]
        history.append(sum(float(scores.sum()) for scores, _ in expected) / max(actions, 1))
        converged = bool(tol > 0 and len(history) > 1 and history[-1] - history[-2] < tol)
    return Training(models, history, converged, counts)
