"""Grow HMMs from the data by splitting their states, and adapt one to several kinds of player.

There are two roots. *Split* models grow from a single state that emits everything. *Cloned* models
(Dedieu et al. 2019) grow from a Markov chain, so each state emits one action and stands for what
came before it. Either kind doubles at each step.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from playtrace.actions.parameters import MAX_STATES, Parameters, baum_welch
from playtrace.actions.sequences import Coded
from playtrace.parallel import parallel_map

MAX_ALPHABET = 10_000
#: Structure is found in about this many actions, taken in stretches of `STRETCH`.
SAMPLE, STRETCH = 100_000, 500
#: Baum-Welch iterations after each split, and the actions that a state must emit to be split.
ITERATIONS, LEAST_USE = 30, 50
#: Each row of a class's matrices starts with this many counts from the model of everyone.
PRIOR = 5.0
PSEUDOCOUNT = 0.01


class Candidate(NamedTuple):
    """A model of everyone, and whether each class gets its own emissions or only transitions."""

    kind: str
    model: Parameters
    own_emissions: bool

    def n_parameters(self, sizes: Sequence[int]) -> int:
        """The number of free parameters, for classes that each use so many of the states."""
        emissions = int((self.model.emissions > 0).sum()) - len(self.model.start)
        return sum(n * n - 1 for n in sizes) + emissions * (len(sizes) if self.own_emissions else 1)

    def row(self) -> dict[str, object]:
        """This candidate in a table."""
        adapts = "everything" if self.own_emissions else "transitions"
        return {"kind": self.kind, "states": len(self.model.start), "adapts": adapts}

    def __str__(self) -> str:
        kind, n, adapts = self.row().values()
        return f"{n} {kind} states, adapting {adapts}" if n != 1 else "1 state: frequencies alone"

    def adapt(
        self, models: list[Parameters], members: list[tuple[Coded, Any]], iterations: int
    ) -> list[Parameters]:
        """Baum-Welch for each class's model on its weighted `members`, drawn towards this one."""
        prior = [PRIOR * part for part in self.model]
        hidden = (self.model.emissions > 0).sum(axis=0).max() > 1
        needed, shared = iterations if hidden else 1, not self.own_emissions
        return baum_welch(models, members, prior, needed, shared_emissions=shared).models


def grow(coded: Coded, splits: Sequence, seed: int) -> list[tuple[str, Parameters]]:
    """For each (kind, number) in `splits`: its root, and the model after each of so many splits."""
    if len(coded.alphabet) > MAX_ALPHABET:
        raise ValueError(
            f"{len(coded.alphabet):,} kinds of action is past the limit of {MAX_ALPHABET:,}. "
            "Merge the rare ones, and check that the names hold no ids or numbers."
        )
    ladders = parallel_map(partial(_ladder, coded, seed), splits, prefer="threads")
    return [rung for ladder in ladders for rung in ladder]


def _ladder(coded: Coded, seed: int, job: tuple[str, int]) -> list[tuple[str, Parameters]]:
    (kind, splits), rng = job, np.random.default_rng(seed)
    stretch, place = np.divmod(np.arange(len(coded.codes)), STRETCH)
    kept = (rng.permutation(stretch[-1] + 1) < SAMPLE // STRETCH)[stretch]
    opens = (coded.opens | (place == 0))[kept]
    sample = Coded(coded.codes[kept], np.array([kept.sum()]), coded.alphabet, opens)
    # Past the most states that a model may have, the rarest actions share the last one.
    rank = np.argsort(np.argsort(-np.bincount(coded.codes), kind="stable"))
    state = np.minimum(rank, MAX_STATES - 1 if kind == "cloned" else 0)
    root = Parameters.untrained(state == np.arange(state.max() + 1)[:, None]).normalised()
    model, use = _train(root, coded, 1)
    ladder = [model]
    while len(ladder) <= splits and len(use) < MAX_STATES and use.max() >= LEAST_USE:
        model = _train(_split(model, use, kind, rng), sample, ITERATIONS)[0]
        model, use = _train(model, coded, 1)
        ladder.append(model)
    return [(kind, model) for model in ladder]


def _train(model: Parameters, coded: Coded, iterations: int) -> tuple[Parameters, np.ndarray]:
    """The model after Baum-Welch, and how many actions each state emitted."""
    trained = baum_welch([model], [(coded, 1)], model.pseudocounts(PSEUDOCOUNT), iterations)
    return trained.models[0], trained.counts[0].emissions.sum(axis=1)


def _split(model: Parameters, use: np.ndarray, kind: str, rng: np.random.Generator) -> Parameters:
    """Make unequal twins of the busiest states. Twins start out slow to change places.

    Without that, Baum-Welch explains the next action and overlooks whatever lasts.
    """
    busiest = np.argsort(np.argsort(-use, kind="stable")) < MAX_STATES - len(use)
    copies = 1 + (busiest & (use >= LEAST_USE))
    parent = np.repeat(np.arange(len(use)), copies)
    second = np.append(False, np.diff(parent) == 0)
    crossing = second[:, None] != second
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
    alike = pd.Series(names).groupby(names)
    numbers = np.where(alike.transform("size") > 1, (alike.cumcount() + 1).map(" #{}".format), "")
    return pd.Index([name + n for name, n in zip(names, numbers, strict=True)], name="state")
