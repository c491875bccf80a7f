"""One sheet of evidence for a screened player."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from playtrace.movement.angles import angle_counts, angle_histograms
from playtrace.plots.movement import plot_path, plot_player
from playtrace.plots.style import COLORS, mark_data


class Evidence(NamedTuple):
    """The stretch of a player's log that their verdict rests on, and its place in the log."""

    name: str
    moves: pd.DataFrame
    parts: pd.Series  #: what each kind of step adds to the measure that this is named after
    along: pd.Series  #: the score through the whole log, by time
    episodes: np.ndarray  #: rows of first and last time


def _plot_along(evidence: Evidence, color: str, ax: Axes) -> None:
    along, time = evidence.along, evidence.moves.time
    origin = min([time.min(), *along.index[:1]])
    ax.plot((along.index - origin) / 60, along, ".-", color="#222", lw=0.9, ms=2, label="score")
    for n, span in enumerate((evidence.episodes - origin) / 60):
        ax.axvspan(*span, color=color, alpha=0.2, lw=0, label=None if n else "episode")
    ax.axvspan(
        (time.min() - origin) / 60,
        (time.max() - origin) / 60,
        0.94,
        color=color,
        label="drawn below",
    )
    ax.axhline(0, color="#444", linewidth=0.6)
    ax.set(xlabel=f"minutes after {origin:.0f} s on the log's clock", ylabel="← human   bot →")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def evidence_sheet(row: pd.Series, found: Evidence, prototypes: pd.DataFrame, data: str) -> Figure:
    """A player's score along their log; and one stretch's path, angles and weightiest steps.

    `row` is the player's row of `screen`'s report.
    """
    figure = Figure((10, 8), layout="constrained")
    above, below = map(figure.add_subfigure, figure.add_gridspec(2, height_ratios=(1, 2.6)))  # type: ignore[call-overload]
    axes = below.subplot_mosaic("PA;PW", width_ratios=(1.1, 1))
    name, color = " ".join(str(row.name).split())[-40:], COLORS[row.verdict]
    figure.suptitle(f"{name}: {row.verdict} ({row.reason})", x=0.01, ha="left")
    detail = f"{row.moves:,} moves in {row.moving_s:.0f} s of moving"
    for measure, limit in {"score": row.threshold, "novelty": row.novelty_threshold}.items():
        if pd.notna(row[measure] + limit):
            detail += f"; {measure} in {row.judged_s} s {row[measure]:.3g}, threshold {limit:.3g}"
    _plot_along(found, color, ax := above.subplots())
    ax.set_title(detail, size=9)
    plot_path(found.moves.sort_values("time", kind="stable"), axes["P"], color).set_title(
        found.name
    )
    plot_player(angle_histograms(angle_counts(found.moves)).iloc[0], prototypes, axes["A"])

    top = found.parts.sort_values(key=abs).tail(7).loc[lambda part: part != 0].sort_values()
    names = [", ".join(map(str, np.ravel(kind))) for kind in top.index]
    colors = [COLORS["bot" if part > 0 else "human"] for part in top]
    axes["W"].barh(range(len(top)), top, color=colors, tick_label=names)
    axes["W"].set(title="The steps that weighed most", xlabel=f"part of the {found.parts.name}")
    mark_data(figure, f"{data}. The false-positive rate of {row.rate:g} rests on {row.rests_on}")
    return figure
