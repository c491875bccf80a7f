"""Figures about actions: a game world, sequences, matrices and recognition rates."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from playtrace.plots.style import COLORS

_PIECES = {
    "K": (COLORS["K"], "^", 30),
    "IMK": (COLORS["IMK"], "o", 26),
    "EMK": (COLORS["EMK"], "s", 22),
    "monster": ("#222222", "x", 20),
    "potion": ("#332288", "d", 9),
    "food": ("#D55E00", ".", 22),
    "key": ("#DDAA33", "*", 24),
    "door": ("#8C510A", "s", 4),
}
_ACTION_COLORS = {
    "walk": "#E8E8E8",
    "attack": "#CC3311",
    "chat": "#33BBEE",
    "pickuppotion": "#332288",
    "pickupfood": "#117733",
    "pickupkey": "#DDAA33",
    "enterworld": "#EE99DD",
    "leaveworld": "#AA4499",
    "removed": "#000000",
}


def plot_world(pieces: pd.DataFrame, walls: np.ndarray, ax: Axes | None = None) -> Axes:
    """One world from above: its `walls` (x by y), and `pieces` with a ``kind``, ``x`` and ``y``."""
    ax = ax or plt.gca()
    ax.imshow(walls.T, origin="lower", cmap=ListedColormap(["white", "#BBBBBB"]))
    for kind, (color, marker, size) in _PIECES.items():
        own = pieces[pieces["kind"] == kind]
        ax.scatter(own["x"], own["y"], size, color, marker=marker, linewidths=0.9, label=kind)
    ax.set(xlabel="x (cells)", ylabel="y (cells)")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=1.4)
    return ax


def plot_sequences(sequences: pd.Series, ax: Axes | None = None) -> Axes:
    """A strip per player, with a stripe for each of the paper's nine actions in its own colour."""
    ax = ax or plt.gca()
    for row, sequence in enumerate(sequences):
        colors = [_ACTION_COLORS[action] for action in sequence]
        stripes = [(start, 1) for start in range(len(sequence))]
        ax.broken_barh(stripes, (row - 0.4, 0.8), facecolors=colors, antialiased=False)
    ax.set_yticks(range(len(sequences)), map(str, sequences.index))
    ax.set(xlabel="actions since the start", xlim=(0, None), ylim=(len(sequences) - 0.5, -0.5))
    patches = [Patch(color=color, label=action) for action, color in _ACTION_COLORS.items()]
    ax.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def plot_matrix(matrix: pd.DataFrame, ax: Axes | None = None, title: str = "") -> Axes:
    """A matrix of chances, in percent. A blank is exactly zero; a dot is below 0.5%."""
    ax = ax or plt.gca()
    ax.imshow(matrix, vmin=0, vmax=1, aspect="auto")
    for (row, column), chance in np.ndenumerate(matrix.to_numpy()):
        if chance > 0:
            text, color = f"{100 * chance:.0f}", "white" if chance > 0.55 else "black"
            ax.text(column, row, "·" if text == "0" else text, c=color, ha="center", va="center")
    ax.set_xticks(range(matrix.shape[1]), map(str, matrix.columns), rotation=40, ha="right")
    ax.set_yticks(range(len(matrix)), map(str, matrix.index))
    ax.set(title=title)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_states(
    letters: Sequence[str], path: Sequence[str], states: Sequence[str], ax: Axes | None = None
) -> Axes:
    """A sequence's `letters`, each written in the row of its state; `states` orders the rows."""
    ax = ax or plt.gca()
    rows = [list(states).index(state) for state in path]
    ax.plot(rows, color="#BBBBBB", linewidth=1)
    for step, (letter, row) in enumerate(zip(letters, rows, strict=True)):
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.3}
        ax.text(step, row, letter, family="monospace", ha="center", va="center", bbox=box)
    ax.set_yticks(range(len(states)), states)
    ax.set(xlim=(-1, len(rows)), ylim=(len(states) - 0.5, -0.5))
    return ax


def plot_rates(rates: pd.DataFrame, ax: Axes | None = None, title: str = "") -> Axes:
    """Recognition rates: a line per method (column), along a numeric index such as the game."""
    ax = ax or plt.gca()
    for number, method in enumerate(rates):
        style = {"color": COLORS.get(method), "marker": "os^Dv"[number % 5], "clip_on": False}
        ax.plot(rates.index, rates[method], label=method, **style)  # type: ignore[arg-type]
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(title=title, xlabel=str(rates.index.name or ""), ylabel="recognition rate")
    ax.grid(axis="y")
    return ax
