"""Filters on every data set that we have, so that a lucky one can be told from a good one."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from playtrace import datasets
from playtrace.filters.comparison import compare_filters
from playtrace.parallel import parallel_map


def benchmark_filters(
    filters: Mapping[str, Any],
    seconds: Iterable[float] | float = (30, 60, 600),
    *,
    data: Mapping[str, tuple[Any, ...]] | None = None,
    intervals: bool = True,
) -> pd.DataFrame:
    """`compare_filters` on several data sets, from recorded bots to real people in other games.

    Parameters
    ----------
    filters, seconds, intervals
        As for `compare_filters`. The first filter is the one that the others are tested against.
    data
        By name: moves, labels, and groups if there are any. By default `datasets.benchmark`; add
        your own as in ``datasets.benchmark() | {"mine": (moves, labels, groups)}``.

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
    data = datasets.benchmark() if data is None else data

    def run(name: str) -> pd.DataFrame:
        try:
            moves, labels, groups = (*data[name], None)[:3]
            return compare_filters(
                filters, moves, labels, lengths, groups=groups, intervals=intervals
            )
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error

    n_jobs = 1 if len(filters) < 3 else None  # other processes take some seconds to start
    tables = parallel_map(run, data, description="Benchmark", n_jobs=n_jobs)
    return pd.concat(tables, keys=data, names=["data"]).reset_index("data").reset_index(drop=True)
