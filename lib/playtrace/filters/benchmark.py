"""Filters on every data set that we have, so that a lucky one can be told from a good one."""

from collections.abc import Mapping, Sequence
from types import EllipsisType

import numpy as np
import pandas as pd
from scipy.special import ndtri

from playtrace import datasets
from playtrace.evaluation.accuracy import tested
from playtrace.evaluation.labels import as_text, by_id
from playtrace.filters.comparison import (
    MEASURES,
    Length,
    Lengths,
    compare,
    each_length,
    undecided_note,
)
from playtrace.filters.players import Players
from playtrace.filters.sweeps import Filters, by_name
from playtrace.parallel import parallel_map
from playtrace.support.aliases import Label

OVERALL = "overall"
_USUAL: list[Length] = [(600, 30), (600, 60), (600, None)]


def _overall(tables: Sequence[pd.DataFrame], share_players: np.ndarray) -> pd.DataFrame:
    """The mean of some data sets' `tables`, row by row, with its intervals.

    The errors of sets that `share_players` are taken to move together, which is the worst case.
    Those of the other sets are independent, and add as squares.
    """
    measures = np.array([table[MEASURES] for table in tables])  # sets x rows x measures
    accuracy, low, high, _, _, lead, lead_low, lead_high = measures.T

    def combined(reach: np.ndarray) -> np.ndarray:
        return np.sqrt((reach @ share_players * reach).sum(axis=1)) / len(tables)

    mean = pd.DataFrame(measures.mean(axis=0), columns=MEASURES)
    mean["low"] = mean.accuracy - combined(accuracy - low)
    mean["high"] = mean.accuracy + combined(high - accuracy)
    error = combined(np.maximum(lead - lead_low, lead_high - lead)) / ndtri(0.975)
    mean["p"], _, mean["lead_low"], mean["lead_high"] = tested(mean.lead, error, np.inf)
    mean["note"] = mean.apply(undecided_note, axis=1)
    return tables[0].loc[:, :"stretch"].join(mean)


def benchmark_filters(
    filters: Filters,
    seconds: Lengths | EllipsisType = ...,
    *,
    stretch: Lengths = None,
    data: Mapping[str, tuple] | None = None,
    bot: Label = None,
    intervals: bool = True,
) -> pd.DataFrame:
    """`compare_filters` on several data sets, from recorded bots to real people in other games.

    Parameters
    ----------
    filters, intervals
        As for `compare_filters`. The first filter is the one that the others are tested against.
    seconds, stretch
        As for `compare_filters`. With neither, each log's first ten minutes are judged in
        stretches of 30 s, in stretches of 60 s, and whole.
    data
        By name: moves, labels, and groups if there are any. By default `datasets.benchmark`; add
        your own as in ``datasets.benchmark() | {"mine": (moves, labels, groups)}``.
    bot
        The class that is an accusation, in the data sets that have it.

    Returns
    -------
    DataFrame
        `compare_filters`' table, after a column that names the ``data``. `plot_benchmark` draws it.

        For several data sets, the last rows are called ``"overall"``. They hold the mean accuracy
        and lead on these sets, with intervals, and no counts. Sets that have a player's or a
        group's id in common are not taken for independent.

    Examples
    --------
    >>> table = benchmark_filters({"paper": {}, "mine": {"distance": "l1"}})  # doctest: +SKIP
    >>> table.query("data == 'overall'")  # doctest: +SKIP
    """
    named = by_name(filters)
    if seconds is ...:
        lengths = _USUAL if stretch is None else each_length(None, stretch)
    else:
        lengths = each_length(seconds, stretch)
    sets = datasets.benchmark() if data is None else data
    if not sets or OVERALL in sets:
        raise ValueError(f"Give at least one data set, and none called {OVERALL!r}.")

    def run(item: tuple[str, tuple]) -> tuple[pd.DataFrame, set[str]]:
        """One data set's table, and the ids in it."""
        name, parts = item
        try:
            moves, labels = parts[:2]
            groups = parts[2] if len(parts) > 2 else None
            has_bot = bot in by_id(labels, pd.Index(moves.player.unique())).tolist()
            players = Players(moves, labels, groups, bot if has_bot else None)
            table, _ = compare(named, players, lengths, intervals)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
        return table, {*as_text(players.ids), *as_text(players.group_names)}

    n_jobs = 1 if len(named) < 3 else None  # other processes take some seconds to start
    results = parallel_map(run, sets.items(), description="Benchmark", n_jobs=n_jobs)
    tables, ids = zip(*results, strict=True)
    by_set = dict(zip(sets, tables, strict=True))
    if len(sets) > 1:
        share_players = np.array([[bool(one & other) for one in ids] for other in ids])
        by_set[OVERALL] = _overall(tables, share_players)
    table = pd.concat(by_set, names=["data"]).reset_index("data")
    return table.reset_index(drop=True)
