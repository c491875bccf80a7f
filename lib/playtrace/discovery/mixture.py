"""Types of player without labels: a mixture of hidden Markov models."""

import warnings
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax
from sklearn.base import ClusterMixin
from sklearn.cluster import k_means
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from playtrace.actions.base import check_whole, unless_unseen
from playtrace.actions.fitted import FittedHMMs
from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import Coded, Sequences, as_series, encode
from playtrace.discovery.growing import Candidate, grow, name_states
from playtrace.discovery.ngrams import ngram_counts, profiles
from playtrace.discovery.portraits import describe_types
from playtrace.parallel import parallel_map

#: Up to 8 split states, and up to 4 clones of each action.
SPLITS = (("split", 3), ("cloned", 2))
MAX_TYPES = 100
#: In a round, types learn from their players for some `ITERATIONS`, and players may change type.
#: Training ends after `ROUNDS`, or at a gain in log-likelihood per action below `TOL`.
ROUNDS, ITERATIONS, TOL = 15, 3, 3e-5


class _Fit(NamedTuple):
    candidate: Candidate
    models: list[Parameters]
    weights: np.ndarray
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
        self, n_types: int | None = None, *, max_types: int = 8, random_state: Any = 0
    ) -> None:
        self.n_types = n_types
        self.max_types = max_types
        self.random_state = random_state

    def fit(self, sequences: Sequences, y: Any = None) -> Self:
        """Find the types. `y` is ignored."""
        name = "max_types" if self.n_types is None else "n_types"
        check_whole(name, most := getattr(self, name), 1)
        if most > MAX_TYPES:
            raise ValueError(f"{name} is limited to {MAX_TYPES}, not {most}.")
        coded = encode(as_series(sequences))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        candidates = [
            Candidate(kind, model, own_emissions=kind == "cloned" or len(model.start) <= 2)
            for kind, model in grow(coded, SPLITS, seed)
        ]
        starts = _first_types(coded, range(self.n_types or 1, most + 1), seed)
        if not starts:
            raise ValueError(f"There are too few different players for {most} types.")
        fits = _search(coded, candidates, starts)
        # Training stops short of the optimum, so a fit can lead merely by being further on. Its
        # neighbours therefore start again from its models, until the leader keeps its size.
        size, allowed = 0, {start.shape[1]: start for start in starts}
        while len((best := min(fits, key=lambda fit: fit.bic)).models) != size and len(starts) > 1:
            size, train_on = len(best.models), partial(_train_on, best, coded)
            near = [allowed[n] for n in (size - 1, size, size + 1) if n in allowed]
            fits += parallel_map(train_on, near, prefer="threads")
        rows = [f.candidate.row() | {"types": len(f.models), "BIC": f.bic} for f in fits]
        table = pd.DataFrame(rows).assign(chosen=[fit is best for fit in fits])
        self.candidates_ = table.sort_values("BIC").drop_duplicates(list(table)[:4]).sort_index()
        self.note_, lenient = "", len(min(fits, key=lambda fit: fit.aic).models)
        if lenient > len(best.models):
            self.note_ = (
                f"The data is too small to decide: it pays for {len(best.models)} type(s), but may "
                f"hold more. Add players, or try n_types={lenient} and see if every type is stable."
            )
        if limited := self.n_types is None and len(best.models) == most:
            self.note_ = (
                f"The search reached its limit of {most} type(s), so that number is not a finding. "
                f"Raise max_types, or try n_types={most + 1} and see if every type is stable."
            )
        if limited or (self.note_ and len(best.models) == 1):
            warnings.warn(self.note_, stacklevel=2)
        order = np.argsort(-best.weights, kind="stable")
        self._candidate, self.choice_ = best.candidate, str(best.candidate)
        self.n_types_, self.weights_ = len(order), best.weights[order]
        self.alphabet_, self.states_ = coded.alphabet, name_states(best.models, coded.alphabet)
        self.models_ = {k: best.models[old].for_hmmlearn() for k, old in enumerate(order)}
        self.labels_ = _joint(best.models, best.weights, coded)[:, order].argmax(axis=1)
        return self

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
        types, coded = self.predict(sequences), self._encode(sequences)
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=resamples)
        members = np.arange(self.n_types_) == types[:, None]
        again = partial(_overlaps, self._candidate, coded, members)
        rows: Any = np.full((resamples, 1), np.nan)
        if self.n_types_ > 1:
            rows = parallel_map(again, seeds, description="Resampling", prefer="threads")
        return pd.DataFrame(rows).rename_axis(index="resample", columns="type")


