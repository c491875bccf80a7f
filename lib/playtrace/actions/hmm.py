"""One hidden Markov model per type of player (Matsumoto and Thawonmas, section 3)."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from playtrace.actions import base, parameters
from playtrace.actions._fast.folds import held_out_scores
from playtrace.actions.base import RandomStartWarning, check_whole, labelled
from playtrace.actions.fitted import HMMPerClass
from playtrace.actions.parameters import SCORINGS, Parameters, Training, baum_welch
from playtrace.actions.sequences import ACTIONS, Coded, Sequences, encode
from playtrace.actions.table_1 import ZEREAL_EMISSIONS as ZEREAL_EMISSIONS


def _compare(viterbi: np.ndarray, forward: np.ndarray) -> None:
    """Warn if the two scores, as players x classes, disagree on over a tenth of the players."""
    if (share := np.mean(viterbi.argmax(axis=1) != forward.argmax(axis=1))) > 0.1:
        warnings.warn(
            f"Viterbi and forward scores disagree on {share:.0%} of the players, so Viterbi may be "
            "failing. It does so when a table loses its zeros, or training runs for long. Use "
            'scoring="forward".',
            stacklevel=3,
        )


class HMMClassifier(HMMPerClass):
    """Fit a hidden Markov model to each class; a player gets the class that scores them highest.

    This is the paper's method, which needs a table of `emissions` to start from. Without one, use
    `AutoHMMClassifier`, which finds its own: the results of random starts swing with the seed.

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
        ``"forward"`` sums over all paths. It can be changed after fitting. Viterbi can fail
        outright where forward does not, so `fit` warns if they disagree on many training players.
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
        """Train a model λ = (A, B, Π) on the sequences of each class."""
        sequences, self.classes_, target = labelled(sequences, labels)
        coded, table = self._prepare(sequences)

        # The start: B is the table of emissions, and every element of A and Π is 1/N.
        if table is not None:
            starts, self.states_ = [Parameters.untrained(table)], table.index
        else:
            starts = self._random_starts(len(coded.alphabet))
            self.states_ = pd.Index([f"state {i + 1}" for i in range(self.n_states)], name="state")

        # The training: Baum-Welch, for one HMM per type of player.
        trained = {}
        for position, name in enumerate(self.classes_.tolist()):
            own = coded.select(target == position)
            runs = [self._train(start, own) for start in starts]
            if len(runs) > 1:
                runs.sort(key=lambda run: -run.models[0].log_scores(own, "forward").sum())
            trained[name] = runs[0]

        self.alphabet_ = coded.alphabet
        self.models_ = {name: run.models[0].for_hmmlearn() for name, run in trained.items()}
        self.history_ = {name: run.history for name, run in trained.items()}
        self.n_iter_ = pd.Series({name: len(run.history) for name, run in trained.items()})
        self.converged_ = pd.Series({name: run.converged for name, run in trained.items()})
        if table is not None and self.scoring == "viterbi":
            models = [run.models[0] for run in trained.values()]
            _compare(*(np.transpose([m.log_scores(coded, s) for m in models]) for s in SCORINGS))
        return self

    def _train(self, start: Parameters, coded: Coded) -> Training:
        prior = start.pseudocounts(self.pseudocount)
        return baum_welch([start], [(coded, 1)], prior, self.max_iter, self.tol)

    def log_scores(self, sequences: Sequences) -> pd.DataFrame:
        """The natural log-probability of each player's sequence (row) in each class (column).

        This is the paper's Viterbi step. `predict` then takes the class with the highest.
        """
        self._check_settings()
        if self.emissions is None and self.scoring == "viterbi":
            message = "Viterbi scores from random starts swing with random_state. Use "
            message += 'pt.AutoHMMClassifier(), or at least scoring="forward".'
            warnings.warn(message, RandomStartWarning, stacklevel=2)
        return super().log_scores(sequences)

    # That is the paper. The rest does without a table, checks the input, and is quick.

    def _random_starts(self, actions: int) -> list[Parameters]:
        rng, n = check_random_state(self.random_state), self.n_states
        shapes = (n, (n, n), (n, actions))
        return [
            Parameters(*(rng.exponential(size=shape) for shape in shapes)).normalised()
            for _ in range(self.restarts)
        ]

    def _check_settings(self) -> None:
        if np.isscalar(self.emissions):
            raise ValueError(
                "The first argument is a table of emissions. For a number of states, write "
                f"HMMClassifier(n_states={self.emissions!r})."
            )
        for name, least in (("n_states", 1), ("restarts", 1), ("max_iter", 0)):
            check_whole(name, getattr(self, name), least)
        for name, lowest in (("tol", 0.0), ("pseudocount", 1e-9)):
            if not lowest <= (value := getattr(self, name)) < np.inf:
                raise ValueError(f"{name} must be a finite number from {lowest} up, not {value!r}.")
        parameters.check_scoring(self.scoring)
        if (
            self.n_states if self.emissions is None else len(self.emissions)
        ) > parameters.MAX_STATES:
            raise ValueError(f"A model can have at most {parameters.MAX_STATES} states.")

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

    def _short_cut(self, sequences: Sequences, labels: Any, fold: np.ndarray) -> Any:
        if self.emissions is None:
            return None
        sequences, classes, target = labelled(sequences, labels, smallest_class=2)
        viterbi, forward = held_out_scores([self], sequences, target)[:, 0]
        if self.scoring == "viterbi":
            _compare(viterbi, forward)
        scores = viterbi if self.scoring == "viterbi" else forward
        return base.exact_rows(base.with_predictions(scores, classes), fold)
