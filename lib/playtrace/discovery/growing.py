"""Grow HMMs from the data by splitting their states, and adapt one to several kinds of player.

There are two roots. *Split* models grow from a single state that emits everything. *Cloned* models
(Dedieu et al. 2019) grow from a Markov chain, so each state emits one action and stands for what
came before it. Either kind doubles at each step.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from playtrace.actions.parameters import MAX_STATES, Members, Parameters, baum_welch, train_together
from playtrace.actions.sequences import Coded
from playtrace.parallel import parallel_map

MAX_ALPHABET = 10_000
#: Structure is found in about this many actions, taken in stretches of `STRETCH`.
SAMPLE = 100_000
STRETCH = 500
#: Baum-Welch iterations after each split.
ITERATIONS = 30
#: A state is split only if it emits this many actions.
LEAST_USE = 50
#: Each row of a class's matrices starts with this many counts from the model of everyone.
PRIOR = 5.0
PSEUDOCOUNT = 0.01

#: What scikit-learn takes as a ``random_state``.
Seed: TypeAlias = int | np.random.RandomState | None


def draw_seed(random_state: Seed) -> int:
    """A whole number, which parallel jobs can each start their own generator from."""
    return check_random_state(random_state).randint(2**31 - 1)


class Candidate(NamedTuple):
    """A model of everyone, and whether each class gets its own emissions or only transitions."""

    kind: str
    model: Parameters
    own_emissions: bool

    def n_parameters(self, sizes: Sequence[int]) -> int:
        """The number of free parameters, for classes that each use so many of the states."""
        emissions = int((self.model.emissions > 0).sum()) - len(self.model.start)
        return sum(n * n - 1 for n in sizes) + emissions * (len(sizes) if self.own_emissions else 1)

    def row(self) -> dict[str, str | float]:
        """This candidate in a table."""
        adapts = "everything" if self.own_emissions else "transitions"
        return {"kind": self.kind, "states": len(self.model.start), "adapts": adapts}

    def __str__(self) -> str:
        kind, n, adapts = self.row().values()
        return f"{n} {kind} states, adapting {adapts}" if n != 1 else "1 state: frequencies alone"

    def adapt(
        self, models: list[Parameters], members: Sequence[Members], iterations: int
    ) -> list[Parameters]:
        """Baum-Welch for each class's model on its weighted `members`, drawn towards this one."""
        prior = [PRIOR * part for part in self.model]
        # Where each action has one state, nothing is hidden, and one iteration counts it all.
        hidden = (self.model.emissions > 0).sum(axis=0).max() > 1
        needed = iterations if hidden else 1
        shared = not self.own_emissions
        return train_together(models, members, prior, needed, shared_emissions=shared).models


def grow(
    coded: Coded, splits: Sequence[tuple[str, int]], seed: int
) -> list[tuple[str, Parameters]]:
    """For each (kind, number) in `splits`: its root, and the model after each of so many splits."""
    if len(coded.alphabet) > MAX_ALPHABET:
        raise ValueError(
            f"{len(coded.alphabet):,} kinds of action is past the limit of {MAX_ALPHABET:,}. "
            "Merge the rare ones, and check that the names hold no ids or numbers."
        )
    ladders = parallel_map(partial(_ladder, coded, seed), splits, prefer="threads")
    return [rung for ladder in ladders for rung in ladder]


def _ladder(coded: Coded, seed: int, job: tuple[str, int]) -> list[tuple[str, Parameters]]:
    """The root of one kind of model, and the model after each split."""
    kind, splits = job
    rng = np.random.default_rng(seed)
    stretch, place = np.divmod(np.arange(len(coded.codes)), STRETCH)
    kept = (rng.permutation(stretch[-1] + 1) < SAMPLE // STRETCH)[stretch]
    opens = (coded.opens | (place == 0))[kept]
    sample = Coded(coded.codes[kept], np.array([kept.sum()]), coded.alphabet, opens)
    # Past the most states that a model may have, the rarest actions share the last one.
    rank = _ranks(np.bincount(coded.codes))
    state = np.minimum(rank, MAX_STATES - 1 if kind == "cloned" else 0)
    root = Parameters.untrained(state == np.arange(state.max() + 1)[:, None]).normalised()
    model, use = _train(root, coded, 1)
    ladder = [model]
    while len(ladder) <= splits and len(use) < MAX_STATES and use.max() >= LEAST_USE:
        model = _train(_split(model, use, kind, rng), sample, ITERATIONS)[0]
        model, use = _train(model, coded, 1)
        ladder.append(model)
    return [(kind, model) for model in ladder]


def _ranks(counts: np.ndarray) -> np.ndarray:
    """Each count's place, from 0 for the highest."""
    return np.argsort(np.argsort(-counts, kind="stable"))


def _train(model: Parameters, coded: Coded, iterations: int) -> tuple[Parameters, np.ndarray]:
    """The model after Baum-Welch, and how many actions each state emitted."""
    trained = baum_welch(model, coded, PSEUDOCOUNT, iterations)
    return trained.models[0], trained.counts[0].emissions.sum(axis=1)


def _split(model: Parameters, use: np.ndarray, kind: str, rng: np.random.Generator) -> Parameters:
    """Make unequal twins of the busiest states. Twins start out slow to change places.

    Without that, Baum-Welch explains the next action and overlooks whatever lasts.
    """
    busiest = _ranks(use) < MAX_STATES - len(use)
    copies = 1 + (busiest & (use >= LEAST_USE))
    parent = np.repeat(np.arange(len(use)), copies)
    is_second_twin = np.append(False, np.diff(parent) == 0)
    crossing = is_second_twin[:, None] != is_second_twin
    if kind == "split":
        crossing &= parent[:, None] == parent
    steps = model.transitions[np.ix_(parent, parent)] / copies[parent] * np.where(crossing, 0.15, 1)
    steps *= rng.lognormal(0, 0.5 if kind == "split" else 1, steps.shape)
    emissions = model.emissions[parent] * rng.lognormal(0, 0.5, model.emissions[parent].shape)
    return Parameters((model.start / copies)[parent], steps, emissions).normalised()


def name_states(models: Sequence[Parameters], alphabet: pd.Index) -> pd.Index:
    """Each state's commonest actions: those that make up 80% of it, or else the first three."""
    names = []
    for chances in np.mean([model.emissions for model in models], axis=0):
        order = np.argsort(-chances, kind="stable")
        needed = np.searchsorted(chances[order].cumsum(), 0.8) + 1
        names.append(" + ".join(map(str, alphabet[order[: min(needed, 3)]])))
    numbered = [
        f"{name} #{names[:place].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names, 1)
    ]
    return pd.Index(numbered, name="state")
