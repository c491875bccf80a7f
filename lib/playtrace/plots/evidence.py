"""One sheet of evidence for a screened player."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from playtrace.plots.movement import plot_path, plot_player
from playtrace.plots.style import COLORS, mark_data


class Evidence(NamedTuple):
    """The stretch of a player's log that their verdict rests on, and its place in the log."""

    name: str
    moves: pd.DataFrame
    histogram: pd.Series  #: its shares by angle
    weights: pd.Series  #: what each kind of step adds to its score
    along: pd.DataFrame  #: the `score` and the `turning` through the whole log, by time
    episodes: np.ndarray  #: rows of first and last time


def _plot_along(evidence: Evidence, color: str, ax: Axes) -> None:
    along, time = evidence.along, evidence.moves.time
    origin = along.index[0] if len(along) else time.min()
    minutes = (along.index - origin) / 60
    ax.plot(minutes, along.turning, color="#aaa", linewidth=0.7, label="turning")
    ax.plot(minutes, along.score, color="#222", linewidth=0.9, label="score")
    for n, span in enumerate((evidence.episodes - origin) / 60):
        ax.axvspan(*span, color=COLORS["bot"], alpha=0.2, lw=0, label=None if n else "episode")
    first, last = (time.agg(["min", "max"]) - origin) / 60
    ax.axvspan(first, last, ymin=0.94, color=color, label="drawn below")
    ax.axhline(0, color="#444", linewidth=0.6)
    ax.set(xlabel=f"minutes after {origin:.0f} s on the log's clock", ylabel="← human   bot →")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def evidence_sheet(
    row: pd.Series, evidence: Evidence, prototypes: pd.DataFrame, data: str
) -> Figure:
    """A player's score along their log; and one stretch's path, angles and weightiest steps.

    `row` is the player's row of `screen`'s report.
    """
    figure = Figure((10, 8), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(1, 2.6))
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    axes = below.subplot_mosaic("PA;PW", width_ratios=(1.1, 1))
    name, color = " ".join(str(row.name).split())[-40:], COLORS[row.verdict]
    figure.suptitle(f"{name}: {row.verdict} ({row.reason})", x=0.01, ha="left")
    detail = f"{row.moves:,} moves in {row.moving_s:.0f} s of moving"
    if pd.notna(row.score):
        detail += f". First {row.judged_s} s: score {row.score:.2f}, threshold {row.threshold:.2f}"
    _plot_along(evidence, color, ax := above.subplots())
    ax.set_title(detail, size=9)
    weights = evidence.weights
    title = evidence.name + f": score {weights.sum():.2f}" * pd.notna(row.score)
    plot_path(evidence.moves, axes["P"], color).set_title(title)
    plot_player(evidence.histogram, prototypes, axes["A"])

    ax = axes["W"]
    top = weights[weights.abs().nlargest(7).index].loc[lambda weight: weight != 0].sort_values()
    colors = [COLORS["bot" if weight > 0 else "human"] for weight in top]
    ax.barh(range(len(top)), top, color=colors, tick_label=[", ".join(kind) for kind in top.index])
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.set(title="The steps that weighed most", xlabel="← human   part of the score   bot →")
    mark_data(figure, f"{data}. The false-positive rate of {row.rate:g} rests on {row.rests_on}")
    return figure
