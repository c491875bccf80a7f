"""One sheet of evidence for a screened player."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from playtrace.plots.bins import name_bins, placed, plot_weightiest
from playtrace.plots.movement import plot_path, plot_player
from playtrace.plots.style import COLORS, mark_data
from playtrace.support.aliases import Moves


class Evidence(NamedTuple):
    """The stretch of a player's log that their verdict rests on, and its place in the log."""

    name: str
    moves: Moves
    shares: pd.DataFrame  #: by kind of step: the ``player``'s, and the profiles' that scored them
    parts: pd.Series  #: what each kind of step adds to the measure that this is named after
    along: pd.Series  #: the score through the whole log, by time
    episodes: np.ndarray  #: rows of first and last time


def _plot_along(evidence: Evidence, color: str, ax: Axes) -> None:
    along = evidence.along
    drawn = evidence.moves.time.agg(["min", "max"])
    origin = min([*drawn, *along.index])
    ax.plot((along.index - origin) / 60, along, ".-", color="#222", lw=0.9, ms=2, label="score")
    for n, span in enumerate((evidence.episodes - origin) / 60):
        ax.axvspan(*span, color=color, alpha=0.2, lw=0, label=None if n else "episode")
    first, last = (drawn - origin) / 60
    ax.axvspan(first, last, ymin=0.94, color=color, label="drawn below")
    ax.axhline(0, color="#444", linewidth=0.6)
    ax.set(xlabel=f"minutes after {origin:.0f} s on the log's clock", ylabel="← human   bot →")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _plot_shares(shares: pd.DataFrame, ax: Axes) -> None:
    profiles = placed(shares.T)
    plot_player(profiles.loc["player"], profiles.drop("player"), ax)
    name_bins(ax, shares.index, 7)
    ax.tick_params("x", labelrotation=20)
    sns.move_legend(ax, "upper center")
    ax.set_title("The share of each kind of step")


def evidence_sheet(row: pd.Series, evidence: Evidence, data: str) -> Figure:
    """A player's score along their log; and one stretch's path, shares and weightiest steps.

    `row` is the player's row of `screen`'s report.
    """
    figure = Figure((10, 8), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(1, 2.6))
    above = figure.add_subfigure(grid[0]).subplots()
    below = figure.add_subfigure(grid[1]).subplot_mosaic("PS;PW", width_ratios=(1.1, 1))
    color = COLORS[row.verdict]
    _plot_along(evidence, color, above)
    plot_path(evidence.moves.sort_values("time", kind="stable"), below["P"], color)
    below["P"].set_title(evidence.name)
    _plot_shares(evidence.shares, below["S"])
    plot_weightiest(evidence.parts, below["W"], COLORS["bot"], COLORS["human"], ", ")
    below["W"].set_xlabel(f"part of the {evidence.parts.name}")

    name = " ".join(str(row.name).split())[-40:]
    figure.suptitle(f"{name}: {row.verdict} ({row.reason})", x=0.01, ha="left")
    detail = f"{row.moves:,} moves in {row.moving_s:.0f} s of moving"
    for measure, limit in {"score": row.threshold, "novelty": row.novelty_threshold}.items():
        if pd.notna(row[measure] + limit):
            detail += f"; {measure} in {row.judged_s} s {row[measure]:.3g}, threshold {limit:.3g}"
    above.set_title(detail, size=9)
    mark_data(figure, f"{data}. The false-positive rate of {row.rate:g} rests on {row.rests_on}")
    return figure
