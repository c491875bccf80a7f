"""Figures of paths, angles and the nearest-centroid classifier. Each returns its `Axes`."""

from collections.abc import Hashable, Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from playtrace.plots.style import COLORS, log_axis
from playtrace.support.aliases import Moves

ANGLE_LABEL = "angle (degrees; 180 is straight ahead)"
#: The width and height of a player's name, in lengths of the axis.
_NAME_SIZE = (0.3, 0.035)


def class_colors(classes: Iterable) -> dict:
    """The shared colour of each class that has one, and the style's cycle for the others."""
    return {name: COLORS.get(name, f"C{i}") for i, name in enumerate(classes)}


def _class_marks(classes: Iterable) -> dict[Hashable, dict]:
    """Each class's points: solid triangles or open circles, so that they differ in grey too."""
    marks: dict[Hashable, dict] = {}
    for number, (name, color) in enumerate(class_colors(classes).items()):
        shape = {"marker": "o", "mfc": "none"} if number % 2 else {"marker": "^"}
        marks[name] = {"color": color, "linestyle": "", **shape}
    return marks


def plot_path(moves: Moves, ax: Axes | None = None, color: str = "C0") -> Axes:
    """One player's targets in order, with a ring at the first and a break at each teleport."""
    ax = ax or plt.gca()
    teleports = np.flatnonzero(np.diff(moves.get("segment", [0]))) + 1
    targets = moves[["x", "y"]].to_numpy(float)
    x, y = np.insert(targets, teleports, np.nan, axis=0).T  # a line breaks at NaN
    ax.plot(x, y, ".-", color=color, linewidth=0.6, markersize=2.5)
    ax.plot(x[:1], y[:1], "o", color="black", fillstyle="none", markersize=8)
    ax.set(xlabel="x (cells)", ylabel="y (cells)", aspect="equal", adjustable="datalim")
    return ax


def same_scale(axes: np.ndarray) -> None:
    """Give several maps the same width and height in cells, each about its own centre."""
    maps = np.ravel(axes)
    reach = 0.54 * max(max(ax.dataLim.size) for ax in maps)  # half the largest, and a margin
    for ax in maps:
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
        angles = np.tile(players.columns, len(players))
        own_shares = np.ravel(players.where(players > 0))
        ax.plot(angles, own_shares, ".", ms=2, alpha=0.3, color="#777", label="each player")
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
    if unfiltered is None:
        unfiltered = prototypes
    width = min(250 / len(selected), 14)
    for side, (name, color) in zip((1, -1), class_colors(prototypes.index).items(), strict=True):
        whole = side * unfiltered.loc[name] ** 0.5
        kept = side * prototypes.loc[name][selected] ** 0.5
        ax.vlines(whole.index, 0, whole, color="#ccc", linewidth=width)
        ax.vlines(kept.index, 0, kept, color=color, linewidth=width)
        ax.text(0, side * 0.62, str(name), color=color, va="center", weight="bold")
    ticks = np.array([-0.5, -0.25, -0.05, 0, 0.05, 0.25, 0.5])
    ax.set_yticks(np.sign(ticks) * abs(ticks) ** 0.5, [f"{tick:g}" for tick in abs(ticks)])
    reach = max(0.75, 1.05 * unfiltered.to_numpy().max() ** 0.5)
    ax.set(ylim=(-reach, reach), ylabel="share (root scale)")
    angle_axis(ax)
    return ax


def plot_significance(
    p_values: pd.Series,
    alpha: float | None,
    ax: Axes | None = None,
    *,
    kept: pd.Series | None = None,
) -> Axes:
    """Each angle's p-value as a stem, black where it is `kept`, with a line at `alpha`.

    By default an angle is kept if it passes `alpha`. With None, all pass.
    """
    ax = ax or plt.gca()
    if kept is None:
        kept = p_values.fillna(1) < (alpha or np.inf)
    height = -np.log10(p_values.fillna(1).clip(lower=1e-30))
    ax.vlines(p_values.index, 0, height, color=np.where(kept, "#222", "#bbb"))
    if alpha:
        ax.axhline(-np.log10(alpha), color="C2", linewidth=1, label=f"p = {alpha:g}")
        ax.legend(loc="upper left")
    ax.set(ylabel="−log10 p", ylim=(0, None))
    angle_axis(ax)
    return ax


