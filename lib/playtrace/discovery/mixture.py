"""Types of player without labels: a mixture of hidden Markov models."""

import warnings
from functools import partial
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax
from sklearn.base import ClusterMixin
from sklearn.cluster import k_means
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from playtrace.actions.base import check_whole, unless_unseen
from playtrace.actions.fitted import FittedHMMs, without_each
from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import Coded, Sequences, as_series, encode
from playtrace.discovery.growing import Candidate, Seed, draw_seed, grow, name_states
from playtrace.discovery.ngrams import ngram_counts, profiles
from playtrace.discovery.portraits import describe_types
from playtrace.parallel import parallel_map
from playtrace.support.aliases import Labels

#: Up to 8 split states, and up to 4 clones of each action.
SPLITS = (("split", 3), ("cloned", 2))
MAX_TYPES = 100
#: In a round, types learn from their players for so many iterations, and players may change type.
ITERATIONS = 3
#: Training ends after `ROUNDS`, or at a gain in log-likelihood per action below `TOL`.
ROUNDS = 15
TOL = 3e-5

_BIC = attrgetter("bic")


class _Fit(NamedTuple):
    """One trained mixture."""

    candidate: Candidate
    models: list[Parameters]  #: one for each type
    weights: np.ndarray  #: each type's share of the players
    bic: float
    aic: float