def _first_types(coded: Coded, numbers: range, seed: int) -> list[np.ndarray]:
    """Players by types from k-means, for each of the `numbers` that enough players differ for."""
    left, sizes, _ = randomized_svd(profiles(ngram_counts(coded, [])), 10, random_state=seed)
    points = (left * sizes).round(6)
    different = len(np.unique(points, axis=0))
    return [
        np.eye(k)[k_means(points, k, n_init=5, random_state=seed)[1]]
        for k in numbers
        if k <= different
    ]


def _joint(models: list[Parameters], weights: np.ndarray, coded: Coded) -> np.ndarray:
    return np.column_stack([model.log_scores(coded) for model in models]) + np.log(weights)


def _train(candidate: Candidate, coded: Coded, belongs: np.ndarray, models: Any = None) -> _Fit:
    """Expectation-maximisation, from how much each player (row) `belongs` to each type."""
    players, types = belongs.shape
    models, before = models or [candidate.model] * types, -np.inf
    for _ in range(ROUNDS):
        members = [(coded.select(own > 0.01), own[own > 0.01]) for own in belongs.T]
        models = candidate.adapt(models, members, ITERATIONS)
        weights = (belongs.sum(axis=0) + 1) / (players + types)
        joint = _joint(models, weights, coded)
        belongs, log_likelihood = softmax(joint, axis=1), logsumexp(joint, axis=1).sum()
        if log_likelihood - before < TOL * len(coded.codes):
            break
        before = log_likelihood
    # A type pays only for the states that it uses. Otherwise types with no state in common would
    # pass for one, whose players each stay in the corner of the model where they began.
    counts = [m.expect(coded.select(joint.argmax(axis=1) == k))[1] for k, m in enumerate(models)]
    visits = np.array([each.emissions.sum(axis=1) for each in counts])
    used = (visits > 0.02 * weights[:, None] * visits.sum(axis=0)).sum(axis=1).clip(1)
    parameters, misfit = candidate.n_parameters(used) + types - 1, -2 * log_likelihood
    bic, aic = misfit + parameters * np.log(max(players, 2)), misfit + 2 * parameters
    return _Fit(candidate, models, weights, bic, aic)


def _train_on(fit: _Fit, coded: Coded, start: np.ndarray) -> _Fit:
    """`fit` trained further, with as many types as `start` has.

    For fewer, the type that is missed least goes. For more, the players are divided as in `start`.
    """
    joint = _joint(fit.models, fit.weights, coded)
    if start.shape[1] > len(fit.models):
        kept, belongs = (start.T @ softmax(joint, axis=1)).argmax(axis=1), start
    else:
        without = [logsumexp(np.delete(joint, k, 1), axis=1).sum() for k in range(len(fit.models))]
        kept = np.sort(np.argsort(without)[: start.shape[1]])
        belongs = softmax(joint[:, kept], axis=1)
    return _train(fit.candidate, coded, belongs, [fit.models[k] for k in kept])


def _search(coded: Coded, candidates: list[Candidate], starts: list[np.ndarray]) -> list[_Fit]:
    """Give each candidate one more type for as long as that could still make it the best."""
    tried: list[list[_Fit]] = [[] for _ in candidates]
    running = list(range(len(candidates)))
    for done, start in enumerate(starts, 1):
        train = partial(_train, coded=coded, belongs=start)
        jobs, words = [candidates[i] for i in running], f"Trying {start.shape[1]} type(s)"
        found = parallel_map(train, jobs, description=words, prefer="threads")
        for i, fit in zip(running, found, strict=True):
            tried[i].append(fit)
        if done > 1:
            best, left = min(fit.bic for fits in tried for fit in fits), len(starts) - done
            last = {i: (tried[i][-2].bic, tried[i][-1].bic) for i in running}
            # The leader gets a second chance, in case one poor start hid the next type.
            running = [
                i for i, (old, new) in last.items() if min(old, new - left * (old - new)) <= best
            ]
    return [fit for fits in tried for fit in fits]


def _overlaps(candidate: Candidate, coded: Coded, members: np.ndarray, seed: int) -> np.ndarray:
    players, types = members.shape
    half = coded.select(np.random.default_rng(seed).permutation(players) < players / 2)
    fit = _train(candidate, half, _first_types(half, range(1, types + 1), seed)[-1])
    found = np.eye(len(fit.models))[_joint(fit.models, fit.weights, coded).argmax(axis=1)]
    both = members.T @ found
    either = members.sum(axis=0)[:, None] + found.sum(axis=0) - both
    return (both / np.maximum(either, 1)).max(axis=1)
