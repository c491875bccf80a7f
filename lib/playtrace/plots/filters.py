"""One picture of an angle filter: what it keeps, how it does, and why it judged a player so."""

import textwrap
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.movement.steps import first_seconds
from playtrace.plots import movement
from playtrace.plots.style import at_width
from playtrace.study.trials import Trial, deciding_angles, try_filter
from playtrace.validation import NothingToCompare

_LONGEST_PATH = 2200  # moves; more make a blot, and slowly
#: The panels on a screen, in inches: left, top, width and height. They are the prototypes and the
#: distances; and a player's path, histogram and reasons.
_PANELS = [(0.63, 0.29, 4.77, 2.66), (6.2, 0.29, 2.66, 2.66)]
_PANELS += [(0.63, 3.75, 2.1, 2.1), (3.45, 3.75, 2.9, 2.1), (6.9, 3.75, 1.8, 2.1)]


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


@matplotlib.rc_context({"text.parse_math": False})  # a $ in a name stays one
def draw(
    trial: Trial,
    moves: pd.DataFrame,
    settings: dict[str, Any],
    player: Any = None,
    width: float | None = None,
) -> Figure:
    """`filter_view`'s figure, for a `trial` that was made with these `moves` and `settings`."""
    if settings.keys() & {"counts", "model"}:
        raise ValueError("This draws angles and prototypes. For the rest, use pt.compare_filters.")
    if trial.model is None:
        raise NothingToCompare(trial.note)
    if player is not None and player not in trial.result.index:
        raise ValueError(f"There is no player {player!r}.")
    figure, (left, right, *below) = _layout(2 if player is None else 5, width)
    model, (kept, score) = trial.model, headline(trial)
    whole = PrototypeClassifier(None, bin_width=model.bin_width)  # what is drawn in grey
    whole.fit(trial.counts[trial.counts.any(axis=1)], trial.result.label)
    movement.plot_prototypes(model.prototypes_, model.selected_, left, whole.prototypes_)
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

    row, color = trial.result.loc[player], movement.class_colors(model.classes_)
    path = first_seconds(moves[moves.player == player], settings.get("seconds"))
    first = path.sort_values("time", kind="stable").head(_LONGEST_PATH)
    ax = movement.plot_path(first, below[0], color[row.label])
    ax.set_xlabel(ax.get_xlabel() + f"; first {len(first):,} moves" * (len(first) < len(path)))
    ax.locator_params(nbins=4)
    ax.set_title(f"{' '.join(str(player).split())[-28:]}: {row.outcome}", y=1)
    shares = whole.histograms(trial.counts.loc[[player]]).iloc[0]
    ax = movement.plot_player(shares, whole.prototypes_, below[1])
    ax.set_title(f"{trial.counts.loc[player].sum():,} angles", y=1)
    if row.outcome == "undecided":
        below[2].remove()
    else:
        parts = deciding_angles(trial, player, settings.get("select", "inside"))
        _plot_reasons(parts, model.classes_, below[2])
    return figure


def filter_view(moves: pd.DataFrame, labels: pd.Series, **settings: Any) -> Figure:
    """Draw the prototypes, the kept angles and the leave-one-out result under some settings.

    The `settings` are the keywords of `angle_counts` and `PrototypeClassifier`, and ``select`` and
    ``groups`` of `leave_one_out`. ``seconds`` cuts each log short. ``player`` adds that player's
    path, their histogram, and the angles that decided in their fold. ``width`` draws it for print,
    at so many inches.
    """
    player, width, groups = (settings.pop(name, None) for name in ("player", "width", "groups"))
    with at_width(width):
        return draw(try_filter(moves, labels, settings, groups), moves, settings, player, width)
