"""One hidden Markov model as three arrays, with the two steps of Baum-Welch."""

from typing import Any, NamedTuple, Self

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from playtrace.actions import recursions
from playtrace.actions.lanes import LANES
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

    def plus(self, *more: Any) -> "Parameters":
        """These counts with `more` added: a number or an array for each of the three."""
        return Parameters(*(mine + other for mine, other in zip(self, more, strict=True)))

    def normalised(self) -> "Parameters":
        """The M step: these counts as chances."""
        return Parameters(*(part / part.sum(axis=-1, keepdims=True) for part in self))

    def expect(self, coded: Coded, weights: Any = 1.0) -> tuple[np.ndarray, "Parameters"]:
        """The E step: each player's log-likelihood, and the counts expected of them all.

        A player counts as often as their weight. Every state emits an unseen action alike.
        """
        n, emit = len(self.start), self._by_action()
        low = (emit > 0).argmax(axis=1)
        width = n - (emit[:, ::-1] > 0).argmax(axis=1) - low
        if coded.codes.max(initial=0) < len(width) - 1:
            width[-1] = 1  # no action is unseen, so keep no room for one
        start, trans = np.zeros(n + LANES), np.zeros((n + LANES, n + LANES))
        start[:n], trans[:n, :n] = self.start, self.transitions
        emit = np.hstack([emit, np.zeros((len(emit), LANES))])
        weights = (np.ones(len(coded.lengths)) * weights)[coded.run_owners]
        scores, starts, steps, emitted = recursions.forward_backward(
            coded.codes, coded.runs, weights, start, trans.ravel(), emit.ravel(), low, width
        )
        steps, emitted = steps.reshape(trans.shape)[:n, :n], emitted.reshape(emit.shape)[:-1, :n]
        return np.bincount(coded.run_owners, scores), Parameters(starts[:n], steps, emitted.T)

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