class HMMMixture(ClusterMixin, FittedHMMs):
    """Sort players into types, each with its own HMM over the same states.

    Every candidate from `growing` is tried with one type, then two, and so on while its Bayesian
    information criterion (BIC) falls fast enough; the lowest of all wins. Types are numbered from
    0, the largest first. They are whatever differs most among the players: on real data, that need
    not be anyone's labels.

    Parameters
    ----------
    n_types, max_types
        The number of types; by default it is chosen, from 1 to `max_types`.
    random_state
        Seeds the splitting of states, and the k-means on n-grams that gives the first types.

    Attributes
    ----------
    n_types_, labels_, weights_
        The number of types, each training player's type, and each type's share of the mixture.
    candidates_ : pandas.DataFrame
        What was tried: ``kind``, ``states``, ``adapts``, ``types``, ``BIC`` and ``chosen``.
    note_ : str
        Empty, unless there may be more types: the search reached `max_types`, or a more lenient
        criterion (Akaike's) would take more. It then says what to try, and `fit` warns of the
        limit, or of a single type.
    choice_, states_, alphabet_, models_
        As in `AutoHMMClassifier`, with types for classes.

    Examples
    --------
    >>> steady, restless = (["walk"] * 4 + ["chat"] * 4) * 3, ["walk", "chat"] * 12
    >>> HMMMixture().fit_predict([steady] * 3 + [restless] * 2).tolist()
    [0, 0, 0, 1, 1]
    """

    def __init__(
        self, n_types: int | None = None, *, max_types: int = 8, random_state: Seed = 0
    ) -> None:
        self.n_types = n_types
        self.max_types = max_types
        self.random_state = random_state

    def fit(self, sequences: Sequences, y: Labels | None = None) -> Self:
        """Find the types. `y` is ignored."""
        name = "max_types" if self.n_types is None else "n_types"
        most = getattr(self, name)
        check_whole(name, most, 1)
        if most > MAX_TYPES:
            raise ValueError(f"{name} is limited to {MAX_TYPES}, not {most}.")
        sequences = as_series(sequences)
        coded = encode(sequences)
        seed = draw_seed(self.random_state)
        candidates = [
            Candidate(kind, model, own_emissions=kind == "cloned" or len(model.start) <= 2)
            for kind, model in grow(coded, SPLITS, seed)
        ]
        starts = _first_types(coded, range(self.n_types or 1, most + 1), seed)
        if not starts:
            raise ValueError(f"There are too few different players for {most} types.")
        fits = _search(coded, candidates, starts)
        if len(starts) > 1:
            fits = _with_neighbours(fits, coded, starts)
        best = min(fits, key=_BIC)

        rows = [
            fit.candidate.row() | {"types": len(fit.models), "BIC": fit.bic, "chosen": fit is best}
            for fit in fits
        ]
        by_bic = pd.DataFrame(rows).sort_values("BIC")
        distinct = by_bic.drop_duplicates(["kind", "states", "adapts", "types"])
        self.candidates_ = distinct.sort_index()
        self._candidate = best.candidate
        self.choice_ = str(best.candidate)
        order = np.argsort(-best.weights, kind="stable")
        self.n_types_ = len(order)
        self.weights_ = best.weights[order]
        self.alphabet_ = coded.alphabet
        self.states_ = name_states(best.models, coded.alphabet)
        self.models_ = {k: best.models[old].for_hmmlearn() for k, old in enumerate(order)}
        self.labels_ = self.predict(sequences)
        self.note_ = self._doubt(lenient=len(min(fits, key=attrgetter("aic")).models))
        return self

    def _doubt(self, lenient: int) -> str:
        """Why there may be more types, given the number that a more `lenient` criterion takes."""
        found = self.n_types_
        at_limit = self.n_types is None and found == self.max_types
        if at_limit:
            note = (
                f"The search reached its limit of {found} type(s), so that number is no finding. "
                f"Raise max_types, or try n_types={found + 1} and see if every type is stable."
            )
        elif lenient > found:
            note = (
                f"The data is too small to decide: it pays for {found} type(s), but may hold "
                f"more. Add players, or try n_types={lenient} and see if every type is stable."
            )
        else:
            return ""
        if at_limit or found == 1:
            warnings.warn(note, stacklevel=3)
        return note

    def predict_proba(self, sequences: Sequences) -> np.ndarray:
        """Players by types: the chances if the mixture were true. Expect them to be too sure."""
        return softmax(self.log_scores(sequences).to_numpy() + np.log(self.weights_), axis=1)

    def predict(self, sequences: Sequences) -> np.ndarray:
        """Each player's likeliest type; -1 if none of their actions was seen in training."""
        sequences = as_series(sequences)
        best = self.predict_proba(sequences).argmax(axis=1)
        return unless_unseen(best, sequences, self.alphabet_, -1)

    def describe(self, sequences: Sequences) -> pd.DataFrame:
        """A row per type that has players: its size, what sets it apart and a typical sequence.

        See `portraits.describe_types` for the columns.
        """
        sequences = as_series(sequences)
        return describe_types(sequences, self.predict(sequences))

    def stability(self, sequences: Sequences, resamples: int = 10) -> pd.DataFrame:
        """How well each type (column) comes back from a random half of the players (row).

        As many types are found afresh in each half, over the same states, and sort every player. A
        type's figure is its overlap with the nearest of them: the players in both, over those in
        either. Trust the types only if each has over 0.85: one that was forced on players of a
        single kind can reach 0.8. One type has no stability, and gets NaN.
        """
        check_whole("resamples", resamples, 1)
        sequences = as_series(sequences)
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=resamples)
        members = np.arange(self.n_types_) == self.predict(sequences)[:, None]
        again = partial(_overlaps, self._candidate, self._encode(sequences), members)
        rows = [np.array([np.nan])] * resamples
        if self.n_types_ > 1:
            rows = parallel_map(again, seeds, description="Resampling", prefer="threads")
        return pd.DataFrame(rows).rename_axis(index="resample", columns="type")


def _first_types(coded: Coded, numbers: range, seed: int) -> list[np.ndarray]:
    """Players by types from k-means, for each of the `numbers` that enough players differ for."""
    directions, spreads, _ = randomized_svd(
        profiles(ngram_counts(coded, [])), 10, random_state=seed
    )
    points = (directions * spreads).round(6)
    different = len(np.unique(points, axis=0))
    return [
        np.eye(k)[k_means(points, k, n_init=5, random_state=seed)[1]]
        for k in numbers
        if k <= different
    ]


def _joint(models: list[Parameters], weights: np.ndarray, coded: Coded) -> np.ndarray:
    """Players x types: the log-probability of being that type and playing that sequence."""
    return np.column_stack([model.log_scores(coded) for model in models]) + np.log(weights)


