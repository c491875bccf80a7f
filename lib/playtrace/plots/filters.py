"""One picture of a filter: what it keeps, how it does, and why it judged a player so."""

import textwrap
from typing import Unpack

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from playtrace.datasets.labelled import BENCHMARK, labelled
from playtrace.evaluation.folds import NothingToCompare
from playtrace.filters.filter import Filter
from playtrace.filters.players import Players
from playtrace.filters.settings import Settings
from playtrace.filters.trial import Trial
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.plots import movement
from playtrace.plots.bins import name_bins, placed, plot_weightiest
from playtrace.plots.shown import ShownFigure
from playtrace.plots.style import at_width, mark_data
from playtrace.support.aliases import Groups, Label, Labels, Moves

_LONGEST_PATH = 2200  # moves; more make a blot, and slowly
#: The panels on a screen, in inches: left, top, width and height. They are the prototypes and the
#: distances; and a player's path, histogram and reasons.
_PANELS = [
    (0.63, 0.29, 4.77, 2.66),
    (6.2, 0.29, 2.66, 2.66),
    (0.63, 3.75, 2.1, 2.1),
    (3.45, 3.75, 2.7, 2.1),
    (6.9, 3.75, 1.8, 2.1),
]


def bins_kept(trial: Trial) -> str:
    """How many bins the filter keeps, in words."""
    selected = getattr(trial.model, "selected_", [])
    return f"{sum(selected)} of {len(selected)} bins kept"


def headline(trial: Trial) -> str:
    """How many logs are right, in words. One that is judged in stretches can be right in part."""
    right = trial.shares.right
    return f"{round(right.sum(), 1):g} of {len(right)} right; accuracy {trial.accuracy:.2f}"


def _layout(panels: int, width: float | None) -> tuple[ShownFigure, list[Axes]]:
    """A screen gets a fixed layout, since working one out would take longer than all the rest."""
    if width is not None:
        wide_rows = ["aaaabb"] if panels == 2 else ["aaaabb", "ccddee"]
        rows = list("abcde"[:panels]) if width < 6 else wide_rows
        figure = ShownFigure((width, 2.5 * len(rows) + 0.2), layout="constrained")
        return figure, list(figure.subplot_mosaic(";".join(rows)).values())
    tall = 3.6 if panels == 2 else 6.5
    figure = ShownFigure((9, tall), layout=PlaceHolderLayoutEngine(True, True))
    for left, top, wide, high in _PANELS[:panels]:
        ax = figure.add_axes((left / 9, 1 - (top + high) / tall, wide / 9, high / tall))
        ax.xaxis.set_label_coords(0.5, -0.29 / high)
        ax.yaxis.set_label_coords((-0.56 if left == 6.2 else -0.46) / wide, 0.5)
    return figure, figure.axes


def _plot_scores(result: pd.DataFrame, ax: Axes) -> None:
    """For a model without prototypes: each class's held-out scores in a row."""
    colors = movement.class_colors(sorted(result.label.unique()))
    for row, (label, color) in enumerate(colors.items()):
        own = result.score[result.label == label]
        ax.plot(own, row + np.linspace(-0.2, 0.2, len(own)), "o", color=color, alpha=0.7)
    ax.set_yticks(range(len(colors)), map(str, colors))
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.set_xlabel("held-out score; above 0 is called a bot")


