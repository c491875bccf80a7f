"""One hidden Markov model per type of player (Matsumoto and Thawonmas, section 3)."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from playtrace.actions._fast_folds import held_out_scores
from playtrace.actions.base import check_whole, exact_rows, labelled, with_predictions
from playtrace.actions.fitted import HMMPerClass
from playtrace.actions.parameters import MAX_STATES, Parameters, baum_welch, check_scoring
from playtrace.actions.sequences import ACTIONS, NOT_IN_ALPHABET, Alphabet, Coded, Sequences, encode
from playtrace.actions.table_1 import Chances, between_states, check_chances
from playtrace.support.aliases import Labels


class HMMClassifier(HMMPerClass):
    """Fit a hidden Markov model to each class; a player gets the class that scores them highest.

    This is the paper's method, which starts from a table of `emissions`. If you have none, use
    `AutoHMMClassifier`, which finds its own states. Random starts are its rival.

    Parameters
    ----------
    emissions
        Where training starts: a data frame of states by actions, such as `ZEREAL_EMISSIONS`. Its
        zeros stay zero. A plain array takes its actions from `alphabet`, or else has the paper's
        nine. With ``None``, training starts at random.
    transitions
        Beside `emissions`, a start for the chance of each next state (column) after each state
        (row). By default all are alike, as in the paper. A zero here starts at 1e-12 and may grow,
        so that no order of actions is impossible.
    n_states, restarts, random_state
        Without `emissions`: the number of states (8), how many random starts to train from (3; the
        best training likelihood wins), and their seed.
    max_iter
        The most Baum-Welch iterations to run. The default is hmmlearn's, and is not convergence.
    tol
        Stop after an iteration that finds less than this gain in log-likelihood per action.
        0 runs every iteration.
    pseudocount
        Added to the expected count of each start, transition, and emission that began above zero.
    scoring
        ``"forward"`` sums over all paths of states. ``"viterbi"``, the paper's score, takes the
        best path alone, and can fall to chance: from random starts, after long training, or if the
        table loses a zero (see notebook 06). It can be changed after fitting.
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
        Per class, the iterations run, and whether it was `tol` that ended them. That cannot tell
        an optimum from a plateau, and Table 1 starts on one.

    Examples
    --------
    >>> from playtrace import ZEREAL_EMISSIONS
    >>> fighter, talker = ["walk", "attack", "attack"], ["walk", "chat", "chat"]
    >>> model = HMMClassifier(ZEREAL_EMISSIONS).fit([fighter, talker], ["K", "MK"])
    >>> model.predict([["walk", "chat"]]).tolist()
    ['MK']
    """

    def __init__(
        self,
        emissions: Chances | None = None,
        *,
        transitions: Chances | None = None,
        n_states: int | None = None,
        restarts: int | None = None,
        random_state: int | None = 0,
        max_iter: int = 10,
        tol: float = 0.0,
        pseudocount: float = 0.01,
        scoring: str = "forward",
        alphabet: Alphabet | None = None,
    ) -> None:
        self.emissions = emissions
        self.transitions = transitions
        self.n_states = n_states
        self.restarts = restarts
        self.random_state = random_state
        self.max_iter = max_iter
        self.tol = tol
        self.pseudocount = pseudocount
        self.scoring = scoring
        self.alphabet = alphabet

    def fit(self, sequences: Sequences, labels: Labels) -> Self:
        """Train a model λ = (A, B, Π) on the sequences of each class."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded, self.states_, starts = self._prepare(sequences)

        # Baum-Welch, for one HMM per type of player.
        trained = {}
        for position, name in enumerate(self.classes_.tolist()):
            own = coded.select(target == position)
            runs = [
                baum_welch(start, own, self.pseudocount, self.max_iter, self.tol)
                for start in starts
            ]
            if len(runs) > 1:
                runs.sort(key=lambda run: -run.models[0].log_scores(own).sum())
            trained[name] = runs[0]

        self.alphabet_ = coded.alphabet
        self.models_ = {name: run.models[0].for_hmmlearn() for name, run in trained.items()}
        self.history_ = {name: run.history for name, run in trained.items()}
        self.n_iter_ = pd.Series({name: len(run.history) for name, run in trained.items()})
        self.converged_ = pd.Series({name: run.converged for name, run in trained.items()})
        return self

    # That is the paper. The rest makes the start, checks the input, and is quick.

    def _prepare(self, sequences: pd.Series) -> tuple[Coded, pd.Index, list[Parameters]]:
        """The coded sequences, the names of the states, and the models that training starts at."""
        self._check_settings()
        if self.emissions is None:
            coded = encode(sequences, self.alphabet, self._refusal())
            n = self.n_states or 8
            states = pd.Index([f"state {i + 1}" for i in range(n)], name="state")
            draw = partial(check_random_state(self.random_state).exponential, 1)
            starts = [
                Parameters(draw(n), draw((n, n)), draw((n, len(coded.alphabet)))).normalised()
                for _ in range(self.restarts or 3)
            ]
            return coded, states, starts
        # The paper's start: B is the table of emissions, and every element of A and Π is 1/N.
        table = self._emission_table()
        start = Parameters.untrained(table)
        if self.transitions is not None:
            transitions = between_states("transitions", self.transitions, table.index)
            start = start._replace(transitions=transitions.clip(1e-12))
        return encode(sequences, table.columns, self._refusal()), table.index, [start]

    def _check_settings(self) -> None:
        if np.isscalar(self.emissions):
            raise ValueError(
                "The first argument is a table of emissions. For a number of states, write "
                f"HMMClassifier(n_states={self.emissions!r})."
            )
        if self.emissions is None and self.transitions is not None:
            raise ValueError("transitions needs emissions, to say what the states are.")
        implied = {}
        if self.emissions is not None:
            implied = {"n_states": len(self.emissions), "restarts": 1}
        for name in ("n_states", "restarts"):
            value = getattr(self, name)
            if value is not None:
                check_whole(name, value, 1)
                if value != implied.get(name, value):
                    raise ValueError(f"emissions sets {name} to {implied[name]}: leave {name} out.")
        if implied.get("n_states", self.n_states or 1) > MAX_STATES:
            raise ValueError(f"A model can have at most {MAX_STATES} states.")
        check_whole("max_iter", self.max_iter, 0)
        for name, lowest in {"tol": 0.0, "pseudocount": 1e-9}.items():
            value = getattr(self, name)
            if not lowest <= value < np.inf:
                raise ValueError(f"{name} must be a finite number from {lowest} up, not {value!r}.")
        check_scoring(self.scoring)

    def _emission_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.emissions, dtype=float)
        if not isinstance(self.emissions, pd.DataFrame):
            names = ACTIONS if self.alphabet is None else list(self.alphabet)
            if len(names) != table.shape[1]:
                raise ValueError(f"emissions has {table.shape[1]} columns: name them in alphabet.")
            table.columns = pd.Index(names)
        elif self.alphabet is not None and set(self.alphabet) != set(table.columns):
            raise ValueError("alphabet differs from the columns of emissions: leave it out.")
        check_chances("emissions", table)
        # An action that no state can emit is as good as outside the alphabet.
        return table.loc[:, table.max() > 1e-50]

    def _refusal(self) -> str:
        if self.emissions is not None:
            return (
                "No state of the table emits that action. Give it a chance in one of them, or "
                "rename it in the log."
            )
        return "" if self.alphabet is None else NOT_IN_ALPHABET

    def _held_out_scores(
        self, sequences: pd.Series, target: np.ndarray, scorings: Sequence[str], caps: list[int]
    ) -> np.ndarray:
        """Leave-one-out from a table of emissions: caps x scorings x players x classes."""
        coded, _, (start,) = self._prepare(sequences)
        return held_out_scores(start, coded, target, scorings, caps, self.pseudocount, self.tol)

    def _short_cut(
        self, sequences: Sequences, labels: Labels, fold: np.ndarray
    ) -> pd.DataFrame | None:
        if self.emissions is None:
            return None
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        scores = self._held_out_scores(sequences, target, [self.scoring], [self.max_iter])
        return exact_rows(with_predictions(scores[0, 0], classes), fold)
