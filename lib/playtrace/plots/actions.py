"""Figures about actions: sequences, matrices and accuracies."""

from collections.abc import Hashable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from playtrace.actions.sequences import Sequences, Sessions, action_counts, as_series
from playtrace.plots.style import COLORS

#: The paper's actions. Walking is pale, so that it does not hide the others.
_COLORS = {
    "attack": "#CC3311",
    "chat": "#33BBEE",
    "pickuppotion": "#332288",
    "pickupfood": "#117733",
    "pickupkey": "#DDAA33",
    "enterworld": "#EE99DD",
    "leaveworld": "#AA4499",
    "removed": "#000000",
    "walk": "#E8E8E8",
}
_RARE = "#999999"


def _colors_of(actions: pd.Index) -> dict[Hashable, str]:
    """A colour for each of up to nine actions, which does not depend on their order."""
    spare = [color for action, color in _COLORS.items() if action not in actions]
    others = actions.difference(list(_COLORS))
    palette = _COLORS | dict(zip(others, spare, strict=False))
    return {action: palette[action] for action in actions}


def plot_sequences(sequences: Sequences, ax: Axes | None = None) -> Axes:
    """A strip per player, with a stripe in its own colour for each action, and a gap at a break.

    The nine commonest actions get a colour each, and the rest share dark grey. Each of the paper's
    actions has the same colour in every figure.
    """
    ax = ax or plt.gca()
    sequences = as_series(sequences)
    totals = action_counts(sequences).sum()
    colors = _colors_of(totals.nlargest(len(_COLORS)).index)
    for row, sequence in enumerate(sequences):
        faces = [colors.get(action, _RARE) for action in sequence]
        stripes = [(start, 1) for start in range(len(sequence))]
        ax.broken_barh(stripes, (row - 0.4, 0.8), facecolors=faces, antialiased=False)
        if isinstance(sequence, Sessions):
            ax.vlines(np.flatnonzero(np.diff(sequence.segments)) + 1, row - 0.4, row + 0.4, "white")
    ax.set_yticks(range(len(sequences)), map(str, sequences.index))
    ax.set(xlabel="actions since the start", xlim=(0, None), ylim=(len(sequences) - 0.5, -0.5))
    if len(totals) > len(colors):
        colors[f"{len(totals) - len(colors):,} more"] = _RARE
    patches = [Patch(color=color) for color in colors.values()]
    ax.legend(patches, map(str, colors), loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def plot_matrix(matrix: pd.DataFrame, ax: Axes | None = None, title: str = "") -> Axes:
    """A matrix of chances, in percent. A blank is exactly zero; a dot is below 0.5%.

    Past 32 rows or columns there is no room for numbers, and only some are named.
    """
    ax = ax or plt.gca()
    percent = (100 * matrix).map("{:.0f}".format).replace("0", "·")
    small = max(matrix.shape) <= 32
    names = small or "auto"
    sns.heatmap(
        matrix.rename(index=str, columns=str),
        annot=percent if small else None,
        fmt="",
        mask=matrix.to_numpy() == 0,
        cmap="Blues",
        vmin=0,
        vmax=1,
        cbar=False,
        xticklabels=names,
        yticklabels=names,
        ax=ax,
    )
    plt.setp(ax.get_xticklabels(), rotation=40, ha="right")
    ax.set(title=title, xlabel="", ylabel="", facecolor=plt.get_cmap("Blues")(0.0))
    ax.tick_params(length=0)
    ax.tick_params(axis="y", labelrotation=0)
    return ax


def plot_accuracies(table: pd.DataFrame, ax: Axes | None = None, title: str = "") -> Axes:
    """One level of `compare_classifiers`: each method's accuracy, with its interval."""
    ax = ax or plt.gca()
    methods = table.index.get_level_values(0)
    for row, (accuracy, low, high) in enumerate(table[["accuracy", "low", "high"]].to_numpy()):
        color = COLORS.get(methods[row], "#555555")
        ax.plot([low, high], [row, row], color=color)
        ax.plot(accuracy, row, "o", color=color)
        ax.annotate(f"  {accuracy:.1%}", (high, row), va="center")
    ax.set_yticks(range(len(table)), map(str, methods))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.margins(x=0.15)
    ax.set(title=title, xlabel="balanced accuracy, with 95% interval")
    ax.set_ylim(len(table) - 0.5, -0.5)
    return ax
