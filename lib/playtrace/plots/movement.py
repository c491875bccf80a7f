"""Figures of paths, angles and the nearest-centroid classifier. Each returns its `Axes`."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from playtrace.plots.style import COLORS, log_axis

ANGLE_LABEL = "angle (degrees; 180 is straight ahead)"


def class_colors(classes: pd.Index | np.ndarray | list) -> dict:
    """The shared colour of each class that has one, and the style's cycle for the others."""
    return {name: COLORS.get(name, f"C{i}") for i, name in enumerate(classes)}


def plot_path(moves: pd.DataFrame, ax: Axes | None = None, color: str = "C0") -> Axes:
    """One player's targets in order, with a ring at the first and a break at each teleport."""
    ax = ax or plt.gca()
    breaks = np.flatnonzero(np.diff(moves.get("segment", [0]))) + 1
    x, y = (np.insert(moves[name].to_numpy(float), breaks, np.nan) for name in "xy")
    ax.plot(x, y, ".-", color=color, linewidth=0.6, markersize=2.5)
    ax.plot(x[:1], y[:1], "o", color="black", fillstyle="none", markersize=8)
    ax.set(xlabel="x (cells)", ylabel="y (cells)")
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def same_scale(axes: np.ndarray) -> None:
    """Give several maps the same width and height in cells, each about its own centre."""
    reach = 0.54 * max(max(ax.dataLim.size) for ax in np.ravel(axes))
    for ax in np.ravel(axes):
        x, y = ax.dataLim.get_points().mean(axis=0)
        ax.set_aspect("equal", adjustable="box")
        ax.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))


def angle_axis(ax: Axes, top: float | None = None) -> None:
    """Angles along x. With `top`, shares up to it on a root scale, so that small ones show."""
    ax.set(xlim=(-4, 184), xticks=range(0, 181, 45), xlabel=ANGLE_LABEL)
    if top is not None:
        ax.set_yscale("function", functions=(lambda v: np.sqrt(np.abs(v)), np.square))
        ticks = [tick for tick in (0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1) if tick <= top]
        ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.set(ylim=(0, top), ylabel="share (root scale)")


def plot_histogram(
    shares: pd.Series,
    ax: Axes | None = None,
    color: str = "C0",
    players: pd.DataFrame | None = None,
    top: float = 1,
) -> Axes:
    """Shares by angle as bars, with each of the `players`' own shares as dots behind.

    Both are labelled, so ``ax.legend()`` gives their key.
    """
    ax = ax or plt.gca()
    if players is not None:
        x, y = np.tile(players.columns, len(players)), players.where(players > 0).to_numpy().ravel()
        ax.plot(x, y, ".", ms=2, alpha=0.3, color="#777", label="each player")
    ax.vlines(shares.index, 0, shares, color=color, linewidth=1.6, zorder=3, label="prototype")
    angle_axis(ax, top)
    return ax


def plot_prototypes(
    prototypes: pd.DataFrame,
    selected: pd.Series,
    ax: Axes | None = None,
    unfiltered: pd.DataFrame | None = None,
) -> Axes:
    """Two prototypes back to back. What the filter takes from the `unfiltered` ones is grey."""
    ax = ax or plt.gca()
    colors, width = class_colors(prototypes.index), min(250 / len(selected), 14)
    unfiltered = prototypes if unfiltered is None else unfiltered
    for side, (name, shares) in zip((1, -1), prototypes.iterrows(), strict=True):
        for part, color in ((unfiltered.loc[name], "#ccc"), (shares[selected], colors[name])):
            ax.vlines(part.index, 0, side * np.sqrt(part), color=color, linewidth=width)
        ax.text(0, side * 0.62, str(name), color=colors[name], va="center", weight="bold")
    ticks = np.array([0.5, 0.25, 0.05, 0, 0.05, 0.25, 0.5])
    ax.set_yticks(np.sqrt(ticks) * np.sign(np.arange(7) - 3), [f"{tick:g}" for tick in ticks])
    reach = max(0.75, 1.05 * np.sqrt(unfiltered.to_numpy().max()))
    ax.set(ylim=(-reach, reach), ylabel="share (root scale)")
    angle_axis(ax)
    return ax


