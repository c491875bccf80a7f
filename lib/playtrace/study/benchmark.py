"""Filters on every data set that we have, so that a lucky one can be told from a good one."""

import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import pandas as pd

from playtrace import datasets
from playtrace.parallel import parallel_map
from playtrace.simulate.humans import simulate_humans
from playtrace.study import combine, compare_filters, heroes_people
from playtrace.study.trials import parts
from playtrace.validation import has_short_cut

#: The data sets by name: a function of `datasets`; or folders of recorded bots, and the people that
#: they are set against, as `movement_studies` calls them.
DATA: dict[str, Any] = {
    "2008 bots, simulated people": (("openkore-2008",), None),
    "2026 bots, simulated people": (("openkore-2026",), None),
    "tuned bots, simulated people": (("tuned-2008", "tuned-2026"), None),
    "2008 bots, Heroes": (("openkore-2008",), "heroes"),
    "2008 bots, Heroes clicks": (("openkore-2008",), "heroes-clicks"),
    "tap game": "tap_game",
    "StarCraft II": "starcraft",
}


@cache
def _loaded(loader: Any, *arguments: Any) -> Any:
    return loader(*arguments)


def _players(source: Any) -> tuple[Any, ...]:
    """The moves, labels and groups of an entry of `DATA`."""
    if isinstance(source, str):
        return (*_loaded(getattr(datasets, source)), None)[:3]
    bots, humans = source
    people = _loaded(heroes_people, humans, 600) if humans else simulate_humans(100)
    return *combine(_loaded(datasets.recorded_bots, *bots), people)[:2], None


def benchmark_filters(
    filters: Mapping[str, Any], seconds: Iterable[float] | float = (30, 60, 600)
) -> pd.DataFrame:
    """`compare_filters` on every data set, from recorded bots to real people in other games.

    Each version of the recorded bot, and the tuned bots, meet 100 simulated people. The 2008 bots
    also meet 128 people of Heroes of the Storm, with and without the updates between clicks. In the
    tap game and StarCraft II both classes are real, and in the latter whole programs and people
    are left out. Public data is downloaded once; a warning names what cannot be had.

    Parameters
    ----------
    filters, seconds
        As for `compare_filters`. The first filter is the one that the others are tested against.

    Returns
    -------
    DataFrame
        `compare_filters`' table, after a column that names the ``data``. `plot_benchmark` draws it.

    Examples
    --------
    >>> table = benchmark_filters({"paper": {}, "mine": {"distance": "l1"}})  # doctest: +SKIP
    >>> table.pivot_table("accuracy", ["data", "seconds"], "filter")  # doctest: +SKIP
    """
    lengths = list(seconds) if isinstance(seconds, Iterable) else [seconds]
    quick = all([has_short_cut(parts(each)[0]) for each in filters.values()])
    found, missing = {}, {}
    for name, source in DATA.items():
        try:
            found[name] = _players(source)
        except datasets.DataUnavailable as error:
            missing[name] = error
    if missing:
        warnings.warn(f"Left out: {'; '.join(missing)}. {missing.popitem()[1]}", stacklevel=2)

    def run(players: tuple[Any, ...]) -> pd.DataFrame:
        return compare_filters(filters, players[0], players[1], lengths, groups=players[2])

    # Only refitting is worth starting other processes for.
    tables = parallel_map(run, found.values(), description="Benchmark", n_jobs=1 if quick else None)
    return pd.concat(tables, keys=found, names=["data"]).reset_index("data").reset_index(drop=True)