def _name_points(ax: Axes, places: pd.DataFrame, names: Mapping[str, str], span: float) -> None:
    """Write names beside some players' `places`, on log axes whose ends are in the ratio `span`."""
    taken: list[np.ndarray] = []
    for player, name in names.items():
        x, y = places.loc[player]
        spot = np.log([x, y]) / np.log(span)  # in lengths of the axis
        overprints = any((abs(spot - other) <= _NAME_SIZE).all() for other in taken)
        if not overprints:
            taken.append(spot)
            offset = (-6, 0 if y > x else -11)  # away from the diagonal
            ax.annotate(name, (x, y), offset, textcoords="offset points", size=7, ha="right")


def plot_distances(
    result: pd.DataFrame,
    ax: Axes | None = None,
    names: Mapping[str, str] | None = None,
    *,
    measure: str = "squared distance",
    ring: Hashable = None,
) -> Axes:
    """Each player's two leave-one-out distances. Misses are large, and labelled from `names`.

    A distance of 0 is drawn at the edge, and a name that would overprint another is left out.
    `measure` is what the axes call a distance, and the player `ring` gets one.
    """
    ax = ax or plt.gca()
    y, x = result.filter(regex="^to ").columns
    distances = result[[x, y]].astype(float)
    positive = np.extract(distances > 0, distances)
    low = min(positive, default=1) / 2
    high = max(positive, default=1) * 2
    places = distances.clip(lower=low * 1.2)

    missed = result.label != result.predicted
    handles: list[Artist] = []
    classes = sorted(result.label.unique())
    for label, mark in _class_marks(classes).items():
        own = result.label == label
        handles += ax.plot(x, y, data=places[own & ~missed], alpha=0.7, label=label, **mark)
        ax.plot(x, y, data=places[own & missed], label=None, ms=8, mew=1.6, **mark)
    if ring is not None:
        ax.plot(*places.loc[ring], "o", color="black", fillstyle="none", ms=15, label="shown")
    _name_points(ax, places, names or {}, high / low)

    ends = (low, high)
    ax.plot(ends, ends, color="#999", linewidth=0.8)
    log_axis(ax, "x")
    log_axis(ax, "y")
    ax.set(xlim=ends, ylim=ends, xlabel=f"{measure} {x}", ylabel=f"{measure} {y}", aspect="equal")
    ax.legend(handles, classes, loc="lower left", handletextpad=0, frameon=True, framealpha=1)
    return ax


def plot_player(histogram: pd.Series, prototypes: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One player's shares as bars, against each class's prototype as dots."""
    ax = ax or plt.gca()
    handles: list[Artist] = [ax.vlines(histogram.index, 0, histogram.fillna(0), color="#444")]
    texts = ["this player"]
    for name, mark in _class_marks(prototypes.index).items():
        handles += ax.plot(prototypes.loc[name], ms=2.5, mew=0.5, **mark)
        texts.append(f"{name} prototype")
    angle_axis(ax, top=1)
    ax.legend(handles, texts, loc="upper left", fontsize=7.5, handlelength=0.8, borderpad=0)
    return ax


def plot_confusion(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Counts with the true classes as rows and the verdicts as columns."""
    darkest = 2.5 * table.to_numpy().max()  # so that the largest count is only a light grey
    ax = sns.heatmap(
        table,
        vmin=0,
        vmax=darkest,
        cmap="Greys",
        cbar=False,
        annot=True,
        fmt="d",
        square=True,
        ax=ax,
    )
    ax.tick_params(labelrotation=0)
    ax.set(xlabel="called", ylabel="really")
    return ax
