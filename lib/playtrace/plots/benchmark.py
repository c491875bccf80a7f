"""Each filter's lead over the first, on every data set."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from playtrace.plots.style import at_width, mark_data

#: What the benchmark's rows rest on.
DATA = "recorded bots, and simulated or public people; the tap game and StarCraft II are public"


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def plot_benchmark(table: pd.DataFrame, width: float = 9) -> Figure:
    """Draw each filter's lead over the first, by data set and length, with its 95% interval.

    Parameters
    ----------
    table
        The result of `benchmark_filters`, for two filters or more.
    width
        In inches. Under 5, the lengths stand one above another.

    Examples
    --------
    >>> rows = {"data": "my game", "filter": ["paper", "mine"], "seconds": 60}
    >>> table = pd.DataFrame(rows | {"lead": [None, 0.1], "lead_low": 0, "lead_high": 0.2})
    >>> plot_benchmark(table, width=3.3).get_figwidth().item()
    3.3
    """
    first, leads = table["filter"].iloc[0], table.dropna(subset="lead")
    if leads.empty:
        raise ValueError("A lead needs two filters: put the one to beat first, like 'paper': {}.")
    (row, data), (number, names) = pd.factorize(leads.data), pd.factorize(leads["filter"])
    leads = leads.assign(number=number, y=row + 0.8 * ((number + 0.5) / len(names) - 0.5))
    lengths = leads.groupby("seconds", sort=False, dropna=False)
    shape = (len(lengths), 1) if width < 5 else (1, len(lengths))
    height = 1 + shape[0] * (0.4 + len(data) * (0.2 + 0.07 * len(names))) + 0.08 * len(names)
    with at_width(width):
        figure = Figure((width, height), layout="constrained")
        axes = np.ravel(figure.subplots(*shape, sharex=True, sharey=True))
        for ax, (seconds, part) in zip(axes, lengths, strict=True):
            for n, own in part.groupby("number"):
                ax.hlines(own.y, 100 * own.lead_low, 100 * own.lead_high, f"C{n}", linewidth=1)
                ax.plot(100 * own.lead, own.y, "os^Dv<>PX"[n % 9], color=f"C{n}", markersize=4)
            ax.set_yticks(range(len(data)), [name.replace(", ", ",\n") for name in data])
            ax.set(title=f"First {seconds} s", ylim=(len(data) - 0.5, -0.5))
            ax.set_yticks(np.arange(len(data) - 1) + 0.5, minor=True)
            ax.grid(axis="y", which="minor")
            ax.tick_params(axis="y", which="both", length=0)
            ax.axvline(0, color="#444", linewidth=0.8)
        axes[-1 if width < 5 else len(axes) // 2].set_xlabel("points of balanced accuracy")
        look = {"title": f"Lead over {first}, with 95% interval", "ncols": int(width // 1.6) or 1}
        figure.legend(axes[0].lines[:-1], map(str, names), loc="outside upper center", **look)
        mark_data(figure, DATA)
    return figure
