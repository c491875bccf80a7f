"""One picture of a filter: what it keeps, how it does, and why it judged a player so."""

import textwrap
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from playtrace.datasets.labelled import labelled
from playtrace.evaluation.validation import NothingToCompare
from playtrace.filters.comparison import Trial
from playtrace.filters.filter import Filter
from playtrace.filters.players import Players
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.movement.steps import first_seconds
from playtrace.plots import movement
from playtrace.plots.style import at_width

_LONGEST_PATH = 2200  # moves; more make a blot, and slowly
#: The panels on a screen, in inches: left, top, width and height. They are the prototypes and the
#: distances; and a player's path, histogram and reasons.
_PANELS = [(0.63, 0.29, 4.77, 2.66), (6.2, 0.29, 2.66, 2.66)]
_PANELS += [(0.63, 3.75, 2.1, 2.1), (3.45, 3.75, 2.7, 2.1), (6.9, 3.75, 1.8, 2.1)]


def headline(trial: Trial) -> tuple[str, str]:
    """How many bins are kept, and how many players are right, in words."""
    selected, right = getattr(trial.model, "selected_", []), trial.result.outcome == "right"
    return f"{sum(selected)} of {len(selected)} bins kept", f"{right.sum()} of {len(right)} right"


def _layout(panels: int, width: float | None) -> tuple[Figure, list[Axes]]:
    """A screen gets a fixed layout, since working one out would take longer than all the rest."""
    if width is not None:
        rows = list("abcde"[:panels]) if width < 6 else ["aaaabb", "ccddee"][: 1 + (panels > 2)]
        figure = Figure((width, 2.5 * len(rows) + 0.2), layout="constrained")
        return figure, list(figure.subplot_mosaic(";".join(rows)).values())
    tall = 3.6 if panels == 2 else 6.5
    figure = Figure((9, tall), layout=PlaceHolderLayoutEngine(True, True))
    for left, top, wide, high in _PANELS[:panels]:
        ax = figure.add_axes((left / 9, 1 - (top + high) / tall, wide / 9, high / tall))
        ax.xaxis.set_label_coords(0.5, -0.29 / high)
        ax.yaxis.set_label_coords((-0.56 if left == 6.2 else -0.46) / wide, 0.5)
    return figure, figure.axes


def _placed(values: Any) -> Any:
    """Bins that are not angles are spread along the same axis, in their order."""
    bins = values.axes[-1]
    places = bins if bins.name == "angle" else np.linspace(0, 180, len(bins))
    return values.set_axis(places, axis=values.ndim - 1)