def _plot_path(trial: Trial, verdict: pd.Series, ax: Axes) -> None:
    """The moves behind one verdict."""
    path = trial.moves_of(verdict)
    first = path.sort_values("time", kind="stable").head(_LONGEST_PATH)
    colors = movement.class_colors(sorted(trial.result.label.unique()))
    movement.plot_path(first, ax, colors[verdict.label]).locator_params(nbins=4)
    if trial.players.stretch:
        ax.set_xlabel(f"{ax.get_xlabel()}; worst stretch, from {verdict.start:g} s")
    elif len(first) < len(path):
        ax.set_xlabel(f"{ax.get_xlabel()}; first {len(first):,} moves")
    name = " ".join(str(verdict.player).split())  # on one line
    ax.set_title(f"{name[-28:]}: {verdict.outcome}", y=1)


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def draw(trial: Trial, player: str | None = None, width: float | None = None) -> ShownFigure:
    """`filter_view`'s figure."""
    if trial.is_undecided:
        raise NothingToCompare(trial.note)
    verdict = None if player is None else trial.worst(player)
    model = trial.model
    if not isinstance(model, PrototypeClassifier) or trial.filter.candidates:
        figure = ShownFigure((width or 9, 3.2), layout="constrained")  # with no prototypes to draw
        axes = figure.subplots(1, 1 if verdict is None else 2, squeeze=False)[0]
        _plot_scores(trial.result, axes[0])
        axes[0].set_title(headline(trial))
        if verdict is not None:
            _plot_path(trial, verdict, axes[1])
        return figure

    figure, (left, right, *below) = _layout(2 if verdict is None else 5, width)
    unfiltered = PrototypeClassifier(None, bin_width=model.bin_width, pool=model.pool)
    everyone, _ = trial.filter.training(trial.players, np.arange(len(trial.credit)))
    unfiltered.fit(*everyone)
    in_grey = placed(unfiltered.prototypes_)
    movement.plot_prototypes(placed(model.prototypes_), placed(model.selected_), left, in_grey)
    name_bins(left, model.bins_.names, 10 if width is None else 5)
    left.set_title(f"Prototypes: {bins_kept(trial)} (grey: dropped)", y=1)
    measure = "squared distance" if model.distance == "squared" else "distance"
    ring = getattr(verdict, "name", None)
    movement.plot_distances(trial.result, right, measure=measure, ring=ring).minorticks_off()
    right.set_title(headline(trial), y=1)
    right.text(0.03, 0.97, textwrap.fill(trial.note, 36), va="top", transform=right.transAxes)
    if verdict is None:
        return figure

    _plot_path(trial, verdict, below[0])
    counts = trial.counted.table.iloc[[verdict.name]].fillna(0)
    movement.plot_player(placed(unfiltered.histograms(counts).iloc[0]), in_grey, below[1])
    name_bins(below[1], model.bins_.names, 5)
    below[1].set_title(f"{counts.to_numpy().sum():,.0f} turns", y=1)
    if verdict.outcome == "undecided":
        below[2].remove()
    else:
        bot = trial.players.bot
        human = trial.players.human
        colors = movement.class_colors(model.classes_)
        plot_weightiest(trial.reasons(verdict), below[2], colors[bot], colors[human], "\n")
        below[2].tick_params("y", labelsize=6.5)
        below[2].set_xlabel(f"← {human}   nearer to   {bot} →")
    return figure


def filter_view(
    moves: Moves | str,
    labels: Labels = (),
    *,
    groups: Groups = None,
    bot: Label = None,
    stretch: float | None = None,
    player: str | None = None,
    width: float | None = None,
    **settings: Unpack[Settings],
) -> Figure:
    """Draw a filter's prototypes, the bins that it keeps, and its leave-one-out result.

    A filter with its own ``model``, or a list to choose from, gets its held-out scores drawn.

    Parameters
    ----------
    moves, labels, groups, bot
        As for `compare_filters`; or just the name of a data set in `datasets.benchmark`.
    stretch
        Judge every so many seconds of each log alone, and draw a point for each.
    player
        Adds that player's path, their histogram, and the bins that decided in their fold. With a
        `stretch`, these are of the stretch that is least like the player's class.
    width
        Draws it for print, at so many inches.
    **settings
        Any of `Filter`'s.

    Examples
    --------
    >>> figure = filter_view("2026 bots, simulated people", counts="strides", seconds=60)
    """
    is_named = isinstance(moves, str)
    players = Players(*labelled(moves)) if is_named else Players(moves, labels, groups, bot)
    with at_width(width):
        figure = draw(Trial(Filter(**settings), players.cut(stretch)), player, width)
        if is_named:
            mark_data(figure, BENCHMARK[moves].data)
    return figure
