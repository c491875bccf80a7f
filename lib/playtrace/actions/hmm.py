"""One hidden Markov model per type of player (Matsumoto and Thawonmas, section 3)."""

from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from playtrace.actions import recursions
from playtrace.actions.base import SequenceClassifier, labelled
from playtrace.actions.lanes import LANES
from playtrace.actions.sequences import ACTIONS, Coded, Sequences, as_series, encode

#: The paper's Table 1: how likely each state (row) is to emit each action (column) at the start.
ZEREAL_EMISSIONS = pd.DataFrame.from_dict(
    {
        "fight":          [0.00, 0.75, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.25],
        "talk":           [0.00, 0.00, 1.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00],
        "hunt":           [0.70, 0.00, 0.00, 0.10, 0.10, 0.10, 0.00, 0.00, 0.00],
        "transit":        [0.75, 0.00, 0.00, 0.00, 0.00, 0.25, 0.00, 0.00, 0.00],
        "go for powerup": [0.00, 0.00, 0.00, 0.50, 0.50, 0.00, 0.00, 0.00, 0.00],
        "flee":           [0.75, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.25],
        "bored":          [1.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00],
        "transported":    [0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.50, 0.50, 0.00],
    },
    orient="index",
    columns=list(ACTIONS),
).rename_axis(index="state", columns="action")  # fmt: skip

SCORINGS = ("viterbi", "forward")
MAX_STATES = 256


class Parameters(NamedTuple):
    """The paper's Π, A and B."""

    start: np.ndarray
    transitions: np.ndarray
    emissions: np.ndarray

    @classmethod
    def untrained(cls, emissions: Any) -> Self:
        """The paper's starting point: these emissions, and every start and transition alike."""
        n = len(emissions)
        return cls(np.full(n, 1 / n), np.full((n, n), 1 / n), np.array(emissions, float))

    def log_scores(self, coded: Coded, scoring: str) -> np.ndarray:
        """Each sequence's log-probability. Every state emits an unseen action alike."""
        emit = np.ones((self.emissions.shape[1] + 1, len(self.start)))
        emit[:-1] = self.emissions.T
        start, trans = np.array(self.start), np.array(self.transitions, order="C")
        viterbi = scoring == "viterbi"
        return recursions.log_scores(coded.codes, coded.bounds, start, trans, emit, viterbi)