def _name_bins(ax: Axes, bins: pd.Index, most: int) -> None:
    """Put at `most` so many names on an axis of `_placed` bins: those of their first level."""
    if bins.name != "angle":
        middles = (
            pd.Series(np.linspace(0, 180, len(bins)))
            .groupby(bins.get_level_values(0), sort=False)
            .mean()
        )
        shown = middles[:: -(-len(middles) // most)]
        ax.set_xticks(shown, [str(name)[:12] for name in shown.index], size=6.5)
        ax.set_xlabel(", then by ".join(filter(None, bins.names)) or "column")


def _plot_scores(result: pd.DataFrame, ax: Axes) -> None:
    """For a model without prototypes: each class's held-out scores in a row."""
    colors = movement.class_colors(sorted(result.label.unique()))
    for row, (label, color) in enumerate(colors.items()):
        own = result.score[result.label == label]
        ax.plot(own, row + np.linspace(-0.2, 0.2, len(own)), "o", color=color, alpha=0.7)
    ax.set_yticks(range(len(colors)), map(str, colors))
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.set_xlabel("held-out score; above 0 is called a bot")


def _plot_reasons(parts: pd.Series, players: Players, ax: Axes) -> None:
    """The bins that weighed most, each pointing to the class that it speaks for."""
    top = parts.iloc[np.argsort(-parts.abs().to_numpy())[:6]].loc[lambda p: p != 0].sort_values()
    colors = movement.class_colors(sorted([players.bot, players.human]))
    ax.barh(
        range(len(top)), top, color=[colors[players.bot if p > 0 else players.human] for p in top]
    )
    if top.index.name == "angle":
        ax.set_yticks(range(len(top)), [f"{angle}°" for angle in top.index])
    else:
        names = ["\n".join(map(str, np.ravel(name))) for name in top.index]
        ax.set_yticks(range(len(top)), names, size=6)
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.locator_params("x", nbins=3)
    ax.set_title("The bins that decided" if len(top) else "No bin decided", y=1)
    ax.set_xlabel(f"← {players.human}   nearer to   {players.bot} →")


def _plot_path(trial: Trial, player: Any, ax: Axes) -> None:
    moves, row = trial.players.moves, trial.result.loc[player]
    path = first_seconds(moves[moves.player == player], trial.chosen.counting.get("seconds"))
    first = path.sort_values("time", kind="stable").head(_LONGEST_PATH)
    colors = movement.class_colors(sorted(trial.result.label.unique()))
    movement.plot_path(first, ax, colors[row.label]).locator_params(nbins=4)
    ax.set_xlabel(ax.get_xlabel() + f"; first {len(first):,} moves" * (len(first) < len(path)))
    ax.set_title(f"{' '.join(str(player).split())[-28:]}: {row.outcome}", y=1)


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def draw(trial: Trial, player: Any = None, width: float | None = None) -> Figure:
    """`filter_view`'s figure."""
    if (trial.result.outcome == "undecided").all():
        raise NothingToCompare(trial.note)
    if player is not None and player not in trial.result.index:
        raise ValueError(f"There is no player {player!r}.")
    model, (kept, score), (counts, known, _) = trial.model, headline(trial), trial.counted
    if model is None or trial.filter.candidates:  # there is no one pair of prototypes to draw
        figure = Figure((width or 9, 3.2), layout="constrained")
        axes = figure.subplots(1, 1 if player is None else 2, squeeze=False)[0]
        _plot_scores(trial.result, axes[0])
        axes[0].set_title(f"Leave-one-out: {score}")
        if player is not None:
            _plot_path(trial, player, axes[1])
        return figure

    figure, (left, right, *below) = _layout(2 if player is None else 5, width)
    whole = PrototypeClassifier(None, bin_width=model.bin_width)  # what is drawn in grey
    whole.fit(counts[known], trial.players.labels[known])
    movement.plot_prototypes(
        _placed(model.prototypes_), _placed(model.selected_), left, _placed(whole.prototypes_)
    )
    _name_bins(left, model.bins_.names, 10 if width is None else 5)
    left.set_title(f"Prototypes: {kept} (grey: dropped)", y=1)
    if (trial.result.filter(like="to ") > 0).any(axis=None):
        measure = "squared distance" if model.distance == "squared" else "distance"
        movement.plot_distances(trial.result, right, measure=measure, ring=player).minorticks_off()
    else:
        right.set_axis_off()
    right.set_title(f"Leave-one-out: {score}", y=1)
    right.text(0.03, 0.97, textwrap.fill(trial.note, 36), va="top", transform=right.transAxes)
    if player is None:
        return figure

    _plot_path(trial, player, below[0])
    own = counts.loc[[player]].fillna(0)
    shares = whole.histograms(own).iloc[0]
    movement.plot_player(_placed(shares), _placed(whole.prototypes_), below[1])
    _name_bins(below[1], model.bins_.names, 5)
    below[1].set_title(f"{own.to_numpy().sum():,.0f} turns", y=1)
    if trial.result.outcome[player] == "undecided":
        below[2].remove()
    else:
        _plot_reasons(trial.reasons(player), trial.players, below[2])
    return figure


def players_from(name: str) -> Players:
    """The players of one of `datasets.benchmark`'s data sets."""
    return Players(*labelled(name))


def filter_view(
    moves: pd.DataFrame | str,
    labels: Any = None,
    *,
    groups: Any = None,
    bot: Any = None,
    player: Any = None,
    width: float | None = None,
    **settings: Any,
) -> Figure:
    """Draw a filter's prototypes, the bins that it keeps, and its leave-one-out result.

    A filter with its own ``model``, or a list to choose from, gets its held-out scores drawn.

    Parameters
    ----------
    moves, labels, groups, bot
        As for `compare_filters`; or just the name of a data set in `datasets.benchmark`.
    player
        Adds that player's path, their histogram, and the bins that decided in their fold.
    width
        Draws it for print, at so many inches.
    **settings
        Any of `Filter`'s.

    Examples
    --------
    >>> figure = filter_view("2026 bots, simulated people", counts="strides", seconds=60)
    """
    players = players_from(moves) if isinstance(moves, str) else Players(moves, labels, groups, bot)
    with at_width(width):
        return draw(Trial(Filter(**settings), players), player, width)