def _train(
    candidate: Candidate, coded: Coded, belongs: np.ndarray, models: list[Parameters] | None = None
) -> _Fit:
    """Expectation-maximisation, from how much each player (row) `belongs` to each type."""
    players, types = belongs.shape
    models = models or [candidate.model] * types
    before = -np.inf
    for _ in range(ROUNDS):
        members = [(coded.select(own > 0.01), own[own > 0.01]) for own in belongs.T]
        models = candidate.adapt(models, members, ITERATIONS)
        weights = (belongs.sum(axis=0) + 1) / (players + types)
        joint = _joint(models, weights, coded)
        belongs = softmax(joint, axis=1)
        log_likelihood = logsumexp(joint, axis=1).sum()
        if log_likelihood - before < TOL * len(coded.codes):
            break
        before = log_likelihood
    # A type pays only for the states that it uses. Otherwise types with no state in common would
    # pass for one, whose players each stay in the corner of the model where they began.
    type_of = joint.argmax(axis=1)
    counts = [model.expect(coded.select(type_of == k))[1] for k, model in enumerate(models)]
    visits = np.array([each.emissions.sum(axis=1) for each in counts])
    used = (visits > 0.02 * weights[:, None] * visits.sum(axis=0)).sum(axis=1).clip(1)
    parameters = candidate.n_parameters(used) + types - 1
    bic = parameters * np.log(max(players, 2)) - 2 * log_likelihood
    aic = 2 * (parameters - log_likelihood)
    return _Fit(candidate, models, weights, bic, aic)


def _train_on(fit: _Fit, coded: Coded, start: np.ndarray) -> _Fit:
    """`fit` trained further, with as many types as `start` has.

    For fewer, the type that is missed least goes. For more, the players are divided as in `start`.
    """
    joint = _joint(fit.models, fit.weights, coded)
    if start.shape[1] > len(fit.models):
        kept = (start.T @ softmax(joint, axis=1)).argmax(axis=1)
        belongs = start
    else:
        most_missed = np.argsort(without_each(joint).sum(axis=0))
        kept = np.sort(most_missed[: start.shape[1]])
        belongs = softmax(joint[:, kept], axis=1)
    return _train(fit.candidate, coded, belongs, [fit.models[k] for k in kept])


def _search(coded: Coded, candidates: list[Candidate], starts: list[np.ndarray]) -> list[_Fit]:
    """Give each candidate one more type for as long as that could still make it the best."""
    fits: list[_Fit] = []
    earlier = [np.inf] * len(candidates)  # each candidate's BIC with one type fewer
    for done, start in enumerate(starts, 1):
        train = partial(_train, coded=coded, belongs=start)
        words = f"Trying {start.shape[1]} type(s)"
        latest = parallel_map(train, candidates, description=words, prefer="threads")
        fits += latest
        best = min(map(_BIC, fits))
        left = len(starts) - done
        # A candidate goes on if its BIC, falling as it just did, would get below the best. The
        # leader gets a second chance, in case one poor start hid the next type.
        hopeful = [
            fit
            for fit, old in zip(latest, earlier, strict=True)
            if done == 1 or min(old, fit.bic - left * (old - fit.bic)) <= best
        ]
        candidates = [fit.candidate for fit in hopeful]
        earlier = list(map(_BIC, hopeful))
    return fits


def _with_neighbours(fits: list[_Fit], coded: Coded, starts: list[np.ndarray]) -> list[_Fit]:
    """`fits`, and the best of them trained further: as it is, and with a type more or fewer.

    Training stops short of the optimum, so a fit can lead merely by being further on. Its
    neighbours therefore start again from its models, until the leader keeps its size.
    """
    size = 0
    while len((best := min(fits, key=_BIC)).models) != size:
        size = len(best.models)
        near = [start for start in starts if abs(start.shape[1] - size) <= 1]
        fits = fits + parallel_map(partial(_train_on, best, coded), near, prefer="threads")
    return fits


def _overlaps(candidate: Candidate, coded: Coded, members: np.ndarray, seed: int) -> np.ndarray:
    """Each old type's overlap with the nearest of those found in a random half of the players."""
    players, types = members.shape
    half = coded.select(np.random.default_rng(seed).permutation(players) < players / 2)
    fit = _train(candidate, half, _first_types(half, range(1, types + 1), seed)[-1])
    found = np.eye(len(fit.models))[_joint(fit.models, fit.weights, coded).argmax(axis=1)]
    both = members.T @ found
    either = members.sum(axis=0)[:, None] + found.sum(axis=0) - both
    return (both / np.maximum(either, 1)).max(axis=1)