def _rows_to_one(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


class HMMClassifier(SequenceClassifier):
    """Fit a hidden Markov model to each class; a player gets the class that scores them highest.

    Parameters
    ----------
    emissions
        Where training starts: a data frame of states by actions, such as `ZEREAL_EMISSIONS`. Its
        zeros stay zero, and starts and transitions begin uniform. A plain array takes its actions
        from `alphabet`, or else has the paper's nine. With ``None``, training starts at random.
    n_states, restarts, random_state
        Without `emissions`: the number of states, how many random starts to train from (the best
        training likelihood wins), and their seed.
    max_iter
        The most Baum-Welch iterations to run. The default is hmmlearn's, and is not convergence.
    tol
        Stop after an iteration that finds less than this gain in log-likelihood per action.
        0 runs every iteration.
    pseudocount
        Added to the expected count of each start, transition, and emission that began above zero.
    scoring
        ``"viterbi"``, the paper's score, is the probability of the best path of states;
        ``"forward"`` sums over all paths. It can be changed after fitting.
    alphabet
        The possible actions. One outside it, or outside `emissions`, is an error. With neither,
        they are the actions seen in training, and any other gets no weight and a warning.

    Attributes
    ----------
    classes_, states_, alphabet_
        The names of the classes, states and actions.
    models_ : dict
        A fitted ``hmmlearn.hmm.CategoricalHMM`` per class.
    history_ : dict
        Per class, the log-likelihood per action at the start of each iteration.
    n_iter_, converged_ : pandas.Series
        Per class, the iterations run, and whether it was `tol` that ended them.

    Examples
    --------
    >>> fighter, talker = ["walk", "attack", "attack"], ["walk", "chat", "chat"]
    >>> model = HMMClassifier(ZEREAL_EMISSIONS).fit([fighter, talker], ["K", "MK"])
    >>> model.predict([["walk", "chat"]]).tolist()
    ['MK']
    """

    def __init__(
        self,
        emissions: Any = None,
        *,
        n_states: int = 8,
        restarts: int = 3,
        random_state: int | None = 0,
        max_iter: int = 10,
        tol: float = 0.0,
        pseudocount: float = 0.01,
        scoring: str = "viterbi",
        alphabet: Any = None,
    ) -> None:
        self.emissions = emissions
        self.n_states = n_states
        self.restarts = restarts
        self.random_state = random_state
        self.max_iter = max_iter
        self.tol = tol
        self.pseudocount = pseudocount
        self.scoring = scoring
        self.alphabet = alphabet

    def fit(self, sequences: Sequences, labels: Any) -> Self:
        """Train a model on the sequences of each class, by Baum-Welch."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded, table = self._prepare(sequences)
        if table is None:
            rng, n = check_random_state(self.random_state), self.n_states
            shapes = (n, (n, n), (n, len(coded.alphabet)))
            starts = [
                Parameters(*(_rows_to_one(rng.exponential(size=shape)) for shape in shapes))
                for _ in range(self.restarts)
            ]
            self.states_ = pd.Index([f"state {i + 1}" for i in range(n)], name="state")
        else:
            starts, self.states_ = [Parameters.untrained(table)], table.index
        self.alphabet_, self.models_, self.history_ = coded.alphabet, {}, {}
        for position, name in enumerate(self.classes_.tolist()):
            own = coded.select(target == position)
            runs = [self._baum_welch(start, own) for start in starts]
            if len(runs) > 1:
                runs.sort(key=lambda run: -run[0].log_scores(own, "forward").sum())
            best, self.history_[name] = runs[0]
            model = CategoricalHMM(len(self.states_), n_features=len(self.alphabet_))
            model.startprob_, model.transmat_, model.emissionprob_ = best
            self.models_[name] = model
        self.n_iter_ = pd.Series({name: len(h) for name, h in self.history_.items()})
        self.converged_ = pd.Series({name: self._done(h) for name, h in self.history_.items()})
        return self

    def log_scores(self, sequences: Sequences) -> pd.DataFrame:
        """The natural log-probability of each player's sequence (row) in each class (column)."""
        self._check_settings()
        sequences = as_series(sequences)
        coded = self._encode(sequences)
        scores = {
            name: Parameters(m.startprob_, m.transmat_, m.emissionprob_).log_scores(
                coded, self.scoring
            )
            for name, m in self.models_.items()
        }
        return pd.DataFrame(scores, sequences.index)

    def predict(self, sequences: Sequences) -> np.ndarray:
        """The class with the highest score; the first in sorted order if scores are equal."""
        best = self.log_scores(sequences).to_numpy().argmax(axis=1)
        return self.classes_[best]

    def decode(self, sequence: Any, label: Any) -> list[str]:
        """The likeliest state behind each action of one sequence, in the model of class `label`."""
        coded = encode(as_series([sequence]), self.alphabet_, declared=True)
        return self.states_[self.models_[label].predict(coded.codes[:, None])].tolist()

    def matrices(self, label: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The transitions and the emissions learned for class `label`, with names on both axes."""
        model = self.models_[label]
        return (
            pd.DataFrame(model.transmat_, self.states_, self.states_.rename("next state")),
            pd.DataFrame(model.emissionprob_, self.states_, self.alphabet_),
        )

    def _check_settings(self) -> None:
        for name, least in (("n_states", 1), ("restarts", 1), ("max_iter", 0)):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")
        for name, lowest in (("tol", 0.0), ("pseudocount", 1e-9)):
            if not lowest <= (value := getattr(self, name)) < np.inf:
                raise ValueError(f"{name} must be a finite number from {lowest} up, not {value!r}.")
        if self.scoring not in SCORINGS:
            raise ValueError(f"scoring must be one of {SCORINGS}, not {self.scoring!r}.")
        if (self.n_states if self.emissions is None else len(self.emissions)) > MAX_STATES:
            raise ValueError(f"A model can have at most {MAX_STATES} states.")

    def _prepare(self, sequences: pd.Series) -> tuple[Coded, pd.DataFrame | None]:
        """Check the settings; return the coded sequences and the starting emissions, if any."""
        self._check_settings()
        if self.emissions is None:
            return encode(sequences, self.alphabet, declared=True), None
        table = pd.DataFrame(self.emissions, dtype=float)
        if not isinstance(self.emissions, pd.DataFrame):
            names = ACTIONS if self.alphabet is None else list(self.alphabet)
            if len(names) != table.shape[1]:
                raise ValueError(f"emissions has {table.shape[1]} columns: name them in alphabet.")
            table.columns = pd.Index(names)
        elif self.alphabet is not None and set(self.alphabet) != set(table.columns):
            raise ValueError("alphabet differs from the columns of emissions: leave it out.")
        valid = (table >= 0).all(axis=1) & np.isclose(table.sum(axis=1), 1)
        if not valid.all():
            raise ValueError(f"State {valid.idxmin()!r}: emissions must be >= 0 and sum to 1.")
        # An action that no state can emit is as good as outside the alphabet.
        table = table.loc[:, table.max() > 1e-50]
        return encode(sequences, table.columns, declared=True), table

    def _encode(self, sequences: pd.Series) -> Coded:
        check_is_fitted(self)
        declared = self.emissions is not None or self.alphabet is not None
        return encode(sequences, self.alphabet_, declared=declared)

    def _done(self, history: list[float]) -> bool:
        return bool(self.tol > 0 and len(history) > 1 and history[-1] - history[-2] < self.tol)

    def _baum_welch(self, now: Parameters, coded: Coded) -> tuple[Parameters, list[float]]:
        allowed, bounds, n = now.emissions > 0, coded.bounds, len(now.start)
        size = n + -n % LANES
        start, trans = np.zeros(size), np.zeros((size, size))
        emit = np.zeros((allowed.shape[1], size))
        history: list[float] = []
        while len(history) < self.max_iter and not self._done(history):
            start[:n], trans[:n, :n], emit[:, :n] = now.start, now.transitions, now.emissions.T
            log_likelihood, starts, steps, emitted = recursions.expected_counts(
                coded.codes, bounds, start, trans, emit
            )
            history.append(log_likelihood / len(coded.codes))
            now = Parameters(
                _rows_to_one(starts[:n] + self.pseudocount),
                _rows_to_one(steps[:n, :n] + self.pseudocount),
                _rows_to_one(emitted.T[:n] + self.pseudocount * allowed),
            )
        return now, history

    def _leave_one_out(
        self, sequences: pd.Series, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        from playtrace.actions.leave_one_out import leave_one_out_scores  # it imports this module

        scores = leave_one_out_scores(self, sequences, target).to_numpy()
        return scores.argmax(axis=1), np.zeros(len(target), bool)
