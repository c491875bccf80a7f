"""One picture of an angle filter: what it keeps, how it does, and why it judged a player so."""

import textwrap
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from playtrace.movement.steps import first_seconds
from playtrace.plots import movement
from playtrace.study.filters import Trial, deciding_angles, try_filter, unfiltered
from playtrace.validation import NothingToCompare


def headline(trial: Trial) -> tuple[str, str]:
    """How many bins are kept, and how many players are right, in words."""
    selected, right = trial.model.selected_, trial.result.outcome == "right"
    return f"{selected.sum()} of {len(selected)} bins kept", f"{right.sum()} of {len(right)} right"


def _plot_reasons(parts: pd.Series, classes: Any, ax: Axes) -> None:
    """The bins that weighed most, each pointing to the class that it speaks for."""
    top = parts[parts.abs().nlargest(6).index].loc[lambda part: part != 0].sort_values()
    colors = list(movement.class_colors(classes).values())
    ax.barh(range(len(top)), top, color=[colors[int(part > 0)] for part in top])
    ax.set_yticks(range(len(top)), [f"{angle}°" for angle in top.index])
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.locator_params("x", nbins=3)
    ax.set_title("The angles that decided" if len(top) else "No angle decided", y=1)
    ax.set_xlabel(f"← {classes[0]}   nearer to   {classes[1]} →")


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def draw(trial: Trial, moves: pd.DataFrame, settings: dict[str, Any], player: Any = None) -> Figure:
    """`filter_view`'s figure, for a `trial` that was made with these `moves` and `settings`."""
    if trial.model is None:
        raise NothingToCompare(trial.note)
    if player is not None and player not in trial.result.index:
        raise ValueError(f"There is no player {player!r}.")
    # A fixed layout, in inches: working one out would take longer than all the rest.
    below = 0 if player is None else 2.9
    figure = Figure((9, 3.6 + below), layout=PlaceHolderLayoutEngine(True, True))

    def panel(left: float, width: float, bottom: float = 0.65, height: float = 2.1) -> Axes:
        tall = 3.6 + below
        ax = figure.add_axes((left / 9, bottom / tall, width / 9, height / tall))
        ax.xaxis.set_label_coords(0.5, -0.29 / height)
        ax.yaxis.set_label_coords(-0.46 / width, 0.5)
        return ax

    model, whole, (kept, score) = trial.model, unfiltered(trial), headline(trial)
    left, right = panel(0.63, 4.77, 0.65 + below, 2.66), panel(6.2, 2.66, 0.65 + below, 2.66)
    right.yaxis.set_label_coords(-0.21, 0.5)  # its numbers can be long
    movement.plot_prototypes(model.prototypes_, model.selected_, left, whole.prototypes_)
    left.set_title(f"Prototypes: {kept} (grey: dropped)", y=1)
    if (trial.result.filter(like="to ") > 0).any(axis=None):
        movement.plot_distances(trial.result, right).minorticks_off()
    else:
        right.set_axis_off()
    right.set_title(f"Leave-one-out: {score}", y=1)
    right.text(0.03, 0.97, textwrap.fill(trial.note, 36), va="top", transform=right.transAxes)
    if player is None:
        return figure

    row, color = trial.result.loc[player], movement.class_colors(model.classes_)
    path = first_seconds(moves[moves.player == player], settings.get("seconds"))
    ax = movement.plot_path(
        path.sort_values("time", kind="stable"), panel(0.63, 2.1), color[row.label]
    )
    ax.locator_params(nbins=4)
    ax.set_title(f"{' '.join(str(player).split())[-28:]}: {row.outcome}", y=1)
    ax = movement.plot_player(
        whole.histograms(trial.counts.loc[[player]]).iloc[0], whole.prototypes_, panel(3.45, 2.9)
    )
    ax.set_title(f"{trial.counts.loc[player].sum():,} angles", y=1)
    if row.outcome != "undecided":
        parts = deciding_angles(trial, player, settings.get("select", "inside"))
        _plot_reasons(parts, model.classes_, panel(6.9, 1.8))
    return figure


def filter_view(moves: pd.DataFrame, labels: pd.Series, **settings: Any) -> Figure:
    """Draw the prototypes, the kept angles and the leave-one-out result under some settings.

    The `settings` are the keywords of `angle_counts` and `PrototypeClassifier`, and ``select``.
    ``seconds`` cuts each log short. ``player`` adds that player's path, their histogram, and the
    angles that decided in their fold.
    """
    player = settings.pop("player", None)
    return draw(try_filter(moves, labels, settings), moves, settings, player)
