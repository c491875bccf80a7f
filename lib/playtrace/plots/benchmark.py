"""Each filter's lead over the first, on every data set."""

import textwrap

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from playtrace.datasets.labelled import BENCHMARK
from playtrace.plots.style import at_width, mark_data


def _wrapped(names: pd.Index, letters: int) -> list[str]:
    return [textwrap.fill(str(name), letters, max_lines=3, placeholder="…") for name in names]


def _kinds(names: pd.Index) -> str:
    """What the rows rest on."""
    words = " ".join(BENCHMARK[name].data if name in BENCHMARK else "your own" for name in names)
    return ", ".join(k for k in ("recorded", "simulated", "public", "your own") if k in words)


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def plot_benchmark(table: pd.DataFrame, width: float = 9, data: str | None = None) -> Figure:
    """Draw each filter's lead over the first, by data set and length, with its 95% interval.

    Parameters
    ----------
    table
        The result of `benchmark_filters` or `compare_filters`, for two filters or more.
    width
        In inches. Under 5, the lengths stand one above another.
    data
        Says on the figure what kind of data it shows. We know that of our own data sets.

    Examples
    --------
    >>> rows = {"data": "my game", "filter": ["paper", "mine"], "seconds": 60}
    >>> table = pd.DataFrame(rows | {"lead": [None, 0.1], "lead_low": 0, "lead_high": 0.2})
    >>> plot_benchmark(table, width=3.3).get_figwidth().item()
    3.3
    """
    # A filter may have shorter seconds of its own. Its place is beside the first filter's row.
    table = table.assign(data=table.get("data", "")).reset_index(drop=True)
    place = table.groupby(["data", "filter"]).cumcount()
    table["seconds"] = table.groupby(["data", place]).seconds.transform(lambda own: own.iloc[0])
    first, leads = table["filter"][0], table.dropna(subset="lead")
    if leads.empty:
        raise ValueError("A lead needs two filters: put the one to beat first, like 'paper': {}.")
    (row, sets), (number, names) = pd.factorize(leads.data), pd.factorize(leads["filter"])
    leads = leads.assign(number=number, y=row + 0.8 * ((number + 0.5) / len(names) - 0.5))
    lengths = leads.groupby("seconds", sort=False, dropna=False)
    shape = (len(lengths), 1) if width < 5 else (1, len(lengths))
    ticks, keys = _wrapped(sets, 18), _wrapped(names, 32)
    columns = max(1, int(width / (0.6 + 0.08 * min(32, max(map(len, keys))))))
    legend = 0.17 * sum(key.count("\n") + 1 for key in keys) / min(columns, len(keys))
    height = 1.2 + legend + shape[0] * (0.4 + len(sets) * max(0.45, 0.2 + 0.07 * len(names)))
    with at_width(width):
        figure = Figure((width, height), layout="constrained")
        axes = np.ravel(figure.subplots(*shape, sharex=True, sharey=True))
        for ax, (seconds, part) in zip(axes, lengths, strict=True):
            for n, own in part.groupby("number"):
                ax.hlines(own.y, 100 * own.lead_low, 100 * own.lead_high, f"C{n}", linewidth=1)
                ax.plot(100 * own.lead, own.y, "os^Dv<>PX"[n % 9], color=f"C{n}", markersize=4)
            ax.set_title("Whole logs" if pd.isna(seconds) else f"First {seconds:g} s")
            ax.set(yticks=range(len(sets)), yticklabels=ticks, ylim=(len(sets) - 0.5, -0.5))
            ax.set_yticks(np.arange(len(sets) - 1) + 0.5, minor=True)
            ax.grid(axis="y", which="minor")
            ax.tick_params(axis="y", which="both", length=0)
            ax.axvline(0, color="#444", linewidth=0.8)
        axes[-1 if width < 5 else len(axes) // 2].set_xlabel("points of balanced accuracy")
        title = textwrap.fill(f"Lead over {first}, with 95% interval", int(12 * width))
        figure.legend(
            axes[0].lines[:-1], keys, loc="outside upper center", title=title, ncols=columns
        )
        mark_data(figure, data or _kinds(sets))
    return figure
