"""The tables of `compare_filters` and `benchmark_filters` as figures."""

import textwrap

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from playtrace.datasets.labelled import BENCHMARK
from playtrace.filters.benchmark import OVERALL
from playtrace.plots.shown import ShownFigure
from playtrace.plots.style import at_width, mark_data

_MARKERS = "os^Dv<>PX"


def _wrapped(names: pd.Index, letters: int) -> list[str]:
    return [textwrap.fill(str(name), letters, max_lines=3, placeholder="…") for name in names]


def _kinds(sets: pd.Series) -> str:
    """The kinds of data that some data sets rest on."""
    names = set(sets) - {OVERALL} or BENCHMARK
    words = " ".join(BENCHMARK[name].data if name in BENCHMARK else "your own" for name in names)
    return ", ".join(k for k in ("recorded", "simulated", "public", "your own") if k in words)


def _length_in_words(seconds: float | None, stretch: float | None) -> str:
    if pd.notna(stretch):
        return f"every {stretch:g} s"
    return "whole logs" if pd.isna(seconds) else f"first {seconds:g} s"


def _with_lengths(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with a ``length`` in words, which tells its lengths of play apart."""
    table = table.assign(data=table.get("data", ""), stretch=table.get("stretch", np.nan))
    words = pd.Series(map(_length_in_words, table.seconds, table.stretch), table.index)
    if table.seconds[table.stretch.notna()].nunique(dropna=False) > 1:
        within = ", of " + table.seconds.map(lambda seconds: _length_in_words(seconds, None))
        words += within.where(table.stretch.notna(), "")
    return table.assign(length=words).reset_index(drop=True)


def _legend(figure: Figure, names: pd.Index, title: str) -> float:
    """Name the lines of the first panel above the figure. Returns the inches that this takes."""
    keys = _wrapped(names, 32)
    width = figure.get_figwidth()
    columns = max(1, int(width / (0.6 + 0.08 * min(32, max(map(len, keys))))))
    title = textwrap.fill(title, int(12 * width))
    lines = figure.axes[0].lines[: len(keys)]
    figure.legend(lines, keys, loc="outside upper center", title=title, ncols=columns)
    text_lines = sum(key.count("\n") + 1 for key in keys)
    return 0.17 * text_lines / min(columns, len(keys))


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def plot_benchmark(table: pd.DataFrame, width: float = 9, data: str | None = None) -> Figure:
    """Draw each filter's lead over the first, by data set and length, with its 95% interval.

    Parameters
    ----------
    table
        The result of `benchmark_filters` or `compare_filters`, for two filters or more. The
        overall lead is shaded.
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
    table = _with_lengths(table)
    place = table.groupby(["data", "filter"]).cumcount()
    table["length"] = table.groupby(["data", place]).length.transform("first")
    leads = table.dropna(subset="lead")
    if leads.empty:
        raise ValueError(
            "A lead needs intervals and two filters: put the one to beat first, like 'paper': {}."
        )
    row, sets = pd.factorize(leads.data)
    number, names = pd.factorize(leads["filter"])
    number += 1  # the first filter has no lead, but keeps its colour and marker for `plot_lengths`
    offset = 0.8 * ((number - 0.5) / len(names) - 0.5)  # the filters share a data set's row
    leads = leads.assign(number=number, y=row + offset)
    lengths = leads.groupby("length", sort=False)
    shape = (len(lengths), 1) if width < 5 else (1, len(lengths))
    with at_width(width):
        figure = ShownFigure((width, 1), layout="constrained")
        axes = np.ravel(figure.subplots(*shape, sharex=True, sharey=True))
        for ax, (length, part) in zip(axes, lengths, strict=True):
            for n, own in part.groupby("number"):
                ax.hlines(own.y, 100 * own.lead_low, 100 * own.lead_high, f"C{n}", linewidth=1)
                ax.plot(100 * own.lead, own.y, _MARKERS[n % 9], color=f"C{n}", markersize=4)
            for y in np.flatnonzero(sets == OVERALL):
                ax.axhspan(y - 0.5, y + 0.5, color="#EEE", zorder=0)
            ax.set_title(length.capitalize())
            ax.set_yticks(range(len(sets)), _wrapped(sets, 18))
            ax.set_yticks(np.arange(len(sets) - 1) + 0.5, minor=True)
            ax.set_ylim(len(sets) - 0.5, -0.5)
            ax.grid(axis="y", which="minor")
            ax.tick_params(axis="y", which="both", length=0)
            ax.axvline(0, color="#444", linewidth=0.8)
        axes[-1 if width < 5 else len(axes) // 2].set_xlabel("points of balanced accuracy")
        legend = _legend(figure, names, f"Lead over {table['filter'][0]}, with 95% interval")
        panel = 0.4 + len(sets) * max(0.45, 0.2 + 0.07 * len(names))
        figure.set_figheight(1.2 + legend + shape[0] * panel)
        mark_data(figure, data or _kinds(table.data))
    return figure


@matplotlib.rc_context({"text.parse_math": False})
def plot_lengths(table: pd.DataFrame, width: float = 6, data: str | None = None) -> Figure:
    r"""Draw each filter's accuracy against the length of play judged, with its 95% interval.

    Parameters
    ----------
    table
        The result of `compare_filters` for several values of ``stretch`` or ``seconds``. Of
        `benchmark_filters`' table, the overall rows are drawn.
    width, data
        As for `plot_benchmark`.

    Examples
    --------
    >>> rows = {"filter": "mine", "seconds": None, "stretch": [30, 60], "accuracy": [0.8, 0.9]}
    >>> figure = plot_lengths(pd.DataFrame(rows | {"low": 0.7, "high": 1}), width=3.3)
    >>> [label.get_text() for label in figure.axes[0].get_xticklabels()]
    ['every\n30 s', 'every\n60 s']
    """
    table = _with_lengths(table)
    shown = table[table.data == OVERALL] if table.data.nunique() > 1 else table
    if shown.empty:
        raise ValueError("Give the rows of one data set, or a table that has the overall rows.")
    judged_s = shown[["stretch", "seconds"]].astype(float).min(axis=1)
    shown = shown.loc[judged_s.sort_values(kind="stable").index]  # whole logs come last
    place, lengths = pd.factorize(shown.length)
    names = pd.Index(table["filter"].unique())
    with at_width(width):
        figure = ShownFigure((width, 1), layout="constrained")
        ax = figure.subplots()
        for n, name in enumerate(names):
            is_own = shown["filter"] == name
            own = shown[is_own]
            x = place[is_own] + 0.3 * ((n + 0.5) / len(names) - 0.5)
            ax.plot(x, own.accuracy, marker=_MARKERS[n % 9], color=f"C{n}", markersize=4)
            ax.vlines(x, own.low, own.high, f"C{n}", linewidth=1)
        ax.axhline(0.5, color="#444", linewidth=0.8, linestyle=":")
        ax.set_xticks(range(len(lengths)), [length.replace(" ", "\n", 1) for length in lengths])
        ax.set(xlabel="play judged at a time", ylabel="balanced accuracy (dotted: chance)")
        legend = _legend(figure, names, "With 95% intervals")
        figure.set_figheight(1.6 + 0.3 * width + legend)
        mark_data(figure, data or _kinds(table.data))
    return figure
