"""Every set of labelled moves that we have, in the form that filters are judged on."""

import warnings
from functools import cache
from typing import Any

from playtrace import datasets
from playtrace.simulate.humans import simulate_humans
from playtrace.study import BENCHMARK, combine, heroes_people


@cache
def _loaded(loader: Any, *arguments: Any) -> Any:
    return loader(*arguments)


def labelled(name: str) -> tuple[Any, ...]:
    """The moves, labels and groups of one of `benchmark`'s data sets."""
    if name not in BENCHMARK:
        raise ValueError(f"There is no data set {name!r}: choose from {list(BENCHMARK)}.")
    _, source, *folders = BENCHMARK[name]
    if folders:
        people = _loaded(heroes_people, source, 600) if source else _loaded(simulate_humans, 100)
        return *combine(_loaded(datasets.recorded_bots, *folders), people)[:2], None
    parts = [part.copy() for part in _loaded(getattr(datasets, source))]
    return (*parts, None)[:3]


def benchmark() -> dict[str, tuple[Any, ...]]:
    """Seven data sets by name, each as its moves, labels and groups (None if there are none).

    Each version of the recorded bot, and the tuned bots, meet 100 simulated people. The 2008 bots
    also meet the people of Heroes of the Storm, with and without the updates between clicks. In the
    tap game and StarCraft II both classes are real. Public data is downloaded once; what cannot be
    had is left out, and named in a warning.
    """
    found, missing = {}, {}
    for name in BENCHMARK:
        try:
            found[name] = labelled(name)
        except datasets.DataUnavailable as error:
            missing[name] = error
    if missing:
        warnings.warn(f"Left out: {'; '.join(missing)}. {missing.popitem()[1]}", stacklevel=2)
    return found