def plot_significance(p_values: pd.Series, alpha: float | None, ax: Axes | None = None) -> Axes:
    """Each angle's p-value as a stem, black where it passes `alpha`. With None, all pass."""
    ax = ax or plt.gca()
    height = -np.log10(p_values.clip(lower=1e-30))
    passed = p_values < alpha if alpha is not None else np.full(len(p_values), True)
    ax.vlines(height.index, 0, height.fillna(0), color=np.where(passed, "#222", "#bbb"))
    if alpha:
        ax.axhline(-np.log10(alpha), color="C2", linewidth=1, label=f"p = {alpha:g}")
        ax.legend(loc="upper left")
    ax.set(ylabel="−log10 p", ylim=(0, None))
    angle_axis(ax)
    return ax


def plot_distances(
    result: pd.DataFrame,
    ax: Axes | None = None,
    names: Mapping[str, str] | None = None,
    *,
    measure: str = "squared distance",
    ring: Any = None,
) -> Axes:
    """Each player's two leave-one-out distances. Misses are large, and labelled from `names`.

    A distance of 0 is drawn at the edge, and a name that would overprint another is left out.
    `measure` is what the axes call a distance, and the player `ring` gets one.
    """
    ax = ax or plt.gca()
    y, x = (column for column in result if column.startswith("to "))
    both = result[[x, y]].to_numpy(float).ravel()
    both = both[both > 0] if (both > 0).any() else np.array([1.0])
    ends = (both.min() / 2, both.max() * 2)
    places, missed = result[[x, y]].clip(lower=ends[0] * 1.2), result.label != result.predicted
    colors, handles = class_colors(sorted(result.label.unique())), []
    for (label, color), marker in zip(colors.items(), cycle("^o"), strict=False):
        right, wrong = (places[(result.label == label) & side] for side in (~missed, missed))
        face = color if marker == "^" else "none"  # so that the classes differ in grey too
        look: Any = {"marker": marker, "ls": "", "color": color, "mfc": face}
        handles += ax.plot(right[x], right[y], alpha=0.7, label=str(label), **look)
        ax.plot(wrong[x], wrong[y], ms=8, mew=1.6, **look)
    if ring is not None:
        ax.plot(*places.loc[ring], "o", color="black", fillstyle="none", ms=15, label="shown")
    taken: list[np.ndarray] = []
    for player, name in (names or {}).items():
        place = places.loc[player].to_numpy()
        spot = np.log(place) / np.log(ends[1] / ends[0])  # in lengths of the axis
        if all((np.abs(spot - other) > (0.3, 0.035)).any() for other in taken):
            taken += [spot] if np.isfinite(spot).all() else []
            offset = (-6, 0 if place[1] > place[0] else -11)  # on its own side of the others
            ax.annotate(name, tuple(place), offset, textcoords="offset points", size=7, ha="right")
    ax.plot(ends, ends, color="#999", linewidth=0.8)
    log_axis(ax, "x")
    log_axis(ax, "y")
    ax.set(xlim=ends, ylim=ends, xlabel=f"{measure} {x}", ylabel=f"{measure} {y}")
    ax.set_aspect("equal")
    texts = list(map(str, colors))
    ax.legend(handles, texts, loc="lower left", handletextpad=0, frameon=True, framealpha=1)
    return ax


def plot_player(histogram: pd.Series, prototypes: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One player's shares as bars, against each class's prototype as dots."""
    ax = ax or plt.gca()
    handles = [ax.vlines(histogram.index, 0, histogram.fillna(0), color="#444")]
    for (name, color), marker in zip(class_colors(prototypes.index).items(), cycle("^o")):
        face = color if marker == "^" else "none"
        handles += ax.plot(prototypes.loc[name], marker, c=color, mfc=face, ms=2.5, mew=0.5)  # type: ignore[arg-type]
    angle_axis(ax, top=1)
    texts = ["this player", *(f"{name} prototype" for name in prototypes.index)]
    ax.legend(handles, texts, loc="upper left", fontsize=7.5, handlelength=0.8, borderpad=0)
    return ax


def plot_confusion(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Counts with the true classes as rows and the verdicts as columns."""
    shades: Any = {"cmap": "Greys", "vmin": 0, "vmax": 2.5 * table.to_numpy().max(), "cbar": False}
    ax = sns.heatmap(table, ax=ax, annot=True, fmt="d", square=True, **shades)
    ax.tick_params(labelrotation=0)
    ax.set(xlabel="called", ylabel="really")
    return ax
